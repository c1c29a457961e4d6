//! The criterion IDs in a source file, and what each one is attached to.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use serde::{Deserialize, Serialize};

use super::attachment::File;
use super::comments::{self, Kind};
use super::{Language, Outline, Test, TooDeep};
use crate::repo::{Cache, digest_of};
use crate::spec::ids::{Grammar, Mention};
use crate::spec::qualifier::Qualifier;
use crate::text::{Text, pattern, span_at};

#[derive(Serialize, Deserialize)]
pub struct CodeMention {
    pub mention: Mention,
    pub line: u32,
    pub site: Site,
    /// What may say whose ID it is, nearest first. Those of one group are equally near.
    pub qualifiers: Vec<Vec<Qualifier>>,
}

#[derive(Serialize, Deserialize)]
pub enum Site {
    Tests(Vec<Test>),
    Source { stub: Option<String> },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Scan {
    pub mentions: Vec<CodeMention>,
    pub huge_ranges: Vec<Range<usize>>,
}

pub struct Scanner {
    grammar: Grammar,
    /// Finds where an ID may begin, in text and in the name of a test.
    starts: Option<AhoCorasick>,
    /// Each declared ID by its letters and digits alone, as a test's name spells it.
    spelled: FxHashMap<String, Vec<String>>,
    shared_ids: rustc_hash::FxHashSet<String>,
    /// Stands for the declared IDs in cache keys.
    pub digest: u128,
}

fn squeeze(id: &str) -> String {
    id.chars()
        .filter(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_ascii_lowercase()
}

impl Scanner {
    pub fn new<'a>(declared: impl Iterator<Item = &'a str> + Clone) -> Self {
        let grammar = Grammar::covering(declared.clone());
        let digest = digest_of(&declared.clone().collect::<Vec<_>>());
        let (mut spelled, mut shared_ids) = (
            FxHashMap::<_, Vec<String>>::default(),
            rustc_hash::FxHashSet::default(),
        );
        for id in declared {
            let same = spelled.entry(squeeze(id)).or_default();
            if same.iter().any(|known| known == id) {
                shared_ids.insert(id.to_owned());
            } else {
                same.push(id.to_owned());
            }
        }
        let forms = |prefix: &String| {
            let lower = prefix.to_ascii_lowercase();
            [
                format!("{prefix}-"),
                format!("{lower}_"),
                format!("_{lower}"),
                format!("_{prefix}"),
                format!("est{prefix}"),
                format!("est{}{}", &prefix[..1], &lower[1..]),
            ]
        };
        let dialects = [
            grammar.has_sections.then_some("§"),
            grammar.has_numbers.then_some("equirement"),
        ]
        .into_iter()
        .flatten()
        .map(str::to_owned);
        let starts = AhoCorasick::new(grammar.prefixes.iter().flat_map(forms).chain(dialects)).ok();
        Self {
            grammar,
            starts,
            spelled,
            shared_ids,
            digest,
        }
    }

    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// The declared IDs that a name spells, as `test_ec_sync_1_retries` and `TestEcSync1` do.
    fn ids_in_name(&self, name: &str) -> Vec<String> {
        let tokens: Vec<_> = pattern!("[A-Z]+[a-z]*|[a-z]+|[0-9]+")
            .find_iter(name.trim_start_matches("Test").trim_start_matches("test"))
            .collect();
        let mut found = Vec::new();
        for first in (0..tokens.len()).filter(|&first| {
            self.grammar.prefixes.iter().any(|prefix| {
                tokens[first]
                    .as_str()
                    .to_ascii_uppercase()
                    .starts_with(prefix)
            })
        }) {
            let spelling = |last: usize| {
                tokens[first..=last]
                    .iter()
                    .map(|token| token.as_str())
                    .collect::<String>()
                    .to_ascii_lowercase()
            };
            // The digits must be grouped alike: `p1_11` is not `p11_1`.
            let numbers = |last: usize| {
                tokens[first..=last]
                    .iter()
                    .map(|token| token.as_str())
                    .filter(|token| token.starts_with(|c: char| c.is_ascii_digit()))
            };
            let fits = |last: usize, id: &String| {
                id.split(|c: char| !c.is_ascii_digit())
                    .filter(|digits| !digits.is_empty())
                    .eq(numbers(last))
            };
            let ends_a_word = |last: usize| {
                tokens.get(last + 1).is_none_or(|next| {
                    next.start() > tokens[last].end()
                        || !next.as_str().starts_with(char::is_lowercase)
                })
            };
            let mut longest_first = (first..tokens.len().min(first + 8))
                .rev()
                .filter(|&last| ends_a_word(last));
            found.extend(longest_first.find_map(|last| {
                self.spelled
                    .get(&spelling(last))?
                    .iter()
                    .find(|id| fits(last, id))
                    .cloned()
            }));
        }
        found
    }

    /// The words of the code that spell a declared ID.
    fn names(&self, source: &str) -> Vec<Mention> {
        let mut found: Vec<Mention> = Vec::new();
        let mut read_up_to = 0;
        for start in self
            .starts
            .iter()
            .flat_map(|starts| starts.find_iter(source))
            .filter(|start| {
                source[start.range()].is_ascii() && !source[start.range()].ends_with('-')
            })
        {
            let is_name_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let span = source[..start.start()].trim_end_matches(is_name_char).len()
                ..source.len()
                    - source[start.start()..]
                        .trim_start_matches(is_name_char)
                        .len();
            if span.end > read_up_to && source[span.clone()].contains(|c: char| c.is_ascii_digit())
            {
                found.extend(
                    self.ids_in_name(&source[span.clone()])
                        .into_iter()
                        .map(|id| Mention {
                            id,
                            span: span.clone(),
                            is_implied: true,
                        }),
                );
            }
            read_up_to = span.end;
        }
        found
    }

    pub fn scan(&self, path: &str, text: &Text, cache: &Cache) -> Result<Scan, TooDeep> {
        let source = text.as_str();
        if !self
            .starts
            .as_ref()
            .is_some_and(|starts| starts.is_match(source))
        {
            return Ok(Scan::default());
        }
        let language = Language::of(path);
        let has_tests = language.is_some_and(|language| language.may_hold_tests(path, source));
        let named = if has_tests {
            self.names(source)
        } else {
            Vec::new()
        };
        if named.is_empty()
            && self
                .grammar
                .mentions(source, 0..source.len())
                .found
                .is_empty()
        {
            return Ok(Scan::default());
        }
        let lexed = comments::lex(path, source);
        let blocks = lexed.blocks(source);
        let strings = lexed
            .regions
            .iter()
            .filter(|region| has_tests && region.kind == Kind::String)
            .map(|region| &region.span);
        let (mut scan, mut written) = (Scan::default(), Vec::new());
        for span in blocks.iter().chain(strings).filter(|span| {
            self.starts
                .as_ref()
                .is_some_and(|starts| starts.is_match(&source[(*span).clone()]))
        }) {
            let mentions = self.grammar.mentions(source, span.clone());
            written.extend(mentions.found);
            scan.huge_ranges.extend(
                mentions
                    .huge
                    .into_iter()
                    .map(|huge| huge.0)
                    .filter(|huge| span_at(&blocks, huge.start).is_some()),
            );
        }
        written.extend(
            named
                .into_iter()
                .filter(|name| lexed.at(name.span.start).is_none()),
        );
        written.sort_by_key(|mention| mention.span.start);
        let offsets: Vec<usize> = written.iter().map(|mention| mention.span.start).collect();
        let may_hold_stub = || language.is_some() && super::may_hold_stub(source);
        let outline = if !offsets.is_empty() && (has_tests || may_hold_stub()) {
            cache.get((path, source, &offsets), || {
                Outline::read_around(path, text, &lexed, Some(&offsets))
            })?
        } else {
            Outline::default()
        };
        let file = File {
            path,
            text,
            lexed: &lexed,
            blocks: &blocks,
            outline: &outline,
        };
        for mention in written {
            if let Some(site) = file.site(&mention.span) {
                let needs_qualifiers = self.shared_ids.contains(&mention.id)
                    || crate::spec::ids::alias_of(&mention.id).is_none();
                let qualifiers = if needs_qualifiers {
                    file.qualifiers(&mention.span)
                } else {
                    Vec::new()
                };
                scan.mentions.push(CodeMention {
                    line: text.line_of(mention.span.start),
                    mention,
                    site,
                    qualifiers,
                });
            }
        }
        Ok(scan)
    }
}
