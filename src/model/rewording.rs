//! Finds ticked criteria whose words changed after the tick while their evidence did not.

use rayon::prelude::*;

use super::{Criterion, Model, Wording, summarise, wording};
use crate::repo::{Commit, History, Step};
use crate::spec::Claim;
use crate::text::{pattern, words};

pub struct Rewording<'m> {
    pub criterion: usize,
    pub old_text: String,
    /// `None` for an edit that is not committed yet.
    pub commit: Option<&'m Commit>,
}

/// The words of the claim itself. Saying what proves it, or correcting a capital, rewords nothing.
fn claim_words(text: &str) -> Vec<String> {
    let proof = pattern!(
        r"(?i-u)\b(proven|proved|verified|tested|falsified)[*_]* by\b|\b(proof|evidence)[*_]*:"
    )
    .find(text);
    wording(&text[..proof.map_or(text.len(), |found| found.start())])
        .iter()
        .flat_map(|word| words::split(word))
        .map(str::to_lowercase)
        .collect()
}

impl Model<'_> {
    pub fn rewordings(&self) -> Vec<Rewording<'_>> {
        let Some((history, tip)) = self.snapshot.history().zip(self.snapshot.tip()) else {
            return Vec::new();
        };
        let is_watched = |criterion: &Criterion| {
            criterion.claim == Claim::Done
                && !criterion.evidence.tests.is_empty()
                && criterion.waiver.is_none()
                && self.counts(criterion.doc)
        };
        let watched: Vec<usize> = (0..self.criteria.len())
            .filter(|&index| is_watched(&self.criteria[index]))
            .collect();
        let by_doc: Vec<&[usize]> = watched
            .chunk_by(|&a, &b| self.criteria[a].doc == self.criteria[b].doc)
            .collect();
        let mut found: Vec<Rewording> = by_doc
            .into_par_iter()
            .flat_map_iter(|criteria| self.last_rewordings(history, tip, criteria))
            .collect();
        found.retain(|rewording| !self.has_newer_evidence(history, tip, rewording));
        found
    }

    fn last_rewordings<'m>(
        &self,
        history: &'m History,
        tip: &'m Commit,
        criteria: &[usize],
    ) -> Vec<Rewording<'m>> {
        let path = self.path(self.criteria[criteria[0]].doc);
        let Ok(Some(committed)) = history.file(tip, path) else {
            return Vec::new();
        };
        let uncommitted = self
            .snapshot
            .differs_from(tip, path)
            .then_some((None, committed));
        let earlier = history
            .changes_to(tip, path)
            .map_while(|(commit, change)| Some((Some(commit), change.old?)));
        let (mut pending, mut found) = (criteria.to_vec(), Vec::new());
        for (commit, blob) in uncommitted.into_iter().chain(earlier) {
            let Ok(before) = summarise(self.snapshot, history, self.config, path, blob) else {
                break;
            };
            let by_id: rustc_hash::FxHashMap<&str, &Wording> = before
                .iter()
                .filter_map(|old| Some((old.id.as_deref()?, old)))
                .collect();
            pending.retain(|&index| {
                let written = self.written(&self.criteria[index]);
                let is_alike = |old: &&Wording| {
                    old.id.is_none()
                        && words::overlap(claim_words(&old.text), claim_words(&written.text)) > 0.8
                };
                let unnamed = || {
                    before
                        .iter()
                        .find(|old| old.text == written.text)
                        .or_else(|| before.get(self.criteria[index].index).filter(is_alike))
                };
                let Some(old) = written
                    .id
                    .as_deref()
                    .map_or_else(unnamed, |id| by_id.get(id).copied())
                    .filter(|old| old.claim == Claim::Done)
                else {
                    return false;
                };
                let is_same = old.text == written.text
                    || claim_words(&old.text) == claim_words(&written.text);
                found.extend((!is_same).then(|| Rewording {
                    criterion: index,
                    old_text: old.text.clone(),
                    commit,
                }));
                is_same
            });
            if pending.is_empty() {
                break;
            }
        }
        found
    }

    fn has_newer_evidence(&self, history: &History, tip: &Commit, rewording: &Rewording) -> bool {
        let evidence = &self.criteria[rewording.criterion].evidence;
        let plans = evidence.plan_items.iter().map(|&(doc, _)| self.path(doc));
        let files: std::collections::BTreeSet<&str> = evidence
            .tests
            .iter()
            .map(|linked| linked.path.as_str())
            .chain(evidence.sources.iter().map(|source| source.path.as_str()))
            .chain(plans)
            .collect();
        let changed_with_it = |path: &str| {
            rewording.commit.is_some_and(|commit| {
                !history
                    .change_to(Step { commit, parent: 0 }, path)
                    .is_ok_and(|change| change.is_none())
            })
        };
        files.into_iter().any(|path| {
            changed_with_it(path)
                || self
                    .snapshot
                    .differs_from(rewording.commit.unwrap_or(tip), path)
        })
    }
}
