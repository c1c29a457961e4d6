//! The tests and symbols of one source file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::builder::Builder;
use super::comments::{self, Lexed};
use super::{Language, focus};
use crate::limits::BRACKET_DEPTH;
use crate::text::{Lines, Text};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub tests: Vec<Test>,
    /// Classes, modules and `describe` blocks.
    pub groups: Vec<Group>,
    pub symbols: Vec<Symbol>,
    /// Whether it may have tests that only running it would reveal.
    pub is_open_ended: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    /// Its enclosing groups, then itself.
    pub names: Vec<String>,
    /// With its decorators or attributes.
    pub span: Range<usize>,
    /// The line of its name.
    pub line: u32,
    pub lines: Lines,
    /// Its title and decorators, where even a string speaks of the test.
    pub labels: Vec<Range<usize>>,
    pub marks: Vec<String>,
    pub cases: Cases,
    pub skip: Option<Skip>,
    pub strength: Strength,
}

impl Test {
    pub fn name(&self) -> String {
        self.names.join("::")
    }

    pub fn own_name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }
}

/// The parameter sets or subtests of a test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Cases {
    #[default]
    One,
    Known(Vec<Variant>),
    /// Their names are worked out at run time.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub id: String,
    pub marks: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skip {
    pub kind: SkipKind,
    /// The marker with its reason and any comment beside it, where an issue would be named.
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SkipKind {
    Skipped,
    ExpectedToFail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    NoAssertion,
    Tautology,
    /// Sound, but every assertion is in a loop that may run zero times.
    OnlyInLoop,
    Sound,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub names: Vec<String>,
    pub span: Range<usize>,
    /// Its title, decorators and docstring.
    pub labels: Vec<Range<usize>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub names: Vec<String>,
    pub span: Range<usize>,
    pub line: u32,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Function,
    /// A function that only raises "not implemented".
    Stub,
    /// A type that may get members from elsewhere.
    Derived,
    Other,
}

/// A source file nests brackets deeper than [`BRACKET_DEPTH`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TooDeep;

impl std::fmt::Display for TooDeep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "nests brackets deeper than the limit of {BRACKET_DEPTH}")
    }
}

impl Outline {
    /// Empty for a language with no grammar here.
    pub fn read(path: &str, text: &Text) -> Result<Self, TooDeep> {
        Self::read_around(path, text, &comments::lex(path, text.as_str()), None)
    }

    /// With `offsets`, it may leave out whatever does not bear on those places.
    pub(super) fn read_around(
        path: &str,
        text: &Text,
        lexed: &Lexed,
        offsets: Option<&[usize]>,
    ) -> Result<Self, TooDeep> {
        let Some(language) = Language::of(path) else {
            return Ok(Self::default());
        };
        if lexed.depth > BRACKET_DEPTH {
            return Err(TooDeep);
        }
        let excerpt = offsets
            .filter(|_| language == Language::Python)
            .and_then(|offsets| focus::python(text.as_str(), lexed, offsets));
        let source = excerpt
            .as_ref()
            .map_or(text.as_str(), |excerpt| &excerpt.source);
        let mut outline = language
            .parse(source)
            .map(|tree| Builder::build(language, path, source, &tree))
            .unwrap_or_default();
        outline.place(text, |offset| {
            excerpt
                .as_ref()
                .map_or(offset, |excerpt| excerpt.original_offset(offset))
        });
        Ok(outline)
    }

    /// Moves every offset into the whole file. Until now each `line` has held the offset of a name.
    fn place(&mut self, text: &Text, original: impl Fn(usize) -> usize) {
        let shift = |span: &mut Range<usize>| {
            *span = original(span.start)..original(span.end.max(span.start + 1) - 1) + 1
        };
        for test in &mut self.tests {
            test.labels
                .iter_mut()
                .chain([&mut test.span])
                .for_each(shift);
            test.line = text.line_of(original(test.line as usize));
            test.lines = Lines {
                start: text.line_of(test.span.start),
                end: text.line_of(test.span.end - 1),
            };
        }
        for group in &mut self.groups {
            group
                .labels
                .iter_mut()
                .chain([&mut group.span])
                .for_each(shift);
        }
        for symbol in &mut self.symbols {
            shift(&mut symbol.span);
            symbol.line = text.line_of(original(symbol.line as usize));
        }
    }

    /// The innermost function around `offset`.
    pub fn function_at(&self, offset: usize) -> Option<&Symbol> {
        self.symbols.iter().rfind(|symbol| {
            matches!(symbol.shape, Shape::Function | Shape::Stub) && symbol.span.contains(&offset)
        })
    }
}
