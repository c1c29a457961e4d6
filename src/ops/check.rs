//! The findings that are new: those in neither the baseline nor the revision that a branch left.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::compare::ratchet::Ratchet;
use super::compare::since::Revisions;
use crate::config::{Rule, Severity};
use crate::model::Model;
use crate::repo::Commit;
use crate::rules::baseline::Known;
use crate::rules::{self, Finding};
use crate::text::words::natural_order;

pub struct Checked {
    pub findings: Vec<Finding>,
    pub passed_over: PassedOver,
}

/// What is not among the findings: how many were known, and what a branch put out of sight.
#[derive(Default, Serialize, JsonSchema)]
pub struct PassedOver {
    pub baselined: usize,
    pub preexisting: usize,
    /// With `since`: new waivers, removed criteria and whatever else keeps a loss from being found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Checked {
    pub fn passes(&self, is_strict: bool) -> bool {
        let fails = |finding: &Finding| is_strict || finding.severity == Severity::Error;
        !self.findings.iter().any(fails)
    }
}

/// The findings that the baseline does not cover.
pub fn check(model: &Model) -> Result<Checked> {
    keep_new(model, rules::check(model), None)
}

/// Leaves out of `findings` what the baseline covers, and what was already there in `base`.
/// Adds the proofs that were lost or changed since `base`.
pub fn keep_new(
    model: &Model,
    mut findings: Vec<Finding>,
    base: Option<&Commit>,
) -> Result<Checked> {
    let repo = &model.snapshot.repo;
    let files = &model.snapshot.files;
    let baselined = Known::read(repo)?.subtract(&mut findings, files);
    let mut passed_over = PassedOver {
        baselined,
        ..PassedOver::default()
    };
    if let Some(base) = base {
        let revisions = Revisions::read(model, base, &findings)?;
        passed_over.preexisting = revisions.subtract_earlier(&mut findings)?;
        let ratchet = Ratchet::of(revisions.sides());
        findings.extend(ratchet.findings);
        findings.sort_by(|a, b| natural_order(&a.path, &b.path).then(a.position.cmp(&b.position)));
        passed_over.notes = ratchet.notes;
    }
    Ok(Checked {
        findings,
        passed_over,
    })
}

/// A note for errors that may be new only to this version of roadmap.
pub fn upgrade_note(model: &Model, checked: &Checked) -> Result<Option<String>> {
    let could_be_recorded =
        |it: &Finding| it.severity == Severity::Error && it.rule != Rule::UncheckedRef;
    if model.request.is_about_input() || !checked.findings.iter().any(could_be_recorded) {
        return Ok(None);
    }
    Ok(Known::read(&model.snapshot.repo)?.upgrade_note())
}

/// Records `findings` as the baseline of the files asked about, and gives the baseline's size.
pub fn write_baseline(model: &Model, findings: &[Finding]) -> Result<usize> {
    let repo = &model.snapshot.repo;
    Known::read(repo)?.rewrite(repo, findings, &model.request)
}
