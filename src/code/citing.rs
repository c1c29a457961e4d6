//! The citations in a source file's comments and docstrings.

use std::ops::Range;

use super::parse::excerpt;
use super::parse::regions::Regions;
use crate::spec::citation::{self, Citation, Prose};
use crate::text::{line_end, line_start, pattern};

/// A longer line is a bundler's work, which cites nothing and is very slow to parse.
const MINIFIED_LINE_BYTES: usize = 5000;

pub fn citations(path: &str, source: &str) -> Vec<Citation> {
    let candidates = candidates(source);
    if candidates.is_empty() {
        return Vec::new();
    }
    in_comments(source, &excerpt::regions_around(path, source, &candidates))
}

pub fn in_comments(source: &str, regions: &Regions) -> Vec<Citation> {
    // A doctest and a Go example's output are tests, which a repair would break.
    let example = pattern!(r"(?s)```.*?```|>>> .*?(\n[ \t]*\n|\z)|// (Unordered o|O)utput:.*");
    let blocks = regions.blocks(source);
    let mut prose = Vec::new();
    for (section, block) in blocks.into_iter().enumerate() {
        let comment = &source[block.clone()];
        if !citation::may_hold_any(comment) {
            continue;
        }
        let mut start = block.start;
        for found in example.find_iter(comment) {
            let span = start..block.start + found.start();
            prose.push(Prose { span, section });
            start = block.start + found.end();
        }
        let span = start..block.end;
        prose.push(Prose { span, section });
    }
    citation::scan(source, &prose, &[])
}

/// Where each text that reads as a citation begins, in order, whether or not it is in a comment.
/// Parsing is slow, and most files have no such text.
pub fn candidates(source: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    for span in numbered_paragraphs(source) {
        // In `x//a.rs:3`, the code before the comment must not be read as part of the path.
        let spaced = pattern!(r"([[:alnum:]_])//").replace_all(&source[span.clone()], "${1}  ");
        // Whether `:12` alone cites depends on the words before it, and code among them may mislead.
        let bare = pattern!(r"`:~?L?[0-9]|[( ]:[1-9]|[(`] ?(lines? |L)[1-9]").find_iter(&spaced);
        let all = citation::starts(&spaced).chain(bare.map(|found| found.start()));
        starts.extend(all.map(|at| span.start + at));
    }
    starts.sort_unstable();
    starts
}

/// The runs of lines, between blank ones, that have something like a line number in them.
fn numbered_paragraphs(source: &str) -> Vec<Range<usize>> {
    let mut paragraphs = Vec::new();
    let mut read_up_to = 0;
    for at in line_numbers(source) {
        if at < read_up_to {
            continue;
        }
        read_up_to = line_end(source, at);
        if read_up_to - line_start(source, at) > MINIFIED_LINE_BYTES {
            continue;
        }
        let start = source[..at].rfind("\n\n").map_or(0, |blank| blank + 2);
        let end = source[at..]
            .find("\n\n")
            .map_or(source.len(), |blank| at + blank);
        read_up_to = end;
        paragraphs.push(start..end);
    }
    paragraphs
}

/// Far stricter than the same search in prose, since code is full of `a:1`.
fn line_numbers(source: &str) -> Vec<usize> {
    let bytes = source.as_bytes();
    let mut offsets = Vec::new();
    for at in memchr::memchr3_iter(b':', b'#', b'L', bytes) {
        let stands_apart = matches!(bytes[..at], [.., b' ' | b'(']);
        let is_numbered = match bytes[at..] {
            [b'L', b'0'..=b'9', ..] => stands_apart,
            [b':', b'1'..=b'9', ..] if stands_apart => true,
            [b':' | b'#', b'1'..=b'9', ..] | [b':' | b'#', b'~' | b'L', b'1'..=b'9', ..] => {
                ends_like_a_path(&bytes[..at])
            }
            _ => false,
        };
        if is_numbered {
            offsets.push(at);
        }
    }
    offsets.extend(
        pattern!("ines? [0-9~]")
            .find_iter(source)
            .map(|found| found.start()),
    );

    offsets.sort_unstable();
    offsets
}

/// Whether the last word has a dot, a slash, a backtick or a capital, as `Makefile` does.
fn ends_like_a_path(text: &[u8]) -> bool {
    text.iter()
        .rev()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"._/-`".contains(byte))
        .any(|byte| b"./`".contains(byte) || byte.is_ascii_uppercase())
}
