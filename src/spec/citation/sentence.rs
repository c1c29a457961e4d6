//! The words next to a citation, within a bound, so that a long paragraph costs no more.

use crate::text::pattern;

/// In bytes.
const SENTENCE_REACH: usize = 160;

/// At most the last `length` bytes of a text.
pub fn tail(text: &str, length: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(length))..]
}

fn sentence_end() -> &'static regex::Regex {
    pattern!(r"[.!?][*)]*\s|\n\s*(?:\n|[-*|]\s|[0-9]+\.\s)")
}

/// The part of the last sentence of `before`.
pub fn sentence_before(before: &str) -> &str {
    let near = tail(before, SENTENCE_REACH);
    sentence_end().split(near).last().unwrap_or(near)
}

/// The part of the first sentence of `after`.
pub fn sentence_after(after: &str) -> &str {
    let near = &after[..after.floor_char_boundary(SENTENCE_REACH)];
    sentence_end().split(near).next().unwrap_or(near)
}
