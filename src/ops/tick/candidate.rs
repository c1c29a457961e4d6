//! One criterion on its way to a tick: the marks that would change, and what stands against that.

use std::ops::Range;

use super::refusal::{self, Refusal};
use super::{Outcome, Place, Tick};
use crate::model::{Criterion, Doc, Model};
use crate::spec::Claim;
use crate::spec::ticking::{open_tasks, tick_mark};
use crate::text::Edit;

pub struct Candidate<'m> {
    pub criterion: Criterion<'m>,
    /// Its own box, and those of the tasks that hold it open.
    pub marks: Vec<Mark<'m>>,
    pub refusal: Option<Refusal>,
    /// The unticked boxes beneath it and beneath those tasks.
    steps: Vec<(Doc<'m>, Range<usize>)>,
    /// Why its proof is enough.
    reason: String,
    edited: Vec<Place>,
}

pub struct Mark<'m> {
    pub document: Doc<'m>,
    pub edit: Edit,
}

impl Mark<'_> {
    fn is_in(&self, document: Doc, span: &Range<usize>) -> bool {
        self.document.index == document.index && span.contains(&self.edit.span.start)
    }
}

impl<'m> Candidate<'m> {
    pub fn new(criterion: Criterion<'m>, skip: &[String]) -> Self {
        let mut candidate = Self::with_marks(criterion);
        candidate.refusal = refusal::out_of_reach(criterion);
        if candidate.refusal.is_none() && candidate.marks.is_empty() && !criterion.is_claimed() {
            candidate.refusal = Some(refusal::no_box(criterion));
        }
        if candidate.refusal.is_none() {
            candidate.refusal = refusal::not_runnable(criterion, skip);
        }
        candidate
    }

    fn with_marks(criterion: Criterion<'m>) -> Self {
        let document = criterion.document();
        let written = criterion.written();
        let steps = written.open_steps.iter();
        let mut candidate = Self {
            criterion,
            marks: Vec::new(),
            refusal: None,
            steps: steps.map(|step| (document, step.clone())).collect(),
            reason: String::new(),
            edited: Vec::new(),
        };
        if written.claim == Claim::Done {
            return candidate;
        }
        // A row that still said "Pending" would deny the tick.
        let rows = written.reports.iter().filter(|it| !it.is_shared);
        let rows = rows
            .map(|it| &it.span)
            .filter(|&it| written.mark.as_ref() != Some(it));
        for span in written.mark.iter().chain(rows) {
            let edit = tick_mark(document.text().as_str(), span.clone());
            candidate
                .marks
                .extend(edit.map(|edit| Mark { document, edit }));
        }
        candidate.add_tasks(document, &written.open_tasks);
        if let (Some(list), Some(claimed_by)) = (criterion.task_list(), &written.claimed_by) {
            let citing = claimed_by.citing.iter();
            let mut tasks: Vec<_> = citing.map(|&index| &list.written().tasks[index]).collect();
            // An optional task holds it open only if no other cites it.
            if tasks.iter().any(|task| task.is_done || !task.is_optional) {
                tasks.retain(|task| !task.is_optional);
            }
            tasks.retain(|task| !task.is_done);
            let offsets: Vec<usize> = tasks.iter().map(|task| task.lead.start).collect();
            candidate.add_tasks(list, &offsets);
        }
        candidate
    }

    fn add_tasks(&mut self, document: Doc<'m>, offsets: &[usize]) {
        if offsets.is_empty() {
            return;
        }
        for task in open_tasks(document.text().as_str(), offsets) {
            let edit = task.edit;
            self.marks.push(Mark { document, edit });
            for step in task.open_steps {
                self.steps.push((document, step));
            }
        }
    }

    /// Objects to a step that none of `all` would tick.
    pub fn open_step(&self, all: &[&Self]) -> Option<Refusal> {
        for (document, step) in &self.steps {
            let mut marks = all.iter().flat_map(|other| &other.marks);
            if !marks.any(|mark| mark.is_in(*document, step)) {
                return Some(refusal::open_step(*document, step));
            }
        }
        None
    }

    /// Objects unless it is ticked and proven in `after`, which has the ticks and the results.
    pub fn unearned(&self, after: &Model) -> Option<Refusal> {
        let Some(ticked) = counterpart(self.criterion, after) else {
            let path = self.criterion.document().path();
            return Some(refusal::changed(&[path.to_owned()]));
        };
        if !ticked.is_proven() {
            return Some(refusal::unproven(ticked));
        }
        if !ticked.is_claimed() {
            return Some(refusal::still_open());
        }
        if ticked.is_disputed() {
            return Some(Refusal {
                reason: "a row or a verification report says that it is not done".to_owned(),
                help: "verify the work again, and correct that status first".to_owned(),
                ..refusal::still_open()
            });
        }
        None
    }

    /// Objects if its marks would also tick a criterion that is not among `all`, as a task can.
    pub fn ticks_others(&self, after: &Model, all: &[&Self]) -> Option<Refusal> {
        if self.marks.is_empty() {
            return None;
        }
        let scope = &self.criterion.document().written().scope;
        let mut others = Vec::new();
        for other in self.criterion.model.criteria() {
            if other.is_done()
                || other.document().written().scope != *scope
                || all.iter().any(|it| it.criterion.index == other.index)
                || !counterpart(other, after).is_some_and(Criterion::is_done)
            {
                continue;
            }
            // One that no task cites is ticked by the list as a whole, so every mark has a part.
            let its_marks = Self::with_marks(other).marks;
            if its_marks.is_empty() || its_marks.iter().any(|mark| self.has(mark)) {
                others.push(other.unique_label());
            }
        }
        (!others.is_empty()).then(|| refusal::shared_task(&others))
    }

    fn has(&self, mark: &Mark) -> bool {
        let mut own = self.marks.iter();
        own.any(|it| it.is_in(mark.document, &mark.edit.span))
    }

    pub fn note_reason(&mut self, after: &Model) {
        if let Some(ticked) = counterpart(self.criterion, after) {
            self.reason = ticked.reason();
        }
    }

    pub fn note_write(&mut self, path: &str, error: Option<&anyhow::Error>) {
        for mark in &self.marks {
            if self.refusal.is_some() || mark.document.path() != path {
                continue;
            }
            match error {
                None => self.edited.push(Place {
                    path: path.to_owned(),
                    line: mark.document.text().line_of(mark.edit.span.start),
                }),
                Some(error) => self.refusal = Some(refusal::not_written(error)),
            }
        }
    }

    pub fn into_tick(mut self) -> Tick {
        self.edited.dedup();
        let mut tick = Tick {
            criterion: self.criterion.unique_label(),
            doc: self.criterion.document().path().to_owned(),
            line: self.criterion.line(),
            outcome: Outcome::Ticked,
            refusal: None,
            reason: self.reason,
            help: None,
            edited: self.edited,
        };
        if let Some(refusal) = self.refusal {
            tick.outcome = Outcome::Refused;
            tick.refusal = Some(refusal.kind);
            tick.reason = refusal.reason;
            tick.help = Some(refusal.help);
        } else if self.marks.is_empty() {
            tick.outcome = Outcome::Unchanged;
        }
        tick
    }
}

/// The same criterion in another analysis. A tick moves no line.
fn counterpart<'a>(criterion: Criterion, other: &'a Model) -> Option<Criterion<'a>> {
    let document = other.document_at(criterion.document().path())?;
    other.criteria().find(|it| {
        it.document().index == document.index
            && it.position() == criterion.position()
            && it.line() == criterion.line()
    })
}
