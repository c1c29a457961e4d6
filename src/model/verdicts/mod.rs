//! The last stage: the proof of each criterion, and the state of each phase.

mod proof;
mod reason;

use index_vec::IndexVec;
use schemars::JsonSchema;
use serde::Serialize;

use super::{CriterionId, Links, PhaseId, Structure};
use crate::spec::Claim;

pub use proof::Proof;
pub(super) use reason::reason;

pub struct Verdicts {
    pub(super) proofs: IndexVec<CriterionId, Proof>,
    /// See [`proof::pass_on`].
    pub(super) credited: IndexVec<CriterionId, Proof>,
    pub(super) states: IndexVec<PhaseId, State>,
    pub(super) unmarked: IndexVec<PhaseId, bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Ready,
    Blocked,
    Done,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Ready => "ready",
            Self::Blocked => "blocked",
            Self::Done => "done",
        }
    }
}

impl Verdicts {
    pub(super) fn judge(structure: &Structure, links: &Links) -> Self {
        let catalog = &structure.catalog;
        let mut proofs = IndexVec::new();
        for criterion in catalog.criteria.indices() {
            proofs.push(proof::judge(structure, links, criterion));
        }
        let credited = proof::pass_on(structure, links, &mut proofs);
        let mut done = IndexVec::new();
        for phase in catalog.phases.indices() {
            done.push(structure.is_phase_done(phase, |it| credited[it] >= Proof::Linked));
        }
        let states = catalog
            .phases
            .indices()
            .map(|phase| state(structure, &done, phase))
            .collect();
        Self {
            proofs,
            credited,
            states,
            unmarked: unmarked(structure, &done),
        }
    }
}

/// The phases of which nothing says how far they have come. Once a document has marked a phase, a
/// later one with no mark is work that its author has not reached.
fn unmarked(structure: &Structure, done: &IndexVec<PhaseId, bool>) -> IndexVec<PhaseId, bool> {
    let catalog = &structure.catalog;
    let mut unmarked = IndexVec::new();
    let mut last_marked = None;
    for (phase, entry) in catalog.phases.iter_enumerated() {
        if structure.is_stated(phase) || catalog.heading(phase).tasks.total() > 0 {
            last_marked = Some(entry.doc);
        }
        unmarked.push(!done[phase] && last_marked != Some(entry.doc));
    }
    unmarked
}

fn state(structure: &Structure, done: &IndexVec<PhaseId, bool>, phase: PhaseId) -> State {
    let catalog = &structure.catalog;
    let criteria = catalog.phases[phase].criteria.iter();
    let mut claims = criteria.map(|&it| catalog.written(it).claim);
    let has_ticked_task = catalog.heading(phase).tasks.ticked > 0;
    let has_begun = match catalog.heading(phase).status {
        // A status that cannot be read is never taken for "not started".
        Some(status) => matches!(status, Claim::Started | Claim::Unknown),
        None => claims.any(|it| matches!(it, Claim::Done | Claim::Started | Claim::Unknown)),
    };
    let holds_it_up = |&other: &PhaseId| !done[other] && structure.may_hold_up(other, phase);
    let needs = &structure.needs[phase];
    let waits_for_a_phase = needs.phases.iter().any(holds_it_up) || !needs.unknown.is_empty();
    let waits_for_a_merge = structure.blockers.phases[phase].iter().any(|it| !it.merged);
    if done[phase] {
        State::Done
    } else if has_begun || has_ticked_task {
        State::Active
    } else if waits_for_a_phase || waits_for_a_merge {
        State::Blocked
    } else {
        State::Ready
    }
}
