//! The repairs that `fix` makes, file by file, and the pins that must follow them.

use std::sync::Arc;

use crate::model::{Citing, Model, Reference};
use crate::review::rewrite::Rewrite;
use crate::rules::repairs;
use crate::spec::Citation;
use crate::track::repair::{Obstacle, Repair, RepairMode};
use crate::track::{Basis, Lock, Place, Verdict, citations_in};

#[derive(Default)]
pub struct Plan<'m> {
    pub files: Vec<FileFix<'m>>,
    /// Repairs that only `--unsafe` makes.
    pub uncertain: usize,
    /// Repairs that are right and cannot be made.
    pub blocked: Vec<(Reference<'m>, Obstacle)>,
    /// Citations that could not be checked for lack of history.
    pub unchecked: usize,
}

/// The repairs to one file.
pub struct FileFix<'m> {
    pub file: &'m Citing,
    pub rewrite: Rewrite,
    pub repaired: Vec<Reference<'m>>,
}

pub fn plan(model: &Model, mode: RepairMode) -> Plan<'_> {
    let mut plan = Plan::default();
    for decided in repairs::plan(model, mode) {
        let file = decided.file;
        let edits = decided.edits();
        let mut repaired = Vec::new();
        for (reference, repair) in decided.decisions {
            match repair {
                Repair::Make(_) => repaired.push(reference),
                Repair::Hold(Obstacle::Uncertain) => plan.uncertain += 1,
                Repair::Hold(obstacle) => plan.blocked.push((reference, obstacle)),
                Repair::Leave => {}
            }
        }
        if !repaired.is_empty() {
            let rewrite = Rewrite {
                path: file.path.clone(),
                text: Arc::clone(&file.text),
                edits,
            };
            plan.files.push(FileFix {
                file,
                rewrite,
                repaired,
            });
        }
    }
    for reference in model.live_references() {
        if reference.tracked.verdict == Verdict::Unknown && !reference.is_record {
            plan.unchecked += 1;
        }
    }
    plan
}

/// The lock as it must be once these files are written, or `None` if it can stay as it is.
pub fn lock_after(model: &Model, written: &[&FileFix]) -> Option<Lock> {
    let mut lock = model.lock().clone();
    for fix in written {
        move_pins(model, fix, &mut lock);
    }
    let is_needed = lock.exists() || lock.pins.values().any(|pins| !pins.is_empty());
    if is_needed && lock.pins != model.lock().pins {
        Some(lock)
    } else {
        None
    }
}

/// Moves the pins of the repaired citations to their new numbers.
fn move_pins(model: &Model, fix: &FileFix, lock: &mut Lock) {
    let path = &fix.file.path;
    let before = &fix.file.citations;
    let after = citations_in(path, fix.rewrite.edited().unwrap_or_default().as_str());
    let old_pins = model.lock().pins_for(path, before, &model.snapshot.files);
    let mut new_pins = Vec::new();
    for reference in &fix.repaired {
        let Some(index) = before
            .iter()
            .position(|old| std::ptr::eq(old, reference.citation))
        else {
            continue;
        };
        if let Some(old_pin) = old_pins[index] {
            lock.pins
                .entry(old_pin.doc.clone())
                .or_default()
                .retain(|pin| pin != old_pin);
        }
        let (Some(citation), Some(now)) = (after.get(index), &reference.tracked.now) else {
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
            new_pins.push(pin);
        }
    }
    lock.pins.entry(path.clone()).or_default().extend(new_pins);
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
