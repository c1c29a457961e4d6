//! The tests and source that probably belong to a criterion. A suggestion is never evidence: it
//! proves nothing until someone links it.

mod rank;

use anyhow::Result;
use serde::Serialize;

use crate::code::Test;
use crate::model::{Criterion, Model, Proof, Source};
use crate::review::lookup;
use crate::spec::Claim;

pub struct Suggestion<'m> {
    pub criterion: Criterion<'m>,
    /// The best first.
    pub tests: Vec<Candidate>,
    pub sources: Vec<Source>,
}

/// A test that may prove a criterion.
#[derive(Clone, Serialize)]
pub struct Candidate {
    pub path: String,
    pub name: String,
    pub line: u32,
    pub confidence: Confidence,
    pub reasons: Vec<String>,
    #[serde(skip)]
    pub test: Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Likely,
    Possible,
}

/// The criteria that need a suggestion, among those that the names mean: IDs, phases, documents
/// or folders. With no name, among all that count.
pub fn targets<'m>(model: &'m Model, names: &[String]) -> Result<Vec<Criterion<'m>>> {
    let mut criteria = lookup::criteria(model, names)?;
    criteria.retain(|&criterion| lacks_proof(criterion));
    Ok(criteria)
}

/// Whether a criterion has no sound test, and nothing that stands in for one.
pub fn lacks_proof(criterion: Criterion) -> bool {
    criterion.proof() < Proof::Linked
        && criterion.evidence().sound_tests().next().is_none()
        && criterion.claim() != Claim::Dropped
        && criterion.waiver().is_none()
        && !criterion.is_external()
}

pub fn suggest<'m>(model: &Model, criteria: &[Criterion<'m>], limit: usize) -> Vec<Suggestion<'m>> {
    let ranked = rank::rank(model, criteria, limit);
    let mut suggestions = Vec::new();
    for ((&criterion, tests), sources) in
        criteria.iter().zip(ranked).zip(model.sources_of(criteria))
    {
        suggestions.push(Suggestion {
            criterion,
            tests,
            sources,
        });
    }
    suggestions
}
