//! Which commands `run` and `bite` execute for some criteria.

use super::impact::commands_of;
use crate::model::{Criterion, Model};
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
pub fn schedule(model: &Model, criteria: &[usize]) -> Vec<Job> {
    let (mut jobs, mut by_key) = (Vec::<Job>::new(), rustc_hash::FxHashMap::default());
    for criterion in criteria
        .iter()
        .map(|&index| &model.criteria[index])
        .filter(|criterion| criterion.claim != Claim::Dropped)
    {
        for (invocation, selection) in criterion
            .evidence
            .commands
            .iter()
            .flat_map(|offered| offered.command.invocations.iter().zip(&offered.selections))
        {
            let is_to_come = !criterion.is_claimed()
                && matches!(selection.as_deref(), Some(Selection::Empty(_)));
            let refusal = (invocation.refusal(&model.config.settings.allow))
                .or_else(|| {
                    criterion
                        .is_external
                        .then(|| "its phase is proven in another repository".to_owned())
                })
                .or_else(|| {
                    is_to_come.then(|| {
                        "its criterion is open, and its tests are not written yet".to_owned()
                    })
                });
            let index = *by_key.entry(invocation.key()).or_insert(jobs.len());
            if index == jobs.len() {
                jobs.push(Job {
                    invocation: invocation.clone(),
                    serves: Vec::new(),
                    refusal: refusal.clone(),
                });
            }
            jobs[index].refusal = jobs[index].refusal.take().and(refusal);
            jobs[index].serves.push(model.label(criterion));
        }
    }
    jobs.iter_mut().for_each(|job| job.serves.dedup());
    jobs
}

/// The invocations that run all of a criterion's tests, with the usual command for those that it only mentions.
pub fn test_runs(model: &Model, criterion: &Criterion) -> Vec<Invocation> {
    let allowed = &model.config.settings.allow;
    let read = |code: String| {
        Command::read(
            &Snippet {
                code,
                span: 0..0,
                is_offered: true,
            },
            model.path(criterion.doc),
            &model.snapshot.files,
            allowed,
        )
        .ok()
        .flatten()
    };
    let mut seen = std::collections::BTreeSet::new();
    let invocations = commands_of(model, criterion)
        .into_iter()
        .filter_map(read)
        .flat_map(|command| command.invocations);
    invocations
        .filter(|invocation| {
            !criterion.is_external
                && invocation.refusal(allowed).is_none()
                && seen.insert(invocation.key())
        })
        .collect()
}
