//! New IDs for criteria that have none, never one that their document has ever held.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::rewrite::Rewrite;
use crate::config::Scope;
use crate::model::{Criterion, LooseEnd, Model};
use crate::repo::{History, Missing, NoHistory, Step, paths};
use crate::spec::ids::Grammar;
use crate::spec::{Claim, Form};
use crate::text::Edit;

const PREFIX: &str = "EC";

/// The highest number in use after each `EC-ALIAS`.
#[derive(Default)]
struct Highest(BTreeMap<String, u64>);

impl Highest {
    fn note(&mut self, id: &str) {
        if let Some((stem, number)) = id.rsplit_once('-').and_then(|(stem, last)| {
            Some((
                stem,
                last.trim_end_matches(char::is_alphabetic)
                    .parse::<u32>()
                    .ok()?,
            ))
        }) {
            let highest = self.0.entry(stem.to_owned()).or_default();
            *highest = u64::from(number).max(*highest);
        }
    }

    fn note_all_in(&mut self, text: &str) {
        Grammar::new([PREFIX])
            .mentions(text, 0..text.len())
            .found
            .iter()
            .for_each(|mention| self.note(&mention.id));
    }
}

pub fn plan(model: &Model) -> Result<Vec<Rewrite>> {
    let needs_id = |criterion: &&Criterion| {
        criterion.id.is_none()
            && criterion.claim != Claim::Dropped
            && model.written(criterion).form == Form::Checkbox
            && model.counts(criterion.doc)
            && model.request.covers(model.path(criterion.doc))
    };
    let unnamed: Vec<&Criterion> = model.criteria.iter().filter(needs_id).collect();
    // An ID that another document has, or that code already mentions, would take over those links.
    let mentioned = model.loose_ends.iter().filter_map(|end| {
        if let LooseEnd::OrphanMention { id, .. } | LooseEnd::UnknownId { id, .. } = end {
            Some(id.clone())
        } else {
            None
        }
    });
    let mut taken: BTreeSet<String> = model
        .criteria
        .iter()
        .filter_map(|criterion| criterion.id.clone())
        .chain(mentioned)
        .collect();
    let mut rewrites = Vec::new();
    for criteria in unnamed.chunk_by(|a, b| a.doc == b.doc) {
        let document = &model.documents[criteria[0].doc];
        let mut highest = Highest::default();
        highest.note_all_in(document.text.as_str());
        match &model.snapshot.repo.history {
            Ok(history) => note_history(model, history, &document.path, &mut highest).map_err(|Missing| {
                anyhow!("the earlier versions of {} are not in this clone, so an old ID could be used again\nhelp: run `git fetch --unshallow`, or use a full clone", document.path)
            })?,
            Err(NoHistory::NoGit) => {}
            Err(_) => drop(model.snapshot.repo.require_history()?),
        }
        let edit = |criterion: &&Criterion| {
            let stem = format!("{PREFIX}-{}", alias(model, criterion));
            let number = highest.0.entry(stem.clone()).or_default();
            *number = (*number + 1..)
                .find(|number| taken.insert(format!("{stem}-{number}")))
                .unwrap_or_default();
            let at = model.written(criterion).lead.start;
            Edit {
                span: at..at,
                replacement: format!("{stem}-{number} — "),
            }
        };
        rewrites.push(Rewrite {
            path: document.path.clone(),
            text: Arc::clone(&document.text),
            edits: criteria.iter().map(edit).collect(),
        });
    }
    Ok(rewrites)
}

/// The phase's alias, or outside any phase the first word of the document's name.
fn alias(model: &Model, criterion: &Criterion) -> String {
    let from_name = || {
        let words = paths::stem(model.path(criterion.doc))
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| word.starts_with(char::is_alphabetic));
        let version = words
            .clone()
            .find(|word| crate::text::pattern!("^[vV][0-9]+$").is_match(word));
        version.or(words.clone().next()).unwrap_or("DOC").to_owned()
    };
    let alias = criterion
        .phase
        .map_or_else(from_name, |phase| model.phases[phase].alias.clone())
        .to_uppercase();
    if alias.len() > 1 && alias.starts_with('0') {
        format!("P{alias}")
    } else {
        alias
    }
}

fn note_history(
    model: &Model,
    history: &History,
    path: &str,
    highest: &mut Highest,
) -> Result<(), Missing> {
    let Some(tip) = model.snapshot.tip() else {
        return Ok(());
    };
    let mut names = BTreeSet::from([path.to_owned()]);
    if history.file(tip, path)?.is_none() {
        names.extend(
            history
                .files(tip, None)?
                .into_iter()
                .map(|(path, _)| path)
                .filter(|path| Scope::is_markdown(path) && !model.snapshot.files.contains(path)),
        );
    }
    for commit in history.ancestry(tip) {
        let changes = history.changes(Step { commit, parent: 0 })?;
        let own: Vec<_> = changes
            .iter()
            .filter(|change| names.contains(&change.path))
            .collect();
        for blob in own.iter().filter_map(|change| change.new) {
            highest.note_all_in(history.text(blob)?.as_str());
        }
        // A document removed as this one was added may be this one under its old name.
        if own.iter().any(|change| change.old.is_none()) {
            names.extend(
                changes
                    .iter()
                    .filter(|change| change.new.is_none() && Scope::is_markdown(&change.path))
                    .map(|change| change.path.clone()),
            );
        }
    }
    Ok(())
}
