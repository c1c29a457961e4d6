//! Which citation in one version of a document is which in the version before.

use rustc_hash::FxHashMap;

use crate::spec::Citation;
use crate::text::words::overlap;

/// How alike the words around two citations must be for them to make the same claim.
pub const SAME_CLAIM: f32 = 0.5;
/// Below this, two sentences share no more than their small words.
pub const UNRELATED: f32 = 0.3;
const MOST_COMPARISONS: usize = 40_000;

pub fn likeness(one: &str, other: &str) -> f32 {
    let words = |context| str::split(context, ' ').filter(|word| *word != "@");
    overlap(words(one), words(other))
}

/// For each new citation, the old one that makes the same claim, with or without the same numbers.
///
/// The words decide first, since one claim may take over the number that another has left.
pub fn pair(old: &[Citation], new: &[Citation]) -> Vec<Option<usize>> {
    let mut partners = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    let mut by_context: FxHashMap<&str, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
    old.iter().enumerate().for_each(|(index, citation)| {
        by_context
            .entry(&citation.context)
            .or_default()
            .0
            .push(index)
    });
    new.iter().enumerate().for_each(|(index, citation)| {
        by_context
            .entry(&citation.context)
            .or_default()
            .1
            .push(index)
    });
    for (olds, news) in by_context.values() {
        let sorted = |indices: &[usize], all: &[Citation]| {
            indices
                .iter()
                .map(|&index| all[index].token())
                .collect::<std::collections::BTreeSet<_>>()
        };
        let is_only_reordered = olds.len() > 1 && sorted(olds, old) == sorted(news, new);
        let is_comparable = |(&from, &to): (&usize, &usize)| {
            olds.len() == 1 || old[from].identity().0 == new[to].identity().0
        };
        if olds.len() == news.len()
            && !is_only_reordered
            && olds.iter().zip(news).all(is_comparable)
        {
            olds.iter()
                .zip(news)
                .for_each(|(&from, &to)| (partners[to], is_taken[from]) = (Some(from), true));
            continue;
        }
        for &to in news {
            if let Some(&from) = olds
                .iter()
                .find(|&&from| !is_taken[from] && old[from].identity() == new[to].identity())
            {
                (partners[to], is_taken[from]) = (Some(from), true);
            }
        }
    }
    let free: Vec<usize> = (0..old.len()).filter(|&from| !is_taken[from]).collect();
    let mut scored: Vec<(f32, usize, usize)> = Vec::new();
    let unpaired: Vec<usize> = (0..new.len())
        .filter(|&to| partners[to].is_none())
        .collect();
    // Where a great many changed at once, each is compared only with those near its own place.
    let reach = (MOST_COMPARISONS / unpaired.len().max(1)).max(8);
    for (rank, &to) in unpaired.iter().enumerate() {
        let near = (rank * free.len() / unpaired.len()).saturating_sub(reach);
        scored.extend(
            free[near..]
                .iter()
                .take(2 * reach)
                .filter_map(|&from| Some((score(&old[from], &new[to])?, from, to))),
        );
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, from, to) in scored {
        if !is_taken[from] && partners[to].is_none() {
            (partners[to], is_taken[from]) = (Some(from), true);
        }
    }
    partners
}

fn score(old: &Citation, new: &Citation) -> Option<f32> {
    let is_same_token = is_same_token(old, new);
    let name = |citation: &Citation| crate::repo::paths::name(&citation.file.path).to_owned();
    if !is_same_token && name(old) != name(new) {
        return None;
    }
    let likeness = likeness(&old.context, &new.context);

    match is_same_token {
        true if names_differ(old, new) && likeness < SAME_CLAIM => None,
        true => Some(likeness + 0.2),
        false => (likeness >= SAME_CLAIM).then_some(likeness),
    }
}

/// What a citation says it is about: its name, or else the code quoted nearest to it.
pub fn subject(citation: &Citation) -> Option<&String> {
    citation.name.as_ref().or(citation.hints.first())
}

fn names_differ(old: &Citation, new: &Citation) -> bool {
    old.name
        .as_ref()
        .zip(new.name.as_ref())
        .is_some_and(|(old, new)| old != new)
}

/// Whether the numbers are the same, and the path the same, merely cut shorter, or reached from another folder.
pub fn is_same_token(old: &Citation, new: &Citation) -> bool {
    use crate::repo::paths::ends_with;
    let [from, to] = [old, new].map(|citation| {
        citation
            .file
            .path
            .trim_start_matches("../")
            .trim_start_matches("./")
    });
    old.lines == new.lines
        && ((old.is_continuation && new.is_continuation)
            || ends_with(from, to)
            || (old.file.link.is_some() && new.file.link.is_some() && ends_with(to, from)))
}
