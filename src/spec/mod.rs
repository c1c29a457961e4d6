//! Markdown text in; phases, criteria, mentions and citations out. Nothing here touches a file.
//!
//! [`read`] parses one document (`markdown`, `front`) and offers it to each reader (`recognise`):
//! the dialects in `dialect/`, and then `answers` and `outline/`. [`resolve`] then applies what
//! documents say about each other.
//!
//! A Windows-1252 file is decoded as UTF-8, so each of its dashes and no-break spaces arrives as
//! U+FFFD. That is why the patterns here accept U+FFFD where they expect one of those.

mod answers;
mod brief;
pub mod citation;
mod criterion;
mod dependency;
mod diagram;
mod dialect;
mod directives;
mod document;
mod faults;
mod front;
pub mod ids;
mod labels;
mod markdown;
mod marks;
mod offer;
pub mod outline;
pub mod own_report;
mod page;
pub mod qualifier;
mod recognise;
pub mod record;
mod resolve;

mod stated;
mod status;
mod symbol_ref;
mod tasks;
#[cfg(test)]
mod tests;
pub mod ticking;
mod uncounted;

use std::sync::Arc;

use crate::config::Labels;
use crate::limits::MARKDOWN_DEPTH;
use crate::text::Text;
use markdown::Markdown;
use page::Page;

pub use brief::{Brief, brief};
pub use citation::Citation;
pub use dependency::{Dependency, DocName, External, Target};
pub use dialect::{
    PhaseMention, SideFile, is_closed_by_dialect, is_side_file, is_stock_file_name, phase_of_notes,
    telling_path,
};
pub use document::*;
pub use marks::list_box;
pub use offer::{Hunk, Mutation, Offer, Snippet};
pub use resolve::resolve;
pub use status::sign_offs::merge_repeats;
pub use symbol_ref::{
    ExactName, SymbolRef, find_link, in_backticks, quoted_symbol_ref, split_symbol_ref,
    take_code_span,
};
pub use uncounted::{NearMiss, OpenBoxes, is_named_like_a_plan, near_miss};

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

/// Reads one document on its own. [`resolve`] then applies what only its neighbours can tell.
pub fn read(path: &str, text: Arc<Text>, ids: &ids::Grammar) -> Result<Document, Unreadable> {
    let page = Page::parse(path, &text, ids)?;
    let citations = citation::scan(text.as_str(), &page.markdown.prose, &page.markdown.hidden);
    Ok(read_page(&page, Arc::clone(&text), citations))
}

/// The criteria of a document, exactly as [`read`] finds them. They do not depend on its citations.
pub fn criteria(path: &str, text: Arc<Text>, ids: &ids::Grammar) -> Option<Vec<Criterion>> {
    let page = Page::parse(path, &text, ids).ok()?;
    Some(read_page(&page, Arc::clone(&text), Vec::new()).criteria)
}

fn read_page(page: &Page, text: Arc<Text>, citations: Vec<Citation>) -> Document {
    let (source, markdown) = (page.source(), &page.markdown);
    let mut document = Document::new(page.path, text);
    document.faults.extend(page.front.fault.clone());
    document.open_boxes = OpenBoxes::of(page);
    document.title = page.title();
    document.signs = record::read(page, &citations);
    // A finished story is a record, and its criteria still count.
    document.is_closed = record::is_closed(page) && !document.signs.is_done_task;
    directives::read(page, &mut document);
    if document.signs.is_own_report && !document.signs.is_marked_live {
        // All that it says is copied from other documents.
        return document;
    }
    document.citations = citations.into();
    document.symbols = symbol_ref::scan(source, &markdown.code, &markdown.hidden);
    let is_template = document.signs.is_template;
    if !is_template {
        recognise::read(page, &mut document);
        status::reports::read(page, &mut document.criteria);
        status::sign_offs::read(page, &mut document);
        record::claim_if_done(page, &mut document);
    }
    faults::find_in_markdown(page, &mut document);
    if !is_template {
        faults::find_in_criteria(page, &mut document);
    }
    document
}

/// The citations of a document, exactly as [`read`] finds them.
pub fn citations(source: &str) -> Vec<Citation> {
    Markdown::parse(source, &Labels::default())
        .map(|markdown| citation::scan(source, &markdown.prose, &markdown.hidden))
        .unwrap_or_default()
}
