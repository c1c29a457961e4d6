//! The places that name a criterion: in source, in documents and in the configuration.

use crate::config::Scope;
use crate::model::{AmbiguousMention, Criterion, Model, Problem};
use crate::repo::paths;
use crate::spec::ids::Mention;
use crate::text::words::has_word;
use crate::text::{line_end, line_start, pattern};

pub struct Named<'m> {
    pub path: String,
    pub mention: Mention,
    /// Several where the mention is ambiguous, and none where it is of an ID that nothing declares.
    pub criteria: Vec<Criterion<'m>>,
}

pub fn in_file<'m>(model: &'m Model, path: &str) -> Vec<Named<'m>> {
    if Scope::is_markdown(path) || path == model.config.path {
        return in_prose(model, path, "");
    }
    let mut found = ambiguous_in_source(model);
    found.retain(|named| named.path == path);
    for criterion in model.criteria() {
        found.extend(linked_in_source(criterion).filter(|named| named.path == path));
    }
    found
}

/// Every mention that may mean this criterion, its own ID included.
pub fn of(criterion: Criterion<'_>) -> Vec<Named<'_>> {
    let model = criterion.model;
    let mut found = ambiguous_in_source(model);
    found.extend(linked_in_source(criterion));
    if let Some(id) = criterion.id() {
        let documents = model.documents().map(|doc| doc.path());
        for path in documents.chain([model.config.path.as_str()]) {
            found.extend(in_prose(model, path, id));
        }
    }
    found.retain(|named| named.criteria.iter().any(|it| it.index == criterion.index));
    found
}

fn linked_in_source(criterion: Criterion<'_>) -> impl Iterator<Item = Named<'_>> {
    let mentions = criterion.evidence().mentions.iter();
    mentions.map(move |(path, mention)| Named {
        path: path.clone(),
        mention: mention.clone(),
        criteria: vec![criterion],
    })
}

fn ambiguous_in_source(model: &Model) -> Vec<Named<'_>> {
    let mut found = Vec::new();
    for problem in model.problems() {
        if let Problem::AmbiguousMention(AmbiguousMention {
            path,
            span,
            id,
            docs,
            ..
        }) = problem
        {
            let mut criteria = declaring(model, id);
            criteria.retain(|criterion| docs.contains(&criterion.document().index));
            found.push(Named {
                path: path.clone(),
                mention: Mention {
                    id: id.clone(),
                    span: span.clone(),
                    is_implied: false,
                },
                criteria,
            });
        }
    }
    found
}

/// The mentions of IDs that begin with `id_start`.
fn in_prose<'m>(model: &'m Model, path: &str, id_start: &str) -> Vec<Named<'m>> {
    let Ok(text) = model.snapshot.text(path) else {
        return Vec::new();
    };
    let source = text.as_str();
    let mut found = Vec::new();
    for mention in model.code.grammar.mentions(source, 0..source.len()).found {
        if !mention.id.starts_with(id_start) {
            continue;
        }
        found.push(Named {
            path: path.to_owned(),
            criteria: meant_in_prose(model, path, source, &mention),
            mention,
        });
    }
    found
}

/// The criteria with this ID. An undeclared `AC-2b` is a clause of `AC-2`.
fn declaring<'m>(model: &'m Model, id: &str) -> Vec<Criterion<'m>> {
    let exact = model.with_id(id);
    match id.strip_suffix(|c: char| c.is_ascii_lowercase()) {
        Some(whole) if exact.is_empty() => model.with_id(whole),
        _ => exact,
    }
}

fn meant_in_prose<'m>(
    model: &'m Model,
    path: &str,
    source: &str,
    mention: &Mention,
) -> Vec<Criterion<'m>> {
    let mut candidates = declaring(model, &mention.id);
    if candidates.len() < 2 {
        return candidates;
    }
    let start = mention.span.start;
    for &criterion in &candidates {
        if criterion.document().path() == path && criterion.written().lead.start == start {
            return vec![criterion];
        }
    }
    let line = line_start(source, start)..line_end(source, start);
    if let Some(qualifier) = pattern!(r"[\w./-]+#$").find(&source[line.start..start]) {
        let named = model.find_criteria(&format!("{}{}", qualifier.as_str(), mention.id));
        if !named.is_empty() {
            return named;
        }
    }
    if candidates.iter().any(|&it| is_at_home(it, path)) {
        // A line that names another spec may be speaking of that one's criterion.
        candidates.retain(|&it| {
            let spec = paths::stem(&it.document().written().scope);
            is_at_home(it, path) || has_word(&source[line.clone()], spec)
        });
    } else if path == model.config.path && candidates.iter().any(|it| it.document().counts()) {
        candidates.retain(|it| it.document().counts());
    }
    candidates
}

/// Whether a file belongs to the criterion's spec, or is a plan that answers it.
fn is_at_home(criterion: Criterion, path: &str) -> bool {
    let scope = &criterion.document().written().scope;
    let Some(document) = criterion.model.document_at(path) else {
        return false;
    };
    let home = document.answers().unwrap_or(document).written();
    home.scope == *scope || (!scope.is_empty() && paths::is_within(path, scope))
}
