//! The tests and source that probably belong to a criterion. A suggestion is never evidence: it
//! proves nothing until someone links it.

mod kind;
mod passage;
mod rank;
mod remedy;

use anyhow::{Result, bail};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::code::Test;
use crate::model::lookup;
use crate::model::{Criterion, Model, Proof, Source, SourceVia};
use crate::spec::Claim;

pub use kind::Subject;
use passage::LineWords;
pub use passage::Passage;
use rank::{Definitions, Ranking};
pub use rank::{Reader, Term, Timeline};
pub use remedy::Remedy;

const MOST_SOURCES: usize = 5;

pub struct Suggestion<'m> {
    pub criterion: Criterion<'m>,
    pub subject: Subject,
    /// The best first.
    pub tests: Vec<Candidate>,
    /// A class or file that fits as a whole, where no single test is likely.
    pub group: Option<Group>,
    pub sources: Vec<Source>,
    /// For a criterion about a document, the line that seems to meet it.
    pub passage: Option<Passage>,
}

/// What to look for.
#[derive(Clone, Copy, Default)]
pub struct Search<'q> {
    /// The most tests for one criterion.
    pub limit: usize,
    /// Whether long shots fill each list.
    pub is_wide: bool,
    /// Words to search by, in place of the criterion's.
    pub query: Option<&'q str>,
    /// Whether the criteria are those with doubtful links, and not those with none.
    pub is_for_linked: bool,
}

/// A class, a `describe` or a file, whose tests together may prove a criterion.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Group {
    pub path: String,
    /// `None` for the whole file.
    pub name: Option<String>,
    pub line: u32,
    /// How many sound tests it has.
    pub tests: usize,
    pub reason: String,
}

impl Group {
    /// As `link` takes it.
    pub fn target(&self) -> String {
        match &self.name {
            Some(name) => format!("{}::{name}", self.path),
            None => self.path.clone(),
        }
    }
}

/// A test that may prove a criterion.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Candidate {
    pub path: String,
    pub name: String,
    pub line: u32,
    pub confidence: Confidence,
    pub reasons: Vec<String>,
    #[serde(skip)]
    pub test: Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Likely,
    Possible,
    /// A long shot.
    Unlikely,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Likely => "likely",
            Self::Possible => "possible",
            Self::Unlikely => "unlikely",
        }
    }
}

/// The criteria that need a suggestion, among those that the names mean: IDs, phases, documents
/// or folders. With no name, among all that count.
pub fn targets<'m>(model: &'m Model, names: &[String]) -> Result<Vec<Criterion<'m>>> {
    let mut criteria = lookup::criteria(model, names)?;
    criteria.retain(|&criterion| lacks_proof(criterion));
    Ok(criteria)
}

impl Search<'_> {
    fn of_best(limit: usize) -> Self {
        Self {
            limit,
            ..Self::default()
        }
    }

    /// The criteria that it is for, among those that the names mean.
    pub fn targets<'m>(&self, model: &'m Model, names: &[String]) -> Result<Vec<Criterion<'m>>> {
        if self.query.is_none() && !self.is_for_linked {
            return targets(model, names);
        }
        let mut criteria = lookup::criteria(model, names)?;
        let Some(query) = self.query else {
            criteria.retain(|&it| {
                it.claim() != Claim::Dropped && it.evidence().sound_tests().next().is_some()
            });
            return Ok(with_doubtful_links(model, criteria));
        };
        if self.is_for_linked {
            bail!("a query cannot tell which links are doubtful\nhelp: ask for one or the other");
        }
        if names.is_empty() || criteria.len() != 1 {
            bail!("a query is for one criterion\nhelp: name it as ID, DOC#ID or DOC:LINE");
        }
        if Reader::default().terms(query).is_empty() {
            bail!(
                "the query has no word to search for\nhelp: give words that the test may have, such as \"token refresh\""
            );
        }
        Ok(criteria)
    }

    /// One suggestion for each criterion, with its source.
    pub fn run<'m>(&self, model: &Model, criteria: &[Criterion<'m>]) -> Vec<Suggestion<'m>> {
        if criteria.is_empty() {
            return Vec::new();
        }
        let ranked = rank::rank(model, criteria, self);
        let known = model.sources_of(criteria);
        let definitions = Definitions::read(model);
        let line_words = LineWords::default();
        let found = criteria.par_iter().zip(ranked).zip(known);
        found
            .map(|((&criterion, ranking), mut sources)| {
                let words = ranking.words.clone();
                let mut suggestion = assemble(criterion, ranking, self, &line_words);
                // What a doubtful test uses is as doubtful.
                sources.retain(|source| source.via != SourceVia::Test);
                if suggestion.subject == Subject::Behaviour {
                    for source in definitions.rank(
                        suggestion.criterion.document().path(),
                        &words,
                        &suggestion.tests,
                        MOST_SOURCES,
                    ) {
                        source.add_to(&mut sources);
                    }
                }
                // A definition says more than a comment at the top of a file.
                if let Some(first) = sources.iter().position(|it| it.name.is_some()) {
                    sources[..=first].rotate_right(1);
                }
                sources.truncate(MOST_SOURCES);
                suggestion.sources = sources;
                suggestion
            })
            .collect()
    }
}

/// Those whose linked tests all seem to be about something else, and that have a better candidate.
fn with_doubtful_links<'m>(model: &Model, mut criteria: Vec<Criterion<'m>>) -> Vec<Criterion<'m>> {
    criteria.retain(|it| Subject::of(&it.written().text) == Subject::Behaviour);
    let ranked = rank::rank(model, &criteria, &Search::of_best(1));
    let judged = criteria.into_iter().zip(ranked);
    judged
        .filter(|(_, ranking)| ranking.doubts_links && !ranking.tests.is_empty())
        .map(|(criterion, _)| criterion)
        .collect()
}

/// Whether a criterion has no sound test, and nothing that stands in for one.
pub fn lacks_proof(criterion: Criterion) -> bool {
    criterion.proof() < Proof::Linked
        && criterion.evidence().sound_tests().next().is_none()
        && criterion.evidence().texts.is_empty()
        && criterion.rests_on().len() == 0
        && criterion.claim() != Claim::Dropped
        && criterion.waiver().is_none()
        && !criterion.is_external()
}

/// One suggestion for each criterion, with at most `limit` tests and no source.
pub fn suggest<'m>(model: &Model, criteria: &[Criterion<'m>], limit: usize) -> Vec<Suggestion<'m>> {
    let search = Search::of_best(limit);
    let line_words = LineWords::default();
    let found = criteria
        .par_iter()
        .zip(rank::rank(model, criteria, &search));
    found
        .map(|(&criterion, ranking)| assemble(criterion, ranking, &search, &line_words))
        .collect()
}

fn assemble<'m>(
    criterion: Criterion<'m>,
    ranking: Ranking,
    search: &Search,
    line_words: &LineWords,
) -> Suggestion<'m> {
    let subject = match search.query {
        // Whoever searches for a test has judged that one could prove it.
        Some(_) => Subject::Behaviour,
        None => Subject::of(&criterion.written().text),
    };
    let mut suggestion = Suggestion {
        criterion,
        subject,
        tests: Vec::new(),
        group: None,
        sources: Vec::new(),
        passage: None,
    };
    match subject {
        Subject::Behaviour => {
            suggestion.tests = ranking.tests;
            suggestion.group = ranking.group;
        }
        Subject::Document => suggestion.passage = passage::find(criterion, line_words),
        Subject::Checks | Subject::Event => {}
    }
    suggestion
}
