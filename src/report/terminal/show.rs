//! One criterion or phase with all its evidence, and why it has its state.

use super::audit::describe_waiver;
use super::references;
use super::status::{confirmation, waits_for};
use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::code::Strength;
use crate::config::PhaseSetting;
use crate::model::standing::{Tally, next_step, standing};
use crate::model::{
    Blocker, CheckedSymbol, CheckedText, Criterion, Doc, DocSpan, Gap, LinkedTest, Model, Offered,
    Phase, Source, State, SymbolState, Task,
};
use crate::proof::Selection;
use crate::proof::junit::Outcome;
use crate::report::json::view::aliases;
use crate::spec::Claim;
use crate::text::words::{count, list, shorten};
use crate::text::{file_names, sha256};

/// How many tasks are named where a whole list is behind a claim.
const MOST_TASKS: usize = 10;

pub fn criterion(criterion: Criterion) -> String {
    let model = criterion.model;
    let evidence = criterion.evidence();
    let mut out = criterion_heading(criterion);
    out += &indented(&criterion.written().markdown);
    out += &claim_and_proof(criterion);
    out += &section("Waiver", criterion.waiver().map(describe_waiver));
    out += &section("Tasks", tasks(criterion));
    out += &section("Plan", plan_items(criterion));
    out += &section(
        "Commands",
        evidence.commands.iter().map(|it| command(model, it)),
    );
    out += &section(
        &format!("Tests ({})", evidence.tests.len()),
        tests(&criterion.tests_by_relevance()),
    );
    out += &section(
        "Sources",
        criterion.sources().iter().map(|it| source(model, it)),
    );
    out += &section("Rests on", criterion.rests_on().map(base));
    out += &section(
        "Contains",
        evidence.texts.iter().map(|it| required_text(model, it)),
    );
    out += &section(
        "Names",
        evidence.symbol_refs.iter().map(|it| symbol_ref(model, it)),
    );
    out += &section(
        "Citations",
        criterion.references().iter().map(references::describe),
    );
    out += &section("Mutations", mutations(criterion));
    let gap = |gap: &Gap| format!("{}  {}", place_of(model, &gap.spot), gap.name);
    out += &section("Gaps", evidence.gaps.iter().map(gap));
    out += &section("Blockers", criterion.blockers().iter().map(blocker));
    out
}

pub fn phase(phase: Phase) -> String {
    let heading = phase.heading();
    let tally = Tally::of(phase.criteria());
    let place = paint(DIM, format!("{}:{}", phase.document().path(), phase.line()));
    let mut out = format!(
        "{}  {}  {place}\n\n",
        paint(BOLD, phase.alias()),
        heading.title
    );
    let state = style::state(phase.state());
    out += &format!(
        "State: {state}, because {}\n",
        reason_for_state(phase, &tally)
    );
    if let Some(milestone) = &heading.milestone {
        out += &format!("Milestone: {milestone}\n");
    }
    if let Some(reason) = phase.looks_done() {
        out += &format!("Looks done: {reason}\n");
        let file = &phase.model.config.path;
        out += &format!(
            "  To confirm, add under `phases:` in {file}: {}\n",
            confirmation(phase)
        );
    }

    let produces = heading
        .produces
        .iter()
        .map(|gate| gate.name.as_str())
        .collect();
    out += &names_line("Depends on", aliases(phase.depends_on()));
    out += &names_line("Needed by", aliases(dependents(phase)));
    out += &names_line("Produces", produces);

    let title = paint(
        BOLD,
        format!("Criteria ({} of {} met)", tally.met, tally.total),
    );
    let rows: Vec<_> = phase.criteria().map(criterion_row).collect();
    out += &format!("\n{title}\n{}", style::table(&rows));
    let noted = |plan: Doc| plan.path().to_owned() + &plan_note(plan).unwrap_or_default();
    out += &section("Plans", phase.plans().map(noted));
    out += &section(
        "Commands for the phase as a whole",
        phase.commands().iter().map(|it| command(phase.model, it)),
    );
    out
}

/// A title with its entries under it, or nothing if there is no entry.
fn section(title: &str, entries: impl IntoIterator<Item = String>) -> String {
    let body: String = entries.into_iter().map(|entry| indented(&entry)).collect();
    if body.is_empty() {
        return body;
    }
    format!("\n{}\n{body}", paint(BOLD, title))
}

fn indented(text: &str) -> String {
    let mut out = String::new();
    for line in file_names::flatten(text).lines() {
        out += format!("  {line}").trim_end();
        out.push('\n');
    }
    out
}

fn criterion_heading(criterion: Criterion) -> String {
    let mut place = format!("{}:{}", criterion.document().path(), criterion.line());
    if let Some(phase) = criterion.phase() {
        place += &format!(", phase {}", phase.alias());
    }
    if criterion.document().is_closed() {
        place += ", frozen";
    }
    format!(
        "{}  {}\n\n",
        paint(BOLD, criterion.id().unwrap_or("Criterion")),
        paint(DIM, place)
    )
}

fn claim_and_proof(criterion: Criterion) -> String {
    let mut out = format!("\nClaim: {}", criterion.claim().name());
    if criterion.is_done() && criterion.claim() != Claim::Done {
        out += ", and its phase is done by the configuration";
    }
    let proof = style::proof(criterion.proof());
    out += &format!("\nProof: {proof}, because {}\n", criterion.reason());
    if let Some(step) = next_step(criterion) {
        out += &format!("Next:  {step}\n");
    }
    out
}

fn tasks(criterion: Criterion) -> Vec<String> {
    let Some(list) = criterion.task_list() else {
        return Vec::new();
    };
    let citing = criterion.tasks();
    if !citing.is_empty() {
        return citing.iter().map(task).collect();
    }
    let total = list.written().tasks.len();
    let path = list.path();
    let mut lines = vec![format!(
        "None cites it, and every task in {path} is ticked:"
    )];
    for index in 0..total.min(MOST_TASKS) {
        lines.push(task(&list.task(index)));
    }
    if total > MOST_TASKS {
        lines.push(format!("and {} more", total - MOST_TASKS));
    }
    lines
}

fn task(task: &Task) -> String {
    let mark = if task.done { "[x]" } else { "[ ]" };
    let optional = if task.optional { " (optional)" } else { "" };
    let place = paint(DIM, format!("{}:{}", task.doc, task.line));
    format!("{mark} {}{optional}  {place}", shorten(task.text, 70))
}

fn plan_items(criterion: Criterion) -> Vec<String> {
    let mut entries = Vec::new();
    for (plan, item) in criterion.plan_items() {
        let line = plan.text().line_of(item.span.start);
        let words = item.markdown.replace('\n', "\n  ");
        let note = plan_note(plan).unwrap_or_default();
        entries.push(format!("{}:{line}{note}\n  {words}", plan.path()));
    }
    entries
}

/// Says whether a plan was written for today's roadmap, if it records a hash.
fn plan_note(plan: Doc) -> Option<String> {
    let recorded = plan.written().plan.as_ref()?.roadmap_sha256.as_ref()?;
    let bytes = plan.model.snapshot.bytes(plan.answers()?.path()).ok()?;
    let verdict = if sha256(&bytes).starts_with(recorded.trim_end_matches(['…', '.'])) {
        "is the roadmap as it stands"
    } else {
        "is an earlier version of the roadmap"
    };
    let note = format!(
        "  (its roadmap_sha256, {}, {verdict})",
        shorten(recorded, 13)
    );
    Some(paint(DIM, note))
}

fn outcome(result: Outcome) -> String {
    let colour = if result == Outcome::Passed { GOOD } else { BAD };
    paint(colour, result.name())
}

/// Where a proof is written, which may be far from its criterion.
fn written_at(model: &Model, spot: &DocSpan) -> String {
    paint(DIM, format!("written at {}", place_of(model, spot)))
}

fn place_of(model: &Model, spot: &DocSpan) -> String {
    let document = model.document(spot.doc);
    let line = document.text().line_of(spot.span.start);
    format!("{}:{line}", document.path())
}

fn command(model: &Model, offered: &Offered) -> String {
    let mut out = format!("$ {}", offered.command.text);
    for each in offered.test_runs() {
        out += &format!("\n  {}", selection(each));
    }
    if offered
        .test_runs()
        .any(|it| matches!(it, Selection::Empty(_)))
    {
        out += &format!("\n  {}", written_at(model, &offered.spot));
    }
    if let Some(result) = offered.result {
        out += &format!("\n  {}", outcome(result));
    }
    out
}

fn selection(selection: &Selection) -> String {
    match selection {
        Selection::Tests { found, idle } => {
            let mut out = format!("selects {}", count(found.len(), "test"));
            if !idle.is_empty() {
                out += ", and ";
                out += &paint(WARN, format!("nothing from {}", list(idle, 4)));
            }
            out
        }
        Selection::Everything => "runs whole folders, and so names no particular test".to_owned(),
        Selection::Unknown(why) => format!("what it selects cannot be told: {why}"),
        Selection::Empty(emptiness) => paint(BAD, format!("selects no test: {}", emptiness.reason)),
    }
}

/// Each file's path, followed by its tests.
fn tests(linked: &[&LinkedTest]) -> Vec<String> {
    let mut lines = Vec::new();
    for in_file in linked.chunk_by(|a, b| a.path == b.path) {
        lines.push(in_file[0].path.clone());
        lines.extend(in_file.iter().copied().map(test));
    }
    lines
}

fn test(linked: &LinkedTest) -> String {
    let line = format!(":{}", linked.test.line);
    let ways: Vec<&str> = linked.via.iter().map(|via| via.name()).collect();
    let via = paint(DIM, format!("by {}", ways.join(", ")));
    let mut out = format!("{line:>6}  {}  {via}", linked.test.name());
    if let Some(weakness) = linked.weakness() {
        out += &format!("  {}", paint(WARN, weakness));
    }
    if linked.is_left_out && linked.weakness().is_none() {
        out += "  is left out by default";
    }
    if linked.test.strength == Strength::OnlyInLoop {
        out += "  asserts only inside a loop that may run zero times";
    }
    if let Some(result) = linked.result {
        out += &format!("  {}", outcome(result));
    }
    out
}

fn source(model: &Model, source: &Source) -> String {
    let code = match model.snapshot.text(&source.path) {
        Ok(text) => shorten(text.line(source.line), 80),
        Err(_) => String::new(),
    };
    let mut row = format!("{}:{}  {}", source.path, source.line, paint(DIM, code));
    if let Some(evidence) = source.via.evidence() {
        row += &format!("  {evidence}");
    }
    row
}

fn base(base: Criterion) -> String {
    let proof = style::proof(base.proof());
    format!(
        "{}  {proof}, {}",
        base.unique_label(),
        standing(base).name()
    )
}

fn required_text(model: &Model, text: &CheckedText) -> String {
    match text.problem() {
        Some(problem) => format!("{}  {}", paint(BAD, problem), written_at(model, &text.spot)),
        None => format!("{} \"{}\"  {}", text.path, text.text, paint(GOOD, "holds")),
    }
}

fn symbol_ref(model: &Model, symbol_ref: &CheckedSymbol) -> String {
    let broken = |what| {
        format!(
            "{}  {}",
            paint(BAD, what),
            written_at(model, &symbol_ref.spot)
        )
    };
    let state = match symbol_ref.state {
        SymbolState::Holds => paint(GOOD, "holds"),
        SymbolState::CannotTell => "may be inherited or set at run time".to_owned(),
        SymbolState::Missing { .. } => broken("is missing"),
        SymbolState::Forbidden { .. } => broken("should be absent"),
    };
    format!("{}  {state}", symbol_ref.name)
}

fn mutations(criterion: Criterion) -> Vec<String> {
    let declared = &criterion.written().offer.mutations;
    let mut lines = Vec::new();
    for (mutation, result) in declared.iter().zip(&criterion.evidence().mutations) {
        let paths = list(mutation.hunks.iter().map(|hunk| &hunk.path), 3);
        let result = match result {
            None => "not tried",
            Some(Outcome::Passed) => "caught",
            Some(_) => "survived",
        };
        lines.push(format!("{paths}  {result}"));
    }
    for bite in criterion
        .evidence()
        .judgement
        .iter()
        .flat_map(|it| &it.bites)
    {
        let outcome = bite.outcome.name();
        lines.push(format!(
            "{}:{}  {}  {outcome}",
            bite.path, bite.line, bite.change
        ));
    }
    lines
}

fn blocker(blocker: &Blocker) -> String {
    let state = if blocker.merged {
        "has landed"
    } else {
        "has not landed"
    };
    format!("PR #{} {state}", blocker.pull_request)
}

/// A clause that can follow "because".
pub fn reason_for_state(phase: Phase, tally: &Tally) -> String {
    match phase.state() {
        State::Done if phase.setting() == Some(PhaseSetting::Done) => {
            "the configuration says so".to_owned()
        }
        State::Done if phase.heading().status.is_some() => "its document says so".to_owned(),
        State::Done if phase.tasks().total > 0 && tally.done == 0 => "all its tasks are".to_owned(),
        State::Done => "all its criteria are".to_owned(),
        State::Active => {
            let total = count(tally.total, "criterion");
            format!("work has begun, and {} of its {total} are done", tally.done)
        }
        State::Blocked => format!("it waits for {}", list(waits_for(phase), 10)),
        State::Ready if phase.is_unmarked() => {
            "it waits for nothing, though no mark says whether it has begun".to_owned()
        }
        State::Ready => "it waits for nothing".to_owned(),
    }
}

/// The phases that depend on this one directly.
fn dependents(phase: Phase<'_>) -> Vec<Phase<'_>> {
    let all = phase.model.phases();
    all.filter(|other| other.depends_on().any(|needed| needed.index == phase.index))
        .collect()
}

fn names_line(label: &str, names: Vec<&str>) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!("{label}: {}\n", list(names, 20))
}

fn criterion_row(criterion: Criterion) -> Vec<String> {
    vec![
        criterion.label(),
        criterion.claim().name().to_owned(),
        style::proof(criterion.proof()),
        shorten(&criterion.written().text, 70),
    ]
}
