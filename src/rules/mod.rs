//! The model in, findings out. Each family of rules has a file; `config::rulebook` declares them.

mod citations;
mod finding;
mod inputs;
mod mentions;
mod proofs;
mod structure;
mod weak_tests;

use crate::config::{Rule, Severity};
use crate::model::Model;
use crate::text::words::{has_word, natural_order};

pub use citations::rule_for;
pub use finding::Finding;

const FAMILIES: [fn(&Model, &mut Vec<Finding>); 6] = [
    inputs::check,
    structure::check,
    mentions::check,
    proofs::check,
    weak_tests::check,
    citations::check,
];

/// Every finding that is not switched off or ignored, in the order of files and lines.
pub fn check(model: &Model) -> Vec<Finding> {
    let mut findings = Vec::new();
    FAMILIES
        .iter()
        .for_each(|family| family(model, &mut findings));
    for finding in &mut findings {
        finding.severity = model
            .config
            .chosen_severity(finding.rule)
            .unwrap_or(finding.severity);
    }
    let documents: rustc_hash::FxHashMap<&str, usize> = model
        .documents
        .iter()
        .enumerate()
        .map(|(doc, document)| (document.path.as_str(), doc))
        .collect();
    findings.retain(|finding| {
        let doc = documents.get(finding.path.as_str()).copied();
        let is_asked_about = model.request.covers(&finding.path)
            || finding
                .about
                .is_some_and(|doc| model.request.covers(model.path(doc)));
        let is_live = doc.or(finding.about).is_none_or(|doc| model.counts(doc));
        finding.severity != Severity::Off
            && is_asked_about
            && is_live
            && !is_ignored(model, finding, doc)
    });
    findings.sort_by(|a, b| {
        natural_order(&a.path, &b.path)
            .then((a.position, a.rule, &a.message).cmp(&(b.position, b.rule, &b.message)))
    });
    findings.dedup_by(|a, b| {
        (&a.path, a.position, a.rule, &a.message) == (&b.path, b.position, b.rule, &b.message)
    });
    findings
}

fn is_ignored(model: &Model, finding: &Finding, doc: Option<usize>) -> bool {
    match doc {
        Some(doc) => is_ignored_in(model, doc, finding.rule, finding.position.line),
        None => finding
            .text
            .as_ref()
            .is_some_and(|text| is_ignored_in_source(text, finding.rule, finding.position.line)),
    }
}

pub fn is_ignored_in(model: &Model, doc: usize, rule: Rule, line: u32) -> bool {
    model.documents[doc]
        .ignores
        .iter()
        .any(|ignore| ignore.rule == rule && ignore.lines.contains(line))
}

/// In a source file the comment stands on the finding's line, or on the line above.
pub fn is_ignored_in_source(text: &crate::text::Text, rule: Rule, line: u32) -> bool {
    [line.saturating_sub(1).max(1), line]
        .into_iter()
        .filter_map(|line| text.line(line).split_once("roadmap: ignore "))
        .any(|(_, names)| has_word(names, rule.name()))
}
