//! The signals by which a test is scored against a criterion: their strengths, weights and reasons.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Knowledge;
use super::clues::Clues;
use super::corpus::{Corpus, Neighbourhood, TestId};
use super::index::{Bag, Index};
use super::passages::Related;
use super::pointers::{self, Pointer};
use super::terms::{self, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The criterion's words, anywhere in the test.
    Words,
    /// The same words in its names and comment alone.
    Description,
    /// How much of its name the criterion has.
    Name,
    /// Two of the criterion's words in a row.
    Phrases,
    /// The identifiers that the criterion names and the test uses.
    Symbols,
    /// The words of the passages that cite or restate the criterion.
    Passages,
    /// The words of the criterion's headings, in the test's file.
    Headings,
    NamedTest,
    NamedFile,
    PhaseFile,
    Tick,
    NamingCommit,
    SpecCommit,
    NearSpecCommit,
}

/// How much each signal counts at full strength. docs/internals/scoring.md says why.
pub const WEIGHTS: [(Signal, f32); 14] = [
    (Signal::Words, 5.0),
    (Signal::Description, 0.5),
    (Signal::Name, 1.0),
    (Signal::Phrases, 1.0),
    (Signal::Symbols, 0.5),
    (Signal::Passages, 2.5),
    (Signal::Headings, 1.0),
    (Signal::NamedTest, 5.0),
    (Signal::NamedFile, 2.0),
    (Signal::PhaseFile, 0.25),
    (Signal::Tick, 1.5),
    (Signal::NamingCommit, 2.0),
    (Signal::SpecCommit, 2.0),
    (Signal::NearSpecCommit, 0.5),
];

/// The facts behind a signal, the strongest first. One that compares words has none.
pub type Pointers = Rc<[Pointer]>;

/// How many tests outside the neighbourhood one signal keeps. A common file name points to thousands.
const MOST_POINTED_TO_ELSEWHERE: usize = 100;

/// What one signal says of every test.
pub struct Reading {
    /// From 0 to 1, by a test's place in the neighbourhood. It may end early, where the rest are all 0.
    pub strengths: Vec<f32>,
    /// The tests outside the neighbourhood that a fact points to.
    pub elsewhere: FxHashMap<TestId, f32>,
    pub pointers: Pointers,
}

impl Reading {
    pub fn strength(&self, test: TestId, near: &Neighbourhood) -> f32 {
        let strength = if near.tests.contains(&test) {
            self.strengths.get(test - near.tests.start)
        } else {
            self.elsewhere.get(&test)
        };
        strength.copied().unwrap_or(0.0)
    }

    /// Each test is as strong as the best fact that points to it. A fact says less the more tests
    /// it points to, so a first commit that added them all says nothing.
    fn of_pointers(mut pointers: Vec<Pointer>, corpus: &Corpus, near: &Neighbourhood) -> Self {
        let all = corpus.tests.len() as f32;
        pointers.retain(|pointer| !pointer.tests.is_empty());
        let mut strengths = Vec::new();
        let mut elsewhere: FxHashMap<TestId, f32> = FxHashMap::default();
        for pointer in &mut pointers {
            strengths.resize(near.tests.len(), 0.0);
            pointer.weight *= (all / pointer.tests.len() as f32).ln() / (all + 1.0).ln();
            for &test in &pointer.tests {
                let strength = if near.tests.contains(&test) {
                    &mut strengths[test - near.tests.start]
                } else {
                    elsewhere.entry(test).or_default()
                };
                *strength = pointer.weight.max(*strength);
            }
        }
        let mut elsewhere = Vec::from_iter(elsewhere);
        elsewhere.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        elsewhere.truncate(MOST_POINTED_TO_ELSEWHERE);
        pointers.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Self {
            strengths,
            elsewhere: elsewhere.into_iter().collect(),
            pointers: pointers.into(),
        }
    }
}

impl Signal {
    /// Whether it is the same for all the criteria of one section.
    pub fn is_shared(self) -> bool {
        matches!(
            self,
            Self::Headings | Self::PhaseFile | Self::SpecCommit | Self::NearSpecCommit
        )
    }

    pub fn is_of_history(self) -> bool {
        matches!(
            self,
            Self::Tick | Self::NamingCommit | Self::SpecCommit | Self::NearSpecCommit
        )
    }

    pub fn read(self, known: &Knowledge, clues: &Clues, near: &Neighbourhood) -> Reading {
        let corpus = &known.corpus;
        let of_words = |strengths| Reading {
            strengths,
            elsewhere: FxHashMap::default(),
            pointers: Rc::default(),
        };
        let of_pointers = |pointers| Reading::of_pointers(pointers, corpus, near);
        match self {
            Self::Words => of_words(search(&corpus.by_word, &clues.words, &near.tests)),
            Self::Description => {
                of_words(search(&corpus.by_description, &clues.words, &near.tests))
            }
            Self::Name => of_words(share_of_names(corpus, &clues.words, near)),
            Self::Phrases => of_words(search(&corpus.by_phrase, &clues.phrases, &near.tests)),
            Self::Symbols => of_words(search(
                &corpus.by_identifier,
                &clues.identifiers,
                &near.tests,
            )),
            Self::Passages => of_words(like_passages(corpus, clues, near)),
            Self::Headings => of_words(in_like_files(corpus, &clues.headings, near)),
            Self::NamedTest => of_pointers(pointers::named_tests(clues, corpus)),
            Self::NamedFile => of_pointers(pointers::named_files(clues, corpus)),
            Self::PhaseFile => of_pointers(pointers::phase_files(clues, corpus)),
            Self::Tick => of_pointers(pointers::added_with_tick(clues, known)),
            Self::NamingCommit => of_pointers(pointers::added_by_name(clues, known)),
            Self::SpecCommit => of_pointers(pointers::added_with_spec(clues, known)),
            Self::NearSpecCommit => of_pointers(pointers::added_near_spec(clues, known)),
        }
    }

    /// Why it favours a test. `None` where another signal's reason says the same.
    pub fn reason(
        self,
        pointers: &[Pointer],
        corpus: &Corpus,
        clues: &Clues,
        test: TestId,
    ) -> Option<String> {
        let indexed = &corpus.tests[test];
        match self {
            Self::Words => clues.query.reason(corpus, indexed),
            Self::Symbols => {
                let names = terms::identifiers(&clues.text);
                let used = names.filter(|name| indexed.identifiers.has(Term::of_identifier(name)));
                let longest = used.max_by_key(|name| name.len())?;
                Some(format!("it uses `{longest}`"))
            }
            Self::Passages => {
                let closeness = |it: &Related| {
                    it.weight
                        * corpus
                            .by_word
                            .share(&indexed.description, &it.passage.words)
                };
                let related = clues.related.iter();
                let closest = related.max_by(|a, b| closeness(a).total_cmp(&closeness(b)))?;
                Some(format!("it has words of {}", closest.label()))
            }
            // The other signals that compare words have no pointers.
            _ => {
                let best = pointers.iter().find(|one| one.tests.contains(&test))?;
                Some(best.reason.clone())
            }
        }
    }
}

/// Empty if no entry has any of the words.
fn search(index: &Index, words: &Bag, entries: &Range<usize>) -> Vec<f32> {
    if !index.has_any(words) {
        return Vec::new();
    }
    index.search_within(words, entries)
}

/// For each test, how much of its name or summary the criterion has. A test that is mainly about
/// something else scores low.
fn share_of_names(corpus: &Corpus, words: &Bag, near: &Neighbourhood) -> Vec<f32> {
    let mut shares = corpus.by_name.shares_in(words, &near.tests);
    if corpus.by_summary.has_any(words) {
        for (share, of_summary) in shares
            .iter_mut()
            .zip(corpus.by_summary.shares_in(words, &near.tests))
        {
            *share = share.max(of_summary);
        }
    }
    shares
}

/// How well each test's description matches the passages that cite or restate the criterion.
fn like_passages(corpus: &Corpus, clues: &Clues, near: &Neighbourhood) -> Vec<f32> {
    let mut counts = Vec::new();
    let mut best_weight: f32 = 0.0;
    for related in &clues.related {
        let length = related.passage.words.terms().count() as f32;
        let weight = related.weight / length.sqrt();
        counts.extend(related.passage.words.terms().map(|term| (term, weight)));
        best_weight = best_weight.max(related.weight);
    }
    let mut strengths = search(&corpus.by_description, &Bag::summing(counts), &near.tests);
    for strength in &mut strengths {
        *strength *= best_weight;
    }
    strengths
}

/// How well each test's file as a whole matches some words.
fn in_like_files(corpus: &Corpus, words: &Bag, near: &Neighbourhood) -> Vec<f32> {
    let mut strengths = Vec::with_capacity(near.tests.len());
    let scores = search(&corpus.files_by_word, words, &near.files);
    for (file, score) in corpus.files[near.files.clone()].iter().zip(scores) {
        strengths.resize(file.tests.end - near.tests.start, score);
    }
    strengths
}
