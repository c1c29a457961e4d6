//! The skim of a language whose functions have a keyword and braces, and may stand at any depth.

use std::ops::Range;

use super::regions::{RegionKind, Regions};
use super::skim::{Body, Function, Opened, Skim, statements};
use crate::code::{contains_any, leading_word, starts_with_any};
use crate::text::line_end;
use crate::text::words::offsets;

pub struct Braces {
    pub keyword: &'static str,
    /// As for [`statements`].
    pub openers: &'static [u8],
    pub open: fn(&str, usize) -> Opened,
    /// What a test has in its name, or just before that.
    pub test_signs: &'static [&'static str],
    /// How an assertion begins.
    pub assertions: &'static [&'static str],
    /// What may skip a test from inside its body.
    pub skips: &'static [&'static str],
}

impl Braces {
    /// No function is left out, so each takes in whatever stands between it and the one before.
    pub fn skim(&self, source: &str) -> Option<Skim> {
        let regions = Regions(statements(source, self.openers, self.open)?.1);
        let mut functions: Vec<Function> = Vec::new();
        for at in offsets(source, self.keyword) {
            let start = functions.last().map_or(0, |last| last.code.end);
            let rest = source[at + self.keyword.len()..].trim_start();
            let name =
                source.len() - rest.len()..source.len() - rest.len() + leading_word(rest).len();
            if at < start || name.is_empty() || regions.at(at).is_some() {
                continue;
            }
            let Some(span) = body_after(source, &regions, name.end) else {
                continue;
            };
            let is_test = contains_any(&source[start..name.end], self.test_signs);
            functions.push(Function {
                name,
                code_before: start,
                code: start..span.end + 1,
                code_after: span.end + 1,
                stands_alone: false,
                is_test,
                is_always_judged: false,
                is_product: false,
                body: self.body(source, span, is_test),
            });
        }
        Some(Skim { regions, functions })
    }

    fn body(&self, source: &str, span: Range<usize>, is_test: bool) -> Option<Body> {
        let code = &source[span.clone()];
        if contains_any(code, self.skips) {
            return None;
        }
        let length = is_test.then(|| self.up_to_first_assertion(code)).flatten();
        let after_assertion = length.map(|length| span.start + length);
        Some(Body {
            span,
            after_assertion,
        })
    }

    /// How much of a body comes before the line below its first outermost assertion.
    fn up_to_first_assertion(&self, body: &str) -> Option<usize> {
        let (all, _) = statements(body, self.openers, self.open)?;
        let place =
            (all.iter()).position(|it| starts_with_any(&body[it.code.clone()], self.assertions))?;
        Some(
            all.get(place + 1)
                .map_or(body.len(), |next| next.line_start),
        )
    }
}

/// What is between the braces that end the header going on at `start`. A header that ends with its
/// line or a semicolon has none.
fn body_after(source: &str, regions: &Regions, start: usize) -> Option<Range<usize>> {
    let bytes = source.as_bytes();
    let mut later = regions.0[regions.0.partition_point(|it| it.span.start < start)..]
        .iter()
        .peekable();
    let (mut at, mut depth, mut body_start) = (start, 0_usize, None);
    loop {
        if let Some(region) = later.next_if(|it| it.span.start == at) {
            at = region.span.end;
            continue;
        }
        match bytes.get(at)? {
            b'{' if depth == 0 => (depth, body_start) = (1, Some(at + 1)),
            b'(' | b'[' | b'{' => depth += 1,
            b';' | b'\n' if depth == 0 => return None,
            b')' | b']' | b'}' => {
                depth = depth.checked_sub(1)?;
                if let (0, Some(body_start)) = (depth, body_start) {
                    // In `Grid<{ N }>` the braces are a part of the header.
                    let is_body = !source[at + 1..]
                        .trim_start_matches(' ')
                        .starts_with(['>', ',']);
                    return is_body.then_some(body_start..at);
                }
            }
            _ => {}
        }
        at += 1;
    }
}

/// A `//` comment, or a `/* */` comment that may hold others, at a slash.
pub fn comment(source: &str, start: usize) -> Opened {
    let bytes = source.as_bytes();
    match bytes.get(start + 1) {
        Some(b'/') => return Opened::Region(RegionKind::Comment, start..line_end(source, start)),
        Some(b'*') => {}
        _ => return Opened::Nothing,
    }
    let (mut at, mut depth) = (start + 2, 1);
    while depth > 0 {
        match bytes[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [] => return Opened::Unsure,
            _ => at += 1,
        }
    }
    Opened::Region(RegionKind::Comment, start..at)
}

/// The raw string whose opening `quote` is at `at`, with the `#` signs around it.
pub fn raw_string(source: &str, at: usize, quote: &str) -> Option<Range<usize>> {
    let start = source[..at].trim_end_matches('#').len();
    let closing = [quote, &source[start..at]].concat();
    let inside = at + quote.len();
    Some(start..inside + source[inside..].find(&closing)? + closing.len())
}
