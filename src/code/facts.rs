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
use super::parse::regions::Regions;
use super::parse::{self, Judging, ParsedFile, excerpt};
use super::{Language, Outline, Test, TooDeep, citing};
use super::{has_comments, is_minified, may_hold_stub};
use crate::repo::{Cache, digest_of};
use crate::spec::Citation;
use crate::spec::ids::Grammar;
use crate::text::words::is_word_char;
use crate::text::{Text, span_at};

/// What is sought in every source file.
pub struct Search {
    scanner: Scanner,
    test_names: FxHashSet<String>,
    wants_citations: bool,
    /// Stands in cache keys for the kinds of thing that are sought, and not for any ID or name.
    pub digest: u128,
    /// Stands for all that is sought, with each ID and name.
    pub whole_digest: u128,
}

/// What a text search finds in a file.
#[derive(Default, Serialize, Deserialize)]
pub struct Leads {
    ids: IdLeads,
    /// Each word that stands where a test may be declared.
    test_names: Vec<String>,
    /// Where each text begins that reads as a citation.
    cited_at: Vec<usize>,
}

/// The leads of one file that the documents make worth a closer look.
#[derive(Hash)]
pub struct Wanted {
    ids: Option<WantedIds>,
    test_names: Vec<String>,
    cited_at: Vec<usize>,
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
            whole_digest: digest_of(&(ids, test_names, wants_citations)),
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
            let names: BTreeSet<&str> = possible_test_names(path, source)
                .map(|(_, it)| it)
                .collect();
            leads.test_names = names.into_iter().map(str::to_owned).collect();
        }
        if self.wants_citations && !is_minified(source) {
            leads.cited_at = citing::candidates(source);
        }
        leads
    }

    /// `None` for most files, which have nothing of interest.
    pub fn wanted(&self, mut leads: Leads) -> Option<Wanted> {
        leads.test_names.retain(|it| self.test_names.contains(it));
        let wanted = Wanted {
            ids: self.scanner.wanted(leads.ids),
            test_names: leads.test_names,
            cited_at: leads.cited_at,
        };
        let is_any =
            wanted.ids.is_some() || !wanted.test_names.is_empty() || !wanted.cited_at.is_empty();
        is_any.then_some(wanted)
    }

    pub fn facts(&self, path: &str, text: &Text, wanted: &Wanted, cache: &Cache) -> Facts {
        let source = text.as_str();
        let is_named = |name: &str| wanted.test_names.iter().any(|it| it == name);
        let mut offsets = match &wanted.ids {
            Some(ids) => self.scanner.offsets(source, ids),
            None => Vec::new(),
        };
        let id_offsets = offsets.clone();
        if !wanted.test_names.is_empty() {
            let named = possible_test_names(path, source).filter(|(_, name)| is_named(name));
            offsets.extend(named.map(|(at, _)| at));
        }
        offsets.sort_unstable();
        let cited_at = &wanted.cited_at;

        let mut facts = Facts::default();
        let needs_outline = !offsets.is_empty()
            && Language::of(path)
                .is_some_and(|it| it.may_hold_tests(path, source) || may_hold_stub(source));
        let mut parsed = None;
        if needs_outline {
            match with_outline(path, text, &offsets, &id_offsets, cache) {
                Ok(file) => parsed = Some(file),
                Err(error) => facts.problem = Some(error.to_string()),
            }
        } else if !offsets.is_empty() {
            // The comment that opens the file may say whose IDs they are.
            let offsets = [&[0][..], &offsets, cited_at].concat();
            parsed = Some((only_regions(path, source, offsets, cache), Extent::AllAsked));
        }

        if !cited_at.is_empty() {
            let regions = match &parsed {
                Some((file, Extent::AllAsked)) => &file.regions,
                _ => &excerpt::regions_around(path, source, cited_at),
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

/// Parses at least the functions at `offsets`, among which are those of the IDs.
fn with_outline(
    path: &str,
    text: &Text,
    offsets: &[usize],
    id_offsets: &[usize],
    cache: &Cache,
) -> Result<(ParsedFile, Extent), TooDeep> {
    let source = text.as_str();
    let read_part = || {
        // A banner speaks of tests that are far from it.
        parse::skim(path, source)
            .filter(|skim| !is_any_in_banner(source, &skim.regions, id_offsets))
            .and_then(|skim| parse::around(path, text, skim, offsets))
            .ok_or(())
    };
    if let Ok(parsed) = cache.get((path, source, offsets, id_offsets), read_part) {
        return Ok((parsed, Extent::SomeFunctions));
    }
    let whole = cache.get((path, source), || {
        let parsed = parse::whole_file(path, text, Judging::Later)?;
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

/// Each word that stands where a test may be declared, with its offset.
fn possible_test_names<'s>(path: &str, source: &'s str) -> impl Iterator<Item = (usize, &'s str)> {
    let language = Language::of(path).filter(|it| it.may_hold_tests(path, source));
    let patterns = language
        .map(|it| (it.descriptor().test_names)())
        .into_iter();
    patterns.flat_map(|it| it.find_iter(source)).map(|found| {
        let up_to_name = found.as_str().trim_end_matches(|c| !is_word_char(c));
        let start = up_to_name.trim_end_matches(is_word_char).len();
        (found.start() + start, &up_to_name[start..])
    })
}

fn is_any_in_banner(source: &str, regions: &Regions, offsets: &[usize]) -> bool {
    let blocks = regions.blocks(source);
    let mut around: Vec<_> = (offsets.iter().filter_map(|&at| span_at(&blocks, at))).collect();
    around.dedup();
    (around.iter()).any(|block| banner::read(source, block).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_s_name_is_found_right_after_an_import() {
        let has = |path, source, name| possible_test_names(path, source).any(|it| it.1 == name);
        let go = "package a\n\nimport (\n\t\"testing\"\n)\n\nfunc TestUp(t *testing.T) {}\n";
        assert!(has("a_test.go", go, "TestUp"));
        let ruby = "require 'minitest'\ndef test_up\nend\n";
        assert!(has("a_test.rb", ruby, "test_up"));
    }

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
