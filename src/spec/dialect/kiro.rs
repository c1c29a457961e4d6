//! Kiro: numbered criteria under `### Requirement 2`, ticked off by the tasks that cite them.
//!
//! The third criterion of requirement 2 is `2.3`, and is mentioned as `Requirements 2.3`.

use super::{Claims, Dialect, Home, Notation, Part};
use crate::spec::ids::Mention;
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::Block;
use crate::spec::page::items;
use crate::spec::{Document, Form, Kind, Page, Task, tasks};
use crate::text::pattern;

pub const DIALECT: Dialect = Dialect {
    // Outside `.kiro/`, a document in this style may share its folder with anything.
    home: Home::Folder {
        is_owned: |folder| folder.contains('/') && format!("{folder}/").contains(".kiro/"),
    },
    stock_file_names: &["requirements.md"],
    notation: Some(Notation {
        covers: |id| !id.contains('-'),
        // The first letter may be of either case.
        marker: "equirement",
        find_mentions,
        partial_start: None,
    }),
    claims: Claims::Settled(settle),
    ..Dialect::new("kiro", "Kiro spec", read)
};

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    if page.name() == "tasks.md" {
        read_tasks(page, document)
    } else {
        read_requirements(page, document)
    }
}

fn read_requirements(page: &Page, document: &mut Document) -> Option<Part> {
    let requirement_heading = pattern!(r"^(?i:requirement) ([0-9]+)([^0-9.]|\. |$)");
    for section in page.sections() {
        let Some(heading) = requirement_heading.captures(section.title) else {
            continue;
        };
        let mut position = 0;
        for item in items(criteria_blocks(page.source(), section.blocks)) {
            if item.depth == 0
                && let Some(number) = item.number
            {
                // Numbers are kept where they skip, and counted where every item is written `1.`.
                position = number.max(position + 1);
                let mut criterion = page.item_criterion(item, None, Form::Dialect);
                criterion.id = Some(format!("{}.{position}", &heading[1]));
                document.criteria.push(criterion);
            }
        }
    }
    if document.criteria.is_empty() {
        return None;
    }
    Some(Part::Spec)
}

/// The blocks after "Acceptance Criteria", up to the next heading or known label.
fn criteria_blocks<'a>(source: &str, blocks: &'a [Block]) -> &'a [Block] {
    let label = blocks
        .iter()
        .position(|block| labels::topic_of(source, block) == Some(Topic::Criteria));
    let Some(label) = label else { return &[] };
    let rest = &blocks[label + 1..];
    let end = rest.iter().position(|block| {
        matches!(block, Block::Heading(_)) || labels::topic_of(source, block).is_some()
    });
    &rest[..end.unwrap_or(rest.len())]
}

/// Each mention belongs to the innermost task around it.
fn read_tasks(page: &Page, document: &mut Document) -> Option<Part> {
    let boxes: Vec<_> = page.items().filter(|item| item.has_box()).collect();
    for mention in find_mentions(page.source()) {
        let at = mention.span.start;
        let earlier = &boxes[..boxes.partition_point(|item| item.span.start <= at)];
        if let Some(item) = earlier.iter().rfind(|item| item.span.contains(&at)) {
            document.tasks.push(Task {
                is_done: item.is_ticked(),
                ids: vec![mention.id],
                phase: None,
            });
        }
    }
    if document.tasks.is_empty() {
        return None;
    }
    Some(Part::Tasks)
}

fn settle(documents: &mut [Document], own: usize) {
    if documents[own].kind == Kind::Tasks {
        let spec = tasks::spec_beside(documents, own).or_else(|| only_spec(documents, own));
        tasks::apply(documents, own, spec);
    }
}

/// The repository's Kiro spec if it has just one, which a task list in any folder must then mean.
fn only_spec(documents: &[Document], list: usize) -> Option<usize> {
    let kind = Kind::Dialect(documents[list].dialect?);
    let mut specs = (0..documents.len()).filter(|&index| documents[index].kind == kind);
    match (specs.next(), specs.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    }
}

/// `Requirements 2.3, 2.4` and `Requirements: 4.1-4.9`.
fn find_mentions(text: &str) -> Vec<Mention> {
    let list_pattern = pattern!(concat!(
        r"[Rr]equirements?[*:]*[ \t]+([0-9]+\.[0-9]+",
        // Each further number comes after an optional remark in brackets, and a separator.
        r"(?:(?: ?\([^()\n]*\))?(?:,? and |,[ \t\n/#*!]*| ?[-–\x{FFFD}/] ?)[0-9]+\.[0-9]+)*)",
    ));
    let remark_or_range = pattern!(concat!(
        r"\([^()]*\)",
        r"|([0-9]+)\.([0-9]{1,3})(?: ?[-–\x{FFFD}] ?([0-9]+)\.([0-9]{1,3}))?",
    ));
    let mut mentions = Vec::new();
    for found in list_pattern.captures_iter(text) {
        let Some(list) = found.get(1) else { continue };
        for entry in remark_or_range.captures_iter(list.as_str()) {
            add_entry(&entry, list.start(), &mut mentions);
        }
    }
    mentions
}

/// Adds `4.1`, or every ID of `4.1-4.9`. `offset` is where the entry's list begins in the text.
fn add_entry(entry: &regex::Captures, offset: usize, mentions: &mut Vec<Mention>) {
    let number = |group: usize| entry.get(group)?.as_str().parse::<u32>().ok();
    let whole = entry.get_match();
    let mention = |requirement: u32, item: u32| Mention {
        id: format!("{requirement}.{item}"),
        span: offset + whole.start()..offset + whole.end(),
        is_implied: false,
    };
    let Some((requirement, item)) = number(1).zip(number(2)) else {
        return;
    };
    mentions.push(mention(requirement, item));
    let Some((last_requirement, last_item)) = number(3).zip(number(4)) else {
        return;
    };
    if last_requirement == requirement {
        for between in item + 1..last_item {
            mentions.push(Mention {
                is_implied: true,
                ..mention(requirement, between)
            });
        }
    }
    mentions.push(mention(last_requirement, last_item));
}
