//! One pass over the source files, in parallel, that keeps only what links or cites.

use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Citations, Citing, LooseEnd, Model};
use crate::code::{self, Language, Scan, Scanner, Test};
use crate::config::Role;
use crate::proof::FoundTest;
use crate::repo::ReadError;
use crate::spec::Citation;
use crate::text::Text;

#[derive(Default)]
pub struct Scanned {
    path: String,
    scan: Scan,
    named_tests: Vec<Test>,
    citing: Option<(Arc<Text>, Vec<Citation>)>,
    problem: Option<String>,
}

/// Tests by their own name, for the names that documents quote.
pub type NamedTests = FxHashMap<String, Vec<FoundTest>>;

impl Model<'_> {
    pub(super) fn scan_sources(&self, scanner: &Scanner, test_names: &[String]) -> Vec<Scanned> {
        let (cache, finder) = (self.snapshot.repo.cache, AhoCorasick::new(test_names).ok());
        let wants_citations = |path: &str| self.request.citations != Citations::Linking && self.request.covers(path);
        let scan = |path: &String| {
            let mut scanned = Scanned { path: path.clone(), ..Scanned::default() };
            let text = match self.snapshot.load(path) {
                Ok(text) => text,
                // A large or binary file of a data format is no source that went unread.
                Err(ReadError::Binary | ReadError::TooLarge { .. }) if Language::of(path).is_none() => return None,
                Err(ReadError::Binary) => return None,
                Err(error) => return Some(Scanned { problem: Some(error.to_string()), ..scanned }),
            };
            match scanner.scan(path, &text, cache) {
                Ok(scan) => scanned.scan = scan,
                Err(error) => scanned.problem = Some(error.to_string()),
            }
            scanned.named_tests =
                finder.as_ref().map(|finder| code::tests_named(path, &text, finder, cache)).unwrap_or_default();
            let citations = if wants_citations(path) { code::citations(path, text.as_str()) } else { Vec::new() };
            scanned.citing = (!citations.is_empty()).then(|| (Arc::new(text), citations));
            let is_empty = scanned.scan.mentions.is_empty()
                && scanned.scan.huge_ranges.is_empty()
                && scanned.named_tests.is_empty();
            (!is_empty || scanned.citing.is_some() || scanned.problem.is_some()).then_some(scanned)
        };
        let is_source = |path: &&String| {
            code::has_comments(path)
                && self.config.scope.role(path) == Role::Source
                && **path != self.config.path
                && !path.starts_with("roadmap-baseline.")
        };
        self.snapshot.files.all().par_iter().filter(is_source).filter_map(scan).collect()
    }

    pub(super) fn take_sources(&mut self, sources: Vec<Scanned>) -> NamedTests {
        for (doc, document) in
            self.documents.iter_mut().enumerate().filter(|(_, document)| !document.citations.is_empty())
        {
            let citations = std::mem::take(&mut document.citations);
            let (path, text) = (document.path.clone(), Arc::clone(&document.text));
            self.citing.push(Citing {
                path,
                text,
                doc: Some(doc),
                is_frozen: self.frozen[doc],
                tracked: vec![None; citations.len()],
                citations,
            });
        }
        let mut named_tests = NamedTests::default();
        for Scanned { path, scan, named_tests: tests, citing, problem } in sources {
            self.loose_ends.extend(problem.map(|reason| LooseEnd::Unreadable {
                path: path.clone(),
                line: 1,
                reason,
                is_document: false,
            }));
            self.loose_ends
                .extend(scan.huge_ranges.into_iter().map(|span| LooseEnd::HugeRange { path: path.clone(), span }));
            self.link_mentions(&path, scan.mentions);
            for test in tests {
                named_tests.entry(test.own_name().to_owned()).or_default().push(FoundTest { path: path.clone(), test });
            }
            if let Some((text, citations)) = citing {
                let is_frozen = self.config.scope.is_frozen(&path);
                self.citing.push(Citing {
                    path,
                    text,
                    doc: None,
                    is_frozen,
                    tracked: vec![None; citations.len()],
                    citations,
                });
            }
        }
        named_tests
    }
}
