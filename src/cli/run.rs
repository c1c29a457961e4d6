use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use super::session::{ResultFiles, Session, criteria_named};
use super::{Status, output};
use crate::model::Request;
use crate::proof::execute::{Ending, catch_interrupts, execute};
use crate::proof::junit;
use crate::report::style::{BAD, DIM, GOOD, indent, paint};
use crate::review::audit::in_scope;
use crate::review::schedule::{Job, schedule};
use crate::text::words::{count, list};

/// Run the proof commands: only test runners and what `allow:` lists, and never through a shell
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roadmap run --dry-run\n  roadmap run EC-SYNC-4\n  roadmap run --out results.xml && roadmap audit --results results.xml"
)]
pub struct Args {
    /// Run only the commands of these criteria or phases
    #[arg(value_name = "ID")]
    names: Vec<String>,
    /// Write the results as JUnit XML, which `--results` reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// List the commands, and run none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    limit: TimeLimit,
}

#[derive(clap::Args)]
pub struct TimeLimit {
    /// End a command, and all that it started, after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u32,
}

impl TimeLimit {
    pub fn duration(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_for_view(&[], &ResultFiles::default(), Request::default())?;
    let criteria = if args.names.is_empty() {
        in_scope(model)
    } else {
        criteria_named(model, &args.names)?
    };
    let (jobs, skipped): (Vec<Job>, Vec<Job>) = schedule(model, &criteria)
        .into_iter()
        .partition(|job| job.refusal.is_none());
    let line = |word: String, job: &Job| {
        format!(
            "{word} {}  {}\n",
            job.invocation.key(),
            paint(DIM, format!("({})", list(&job.serves, 4)))
        )
    };
    output::print(
        &skipped
            .iter()
            .map(|job| {
                line(paint(DIM, "skipped"), job)
                    + &indent(job.refusal.as_deref().unwrap_or_default())
            })
            .collect::<String>(),
    )?;
    if jobs.is_empty() {
        bail!(
            "there is no command to run\nhelp: give a criterion one, as in: Proven by `pytest tests/test_sync.py -k retry`"
        );
    }
    if args.dry_run {
        output::print(
            &jobs
                .iter()
                .map(|job| line("would run".to_owned(), job))
                .collect::<String>(),
        )?;
        return Ok(Status::Passed);
    }
    catch_interrupts()?;
    let (bar, mut cases, mut failures) = (output::progress(jobs.len()), Vec::new(), 0);
    for job in &jobs {
        bar.set_message(crate::report::style::printable(&job.invocation.key()).into_owned());
        let execution = execute(
            &job.invocation,
            &session.repo.root,
            &[],
            args.limit.duration(),
        )?;
        let report = match &execution.ending {
            Ending::Passed => line(paint(GOOD, "passed "), job),
            ending => {
                line(paint(BAD, "FAILED "), job)
                    + &indent(&format!("It {ending}.\n{}", execution.tail))
            }
        };
        bar.suspend(|| output::print(&report))?;
        bar.inc(1);
        failures += usize::from(execution.ending != Ending::Passed);
        cases.extend(execution.junit_cases());
    }
    bar.finish_and_clear();
    args.out
        .iter()
        .try_for_each(|path| session.write(path, &junit::write("roadmap run", &cases)))?;
    output::print(&format!(
        "Ran {}: {} passed, {failures} failed; skipped {}.\n",
        count(jobs.len(), "command"),
        jobs.len() - failures,
        skipped.len()
    ))?;
    Ok(Status::passed_if(failures == 0))
}
