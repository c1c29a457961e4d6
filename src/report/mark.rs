//! The marks of many criteria together: a bar's counts, and a phase's colour and words.

use serde::Serialize;

use crate::model::standing::Mark;
use crate::model::{Criterion, Phase, State, TaskTally};
use crate::report::tally;

/// How many criteria have each mark. Dropped ones are left out, as in every total.
#[derive(Clone, Default, Serialize)]
pub struct Marks(Vec<MarkCount>);

#[derive(Clone, Copy, Serialize)]
pub struct MarkCount {
    pub mark: Mark,
    pub count: usize,
}

impl Marks {
    pub fn of<'m>(criteria: impl IntoIterator<Item = Criterion<'m>>) -> Self {
        let mut counts = tally(criteria.into_iter().map(Mark::of));
        counts.remove(&Mark::Dropped);
        let counted = |(mark, count)| MarkCount { mark, count };
        Self(counts.into_iter().map(counted).collect())
    }

    pub fn counts(&self) -> &[MarkCount] {
        &self.0
    }

    pub fn count(&self, mark: Mark) -> usize {
        let found = self.0.iter().find(|each| each.mark == mark);
        found.map_or(0, |each| each.count)
    }

    /// How many have a sound test that was not run, ticked or not.
    pub fn with_a_test(&self) -> usize {
        self.count(Mark::Tested) + self.count(Mark::Unticked)
    }

    pub fn total(&self) -> usize {
        self.0.iter().map(|each| each.count).sum()
    }
}

/// A phase in a colour and a few words.
#[derive(Serialize)]
pub struct PhaseMark {
    pub mark: Mark,
    /// Such as "can start".
    pub label: &'static str,
    /// Such as "2/7 have a test".
    pub progress: String,
    pub marks: Marks,
    /// Its tasks, if it has any and its criteria show no progress.
    pub tasks: Option<TaskTally>,
}

impl PhaseMark {
    pub fn of(phase: Phase) -> Self {
        let marks = Marks::of(phase.criteria());
        let (mark, label) = mark_and_label(phase, &marks);
        let total = marks.total();
        let passed = marks.count(Mark::Passed);
        let tasks =
            Some(phase.tasks()).filter(|it| it.total > 0 && marks.count(Mark::Open) == total);
        let progress = if let Some(tasks) = tasks {
            format!("{}/{} tasks", tasks.done, tasks.total)
        } else if total == 0 {
            "no criteria".to_owned()
        } else if mark == Mark::Failing {
            format!("{}/{total} failed", marks.count(Mark::Failing))
        } else if phase.model.results.is_some() {
            format!("{passed}/{total} passed")
        } else {
            format!("{}/{total} have a test", marks.with_a_test())
        };
        Self {
            mark,
            label,
            progress,
            marks,
            tasks,
        }
    }
}

/// A finished phase has the mark of its least proven criterion. Others are plain unless one fails.
fn mark_and_label(phase: Phase, marks: &Marks) -> (Mark, &'static str) {
    let has = |mark| marks.count(mark) > 0;
    if has(Mark::Failing) {
        return (Mark::Failing, "failing");
    }
    if phase.looks_done().is_some() {
        return (Mark::Open, "looks done");
    }
    match phase.state() {
        _ if phase.is_unmarked() => (Mark::Open, "no marks"),
        State::Active => (Mark::Open, "under way"),
        State::Ready => (Mark::Open, "can start"),
        State::Blocked => (Mark::Open, "blocked"),
        State::Done => {
            let is_unproven = [Mark::Ticked, Mark::Leftover, Mark::Open, Mark::Unticked]
                .into_iter()
                .any(has);
            if marks.total() == 0 && phase.criteria().len() > 0 {
                (Mark::Dropped, "dropped")
            } else if is_unproven || marks.total() == 0 {
                (Mark::Ticked, "ticked")
            } else if has(Mark::Tested) {
                (Mark::Tested, "done")
            } else if has(Mark::Passed) {
                (Mark::Passed, "done")
            } else {
                (Mark::Waived, "waived")
            }
        }
    }
}
