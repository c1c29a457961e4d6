//! A document's blocks, as spans of its source.

mod builder;
mod fences;

use std::ops::Range;

use super::citation::Prose;
use super::labels::{Label, Topic};
use super::{Claim, Unreadable};
use crate::config::Labels;

pub enum Block {
    Heading(Heading),
    Label(Label),
    Item(Item),
    /// Prose outside any list, up to the next label.
    Paragraph(Range<usize>),
    Row(Row),
}

pub struct Heading {
    pub level: usize,
    pub topic: Option<Topic>,
    pub words: Range<usize>,
    pub span: Range<usize>,
}

/// A list item, with everything that is nested in it.
pub struct Item {
    pub span: Range<usize>,
    /// Where its words begin, after the bullet and any box.
    pub words_start: usize,
    /// The character in its box. An emoji gives the one that it stands for: `x`, a space or `~`.
    pub mark: Option<char>,
    /// Whether the mark is written as an emoji, in a box or in place of one.
    pub has_emoji_mark: bool,
    /// Its number as written, in a numbered list.
    pub number: Option<u32>,
    /// How many items it is nested in.
    pub depth: usize,
}

pub struct Row {
    pub span: Range<usize>,
    pub cells: Vec<Range<usize>>,
    pub is_header: bool,
}

pub struct Fence {
    pub span: Range<usize>,
    pub language: String,
    pub body: String,
    pub is_closed: bool,
}

/// Every list here is in the order of the source.
#[derive(Default)]
pub struct Markdown {
    /// Where the Markdown begins, after any front matter.
    pub body_start: usize,
    pub blocks: Vec<Block>,
    pub prose: Vec<Prose>,
    /// Code spans, with their backticks.
    pub code: Vec<Range<usize>>,
    pub fences: Vec<Fence>,
    pub indented_code: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    /// Comments and struck-through text.
    pub hidden: Vec<Range<usize>>,
}

impl Markdown {
    pub fn parse(source: &str, own_labels: &Labels) -> Result<Self, Unreadable> {
        // pulldown-cmark is known to panic on rare input, and one document must not hide the rest.
        std::panic::catch_unwind(|| builder::build(source, own_labels))
            .unwrap_or(Err(Unreadable::ParserFailed))
    }
}

impl Block {
    pub fn start(&self) -> usize {
        match self {
            Self::Heading(Heading { span, .. })
            | Self::Label(Label { span, .. })
            | Self::Item(Item { span, .. })
            | Self::Paragraph(span)
            | Self::Row(Row { span, .. }) => span.start,
        }
    }

    pub fn as_item(&self) -> Option<&Item> {
        match self {
            Self::Item(item) => Some(item),
            _ => None,
        }
    }
}

impl Item {
    pub fn words_span(&self) -> Range<usize> {
        self.words_start..self.span.end
    }

    pub fn has_box(&self) -> bool {
        self.mark.is_some()
    }

    pub fn claim(&self) -> Claim {
        match self.mark {
            Some('x' | 'X') => Claim::Done,
            Some(' ') => Claim::Open,
            Some(_) => Claim::Started,
            None => Claim::None,
        }
    }

    pub fn is_ticked(&self) -> bool {
        matches!(self.mark, Some('x' | 'X'))
    }
}
