//! The languages whose tests and symbols are read. Each is a [`Descriptor`] in a file of its own.

mod bats;
mod cpp;
mod csharp;
mod gherkin;
mod go;
mod java;
mod javascript;
mod junit;
mod kotlin;
pub mod php;
mod python;
mod ruby;
mod rust;
mod swift;

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::imports::Modules;
use super::judge::{Effect, Flow, Names};
use super::mutate::Syntax;
use super::naming::{NameMatch, Naming};
use super::parse::ParsedFile;
use super::parse::builder::{Builder, Next};
use super::parse::skim::Skim;
use crate::text::{Text, lines_in, pattern};

pub use self::ruby::naming as ruby_naming;

/// Makes a [`Language`] of each descriptor.
macro_rules! languages {
    ($($name:ident = $descriptor:path,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Language {
            $($name,)+
        }

        impl Language {
            pub const ALL: &[Self] = &[$(Self::$name,)+];

            pub(super) fn descriptor(self) -> &'static Descriptor {
                match self {
                    $(Self::$name => &$descriptor,)+
                }
            }
        }
    };
}

languages! {
    Cpp = cpp::CPP,
    Bats = bats::BATS,
    CSharp = csharp::CSHARP,
    Gherkin = gherkin::GHERKIN,
    Go = go::GO,
    Java = java::JAVA,
    JavaScript = javascript::JAVASCRIPT,
    TypeScript = javascript::TYPESCRIPT,
    Tsx = javascript::TSX,
    Kotlin = kotlin::KOTLIN,
    Php = php::PHP,
    Python = python::PYTHON,
    Ruby = ruby::RUBY,
    Rust = rust::RUST,
    Swift = swift::SWIFT,
}

/// All that is particular to one language.
///
/// What it finds in a file may depend on the file's path and text alone, which are the cache key.
pub(super) struct Descriptor {
    /// Languages that share their test runners, as JavaScript and TypeScript do, share a family.
    pub family: &'static str,
    pub extensions: &'static [&'static str],
    pub grammar: Grammar,
    /// What opens a comment that runs to the end of its line.
    pub line_comment: &'static str,
    /// With none, comments and strings are found as in a language that has no grammar.
    pub string_nodes: &'static [&'static str],
    /// The nodes that make a docstring of a string that is their only child.
    pub docstring_parents: &'static [&'static str],
    /// What opens and closes every comment or string that can hold a blank line. With these, a part
    /// of a file can be parsed alone. `None` is always safe: parsing then starts at the top.
    pub multi_line_quotes: Option<&'static [(&'static str, &'static str)]>,
    /// Finds its comments, strings and functions without the grammar. `None` is safe, and slower.
    pub skim: Option<fn(&str) -> Option<Skim>>,
    pub test_files: TestFiles,
    pub layout: FileLayout,
    /// The last word of each match may be a test's name. It picks the files to parse, so it must find
    /// every test.
    pub test_names: fn() -> &'static Regex,

    /// How its files import each other.
    pub modules: &'static Modules,
    /// Records the tests and symbols that a node declares.
    pub visit: for<'t> fn(&mut Builder<'t>, Node<'t>) -> Next,
    /// Runs once the whole file has been visited.
    pub finish: fn(&mut Builder),
    /// What a node in a test's body does towards failing the test.
    pub effect: for<'t> fn(&Builder<'t>, Node<'t>) -> Effect<'t>,
    pub flow: Flow,
    /// With none, every statement of a test is taken to reach the project.
    pub names: Option<&'static Names>,
    /// With none, only declared mutations are tried.
    pub mutation: Option<&'static Syntax>,
    /// How its tests are named in result files.
    pub naming: Naming,
}

impl Descriptor {
    /// What most languages share, and the safe choice for each of the rest.
    const USUAL: Self = Self {
        family: "",
        extensions: &[],
        grammar: Grammar::Lines(|_| ParsedFile::default()),
        line_comment: "//",
        string_nodes: &[],
        docstring_parents: &[],
        multi_line_quotes: None,
        skim: None,
        test_files: TestFiles::ByPath(|_| true),
        layout: FileLayout::HeadFirst,
        test_names: || pattern!(r"[[:word:][:^ascii:]]+"),
        modules: &Modules::USUAL,
        visit: |_, _| Next::Past,
        finish: |_| {},
        effect: |_, _| Effect::Nothing,
        flow: Flow::USUAL,
        names: None,
        mutation: None,
        naming: Naming::fixed(|_, _| NameMatch::Different),
    };

    /// For a language that is read line by line, where every file is a test file.
    const BY_LINES: Self = Self {
        line_comment: "#",
        modules: &Modules {
            comments_and_strings: || pattern!(r"(?m-u)\B#(?u:.*)"),
            ..Modules::USUAL
        },
        ..Self::USUAL
    };
}

/// Each line that is not blank, without the space around it, and where that begins.
fn trimmed_lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = lines_in(source, 0..source.len()).filter(|(_, line)| !line.trim().is_empty());
    lines.map(|(start, line)| (start + line.len() - line.trim_start().len(), line.trim()))
}

/// How a file's text is taken apart.
pub(super) enum Grammar {
    Tree(fn() -> tree_sitter::Language),
    /// For a language that its own runner reads line by line. No node is visited.
    Lines(fn(&Text) -> ParsedFile),
}

/// How to tell, without parsing, that a file may hold tests.
pub(super) enum TestFiles {
    ByPath(fn(&str) -> bool),
    ByContent(fn(&str) -> bool),
}

/// Where people put a file's head, which is the comment that speaks for the whole file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileLayout {
    HeadFirst,
    /// A file must open with its package, so the head often stands below the imports.
    HeadBelowImports,
    /// A source file keeps its tests at its foot, and its head speaks of the code.
    TestsBelowCode,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        static BY_EXTENSION: LazyLock<FxHashMap<&str, Language>> = LazyLock::new(|| {
            let of_each = Language::ALL.iter().map(|&it| {
                it.descriptor()
                    .extensions
                    .iter()
                    .map(move |&extension| (extension, it))
            });
            of_each.flatten().collect()
        });
        BY_EXTENSION.get(path.rsplit_once('.')?.1).copied()
    }

    pub fn may_hold_tests(self, path: &str, source: &str) -> bool {
        match self.descriptor().test_files {
            TestFiles::ByPath(is_test_path) => is_test_path(path),
            TestFiles::ByContent(has_test_marker) => has_test_marker(source),
        }
    }

    /// Whether [`Self::may_hold_tests`] looks at the source, and not at the path.
    pub fn finds_tests_by_content(self) -> bool {
        matches!(self.descriptor().test_files, TestFiles::ByContent(_))
    }

    pub fn line_comment(self) -> &'static str {
        self.descriptor().line_comment
    }

    pub fn family(self) -> &'static str {
        self.descriptor().family
    }

    /// Whether macros, or gaps in the grammar, can hide a definition from the outline.
    pub fn may_hide_definitions(self) -> bool {
        matches!(self, Self::Cpp | Self::Kotlin | Self::Swift)
    }

    pub fn is_javascript(self) -> bool {
        self.family() == Self::JavaScript.family()
    }

    pub fn naming(self) -> &'static Naming {
        &self.descriptor().naming
    }
}
