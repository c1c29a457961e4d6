//! The model as plain data. These fields are the JSON output and the template context, so they are
//! a contract.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::config::{Rule, Severity, Waiver};
use crate::model::standing::{self, Standing, Tally};
use crate::model::{
    self, Blocker, LinkedTest, Model, Proof, Reference, Source, State, TaskTally, Via,
};
use crate::ops::omissions::Omissions;
use crate::ops::show::Found;
use crate::proof::junit::Outcome;
use crate::rules;
use crate::spec::{Claim, DocumentKind};
use crate::track::{Basis, Verdict};

#[derive(Serialize, JsonSchema)]
pub struct Status<'m> {
    pub summary: Tally,
    pub roadmaps: Vec<Roadmap<'m>>,
    pub phases: Vec<Phase<'m>>,
    pub criteria: Vec<Criterion<'m>>,
    pub documents: Vec<Document<'m>>,
    /// The records that have citations, prose among them.
    pub records: Vec<Document<'m>>,
    #[serde(flatten)]
    pub omissions: Omissions<'m>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shown<'m> {
    Criterion(Criterion<'m>),
    Phase(Phase<'m>),
}

#[derive(Serialize, JsonSchema)]
pub struct Document<'m> {
    pub path: &'m str,
    pub kind: &'static str,
    pub frozen: bool,
    #[schemars(with = "Option<String>")]
    pub record: Option<&'m model::Reason>,
}

#[derive(Serialize, JsonSchema)]
pub struct Roadmap<'m> {
    pub doc: &'m str,
    pub title: &'m str,
    pub kind: &'static str,
    pub frozen: bool,
    pub summary: Tally,
    pub tasks: TaskTally,
    /// The phases that can start now.
    pub ready: Vec<&'m str>,
    pub critical_path: Vec<&'m str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Phase<'m> {
    pub doc: &'m str,
    pub id: &'m str,
    pub title: &'m str,
    pub milestone: Option<&'m str>,
    pub line: u32,
    pub depends_on: Vec<&'m str>,
    /// The document of each phase in `depends_on`.
    pub depends_on_docs: Vec<&'m str>,
    pub state: State,
    /// Why it seems finished, if nobody ticked it and it does.
    pub looks_done: Option<String>,
    /// Whether nothing says how far it has come. Its state then follows from its dependencies alone.
    pub unmarked: bool,
    pub tasks: TaskTally,
    pub blockers: &'m [Blocker],
    pub frozen: bool,
    pub summary: Tally,
}

#[derive(Serialize, JsonSchema)]
pub struct Criterion<'m> {
    pub doc: &'m str,
    pub id: Option<&'m str>,
    pub phase: Option<&'m str>,
    pub line: u32,
    pub text: &'m str,
    pub claim: Claim,
    /// The task list that gives it its claim, and the tasks there that cite it.
    pub task_list: Option<&'m str>,
    pub tasks: Vec<model::Task<'m>>,
    pub proof: Proof,
    pub standing: Standing,
    pub reason: String,
    pub frozen: bool,
    pub tests: Vec<Test<'m>>,
    pub sources: Vec<Source>,
    pub commands: Vec<&'m str>,
    /// The criteria that its "Proven by" names.
    pub rests_on: Vec<String>,
    pub gaps: Vec<&'m str>,
    pub blockers: &'m [Blocker],
    pub waiver: Option<&'m Waiver>,
}

#[derive(Serialize, JsonSchema)]
pub struct Test<'m> {
    pub path: &'m str,
    pub name: String,
    pub line: u32,
    pub via: &'m BTreeSet<Via>,
    pub weakness: Option<&'static str>,
    pub result: Option<Outcome>,
}

#[derive(Clone, Serialize)]
pub struct Ref<'m> {
    pub doc: &'m str,
    pub line: u32,
    pub frozen: bool,
    pub record: Option<&'m model::Reason>,
    pub verdict: Verdict,
    pub cited: Span<'m>,
    pub now: Option<Span<'m>>,
    pub evidence: Option<Basis>,
    /// For a moved one, whether a name or a quotation is at its new place.
    pub confirmed: Option<bool>,
    /// The commit whose version the author saw.
    pub commit: Option<String>,
    pub was: Option<&'m str>,
    pub is: Option<&'m str>,
    pub candidates: &'m [String],
}

#[derive(Clone, Serialize)]
pub struct Span<'m> {
    pub path: Option<&'m str>,
    pub start: u32,
    pub end: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding<'f> {
    #[schemars(with = "String")]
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

impl<'m> Shown<'m> {
    pub fn new(found: Found<'m>) -> Self {
        match found {
            Found::Criterion(criterion) => Self::Criterion(Criterion::new(criterion)),
            Found::Phase(phase) => Self::Phase(Phase::new(phase)),
        }
    }
}

impl<'m> Document<'m> {
    fn new(document: model::Doc<'m>) -> Self {
        Self {
            path: document.path(),
            kind: document.written().kind.name(),
            frozen: document.lifecycle() != model::Lifecycle::Live,
            record: document.lifecycle().reason(),
        }
    }
}

impl<'m> Status<'m> {
    pub fn new(model: &'m Model) -> Self {
        let roadmaps = model.roadmaps();
        let mut views = Vec::new();
        let mut phases: Vec<model::Phase> = Vec::new();
        let mut criteria: Vec<model::Criterion> = Vec::new();
        for (roadmap, critical_path) in roadmaps.iter().zip(model.critical_paths(&roadmaps)) {
            views.push(Roadmap::new(roadmap, &critical_path));
            phases.extend(&roadmap.phases);
            criteria.extend(&roadmap.criteria);
        }
        // The documents of two roadmaps can interleave, and these lists follow the documents.
        phases.sort_by_key(|phase| phase.index);
        criteria.sort_by_key(|criterion| criterion.index);

        let mut documents = Vec::new();
        for document in model.documents() {
            if document.written().kind != DocumentKind::Prose && document.is_asked_about() {
                documents.push(Document::new(document));
            }
        }
        Self {
            summary: Tally::of(standing::in_scope(model)),
            roadmaps: views,
            phases: phases.into_iter().map(Phase::new).collect(),
            criteria: Criterion::all(&criteria),
            documents,
            records: model.citing_records().map(Document::new).collect(),
            omissions: Omissions::of(model),
        }
    }
}

pub fn aliases<'m>(phases: impl IntoIterator<Item = model::Phase<'m>>) -> Vec<&'m str> {
    phases.into_iter().map(model::Phase::alias).collect()
}

impl<'m> Roadmap<'m> {
    pub fn new(roadmap: &model::Roadmap<'m>, critical_path: &[model::Phase<'m>]) -> Self {
        let document = roadmap.document.written();
        Self {
            doc: &document.path,
            // The title of one task or change is not that of the folder that holds them all.
            title: if document.title.is_empty() || roadmap.name() != document.path {
                roadmap.name()
            } else {
                &document.title
            },
            kind: document.kind.name(),
            frozen: !roadmap.document.counts(),
            summary: roadmap.tally(),
            tasks: roadmap.tasks(),
            ready: aliases(roadmap.phases.iter().copied().filter(|it| it.can_start())),
            critical_path: aliases(critical_path.iter().copied()),
        }
    }
}

impl<'m> Phase<'m> {
    pub fn new(phase: model::Phase<'m>) -> Self {
        Self {
            doc: phase.document().path(),
            id: phase.alias(),
            title: &phase.heading().title,
            milestone: phase.heading().milestone.as_deref(),
            line: phase.line(),
            depends_on: aliases(phase.depends_on()),
            depends_on_docs: phase.depends_on().map(|it| it.document().path()).collect(),
            state: phase.state(),
            looks_done: phase.looks_done(),
            unmarked: phase.is_unmarked(),
            tasks: phase.tasks(),
            blockers: phase.blockers(),
            frozen: phase.document().is_closed(),
            summary: Tally::of(phase.criteria()),
        }
    }
}

impl<'m> Criterion<'m> {
    pub fn new(criterion: model::Criterion<'m>) -> Self {
        Self::with_sources(criterion, criterion.sources())
    }

    /// Quicker than making them one by one, since their sources are found in parallel.
    pub fn all(criteria: &[model::Criterion<'m>]) -> Vec<Self> {
        let Some(first) = criteria.first() else {
            return Vec::new();
        };
        let with_sources = criteria.iter().zip(first.model.sources_of(criteria));
        with_sources
            .map(|(&criterion, sources)| Self::with_sources(criterion, sources))
            .collect()
    }

    fn with_sources(criterion: model::Criterion<'m>, sources: Vec<Source>) -> Self {
        let evidence = criterion.evidence();
        Self {
            doc: criterion.document().path(),
            id: criterion.id(),
            phase: criterion.phase().map(model::Phase::alias),
            line: criterion.line(),
            text: &criterion.written().text,
            claim: criterion.claim(),
            task_list: criterion.task_list().map(model::Doc::path),
            tasks: criterion.tasks(),
            proof: criterion.proof(),
            standing: standing::standing(criterion),
            reason: criterion.reason(),
            frozen: criterion.document().is_closed(),
            tests: criterion
                .tests_by_relevance()
                .into_iter()
                .map(Test::new)
                .collect(),
            sources,
            commands: evidence
                .commands
                .iter()
                .map(|it| it.command.text.as_str())
                .collect(),
            rests_on: criterion
                .rests_on()
                .map(model::Criterion::unique_label)
                .collect(),
            gaps: evidence.gaps.iter().map(|gap| gap.name.as_str()).collect(),
            blockers: criterion.blockers(),
            waiver: criterion.waiver(),
        }
    }
}

impl<'m> Test<'m> {
    fn new(linked: &'m LinkedTest) -> Self {
        Self {
            path: &linked.path,
            name: linked.test.name(),
            line: linked.test.line,
            via: &linked.via,
            weakness: linked.weakness(),
            result: linked.result,
        }
    }
}

impl<'m> Ref<'m> {
    pub fn new(reference: Reference<'m>) -> Self {
        let tracked = reference.tracked;
        let lines = reference.citation.lines;
        let now = tracked.now.as_ref().map(|now| Span {
            path: Some(&now.path),
            start: now.lines.start,
            end: now.lines.end,
        });
        let commit = tracked.source.as_ref().and_then(|source| source.commit);
        Self {
            doc: &reference.file.path,
            line: reference.line(),
            frozen: reference.is_frozen(),
            record: reference.record,
            verdict: tracked.verdict,
            cited: Span {
                path: reference.written_path(),
                start: lines.start,
                end: lines.end,
            },
            now,
            evidence: tracked.evidence,
            confirmed: (tracked.verdict == Verdict::Moved).then(|| tracked.is_confirmed()),
            commit: commit.map(|commit| commit.to_string()),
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
