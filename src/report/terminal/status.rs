//! `status` for a person: what is under way, what can start, and what is blocked.

use std::collections::{BTreeMap, BTreeSet};

use super::screen::{self, MOST_LINES, more_line};
use super::style::{self, BAD, BOLD, DIM, WARN, paint};
use super::{finished, suggestions};
use crate::model::standing::{Mark, Tally, in_scope};
use crate::model::{Criterion, Doc, Model, Phase, Roadmap, Stage, State, Work};
use crate::ops::omissions::Omissions;
use crate::report::mark::Marks;
use crate::report::{nonzero, tally};
use crate::spec::DocumentKind;
use crate::text::words::{count, for_shell, list, shorten, with_commas};

/// The longest list of one stage, where not all the work fits. Work under way gets twice as much.
const MOST_ROWS: usize = 6;
const TITLE_WIDTH: usize = 56;

pub fn text(model: &Model, shows_all: bool) -> String {
    let status = Status::new(model, shows_all);
    let is_few = status.work.len() < MOST_LINES;
    screen::longest_that_fits(shows_all, is_few, MOST_ROWS, |most| status.text(most))
}

/// What a phase still waits for, by name, with the phase where it is one. `not_found` follows a
/// name that means nothing.
pub fn awaited<'m>(phase: Phase<'m>, not_found: &str) -> Vec<(String, Option<Phase<'m>>)> {
    let mut awaited = Vec::new();
    if phase.state() != State::Done {
        for other in phase.waits_for() {
            awaited.push((name_for(other, phase.document()), Some(other)));
        }
    }
    for name in phase.unknown_dependencies() {
        awaited.push((format!("{name}{not_found}"), None));
    }
    for blocker in phase.blockers().iter().filter(|it| !it.merged) {
        awaited.push((format!("PR #{}", blocker.pull_request), None));
    }
    awaited
}

pub fn waits_for(phase: Phase) -> Vec<String> {
    let all = awaited(phase, " (not found)").into_iter();
    all.map(|(name, _)| name).collect()
}

/// Such as "Phase 3", or `v2.md#3` for the reader of another roadmap.
fn name_for(phase: Phase, reader: Doc) -> String {
    let name = phase.name_in(reader);
    if name == phase.alias() {
        phase.name()
    } else {
        name
    }
}

/// The entry under `phases:` that makes a phase done.
pub fn confirmation(phase: Phase) -> String {
    let key = format!("{}#{}", phase.document().path(), phase.alias());
    // A string in JSON is also one in YAML.
    format!("{}: done", serde_json::Value::from(key))
}

struct Status<'m> {
    model: &'m Model,
    work: Vec<Work<'m>>,
    failing: Vec<Criterion<'m>>,
    has_many_roadmaps: bool,
    critical_paths: Vec<String>,
    /// All that follows the lists.
    ending: String,
}

impl<'m> Status<'m> {
    fn new(model: &'m Model, shows_all: bool) -> Self {
        let mut roadmaps = model.roadmaps();
        roadmaps.retain(|roadmap| roadmap.document.counts());
        let work = model.work();
        let criteria = in_scope(model);
        let mut failing = criteria.clone();
        failing.retain(|&criterion| Mark::of(criterion) == Mark::Failing);

        let mut ending = String::new();
        if shows_all {
            ending += &finished::in_full(model);
        }
        if shows_all || roadmaps.is_empty() {
            ending += &documents_read(model, shows_all);
        }
        ending += &screen::omissions(&Omissions::of(model), shows_all);
        if let Some(shipped) = finished::shipped(model) {
            ending += &shipped;
        } else {
            if !shows_all {
                ending += &finished::in_a_line(model);
            }
            ending += &totals(&roadmaps, &criteria);
            if let Some(advice) = advice(&work, &failing, &criteria) {
                ending += &screen::next_line(&advice);
            }
        }
        Self {
            model,
            work,
            failing,
            has_many_roadmaps: roadmaps.len() > 1,
            critical_paths: critical_paths(model, &roadmaps),
            ending,
        }
    }

    /// With at most `most` rows in a list. `usize::MAX` also lists the finished work.
    fn text(&self, most: usize) -> String {
        let mut out = self.failures(most);
        for work in self.work.chunk_by(|a, b| a.stage == b.stage) {
            let stage = work[0].stage;
            let label = style::stage(stage, format!("{}:", stage.label()));
            out += &format!("{label} {}", by_noun(work));
            out += &match stage {
                Stage::UnderWay => self.rows(work, most.saturating_mul(2)),
                Stage::CanStart | Stage::Blocked => self.rows(work, most),
                Stage::LooksDone => self.to_confirm(work, most),
                Stage::NoMarks => {
                    format!(", so progress is not known{}", self.rows(work, most / 2))
                }
                Stage::Finished if most == usize::MAX => self.rows(work, most),
                Stage::Finished => "; `--all` shows them\n".to_owned(),
            };
            out.push('\n');
        }
        if !self.work.is_empty() && self.work[0].stage != Stage::UnderWay {
            out.insert_str(0, "Nothing is marked as under way.\n\n");
        }
        // The paths of many roadmaps are too long for a summary.
        if self.critical_paths.len() <= most / 3 {
            out += &self.critical_paths.concat();
        }
        out + &self.ending
    }

    fn failures(&self, most: usize) -> String {
        if self.failing.is_empty() {
            return String::new();
        }
        let total = self.failing.len();
        let mut out = format!("{} {}\n", paint(BAD, "Failing:"), count(total, "criterion"));
        for &criterion in self.failing.iter().take(most) {
            out += &format!("  {}\n", suggestions::heading(criterion, TITLE_WIDTH));
        }
        out + &more_line(total, most) + "\n"
    }

    /// The end of a stage's heading, and its list.
    fn rows(&self, work: &[Work], most: usize) -> String {
        let rows: Vec<_> = work.iter().take(most).map(|it| self.row(it)).collect();
        format!("\n{}{}", style::table(&rows), more_line(work.len(), most))
    }

    fn row(&self, work: &Work) -> Vec<String> {
        let path = work.document.path();
        let title = title(work);
        let mut notes = Vec::new();
        let awaited = awaited_by(work);
        if !awaited.is_empty() {
            notes.push(paint(WARN, format!("waits for {}", list(awaited, 4))));
        }
        // A task or change has a name of its own, and many roadmaps have a "Phase 1".
        let has_own_name = !matches!(work.noun(), "phase" | "document");
        if title.is_empty() {
            return vec![work.name(), progress(work), notes.concat()];
        }
        if self.has_many_roadmaps && !has_own_name {
            notes.push(paint(DIM, path));
        }
        vec![
            shorten(&title, TITLE_WIDTH),
            progress(work),
            notes.join("  "),
        ]
    }

    /// The phases that look done, as lines to paste into the configuration, and what they hold up.
    fn to_confirm(&self, work: &[Work], most: usize) -> String {
        let file = &self.model.config.path;
        let mut out = format!(", though not ticked. To confirm, add under `phases:` in {file}:\n");
        for phase in work.iter().take(most).filter_map(|it| it.phase) {
            let reason = shorten(&phase.looks_done().unwrap_or_default(), 100);
            let comment = paint(DIM, format!("# {reason}"));
            out += &format!("  {}  {comment}\n", confirmation(phase));
        }
        out += &more_line(work.len(), most);
        let blocked = self.work.iter().filter(|it| it.stage == Stage::Blocked);
        let mut freed: Vec<Phase> = blocked.filter_map(|it| it.phase).collect();
        freed.retain(|&phase| waits_only_for_confirmation(phase));
        if !freed.is_empty() {
            let names = freed.into_iter().map(Phase::name);
            out += &format!("  Can start once confirmed: {}\n", list(names, 10));
        }
        out
    }
}

fn title(work: &Work) -> String {
    let title = work.title();
    let Some(phase) = work.phase else {
        if !work.document.written().phases.is_empty() {
            return "Criteria in no phase".to_owned();
        }
        return title
            .trim_start_matches("Feature Specification: ")
            .to_owned();
    };
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let alias = letters(phase.alias());
    if title.is_empty() || title == phase.alias() {
        work.name()
    } else if work.name() == phase.alias() && letters(title).to_lowercase().starts_with(&alias) {
        // The alias was made from the title.
        title.to_owned()
    } else {
        format!("{}: {title}", work.name())
    }
}

/// Such as "2 phases, 1 change".
pub fn by_noun(work: &[Work]) -> String {
    let nouns = tally(work.iter().map(Work::noun)).into_iter();
    list(nouns.map(|(noun, number)| count(number, noun)), usize::MAX)
}

fn awaited_by(work: &Work) -> Vec<String> {
    match work.phase {
        _ if matches!(work.stage, Stage::Finished | Stage::NoMarks) => Vec::new(),
        Some(phase) => waits_for(phase),
        None => {
            let blockers = work.criteria.iter().flat_map(|it| it.blockers());
            let open = blockers.filter(|it| !it.merged);
            let numbers: BTreeSet<u32> = open.map(|it| it.pull_request).collect();
            numbers.iter().map(|it| format!("PR #{it}")).collect()
        }
    }
}

fn waits_only_for_confirmation(phase: Phase) -> bool {
    let mut needed = phase.depends_on();
    needed.all(|other| other.state() == State::Done || other.looks_done().is_some())
        && phase.blockers().iter().all(|blocker| blocker.merged)
}

/// Such as "13/14 tasks done, 2/5 criteria ticked, 1 with a test".
fn progress(work: &Work) -> String {
    let (criteria, tasks) = (work.tally(), work.tasks);
    let total = criteria.total;
    let mut parts = Vec::new();
    if tasks.total > 0 {
        parts.push(format!("{}/{} tasks done", tasks.done, tasks.total));
    }
    if criteria.unmarked < total {
        parts.push(format!("{}/{total} criteria ticked", criteria.done));
    } else if total > 0 {
        parts.push(count(total, "criterion"));
    } else if parts.is_empty() {
        parts.push("no criteria".to_owned());
    }
    let marks = Marks::of(work.criteria.iter().copied());
    parts.extend(nonzero([
        (marks.count(Mark::Passed), "passed"),
        (marks.with_a_test(), "with a test"),
        (marks.count(Mark::Failing), "failing"),
    ]));
    parts.join(", ")
}

/// A line for each roadmap in which unfinished phases wait for one another.
fn critical_paths(model: &Model, roadmaps: &[Roadmap]) -> Vec<String> {
    let mut lines = Vec::new();
    for (roadmap, mut path) in roadmaps.iter().zip(model.critical_paths(roadmaps)) {
        path.retain(|phase| !matches!(phase.stage(), Stage::LooksDone | Stage::NoMarks));
        if path.len() < 2 {
            continue;
        }
        let mut names: Vec<String> = path.iter().map(|it| it.name_in(roadmap.document)).collect();
        names[0] = name_for(path[0], roadmap.document);
        let place = match roadmaps {
            [_] => String::new(),
            _ => format!(" of {}", roadmap.name()),
        };
        lines.push(format!(
            "Critical path{place}: {}\n",
            shorten(&names.join(" → "), 200)
        ));
    }
    lines
}

fn documents_read(model: &Model, shows_all: bool) -> String {
    let mut by_kind: BTreeMap<DocumentKind, Vec<&str>> = BTreeMap::new();
    for document in model.documents().filter(|it| it.is_asked_about()) {
        let paths = by_kind.entry(document.written().kind).or_default();
        paths.push(document.path());
    }
    let mut out = String::new();
    let mut counts = Vec::new();
    for (kind, paths) in by_kind {
        counts.push(count(paths.len(), kind.label()));
        let meaning = match kind {
            DocumentKind::Prose => continue,
            DocumentKind::EvidenceTable => ", which name the tests of criteria",
            _ => "",
        };
        if shows_all {
            let heading = paint(BOLD, format!("Read as {}s{meaning}", kind.label()));
            out += &format!("{heading}\n  {}\n\n", paths.join("\n  "));
        }
    }
    let read = if counts.is_empty() {
        "no document".to_owned()
    } else {
        counts.join(", ")
    };
    out + &paint(DIM, format!("Read {read}.")) + "\n"
}

fn totals(roadmaps: &[Roadmap], criteria: &[Criterion]) -> String {
    let tally = Tally::of(criteria.iter().copied());
    if tally.total == 0 {
        return "No criteria.\n".to_owned();
    }
    let place = match roadmaps {
        [only] => only.name().to_owned(),
        _ => count(roadmaps.len(), "roadmap"),
    };
    let marks = screen::marks(&Marks::of(criteria.iter().copied()));
    let unmarked = match tally.unmarked {
        0 => String::new(),
        number => format!(" ({} with no box to tick)", with_commas(number)),
    };
    format!(
        "{} in {place}{unmarked}: {marks}.\n",
        count(tally.total, "criterion")
    )
}

fn advice(work: &[Work], failing: &[Criterion], criteria: &[Criterion]) -> Option<String> {
    if let Some(first) = failing.first() {
        let label = for_shell(&first.unique_label());
        return Some(format!(
            "`roadmap show {label}` gives the test that failed."
        ));
    }
    let first = work.first()?;
    let name = first.name();
    let lacks_a_test = |&it: &Criterion| Mark::of(it) == Mark::Ticked;
    Some(match first.stage {
        Stage::UnderWay => format!("`roadmap next` gives what is left of {name}."),
        Stage::CanStart => format!("`roadmap next` gives what it takes to start {name}."),
        Stage::Blocked => "`roadmap next` says what holds the work up.".to_owned(),
        _ if first.stage == Stage::NoMarks || criteria.iter().any(lacks_a_test) => {
            "`roadmap suggest` finds tests for the criteria that have none.".to_owned()
        }
        _ => "`roadmap audit` says whether it is ready to release.".to_owned(),
    })
}
