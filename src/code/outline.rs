//! The tests and symbols of one source file.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::parse::Judging;
use super::{Language, naming, parse};
use crate::limits::BRACKET_DEPTH;
use crate::repo::Cache;
use crate::text::words::collapse;
use crate::text::{Lines, Text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub tests: Vec<Test>,
    /// Classes, modules and `describe` blocks.
    pub groups: Vec<Group>,
    pub symbols: Vec<Symbol>,
    /// Whether it may have tests that only running it would reveal.
    pub is_open_ended: bool,
    /// Made at the first look-up by name, which must come after the lists are complete.
    #[serde(skip)]
    pub by_name: OnceLock<NameIndex>,
}

/// Places in an outline's lists, by [`name_key`].
#[derive(Clone, Debug, Default)]
pub struct NameIndex {
    /// A test is under its own name and those of its groups.
    tests: FxHashMap<String, Vec<usize>>,
    symbols: FxHashMap<String, Vec<usize>>,
}

/// What is the same in a name, in the name with its groups in front, and in its quoted form.
fn name_key(name: &str) -> String {
    collapse(name.rsplit(':').next().unwrap_or(name).trim())
}

impl NameIndex {
    fn of(outline: &Outline) -> Self {
        let mut index = Self::default();
        for (place, test) in outline.tests.iter().enumerate() {
            for name in &test.names {
                let places = index.tests.entry(name_key(name)).or_default();
                if places.last() != Some(&place) {
                    places.push(place);
                }
            }
        }
        for (place, symbol) in outline.symbols.iter().enumerate() {
            if let Some(name) = symbol.names.last() {
                index.symbols.entry(name_key(name)).or_default().push(place);
            }
        }
        index
    }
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
    /// A regular expression for the names under which it is reported, if those are not its own.
    pub display_pattern: Option<String>,
    pub skip: Option<Skip>,
    pub strength: Strength,
    /// Whether its class has it from a base class, where its span and lines then are.
    pub is_inherited: bool,
}

impl Test {
    /// A test with no assertion so far, which is shown at the line of `place`.
    pub(super) fn new(text: &Text, names: Vec<String>, place: usize, span: Range<usize>) -> Self {
        Self {
            names,
            line: text.line_of(place),
            lines: Lines {
                start: text.line_of(span.start),
                end: text.line_of(span.end.saturating_sub(1).max(span.start)),
            },
            span,
            labels: Vec::new(),
            marks: Vec::new(),
            cases: Cases::One,
            display_pattern: None,
            skip: None,
            strength: Strength::NoAssertion,
            is_inherited: false,
        }
    }

    pub fn name(&self) -> String {
        self.names.join("::")
    }

    pub fn own_name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// Why it proves nothing, if that is so.
    pub fn weakness(&self) -> Option<&'static str> {
        if let Some(skip) = &self.skip {
            return Some(match skip.kind {
                SkipKind::Skipped => "is always skipped",
                SkipKind::ExpectedToFail => "is expected to fail",
            });
        }
        match self.strength {
            Strength::Unjudged => Some("could not be read"),
            Strength::NoAssertion => Some("has no assertion"),
            Strength::Tautology => Some("asserts only what cannot be false"),
            Strength::OwnData => Some("checks only its own mocks, data or functions"),
            Strength::ExistenceOnly => Some("checks only that a name exists"),
            Strength::ExpectsStub => Some("accepts \"not implemented\""),
            Strength::Unreachable => Some("never reaches its assertions"),
            Strength::Swallowed => Some("catches the failure of its own assertions"),
            Strength::PatchedSubject => Some("calls only what it has patched"),
            Strength::Replaced => Some("is replaced by a later definition of the same name"),
            Strength::OnlyInLoop | Strength::Sound => None,
        }
    }

    /// The names of the groups around it, outermost first.
    pub fn group_names(&self) -> &[String] {
        &self.names[..self.names.len().saturating_sub(1)]
    }

    /// Its names with spaces between them, as a runner of titled tests reports it.
    pub fn flat_title(&self) -> String {
        naming::flat_title(&self.names.join(" "))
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

impl Cases {
    /// Every pairing of two sets of parameters.
    pub(super) fn times(&self, other: &Self) -> Self {
        const MOST_LISTED: usize = 1000;
        match (self, other) {
            (Self::One, only) | (only, Self::One) => only.clone(),
            (Self::Known(lefts), Self::Known(rights))
                if lefts.len() * rights.len() <= MOST_LISTED =>
            {
                let mut pairs = Vec::new();
                for left in lefts {
                    for right in rights {
                        pairs.push(Variant {
                            id: format!("{}-{}", left.id, right.id),
                            marks: [&left.marks[..], &right.marks[..]].concat(),
                        });
                    }
                }
                Self::Known(pairs)
            }
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub id: String,
    pub marks: Vec<String>,
}

impl Variant {
    pub(super) fn new(id: String) -> Self {
        let marks = Vec::new();
        Self { id, marks }
    }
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
    /// Nobody has asked yet. Until [`strengths_at`] is, it proves nothing.
    Unjudged,
    NoAssertion,
    Tautology,
    OwnData,
    ExistenceOnly,
    ExpectsStub,
    Unreachable,
    Swallowed,
    PatchedSubject,
    Replaced,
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

impl Shape {
    pub(super) fn of_type(has_base: bool) -> Self {
        if has_base { Self::Derived } else { Self::Other }
    }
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
    /// The places of the tests that may be called `name`, or be in a group that is.
    pub fn places_near(&self, name: &str) -> &[usize] {
        let index = self.by_name.get_or_init(|| NameIndex::of(self));
        index.tests.get(&name_key(name)).map_or(&[], Vec::as_slice)
    }

    /// The tests at [`Self::places_near`].
    pub fn tests_near<'o>(&'o self, name: &str) -> impl Iterator<Item = &'o Test> + use<'o> {
        self.places_near(name).iter().map(|&at| &self.tests[at])
    }

    pub fn symbols_called(&self, name: &str) -> impl Iterator<Item = &Symbol> {
        let index = self.by_name.get_or_init(|| NameIndex::of(self));
        let places = index.symbols.get(&name_key(name)).into_iter().flatten();
        places
            .map(|&at| &self.symbols[at])
            .filter(move |symbol| symbol.names.last().is_some_and(|own| own == name))
    }

    /// Whether a definition is a test, or is in a class or module of tests.
    pub fn is_test_code(&self, symbol: &Symbol) -> bool {
        symbol.names.first().is_some_and(|outermost| {
            self.tests_near(outermost)
                .any(|test| test.names.first() == Some(outermost))
        })
    }

    /// Empty for a language with no grammar here.
    pub fn read(path: &str, text: &Text) -> Result<Self, TooDeep> {
        Ok(parse::whole_file(path, text, Judging::EveryTest)?.outline)
    }

    /// As [`Self::read`], and kept between runs, but its tests may be [`Strength::Unjudged`].
    pub fn cached(path: &str, text: &Text, cache: &Cache) -> Result<Self, TooDeep> {
        let read = || Ok(parse::whole_file(path, text, Judging::Later)?.outline);
        cache.get_shared((path, text.as_str()), read)
    }

    /// As [`Self::read`], with no second parse where [`Self::cached`] judges every test.
    pub fn judged(path: &str, text: &Text, cache: &Cache) -> Result<Self, TooDeep> {
        if Language::of(path).is_some_and(|it| it.descriptor().skim.is_some()) {
            return Self::read(path, text);
        }
        Self::cached(path, text, cache)
    }

    pub(super) fn is_judged(&self) -> bool {
        (self.tests.iter()).all(|test| test.strength != Strength::Unjudged)
    }

    /// Spares [`Self::cached`] a second parse of the file.
    pub(super) fn share(&self, path: &str, text: &Text, cache: &Cache) {
        let _ = cache.get_shared((path, text.as_str()), || Ok::<_, TooDeep>(self.clone()));
    }

    /// The innermost function around `offset`.
    pub fn function_at(&self, offset: usize) -> Option<&Symbol> {
        self.symbols.iter().rfind(|symbol| {
            matches!(symbol.shape, Shape::Function | Shape::Stub) && symbol.span.contains(&offset)
        })
    }
}

/// The strength of the test that begins at each of `starts`, from a parse of little but those.
pub fn strengths_at(path: &str, text: &Text, starts: &[usize]) -> Vec<Strength> {
    let strengths_in = |outline: Outline| -> Vec<Strength> {
        let tests = outline.tests.iter();
        let by_start: FxHashMap<_, _> = tests.map(|it| (it.span.start, it.strength)).collect();
        let strength = |start| by_start.get(start).copied().unwrap_or(Strength::Unjudged);
        starts.iter().map(strength).collect()
    };
    parse::skim(path, text.as_str())
        .and_then(|skim| parse::around(path, text, skim, starts))
        .map(|part| strengths_in(part.outline))
        .filter(|strengths| !strengths.contains(&Strength::Unjudged))
        .unwrap_or_else(|| strengths_in(Outline::read(path, text).unwrap_or_default()))
}

/// The symbols that [`Outline::cached`] gives, without judging tests that nobody has asked about.
pub fn symbols(path: &str, text: &Text, cache: &Cache) -> Result<Vec<Symbol>, TooDeep> {
    let key = (path, text.as_str());
    cache.get_shared(key, || {
        let known = cache.get_shared::<Outline, ()>(key, || Err(()));
        let read = |()| Ok(parse::whole_file(path, text, Judging::NoTest)?.outline);
        Ok(known.or_else(read)?.symbols)
    })
}
