//! Rust's comments, strings and functions, found without its grammar.

use crate::code::parse::braces::{Braces, comment, raw_string};
use crate::code::parse::regions::{RegionKind, closing_quote};
use crate::code::parse::skim::{Opened, Skim};
use crate::text::words::{is_one_of, is_word_char};

const BRACES: Braces = Braces {
    keyword: "fn",
    openers: b"/\"'",
    open,
    test_signs: &["test", "quickcheck"],
    assertions: &["assert!", "assert_", "prop_assert"],
    skips: &[],
};

pub fn skim(source: &str) -> Option<Skim> {
    let mut skim = BRACES.skim(source)?;
    let tests_start = source.find("#[cfg(test)]").unwrap_or(0);
    for function in &mut skim.functions {
        function.is_product = function.name.start < tests_start;
    }
    Some(skim)
}

fn open(source: &str, at: usize) -> Opened {
    let (before, rest) = source.split_at(at);
    if rest.starts_with('/') {
        return comment(source, at);
    }
    let without_hashes = before.trim_end_matches('#');
    let word = &without_hashes[without_hashes.trim_end_matches(is_word_char).len()..];
    let start = if is_one_of(word, "b c r br cr") {
        without_hashes.len() - word.len()
    } else {
        at
    };
    let end = if let Some(quoted) = rest.strip_prefix('\'') {
        // A lifetime or a label has no closing quote.
        if !quoted.starts_with('\\') && quoted.chars().nth(1) != Some('\'') {
            return Opened::Nothing;
        }
        closing_quote(source, at + 1, "'")
    } else if start < at && word.ends_with('r') {
        raw_string(source, at, "\"").map(|span| span.end)
    } else {
        end_of_string(source, at + 1)
    };
    end.map_or(Opened::Unsure, |end| {
        Opened::Region(RegionKind::String, start..end)
    })
}

/// It may span lines.
fn end_of_string(source: &str, mut at: usize) -> Option<usize> {
    let bytes = source.as_bytes();
    loop {
        at += memchr::memchr2(b'\\', b'"', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
