//! One parsed document, with the look-ups that every reader needs.

use std::ops::Range;
use std::rc::Rc;

use super::Unreadable;
use super::front::{self, FrontMatter};
use super::ids::{Grammar, Mention};
use super::markdown::{Block, Heading, Item, Markdown, Row};
use crate::repo::paths;
use crate::text::words::collapse;
use crate::text::{Text, span_at};

#[derive(Clone)]
pub struct Page<'a> {
    pub path: &'a str,
    pub text: &'a Text,
    pub markdown: Rc<Markdown>,
    pub front: Rc<FrontMatter>,
    pub ids: &'a Grammar,
}

/// A heading, and the blocks under it up to the next heading of its level or above.
pub struct Section<'a> {
    pub heading: &'a Heading,
    pub title: &'a str,
    pub blocks: &'a [Block],
    pub end: usize,
}

impl Section<'_> {
    pub fn span(&self) -> Range<usize> {
        self.heading.span.start..self.end
    }
}

impl<'a> Page<'a> {
    pub fn parse(path: &'a str, text: &'a Text, ids: &'a Grammar) -> Result<Self, Unreadable> {
        let markdown = Markdown::parse(text.as_str(), &ids.labels)?;
        Ok(Self {
            path,
            text,
            front: Rc::new(front::read(&text.as_str()[..markdown.body_start])),
            markdown: Rc::new(markdown),
            ids,
        })
    }

    pub fn source(&self) -> &'a str {
        self.text.as_str()
    }

    /// The file's name, in lower case.
    pub fn name(&self) -> String {
        paths::name(self.path).to_lowercase()
    }

    pub fn folder(&self) -> &'a str {
        paths::folder(self.path)
    }

    pub fn title(&self) -> String {
        if let Some(title) = &self.front.title {
            return title.clone();
        }
        match self.sections().next() {
            Some(first) if first.heading.level == 1 => plain(first.title),
            _ => String::new(),
        }
    }

    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        (0..self.markdown.blocks.len()).filter_map(|index| self.section_at(index))
    }

    /// The section that the block at `index` opens, if that is a heading.
    fn section_at(&self, index: usize) -> Option<Section<'_>> {
        let Block::Heading(heading) = &self.markdown.blocks[index] else {
            return None;
        };
        let rest = &self.markdown.blocks[index + 1..];
        let length = rest
            .iter()
            .position(|block| matches!(block, Block::Heading(next) if next.level <= heading.level))
            .unwrap_or(rest.len());
        Some(Section {
            heading,
            title: &self.source()[heading.words.clone()],
            blocks: &rest[..length],
            end: rest.get(length).map_or(self.source().len(), Block::start),
        })
    }

    /// Whether `offset` is in a fenced code block or a comment.
    pub fn is_literal(&self, offset: usize) -> bool {
        let fences = &self.markdown.fences;
        let next_fence = fences.get(fences.partition_point(|fence| fence.span.end <= offset));
        next_fence.is_some_and(|fence| fence.span.start <= offset)
            || span_at(&self.markdown.comments, offset).is_some()
    }

    /// Whether `offset` is in a comment or in struck-through text.
    pub fn is_hidden(&self, offset: usize) -> bool {
        span_at(&self.markdown.hidden, offset).is_some()
    }

    pub fn is_in_code_span(&self, offset: usize) -> bool {
        span_at(&self.markdown.code, offset).is_some()
    }

    pub fn blocks_in(&self, span: &Range<usize>) -> &[Block] {
        within(&self.markdown.blocks, span, Block::start)
    }

    /// Every list item, at any depth.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        items(&self.markdown.blocks)
    }

    pub fn words(&self, item: &Item) -> &'a str {
        &self.source()[item.words_span()]
    }

    /// The ID that leads an item, if it has one of the repository's prefixes.
    pub fn id_of(&self, item: &Item) -> Option<Mention> {
        self.ids.leading(self.source(), item.words_span())
    }

    pub fn starts_in_bold(&self, item: &Item) -> bool {
        self.words(item).trim_start_matches('~').starts_with("**")
    }
}

pub fn items(blocks: &[Block]) -> impl Iterator<Item = &Item> {
    blocks.iter().filter_map(Block::as_item)
}

/// The header of each table, with the rows beneath it.
pub fn tables(blocks: &[Block]) -> Vec<(&Row, Vec<&Row>)> {
    let mut tables: Vec<(&Row, Vec<&Row>)> = Vec::new();
    for block in blocks {
        let Block::Row(row) = block else { continue };
        if row.is_header {
            tables.push((row, Vec::new()));
        } else if let Some((_, rows)) = tables.last_mut() {
            rows.push(row);
        }
    }
    tables
}

/// The elements that begin inside `outer`, among elements in order of their `start`.
pub fn within<'a, T>(
    sorted: &'a [T],
    outer: &Range<usize>,
    start: impl Fn(&T) -> usize,
) -> &'a [T] {
    let rest = &sorted[sorted.partition_point(|each| start(each) < outer.start)..];
    &rest[..rest.partition_point(|each| start(each) < outer.end)]
}

/// A heading's words without emphasis or backticks.
pub fn plain(words: &str) -> String {
    if !words.contains(['*', '`']) {
        return collapse(words);
    }
    collapse(&words.replace("**", "").replace('`', ""))
}
