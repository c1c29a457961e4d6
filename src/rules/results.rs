//! Results that are of other code, that leave out a done criterion's tests, or in which `bite` showed
//! those tests to be weak.

use std::collections::BTreeMap;

use super::finding::name;
use super::{Finding, needs_proof};
use crate::config::Rule;
use crate::model::{Criterion, Model, Proof};
use crate::proof::Results;
use crate::proof::bite::Bite;
use crate::proof::judgement::Verdict;
use crate::proof::junit::Outcome;
use crate::text::words::list;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    let Some(results) = &model.results else {
        return;
    };
    for stale in &results.stale {
        let finding = Finding::on_path(Rule::StaleResults, &stale.file, stale.to_string());
        findings.push(finding.subject(&stale.file));
    }
    // A stale file may well hold the missing tests, and has one finding for them all.
    if !results.stale.is_empty() {
        return;
    }
    // The criteria of a document that one cause kept from running share a finding.
    let mut by_cause: BTreeMap<_, Vec<Criterion>> = BTreeMap::new();
    for criterion in model.criteria() {
        if needs_proof(criterion) && criterion.is_done() && criterion.proof() != Proof::Failing {
            match criterion.obstacle() {
                Some(cause) => {
                    let key = (criterion.document().path(), cause);
                    by_cause.entry(key).or_default().push(criterion);
                }
                None => findings.extend(unrun(criterion, results)),
            }
        }
    }
    for ((_, cause), criteria) in by_cause {
        let Some(mut finding) = unrun(criteria[0], results) else {
            continue;
        };
        finding.message += &format!(": {cause}");
        if criteria.len() > 1 {
            let others = list(criteria[1..].iter().map(|it| name(*it)), 10);
            finding = finding.note(format!("the same cause leaves {others} unproven"));
        }
        findings.push(finding);
    }
}

fn unrun(criterion: Criterion, results: &Results) -> Option<Finding> {
    let suite = &criterion.model.code.suite;
    let mut unrun = Vec::new();
    for linked in criterion.evidence().needed_tests() {
        let test = linked.full_name();
        match linked.result {
            None => match results.doubt_about(suite, &linked.path, &linked.test) {
                Some(doubt) => unrun.push(format!("{test} ({doubt})")),
                None => unrun.push(test),
            },
            Some(Outcome::Skipped) => unrun.push(format!("{test} (skipped)")),
            Some(_) => {}
        }
    }
    if unrun.is_empty() {
        let commands = criterion.evidence().commands.iter();
        let commands = commands.filter(|it| it.could_not_run());
        unrun.extend(commands.map(|it| format!("`{}`", it.command.text)));
    }
    if unrun.is_empty() {
        return None;
    }
    let message = format!(
        "{} is ticked, and the results show no run of {}",
        name(criterion),
        list(unrun, 3)
    );
    Some(Finding::on(Rule::UnrunProof, criterion, message))
}

const MOST_SURVIVORS: usize = 3;

/// A done criterion whose tests miss its code, or catch no mutation of it.
pub fn from_bite(criterion: Criterion) -> Option<Finding> {
    let evidence = criterion.evidence();
    let judgement = evidence.judgement.as_ref()?;
    let rule = match judgement.verdict {
        _ if !needs_proof(criterion) || !criterion.is_done() => return None,
        Verdict::Hollow => Rule::HollowProof,
        // A declared mutation that survives has a rule of its own.
        Verdict::Unguarded if evidence.mutations.is_empty() => Rule::UnguardedProof,
        _ => return None,
    };
    let message = format!("{} is ticked, and {}", name(criterion), judgement.reason);
    let mut finding = Finding::on(rule, criterion, message);
    for bite in judgement.with_outcome(Bite::Survived).take(MOST_SURVIVORS) {
        let note = format!("survived at {}:{}: {}", bite.path, bite.line, bite.change);
        finding = finding.note(note);
    }
    Some(finding)
}
