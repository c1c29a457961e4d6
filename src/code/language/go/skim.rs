//! Go's comments, strings and functions, found without its grammar.

use std::ops::Range;

use crate::code::parse::regions::{RegionKind, Regions, closing_quote};
use crate::code::parse::skim::{Body, Function, Opened, Skim, statements};
use crate::code::{leading_word, starts_with_any};
use crate::text::words::is_one_of;
use crate::text::{indent_of, line_end, lines_in, pattern};

pub fn skim(source: &str) -> Option<Skim> {
    let (all, regions) = statements(source, b"/\"'`", open)?;
    let regions = Regions(regions);
    let mut functions = Vec::new();
    for (index, statement) in all.iter().enumerate() {
        let Some(mut rest) = source[statement.code.clone()].strip_prefix("func ") else {
            continue;
        };
        if rest.starts_with('(') {
            let (_receiver, after) = rest.split_once(')')?;
            rest = after.trim_start();
        }
        let start = statement.code.end - rest.len();
        let end = start + leading_word(rest).len();
        let mut function = Function::new(source, start..end, &all, index..index + 1);
        function.is_test = starts_with_any(rest, &["Test", "Example", "Fuzz"]);
        function.body = body(source, &function, &regions);
        functions.push(function);
    }
    Some(Skim { regions, functions })
}

/// `None` if the grammar must see all of it.
fn body(source: &str, function: &Function, regions: &Regions) -> Option<Body> {
    // gofmt ends the header's line with the body's brace, and leaves the other alone on its line.
    let header_end = line_end(source, function.name.end);
    let header = &source[function.name.end..header_end];
    let has_plain_header = header.ends_with(" {")
        && regions.at(header_end - 1).is_none()
        && header.matches(['(', '{']).count() == header.matches([')', '}']).count() + 1
        && !header.ends_with("struct {")
        && !header.ends_with("interface {");
    if !has_plain_header || !source[function.code.clone()].ends_with("\n}") {
        return None;
    }
    let span = header_end..function.code.end - 1;
    if function.is_test && source[span.clone()].contains(".Skip") {
        return None;
    }
    let mut after_assertion = None;
    if source[function.name.clone()].starts_with("Test") {
        after_assertion = after_first_assertion(source, span.clone(), regions);
    }
    Some(Body {
        span,
        after_assertion,
    })
}

/// Where the outermost statement after the first assertion begins, if that assertion seems to count.
fn after_first_assertion(source: &str, body: Range<usize>, regions: &Regions) -> Option<usize> {
    if pattern!(r"if false|range [a-zA-Z_.]+\(").is_match(&source[body.clone()]) {
        return None;
    }
    let call = pattern!(r"^\s*((require|assert)\.[A-Za-z]+|t\.(Fatal|Error)f?)\(");
    let mut has_asserted = false;
    for (at, line) in lines_in(source, body) {
        if regions.at(at + indent_of(line)).is_some() {
            continue;
        }
        // gofmt indents a statement of the body by one tab, as it does the cases of its `switch`.
        if has_asserted
            && let Some(code) = line.strip_prefix('\t')
            && code.starts_with(|c: char| c.is_ascii_alphabetic())
            && !is_one_of(leading_word(code), "case default")
        {
            return Some(at + 1);
        }
        has_asserted |= call.is_match(line);
    }
    None
}

fn open(source: &str, at: usize) -> Opened {
    let rest = &source[at..];
    let end_of = |close: &str, from: usize| Some(from + source[from..].find(close)? + close.len());
    let (kind, end) = match rest.as_bytes() {
        [b'/', b'/', ..] => (RegionKind::Comment, Some(line_end(source, at))),
        [b'/', b'*', ..] => (RegionKind::Comment, end_of("*/", at + 2)),
        [b'/', ..] => return Opened::Nothing,
        [b'`', ..] => (RegionKind::String, end_of("`", at + 1)),
        _ => (
            RegionKind::String,
            closing_quote(source, at + 1, &rest[..1]),
        ),
    };
    end.map_or(Opened::Unsure, |end| Opened::Region(kind, at..end))
}
