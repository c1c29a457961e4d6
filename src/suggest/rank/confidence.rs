//! Whether a test is likely, possible or no candidate.
//!
//! A score only orders the tests of one criterion, and some test always comes first. So this also
//! asks how far the test leads, and how much it and the criterion really share.

use super::clues::Clues;
use super::corpus::Corpus;
use super::shortlist::{Entry, Shortlist};
use super::signals::Signal;
use crate::suggest::Confidence;

/// The support that a likely test needs. docs/ranking.md says how often such a test was right.
const LIKELY_SUPPORT: f32 = 21.0;
/// If a criterion's best test has less, the others are look-alikes too.
const POSSIBLE_SUPPORT: f32 = 11.0;
/// The share of a criterion's words that a likely test must have, unless a document names it.
const LIKELY_COVERAGE: f32 = 0.25;
const POSSIBLE_COVERAGE: f32 = 0.1;
/// Scores this close do not tell two tests apart.
const NEAR_TIE: f32 = 0.25;
/// A test's lead is measured over the test in this place, since several may be right.
const RUNNER_UP: usize = 5;

/// `None` for a test that is not worth a look, or is linked to the criterion already.
pub fn judge(corpus: &Corpus, shortlist: &Shortlist, entry: &Entry) -> Option<Confidence> {
    let clues = &shortlist.clues;
    let mut linked = clues.criterion.evidence().tests.iter();
    if linked.any(|one| corpus.find(&one.path, &one.test) == Some(entry.test)) {
        return None;
    }
    if !fits(corpus, clues, entry) {
        return None;
    }
    let coverage = coverage(corpus, clues, entry);
    let is_well_supported = support(corpus, shortlist, entry) >= LIKELY_SUPPORT
        && (coverage >= LIKELY_COVERAGE || entry.strength(Signal::NamedTest) > 0.0);
    let is_sound = corpus.tests[entry.test].test.weakness().is_none();
    if is_sound && (is_well_supported || says_the_same(shortlist, entry, coverage)) {
        return Some(Confidence::Likely);
    }
    if support(corpus, shortlist, &shortlist.entries[0]) >= POSSIBLE_SUPPORT || is_pointed_to(entry)
    {
        return Some(Confidence::Possible);
    }
    None
}

/// Whether a test has anything in common with a criterion. One word of many is chance.
pub fn fits(corpus: &Corpus, clues: &Clues, entry: &Entry) -> bool {
    let words = &corpus.tests[entry.test].words;
    let shared = clues.words.terms().filter(|&term| words.has(term)).count();
    let coverage = coverage(corpus, clues, entry);
    (shared > 1 && coverage >= POSSIBLE_COVERAGE) || coverage >= 0.5 || is_pointed_to(entry)
}

/// The share of the criterion's words, by rarity, that the test has.
fn coverage(corpus: &Corpus, clues: &Clues, entry: &Entry) -> f32 {
    let words = &corpus.tests[entry.test].words;
    corpus.by_word.share(&clues.words, words)
}

/// The score, with more weight on what tells a right first test from a wrong one.
fn support(corpus: &Corpus, shortlist: &Shortlist, entry: &Entry) -> f32 {
    let runner_up = shortlist.entries.get(RUNNER_UP);
    let lead = entry.score - runner_up.map_or(0.0, |other| other.score);
    let history = entry.strongest(&[Signal::Tick, Signal::NamingCommit, Signal::SpecCommit]);
    entry.score + 0.5 * lead - entry.rival_lead
        + 8.0 * coverage(corpus, &shortlist.clues, entry)
        + 6.0 * history
        + 2.0 * entry.strength(Signal::Name)
}

/// Whether a leading test's name restates the criterion. That needs no help from history.
fn says_the_same(shortlist: &Shortlist, entry: &Entry, coverage: f32) -> bool {
    entry.score >= shortlist.entries[0].score - NEAR_TIE
        && shortlist.clues.words.terms().count() > 1
        && coverage >= 0.7
        && entry.strength(Signal::Name) >= 0.75
}

/// Whether a document or a commit singles out the test, with only a few others. It may then share
/// no word with the criterion, as when the two are in different languages.
fn is_pointed_to(entry: &Entry) -> bool {
    entry.strength(Signal::NamedTest) > 0.0
        || entry.strongest(&[Signal::NamedFile, Signal::Tick, Signal::NamingCommit]) >= 0.5
}
