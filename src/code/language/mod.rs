//! The languages whose tests and symbols are read, each by a file of its own.

mod go;
mod java;
mod javascript;
mod python;
mod python_marks;
mod rust;

use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};

use super::builder::{Builder, Next};
use super::judge::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    Rust,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
}

pub(super) struct Reader {
    /// Whether a file of this path and content may hold tests.
    pub may_hold_tests: fn(&str, &str) -> bool,
    /// Records what a node declares.
    pub visit: for<'t> fn(&mut Builder<'t>, Node<'t>) -> Next,
    pub step: for<'t> fn(&Builder<'t>, Node<'t>) -> Step<'t>,
    /// Runs once the whole file has been visited.
    pub finish: fn(&mut Builder),
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "py" => Self::Python,
            "rs" => Self::Rust,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "java" => Self::Java,
            _ => return None,
        })
    }

    pub(super) fn reader(self) -> &'static Reader {
        match self {
            Self::Python => &python::READER,
            Self::Rust => &rust::READER,
            Self::JavaScript | Self::TypeScript | Self::Tsx => &javascript::READER,
            Self::Go => &go::READER,
            Self::Java => &java::READER,
        }
    }

    pub fn may_hold_tests(self, path: &str, source: &str) -> bool {
        (self.reader().may_hold_tests)(path, source)
    }

    pub fn is_javascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    pub(super) fn parse(self, source: &str) -> Option<Tree> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        let grammar = match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
        };
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&grammar.into()).ok()?;
            parser.parse(source, None)
        })
    }
}

fn is_in_test_folder(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| {
        matches!(
            folder,
            "test" | "tests" | "__tests__" | "testing" | "spec" | "e2e"
        )
    })
}

/// Whether an import comes from other test code, and not from the code under test.
fn is_test_support(module: &str) -> bool {
    crate::text::pattern!(
        "(?i)(^|[^a-z])(tests?|testing|conftest|helpers?|harness|support|fixtures?|test_?utils?)([^a-z]|$)"
    )
    .is_match(module)
}
