//! Analyses the revision that a branch left, to compare today's files with it.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::branch::{self, Sides};
use super::ratchet::Ratchet;
use crate::config::{self, Config, Rule};
use crate::model::{Criterion, Model, Question};
use crate::ops::check::check;
use crate::repo::{Commit, Snapshot};
use crate::rules::Finding;
use crate::rules::baseline::Known;
use crate::text::Text;

/// Owns the analyses that [`Sides`] lends out.
pub struct Revisions<'m> {
    current: &'m Model,
    base: Model,
    /// Today's files without results; `None` if `current` has none either.
    unrun: Option<Model>,
}

pub struct Comparison<'m> {
    pub revisions: Revisions<'m>,
    pub ratchet: Ratchet,
    /// The findings that the branch brought in. None of them comes from results.
    pub findings: Vec<Finding>,
    /// How many citations cannot be judged for want of history, so that they may be stale or not.
    pub unchecked: usize,
}

impl<'m> Revisions<'m> {
    /// The base's citations are judged only if some of today's `findings` may be found there too.
    pub fn read(current: &'m Model, base: &Commit, findings: &[Finding]) -> Result<Self> {
        let snapshot = Snapshot::at(&current.snapshot.repo, base)?;
        let config = config_of(&snapshot, current)?;
        let mut request = current.request.clone();
        if !may_be_earlier(findings) || !Arc::ptr_eq(&config, &current.config) {
            request.question = Question::Criteria;
        }
        let base = Model::build(Arc::new(snapshot), config, None, request)?;
        let mut unrun = None;
        if current.results.is_some() {
            unrun = Some(current.of_other(Arc::clone(&current.snapshot))?);
        }
        Ok(Self {
            current,
            base,
            unrun,
        })
    }

    /// Removes the findings that the base has too, and gives how many there were. Both sides are
    /// judged by today's configuration, so that switching a rule on fails no branch.
    pub fn subtract_earlier(&self, findings: &mut Vec<Finding>) -> Result<usize> {
        if !may_be_earlier(findings) {
            return Ok(0);
        }
        let earlier = if Arc::ptr_eq(&self.base.config, &self.current.config) {
            check(&self.base)?
        } else {
            check(&self.current.of_other(Arc::clone(&self.base.snapshot))?)?
        };
        Ok(Known::of(&earlier.findings).subtract(findings, &self.current.snapshot.files))
    }

    pub fn sides(&self) -> Sides<'_> {
        Sides {
            base: &self.base,
            unrun: self.unrun.as_ref().unwrap_or(self.current),
            current: self.current,
        }
    }
}

impl<'m> Comparison<'m> {
    /// `findings` are those of `current` that the baseline does not cover.
    pub fn new(current: &'m Model, findings: &[Finding], base: &Commit) -> Result<Self> {
        let revisions = Revisions::read(current, base, findings)?;
        let mut findings = findings.to_vec();
        if let Some(unrun) = &revisions.unrun {
            let without_results = check(unrun)?.findings;
            let kept: BTreeSet<_> = without_results.iter().map(identity).collect();
            findings.retain(|finding| kept.contains(&identity(finding)));
        }

        let total = findings.len();
        findings.retain(|finding| finding.rule != Rule::UncheckedRef);
        let unchecked = total - findings.len();
        revisions.subtract_earlier(&mut findings)?;
        let mut ratchet = Ratchet::of(revisions.sides());
        findings.append(&mut ratchet.findings);
        Ok(Self {
            revisions,
            ratchet,
            findings,
            unchecked,
        })
    }
}

/// The names of the criteria that are ticked by their ID, need a proof, and were not done in `base`.
pub fn ticked_since(model: &Model, base: &Commit) -> Result<Vec<String>> {
    let revisions = Revisions::read(model, base, &[])?;
    let mut names = Vec::new();
    for (was, is) in branch::pair(revisions.sides()).kept {
        let is_new = is.is_done() && !was.is_some_and(Criterion::is_done);
        let needs_proof = is.document().counts() && is.waiver().is_none() && !is.is_external();
        if is_new && needs_proof && is.written().is_ticked_by_id() {
            names.push(format!("{}:{}", is.document().path(), is.line()));
        }
    }
    Ok(names)
}

/// Missing history is never passed over, so it alone is no reason to check the base.
fn may_be_earlier(findings: &[Finding]) -> bool {
    findings.iter().any(|it| it.rule != Rule::UncheckedRef)
}

/// The configuration that `base` had. It is that of `current` itself if nothing in it changed, or if
/// that is a file which git does not hold.
fn config_of(base: &Snapshot, current: &Model) -> Result<Arc<Config>> {
    let today = &current.config;
    let own_name = [today.path.as_str()];
    let names: &[&str] = if config::FILE_NAMES.contains(&own_name[0]) {
        &config::FILE_NAMES
    } else {
        &own_name
    };
    let mut stored = names.iter().filter_map(|name| base.load(name).ok());
    let text = match stored.find(|text| !config::is_foreign(text.as_str().as_bytes())) {
        Some(text) => text,
        None if current.snapshot.files.contains(&today.path) => Text::new(String::new()),
        None => return Ok(Arc::clone(today)),
    };
    if text.as_str() == today.text.as_str() {
        return Ok(Arc::clone(today));
    }
    if let Ok(config) = Config::parse(&today.path, text) {
        return Ok(Arc::new(config));
    }
    // A branch must be able to mend the file. No waiver was in force while it could not be read.
    let mut config = Config::parse(&today.path, Text::new(today.text.as_str().to_owned()))?;
    config.settings.waivers.clear();
    Ok(Arc::new(config))
}

fn identity(finding: &Finding) -> (String, Rule, String) {
    (finding.path.clone(), finding.rule, finding.subject.clone())
}
