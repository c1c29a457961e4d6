//! Finds ticked criteria whose words changed after the tick while their evidence did not.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::wording::claim_words;
use super::{Criterion, Model};
use crate::repo::{Commit, History, Missing, ObjectId, Step};
use crate::spec::ids::Grammar;
use crate::spec::{self, Claim};
use crate::text::words;

/// Without an ID, a criterion in the same position is the same one if it shares this many words.
const LEAST_OVERLAP: f32 = 0.8;

pub struct Rewording<'m> {
    pub criterion: Criterion<'m>,
    pub old_text: String,
    /// `None` for an edit that is not committed yet.
    pub commit: Option<&'m Commit>,
}

/// A criterion in an earlier version of its document.
#[derive(Clone, Serialize, Deserialize)]
struct OldCriterion {
    id: Option<String>,
    claim: Claim,
    text: String,
}

pub fn rewordings(model: &Model) -> Vec<Rewording<'_>> {
    let (Some(history), Some(tip)) = (model.snapshot.history(), model.snapshot.tip()) else {
        return Vec::new();
    };
    let watched: Vec<Criterion> = model.criteria().filter(|&each| is_watched(each)).collect();
    let by_document: Vec<&[Criterion]> = watched
        .chunk_by(|a, b| a.document().index == b.document().index)
        .collect();
    let mut found: Vec<Rewording> = by_document
        .into_par_iter()
        .flat_map_iter(|criteria| last_rewordings(history, tip, criteria))
        .collect();
    found.retain(|rewording| !has_newer_evidence(history, tip, rewording));
    found
}

fn is_watched(criterion: Criterion) -> bool {
    criterion.claim() == Claim::Done
        && !criterion.evidence().tests.is_empty()
        && criterion.waiver().is_none()
        && criterion.document().counts()
}

/// Walks one document's history back until each criterion was unticked or read otherwise.
fn last_rewordings<'m>(
    history: &'m History,
    tip: &'m Commit,
    criteria: &[Criterion<'m>],
) -> Vec<Rewording<'m>> {
    let model = criteria[0].model;
    let path = criteria[0].document().path();
    let Ok(Some(committed)) = history.file(tip, path) else {
        return Vec::new();
    };

    // Each edit, newest first, with the version that it was made to.
    let mut uncommitted = Vec::new();
    if model.snapshot.differs_from(tip, path) {
        uncommitted.push((None, committed));
    }
    let earlier = history.changes_to(tip, path);
    let earlier = earlier.map_while(|(commit, change)| Some((Some(commit), change.old?)));

    let mut pending = criteria.to_vec();
    let mut found = Vec::new();
    for (commit, blob) in uncommitted.into_iter().chain(earlier) {
        let Ok(before) = criteria_in(model, history, path, blob) else {
            break;
        };
        let by_id: FxHashMap<&str, &OldCriterion> = before
            .iter()
            .filter_map(|old| Some((old.id.as_deref()?, old)))
            .collect();
        for criterion in std::mem::take(&mut pending) {
            let old = match criterion.id() {
                Some(id) => by_id.get(id).copied(),
                None => counterpart_without_id(criterion, &before),
            };
            let Some(old) = old else { continue };
            if old.claim != Claim::Done {
                continue;
            }
            let text = &criterion.written().text;
            if old.text == *text || claim_words(&old.text) == claim_words(text) {
                pending.push(criterion);
            } else {
                found.push(Rewording {
                    criterion,
                    old_text: old.text.clone(),
                    commit,
                });
            }
        }
        if pending.is_empty() {
            break;
        }
    }
    found
}

fn counterpart_without_id<'o>(
    criterion: Criterion,
    before: &'o [OldCriterion],
) -> Option<&'o OldCriterion> {
    let text = &criterion.written().text;
    if let Some(same) = before.iter().find(|old| old.text == *text) {
        return Some(same);
    }
    let old = before.get(criterion.position())?;
    let is_alike = words::overlap(claim_words(&old.text), claim_words(text)) > LEAST_OVERLAP;
    if old.id.is_none() && is_alike {
        Some(old)
    } else {
        None
    }
}

/// The criteria of one version of a document, read on its own.
fn criteria_in(
    model: &Model,
    history: &History,
    path: &str,
    blob: ObjectId,
) -> Result<Vec<OldCriterion>, Missing> {
    let grammar = Grammar::configured(&model.config);
    let key = (path, blob, grammar.cache_key());
    model.snapshot.repo.cache.get(key, || {
        let text = Arc::new(history.text(blob)?);
        let mut criteria = Vec::new();
        if let Ok(document) = spec::read(path, text, &grammar) {
            for spec::Criterion {
                id, claim, text, ..
            } in document.criteria
            {
                criteria.push(OldCriterion { id, claim, text });
            }
        }
        Ok(criteria)
    })
}

/// Whether a file of the criterion's evidence changed with the rewording, or since.
fn has_newer_evidence(history: &History, tip: &Commit, rewording: &Rewording) -> bool {
    let criterion = rewording.criterion;
    let evidence = criterion.evidence();
    let mut files: BTreeSet<&str> = BTreeSet::new();
    files.extend(evidence.tests.iter().map(|linked| linked.path.as_str()));
    files.extend(evidence.sources.iter().map(|source| source.path.as_str()));
    files.extend(
        criterion
            .plan_items()
            .into_iter()
            .map(|(plan, _)| plan.path()),
    );
    for path in files {
        if let Some(commit) = rewording.commit {
            let change = history.change_to(Step { commit, parent: 0 }, path);
            // Where history cannot tell, the evidence gets the benefit of the doubt.
            if !matches!(change, Ok(None)) {
                return true;
            }
        }
        if criterion
            .model
            .snapshot
            .differs_from(rewording.commit.unwrap_or(tip), path)
        {
            return true;
        }
    }
    false
}
