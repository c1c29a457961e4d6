//! From a criterion's evidence to its proof.

use index_vec::IndexVec;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{CheckedText, CriterionId, Evidence, Links, Offered, Structure, SymbolState};
use crate::proof::Selection;
use crate::proof::judgement::Verdict;
use crate::proof::junit::Outcome;
use crate::spec::Claim;

/// How well a criterion is proven, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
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

/// The proof that a criterion has by its own evidence.
pub(super) fn judge(structure: &Structure, links: &Links, criterion: CriterionId) -> Proof {
    let evidence = &links.evidence[criterion];
    if evidence.failed_tests().next().is_some() || evidence.failed_commands().next().is_some() {
        return Proof::Failing;
    }
    // An open criterion may name what is not written yet.
    if structure.is_done(criterion) && what_is_broken(evidence).is_some() {
        return Proof::Broken;
    }
    let has_only_weak_tests = !evidence.tests.is_empty()
        && evidence.sound_tests().next().is_none()
        && evidence.texts.is_empty();
    let is_hollow = evidence.reason_for(Verdict::Hollow).is_some();
    if has_only_weak_tests || is_hollow || has_surviving_mutation(evidence) {
        return Proof::Weak;
    }
    if unkept_promise(evidence).is_some() {
        return Proof::Stated;
    }
    if has_passed(evidence, links.has_results) {
        return if is_bitten(evidence) {
            Proof::Bitten
        } else {
            Proof::Passing
        };
    }
    if !evidence.tests.is_empty() || !evidence.texts.is_empty() {
        return Proof::Linked;
    }
    let is_offered = evidence.is_stated || !evidence.commands.is_empty();
    if is_offered || evidence.unread_test_file().is_some() || structure.is_external(criterion) {
        return Proof::Stated;
    }
    Proof::None
}

/// Gives a criterion that rests on others their worst proof, and returns the credited proofs.
///
/// The credited proof decides whether a criterion is met. It differs from the proof in two ways:
/// a waived base never lowers it, and a base that is unticked or has an open step holds it at `stated`.
pub(super) fn pass_on(
    structure: &Structure,
    links: &Links,
    proofs: &mut IndexVec<CriterionId, Proof>,
) -> IndexVec<CriterionId, Proof> {
    let mut credited = proofs.clone();
    for &criterion in links.resting.iter().flatten() {
        let evidence = &links.evidence[criterion];
        if evidence.bases.criteria.is_empty() || evidence.bases.is_circular {
            continue;
        }
        // The words "Proven by" alone make it `stated`, which must not hold it back.
        let only_rests = proofs[criterion] == Proof::Stated
            && evidence.bases.unresolved.is_empty()
            && evidence.texts.is_empty()
            && what_is_broken(evidence).is_none();
        let mut worst = if only_rests {
            Proof::Bitten
        } else {
            proofs[criterion]
        };
        let mut worst_credited = worst;
        for &base in &evidence.bases.criteria {
            worst = worst.min(proofs[base]);
            if structure.overrides.waiver(base).is_some() {
                continue;
            }
            worst_credited = worst_credited.min(credited[base]);
            let written = structure.catalog.written(base);
            let is_unticked = !structure.is_done(base) && written.claim != Claim::None;
            if is_unticked || written.is_disputed || !written.open_steps.is_empty() {
                worst_credited = worst_credited.min(Proof::Stated);
            }
        }
        proofs[criterion] = worst;
        credited[criterion] = worst_credited;
    }
    credited
}

/// With tests, every needed one must have passed. With none, one command that passed will do.
/// Text that a file holds counts as a test that passed in whatever results there are.
fn has_passed(evidence: &Evidence, has_results: bool) -> bool {
    if !has_results || evidence.commands.iter().any(Offered::could_not_run) {
        return false;
    }
    if evidence.tests.is_empty() && evidence.texts.is_empty() {
        let mut commands = evidence.commands.iter();
        return commands.any(|offered| offered.result == Some(Outcome::Passed));
    }
    evidence.unpassed_tests().next().is_none()
}

/// Where mutations are declared, nothing makes up for one that was not caught.
fn is_bitten(evidence: &Evidence) -> bool {
    if evidence.mutations.is_empty() {
        return evidence.reason_for(Verdict::Guarded).is_some();
    }
    let mut results = evidence.mutations.iter();
    results.all(|result| *result == Some(Outcome::Passed))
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
    for symbol_ref in &evidence.symbol_refs {
        let name = &symbol_ref.name;
        return Some(match symbol_ref.state {
            SymbolState::Missing { .. } => format!("{name} is not there"),
            SymbolState::Forbidden { .. } => format!("{name} should be absent, and is there"),
            SymbolState::Holds | SymbolState::CannotTell => continue,
        });
    }
    unkept_promise(evidence)
}

/// A `Contains:` that does not hold, or a base that cannot be followed. No test makes up for these.
fn unkept_promise(evidence: &Evidence) -> Option<String> {
    if evidence.bases.is_circular {
        return Some("it rests on itself, in a circle".to_owned());
    }
    if let Some(base) = evidence.bases.unresolved.first() {
        return Some(base.problem());
    }
    evidence.texts.iter().find_map(CheckedText::problem)
}
