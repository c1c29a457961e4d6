//! Finds a file's comments, strings and functions by its quotes and brackets alone. That is about
//! fifty times quicker than its grammar, which then needs to see only a part: see `abridge.rs`.
//!
//! A skim gives up on anything that it is not sure of, and the grammar then reads the whole file.

use std::ops::Range;

use super::regions::{Region, RegionKind, Regions};
use crate::limits::BRACKET_DEPTH;

pub struct Skim {
    pub regions: Regions,
    /// In order. Those inside another function are not among them.
    pub functions: Vec<Function>,
}

pub struct Function {
    pub name: Range<usize>,
    /// The end of the code before it, so the comments above it lie between this and `code`.
    pub code_before: usize,
    /// From the start of its first line, decorators included, to the end of its last statement.
    pub code: Range<usize>,
    /// The start of the next line of code, or the end of the file.
    pub code_after: usize,
    /// Whether all else in the file reads the same without it, unless it is called.
    pub stands_alone: bool,
    /// Whether it is named as a test is.
    pub is_test: bool,
    /// Whether its verdict may decide which tests the file has.
    pub is_always_judged: bool,
    /// Whether it is the product's own, in a file that has tests too.
    pub is_product: bool,
    /// `None` if the grammar must see all of it.
    pub body: Option<Body>,
}

/// A body that has no bearing on the file's names.
pub struct Body {
    /// With the comments at its foot.
    pub span: Range<usize>,
    /// Where the rest of a test begins, after a statement that seems to show that it can fail.
    pub after_assertion: Option<usize>,
}

/// A line of code, with the lines that its open brackets or a backslash join to it.
pub struct Statement {
    pub line_start: usize,
    /// Without a comment at its end.
    pub code: Range<usize>,
}

impl Statement {
    pub fn indent(&self) -> usize {
        self.code.start - self.line_start
    }
}

/// What a character that may open a comment or a string turns out to be.
pub enum Opened {
    Region(RegionKind, Range<usize>),
    Nothing,
    Unsure,
}

/// `open` is called at each of `openers` that is outside the comments and strings.
pub fn statements(
    source: &str,
    openers: &[u8],
    open: fn(&str, usize) -> Opened,
) -> Option<(Vec<Statement>, Vec<Region>)> {
    let mut is_notable = [false; 256];
    for &byte in openers.iter().chain(b"()[]{}\\\n") {
        is_notable[usize::from(byte)] = true;
    }
    let bytes = source.as_bytes();
    let mut statements = Vec::with_capacity(bytes.len() / 32);
    let mut regions: Vec<Region> = Vec::new();
    let mut depth: usize = 0;
    // Where the statement's line begins, and how many regions come before that.
    let mut start = 0;
    let mut regions_before = 0;
    let mut at = 0;
    while at <= bytes.len() {
        while at < bytes.len() && !is_notable[usize::from(bytes[at])] {
            at += 1;
        }
        match bytes.get(at).unwrap_or(&b'\n') {
            b'(' | b'[' | b'{' if depth == BRACKET_DEPTH => return None,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            b'\\' if bytes.get(at + 1) == Some(&b'\n') => at += 1,
            b'\\' if !openers.contains(&b'\\') => return None,
            b'\n' if depth > 0 => {}
            b'\n' => {
                if let Some(found) = statement(source, start..at, &regions[regions_before..]) {
                    statements.push(found);
                }
                start = at + 1;
                regions_before = regions.len();
            }
            _ => match open(source, at) {
                Opened::Region(kind, span) => {
                    at = span.end - 1;
                    regions.push(Region { span, kind });
                }
                Opened::Nothing => {}
                Opened::Unsure => return None,
            },
        }
        at += 1;
    }
    (depth == 0).then_some((statements, regions))
}

/// `None` if the lines hold nothing but comments.
fn statement(source: &str, lines: Range<usize>, regions: &[Region]) -> Option<Statement> {
    let mut end = lines.start + source[lines.clone()].trim_ascii_end().len();
    for region in regions.iter().rev() {
        if region.kind != RegionKind::Comment || region.span.end < end {
            break;
        }
        let before = &source[lines.start..region.span.start];
        end = lines.start + before.trim_ascii_end().len();
    }
    let code = source[lines.start..end].trim_ascii_start();
    if code.is_empty() {
        return None;
    }
    let start = end - code.len();
    let indent = source[..start]
        .bytes()
        .rev()
        .take_while(|byte| matches!(byte, b' ' | b'\t'));
    Some(Statement {
        line_start: start - indent.count(),
        code: start..end,
    })
}

impl Function {
    /// The function that is made of `own`, a range of the file's statements.
    pub fn new(source: &str, name: Range<usize>, all: &[Statement], own: Range<usize>) -> Self {
        let before = all[..own.start].last();
        Self {
            name,
            code_before: before.map_or(0, |statement| statement.code.end),
            code: all[own.start].line_start..all[own.end - 1].code.end,
            code_after: all.get(own.end).map_or(source.len(), |it| it.line_start),
            stands_alone: true,
            is_test: false,
            is_always_judged: false,
            is_product: false,
            body: None,
        }
    }
}
