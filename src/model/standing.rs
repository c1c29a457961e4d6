//! Where each criterion stands, and what to do next about it. Reports only render these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Criterion, Model, Proof};
use crate::proof::judgement::Verdict;
use crate::spec::Claim;
use crate::text::words::list;

/// Where a criterion stands, with its claim and its proof taken together.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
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

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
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
    /// Those in the total that have no box or status.
    pub unmarked: usize,
    /// The unmarked ones that their tests meet. They are in `met`, and not in `done`.
    pub met_unmarked: usize,
}

pub fn standing(criterion: Criterion) -> Standing {
    if criterion.claim() == Claim::Dropped {
        return Standing::Dropped;
    }
    if criterion.waiver().is_some() {
        return Standing::Waived;
    }
    if criterion.is_held_open() {
        return Standing::Open;
    }
    let is_proven = criterion.is_proven();
    if is_proven && criterion.is_claimed() {
        Standing::Met
    } else if is_proven {
        Standing::Unticked
    } else if criterion.is_done() {
        Standing::Unproven
    } else {
        Standing::Open
    }
}

/// A standing as pages and graphs show it, in the order of a bar. Only a test that passed is green.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Passed,
    /// Ticked, with a sound test that was not run.
    Tested,
    Waived,
    /// Ticked, with no sound test.
    Ticked,
    Failing,
    /// Proven, and not ticked.
    Unticked,
    /// Neither ticked nor proven, in a phase or task whose status is done.
    Leftover,
    Open,
    Dropped,
}

impl Mark {
    pub fn of(criterion: Criterion) -> Self {
        let has_a_test = criterion.proof() >= Proof::Linked;
        let is_finished = criterion.is_claimed() && !criterion.is_held_open();
        match standing(criterion) {
            Standing::Dropped => Self::Dropped,
            Standing::Waived => Self::Waived,
            _ if criterion.proof() == Proof::Failing => Self::Failing,
            Standing::Met if criterion.model.results.is_some() => Self::Passed,
            Standing::Met => Self::Tested,
            Standing::Unticked => Self::Unticked,
            // Its test is not among the results.
            Standing::Unproven | Standing::Open if has_a_test && is_finished => {
                match criterion.model.results {
                    Some(_) => Self::Tested,
                    None if criterion.is_done() => Self::Ticked,
                    None => Self::Open,
                }
            }
            Standing::Unproven => Self::Ticked,
            Standing::Open if is_in_done_phase(criterion) => Self::Leftover,
            Standing::Open => Self::Open,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Tested => "tested",
            Self::Waived => "waived",
            Self::Ticked => "ticked",
            Self::Failing => "failing",
            Self::Leftover => "leftover",
            Self::Unticked => "unticked",
            Self::Open => "open",
            Self::Dropped => "dropped",
        }
    }
}

fn is_in_done_phase(criterion: Criterion) -> bool {
    let status = criterion.phase().and_then(|phase| phase.heading().status);
    status == Some(Claim::Done) && criterion.claim() == Claim::Open
}

/// The state of a criterion's tests, whatever it claims, as the report of a branch shows it.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TestState {
    Passed,
    Failed,
    HasTest,
    Waived,
    /// The configuration says that its tests are in another repository.
    External,
    /// Its proof names something that is not there.
    Broken,
    NoTest,
}

impl TestState {
    pub fn of(criterion: Criterion) -> Self {
        match criterion.proof() {
            Proof::Passing | Proof::Bitten => Self::Passed,
            Proof::Failing => Self::Failed,
            Proof::Linked => Self::HasTest,
            _ if criterion.waiver().is_some() => Self::Waived,
            _ if criterion.is_external() => Self::External,
            Proof::Broken => Self::Broken,
            _ if criterion.evidence().sound_tests().next().is_some() => Self::Broken,
            Proof::Weak | Proof::None | Proof::Stated => Self::NoTest,
        }
    }
}

impl Tally {
    pub fn of<'m>(criteria: impl IntoIterator<Item = Criterion<'m>>) -> Self {
        let mut tally = Self::default();
        for criterion in criteria {
            let standing = standing(criterion);
            if criterion.is_done() {
                tally.done += 1;
            } else if criterion.claim() == Claim::None {
                tally.unmarked += 1;
                tally.met_unmarked += usize::from(standing == Standing::Met);
            }
            match standing {
                Standing::Unproven => tally.unproven += 1,
                Standing::Unticked => tally.unticked += 1,
                Standing::Open => tally.open += 1,
                Standing::Waived => tally.waived += 1,
                Standing::Met => tally.met += 1,
                Standing::Dropped => tally.dropped += 1,
            }
        }
        tally.met += tally.waived;
        tally.total = tally.met + tally.unproven + tally.unticked + tally.open;
        tally
    }

    /// Rounded down to a tenth, so that 100 means all.
    pub fn percent(&self) -> f64 {
        let tenths = (self.met * 1000).checked_div(self.total).unwrap_or(0);
        tenths as f64 / 10.0
    }

    pub fn reaches(&self, percent: f64) -> bool {
        self.total > 0 && self.met as f64 * 100.0 >= percent * self.total as f64
    }
}

/// The criteria that count in totals: those asked about, in documents that are not closed.
pub fn in_scope(model: &Model) -> Vec<Criterion<'_>> {
    let mut roadmaps = model.roadmaps();
    roadmaps.retain(|roadmap| roadmap.document.counts());
    roadmaps.into_iter().flat_map(|it| it.criteria).collect()
}

/// What a criterion that is not met needs, in the order in which an audit lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NextStep {
    MendFailure,
    CorrectName,
    BreakCircle,
    CorrectBase,
    WriteText,
    ReachCode,
    StrengthenTest,
    CatchMutation,
    DeclareMutation,
    GiveStatus,
    ResolveDispute,
    FinishStep,
    WaiveExternal,
    RunTests,
    Bite,
    NameTest,
    FindTest,
    Tick,
    MeetBases,
    FinishWork,
}

impl NextStep {
    pub fn of(criterion: Criterion) -> Option<Self> {
        Some(match standing(criterion) {
            Standing::Met | Standing::Waived | Standing::Dropped => return None,
            _ if criterion.claim() == Claim::Unknown => Self::GiveStatus,
            _ if criterion.is_disputed() => Self::ResolveDispute,
            Standing::Unticked => Self::Tick,
            Standing::Open if criterion.has_open_step() => Self::FinishStep,
            Standing::Unproven | Standing::Open => Self::to_prove(criterion),
        })
    }

    fn to_prove(criterion: Criterion) -> Self {
        let evidence = criterion.evidence();
        match criterion.proof() {
            _ if evidence.bases.is_circular => Self::BreakCircle,
            _ if !evidence.bases.unresolved.is_empty() => Self::CorrectBase,
            _ if evidence.texts.iter().any(|text| text.problem().is_some()) => Self::WriteText,
            _ if unmet_bases(criterion).next().is_some() => Self::MeetBases,
            Proof::Failing => Self::MendFailure,
            Proof::Broken => Self::CorrectName,
            Proof::Weak if evidence.reason_for(Verdict::Hollow).is_some() => Self::ReachCode,
            Proof::Weak => Self::StrengthenTest,
            Proof::Linked | Proof::Passing if criterion.model.request.needs_bitten => {
                Self::to_be_bitten(criterion)
            }
            Proof::Linked => Self::RunTests,
            Proof::Stated if criterion.obstacle().is_some() => Self::RunTests,
            _ if criterion.is_external() => Self::WaiveExternal,
            _ if !criterion.is_claimed() => Self::FinishWork,
            Proof::Stated if !evidence.commands.is_empty() => Self::NameTest,
            _ => Self::FindTest,
        }
    }

    fn to_be_bitten(criterion: Criterion) -> Self {
        let evidence = criterion.evidence();
        // Text that a file holds is all its proof, and there is nothing to run.
        if evidence.tests.is_empty()
            && evidence.commands.is_empty()
            && criterion.rests_on().len() == 0
        {
            return Self::FindTest;
        }
        let Some(judgement) = &evidence.judgement else {
            return Self::Bite;
        };
        match judgement.verdict {
            _ if criterion.proof() == Proof::Linked => Self::RunTests,
            Verdict::Unguarded => Self::CatchMutation,
            _ => Self::DeclareMutation,
        }
    }

    pub fn words(self, criterion: Criterion) -> String {
        let find = || {
            let label = criterion.unique_label();
            format!("find its test with `roadmap suggest {label}`")
        };
        let words = match self {
            Self::MendFailure => "mend the code or the test",
            Self::CorrectName => "correct the name, or restore what it names",
            Self::BreakCircle => "give it a proof that does not lead back to itself",
            Self::CorrectBase => "correct the ID after \"Proven by\"",
            Self::WriteText => "write the text that it quotes, or quote the file as it reads",
            Self::StrengthenTest => "make its test run and assert the behaviour",
            Self::ReachCode => {
                "make its test call the code that it is about, or link one that does"
            }
            Self::CatchMutation => {
                "make its test assert the outcome, or declare a mutation that it catches"
            }
            Self::DeclareMutation => "declare a mutation that its tests catch, or waive it",
            Self::Bite => "pass the results of `roadmap bite --all --out FILE`",
            Self::GiveStatus => "give it a status that can be read, such as `Done` or `Open`",
            Self::ResolveDispute => "settle the status that denies it, which `roadmap check` shows",
            Self::FinishStep => "finish its open step and tick it, or strike the step through",
            Self::WaiveExternal => {
                "waive it, with a link to the other repository's proof as `evidence`"
            }
            Self::RunTests => "run all its tests, and pass their results",
            Self::NameTest => {
                "name the test that proves it, or pass the results of `roadmap run --out FILE`"
            }
            Self::Tick => "tick it, if the work is finished",
            Self::FindTest => return format!("{}; or waive it", find()),
            Self::FinishWork => return format!("finish the work, then {}", find()),
            Self::MeetBases => {
                let unmet = unmet_bases(criterion).map(Criterion::unique_label);
                return format!("first meet {}, on which it rests", list(unmet, 5));
            }
        };
        words.to_owned()
    }
}

/// The words of a criterion's [`NextStep`], if it is not met.
pub fn next_step(criterion: Criterion) -> Option<String> {
    Some(NextStep::of(criterion)?.words(criterion))
}

fn unmet_bases(criterion: Criterion<'_>) -> impl Iterator<Item = Criterion<'_>> {
    let bases = criterion.rests_on();
    bases.filter(|&base| !matches!(standing(base), Standing::Met | Standing::Waived))
}
