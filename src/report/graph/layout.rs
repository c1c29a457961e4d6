//! Lays out a graph in columns, left to right, with few crossings and no edge through a node.

use std::collections::VecDeque;

/// Long edges are routed through a free slot in each column, up to this many slots in all.
const MOST_WAYPOINTS: usize = 20_000;
/// How many times the columns are sorted from left to right and back.
const SWEEPS: usize = 4;
/// The height of a waypoint's slot, as a part of a node's.
const WAYPOINT_HEIGHT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Slot {
    pub column: usize,
    /// The distance of its middle from the top, in node heights.
    pub middle: f32,
}

pub struct Layout {
    pub nodes: Vec<Slot>,
    /// The waypoints of each edge.
    pub routes: Vec<Vec<Slot>>,
    pub columns: usize,
    /// In node heights.
    pub height: f32,
}

/// A node or a waypoint, with its neighbours as indices into the same list.
struct Vertex {
    slot: Slot,
    height: f32,
    before: Vec<usize>,
    after: Vec<usize>,
}

/// The neighbours that a column is sorted by.
#[derive(Clone, Copy)]
enum Follow {
    Before,
    After,
}

#[derive(Clone, Copy)]
enum Spacing {
    Packed,
    /// Each vertex is as near to level with its neighbours as there is room for.
    Aligned,
}

pub fn lay_out(count: usize, edges: &[(usize, usize)]) -> Layout {
    let mut vertices: Vec<Vertex> = assign_columns(count, edges)
        .into_iter()
        .map(|column| Vertex::new(column, 1.0))
        .collect();
    let mut routes = Vec::new();
    for &(from, to) in edges {
        let room = MOST_WAYPOINTS - (vertices.len() - count);
        routes.push(route(&mut vertices, from, to, room));
    }
    let ends = vertices.iter().map(|vertex| vertex.slot.column + 1);
    let columns = ends.max().unwrap_or(0);
    arrange(&mut vertices, columns);

    let bottoms = vertices.iter().map(|it| it.slot.middle + it.height / 2.0);
    let slots = |route: &Vec<usize>| route.iter().map(|&it| vertices[it].slot).collect();
    Layout {
        nodes: vertices[..count].iter().map(|it| it.slot).collect(),
        routes: routes.iter().map(slots).collect(),
        columns,
        height: bottoms.fold(0.0, f32::max),
    }
}

impl Vertex {
    fn new(column: usize, height: f32) -> Self {
        Self {
            slot: Slot {
                column,
                middle: 0.0,
            },
            height,
            before: Vec::new(),
            after: Vec::new(),
        }
    }
}

/// Puts each node one column past the furthest that it needs. A cycle is broken at its first node.
fn assign_columns(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut successors = vec![Vec::new(); count];
    let mut waiting = vec![0usize; count];
    for &(from, to) in edges {
        successors[from].push(to);
        waiting[to] += 1;
    }
    let mut column = vec![0; count];
    let mut is_placed = vec![false; count];
    let mut queue: VecDeque<usize> = (0..count).filter(|&node| waiting[node] == 0).collect();
    let mut rest = 0..count;
    while let Some(node) = queue
        .pop_front()
        .or_else(|| rest.find(|&node| !is_placed[node]))
    {
        is_placed[node] = true;
        for &next in successors[node].iter().filter(|&&next| !is_placed[next]) {
            column[next] = column[next].max(column[node] + 1);
            waiting[next] -= 1;
            if waiting[next] == 0 {
                queue.push_back(next);
            }
        }
    }
    column
}

/// Joins two nodes through at most `room` new waypoints, one in each column between them.
fn route(vertices: &mut Vec<Vertex>, from: usize, to: usize, room: usize) -> Vec<usize> {
    let crossed = vertices[from].slot.column + 1..vertices[to].slot.column;
    let mut waypoints = Vec::new();
    let mut previous = from;
    for column in crossed.take(room) {
        let waypoint = vertices.len();
        vertices.push(Vertex::new(column, WAYPOINT_HEIGHT));
        join(vertices, previous, waypoint);
        waypoints.push(waypoint);
        previous = waypoint;
    }
    join(vertices, previous, to);
    waypoints
}

fn join(vertices: &mut [Vertex], from: usize, to: usize) {
    vertices[from].after.push(to);
    vertices[to].before.push(from);
}

/// Gives each vertex its place within its column.
fn arrange(vertices: &mut [Vertex], columns: usize) {
    let mut stacks = vec![Vec::new(); columns];
    for (index, vertex) in vertices.iter().enumerate() {
        stacks[vertex.slot.column].push(index);
    }
    for _ in 0..SWEEPS {
        for stack in &mut stacks {
            sort_stack(vertices, stack, Follow::Before, Spacing::Packed);
        }
        for stack in stacks.iter_mut().rev() {
            sort_stack(vertices, stack, Follow::After, Spacing::Packed);
        }
    }
    for (column, stack) in stacks.iter_mut().enumerate() {
        let spacing = if column == 0 {
            Spacing::Packed
        } else {
            Spacing::Aligned
        };
        sort_stack(vertices, stack, Follow::Before, spacing);
    }
}

/// Orders one column by where the neighbours of its vertices are, and stacks it from the top.
fn sort_stack(vertices: &mut [Vertex], stack: &mut Vec<usize>, follow: Follow, spacing: Spacing) {
    let mut targets: Vec<(f32, usize)> = stack
        .drain(..)
        .map(|index| (level_of_neighbours(vertices, index, follow), index))
        .collect();
    targets.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut free_from = 0.0f32;
    for (target, index) in targets {
        let vertex = &mut vertices[index];
        let top = match spacing {
            Spacing::Packed => free_from,
            Spacing::Aligned => free_from.max(target - vertex.height / 2.0),
        };
        vertex.slot.middle = top + vertex.height / 2.0;
        free_from = top + vertex.height;
        stack.push(index);
    }
}

/// The mean of the neighbours' middles. A vertex with no neighbour keeps its own.
fn level_of_neighbours(vertices: &[Vertex], index: usize, follow: Follow) -> f32 {
    let vertex = &vertices[index];
    let neighbours = match follow {
        Follow::Before => &vertex.before,
        Follow::After => &vertex.after,
    };
    if neighbours.is_empty() {
        return vertex.slot.middle;
    }
    let sum: f32 = neighbours
        .iter()
        .map(|&other| vertices[other].slot.middle)
        .sum();
    sum / neighbours.len() as f32
}
