//! Matches the citations of one version of a document with those of the version before.
//!
//! The words around a citation count for more than its numbers. If "retries at `a.py:10`" is
//! corrected to `a.py:20` while "logs at `a.py:20`" is corrected to `a.py:30`, then the two
//! `a.py:20` are different citations.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::repo::paths;
use crate::spec::Citation;
use crate::text::words::overlap;

/// How similar the words around two citations must be for them to make the same claim.
pub const SAME_CLAIM: f32 = 0.5;
/// Below this, two sentences share only words such as "the" and "in".
pub const UNRELATED: f32 = 0.3;
/// What the same path and numbers add to the score of a pair.
const SAME_TOKEN_BONUS: f32 = 0.2;
/// Roughly how many pairs are scored for one edit of a document.
const MAX_COMPARISONS: usize = 40_000;
/// However many citations changed, each is compared with this many on either side of its place.
const MIN_REACH: usize = 8;

/// How many of their words two values of [`Citation::context`] share, from 0 to 1.
pub fn similarity(one: &str, other: &str) -> f32 {
    overlap(context_words(one), context_words(other))
}

/// Leaves out the `@` that stands for the citation itself.
fn context_words(context: &str) -> impl Iterator<Item = &str> {
    context.split(' ').filter(|word| *word != "@")
}

/// For each new citation, the index of the old one that makes the same claim, whatever its numbers.
pub fn pair(old: &[Citation], new: &[Citation]) -> Vec<Option<usize>> {
    let mut groups: FxHashMap<&str, SameWords> = FxHashMap::default();
    for (index, citation) in old.iter().enumerate() {
        groups.entry(&citation.context).or_default().old.push(index);
    }
    for (index, citation) in new.iter().enumerate() {
        groups.entry(&citation.context).or_default().new.push(index);
    }
    let mut pairing = Pairing {
        old,
        new,
        partners: vec![None; new.len()],
        is_taken: vec![false; old.len()],
    };
    for group in groups.values() {
        pairing.pair_same_words(group);
    }
    pairing.pair_the_rest_by_score();
    pairing.partners
}

/// The indices of the citations that have exactly the same words around them.
#[derive(Default)]
struct SameWords {
    old: Vec<usize>,
    new: Vec<usize>,
}

struct Pairing<'c> {
    old: &'c [Citation],
    new: &'c [Citation],
    /// For each new citation, the index of its old partner.
    partners: Vec<Option<usize>>,
    /// For each old citation, whether it has a partner.
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
    fn join(&mut self, old: usize, new: usize) {
        self.partners[new] = Some(old);
        self.is_taken[old] = true;
    }

    fn pair_same_words(&mut self, group: &SameWords) {
        if self.can_pair_in_order(group) {
            for (&old, &new) in group.old.iter().zip(&group.new) {
                self.join(old, new);
            }
            return;
        }
        for &new in &group.new {
            for &old in &group.old {
                if !self.is_taken[old] && self.old[old].identity() == self.new[new].identity() {
                    self.join(old, new);
                    break;
                }
            }
        }
    }

    /// Whether the group's citations kept their order and their paths, and at most their numbers
    /// were edited. A citation that is alone in its group may have a new path too.
    fn can_pair_in_order(&self, group: &SameWords) -> bool {
        if group.old.len() != group.new.len() {
            return false;
        }
        if group.old.len() == 1 {
            return true;
        }
        // The same set of citations was at most reordered.
        if tokens(self.old, &group.old) == tokens(self.new, &group.new) {
            return false;
        }
        let mut pairs = group.old.iter().zip(&group.new);
        pairs.all(|(&old, &new)| written_path(&self.old[old]) == written_path(&self.new[new]))
    }

    fn pair_the_rest_by_score(&mut self) {
        let free_old: Vec<usize> = (0..self.old.len())
            .filter(|&old| !self.is_taken[old])
            .collect();
        let free_new: Vec<usize> = (0..self.new.len())
            .filter(|&new| self.partners[new].is_none())
            .collect();
        // Where a great many changed at once, each is compared only with those near its own place.
        let reach = (MAX_COMPARISONS / free_new.len().max(1)).max(MIN_REACH);
        let mut scored = Vec::new();
        for (position, &new) in free_new.iter().enumerate() {
            let same_position = position * free_old.len() / free_new.len();
            let first = same_position.saturating_sub(reach);
            for &old in free_old[first..].iter().take(2 * reach) {
                if let Some(score) = score(&self.old[old], &self.new[new]) {
                    scored.push((score, old, new));
                }
            }
        }
        scored.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
        for (_, old, new) in scored {
            if !self.is_taken[old] && self.partners[new].is_none() {
                self.join(old, new);
            }
        }
    }
}

fn tokens(citations: &[Citation], indices: &[usize]) -> BTreeSet<String> {
    let tokens = indices.iter().map(|&index| citations[index].token());
    tokens.collect()
}

/// It is empty for a continuation.
fn written_path(citation: &Citation) -> &str {
    let (path, _) = citation.identity();
    path
}

/// How well two citations match, or `None` if they cannot be the same one.
fn score(old: &Citation, new: &Citation) -> Option<f32> {
    if is_same_token(old, new) {
        let similarity = similarity(&old.context, &new.context);
        let names_differ = old.name.is_some() && new.name.is_some() && old.name != new.name;
        if names_differ && similarity < SAME_CLAIM {
            return None;
        }
        return Some(similarity + SAME_TOKEN_BONUS);
    }
    if paths::name(&old.file.path) != paths::name(&new.file.path) {
        return None;
    }
    let similarity = similarity(&old.context, &new.context);
    (similarity >= SAME_CLAIM).then_some(similarity)
}

/// What a citation says it is about: its name, or else the code quoted nearest to it.
pub fn subject(citation: &Citation) -> Option<&String> {
    citation.name.as_ref().or(citation.hints.first())
}

/// Whether two citations have the same numbers and the same path. The path may have been cut
/// shorter, as from `src/a.py` to `a.py`, and a link may start from another folder.
pub fn is_same_token(old: &Citation, new: &Citation) -> bool {
    if old.lines != new.lines {
        return false;
    }
    if old.is_continuation && new.is_continuation {
        return true;
    }
    let old_path = without_leading_dots(&old.file.path);
    let new_path = without_leading_dots(&new.file.path);
    let are_links = old.file.link.is_some() && new.file.link.is_some();
    paths::ends_with(old_path, new_path) || (are_links && paths::ends_with(new_path, old_path))
}

fn without_leading_dots(path: &str) -> &str {
    path.trim_start_matches("../").trim_start_matches("./")
}
