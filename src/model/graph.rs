//! The graph of phases, gates, blockers, criteria and evidence. Each edge runs from what is needed to what needs it.
//!
//! Nothing here recurses, since a chain of phases can be as long as a document.

use std::collections::{BTreeSet, VecDeque};

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Model, State};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Phase(usize),
    /// A gate, by the document that needs it and its name.
    Gate(usize, String),
    PullRequest(u32),
    Criterion(usize),
    File(String),
}

#[derive(Default)]
pub struct Graph {
    graph: DiGraph<Node, ()>,
    indices: FxHashMap<Node, NodeIndex>,
    /// The phases in an order in which each comes after what it needs, grouped where they form a cycle.
    groups: Vec<Vec<usize>>,
}

impl Graph {
    pub(super) fn new(model: &Model) -> Self {
        let mut graph = Self::default();
        for phase in 0..model.phases.len() {
            graph.node(Node::Phase(phase));
        }
        for (index, phase) in model.phases.iter().enumerate() {
            for &other in &phase.depends_on {
                let produces = |gate: &&String| {
                    model
                        .heading(&model.phases[other])
                        .produces
                        .iter()
                        .any(|produced| produced.name == **gate)
                };
                match phase.gates.iter().find(produces) {
                    Some(gate) => {
                        graph.connect(Node::Phase(other), Node::Gate(phase.doc, gate.clone()));
                        graph.connect(Node::Gate(phase.doc, gate.clone()), Node::Phase(index));
                    }
                    None => graph.connect(Node::Phase(other), Node::Phase(index)),
                }
            }
            phase.blockers.iter().for_each(|blocker| {
                graph.connect(Node::PullRequest(blocker.pull_request), Node::Phase(index))
            });
        }
        let phases_of = |group: Vec<NodeIndex>| {
            group
                .into_iter()
                .filter_map(|node| graph.phase_at(node))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect::<Vec<_>>()
        };
        graph.groups = kosaraju_scc(&graph.graph)
            .into_iter()
            .rev()
            .map(phases_of)
            .filter(|group| !group.is_empty())
            .collect();
        for (index, criterion) in model.criteria.iter().enumerate() {
            criterion
                .phase
                .into_iter()
                .for_each(|phase| graph.connect(Node::Criterion(index), Node::Phase(phase)));
            let evidence = &criterion.evidence;
            let mutated = model
                .written(criterion)
                .offer
                .mutations
                .iter()
                .flat_map(|mutation| &mutation.hunks)
                .flat_map(|hunk| model.snapshot.files.matching(&hunk.path));
            let files = evidence
                .tests
                .iter()
                .map(|linked| linked.path.as_str())
                .chain(evidence.sources.iter().map(|source| source.path.as_str()))
                .chain(mutated);
            files.collect::<BTreeSet<_>>().into_iter().for_each(|path| {
                graph.connect(Node::File(path.to_owned()), Node::Criterion(index))
            });
        }
        graph
    }

    fn node(&mut self, node: Node) -> NodeIndex {
        *self
            .indices
            .entry(node)
            .or_insert_with_key(|node| self.graph.add_node(node.clone()))
    }

    fn connect(&mut self, needed: Node, needing: Node) {
        let (from, to) = (self.node(needed), self.node(needing));
        self.graph.add_edge(from, to, ());
    }

    fn phase_at(&self, node: NodeIndex) -> Option<usize> {
        if let Node::Phase(phase) = self.graph[node] {
            Some(phase)
        } else {
            None
        }
    }

    /// The phases, each after those that it depends on.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flatten().copied()
    }

    /// The given nodes, and all that needs them, however indirectly.
    pub fn downstream(&self, starts: impl IntoIterator<Item = Node>) -> Vec<&Node> {
        let mut search = Dfs::empty(&self.graph);
        search.stack.extend(
            starts
                .into_iter()
                .filter_map(|node| self.indices.get(&node)),
        );
        std::iter::from_fn(|| search.next(&self.graph))
            .map(|node| &self.graph[node])
            .collect()
    }

    /// Whether `to` depends on `from`, directly or through other phases.
    pub fn leads_to(&self, from: usize, to: usize) -> bool {
        self.way(NodeIndex::new(from), NodeIndex::new(to), Outgoing)
            .is_some()
    }

    /// The shortest way of at least one edge, as the phases after `from`.
    fn way(
        &self,
        from: NodeIndex,
        to: NodeIndex,
        direction: petgraph::Direction,
    ) -> Option<Vec<usize>> {
        let (mut came_from, mut queue) = (FxHashMap::default(), VecDeque::from([from]));
        while !came_from.contains_key(&to) {
            let node = queue.pop_front()?;
            for next in self.graph.neighbors_directed(node, direction) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
        }
        let backwards = std::iter::successors(Some(to), |node| {
            came_from
                .get(node)
                .copied()
                .filter(|&previous| previous != from)
        });
        let mut way: Vec<usize> = backwards.filter_map(|node| self.phase_at(node)).collect();
        way.reverse();
        Some(way)
    }

    /// One cycle of each tangle, as phases that each depend on the next. The first is repeated at the end.
    pub fn cycles(&self, model: &Model) -> Vec<Vec<usize>> {
        let tangles = self.groups.iter().filter(|group| {
            group.len() > 1 || model.phases[group[0]].depends_on.contains(&group[0])
        });
        tangles
            .filter_map(|group| {
                Some(
                    [
                        vec![group[0]],
                        self.way(NodeIndex::new(group[0]), NodeIndex::new(group[0]), Incoming)?,
                    ]
                    .concat(),
                )
            })
            .collect()
    }

    /// For each of the given sets of phases, its longest chain that is not done; ties go to more open criteria.
    pub fn critical_paths(&self, model: &Model, sets: &[&[usize]]) -> Vec<Vec<usize>> {
        let mut best: Vec<((usize, usize), Option<usize>)> =
            vec![((0, 0), None); model.phases.len()];
        for index in self
            .order()
            .filter(|&index| model.phases[index].state != State::Done)
        {
            let phase = &model.phases[index];
            let previous = phase
                .depends_on
                .iter()
                .copied()
                .filter(|&other| best[other].0.0 > 0)
                .max_by_key(|&other| (best[other].0, std::cmp::Reverse(other)));
            let (length, work) = previous.map_or((0, 0), |other| best[other].0);
            best[index] = (
                (
                    length + 1,
                    work + phase
                        .criteria
                        .iter()
                        .filter(|&&criterion| !model.criteria[criterion].is_done)
                        .count(),
                ),
                previous,
            );
        }
        let path = |set: &&[usize]| {
            let members: FxHashSet<usize> = set.iter().copied().collect();
            let last = set
                .iter()
                .copied()
                .filter(|&index| best[index].0.0 > 0)
                .max_by_key(|&index| (best[index].0, std::cmp::Reverse(index)));
            let mut path: Vec<usize> = std::iter::successors(last, |&index| best[index].1)
                .take_while(|index| members.contains(index))
                .collect();
            path.reverse();
            path
        };
        sets.iter().map(path).collect()
    }
}
