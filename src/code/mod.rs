//! Source text in; tests, symbols, mentions and citations out. Nothing here touches a file.

mod attachment;
mod builder;
mod comments;
mod focus;
mod judge;
mod language;
mod mention;
mod outline;
mod syntax;

use std::ops::Range;

use crate::repo::Cache;
use crate::spec::citation::{self, Citation, Prose};
use crate::text::{Text, pattern};

pub use language::Language;
pub use mention::{CodeMention, Scan, Scanner, Site};
pub use outline::*;

/// Whether the comments of such a file can be told from the rest of it.
pub fn has_comments(path: &str) -> bool {
    syntax::of(path).is_some()
}

/// The citations in a file's comments and docstrings.
pub fn citations(path: &str, source: &str) -> Vec<Citation> {
    if !may_cite(source) {
        return Vec::new();
    }
    let blocks = comments::lex(path, source).blocks(source);
    let fences = |block: &Range<usize>| {
        let start = block.start;
        // A doctest and a Go example's output are tests, which a repair would break.
        pattern!(r"(?s)```.*?```|>>> .*?(\n[ \t]*\n|\z)|// (Unordered o|O)utput:.*")
            .find_iter(&source[block.clone()])
            .map(move |fence| start + fence.start()..start + fence.end())
    };
    let mut prose = Vec::new();
    for (section, block) in blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| citation::may_hold_any(&source[(*block).clone()]))
    {
        let mut from = block.start;
        for fence in fences(block).chain(std::iter::once(block.end..block.end)) {
            prose.push(Prose {
                span: from..fence.start,
                section,
            });
            from = fence.end;
        }
    }
    citation::scan(source, &prose, &[])
}

/// Far stricter than the test for prose, since code is full of `a:1`.
fn may_cite(source: &str) -> bool {
    let bytes = source.as_bytes();
    let is_numbered = |at: usize| {
        matches!(
            bytes[at + 1..],
            [b'1'..=b'9', ..] | [b'~' | b'L', b'1'..=b'9', ..]
        )
    };
    let follows_a_path = |at: usize| {
        let mut word = bytes[..at]
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"._/-`".contains(byte));
        word.any(|byte| b"./`".contains(byte) || byte.is_ascii_uppercase())
    };
    memchr::memchr2_iter(b':', b'#', bytes).any(|at| is_numbered(at) && follows_a_path(at))
        || pattern!("ines? [0-9~]|[ (]L[0-9]").is_match(source)
}

/// Whether `word` stands in the code itself, for a language with no grammar here.
pub fn has_word_in_code(path: &str, source: &str, word: &str) -> bool {
    let comments = comments::lex(path, source).blocks(source);
    let starts = std::iter::once(0).chain(comments.iter().map(|comment| comment.end));
    let ends = comments
        .iter()
        .map(|comment| comment.start)
        .chain([source.len()]);
    starts
        .zip(ends)
        .any(|(start, end)| crate::text::words::has_word(&source[start..end], word))
}

/// The tests of a file that have one of the names in `finder`.
pub fn tests_named(
    path: &str,
    text: &Text,
    finder: &aho_corasick::AhoCorasick,
    cache: &Cache,
) -> Vec<Test> {
    let source = text.as_str();
    if finder.patterns_len() == 0
        || !Language::of(path).is_some_and(|language| language.may_hold_tests(path, source))
    {
        return Vec::new();
    }
    let is_declared = |at: &Range<usize>| {
        source[at.end..].starts_with('(')
            && ["def ", "fn ", "func ", ") ", "void "]
                .iter()
                .any(|word| source[..at.start].ends_with(word))
    };
    let offsets: Vec<usize> = finder
        .find_overlapping_iter(source)
        .map(|found| found.range())
        .filter(is_declared)
        .map(|at| at.start)
        .collect();
    if offsets.is_empty() {
        return Vec::new();
    }
    let outline = cache.get((path, source, &offsets), || {
        Outline::read_around(path, text, &comments::lex(path, source), Some(&offsets))
    });
    outline
        .unwrap_or_default()
        .tests
        .into_iter()
        .filter(|test| offsets.iter().any(|at| test.span.contains(at)))
        .collect()
}

/// A quick test that no file with a "not implemented" function fails.
pub fn may_hold_stub(source: &str) -> bool {
    pattern!("mplemented|todo!|\"TODO|\"todo|UnsupportedOperation").is_match(source)
}
