//! ``Contains: `README.md` "three weeks"``: text that a file must hold.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Page;
use crate::text::words::collapse;
use crate::text::{pattern, span_at};

#[derive(Debug, Serialize, Deserialize)]
pub struct RequiredText {
    pub path: String,
    /// The quoted words, on one line.
    pub text: String,
    /// The quotation, with its file where that stands before it.
    pub span: Range<usize>,
}

pub(super) fn read(page: &Page, span: &Range<usize>) -> Vec<RequiredText> {
    let source = &page.source()[..span.end];
    let label = pattern!(r"(?i-u)\bcontains[*_]*:[*_]*");
    let mut all: Vec<RequiredText> = Vec::new();
    for found in label.find_iter(&source[span.start..]) {
        let start = span.start + found.start();
        let is_quoted = all.last().is_some_and(|last| start < last.span.end);
        let is_literal = span_at(&page.markdown.hidden, start).is_some()
            || span_at(&page.markdown.code, start).is_some()
            || page.is_literal(start);
        if !is_quoted && !is_literal {
            all.extend(read_list(source, span.start + found.end()));
        }
    }
    all
}

/// Reads `` `a.md` "one", "two" and `b.md` "three" ``. A quotation belongs to the last file named.
fn read_list(source: &str, mut at: usize) -> Vec<RequiredText> {
    let entry = pattern!(
        r#"(?x) ^ [\s,;]* (?:and\s+)?
           (?<entry>
             (?: `(?<path>[^`]+)` [\s:]* )?
             (?: "(?<straight>[^"]*)" | [“\x{FFFD}](?<curly>[^”\x{FFFD}]*)[”\x{FFFD}] )
           )"#
    );
    let mut list = Vec::new();
    let mut path = String::new();
    while let Some(found) = entry.captures(&source[at..]) {
        if let Some(written) = found.name("path") {
            path = written.as_str().lines().map(str::trim).collect();
        }
        let quoted = found.name("straight").or(found.name("curly"));
        let text = collapse(quoted.map_or("", |quoted| quoted.as_str()));
        // Every file holds the empty text, so that would prove nothing.
        if path.is_empty() || text.is_empty() {
            break;
        }
        at += found[0].len();
        list.push(RequiredText {
            path: path.clone(),
            text,
            span: at - found["entry"].len()..at,
        });
    }
    list
}
