//! The repairs that `fix` makes, file by file, and the pins that must follow them.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::{Rule, Scope};
use crate::edit::batch::Batch;
use crate::edit::rewrite::Rewrite;
use crate::model::{Doc, Model, Reference};
use crate::rules::baseline::Known;
use crate::rules::repairs::{self, FileRepairs};
use crate::rules::{self, Finding};
use crate::spec::Citation;
use crate::text::Edit;
use crate::track::repair::{Obstacle, Repair, RepairMode};
use crate::track::{Basis, LOCK_FILE, PinMoves, Place, Verdict, citations_in};

#[derive(Default)]
pub struct Plan<'m> {
    pub files: Vec<FileFix<'m>>,
    /// Repairs that only `--unsafe` makes.
    pub uncertain: usize,
    /// Repairs that are right and cannot be made.
    pub blocked: Vec<Blocked>,
    /// Citations that could not be checked for lack of history.
    pub unchecked: usize,
}

pub struct Blocked {
    pub path: String,
    pub line: u32,
    pub token: String,
    pub obstacle: Obstacle,
    /// What `check` reports in its place; `None` where the citation is right as it stands.
    finding: Option<Finding>,
}

/// The repairs to one file.
pub struct FileFix<'m> {
    pub rewrite: Rewrite,
    pub repaired: Vec<Repaired>,
    /// Each repaired citation by line, and what it is afterwards unless it became a name.
    renumbered: Vec<(Reference<'m>, Option<Citation>)>,
}

/// One citation, before and after its repair.
pub struct Repaired {
    pub line: u32,
    pub old: String,
    pub new: String,
    pub support: Support,
    /// The first line of code at the new place, for a citation by line.
    pub code: Option<String>,
}

/// What speaks for the place that a repair writes.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Support {
    /// A name or a quotation in the sentence is there.
    Confirmed,
    /// History leads there, which is wrong if the number was wrong when it was written.
    Followed,
    /// It is the best place for a changed or suspect citation.
    Uncertain,
}

impl<'m> Plan<'m> {
    /// Whether `check` would report any of the repairs that cannot be made.
    pub fn leaves_new_findings(&self, model: &Model) -> Result<bool> {
        let blocked = self.blocked.iter();
        let mut findings: Vec<_> = blocked.filter_map(|it| it.finding.clone()).collect();
        if !findings.is_empty() {
            Known::read(&model.snapshot.repo)?.subtract(&mut findings, &model.snapshot.files);
        }
        Ok(!findings.is_empty())
    }

    fn add_file(&mut self, decided: &FileRepairs<'m>) {
        let file = decided.file;
        let mut fix = FileFix::new(Rewrite::new(&file.path, &file.text, decided.edits()));
        let mut after = Vec::new();
        if !fix.rewrite.edits.is_empty() {
            after = citations_in(
                &file.path,
                fix.rewrite.edited().unwrap_or_default().as_str(),
            );
        }
        let mut named_so_far = 0;
        for (index, (reference, repair)) in decided.decisions.iter().enumerate() {
            match repair {
                Repair::Make(edits) if decided.by_name.contains(&index) => {
                    named_so_far += 1;
                    fix.record(*reference, replacements(edits), None);
                }
                Repair::Make(_) => {
                    if let Some(new) =
                        position(reference).and_then(|at| after.get(at - named_so_far))
                    {
                        fix.record(*reference, spelled(reference, new), Some(new.clone()));
                    }
                }
                Repair::Hold(Obstacle::Uncertain) => self.uncertain += 1,
                Repair::Hold(obstacle) => self.block(reference, obstacle),
                Repair::Leave => {}
            }
        }
        if !fix.repaired.is_empty() {
            self.files.push(fix);
        }
    }

    fn block(&mut self, reference: &Reference, obstacle: &Obstacle) {
        let path = &reference.file.path;
        let rule = rules::rule_for(reference.tracked.verdict);
        self.blocked.push(Blocked {
            path: path.clone(),
            line: reference.line(),
            token: reference.token(),
            obstacle: obstacle.clone(),
            finding: rule.map(|rule| Finding::on_path(rule, path, reference.citation.token())),
        });
    }

    /// Adds the repair of something that names code and has no line number.
    fn add_name(
        &mut self,
        document: Doc,
        line: u32,
        old: String,
        repair: Repair,
        finding: Finding,
    ) {
        let path = document.path();
        match repair {
            Repair::Make(edits) => {
                let known = self.files.iter().position(|fix| fix.rewrite.path == path);
                if known.is_none() {
                    let rewrite = Rewrite::new(path, document.text(), Vec::new());
                    self.files.push(FileFix::new(rewrite));
                }
                let index = known.unwrap_or(self.files.len() - 1);
                let fix = &mut self.files[index];
                let new = replacements(&edits).trim_matches('`').to_owned();
                fix.repaired.push(Repaired {
                    line,
                    old,
                    new,
                    support: Support::Confirmed,
                    code: None,
                });
                fix.rewrite.edits.extend(edits);
            }
            Repair::Hold(obstacle) => self.blocked.push(Blocked {
                path: path.to_owned(),
                line,
                token: old,
                obstacle,
                finding: Some(finding),
            }),
            Repair::Leave => {}
        }
    }
}

impl<'m> FileFix<'m> {
    fn new(rewrite: Rewrite) -> Self {
        Self {
            rewrite,
            repaired: Vec::new(),
            renumbered: Vec::new(),
        }
    }

    fn record(&mut self, reference: Reference<'m>, new: String, citation: Option<Citation>) {
        let tracked = reference.tracked;
        let support = match tracked.intact_place() {
            Some(_) if tracked.is_confirmed() => Support::Confirmed,
            Some(_) => Support::Followed,
            None => Support::Uncertain,
        };
        self.repaired.push(Repaired {
            support,
            code: tracked.is.clone(),
            line: reference.line(),
            old: reference.token(),
            new,
        });
        self.renumbered.push((reference, citation));
    }
}

fn replacements(edits: &[Edit]) -> String {
    edits.iter().map(|edit| edit.replacement.as_str()).collect()
}

/// The index of a citation among those of its file.
fn position(reference: &Reference) -> Option<usize> {
    let mut all = reference.file.citations.iter();
    all.position(|other| std::ptr::eq(other, reference.citation))
}

/// A citation as it reads after its repair. A continuation shows its path only if that changed.
fn spelled(old: &Reference, new: &Citation) -> String {
    let path = match old.written_path() {
        _ if old.tracked.needs_new_path => &new.file.path,
        Some(path) => path,
        None => "",
    };
    format!("{path}:{}", new.lines)
}

pub fn plan(model: &Model, mode: RepairMode) -> Plan<'_> {
    gather(model, &repairs::plan(model, mode))
}

/// As [`plan`], by a command's options. `to_symbols` makes `path::Symbol` of citations of definitions.
pub fn plan_as_asked(model: &Model, takes_risks: bool, to_symbols: bool) -> Plan<'_> {
    let mode = if takes_risks {
        RepairMode::Unsafe
    } else {
        RepairMode::Safe
    };
    let mut decided = repairs::plan(model, mode);
    if to_symbols {
        repairs::prefer_symbols(model, &mut decided);
    }
    gather(model, &decided)
}

/// The repair of each citation by line that starts in a span of a file, to be made by itself.
pub fn each_at<'m>(
    model: &'m Model,
    path: &str,
    span: &Range<usize>,
    mode: RepairMode,
) -> Vec<FileFix<'m>> {
    by_line(&repairs::plan_each_at(model, path, span, mode)).files
}

/// As [`each_at`], for the citations that can become `path::Symbol`.
pub fn each_to_symbol_at<'m>(
    model: &'m Model,
    path: &str,
    span: &Range<usize>,
) -> Vec<FileFix<'m>> {
    let mut decided = repairs::plan_each_at(model, path, span, RepairMode::Safe);
    repairs::prefer_symbols(model, &mut decided);
    decided.retain(|each| !each.by_name.is_empty());
    by_line(&decided).files
}

fn by_line<'m>(decided: &[FileRepairs<'m>]) -> Plan<'m> {
    let mut plan = Plan::default();
    for each in decided {
        plan.add_file(each);
    }
    plan
}

fn gather<'m>(model: &'m Model, decided: &[FileRepairs<'m>]) -> Plan<'m> {
    let mut plan = by_line(decided);
    for (lost, repair) in repairs::plan_symbols(model) {
        let finding = Finding::on_path(Rule::MovedSymbol, lost.document.path(), lost.token());
        plan.add_name(lost.document, lost.line(), lost.token(), repair, finding);
    }
    for (moved, repair) in rules::moved_tests::plan(model) {
        let document = model.document(moved.spot.doc);
        let written = document.text().as_str()[moved.spot.span.clone()].trim_matches('`');
        let rule = rules::moved_tests::rules_for(moved.kind)[0];
        let subject = format!("{} {written}", moved.criterion.label());
        let finding = Finding::on_path(rule, document.path(), subject);
        let line = document.text().line_of(moved.spot.span.start);
        plan.add_name(document, line, written.to_owned(), repair, finding);
    }
    for reference in model.live_references() {
        if reference.tracked.verdict == Verdict::Unknown && reference.record.is_none() {
            plan.unchecked += 1;
        }
    }
    plan
}

/// What became of a plan.
#[derive(Default)]
pub struct Applied<'p> {
    pub written: Vec<&'p FileFix<'p>>,
    /// Why each of the other files was left alone.
    pub errors: Vec<anyhow::Error>,
    pub lock_updated: bool,
}

/// Writes the repairs and the pins that follow them. If it is stopped, the next run finishes it.
pub fn write<'p>(model: &Model, plan: &'p Plan) -> Result<Applied<'p>> {
    let mut changes = Vec::new();
    for fix in &plan.files {
        changes.push((&fix.rewrite, pin_moves(model, fix)));
    }
    let rewrites = plan.files.iter().map(|fix| &fix.rewrite);
    if rewrites.clone().any(|it| Scope::is_markdown(&it.path)) {
        crate::ops::read_edits(model, rewrites)?.accept()?;
    }
    let mut written = Batch::with_pins(&model.snapshot, changes).write(model.lock())?;
    let mut applied = Applied {
        lock_updated: written.lock_updated,
        ..Applied::default()
    };
    for fix in &plan.files {
        match written.errors.remove(fix.rewrite.path.as_str()) {
            None => applied.written.push(fix),
            Some(error) => applied.errors.push(error),
        }
    }
    Ok(applied)
}

/// The edits that the lock needs along with these repairs, for an editor to apply.
pub fn lock_rewrite(model: &Model, fixes: &[&FileFix]) -> Option<Rewrite> {
    let moves: Vec<PinMoves> = fixes.iter().map(|fix| pin_moves(model, fix)).collect();
    let (text, edits) = model.lock().moved(&moves)?.edits()?;
    Some(Rewrite::new(LOCK_FILE, &Arc::new(text), edits))
}

/// How the pins of the repaired citations move to their new numbers.
fn pin_moves(model: &Model, fix: &FileFix) -> PinMoves {
    let mut moves = PinMoves::default();
    let Some((first, _)) = fix.renumbered.first() else {
        return moves;
    };
    let lock = model.lock();
    let path = &first.file.path;
    let old_pins = lock.pins_for(path, &first.file.citations, &model.snapshot.files);
    for (reference, after) in &fix.renumbered {
        let Some(index) = position(reference) else {
            continue;
        };
        if let Some(old_pin) = old_pins[index] {
            moves.removed.push(old_pin.clone());
        }
        let (Some(citation), Some(now)) = (after, &reference.tracked.now) else {
            continue;
        };
        if !lock.exists() && !would_shift_again(reference, citation) {
            continue;
        }
        let place = Place {
            path: now.path.clone(),
            lines: citation.lines,
        };
        if let Some(pin) = model.tracker().pin_at(path, citation, &place) {
            moves.added.push(pin);
        }
    }
    moves
}

/// Whether history would misread a repair, so that it needs a pin even where there is no lock.
///
/// That is so if it rests on dates alone. It is also so if it takes the old number of another
/// citation with the same words around it, which reads as the two having changed places.
fn would_shift_again(reference: &Reference, repaired: &Citation) -> bool {
    let is_twin =
        |old: &Citation| old.context == repaired.context && old.identity() == repaired.identity();
    reference.tracked.evidence == Some(Basis::Dates) || reference.file.citations.iter().any(is_twin)
}
