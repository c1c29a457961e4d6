use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::output_file::OutputFile;
use super::run::{Division, TimeLimit};
use super::session::Session;
use super::{Status, TextOrJson, output};
use crate::model::lookup;
use crate::model::{Criterion, Model, Question};
use crate::ops::bite::{self, Finding, Method, Options, Progress, Tried};
use crate::proof::bite::Bite;
use crate::proof::execute::catch_interrupts;
use crate::proof::judgement::{Judgement, Verdict};
use crate::report;
use crate::report::terminal::style::{BAD, DIM, GOOD, indent, paint, printable};
use crate::text::file_names::one_line;
use crate::text::words::count;

/// Show that proofs can fail: break the code in a scratch copy, and expect the tests to notice
#[derive(clap::Args)]
#[command(
    after_help = "With no ID, `--all` or `--since`, only declared mutations are tried.
Broken code is run, so bite only where the tests can do no harm.

Examples:
  roadmap bite EC-SYNC-4
  roadmap bite --all --out bites.xml
  roadmap bite --since origin/main
  roadmap bite EC-SYNC-4 --against HEAD~1"
)]
pub struct Args {
    /// Bite these criteria, phases or documents; one that declares no mutation gets generated ones
    #[arg(value_name = "ID")]
    names: Vec<String>,
    /// Bite every criterion that is done
    #[arg(long, conflicts_with_all = ["names", "since"])]
    all: bool,
    /// Bite the criteria whose tests or source have changed since REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Try at most this many generated mutations for one criterion [default: 16]
    #[arg(long, value_name = "N", conflicts_with = "against")]
    tries: Option<NonZeroUsize>,
    /// Run today's tests on the source at REV, instead of applying mutations
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Write the results as JUnit XML, which `--results` reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    division: Division,
}

impl Args {
    fn method(&self) -> Method<'_> {
        match &self.against {
            Some(revision) => Method::Against(revision),
            None if self.names.is_empty() && !self.all && self.since.is_none() => Method::Declared,
            None => Method::Generated {
                tries: self.tries.map_or(bite::USUAL_TRIES, NonZeroUsize::get),
            },
        }
    }

    fn criteria<'m>(&self, session: &Session, model: &'m Model) -> Result<Vec<Criterion<'m>>> {
        let names = self.names.iter().map(|it| session.name_from_the_root(it));
        let mut criteria = lookup::criteria(model, &names.collect::<Vec<_>>())?;
        if self.all {
            criteria.retain(|&it| bite::is_due(it));
        }
        if let Some(revision) = &self.since {
            bite::keep_touched(model, revision, &mut criteria)?;
        } else if !criteria.iter().any(|&it| bite::applies(self.method(), it)) {
            bail!(
                "there is nothing to try\n\
                 help: name criteria that have tests, or use `--all`; with neither, only the \
                 mutations declared in `diff` fences are tried"
            );
        }
        Ok(criteria)
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model(Question::Criteria, &[])?;
    let results_file = OutputFile::checked(session, &model, args.out.as_deref(), None)?;
    let criteria = args.criteria(session, &model)?;
    let portion = args
        .division
        .portion(session, &model, args.out.as_deref())?;
    let options = Options {
        method: args.method(),
        limit: args.limit.get(),
    };

    catch_interrupts()?;
    let mut bar = indicatif::ProgressBar::hidden();
    let mut bitten = bite::bite(&model, &criteria, &options, &portion, |progress| {
        match progress {
            Progress::Planned(steps) => bar = output::progress(steps),
            Progress::Started(criterion) => bar.set_message(one_line(&criterion.label())),
            Progress::Ended => bar.inc(1),
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    // What was finished before an interruption is kept for `--resume`.
    let has_news = bitten.interruption.is_none() || !bitten.findings.is_empty();
    if let Some(file) = results_file.filter(|_| has_news) {
        file.write(&bitten.junit())?;
    }
    if let Some(error) = bitten.interruption.take() {
        return Err(error);
    }
    let advice: BTreeSet<&String> = bitten.findings.iter().flat_map(|it| &it.advice).collect();
    for advice in advice {
        output::warn(&format!("note: {advice}"));
    }
    output::print(&match args.format {
        TextOrJson::Text => text(&bitten.findings),
        TextOrJson::Json => report::json(&bitten.report())?,
    })?;
    Ok(Status::passed_if(bitten.passed()))
}

fn text(findings: &[Finding]) -> String {
    let mut out = String::new();
    let mut verdicts = Vec::new();
    let mut chosen: Vec<&Tried> = Vec::new();
    for finding in findings {
        let is_generated = finding.criterion.written().offer.mutations.is_empty();
        match &finding.judgement {
            Some(judgement) if is_generated => out += &generated(finding, judgement),
            _ => {
                out.extend(finding.bites.iter().map(declared));
                chosen.extend(&finding.bites);
            }
        }
        verdicts.extend(finding.judgement.iter().map(|it| it.verdict));
    }
    if findings
        .iter()
        .flat_map(|it| &it.bites)
        .any(|it| it.diff.is_some())
    {
        out += "A survivor is advice. To require that the tests catch one, paste its lines from \
                \"Falsified by\" into the criterion.\n";
    }
    if !chosen.is_empty() {
        let caught = chosen
            .iter()
            .filter(|it| it.outcome == Bite::Caught)
            .count();
        out += &format!("Caught {caught} of {}.\n", chosen.len());
    }
    if !verdicts.is_empty() || findings.is_empty() {
        let kinds = [
            Verdict::Guarded,
            Verdict::Unguarded,
            Verdict::Hollow,
            Verdict::Unknown,
        ];
        let counts = kinds.map(|kind| {
            let number = verdicts.iter().filter(|&&it| it == kind).count();
            format!("{number} {}", kind.name())
        });
        out += &format!(
            "Bit {}: {}.\n",
            count(verdicts.len(), "criterion"),
            counts.join(", ")
        );
    }
    out
}

fn declared(tried: &Tried) -> String {
    let colour = if tried.outcome == Bite::Caught {
        GOOD
    } else {
        BAD
    };
    let outcome = paint(colour, format!("{:<8}", tried.outcome.name()));
    line(&outcome, &tried.criterion, &tried.reason)
}

fn generated(finding: &Finding, judgement: &Judgement) -> String {
    let colour = match judgement.verdict {
        _ if finding.fails => BAD,
        Verdict::Guarded => GOOD,
        _ => DIM,
    };
    let verdict = paint(colour, format!("{:<9}", judgement.verdict.name()));
    let mut out = line(&verdict, &finding.criterion.label(), &judgement.reason);
    for (bite, tried) in judgement.bites.iter().zip(&finding.bites) {
        if let Some(diff) = &tried.diff {
            let head = format!("survived at {}:{}: {}", bite.path, bite.line, bite.change);
            out += &indent(&format!("{head}\nFalsified by:\n```diff\n{diff}```"));
        }
    }
    out
}

fn line(outcome: &str, criterion: &str, reason: &str) -> String {
    let (first, rest) = reason.split_once('\n').unwrap_or((reason, ""));
    format!(
        "{outcome} {criterion}: {}\n{}",
        printable(first),
        indent(rest)
    )
}
