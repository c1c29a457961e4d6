//! What a command asks of the model.

use crate::repo::{ObjectId, paths};
use crate::text::STDIN;

/// What is asked about. It lets the analysis skip work that cannot change the answer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Question {
    /// Source comments are not searched for citations.
    Criteria,
    /// Criteria are not linked to their tests.
    Citations,
    /// A document's evidence is read only if it can bear on the findings that are asked for.
    Findings,
    #[default]
    Everything,
}

impl Question {
    /// That of `check`. To compare with an earlier revision, it must know what was closed since.
    pub fn of_check(has_base: bool) -> Self {
        if has_base {
            Self::Everything
        } else {
            Self::Findings
        }
    }
}

#[derive(Clone, Default)]
pub struct Request {
    pub question: Question,
    /// The files and folders that the user named. They narrow what is shown, not what is known.
    pub named: Vec<String>,
    /// The files that an editor has just changed, if only their findings are wanted. Unlike those
    /// that the user names, they are read like any other.
    pub edited: Vec<String>,
    /// The commits that text on standard input may have been written against; none if unknown.
    pub input_commits: Vec<ObjectId>,
    /// Whether only a `bitten` proof is enough for a criterion to be met.
    pub needs_bitten: bool,
    /// Whether a finding that `fix` repairs is only a warning.
    pub allows_fixable: bool,
}

impl Request {
    /// Whether it is about text on standard input, and so about nothing else.
    pub fn is_about_input(&self) -> bool {
        self.names(STDIN)
    }

    /// The files and folders that are asked about, unless all are.
    pub fn paths(&self) -> Option<&[String]> {
        [&self.named[..], &self.edited]
            .into_iter()
            .find(|paths| !paths.is_empty())
    }

    /// Whether a file is among those asked about.
    pub fn covers(&self, path: &str) -> bool {
        self.paths()
            .is_none_or(|asked| asked.iter().any(|it| paths::is_within(path, it)))
    }

    /// Whether the user named this very file. A frozen file is then checked like any other.
    pub fn names(&self, path: &str) -> bool {
        self.named.iter().any(|named| named == path)
    }
}
