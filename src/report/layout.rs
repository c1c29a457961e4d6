//! Lays out a graph in columns, left to right, with few crossings and no edge through a node.

use std::collections::VecDeque;

/// Long edges are routed through a free slot in each column, up to this many slots in all.
const MOST_WAYPOINTS: usize = 20_000;
const SWEEPS: usize = 4;
/// The height of a waypoint's slot, as a part of a node's.
const WAYPOINT_HEIGHT: f32 = 0.3;

/// A column, and the middle's distance from the top in node heights.
pub type Slot = (usize, f32);

pub struct Layout {
    pub nodes: Vec<Slot>,
    /// The waypoints of each edge.
    pub routes: Vec<Vec<Slot>>,
    pub columns: usize,
    pub height: f32,
}

/// Each node's column: one past the furthest of what it needs. A cycle is broken at its first node.
fn columns(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut successors, mut waiting) = (vec![Vec::new(); count], vec![0usize; count]);
    for &(from, to) in edges {
        successors[from].push(to);
        waiting[to] += 1;
    }
    let (mut column, mut is_placed) = (vec![0; count], vec![false; count]);
    let mut queue: VecDeque<usize> = (0..count).filter(|&node| waiting[node] == 0).collect();
    let mut unplaced = 0..count;
    while let Some(node) = queue
        .pop_front()
        .or_else(|| unplaced.find(|&node| !is_placed[node]))
    {
        is_placed[node] = true;
        for &next in successors[node].iter().filter(|&&next| !is_placed[next]) {
            column[next] = column[next].max(column[node] + 1);
            waiting[next] -= 1;
            queue.extend((waiting[next] == 0).then_some(next));
        }
    }
    column
}

pub fn lay_out(count: usize, edges: &[(usize, usize)]) -> Layout {
    let mut column = columns(count, edges);
    let (mut before, mut after) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    let mut routes = Vec::new();
    for &(from, to) in edges {
        let crossed = (column[from] + 1..column[to])
            .take(MOST_WAYPOINTS.saturating_sub(column.len() - count));
        let waypoints: Vec<usize> = (column.len()..column.len() + crossed.len()).collect();
        column.extend(crossed);
        before.resize(column.len(), Vec::new());
        after.resize(column.len(), Vec::new());
        for pair in [&[from], &waypoints[..], &[to]].concat().windows(2) {
            after[pair[0]].push(pair[1]);
            before[pair[1]].push(pair[0]);
        }
        routes.push(waypoints);
    }
    let mut stacks = vec![Vec::new(); column.iter().max().map_or(0, |last| last + 1)];
    column
        .iter()
        .enumerate()
        .for_each(|(node, &column)| stacks[column].push(node));
    let height_of = |node: usize| if node < count { 1.0 } else { WAYPOINT_HEIGHT };
    let mut middle = vec![0.0; column.len()];
    // Each stack is ordered by where its neighbours are, and each node set as near to them as there is room.
    for sweep in 0..=2 * SWEEPS {
        let (neighbours, order): (_, Vec<usize>) = if sweep % 2 == 0 {
            (&before, (0..stacks.len()).collect())
        } else {
            (&after, (0..stacks.len()).rev().collect())
        };
        for index in order {
            let wish = |node: usize| match neighbours[node].len() {
                0 => middle[node],
                some => {
                    neighbours[node]
                        .iter()
                        .map(|&other| middle[other])
                        .sum::<f32>()
                        / some as f32
                }
            };
            let mut wishes: Vec<(f32, usize)> = stacks[index]
                .iter()
                .map(|&node| (wish(node), node))
                .collect();
            wishes.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut floor, is_packed) = (0.0f32, sweep < 2 * SWEEPS || index == 0);
            for &(wish, node) in &wishes {
                let top = if is_packed {
                    floor
                } else {
                    floor.max(wish - height_of(node) / 2.0)
                };
                (middle[node], floor) = (top + height_of(node) / 2.0, top + height_of(node));
            }
            stacks[index] = wishes.into_iter().map(|(_, node)| node).collect();
        }
    }
    let slot = |node: usize| (column[node], middle[node]);
    Layout {
        nodes: (0..count).map(slot).collect(),
        routes: routes
            .into_iter()
            .map(|route| route.into_iter().map(slot).collect())
            .collect(),
        columns: stacks.len(),
        height: (0..column.len())
            .map(|node| middle[node] + height_of(node) / 2.0)
            .fold(0.0, f32::max),
    }
}
