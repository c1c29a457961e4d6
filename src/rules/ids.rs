//! IDs that are repeated, missing or in the wrong phase, and plans that disagree about them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Finding;
use crate::config::Rule;
use crate::model::{Criterion, Doc, DocSpan, Model, Phase, Problem};
use crate::spec::PhaseMention;
use crate::spec::ids::{self, Grammar, alias_of};
use crate::spec::{Claim, DocumentKind, Form};
use crate::text::words::nearest;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    for document in model.documents().filter(|it| it.is_asked_about()) {
        duplicates(document, findings);
    }
    let is_asked_about = |it: Criterion| it.document().is_asked_about();
    for phase in model
        .phases()
        .filter(|it| it.criteria().any(is_asked_about))
    {
        missing_ids(phase, findings);
        ids_of_other_phases(phase, findings);
        unplanned_criteria(phase, findings);
    }
    undeclared_requirements(model, findings);
    for problem in model.problems() {
        if let Problem::UnknownId { spot, id, roadmap } = problem {
            findings.push(unknown_id(spot, id, model.document(*roadmap)));
        }
    }
}

/// Criterion IDs and phase aliases that one document declares more than once.
fn duplicates(document: Doc, findings: &mut Vec<Finding>) {
    // Where tests can name a story, each story may have an `AC-1` of its own.
    let ids_restart = document.written().phase_mention() != PhaseMention::Nothing;
    let mut declarations: Vec<(&str, Option<usize>, &Range<usize>)> = Vec::new();
    for criterion in &document.written().criteria {
        if let Some(id) = &criterion.id {
            let is_local = ids_restart && alias_of(id).is_none();
            let story = if is_local { criterion.phase } else { None };
            declarations.push((id, story, &criterion.lead));
        }
    }
    for phase in &document.written().phases {
        declarations.push((&phase.alias, None, &phase.heading));
    }

    let mut first_spans = FxHashMap::default();
    for (name, story, span) in declarations {
        let first = *first_spans.entry((name, story)).or_insert(span);
        if first == span {
            continue;
        }
        let line = document.text().line_of(first.start);
        let message = format!("{name} is declared twice; the first is on line {line}");
        let mut finding = Finding::in_document(Rule::DuplicateId, document, span, message)
            .label("declared again here")
            .subject(name);
        finding.related = Some((first.clone(), "first declared here".to_owned()));
        findings.push(finding);
    }
}

fn undropped(phase: Phase<'_>) -> impl Iterator<Item = Criterion<'_>> {
    phase
        .criteria()
        .filter(|criterion| criterion.claim() != Claim::Dropped)
}

fn is_planned(criterion: Criterion) -> bool {
    !criterion.plan_items().is_empty()
}

fn missing_ids(phase: Phase, findings: &mut Vec<Finding>) {
    if phase.criteria().all(|criterion| criterion.id().is_none()) {
        return;
    }
    for criterion in undropped(phase) {
        let written = criterion.written();
        // A number that the document uses twice is no ID to us, and still looks like one.
        let is_numbered = ids::leading_name(&written.text, 0..written.text.len()).is_some();
        if criterion.id().is_none() && written.anchors.is_empty() && !is_numbered {
            let alias = phase.alias();
            let message = format!("this criterion has no ID, and others in phase {alias} do");
            findings.push(Finding::on(Rule::MissingId, criterion, message));
        }
    }
}

fn ids_of_other_phases(phase: Phase, findings: &mut Vec<Finding>) {
    // A tracker names its tasks, and a plain roadmap its headings, with no thought of IDs.
    if phase.heading().status.is_some() || phase.document().written().kind != DocumentKind::Roadmap
    {
        return;
    }
    for criterion in undropped(phase) {
        if criterion.written().form == Form::Checkbox
            && let Some(id) = criterion.id()
            && let Some(named) = alias_of(id)
            && names_another_phase(named, phase)
        {
            let alias = phase.alias();
            let message = format!("{id} names phase {named}, and stands in phase {alias}");
            findings.push(Finding::on(Rule::IdPhaseMismatch, criterion, message));
        }
    }
}

/// `named` is the middle of an ID, such as `AUTH` in `AC-AUTH-1`.
fn names_another_phase(named: &str, phase: Phase) -> bool {
    let number = phase.heading().number.as_str();
    for own in [phase.alias(), number, &format!("P{number}")] {
        let is_same = own
            .replace('-', "")
            .eq_ignore_ascii_case(&named.replace('-', ""));
        if is_same || named.starts_with(&format!("{own}-")) {
            return false;
        }
    }
    if phase.alias() != number && phase.alias().strip_prefix('M') != Some(number) {
        return true;
    }
    // In a phase with no alias, `AUTH` may be a topic. It is a slip only if a phase goes by it.
    let phases = &phase.document().written().phases;
    phases
        .iter()
        .any(|other| other.alias == named || format!("P{}", other.number) == named)
}

/// Criteria that a plan leaves out, though it answers others of their phase.
fn unplanned_criteria(phase: Phase, findings: &mut Vec<Finding>) {
    let Some(plan) = phase.plans().next() else {
        return;
    };
    if !phase.criteria().any(is_planned) {
        return;
    }
    for criterion in undropped(phase) {
        let Some(id) = criterion.id() else { continue };
        if !is_planned(criterion) && criterion.waiver().is_none() {
            let message = format!(
                "{} answers other criteria of phase {}, and omits {id}",
                plan.path(),
                phase.alias()
            );
            findings.push(Finding::on(Rule::UnplannedCriterion, criterion, message));
        }
    }
}

/// IDs that a phase lists as its requirements, and that are in no total since nothing declares them.
fn undeclared_requirements(model: &Model, findings: &mut Vec<Finding>) {
    let mut families = FxHashSet::default();
    let mut scopes = FxHashSet::default();
    for criterion in model.criteria() {
        if let Some(id) = criterion.id() {
            families.insert(ids::prefix_of(id));
            scopes.insert(criterion.document().written().scope.as_str());
        }
    }
    for phase in model.phases() {
        let document = phase.document();
        let written = document.written();
        if !document.is_checked() || written.kind == DocumentKind::Tasks {
            continue;
        }
        // Outside a tool's folder, an unknown family may be the tickets of a tracker.
        let lists_own_ids = !written.scope.is_empty() && scopes.contains(written.scope.as_str());
        let source = document.text().as_str();
        for id in &phase.heading().requirements {
            let prefix = ids::prefix_of(id);
            let is_ours = families.contains(prefix)
                || (lists_own_ids && ids::leading_name(id, 0..id.len()).is_some());
            if !is_ours || !model.with_id(id).is_empty() {
                continue;
            }
            let below = phase.heading().heading.start..source.len();
            let mentions = Grammar::new([prefix]).mentions(source, below).found;
            let Some(listed) = mentions.iter().find(|it| it.id == *id) else {
                continue;
            };
            if !listed.is_implied {
                let alias = phase.alias();
                let message = format!("phase {alias} lists {id}, which no document declares");
                let finding =
                    Finding::in_document(Rule::UnknownId, document, &listed.span, message);
                findings.push(finding.subject(id).lesser());
            }
        }
    }
}

fn unknown_id(spot: &DocSpan, id: &str, roadmap: Doc) -> Finding {
    let model = roadmap.model;
    let mut declared: Vec<Criterion> = roadmap.criteria().collect();
    // Of IDs equally near, one that the plan leaves unanswered is the likelier.
    declared.sort_by_cached_key(|&criterion| is_planned(criterion));

    let path = roadmap.path();
    let mut message = format!("the plan offers proof for {id}, which {path} does not declare");
    if let Some(nearest) = nearest(id, declared.into_iter().filter_map(Criterion::id)) {
        message += &format!("; the nearest is {nearest}");
    }
    Finding::at(Rule::UnknownId, model, spot, message)
        .subject(id)
        .about(roadmap)
}
