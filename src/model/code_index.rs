//! The second stage: one parallel pass over the source files, for what links or cites.

use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::LooseEnd;
use crate::code::{self, CodeMention, Language, Scan, Scanner, Test};
use crate::config::{Config, Role};
use crate::proof::{FoundTest, Suite};
use crate::repo::{ReadError, Snapshot, digest_of};
use crate::spec::Citation;
use crate::spec::ids::Grammar;
use crate::text::Text;

pub struct CodeIndex {
    /// The tests and symbols of any file, parsed when first needed.
    pub suite: Suite,
    /// How the declared IDs are spelled.
    pub grammar: Grammar,
    pub(super) files: Vec<SourceFile>,
    pub(super) loose_ends: Vec<LooseEnd>,
    /// Tests by their own name, for the names that documents quote.
    named_tests: FxHashMap<String, Vec<FoundTest>>,
}

/// A source file that mentions an ID or has a citation.
pub(super) struct SourceFile {
    pub path: String,
    pub mentions: Vec<CodeMention>,
    pub citations: Vec<Citation>,
}

/// What to look for in the source.
pub(super) struct Sought<'s> {
    pub ids: Vec<&'s str>,
    pub test_names: Vec<String>,
    pub citations: bool,
}

/// What one source file holds, as it is cached.
#[derive(Default, Serialize, Deserialize)]
struct Scanned {
    scan: Scan,
    named_tests: Vec<Test>,
    citations: Vec<Citation>,
    problem: Option<String>,
}

struct Search<'s> {
    snapshot: &'s Snapshot,
    scanner: Scanner,
    test_names: Option<AhoCorasick>,
    wants_citations: bool,
    /// Stands for all that is sought in cache keys.
    digest: u128,
}

impl CodeIndex {
    pub(super) fn scan(suite: Suite, config: &Config, sought: &Sought) -> Self {
        let snapshot = Arc::clone(&suite.snapshot);
        let search = Search::new(&snapshot, sought);
        let sources = snapshot
            .files
            .all()
            .par_iter()
            .filter(|path| is_source(config, path));
        let scans: Vec<(&String, Scanned)> = sources.map(|path| (path, search.run(path))).collect();

        let mut index = Self {
            suite,
            grammar: search.scanner.grammar().clone(),
            files: Vec::new(),
            loose_ends: Vec::new(),
            named_tests: FxHashMap::default(),
        };
        for (path, scanned) in scans {
            index.add(path, scanned);
        }
        index
    }

    fn add(&mut self, path: &str, scanned: Scanned) {
        if let Some(reason) = scanned.problem {
            let path = path.to_owned();
            self.loose_ends.push(LooseEnd::Unreadable {
                path,
                line: 1,
                reason,
                is_document: false,
            });
        }
        for span in scanned.scan.huge_ranges {
            self.loose_ends.push(LooseEnd::HugeRange {
                path: path.to_owned(),
                span,
            });
        }
        for test in scanned.named_tests {
            let namesakes = self
                .named_tests
                .entry(test.own_name().to_owned())
                .or_default();
            namesakes.push(FoundTest {
                path: path.to_owned(),
                test,
            });
        }
        if !scanned.scan.mentions.is_empty() || !scanned.citations.is_empty() {
            self.files.push(SourceFile {
                path: path.to_owned(),
                mentions: scanned.scan.mentions,
                citations: scanned.citations,
            });
        }
    }

    pub(super) fn snapshot(&self) -> &Snapshot {
        &self.suite.snapshot
    }

    /// The tests with this name of their own, provided that a document quotes it.
    pub(super) fn tests_named(&self, name: &str) -> &[FoundTest] {
        self.named_tests.get(name).map_or(&[], Vec::as_slice)
    }
}

/// The tool's own files name criteria and citations without meaning to link them.
fn is_source(config: &Config, path: &str) -> bool {
    (code::has_comments(path) || code::has_only_citations(path))
        && config.scope.role(path) == Role::Source
        && path != config.path
        && !path.starts_with("roadmap-baseline.")
}

impl<'s> Search<'s> {
    fn new(snapshot: &'s Snapshot, sought: &Sought) -> Self {
        let scanner = Scanner::new(sought.ids.iter().copied());
        Self {
            snapshot,
            test_names: AhoCorasick::new(&sought.test_names).ok(),
            wants_citations: sought.citations,
            digest: digest_of(&(scanner.digest, &sought.test_names, sought.citations)),
            scanner,
        }
    }

    fn run(&self, path: &str) -> Scanned {
        let read = |bytes| self.read(path, bytes);
        match self.snapshot.derive(path, self.digest, read) {
            Ok(scanned) => scanned,
            // A large file of a data format is no source that went unread.
            Err(ReadError::TooLarge { .. }) if Language::of(path).is_none() => Scanned::default(),
            Err(error) => Scanned {
                problem: Some(error.to_string()),
                ..Scanned::default()
            },
        }
    }

    fn read(&self, path: &str, bytes: Vec<u8>) -> Scanned {
        let cache = &self.snapshot.repo.cache;
        let mut scanned = Scanned::default();
        let Some(text) = Text::from_bytes(bytes) else {
            // It may be UTF-16 with no byte order mark, and have tests in it.
            if Language::of(path).is_some() {
                scanned.problem = Some(ReadError::Binary.to_string());
            }
            return scanned;
        };
        if code::has_comments(path) {
            match self.scanner.scan(path, &text, cache) {
                Ok(scan) => scanned.scan = scan,
                Err(error) => scanned.problem = Some(error.to_string()),
            }
        }
        if let Some(finder) = &self.test_names {
            scanned.named_tests = code::tests_named(path, &text, finder, cache);
        }
        if self.wants_citations && !code::is_minified(text.as_str()) {
            scanned.citations = code::citations(path, text.as_str());
        }
        scanned
    }
}
