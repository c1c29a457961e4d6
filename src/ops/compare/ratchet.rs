//! What a branch took from the proofs: `lost-proof`, `changed-proof` and new waivers.

use std::collections::BTreeSet;

use serde::Serialize;

use super::assertions::{ChangedTest, ChangedTests};
use super::branch::{self, Loss, Sides};
use crate::config::{Rule, Waiver};
use crate::model::standing::{Standing, standing};
use crate::model::{Criterion, Model, Problem, Proof};
use crate::rules::{Finding, level};
use crate::text::words::{count, list, shorten};

/// How many criteria or files a note names, and how many assertions a finding shows of each side.
const MOST_NAMED: usize = 5;
const LONGEST_ASSERTION: usize = 200;

#[derive(Default, Serialize)]
pub struct Ratchet {
    pub lost_proofs: Vec<LostProof>,
    pub changed_proofs: Vec<ChangedProof>,
    pub new_waivers: Vec<NewWaiver>,
    /// Those of the two rules that are not switched off or ignored. No baseline covers them.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// What keeps a loss out of `findings`, where that is the branch's own doing or the clone's.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Named {
    /// Its ID, with its document if the ID is shared, or else its place.
    pub label: String,
    pub id: Option<String>,
    pub doc: String,
    pub line: u32,
    pub text: String,
}

#[derive(Serialize)]
pub struct LostProof {
    #[serde(flatten)]
    pub criterion: Named,
    pub cause: String,
}

#[derive(Serialize)]
pub struct ChangedProof {
    #[serde(flatten)]
    pub criterion: Named,
    #[serde(flatten)]
    pub change: ChangedTest,
}

#[derive(Serialize)]
pub struct NewWaiver {
    #[serde(flatten)]
    pub criterion: Named,
    pub was_met: bool,
    pub waiver: Waiver,
}

impl Named {
    fn new(criterion: Criterion) -> Self {
        Self {
            label: criterion.unique_label(),
            id: criterion.id().map(str::to_owned),
            doc: criterion.document().path().to_owned(),
            line: criterion.line(),
            text: criterion.written().text.clone(),
        }
    }
}

impl Ratchet {
    pub fn of(sides: Sides) -> Self {
        let pairs = branch::pair(sides);
        let mut ratchet = Self::default();
        let mut changed_tests = ChangedTests::new(sides);
        let mut silenced = Vec::new();
        for (was, is) in pairs.kept {
            if !is_asked_about(is) && !was.is_some_and(is_asked_about) {
                continue;
            }
            ratchet.note_waiver(was, is);
            let mut findings = Vec::from_iter(ratchet.note_loss(was, is));
            if let Some(was) = was
                && is_met(was)
                && is_met(is)
            {
                for change in changed_tests.between(was, is) {
                    findings.push(ratchet.note_change(is, change));
                }
            }
            for mut finding in findings {
                let rule = finding.rule;
                finding.is_lesser = !is.document().counts();
                if let Some(finding) = finding.graded(is.model) {
                    ratchet.findings.push(finding);
                } else if was_on(rule, was, sides.base) {
                    silenced.push(format!("{} on {}", rule.name(), is.unique_label()));
                }
            }
        }

        let waived = ratchet.new_waivers.iter();
        let waived = waived.map(|it| it.criterion.label.clone()).collect();
        let removed = pairs.removed.into_iter();
        let removed = removed.filter(|&was| is_met(was) && is_asked_about(was));
        let removed = removed.map(Criterion::unique_label).collect();
        ratchet.note("newly waived", waived);
        ratchet.note("met before, and now removed or not read", removed);
        ratchet.note("newly switched off or ignored", silenced);
        ratchet.note(
            "not readable in the older revision, so a lost proof may be missed",
            newly_readable(sides),
        );
        ratchet
    }

    pub fn is_empty(&self) -> bool {
        self.lost_proofs.is_empty() && self.changed_proofs.is_empty() && self.new_waivers.is_empty()
    }

    fn note(&mut self, heading: &str, names: Vec<String>) {
        if !names.is_empty() {
            let names = list(names, MOST_NAMED);
            self.notes.push(format!("{heading}: {names}"));
        }
    }

    fn note_waiver(&mut self, was: Option<Criterion>, is: Criterion) {
        if let Some(waiver) = is.waiver()
            && was.and_then(Criterion::waiver).is_none()
        {
            self.new_waivers.push(NewWaiver {
                criterion: Named::new(is),
                was_met: was.is_some_and(is_met),
                waiver: waiver.clone(),
            });
        }
    }

    fn note_loss(&mut self, was: Option<Criterion>, is: Criterion) -> Option<Finding> {
        if !is.is_claimed() || !matches!(standing(is), Standing::Unproven | Standing::Open) {
            return None;
        }
        let (what, cause) = match was {
            Some(was) if is_met(was) => ("was met, and is no longer", why_unmet(was, is)),
            _ if !was.is_some_and(Criterion::is_done) && is_ticked_on_weak_tests(is) => {
                ("is newly ticked, and has only weak tests", is.reason())
            }
            _ => return None,
        };
        let mut finding = Finding::on(Rule::LostProof, is, "");
        finding.message = format!("{} {what}: {cause}", finding.subject);
        self.lost_proofs.push(LostProof {
            criterion: Named::new(is),
            cause,
        });
        Some(finding)
    }

    fn note_change(&mut self, is: Criterion, change: ChangedTest) -> Finding {
        let mut finding = Finding::on(Rule::ChangedProof, is, "");
        finding.message = format!(
            "{}, a test of {}, had {} {}",
            change.test,
            finding.subject,
            count(change.before.len(), "assertion"),
            change.verb(),
        );
        finding.label = Some(format!("its test in {}", change.path));
        for (side, assertions) in [("before", &change.before), ("after", &change.after)] {
            for assertion in assertions.iter().take(MOST_NAMED) {
                let assertion = shorten(assertion, LONGEST_ASSERTION);
                finding.notes.push(format!("{side}: {assertion}"));
            }
        }
        self.changed_proofs.push(ChangedProof {
            criterion: Named::new(is),
            change,
        });
        finding
    }
}

fn is_met(criterion: Criterion) -> bool {
    standing(criterion) == Standing::Met
}

/// Whoever names a test file asks about what it proves.
fn is_asked_about(criterion: Criterion) -> bool {
    let request = &criterion.model.request;
    let mut tests = criterion.evidence().tests.iter();
    criterion.document().is_asked_about() || tests.any(|linked| request.covers(&linked.path))
}

fn is_ticked_on_weak_tests(criterion: Criterion) -> bool {
    criterion.is_done() && criterion.written().is_ticked_by_id() && criterion.proof() == Proof::Weak
}

fn why_unmet(was: Criterion, is: Criterion) -> String {
    let losses = branch::losses(was, is);
    if losses.is_empty() {
        return is.reason();
    }
    list(losses.iter().map(Loss::cause), MOST_NAMED)
}

fn was_on(rule: Rule, was: Option<Criterion>, base: &Model) -> bool {
    let is_ignored = |was: Criterion| level::is_ignored_in(was.document(), rule, was.line());
    base.config.is_on(rule) && !was.is_some_and(is_ignored)
}

/// The files that can be read today and not in the base, as in a partial clone.
fn newly_readable(sides: Sides) -> Vec<String> {
    let unreadable = |model: &Model| -> BTreeSet<String> {
        let paths = model.problems().filter_map(|problem| match problem {
            Problem::Unreadable { path, .. } => Some(path.clone()),
            _ => None,
        });
        paths.collect()
    };
    Vec::from_iter(&unreadable(sides.base) - &unreadable(sides.unrun))
}
