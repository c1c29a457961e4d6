//! How well the words in and around a line of source fit those of a criterion.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::{Site, SourceFile};
use super::test_code::DENIALS;
use crate::model::{Criterion, Doc, DocId, claim_words};
use crate::suggest::{Reader, Term};
use crate::text::{pattern, words};

/// What a word counts for in a definition's name, and in a line that explains, beside one in the
/// mutated line.
const NAME_SHARE: f32 = 0.9;
const EXPLANATION_SHARE: f32 = 0.7;
/// What a word of its tests' names is worth, beside one of its own.
const TEST_NAME_SHARE: f32 = 0.5;
/// The names of a whole file's tests would drown the criterion's own words.
const MOST_TEST_NAMES: usize = 3;
/// What is left of a word that is everywhere.
const COMMON_SHARE: f32 = 0.15;

/// For each document, how many criteria it has, and how many of them have each word.
pub struct Vocabularies(FxHashMap<DocId, (usize, FxHashMap<Term, u32>)>);

impl Vocabularies {
    pub fn of(documents: &[Doc]) -> Self {
        let mut reader = Reader::default();
        let mut all = FxHashMap::default();
        for document in documents {
            let criteria = &document.written().criteria;
            let mut counts: FxHashMap<Term, u32> = FxHashMap::default();
            for criterion in criteria {
                for term in FxHashSet::from_iter(reader.terms(&criterion.text)) {
                    *counts.entry(term).or_default() += 1;
                }
            }
            all.insert(document.index, (criteria.len(), counts));
        }
        Self(all)
    }

    /// A word that its neighbours have too, such as the name of the component, tells little.
    fn weight(&self, document: Doc, term: Term) -> f32 {
        let (total, counts) = &self.0[&document.index];
        let count = counts.get(&term).copied().unwrap_or(1);
        (rarity(count, total + 1) / rarity(1, total + 1)).max(COMMON_SHARE)
    }
}

/// What a criterion says.
pub struct Wording {
    weights: FxHashMap<Term, f32>,
    /// The words that it has, and no other criterion of its document.
    own: FxHashSet<Term>,
    /// Its numbers, and the names in its code spans.
    exact: FxHashSet<String>,
    /// Whether it says that something does not happen.
    pub denies: bool,
}

/// The words of a criterion that are in or around one line, each with what it counts for there.
pub type Fit = FxHashMap<Term, f32>;

impl Wording {
    pub fn of(criterion: Criterion, vocabularies: &Vocabularies) -> Self {
        let mut reader = Reader::default();
        let weight = |term| vocabularies.weight(criterion.document(), term);
        let mut weights = FxHashMap::default();
        let tests = criterion.tests_by_relevance().into_iter();
        let sound = tests.filter(|it| it.weakness().is_none());
        for linked in sound.take(MOST_TEST_NAMES) {
            for term in reader.terms(linked.test.own_name()) {
                weights.insert(term, TEST_NAME_SHARE * weight(term));
            }
        }
        let text = &criterion.written().text;
        let claim = claim_words(&text.replacen(criterion.id().unwrap_or_default(), "", 1));
        let (mut own, mut exact) = (FxHashSet::default(), FxHashSet::default());
        // The claim is in lower case, which hides the parts of a name such as `maxRetries`.
        for word in words::split(text).filter(|it| claim.contains(&it.to_lowercase())) {
            for term in reader.terms(word) {
                weights.insert(term, weight(term));
                own.extend((weight(term) >= 1.0).then_some(term));
            }
            if pattern!("^[0-9]{2,}$|_|[a-z][A-Z]").is_match(word)
                || text.contains(&format!("`{word}`"))
            {
                exact.insert(word.to_lowercase());
            }
        }
        Self {
            weights,
            own,
            exact,
            denies: claim.iter().any(|word| words::is_one_of(word, DENIALS)),
        }
    }

    pub fn has_any(&self, terms: &[Term]) -> bool {
        terms.iter().any(|it| self.weights.contains_key(it))
    }

    /// Whether a line has one of its numbers or quoted names.
    pub fn is_spelled_in(&self, line: &str) -> bool {
        words::split(line).any(|it| self.exact.contains(&it.to_lowercase()))
    }

    /// Whether what fits is about this criterion, and not as much about a neighbour.
    pub fn is_own(&self, fit: &Fit) -> bool {
        fit.keys().any(|term| self.own.contains(term))
    }

    pub fn fit(&self, file: &SourceFile, site: &Site) -> Fit {
        let mut fit = Fit::default();
        // A later place is the better one for a word that is in both.
        let mut note = |terms: &[Term], share: f32| {
            for term in terms {
                fit.extend(self.weights.get(term).map(|weight| (*term, weight * share)));
            }
        };
        for line in file.explaining_lines(site) {
            note(file.terms_of(line), EXPLANATION_SHARE);
        }
        note(&site.name_terms, NAME_SHARE);
        for line in file.own_lines(site) {
            note(file.terms_of(line), 1.0);
        }
        fit
    }
}

/// A score from 0 to 1 for each fit. A word that many of the lines have says little.
pub fn scores(fits: &[Fit]) -> Vec<f32> {
    let mut counts: FxHashMap<Term, u32> = FxHashMap::default();
    for term in fits.iter().flat_map(Fit::keys) {
        *counts.entry(*term).or_default() += 1;
    }
    let mut sums = Vec::new();
    for fit in fits {
        let rare = |term| rarity(counts[term], fits.len()).max(COMMON_SHARE);
        sums.push(fit.iter().map(|(term, it)| it * rare(term)).sum());
    }
    // The best of some poor fits is still a poor one.
    let best = sums.iter().copied().fold(1.0, f32::max);
    sums.into_iter().map(|sum| sum / best).collect()
}

/// 1 for what occurs once among many, and 0 for what all have.
pub fn rarity(count: u32, total: usize) -> f32 {
    let total = total as f32;
    (total / count as f32).ln().max(0.0) / (total + 1.0).ln()
}
