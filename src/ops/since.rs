//! Analyses the revision that a branch left, to compare today's files with it.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::check::check;
use crate::config::Rule;
use crate::model::Model;
use crate::repo::{Commit, Snapshot};
use crate::review::baseline::Known;
use crate::review::branch::Sides;
use crate::rules::Finding;

pub struct Comparison<'m> {
    current: &'m Model,
    base: Model,
    /// Today's files without results; `None` if `current` has none either.
    unrun: Option<Model>,
    /// The findings that the branch brought in. None of them comes from results.
    pub findings: Vec<Finding>,
    /// How many citations cannot be judged for want of history, so that they may be stale or not.
    pub unchecked: usize,
}

impl<'m> Comparison<'m> {
    /// `findings` are those of `current` that the baseline does not cover.
    pub fn new(current: &'m Model, findings: &[Finding], base: &Commit) -> Result<Self> {
        let base = current.of_other(Snapshot::at(&current.snapshot.repo, base)?)?;
        let mut findings = findings.to_vec();
        let mut unrun = None;
        if current.results.is_some() {
            let model = Model::build(
                Arc::clone(&current.snapshot),
                Arc::clone(&current.config),
                None,
                current.request.clone(),
            )?;
            let without_results = check(&model)?.findings;
            let kept: BTreeSet<_> = without_results.iter().map(identity).collect();
            findings.retain(|finding| kept.contains(&identity(finding)));
            unrun = Some(model);
        }

        let total = findings.len();
        findings.retain(|finding| finding.rule != Rule::UncheckedRef);
        let unchecked = total - findings.len();
        if !findings.is_empty() {
            Known::of(&check(&base)?.findings).subtract(&mut findings, &current.snapshot.files);
        }
        Ok(Self {
            current,
            base,
            unrun,
            findings,
            unchecked,
        })
    }

    pub fn sides(&self) -> Sides<'_> {
        Sides {
            base: &self.base,
            unrun: self.unrun.as_ref().unwrap_or(self.current),
            current: self.current,
        }
    }
}

fn identity(finding: &Finding) -> (String, Rule, String) {
    (finding.path.clone(), finding.rule, finding.subject.clone())
}
