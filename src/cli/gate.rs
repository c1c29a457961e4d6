//! `tick` and `audit`: the gates of one criterion and of a release.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;

use super::output_file::OutputFile;
use super::run::{Meter, TimeLimit, list_commands};
use super::session::{ResultFiles, Session};
use super::{Prose, Status, TextOrJson, output};
use crate::model::Question;
use crate::ops::compare::since::ticked_since;
use crate::ops::run::Options;
use crate::ops::tick::{self, Outcome, plan};
use crate::proof::execute::catch_interrupts;
use crate::report;
use crate::report::terminal::audit;

/// Run the proof of each criterion, as `run` does, and tick it only if that passes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap tick EC-SYNC-4
  roadmap tick SYNC --dry-run
  roadmap tick specs/v2.md#AC-1 specs/v2.md:18
  roadmap tick EC-SYNC-4 EC-SYNC-5 --out results.xml")]
pub struct TickArgs {
    /// A criterion, as ID, DOC#ID or DOC:LINE, or a phase
    #[arg(value_name = "ID", required_unless_present = "since")]
    names: Vec<String>,
    /// Also prove each criterion that was ticked by its ID since HEAD branched off from REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Also run mutated code, as `bite` does, and tick only if the tests catch a mutation
    #[arg(long)]
    bitten: bool,
    /// Write the results as JUnit XML, which `--results` reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Leave out the commands that contain this text, and tick nothing that needs them
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    #[arg(allow_hyphen_values = true)]
    skip: Vec<String>,
    /// List the commands and what is refused already; run and tick nothing
    #[arg(long, conflicts_with = "format")]
    dry_run: bool,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    limit: TimeLimit,
}

pub fn tick(session: &Session, args: &TickArgs) -> Result<Status> {
    let model = session.model(Question::Criteria, &[])?;
    let model = model.for_the_gate(args.bitten);
    let results_file = OutputFile::checked(session, &model, args.out.as_deref(), None)?;
    let mut names = session.names().all_from_the_root(&args.names);
    if let Some(base) = session.workspace.branch_point(args.since.as_deref())? {
        names.extend(ticked_since(&model, base)?);
    }
    if args.dry_run {
        let (schedule, refused) = plan(&model, &names, &args.skip)?;
        list_commands(&schedule)?;
        if model.request.needs_bitten && !schedule.jobs.is_empty() {
            output::print("would then run the tests that pass on mutated code\n")?;
        }
        for tick in &refused {
            let (name, reason) = (&tick.criterion, &tick.reason);
            output::print(&format!("would refuse {name}, because {reason}\n"))?;
        }
        return Ok(Status::passed_if(refused.is_empty()));
    }
    catch_interrupts()?;
    let options = Options {
        skip: &args.skip,
        limit: args.limit.get(),
    };
    let mut meter = Meter::new();
    let ticks = tick::tick(&model, &names, &options, |progress| {
        meter.show(&progress);
        Ok(())
    })?;
    drop(meter);
    output::print(&match args.format {
        TextOrJson::Text => report::terminal::ticks::text(&ticks),
        TextOrJson::Json => report::json(&ticks)?,
    })?;
    if let Some(file) = results_file {
        match &ticks.junit {
            Some(junit) => file.write(junit)?,
            None => output::warn(&format!(
                "note: no command ran, so {} was not written",
                file.name()
            )),
        }
    }
    Ok(Status::passed_if(ticks.count(Outcome::Refused) == 0))
}

/// The release gate: pass only if every criterion is ticked and proven, or waived
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap audit specs/v2.md
  roadmap audit --phase SYNC --results junit.xml
  roadmap audit --bitten --results bites.xml
  roadmap audit --min 80 --format markdown")]
pub struct AuditArgs {
    /// Audit only these documents and folders; a finished one named here counts too
    #[arg(value_name = "DOC")]
    docs: Vec<String>,
    /// Audit one phase
    #[arg(long, value_name = "[DOC#]ALIAS")]
    phase: Option<String>,
    #[command(flatten)]
    results: ResultFiles,
    /// Count only tests that caught a mutation, in the results of `bite`
    #[arg(long)]
    bitten: bool,
    /// The share of criteria that must be met
    #[arg(long, value_name = "PERCENT", default_value = "100", value_parser = percent)]
    min: f64,
    #[arg(long, value_enum, default_value_t)]
    format: Prose,
    /// List every criterion that is not met, every phase and every file left out
    #[arg(long)]
    all: bool,
}

fn percent(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('%').parse() {
        Ok(value) if (0.0..=100.0).contains(&value) => Ok(value),
        _ => Err("give a number from 0 to 100".to_owned()),
    }
}

pub fn audit(session: &Session, args: &AuditArgs) -> Result<Status> {
    let model = session.model_with_results(Question::Criteria, &args.docs, &args.results)?;
    let model = model.for_the_gate(args.bitten);
    let phase = args.phase.as_deref();
    let audit = output::with_spinner("Looking for tests", || {
        audit::audit(&model, phase, args.min)
    })?;
    output::print(&match args.format {
        Prose::Text => audit.text(args.all),
        Prose::Json => report::json(&audit)?,
        Prose::Markdown => report::statement::markdown(&model, &audit)?,
    })?;
    Ok(Status::passed_if(audit.passed))
}
