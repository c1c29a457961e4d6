//! Links the tests and source that an offer cites by line.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::offers::OfferSite;
use super::{Evidence, Inputs, Via};
use crate::code::{self, Language, Outline, Shape};
use crate::model::{Citations, CodeIndex, DocId, SourceVia};
use crate::repo::Memo;
use crate::spec::Citation;
use crate::text::Lines;
use crate::track::{Tracked, Verdict};

/// The verdicts on the citations that stand in offers.
pub struct Cited {
    pub documents: FxHashMap<DocId, CitingDocument>,
    /// Whether a cited file may have tests or stubs, and so is worth parsing.
    worth_parsing: Memo<String, bool>,
}

pub struct CitingDocument {
    /// Its place among the documents with citations.
    pub place: usize,
    /// One for each of its citations.
    pub verdicts: Vec<Option<Tracked>>,
}

impl Cited {
    pub fn judge(citations: &Citations, sites: &[OfferSite]) -> Self {
        let mut spans: FxHashMap<DocId, Vec<&Range<usize>>> = FxHashMap::default();
        for OfferSite { spot, .. } in sites {
            spans.entry(spot.doc).or_default().push(&spot.span);
        }
        let files = citations.documents.par_iter().enumerate().with_max_len(1);
        let documents = files.filter_map(|(place, file)| {
            let doc = file.doc?;
            let verdicts = citations.verdicts_within(file, spans.get(&doc)?);
            Some((doc, CitingDocument { place, verdicts }))
        });
        Self {
            documents: documents.collect(),
            worth_parsing: Memo::default(),
        }
    }

    pub(super) fn link(&self, inputs: &Inputs, site: &OfferSite, evidence: &mut Evidence) {
        let Some(document) = self.documents.get(&site.spot.doc) else {
            return;
        };
        let citations = &inputs.citations.documents[document.place].citations;
        let first = citations.partition_point(|each| each.span.start < site.spot.span.start);
        for (citation, verdict) in citations.iter().zip(&document.verdicts).skip(first) {
            if citation.span.start >= site.spot.span.end {
                break;
            }
            let Some(tracked) = verdict else { continue };
            match (tracked.verdict, &tracked.now) {
                (Verdict::Fresh | Verdict::Moved | Verdict::Changed, Some(now)) => {
                    self.link_lines(&inputs.code, &now.path, now.lines, evidence);
                }
                (Verdict::Suspect | Verdict::Unknown, _) => {
                    self.link_in_doubt(&inputs.code, citation, evidence);
                }
                _ => {}
            }
        }
    }

    /// Links the tests that the lines overlap, or else the lines themselves as source.
    fn link_lines(&self, code: &CodeIndex, path: &str, lines: Lines, evidence: &mut Evidence) {
        let outline = self.outline(code, path);
        let mut cites_a_test = false;
        for test in &outline.tests {
            if test.lines.start <= lines.end && lines.start <= test.lines.end {
                evidence.add_test(path, test, Via::Citation);
                cites_a_test = true;
            }
        }
        if cites_a_test {
            return;
        }
        let text = code.snapshot().text(path).unwrap_or_default();
        let stub = match outline.function_at(text.line_span(lines.start).end.saturating_sub(1)) {
            Some(function) if function.shape == Shape::Stub => Some(function.names.join(".")),
            _ => None,
        };
        evidence.add_source(path, lines.start, stub, SourceVia::Citation);
    }

    /// With the line in doubt, only the name beside the citation can say which test is meant.
    fn link_in_doubt(&self, code: &CodeIndex, citation: &Citation, evidence: &mut Evidence) {
        let [path] = code.snapshot().files.matching(&citation.file.path)[..] else {
            return;
        };
        let outline = self.outline(code, path);
        evidence.is_stated |= !outline.tests.is_empty();
        let mut names_a_test = false;
        for test in &outline.tests {
            if citation.name.as_deref() == Some(test.own_name()) {
                evidence.add_test(path, test, Via::Citation);
                names_a_test = true;
            }
        }
        if !names_a_test {
            evidence.add_source(path, citation.lines.start, None, SourceVia::Citation);
        }
    }

    fn outline(&self, code: &CodeIndex, path: &str) -> Arc<Outline> {
        let is_worth_parsing = self.worth_parsing.get(path.to_owned(), || {
            let Some(language) = Language::of(path) else {
                return false;
            };
            let text = code.snapshot().text(path).unwrap_or_default();
            language.may_hold_tests(path, text.as_str()) || code::may_hold_stub(text.as_str())
        });
        if is_worth_parsing {
            code.suite.outline(path)
        } else {
            Arc::default()
        }
    }
}
