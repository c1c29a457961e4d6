//! A roadmap as a page shows it, with its phases and criteria nested.

use serde::Serialize;

use super::anchors::Anchors;
use super::criteria::{PageCriterion, Suggested};
use super::work::{self, Stages};
use crate::model::standing::Mark;
use crate::model::{Criterion, Phase, Roadmap, Stage, State};
use crate::ops::trend;
use crate::report::graph::{Drawing, Legend};
use crate::report::json::view;
use crate::report::mark::{Marks, PhaseMark};
use crate::report::terminal::status;

/// Up to this many finished phases are shown among the others.
const MOST_UNFOLDED: usize = 3;

#[derive(Serialize)]
pub struct RoadmapSection<'m> {
    #[serde(flatten)]
    roadmap: view::Roadmap<'m>,
    anchor: String,
    /// Its path, or its folder if its phases are in several files.
    name: &'m str,
    /// The day on which it was first committed.
    added: Option<String>,
    finished: bool,
    /// That of its most active work, if it counts.
    stage: Option<Stage>,
    marks: Marks,
    /// How many of its criteria have a sound test, ticked or not.
    tested: usize,
    passed: usize,
    /// Whether its graph has an edge, without which it is not worth drawing.
    has_edges: bool,
    #[serde(flatten)]
    graph: Graph,
    /// The graph with one shape for all the folded phases, if that leaves it an edge.
    folded_graph: Option<Graph>,
    groups: Vec<PhaseGroup<'m>>,
}

#[derive(Default, Serialize)]
struct Graph {
    svg: String,
    mermaid: String,
    legend: Legend,
}

#[derive(Serialize)]
struct PhaseGroup<'m> {
    /// `None` for the criteria that are in no phase.
    phase: Option<view::Phase<'m>>,
    /// The phase's name, or the document's title if several have criteria outside the phases.
    name: Option<String>,
    doc: &'m str,
    stage: Option<Stage>,
    /// It is one of many finished phases, which are put away together.
    folded: bool,
    shown: Option<PhaseMark>,
    anchor: String,
    waits_for: Vec<Awaited>,
    criteria: Vec<PageCriterion<'m>>,
}

/// A phase or pull request that holds a phase up.
#[derive(Serialize)]
pub struct Awaited {
    name: String,
    anchor: Option<String>,
}

impl<'m> RoadmapSection<'m> {
    pub fn new(
        roadmap: &Roadmap<'m>,
        critical_path: &[Phase<'m>],
        stages: &Stages,
        anchors: &Anchors,
        suggested: &Suggested,
    ) -> Self {
        let anchor = anchors.of_roadmap(roadmap.document).unwrap_or_default();
        let mut finished = roadmap.phases.clone();
        finished.retain(|&it| can_be_folded(it));
        let has_fold = finished.len() > MOST_UNFOLDED && finished.len() < roadmap.phases.len();
        let mut groups = Vec::new();
        for &phase in &roadmap.phases {
            let criteria: Vec<Criterion> = phase.criteria().collect();
            groups.push(PhaseGroup {
                phase: Some(view::Phase::new(phase)),
                name: Some(phase.name()),
                doc: phase.document().path(),
                stage: Some(phase.stage()),
                folded: has_fold && can_be_folded(phase),
                shown: Some(PhaseMark::of(phase)),
                anchor: anchors.of_phase(phase).unwrap_or_default(),
                waits_for: awaited(phase, anchors),
                criteria: PageCriterion::all(&criteria, anchors, suggested),
            });
        }
        let mut in_no_phase = roadmap.criteria.clone();
        in_no_phase.retain(|criterion| criterion.phase().is_none());
        let by_document: Vec<&[Criterion]> = in_no_phase
            .chunk_by(|a, b| a.document().index == b.document().index)
            .collect();
        for &criteria in &by_document {
            let document = criteria[0].document();
            let mut group = PhaseGroup {
                phase: None,
                name: None,
                doc: document.path(),
                stage: stages.outside_phases(roadmap),
                folded: false,
                shown: None,
                anchor: format!("rest-of-{anchor}"),
                waits_for: Vec::new(),
                criteria: PageCriterion::all(criteria, anchors, suggested),
            };
            if by_document.len() > 1 {
                group.name = Some(document.written().title.clone());
                group.anchor = anchors.of_document(document).unwrap_or_default();
            }
            groups.push(group);
        }

        let view = view::Roadmap::new(roadmap, critical_path);
        let marks = Marks::of(roadmap.criteria.iter().copied());
        let passed = marks.count(Mark::Passed);
        let mut drawing = Drawing::of_roadmap(roadmap, critical_path, |it| anchors.of_phase(it));
        let (graph, has_edges) = (Graph::new(&drawing), !drawing.edges.is_empty());
        if has_fold {
            drawing.fold(&finished, format!("finished-{anchor}"));
        }
        Self {
            stage: stages.of(roadmap),
            folded_graph: (has_fold && !drawing.edges.is_empty()).then(|| Graph::new(&drawing)),
            anchor,
            name: roadmap.name(),
            added: work::added(roadmap).map(trend::date),
            finished: view.summary.met == view.summary.total,
            tested: passed + marks.with_a_test() + marks.count(Mark::Failing),
            passed,
            marks,
            roadmap: view,
            has_edges,
            graph,
            groups,
        }
    }
}

impl Graph {
    fn new(drawing: &Drawing) -> Self {
        if drawing.nodes.is_empty() {
            return Self::default();
        }
        Self {
            svg: drawing.svg(true),
            mermaid: drawing.mermaid(),
            legend: drawing.legend(),
        }
    }
}

fn can_be_folded(phase: Phase) -> bool {
    phase.state() == State::Done && phase.criteria().all(|it| Mark::of(it) != Mark::Failing)
}

pub fn awaited(phase: Phase, anchors: &Anchors) -> Vec<Awaited> {
    let mut awaited = Vec::new();
    for (name, other) in status::awaited(phase, ", which was not found") {
        let anchor = other.and_then(|it| anchors.of_phase(it));
        awaited.push(Awaited { name, anchor });
    }
    awaited
}
