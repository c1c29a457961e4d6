use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::run::TimeLimit;
use super::session::{ResultFiles, Session, criteria_named};
use super::{Status, TextOrJson, output};
use crate::model::Request;
use crate::proof::bite::{self, Bench, Bite};
use crate::proof::execute::{Execution, catch_interrupts};
use crate::proof::junit::{self, Case, Outcome};
use crate::repo::Snapshot;
use crate::report::style::{BAD, GOOD, indent, paint};
use crate::review::audit::in_scope;
use crate::review::schedule::test_runs;
use crate::spec::Claim;

/// Show that proofs can fail: break the code in a scratch copy, and expect the tests to notice
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roadmap bite --out bites.xml\n  roadmap bite EC-SYNC-4 --against HEAD~1"
)]
pub struct Args {
    /// Try only these criteria or phases
    #[arg(value_name = "ID")]
    names: Vec<String>,
    /// Run today's tests on the source at REV, instead of applying the declared mutations
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// Write the results as JUnit XML, which `--results` reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    limit: TimeLimit,
}

#[derive(Serialize)]
struct Bites {
    bites: Vec<Tried>,
}

#[derive(Serialize)]
struct Tried {
    criterion: String,
    doc: String,
    outcome: Bite,
    reason: String,
    #[serde(skip)]
    key: String,
}

impl Tried {
    fn junit_case(&self) -> Case {
        let outcome = match self.outcome {
            Bite::Caught => Outcome::Passed,
            Bite::Survived => Outcome::Failed,
            Bite::NotApplied | Bite::BaselineFailed => Outcome::Skipped,
        };
        Case {
            message: self.reason.clone(),
            ..Case::new(crate::proof::MUTATION.to_owned(), self.key.clone(), outcome)
        }
    }

    fn text(&self) -> String {
        let (first, rest) = self.reason.split_once('\n').unwrap_or((&self.reason, ""));
        format!(
            "{} {}: {first}\n{}",
            paint(
                if self.outcome == Bite::Caught {
                    GOOD
                } else {
                    BAD
                },
                format!("{:<8}", self.outcome.name())
            ),
            self.criterion,
            indent(rest)
        )
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_for_view(&[], &ResultFiles::default(), Request::default())?;
    let indices = if args.names.is_empty() {
        in_scope(model)
    } else {
        criteria_named(model, &args.names)?
    };
    let criteria = indices
        .iter()
        .map(|&index| &model.criteria[index])
        .filter(|criterion| criterion.claim != Claim::Dropped);
    let old = args
        .against
        .as_ref()
        .map(|revision| {
            Snapshot::at(
                session.repo,
                session.repo.require_history()?.resolve(revision)?,
            )
        })
        .transpose()?;
    let rewound = old.map(|old| std::rc::Rc::new(bite::rewind(session.snapshot, &old)));
    let mut trials = Vec::new();
    for criterion in criteria {
        let (key, mutations) = (
            model.key(criterion),
            &model.written(criterion).offer.mutations,
        );
        match &rewound {
            Some(_)
                if criterion.evidence.tests.is_empty()
                    && test_runs(model, criterion).is_empty() => {}
            Some(changes) => trials.push((
                criterion,
                format!("{key} against a revision"),
                bite::applies_to(
                    changes,
                    criterion
                        .evidence
                        .tests
                        .iter()
                        .map(|linked| linked.path.as_str()),
                )
                .map(|()| changes.clone()),
            )),
            None => trials.extend(mutations.iter().map(|mutation| {
                (
                    criterion,
                    bite::mutation_key(&key, mutation),
                    bite::mutate(session.snapshot, mutation).map(Into::into),
                )
            })),
        }
    }
    if trials.is_empty() {
        bail!(
            "there is nothing to try\nhelp: declare a mutation in a `diff` fence inside a criterion, or use `--against REV` on criteria that have tests"
        );
    }
    catch_interrupts()?;
    let (mut bench, bar, mut bites) = (
        Bench::new(session.snapshot, args.limit.duration())?,
        output::progress(trials.len()),
        Vec::new(),
    );
    for (criterion, key, changes) in trials {
        bar.set_message(model.label(criterion));
        let (outcome, reason) = match (changes, test_runs(model, criterion)) {
            (Err(reason), _) => (Bite::NotApplied, reason),
            (_, invocations) if invocations.is_empty() => (
                Bite::BaselineFailed,
                "it has no test that can be run".to_owned(),
            ),
            (Ok(changes), invocations) => bench.try_changes(&invocations, &changes)?,
        };
        bites.push(Tried {
            criterion: model.label(criterion),
            doc: model.path(criterion.doc).to_owned(),
            outcome,
            reason,
            key,
        });
        bar.inc(1);
    }
    bar.finish_and_clear();
    let cases: Vec<Case> = bench
        .baselines
        .values()
        .flat_map(Execution::junit_cases)
        .chain(bites.iter().map(Tried::junit_case))
        .collect();
    args.out
        .iter()
        .try_for_each(|path| session.write(path, &junit::write("roadmap bite", &cases)))?;
    let (caught, total) = (
        bites
            .iter()
            .filter(|tried| tried.outcome == Bite::Caught)
            .count(),
        bites.len(),
    );
    output::print(&match args.format {
        TextOrJson::Text => {
            bites.iter().map(Tried::text).collect::<String>()
                + &format!("Caught {caught} of {total}.\n")
        }
        TextOrJson::Json => crate::report::json(&Bites { bites })?,
    })?;
    Ok(Status::passed_if(caught == total))
}
