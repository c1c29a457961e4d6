//! Finds the bags of items that overlap most with another, without comparing it with them all.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::words::{dice, sorted_overlap};

/// Stands in an empty bag, so that two of those overlap fully.
const NOTHING: u64 = u64::MAX;

/// Hashed items in no order, of which some may be the same.
pub struct Bag(Vec<u64>);

impl Bag {
    pub fn new(mut items: Vec<u64>) -> Self {
        if items.is_empty() {
            items.push(NOTHING);
        }
        items.sort_unstable();
        Self(items)
    }

    pub fn of_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words = words.into_iter();
        Self::new(
            words
                .map(|word| xxh3_64(word.as_ref().as_bytes()))
                .collect(),
        )
    }

    /// The same measure as [`super::words::overlap`].
    pub fn overlap(&self, other: &Self) -> f32 {
        sorted_overlap(&self.0, &other.0)
    }

    fn runs(&self) -> impl Iterator<Item = &[u64]> {
        self.0.chunk_by(|one, other| one == other)
    }
}

/// That a bag has an item. The fields are in the order in which the index is sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Posting {
    item: u64,
    bag_size: u32,
    bag: u32,
}

/// Bags, each with a label by which the caller knows it.
pub struct OverlapIndex {
    bags: Vec<(usize, Bag)>,
    postings: Vec<Posting>,
}

impl OverlapIndex {
    pub fn new(bags: Vec<(usize, Bag)>) -> Self {
        let mut postings = Vec::new();
        for (index, (_, bag)) in bags.iter().enumerate() {
            for run in bag.runs() {
                postings.push(Posting {
                    item: run[0],
                    bag_size: bag.0.len() as u32,
                    bag: index as u32,
                });
            }
        }
        postings.sort_unstable();
        Self { bags, postings }
    }

    /// Gives `visit` the label and the overlap of each bag that overlaps `query` by `least` or
    /// more, in no fixed order. `visit` returns the least overlap that it wants from then on.
    ///
    /// The rarest items are tried first. They soon lead to a good match, and a bag that shares
    /// only the common ones cannot equal that. `least` must be above 0.
    pub fn search(&self, query: &Bag, mut least: f32, mut visit: impl FnMut(usize, f32) -> f32) {
        let mut items = Vec::new();
        for run in query.runs() {
            items.push((self.postings_of(run[0]), run.len()));
        }
        items.sort_by_key(|(postings, _)| postings.len());

        let size = query.0.len();
        let mut untried = size;
        let mut seen = FxHashSet::default();
        for (postings, count) in items {
            for posting in postings {
                // This bounds the larger bags after it too.
                if dice(untried, size, untried.max(posting.bag_size as usize)) < least {
                    break;
                }
                if !seen.insert(posting.bag) {
                    continue;
                }
                let (label, bag) = &self.bags[posting.bag as usize];
                let overlap = query.overlap(bag);
                if overlap >= least {
                    least = visit(*label, overlap);
                }
            }
            untried -= count;
        }
    }

    fn postings_of(&self, item: u64) -> &[Posting] {
        let start = self.postings.partition_point(|each| each.item < item);
        let rest = &self.postings[start..];
        // Most items are in few bags, so the end is sought nearby first.
        let mut reach = 1;
        while reach < rest.len() && rest[reach].item == item {
            reach *= 2;
        }
        let near = &rest[..reach.min(rest.len())];
        &near[..near.partition_point(|each| each.item == item)]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::words;

    fn items() -> impl Strategy<Value = Vec<u64>> {
        prop::collection::vec(0u64..8, 0..7)
    }

    proptest! {
        #![proptest_config(crate::properties::seeded())]

        #[test]
        fn a_search_finds_all_of_the_best_bags(
            bags in prop::collection::vec(items(), 0..30),
            query in items(),
        ) {
            let overlaps: Vec<f32> = bags.iter().map(|bag| words::overlap(bag, &query)).collect();
            let best = overlaps.iter().copied().fold(0.5, f32::max);
            let expected: Vec<usize> = (0..bags.len()).filter(|&at| overlaps[at] == best).collect();

            let index = OverlapIndex::new(bags.into_iter().map(Bag::new).enumerate().collect());
            let mut found = Vec::new();
            index.search(&Bag::new(query), 0.5, |label, overlap| {
                if overlap == best {
                    found.push(label);
                }
                overlap
            });
            found.sort_unstable();
            assert_eq!(found, expected);
        }
    }
}
