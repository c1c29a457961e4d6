//! Whether a test is likely, possible or no candidate.
//!
//! A score only orders the tests of one criterion, and some test always comes first. So this looks
//! at how much the test and the criterion really share.

use super::clues::Clues;
use super::corpus::Corpus;
use super::shortlist::{Entry, Shortlist};
use super::signals::Signal;
use crate::code::Test;
use crate::model::LinkedTest;
use crate::suggest::Confidence;

pub fn judge(corpus: &Corpus, shortlist: &Shortlist, entry: &Entry) -> Option<Confidence> {
    let clues = &shortlist.clues;
    let mut linked = clues.criterion.evidence().tests.iter();
    let is_linked = linked.any(|one| corpus.find(&one.path, &one.test) == Some(entry.test));
    if is_linked || !fits(corpus, clues, entry) {
        return None;
    }
    let indexed = &corpus.tests[entry.test];
    let is_likely = weakness(&indexed.test).is_none()
        && entry.score >= shortlist.entries[0].score - 0.5
        && entry.strength(Signal::Name) >= 0.5
        && corpus.by_word.share(&clues.words, &indexed.words) >= 0.5;
    if is_likely {
        return Some(Confidence::Likely);
    }
    Some(Confidence::Possible)
}

/// Whether a test has enough in common with a criterion to be worth a look.
pub fn fits(corpus: &Corpus, clues: &Clues, entry: &Entry) -> bool {
    let words = &corpus.tests[entry.test].words;
    corpus.by_word.share(&clues.words, words) >= 0.1 || entry.strength(Signal::NamedTest) > 0.0
}

/// Why a test would prove nothing, if that is so.
pub fn weakness(test: &Test) -> Option<&'static str> {
    let as_linked = LinkedTest {
        path: String::new(),
        test: test.clone(),
        via: Default::default(),
        result: None,
    };
    as_linked.weakness()
}
