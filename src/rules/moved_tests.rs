//! Tells the findings on a broken proof where its tests went, and gives them their repair.

use super::finding::name;
use super::{Finding, ignores};
use crate::config::Rule;
use crate::model::{Model, MovedProof, ProofKind, Question};
use crate::text::words::count;
use crate::track::repair::{Obstacle, Repair};
use crate::track::seal::seals;

const MOST_MOVES_SHOWN: usize = 3;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    if model.request.question == Question::Criteria {
        return;
    }
    for (moved, repair) in plan(model) {
        let document = model.document(moved.spot.doc);
        if moved.kind == ProofKind::Name {
            let message = format!("the test that {} names was renamed", name(moved.criterion));
            let finding = Finding::at(Rule::MovedSymbol, model, &moved.spot, message);
            findings.push(finding);
        }
        for finding in findings.iter_mut() {
            if rules_for(moved.kind).contains(&finding.rule)
                && finding.span.start == moved.spot.span.start
                && finding.path == document.path()
            {
                explain(finding, &moved, &repair);
            }
        }
    }
}

pub fn rules_for(kind: ProofKind) -> &'static [Rule] {
    match kind {
        ProofKind::Command => &[Rule::EmptySelection, Rule::PartialSelection],
        ProofKind::Pin => &[Rule::MissingSymbol],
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
    let mut paths: Vec<&str> = all
        .iter()
        .map(|it| model.document(it.spot.doc).path())
        .collect();
    paths.dedup();
    let sealers = seals(&model.snapshot, &paths);

    let mut decisions = Vec::new();
    for moved in all {
        let document = model.document(moved.spot.doc);
        let line = document.text().line_of(moved.spot.span.start);
        let mut rules = rules_for(moved.kind).iter();
        let is_ignored = rules.any(|&rule| ignores::in_document(document, rule, line));
        let repair = match (&moved.edit, sealers.get(document.path())) {
            _ if is_ignored || !document.is_asked_about() => Repair::Leave,
            (None, _) => Repair::Leave,
            (Some(_), Some(sealer)) => Repair::Hold(Obstacle::SealedBy(sealer.clone())),
            (Some(edit), None) => Repair::Make(vec![edit.clone()]),
        };
        decisions.push((moved, repair));
    }
    decisions
}

fn explain(finding: &mut Finding, moved: &MovedProof, repair: &Repair) {
    finding
        .notes
        .push(format!("it held in {}", moved.held_in.short()));
    for each in moved.moves.iter().take(MOST_MOVES_SHOWN) {
        let (old, new) = (each.old.test.name(), each.new.test.name());
        finding
            .notes
            .push(format!("{old} is now {}::{new}", each.new.path));
    }
    if moved.moves.len() > MOST_MOVES_SHOWN {
        let rest = count(moved.moves.len() - MOST_MOVES_SHOWN, "more test");
        finding.notes.push(format!("{rest} moved too"));
    }
    finding.help = match repair {
        Repair::Make(edits) => {
            finding.fix = edits.clone();
            "`roadmap fix` repairs this".to_owned()
        }
        Repair::Hold(obstacle) => format!("`roadmap fix` holds this back: {obstacle}"),
        Repair::Leave => "write it anew, so that it names the tests where they are".to_owned(),
    };
}
