//! Dependencies between phases, their gates and the drawing of them, and between criteria.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::name;
use super::{Finding, needs_proof};
use crate::config::Rule;
use crate::model::{Criterion, Doc, Model, Phase, Problem, State};
use crate::text::words::{list, nearest};

/// The middle of a longer cycle is left out of its message.
const MOST_PHASES_SHOWN: usize = 40;
/// Bounds the search for a near name, which is made once for each unknown dependency.
const MOST_PHASES_COMPARED: usize = 2000;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    for phase in model.phases() {
        done_before_dependency(phase, findings);
    }
    for phases in model.cycles() {
        findings.push(cycle(&phases));
    }
    for criteria in model.circles_of_criteria() {
        findings.push(circle(&criteria));
    }
    for criterion in model.criteria() {
        if needs_proof(criterion) {
            unresolved_bases(criterion, findings);
        }
    }
    for problem in model.problems() {
        if let Problem::UnknownDependency { phase, name, span } = problem {
            findings.push(unknown_dependency(model.phase(*phase), name, span));
        }
    }
    for document in model.documents() {
        unproduced_gates(document, findings);
        diagram_drift(document, findings);
    }
}

fn on_heading(rule: Rule, phase: Phase, message: String) -> Finding {
    Finding::in_document(rule, phase.document(), &phase.heading().heading, message)
}

fn done_before_dependency(phase: Phase, findings: &mut Vec<Finding>) {
    if phase.state() != State::Done {
        return;
    }
    let awaited = phase.waits_for().into_iter();
    let unfinished: Vec<String> = awaited.map(|it| it.name_in(phase.document())).collect();
    if !unfinished.is_empty() {
        let alias = phase.alias();
        let others = list(unfinished, 5);
        let message = format!("{alias} is done, but depends on {others}, which is not");
        findings.push(on_heading(Rule::DoneBeforeDependency, phase, message).subject(alias));
    }
}

fn cycle(phases: &[Phase]) -> Finding {
    let document = phases[0].document();
    let mut aliases: Vec<String> = phases.iter().map(|it| it.name_in(document)).collect();
    if aliases.len() > MOST_PHASES_SHOWN {
        aliases.splice(MOST_PHASES_SHOWN / 2..aliases.len() - 2, ["…".to_owned()]);
    }
    let message = format!(
        "these phases each depend on the next: {}",
        aliases.join(" → ")
    );
    let mut dependencies = phases.iter().flat_map(|it| &it.heading().dependencies);
    let rule = if dependencies.any(|dependency| dependency.is_inferred) {
        Rule::UnclearDependency
    } else {
        Rule::DependencyCycle
    };
    on_heading(rule, phases[0], message)
}

fn circle(criteria: &[Criterion]) -> Finding {
    let names = list(criteria.iter().copied().map(name), 10);
    let message = match criteria {
        [_] => format!("{names} is proven by itself"),
        _ => format!("these criteria are proven by each other: {names}"),
    };
    Finding::on(Rule::DependencyCycle, criteria[0], message)
        .help("give one of them a proof of its own, in place of the ID after \"Proven by\"")
}

fn unresolved_bases(criterion: Criterion, findings: &mut Vec<Finding>) {
    let model = criterion.model;
    for base in &criterion.evidence().bases.unresolved {
        let message = format!(
            "{} rests on other criteria, and {}",
            name(criterion),
            base.problem()
        );
        // The ID may be another repository's. The audit still holds the criterion to be unmet.
        let finding = Finding::at(Rule::UnknownId, model, &base.spot, message).lesser();
        if base.matches > 1 {
            let help = format!("name the document too, as DOCUMENT#{}", base.name);
            findings.push(finding.help(help));
        } else {
            let others = model
                .criteria()
                .filter(|other| other.index != criterion.index);
            findings.push(finding.suggest(nearest(&base.name, others.filter_map(Criterion::id))));
        }
    }
}

fn unknown_dependency(phase: Phase, name: &str, span: &Range<usize>) -> Finding {
    let alias = phase.alias();
    let document = phase.document();
    let phases = document.written().phases.iter().take(MOST_PHASES_COMPARED);
    let others = phases.map(|it| it.alias.as_str()).filter(|&it| it != alias);
    let declared = document.written().gates.iter().map(|it| it.name.as_str());
    let known = others.chain(produced_gates(document)).chain(declared);

    let mut written = phase.heading().dependencies.iter();
    let rule = if written.any(|it| it.span == *span && it.is_inferred) {
        Rule::UnclearDependency
    } else {
        Rule::UnknownDependency
    };
    let message = format!("{alias} depends on {name}, and there is no such phase or gate");
    let mut finding = Finding::in_document(rule, document, span, message);
    let namesakes = document.model.find_phases(name);
    let paths: Vec<&str> = namesakes.iter().map(|it| it.document().path()).collect();
    let [first, _, ..] = paths[..] else {
        return finding.suggest(nearest(name, known));
    };
    finding.message = format!("{alias} depends on {name}, which several other documents have");
    finding
        .note(format!("it is in {}", list(&paths, 3)))
        .help(format!("name the document too, as in `{first}#{name}`"))
}

fn produced_gates(document: Doc<'_>) -> impl Iterator<Item = &str> {
    let phases = document.written().phases.iter();
    phases
        .flat_map(|it| &it.produces)
        .map(|it| it.name.as_str())
}

fn unproduced_gates(document: Doc, findings: &mut Vec<Finding>) {
    let produced: FxHashSet<&str> = produced_gates(document).collect();
    let mut reported = FxHashSet::default();
    for gate in &document.written().gates {
        if !produced.contains(gate.name.as_str()) && reported.insert(&gate.name) {
            let message = format!("no phase produces {}", gate.name);
            let rule = Rule::UnproducedGate;
            findings.push(Finding::in_document(rule, document, &gate.span, message));
        }
    }
}

/// Arrows in a document's drawing that its `Depends on` lines do not bear out.
fn diagram_drift(document: Doc, findings: &mut Vec<Finding>) {
    let model = document.model;
    let arrows = &document.written().arrows;
    if arrows.is_empty() {
        return;
    }
    let mut by_alias = FxHashMap::default();
    for phase in model.phases() {
        if phase.document().index == document.index {
            by_alias.insert(phase.alias(), phase.index);
        }
    }
    for arrow in arrows {
        if let Some(&from) = by_alias.get(arrow.from.as_str())
            && let Some(&to) = by_alias.get(arrow.to.as_str())
            && !model.graph.leads_to(from, to)
        {
            let message = format!(
                "the drawing has {} before {}, and `Depends on` does not",
                arrow.from, arrow.to
            );
            let rule = Rule::DiagramDrift;
            findings.push(Finding::in_document(rule, document, &arrow.span, message));
        }
    }
}
