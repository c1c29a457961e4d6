//! Tells comments and strings from code without parsing, which is some fifty times faster.

use std::ops::Range;

use super::syntax::{self, Quoting, Syntax};
use crate::text::{line_end, line_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Comment,
    Docstring,
    String,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub span: Range<usize>,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Lexed {
    pub regions: Vec<Region>,
    /// How deep the brackets nest.
    pub depth: usize,
}

impl Lexed {
    pub fn at(&self, offset: usize) -> Option<&Region> {
        self.regions
            .get(
                self.regions
                    .partition_point(|region| region.span.end <= offset),
            )
            .filter(|region| region.span.start <= offset)
    }

    /// Comments and docstrings, with comments on consecutive lines of their own joined into one.
    pub fn blocks(&self, source: &str) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        let mut is_open = false;
        for region in self
            .regions
            .iter()
            .filter(|region| region.kind != Kind::String)
        {
            let follows = |last: &Range<usize>| {
                source[last.end..region.span.start].trim_matches([' ', '\t']) == "\n"
            };
            match blocks.last_mut() {
                Some(last) if is_open && region.kind == Kind::Comment && follows(last) => {
                    last.end = region.span.end
                }
                _ => {
                    is_open =
                        region.kind == Kind::Comment && starts_its_line(source, region.span.start);
                    blocks.push(region.span.clone());
                }
            }
        }
        blocks
    }

    /// Where the next code begins, past white space and comments.
    pub fn next_code(&self, source: &str, mut offset: usize) -> usize {
        loop {
            offset = source.len() - source[offset..].trim_start().len();
            match self.at(offset) {
                Some(region) if region.kind != Kind::String => offset = region.span.end,
                _ => return offset,
            }
        }
    }
}

pub fn starts_its_line(source: &str, offset: usize) -> bool {
    let before = source[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

pub fn lex(path: &str, source: &str) -> Lexed {
    let Some(syntax) = syntax::of(path) else {
        return Lexed::default();
    };
    let mut matters = [false; 256];
    let openers = syntax
        .line
        .iter()
        .chain(syntax.block.iter().map(|(open, _)| open))
        .map(|marker| marker.as_bytes()[0]);
    openers
        .chain(*b"\"'`()[]{}")
        .for_each(|byte| matters[byte as usize] = true);
    let (bytes, mut lexed, mut depth, mut at) = (source.as_bytes(), Lexed::default(), 0usize, 0);
    while let Some(skipped) = bytes[at..].iter().position(|&byte| matters[byte as usize]) {
        at += skipped;
        let region = match bytes[at] {
            b'"' | b'\'' | b'`' => string(source, at, syntax.quoting, depth),
            _ => comment(source, at, &syntax).or_else(|| regex_literal(source, at, syntax.quoting)),
        };
        match (region, bytes[at]) {
            (Some(region), _) => {
                at = region.span.end - 1;
                lexed.regions.push(region);
            }
            (None, b'(' | b'[' | b'{') => {
                (depth, lexed.depth) = (depth + 1, lexed.depth.max(depth + 1))
            }
            (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        at += 1;
    }
    lexed
}

fn comment(source: &str, at: usize, syntax: &Syntax) -> Option<Region> {
    let rest = &source[at..];
    let end = match syntax.block.iter().find(|(open, _)| rest.starts_with(open)) {
        Some((open, close)) => rest[open.len()..]
            .find(close)
            .map_or(source.len(), |length| {
                at + open.len() + length + close.len()
            }),
        None => {
            let marker = syntax
                .line
                .iter()
                .find(|marker| rest.starts_with(**marker))?;
            // `$#` and `a#b` in a shell, and `https://` in a page, open no comment.
            let is_attached = match (*marker, syntax.quoting) {
                ("#", Quoting::Common) => at > 0 && !source[..at].ends_with(char::is_whitespace),
                ("//", _) => source[..at].ends_with([':', '\\']),
                _ => false,
            };
            (!is_attached).then(|| line_end(source, at))?
        }
    };
    Some(Region {
        span: at..end,
        kind: Kind::Comment,
    })
}

/// The end of text that closes with `close`, or `None` if it must end on its line and does not.
fn closing(
    source: &str,
    from: usize,
    close: &str,
    has_escapes: bool,
    may_wrap: bool,
) -> Option<usize> {
    let (bytes, mut at) = (source.as_bytes(), from);
    loop {
        let Some(skipped) = memchr::memchr3(close.as_bytes()[0], b'\\', b'\n', bytes.get(at..)?)
        else {
            return may_wrap.then_some(source.len());
        };
        at += skipped;
        match bytes[at] {
            b'\\' if has_escapes => at += 2,
            b'\n' if !may_wrap => return None,
            _ if bytes[at..].starts_with(close.as_bytes()) => return Some(at + close.len()),
            _ => at += 1,
        }
    }
}

fn string(source: &str, at: usize, quoting: Quoting, depth: usize) -> Option<Region> {
    let (before, rest) = (&source[..at], &source[at..]);
    let quote = &rest[..1];
    let triple = ["\"\"\"", "'''"]
        .into_iter()
        .find(|triple| rest.starts_with(triple));
    let end = match (quoting, quote, triple) {
        (Quoting::Python | Quoting::Common, _, Some(triple)) => {
            closing(source, at + 3, triple, true, true)
        }
        (Quoting::Rust, "\"", _) => {
            let unhashed = before.trim_end_matches('#');
            let is_raw = unhashed.ends_with('r');
            closing(
                source,
                at + 1,
                &format!(
                    "\"{}",
                    if is_raw {
                        &before[unhashed.len()..]
                    } else {
                        ""
                    }
                ),
                !is_raw,
                true,
            )
        }
        // Anything longer is a lifetime.
        (Quoting::Rust, "'", _)
            if rest[1..].starts_with('\\') || rest.chars().nth(2) == Some('\'') =>
        {
            closing(source, at + 1, quote, true, false)
        }
        (Quoting::JavaScript, "`", _) => template_end(source, at + 1),
        (Quoting::Go, "`", _) => closing(source, at + 1, quote, false, true),
        (_, "`", _) | (Quoting::Rust | Quoting::Double, "'", _) => None,
        (Quoting::Common | Quoting::JavaScript, "'", _)
            if before.ends_with(char::is_alphanumeric) =>
        {
            None
        }
        _ => closing(source, at + 1, quote, true, false),
    }?;
    let is_statement = || {
        let start = before.trim_end_matches(['r', 'R', 'u', 'U']).len();
        let after = source[end..].trim_start_matches([' ', '\t']);
        starts_its_line(source, start)
            && !source[..line_start(source, start)].ends_with("\\\n")
            && (after.is_empty() || after.starts_with(['\n', '#']))
    };
    let is_doc = (quoting == Quoting::Python && depth == 0 && is_statement())
        || (triple.is_some() && before.ends_with("doc "));
    Some(Region {
        span: at..end,
        kind: if is_doc {
            Kind::Docstring
        } else {
            Kind::String
        },
    })
}

/// The end of a JavaScript template, in which `${…}` may hold further templates.
fn template_end(source: &str, from: usize) -> Option<usize> {
    let (bytes, mut open, mut at) = (source.as_bytes(), vec![b'`'], from);
    while let Some(&innermost) = open.last() {
        match (innermost, bytes.get(at..).unwrap_or_default()) {
            (_, []) => return Some(source.len()),
            (_, [b'\\', ..]) => at += 1,
            (b'`', [b'`', ..]) | (b'{', [b'}', ..]) => drop(open.pop()),
            (b'`', [b'$', b'{', ..]) => {
                open.push(b'{');
                at += 1;
            }
            (b'{', [opener @ (b'{' | b'`'), ..]) => open.push(*opener),
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

/// A slash opens a regular expression only where a value is expected.
fn regex_literal(source: &str, at: usize, quoting: Quoting) -> Option<Region> {
    let expects_value = || {
        let before = source[..at].trim_end();
        before.ends_with(['(', ',', '=', ':', '[', '!', '&', '|', '?', ';'])
            || before.ends_with("return")
            || before.ends_with("=>")
    };
    let end = (quoting == Quoting::JavaScript && source[at..].starts_with('/') && expects_value())
        .then(|| closing(source, at + 1, "/", true, false))??;
    Some(Region {
        span: at..end,
        kind: Kind::String,
    })
}
