//! Which of `bite`'s verdicts is a criterion's own.
//!
//! Editing a document leaves results fresh. So a verdict also carries a digest of the words and the
//! links that it was reached on.

use xxhash_rust::xxh3::xxh3_64;

use super::{Evidence, LinkedTest};
use crate::model::structure::Catalog;
use crate::model::{Criterion, CriterionId, wording_without_links};
use crate::proof::judgement::{Judgement, Record};
use crate::proof::junit::Case;
use crate::proof::{Results, bite};

/// Looks up a criterion's verdict, and what became of its declared mutations.
pub fn add(catalog: &Catalog, criterion: CriterionId, results: &Results, evidence: &mut Evidence) {
    let key = catalog.result_key(criterion);
    let mutations = &catalog.written(criterion).offer.mutations;
    let mut records: Vec<&Record> = results.verdicts(&key).collect();
    if !records.is_empty() {
        let subject = subject(catalog, criterion, evidence);
        records.retain(|record| record.subject == subject);
        if records.is_empty() {
            evidence.is_verdict_outdated = true;
            evidence.mutations = vec![None; mutations.len()];
            return;
        }
    }
    let judgements = records.iter().map(|record| &record.judgement);
    evidence.judgement = judgements
        .max_by_key(|it| it.verdict)
        .cloned()
        .map(Box::new);
    for mutation in mutations {
        let outcome = results.of_mutation(&bite::mutation_key(&key, mutation));
        evidence.mutations.push(outcome);
    }
}

impl Criterion<'_> {
    /// A judgement of it, as the case that a results file holds.
    pub fn verdict_case(self, judgement: Judgement) -> Case {
        let subject = subject(&self.model.structure.catalog, self.index, self.evidence());
        Record::new(subject, judgement, &self.model.snapshot).into_case(self.result_key())
    }
}

/// It holds when the criterion is ticked, moved or wrapped anew, and when a citation is repaired.
fn subject(catalog: &Catalog, criterion: CriterionId, evidence: &Evidence) -> String {
    let written = catalog.written(criterion);
    let mut parts = vec![wording_without_links(&written.text).join(" ")];
    parts.extend(evidence.sound_tests().map(LinkedTest::full_name));
    for offered in &evidence.commands {
        parts.extend(offered.command.invocations.iter().map(|it| it.key()));
    }
    parts.extend(evidence.sources.iter().map(|it| it.path.clone()));
    let mutations = written.offer.mutations.iter();
    parts.extend(mutations.map(|it| bite::mutation_key("", it)));
    format!("{:016x}", xxh3_64(parts.join("\n").as_bytes()))
}
