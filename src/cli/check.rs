//! `check`: once, on what is staged, or whenever the repository changes.

use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;

use super::input::At;
use super::session::{Options, ResultFiles, Session};
use super::{Status, output};
use crate::model::{Model, Question};
use crate::ops::check::{self, Checked, PassedOver};
use crate::repo::{DiskChange, Snapshot};
use crate::report;
use crate::report::ci::{annotations, sarif};
use crate::report::json::view;
use crate::report::terminal::{diagnostics, near_misses};
use crate::rules::{self, baseline};
use crate::text::words::count;
use crate::workspace::Workspace;

/// An editor's save, or a checkout, is many events. Those within this time count as one.
const DELAY: Duration = Duration::from_millis(100);

/// Find unproven ticks, broken dependencies and stale line references
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap check
  roadmap check --since origin/main --format github
  roadmap check --results junit.xml --strict
  roadmap check --staged
  roadmap check --write-baseline
  gh issue view 778 | roadmap check - --at '#777'")]
pub struct Args {
    /// Report only on these files and folders; a finished document named here is checked too. `-` reads
    /// standard input
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<String>,
    #[command(flatten)]
    pub(super) at: At,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Report what `roadmap fix` would repair as warnings, and never fail on it
    #[arg(long)]
    allow_fixable: bool,
    /// Report only what is new since HEAD branched off from REV, and the proofs that were lost
    /// or changed
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    results: ResultFiles,
    /// Record today's findings in roadmap-baseline.yaml, so that later runs pass over them
    #[arg(long, conflicts_with = "since")]
    pub(super) write_baseline: bool,
    /// Show every finding in full, and not only what fits a screen or two
    #[arg(long)]
    all: bool,
    /// Check again whenever a file or the commit changes
    #[arg(long, conflicts_with_all = ["write_baseline", "at"])]
    pub(super) watch: bool,
    /// Judge the files as they are staged for the next commit, and not the work tree
    #[arg(long, conflicts_with_all = ["write_baseline", "at", "watch"])]
    pub(super) staged: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(Serialize)]
struct Findings<'f> {
    findings: Vec<view::Finding<'f>>,
    #[serde(flatten)]
    passed_over: &'f PassedOver,
}

#[derive(PartialEq)]
struct Report {
    /// Kept apart, since these alone may be commands to GitHub Actions.
    annotations: String,
    text: String,
}

impl Report {
    fn print(&self) -> Result<()> {
        output::print_unchanged(&self.annotations)?;
        output::print(&self.text)
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let (report, status, model) = report(session, args)?;
    // The process is about to end, which frees it at once.
    std::mem::forget(model);
    report.print()?;
    Ok(status)
}

pub fn run_staged(options: &Options, args: &Args) -> Result<Status> {
    if args.paths.iter().any(|path| path == "-") {
        bail!("--staged is for files, and `-` is standard input");
    }
    let mut session = Session::new(options, Workspace::staged)?;
    if let Some(warning) = session.workspace.recover(false)? {
        output::warn(&warning);
    }
    let outcome = run(&session, args);
    session.workspace.save_cache();
    if !matches!(outcome, Ok(Status::Passed)) {
        output::warn("note: only what is staged was read; a repair counts once you `git add` it");
    }
    outcome
}

fn report(session: &Session, args: &Args) -> Result<(Report, Status, Model)> {
    if session.input.is_some() && (args.write_baseline || args.since.is_some()) {
        bail!(
            "--write-baseline and --since are for files, and `-` is standard input\n\
             help: leave the option out; --at says when the text was written"
        );
    }
    let base = session.workspace.branch_point(args.since.as_deref())?;
    let question = Question::of_check(base.is_some());
    let mut model = session.model_for_findings(question, &args.paths, &args.results)?;
    model.request.allows_fixable = args.allow_fixable;
    let findings = output::with_spinner("Checking", || rules::check(&model));
    if let Some(note) = near_misses::require_something_to_check(&model, &findings)? {
        output::warn(&format!("note: {note}"));
    }
    if args.write_baseline {
        let recorded = check::write_baseline(&model, &findings)?;
        output::warn(&format!(
            "Recorded {} in {}. Commit it, and only new findings will fail.",
            count(recorded, "finding"),
            baseline::FILE_NAME
        ));
    }
    let mut checked = check::keep_new(&model, findings, base)?;
    for note in &checked.passed_over.notes {
        output::warn(&format!("note: {note}"));
    }
    // With `--since`, one version judges both sides.
    if args.since.is_none()
        && let Some(note) = check::upgrade_note(&model, &checked)?
    {
        output::warn(&note);
    }
    let report = render(&model, &checked, args)?;
    if args.allow_fixable {
        checked.findings.retain(|finding| finding.fix.is_empty());
    }
    Ok((
        report,
        Status::passed_if(checked.passes(args.strict)),
        model,
    ))
}

fn render(model: &Model, checked: &Checked, args: &Args) -> Result<Report> {
    let (findings, passed_over) = (&checked.findings, &checked.passed_over);
    let mut annotations = String::new();
    let text = match args.format {
        Format::Text => diagnostics::text(model, findings, passed_over, args.all),
        Format::Json => {
            let findings = findings.iter().map(view::Finding::new).collect();
            report::json(&Findings {
                findings,
                passed_over,
            })?
        }
        Format::Github => {
            annotations = annotations::github(findings);
            diagnostics::summary(model, findings, passed_over)
        }
        Format::Sarif => sarif::sarif(findings)?,
    };
    Ok(Report { annotations, text })
}

/// Reports again whenever the repository changes, until it is interrupted. An error is reported,
/// and the next change may mend it.
pub fn watch(options: &Options, args: &Args) -> Result<Status> {
    if args.paths.iter().any(|path| path == "-") {
        bail!("--watch is for files, and `-` is standard input");
    }
    let mut session = Session::new(options, Workspace::open)?;
    let (sender, changes) = mpsc::channel();
    let _watch = session.workspace.repo().watch(move |change| {
        // Nobody listens once the program is ending.
        let _ = sender.send(change);
    })?;
    let mut shown = None;
    loop {
        let refreshed = session.workspace.refresh();
        let outcome = refreshed.and_then(|()| Ok(report(&session, args)?.0));
        let outcome = outcome.map_err(|error| format!("error: {error:#}"));
        // The same report is not printed twice, or output to a file would start the next check.
        if shown.as_ref() != Some(&outcome) {
            show(&outcome)?;
            shown = Some(outcome);
        }
        session.workspace.save_cache();
        wait_for_a_change(&changes, session.workspace.snapshot())?;
    }
}

fn show(outcome: &Result<Report, String>) -> Result<()> {
    if std::io::stdout().is_terminal() {
        console::Term::stdout().clear_screen()?;
    }
    match outcome {
        Ok(report) => report.print()?,
        Err(error) => output::warn(error),
    }
    output::warn("Watching for changes. Press Ctrl-C to stop.");
    Ok(())
}

fn wait_for_a_change(changes: &mpsc::Receiver<DiskChange>, snapshot: &Snapshot) -> Result<()> {
    while !changes.recv()?.bears_on(snapshot) {}
    let deadline = Instant::now() + DELAY;
    while let Some(left) = deadline.checked_duration_since(Instant::now())
        && changes.recv_timeout(left).is_ok()
    {}
    Ok(())
}
