//! Linked tests that never run, or cannot fail. Each is reported once, however many criteria it serves.

use std::collections::BTreeMap;

use super::Finding;
use super::finding::name;
use crate::config::Rule;
use crate::model::{Criterion, LinkedTest, Model};
use crate::spec::Claim;
use crate::text::pattern;
use crate::text::words::list;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    let mut weak: BTreeMap<_, (&LinkedTest, Vec<&Criterion>)> = BTreeMap::new();
    for criterion in model.criteria.iter().filter(|criterion| {
        criterion.waiver.is_none()
            && criterion.claim != Claim::Dropped
            && model.counts(criterion.doc)
    }) {
        for linked in criterion
            .evidence
            .tests
            .iter()
            .filter(|linked| linked.weakness().is_some())
        {
            weak.entry((&linked.path, &linked.test.names))
                .or_insert((linked, Vec::new()))
                .1
                .push(criterion);
        }
    }
    for (linked, criteria) in weak.into_values() {
        let (test, served) = (
            linked.test.name(),
            list(criteria.iter().map(|criterion| name(model, criterion)), 3),
        );
        let finding = |rule, what: &str| {
            Finding::on_line(
                rule,
                model,
                &linked.path,
                linked.test.line,
                format!("{test}, a test of {served}, {what}"),
            )
            .subject(&test)
            .about(criteria[0].doc)
        };
        let weakness = linked.weakness().unwrap_or_default();
        let Some(skip) = &linked.test.skip else {
            findings.push(finding(Rule::VacuousTest, weakness));
            continue;
        };
        let is_tracked = names_an_issue(model, &skip.note);
        // A skipped test with an issue to bring it back is how unfinished work should look.
        if !is_tracked || criteria.iter().any(|criterion| criterion.is_claimed()) {
            findings.push(finding(Rule::SkippedProof, weakness));
        }
        findings.extend((!is_tracked).then(|| {
            finding(
                Rule::UntrackedSkip,
                &format!("{weakness}, and names no issue"),
            )
        }));
    }
}

fn names_an_issue(model: &Model, note: &str) -> bool {
    let own_ids = model.grammar.mentions(note, 0..note.len()).found;
    let mut references = pattern!(
        r"(?-u)#[0-9]+|https?://|\b[A-Z][A-Z0-9]+-[0-9]+\b|(?i:\b(issue|bug|ticket|gh)[ -]?[0-9]+)"
    )
    .find_iter(note);
    references.any(|found| {
        !own_ids.iter().any(|id| id.span.contains(&found.start()))
            && !found.as_str().starts_with("UTF-")
            && !found.as_str().starts_with("SHA-")
    })
}
