//! The tasks, plan items, design properties and table rows that cite or restate a criterion.

use std::convert::Infallible;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::index::Bag;
use super::terms::{self, Reader};
use crate::model::{Criterion, Doc, DocId, Model};
use crate::spec::ids::Grammar;
use crate::text::{Text, lines_in, pattern};

/// A block with fewer words is only a label, such as `Requirements: 1.2`, of the block around it.
const FEWEST_WORDS: usize = 5;
/// A longer section is about several things.
const SECTION_BYTES: usize = 1500;

#[derive(Serialize, Deserialize)]
pub struct Passage {
    pub span: Range<usize>,
    pub words: Bag,
    ids: Vec<String>,
}

/// A passage that speaks of one criterion.
pub struct Related<'a> {
    pub document: Doc<'a>,
    pub passage: &'a Passage,
    /// Whether it has the criterion's ID. Otherwise it has many of its words.
    pub cites: bool,
    /// How much of it is about this criterion, from 0 to 1.
    pub weight: f32,
}

impl<'a> Related<'a> {
    pub fn text(&self) -> &'a str {
        &self.document.text().as_str()[self.passage.span.clone()]
    }

    pub fn line(&self) -> u32 {
        self.document.text().line_of(self.passage.span.start)
    }

    /// Whether it has the criterion's ID and no other.
    pub fn cites_it_alone(&self) -> bool {
        self.cites && self.passage.ids.len() == 1
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.document.path(), self.line())
    }

    /// As in "tasks.md:12, which cites it".
    pub fn label(&self) -> String {
        let verb = if self.cites { "cites" } else { "restates" };
        format!("{}, which {verb} it", self.place())
    }
}

pub struct Passages<'m> {
    model: &'m Model,
    by_document: FxHashMap<DocId, Vec<Passage>>,
    /// The passages that cite each ID, by document and place in it.
    citing: FxHashMap<String, Vec<(DocId, usize)>>,
}

impl<'m> Passages<'m> {
    pub fn read(model: &'m Model) -> Self {
        let documents: Vec<Doc> = model.documents().collect();
        let read: Vec<(DocId, Vec<Passage>)> = documents
            .par_iter()
            .map(|&document| (document.index, cached_passages(document)))
            .collect();
        let mut citing: FxHashMap<String, Vec<(DocId, usize)>> = FxHashMap::default();
        for (document, passages) in &read {
            for (place, passage) in passages.iter().enumerate() {
                for id in &passage.ids {
                    let places = citing.entry(id.clone()).or_default();
                    places.push((*document, place));
                }
            }
        }
        Self {
            model,
            by_document: read.into_iter().collect(),
            citing,
        }
    }

    /// The passages with a criterion's ID. An ID that specs share counts only in its `companions`.
    pub fn citing(&self, criterion: Criterion, companions: &[DocId]) -> Vec<Related<'_>> {
        let mut found = Vec::new();
        let Some((id, places)) = criterion.id().and_then(|id| self.citing.get_key_value(id)) else {
            return found;
        };
        let is_shared = self.model.with_id(id).len() > 1;
        for &(document, place) in places {
            let passage = &self.by_document[&document][place];
            let is_itself = document == criterion.document().index
                && overlap(&passage.span, &criterion.written().span);
            if is_itself || (is_shared && !companions.contains(&document)) {
                continue;
            }
            found.push(Related {
                document: self.model.document(document),
                passage,
                cites: true,
                weight: 1.0 / (passage.ids.len() as f32).sqrt(),
            });
        }
        found
    }

    pub fn of(&self, document: DocId) -> &[Passage] {
        &self.by_document[&document]
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn cached_passages(document: Doc) -> Vec<Passage> {
    let grammar = &document.model.code.grammar;
    let source = document.text().as_str();
    let key = (source, &grammar.prefixes, grammar.markers());
    let Ok(passages) = document.model.snapshot.repo.cache.get(key, || {
        Ok::<_, Infallible>(read_passages(document.text(), grammar))
    });
    passages
}

/// Every list item and table row, and each paragraph or section that cites an ID.
fn read_passages(text: &Text, grammar: &Grammar) -> Vec<Passage> {
    let source = text.as_str();
    // pulldown-cmark panics on rare input. That document then lends no passage.
    let blocks = std::panic::catch_unwind(|| Blocks::parse(source)).unwrap_or_default();
    let mut ids: FxHashMap<Range<usize>, Vec<String>> = FxHashMap::default();
    for entry in &blocks.entries {
        ids.insert(entry.clone(), Vec::new());
    }
    for (offset, id) in mentions(source, grammar) {
        if let Some(span) = blocks.around(source, offset) {
            ids.entry(span).or_default().push(id);
        }
    }
    let mut passages = Vec::new();
    for (span, mut ids) in ids {
        ids.sort();
        ids.dedup();
        let words = Bag::distinct(Reader::shared(|reader| reader.terms(&source[span.clone()])));
        passages.push(Passage { span, words, ids });
    }
    passages.sort_by_key(|passage| (passage.span.start, passage.span.end));
    passages
}

/// Each ID with its offset. This is looser than a link must be: a bare `1.2` counts in a row's
/// first cell, and after any label about requirements.
fn mentions(source: &str, grammar: &Grammar) -> Vec<(usize, String)> {
    let strict = grammar.mentions(source, 0..source.len()).found.into_iter();
    let mut found: Vec<_> = strict.map(|one| (one.span.start, one.id)).collect();
    let numbers = pattern!(r"^\|[ 0-9.,]+\||(?i-u:req[a-z *]{0,24})[:|][ *0-9.,]+");
    for (offset, line) in lines_in(source, 0..source.len()) {
        let Some(list) = numbers.find(line) else {
            continue;
        };
        for number in pattern!(r"[0-9]+\.[0-9]+").find_iter(list.as_str()) {
            found.push((offset + list.start(), number.as_str().to_owned()));
        }
    }
    found
}

/// Where the parts of a document are, each kind in the order of their starts.
#[derive(Default)]
struct Blocks {
    /// List items and table rows.
    entries: Vec<Range<usize>>,
    paragraphs: Vec<Range<usize>>,
    headings: Vec<usize>,
}

impl Blocks {
    fn parse(source: &str) -> Self {
        let mut blocks = Self::default();
        for (event, span) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Item | Tag::TableRow) => blocks.entries.push(span),
                Event::Start(Tag::Paragraph) => blocks.paragraphs.push(span),
                Event::Start(Tag::Heading { .. }) => {
                    blocks.headings.push(span.start);
                    blocks.paragraphs.push(span);
                }
                _ => {}
            }
        }
        blocks
    }

    /// The text that a mention at `offset` speaks for.
    fn around(&self, source: &str, offset: usize) -> Option<Range<usize>> {
        let next = self.headings.partition_point(|&start| start <= offset);
        let start = self.headings[..next].last().copied().unwrap_or(0);
        let end = self.headings.get(next).copied().unwrap_or(source.len());

        let begun = self.entries.partition_point(|entry| entry.start <= offset);
        let earlier = self.entries[..begun].iter().rev();
        for entry in earlier.take_while(|entry| entry.start >= start) {
            if entry.contains(&offset) && !is_label(&source[entry.clone()]) {
                return Some(entry.clone());
            }
        }
        if end - start <= SECTION_BYTES {
            return Some(start..end);
        }
        let begun = self.paragraphs.partition_point(|span| span.start <= offset);
        let paragraph = self.paragraphs[..begun].last()?;
        paragraph.contains(&offset).then(|| paragraph.clone())
    }
}

fn is_label(text: &str) -> bool {
    let words = terms::split(text).into_iter();
    let spelled =
        words.filter(|word| word.contains(|c: char| c.is_alphabetic() && !c.is_uppercase()));
    spelled.count() < FEWEST_WORDS
}

#[cfg(test)]
mod tests {
    use super::*;

    fn citing<'s>(source: &'s str, id: &str) -> Vec<&'s str> {
        let mut passages = read_passages(&Text::new(source.to_owned()), &Grammar::new(["AC"]));
        passages.retain(|passage| passage.ids.iter().any(|own| own == id));
        let spans = passages.into_iter().map(|passage| passage.span);
        spans.map(|span| source[span].trim()).collect()
    }

    #[test]
    fn a_label_speaks_for_the_task_above_it() {
        let task = "- [x] Retry each upload that times out\n  - Covers: AC-1";
        let source = format!("{task}\n- [x] Log every retry with its cause (AC-2)\n");
        assert_eq!(citing(&source, "AC-1"), [task]);
    }

    #[test]
    fn a_paragraph_speaks_for_its_short_section() {
        let section = "## Backoff\n\nEach wait doubles.\n\n**Requirements checked**: 1.2, 3.4";
        let source = format!("# Design\n\n{section}\n\n## Logging\n");
        assert_eq!(citing(&source, "3.4"), [section]);
    }

    #[test]
    fn a_bare_number_counts_in_the_first_cell_alone() {
        let row = "| 1.2 | the wait doubles after each try | 3.4 |";
        let source = format!("| ID | How | Since |\n|---|---|---|\n{row}\n");
        assert_eq!(citing(&source, "1.2"), [row]);
        assert!(citing(&source, "3.4").is_empty());
    }
}
