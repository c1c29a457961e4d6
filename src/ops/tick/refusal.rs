//! Why a criterion is not ticked, and what to do about it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::standing::{NextStep, next_step};
use crate::model::{Criterion, Doc, LinkedTest, Proof};
use crate::ops::schedule::schedule;
use crate::spec::Claim;
use crate::text::words::{list, shorten};

const STEP_LENGTH: usize = 60;

pub struct Refusal {
    pub kind: RefusalKind,
    /// A clause that can follow "because".
    pub reason: String,
    pub help: String,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RefusalKind {
    NoProof,
    Failed,
    NotRun,
    NotBitten,
    UnmetBase,
    OpenStep,
    SharedTask,
    NoBox,
    Frozen,
    Dropped,
    Waived,
    Changed,
    NotWritten,
}

fn refusal(kind: RefusalKind, reason: impl Into<String>, help: impl Into<String>) -> Refusal {
    Refusal {
        kind,
        reason: reason.into(),
        help: help.into(),
    }
}

/// Objects to a criterion that no run here could tick.
pub fn out_of_reach(criterion: Criterion) -> Option<Refusal> {
    let document = criterion.document();
    if document.is_closed() {
        let reason = format!("{} is frozen", document.path());
        let help = "if its work goes on, put `<!-- roadmap: live -->` in it";
        return Some(refusal(RefusalKind::Frozen, reason, help));
    }
    if criterion.claim() == Claim::Dropped {
        let help = "restore it first";
        return Some(refusal(RefusalKind::Dropped, "it is dropped", help));
    }
    if criterion.waiver().is_some() {
        let help = "take its waiver out of the configuration first";
        return Some(refusal(RefusalKind::Waived, "it is waived", help));
    }
    if criterion.is_external() {
        let reason = "its phase is proven in another repository";
        return Some(refusal(RefusalKind::NotRun, reason, "run its proof there"));
    }
    None
}

/// Objects if any part of its proof would be left out of the run.
pub fn not_runnable(criterion: Criterion, skip: &[String]) -> Option<Refusal> {
    let skipped = schedule(&[criterion], skip).skipped.into_iter().next()?;
    if let Some(entry) = skipped.allow {
        let mut reason = format!("`{}` is not allowed to run", skipped.what);
        if let Some(objection) = skipped.objection {
            reason += &format!(": {objection}");
        }
        let help = format!("if you trust it, add `{entry}` to `allow:` in roadmap.yaml");
        return Some(refusal(RefusalKind::NotRun, reason, help));
    }
    if skip.iter().any(|text| skipped.reason.contains(text)) {
        let help = "tick it without `--skip`";
        return Some(refusal(RefusalKind::NotRun, skipped.reason, help));
    }
    let reason = format!("`{}` cannot be run: {}", skipped.what, skipped.reason);
    let help = format!(
        "give it a command that runs its tests; `roadmap show {}` has its evidence",
        criterion.unique_label()
    );
    Some(refusal(RefusalKind::NotRun, reason, help))
}

/// For a criterion that has its tick and the results, and is not proven by them.
pub fn unproven(ticked: Criterion) -> Refusal {
    let mut reason = ticked.reason();
    let mut help = next_step(ticked).unwrap_or_default();
    let kind = match ticked.proof() {
        Proof::Failing => RefusalKind::Failed,
        Proof::None => {
            let label = ticked.unique_label();
            help =
                format!("write a test that names it, or find one with `roadmap suggest {label}`");
            RefusalKind::NoProof
        }
        Proof::Stated if ticked.obstacle().is_some() => {
            help = "make its command run here".to_owned();
            RefusalKind::NotRun
        }
        Proof::Broken | Proof::Weak | Proof::Stated => RefusalKind::NoProof,
        Proof::Linked => {
            let unrun = ticked.evidence().unpassed_tests();
            let unrun: Vec<String> = unrun.map(LinkedTest::full_name).collect();
            if !unrun.is_empty() && ticked.doubt_about_results().is_none() {
                reason = format!("the runner skipped or did not report {}", list(unrun, 3));
                reason.extend(ticked.obstacle().map(|obstacle| format!(": {obstacle}")));
                help = "make all of its tests run here".to_owned();
            }
            RefusalKind::NotRun
        }
        Proof::Passing
            if NextStep::of(ticked) != Some(NextStep::MeetBases)
                && ticked.model.request.needs_bitten =>
        {
            RefusalKind::NotBitten
        }
        Proof::Passing | Proof::Bitten => {
            reason = "it rests on a criterion that is not met".to_owned();
            RefusalKind::UnmetBase
        }
    };
    Refusal { kind, reason, help }
}

pub fn no_box(criterion: Criterion) -> Refusal {
    if criterion.written().mark.is_some() {
        return still_open();
    }
    let help = format!(
        "`roadmap run {}` runs its proof; finish the story, change or phase in its own notation",
        criterion.unique_label()
    );
    let reason = "it has no box and no task of its own, and is done only when its whole phase is";
    refusal(RefusalKind::NoBox, reason, help)
}

pub fn still_open() -> Refusal {
    let reason = "it would not be read as done even with its mark ticked";
    let help = "take out the words that hold it open, such as PARTIAL";
    refusal(RefusalKind::NoBox, reason, help)
}

pub fn open_step(document: Doc, step: &Range<usize>) -> Refusal {
    let text = document.text();
    let reason = format!(
        "a step is open at {}:{}: {}",
        document.path(),
        text.line_of(step.start),
        shorten(text.as_str()[step.clone()].trim(), STEP_LENGTH)
    );
    let help = "finish the step and tick it, or strike it through";
    refusal(RefusalKind::OpenStep, reason, help)
}

pub fn shared_task(others: &[String]) -> Refusal {
    let reason = format!("ticking its tasks would also tick {}", list(others, 5));
    let help = "name them all in one `roadmap tick`, each with a proof that passes";
    refusal(RefusalKind::SharedTask, reason, help)
}

pub fn held(path: &str, holder: &str) -> Refusal {
    let reason = format!("{holder} holds the SHA-256 of {path}, which a tick would change");
    let help = "run its proof with `roadmap run`, then change the document and the digest together";
    refusal(RefusalKind::Frozen, reason, help)
}

pub fn changed(paths: &[String]) -> Refusal {
    let reason = format!("{} changed while the proof ran", list(paths, 3));
    let help = "run it again; if the tests write that file, have git ignore it";
    refusal(RefusalKind::Changed, reason, help)
}

pub fn not_written(error: &anyhow::Error) -> Refusal {
    let help = "its proof passed; make the file writable, and run it again";
    refusal(RefusalKind::NotWritten, error.to_string(), help)
}
