//! The `since` value of a template: what a branch changed. `docs/ci.md` documents it.

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::config::Severity;
use crate::model::Criterion;
use crate::model::standing::{self, Mark, Tally, TestState};
use crate::ops::compare::branch::{self, Broken, Loss};
use crate::ops::compare::ratchet::Ratchet;
use crate::ops::compare::since::Comparison;
use crate::repo::Commit;
use crate::report::json::view;

#[derive(Serialize)]
pub struct Since<'m> {
    revision: &'m str,
    /// The merge base.
    commit: String,
    has_results: bool,
    /// Whether any list here but `failing` has an entry.
    changed: bool,
    summary: Tally,
    broke: Vec<BrokenEntry<'m>>,
    /// The new findings, errors first.
    findings: Vec<view::Finding<'m>>,
    unchecked: usize,
    /// What fails in the results. It may have failed before the branch, so it is not in `broke`.
    failing: Vec<Entry<'m>>,
    ticked: Vec<Entry<'m>>,
    proved: Vec<ProvedEntry<'m>>,
    more_tests: Vec<Entry<'m>>,
    added: Vec<Entry<'m>>,
    reworded: Vec<Entry<'m>>,
    dropped: Vec<Entry<'m>>,
    removed: Vec<Entry<'m>>,
    #[serde(flatten)]
    ratchet: &'m Ratchet,
}

#[derive(Serialize)]
struct Entry<'m> {
    /// Its ID, with its document if the ID is shared, or else its place.
    label: String,
    id: Option<&'m str>,
    doc: &'m str,
    line: u32,
    text: &'m str,
    state: TestState,
    reason: String,
    /// Its sound tests.
    tests: Vec<TestPlace<'m>>,
}

#[derive(Serialize)]
struct BrokenEntry<'m> {
    #[serde(flatten)]
    entry: Entry<'m>,
    was_met: bool,
    causes: Vec<String>,
}

#[derive(Serialize)]
struct ProvedEntry<'m> {
    #[serde(flatten)]
    entry: Entry<'m>,
    /// Whether it is in `ticked` too.
    newly_ticked: bool,
}

#[derive(Serialize)]
struct TestPlace<'m> {
    name: String,
    path: &'m str,
    line: u32,
}

impl<'m> Since<'m> {
    pub fn new(revision: &'m str, base: &Commit, comparison: &'m Comparison) -> Self {
        let sides = comparison.revisions.sides();
        let changes = branch::compare(sides);
        let in_scope = standing::in_scope(sides.current);
        let mut failing = in_scope.clone();
        // The tests of unfinished work are expected to fail.
        failing.retain(|&it| Mark::of(it) == Mark::Failing && it.is_claimed());
        let mut findings: Vec<_> = comparison.findings.iter().map(view::Finding::new).collect();
        findings.sort_by_key(|finding| (finding.severity != Severity::Error, finding.fixable));

        let ticked: FxHashSet<_> = changes.ticked.iter().map(|it| it.index).collect();
        let mut proved = Vec::new();
        for &criterion in &changes.proved {
            proved.push(ProvedEntry {
                entry: Entry::new(criterion),
                newly_ticked: ticked.contains(&criterion.index),
            });
        }

        let lists = [
            &changes.ticked,
            &changes.proved,
            &changes.more_tests,
            &changes.added,
            &changes.reworded,
            &changes.dropped,
            &changes.removed,
        ];
        Self {
            revision,
            commit: base.id.to_string(),
            has_results: sides.current.results.is_some(),
            changed: !changes.broke.is_empty()
                || !findings.is_empty()
                || !comparison.ratchet.is_empty()
                || lists.iter().any(|list| !list.is_empty()),
            summary: Tally::of(in_scope),
            broke: changes.broke.iter().map(BrokenEntry::new).collect(),
            findings,
            unchecked: comparison.unchecked,
            failing: entries(&failing),
            ticked: entries(&changes.ticked),
            proved,
            more_tests: entries(&changes.more_tests),
            added: entries(&changes.added),
            reworded: entries(&changes.reworded),
            dropped: entries(&changes.dropped),
            removed: entries(&changes.removed),
            ratchet: &comparison.ratchet,
        }
    }
}

fn entries<'m>(criteria: &[Criterion<'m>]) -> Vec<Entry<'m>> {
    criteria.iter().copied().map(Entry::new).collect()
}

impl<'m> Entry<'m> {
    fn new(criterion: Criterion<'m>) -> Self {
        let mut tests = Vec::new();
        for linked in criterion.evidence().sound_tests() {
            tests.push(TestPlace {
                name: linked.test.name(),
                path: &linked.path,
                line: linked.test.line,
            });
        }
        Self {
            label: criterion.unique_label(),
            id: criterion.id(),
            doc: criterion.document().path(),
            line: criterion.line(),
            text: &criterion.written().text,
            state: TestState::of(criterion),
            reason: criterion.reason(),
            tests,
        }
    }
}

impl<'m> BrokenEntry<'m> {
    fn new(broken: &Broken<'m>) -> Self {
        Self {
            entry: Entry::new(broken.criterion),
            was_met: broken.was_met,
            causes: broken.losses.iter().map(Loss::cause).collect(),
        }
    }
}
