//! The second stage: one parallel pass over the source files, for what links or cites.

use std::cell::OnceCell;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Problem;
use crate::code::{self, CodeMention, Facts, Language, Search, Test};
use crate::config::{Config, Role, Scope};
use crate::proof::{FoundTest, Suite};
use crate::repo::{ReadError, Snapshot};
use crate::spec::Citation;
use crate::spec::ids::Grammar;
use crate::text::{Text, may_hold_sha256};

pub struct CodeIndex {
    /// The tests and symbols of any file, parsed when first needed.
    pub suite: Arc<Suite>,
    /// How the declared IDs are spelled.
    pub grammar: Grammar,
    /// Those that mention an ID or have a citation.
    pub(super) files: Vec<Arc<SourceFile>>,
    pub(super) problems: Vec<Problem>,
    /// Every file but the documents, and the source files that were seen to hold no SHA-256.
    pub may_hold_digests: Vec<String>,
    /// Tests by their own name, for the names that documents quote.
    named_tests: FxHashMap<String, Vec<FoundTest>>,
}

/// A source file in which something was found.
pub(super) struct SourceFile {
    pub path: String,
    pub mentions: Vec<CodeMention>,
    pub citations: Vec<Citation>,
    named_tests: Vec<Test>,
    huge_ranges: Vec<Range<usize>>,
    problem: Option<String>,
    may_hold_digest: bool,
}

impl CodeIndex {
    pub(super) fn scan(suite: Arc<Suite>, config: &Config, search: &Search) -> Self {
        let snapshot = Arc::clone(&suite.snapshot);
        let read = |path: &String| read_source(&snapshot, config, search, path).map(Arc::new);
        let key = (search.whole_digest, &config.path, config.text.as_str());
        let saved: Arc<Vec<Arc<SourceFile>>> = snapshot.across_edits(key, || {
            let all = snapshot.files.all().par_iter().with_max_len(16);
            let saved = all.filter(|path| !snapshot.is_unsaved(path));
            saved.filter_map(read).collect()
        });
        let mut files = saved.to_vec();
        files.extend(snapshot.buffers().keys().filter_map(read));
        files.sort_by(|a, b| a.path.cmp(&b.path));

        let mut index = Self {
            suite,
            grammar: search.grammar().clone(),
            files: Vec::new(),
            problems: Vec::new(),
            may_hold_digests: Vec::new(),
            named_tests: FxHashMap::default(),
        };
        for file in files {
            index.add(file);
        }
        index
    }

    fn add(&mut self, file: Arc<SourceFile>) {
        let path = &file.path;
        if file.may_hold_digest {
            self.may_hold_digests.push(path.clone());
        }
        if let Some(reason) = &file.problem {
            self.problems
                .push(Problem::unreadable(path, reason.clone()));
        }
        for span in &file.huge_ranges {
            self.problems.push(Problem::HugeRange {
                path: path.clone(),
                span: span.clone(),
            });
        }
        for test in &file.named_tests {
            let namesakes = self.named_tests.entry(test.own_name().to_owned());
            let (path, test) = (path.clone(), test.clone());
            namesakes.or_default().push(FoundTest { path, test });
        }
        if !file.mentions.is_empty() || !file.citations.is_empty() {
            self.files.push(file);
        }
    }

    pub(super) fn snapshot(&self) -> &Snapshot {
        &self.suite.snapshot
    }

    /// Gives their strengths to some tests of one file.
    pub(super) fn judge(&self, path: &str, tests: Vec<&mut Test>) {
        let mut starts: Vec<usize> = tests.iter().map(|test| test.span.start).collect();
        starts.sort_unstable();
        starts.dedup();
        let Ok(strengths) = self.snapshot().derive(path, &starts, |bytes| {
            code::strengths_at(path, &Text::from_bytes(bytes).unwrap_or_default(), &starts)
        }) else {
            return;
        };
        for test in tests {
            test.strength = strengths[starts.partition_point(|&start| start < test.span.start)];
        }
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

fn read_source(
    snapshot: &Snapshot,
    config: &Config,
    search: &Search,
    path: &str,
) -> Option<SourceFile> {
    let (facts, may_hold_digest) = if is_source(config, path) {
        facts_of(snapshot, search, path).unwrap_or_else(|it| (Some(unreadable(path, &it)), true))
    } else {
        (None, !Scope::is_markdown(path))
    };
    let facts = facts.or_else(|| may_hold_digest.then(Facts::default))?;

    facts.scan.log(path);
    Some(SourceFile {
        path: path.to_owned(),
        mentions: facts.scan.mentions,
        citations: facts.citations,
        named_tests: facts.named_tests,
        huge_ranges: facts.scan.huge_ranges,
        problem: facts.problem,
        may_hold_digest,
    })
}

/// `None` for most files, which have nothing of interest; and whether it may hold a SHA-256.
fn facts_of(
    snapshot: &Snapshot,
    search: &Search,
    path: &str,
) -> Result<(Option<Facts>, bool), ReadError> {
    let mut file = snapshot.open(path);
    let decoded = OnceCell::new();
    let decode = |bytes: &[u8]| decoded.get_or_init(|| Text::from_bytes(bytes)).as_ref();
    let leads = file.derive(search.digest, |bytes| {
        let leads = search.leads(path, decode(bytes)?.as_str());
        Some((leads, may_hold_sha256(bytes)))
    })?;
    let (leads, may_hold_digest) = leads.ok_or(ReadError::Binary)?;
    let Some(wanted) = search.wanted(leads) else {
        return Ok((None, may_hold_digest));
    };
    let facts = file.derive((search.digest, &wanted), |bytes| {
        Some(search.facts(path, decode(bytes)?, &wanted, &snapshot.repo.cache))
    })?;
    Ok((Some(facts.ok_or(ReadError::Binary)?), may_hold_digest))
}

fn unreadable(path: &str, error: &ReadError) -> Facts {
    // A large or binary file of a data format is no source that went unread. One in a language may
    // be UTF-16 with no byte order mark, and have tests in it.
    let is_data = Language::of(path).is_none()
        && matches!(error, ReadError::TooLarge { .. } | ReadError::Binary);
    Facts {
        problem: (!is_data).then(|| error.to_string()),
        ..Facts::default()
    }
}
