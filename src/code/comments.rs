//! A simple reader of comments and strings, for the languages that have no grammar here.

use super::regions::{Region, RegionKind, Regions, starts_its_line};
use super::syntax::{Quoting, Syntax};
use crate::text::line_end;

pub fn read(source: &str, syntax: &Syntax) -> Regions {
    let mut may_open = [false; 256];
    let block_openers = syntax.block.iter().map(|(open, _)| open);
    for opener in syntax.line.iter().chain(block_openers).chain(&["\"", "'"]) {
        may_open[usize::from(opener.as_bytes()[0])] = true;
    }
    let bytes = source.as_bytes();
    let mut regions = Vec::new();
    let mut at = 0;
    while let Some(skipped) = bytes[at..]
        .iter()
        .position(|&byte| may_open[usize::from(byte)])
    {
        at += skipped;
        let region = match bytes[at] {
            b'"' | b'\'' => string(source, at, syntax.quoting),
            _ => comment(source, at, syntax),
        };
        match region {
            Some(region) => {
                at = region.span.end;
                regions.push(region);
            }
            None => at += 1,
        }
    }
    Regions(regions)
}

fn comment(source: &str, at: usize, syntax: &Syntax) -> Option<Region> {
    let (before, rest) = source.split_at(at);
    let kind = RegionKind::Comment;
    if let Some((open, close)) = syntax.block.iter().find(|(open, _)| rest.starts_with(open)) {
        let end = match rest[open.len()..].find(close) {
            Some(length) => at + open.len() + length + close.len(),
            None => source.len(),
        };
        return Some(Region {
            span: at..end,
            kind,
        });
    }
    let marker = syntax
        .line
        .iter()
        .find(|marker| rest.starts_with(**marker))?;
    // `$#` and `a#b` in a shell, and `https://` in a page, open no comment.
    let is_part_of_a_word = match (*marker, syntax.quoting) {
        ("#", Quoting::Common) => !before.is_empty() && !before.ends_with(char::is_whitespace),
        ("//", _) => before.ends_with([':', '\\']),
        _ => false,
    };
    if is_part_of_a_word {
        return None;
    }
    let span = at..line_end(source, at);
    Some(Region { span, kind })
}

fn string(source: &str, at: usize, quoting: Quoting) -> Option<Region> {
    let (before, rest) = source.split_at(at);
    let mut kind = RegionKind::String;
    if quoting != Quoting::Double && (rest.starts_with("\"\"\"") || rest.starts_with("'''")) {
        // Elixir writes its documentation after `@doc` and `@moduledoc`.
        if before.ends_with("doc ")
            || (quoting == Quoting::Docstrings && starts_its_line(source, at))
        {
            kind = RegionKind::Docstring;
        }
        let end = closing_quote(source, at + 3, &rest[..3]).unwrap_or(source.len());
        return Some(Region {
            span: at..end,
            kind,
        });
    }
    let is_apostrophe = rest.starts_with('\'')
        && (quoting == Quoting::Double || before.ends_with(char::is_alphanumeric));
    if is_apostrophe {
        return None;
    }
    // A quote that its line does not close opens nothing, so it cannot hide the lines below.
    let end = closing_quote(source, at + 1, &rest[..1])?;
    Some(Region {
        span: at..end,
        kind,
    })
}

/// The offset after the next `quote` that is not escaped. Only a triple quote spans lines.
pub fn closing_quote(source: &str, start: usize, quote: &str) -> Option<usize> {
    let bytes = source.as_bytes();
    let mut at = start;
    loop {
        match bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return None,
            _ if bytes[at..].starts_with(quote.as_bytes()) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}
