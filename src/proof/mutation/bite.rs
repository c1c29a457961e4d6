//! Shows that a proof can fail: it must pass as things are, and fail once the code is broken.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::copy::TempCopy;
use super::failure::why_no_catch;
pub use super::{Changes, applies_to, mutate, mutated_line, mutation_key, rewind};
use crate::proof::coverage::{Coverage, Measurement};
use crate::proof::junit::Outcome;
use crate::proof::run::execute::{Ending, Execution, Limit, execute, execute_with};
use crate::proof::runner::biting::Biting;
use crate::proof::{Invocation, Suite};
use crate::repo::paths;

/// What the tests made of a change that should break them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Bite {
    Caught,
    Survived,
    NotApplied,
    BaselineFailed,
}

impl Bite {
    pub fn name(self) -> &'static str {
        match self {
            Self::Caught => "caught",
            Self::Survived => "survived",
            Self::NotApplied => "not-applied",
            Self::BaselineFailed => "baseline-failed",
        }
    }
}

/// What the tests made of a generated mutation. A text is the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reaction {
    Passed,
    /// A test's own check failed.
    Caught(String),
    /// A test failed as any would that gets there, however little it checks.
    Crashed(String),
    /// It did not build, load or set up.
    Broken(String),
    TimedOut,
}

/// Runs commands in a temporary copy of the repository, with and without changes. Each run starts
/// from the same files, and several benches can be used at once.
pub struct Bench<'a> {
    suite: &'a Suite,
    temp_copy: TempCopy<'a>,
    limit: Limit<'a>,
    /// Each command's run on the unchanged copy.
    pub baselines: BTreeMap<String, Execution>,
    durations: BTreeMap<String, Duration>,
}

impl<'a> Bench<'a> {
    pub fn new(suite: &'a Suite, limit: Limit<'a>) -> Result<Self> {
        Ok(Self {
            suite,
            temp_copy: TempCopy::copy(&suite.snapshot)?,
            limit,
            baselines: BTreeMap::new(),
            durations: BTreeMap::new(),
        })
    }

    /// The outcome of running `invocations` with changes that the user chose, and the reason for it.
    pub fn try_changes(
        &mut self,
        invocations: &[Invocation],
        changes: &Changes,
    ) -> Result<(Bite, String)> {
        if let Err(reason) = self.run_baselines(invocations, changes)? {
            return Ok((Bite::BaselineFailed, reason));
        }
        let Some(failure) = self.first_failure(invocations, changes)? else {
            let reason = if self.is_never_loaded(invocations, changes)? {
                "the tests pass, and never load the changed file"
            } else {
                "the tests still pass"
            };
            return Ok((Bite::Survived, reason.to_owned()));
        };
        let Execution {
            key, ending, tail, ..
        } = failure;
        if matches!(ending, Ending::Failed | Ending::TimedOut) {
            return Ok((Bite::Caught, format!("`{key}` {ending}")));
        }
        let reason = format!(
            "with the change, `{key}` {ending}, which shows nothing about the tests\n{tail}"
        );
        Ok((Bite::NotApplied, reason))
    }

    /// Runs `invocations` with a generated mutation, as far as the first test that fails.
    pub fn try_mutant(
        &mut self,
        invocations: &[Invocation],
        changes: &Changes,
        time: Duration,
    ) -> Result<Reaction> {
        self.temp_copy.start_from(changes)?;
        let limit = Limit { time, ..self.limit };
        for invocation in invocations {
            let biting = Biting::of(invocation);
            // The variables are those of the unchanged run, so that only the mutation differs.
            let env = self.temp_copy.environment(invocation, &Changes::new());
            let root = self.temp_copy.root();
            let (execution, log) = execute_with(invocation, root, &env, limit, &biting.stop_early)?;
            let Execution { key, ending, .. } = execution;
            return Ok(match ending {
                Ending::Passed => continue,
                Ending::TimedOut => Reaction::TimedOut,
                Ending::Failed => match why_no_catch(self.suite, root, (biting.stacks)(&log)) {
                    Some(reason) => Reaction::Crashed(format!("`{key}` {reason}")),
                    None => Reaction::Caught(format!("`{key}` {ending}")),
                },
                _ => Reaction::Broken(format!("`{key}` {ending}")),
            });
        }
        Ok(Reaction::Passed)
    }

    /// How long the commands take on the unchanged copy, or why they do not pass there.
    pub fn baseline(&mut self, invocations: &[Invocation]) -> Result<Result<Duration, String>> {
        self.run_baselines(invocations, &Changes::new())
    }

    /// The lines that the commands execute, or why that is not known and what would do better. A
    /// run that passes also serves as the baseline.
    pub fn coverage(&mut self, invocations: &[Invocation]) -> Result<Result<Coverage, String>> {
        self.temp_copy.start_from(&Changes::new())?;
        let mut coverage = Coverage::default();
        for invocation in invocations {
            match self.measure(invocation)? {
                Ok(measured) => coverage.merge(measured),
                Err(reason) => return Ok(Err(reason)),
            }
        }
        Ok(Ok(coverage))
    }

    fn measure(&mut self, invocation: &Invocation) -> Result<Result<Coverage, String>> {
        let key = invocation.key();
        let Some(tool) = Biting::of(invocation).coverage else {
            return Ok(Err(format!(
                "no coverage can be taken of `{key}`; cite the source in the criterion"
            )));
        };
        let none = || Ok(Err(format!("there is no coverage; {}", tool.advice)));
        let runner = invocation.started();
        let root = self.temp_copy.root().to_owned();
        let measurement = Measurement {
            suite: self.suite,
            root: &root,
            folder: runner.runs_in.as_deref().unwrap_or_default(),
            reports: self.temp_copy.scratch.empty_folder("coverage")?,
            builds: self.temp_copy.scratch.path().join("builds"),
        };
        let Some(own_env) = (tool.environment)(&measurement) else {
            return none();
        };
        let mut env = self.temp_copy.environment(invocation, &Changes::new());
        env.extend(own_env);
        let ask = |arguments: &mut Vec<String>| (tool.ask)(&measurement, arguments);
        let started = Instant::now();
        let (execution, log) = execute_with(invocation, &root, &env, self.limit, &ask)?;
        // A project's threshold for coverage fails the command, though every test passed.
        let outcome = execution.cases.iter().map(|case| case.outcome).max();
        if execution.ending != Ending::Passed && outcome != Some(Outcome::Passed) {
            return Ok(Err(format!("under coverage, `{key}` {}", execution.ending)));
        }
        if execution.ending == Ending::Passed && !tool.builds_apart {
            self.keep_baseline(invocation, execution, started);
        }
        match (tool.read)(&measurement, &log) {
            Some(coverage) if !coverage.files.is_empty() => Ok(Ok(coverage)),
            _ => none(),
        }
    }

    fn keep_baseline(&mut self, invocation: &Invocation, mut run: Execution, started: Instant) {
        self.durations.insert(invocation.key(), started.elapsed());
        run.attribute(self.suite, invocation, &[]);
        self.baselines.insert(invocation.key(), run);
    }

    /// `changes` only says which files must load from the copy.
    fn run_baselines(
        &mut self,
        invocations: &[Invocation],
        changes: &Changes,
    ) -> Result<Result<Duration, String>> {
        // A command may need what the one before it made, so they are run together or not at all.
        let is_known = (invocations.iter()).all(|it| self.durations.contains_key(&it.key()));
        if !is_known {
            self.temp_copy.start_from(&Changes::new())?;
        }
        let mut duration = Duration::ZERO;
        for invocation in invocations {
            let key = invocation.key();
            if !is_known {
                let started = Instant::now();
                let execution = self.run(invocation, changes)?;
                self.keep_baseline(invocation, execution, started);
            }
            duration += self.durations[&key];
            if let Some(Execution { ending, tail, .. }) = self.baselines.get(&key)
                && *ending != Ending::Passed
            {
                let mut reason = format!("before any change, `{key}` {ending}\n{tail}");
                if let Some(lacks) = self.temp_copy.lacks(tail) {
                    reason = format!("{}\n{lacks}", reason.trim_end());
                }
                return Ok(Err(reason));
            }
        }
        Ok(Ok(duration))
    }

    /// Makes the changes, and looks for a command that does not pass.
    fn first_failure(
        &mut self,
        invocations: &[Invocation],
        changes: &Changes,
    ) -> Result<Option<Execution>> {
        self.temp_copy.start_from(changes)?;
        for invocation in invocations {
            let execution = self.run(invocation, changes)?;
            if execution.ending != Ending::Passed {
                return Ok(Some(execution));
            }
        }
        Ok(None)
    }

    /// Runs a command on the copy as it is. `changes` only says which files must load from there.
    fn run(&self, invocation: &Invocation, changes: &Changes) -> Result<Execution> {
        let env = self.temp_copy.environment(invocation, changes);
        execute(invocation, self.temp_copy.root(), &env, self.limit)
    }

    /// Tells a weak test from one that never loads the changed script: the second passes even when
    /// the script is replaced by a syntax error.
    fn is_never_loaded(&mut self, invocations: &[Invocation], changes: &Changes) -> Result<bool> {
        let changed: Vec<&String> = changes.keys().collect();
        let [path] = changed[..] else {
            return Ok(false);
        };
        if !matches!(paths::extension(path), "py" | "js" | "ts" | "mjs" | "cjs") {
            return Ok(false);
        }
        let syntax_error = Changes::from([(path.clone(), Some(b")(".to_vec()))]);
        Ok(self.first_failure(invocations, &syntax_error)?.is_none())
    }
}
