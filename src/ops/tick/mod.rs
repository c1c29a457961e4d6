//! Runs the proofs of some criteria, and ticks those whose proof passes.
//!
//! A tick is judged on the repository as it would be with the tick made, so `tick` and
//! `audit --results` cannot disagree.

mod candidate;
mod refusal;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Serialize;

use super::link::criterion_named;
use super::run::{self, Progress, Ran, Run};
use super::schedule::{Schedule, schedule};
use crate::edit::batch::Batch;
use crate::edit::rewrite::Rewrite;
use crate::model::{Criterion, Model, lookup};
use crate::repo::Snapshot;
use crate::spec::Claim;

use candidate::Candidate;
use refusal::Refusal;

#[derive(Serialize, JsonSchema)]
pub struct Ticks {
    /// One for each criterion, in the order in which they were named.
    pub ticks: Vec<Tick>,
    pub commands: Vec<Ran>,
    /// The results as a file that `--results` reads. `None` if no command ran.
    #[serde(skip)]
    pub junit: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Tick {
    /// A name that no other criterion has.
    pub criterion: String,
    pub doc: String,
    pub line: u32,
    pub outcome: Outcome,
    pub refusal: Option<refusal::RefusalKind>,
    /// A clause that can follow "because".
    pub reason: String,
    pub help: Option<String>,
    /// The lines that were changed.
    pub edited: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ticked,
    /// Its proof passed, and it was ticked already or needs no tick.
    Unchanged,
    Refused,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct Place {
    pub path: String,
    pub line: u32,
}

impl Ticks {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.ticks.iter().filter(|it| it.outcome == outcome).count()
    }
}

/// Runs the proofs, and writes the ticks that they earn.
///
/// A name that means no criterion, or several, is an error, and then nothing is run.
pub fn tick(
    model: &Model,
    names: &[String],
    options: &run::Options,
    watch: impl FnMut(Progress) -> Result<()>,
) -> Result<Ticks> {
    let mut candidates = candidates(model, names, options.skip)?;
    let criteria: Vec<_> = standing(&candidates).map(|it| it.criterion).collect();
    let run = run::prove(model, &criteria, options, watch)?;

    refuse_changed(model, &run, &mut candidates);
    judge(model, &run, &mut candidates)?;
    write(model, &mut candidates)?;

    Ok(Ticks {
        ticks: candidates.into_iter().map(Candidate::into_tick).collect(),
        commands: run.commands(),
        junit: (!run.executions.is_empty()).then(|| run.junit()),
    })
}

/// What [`tick`] would run, and what it refuses without running anything.
pub fn plan(model: &Model, names: &[String], skip: &[String]) -> Result<(Schedule, Vec<Tick>)> {
    let mut candidates = candidates(model, names, skip)?;
    let criteria: Vec<_> = standing(&candidates).map(|it| it.criterion).collect();
    candidates.retain(|it| it.refusal.is_some());
    let refused = candidates.into_iter().map(Candidate::into_tick).collect();
    Ok((schedule(&criteria, skip), refused))
}

fn candidates<'m>(
    model: &'m Model,
    names: &[String],
    skip: &[String],
) -> Result<Vec<Candidate<'m>>> {
    let mut candidates = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for name in names {
        for criterion in criteria_named(model, name)? {
            if seen.insert(criterion.index) {
                candidates.push(Candidate::new(criterion, skip));
            }
        }
    }
    refuse_held(model, &mut candidates);
    refuse_open_steps(&mut candidates);
    Ok(candidates)
}

/// One criterion, or those of a phase that are neither dropped nor waived.
fn criteria_named<'m>(model: &'m Model, name: &str) -> Result<Vec<Criterion<'m>>> {
    if !model.find_criteria(name).is_empty() || model.find_phases(name).is_empty() {
        return Ok(vec![criterion_named(model, name)?]);
    }
    let mut criteria: Vec<_> = lookup::one_phase(model, name)?.criteria().collect();
    criteria.retain(|it| it.claim() != Claim::Dropped && it.waiver().is_none());
    if criteria.is_empty() {
        bail!("{name} has no criterion to tick\nhelp: `roadmap show {name}` says what it holds");
    }
    Ok(criteria)
}

/// Those that have not been refused so far.
fn standing<'a, 'm>(candidates: &'a [Candidate<'m>]) -> impl Iterator<Item = &'a Candidate<'m>> {
    candidates.iter().filter(|it| it.refusal.is_none())
}

/// Asks about each standing candidate, given all the others. Returns whether any was refused.
fn refuse_each<'m>(
    candidates: &mut [Candidate<'m>],
    objection: impl Fn(&Candidate<'m>, &[&Candidate<'m>]) -> Option<Refusal>,
) -> bool {
    let others: Vec<&Candidate> = standing(candidates).collect();
    let mut refusals = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        if candidate.refusal.is_none()
            && let Some(refusal) = objection(candidate, &others)
        {
            refusals.push((index, refusal));
        }
    }
    let has_refused = !refusals.is_empty();
    for (index, refusal) in refusals {
        candidates[index].refusal = Some(refusal);
    }
    has_refused
}

fn refuse_held(model: &Model, candidates: &mut [Candidate]) {
    let files = rewrites(candidates);
    let held = Batch::new(&model.snapshot, &files).held;
    refuse_each(candidates, |candidate, _| {
        let mut paths = candidate.marks.iter().map(|mark| mark.document.path());
        paths.find_map(|path| Some(refusal::held(path, held.get(path)?)))
    });
}

/// A step may be a criterion that is ticked along with it, so one refusal can lead to another.
fn refuse_open_steps(candidates: &mut [Candidate]) {
    while refuse_each(candidates, Candidate::open_step) {}
}

fn refuse_changed(model: &Model, run: &Run, candidates: &mut [Candidate]) {
    let now = Snapshot::work_tree(&model.snapshot.repo);
    refuse_each(candidates, |candidate, _| {
        let mut changed = run.edited_code.clone();
        let marked = candidate.marks.iter().map(|mark| mark.document);
        for document in marked.chain([candidate.criterion.document()]) {
            let text = now.text(document.path());
            if !text.is_ok_and(|text| text.as_str() == document.text().as_str()) {
                changed.push(document.path().to_owned());
            }
        }
        changed.dedup();
        (!changed.is_empty()).then(|| refusal::changed(&changed))
    });
}

/// Analyses the repository with the standing ticks made, until all that remain are earned.
fn judge(model: &Model, run: &Run, candidates: &mut [Candidate]) -> Result<()> {
    let results = Arc::new(run.results());
    loop {
        refuse_open_steps(candidates);
        if standing(candidates).next().is_none() {
            return Ok(());
        }
        let after = Model::build(
            Arc::new(crate::ops::read_edits(model, &rewrites(candidates))?.accept()?),
            Arc::clone(&model.config),
            Some(Arc::clone(&results)),
            model.request.clone(),
        )?;
        if refuse_each(candidates, |candidate, _| candidate.unearned(&after))
            || refuse_each(candidates, |candidate, all| {
                candidate.ticks_others(&after, all)
            })
        {
            continue;
        }
        for candidate in candidates {
            candidate.note_reason(&after);
        }
        return Ok(());
    }
}

/// The edits of the standing candidates, by file. A task that several of them share is edited once.
fn rewrites(candidates: &[Candidate]) -> Vec<Rewrite> {
    let mut by_path: BTreeMap<&str, Rewrite> = BTreeMap::new();
    for mark in standing(candidates).flat_map(|it| &it.marks) {
        let path = mark.document.path();
        let rewrite = by_path
            .entry(path)
            .or_insert_with(|| Rewrite::new(path, mark.document.text(), Vec::new()));
        if !rewrite.edits.iter().any(|edit| edit.span == mark.edit.span) {
            rewrite.edits.push(mark.edit.clone());
        }
    }
    by_path.into_values().collect()
}

fn write(model: &Model, candidates: &mut [Candidate]) -> Result<()> {
    let rewrites = rewrites(candidates);
    let written = Batch::new(&model.snapshot, &rewrites).write(model.lock())?;
    for Rewrite { path, .. } in &rewrites {
        for candidate in candidates.iter_mut() {
            candidate.note_write(path, written.errors.get(path.as_str()));
        }
    }
    Ok(())
}
