//! A criterion as a page shows it: its tests in order, its source, and the tests suggested for it.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::anchors::Anchors;
use crate::model::standing::{Mark, in_scope, next_step};
use crate::model::{Criterion, CriterionId, LinkedTest, Model, Phase, Source, Via};
use crate::proof::bite::Bite;
use crate::proof::junit::Outcome;
use crate::report::json::view;
use crate::suggest::{self, Candidate, Suggestion};
use crate::text::indent_of;
use crate::text::words::{has_word, shorten};

/// With more criteria than this, a page leaves out source excerpts to stay light.
const MOST_WITH_EXCERPTS: usize = 3_000;
const EXCERPTS_PER_CRITERION: usize = 2;
const EXCERPT_LINES: u32 = 3;
const EXCERPT_WIDTH: usize = 140;
const SUGGESTIONS_PER_CRITERION: usize = 3;

pub type Suggested<'m> = FxHashMap<CriterionId, Suggestion<'m>>;

#[derive(Serialize)]
pub struct PageCriterion<'m> {
    #[serde(flatten)]
    criterion: view::Criterion<'m>,
    anchor: String,
    mark: Mark,
    /// Ticked, or in a phase that the configuration calls done.
    done: bool,
    markdown: &'m str,
    next: Option<String>,
    /// How many of its first tests name it, are named by it, or failed. A wider command runs the
    /// others.
    direct_tests: usize,
    suggestions: Vec<SuggestedTest>,
    /// It is said to be finished, and has no test, not even a suggested one.
    unsuggested: bool,
    excerpts: Vec<Excerpt>,
    /// The mutations that its tests caught or let survive, the declared ones first.
    mutations: Vec<Mutation<'m>>,
}

#[derive(Serialize)]
struct Mutation<'m> {
    path: &'m str,
    /// A declared mutation has neither a line nor a description.
    line: Option<u32>,
    change: Option<&'m str>,
    caught: bool,
}

#[derive(Serialize)]
struct SuggestedTest {
    #[serde(flatten)]
    candidate: Candidate,
    /// The command that links it.
    command: String,
}

#[derive(Serialize)]
struct Excerpt {
    path: String,
    line: u32,
    name: Option<String>,
    code: String,
}

/// The suggestions for the work that is said to be finished, or looks it, and has no test.
pub fn suggest(model: &Model) -> Suggested<'_> {
    let mut criteria = in_scope(model);
    criteria.retain(|&criterion| {
        let looks_done = || criterion.phase().and_then(Phase::looks_done).is_some();
        suggest::lacks_proof(criterion) && (criterion.is_claimed() || looks_done())
    });
    let suggestions = suggest::suggest(model, &criteria, SUGGESTIONS_PER_CRITERION);
    let by_criterion = suggestions.into_iter().map(|it| (it.criterion.index, it));
    by_criterion.collect()
}

pub fn has_suggested_test(criterion: Criterion, suggested: &Suggested) -> bool {
    let suggestion = suggested.get(&criterion.index);
    suggestion.is_some_and(|it| !it.tests.is_empty())
}

pub fn lacks_any_test(criterion: Criterion, suggested: &Suggested) -> bool {
    criterion.is_claimed()
        && suggest::lacks_proof(criterion)
        && !has_suggested_test(criterion, suggested)
}

impl<'m> PageCriterion<'m> {
    pub fn all(criteria: &[Criterion<'m>], anchors: &Anchors, suggested: &Suggested) -> Vec<Self> {
        let mut all = Vec::new();
        for (&criterion, mut view) in criteria.iter().zip(view::Criterion::all(criteria)) {
            let suggestion = suggested.get(&criterion.index);
            all.push(Self {
                anchor: anchors.of_criterion(criterion).unwrap_or_default(),
                mark: Mark::of(criterion),
                done: criterion.is_done(),
                markdown: &criterion.written().markdown,
                next: match suggestion {
                    Some(found) if found.tests.is_empty() => Some(found.next_step()),
                    _ => next_step(criterion),
                },
                direct_tests: put_direct_tests_first(criterion, &mut view.tests),
                suggestions: suggestion.map(suggested_tests).unwrap_or_default(),
                unsuggested: lacks_any_test(criterion, suggested),
                excerpts: excerpts(criterion.model, &view.sources),
                mutations: mutations(criterion),
                criterion: view,
            });
        }
        all
    }
}

/// Returns how many are direct. Those that failed lead, so that no cut hides them.
fn put_direct_tests_first(criterion: Criterion, tests: &mut Vec<view::Test>) -> usize {
    let mut ranked = Vec::new();
    let mut direct = 0;
    let all = criterion.tests_by_relevance();
    for (linked, view) in all.into_iter().zip(tests.drain(..)) {
        let has_failed = linked.result.is_some_and(Outcome::is_bad);
        let leads = has_failed || is_direct(criterion, linked);
        direct += usize::from(leads);
        ranked.push(((!has_failed, !leads, view.weakness.is_some()), view));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    tests.extend(ranked.into_iter().map(|(_, view)| view));
    direct
}

fn is_direct(criterion: Criterion, linked: &LinkedTest) -> bool {
    if linked.via.iter().any(|&via| via != Via::Command) {
        return true;
    }
    let mut commands = criterion.evidence().commands.iter();
    commands.any(|offered| has_word(&offered.command.text, linked.test.own_name()))
}

fn suggested_tests(suggestion: &Suggestion) -> Vec<SuggestedTest> {
    let mut tests = Vec::new();
    for candidate in &suggestion.tests {
        tests.push(SuggestedTest {
            candidate: candidate.clone(),
            command: suggestion.link_command(candidate),
        });
    }
    tests
}

fn mutations(criterion: Criterion<'_>) -> Vec<Mutation<'_>> {
    let evidence = criterion.evidence();
    let mut tried = Vec::new();
    for (declared, result) in criterion
        .written()
        .offer
        .mutations
        .iter()
        .zip(&evidence.mutations)
    {
        if let (Some(hunk), Some(result)) = (declared.hunks.first(), result) {
            tried.push(Mutation {
                path: &hunk.path,
                line: None,
                change: None,
                caught: *result == Outcome::Passed,
            });
        }
    }
    for bite in evidence.judgement.iter().flat_map(|it| &it.bites) {
        if matches!(bite.outcome, Bite::Caught | Bite::Survived) {
            tried.push(Mutation {
                path: &bite.path,
                line: Some(bite.line),
                change: Some(&bite.change),
                caught: bite.outcome == Bite::Caught,
            });
        }
    }
    tried
}

/// The excerpts are those of the first sources, with none left out between them.
fn excerpts(model: &Model, sources: &[Source]) -> Vec<Excerpt> {
    if model.criteria().len() > MOST_WITH_EXCERPTS {
        return Vec::new();
    }
    let first = sources.iter().take(EXCERPTS_PER_CRITERION);
    first.map_while(|it| Excerpt::read(model, it)).collect()
}

impl Excerpt {
    /// The first lines at a source, less their common indent. `None` if they are all blank.
    fn read(model: &Model, source: &Source) -> Option<Self> {
        let text = model.snapshot.text(&source.path).ok()?;
        let numbers = source.line..source.line + EXCERPT_LINES;
        let lines: Vec<&str> = numbers.map(|number| text.line(number)).collect();
        let with_code = lines.iter().filter(|line| !line.trim().is_empty());
        let indent = with_code.map(|line| indent_of(line)).min()?;
        let mut code = String::new();
        for line in lines {
            let rest = line.get(indent..).unwrap_or_default();
            if rest.len() > EXCERPT_WIDTH {
                code += &shorten(rest, EXCERPT_WIDTH);
            } else {
                code += rest;
            }
            code.push('\n');
        }
        Some(Self {
            path: source.path.clone(),
            name: source.name.clone(),
            line: source.line,
            code: code.trim_end().to_owned(),
        })
    }
}
