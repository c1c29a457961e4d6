//! The tasks behind a criterion's claim.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Criterion, Doc};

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
