//! Kiro: numbered acceptance criteria under `### Requirement 2`, ticked off by the tasks that cite them.

use crate::spec::ids::Grammar;
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::Block;
use crate::spec::page::items;
use crate::spec::{Criterion, Document, Form, Kind, Page, Task};
use crate::text::pattern;

pub fn read(page: &Page, document: &mut Document) -> Option<Kind> {
    let kind = if page.name() == "tasks.md" {
        read_tasks(page, document)
    } else {
        read_requirements(page, document)
    }?;
    document.scope = page.folder().to_owned();
    Some(kind)
}

fn read_requirements(page: &Page, document: &mut Document) -> Option<Kind> {
    for section in page.sections() {
        let Some(heading) =
            pattern!(r"^(?i:requirement) ([0-9]+)([^0-9.]|\. |$)").captures(section.title)
        else {
            continue;
        };
        let topic = |block: &Block| match block {
            Block::Heading(heading) => Some(labels::topic(&page.source()[heading.words.clone()])),
            Block::Label(label) => label.topic.map(Some),
            _ => None,
        };
        let Some(start) = section
            .blocks
            .iter()
            .position(|block| topic(block) == Some(Some(Topic::Criteria)))
        else {
            continue;
        };
        let list = &section.blocks[start + 1..];
        let list = &list[..list
            .iter()
            .position(|block| topic(block).is_some())
            .unwrap_or(list.len())];
        let mut position = 0;
        for item in items(list).filter(|item| item.depth == 0 && item.number.is_some()) {
            // Numbers are kept where they skip, and counted where every item is written `1.`.
            position = item.number.unwrap_or(0).max(position + 1);
            document.criteria.push(Criterion {
                id: Some(format!("{}.{position}", &heading[1])),
                ..page.item_criterion(item, None, Form::Dialect)
            });
        }
    }
    (!document.criteria.is_empty()).then_some(Kind::Kiro)
}

fn read_tasks(page: &Page, document: &mut Document) -> Option<Kind> {
    let grammar = Grammar {
        has_numbers: true,
        ..Grammar::default()
    };
    let tasks: Vec<_> = items(&page.markdown.blocks)
        .filter(|item| item.mark.is_some())
        .collect();
    for mention in grammar
        .mentions(page.source(), 0..page.source().len())
        .found
    {
        let earlier = &tasks[..tasks.partition_point(|task| task.span.start <= mention.span.start)];
        if let Some(task) = earlier
            .iter()
            .rfind(|task| task.span.contains(&mention.span.start))
        {
            document.tasks.push(Task {
                is_done: matches!(task.mark, Some('x' | 'X')),
                ids: vec![mention.id],
                phase: None,
            });
        }
    }
    (!document.tasks.is_empty()).then_some(Kind::Tasks)
}
