//! Swift's comments, strings and functions, found without its grammar.

use crate::code::parse::braces::{Braces, comment, raw_string};
use crate::code::parse::regions::{RegionKind, closing_quote};
use crate::code::parse::skim::Opened;

pub const BRACES: Braces = Braces {
    keyword: "func",
    // A backslash begins a key path.
    openers: b"/\"`\\",
    open,
    test_signs: &["test", "Test"],
    assertions: &["XCTAssert", "#expect"],
    skips: &["XCTSkip", "XCTExpectFailure"],
};

fn open(source: &str, at: usize) -> Opened {
    let span = match source.as_bytes()[at] {
        b'/' => return comment(source, at),
        b'\\' => return Opened::Nothing,
        // A test's title may be a name between backquotes.
        b'`' => closing_quote(source, at + 1, "`").map(|end| at..end),
        _ if source[..at].ends_with('#') => raw_string(source, at, quote_at(source, at)),
        _ => end_of_string(source, at).map(|end| at..end),
    };
    span.map_or(Opened::Unsure, |span| {
        Opened::Region(RegionKind::String, span)
    })
}

fn quote_at(source: &str, at: usize) -> &'static str {
    if source[at..].starts_with("\"\"\"") {
        "\"\"\""
    } else {
        "\""
    }
}

/// The code in `\(…)` may have strings of its own.
fn end_of_string(source: &str, start: usize) -> Option<usize> {
    let bytes = source.as_bytes();
    // What closes each string and bracket that is open, the innermost last.
    let mut closers = vec![quote_at(source, start)];
    let mut at = start + closers[0].len();
    while let Some(&closer) = closers.last() {
        let is_in_code = closer == ")";
        at += match bytes.get(at..)? {
            [] => return None,
            [b'\n', ..] if closer == "\"" => return None,
            rest if rest.starts_with(closer.as_bytes()) => closers.pop()?.len(),
            [b'\\', b'(', ..] => {
                closers.push(")");
                2
            }
            [b'(', ..] if is_in_code => {
                closers.push(")");
                1
            }
            [b'"', ..] if is_in_code => {
                closers.push(quote_at(source, at));
                quote_at(source, at).len()
            }
            [b'\\', ..] => 2,
            _ => 1,
        };
    }

    Some(at)
}
