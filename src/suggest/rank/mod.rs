//! Ranks the repository's tests for each criterion.

use super::Candidate;
use crate::model::{Criterion, Model};

/// For each criterion, at most `limit` tests, the best first.
pub fn rank(_model: &Model, criteria: &[Criterion], _limit: usize) -> Vec<Vec<Candidate>> {
    criteria.iter().map(|_| Vec::new()).collect()
}
