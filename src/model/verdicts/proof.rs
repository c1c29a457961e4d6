//! From a criterion's evidence to its proof.

use serde::Serialize;

use crate::model::{CriterionId, Evidence, Offered, PinState, Structure};
use crate::proof::Selection;
use crate::proof::junit::Outcome;

/// How well a criterion is proven, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    Failing,
    Broken,
    Weak,
    None,
    Stated,
    Linked,
    Passing,
    Bitten,
}

impl Proof {
    pub fn name(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Broken => "broken",
            Self::Weak => "weak",
            Self::None => "none",
            Self::Stated => "stated",
            Self::Linked => "linked",
            Self::Passing => "passing",
            Self::Bitten => "bitten",
        }
    }
}

pub(super) fn judge(structure: &Structure, criterion: CriterionId, evidence: &Evidence) -> Proof {
    if has_failed(evidence) {
        return Proof::Failing;
    }
    // An open criterion may name what is not written yet.
    if structure.is_done(criterion) && what_is_broken(evidence).is_some() {
        return Proof::Broken;
    }
    let has_only_weak_tests = !evidence.tests.is_empty() && evidence.sound_tests().next().is_none();
    if has_only_weak_tests || has_surviving_mutation(evidence) {
        return Proof::Weak;
    }
    if has_passed(evidence) {
        let all_caught = evidence
            .mutations
            .iter()
            .all(|result| *result == Some(Outcome::Passed));
        let is_bitten = !evidence.mutations.is_empty() && all_caught;
        return if is_bitten {
            Proof::Bitten
        } else {
            Proof::Passing
        };
    }
    if !evidence.tests.is_empty() {
        return Proof::Linked;
    }
    if evidence.is_stated || !evidence.commands.is_empty() || structure.is_external(criterion) {
        return Proof::Stated;
    }
    Proof::None
}

fn has_failed(evidence: &Evidence) -> bool {
    evidence
        .tests
        .iter()
        .any(|linked| linked.result.is_some_and(Outcome::is_bad))
        || evidence
            .commands
            .iter()
            .any(|offered| offered.result.is_some_and(Outcome::is_bad))
}

/// With tests, every sound one must have passed. With none, one command that passed will do.
fn has_passed(evidence: &Evidence) -> bool {
    if evidence.tests.is_empty() {
        evidence
            .commands
            .iter()
            .any(|offered| offered.result == Some(Outcome::Passed))
    } else {
        evidence
            .sound_tests()
            .all(|linked| linked.result == Some(Outcome::Passed))
    }
}

pub(super) fn has_surviving_mutation(evidence: &Evidence) -> bool {
    evidence.mutations.contains(&Some(Outcome::Failed))
}

/// The first thing that the evidence names and the repository does not bear out.
pub(super) fn what_is_broken(evidence: &Evidence) -> Option<String> {
    for selection in evidence.commands.iter().flat_map(Offered::test_runs) {
        if let Selection::Empty(emptiness) = selection {
            return Some(emptiness.reason.clone());
        }
    }
    for pin in &evidence.pins {
        match pin.state {
            PinState::Missing { .. } => return Some(format!("{} is not there", pin.name)),
            PinState::Forbidden { .. } => {
                return Some(format!("{} should be absent, and is there", pin.name));
            }
            PinState::Holds | PinState::CannotTell => {}
        }
    }
    None
}
