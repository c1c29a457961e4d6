//! The pull requests that phases and criteria wait for, and whether each has landed.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use schemars::JsonSchema;
use serde::Serialize;

use super::Catalog;
use crate::model::{CriterionId, PhaseId};
use crate::repo::Snapshot;
use crate::spec::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Blocker {
    pub pull_request: u32,
    pub merged: bool,
}

pub struct Blockers {
    phases: IndexVec<PhaseId, Vec<Blocker>>,
    criteria: IndexVec<CriterionId, Vec<Blocker>>,
}

impl Blockers {
    pub(super) fn find(catalog: &Catalog, snapshot: &Snapshot) -> Self {
        let by_phase: Vec<BTreeSet<u32>> = catalog
            .phases
            .indices()
            .map(|phase| awaited_by(catalog, phase))
            .collect();
        let mut awaited: BTreeSet<u32> = by_phase.iter().flatten().copied().collect();
        for criterion in catalog.criteria.indices() {
            awaited.extend(&catalog.written(criterion).blockers);
        }
        let landed = landed(snapshot, &awaited);
        let blocker = |&pull_request: &u32| Blocker {
            pull_request,
            merged: landed.contains(&pull_request),
        };

        let mut phases = IndexVec::new();
        for numbers in &by_phase {
            phases.push(numbers.iter().map(blocker).collect());
        }
        let mut criteria = IndexVec::new();
        for criterion in catalog.criteria.indices() {
            criteria.push(
                catalog
                    .written(criterion)
                    .blockers
                    .iter()
                    .map(blocker)
                    .collect(),
            );
        }
        Self { phases, criteria }
    }

    /// With those of its criteria.
    pub fn of_phase(&self, phase: PhaseId) -> &[Blocker] {
        &self.phases[phase]
    }

    pub fn of_criterion(&self, criterion: CriterionId) -> &[Blocker] {
        &self.criteria[criterion]
    }
}

fn awaited_by(catalog: &Catalog, phase: PhaseId) -> BTreeSet<u32> {
    let mut numbers = BTreeSet::new();
    for dependency in &catalog.heading(phase).dependencies {
        if let Target::PullRequest(number) = dependency.target {
            numbers.insert(number);
        }
    }
    for &criterion in &catalog.phases[phase].criteria {
        numbers.extend(&catalog.written(criterion).blockers);
    }
    numbers
}

/// A pull request has landed once its merge or squash commit is in the history, until it is reverted.
fn landed(snapshot: &Snapshot, awaited: &BTreeSet<u32>) -> BTreeSet<u32> {
    match (snapshot.history(), snapshot.tip()) {
        (Some(history), Some(tip)) => history.landed_pull_requests(tip, awaited),
        _ => BTreeSet::new(),
    }
}
