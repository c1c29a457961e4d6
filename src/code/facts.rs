//! What one source file holds, from at most one parse of it.
//!
//! A text search gives a file's [`Leads`], which do not depend on what the documents declare. The
//! documents then pick among them, and the file's [`Facts`] depend on that pick alone. So a new
//! criterion has only those files read again that spell its ID or declare a test that it names.

use std::collections::BTreeSet;
use std::convert::Infallible;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::mentions::attachment::SourceFile;
use super::mentions::banner;
use super::mentions::{IdLeads, Scan, Scanner, WantedIds};
use super::parse::builder::Judging;
use super::parse::{self, ParsedFile, excerpt};
use super::{Language, Outline, Test, TooDeep, citing};
use super::{has_comments, is_minified, may_hold_stub};
use crate::repo::{Cache, digest_of};
use crate::spec::Citation;
use crate::spec::ids::Grammar;
use crate::text::words::is_word_char;
use crate::text::{Text, line_start, span_at};

/// What is sought in every source file.
pub struct Search {
    scanner: Scanner,
    test_names: FxHashSet<String>,
    wants_citations: bool,
    /// Stands in cache keys for the kinds of thing that are sought, and not for any ID or name.
    pub digest: u128,
}

/// What a text search finds in a file.
#[derive(Default, Serialize, Deserialize)]
pub struct Leads {
    ids: IdLeads,
    /// Each word that stands where a test may be declared.
    test_names: Vec<String>,
    may_cite: bool,
}

/// The leads of one file that the documents make worth a closer look.
#[derive(Hash)]
pub struct Wanted {
    ids: Option<WantedIds>,
    test_names: Vec<String>,
    citations: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    pub scan: Scan,
    /// The tests whose names documents quote.
    pub named_tests: Vec<Test>,
    pub citations: Vec<Citation>,
    /// Why the file could not be read in full.
    pub problem: Option<String>,
}

impl Search {
    pub fn new(ids: &[&str], test_names: &[String], wants_citations: bool) -> Self {
        let scanner = Scanner::new(ids);
        let spelling = (&scanner.grammar.prefixes, scanner.grammar.markers());
        Self {
            digest: digest_of(&(spelling, test_names.is_empty(), wants_citations)),
            scanner,
            test_names: test_names.iter().cloned().collect(),
            wants_citations,
        }
    }

    pub fn grammar(&self) -> &Grammar {
        &self.scanner.grammar
    }

    pub fn leads(&self, path: &str, source: &str) -> Leads {
        let mut leads = Leads::default();
        if has_comments(path) {
            leads.ids = self.scanner.leads(path, source);
        }
        if !self.test_names.is_empty() {
            let names = possible_test_names(path, source).into_iter();
            let distinct: BTreeSet<&str> = names.map(|(_, name)| name).collect();
            leads.test_names = distinct.into_iter().map(str::to_owned).collect();
        }
        leads.may_cite =
            self.wants_citations && !is_minified(source) && !citing::candidates(source).is_empty();
        leads
    }

    /// `None` for most files, which have nothing of interest.
    pub fn wanted(&self, mut leads: Leads) -> Option<Wanted> {
        leads.test_names.retain(|it| self.test_names.contains(it));
        let wanted = Wanted {
            ids: self.scanner.wanted(leads.ids),
            test_names: leads.test_names,
            citations: leads.may_cite,
        };
        let is_any = wanted.ids.is_some() || !wanted.test_names.is_empty() || wanted.citations;
        is_any.then_some(wanted)
    }

    pub fn facts(&self, path: &str, text: &Text, wanted: &Wanted, cache: &Cache) -> Facts {
        let source = text.as_str();
        let is_named = |name: &str| wanted.test_names.iter().any(|it| it == name);
        let mut offsets = match &wanted.ids {
            Some(ids) => self.scanner.offsets(source, ids),
            None => Vec::new(),
        };
        // A banner speaks of tests that are far from it.
        let needs_whole_file = may_be_in_banner(path, source, &offsets);
        if !wanted.test_names.is_empty() {
            let names = possible_test_names(path, source).into_iter();
            offsets.extend(names.filter(|(_, name)| is_named(name)).map(|(at, _)| at));
        }
        offsets.sort_unstable();
        let mut cited_at = Vec::new();
        if wanted.citations {
            cited_at = citing::candidates(source);
        }

        let mut facts = Facts::default();
        let needs_outline = !offsets.is_empty()
            && Language::of(path)
                .is_some_and(|it| it.may_hold_tests(path, source) || may_hold_stub(source));
        let mut parsed = None;
        if needs_outline {
            let part = Some(&offsets[..]).filter(|_| !needs_whole_file);
            match with_outline(path, text, part, cache) {
                Ok(file) => parsed = Some(file),
                Err(error) => facts.problem = Some(error.to_string()),
            }
        } else if !offsets.is_empty() {
            // The comment that opens the file may say whose IDs they are.
            let offsets = [&[0][..], &offsets, &cited_at].concat();
            parsed = Some((only_regions(path, source, offsets, cache), Extent::AllAsked));
        }

        if !cited_at.is_empty() {
            let regions = match &parsed {
                Some((file, Extent::AllAsked)) => &file.regions,
                _ => &excerpt::regions_around(path, source, &cited_at),
            };
            facts.citations = citing::in_comments(source, regions);
        }
        if let Some((file, _)) = parsed {
            if let Some(ids) = &wanted.ids {
                facts.scan = self.scanner.scan(&SourceFile::new(path, text, &file), ids);
            }
            facts.named_tests = file.outline.tests;
            facts.named_tests.retain(|test| is_named(test.own_name()));
        }
        facts
    }
}

/// How much of a file a parse has seen.
enum Extent {
    /// Not the functions that have no mention and no named test, though they may have citations.
    SomeFunctions,
    AllAsked,
}

/// Parses at least the functions at the offsets in `part`, and with none the whole file.
fn with_outline(
    path: &str,
    text: &Text,
    part: Option<&[usize]>,
    cache: &Cache,
) -> Result<(ParsedFile, Extent), TooDeep> {
    let source = text.as_str();
    if let Some(offsets) = part {
        let read = || parse::abridged(path, text, part, Judging::EveryTest).ok_or(());
        if let Ok(parsed) = cache.get((path, source, offsets), read) {
            return Ok((parsed, Extent::SomeFunctions));
        }
    }
    let whole = cache.get((path, source), || {
        let parsed = parse::whole_file(path, text, Judging::EveryTest)?;
        parsed.outline.share(path, text, cache);
        Ok(parsed)
    })?;
    Ok((whole, Extent::AllAsked))
}

/// Where no test or stub can be meant, it only matters what is a comment.
fn only_regions(path: &str, source: &str, mut offsets: Vec<usize>, cache: &Cache) -> ParsedFile {
    offsets.sort_unstable();
    let read = || Ok::<_, Infallible>(excerpt::regions_around(path, source, &offsets));
    let Ok(regions) = cache.get((path, source, &offsets), read);
    ParsedFile {
        regions,
        outline: Outline::default(),
    }
}

/// Each word that stands where its language may declare a test, with its offset.
fn possible_test_names<'s>(path: &str, source: &'s str) -> Vec<(usize, &'s str)> {
    let mut names = Vec::new();
    let Some(language) = Language::of(path).filter(|it| it.may_hold_tests(path, source)) else {
        return names;
    };
    let may_declare_test = language.descriptor().may_declare_test;
    let mut rest = source;
    while let Some(gap) = rest.find(is_word_char) {
        let start = source.len() - rest.len() + gap;
        rest = rest[gap..].trim_start_matches(is_word_char);
        if may_declare_test(source[..start].trim_ascii_end(), rest.trim_ascii_start()) {
            names.push((start, &source[start..source.len() - rest.len()]));
        }
    }
    names
}

fn may_be_in_banner(path: &str, source: &str, offsets: &[usize]) -> bool {
    if !offsets.iter().any(|&at| is_on_comment_line(source, at)) || !banner::may_be_in(source) {
        return false;
    }
    let Some(regions) = parse::skimmed_regions(path, source) else {
        return true;
    };
    let blocks = regions.blocks(source);
    let mut around = offsets.iter().filter_map(|&at| span_at(&blocks, at));
    around.any(|block| banner::read(source, block).is_some())
}

fn is_on_comment_line(source: &str, offset: usize) -> bool {
    let line = &source[line_start(source, offset)..];
    line.trim_start().starts_with(['#', '/', '*'])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The keys under which a file's leads and facts are cached.
    fn keys(ids: &[&str], test_names: &[&str]) -> (u128, u128) {
        let source =
            "# AC-UP-1\ndef test_sends():\n    assert f()\n\ndef test_ac_up_3():\n    assert g()\n";
        let test_names: Vec<String> = test_names.iter().map(|&it| it.to_owned()).collect();
        let search = Search::new(ids, &test_names, true);
        let wanted = search.wanted(search.leads("test_a.py", source));
        (search.digest, digest_of(&wanted))
    }

    #[test]
    fn a_new_criterion_has_only_the_files_that_it_bears_on_read_again() {
        let before = keys(&["AC-UP-1"], &["test_other"]);
        let unrelated = keys(&["AC-UP-1", "AC-UP-2"], &["test_other", "test_third"]);
        assert_eq!(unrelated, before);

        let spelled = keys(&["AC-UP-1", "AC-UP-3"], &["test_other"]);
        let declared_twice = keys(&["AC-UP-1", "AC-UP-1"], &["test_other"]);
        let named = keys(&["AC-UP-1"], &["test_sends"]);
        for (leads, facts) in [spelled, declared_twice, named] {
            assert_eq!(leads, before.0);
            assert_ne!(facts, before.1);
        }
    }
}
