//! Fenced code blocks that Markdown does not end where their author meant them to.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{indent_of, lines_in, pattern};

/// Blanks the lines of fenced code in a list item that lack the item's indentation.
///
/// To Markdown such a line ends the item, and the closing fence then opens a new block that
/// swallows what follows. Blanking keeps every offset as it was.
pub fn blank_unindented_lines(source: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(source);
    if !source.contains(" ```") {
        return mended;
    }
    let mut lines = lines_in(source, 0..source.len());
    while let Some((_, line)) = lines.next() {
        let Some(fence) = opening_fence(line) else {
            continue;
        };
        for span in unindented_lines(fence, &mut lines) {
            let spaces = " ".repeat(span.len());
            mended.to_mut().replace_range(span, &spaces);
        }
    }
    mended
}

/// The indentation and backticks of a line that opens a fence.
fn opening_fence(line: &str) -> Option<&str> {
    let words = line.trim();
    let info = words.trim_start_matches('`');
    if !words.starts_with("```") || info.contains('`') {
        return None;
    }
    line.get(..indent_of(line) + words.len() - info.len())
}

/// Reads to the end of a fenced block, and gives its lines that are indented less than `fence`.
/// Gives none unless the block closes exactly as it opened.
fn unindented_lines<'a>(
    fence: &str,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Vec<Range<usize>> {
    let mut unindented = Vec::new();
    for (start, line) in lines {
        if line.trim_end() == fence {
            return unindented;
        }
        let words = line.trim();
        if indent_of(line) < indent_of(fence) && !words.is_empty() {
            // A heading, a box or another fence means that this one was simply left open.
            if pattern!(r"^(##+ |[-*+] \[.\] |```)").is_match(words) {
                break;
            }
            unindented.push(start..start + line.len());
        } else if closes(line, fence) {
            break;
        }
    }
    Vec::new()
}

/// Whether Markdown takes `line` for the end of the block that `fence` opened.
fn closes(line: &str, fence: &str) -> bool {
    let words = line.trim();
    words.starts_with(fence.trim_start())
        && words.trim_matches('`').is_empty()
        && indent_of(line) < indent_of(fence) + 4
}

/// Whether the source of a fenced block ends with a closing line.
pub fn is_closed(block: &str) -> bool {
    let block = block.trim();
    let marker = &block[..block.len() - block.trim_start_matches(['`', '~']).len()];
    let Some((_, last_line)) = block.rsplit_once('\n') else {
        return false;
    };
    let last_line = last_line.trim_start_matches([' ', '\t', '>']);
    last_line.starts_with(marker) && last_line.trim_matches(['`', '~']).is_empty()
}
