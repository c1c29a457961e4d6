//! Finds ticked criteria whose words changed after the tick while their evidence did not.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::pairing::{PastCriterion, partners_within, past_criteria};
use super::wording::claim_words;
use super::{Criterion, Model};
use crate::repo::{Commit, History, Step};
use crate::spec::Claim;
use crate::spec::ids::Grammar;
use crate::text::words;

/// Without an ID, a criterion that shares fewer of its words may be a new one in place of the old.
const LEAST_OVERLAP: f32 = 0.8;

pub struct Rewording<'m> {
    pub criterion: Criterion<'m>,
    pub old_text: String,
    /// `None` for an edit that is not committed yet.
    pub commit: Option<&'m Commit>,
}

pub fn rewordings(model: &Model) -> Vec<Rewording<'_>> {
    let (Some(history), Some(tip)) = (model.snapshot.history(), model.snapshot.tip()) else {
        return Vec::new();
    };
    let watched: Vec<Criterion> = model.criteria().filter(|&each| is_watched(each)).collect();
    let by_document = watched.chunk_by(|a, b| a.document().index == b.document().index);
    let mut found: Vec<Rewording> = Vec::from_iter(by_document)
        .into_par_iter()
        .with_max_len(1)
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
        && criterion.document().is_asked_about()
}

/// Walks one document's history back until each criterion was unticked or read otherwise.
fn last_rewordings<'m>(
    history: &'m History,
    tip: &'m Commit,
    criteria: &[Criterion<'m>],
) -> Vec<Rewording<'m>> {
    let model = criteria[0].model;
    let path = criteria[0].document().path();
    let Ok(Some(committed)) = model.snapshot.committed(path) else {
        return Vec::new();
    };

    // Each edit, newest first, with the version that it was made to.
    let mut uncommitted = Vec::new();
    if !model.snapshot.holds(path, committed) && model.snapshot.differs_from(tip, path) {
        uncommitted.push((None, (path, committed)));
    }
    let earlier = history.versions(tip, path).map_while(|(commit, change)| {
        Some((Some(commit), history.version_before(commit, change)?))
    });

    let grammar = Grammar::configured(&model.config);
    let today = &criteria[0].document().written().criteria;
    let mut after: Vec<PastCriterion> = today.iter().map(PastCriterion::from).collect();
    // Each with its position in `after`.
    let mut pending: Vec<_> = criteria.iter().map(|&it| (it, it.position())).collect();
    let mut found = Vec::new();
    for (commit, (path, blob)) in uncommitted.into_iter().chain(earlier) {
        let Ok(before) = past_criteria(&model.snapshot, &grammar, path, blob) else {
            break;
        };
        let partners = partners_within(&before, &after);
        for (criterion, position) in std::mem::take(&mut pending) {
            let Some(partner) = partners[position] else {
                continue;
            };
            let (old, new) = (&before[partner], &after[position]);
            if old.claim != Claim::Done {
                continue;
            }
            if old.text == new.text || claim_words(&old.text) == claim_words(&new.text) {
                pending.push((criterion, partner));
            } else if is_surely_the_same(old, new) {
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
        after = before;
    }
    found
}

fn is_surely_the_same(old: &PastCriterion, new: &PastCriterion) -> bool {
    old.id.is_some()
        || words::overlap(claim_words(&old.text), claim_words(&new.text)) > LEAST_OVERLAP
}

/// Whether a file of the criterion's evidence changed with the rewording, or since.
fn has_newer_evidence(history: &History, tip: &Commit, rewording: &Rewording) -> bool {
    let criterion = rewording.criterion;
    let evidence = criterion.evidence();
    let mut files: BTreeSet<&str> = BTreeSet::new();
    files.extend(evidence.tests.iter().map(|linked| linked.path.as_str()));
    files.extend(evidence.sources.iter().map(|source| source.path.as_str()));
    files.extend(criterion.plan_items().iter().map(|(plan, _)| plan.path()));
    let snapshot = &criterion.model.snapshot;
    files.into_iter().any(|path| {
        // Where history cannot tell, the evidence gets the benefit of the doubt.
        let came_with_it = rewording.commit.is_some_and(|commit| {
            !matches!(
                history.change_to(Step { commit, parent: 0 }, path),
                Ok(None)
            )
        });
        came_with_it || snapshot.differs_from(rewording.commit.unwrap_or(tip), path)
    })
}
