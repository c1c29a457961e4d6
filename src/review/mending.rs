//! The repairs that `fix` makes, file by file, and the pins that must follow them.

use std::sync::Arc;

use super::rewrite::Rewrite;
use crate::model::{Citing, Model, Reference};
use crate::rules;
use crate::spec::Citation;
use crate::text::{Edit, Text};
use crate::track::repair::{Obstacle, Repair, RepairMode};
use crate::track::seal::seals;
use crate::track::{Basis, Lock, citations_in};

pub struct Mending<'m> {
    pub file: &'m Citing,
    pub rewrite: Rewrite,
    pub repaired: Vec<Reference<'m>>,
    pub held: Vec<(Reference<'m>, Obstacle)>,
}

pub fn plan<'m>(model: &'m Model, mode: RepairMode) -> Vec<Mending<'m>> {
    let mut plans: Vec<Mending> = model
        .live_files()
        .map(|file| plan_file(model, file, mode))
        .filter(|plan| !plan.repaired.is_empty() || !plan.held.is_empty())
        .collect();
    let edited: Vec<&str> = plans
        .iter()
        .filter(|plan| !plan.repaired.is_empty())
        .map(|plan| plan.file.path.as_str())
        .collect();
    let seals = seals(model.snapshot, &edited);
    for plan in &mut plans {
        if let Some(sealer) = seals.get(plan.file.path.as_str()) {
            plan.rewrite.edits.clear();
            plan.held.extend(
                plan.repaired
                    .drain(..)
                    .map(|reference| (reference, Obstacle::SealedBy(sealer.clone()))),
            );
        }
    }
    plans
}

fn plan_file<'m>(model: &'m Model, file: &'m Citing, mode: RepairMode) -> Mending<'m> {
    let is_ignored = |reference: &Reference| {
        rules::rule_for(reference.tracked.verdict).is_some_and(|rule| match file.doc {
            Some(doc) => rules::is_ignored_in(model, doc, rule, reference.line()),
            None => rules::is_ignored_in_source(&file.text, rule, reference.line()),
        })
    };
    let mut plan = Mending {
        file,
        rewrite: Rewrite {
            path: file.path.clone(),
            text: Arc::clone(&file.text),
            edits: Vec::new(),
        },
        repaired: Vec::new(),
        held: Vec::new(),
    };
    let mut made = Vec::new();
    for (reference, repair) in model
        .repairs(file, mode)
        .into_iter()
        .filter(|(reference, _)| !is_ignored(reference))
    {
        match repair {
            Repair::Make(edits) => made.push((reference, edits)),
            Repair::Hold(obstacle) => plan.held.push((reference, obstacle)),
            Repair::Leave => {}
        }
    }
    // Almost always all of them read back together, and only otherwise is each list tried on its own.
    if !plan.try_to_make(&made) {
        for list in made.chunk_by(|(a, _), (b, _)| a.citation.file.span == b.citation.file.span) {
            if !plan.try_to_make(list) {
                plan.held.extend(
                    list.iter()
                        .map(|(reference, _)| (*reference, Obstacle::Unwritable)),
                );
            }
        }
    }
    plan
}

impl<'m> Mending<'m> {
    /// Takes on these repairs, provided that every citation in the file is still read afterwards.
    fn try_to_make(&mut self, repairs: &[(Reference<'m>, Vec<Edit>)]) -> bool {
        let before = self.rewrite.edits.len();
        self.rewrite
            .edits
            .extend(repairs.iter().flat_map(|(_, edits)| edits.iter().cloned()));
        let count = |text: Text| citations_in(&self.file.path, text.as_str()).len();
        let reads_back = repairs.is_empty()
            || self.rewrite.edited().map(count) == Some(self.file.citations.len());
        if reads_back {
            self.repaired
                .extend(repairs.iter().map(|(reference, _)| *reference));
        } else {
            self.rewrite.edits.truncate(before);
        }
        reads_back
    }

    /// Moves the pins of the repaired citations to their new numbers.
    ///
    /// Even with no lock, a repair is pinned if history would shift it again: one that rests on dates alone, or
    /// one that takes the number of a citation with the same words, which reads as the two changing places.
    pub fn update(&self, model: &Model, lock: &mut Lock) {
        let (path, old) = (&self.file.path, &self.file.citations);
        let new = citations_in(path, self.rewrite.edited().unwrap_or_default().as_str());
        let old_pins = model.lock.pins_for(path, old, &model.snapshot.files);
        let index_of = |reference: &Reference| {
            old.iter()
                .position(|citation| std::ptr::eq(citation, reference.citation))
        };
        let takes_a_twins_number = |new: &Citation| {
            old.iter()
                .any(|twin| twin.context == new.context && twin.identity() == new.identity())
        };
        let mut added = Vec::new();
        for (index, reference) in self
            .repaired
            .iter()
            .filter_map(|reference| Some((index_of(reference)?, reference)))
        {
            if let Some(pin) = old_pins[index] {
                lock.pins
                    .entry(pin.doc.clone())
                    .or_default()
                    .retain(|other| other != pin);
            }
            if let Some((citation, now)) = new
                .get(index)
                .zip(reference.tracked.now.as_ref())
                .filter(|(new, _)| {
                    lock.exists()
                        || reference.tracked.evidence == Some(Basis::Dates)
                        || takes_a_twins_number(new)
                })
            {
                added.extend(model.tracker().pin_at(
                    path,
                    citation,
                    &crate::track::Place {
                        path: now.path.clone(),
                        lines: citation.lines,
                    },
                ));
            }
        }
        lock.pins.entry(path.clone()).or_default().extend(added);
    }
}
