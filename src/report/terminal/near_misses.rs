//! The files that look most like a plan, for when no criterion was found.

use std::cmp::Reverse;

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use crate::config::{Role, Scope};
use crate::model::Model;
use crate::model::standing::{Tally, in_scope};
use crate::repo::paths;
use crate::rules::Finding;
use crate::spec::{self, NearMiss};
use crate::text::words::{count, list};

const MOST_SHOWN: usize = 3;
const NOTHING: &str = "there is nothing to check: no criterion and no line reference";

/// A `note:` for each of those files, each on a new line.
pub fn notes(model: &Model) -> String {
    let files = model.snapshot.files.all().par_iter();
    let mut found: Vec<(&String, NearMiss)> = files
        .filter_map(|path| Some((path, why_unread(model, path)?)))
        .collect();
    found.sort_by_key(|(_, miss)| Reverse(miss.weight));
    let mut notes = String::new();
    for (path, miss) in found.iter().take(MOST_SHOWN) {
        notes += &format!("\nnote: {path} {}", miss.reason);
    }
    notes
}

fn why_unread(model: &Model, path: &str) -> Option<NearMiss> {
    if !model.request.covers(path) {
        return None;
    }
    if !Scope::is_markdown(path) {
        let is_prose = matches!(paths::extension(path), "rst" | "adoc" | "org");
        if !is_prose || !spec::is_named_like_a_plan(path) {
            return None;
        }
        let reason = "is not Markdown".to_owned();
        return Some(NearMiss { weight: 10, reason });
    }
    let document = model.document_at(path);
    if document.is_some_and(|document| !document.written().criteria.is_empty()) {
        return None;
    }
    let text = model.snapshot.text(path).ok()?;
    let mut miss = spec::near_miss(
        path,
        &text,
        &spec::ids::Grammar::new(model.config.id_prefixes()),
    )?;
    if document.is_none() && model.config.scope.role(path) == Role::Unread {
        miss.reason = "is left out by `specs:` or `exclude:` in roadmap.yaml, or lies in a test \
                       or vendored folder; name it on the command line to read it"
            .to_owned();
    }
    Some(miss)
}

/// Fails where a pass would only mean that nothing was read. Gives a note for a check that passes
/// only because all that it found is of the past.
pub fn require_something_to_check(model: &Model, findings: &[Finding]) -> Result<Option<String>> {
    if !findings.is_empty() || !model.live_symbols().is_empty() {
        return Ok(None);
    }
    if model.is_empty() {
        return Err(nothing_to_check(model));
    }
    if Tally::of(in_scope(model)).total > 0 || !model.live_references().is_empty() {
        return Ok(None);
    }
    let shipped = super::finished::shipped(model).unwrap_or_default();
    let note = format!("{NOTHING} that counts\n{shipped}");
    Ok(Some(note.trim_end().to_owned()))
}

fn nothing_to_check(model: &Model) -> anyhow::Error {
    if model.request.is_about_input() {
        return anyhow!(
            "{NOTHING} on standard input\n\
             help: the text is read as Markdown, so fenced code is passed over"
        );
    }
    let asked = if model.request.named.is_empty() {
        count(model.documents().len(), "Markdown document")
    } else {
        list(&model.request.named, 3)
    };
    anyhow!(
        "{NOTHING} in {asked}{}\n\
         help: a criterion is a checkbox under an \"Acceptance criteria\" heading, or one led by \
         an ID, as in `- [ ] EC-SYNC-1 — Uploads resume`\n\
         help: `roadmap init` gives a starter spec; `specs:` and `ids:` in roadmap.yaml add \
         other folders and ID prefixes",
        notes(model)
    )
}
