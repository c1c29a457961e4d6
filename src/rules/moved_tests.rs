//! Tells the findings on a broken proof where its tests went, and gives them their repair.

use std::collections::BTreeMap;

use super::finding::name;
use super::{Finding, is_worth_tracking, level};
use crate::config::Rule;
use crate::model::{DocId, DocSpan, Model, MovedProof, ProofKind};
use crate::text::words::count;
use crate::track::repair::Repair;

const MOST_MOVES_SHOWN: usize = 3;

/// The proofs whose tests have moved, by the document and the offset at which each is written.
#[derive(Default)]
pub struct Moves<'m>(BTreeMap<(DocId, usize), Vec<(MovedProof<'m>, Repair)>>);

impl<'m> Moves<'m> {
    pub fn find(model: &'m Model) -> Self {
        let mut moves = Self::default();
        let rules = [ProofKind::Command, ProofKind::Symbol, ProofKind::Name].map(rules_for);
        if is_worth_tracking(model, &rules.concat()) {
            for (moved, repair) in plan(model) {
                let place = (moved.spot.doc, moved.spot.span.start);
                moves.0.entry(place).or_default().push((moved, repair));
            }
        }
        moves
    }

    /// No other rule reports a test that was named in prose and then renamed.
    pub fn check(&self, model: &Model, findings: &mut Vec<Finding>) {
        for (moved, repair) in self.0.values().flatten() {
            if moved.kind == ProofKind::Name {
                let message = format!("the test that {} names was renamed", name(moved.criterion));
                let finding = Finding::at(Rule::MovedSymbol, model, &moved.spot, message);
                findings.push(explained(finding, moved, repair));
            }
        }
    }

    /// A finding on the proof at `spot`, with where its tests went if that is known.
    pub fn explain(&self, spot: &DocSpan, finding: Finding) -> Finding {
        let mut here = self
            .0
            .get(&(spot.doc, spot.span.start))
            .into_iter()
            .flatten();
        match here.rfind(|(moved, _)| rules_for(moved.kind).contains(&finding.rule)) {
            Some((moved, repair)) => explained(finding, moved, repair),
            None => finding,
        }
    }
}

pub fn rules_for(kind: ProofKind) -> &'static [Rule] {
    match kind {
        ProofKind::Command => &[Rule::EmptySelection, Rule::PartialSelection],
        ProofKind::Symbol => &[Rule::MissingSymbol],
        ProofKind::Name => &[Rule::MovedSymbol],
    }
}

/// The decision for each proof whose tests have moved. `check` and `fix` both follow it.
pub fn plan(model: &Model) -> Vec<(MovedProof<'_>, Repair)> {
    // Only the work tree is ever repaired, so an earlier revision is spared the search.
    if !model.snapshot.is_work_tree {
        return Vec::new();
    }
    let mut all = model.moved_proofs();
    all.retain(|moved| {
        model.document(moved.spot.doc).is_asked_about()
            || moved.criterion.document().is_asked_about()
    });

    let mut decisions = Vec::new();
    for moved in all {
        let document = model.document(moved.spot.doc);
        let line = document.text().line_of(moved.spot.span.start);
        let mut rules = rules_for(moved.kind).iter();
        let is_ignored = rules.any(|&rule| level::is_ignored_in(document, rule, line));
        let repair = match &moved.edit {
            Some(edit) if !is_ignored && document.is_asked_about() => {
                Repair::Make(vec![edit.clone()])
            }
            _ => Repair::Leave,
        };
        decisions.push((moved, repair));
    }
    let by_path = decisions
        .iter_mut()
        .map(|(moved, repair)| (model.document(moved.spot.doc).path(), repair));
    super::repairs::hold_guarded(model, by_path);
    decisions
}

fn explained(mut finding: Finding, moved: &MovedProof, repair: &Repair) -> Finding {
    finding = finding.note(format!("it held in {}", moved.held_in.short()));
    for each in moved.moves.iter().take(MOST_MOVES_SHOWN) {
        let (old, new) = (each.old.test.name(), each.new.test.name());
        finding = finding.note(format!("{old} is now {}::{new}", each.new.path));
    }
    if moved.moves.len() > MOST_MOVES_SHOWN {
        let rest = count(moved.moves.len() - MOST_MOVES_SHOWN, "more test");
        finding = finding.note(format!("{rest} moved too"));
    }
    finding
        .help("write it anew, so that it names the tests where they are")
        .repaired_by("roadmap fix", repair.clone())
}
