//! How far work has come where its criteria do not say: its tasks, and what is not known.

use schemars::JsonSchema;
use serde::Serialize;

use super::standing::{Tally, in_scope};
use super::{Criterion, Doc, Model, Phase, Roadmap, State};
use crate::spec::record::Boxes;

/// The steps of some work, as against the criteria that it must meet.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct TaskTally {
    pub done: usize,
    pub total: usize,
}

impl TaskTally {
    fn of(lists: impl IntoIterator<Item = Boxes>) -> Self {
        let mut tally = Self::default();
        for boxes in lists {
            tally.done += boxes.ticked;
            tally.total += boxes.total();
        }
        tally
    }
}

impl Phase<'_> {
    pub fn tasks(self) -> TaskTally {
        TaskTally::of([self.heading().tasks])
    }

    /// Whether no status, mark or task says how far it has come. Its [`State`] then tells only
    /// what it depends on: the work may as well be finished.
    pub fn is_unmarked(self) -> bool {
        self.model.verdicts.unmarked[self.index]
    }

    /// Whether it is known not to have begun, and waits for nothing.
    pub fn can_start(self) -> bool {
        self.state() == State::Ready && !self.is_unmarked()
    }
}

impl Roadmap<'_> {
    pub fn tally(&self) -> Tally {
        Tally::of(self.criteria.iter().copied())
    }

    /// Those of its task lists, or else those of its phases.
    pub fn tasks(&self) -> TaskTally {
        if self.task_lists.is_empty() {
            return TaskTally::of(self.phases.iter().map(|phase| phase.heading().tasks));
        }
        TaskTally::of(self.task_lists.iter().map(|it| it.written().signs.boxes))
    }
}

impl Model {
    /// The closed roadmaps that have ticks, if no criterion is left that counts.
    pub fn shipped(&self) -> Vec<Roadmap<'_>> {
        if Tally::of(in_scope(self)).total > 0 {
            return Vec::new();
        }
        let mut roadmaps = self.roadmaps();
        roadmaps.retain(|roadmap| roadmap.tally().done > 0);
        roadmaps
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Task<'m> {
    pub doc: &'m str,
    pub line: u32,
    pub text: &'m str,
    pub done: bool,
    pub optional: bool,
}

impl<'m> Doc<'m> {
    pub fn task(self, index: usize) -> Task<'m> {
        let task = &self.written().tasks[index];
        Task {
            doc: self.path(),
            line: self.text().line_of(task.lead.start),
            text: self.text().as_str()[task.lead.clone()].trim(),
            done: task.is_done,
            optional: task.is_optional,
        }
    }
}

impl<'m> Criterion<'m> {
    /// The task list that gives it its claim.
    pub fn task_list(self) -> Option<Doc<'m>> {
        let claimed_by = self.written().claimed_by.as_ref()?;
        self.model.document_at(&claimed_by.list)
    }

    /// The tasks that cite it. With a task list and none of these, the whole list ticks it.
    pub fn tasks(self) -> Vec<Task<'m>> {
        let (Some(list), Some(claimed_by)) = (self.task_list(), &self.written().claimed_by) else {
            return Vec::new();
        };
        let citing = claimed_by.citing.iter();
        citing.map(|&index| list.task(index)).collect()
    }
}
