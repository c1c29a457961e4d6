//! The model as plain data. These fields are the JSON output and the template context, so they are a contract.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::config::{Rule, Severity, Waiver};
use crate::model::{self, Blocker, Model, Proof, Reference, State, Via};
use crate::proof::junit::Outcome;
use crate::review::audit::{self, Standing, Tally};
use crate::rules;
use crate::spec::{Claim, Kind};
use crate::track::{Basis, Verdict};

#[derive(Serialize)]
pub struct Status<'m> {
    pub summary: Tally,
    pub roadmaps: Vec<Roadmap<'m>>,
    pub phases: Vec<Phase<'m>>,
    pub criteria: Vec<Criterion<'m>>,
    pub documents: Vec<Document<'m>>,
}

#[derive(Serialize)]
pub struct Document<'m> {
    pub path: &'m str,
    pub kind: Kind,
    pub frozen: bool,
}

#[derive(Serialize)]
pub struct Roadmap<'m> {
    pub doc: &'m str,
    pub title: &'m str,
    pub kind: Kind,
    pub frozen: bool,
    pub summary: Tally,
    /// The phases that can start now.
    pub ready: Vec<&'m str>,
    pub critical_path: Vec<&'m str>,
}

#[derive(Serialize)]
pub struct Phase<'m> {
    pub doc: &'m str,
    pub id: &'m str,
    pub title: &'m str,
    pub line: u32,
    pub depends_on: Vec<&'m str>,
    pub state: State,
    pub blockers: &'m [Blocker],
    pub frozen: bool,
    pub summary: Tally,
}

#[derive(Serialize)]
pub struct Criterion<'m> {
    pub doc: &'m str,
    pub id: Option<&'m str>,
    pub phase: Option<&'m str>,
    pub line: u32,
    pub text: &'m str,
    pub claim: Claim,
    pub proof: Proof,
    pub standing: Standing,
    pub reason: String,
    pub frozen: bool,
    pub tests: Vec<Test<'m>>,
    pub sources: Vec<Source<'m>>,
    pub commands: Vec<&'m str>,
    pub gaps: Vec<&'m str>,
    pub blockers: &'m [Blocker],
    pub waiver: Option<&'m Waiver>,
}

#[derive(Serialize)]
pub struct Test<'m> {
    pub path: &'m str,
    pub name: String,
    pub line: u32,
    pub via: &'m BTreeSet<Via>,
    pub weakness: Option<&'static str>,
    pub result: Option<Outcome>,
}

#[derive(Serialize)]
pub struct Source<'m> {
    pub path: &'m str,
    pub line: u32,
}

#[derive(Serialize)]
pub struct Ref<'m> {
    pub doc: &'m str,
    pub line: u32,
    pub frozen: bool,
    pub verdict: Verdict,
    pub cited: Span<'m>,
    pub now: Option<Span<'m>>,
    pub evidence: Option<Basis>,
    /// The commit whose version the author saw.
    pub commit: Option<String>,
    pub was: Option<&'m str>,
    pub is: Option<&'m str>,
    pub candidates: &'m [String],
}

#[derive(Serialize)]
pub struct Span<'m> {
    pub path: Option<&'m str>,
    pub start: u32,
    pub end: u32,
}

#[derive(Serialize)]
pub struct Finding<'f> {
    pub rule: Rule,
    pub severity: Severity,
    pub path: &'f str,
    pub line: u32,
    pub column: u32,
    pub message: &'f str,
    pub notes: &'f [String],
    pub help: &'f str,
    pub fixable: bool,
}

impl<'m> Status<'m> {
    pub fn new(model: &'m Model) -> Self {
        let roadmaps = model.roadmaps();
        let asked = |part: fn(&model::Roadmap) -> &Vec<usize>| {
            roadmaps
                .iter()
                .flat_map(part)
                .copied()
                .collect::<BTreeSet<_>>()
        };
        let read = model.documents.iter().enumerate().filter(|(_, document)| {
            document.kind != Kind::Prose && model.request.covers(&document.path)
        });
        Self {
            summary: Tally::of(model, &audit::in_scope(model)),
            roadmaps: roadmaps
                .iter()
                .zip(critical_paths(model, &roadmaps))
                .map(|(roadmap, path)| Roadmap::new(model, roadmap, &path))
                .collect(),
            phases: asked(|roadmap| &roadmap.phases)
                .into_iter()
                .map(|index| Phase::new(model, index))
                .collect(),
            criteria: asked(|roadmap| &roadmap.criteria)
                .into_iter()
                .map(|index| Criterion::new(model, index))
                .collect(),
            documents: read
                .map(|(doc, document)| Document {
                    path: &document.path,
                    kind: document.kind,
                    frozen: model.is_frozen(doc),
                })
                .collect(),
        }
    }
}

pub fn critical_paths(model: &Model, roadmaps: &[model::Roadmap]) -> Vec<Vec<usize>> {
    model.graph.critical_paths(
        model,
        &roadmaps
            .iter()
            .map(|roadmap| roadmap.phases.as_slice())
            .collect::<Vec<_>>(),
    )
}

pub fn aliases<'m, 'i>(
    model: &'m Model,
    phases: impl IntoIterator<Item = &'i usize>,
) -> Vec<&'m str> {
    phases
        .into_iter()
        .map(|&index| model.phases[index].alias.as_str())
        .collect()
}

impl<'m> Roadmap<'m> {
    pub fn new(model: &'m Model, roadmap: &model::Roadmap, critical_path: &[usize]) -> Self {
        let document = &model.documents[roadmap.doc];
        Self {
            doc: &document.path,
            title: if document.title.is_empty() {
                &document.path
            } else {
                &document.title
            },
            kind: document.kind,
            frozen: !model.counts(roadmap.doc),
            summary: Tally::of(model, &roadmap.criteria),
            ready: aliases(
                model,
                roadmap
                    .phases
                    .iter()
                    .filter(|&&index| model.phases[index].state == State::Ready),
            ),
            critical_path: aliases(model, critical_path),
        }
    }
}

impl<'m> Phase<'m> {
    pub fn new(model: &'m Model, index: usize) -> Self {
        let phase = &model.phases[index];
        Self {
            doc: model.path(phase.doc),
            id: &phase.alias,
            title: &model.heading(phase).title,
            line: phase.line,
            depends_on: aliases(model, &phase.depends_on),
            state: phase.state,
            blockers: &phase.blockers,
            frozen: model.is_frozen(phase.doc),
            summary: Tally::of(model, &phase.criteria),
        }
    }
}

impl<'m> Criterion<'m> {
    pub fn new(model: &'m Model, index: usize) -> Self {
        let (criterion, evidence) = (&model.criteria[index], &model.criteria[index].evidence);
        let test = |linked: &'m model::LinkedTest| Test {
            path: &linked.path,
            name: linked.test.name(),
            line: linked.test.line,
            via: &linked.via,
            weakness: linked.weakness(),
            result: linked.result,
        };
        Self {
            doc: model.path(criterion.doc),
            id: criterion.id.as_deref(),
            phase: criterion
                .phase
                .map(|phase| model.phases[phase].alias.as_str()),
            line: criterion.line,
            text: &model.written(criterion).text,
            claim: criterion.claim,
            proof: criterion.proof,
            standing: audit::standing(model, criterion),
            reason: criterion.reason(model.results.is_some()),
            frozen: model.is_frozen(criterion.doc),
            tests: evidence.tests.iter().map(test).collect(),
            sources: evidence
                .sources
                .iter()
                .map(|source| Source {
                    path: &source.path,
                    line: source.line,
                })
                .collect(),
            commands: evidence
                .commands
                .iter()
                .map(|offered| offered.command.text.as_str())
                .collect(),
            gaps: evidence.gaps.iter().map(|(_, gap)| gap.as_str()).collect(),
            blockers: &criterion.blockers,
            waiver: criterion
                .waiver
                .map(|index| &model.config.settings.waivers[index]),
        }
    }
}

impl<'m> Ref<'m> {
    pub fn new(reference: Reference<'m>) -> Self {
        let (tracked, lines) = (reference.tracked, reference.citation.lines);
        Self {
            doc: &reference.file.path,
            line: reference.line(),
            frozen: reference.file.is_frozen,
            verdict: tracked.verdict,
            cited: Span {
                path: reference.written_path(),
                start: lines.start,
                end: lines.end,
            },
            now: tracked.now.as_ref().map(|now| Span {
                path: Some(&now.path),
                start: now.lines.start,
                end: now.lines.end,
            }),
            evidence: tracked.evidence,
            commit: tracked
                .source
                .as_ref()
                .and_then(|source| source.commit)
                .map(|commit| commit.to_string()),
            was: tracked.was.as_deref(),
            is: tracked.is.as_deref(),
            candidates: &tracked.candidates,
        }
    }
}

impl<'f> Finding<'f> {
    pub fn new(finding: &'f rules::Finding) -> Self {
        Self {
            rule: finding.rule,
            severity: finding.severity,
            path: &finding.path,
            line: finding.position.line,
            column: finding.position.column,
            message: &finding.message,
            notes: &finding.notes,
            help: &finding.help,
            fixable: !finding.fix.is_empty(),
        }
    }
}
