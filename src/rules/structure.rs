//! IDs, plans, dependencies and the drawing of them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Finding;
use crate::config::Rule;
use crate::model::{DocSpan, LooseEnd, Model, Phase, State};
use crate::spec::{Claim, Form, ids};
use crate::text::words::{list, nearest};

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    duplicates(model, findings);
    for phase in &model.phases {
        ids_in_phase(model, phase, findings);
        let unfinished: Vec<&str> = phase
            .depends_on
            .iter()
            .map(|&other| &model.phases[other])
            .filter(|other| other.state != State::Done)
            .map(|other| other.alias.as_str())
            .collect();
        if phase.state == State::Done && !unfinished.is_empty() {
            let message = format!(
                "{} is done, but depends on {}, which is not",
                phase.alias,
                list(unfinished, 5)
            );
            findings.push(
                on_heading(Rule::DoneBeforeDependency, model, phase, message).subject(&phase.alias),
            );
        }
    }
    for cycle in model.graph.cycles(model) {
        let mut names: Vec<&str> = cycle
            .iter()
            .map(|&phase| model.phases[phase].alias.as_str())
            .collect();
        if names.len() > 40 {
            names.splice(20..names.len() - 2, ["…"]);
        }
        findings.push(on_heading(
            Rule::DependencyCycle,
            model,
            &model.phases[cycle[0]],
            format!(
                "these phases each depend on the next: {}",
                names.join(" → ")
            ),
        ));
    }
    unresolved(model, findings);
    gates_and_drawings(model, findings);
}

fn on_heading(rule: Rule, model: &Model, phase: &Phase, message: String) -> Finding {
    Finding::at(
        rule,
        model,
        &DocSpan {
            doc: phase.doc,
            span: model.heading(phase).heading.clone(),
        },
        message,
    )
}

fn duplicates(model: &Model, findings: &mut Vec<Finding>) {
    for (doc, document) in model.documents.iter().enumerate() {
        let ids = document
            .criteria
            .iter()
            .filter_map(|criterion| Some((criterion.id.as_deref()?, &criterion.lead)));
        let mut first: FxHashMap<&str, &Range<usize>> = FxHashMap::default();
        for (name, span) in ids.chain(
            document
                .phases
                .iter()
                .map(|phase| (phase.alias.as_str(), &phase.heading)),
        ) {
            let earlier = *first.entry(name).or_insert(span);
            if earlier != span {
                let message = format!(
                    "{name} is declared twice; the first is on line {}",
                    document.text.line_of(earlier.start)
                );
                let finding = Finding::at(
                    Rule::DuplicateId,
                    model,
                    &DocSpan {
                        doc,
                        span: span.clone(),
                    },
                    message,
                )
                .label("declared again here")
                .subject(name);
                findings.push(Finding {
                    related: Some((earlier.clone(), "first declared here".to_owned())),
                    ..finding
                });
            }
        }
    }
}

fn ids_in_phase(model: &Model, phase: &Phase, findings: &mut Vec<Finding>) {
    let criteria = || phase.criteria.iter().map(|&index| &model.criteria[index]);
    let (has_ids, is_planned) = (
        criteria().any(|criterion| criterion.id.is_some()),
        criteria().any(|criterion| !criterion.evidence.plan_items.is_empty()),
    );
    let heading = model.heading(phase);
    for criterion in criteria().filter(|criterion| criterion.claim != Claim::Dropped) {
        let Some(id) = &criterion.id else {
            findings.extend(has_ids.then(|| {
                Finding::on(
                    Rule::MissingId,
                    model,
                    criterion,
                    format!(
                        "this criterion has no ID, and others in phase {} do",
                        phase.alias
                    ),
                )
            }));
            continue;
        };
        // In a phase with no alias, `AUTH` in an ID may be a topic. It is a slip only if another phase goes by it.
        let is_foreign = |named: &&str| {
            let is_own = [
                &phase.alias,
                &heading.number,
                &format!("P{}", heading.number),
            ]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(named) || named.starts_with(&format!("{own}-")));
            let names_another = || {
                model.documents[phase.doc]
                    .phases
                    .iter()
                    .any(|other| other.alias == *named || format!("P{}", other.number) == *named)
            };
            !is_own && (phase.alias != heading.number || names_another())
        };
        if let Some(named) = ids::alias_of(id)
            .filter(|_| model.written(criterion).form == Form::Checkbox)
            .filter(is_foreign)
        {
            findings.push(Finding::on(
                Rule::IdPhaseMismatch,
                model,
                criterion,
                format!(
                    "{id} names phase {named}, and stands in phase {}",
                    phase.alias
                ),
            ));
        }
        if let Some(&plan) = phase.plans.first().filter(|_| {
            is_planned && criterion.evidence.plan_items.is_empty() && criterion.waiver.is_none()
        }) {
            findings.push(Finding::on(
                Rule::UnplannedCriterion,
                model,
                criterion,
                format!(
                    "{} answers other criteria of phase {}, and omits {id}",
                    model.path(plan),
                    phase.alias
                ),
            ));
        }
    }
}

fn unresolved(model: &Model, findings: &mut Vec<Finding>) {
    for loose_end in &model.loose_ends {
        match loose_end {
            LooseEnd::UnknownDependency { phase, name, span } => {
                let (phase, document) = (
                    &model.phases[*phase],
                    &model.documents[model.phases[*phase].doc],
                );
                let gates = document
                    .phases
                    .iter()
                    .flat_map(|other| &other.produces)
                    .chain(&document.gates)
                    .map(|gate| gate.name.as_str());
                let known = document
                    .phases
                    .iter()
                    .take(2000)
                    .map(|other| other.alias.as_str())
                    .filter(|alias| *alias != phase.alias)
                    .chain(gates);
                let message = format!(
                    "{} depends on {name}, and there is no such phase or gate",
                    phase.alias
                );
                findings.push(
                    Finding::at(
                        Rule::UnknownDependency,
                        model,
                        &DocSpan {
                            doc: phase.doc,
                            span: span.clone(),
                        },
                        message,
                    )
                    .suggest(nearest(name, known)),
                );
            }
            LooseEnd::UnknownId { spot, id, roadmap } => {
                let mut known: Vec<_> = model
                    .criteria
                    .iter()
                    .filter(|criterion| criterion.doc == *roadmap)
                    .collect();
                // Of IDs equally near, one that the plan leaves unanswered is the likelier.
                known.sort_by_key(|criterion| !criterion.evidence.plan_items.is_empty());
                let message = format!(
                    "the plan offers proof for {id}, which {} does not declare",
                    model.path(*roadmap)
                );
                let suggestion = nearest(
                    id,
                    known.iter().filter_map(|criterion| criterion.id.as_deref()),
                );
                let message = suggestion.map_or(message.clone(), |nearest| {
                    format!("{message}; the nearest is {nearest}")
                });
                findings.push(
                    Finding::at(Rule::UnknownId, model, spot, message)
                        .subject(id)
                        .about(*roadmap),
                );
            }
            _ => {}
        }
    }
}

fn gates_and_drawings(model: &Model, findings: &mut Vec<Finding>) {
    for (doc, document) in model
        .documents
        .iter()
        .enumerate()
        .filter(|(_, document)| !document.gates.is_empty() || !document.arrows.is_empty())
    {
        let mut settled: FxHashSet<&str> = document
            .phases
            .iter()
            .flat_map(|phase| &phase.produces)
            .map(|gate| gate.name.as_str())
            .collect();
        for gate in document
            .gates
            .iter()
            .filter(|gate| settled.insert(&gate.name))
        {
            findings.push(Finding::at(
                Rule::UnproducedGate,
                model,
                &DocSpan {
                    doc,
                    span: gate.span.clone(),
                },
                format!("no phase produces {}", gate.name),
            ));
        }
        let by_alias: FxHashMap<&str, usize> = model
            .phases
            .iter()
            .enumerate()
            .filter(|(_, phase)| phase.doc == doc)
            .map(|(index, phase)| (phase.alias.as_str(), index))
            .collect();
        for arrow in &document.arrows {
            if let Some((&from, &to)) = by_alias
                .get(arrow.from.as_str())
                .zip(by_alias.get(arrow.to.as_str()))
                && !model.graph.leads_to(from, to)
            {
                let message = format!(
                    "the drawing has {} before {}, and `Depends on` does not",
                    arrow.from, arrow.to
                );
                findings.push(Finding::at(
                    Rule::DiagramDrift,
                    model,
                    &DocSpan {
                        doc,
                        span: arrow.span.clone(),
                    },
                    message,
                ));
            }
        }
    }
}
