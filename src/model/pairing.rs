//! Which criterion of an earlier revision each later criterion is.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::wording_without_links;
use crate::repo::{Missing, ObjectId, Snapshot};
use crate::spec::ids::Grammar;
use crate::spec::{self, Claim, Document};
use crate::text::{Bag, OverlapIndex};

/// How far two criteria's words must overlap for one to be a rewording of the other.
const LEAST_LIKENESS: f32 = 0.5;

/// A criterion in one version of its document.
#[derive(Serialize, Deserialize)]
pub struct PastCriterion {
    pub id: Option<String>,
    pub claim: Claim,
    pub text: String,
}

impl From<&spec::Criterion> for PastCriterion {
    fn from(criterion: &spec::Criterion) -> Self {
        Self {
            id: criterion.id.clone(),
            claim: criterion.claim,
            text: criterion.text.clone(),
        }
    }
}

/// The criteria of one version of a document, read on its own.
pub fn past_criteria(
    snapshot: &Snapshot,
    grammar: &Grammar,
    path: &str,
    blob: ObjectId,
) -> Result<Vec<PastCriterion>, Missing> {
    let cache = &snapshot.repo.cache;
    cache.get_shared((path, blob, grammar.cache_key()), || {
        let text = snapshot.history().ok_or(Missing)?.text(blob)?;
        let criteria = spec::criteria(path, Arc::new(text), grammar).ok_or(Missing)?;
        Ok(criteria.iter().map(PastCriterion::from).collect())
    })
}

/// For each criterion of `new`, its index among those of `old`, if it was there.
pub fn partners(old: &[Document], new: &[Document]) -> Vec<Option<usize>> {
    let [before, after] = [old, new].map(|documents| {
        let mut entries = Vec::new();
        for Document { path, criteria, .. } in documents {
            entries.extend(criteria.iter().map(|it| Entry::new(path, &it.id, &it.text)));
        }
        entries
    });
    Pairing::of(&before, &after).partners
}

/// As [`partners`], for two versions of one document.
pub fn partners_within(old: &[PastCriterion], new: &[PastCriterion]) -> Vec<Option<usize>> {
    let [before, after]: [Vec<_>; 2] = [old, new].map(|criteria| {
        let entries = criteria.iter().map(|it| Entry::new("", &it.id, &it.text));
        entries.collect()
    });
    Pairing::of(&before, &after).partners
}

/// What a criterion is known by.
#[derive(Clone, Copy)]
struct Entry<'d> {
    path: &'d str,
    id: Option<&'d str>,
    text: &'d str,
}

impl<'d> Entry<'d> {
    fn new(path: &'d str, id: &'d Option<String>, text: &'d str) -> Self {
        let id = id.as_deref();
        Self { path, id, text }
    }

    fn wording(self) -> Vec<String> {
        wording_without_links(self.text)
    }

    /// A criterion may gain an ID, but one that has an ID keeps it.
    fn may_become(self, later: Entry) -> bool {
        self.id.is_none() || self.id == later.id
    }
}

/// Which criterion of the old revision each criterion of the new one is.
struct Pairing<'d> {
    before: &'d [Entry<'d>],
    after: &'d [Entry<'d>],
    /// For each criterion in `after`, its index in `before`.
    partners: Vec<Option<usize>>,
    /// For each criterion in `before`, whether it is some criterion's partner.
    is_taken: Vec<bool>,
}

/// The IDs that exactly one criterion has.
fn sole_ids<'d>(criteria: &[Entry<'d>]) -> BTreeSet<&'d str> {
    let mut seen = BTreeSet::new();
    let ids = criteria.iter().filter_map(|each| each.id);
    let shared = ids.filter(|&id| !seen.insert(id)).collect();
    &seen - &shared
}

impl<'d> Pairing<'d> {
    /// Pairs by ID, then by the same words, then across a renamed document, then by similar
    /// words, and last by an ID that nothing else has.
    fn of(before: &'d [Entry<'d>], after: &'d [Entry<'d>]) -> Self {
        let mut pairing = Self {
            before,
            after,
            partners: vec![None; after.len()],
            is_taken: vec![false; before.len()],
        };
        pairing.pair_equal(|each| Some((each.path, each.id?)));
        // Most are not edited at all, and their wording is slow to work out.
        pairing.pair_equal(|each| Some((each.path, each.text)));
        if !pairing.is_taken.contains(&false) {
            return pairing;
        }
        pairing.pair_equal(|each| Some((each.path, each.wording())));
        pairing.pair_equal(|each| Some((each.id, each.wording())));
        pairing.pair_similar();
        let (sole_before, sole_after) = (sole_ids(before), sole_ids(after));
        pairing.pair_equal(|each| {
            let id = each.id?;
            (sole_before.contains(id) && sole_after.contains(id)).then_some(id)
        });
        pairing
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.partners[new] = Some(old);
        self.is_taken[old] = true;
    }

    /// Pairs the unpaired criteria that have the same key, in the order of their documents.
    fn pair_equal<K: Hash + Eq>(&mut self, key_of: impl Fn(Entry<'d>) -> Option<K>) {
        let mut free: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (old, &earlier) in self.before.iter().enumerate() {
            if !self.is_taken[old]
                && let Some(key) = key_of(earlier)
            {
                free.entry(key).or_default().push_back(old);
            }
        }
        for (new, &later) in self.after.iter().enumerate() {
            if self.partners[new].is_none()
                && let Some(key) = key_of(later)
                && let Some(candidates) = free.get_mut(&key)
                && let Some(&old) = candidates.front()
                && self.before[old].may_become(later)
            {
                candidates.pop_front();
                self.pair(old, new);
            }
        }
    }

    fn pair_similar(&mut self) {
        // The pairs so far show what each document is called now.
        let mut new_paths = BTreeMap::new();
        for (later, partner) in self.after.iter().zip(&self.partners) {
            if let Some(old) = *partner {
                new_paths.insert(self.before[old].path, later.path);
            }
        }
        let mut by_path: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (old, earlier) in self.before.iter().enumerate() {
            if self.is_taken[old] {
                continue;
            }
            by_path.entry(earlier.path).or_default().push(old);
            if let Some(&new_path) = new_paths.get(earlier.path)
                && new_path != earlier.path
            {
                by_path.entry(new_path).or_default().push(old);
            }
        }
        let mut unpaired = BTreeMap::new();
        for (path, indices) in by_path {
            unpaired.insert(path, Unpaired::new(self.before, &indices));
        }
        for (new, &later) in self.after.iter().enumerate() {
            if self.partners[new].is_none()
                && let Some(of_document) = unpaired.get(later.path)
                && let Some(old) = of_document.most_similar(later, &self.is_taken)
            {
                self.pair(old, new);
            }
        }
    }
}

/// The old criteria of one document that have no equal in the new revision.
struct Unpaired<'d> {
    by_id: BTreeMap<&'d str, Vec<usize>>,
    /// Those without an ID.
    by_words: OverlapIndex,
}

impl<'d> Unpaired<'d> {
    fn new(before: &[Entry<'d>], indices: &[usize]) -> Self {
        let mut by_id: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut bags = Vec::new();
        for &old in indices {
            match before[old].id {
                Some(id) => by_id.entry(id).or_default().push(old),
                None => bags.push((old, Bag::of_words(before[old].wording()))),
            }
        }
        Self {
            by_id,
            by_words: OverlapIndex::new(bags),
        }
    }

    /// The free one that is most like `later`, if any is like it. Of equals, it is the last.
    fn most_similar(&self, later: Entry, is_taken: &[bool]) -> Option<usize> {
        let mut best = (LEAST_LIKENESS, None);
        if let Some(id) = later.id
            && let Some(same_id) = self.by_id.get(id)
            && let Some(&old) = same_id.iter().rfind(|&&old| !is_taken[old])
        {
            best = (1.0, Some(old));
        }
        let words = Bag::of_words(later.wording());
        self.by_words.search(&words, best.0, |old, likeness| {
            if !is_taken[old] && (likeness, Some(old)) > best {
                best = (likeness, Some(old));
            }
            best.0
        });
        best.1
    }
}
