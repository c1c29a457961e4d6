//! The graph as nodes and edges to draw.

mod layout;
mod source;
mod svg;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::mark::{Marks, PhaseMark};
use crate::model::standing::{Mark, standing};
use crate::model::{
    Blocker, Criterion, LinkedTest, Model, Phase, PhaseId, Roadmap, State, TaskTally,
};
use crate::proof::junit::Outcome;
use crate::text::words::{count, with_commas};

/// In a page, a graph of more shapes than this leaves out those that have no edge.
const MOST_WITH_LONE_SHAPES: usize = 24;

#[derive(Default, Serialize)]
pub struct Drawing<'m> {
    pub nodes: Vec<Shape<'m>>,
    pub edges: Vec<Arrow>,
}

/// A node as it is drawn.
#[derive(Serialize)]
pub struct Shape<'m> {
    id: String,
    kind: ShapeKind,
    doc: &'m str,
    /// The roadmap that it is drawn with, which may be made of several documents.
    #[serde(skip)]
    group: &'m str,
    name: String,
    title: String,
    /// The name of its state or standing. A test is "sound" or "weak".
    state: &'static str,
    /// What its colour says.
    mark: Mark,
    /// The marks of a phase's criteria.
    #[serde(skip)]
    marks: Marks,
    /// Its tasks, where they tell more than its marks.
    #[serde(skip)]
    tasks: Option<TaskTally>,
    /// Where a click on it leads, in a page.
    #[serde(skip)]
    anchor: Option<String>,
    /// The state in words, with progress.
    caption: String,
    critical: bool,
}

/// What a drawing uses that needs explaining.
#[derive(Default, Serialize)]
pub struct Legend {
    marks: BTreeSet<Mark>,
    tasks: bool,
    blocked: bool,
    critical: bool,
}

/// An edge, from the ID of the shape that is needed to that of the shape that needs it.
#[derive(Serialize)]
pub struct Arrow {
    from: String,
    to: String,
    critical: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum ShapeKind {
    Phase,
    PullRequest,
    Criterion,
    Test,
}

/// For the formats that carry their own colours.
#[derive(Clone, Copy)]
struct Colours {
    fill: &'static str,
    outline: &'static str,
}

impl Colours {
    fn of(mark: Mark) -> Self {
        const PLAIN: &str = "#f6f7f9";
        let (fill, outline) = match mark {
            Mark::Passed => ("#dff5e4", "#1a7f37"),           // green
            Mark::Tested => ("#dfeeff", "#0b62c4"),           // blue
            Mark::Waived => ("#f0e8ff", "#6e40c9"),           // violet
            Mark::Ticked => ("#fff3d1", "#8a5a00"),           // amber
            Mark::Failing => ("#ffe5e3", "#c22a2f"),          // red
            Mark::Unticked => (PLAIN, "#3d6f93"),             // pale blue
            Mark::Leftover => (PLAIN, "#8a5a00"),             // brown
            Mark::Open | Mark::Dropped => (PLAIN, "#59636e"), // grey
        };
        Self { fill, outline }
    }
}

fn phase_id(phase: Phase) -> String {
    format!("p{}", phase.index.index())
}

impl<'m> Drawing<'m> {
    /// The phases of every roadmap that was asked about, with the critical paths marked.
    pub fn of_roadmaps(model: &'m Model) -> Self {
        let roadmaps = model.roadmaps();
        let mut drawing = Self::default();
        let phases = roadmaps.iter().flat_map(|roadmap| &roadmap.phases);
        let mut drawn = phases.map(|phase| phase.index).collect();
        for (roadmap, critical_path) in roadmaps.iter().zip(model.critical_paths(&roadmaps)) {
            drawing.add_roadmap(roadmap, &critical_path, &mut drawn);
        }
        drawing
    }

    /// One roadmap, for a page that also lists its phases.
    pub(super) fn of_roadmap(
        roadmap: &Roadmap<'m>,
        critical_path: &[Phase],
        anchor_of: impl Fn(Phase) -> Option<String>,
    ) -> Self {
        let mut drawing = Self::default();
        let mut drawn = roadmap.phases.iter().map(|phase| phase.index).collect();
        drawing.add_roadmap(roadmap, critical_path, &mut drawn);
        let mut phases = BTreeMap::new();
        for index in drawn {
            let phase = roadmap.document.model.phase(index);
            phases.insert(phase_id(phase), phase);
        }
        for shape in &mut drawing.nodes {
            if let Some(&phase) = phases.get(&shape.id) {
                shape.name = phase.name();
                shape.anchor = anchor_of(phase);
            }
        }
        if drawing.nodes.len() > MOST_WITH_LONE_SHAPES && !drawing.edges.is_empty() {
            drawing.drop_lone_shapes();
        }
        drawing
    }

    /// Puts one shape in the place of some finished phases. A click on it leads to `anchor`.
    pub(super) fn fold(&mut self, phases: &[Phase<'m>], anchor: String) {
        let Some(&first) = phases.first() else {
            return;
        };
        let ids: BTreeSet<String> = phases.iter().map(|&it| phase_id(it)).collect();
        let marks = Marks::of(phases.iter().flat_map(|it| it.criteria()));
        let folded = Shape {
            name: format!("{} finished", with_commas(ids.len())),
            title: "Folded away".to_owned(),
            group: self.nodes.first().map_or("", |shape| shape.group),
            mark: Mark::Open,
            caption: count(marks.total(), "criterion"),
            marks,
            tasks: None,
            anchor: Some(anchor),
            ..Shape::phase(first, false)
        };
        let mut followers = BTreeSet::new();
        self.edges.retain_mut(|arrow| {
            if ids.contains(&arrow.to) {
                return false;
            }
            if !ids.contains(&arrow.from) {
                return true;
            }
            arrow.from.clone_from(&folded.id);
            followers.insert(arrow.to.clone())
        });
        self.nodes.retain(|shape| !ids.contains(&shape.id));
        self.nodes.insert(0, folded);
        self.drop_lone_shapes();
    }

    fn drop_lone_shapes(&mut self) {
        let ends = self.edges.iter().flat_map(|it| [&it.from, &it.to]);
        let joined: BTreeSet<&String> = ends.collect();
        self.nodes.retain(|shape| joined.contains(&shape.id));
    }

    pub(super) fn legend(&self) -> Legend {
        let mut legend = Legend::default();
        for shape in &self.nodes {
            legend.marks.insert(shape.mark);
            let counts = shape.marks.counts().iter();
            legend.marks.extend(counts.map(|it| it.mark));
            legend.tasks |= shape.tasks.is_some();
            legend.blocked |= shape.state == State::Blocked.name();
            legend.critical |= shape.critical;
        }
        legend
    }

    /// One phase, down to its criteria and their tests.
    pub fn of_phase(phase: Phase<'m>) -> Self {
        let doc = phase.document().path();
        let mut drawing = Self::default();
        drawing.nodes.push(Shape::phase(phase, false));
        // A test that proves several criteria is drawn once.
        let mut test_ids = BTreeMap::new();
        for criterion in phase.criteria() {
            let id = format!("c{}", criterion.index.index());
            drawing.nodes.push(Shape::criterion(&id, doc, criterion));
            drawing.connect(&id, &phase_id(phase), false);
            for linked in &criterion.evidence().tests {
                let key = (&linked.path, &linked.test.names);
                if !test_ids.contains_key(&key) {
                    let test_id = format!("t{}", test_ids.len());
                    drawing.nodes.push(Shape::test(&test_id, doc, linked));
                    test_ids.insert(key, test_id);
                }
                drawing.connect(&test_ids[&key], &id, false);
            }
        }
        drawing
    }

    /// `drawn` holds the phases that have a shape, or will get one with their own roadmap.
    fn add_roadmap(
        &mut self,
        roadmap: &Roadmap<'m>,
        critical_path: &[Phase],
        drawn: &mut BTreeSet<PhaseId>,
    ) {
        let first_shape = self.nodes.len();
        // Each critical phase, with the one after it. A path of one phase is not marked.
        let mut next_on_path: BTreeMap<PhaseId, Option<PhaseId>> = BTreeMap::new();
        for pair in critical_path.windows(2) {
            next_on_path.insert(pair[0].index, Some(pair[1].index));
            next_on_path.insert(pair[1].index, None);
        }
        let mut pull_requests = BTreeMap::new();
        let shape = |phase: Phase<'m>| Shape::phase(phase, next_on_path.contains_key(&phase.index));
        for &phase in &roadmap.phases {
            self.nodes.push(shape(phase));
            for needed in phase.depends_on() {
                if drawn.insert(needed.index) {
                    let mut outsider = shape(needed);
                    outsider.title = format!("in {}", needed.document().path());
                    self.nodes.push(outsider);
                }
                let critical = next_on_path.get(&needed.index) == Some(&Some(phase.index));
                self.connect(&phase_id(needed), &phase_id(phase), critical);
            }
            for &blocker in phase.blockers() {
                let document = roadmap.document.index.index();
                let id = format!("r{document}_{}", blocker.pull_request);
                self.connect(&id, &phase_id(phase), false);
                let shape = Shape::pull_request(&id, phase.document().path(), blocker);
                pull_requests.insert(blocker.pull_request, shape);
            }
        }
        self.nodes.extend(pull_requests.into_values());
        for shape in &mut self.nodes[first_shape..] {
            shape.group = roadmap.name();
        }
    }

    fn connect(&mut self, from: &str, to: &str, critical: bool) {
        self.edges.push(Arrow {
            from: from.to_owned(),
            to: to.to_owned(),
            critical,
        });
    }

    /// The shapes of each roadmap.
    fn groups(&self) -> Vec<&[Shape<'m>]> {
        self.nodes.chunk_by(|a, b| a.group == b.group).collect()
    }
}

impl<'m> Shape<'m> {
    /// One with no words and no colour.
    fn new(id: &str, kind: ShapeKind, doc: &'m str, state: &'static str) -> Self {
        Self {
            id: id.to_owned(),
            kind,
            doc,
            group: doc,
            name: String::new(),
            title: String::new(),
            state,
            mark: Mark::Open,
            marks: Marks::default(),
            tasks: None,
            anchor: None,
            caption: String::new(),
            critical: false,
        }
    }

    fn phase(phase: Phase<'m>, critical: bool) -> Self {
        let shown = PhaseMark::of(phase);
        let (doc, state) = (phase.document().path(), phase.state().name());
        Self {
            name: phase.alias().to_owned(),
            title: phase.heading().title.clone(),
            mark: shown.mark,
            marks: shown.marks,
            tasks: shown.tasks,
            caption: format!("{} · {}", shown.label, shown.progress),
            critical,
            ..Self::new(&phase_id(phase), ShapeKind::Phase, doc, state)
        }
    }

    fn pull_request(id: &str, doc: &'m str, blocker: Blocker) -> Self {
        let (state, caption) = if blocker.merged {
            (State::Done, "merged")
        } else {
            (State::Blocked, "not merged")
        };
        Self {
            name: format!("PR #{}", blocker.pull_request),
            title: "Outside blocker".to_owned(),
            caption: caption.to_owned(),
            ..Self::new(id, ShapeKind::PullRequest, doc, state.name())
        }
    }

    fn criterion(id: &str, doc: &'m str, criterion: Criterion) -> Self {
        let name = match criterion.id() {
            Some(name) => name.to_owned(),
            None => format!("line {}", criterion.line()),
        };
        let text = &criterion.written().text;
        let (claim, proof) = (criterion.claim().name(), criterion.proof().name());
        Self {
            name,
            title: text.replace(['`', '*'], "").replace("~~", ""),
            mark: Mark::of(criterion),
            caption: format!("{claim} · {proof}"),
            ..Self::new(id, ShapeKind::Criterion, doc, standing(criterion).name())
        }
    }

    fn test(id: &str, doc: &'m str, linked: &LinkedTest) -> Self {
        let state = linked.weakness().map_or("sound", |_| "weak");
        let mark = match (linked.result, linked.weakness()) {
            (Some(result), _) if result.is_bad() => Mark::Failing,
            (_, Some(_)) => Mark::Ticked,
            (Some(Outcome::Passed), None) => Mark::Passed,
            (_, None) => Mark::Tested,
        };
        Self {
            name: linked.test.own_name().to_owned(),
            title: linked.path.clone(),
            mark,
            caption: linked.result.map_or(state, Outcome::name).to_owned(),
            ..Self::new(id, ShapeKind::Test, doc, state)
        }
    }
}
