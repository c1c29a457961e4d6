//! Which commands `run` and `bite` execute for some criteria.

use rustc_hash::{FxHashMap, FxHashSet};

use super::impact::commands_of;
use crate::model::Criterion;
use crate::proof::{Command, Invocation, Selection};
use crate::spec::{Claim, Snippet};

pub struct Job {
    pub invocation: Invocation,
    /// The criteria that it proves.
    pub serves: Vec<String>,
    /// Why it is not executed, if it is not.
    pub refusal: Option<String>,
}

/// Each distinct invocation once, in the order of the documents.
pub fn schedule(criteria: &[Criterion]) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    let mut by_key: FxHashMap<String, usize> = FxHashMap::default();
    for job in with_bases(criteria).into_iter().flat_map(jobs_of) {
        let key = job.invocation.key();
        match by_key.get(&key) {
            Some(&index) => jobs[index].absorb(job),
            None => {
                by_key.insert(key, jobs.len());
                jobs.push(job);
            }
        }
    }
    jobs
}

/// The criteria, and then all that they rest on, however indirectly.
fn with_bases<'m>(criteria: &[Criterion<'m>]) -> Vec<Criterion<'m>> {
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

impl Job {
    /// Takes in another job with the same invocation. It is executed if either of them would be.
    fn absorb(&mut self, other: Job) {
        if self.refusal.is_some() {
            self.refusal = other.refusal;
        }
        for label in other.serves {
            if self.serves.last() != Some(&label) {
                self.serves.push(label);
            }
        }
    }
}

fn jobs_of(criterion: Criterion) -> Vec<Job> {
    let mut jobs = Vec::new();
    if criterion.claim() == Claim::Dropped {
        return jobs;
    }
    for offered in &criterion.evidence().commands {
        for (invocation, selection) in offered.command.invocations.iter().zip(&offered.selections) {
            jobs.push(Job {
                invocation: invocation.clone(),
                serves: vec![criterion.label()],
                refusal: refusal(criterion, invocation, selection.as_deref()),
            });
        }
    }
    jobs
}

fn refusal(
    criterion: Criterion,
    invocation: &Invocation,
    selection: Option<&Selection>,
) -> Option<String> {
    if let Some(refusal) = invocation.refusal(&criterion.model.config.settings.allow) {
        return Some(refusal);
    }
    if criterion.is_external() {
        return Some("its phase is proven in another repository".to_owned());
    }
    if !criterion.is_claimed() && matches!(selection, Some(Selection::Empty(_))) {
        return Some("its criterion is open, and its tests are not written yet".to_owned());
    }
    None
}

/// The invocations that run all of a criterion's tests, with the usual command for those that only
/// mention it.
pub fn test_runs(criterion: Criterion) -> Vec<Invocation> {
    if criterion.is_external() {
        return Vec::new();
    }
    let path = criterion.document().path();
    let files = &criterion.model.snapshot.files;
    let allowed = &criterion.model.config.settings.allow;
    let mut runs = Vec::new();
    let mut seen = FxHashSet::default();
    for code in with_bases(&[criterion]).into_iter().flat_map(commands_of) {
        let snippet = Snippet {
            code,
            span: 0..0,
            is_offered: true,
        };
        let Ok(Some(command)) = Command::read(&snippet, path, files, allowed) else {
            continue;
        };
        for invocation in command.invocations {
            if invocation.refusal(allowed).is_none() && seen.insert(invocation.key()) {
                runs.push(invocation);
            }
        }
    }
    runs
}
