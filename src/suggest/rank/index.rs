//! A BM25 index, whose entries are numbered from 0 in the order in which they were given.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::terms::Term;

/// How soon further uses of a term stop counting. BM25 calls it k1.
const SATURATION: f32 = 1.2;
/// How much a long entry is discounted, from 0 to 1. BM25 calls it b.
const LENGTH_DISCOUNT: f32 = 0.75;

/// Terms in their own order, each with how much it counts.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bag(Vec<(Term, f32)>);

impl Bag {
    /// Each term counts as often as it occurs.
    pub fn counting(terms: impl IntoIterator<Item = Term>) -> Self {
        Self::summing(terms.into_iter().map(|term| (term, 1.0)).collect())
    }

    /// Each term counts once.
    pub fn distinct(terms: impl IntoIterator<Item = Term>) -> Self {
        let mut bag = Self::counting(terms);
        for (_, count) in &mut bag.0 {
            *count = 1.0;
        }
        bag
    }

    pub fn summing(mut counts: Vec<(Term, f32)>) -> Self {
        counts.sort_by_key(|&(term, _)| term);
        let mut sums: Vec<(Term, f32)> = Vec::new();
        for (term, count) in counts {
            match sums.last_mut() {
                Some((last, sum)) if *last == term => *sum += count,
                _ => sums.push((term, count)),
            }
        }
        Self(sums)
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.0.iter().map(|&(term, _)| term)
    }

    pub fn counts(&self) -> impl Iterator<Item = (Term, f32)> {
        self.0.iter().copied()
    }

    pub fn count(&self, term: Term) -> f32 {
        let place = self.0.binary_search_by_key(&term, |&(own, _)| own);
        place.map_or(0.0, |place| self.0[place].1)
    }

    pub fn has(&self, term: Term) -> bool {
        self.0.binary_search_by_key(&term, |&(own, _)| own).is_ok()
    }

    /// How many terms both have.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.terms().filter(|&term| other.has(term)).count()
    }

    fn length(&self) -> f32 {
        self.0.iter().map(|&(_, count)| count).sum()
    }
}

pub struct Index {
    /// The entries that have each term, and how strongly.
    postings: FxHashMap<Term, Vec<(u32, f32)>>,
    size: usize,
    /// The rarity of all the distinct terms of each entry.
    entry_weights: Vec<f32>,
}

impl Index {
    pub fn new<'b>(entries: impl Iterator<Item = &'b Bag> + Clone) -> Self {
        Self::with_length_discount(entries, LENGTH_DISCOUNT)
    }

    pub fn with_length_discount<'b>(
        entries: impl Iterator<Item = &'b Bag> + Clone,
        length_discount: f32,
    ) -> Self {
        let size = entries.clone().count();
        let average = entries.clone().map(Bag::length).sum::<f32>() / size as f32;
        let mut postings: FxHashMap<Term, Vec<(u32, f32)>> = FxHashMap::default();
        for (entry, bag) in entries.enumerate() {
            let discount = discount(bag.length() / average, length_discount);
            for &(term, count) in &bag.0 {
                let strength = strength(count, discount);
                let list = postings.entry(term).or_default();
                list.push((entry as u32, strength));
            }
        }
        let mut index = Self {
            postings,
            size,
            entry_weights: vec![0.0; size],
        };
        for (&term, list) in &index.postings {
            let rarity = index.rarity(term);
            for &(entry, _) in list {
                index.entry_weights[entry as usize] += rarity;
            }
        }
        index
    }

    /// The entries that have a term.
    pub fn having(&self, term: Term) -> impl ExactSizeIterator<Item = usize> {
        self.list(term).iter().map(|&(entry, _)| entry as usize)
    }

    /// Whether any entry has one of these terms.
    pub fn has_any(&self, words: &Bag) -> bool {
        words.terms().any(|term| self.postings.contains_key(&term))
    }

    fn list(&self, term: Term) -> &[(u32, f32)] {
        self.postings.get(&term).map_or(&[], Vec::as_slice)
    }

    /// The inverse document frequency: high for a term that few entries have.
    pub fn rarity(&self, term: Term) -> f32 {
        let having = self.list(term).len().max(1);
        ((self.size as f32 + 1.0) / (having as f32 + 0.5)).ln()
    }

    /// The rarity of all the terms in a bag together.
    pub fn weight(&self, bag: &Bag) -> f32 {
        bag.counts()
            .map(|(term, count)| count * self.rarity(term))
            .sum()
    }

    /// The share of `whole`, by rarity, that `part` has too.
    pub fn share(&self, whole: &Bag, part: &Bag) -> f32 {
        let shared = whole.counts().filter(|&(term, _)| part.has(term));
        let weight: f32 = shared.map(|(term, count)| count * self.rarity(term)).sum();
        if weight == 0.0 {
            return weight;
        }
        weight / self.weight(whole).max(f32::EPSILON)
    }

    /// The part of a term's list that is about some entries, numbered from the first of those.
    fn list_within(
        &self,
        term: Term,
        entries: &Range<usize>,
    ) -> impl Iterator<Item = (usize, f32)> {
        let list = self.list(term);
        let place_of = |entry: usize| list.partition_point(|&(own, _)| (own as usize) < entry);
        let part = list[place_of(entries.start)..place_of(entries.end)].iter();
        part.map(|&(entry, strength)| (entry as usize - entries.start, strength))
    }

    /// For each of `entries`, the share of its terms, by rarity, that `words` has too.
    pub fn shares_in(&self, words: &Bag, entries: &Range<usize>) -> Vec<f32> {
        let mut shares = vec![0.0; entries.len()];
        for term in words.terms() {
            let rarity = self.rarity(term);
            for (place, _) in self.list_within(term, entries) {
                shares[place] += rarity / self.entry_weights[entries.start + place];
            }
        }
        shares
    }

    /// Each entry's score, as a share of the best entry's.
    pub fn search(&self, query: &Bag) -> Vec<f32> {
        self.search_within(query, &(0..self.size))
    }

    /// As [`Self::search`], for some of the entries.
    pub fn search_within(&self, query: &Bag, entries: &Range<usize>) -> Vec<f32> {
        let mut scores = vec![0.0; entries.len()];
        for &(term, count) in &query.0 {
            let weight = count * self.rarity(term);
            for (place, strength) in self.list_within(term, entries) {
                scores[place] += weight * strength;
            }
        }
        scale_to_best(&mut scores);
        scores
    }

    /// Like [`Self::search`], among bags that are not its entries but share their vocabulary.
    pub fn search_among(&self, query: &Bag, bags: &[&Bag]) -> Vec<f32> {
        let lengths: Vec<f32> = bags.iter().map(|bag| bag.length()).collect();
        let average = (lengths.iter().sum::<f32>() / bags.len() as f32).max(1.0);
        let weights: Vec<(Term, f32)> = (query.counts())
            .map(|(term, count)| (term, count * self.rarity(term)))
            .collect();
        let mut scores = vec![0.0; bags.len()];
        for ((score, bag), length) in scores.iter_mut().zip(bags).zip(lengths) {
            let discount = discount(length / average, LENGTH_DISCOUNT);
            for &(term, weight) in &weights {
                *score += weight * strength(bag.count(term), discount);
            }
        }
        scale_to_best(&mut scores);
        scores
    }
}

fn discount(relative_length: f32, length_discount: f32) -> f32 {
    1.0 - length_discount + length_discount * relative_length
}

fn strength(count: f32, discount: f32) -> f32 {
    count / (count + SATURATION * discount)
}

/// The places of the highest scores, the best first.
pub fn best_places(scores: &[f32], most: usize) -> Vec<usize> {
    let best_first = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    let mut places = Vec::new();
    // A score that enough others have reached already.
    let mut bar = f32::NEG_INFINITY;
    for (place, &score) in scores.iter().enumerate() {
        if score <= bar {
            continue;
        }
        places.push(place);
        if places.len() > most.saturating_mul(2) {
            bar = scores[*places.select_nth_unstable_by(most, best_first).1];
            places.truncate(most);
        }
    }
    places.sort_by(best_first);
    places.truncate(most);
    places
}

/// Makes the highest value 1, unless all are 0.
fn scale_to_best(values: &mut [f32]) {
    // Positive numbers are in the order of their bits, of which many can be compared at once.
    let bits = values.iter().map(|value| value.to_bits().cast_signed());
    let best = f32::from_bits(bits.max().unwrap_or(0).cast_unsigned()).max(f32::EPSILON);
    for value in values {
        *value /= best;
    }
}

#[cfg(test)]
mod tests {
    use super::super::terms::Reader;
    use super::*;

    fn bag(text: &str) -> Bag {
        Bag::counting(Reader::default().terms(text))
    }

    #[test]
    fn a_rare_word_counts_for_more_than_a_common_one() {
        let entries = ["file saved", "file read", "quota read", "clock set"].map(bag);
        let scores = Index::new(entries.iter()).search(&bag("file quota"));
        assert_eq!((scores[2], scores[3]), (1.0, 0.0));
        assert!(0.0 < scores[0] && scores[0] < 1.0);
    }

    #[test]
    fn the_best_places_are_those_of_a_stable_sort() {
        let scores: Vec<f32> = (0..200).map(|it| (it * 37 % 23) as f32).collect();
        let mut sorted: Vec<usize> = (0..scores.len()).collect();
        sorted.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        for most in [0, 1, 3, 50, 200, usize::MAX] {
            assert_eq!(best_places(&scores, most), sorted[..most.min(200)]);
        }
    }

    #[test]
    fn a_word_that_no_entry_has_still_counts_against_a_share() {
        let entries = ["quota read", "clock set"].map(bag);
        let index = Index::new(entries.iter());
        assert_eq!(index.share(&bag("quota"), &entries[0]), 1.0);
        assert_eq!(index.share(&bag("quota invoice"), &entries[0]), 0.5);
    }

    #[test]
    fn an_entry_about_more_than_the_words_has_a_lower_share() {
        let entries = ["quota", "quota clock", "clock"].map(bag);
        let shares =
            Index::new(entries.iter()).shares_in(&bag("quota invoice"), &(0..entries.len()));
        assert_eq!(shares, [1.0, 0.5, 0.0]);
    }
}
