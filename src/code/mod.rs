//! Source text in; tests, symbols, mentions and citations out. Nothing here touches a file.

pub mod assertions;
mod citing;
mod facts;
pub mod imports;
mod judge;
mod language;
mod mentions;
pub mod mutate;
pub mod naming;
mod outline;
mod parse;
mod test_paths;
pub mod title;

use crate::text::words::{has_word, is_word_char};
use crate::text::{line_end, pattern};

pub use citing::citations;
pub use facts::{Facts, Search};
pub use language::{Language, php as php_naming, ruby_naming};
pub use mentions::{CodeMention, Site};
pub use outline::*;
pub use parse::without_bodies;
pub use test_paths::{is_test_code_path, is_unread_test_file};

/// Whether the comments of such a file can be told from the rest of it.
pub fn has_comments(path: &str) -> bool {
    Language::of(path).is_some() || parse::regions::syntax_of(path).is_some()
}

/// Whether a file's comments are read for citations, and not for mentions.
pub fn has_only_citations(path: &str) -> bool {
    !has_comments(path) && parse::regions::syntax_for_citations(path).is_some()
}

/// Whether `word` stands outside the comments of a file.
pub fn has_word_in_code(path: &str, source: &str, word: &str) -> bool {
    // Parsing is slow, so the first place where it stands is tried before the rest.
    let Some(first) = source.find(word) else {
        return false;
    };
    let is_in_code = |end: usize| {
        let mut code_start = 0;
        let comments = parse::regions(path, source, end).blocks(source);
        for comment in comments.iter().take_while(|it| it.start < end) {
            if has_word(&source[code_start..comment.start], word) {
                return true;
            }
            code_start = comment.end;
        }
        code_start < end && has_word(&source[code_start..end], word)
    };
    has_word(source, word) && (is_in_code(line_end(source, first)) || is_in_code(source.len()))
}

/// A quick search that finds every file with a "not implemented" function, and some others.
pub fn may_hold_stub(source: &str) -> bool {
    pattern!("mplemented|todo!|\"TODO|\"todo|UnsupportedOperation").is_match(source)
}

/// Whether a file is a bundler's work, which cites nothing and is very slow to parse.
pub fn is_minified(source: &str) -> bool {
    const LEAST_FILE_BYTES: usize = 50_000;
    const LEAST_AVERAGE_LINE_BYTES: usize = 500;
    if source.len() < LEAST_FILE_BYTES {
        return false;
    }
    let lines = memchr::memchr_iter(b'\n', source.as_bytes()).count() + 1;
    source.len() / lines >= LEAST_AVERAGE_LINE_BYTES
}

/// The word that a piece of code begins with, which may be empty.
fn leading_word(code: &str) -> &str {
    code.split(|c| !is_word_char(c)).next().unwrap_or(code)
}

fn starts_with_any(code: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| code.starts_with(start))
}

fn contains_any(code: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| code.contains(part))
}
