//! The graph of phases, gates, pull requests, criteria and files. Each edge runs from what is
//! needed to what needs it.
//!
//! Nothing here recurses, since a chain of phases can be as long as a document.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, VecDeque};
use std::iter::successors;

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::FxHashMap;

use super::{
    Criterion, CriterionId, DocId, Links, Model, Phase, PhaseId, Roadmap, State, Structure,
};
use crate::repo::FileIndex;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Phase(PhaseId),
    /// A gate, by the document that needs it and its name.
    Gate(DocId, String),
    PullRequest(u32),
    Criterion(CriterionId),
    File(String),
}

#[derive(Default)]
pub struct Graph {
    graph: DiGraph<Node, ()>,
    indices: FxHashMap<Node, NodeIndex>,
    /// The phases, each after those that it needs. Phases that form a cycle share a group.
    groups: Vec<Vec<PhaseId>>,
}

/// The longest chain of unfinished phases that ends in some phase.
#[derive(Clone, Copy, Default)]
struct Chain {
    length: usize,
    open_criteria: usize,
    previous: Option<PhaseId>,
}

impl Graph {
    /// Without criteria and files, which most commands do not need.
    pub(super) fn new(structure: &Structure) -> Self {
        let catalog = &structure.catalog;
        let mut graph = Self::default();
        for phase in catalog.phases.indices() {
            graph.node(Node::Phase(phase));
        }
        for phase in catalog.phases.indices() {
            graph.connect_needs(structure, phase);
        }
        graph.groups = graph.phases_in_order();
        graph
    }

    fn with_evidence(structure: &Structure, links: &Links, files: &FileIndex) -> Self {
        let catalog = &structure.catalog;
        let mut graph = Self::new(structure);
        for (criterion, entry) in catalog.criteria.iter_enumerated() {
            if let Some(phase) = entry.phase {
                graph.connect(Node::Criterion(criterion), Node::Phase(phase));
            }
            let evidence = &links.evidence[criterion];
            for &base in &evidence.bases.criteria {
                graph.connect(Node::Criterion(base), Node::Criterion(criterion));
            }
            let mut paths: BTreeSet<&str> = BTreeSet::new();
            paths.extend(evidence.texts.iter().map(|text| text.path.as_str()));
            paths.extend(evidence.tests.iter().map(|linked| linked.path.as_str()));
            paths.extend(evidence.sources.iter().map(|source| source.path.as_str()));
            for mutation in &catalog.written(criterion).offer.mutations {
                for hunk in &mutation.hunks {
                    paths.extend(files.matching(&hunk.path));
                }
            }
            for path in paths {
                graph.connect(Node::File(path.to_owned()), Node::Criterion(criterion));
            }
        }
        graph
    }

    fn connect_needs(&mut self, structure: &Structure, phase: PhaseId) {
        let catalog = &structure.catalog;
        let needs = &structure.needs[phase];
        for &other in &needs.phases {
            let produced = &catalog.heading(other).produces;
            let mut gates = needs.gates.iter();
            match gates.find(|gate| produced.iter().any(|it| it.name == **gate)) {
                Some(name) => {
                    let gate = Node::Gate(catalog.phases[phase].doc, name.clone());
                    self.connect(Node::Phase(other), gate.clone());
                    self.connect(gate, Node::Phase(phase));
                }
                None => self.connect(Node::Phase(other), Node::Phase(phase)),
            }
        }
        for blocker in &structure.blockers.phases[phase] {
            self.connect(Node::PullRequest(blocker.pull_request), Node::Phase(phase));
        }
    }

    fn phases_in_order(&self) -> Vec<Vec<PhaseId>> {
        let mut groups = Vec::new();
        for component in kosaraju_scc(&self.graph).into_iter().rev() {
            let mut phases = Vec::from_iter(component.iter().filter_map(|&it| self.phase_at(it)));
            phases.sort();
            if !phases.is_empty() {
                groups.push(phases);
            }
        }
        groups
    }

    fn node(&mut self, node: Node) -> NodeIndex {
        *self
            .indices
            .entry(node)
            .or_insert_with_key(|node| self.graph.add_node(node.clone()))
    }

    fn connect(&mut self, needed: Node, needing: Node) {
        let from = self.node(needed);
        let to = self.node(needing);
        self.graph.add_edge(from, to, ());
    }

    fn phase_at(&self, node: NodeIndex) -> Option<PhaseId> {
        match self.graph[node] {
            Node::Phase(phase) => Some(phase),
            _ => None,
        }
    }

    /// The phases, each after those that it depends on.
    pub fn order(&self) -> impl Iterator<Item = PhaseId> {
        self.groups.iter().flatten().copied()
    }

    /// The given nodes, and all that needs them, however indirectly.
    pub fn downstream(&self, starts: impl IntoIterator<Item = Node>) -> Vec<&Node> {
        let mut search = Dfs::empty(&self.graph);
        for node in starts {
            search.stack.extend(self.indices.get(&node));
        }
        let mut reached = Vec::new();
        while let Some(node) = search.next(&self.graph) {
            reached.push(&self.graph[node]);
        }
        reached
    }

    /// Whether `to` depends on `from`, directly or through other phases.
    pub fn leads_to(&self, from: PhaseId, to: PhaseId) -> bool {
        self.shortest_way(from, to, Outgoing).is_some()
    }

    /// The shortest way of at least one edge, as the phases after `from`.
    fn shortest_way(&self, from: PhaseId, to: PhaseId, along: Direction) -> Option<Vec<PhaseId>> {
        let from = self.indices[&Node::Phase(from)];
        let to = self.indices[&Node::Phase(to)];
        let mut came_from = FxHashMap::default();
        let mut queue = VecDeque::from([from]);
        while !came_from.contains_key(&to) {
            let node = queue.pop_front()?;
            for next in self.graph.neighbors_directed(node, along) {
                if let Entry::Vacant(unseen) = came_from.entry(next) {
                    unseen.insert(node);
                    queue.push_back(next);
                }
            }
        }
        let back = successors(Some(to), |it| Some(came_from[it]).filter(|&it| it != from));
        let mut way: Vec<PhaseId> = back.filter_map(|node| self.phase_at(node)).collect();
        way.reverse();
        Some(way)
    }
}

impl Model {
    /// The graph with each criterion, and the files of its evidence.
    pub fn graph_with_evidence(&self) -> &Graph {
        self.graph_with_evidence.get_or_init(|| {
            Graph::with_evidence(&self.structure, &self.links, &self.snapshot.files)
        })
    }

    /// One cycle from each group of phases that depend on each other. Each phase depends on the
    /// next, and the first is repeated at the end.
    pub fn cycles(&self) -> Vec<Vec<Phase<'_>>> {
        let mut cycles = Vec::new();
        for group in &self.graph.groups {
            let first = self.phase(group[0]);
            let needs_itself = first.depends_on().any(|other| other.index == first.index);
            if (group.len() > 1 || needs_itself)
                && let Some(way) = self.graph.shortest_way(first.index, first.index, Incoming)
            {
                let mut cycle = vec![first];
                cycle.extend(way.into_iter().map(|phase| self.phase(phase)));
                cycles.push(cycle);
            }
        }
        cycles
    }

    /// Each group of criteria that rest on each other, in the order of the documents.
    pub fn circles_of_criteria(&self) -> Vec<Vec<Criterion<'_>>> {
        let mut circles = Vec::new();
        for group in &self.links.resting {
            if self.links.evidence[group[0]].bases.is_circular {
                circles.push(group.iter().map(|&index| self.criterion(index)).collect());
            }
        }
        circles
    }

    /// For each roadmap, its longest chain of phases that are not done. Of two as long, it is the
    /// one with more open criteria. It may begin in another roadmap.
    pub fn critical_paths(&self, roadmaps: &[Roadmap]) -> Vec<Vec<Phase<'_>>> {
        let mut chains: FxHashMap<PhaseId, Chain> = FxHashMap::default();
        for phase in self.graph.order().map(|index| self.phase(index)) {
            if phase.state() == State::Done {
                continue;
            }
            let previous = end_of_longest(&chains, phase.waits_for().into_iter());
            let before = previous.map(|other| chains[&other]).unwrap_or_default();
            let open = phase.criteria().filter(|it| !it.is_done()).count();
            let chain = Chain {
                length: before.length + 1,
                open_criteria: before.open_criteria + open,
                previous,
            };
            chains.insert(phase.index, chain);
        }

        let mut paths = Vec::new();
        for roadmap in roadmaps {
            let end = end_of_longest(&chains, roadmap.phases.iter().copied());
            let back = successors(end, |phase| chains[phase].previous);
            let mut path: Vec<Phase> = back.map(|phase| self.phase(phase)).collect();
            path.reverse();
            paths.push(path);
        }
        paths
    }
}

/// The phase in which the longest chain ends. A tie goes to the earlier phase.
fn end_of_longest<'m>(
    chains: &FxHashMap<PhaseId, Chain>,
    phases: impl Iterator<Item = Phase<'m>>,
) -> Option<PhaseId> {
    let unfinished = phases
        .map(|phase| phase.index)
        .filter(|phase| chains.contains_key(phase));
    unfinished.max_by_key(|phase| {
        let chain = chains[phase];
        (chain.length, chain.open_criteria, Reverse(*phase))
    })
}
