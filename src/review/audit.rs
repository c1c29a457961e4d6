//! The release gate: which criteria are met, and what each of the others needs.

use serde::Serialize;

use crate::model::{Criterion, Model, Proof};
use crate::spec::Claim;

/// Where a criterion stands, with its claim and its proof taken together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// Ticked, and not proven.
    Unproven,
    /// Proven, and not ticked.
    Unticked,
    Open,
    Waived,
    Met,
    Dropped,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unproven => "unproven",
            Self::Unticked => "unticked",
            Self::Open => "open",
            Self::Waived => "waived",
            Self::Met => "met",
            Self::Dropped => "dropped",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// Dropped criteria are not in the total.
    pub total: usize,
    pub done: usize,
    /// With the waived ones.
    pub met: usize,
    pub waived: usize,
    pub unproven: usize,
    pub unticked: usize,
    pub open: usize,
    pub dropped: usize,
}

pub fn standing(model: &Model, criterion: &Criterion) -> Standing {
    let is_proven = criterion.proof
        >= if model.results.is_some() {
            Proof::Passing
        } else {
            Proof::Linked
        };
    match is_proven {
        _ if criterion.claim == Claim::Dropped => Standing::Dropped,
        _ if criterion.waiver.is_some() => Standing::Waived,
        true if criterion.is_claimed() => Standing::Met,
        true => Standing::Unticked,
        false if criterion.is_done => Standing::Unproven,
        false => Standing::Open,
    }
}

impl Tally {
    pub fn of<'i>(model: &Model, criteria: impl IntoIterator<Item = &'i usize>) -> Self {
        let mut tally = Self::default();
        for criterion in criteria.into_iter().map(|&index| &model.criteria[index]) {
            tally.done += usize::from(criterion.is_done);
            *match standing(model, criterion) {
                Standing::Unproven => &mut tally.unproven,
                Standing::Unticked => &mut tally.unticked,
                Standing::Open => &mut tally.open,
                Standing::Waived => &mut tally.waived,
                Standing::Met => &mut tally.met,
                Standing::Dropped => &mut tally.dropped,
            } += 1;
        }
        tally.met += tally.waived;
        tally.total = tally.met + tally.unproven + tally.unticked + tally.open;
        tally
    }

    /// Rounded down to a tenth, so that 100 means all.
    pub fn percent(&self) -> f64 {
        (self.met * 1000).checked_div(self.total).unwrap_or(0) as f64 / 10.0
    }

    pub fn reaches(&self, percent: f64) -> bool {
        self.total > 0 && self.met as f64 * 100.0 >= percent * self.total as f64
    }
}

/// The criteria that count in totals: those asked about, in documents that are not frozen.
pub fn in_scope(model: &Model) -> Vec<usize> {
    model
        .roadmaps()
        .into_iter()
        .filter(|roadmap| model.counts(roadmap.doc))
        .flat_map(|roadmap| roadmap.criteria)
        .collect()
}

/// What to do about a criterion that is not met.
pub fn next_step(model: &Model, criterion: &Criterion) -> Option<String> {
    let link = || match &criterion.id {
        Some(id) => {
            format!("mention {id} in its test, or add \"Proven by\" and the test's command")
        }
        None => "add \"Proven by\" and its test's command".to_owned(),
    };
    let step = match (standing(model, criterion), criterion.proof) {
        (Standing::Met | Standing::Waived | Standing::Dropped, _) => return None,
        (Standing::Unticked, _) => "tick it, if the work is finished".to_owned(),
        (_, Proof::Failing) => "mend the code or the test".to_owned(),
        (_, Proof::Broken) => "correct the name, or restore what it names".to_owned(),
        (_, Proof::Weak) => "make its test run and assert the behaviour".to_owned(),
        (_, Proof::Linked) => "run all its tests, and pass their results".to_owned(),
        _ if criterion.is_external => {
            "waive it, with a link to the other repository's proof as `evidence`".to_owned()
        }
        _ if !criterion.is_claimed() => format!("finish the work, then {}", link()),
        (_, Proof::Stated) if !criterion.evidence.commands.is_empty() => {
            "name the test that proves it, or pass the results of `roadmap run --out FILE`"
                .to_owned()
        }
        _ => format!("{}; or waive it", link()),
    };
    Some(step)
}
