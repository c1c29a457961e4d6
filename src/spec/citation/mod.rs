//! Line references in prose: `a.py:12`, its many other spellings, and what only looks like one.

mod numbers;
mod scanner;
mod spelling;
mod surroundings;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::{Lines, pattern};

pub use spelling::has_known_extension;

/// Below this, a bare number after a file is far likelier a line than a port.
pub const FIRST_USER_PORT: u32 = 1024;

/// A paragraph, list item, table row or comment.
#[derive(Clone, Debug)]
pub struct Prose {
    pub span: Range<usize>,
    /// A continuation such as `:12` takes its file from prose of the same section only.
    pub section: usize,
}

/// One cited line or range.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Citation {
    pub file: FileName,
    /// Whether the file is not written here, but was named earlier.
    pub is_continuation: bool,
    /// For a continuation, the other files named shortly before it, nearest first.
    pub rivals: Vec<(FileName, Naming)>,
    pub lines: Lines,
    pub span: Range<usize>,
    /// Where the numbers stand: twice, in a link that repeats them in its text.
    pub numbers: Vec<NumberSpans>,
    /// The name that the sentence plainly attaches to it.
    pub name: Option<String>,
    /// Other code quoted near it, which may confirm a place but never refutes one.
    pub hints: Vec<String>,
    /// The words around it, with `@` for itself and `§` for other citations.
    pub context: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileName {
    pub path: String,
    pub span: Range<usize>,
    /// The whole code span, where that may be a path with spaces or brackets in it.
    pub wider: Option<String>,
    /// A link's target, which is relative to the document, and where it is written.
    pub link: Option<(String, Range<usize>)>,
    /// Where a link's text repeats the end of its target.
    pub label: Option<Range<usize>>,
}

/// How strong a claim a named file has on the continuations after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Naming {
    /// Cited with a line, or named at the head of what follows. As a rival: the file last named was only an aside.
    Subject,
    Aside,
    /// A word such as `bin/deploy`, which is the file last named if there is such a file.
    Perhaps,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NumberSpans {
    pub start: Range<usize>,
    pub end: Option<Range<usize>>,
}

impl Citation {
    /// What must stay the same for it to be the same citation.
    pub fn identity(&self) -> (&str, Lines) {
        (
            if self.is_continuation {
                ""
            } else {
                &self.file.path
            },
            self.lines,
        )
    }

    /// Its path and numbers, in one standard spelling.
    pub fn token(&self) -> String {
        format!("{}:{}", self.identity().0, self.lines)
    }

    /// Whether it is a citation only if such a file exists, as with `bin/deploy:12` and `example.com:443`.
    pub fn is_doubtful(&self) -> bool {
        self.file.link.is_none() && !has_known_extension(&self.file.path)
    }
}

/// A quick test that no text with a citation fails.
pub fn may_hold_any(text: &str) -> bool {
    pattern!(r"(?-u)[A-Za-z)][:#]~?L?[0-9]|\.[A-Za-z]+[0-9]:[0-9]|[Ll]ines?\s[\s>]*~?[0-9]|[ (]L[0-9]|`:~?L?[0-9]")
        .is_match(text)
}

/// The citations in `prose`, leaving out what lies in `hidden`.
pub fn scan(source: &str, prose: &[Prose], hidden: &[Range<usize>]) -> Vec<Citation> {
    let mut found = Vec::new();
    for section in prose.chunk_by(|a, b| a.section == b.section) {
        if section
            .iter()
            .any(|run| may_hold_any(&source[run.span.clone()]))
        {
            let mut named = Vec::new();
            for run in section {
                let mut in_run = scanner::scan(source, run.span.clone(), hidden, &mut named);
                surroundings::describe(source, &run.span, &mut in_run);
                found.append(&mut in_run);
            }
        }
    }
    found.retain(|citation| !is_port(source, citation));
    found
}

/// Whether a bare high number is "on" something, or is a host's port elsewhere in the same text.
fn is_port(source: &str, citation: &Citation) -> bool {
    if !citation.is_continuation
        || citation.lines.count() > 1
        || citation.lines.start < FIRST_USER_PORT
    {
        return false;
    }
    let number = citation.lines.start.to_string();
    let is_after_a_host = |at: usize| {
        [
            "localhost:",
            ".0.1:",
            ".0.0:",
            "port ",
            "Port ",
            "port `",
            "PORT=",
        ]
        .iter()
        .any(|host| source[..at].ends_with(host))
    };
    source[..citation.span.start]
        .trim_end_matches('`')
        .trim_end()
        .ends_with(" on")
        || source
            .match_indices(&number)
            .any(|(at, _)| is_after_a_host(at))
}

/// The text with the numbers of its citations blanked, so that a repair does not count as an edit.
pub fn mask_numbers(text: &str) -> std::borrow::Cow<'_, str> {
    let cited = pattern!(
        r"(?:\.[A-Za-z]+[0-9]?`?(?:[:#]| \(?lines? | L)|`:|file:)[~L]*[0-9]+(?:(?:[-–,/]|, |/:)L?[0-9]+)*|lines? [0-9]+(?:[-–][0-9]+)? (?:of|in) "
    );
    cited.replace_all(text, |found: &regex::Captures| {
        found[0].replace(|c: char| c.is_ascii_digit(), "")
    })
}
