//! Spec Kit: `FR-001` and `SC-001` in `spec.md`, ticked off by the tasks in `tasks.md`.

use super::phases;
use crate::spec::ids::{Grammar, SPEC_KIT_PREFIXES};
use crate::spec::page::items;
use crate::spec::{Document, Form, Kind, Page, Task};
use crate::text::pattern;

pub fn read(page: &Page, document: &mut Document) -> Option<Kind> {
    let grammar = || {
        Grammar::new(
            page.ids
                .prefixes
                .iter()
                .map(String::as_str)
                .chain(SPEC_KIT_PREFIXES)
                .collect::<std::collections::BTreeSet<_>>(),
        )
    };
    let kind = match page.name().as_str() {
        "spec.md" => read_spec(page, document, &grammar()),
        "tasks.md" => read_tasks(page, document, &grammar()),
        _ => None,
    }?;
    document.scope = page.folder().to_owned();
    Some(kind)
}

fn read_spec(page: &Page, document: &mut Document, grammar: &Grammar) -> Option<Kind> {
    let declared: Vec<_> = items(&page.markdown.blocks)
        .filter(|item| {
            page.words(item).trim_start_matches('~').starts_with("**") || item.mark.is_some()
        })
        .filter_map(|item| {
            Some((
                item,
                grammar.leading(page.source(), item.words..item.span.end)?,
            ))
        })
        .collect();
    declared
        .iter()
        .find(|(_, id)| id.id.starts_with("FR-") || id.id.starts_with("SC-"))?;
    // The stock template's examples, left in a spec that was never filled in.
    let filled_in = declared.into_iter().filter(|(item, _)| {
        !pattern!(r"\[[^\]]*, e\.g\., [^\]]*\]\s*$").is_match(page.words(item))
    });
    document.criteria = filled_in
        .map(|(item, id)| page.item_criterion(item, Some(id), Form::Dialect))
        .collect();
    Some(Kind::SpecKit)
}

fn read_tasks(page: &Page, document: &mut Document, grammar: &Grammar) -> Option<Kind> {
    let tasks: Vec<_> = items(&page.markdown.blocks)
        .filter(|item| {
            item.mark.is_some() && pattern!(r"^[*~\[]*T[0-9]{2,}").is_match(page.words(item))
        })
        .collect();
    tasks.first()?;
    let found = phases::find(page);
    for item in tasks
        .into_iter()
        .filter(|item| !page.words(item).starts_with("~~"))
    {
        document.tasks.push(Task {
            is_done: matches!(item.mark, Some('x' | 'X')),
            ids: grammar
                .mentions(page.source(), item.span.clone())
                .found
                .into_iter()
                .map(|mention| mention.id)
                .collect(),
            phase: found
                .iter()
                .position(|each| each.span.contains(&item.span.start)),
        });
    }
    // Here `(P1)` is a priority, and the dependencies are prose about tasks.
    let by_number = |each: phases::Found| crate::spec::Phase {
        alias: each.phase.number.clone(),
        dependencies: Vec::new(),
        ..each.phase
    };
    document.phases = found.into_iter().map(by_number).collect();
    Some(Kind::Tasks)
}
