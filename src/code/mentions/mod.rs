//! The criterion IDs in a source file, and what each one is attached to.

pub mod attachment;
mod exceptions;
mod intervals;
mod spelling;

pub mod banner;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::{Language, Test, is_unread_test_file};
use crate::spec::ids::{self, Grammar, Mention};
use crate::spec::qualifier::Qualifier;
use crate::text::span_at;
use attachment::SourceFile;
use spelling::{Spellings, bare_numbers_in};

#[derive(Clone, Serialize, Deserialize)]
pub struct CodeMention {
    pub mention: Mention,
    pub line: u32,
    pub site: Site,
    place: Place,
    /// What may say whose ID it is, nearest first. Those of one group are equally near.
    pub qualifiers: Vec<Vec<Qualifier>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Site {
    Tests(Vec<Test>),
    Source { stub: Option<String> },
}

/// Where an ID stands, which decides whether it links a test.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Place {
    Comment,
    Banner,
    Head,
    String,
    Name,
    Example,
    DeadTest,
    NoteOfMissingTest,
    LeftBehind,
    UnreadLanguage,
    Overview,
}

impl Place {
    fn reason(self, links: bool) -> &'static str {
        match (self, links) {
            (Self::Comment, true) => "its comment is in or above the test or its group",
            (Self::Comment, false) => "its comment is not in or above a test",
            (Self::Banner, true) => "it is in the banner of the test's section",
            (Self::Banner, false) => "its banner heads no section of tests",
            (Self::Head, true) => "it is in the first paragraph of the file's opening comment",
            (Self::Head, false) => "only the first paragraph of a test file's opening comment does",
            (Self::String, true) => "it is in a title or decorator of the test or its group",
            (Self::String, false) => "its string is not a test's title or decorator",
            (Self::Name, true) => "the name of the test or its group spells it",
            (Self::Name, false) => "the name that spells it is not a test's",
            (Self::Example, _) => "its comment quotes it as an example",
            (Self::DeadTest, _) => "its test is commented out",
            (Self::NoteOfMissingTest, _) => "its comment says that the test is missing",
            (Self::LeftBehind, _) => "the test below has a nearer comment with an ID",
            (Self::UnreadLanguage, _) => "tests in this language are not read",
            (Self::Overview, _) => "it is in an overview, and the tests name their own numbers",
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scan {
    pub mentions: Vec<CodeMention>,
    /// The IDs that are no mention at all, each with its line.
    ignored: Vec<(u32, String, Place)>,
    pub huge_ranges: Vec<Range<usize>>,
}

impl Scan {
    /// The reasons are kept with the scan, so that the log is the same with a warm cache.
    pub fn log(&self, path: &str) {
        if !tracing::enabled!(tracing::Level::DEBUG) {
            return;
        }
        for (line, id, place) in &self.ignored {
            debug!("{path}:{line}: {id} links no test: {}", place.reason(false));
        }
        for found in &self.mentions {
            let (line, id, place) = (found.line, &found.mention.id, found.place);
            let Site::Tests(tests) = &found.site else {
                debug!("{path}:{line}: {id} links no test: {}", place.reason(false));
                continue;
            };
            for test in tests {
                let name = test.name();
                debug!("{path}:{line}: {id} links {name}: {}", place.reason(true));
            }
        }
    }
}

/// What may be a mention in a file, whichever IDs are declared.
#[derive(Default, Serialize, Deserialize)]
pub struct IdLeads {
    /// The IDs in its text, in a comment or not.
    written: BTreeSet<String>,
    has_huge_range: bool,
    /// The names that may spell one.
    names: BTreeSet<String>,
}

/// All that the declared IDs have to say about one file.
#[derive(Hash)]
pub struct WantedIds {
    /// The IDs that each of its names spells.
    spelled: BTreeMap<String, Vec<String>>,
    /// Those of its IDs that are declared more than once.
    shared: BTreeSet<String>,
}

pub struct Scanner {
    pub grammar: Grammar,
    /// Finds where an ID may begin, in text and in the name of a test.
    starts: Option<Regex>,
    spellings: Spellings,
    /// The IDs that are declared more than once.
    shared_ids: FxHashSet<String>,
}

/// Finds the texts with which an ID may begin. `None` if there are none.
fn id_starts(grammar: &Grammar) -> Option<Regex> {
    let mut starts = Vec::new();
    for prefix in &grammar.prefixes {
        let lower = prefix.to_ascii_lowercase();
        starts.extend([
            format!("{prefix}-"),
            format!("{lower}_"),
            format!("{prefix}_"),
            format!("_{lower}"),
            format!("_{prefix}"),
            // After `test` or `Test`.
            format!("est{prefix}"),
            format!("est{}{}", &prefix[..1], &lower[1..]),
        ]);
    }
    starts.extend(grammar.markers().into_iter().map(str::to_owned));
    let literals = starts.iter().map(|start| regex::escape(start));
    let any = literals.reduce(|earlier, next| earlier + "|" + &next)?;
    RegexBuilder::new(&any).size_limit(usize::MAX).build().ok()
}

/// The span of the identifier that holds `offset`.
fn identifier_at(source: &str, offset: usize) -> Range<usize> {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let before = source[..offset].trim_end_matches(is_name_char);
    let after = source[offset..].trim_start_matches(is_name_char);
    before.len()..source.len() - after.len()
}

impl Scanner {
    pub fn new(declared: &[&str]) -> Self {
        let grammar = Grammar::covering(declared.iter().copied());
        let mut spellings = Spellings::default();
        let mut shared_ids = FxHashSet::default();
        for id in declared {
            if !spellings.insert(id) {
                shared_ids.insert((*id).to_owned());
            }
        }
        Self {
            starts: id_starts(&grammar),
            grammar,
            spellings,
            shared_ids,
        }
    }

    pub fn leads(&self, path: &str, source: &str) -> IdLeads {
        let mut leads = IdLeads::default();
        if !self.may_hold_id(source) {
            return leads;
        }
        let anywhere = self.grammar.mentions(source, 0..source.len());
        leads.written = anywhere.found.into_iter().map(|it| it.id).collect();
        leads.has_huge_range = !anywhere.huge.is_empty();
        if Language::of(path).is_some_and(|language| language.may_hold_tests(path, source)) {
            let names = self.numbered_names(source).into_iter();
            leads.names = names.map(|span| source[span].to_owned()).collect();
        }
        leads
    }

    /// `None` if no ID is anywhere in the file's text, so that it is not worth parsing.
    pub fn wanted(&self, leads: IdLeads) -> Option<WantedIds> {
        let mut spelled = BTreeMap::new();
        for name in leads.names {
            let mut ids = self.spellings.ids_in(&name, &self.grammar.prefixes);
            if ids.is_empty() {
                ids = bare_numbers_in(&name);
                ids.retain(|id| self.grammar.is_short(id));
            }
            if !ids.is_empty() {
                spelled.insert(name, ids);
            }
        }
        if spelled.is_empty() && leads.written.is_empty() && !leads.has_huge_range {
            return None;
        }
        let ids = leads.written.iter().chain(spelled.values().flatten());
        let shared = ids.filter(|id| self.shared_ids.contains(*id));
        Some(WantedIds {
            shared: shared.cloned().collect(),
            spelled,
        })
    }

    /// Where each text that reads as a mention begins, in a comment or not.
    pub fn offsets(&self, source: &str, wanted: &WantedIds) -> Vec<usize> {
        let mut anywhere = self.grammar.mentions(source, 0..source.len());
        anywhere.found.extend(self.spelled_mentions(source, wanted));
        let huge = anywhere.huge.iter().map(|huge| huge.0.start);
        let found = anywhere.found.iter().map(|mention| mention.span.start);
        found.chain(huge).collect()
    }

    fn may_hold_id(&self, text: &str) -> bool {
        self.starts
            .as_ref()
            .is_some_and(|starts| starts.is_match(text))
    }

    pub fn scan(&self, file: &SourceFile, wanted: &WantedIds) -> Scan {
        let source = file.text.as_str();
        let mut scan = Scan::default();
        // A name that spells an ID counts only in code, and a written ID only outside code.
        let mut mentions = self.spelled_mentions(source, wanted);
        mentions.retain(|mention| file.regions.at(mention.span.start).is_none());
        for span in file.blocks.iter().chain(file.regions.strings()) {
            if !self.may_hold_id(&source[span.clone()]) {
                continue;
            }
            let written = self.grammar.mentions(source, span.clone());
            mentions.extend(written.found);
            for huge in written.huge {
                if span_at(&file.blocks, huge.0.start).is_some() {
                    scan.huge_ranges.push(huge.0);
                }
            }
        }
        mentions.sort_by_key(|mention| mention.span.start);
        let reads_checklists = mentions
            .iter()
            .any(|it| exceptions::is_sample_item(file, it));
        let starts: Vec<usize> = mentions.iter().map(|it| it.span.start).collect();
        let has_mention = |span: &Range<usize>| {
            let first = starts.get(starts.partition_point(|&start| start < span.start));
            first.is_some_and(|start| span.contains(start))
        };
        for mut mention in mentions {
            let line = file.text.line_of(mention.span.start);
            if exceptions::is_quoted_example(file, &mention) {
                scan.ignored.push((line, mention.id, Place::Example));
                continue;
            }
            mention.is_implied |=
                reads_checklists || exceptions::follows_for_example(file, &mention);
            let (mut place, mut site) = file.site(&mention.span);
            // A deleted test leaves its comment behind, above a test that has its own.
            if matches!(site, Some(Site::Tests(_)))
                && file
                    .nearer_comment(mention.span.start)
                    .is_some_and(has_mention)
            {
                site = Some(Site::Source { stub: None });
                place = Place::LeftBehind;
            }
            // A string there may be a test's title, or only data, so its ID need not exist.
            if site.is_none() && is_unread_test_file(file.path) {
                site = Some(Site::Source { stub: None });
                place = Place::UnreadLanguage;
                mention.is_implied = true;
            }
            let Some(site) = site else {
                scan.ignored.push((line, mention.id, place));
                continue;
            };
            let may_be_ambiguous =
                wanted.shared.contains(&mention.id) || ids::alias_of(&mention.id).is_none();
            let qualifiers = if may_be_ambiguous {
                file.qualifiers(mention.span.start)
            } else {
                Vec::new()
            };
            scan.mentions.push(CodeMention {
                line,
                mention,
                site,
                place,
                qualifiers,
            });
        }
        self.narrow_overviews(&mut scan);
        scan
    }

    /// A comment above a file's tests often lists `AC1` to `AC4`, and each test then names its own.
    /// Such an overview links no test that names a number itself, and no number that a test names.
    fn narrow_overviews(&self, scan: &mut Scan) {
        let mut short = Vec::new();
        for found in &scan.mentions {
            if let Site::Tests(tests) = &found.site
                && self.grammar.is_short(&found.mention.id)
            {
                let starts: FxHashSet<usize> = tests.iter().map(|it| it.span.start).collect();
                short.push((found.mention.id.clone(), starts));
            }
        }
        scan.mentions.retain_mut(|found| {
            let Site::Tests(tests) = &mut found.site else {
                return true;
            };
            if tests.len() < 2 || !self.grammar.is_short(&found.mention.id) {
                return true;
            }
            let own: FxHashSet<usize> = tests.iter().map(|it| it.span.start).collect();
            for (id, narrower) in &short {
                if narrower.len() < own.len() && narrower.is_subset(&own) {
                    if *id == found.mention.id {
                        tests.clear();
                    }
                    tests.retain(|test| !narrower.contains(&test.span.start));
                }
            }
            if tests.is_empty() {
                let id = found.mention.id.clone();
                scan.ignored.push((found.line, id, Place::Overview));
            }
            !tests.is_empty()
        });
    }

    /// The identifiers that spell a declared ID.
    fn spelled_mentions(&self, source: &str, wanted: &WantedIds) -> Vec<Mention> {
        let mut mentions = Vec::new();
        if wanted.spelled.is_empty() {
            return mentions;
        }
        for span in self.numbered_names(source) {
            let ids = wanted.spelled.get(&source[span.clone()]);
            mentions.extend(ids.into_iter().flatten().map(|id| Mention {
                id: id.clone(),
                span: span.clone(),
                is_implied: true,
            }));
        }
        mentions
    }

    /// The identifiers that have the start of an ID in them, and a digit.
    fn numbered_names(&self, source: &str) -> Vec<Range<usize>> {
        let mut names = Vec::new();
        let mut read_up_to = 0;
        for start in self.starts.iter().flat_map(|it| it.find_iter(source)) {
            let found = &source[start.range()];
            if start.start() < read_up_to || !found.is_ascii() || found.ends_with('-') {
                continue;
            }
            let span = identifier_at(source, start.start());
            read_up_to = span.end;
            if source[span.clone()].contains(|c: char| c.is_ascii_digit()) {
                names.push(span);
            }
        }
        names
    }
}
