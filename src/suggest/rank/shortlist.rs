//! The best tests of each criterion in a document, first alone and then beside its neighbours',
//! and whether each is likely, possible or no candidate.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Knowledge;
use super::clues::{self, Boilerplate, Clues, Companions};
use super::corpus::{Corpus, Neighbourhood, TestId};
use super::index::{self, Bag};
use super::pointers::{self, AuthorsWord};
use super::signals::{Pointers, Reading, Signal, WEIGHTS};
use super::terms::Reader;
use crate::model::{Criterion, DocId};
use crate::suggest::Confidence;

/// How many tests are kept for each criterion.
const LENGTH: usize = 50;
/// How many criteria on each side of one are its neighbours.
const REACH: usize = 5;
/// How many of a neighbour's best tests stand in for linked ones, if it has none.
const STAND_INS: usize = 3;
const NEIGHBOUR_WEIGHT: f32 = 0.5;
/// The cost of fitting another criterion of the document better.
const RIVAL_WEIGHT: f32 = 0.1;
/// A signal that adds less to a score is not worth telling.
const LEAST_TOLD: f32 = 0.1;

pub struct Shortlist<'a> {
    pub clues: Clues<'a>,
    /// The best first.
    pub entries: Vec<Entry>,
    authors_word: AuthorsWord,
    /// The tests that are linked to its criterion already.
    pub linked: FxHashSet<TestId>,
    /// The facts behind each signal, in the order of [`WEIGHTS`].
    pointers: Vec<Pointers>,
}

pub struct Entry {
    pub test: TestId,
    pub score: f32,
    /// In the order of [`WEIGHTS`].
    pub strengths: [f32; WEIGHTS.len()],
    /// The share of its criterion's neighbours that have a test in its file.
    pub neighbours: f32,
    /// By how much it scores higher for another criterion.
    pub rival_lead: f32,
}

impl Entry {
    pub fn strength(&self, signal: Signal) -> f32 {
        let place = WEIGHTS.iter().position(|&(own, _)| own == signal);
        place.map_or(0.0, |place| self.strengths[place])
    }

    pub fn strongest(&self, signals: &[Signal]) -> f32 {
        let strengths = signals.iter().map(|&signal| self.strength(signal));
        strengths.fold(0.0, f32::max)
    }
}

/// A shortlist for each of a document's criteria.
pub fn draw_up<'a>(known: &'a Knowledge, criteria: &[Criterion<'a>]) -> Vec<Shortlist<'a>> {
    let mut reader = Reader::default();
    let texts = criteria.iter().map(|one| one.written().text.as_str());
    let boilerplate = Boilerplate::of(texts, &mut reader);
    let mut known_companions: FxHashMap<Vec<DocId>, Rc<Companions>> = FxHashMap::default();
    let near = known.corpus.around(criteria[0].document().path());
    let mut shortlists = Vec::new();
    for section in criteria.chunk_by(|&a, &b| are_in_one_section(a, b)) {
        let documents = clues::documents_of(section[0]);
        let companions = known_companions
            .entry(documents.clone())
            .or_insert_with(|| Rc::new(Companions::read(known, section[0].document(), documents)));
        let mut readings: Vec<Reading> = Vec::new();
        for &criterion in section {
            let companions = Rc::clone(companions);
            let clues = Clues::gather(known, criterion, companions, &boilerplate, &mut reader);
            for (place, (signal, _)) in WEIGHTS.into_iter().enumerate() {
                if place == readings.len() {
                    readings.push(signal.read(known, &clues, &near));
                } else if !signal.is_shared() {
                    readings[place] = signal.read(known, &clues, &near);
                }
            }
            shortlists.push(Shortlist {
                entries: best_entries(&near, &readings),
                pointers: readings
                    .iter()
                    .map(|one| Rc::clone(&one.pointers))
                    .collect(),
                authors_word: pointers::authors_word(&clues, &known.corpus),
                linked: known.corpus.linked_to(criterion),
                clues,
            });
        }
    }
    shortlists
}

fn are_in_one_section(a: Criterion, b: Criterion) -> bool {
    a.phase().map(|phase| phase.index) == b.phase().map(|phase| phase.index)
        && std::ptr::eq(clues::section(a), clues::section(b))
}

fn best_entries(near: &Neighbourhood, readings: &[Reading]) -> Vec<Entry> {
    let mut scores = vec![0.0_f32; near.tests.len()];
    let mut of_others: FxHashMap<TestId, f32> = FxHashMap::default();
    for (reading, (_, weight)) in readings.iter().zip(WEIGHTS) {
        for (score, strength) in scores.iter_mut().zip(&reading.strengths) {
            *score += weight * strength;
        }
        for (&test, strength) in &reading.elsewhere {
            *of_others.entry(test).or_default() += weight * strength;
        }
    }
    let mut elsewhere = Vec::from_iter(of_others);
    elsewhere.sort_unstable_by_key(|&(test, _)| test);
    scores.extend(elsewhere.iter().map(|&(_, score)| score));

    let mut entries = Vec::new();
    for place in index::best_places(&scores, LENGTH) {
        let test = match place.checked_sub(near.tests.len()) {
            Some(beyond) => elsewhere[beyond].0,
            None => near.tests.start + place,
        };
        entries.push(Entry {
            test,
            score: scores[place],
            strengths: std::array::from_fn(|signal| readings[signal].strength(test, near)),
            neighbours: 0.0,
            rival_lead: 0.0,
        });
    }
    entries
}

/// Favours the files where a criterion's neighbours have their tests, and marks down a test that
/// fits another criterion better.
pub fn weigh_neighbours(corpus: &Corpus, shortlists: &mut [Shortlist]) {
    let files: Vec<Vec<usize>> = shortlists.iter().map(|one| one.files(corpus)).collect();
    let mut best_scores: FxHashMap<TestId, f32> = FxHashMap::default();
    for entry in shortlists.iter().flat_map(|one| &one.entries) {
        let best = best_scores.entry(entry.test).or_default();
        *best = entry.score.max(*best);
    }
    for (place, shortlist) in shortlists.iter_mut().enumerate() {
        let before = &files[place.saturating_sub(REACH)..place];
        let after = files[place + 1..].iter().take(REACH);
        let neighbours: Vec<&Vec<usize>> = before.iter().chain(after).collect();
        for entry in &mut shortlist.entries {
            let file = corpus.file_of(entry.test);
            let sharing = neighbours.iter().filter(|files| files.contains(&file));
            entry.neighbours = sharing.count() as f32 / neighbours.len().max(1) as f32;
            entry.rival_lead = best_scores[&entry.test] - entry.score;
            entry.score += NEIGHBOUR_WEIGHT * entry.neighbours - RIVAL_WEIGHT * entry.rival_lead;
        }
        shortlist
            .entries
            .sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}

impl Shortlist<'_> {
    /// The files of its criterion's linked tests, or else of its best ones.
    fn files(&self, corpus: &Corpus) -> Vec<usize> {
        let linked = &self.clues.criterion.evidence().tests;
        if !linked.is_empty() {
            return linked
                .iter()
                .filter_map(|one| corpus.file_at(&one.path))
                .collect();
        }
        let best = self.entries.iter().take(STAND_INS);
        best.filter(|entry| fits(corpus, &self.clues, entry))
            .map(|entry| corpus.file_of(entry.test))
            .collect()
    }

    /// Why a test is on the list, the weightiest reason first.
    pub fn reasons(&self, corpus: &Corpus, entry: &Entry) -> Vec<String> {
        let mut weighed: Vec<(f32, String)> = Vec::new();
        // A test arrived once, and the first signal of history says the most about that.
        let mut has_told_history = false;
        for (place, (signal, weight)) in WEIGHTS.into_iter().enumerate() {
            let added = weight * entry.strengths[place];
            if added < LEAST_TOLD || (signal.is_of_history() && has_told_history) {
                continue;
            }
            let pointers = &self.pointers[place];
            if let Some(reason) = signal.reason(pointers, corpus, &self.clues, entry.test) {
                has_told_history |= signal.is_of_history();
                weighed.push((added, reason));
            }
        }
        if NEIGHBOUR_WEIGHT * entry.neighbours >= LEAST_TOLD {
            let reason = "its file also fits the criteria around this one".to_owned();
            weighed.push((NEIGHBOUR_WEIGHT * entry.neighbours, reason));
        }
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
        weighed.into_iter().map(|(_, reason)| reason).collect()
    }
}

/// The support that a likely test needs. docs/internals/scoring.md gives its accuracy.
const LIKELY_SUPPORT: f32 = 21.0;
/// If a criterion's best test has less, the others are look-alikes too.
const POSSIBLE_SUPPORT: f32 = 11.0;
/// The share of a criterion's words that a likely test must have, unless a document names it.
pub const LIKELY_COVERAGE: f32 = 0.25;
const POSSIBLE_COVERAGE: f32 = 0.1;
/// Scores this close do not tell two tests apart.
const NEAR_TIE: f32 = 0.25;
/// A test's lead is measured over the test in this place, since several may be right.
const RUNNER_UP: usize = 5;
/// A sound link is nearly always among this many of the best tests.
const BEST_FEW: usize = 10;

/// `None` for a test that is not worth a look, or is linked to the criterion already.
pub fn judge(corpus: &Corpus, shortlist: &Shortlist, entry: &Entry) -> Option<Confidence> {
    let clues = &shortlist.clues;
    if shortlist.linked.contains(&entry.test) || !fits(corpus, clues, entry) {
        return None;
    }
    // A word or two in common make no test likely, even if no test could have the others.
    let coverage = coverage(corpus, &clues.words, entry.test);
    let is_well_supported = support(corpus, shortlist, &clues.words, entry) >= LIKELY_SUPPORT
        && (coverage >= LIKELY_COVERAGE
            || (entry.strength(Signal::NamedTest) > 0.0
                && pointers::is_named(entry.test, clues, corpus)));
    let is_sound = corpus.tests[entry.test].test.weakness().is_none();
    if is_sound
        && (is_well_supported
            || says_the_same(shortlist, entry, coverage)
            || has_authors_word(corpus, shortlist, entry, coverage))
    {
        return Some(Confidence::Likely);
    }
    let best = &shortlist.entries[0];
    let best_support = support(corpus, shortlist, &clues.comparable_words, best);
    (best_support >= POSSIBLE_SUPPORT || is_pointed_to(entry)).then_some(Confidence::Possible)
}

/// Whether the criterion has linked tests, and all seem to be about something else.
pub fn doubts_links(corpus: &Corpus, shortlist: &Shortlist) -> bool {
    let clues = &shortlist.clues;
    let is_among_the_best = shortlist.entries.iter().take(BEST_FEW).any(|entry| {
        let shares_a_word = clues.words.shared_with(&corpus.tests[entry.test].words) > 0;
        shortlist.linked.contains(&entry.test) && (shares_a_word || is_pointed_to(entry))
    });
    let has_its_words = |&test: &TestId| coverage(corpus, &clues.words, test) >= 0.5;
    !shortlist.linked.is_empty()
        && !is_among_the_best
        && !shortlist.linked.iter().any(has_its_words)
}

/// Whether a test has anything in common with a criterion.
fn fits(corpus: &Corpus, clues: &Clues, entry: &Entry) -> bool {
    has_enough_of(corpus, &clues.comparable_words, entry.test) || is_pointed_to(entry)
}

/// One word of many is chance.
pub fn has_enough_of(corpus: &Corpus, words: &Bag, test: TestId) -> bool {
    let shared = words.shared_with(&corpus.tests[test].words);
    let coverage = coverage(corpus, words, test);
    (shared > 1 && coverage >= POSSIBLE_COVERAGE) || coverage >= 0.5
}

/// The share of some words, by rarity, that the test has.
fn coverage(corpus: &Corpus, words: &Bag, test: TestId) -> f32 {
    corpus.by_word.share(words, &corpus.tests[test].words)
}

/// Whether the criterion's author says that this test proves it: by the test's name, or by its
/// file, of which it is then the test that fits best, and is mostly about the criterion.
fn has_authors_word(corpus: &Corpus, shortlist: &Shortlist, entry: &Entry, coverage: f32) -> bool {
    let word = &shortlist.authors_word;
    word.tests.contains(&entry.test)
        || (entry.test == shortlist.entries[0].test
            && coverage >= LIKELY_COVERAGE
            && coverage.max(entry.strength(Signal::Name)) >= 0.5
            && word.files.contains(&corpus.file_of(entry.test)))
}

/// The score, with more weight on what tells a right first test from a wrong one.
fn support(corpus: &Corpus, shortlist: &Shortlist, words: &Bag, entry: &Entry) -> f32 {
    let runner_up = shortlist.entries.get(RUNNER_UP);
    let lead = entry.score - runner_up.map_or(0.0, |other| other.score);
    let history = entry.strongest(&[Signal::Tick, Signal::NamingCommit, Signal::SpecCommit]);
    entry.score + 0.5 * lead - entry.rival_lead
        + 8.0 * coverage(corpus, words, entry.test)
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
