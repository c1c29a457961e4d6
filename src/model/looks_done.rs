//! Phases that nobody ticked, and whose work seems to have shipped.
//!
//! This changes no state, and is worked out on demand.

use std::sync::Arc;

use serde::Deserialize;

use super::lifecycle::changes_tests;
use super::{Criterion, Doc, Model, Phase, PhaseId, State};
use crate::repo::{Commit, Memo, paths};
use crate::spec::{Claim, list_box};
use crate::text::pattern;
use crate::text::words::has_word;

#[derive(Default)]
pub(super) struct Hints {
    reasons: Memo<PhaseId, Option<String>>,
    /// By the manifest's path.
    manifests: Memo<String, Option<Arc<Manifest>>>,
}

/// The `manifest.json` in which planning tools record how far each plan beside it has come.
#[derive(Deserialize)]
struct Manifest {
    plans: Vec<ManifestEntry>,
}

#[derive(Deserialize)]
struct ManifestEntry {
    file: Option<String>,
    status: Option<String>,
}

impl Phase<'_> {
    /// Why it seems finished although it is not done, if it does.
    pub fn looks_done(self) -> Option<String> {
        // A story or task that states its status is kept up to date by its tracker.
        if self.state() == State::Done || self.heading().status.is_some() {
            return None;
        }
        let reasons = &self.model.hints.reasons;
        reasons.get(self.index, || by_plans(self).or_else(|| by_tests(self)))
    }
}

/// Every plan of the phase must be finished. The reason is that of the last.
fn by_plans(phase: Phase) -> Option<String> {
    let mut reason = None;
    for plan in phase.plans() {
        let finished = by_manifest(plan).or_else(|| by_ticks(phase, plan));
        reason = Some(finished.or_else(|| by_commit(phase, plan))?);
    }
    reason
}

fn by_manifest(plan: Doc) -> Option<String> {
    let path = paths::join(paths::folder(plan.path()), "manifest.json")?;
    let manifests = &plan.model.hints.manifests;
    let manifest = manifests.get(path.clone(), || read_manifest(plan.model, &path))?;
    let mut own = (manifest.plans.iter()).filter(|it| it.file.as_deref() == Some(plan.path()));
    own.any(|entry| entry.status.as_deref() == Some("completed"))
        .then(|| format!("{path} calls its plan completed"))
}

/// Many tools write a `manifest.json`, so one of another shape is no error.
fn read_manifest(model: &Model, path: &str) -> Option<Arc<Manifest>> {
    if !model.snapshot.files.contains(path) {
        return None;
    }
    let text = model.snapshot.text(path).ok()?;
    serde_json::from_str(text.as_str()).ok().map(Arc::new)
}

fn by_ticks(phase: Phase, plan: Doc) -> Option<String> {
    let items = &plan.written().plan.as_ref()?.items;
    let source = plan.text().as_str();
    let mut boxes = items.iter().map(|it| list_box(&source[it.span.clone()]));
    if items.is_empty() || !boxes.all(|it| it.is_some_and(|it| it.is_ticked)) {
        return None;
    }
    // A plan that answers criteria by ID says nothing of those that it leaves out.
    let answers_by_id = items.iter().any(|item| !item.ids.is_empty());
    let leaves_one_out = phase.criteria().any(|criterion| {
        let is_open = !criterion.is_done() && criterion.claim() != Claim::Dropped;
        is_open && criterion.plan_items().is_empty()
    });
    if answers_by_id && leaves_one_out {
        return None;
    }
    Some(format!("every item of {} is ticked", plan.path()))
}

/// A commit since the plan was written that changes tests, and by its subject carries the plan out.
fn by_commit(phase: Phase, plan: Doc) -> Option<String> {
    let model = phase.model;
    let history = model.snapshot.history()?;
    let tip = model.snapshot.tip()?;
    let edits: Vec<&Commit> = history
        .changes_to(tip, plan.path())
        .map(|(commit, _)| commit)
        .collect();
    let added = *edits.last()?;
    let alias = phase.alias();
    // A subject alone cannot tell two phases of one alias apart.
    let is_alias_unique = model.find_phases(alias).len() == 1;
    for commit in history.commits_that_may_say(tip, added, &[alias]) {
        if commit.id == added.id {
            break;
        }
        let subject = commit.subject.as_str();
        let says_so = is_alias_unique && says_carried_out(subject, alias);
        let closes_plan = commit.id == edits[0].id && is_headed_by(subject, alias);
        let answers_plan = pattern!("^(Complete|Finish) ").is_match(subject)
            && has_word(&added.subject, alias)
            && matches!(history.parent(commit, 0), Ok(Some(parent)) if parent.id == added.id);
        if (says_so || closes_plan || answers_plan)
            && changes_tests(&model.code.suite, history, commit)
        {
            let id = commit.id.short();
            return Some(format!("{id} followed its plan, with tests: {subject}"));
        }
    }
    None
}

/// As in "v2 SYNC: retry uploads", but not "fix(SYNC): a typo".
fn is_headed_by(subject: &str, alias: &str) -> bool {
    let heading = pattern!(r"^(?:v[0-9.]+ )?([^\s:]+):");
    heading
        .captures(subject)
        .is_some_and(|found| found[1] == *alias)
}

/// As in "Complete SYNC" or "execute: SYNC".
fn says_carried_out(subject: &str, alias: &str) -> bool {
    let phrase = pattern!(r"(?i-u)\b(?:complete|execute|finish):? (?:phase )?([\w-]+)");
    phrase
        .captures_iter(subject)
        .any(|found| found[1] == *alias)
}

fn by_tests(phase: Phase) -> Option<String> {
    let needs_proof = |it: &Criterion| it.claim() != Claim::Dropped && it.waiver().is_none();
    let mut criteria = phase.criteria().filter(needs_proof).peekable();
    if criteria.peek().is_none() || !criteria.all(Criterion::is_proven) {
        return None;
    }
    let reason = match phase.model.results {
        Some(_) => "each of its criteria passed its tests, or is set aside",
        None => "each of its criteria has a test, or is set aside",
    };
    Some(reason.to_owned())
}
