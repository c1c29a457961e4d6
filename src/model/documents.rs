//! Reading a snapshot's documents, and comparing criteria across versions of one.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{LooseEnd, Request};
use crate::config::{Config, Role, Scope};
use crate::repo::{FileIndex, History, Missing, ObjectId, Snapshot, paths};
use crate::spec::ids::Grammar;
use crate::spec::{self, Claim, Document, Unreadable};
use crate::text::{pattern, words};

pub fn read_documents(
    snapshot: &Snapshot,
    config: &Config,
    request: &Request,
) -> (Vec<Document>, Vec<LooseEnd>) {
    let grammar = Grammar::new(config.id_prefixes());
    let is_document = |path: &&String| {
        config.scope.role(path) == Role::Document
            || (request.thaws(path) && Scope::is_markdown(path))
    };
    let mut paths: Vec<&String> = snapshot.files.all().iter().filter(is_document).collect();
    paths.sort_by(|a, b| words::natural_order(a, b));
    let read = |path: &String| {
        let unreadable = |line, reason: String| LooseEnd::Unreadable {
            path: path.clone(),
            line,
            reason,
            is_document: true,
        };
        let text = snapshot
            .text(path)
            .map_err(|error| unreadable(1, error.to_string()))?;
        let read = snapshot
            .repo
            .cache
            .get((path, text.as_str(), &grammar.prefixes), || {
                spec::read(path, Arc::clone(&text), &grammar)
            });
        read.map(|document| Document {
            text: Arc::clone(&text),
            ..document
        })
        .map_err(|error| match error {
            Unreadable::TooDeep { offset } => unreadable(text.line_of(offset), error.to_string()),
            Unreadable::ParserFailed => unreadable(1, error.to_string()),
        })
    };
    let (mut documents, mut loose_ends): (Vec<_>, Vec<_>) =
        paths.into_par_iter().map(read).partition_map(|read| {
            read.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left)
        });
    let unlisted = snapshot
        .unlisted
        .iter()
        .filter(|(path, _)| config.scope.role(&format!("{path}/_.md")) == Role::Document);
    loose_ends.extend(unlisted.map(|(path, why)| LooseEnd::Unreadable {
        path: path.clone(),
        line: 1,
        reason: format!("cannot be listed: {why}"),
        is_document: false,
    }));
    spec::settle(&mut documents);
    (documents, loose_ends)
}

/// Whether a document is in the folder of a GSD phase or task, and each plan there has its summary.
pub(super) fn is_carried_out(files: &FileIndex, path: &str) -> bool {
    let count = |ending: &str| {
        files
            .under(paths::folder(path))
            .iter()
            .filter(|file| file.ends_with(ending))
            .count()
    };
    (path.contains(".planning/phases/") || path.contains(".planning/quick/"))
        && count("SUMMARY.md") >= count("PLAN.md").max(1)
}

/// A criterion in an earlier version of its document.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wording {
    pub id: Option<String>,
    pub claim: Claim,
    pub text: String,
}

/// The criteria of one version of a document, read on its own.
pub fn summarise(
    snapshot: &Snapshot,
    history: &History,
    config: &Config,
    path: &str,
    blob: ObjectId,
) -> Result<Vec<Wording>, Missing> {
    let prefixes = config.id_prefixes();
    snapshot.repo.cache.get((path, blob, &prefixes), || {
        let criteria = spec::read(
            path,
            Arc::new(history.text(blob)?),
            &Grammar::new(&prefixes),
        )
        .map(|document| document.criteria)
        .unwrap_or_default();
        Ok(criteria
            .into_iter()
            .map(|criterion| Wording {
                id: criterion.id,
                claim: criterion.claim,
                text: criterion.text,
            })
            .collect())
    })
}

/// A criterion's words for comparison: wrapping, emphasis and what a repair may change are left out.
pub fn wording(text: &str) -> Vec<String> {
    let without_paths = pattern!(r"[A-Za-z0-9_./-]+\.[A-Za-z]+((?:[:#]|`? \(?lines? )[~L]*[0-9])")
        .replace_all(text, "file.x$1");
    let masked = spec::citation::mask_numbers(&without_paths);
    masked
        .split_whitespace()
        .map(|word| word.replace(['*', '`', '~'], ""))
        .filter(|word| !word.is_empty())
        .collect()
}
