//! Which commands `run` and `bite` execute for some criteria.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Cases, Test};
use crate::model::{Criterion, LinkedTest, Model, Offered, Via};
use crate::proof::execute::Execution;
use crate::proof::junit::Outcome;
use crate::proof::{FoundTest, Invocation, Refusal, Selection};
use crate::proof::{NoCommand, OwnCommands, Part, TestCommand, batches};
use crate::spec::Claim;

#[derive(Default)]
pub struct Schedule {
    /// The commands that the documents give, in their order, and then those that were built.
    pub jobs: Vec<Job>,
    pub skipped: Vec<Skipped>,
}

pub struct Job {
    pub invocation: Invocation,
    /// The keys of its other spellings, which share its result.
    pub spellings: Vec<String>,
    /// The criteria that it proves.
    pub serves: Vec<String>,
    /// The tests that it was built for. Empty if a document gives it.
    pub tests: Vec<FoundTest>,
    /// A command for each of its files, for when one file keeps the whole batch from starting.
    pub by_file: Vec<Invocation>,
}

impl Job {
    /// Whether it is a batch of which some files could not run here, while others passed.
    pub fn has_run_in_part(&self, execution: &Execution) -> bool {
        let mut outcomes = execution.cases.iter().map(|case| case.outcome);
        !self.tests.is_empty()
            && execution.ending.obstacle().is_some()
            && outcomes.any(|it| it == Outcome::Passed)
    }
}

pub struct Skipped {
    /// The command, or the file of the tests that get none.
    pub what: String,
    pub serves: Vec<String>,
    pub reason: String,
    /// The entry of `allow:` that would let it run.
    pub allow: Option<String>,
    /// Which of its words is refused and why, if it is a test runner's command.
    pub objection: Option<String>,
}

/// A test's file, line and names.
type TestKey<'m> = (&'m str, u32, &'m [String]);

fn test_key<'m>(path: &'m str, test: &'m Test) -> TestKey<'m> {
    (path, test.line, &test.names)
}

/// Every command that the criteria need, each once. One that contains a text in `skip` is left out.
pub fn schedule(criteria: &[Criterion], skip: &[String]) -> Schedule {
    schedule_some(criteria, skip, &|_| true)
}

/// As [`schedule`], but commands are built only for the tests that are wanted.
pub fn schedule_some(
    criteria: &[Criterion],
    skip: &[String],
    is_wanted: &dyn Fn(&LinkedTest) -> bool,
) -> Schedule {
    let Some(first) = criteria.first() else {
        return Schedule::default();
    };
    let mut criteria = with_bases(criteria);
    criteria.retain(|criterion| criterion.claim() != Claim::Dropped);
    let mut planner = Planner {
        model: first.model,
        skip,
        schedule: Schedule::default(),
        jobs: FxHashMap::default(),
        skipped: FxHashMap::default(),
        selected: FxHashMap::default(),
    };
    for &criterion in &criteria {
        for offered in &criterion.evidence().commands {
            planner.add_written(criterion, offered);
        }
    }
    planner.add_linked(&criteria, is_wanted);
    planner.finish()
}

/// The invocations that run all of a criterion's tests, and as far as may be no others.
pub fn test_runs(criterion: Criterion) -> Vec<Invocation> {
    let jobs = schedule(&[criterion], &[]).jobs;
    jobs.into_iter()
        .map(|job| job.invocation.narrowed_to(&job.tests))
        .collect()
}

/// Says that a criterion has no test to run, and why its commands are skipped.
pub fn why_nothing_runs(criterion: Criterion) -> String {
    let mut message = "it has no test that can be run".to_owned();
    for skipped in schedule(&[criterion], &[]).skipped {
        message += &format!("\nskipped {}: {}", skipped.what, skipped.reason);
    }
    message
}

/// The criteria, and then all that they rest on, however indirectly.
pub fn with_bases<'m>(criteria: &[Criterion<'m>]) -> Vec<Criterion<'m>> {
    let mut all = criteria.to_vec();
    let mut seen: FxHashSet<_> = all.iter().map(|criterion| criterion.index).collect();
    let mut next = 0;
    while let Some(&criterion) = all.get(next) {
        for base in criterion.rests_on() {
            if seen.insert(base.index) {
                all.push(base);
            }
        }
        next += 1;
    }
    all
}

struct Planner<'m> {
    model: &'m Model,
    skip: &'m [String],
    schedule: Schedule,
    /// Places in the schedule, by a command's meaning and by what is skipped.
    jobs: FxHashMap<String, usize>,
    skipped: FxHashMap<String, usize>,
    /// The tests that a written command selects, with its job. `None` if `--skip` left it out.
    selected: FxHashMap<TestKey<'m>, Option<usize>>,
}

/// A test that needs a command, and the criteria that it proves.
struct Wanted<'m> {
    linked: &'m LinkedTest,
    serves: Vec<String>,
}

impl<'m> Planner<'m> {
    fn add_written(&mut self, criterion: Criterion<'m>, offered: &'m Offered) {
        let serves = [criterion.label()];
        for (invocation, selection) in offered.command.invocations.iter().zip(&offered.selections) {
            let selection = selection.as_deref();
            let mut shown = invocation.key();
            if invocation.depends_on_a_shell() {
                shown.clone_from(&offered.command.text);
            }
            let mut job = None;
            if let Some(reason) = self.asked_to_skip(&shown) {
                self.leave_out(shown, &serves, reason);
            } else if let Some(reason) = why_not_here(criterion, selection) {
                self.leave_out(shown, &serves, reason.to_owned());
                continue;
            } else {
                job = self.add(invocation, shown, &serves);
                if job.is_none() {
                    continue;
                }
            }
            if let Some(Selection::Tests { found, .. }) = selection {
                for each in found {
                    let known = self.selected.entry(test_key(&each.path, &each.test));
                    let known = known.or_default();
                    *known = known.or(job);
                }
            }
        }
    }

    fn add_linked(&mut self, criteria: &[Criterion<'m>], is_wanted: &dyn Fn(&LinkedTest) -> bool) {
        let mut written = Vec::new();
        for criterion in self.model.criteria() {
            for offered in &criterion.evidence().commands {
                written.extend(&offered.command.invocations);
            }
        }
        let mut own = OwnCommands::new(&self.model.code.suite, &self.model.config, written);
        let mut shared: Vec<(Part, Wanted)> = Vec::new();
        for wanted in self.tests_without_a_command(criteria) {
            if !is_wanted(wanted.linked) {
                continue;
            }
            let LinkedTest { path, test, .. } = wanted.linked;
            let its_file = format!("tests in {path}");
            match own.of(path, test) {
                Ok(TestCommand::Shared(part)) => {
                    // `--skip` takes single tests out of a batch, and leaves the others in.
                    let alone = part.invocation().map(|it| it.key()).unwrap_or_default();
                    match self.asked_to_skip(&alone) {
                        Some(reason) => _ = self.leave_out(its_file, &wanted.serves, reason),
                        None => shared.push((part, wanted)),
                    }
                }
                Ok(TestCommand::Alone(invocation)) => {
                    let key = invocation.key();
                    match self.asked_to_skip(&key) {
                        Some(reason) => _ = self.leave_out(key, &wanted.serves, reason),
                        None => _ = self.add_built(&invocation, &[&wanted]),
                    }
                }
                Err(NoCommand { what, reason }) => _ = self.leave_out(what, &wanted.serves, reason),
            }
        }
        shared.sort_by_key(|(_, wanted)| &wanted.linked.path);
        let parts: Vec<&Part> = shared.iter().map(|(part, _)| part).collect();
        for batch in batches(&parts) {
            let members: Vec<&Wanted> = batch.members.iter().map(|&at| &shared[at].1).collect();
            let Some(job) = self.add_built(&batch.invocation, &members) else {
                continue;
            };
            let path = |at: &usize| &shared[*at].1.linked.path;
            for file in batch.members.chunk_by(|a, b| path(a) == path(b)) {
                let own: Vec<&Part> = file.iter().map(|&at| parts[at]).collect();
                if own[0].names_its_file() {
                    let commands = batches(&own).into_iter().map(|it| it.invocation);
                    self.schedule.jobs[job].by_file.extend(commands);
                }
            }
        }
    }

    fn tests_without_a_command(&mut self, criteria: &[Criterion<'m>]) -> Vec<Wanted<'m>> {
        let mut wanted: Vec<Wanted> = Vec::new();
        let mut places = FxHashMap::default();
        for criterion in criteria {
            if criterion.is_external() || criterion.waiver().is_some() {
                continue;
            }
            for linked in criterion.evidence().sound_tests() {
                let has_own_command = linked.via.contains(&Via::Command);
                // A command that is refused may set up what its tests need.
                if has_own_command && linked.via.len() == 1 {
                    continue;
                }
                let key = test_key(&linked.path, &linked.test);
                // Another criterion's command may select only some of a test's cases.
                if (has_own_command || linked.test.cases == Cases::One)
                    && let Some(&job) = self.selected.get(&key)
                {
                    if let Some(job) = job {
                        self.schedule.jobs[job].serves.push(criterion.label());
                    }
                    continue;
                }
                let place = *places.entry(key).or_insert(wanted.len());
                if place == wanted.len() {
                    let serves = Vec::new();
                    wanted.push(Wanted { linked, serves });
                }
                wanted[place].serves.push(criterion.label());
            }
        }
        wanted
    }

    fn add_built(&mut self, invocation: &Invocation, members: &[&Wanted]) -> Option<usize> {
        let serves: Vec<String> = members.iter().flat_map(|it| it.serves.clone()).collect();
        let job = self.add(invocation, invocation.key(), &serves)?;
        for Wanted { linked, .. } in members {
            self.schedule.jobs[job].tests.push(FoundTest {
                path: linked.path.clone(),
                test: linked.test.clone(),
            });
        }
        Some(job)
    }

    /// Returns the place of its job, or `None` if it must not be executed.
    fn add(&mut self, invocation: &Invocation, shown: String, serves: &[String]) -> Option<usize> {
        let snapshot = &self.model.snapshot;
        let allowed = &self.model.config.settings.allow;
        let opts_in = || self.model.code.suite.refusal_to_opt_in(invocation, allowed);
        if let Some(refusal) = invocation.refusal(snapshot, allowed).or_else(opts_in) {
            self.refuse(invocation, shown, serves, &refusal);
            return None;
        }
        let invocation = &invocation.to_execute(snapshot);
        let jobs = &mut self.schedule.jobs;
        let place = *self.jobs.entry(invocation.meaning()).or_insert(jobs.len());
        if place == jobs.len() {
            jobs.push(Job {
                invocation: invocation.clone(),
                spellings: Vec::new(),
                serves: Vec::new(),
                tests: Vec::new(),
                by_file: Vec::new(),
            });
        }
        let job = &mut jobs[place];
        job.serves.extend_from_slice(serves);
        job.spellings.push(invocation.key());
        if invocation.is_fuller_than(&job.invocation) {
            job.invocation = invocation.clone();
        }
        Some(place)
    }

    /// Offers `allow:` only where that would help, and the program is there to be started.
    fn refuse(&mut self, invocation: &Invocation, shown: String, serves: &[String], why: &Refusal) {
        let snapshot = &self.model.snapshot;
        let Some(entry) = invocation.allow_entry(snapshot) else {
            self.leave_out(shown, serves, why.to_string());
            return;
        };
        if let Refusal::Word(_) = why {
            let reason = format!("{why}; to run it, list `{entry}` under `allow:`");
            let skipped = self.leave_out(shown, serves, reason);
            skipped.allow = Some(entry);
            skipped.objection = Some(why.to_string());
        } else if invocation.is_real(&snapshot.repo.root) {
            let reason = format!("{why}; list it under `allow:` to run it");
            self.leave_out(shown, serves, reason).allow = Some(entry);
        } else {
            let reason = "it is no command that can be started here".to_owned();
            self.leave_out(shown, serves, reason);
        }
    }

    fn asked_to_skip(&self, command: &str) -> Option<String> {
        let text = self.skip.iter().find(|text| command.contains(*text))?;
        Some(format!("--skip leaves out `{text}`"))
    }

    fn leave_out(&mut self, what: String, serves: &[String], reason: String) -> &mut Skipped {
        let skipped = &mut self.schedule.skipped;
        let place = *self.skipped.entry(what.clone()).or_insert(skipped.len());
        if place == skipped.len() {
            skipped.push(Skipped {
                what,
                serves: Vec::new(),
                reason,
                allow: None,
                objection: None,
            });
        }
        skipped[place].serves.extend_from_slice(serves);
        &mut skipped[place]
    }

    fn finish(self) -> Schedule {
        let mut schedule = self.schedule;
        let mut running = FxHashSet::default();
        for job in &mut schedule.jobs {
            running.extend(job.spellings.clone());
            let key = job.invocation.key();
            job.spellings.retain(|spelling| *spelling != key);
            remove_repeats(&mut job.spellings);
            remove_repeats(&mut job.serves);
        }
        // What one criterion has no use for, another may need.
        schedule.skipped.retain(|it| !running.contains(&it.what));
        for skipped in &mut schedule.skipped {
            remove_repeats(&mut skipped.serves);
        }
        schedule
    }
}

fn why_not_here(criterion: Criterion, selection: Option<&Selection>) -> Option<&'static str> {
    if criterion.is_external() {
        return Some("its phase is proven in another repository");
    }
    if !criterion.is_claimed() && matches!(selection, Some(Selection::Empty(_))) {
        return Some("its criterion is open, and its tests are not written yet");
    }
    None
}

fn remove_repeats(items: &mut Vec<String>) {
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.clone()));
}
