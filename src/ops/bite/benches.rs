//! The copies of the repository that workers take turns at, and what was already tried in them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::model::Criterion;
use crate::ops::schedule::schedule;
use crate::proof::Coverage;
use crate::proof::bite::{Bench, Changes, Reaction};
use crate::proof::execute::Limit;
use crate::proof::junit::Case;
use crate::proof::{Invocation, Suite};
use crate::repo::{digest_of, lock};

/// A mutation may take this many times as long as the unchanged run, and [`GRACE`] more.
const SLOWDOWN: u32 = 3;
const GRACE: Duration = Duration::from_secs(5);

pub struct Benches<'m> {
    suite: &'m Suite,
    limit: Limit<'m>,
    idle: Mutex<Vec<Bench<'m>>>,
    /// Both are by the commands, so that criteria with the same tests share their runs.
    baselines: Mutex<FxHashMap<Vec<String>, Baseline>>,
    reactions: Mutex<FxHashMap<u128, Reaction>>,
}

/// A run of some commands on the unchanged copy.
#[derive(Clone)]
pub struct Baseline {
    /// Or why they did not pass.
    pub duration: Result<Duration, String>,
    /// Or why there is none, and what would do better.
    pub coverage: Result<Arc<Coverage>, String>,
}

fn keys(commands: &[Invocation]) -> Vec<String> {
    commands.iter().map(Invocation::key).collect()
}

impl<'m> Benches<'m> {
    pub fn new(suite: &'m Suite, limit: Limit<'m>) -> Self {
        Self {
            suite,
            limit,
            idle: Mutex::default(),
            baselines: Mutex::default(),
            reactions: Mutex::default(),
        }
    }

    /// Lends a bench that no other worker has, and makes one if need be.
    pub fn with<T>(&self, work: impl FnOnce(&mut Bench<'m>) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let mut bench = match idle {
            Some(bench) => bench,
            None => Bench::new(self.suite, self.limit)?,
        };
        let outcome = work(&mut bench);
        lock(&self.idle).push(bench);
        outcome
    }

    pub fn baseline(&self, commands: &[Invocation]) -> Result<Baseline> {
        if let Some(known) = lock(&self.baselines).get(&keys(commands)) {
            return Ok(known.clone());
        }
        let baseline = self.with(|bench| {
            let coverage = bench.coverage(commands)?.map(Into::into);
            let duration = bench.baseline(commands)?;
            Ok(Baseline { duration, coverage })
        })?;
        lock(&self.baselines).insert(keys(commands), baseline.clone());
        Ok(baseline)
    }

    /// What the commands make of some changes. `usual` is how long they should take.
    pub fn react(
        &self,
        commands: &[Invocation],
        changes: &Changes,
        usual: Duration,
    ) -> Result<Reaction> {
        let key = digest_of(&(keys(commands), changes));
        if let Some(known) = lock(&self.reactions).get(&key) {
            return Ok(known.clone());
        }
        let limit = self.limit.time.min(usual * SLOWDOWN + GRACE);
        let reaction = self.with(|bench| {
            let reaction = bench.try_mutant(commands, changes, limit)?;
            let has_built = commands
                .iter()
                .all(|it| bench.baselines.contains_key(&it.key()));
            // The time may have gone on a first build, if another bench had the unchanged run.
            if reaction == Reaction::TimedOut && !has_built && bench.baseline(commands)?.is_ok() {
                return bench.try_mutant(commands, changes, limit);
            }
            Ok(reaction)
        })?;
        lock(&self.reactions).insert(key, reaction.clone());
        Ok(reaction)
    }

    /// The results of the unchanged runs, under each spelling that the criteria give a command.
    pub fn unchanged_cases(&self, criteria: &[Criterion]) -> Vec<Case> {
        let benches = lock(&self.idle);
        let mut runs = BTreeMap::new();
        for (key, run) in benches.iter().flat_map(|bench| &bench.baselines) {
            let (worst, _) = runs.entry(key).or_insert((run, false));
            if run.ending.outcome() > worst.ending.outcome() {
                *worst = run;
            }
        }
        let mut cases = Vec::new();
        for job in criteria.iter().flat_map(|&it| schedule(&[it], &[]).jobs) {
            let key = job.invocation.narrowed_to(&job.tests).key();
            let Some((run, is_written)) = runs.get_mut(&key) else {
                continue;
            };
            if !std::mem::replace(is_written, true) {
                cases.extend(run.junit_cases());
            }
            cases.extend(job.spellings.iter().map(|it| run.as_command(it)));
        }
        cases
    }
}
