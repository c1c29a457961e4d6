//! Spec Kit: `FR-001` and `SC-001` in `spec.md`, ticked off by the tasks in `tasks.md`.

use std::collections::BTreeSet;

use super::{Dialect, Part};
use crate::spec::ids::Grammar;
use crate::spec::markdown::Item;
use crate::spec::outline::phases;
use crate::spec::{Document, DocumentKind, Form, Page, Task, tasks};
use crate::text::pattern;

pub const DIALECT: Dialect = Dialect {
    // A folder at the top, such as `docs`, holds more than one feature.
    owns_folder: Some(|folder| folder.contains('/')),
    stock_file_names: &["spec.md"],
    tool_folders: &[".specify"],
    lettered_prefixes: &PREFIXES,
    resolve_claims: Some(resolve),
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
    let number = pattern!(r"^[*~\[]*T(?:(?<stock>[0-9]{2})|-?[0-9])");
    // `T2.6` could begin anybody's list, so it counts only in a feature's folder.
    let is_in_feature = pattern!(r"(^|/)specs/[0-9]+-[^/]*$").is_match(page.folder());
    let is_numbered = |item: &Item| {
        let found = number.captures(page.words(item));
        found.is_some_and(|it| is_in_feature || it.name("stock").is_some())
    };
    if !page.items().any(|item| item.has_box() && is_numbered(item)) {
        return None;
    }
    let grammar = grammar(page);
    let sections = phases::find(page);
    for item in page.items().filter(|item| item.has_box()) {
        let words = page.words(item);
        let phase = phases::index_at(&sections, item.span.start);
        // A task that was added by hand may have no number. `- [P] tasks …` explains the marker.
        let is_added =
            phase.is_some() && item.depth == 0 && item.mark != Some('P') && !item.has_emoji_mark;
        if words.starts_with("~~") || !(is_numbered(item) || is_added) {
            continue;
        }
        let mentions = grammar.mentions(page.source(), item.span.clone()).found;
        document.tasks.push(Task {
            ids: mentions.into_iter().map(|mention| mention.id).collect(),
            phase,
            ..tasks::from_item(page, item)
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

fn resolve(documents: &mut [Document], own: usize) {
    if documents[own].kind == DocumentKind::Tasks {
        let spec = tasks::spec_beside(documents, own);
        tasks::apply(documents, own, spec);
        // The template's tasks cite stories, as `[US1]`, and nothing ties a requirement to a story.
        if let Some(spec) = spec {
            tasks::tick_uncited(documents, own, spec);
        }
    }
}
