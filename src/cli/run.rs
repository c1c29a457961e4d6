use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use super::session::Session;
use super::{Status, output};
use crate::model::Question;
use crate::proof::execute::{Ending, Execution, catch_interrupts, execute};
use crate::proof::junit::{self, Case};
use crate::report::style::{BAD, DIM, GOOD, indent, paint, printable};
use crate::review::lookup;
use crate::review::schedule::{Job, schedule};
use crate::text::words::{count, list};

/// Run the proof commands: only test runners and what `allow:` lists, and never through a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap run --dry-run
  roadmap run EC-SYNC-4
  roadmap run --out results.xml && roadmap audit --results results.xml")]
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
    let model = session.model(Question::Criteria, &[])?;
    let mut jobs = Vec::new();
    let mut skipped = 0;
    for job in schedule(&lookup::criteria(&model, &args.names)?) {
        if let Some(refusal) = &job.refusal {
            output::print(&(line(&paint(DIM, "skipped"), &job) + &indent(refusal)))?;
            skipped += 1;
        } else {
            jobs.push(job);
        }
    }
    if jobs.is_empty() {
        bail!(
            "there is no command to run\n\
             help: give a criterion one, as in: Proven by `pytest tests/test_sync.py -k retry`"
        );
    }
    if args.dry_run {
        for job in &jobs {
            output::print(&line("would run", job))?;
        }
        return Ok(Status::Passed);
    }

    let executions = execute_all(session, &jobs, args.limit.duration())?;
    if let Some(path) = &args.out {
        let cases: Vec<Case> = executions.iter().flat_map(Execution::junit_cases).collect();
        session.write(path, &junit::write("roadmap run", &cases))?;
    }
    let passed = executions
        .iter()
        .filter(|each| each.ending == Ending::Passed)
        .count();
    let failed = jobs.len() - passed;
    let ran = count(jobs.len(), "command");
    output::print(&format!(
        "Ran {ran}: {passed} passed, {failed} failed; skipped {skipped}.\n"
    ))?;
    Ok(Status::passed_if(failed == 0))
}

/// Runs the jobs in turn, and prints the outcome of each as it ends.
fn execute_all(session: &Session, jobs: &[Job], limit: Duration) -> Result<Vec<Execution>> {
    catch_interrupts()?;
    let bar = output::progress(jobs.len());
    let mut executions = Vec::new();
    for job in jobs {
        bar.set_message(printable(&job.invocation.key()).into_owned());
        let execution = execute(&job.invocation, session.workspace.root(), &[], limit)?;
        let report = match &execution.ending {
            Ending::Passed => line(&paint(GOOD, "passed "), job),
            ending => {
                let details = indent(&format!("It {ending}.\n{}", execution.tail));
                line(&paint(BAD, "FAILED "), job) + &details
            }
        };
        bar.suspend(|| output::print(&report))?;
        bar.inc(1);
        executions.push(execution);
    }
    bar.finish_and_clear();
    Ok(executions)
}

fn line(outcome: &str, job: &Job) -> String {
    let serves = paint(DIM, format!("({})", list(&job.serves, 4)));
    format!("{outcome} {}  {serves}\n", job.invocation.key())
}
