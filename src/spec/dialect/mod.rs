//! One small reader for each way of writing criteria. All of them fill the same [`Document`].

mod adr;
mod evidence_table;
mod gsd;
mod kiro;
mod listed;
mod phases;
mod plan;
mod sections;
mod spec_kit;

use super::{Document, Kind, Page};
use crate::text::pattern;

/// Gives the kind of a document that it recognises, and leaves any other untouched.
type Reader = fn(&Page, &mut Document) -> Option<Kind>;

/// The first to recognise a document reads it.
const READERS: [Reader; 7] = [
    gsd::read,
    spec_kit::read,
    kiro::read,
    plan::read,
    adr::read,
    sections::read,
    listed::read,
];

pub fn read(page: &Page, document: &mut Document) {
    if is_template(page) {
        return;
    }
    let kind = READERS.iter().find_map(|reader| reader(page, document));
    document.evidence = evidence_table::rows(page);
    document.kind = kind.unwrap_or(if document.evidence.is_empty() {
        Kind::Prose
    } else {
        Kind::EvidenceTable
    });
    if document.plan.is_none() {
        document.plan = plan::possible(page, document);
    }
}

/// Whether a document is a form to fill in, or instructions for a tool, and so claims nothing.
pub fn is_template(page: &Page) -> bool {
    let by_path = pattern!(
        r"(?ix-u) (^|/)(_?templates?|\w+_template|\.specify|\.claude|\.cursor|\.codex|\.gemini|\.github/(prompts|agents|instructions)|\.gitlab)/
        | (^|[/_.-])template\.\w+$ | (^|/)skill\.md$"
    );
    by_path.is_match(page.path) || pattern!(r"\[[A-Z]{3,}[ _][A-Z _]+\]$").is_match(&page.title())
}
