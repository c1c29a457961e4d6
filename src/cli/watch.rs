//! `check --watch`: reports again whenever the repository changes.

use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::session::{Options, Session};
use super::{Status, check, output};
use crate::repo::{DiskChange, Snapshot};

/// An editor's save, or a checkout, is many events. Those within this time count as one.
const DELAY: Duration = Duration::from_millis(100);

/// Runs until it is interrupted. An error is reported, and the next change may mend it.
pub fn run(options: &Options, args: &check::Args) -> Result<Status> {
    if args.paths.iter().any(|path| path == "-") {
        bail!("--watch is for files, and `-` is standard input");
    }
    let mut session = Session::open(options)?;
    let (sender, changes) = mpsc::channel();
    let _watch = session.workspace.repo().watch(move |change| {
        // Nobody listens once the program is ending.
        let _ = sender.send(change);
    })?;
    let mut shown = None;
    loop {
        let outcome = report(&mut session, args).map_err(|error| format!("error: {error:#}"));
        // The same report is not printed twice, or output to a file would start the next check.
        if shown.as_ref() != Some(&outcome) {
            show(&outcome)?;
            shown = Some(outcome);
        }
        session.workspace.save_cache();
        wait_for_a_change(&changes, session.workspace.snapshot())?;
    }
}

fn report(session: &mut Session, args: &check::Args) -> Result<check::Report> {
    session.workspace.refresh()?;
    let (report, _) = check::report(session, args)?;
    Ok(report)
}

fn show(outcome: &Result<check::Report, String>) -> Result<()> {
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
