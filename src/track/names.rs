//! What a name beside a citation says of a version of the file. It goes by indentation, so any language will do.

use std::ops::Range;

use super::version::{Version, only, squeeze};
use crate::text::words::has_word;
use crate::text::{indent_of, pattern};

/// How well a name fits some lines, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It is no word of the file at all.
    Foreign,
    Elsewhere,
    /// In the same few lines, or as the function around them.
    Around,
    Within,
    OnFirstLine,
}

fn holds(text: &str, name: &str) -> bool {
    if name.chars().all(crate::text::words::is_word_char) {
        has_word(text, name)
    } else {
        squeeze(text).contains(&squeeze(name))
    }
}

/// Whether the name, or other quoted code, is on the lines.
pub fn is_on(version: &Version, lines: &Range<usize>, name: &str) -> bool {
    lines.start < version.length() && holds(version.slice(lines.clone()), name)
}

pub fn fit(version: &Version, lines: &Range<usize>, name: &str) -> Fit {
    if is_on(version, lines, name) {
        let is_preface = |line: &usize| {
            version.is_blank(*line)
                || pattern!(r"^\s*(@|#|//|/\*|\*)").is_match(version.line(*line))
        };
        let first = lines
            .clone()
            .take_while(|&line| line < version.length())
            .find(|line| !is_preface(line))
            .unwrap_or(lines.start);
        if holds(version.slice(lines.start..first + 1), name) {
            Fit::OnFirstLine
        } else {
            Fit::Within
        }
    } else if lines.start < version.length()
        && (encloses(version, lines.start, name) || is_adjacent(version, lines, name))
    {
        Fit::Around
    } else if has_word(version.text.as_str(), name) {
        Fit::Elsewhere
    } else {
        Fit::Foreign
    }
}

/// Whether the name is in the header of a block that holds the line.
pub fn encloses(version: &Version, line: usize, name: &str) -> bool {
    let inner = (line..version.length())
        .find(|&index| !version.is_blank(index))
        .map_or("", |index| version.line(index));
    let is_decorator =
        |text: &&str| text.trim_start().starts_with('@') || text.trim_start().starts_with("#[");
    if is_decorator(&inner)
        && (line..version.length())
            .map(|index| version.line(index))
            .find(|text| !is_decorator(text))
            .is_some_and(|text| defines(text, name))
    {
        return true;
    }
    let closes = |text: &str| text.trim_start().starts_with([')', ']', '}', '{']);
    let mut indent = indent_of(inner) + usize::from(closes(inner));
    for index in (0..line).rev().filter(|&index| !version.is_blank(index)) {
        let text = version.line(index);
        if indent_of(text) < indent && !pattern!(r"^\s*(#|//)").is_match(text) {
            if has_word(text, name) {
                return true;
            }
            // `) -> Result {` is the end of a header that began further up.
            indent = indent_of(text)
                + usize::from(closes(text) && text.trim_end().ends_with(['{', ':']));
        }
    }
    false
}

/// Whether the name is a line or two off, in the same statement or under a decorator or comment.
fn is_adjacent(version: &Version, lines: &Range<usize>, name: &str) -> bool {
    let is_content = |line: &usize| !version.is_blank(*line);
    let is_preface = |line: &usize| pattern!(r"^\s*(@|#|//|/\*|\*)").is_match(version.line(*line));
    let preface = (lines.end - 1..)
        .take_while(is_content)
        .take_while(is_preface)
        .count();
    let below = (lines.end..lines.end + preface.max(2)).take_while(is_content);
    let above = (lines.start.saturating_sub(2)..lines.start)
        .rev()
        .take_while(is_content);
    below
        .chain(above)
        .any(|line| has_word(version.line(line), name))
}

pub fn defines(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(at, _)| {
        let (before, after) = (&line[..at], &line[at + name.len()..]);
        let is_declared = pattern!(r"(?-u)\b(def|class|fn|func|function\*?|struct|enum|trait|interface|type|const|static|let|var|mod|void)( \([\w \*\[\],]*\))? +$").is_match(before);
        let is_constant = before.is_empty() && pattern!(r"^\s*(:[^=]*)?=[^=]").is_match(after);
        let is_method = pattern!(r"^\s*((public|private|protected|static|async|final) +)+([A-Za-z<>\[\],]+ +)?$").is_match(before) && after.starts_with('(');
        !after.starts_with(crate::text::words::is_word_char) && (is_declared || is_constant || is_method)
    })
}

/// The index of the name's only definition.
pub fn definition(version: &Version, name: &str) -> Option<usize> {
    only((0..version.length()).filter(|&line| defines(version.line(line), name)))
}
