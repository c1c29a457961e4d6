//! Finds the tests that pytest's targets and filters select, and the parts that select nothing.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::Config;
use super::filter::Filter;
use super::target::{Target, source_of_ids};
use crate::code::{Cases, Language, Shape};
use crate::proof::selection::expression::Expression;
use crate::proof::selection::{Parsed, idle_among, nothing_matches, tests_where};
use crate::proof::{FoundTest, Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

/// Up to this many files are parsed without a text search first.
const FEW_FILES: usize = 3;

pub fn collect(suite: &Suite, targets: &[Target], filter: &Filter, config: &Config) -> Selection {
    let mut scope: Vec<&str> = targets.iter().flat_map(|it| it.files.clone()).collect();
    scope.sort_unstable();
    scope.dedup();
    let collector = Collector {
        suite,
        filter,
        config,
        scope,
    };

    let mut idle = Vec::new();
    for target in targets.iter().filter(|target| !target.is_folder) {
        let files = suite.parse(&target.files);
        let covered = tests_where(&files, |path, test| target.covers(path, test));
        if covered.is_empty() && !target.names.is_empty() {
            let name = target.written.split_once("::").map_or("", |(_, name)| name);
            let may_be_hidden =
                collector.may_hide_tests(&target.files) || may_inherit_all(target, &files);
            return nothing_matches(name, &files, may_be_hidden);
        }
        let is_used = covered
            .iter()
            .any(|each| filter.accepts(&each.path, &each.test));
        if !is_used && !collector.may_hide_matches(&target.files) {
            idle.push(target.written.clone());
        }
    }

    let found = tests_where(&collector.parse_likely_files(), |path, test| {
        targets.iter().any(|target| target.covers(path, test)) && filter.accepts(path, test)
    });
    if found.is_empty() {
        if collector.may_hide_matches(&collector.scope) {
            return nothing_matches(filter.written, &[], true);
        }
        return nothing_matches(filter.written, &suite.parse(&collector.scope), false);
    }
    idle.extend(collector.idle_keywords(&found));
    Selection::Tests { found, idle }
}

/// Whether a target names a class that shows no tests, but has a base which may bring some.
fn may_inherit_all(target: &Target, files: &[Parsed]) -> bool {
    let class = &target.names[..1];
    files.iter().any(|(_, outline)| {
        let mut symbols = outline.symbols.iter();
        symbols.any(|symbol| symbol.names == class && symbol.shape == Shape::Derived)
            && !outline
                .tests
                .iter()
                .any(|test| test.names.starts_with(class))
    })
}

struct Collector<'a> {
    suite: &'a Suite,
    filter: &'a Filter<'a>,
    config: &'a Config,
    /// The files of all the targets.
    scope: Vec<&'a str>,
}

impl<'a> Collector<'a> {
    fn parse_likely_files(&self) -> Vec<Parsed<'a>> {
        if self.scope.len() <= FEW_FILES {
            return self.suite.parse(&self.scope);
        }
        let vocabularies = self.suite.vocabularies(&self.scope);
        let verdicts = self
            .scope
            .iter()
            .zip(self.filter.may_accept_files(&vocabularies));
        let likely = verdicts.filter_map(|(&path, is_likely)| is_likely.then_some(path));
        self.suite.parse(&likely.collect::<Vec<_>>())
    }

    /// The terms of `-k` that none of the selected tests has.
    fn idle_keywords(&self, found: &[FoundTest]) -> Vec<String> {
        let Some(keyword) = &self.filter.keyword else {
            return Vec::new();
        };
        let idle = idle_among(keyword.wanted_terms(), found, |term, path, test| {
            self.filter.accepts_with_keyword(path, test, term)
        });
        let mut idle: Vec<String> = idle.map(str::to_owned).collect();
        if idle.is_empty()
            || self.has_collection_hook(&self.scope)
            || self.may_hide_tests(&self.scope)
        {
            return Vec::new();
        }
        let files = self.suite.parse(&self.scope);
        idle.retain(|term| !self.may_match_an_id(&files, &Expression::Term(term.clone())));
        idle
    }

    /// Whether `keyword` may match one of the IDs that are worked out at run time.
    fn may_match_an_id(&self, files: &[Parsed], keyword: &Expression) -> bool {
        for (path, outline) in files {
            for test in outline.tests.iter().filter(|it| it.cases == Cases::Unknown) {
                let source = self.suite.snapshot.text(path).unwrap_or_default();
                let Some(ids) = source_of_ids(source.as_str(), outline, test) else {
                    return true;
                };
                if keyword.may_hold(&|term| self.filter.may_have_keyword(path, test, &ids, term)) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether these files may have tests that their outlines do not show.
    fn may_hide_tests(&self, files: &[&str]) -> bool {
        self.config.renames_tests
            || files
                .iter()
                .any(|path| !Language::Python.may_hold_tests(path, ""))
            || files
                .par_iter()
                .any(|path| self.suite.outline(path).is_open_ended)
    }

    /// Whether the filter may match a test, a case or a mark that exists only at run time.
    /// The files may be the whole suite, so what needs no parse is asked first.
    fn may_hide_matches(&self, files: &[&str]) -> bool {
        self.has_collection_hook(files)
            || self.may_hide_tests(files)
            || self
                .filter
                .keyword
                .as_ref()
                .is_some_and(|keyword| self.may_match_an_id(&self.suite.parse(files), keyword))
    }

    /// Whether a `conftest.py` above these files adds tests, cases or marks.
    fn has_collection_hook(&self, files: &[&str]) -> bool {
        let hook = pattern!(
            r"(?x) add_marker | pytest_generate_tests | pytest_collect_file | pytest_pycollect
                | fixture\([^)]*params"
        );
        let folders: FxHashSet<_> = files.iter().flat_map(|path| paths::folders(path)).collect();
        folders.into_iter().any(|folder| {
            let path = paths::join(folder, "conftest.py").unwrap_or_default();
            let text = self.suite.snapshot.text(&path).unwrap_or_default();
            hook.is_match(text.as_str())
        })
    }
}
