//! Linked tests that never run, or cannot fail. Each is reported once, however many criteria it
//! serves.

use std::collections::BTreeMap;

use super::finding::name;
use super::{Finding, needs_proof};
use crate::config::Rule;
use crate::model::{Criterion, LinkedTest, Model};
use crate::text::pattern;
use crate::text::words::list;

struct WeakTest<'m> {
    linked: &'m LinkedTest,
    weakness: &'static str,
    /// The criteria that it serves, among those asked about. There is at least one.
    criteria: Vec<Criterion<'m>>,
}

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    for weak in weak_tests(model) {
        let Some(skip) = &weak.linked.test.skip else {
            findings.push(weak.finding(Rule::VacuousTest, weak.weakness));
            continue;
        };
        let is_tracked = names_an_issue(model, &skip.note);
        // A skipped test with an issue to bring it back is how unfinished work should look.
        if !is_tracked || weak.criteria.iter().any(|criterion| criterion.is_claimed()) {
            findings.push(weak.finding(Rule::SkippedProof, weak.weakness));
        }
        if !is_tracked {
            let problem = format!("{}, and names no issue", weak.weakness);
            findings.push(weak.finding(Rule::UntrackedSkip, &problem));
        }
    }
}

fn weak_tests(model: &Model) -> Vec<WeakTest<'_>> {
    let mut by_name = BTreeMap::new();
    for criterion in model.criteria().filter(|&criterion| needs_proof(criterion)) {
        for linked in &criterion.evidence().tests {
            let Some(weakness) = linked.weakness() else {
                continue;
            };
            if !criterion.document().is_asked_about() && !model.request.covers(&linked.path) {
                continue;
            }
            let entry = by_name.entry((&linked.path, &linked.test.names));
            let weak = entry.or_insert(WeakTest {
                linked,
                weakness,
                criteria: Vec::new(),
            });
            weak.criteria.push(criterion);
        }
    }
    by_name.into_values().collect()
}

impl WeakTest<'_> {
    fn finding(&self, rule: Rule, problem: &str) -> Finding {
        let first = self.criteria[0];
        let test = &self.linked.test;
        let served = list(self.criteria.iter().copied().map(name), 3);
        let message = format!("{}, a test of {served}, {problem}", test.name());
        Finding::on_line(rule, first.model, &self.linked.path, test.line, message)
            .subject(test.name())
            .about(first.document())
    }
}

/// A criterion's ID, `UTF-8` and `SHA-256` look like the key of a ticket, and are none.
fn names_an_issue(model: &Model, note: &str) -> bool {
    let issue = pattern!(
        r"(?-u)#[0-9]+|https?://|\b[A-Z][A-Z0-9]+-[0-9]+\b|(?i:\b(issue|bug|ticket|gh)[ -]?[0-9]+)"
    );
    let own_ids = model.code.grammar.mentions(note, 0..note.len()).found;
    issue.find_iter(note).any(|found| {
        let is_own_id = own_ids.iter().any(|id| id.span.contains(&found.start()));
        let is_standard = found.as_str().starts_with("UTF-") || found.as_str().starts_with("SHA-");
        !is_own_id && !is_standard
    })
}
