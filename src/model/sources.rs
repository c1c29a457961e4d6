//! One pass over the source files, in parallel, for what links or cites.

use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Citations, Citing, LooseEnd, Model};
use crate::code::{self, Language, Scan, Scanner, Test};
use crate::config::Role;
use crate::proof::FoundTest;
use crate::repo::{ReadError, digest_of};
use crate::spec::Citation;
use crate::text::Text;

/// What one source file holds.
#[derive(Default, Serialize, Deserialize)]
pub struct Scanned {
    scan: Scan,
    named_tests: Vec<Test>,
    citations: Vec<Citation>,
    problem: Option<String>,
}

/// Tests by their own name, for the names that documents quote.
pub type NamedTests = FxHashMap<String, Vec<FoundTest>>;

impl<'a> Model<'a> {
    pub(super) fn scan_sources(
        &self,
        scanner: &Scanner,
        test_names: &[String],
    ) -> Vec<(&'a str, Scanned)> {
        let (cache, finder) = (
            &*self.snapshot.repo.cache,
            AhoCorasick::new(test_names).ok(),
        );
        let sought = digest_of(&(scanner.digest, test_names));
        let scan = |path: &str| {
            let wants_citations =
                self.request.citations != Citations::Linking && self.request.covers(path);
            let bytes = self.snapshot.bytes(path)?;
            let content = if cache.is_kept() {
                digest_of(&bytes)
            } else {
                0
            };
            cache.get((path, content, sought, wants_citations), || {
                let text = Text::from_bytes(bytes).unwrap_or_default();
                let scan = scanner.scan(path, &text, cache);
                Ok(Scanned {
                    problem: scan.as_ref().err().map(ToString::to_string),
                    scan: scan.unwrap_or_default(),
                    named_tests: finder
                        .as_ref()
                        .map(|finder| code::tests_named(path, &text, finder, cache))
                        .unwrap_or_default(),
                    citations: if wants_citations {
                        code::citations(path, text.as_str())
                    } else {
                        Vec::new()
                    },
                })
            })
        };
        let found_in = |path: &'a String| match scan(path) {
            // A large file of a data format is no source that went unread.
            Err(ReadError::TooLarge { .. }) if Language::of(path).is_none() => None,
            Err(error) => Some((
                path.as_str(),
                Scanned {
                    problem: Some(error.to_string()),
                    ..Scanned::default()
                },
            )),
            Ok(scanned) => Some((path.as_str(), scanned)),
        };
        let is_source = |path: &&String| {
            code::has_comments(path)
                && self.config.scope.role(path) == Role::Source
                && **path != self.config.path
                && !path.starts_with("roadmap-baseline.")
        };
        self.snapshot
            .files
            .all()
            .par_iter()
            .filter(is_source)
            .filter_map(found_in)
            .collect()
    }

    pub(super) fn take_sources(&mut self, sources: Vec<(&str, Scanned)>) -> NamedTests {
        for (doc, document) in self
            .documents
            .iter_mut()
            .enumerate()
            .filter(|(_, document)| !document.citations.is_empty())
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
        for (
            path,
            Scanned {
                scan,
                named_tests: tests,
                citations,
                problem,
            },
        ) in sources
        {
            let path = path.to_owned();
            self.loose_ends
                .extend(problem.map(|reason| LooseEnd::Unreadable {
                    path: path.clone(),
                    line: 1,
                    reason,
                    is_document: false,
                }));
            self.loose_ends.extend(
                scan.huge_ranges
                    .into_iter()
                    .map(|span| LooseEnd::HugeRange {
                        path: path.clone(),
                        span,
                    }),
            );
            self.link_mentions(&path, scan.mentions);
            for test in tests {
                named_tests
                    .entry(test.own_name().to_owned())
                    .or_default()
                    .push(FoundTest {
                        path: path.clone(),
                        test,
                    });
            }
            if !citations.is_empty()
                && let Ok(text) = self.snapshot.text(&path)
            {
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
