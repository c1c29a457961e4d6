//! The model in, findings out. Each family of rules has a file; `config::rulebook` declares them.

pub mod baseline;
mod citations;
mod dependencies;
mod finding;
mod ids;
mod inputs;
pub mod level;
mod mentions;
pub mod moved_tests;
mod proofs;
pub mod repairs;
mod results;
mod weak_tests;

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::config::{Rule, Scope};
use crate::model::{Criterion, Doc, Model, Question};
use crate::spec::{self, Claim};
use crate::text::words::natural_order;

pub use citations::{MISSING_HISTORY, rule_for, why_unchecked};
pub use finding::Finding;

/// Every finding that is not switched off or ignored, in the order of files and lines.
pub fn check(model: &Model) -> Vec<Finding> {
    let _stage = tracing::info_span!("rules").entered();
    let groups = [check_declarations, check_evidence, check_references];
    let findings = groups.par_iter().flat_map_iter(|group| group(model));
    reported(model, findings.collect())
}

fn check_declarations(model: &Model) -> Vec<Finding> {
    let mut findings = Vec::new();
    inputs::check(model, &mut findings);
    ids::check(model, &mut findings);
    dependencies::check(model, &mut findings);
    mentions::check(model, &mut findings);
    findings
}

fn check_evidence(model: &Model) -> Vec<Finding> {
    let mut findings = Vec::new();
    let moved = moved_tests::Moves::find(model);
    proofs::check(model, &moved, &mut findings);
    moved.check(model, &mut findings);
    results::check(model, &mut findings);
    findings.extend(model.criteria().filter_map(results::from_bite));
    weak_tests::check(model, &mut findings);
    findings
}

fn check_references(model: &Model) -> Vec<Finding> {
    let mut findings = Vec::new();
    if is_worth_tracking(model, &citations::RULES) {
        citations::check(model, &mut findings);
    }
    if is_worth_tracking(model, &[Rule::MovedSymbol, Rule::GoneSymbol]) {
        citations::check_symbols(model, &mut findings);
    }
    findings
}

/// Rules that follow code through history are not run only to have their findings thrown away.
fn is_worth_tracking(model: &Model, rules: &[Rule]) -> bool {
    model.request.question != Question::Criteria
        && rules.iter().any(|&rule| model.config.is_on(rule))
}

/// The findings which say that some of the plan could not be read.
pub fn not_understood(model: &Model) -> Vec<Finding> {
    let unlisted = &model.snapshot.unlisted;
    let may_hold_criteria = |path: &str| {
        Scope::is_markdown(path)
            || spec::is_side_file(path)
            || unlisted.iter().any(|(folder, _)| folder == path)
    };
    let mut findings = Vec::new();
    inputs::check(model, &mut findings);
    findings.retain(|it| {
        matches!(it.rule, Rule::MalformedSpec | Rule::UnreadableFile) && may_hold_criteria(&it.path)
    });
    reported(model, findings)
}

fn reported(model: &Model, found: Vec<Finding>) -> Vec<Finding> {
    let asked_about = found.into_iter().filter(|it| is_reported(model, it));
    let mut findings: Vec<_> = asked_about.filter_map(|it| it.graded(model)).collect();
    findings.sort_by(report_order);
    findings.dedup_by(|a, b| a.path == b.path && report_order(a, b).is_eq());
    findings
}

fn is_reported(model: &Model, finding: &Finding) -> bool {
    // A result file bears on whatever is asked about.
    if finding.rule == Rule::StaleResults {
        return true;
    }
    let document = model.document_at(&finding.path);
    let about = finding.about.map(|index| model.document(index));
    let is_asked_about =
        model.request.covers(&finding.path) || about.is_some_and(|about| about.is_asked_about());
    let is_past = document
        .or(about)
        .is_some_and(|it| is_past(it, finding.rule));
    is_asked_about && !is_past
}

/// Nothing is reported of a closed document. A finished task answers for what it claims, and no
/// longer for its form or for what it waited for.
fn is_past(document: Doc, rule: Rule) -> bool {
    let is_about_planning = matches!(
        rule,
        Rule::UnknownDependency
            | Rule::UnclearDependency
            | Rule::DependencyCycle
            | Rule::DoneBeforeDependency
            | Rule::MalformedSpec
            | Rule::MissingId
    );
    !document.counts() || (is_about_planning && !document.is_checked())
}

fn report_order(a: &Finding, b: &Finding) -> Ordering {
    natural_order(&a.path, &b.path)
        .then(a.position.cmp(&b.position))
        .then(a.rule.cmp(&b.rule))
        .then(a.message.cmp(&b.message))
}

/// Whether the rules look at a criterion's evidence at all.
fn needs_proof(criterion: Criterion) -> bool {
    criterion.is_read()
        && criterion.waiver().is_none()
        && criterion.claim() != Claim::Dropped
        && criterion.document().counts()
}
