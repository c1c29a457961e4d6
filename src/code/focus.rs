//! Cuts from a Python file the functions that have no bearing on a few places, so that far less is parsed.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::comments::Lexed;
use crate::text::{indent_of, lines_in, words};

/// The kept parts of a file, joined.
pub struct Excerpt {
    pub source: String,
    /// Where each part begins: in the excerpt, and in the file.
    starts: Vec<(usize, usize)>,
}

impl Excerpt {
    pub fn original_offset(&self, offset: usize) -> usize {
        let (here, there) = self.starts[self
            .starts
            .partition_point(|&(here, _)| here <= offset)
            .saturating_sub(1)];
        there + (offset - here)
    }
}

/// A function or method, with the comments and decorators above it.
struct Function<'a> {
    name: &'a str,
    span: Range<usize>,
    indent: usize,
}

/// `None` where the whole file matters: a place outside every function, or tests inherited within the file.
pub fn python(source: &str, lexed: &Lexed, offsets: &[usize]) -> Option<Excerpt> {
    let functions = functions(source, lexed)?;
    let mut is_kept = vec![false; functions.len()];
    let mut queue = Vec::new();
    for offset in offsets {
        queue.push(
            functions
                .iter()
                .position(|function| function.span.contains(offset))?,
        );
    }
    while let Some(index) = queue.pop() {
        if !std::mem::replace(&mut is_kept[index], true) {
            let used: FxHashSet<&str> =
                words::split(&source[functions[index].span.clone()]).collect();
            queue.extend(
                (0..functions.len())
                    .filter(|&other| !is_kept[other] && used.contains(functions[other].name)),
            );
        }
    }
    let (mut excerpt, mut from) = (
        Excerpt {
            source: String::new(),
            starts: Vec::new(),
        },
        0,
    );
    let cuts = functions
        .iter()
        .zip(is_kept)
        .filter(|(_, is_kept)| !is_kept)
        .map(|(function, _)| function.span.clone());
    for cut in cuts.chain(std::iter::once(source.len()..source.len())) {
        if !source[from..cut.start].trim().is_empty() {
            excerpt.starts.push((excerpt.source.len(), from));
            excerpt.source.push_str(&source[from..cut.start]);
        }
        from = cut.end;
    }
    Some(excerpt)
}

fn functions<'a>(source: &'a str, lexed: &Lexed) -> Option<Vec<Function<'a>>> {
    let (mut found, mut classes) = (Vec::<Function>::new(), Vec::new());
    let (mut is_inside, mut above, mut brackets_open) = (false, None, 0i32);
    let mut regions = lexed.regions.iter().peekable();
    for (start, line) in lines_in(source, 0..source.len()) {
        let (indent, end) = (indent_of(line), (start + line.len() + 1).min(source.len()));
        let code = &line[indent..];
        while regions.next_if(|region| region.span.end <= start).is_some() {}
        let is_continued = regions
            .peek()
            .is_some_and(|region| region.span.start < start)
            || code.starts_with([')', ']', '}']);
        if code.is_empty() {
            continue;
        }
        if let Some(function) = found
            .last_mut()
            .filter(|function| is_inside && (is_continued || indent > function.indent))
        {
            (function.span.end, above) = (end, None);
        } else if brackets_open > 0 || code.starts_with('@') {
            is_inside = false;
            above.get_or_insert(start);
            let in_code = line
                .bytes()
                .enumerate()
                .filter(|(at, byte)| b"()".contains(byte) && lexed.at(start + at).is_none());
            brackets_open += in_code
                .map(|(_, byte)| if byte == b'(' { 1 } else { -1 })
                .sum::<i32>();
        } else if is_continued {
            above = None;
        } else if code.starts_with('#') {
            // A comment that opens the file speaks for all of it.
            above = above.or((lexed.next_code(source, 0) < start).then_some(start));
        } else if let Some(signature) = code
            .strip_prefix("def ")
            .or_else(|| code.strip_prefix("async def "))
        {
            found.push(Function {
                name: words::split(signature).next()?,
                span: above.take().unwrap_or(start)..end,
                indent,
            });
            is_inside = true;
        } else {
            (is_inside, above) = (false, None);
            if let Some(header) = code.strip_prefix("class ") {
                let mut names = words::split(header);
                let name = names.next()?;
                if names.any(|base| classes.contains(&base)) || !header.contains(':') {
                    return None;
                }
                classes.push(name);
            } else if code.ends_with(':') && !code.starts_with("if __name__") && indent > 0 {
                return None;
            }
        }
    }
    Some(found)
}
