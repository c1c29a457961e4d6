//! What can start, with what is needed to do it.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::status::waits_for;
use super::style::{self, BOLD, DIM, indent, paint};
use crate::model::standing::next_step;
use crate::model::{Model, Phase, Stage, State, Work};
use crate::report::json::view;
use crate::spec::{self, Brief};
use crate::text::words::{count, list};

const MOST_BLOCKED: usize = 5;
const MOST_TESTS: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct Next<'m> {
    pub next: Vec<Step<'m>>,
    /// How many steps there are, shown or not.
    pub total: usize,
    /// Why there is none.
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Step<'m> {
    doc: &'m str,
    phase: Option<&'m str>,
    title: &'m str,
    line: Option<u32>,
    state: Option<State>,
    stage: Stage,
    #[serde(skip)]
    name: Option<String>,
    critical: bool,
    looks_done: Option<String>,
    objective: Option<String>,
    key_files: Vec<String>,
    plans: Vec<&'m str>,
    /// How many criteria are open, shown or not.
    open: usize,
    criteria: Vec<Criterion<'m>>,
}

#[derive(Serialize, JsonSchema)]
struct Criterion<'m> {
    #[serde(flatten)]
    status: view::Criterion<'m>,
    markdown: &'m str,
    next: Option<String>,
}

impl<'m> Next<'m> {
    /// `show` makes the steps that are shown out of the work that can start or is under way.
    pub fn new(
        model: &'m Model,
        show: impl FnOnce(&[Work<'m>]) -> Result<Vec<Step<'m>>>,
    ) -> Result<Self> {
        let (mut due, mut blocked, mut has_unmarked) = (Vec::new(), Vec::new(), false);
        for work in model.work() {
            match (work.stage, work.phase) {
                (Stage::Finished, _) => {}
                (Stage::NoMarks, _) => has_unmarked = true,
                (_, Some(phase)) if phase.is_unmarked() => has_unmarked = true,
                (_, Some(phase)) if phase.state() == State::Blocked => blocked.push(phase),
                _ => due.push(work),
            }
        }
        Ok(Self {
            next: show(&due)?,
            total: due.len(),
            reason: due
                .is_empty()
                .then(|| why_nothing(model, &blocked, has_unmarked)),
        })
    }

    pub fn text(&self) -> String {
        if let Some(reason) = &self.reason {
            return format!("{reason}\n");
        }
        let mut parts: Vec<String> = self.next.iter().map(Step::text).collect();
        let more = self.total - self.next.len();
        if more > 0 {
            parts.push(format!(
                "And {more} more; `roadmap next --all` shows everything.\n"
            ));
        }
        parts.join("\n")
    }
}

/// `has_unmarked` is whether work was passed over because nothing says how far it has come.
fn why_nothing(model: &Model, blocked: &[Phase], has_unmarked: bool) -> String {
    if !model.roadmaps().iter().any(|it| it.document.counts()) {
        return "No live criteria were found. `roadmap init` gives a starter spec.".into();
    }
    if blocked.is_empty() && has_unmarked {
        let reason = "Nothing is marked as open, and work with no marks may be finished or not. \
                      `roadmap audit` lists the criteria that have no test.";
        return reason.into();
    }
    if blocked.is_empty() {
        return "Nothing is open. `roadmap audit` says whether it is all proven.".into();
    }
    let phases = count(blocked.len(), "blocked phase");
    let mut reason = format!("Nothing can start; {phases}:");
    for &phase in blocked.iter().take(MOST_BLOCKED) {
        let name = format!("{}#{}", phase.document().path(), phase.alias());
        reason += &format!("\n  {name} waits for {}", list(waits_for(phase), 5));
    }
    reason
}

impl<'m> Step<'m> {
    pub fn new(step: &Work<'m>, most_criteria: usize) -> Self {
        let document = step.document.written();
        let open = step.open_criteria();
        let mut brief = Brief::default();
        let mut plans = Vec::new();
        if let Some(phase) = step.phase {
            brief = spec::brief(document, phase.heading().heading.start);
            plans.extend(phase.plans().map(|plan| plan.path()));
        }
        let shown = &open[..open.len().min(most_criteria)];
        let mut criteria = Vec::new();
        for (&criterion, status) in shown.iter().zip(view::Criterion::all(shown)) {
            criteria.push(Criterion {
                status,
                markdown: &criterion.written().markdown,
                next: next_step(criterion),
            });
        }
        Self {
            doc: &document.path,
            phase: step.phase.map(Phase::alias),
            title: step.title(),
            line: step.phase.map(Phase::line),
            state: step.phase.map(Phase::state),
            stage: step.stage,
            name: step.phase.map(Phase::name),
            critical: step.is_on_critical_path,
            looks_done: step.phase.and_then(Phase::looks_done),
            objective: brief.objective,
            key_files: brief.key_files,
            plans,
            open: open.len(),
            criteria,
        }
    }

    fn text(&self) -> String {
        let mut out = paint(BOLD, self.name.as_deref().unwrap_or("In no phase"));
        out += &format!("  {}  ", self.title);
        out += &match self.line {
            Some(line) => paint(DIM, format!("{}:{line}", self.doc)),
            None => paint(DIM, self.doc),
        };
        out += &format!(
            "  {}",
            style::stage(self.stage, self.stage.label().to_lowercase())
        );
        if self.critical {
            out += ", on the critical path";
        }
        out.push('\n');
        if let Some(reason) = &self.looks_done {
            out += &format!("  Looks done: {reason}\n");
        }
        if let Some(objective) = &self.objective {
            out += &format!("  Objective: {objective}\n");
        }
        if !self.key_files.is_empty() {
            out += &format!("  Key files:\n{}", indent(&self.key_files.join("\n")));
        }
        if !self.plans.is_empty() {
            out += &format!("  Plans: {}\n", self.plans.join(", "));
        }
        for criterion in &self.criteria {
            out += &criterion.text();
        }
        let more = self.open - self.criteria.len();
        if more > 0 {
            out += &format!("  And {more} more here; `roadmap next --all` shows everything.\n");
        }
        out
    }
}

impl Criterion<'_> {
    fn text(&self) -> String {
        let status = &self.status;
        let name = match status.id {
            Some(id) => id.to_owned(),
            None => format!("{}:{}", status.doc, status.line),
        };
        let proof = style::proof(status.proof);
        let mut body = format!("{}\n", self.markdown.trim_end());
        body += &format!("Proof: {proof}, because {}\n", status.reason);
        for command in &status.commands {
            body += &format!("$ {command}\n");
        }
        if !status.tests.is_empty() {
            let tests = status.tests.iter();
            let names = tests.map(|test| format!("{}::{}", test.path, test.name));
            body += &format!("Tests: {}\n", list(names, MOST_TESTS));
        }
        for task in status.tasks.iter().filter(|task| !task.done) {
            body += &format!("Task: {}  {}:{}\n", task.text, task.doc, task.line);
        }
        format!("  {}\n{}", paint(BOLD, name), indent(&body))
    }
}
