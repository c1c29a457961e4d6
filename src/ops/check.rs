//! The findings that are new: those in neither the baseline nor the revision that a branch left.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::{Rule, Severity};
use crate::model::Model;
use crate::repo::{Commit, Snapshot};
use crate::review::baseline::Known;
use crate::rules::{self, Finding};

pub struct Checked {
    pub findings: Vec<Finding>,
    pub passed_over: PassedOver,
}

/// How many findings were left out because they were known.
#[derive(Default, Serialize, JsonSchema)]
pub struct PassedOver {
    pub baselined: usize,
    pub preexisting: usize,
}

impl Checked {
    /// Makes a warning of all that `fix` would repair.
    pub fn demote_fixable(&mut self) {
        for finding in &mut self.findings {
            if !finding.fix.is_empty() {
                finding.severity = Severity::Warning;
            }
        }
    }

    pub fn passes(&self, is_strict: bool) -> bool {
        !self
            .findings
            .iter()
            .any(|finding| is_strict || finding.severity == Severity::Error)
    }
}

/// The findings that the baseline does not cover.
pub fn check(model: &Model) -> Result<Checked> {
    keep_new(model, rules::check(model), None)
}

/// Leaves out of `findings` what the baseline covers, and what was already there in `base`.
pub fn keep_new(
    model: &Model,
    mut findings: Vec<Finding>,
    base: Option<&Commit>,
) -> Result<Checked> {
    let repo = &model.snapshot.repo;
    let files = &model.snapshot.files;
    let baselined = Known::read(repo)?.subtract(&mut findings, files);
    let mut preexisting = 0;
    // Missing history is never passed over, so it alone is no reason to analyse the base.
    if let Some(base) = base
        && findings
            .iter()
            .any(|finding| finding.rule != Rule::UncheckedRef)
    {
        let earlier = check(&model.of_other(Snapshot::at(repo, base)?)?)?;
        preexisting = Known::of(&earlier.findings).subtract(&mut findings, files);
    }
    Ok(Checked {
        findings,
        passed_over: PassedOver {
            baselined,
            preexisting,
        },
    })
}

/// Records `findings` as the baseline of the files asked about, and gives the baseline's size.
pub fn write_baseline(model: &Model, findings: &[Finding]) -> Result<usize> {
    let repo = &model.snapshot.repo;
    Known::read(repo)?.rewrite(repo, findings, |path| model.request.covers(path))
}
