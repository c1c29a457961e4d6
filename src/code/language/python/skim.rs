//! Python's comments, strings and functions, found without its grammar.

use std::ops::Range;

use crate::code::leading_word;
use crate::code::parse::regions::{Region, RegionKind, Regions, closing_quote};
use crate::code::parse::skim::{Body, Function, Opened, Skim, Statement, statements};
use crate::text::words::{is_one_of, is_word_char};
use crate::text::{indent_of, line_end, lines_in, pattern};

pub fn skim(source: &str) -> Option<Skim> {
    let (all, mut regions) = statements(source, b"#\"'", open)?;
    mark_docstrings(source, &all, &mut regions);
    let mut functions = Vec::new();
    let may_any_skip = source.contains("kip") || source.contains("xfail");
    // The indent of the outermost class around here that only its assertions can show to be a test.
    let mut doubtful_class = None;
    let mut next = 0;
    while let Some(header) = all.get(next) {
        let at = next;
        next += 1;
        doubtful_class.take_if(|indent| header.indent() <= *indent);
        let Some(name) = function_name(source, header) else {
            if is_doubtful_class(&source[header.code.clone()]) {
                doubtful_class.get_or_insert(header.indent());
            }
            continue;
        };
        while all
            .get(next)
            .is_some_and(|it| it.indent() > header.indent())
        {
            next += 1;
        }
        let mut first = at;
        while first > 0 && source[all[first - 1].code.clone()].starts_with('@') {
            first -= 1;
        }
        let mut function = Function::new(source, name, &all, first..next);
        let may_skip = may_any_skip
            && pattern!(r"pytest\.(skip|xfail)\b|[sS]kipTest\b")
                .is_match(&source[function.code.clone()]);
        function.is_test = source[function.name.clone()].starts_with("test");
        function.is_always_judged = function.is_test && doubtful_class.is_some();
        // Whether a class is collected can hang on any of its methods, and a set-up function that
        // skips does so for every test.
        function.stands_alone = if header.indent() == 0 {
            function.is_test || !may_skip
        } else {
            // The last of a block gives the block its end.
            let is_last = all
                .get(next)
                .is_none_or(|it| it.indent() != header.indent());
            function.is_test && doubtful_class.is_none() && !is_last
        };
        if !may_skip {
            function.body = body(source, &function, header, &all[at + 1..next]);
        }
        functions.push(function);
    }
    Some(Skim {
        regions: Regions(regions),
        functions,
    })
}

fn is_doubtful_class(statement: &str) -> bool {
    let name_and_bases = || statement.split(['=', ':']).next().unwrap_or(statement);
    leading_word(statement) == "class" && !name_and_bases().contains("Test")
}

fn open(source: &str, at: usize) -> Opened {
    let (before, rest) = source.split_at(at);
    if rest.starts_with('#') {
        return Opened::Region(RegionKind::Comment, at..line_end(source, at));
    }
    let is_triple = rest.starts_with("\"\"\"") || rest.starts_with("'''");
    let quote = &rest[..if is_triple { 3 } else { 1 }];
    let Some(end) = closing_quote(source, at + quote.len(), quote) else {
        return Opened::Unsure;
    };
    let word = &before[before.trim_end_matches(is_word_char).len()..];
    let mut prefix = String::new();
    if !word.is_empty() && is_one_of(&word.to_lowercase(), "r b u f t rb br rf fr rt tr") {
        prefix = word.to_lowercase();
    }
    // In `f"{a["b"]}"`, the second quote does not end the string.
    if prefix.contains(['f', 't']) && ends_inside_braces(&source[at..end]) {
        return Opened::Unsure;
    }
    Opened::Region(RegionKind::String, at - prefix.len()..end)
}

fn ends_inside_braces(formatted: &str) -> bool {
    let mut depth: usize = 0;
    let mut bytes = formatted.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            // Outside a field, `{{` stands for one brace.
            b'{' if depth == 0 && bytes.peek() == Some(&b'{') => _ = bytes.next(),
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > 0
}

/// A docstring is a string that is a whole statement, or all that follows a header on its line.
fn mark_docstrings(source: &str, all: &[Statement], regions: &mut [Region]) {
    for region in regions {
        let place = all.partition_point(|statement| statement.code.end < region.span.end);
        let Some(statement) = all.get(place) else {
            return;
        };
        if region.kind != RegionKind::String || statement.code.end != region.span.end {
            continue;
        }
        let before = source[statement.code.start..region.span.start].trim_end();
        let is_header = before.ends_with(':') && is_one_of(leading_word(before), "async def class");
        if before.is_empty() || is_header {
            region.kind = RegionKind::Docstring;
        }
    }
}

fn function_name(source: &str, statement: &Statement) -> Option<Range<usize>> {
    let code = &source[statement.code.clone()];
    let rest = code.strip_prefix("async ").unwrap_or(code);
    let rest = rest.strip_prefix("def ")?.trim_start();
    let after = rest.trim_start_matches(is_word_char);
    Some(statement.code.end - rest.len()..statement.code.end - after.len())
}

/// `None` if the grammar must see all of it.
fn body(source: &str, function: &Function, header: &Statement, own: &[Statement]) -> Option<Body> {
    let start = own.first()?.code.start;
    let mut end = function.code.end;
    for (at, line) in lines_in(source, end..function.code_after) {
        if line.trim().is_empty() {
            continue;
        }
        if at > function.code.end && indent_of(line) <= header.indent() {
            break;
        }
        end = at + line.len();
    }
    let rest = function.is_test.then(|| after_first_assertion(source, own));
    Some(Body {
        span: start..end,
        after_assertion: rest.flatten().map(|statement| statement.code.start),
    })
}

/// The outermost statement after the first that looks like an assertion and is in no loop, which
/// may run zero times.
fn after_first_assertion<'s>(source: &str, body: &'s [Statement]) -> Option<&'s Statement> {
    let outermost = body.first()?.indent();
    let mut has_asserted = false;
    let mut has_loop = false;
    for statement in body {
        let code = &source[statement.code.clone()];
        if statement.indent() == outermost
            && !is_one_of(leading_word(code), "else elif except finally")
        {
            if has_asserted {
                return Some(statement);
            }
            has_loop = false;
        }
        has_loop |= code.starts_with("for") || code.starts_with("async for");
        has_asserted |=
            !has_loop && (code.starts_with("assert ") || code.starts_with("self.assert"));
    }
    None
}
