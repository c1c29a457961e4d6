//! Ranks the repository's tests for each criterion. docs/internals/scoring.md says how.
//!
//! | File | Job |
//! |---|---|
//! | `terms`, `index` | Text to terms, and a search by them |
//! | `corpus`, `passages`, `timeline` | What is known of the tests, the documents and history |
//! | `clues` | What that says about one spec, and about one criterion |
//! | `neighbourhood` | The part of a large repository that is searched |
//! | `pointers` | The tests that documents and commits point to |
//! | `signals` | Clues to a strength for every test, and a reason |
//! | `shortlist` | The best tests of each criterion, and how likely each is |
//! | `query` | A plain search by words, for long shots and for `--query` |
//! | `definitions` | The source |
//! | `build_output` | Which files are only copies |

mod build_output;
mod clues;
mod corpus;
mod definitions;
mod index;
mod neighbourhood;
mod passages;
mod pointers;
mod query;
mod shortlist;
mod signals;
mod terms;
mod timeline;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Candidate, Confidence, Group, Search};
use crate::model::{Criterion, CriterionId, Model};
use corpus::{Corpus, IndexedGroup, TestFile, TestId};
pub use definitions::Definitions;
use index::Bag;
use passages::Passages;
use query::Query;
use shortlist::{LIKELY_COVERAGE, Shortlist};
pub use terms::{Reader, Term};
pub use timeline::Timeline;

/// What is read once, whichever criteria are asked about.
struct Knowledge<'m> {
    corpus: Corpus<'m>,
    passages: Passages<'m>,
    timeline: Timeline<'m>,
}

/// What was found for one criterion.
#[derive(Clone)]
pub struct Ranking {
    /// The best first.
    pub tests: Vec<Candidate>,
    pub group: Option<Group>,
    /// The words that were searched for.
    pub words: Bag,
    /// Whether its linked tests all seem to be about something else.
    pub doubts_links: bool,
}

/// A ranking for each criterion.
pub fn rank(model: &Model, criteria: &[Criterion], search: &Search) -> Vec<Ranking> {
    if criteria.is_empty() {
        return Vec::new();
    }
    let corpus = Corpus::read(model);
    if let Some(text) = search.query {
        let by_query = |&one| rank_by_query(&corpus, one, text, search.limit);
        return criteria.iter().map(by_query).collect();
    }
    let known = Knowledge {
        passages: Passages::read(model),
        timeline: Timeline::read(model, &corpus),
        corpus,
    };
    // A criterion is ranked with all the others of its document, asked about or not, so that its
    // result does not depend on the question.
    let asked: FxHashSet<CriterionId> = criteria.iter().map(|one| one.index).collect();
    let all: Vec<Criterion> = model.criteria().collect();
    let ranked: FxHashMap<CriterionId, Ranking> = all
        .par_chunk_by(|a, b| a.document().index == b.document().index)
        .filter(|document| document.iter().any(|one| asked.contains(&one.index)))
        .flat_map_iter(|document| {
            let mut shortlists = shortlist::draw_up(&known, document);
            shortlist::weigh_neighbours(&known.corpus, &mut shortlists);
            let mut ranked = Vec::new();
            for shortlist in &shortlists {
                let criterion = shortlist.clues.criterion.index;
                if asked.contains(&criterion) {
                    ranked.push((criterion, ranking(&known.corpus, shortlist, search)));
                }
            }
            ranked
        })
        .collect();
    criteria
        .iter()
        .map(|one| ranked[&one.index].clone())
        .collect()
}

fn ranking(corpus: &Corpus, shortlist: &Shortlist, search: &Search) -> Ranking {
    let mut judged = Vec::new();
    for entry in &shortlist.entries {
        if let Some(confidence) = shortlist::judge(corpus, shortlist, entry) {
            judged.push((confidence, entry));
        }
    }
    judged.sort_by_key(|&(confidence, _)| confidence != Confidence::Likely);
    judged.truncate(search.limit);
    let has_likely = judged.first().is_some_and(|it| it.0 == Confidence::Likely);
    let mut tests = Vec::new();
    for &(confidence, entry) in &judged {
        let reasons = shortlist.reasons(corpus, entry);
        tests.push(candidate(corpus, entry.test, confidence, reasons));
    }
    let clues = &shortlist.clues;
    if search.is_wide && tests.len() < search.limit {
        let mut listed = shortlist.linked.clone();
        listed.extend(judged.iter().map(|(_, entry)| entry.test));
        let most = search.limit.saturating_add(shortlist.linked.len());
        let by_words = query::search(corpus, &clues.words, &clues.headings, most);
        let others = shortlist.entries.iter().filter(|entry| entry.score > 0.0);
        let long_shots = by_words.into_iter().chain(others.map(|entry| entry.test));
        let new = long_shots.filter(|&test| listed.insert(test));
        let long_shot = |test| found_by_words(corpus, &clues.query, test, Confidence::Unlikely);
        tests.extend(new.take(search.limit - tests.len()).map(long_shot));
    }
    Ranking {
        tests,
        group: if has_likely {
            None
        } else {
            best_group(corpus, shortlist)
        },
        words: clues.words.clone(),
        doubts_links: shortlist::doubts_links(corpus, shortlist),
    }
}

/// Only the words count, or documents and history would bring back the list that was no good.
/// They are not the criterion's words, so no test is likely.
fn rank_by_query(corpus: &Corpus, criterion: Criterion, text: &str, limit: usize) -> Ranking {
    let query = Query::read(text, &mut Reader::default());
    let words = Bag::distinct(query.comparable_terms(corpus));
    let linked = corpus.linked_to(criterion);
    let most = limit.saturating_add(linked.len());
    let mut found = query::search(corpus, &words, &Bag::default(), most);
    found.retain(|it| !linked.contains(it));
    let mut tests = Vec::new();
    for test in found.into_iter().take(limit) {
        let confidence = if shortlist::has_enough_of(corpus, &words, test) {
            Confidence::Possible
        } else {
            Confidence::Unlikely
        };
        tests.push(found_by_words(corpus, &query, test, confidence));
    }
    Ranking {
        tests,
        group: None,
        words: Bag::distinct(query.terms()),
        doubts_links: false,
    }
}

fn found_by_words(corpus: &Corpus, query: &Query, id: TestId, confidence: Confidence) -> Candidate {
    let reason = query.reason(corpus, &corpus.tests[id]);
    let reason = reason.unwrap_or_else(|| "it fits only what is around the criterion".to_owned());
    candidate(corpus, id, confidence, vec![reason])
}

fn candidate(
    corpus: &Corpus,
    id: TestId,
    confidence: Confidence,
    mut reasons: Vec<String>,
) -> Candidate {
    let test = &corpus.tests[id].test;
    reasons.extend(test.weakness().map(|weakness| format!("but it {weakness}")));
    Candidate {
        path: corpus.files[corpus.file_of(id)].path.to_owned(),
        name: test.name(),
        line: test.line,
        confidence,
        reasons,
        test: test.clone(),
    }
}

/// Only the groups around this many of the best tests are tried.
const BEST_TESTS: usize = 5;
/// A larger group is about more than one criterion.
const MOST_TESTS: usize = 40;

/// Of the groups whose description fits, the one whose tests have most of the criterion's words.
fn best_group(corpus: &Corpus, shortlist: &Shortlist) -> Option<Group> {
    let mut found = Vec::new();
    for entry in shortlist.entries.iter().take(BEST_TESTS) {
        let file = &corpus.files[corpus.file_of(entry.test)];
        let around = corpus.tests[entry.test].test.group_names();
        let groups = file
            .groups
            .iter()
            .filter(|it| around.starts_with(&it.names));
        found.extend(groups.filter_map(|it| weigh_group(corpus, shortlist, file, it)));
    }
    let best = found.into_iter().min_by(|(a_share, a), (b_share, b)| {
        b_share.total_cmp(a_share).then(a.tests.cmp(&b.tests))
    });
    best.map(|(_, group)| group)
}

fn weigh_group(
    corpus: &Corpus,
    shortlist: &Shortlist,
    file: &TestFile,
    group: &IndexedGroup,
) -> Option<(f32, Group)> {
    let (index, words) = (&corpus.by_word, &shortlist.clues.words);
    let described = index.share(words, &group.description);
    let is_named_alike = index.share(&group.name, words) >= 0.75;
    if described < if is_named_alike { LIKELY_COVERAGE } else { 0.5 } {
        return None;
    }
    let mut members: Vec<_> = file.tests.clone().collect();
    members.retain(|&id| {
        let test = &corpus.tests[id].test;
        test.group_names().starts_with(&group.names) && test.weakness().is_none()
    });
    if !(2..=MOST_TESTS).contains(&members.len())
        || members.iter().any(|id| shortlist.linked.contains(id))
    {
        return None;
    }
    let of_members = members
        .iter()
        .flat_map(|&id| corpus.tests[id].description.terms());
    let together = Bag::distinct(of_members.chain(group.description.terms()));
    let shared = shortlist
        .clues
        .query
        .shared_words(corpus, |term| group.description.has(term))?;
    let group = Group {
        path: file.path.to_owned(),
        name: (!group.names.is_empty()).then(|| group.names.join("::")),
        line: group.line,
        tests: members.len(),
        reason: format!("its name or description has {shared}"),
    };
    Some((index.share(words, &together), group))
}
