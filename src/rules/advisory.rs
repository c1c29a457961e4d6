//! Criteria and phases in shapes that people write with no thought of tests. They are read and
//! counted, and fail no `check`.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Finding;
use super::proofs::offers_no_proof;
use crate::config::{Rule, Severity};
use crate::model::{Criterion, DocId, LooseEnd, Model};
use crate::spec::Document;
use crate::text::span_at;
use crate::text::words::count;

/// Lowers the errors found so far that lie on something advisory, and adds `unlinked-document`.
pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    let mut spans_by_doc = FxHashMap::default();
    for finding in findings.iter_mut() {
        // A test that failed is no matter of how its criterion is written.
        if finding.severity == Severity::Error
            && finding.rule != Rule::FailingProof
            && let Some(document) = model.document_at(&finding.path)
        {
            let spans = spans_by_doc
                .entry(document.index)
                .or_insert_with(|| advisory_spans(document.written()));
            if span_at(spans, finding.span.start).is_some() {
                finding.severity = Severity::Warning;
            }
        }
    }

    excuse_contested(model, findings);

    let mut unlinked: BTreeMap<DocId, Vec<Criterion>> = BTreeMap::new();
    for criterion in model.criteria() {
        let is_ticked = criterion.is_done() && criterion.waiver().is_none();
        if criterion.written().is_advisory && is_ticked && offers_no_proof(criterion) {
            let doc = criterion.document().index;
            unlinked.entry(doc).or_default().push(criterion);
        }
    }
    for criteria in unlinked.values() {
        findings.push(unlinked_document(criteria));
    }
}

/// A test's `Requirements 2.1` links nothing once an advisory document has a `2.1` too. That is an
/// `ambiguous-mention`, and must not fail the only other criterion that it could mean.
fn excuse_contested(model: &Model, findings: &mut [Finding]) {
    let mut ambiguous = FxHashSet::default();
    for loose_end in model.loose_ends() {
        if let LooseEnd::AmbiguousMention { id, .. } = loose_end {
            ambiguous.insert(id);
        }
    }
    let mut contested = FxHashSet::default();
    for id in ambiguous {
        let mut binding = model.with_id(id);
        binding.retain(|it| !it.written().is_advisory && !it.document().is_closed());
        if let [only] = binding[..] {
            contested.insert((only.document().path(), only.written().lead.start));
        }
    }
    for finding in findings {
        if finding.rule == Rule::UnprovenDone
            && contested.contains(&(finding.path.as_str(), finding.span.start))
        {
            finding.severity = Severity::Warning;
        }
    }
}

/// In order, and with no overlap.
fn advisory_spans(document: &Document) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for criterion in &document.criteria {
        if criterion.is_advisory {
            spans.push(criterion.span.clone());
        }
    }
    for row in &document.evidence {
        if row.planned_for.is_some() {
            spans.push(row.span.clone());
        }
    }
    for phase in &document.phases {
        if phase.is_advisory {
            spans.push(phase.heading.clone());
        }
        for dependency in &phase.dependencies {
            if dependency.is_advisory {
                spans.push(dependency.span.clone());
            }
        }
    }
    spans.sort_by_key(|span| span.start);

    let mut merged: Vec<Range<usize>> = Vec::new();
    for span in spans {
        // A name in front matter may have no place of its own, and so an empty span.
        let end = span.end.max(span.start + 1);
        match merged.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(end),
            _ => merged.push(span.start..end),
        }
    }
    merged
}

fn unlinked_document(criteria: &[Criterion]) -> Finding {
    let path = criteria[0].document().path();
    let message = match criteria.len() {
        1 => "1 done criterion in this document has no test".to_owned(),
        many => format!(
            "{} in this document have no test",
            count(many, "done criterion")
        ),
    };
    let quoted = shlex::try_quote(path).unwrap_or(path.into());
    Finding::on(Rule::UnlinkedDocument, criteria[0], message)
        .subject("done criteria with no test")
        .help(format!("run `roadmap suggest {quoted}` to find the tests"))
}
