//! What to do about each live citation. `check` and `fix` both follow this one plan, so `check`
//! never offers a repair that `fix` holds back.

use std::ops::Range;

use rayon::prelude::*;

use super::citations::{rule_for, rule_for_symbol};
use super::level;
use crate::edit::checksum;
use crate::model::{Citing, LostSymbol, Model, Reference, TrackedFile, symbol_for};
use crate::spec::split_symbol_ref;
use crate::text::{Edit, Text, apply_edits};
use crate::track::Verdict;
use crate::track::citations_in;
use crate::track::repair::{self, Obstacle, Repair, RepairMode};

type Decision<'m> = (Reference<'m>, Repair);

pub struct FileRepairs<'m> {
    pub file: &'m Citing,
    /// One for each citation that has a verdict, in the order of the file.
    pub decisions: Vec<Decision<'m>>,
    /// The indices of the decisions that turn a citation into `path::Symbol`.
    pub by_name: Vec<usize>,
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
        hold_guarded_files(model, &mut plans);
    }
    plans
}

/// One plan for each live citation that starts in a span of a file. Lines that are listed after one
/// path count as one citation.
pub fn plan_each_at<'m>(
    model: &'m Model,
    path: &str,
    span: &Range<usize>,
    mode: RepairMode,
) -> Vec<FileRepairs<'m>> {
    let mut plans = Vec::new();
    let mut files = model.live_files().into_iter();
    let Some(tracked) = files.find(|tracked| tracked.file.path == path) else {
        return plans;
    };
    let mut whole = propose(model, tracked, mode);
    hold_unwritable(model, &mut whole);
    for group in whole.decisions.chunk_by(share_a_path) {
        let is_in_span = |(reference, _): &Decision| span.contains(&reference.citation.span.start);
        if group.iter().any(is_in_span) {
            plans.push(FileRepairs {
                file: whole.file,
                decisions: group.to_vec(),
                by_name: Vec::new(),
            });
        }
    }
    hold_guarded_files(model, &mut plans);
    plans
}

fn share_a_path((a, _): &Decision, (b, _): &Decision) -> bool {
    a.citation.file.span == b.citation.file.span
}

/// The decision for each `path::Symbol` that no longer holds.
pub fn plan_symbols(model: &Model) -> Vec<(LostSymbol<'_>, Repair)> {
    let mut decisions = Vec::new();
    for lost in model.lost_symbols() {
        let repair = follow_symbol(&lost);
        decisions.push((lost, repair));
    }
    let repairs = decisions.iter_mut();
    hold_guarded(
        model,
        repairs.map(|(lost, repair)| (lost.document.path(), repair)),
    );
    decisions
}

fn follow_symbol(lost: &LostSymbol) -> Repair {
    let [successor] = &lost.successors[..] else {
        return Repair::Leave;
    };
    if level::is_ignored_in(lost.document, rule_for_symbol(lost), lost.line()) {
        return Repair::Leave;
    }
    let old = lost.token();
    let written = &lost.document.text().as_str()[lost.symbol_ref.span.clone()];
    let (Some(offset), Some(replacement)) = (
        written.find(&old),
        spell_symbol(&successor.path, &successor.symbol),
    ) else {
        return Repair::Hold(Obstacle::Unwritable);
    };
    let start = lost.symbol_ref.span.start + offset;
    let span = start..start + old.len();
    Repair::Make(vec![Edit { span, replacement }])
}

/// `path::symbol`, if that reads back, in a table's cell too.
fn spell_symbol(path: &str, symbol: &str) -> Option<String> {
    let spelled = format!("{path}::{symbol}");
    let reads_back = split_symbol_ref(&spelled)? == (path.to_owned(), symbol.to_owned());
    (reads_back && !path.contains(['|', '`'])).then_some(spelled)
}

/// Changes the plan so that citations of definitions are rewritten as `path::Symbol`.
pub fn prefer_symbols(model: &Model, plans: &mut [FileRepairs]) {
    for plan in plans.iter_mut() {
        let mut remaining = plan.file.citations.len();
        for index in 0..plan.decisions.len() {
            let Some(edit) = as_symbol(model, &plan.decisions[index]) else {
                continue;
            };
            let by_line = std::mem::replace(&mut plan.decisions[index].1, Repair::Make(vec![edit]));
            if count_after(model, plan.file, &plan.edits()) == Some(remaining - 1) {
                remaining -= 1;
                plan.by_name.push(index);
            } else {
                plan.decisions[index].1 = by_line;
            }
        }
    }
    hold_guarded_files(model, plans);
}

/// The edit that cites by name what is certainly a whole definition, or its first line.
fn as_symbol(model: &Model, (reference, repair): &Decision) -> Option<Edit> {
    let citation = reference.citation;
    let place = reference.tracked.intact_place()?;
    if reference.tracked.verdict == Verdict::Moved && !matches!(repair, Repair::Make(_)) {
        return None;
    }
    // Names are followed in documents only, and a continuation needs the path that it follows.
    let all = reference.file.citations.iter();
    let sharers = all.filter(|other| other.file.span == citation.file.span);
    if reference.file.doc.is_none() || citation.file.link.is_some() || sharers.count() > 1 {
        return None;
    }
    let numbers = citation.numbers.first()?;
    let span = citation.file.span.start..numbers.end.as_ref().unwrap_or(&numbers.start).end;
    let source = reference.file.text.as_str();
    let is_whole_code_span = source[..span.start].ends_with('`')
        && source[span.end..].starts_with('`')
        && !source.get(span.clone())?.contains(['`', ' ']);
    if citation.is_continuation || !is_whole_code_span {
        return None;
    }
    let mut path = &citation.file.path;
    if model.snapshot.files.matching(path) != [place.path.as_str()] {
        path = &place.path;
    }
    let replacement = spell_symbol(path, &symbol_for(model, place)?)?;
    Some(Edit { span, replacement })
}

impl FileRepairs<'_> {
    /// The edits of all the repairs that are to be made.
    pub fn edits(&self) -> Vec<Edit> {
        edits_of(&self.decisions)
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
        if reference.citation.is_quotation {
            continue;
        }
        if is_ignored(model, &reference) {
            decisions.push((reference, Repair::Leave));
        } else {
            decisions.push((reference, repair));
        }
    }
    FileRepairs {
        file,
        decisions,
        by_name: Vec::new(),
    }
}

fn is_ignored(model: &Model, reference: &Reference) -> bool {
    let Some(rule) = rule_for(reference.tracked.verdict) else {
        return false;
    };
    let file = reference.file;
    level::is_ignored(model, &file.path, Some(&file.text), rule, reference.line())
}

/// Holds back the repairs after which some citation in the file would no longer be read.
fn hold_unwritable(model: &Model, plan: &mut FileRepairs) {
    let edits = plan.edits();
    if edits.is_empty() || reads_back(model, plan.file, &edits) {
        return;
    }
    // A list of lines after one path is repaired as a whole, or not at all.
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
            for (_, repair) in group {
                if matches!(repair, Repair::Make(_)) {
                    *repair = Repair::Hold(Obstacle::Unwritable);
                }
            }
        }
    }
}

/// Whether the file has as many citations after these edits as it has now.
fn reads_back(model: &Model, file: &Citing, edits: &[Edit]) -> bool {
    count_after(model, file, edits) == Some(file.citations.len())
}

/// How many citations by line the file has after these edits.
fn count_after(model: &Model, file: &Citing, edits: &[Edit]) -> Option<usize> {
    let source = file.text.as_str();
    let count_them = || {
        let bytes = apply_edits(source.as_bytes(), &file.text, edits).ok_or(())?;
        let edited = Text::from_bytes(&bytes).ok_or(())?;
        Ok::<_, ()>(citations_in(&file.path, edited.as_str()).len())
    };
    let key = ("number of citations", &file.path, source, edits);
    model.snapshot.repo.cache.get(key, count_them).ok()
}

/// Holds back each repair that the checksum guard would stop. Each comes with its file's path.
pub fn hold_guarded<'a>(model: &Model, all: impl Iterator<Item = (&'a str, &'a mut Repair)>) {
    if !model.snapshot.is_work_tree {
        return;
    }
    let to_make: Vec<_> = all
        .filter(|(_, it)| matches!(it, Repair::Make(_)))
        .collect();
    let mut paths: Vec<&str> = to_make.iter().map(|(path, _)| *path).collect();
    paths.dedup();
    let held = checksum::holders_among(&model.snapshot, &model.code.may_hold_digests, &paths);
    for (path, repair) in to_make {
        if let Some(holder) = held.get(path) {
            *repair = Repair::Hold(Obstacle::ChecksumIn(holder.clone()));
        }
    }
}

fn hold_guarded_files(model: &Model, plans: &mut [FileRepairs]) {
    let decisions = plans.iter_mut().flat_map(|plan| &mut plan.decisions);
    hold_guarded(
        model,
        decisions.map(|(cited, repair)| (cited.file.path.as_str(), repair)),
    );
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
