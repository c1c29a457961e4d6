//! Runs the proofs of some criteria, and gathers what became of them.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Criterion, LinkedTest, Model, Proof};
use crate::ops::bite;
use crate::ops::schedule::{Job, Schedule, schedule, schedule_some, with_bases};
use crate::proof::execute::{Ending, Execution, Limit, execute};
use crate::proof::fingerprint::Fingerprint;
use crate::proof::judgement::VERDICT;
use crate::proof::junit::{self, Case, Outcome};
use crate::proof::sharing::{self, Group};
use crate::proof::workers::{Shard, Worker, in_parallel};
use crate::proof::{COMMAND, FoundTest, Invocation, MUTATION, Results};
use crate::repo::Snapshot;

/// How long a command may take, unless the user says otherwise.
pub const USUAL_SECONDS: u32 = 600;

pub struct Options<'a> {
    /// Commands that contain one of these texts are left out.
    pub skip: &'a [String],
    /// For each command.
    pub limit: Limit<'a>,
}

/// Which part of the work is done here, and how much of it at once.
pub struct Portion {
    pub shard: Shard,
    pub jobs: NonZeroUsize,
    /// What passed in these is not run again.
    pub earlier: Option<Results>,
}

/// What a caller may show while it waits.
pub enum Progress<'a> {
    Planned(&'a Schedule),
    /// With the number of other jobs that share its process.
    Started(&'a Job, usize),
    Ended(&'a Job, &'a Execution),
    /// The commands have ended, and this criterion's code is being mutated.
    Biting(Criterion<'a>),
}

#[derive(Serialize, JsonSchema)]
pub struct Ran {
    pub command: String,
    pub passed: bool,
    /// How it ended, and the last lines that it printed, if it did not pass.
    pub output: Option<String>,
}

pub struct Run {
    pub schedule: Schedule,
    /// One for each job of the schedule.
    pub executions: Vec<Execution>,
    /// The source and tests that changed while the commands ran.
    pub edited_code: Vec<String>,
    /// Why it ended early. The schedule then has only the jobs that ended.
    pub interruption: Option<anyhow::Error>,
    cases: Vec<Case>,
    fingerprint: Fingerprint,
}

/// Runs all that the criteria and their bases need. An error from `watch` ends the run.
/// If the model needs `bitten`, those that passed are then bitten.
///
/// To judge the criteria by the outcome, analyse the workspace again with [`Run::results`].
pub fn prove(
    model: &Model,
    criteria: &[Criterion],
    options: &Options,
    mut watch: impl FnMut(Progress) -> Result<()>,
) -> Result<Run> {
    let mut run = prove_portion(model, criteria, options, &Portion::WHOLE, &mut watch)?;
    if let Some(error) = run.interruption.take() {
        return Err(error);
    }
    if model.request.needs_bitten {
        run.bite_what_passed(model, criteria, options.limit, watch)?;
    }
    Ok(run)
}

/// As [`prove`], but what ended before an interruption is kept.
pub fn prove_portion(
    model: &Model,
    criteria: &[Criterion],
    options: &Options,
    portion: &Portion,
    mut watch: impl FnMut(Progress) -> Result<()>,
) -> Result<Run> {
    let (mut schedule, mut postponed) = portion.schedule(model, criteria, options.skip);
    watch(Progress::Planned(&schedule))?;
    let mut fingerprint = Fingerprint::take(&model.snapshot, model.written_documents());
    let jobs = std::mem::take(&mut schedule.jobs);
    let executor = Executor {
        model,
        jobs: &jobs,
        limit: options.limit,
    };
    let mut ended: Vec<Option<Execution>> = jobs.iter().map(|_| None).collect();
    let outcome = in_parallel(
        &executor.groups(jobs.iter().map(|job| &job.invocation)),
        portion.jobs,
        |group, worker| executor.carry_out(group, worker),
        |event| match event {
            Event::Started(job, others) => watch(Progress::Started(&jobs[job], others)),
            Event::Ended(job, it) => watch(Progress::Ended(&jobs[job], ended[job].insert(it))),
        },
    );

    let mut executions = Vec::new();
    let mut cases = Vec::new();
    for (job, execution) in jobs.into_iter().zip(ended) {
        let Some(execution) = execution else {
            postponed.push(job);
            continue;
        };
        cases.extend(execution.junit_cases());
        cases.extend(job.spellings.iter().map(|it| execution.as_command(it)));
        executions.push(execution);
        schedule.jobs.push(job);
    }
    cases.extend(postponed.iter().flat_map(not_run));
    if let Some(earlier) = &portion.earlier {
        cases = earlier.followed_by(cases, &written_commands(model));
    }
    let after = Snapshot::work_tree(&model.snapshot.repo);
    let edited_code = fingerprint.edited_code(&after);
    fingerprint.leave_out_what_was_written(&after);
    Ok(Run {
        schedule,
        executions,
        edited_code,
        interruption: outcome.err(),
        cases,
        fingerprint,
    })
}

/// Says that a job is still to be run, so that no criterion passes on its other commands alone.
fn not_run(job: &Job) -> impl Iterator<Item = Case> {
    let keys = job.spellings.iter().cloned().chain([job.invocation.key()]);
    keys.map(|key| Case {
        message: "It was not run: it is left to another shard, or to `--resume`".to_owned(),
        ..Case::new(COMMAND.to_owned(), key, Outcome::Skipped)
    })
}

fn written_commands(model: &Model) -> FxHashSet<String> {
    let offered = model.criteria().flat_map(|it| &it.evidence().commands);
    let invocations = offered.flat_map(|it| &it.command.invocations);
    invocations.map(Invocation::key).collect()
}

impl Portion {
    /// Everything, one command at a time.
    pub const WHOLE: Self = Self {
        shard: Shard::WHOLE,
        jobs: NonZeroUsize::MIN,
        earlier: None,
    };

    /// What is to be run here, and the written commands of the other shards.
    ///
    /// The written commands and then the files of the other tests are dealt out in turn. That is
    /// done before earlier results are looked at, since each shard has its own.
    pub fn schedule(
        &self,
        model: &Model,
        criteria: &[Criterion],
        skip: &[String],
    ) -> (Schedule, Vec<Job>) {
        let whole = schedule(criteria, skip);
        if self.shard == Shard::WHOLE && self.earlier.is_none() {
            return (whole, Vec::new());
        }
        let written = schedule_some(criteria, skip, &|_| false).jobs;
        let tests = whole.jobs.iter().flat_map(|job| &job.tests);
        let files: BTreeSet<&str> = tests.map(|it| it.path.as_str()).collect();
        let own_files: FxHashSet<&str> = (written.len()..)
            .zip(files)
            .filter_map(|(place, file)| self.shard.has(place).then_some(file))
            .collect();
        let mut own_commands = FxHashSet::default();
        let mut others = Vec::new();
        for (place, job) in written.into_iter().enumerate() {
            if !self.shard.has(place) {
                others.push(job);
            } else if !self.has_passed(model, &job) {
                own_commands.insert(job.invocation.meaning());
            }
        }
        let is_wanted = |LinkedTest { path, test, .. }: &LinkedTest| {
            let earlier = self.earlier.as_ref();
            let outcome = earlier.and_then(|it| it.of_test(&model.code.suite, path, test));
            own_files.contains(path.as_str()) && outcome != Some(Outcome::Passed)
        };
        let mut jobs = schedule_some(criteria, skip, &is_wanted).jobs;
        jobs.retain(|job| {
            !job.tests.is_empty() || own_commands.contains(&job.invocation.meaning())
        });
        (Schedule { jobs, ..whole }, others)
    }

    fn has_passed(&self, model: &Model, job: &Job) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| {
            let mut keys = job.spellings.iter().cloned().chain([job.invocation.key()]);
            keys.all(|key| earlier.of_command(&key) == Some(Outcome::Passed))
                && outcomes(model, earlier, &job.invocation)
                    .iter()
                    .all(|it| *it == Some(Outcome::Passed))
        })
    }
}

/// The outcome of each test that a command is known to select.
fn outcomes(model: &Model, results: &Results, invocation: &Invocation) -> Vec<Option<Outcome>> {
    let suite = &model.code.suite;
    let outcome = |FoundTest { path, test }: &FoundTest| {
        results.of_cases_named(suite, path, test, &invocation.cases_named(path, test))
    };
    let selection = suite.selection(invocation);
    let found = selection.iter().flat_map(|it| it.tests());
    found.map(outcome).collect()
}

/// A job is given by its place.
enum Event {
    Started(usize, usize),
    Ended(usize, Execution),
}

struct Executor<'a> {
    model: &'a Model,
    jobs: &'a [Job],
    limit: Limit<'a>,
}

impl Executor<'_> {
    fn groups<'i>(&self, commands: impl Iterator<Item = &'i Invocation>) -> Vec<Group> {
        let commands: Vec<&Invocation> = commands.collect();
        let allow = &self.model.config.settings.allow;
        sharing::groups(&self.model.code.suite, allow, &commands)
    }

    fn execute(&self, invocation: &Invocation, built_for: &[FoundTest]) -> Result<Execution> {
        let mut execution = execute(invocation, &self.model.snapshot.repo.root, &[], self.limit)?;
        execution.attribute(&self.model.code.suite, invocation, built_for);
        Ok(execution)
    }

    fn carry_out(&self, group: &Group, worker: &Worker<Event>) -> Result<()> {
        let mut alone = group.members.clone();
        if let Some(joined) = &group.joined {
            worker.tell(Event::Started(alone[0], alone.len() - 1));
            let mut shared = self.execute(joined, &[])?;
            if shared.ending == Ending::Passed {
                let results = Results::of_cases(shared.cases.clone());
                alone.retain(|&job| {
                    let invocation = &self.jobs[job].invocation;
                    // By itself it would fail if it ran no test, or not one that it names.
                    let outcomes = outcomes(self.model, &results, invocation);
                    if outcomes.contains(&None) || !outcomes.contains(&Some(Outcome::Passed)) {
                        return true;
                    }
                    let cases = std::mem::take(&mut shared.cases);
                    worker.tell(Event::Ended(job, Execution::passed(invocation, cases)));
                    false
                });
            }
        }
        for job in alone {
            worker.tell(Event::Started(job, 0));
            worker.tell(Event::Ended(job, self.by_itself(&self.jobs[job])?));
        }
        Ok(())
    }

    fn by_itself(&self, job: &Job) -> Result<Execution> {
        let mut execution = self.execute(&job.invocation, &job.tests)?;
        if job.by_file.len() < 2 || !execution.has_stopped_early() {
            return Ok(execution);
        }
        // A file that does not load can stop the whole batch, which says nothing of the others.
        let results = Results::of_cases(execution.cases.clone());
        let mut others: Vec<&Invocation> = job.by_file.iter().collect();
        others.retain(|it| !self.is_unloaded(&results, it));
        for group in self.groups(others.iter().copied()) {
            if let Some(joined) = &group.joined
                && others.len() < job.by_file.len()
            {
                let shared = self.execute(joined, &[])?;
                if !shared.has_stopped_early() {
                    execution.add(shared);
                    continue;
                }
            }
            for member in group.members {
                execution.add(self.execute(others[member], &[])?);
            }
        }
        Ok(execution)
    }

    fn is_unloaded(&self, results: &Results, one_file: &Invocation) -> bool {
        let selection = self.model.code.suite.selection(one_file);
        let first = selection.as_ref().and_then(|it| it.tests().first());
        first.is_some_and(|it| results.names_as_unloaded(&it.path))
    }
}

impl Run {
    /// Takes in the verdicts alone. Whether a test passes is for the run in the work tree to say.
    fn bite_what_passed(
        &mut self,
        model: &Model,
        criteria: &[Criterion],
        limit: Limit,
        mut watch: impl FnMut(Progress) -> Result<()>,
    ) -> Result<()> {
        let after = Model::build(
            Arc::clone(&model.snapshot),
            Arc::clone(&model.config),
            Some(Arc::new(self.results())),
            model.request.clone(),
        )?;
        let method = bite::Method::Generated {
            tries: bite::USUAL_TRIES,
        };
        let mut passed = with_bases(criteria);
        passed.retain(|&it| {
            after.criterion(it.index).proof() == Proof::Passing
                && it.waiver().is_none()
                && bite::applies(method, it)
        });
        if passed.is_empty() {
            return Ok(());
        }
        let options = bite::Options { method, limit };
        let bitten = bite::bite(
            model,
            &passed,
            &options,
            &Portion::WHOLE,
            |progress| match progress {
                bite::Progress::Started(criterion) => watch(Progress::Biting(criterion)),
                bite::Progress::Planned(_) | bite::Progress::Ended => Ok(()),
            },
        )?;
        if let Some(error) = bitten.interruption {
            return Err(error);
        }
        let cases = bitten.cases.into_iter();
        self.cases
            .extend(cases.filter(|it| it.owner == VERDICT || it.owner == MUTATION));
        let now = Snapshot::work_tree(&model.snapshot.repo);
        self.edited_code.extend(self.fingerprint.edited_code(&now));
        self.edited_code.sort();
        self.edited_code.dedup();
        Ok(())
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        let outcomes = self.executions.iter().map(|it| it.ending.outcome());
        outcomes.filter(|it| *it == outcome).count()
    }

    pub fn commands(&self) -> Vec<Ran> {
        let mut commands = Vec::new();
        for execution in &self.executions {
            let passed = execution.ending == Ending::Passed;
            commands.push(Ran {
                command: execution.key.clone(),
                passed,
                output: (!passed).then(|| execution.account()),
            });
        }
        commands
    }

    pub fn results(&self) -> Results {
        Results::of_cases(self.cases.clone())
    }

    /// The results as a file that `--results` reads.
    pub fn junit(&self) -> String {
        junit::write("roadmap run", &self.cases, Some(&self.fingerprint))
    }

    /// The criteria of a job, less those whose tests in it all passed.
    pub fn unserved<'j>(model: &Model, job: &'j Job, execution: &Execution) -> Vec<&'j String> {
        let mut unserved: Vec<&String> = job.serves.iter().collect();
        if !job.has_run_in_part(execution) {
            return unserved;
        }
        let results = Results::of_cases(execution.cases.clone());
        let mut unproven = FxHashSet::default();
        for FoundTest { path, test } in &job.tests {
            if results.of_test(&model.code.suite, path, test) != Some(Outcome::Passed) {
                unproven.insert((path, test.line));
            }
        }
        let mut waiting = FxHashSet::default();
        for criterion in model.criteria() {
            let mut tests = criterion.evidence().sound_tests();
            if tests.any(|it| unproven.contains(&(&it.path, it.test.line))) {
                waiting.insert(criterion.label());
            }
        }
        unserved.retain(|label| waiting.contains(*label));
        unserved
    }

    /// The tests that a command was built for, and that did not pass although it did.
    pub fn left_unproven(&self, model: &Model) -> Vec<&FoundTest> {
        let results = self.results();
        let mut unproven = Vec::new();
        for (job, execution) in self.schedule.jobs.iter().zip(&self.executions) {
            if execution.ending != Ending::Passed {
                continue;
            }
            for found in &job.tests {
                let outcome = results.of_test(&model.code.suite, &found.path, &found.test);
                if matches!(outcome, None | Some(Outcome::Skipped)) {
                    unproven.push(found);
                }
            }
        }
        unproven
    }
}
