//! A walk over all the ancestors of one commit, which goes only as far as it is asked to.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::commit::CommitIndex;
use super::{Commit, History, ObjectId, Step};

/// The walk visits the newest commit first, and remembers the way back to the tip.
pub(super) struct AncestryWalk {
    /// The commits that were reached and not yet visited, by commit time.
    queue: BinaryHeap<(i64, ObjectId)>,
    /// The child through which each commit was first reached. The tip has none.
    reached_from: FxHashMap<ObjectId, Option<Child>>,
    visited: Vec<CommitIndex>,
}

#[derive(Clone, Copy)]
struct Child {
    commit: CommitIndex,
    /// Which of the child's parents was followed.
    parent: usize,
}

impl AncestryWalk {
    pub fn new(tip: &Commit) -> Self {
        Self {
            queue: BinaryHeap::from([(tip.committed, tip.id)]),
            reached_from: FxHashMap::from_iter([(tip.id, None)]),
            visited: Vec::new(),
        }
    }

    /// The commit at a position in the walk, where the tip is 0.
    pub fn nth<'h>(&mut self, history: &'h History, position: usize) -> Option<&'h Commit> {
        while self.visited.len() <= position {
            self.visit_next(history)?;
        }
        Some(history.at(self.visited[position]))
    }

    /// The steps from `ancestor` up to the tip, or `None` if it is no ancestor.
    pub fn trail<'h>(&mut self, history: &'h History, ancestor: &Commit) -> Option<Vec<Step<'h>>> {
        while !self.reached_from.contains_key(&ancestor.id) {
            self.visit_next(history)?;
        }
        let mut steps = Vec::new();
        let mut id = ancestor.id;
        while let Some(&Some(child)) = self.reached_from.get(&id) {
            let commit = history.at(child.commit);
            steps.push(Step {
                commit,
                parent: child.parent,
            });
            id = commit.id;
        }
        Some(steps)
    }

    /// `None` when every ancestor in the clone has been visited.
    fn visit_next(&mut self, history: &History) -> Option<()> {
        let (_, id) = self.queue.pop()?;
        let commit = history.commit(id).ok()?;
        self.visited.push(commit.index);
        for number in 0..commit.parent_count() {
            if let Ok(Some(parent)) = history.parent(commit, number)
                && let Entry::Vacant(slot) = self.reached_from.entry(parent.id)
            {
                slot.insert(Some(Child {
                    commit: commit.index,
                    parent: number,
                }));
                self.queue.push((parent.committed, parent.id));
            }
        }
        Some(())
    }
}
