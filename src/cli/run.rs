use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::builder::NonEmptyStringValueParser;

use super::output_file::OutputFile;
use super::session::Session;
use super::{Status, output};
use crate::model::lookup;
use crate::model::{Model, Question};
use crate::ops::run::{self, Options, Portion, Progress, Run};
use crate::ops::schedule::{Job, Schedule, schedule};
use crate::proof::Results;
use crate::proof::execute::{Execution, Limit, catch_interrupts};
use crate::proof::junit::Outcome;
use crate::proof::workers::Shard;
use crate::report::terminal::style::{BAD, DIM, GOOD, indent, paint, printable};
use crate::text::words::{count, list, shorten};

/// How much of a built command is shown while running. `--dry-run` shows it whole.
const SHOWN_LENGTH: usize = 120;
const SKIPPED_LENGTH: usize = 40;

/// Run every linked test and proof command: only test runners and what `allow:` lists, and never
/// through a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap run --dry-run
  roadmap run EC-SYNC-4
  roadmap run specs/v2.md --skip e2e
  roadmap run --out results.xml && roadmap audit --results results.xml")]
pub struct Args {
    /// Run only the proofs of these documents, folders, phases or criteria
    #[arg(value_name = "DOC|ID")]
    names: Vec<String>,
    /// Write the results as JUnit XML, which `--results` reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Leave out the commands that contain this text; may be given more than once
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    #[arg(allow_hyphen_values = true)]
    skip: Vec<String>,
    /// List the commands, and run none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    division: Division,
}

/// For a command that has `--out`.
#[derive(clap::Args)]
pub struct Division {
    /// Run this many commands at once
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Do one part of the work, such as 2/4; `--results` takes the parts together
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep what passed in the `--out` file, unless the code has changed, and do the rest
    #[arg(long, requires = "out")]
    resume: bool,
}

impl Division {
    pub fn portion(&self, session: &Session, model: &Model, out: Option<&Path>) -> Result<Portion> {
        let mut earlier = None;
        if let Some(out) = out.filter(|_| self.resume) {
            let read = Results::to_resume(&session.folder.join(out), &model.snapshot);
            let failure = || format!("cannot resume from {}", out.display());
            match read.with_context(failure)? {
                Ok(results) => earlier = Some(results),
                Err(reason) => output::warn(&format!("note: starting afresh, since {reason}")),
            }
        }
        Ok(Portion {
            shard: self.shard.unwrap_or(Shard::WHOLE),
            jobs: self.jobs,
            earlier,
        })
    }
}

#[derive(clap::Args)]
pub struct TimeLimit {
    /// End a command, and all that it started, after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = run::USUAL_SECONDS)]
    timeout: u32,
}

impl TimeLimit {
    pub fn get(&self) -> Limit<'static> {
        Limit {
            time: Duration::from_secs(self.timeout.into()),
            is_cancelled: &|| false,
        }
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model(Question::Criteria, &[])?;
    let results_file = OutputFile::checked(session, &model, args.out.as_deref(), None)?;
    let mut names = Vec::new();
    for name in &args.names {
        names.push(session.name_from_the_root(name));
    }
    let criteria = lookup::criteria(&model, &names)?;
    let portion = args
        .division
        .portion(session, &model, args.out.as_deref())?;
    // A shard may be empty, and so may what is left to resume.
    let require_a_command = |own: &Schedule| {
        if own.jobs.is_empty() && schedule(&criteria, &args.skip).jobs.is_empty() {
            list_commands(own)?;
            if criteria.is_empty()
                && let Some(past) = model.criteria().next()
            {
                bail!(
                    "there is no command to run, since every criterion is in a finished document\n\
                     help: to run one all the same, name it, such as {}",
                    past.document().path()
                );
            }
            bail!(
                "there is no command to run\n\
                 help: link a test with `roadmap link`, or give a criterion a command, as in: \
                 Proven by `pytest tests/test_sync.py -k retry`"
            );
        }
        Ok(())
    };
    if args.dry_run {
        let (schedule, _) = portion.schedule(&model, &criteria, &args.skip);
        // Showing what `--skip` leaves out is an answer, even if that is everything.
        if args.skip.is_empty() || schedule.skipped.is_empty() {
            require_a_command(&schedule)?;
        }
        list_commands(&schedule)?;
        return Ok(Status::Passed);
    }

    catch_interrupts()?;
    let options = Options {
        skip: &args.skip,
        limit: args.limit.get(),
    };
    let mut meter = Meter::new();
    let run = run::prove_portion(&model, &criteria, &options, &portion, |progress| {
        match progress {
            Progress::Planned(schedule) => require_a_command(schedule)?,
            Progress::Started(..) | Progress::Biting(_) => {}
            Progress::Ended(job, it) => meter.bar.suspend(|| output::print(&outcome(job, it)))?,
        }
        meter.show(&progress);
        Ok(())
    })?;
    drop(meter);
    if let Some(file) = results_file
        && (run.interruption.is_none() || !run.executions.is_empty())
    {
        file.write(&run.junit())?;
    }
    if let Some(error) = run.interruption {
        return Err(error);
    }
    if portion.earlier.is_some() {
        output::print("Kept what passed in the earlier results.\n")?;
    }
    output::print(&summary(&model, &run))?;
    let passed = run.count(Outcome::Passed);
    Ok(Status::passed_if(passed == run.executions.len()))
}

/// Shows what is running: as a bar on a terminal, and elsewhere as a line for each process.
pub struct Meter {
    bar: indicatif::ProgressBar,
}

impl Meter {
    pub fn new() -> Self {
        let bar = indicatif::ProgressBar::hidden();
        Self { bar }
    }

    pub fn show(&mut self, progress: &Progress) {
        match *progress {
            Progress::Planned(schedule) => self.bar = output::progress(schedule.jobs.len()),
            Progress::Started(job, others) => {
                let mut title = title(job);
                if others > 0 {
                    title += &format!(" and {others} more in one process");
                }
                if self.bar.is_hidden() {
                    let (done, all) = (self.bar.position(), self.bar.length().unwrap_or(0));
                    output::warn(&format!("[{done}/{all} done] running {title}"));
                }
                self.bar.set_message(printable(&title).into_owned());
            }
            Progress::Ended(..) => self.bar.inc(1),
            Progress::Biting(criterion) => {
                let title = format!("biting {}", criterion.label());
                self.bar.set_message(printable(&title).into_owned());
            }
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// What would be run, and then what is skipped and why.
pub fn list_commands(schedule: &Schedule) -> Result<()> {
    for job in &schedule.jobs {
        output::print(&line("would run", &job.invocation.key(), &job.serves))?;
    }
    let mut entries = Vec::new();
    for skipped in &schedule.skipped {
        let first = line(&paint(DIM, "skipped"), &skipped.what, &skipped.serves);
        output::print(&(first + &indent(&skipped.reason)))?;
        entries.extend(&skipped.allow);
    }
    entries.sort();
    entries.dedup();
    if !entries.is_empty() {
        let yaml = indent(&format!("allow:\n{}", serde_yaml::to_string(&entries)?));
        output::print(&format!(
            "To run those that you trust, add them to roadmap.yaml:\n{yaml}"
        ))?;
    }
    Ok(())
}

fn title(job: &Job) -> String {
    let key = job.invocation.key();
    if job.tests.is_empty() || key.len() <= SHOWN_LENGTH {
        return key;
    }
    let tests = count(job.tests.len(), "test");
    format!("{} [{tests}]", shorten(&key, SHOWN_LENGTH))
}

fn outcome(job: &Job, execution: &Execution) -> String {
    let (label, details) = match execution.ending.outcome() {
        Outcome::Passed => (paint(GOOD, "passed "), String::new()),
        // The summary gives each cause once.
        Outcome::Skipped if job.has_run_in_part(execution) => {
            (paint(DIM, "in part"), String::new())
        }
        Outcome::Skipped => (paint(DIM, "not run"), String::new()),
        _ => (paint(BAD, "FAILED "), indent(&execution.account())),
    };
    line(&label, &title(job), &job.serves) + &details
}

fn summary(model: &Model, run: &Run) -> String {
    let mut out = String::new();
    let mut unproven = Vec::new();
    for found in run.left_unproven(model) {
        unproven.push(format!("{}::{}", found.path, found.test.name()));
    }
    if !unproven.is_empty() {
        out += &format!(
            "Skipped or not reported by the runner: {}\n",
            list(unproven, 5)
        );
    }
    let mut obstacles: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    let mut partial = 0;
    for (job, execution) in run.schedule.jobs.iter().zip(&run.executions) {
        if execution.ending.obstacle().is_some() {
            let mut cause = format!("the command {}", execution.ending);
            if job.has_run_in_part(execution) {
                partial += 1;
                cause.insert_str(0, "a part of ");
            }
            let unserved = Run::unserved(model, job, execution);
            obstacles.entry(cause).or_default().extend(unserved);
        }
    }
    for (cause, mut serves) in obstacles {
        serves.sort();
        serves.dedup();
        out += &format!("Unproven, because {cause}  ({})\n", list(serves, 4));
    }
    let ran = count(run.executions.len(), "command");
    let (passed, failed) = (run.count(Outcome::Passed), run.count(Outcome::Failed));
    out += &format!("Ran {ran}: {passed} passed, {failed} failed");
    if partial > 0 {
        out += &format!(", {partial} ran in part");
    }
    let unable = run.count(Outcome::Skipped) - partial;
    if unable > 0 {
        out += &format!(", {unable} could not run here");
    }
    let skipped = &run.schedule.skipped;
    out += &format!("; skipped {}", skipped.len());
    if !skipped.is_empty() {
        let names = skipped.iter().map(|it| shorten(&it.what, SKIPPED_LENGTH));
        out += &format!(" ({}). `--dry-run` says why", list(names, 2));
    }
    if skipped.iter().any(|it| it.allow.is_some()) {
        out += ", and what to list under `allow:`";
    }
    out + ".\n"
}

fn line(outcome: &str, command: &str, serves: &[String]) -> String {
    let serves = paint(DIM, format!("({})", list(serves, 4)));
    format!("{outcome} {command}  {serves}\n")
}
