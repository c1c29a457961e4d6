//! How well a name beside a citation fits some lines. It goes by indentation and a few keywords, so
//! it works for any language.

use std::ops::Range;

use crate::text::words::{has_word, is_word_char};
use crate::text::{indent_of, pattern};
use crate::track::content::{Version, only, without_white_space};

/// A name is near some lines when it is this many lines above or below them, or fewer.
const NEAR_LINES: usize = 2;
/// How many lines of a block still speak of its header.
const BLOCK_LINES: usize = 6;

/// Where a name is, in relation to some lines. The worst fit comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    NotInFile,
    Elsewhere,
    /// It is a line or two away, or it names the function or class around the lines.
    Around,
    Within,
    /// It is on their first line of code, or in a comment or decorator before that.
    OnFirstLine,
}

/// A name must occur as a whole word. Other quoted code may differ in white space.
fn mentions(text: &str, name: &str) -> bool {
    if name.chars().all(is_word_char) {
        has_word(text, name)
    } else {
        without_white_space(text).contains(&without_white_space(name))
    }
}

/// Whether the name, or other quoted code, is on the lines.
pub fn is_on(version: &Version, lines: &Range<usize>, name: &str) -> bool {
    lines.start < version.length() && mentions(version.slice(lines.clone()), name)
}

pub fn fit(version: &Version, lines: &Range<usize>, name: &str) -> Fit {
    match fit_nearby(version, lines, name) {
        Some(fit) => fit,
        None if has_word(version.text.as_str(), name) => Fit::Elsewhere,
        None => Fit::NotInFile,
    }
}

/// As [`fit`], without the search through the whole file.
pub fn fit_nearby(version: &Version, lines: &Range<usize>, name: &str) -> Option<Fit> {
    if is_on(version, lines, name) {
        let first_code = first_code_line(version, lines);
        if mentions(version.slice(lines.start..first_code + 1), name) {
            return Some(Fit::OnFirstLine);
        }
        return Some(Fit::Within);
    }
    if lines.start < version.length()
        && (encloses(version, lines.start, name) || is_near(version, lines, name))
    {
        return Some(Fit::Around);
    }
    None
}

/// Whether the name is early in the block that the line opens, as an error is under its `if`.
pub fn is_in_block_below(version: &Version, line: usize, name: &str) -> bool {
    let depth = indent_of(version.line(line));
    (line + 1..=line + BLOCK_LINES)
        .map(|index| version.line(index))
        .take_while(|text| indent_of(text) > depth)
        .any(|text| has_word(text, name))
}

/// The first of the lines that is not blank, a comment or a decorator, or else the very first.
pub fn first_code_line(version: &Version, lines: &Range<usize>) -> usize {
    (lines.start..lines.end.min(version.length()))
        .find(|&line| !version.is_blank(line) && !is_comment_or_decorator(version.line(line)))
        .unwrap_or(lines.start)
}

fn is_comment_or_decorator(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(['@', '#', '*']) || line.starts_with("//") || line.starts_with("/*")
}

fn is_line_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') || line.starts_with("//")
}

fn is_decorator(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('@') || line.starts_with("#[")
}

/// Whether a line such as `}` or `{` belongs to a block whose header is indented as far as it is.
fn starts_with_bracket(line: &str) -> bool {
    line.trim_start().starts_with([')', ']', '}', '{'])
}

/// Whether the name is in the header of a block that holds the line.
pub fn encloses(version: &Version, line: usize, name: &str) -> bool {
    let first_text = (line..version.length())
        .find(|&index| !version.is_blank(index))
        .map_or("", |index| version.line(index));
    let mut from_line = (line..version.length()).map(|index| version.line(index));
    // A decorator belongs to the definition below it.
    if is_decorator(first_text)
        && let Some(decorated) = from_line.find(|text| !is_decorator(text))
        && defines(decorated, name)
    {
        return true;
    }

    let headers = version
        .headers
        .get(line, || headers_above(version, line, first_text));
    headers
        .iter()
        .any(|&index| has_word(version.line(index), name))
}

/// The lines that open the blocks around `line`, whose first text is `first_text`.
fn headers_above(version: &Version, line: usize, first_text: &str) -> Vec<usize> {
    let mut headers = Vec::new();
    // Going up, each line that is indented less than `limit` is the header of a wider block.
    let mut limit = indent_of(first_text);
    if starts_with_bracket(first_text) {
        limit += 1;
    }
    for index in (0..line).rev() {
        if limit == 0 {
            break;
        }
        let text = version.line(index);
        if is_indented_by(text, limit) || version.is_blank(index) || is_line_comment(text) {
            continue;
        }
        headers.push(index);
        limit = indent_of(text);
        // `) -> Result {` is the end of a header that began further up.
        if starts_with_bracket(text) && text.trim_end().ends_with(['{', ':']) {
            limit += 1;
        }
    }
    headers
}

/// Reads no more of the indent than it must, since nearly every line of a class is deep in it.
fn is_indented_by(line: &str, depth: usize) -> bool {
    let start = line.as_bytes().get(..depth);
    start.is_some_and(|start| start.iter().all(|byte| matches!(byte, b' ' | b'\t')))
}

/// Whether the name is just above or below the lines, with no blank line between. If they end in a
/// comment or a decorator, the search goes on to the line that it is about.
fn is_near(version: &Version, lines: &Range<usize>, name: &str) -> bool {
    let comment_length = (lines.end - 1..)
        .take_while(|&line| is_comment_or_decorator(version.line(line)))
        .count();
    let below = lines.end..lines.end + comment_length.max(NEAR_LINES);
    let above = lines.start.saturating_sub(NEAR_LINES)..lines.start;
    is_before_blank_line(version, below, name) || is_before_blank_line(version, above.rev(), name)
}

fn is_before_blank_line(version: &Version, lines: impl Iterator<Item = usize>, name: &str) -> bool {
    lines
        .take_while(|&line| !version.is_blank(line))
        .any(|line| has_word(version.line(line), name))
}

/// Whether the line looks like the definition of the name.
pub fn defines(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(start, _)| {
        let before = &line[..start];
        let after = &line[start + name.len()..];
        !after.starts_with(is_word_char)
            && (ends_with_keyword(before) || is_constant(before, after) || is_method(before, after))
    })
}

/// `def name`, or Go's `func (s *Server) name`.
fn ends_with_keyword(before: &str) -> bool {
    pattern!(
        r"(?x-u)
        \b(def|class|fn|func|function\*?|struct|enum|trait|interface|type
          |const|static|let|var|mod|void)
        (\x20\([\w\x20*\[\],]*\))?
        \x20+$"
    )
    .is_match(before)
}

/// `NAME = 1` or `NAME: int = 1`, with no indent.
fn is_constant(before: &str, after: &str) -> bool {
    before.is_empty() && pattern!(r"^\s*(:[^=]*)?=[^=]").is_match(after)
}

/// `public static int name(`.
fn is_method(before: &str, after: &str) -> bool {
    let modifiers_and_type =
        pattern!(r"^\s*((public|private|protected|static|async|final) +)+([A-Za-z<>\[\],]+ +)?$");
    after.starts_with('(') && modifiers_and_type.is_match(before)
}

/// The index of the line that defines the name, if exactly one does.
pub fn definition(version: &Version, name: &str) -> Option<usize> {
    let lines = version.lines_with(name).into_iter();
    only(lines.filter(|&line| defines(version.line(line), name)))
}
