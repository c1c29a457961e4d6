//! Markdown text in; phases, criteria, mentions and citations out. Nothing here touches a file.

pub mod citation;
mod dependency;
mod diagram;
mod dialect;
mod document;
mod faults;
mod fences;
mod front;
pub mod ids;
mod labels;
mod markdown;
mod offer;
mod page;
pub mod qualifier;
mod settle;

use std::sync::Arc;

use crate::limits::MARKDOWN_DEPTH;
use crate::text::Text;

pub use citation::Citation;
pub use dependency::{Dependency, Target};
pub use document::*;
pub use offer::{Hunk, Mutation, Offer, Snippet, SymbolPin};
pub use settle::settle;

use markdown::Markdown;
use page::Page;

/// Why a document's structure cannot be read.
#[derive(Debug)]
pub enum Unreadable {
    TooDeep { offset: usize },
    ParserFailed,
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooDeep { .. } => write!(
                f,
                "nests quotes or lists deeper than the limit of {MARKDOWN_DEPTH}"
            ),
            Self::ParserFailed => write!(f, "holds Markdown that the parser cannot read"),
        }
    }
}

/// Reads one document on its own. [`settle`] then applies what only its neighbours can tell.
pub fn read(path: &str, text: Arc<Text>, ids: &ids::Grammar) -> Result<Document, Unreadable> {
    let source = text.as_str();
    let markdown = Markdown::parse(source, front::body_start(source))?;
    let mut document = Document::new(path, Arc::clone(&text));
    let front = front::read(source, &mut document.faults);
    let page = Page {
        path,
        text: &text,
        markdown: &markdown,
        front: &front,
        ids,
    };
    document.title = page.title();
    document.is_closed = front::is_closed(&page);
    document.citations = citation::scan(source, &markdown.prose, &markdown.hidden);
    front::read_directives(&page, &mut document);
    dialect::read(&page, &mut document);
    faults::find(&page, &mut document);
    Ok(document)
}

/// The citations of a document, exactly as [`read`] finds them.
pub fn citations(source: &str) -> Vec<Citation> {
    Markdown::parse(source, front::body_start(source))
        .map(|markdown| citation::scan(source, &markdown.prose, &markdown.hidden))
        .unwrap_or_default()
}
