//! What to do about each live citation. `check` and `fix` both follow this one plan, so `check`
//! never offers a repair that `fix` holds back.

use std::convert::Infallible;

use rayon::prelude::*;

use super::citations::rule_for;
use super::ignores;
use crate::model::{Citing, Model, Reference, TrackedFile};
use crate::text::{Edit, Text, apply_edits};
use crate::track::citations_in;
use crate::track::repair::{self, Obstacle, Repair, RepairMode};
use crate::track::seal::seals;

type Decision<'m> = (Reference<'m>, Repair);

pub struct FileRepairs<'m> {
    pub file: &'m Citing,
    /// One for each citation that has a verdict, in the order of the file.
    pub decisions: Vec<Decision<'m>>,
}

/// The decisions for each live file that was asked about.
pub fn plan(model: &Model, mode: RepairMode) -> Vec<FileRepairs<'_>> {
    let files = model.live_files();
    let mut plans: Vec<_> = files
        .into_iter()
        .map(|file| propose(model, file, mode))
        .collect();
    // Only the work tree is ever repaired, so an earlier revision is spared the costly tests.
    if model.snapshot.is_work_tree {
        plans
            .par_iter_mut()
            .for_each(|plan| hold_unwritable(model, plan));
        hold_sealed(model, &mut plans);
    }
    plans
}

impl FileRepairs<'_> {
    /// The edits of all the repairs that are to be made.
    pub fn edits(&self) -> Vec<Edit> {
        edits_of(&self.decisions)
    }

    fn has_edits(&self) -> bool {
        self.decisions
            .iter()
            .any(|(_, repair)| matches!(repair, Repair::Make(_)))
    }
}

/// The repairs that the verdicts call for, leaving ignored citations alone.
fn propose<'m>(model: &Model, tracked: TrackedFile<'m>, mode: RepairMode) -> FileRepairs<'m> {
    let file = tracked.file;
    let verdicts: Vec<_> = tracked
        .references()
        .map(|each| (each.citation, each.tracked))
        .collect();
    let repairs = repair::plan(&file.path, &verdicts, &model.snapshot.files, mode);
    let mut decisions = Vec::new();
    for (reference, repair) in tracked.references().zip(repairs) {
        if is_ignored(model, &reference) {
            decisions.push((reference, Repair::Leave));
        } else {
            decisions.push((reference, repair));
        }
    }
    FileRepairs { file, decisions }
}

fn is_ignored(model: &Model, reference: &Reference) -> bool {
    let Some(rule) = rule_for(reference.tracked.verdict) else {
        return false;
    };
    match reference.file.doc {
        Some(doc) => ignores::in_document(model.document(doc), rule, reference.line()),
        None => ignores::in_source(&reference.file.text, rule, reference.line()),
    }
}

/// Holds back the repairs after which some citation in the file would no longer be read.
fn hold_unwritable(model: &Model, plan: &mut FileRepairs) {
    if !plan.has_edits() || reads_back(model, plan.file, &plan.edits()) {
        return;
    }
    // A list of lines after one path is repaired as a whole, or not at all.
    let share_a_path =
        |(a, _): &Decision, (b, _): &Decision| a.citation.file.span == b.citation.file.span;
    let mut accepted = Vec::new();
    for group in plan.decisions.chunk_by_mut(share_a_path) {
        let edits = edits_of(group);
        if edits.is_empty() {
            continue;
        }
        let accepted_before = accepted.len();
        accepted.extend(edits);
        if !reads_back(model, plan.file, &accepted) {
            accepted.truncate(accepted_before);
            hold(group, &Obstacle::Unwritable);
        }
    }
}

/// Whether the file has as many citations after these edits as it has now.
fn reads_back(model: &Model, file: &Citing, edits: &[Edit]) -> bool {
    let bytes = apply_edits(file.text.as_str().as_bytes(), &file.text, edits);
    let Some(edited) = bytes.and_then(Text::from_bytes) else {
        return false;
    };
    let key = ("number of citations", &file.path, edited.as_str());
    let count_them = || Ok::<_, Infallible>(citations_in(&file.path, edited.as_str()).len());
    model.snapshot.repo.cache.get(key, count_them) == Ok(file.citations.len())
}

/// Holds back every repair of a file whose checksum is written in another file.
fn hold_sealed(model: &Model, plans: &mut [FileRepairs]) {
    let mut edited = Vec::new();
    for plan in plans.iter() {
        if plan.has_edits() {
            edited.push(plan.file.path.as_str());
        }
    }
    let sealers = seals(&model.snapshot, &edited);
    for plan in plans {
        if let Some(sealer) = sealers.get(plan.file.path.as_str()) {
            hold(&mut plan.decisions, &Obstacle::SealedBy(sealer.clone()));
        }
    }
}

fn hold(decisions: &mut [Decision], obstacle: &Obstacle) {
    for (_, repair) in decisions {
        if matches!(repair, Repair::Make(_)) {
            *repair = Repair::Hold(obstacle.clone());
        }
    }
}

fn edits_of(decisions: &[Decision]) -> Vec<Edit> {
    let mut all = Vec::new();
    for (_, repair) in decisions {
        if let Repair::Make(edits) = repair {
            all.extend_from_slice(edits);
        }
    }
    all
}
