//! Spec Kit: `FR-001` and `SC-001` in `spec.md`, ticked off by the tasks in `tasks.md`.

use std::collections::BTreeSet;

use super::{Claims, Dialect, Home, Part};
use crate::spec::ids::Grammar;
use crate::spec::shape::phases;
use crate::spec::{Document, Form, Kind, Page, Task, tasks};
use crate::text::pattern;

pub const DIALECT: Dialect = Dialect {
    // A folder at the top, such as `docs`, holds more than one feature.
    home: Home::Folder {
        is_owned: |folder| folder.contains('/'),
    },
    stock_file_names: &["spec.md"],
    tool_folders: &[".specify"],
    lettered_prefixes: &PREFIXES,
    claims: Claims::Settled(settle),
    ..Dialect::new("spec-kit", "Spec Kit spec", read)
};

const PREFIXES: [&str; 3] = ["FR", "SC", "NFR"];

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    match page.name().as_str() {
        "spec.md" => read_spec(page, document),
        "tasks.md" => read_tasks(page, document),
        _ => None,
    }
}

/// The repository's own prefixes, and Spec Kit's.
fn grammar(page: &Page) -> Grammar {
    let mut prefixes = BTreeSet::from(PREFIXES);
    prefixes.extend(page.ids.prefixes.iter().map(String::as_str));
    Grammar::new(prefixes)
}

fn read_spec(page: &Page, document: &mut Document) -> Option<Part> {
    let grammar = grammar(page);
    let mut declared = Vec::new();
    for item in page.items() {
        if (page.starts_in_bold(item) || item.has_box())
            && let Some(id) = grammar.leading(page.source(), item.words_span())
        {
            declared.push((item, id));
        }
    }
    let is_spec_kit = declared
        .iter()
        .any(|(_, id)| id.id.starts_with("FR-") || id.id.starts_with("SC-"));
    if !is_spec_kit {
        return None;
    }
    // The template's own examples stay behind in a spec that was never filled in.
    let template_example = pattern!(r"\[[^\]]*, e\.g\., [^\]]*\]\s*$");
    for (item, id) in declared {
        if !template_example.is_match(page.words(item)) {
            let criterion = page.item_criterion(item, Some(id), Form::Dialect);
            document.criteria.push(criterion);
        }
    }
    Some(Part::Spec)
}

fn read_tasks(page: &Page, document: &mut Document) -> Option<Part> {
    let task_number = pattern!(r"^[*~\[]*T[0-9]{2,}");
    let task_items: Vec<_> = page
        .items()
        .filter(|item| item.has_box() && task_number.is_match(page.words(item)))
        .collect();
    if task_items.is_empty() {
        return None;
    }
    let grammar = grammar(page);
    let sections = phases::find(page);
    for item in task_items {
        if page.words(item).starts_with("~~") {
            continue;
        }
        let mentions = grammar.mentions(page.source(), item.span.clone()).found;
        document.tasks.push(Task {
            is_done: item.is_ticked(),
            ids: mentions.into_iter().map(|mention| mention.id).collect(),
            phase: phases::index_at(&sections, item.span.start),
        });
    }
    for section in sections {
        // Here `(P1)` is a priority and not an alias, and the dependencies are prose about tasks.
        let mut phase = section.phase;
        phase.alias = phase.number.clone();
        phase.dependencies.clear();
        document.phases.push(phase);
    }
    Some(Part::Tasks)
}

fn settle(documents: &mut [Document], own: usize) {
    if documents[own].kind == Kind::Tasks {
        let spec = tasks::spec_beside(documents, own);
        tasks::apply(documents, own, spec);
    }
}
