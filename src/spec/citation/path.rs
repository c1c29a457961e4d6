//! Picks a path out of a word that has punctuation, emphasis or other words stuck to it.

use std::ops::Range;

use super::spelling::{is_path_char, leading_word, may_be_path};
use super::{FileName, whole_path};
use crate::text::pattern;

/// How far before a path, in bytes, its code span may open.
const CODE_SPAN_REACH: usize = 120;
/// Chinese, Japanese and Korean characters begin here.
const FIRST_CJK_CHARACTER: char = '\u{2E80}';

/// The file named by the word at `start`, in a run of prose that begins at `run_start`.
pub fn read(text: &str, run_start: usize, start: usize) -> Option<FileName> {
    let word = leading_word(&text[start..]);
    let word_end = start + word.len();
    let after_cjk = after_cjk_words(word);
    let path = without_leading_marks(after_cjk.unwrap_or(word), &text[word_end..]);
    let path_start = word_end - path.len();
    let path = path.trim_end_matches(['.', '-']);
    if !may_be_path(path) {
        return None;
    }
    let reach = text.floor_char_boundary(path_start.saturating_sub(CODE_SPAN_REACH));
    let wider = match start_of_code_span(&text[reach.max(run_start)..path_start]) {
        Some(code) => Some(format!("{code}{path}")),
        // The CJK characters may be part of the file's name after all.
        None if after_cjk.is_some() => Some(word.to_owned()),
        None => None,
    };
    Some(FileName {
        wider,
        whole: whole_path::read(&text[reach.max(run_start)..path_start + path.len()], path),
        ..plain(path, path_start..path_start + path.len())
    })
}

pub fn plain(path: &str, span: Range<usize>) -> FileName {
    FileName {
        path: path.to_owned(),
        span,
        wider: None,
        whole: None,
        link: None,
        label: None,
    }
}

/// Chinese and Japanese have no spaces, so their words run straight into a path.
fn after_cjk_words(word: &str) -> Option<&str> {
    let (before, after) = word.rsplit_once(|c| c >= FIRST_CJK_CHARACTER)?;
    if before.contains('/') || !after.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    Some(after)
}

/// Takes off a dash, an `@`, an ellipsis, or the underscores of `_a.py:12_`.
fn without_leading_marks<'a>(word: &'a str, after_word: &str) -> &'a str {
    let mut path = word.trim_start_matches(['-', '@']);
    if path.starts_with("...") {
        path = path.trim_start_matches(['.', '/']);
    }
    if path.starts_with('_')
        && let Some(closing) = pattern!("^:[0-9-]+(_{1,2})").captures(after_word)
    {
        path = path.strip_prefix(&closing[1]).unwrap_or(path);
    }
    path
}

/// The text since the last backtick, if it could be the first part of a path with spaces.
fn start_of_code_span(before: &str) -> Option<&str> {
    let (_, code) = before.rsplit_once('`')?;
    if !code.starts_with(is_path_char) || code.contains([':', '\n', ',']) {
        return None;
    }
    Some(code)
}
