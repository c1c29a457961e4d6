//! Line references in prose: `a.py:12`, its many other spellings, and what only looks like one.

pub mod continuation;
mod link;
mod numbers;
pub mod path;
mod quotation;
mod scanner;
mod surroundings;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use crate::text::{Lines, pattern};
use continuation::NamedFiles;
use surroundings::Surroundings;

pub use continuation::FIRST_USER_PORT;
pub use path::has_known_extension;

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
    /// For a continuation, the other files that it may mean: those named shortly before it,
    /// nearest first.
    pub rivals: Vec<(FileName, Naming)>,
    pub lines: Lines,
    pub span: Range<usize>,
    /// Where the numbers stand: twice, in a link that repeats them in its text.
    pub numbers: Vec<NumberSpans>,
    /// The name that the sentence plainly attaches to it.
    pub name: Option<String>,
    /// Other code quoted near it, which may confirm a place but never refutes one.
    pub hints: Vec<String>,
    surroundings: Surroundings,
    /// The words around it, with `@` for itself and `§` for other citations.
    pub context: String,
    /// Whether the text only quotes it, as a renumbering or a compiler's message does. It is then
    /// listed, and neither checked nor repaired.
    pub is_quotation: bool,
    /// Whether it is a quotation only because the text dates it, as "At 3f9c2ab" does.
    pub is_only_dated: bool,
    /// Whether it is words such as "line 12", whose file is the one last named.
    pub is_pathless: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileName {
    pub path: String,
    pub span: Range<usize>,
    /// The whole code span, where that may be a path with spaces or brackets in it.
    pub wider: Option<String>,
    /// The path as written, where `path` is only its end or has escapes. It ends where `span` does.
    pub whole: Option<String>,
    /// A link's target, which is relative to the document, and where it is written.
    pub link: Option<(String, Range<usize>)>,
    /// Where a link's text repeats the end of its target.
    pub label: Option<Range<usize>>,
}

/// How strong a claim a named file has on the continuations after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Naming {
    /// Cited with a line, or named at the head of what follows. A rival keeps this only where the
    /// file last named was mentioned in passing, so that the rival may well be the one meant.
    Subject,
    /// Named in the middle of a sentence, with no line.
    Aside,
    /// A word such as `bin/deploy`, which is the file last named if there is such a file.
    Perhaps,
    /// No path, but what qualifies a cited name, as `ledger` does in "`ledger.send` (`:8`)".
    Owner,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NumberSpans {
    pub start: Range<usize>,
    pub end: Option<Range<usize>>,
}

impl Citation {
    /// What must stay the same for it to be the same citation.
    pub fn identity(&self) -> (&str, Lines) {
        if self.is_continuation {
            ("", self.lines)
        } else {
            (&self.file.path, self.lines)
        }
    }

    /// Its path and numbers, in one standard spelling.
    pub fn token(&self) -> String {
        let (path, lines) = self.identity();
        format!("{path}:{lines}")
    }

    /// Whether it is a citation only if such a file exists, as with `bin/deploy:12` and
    /// `example.com:443`.
    pub fn is_doubtful(&self) -> bool {
        let path = self.file.whole.as_ref().unwrap_or(&self.file.path);
        self.file.link.is_none() && !has_known_extension(path)
    }
}

/// A quick test that every text with a citation passes, and most other text fails.
pub fn may_hold_any(text: &str) -> bool {
    static INE: LazyLock<Finder> = LazyLock::new(|| Finder::new("ine"));
    let marks = memchr::memchr3_iter(b':', b'#', b'L', text.as_bytes()).map(|at| at + 1);
    let words = INE.find_iter(text.as_bytes()).map(|at| at + "ine".len());
    marks.chain(words).any(|at| {
        let rest = text[at..].trim_start_matches(['s', ' ', '\t', '\n', '>', '~', '\u{FFFD}']);
        rest.starts_with(|c: char| c.is_ascii_digit())
            && leads_to_a_line(&text[..text.len() - rest.len()])
    })
}

fn leads_to_a_line(before: &str) -> bool {
    let mark = before.strip_suffix('L').unwrap_or(before);
    match mark.strip_suffix('~').unwrap_or(mark).as_bytes() {
        // `a.py:12`, `a.py#L12` and `a.ps1:12`
        [.., b'a'..=b'z' | b'A'..=b'Z' | b')', b':' | b'#']
        | [.., b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9', b':']
        // `:12` and (:12)
        | [.., b'`' | b'(' | b'~' | b' ' | b'\t' | b'\n', b':'] => true,
        _ if mark.len() < before.len() => mark.ends_with([' ', '\t', '\n', '(', '~']),
        _ => {
            let word = before.trim_end_matches([' ', '\t', '\n', '>', '~', '\u{FFFD}']);
            let singular = word.strip_suffix('s').unwrap_or(word);
            word.len() < before.len() && (singular.ends_with("line") || singular.ends_with("Line"))
        }
    }
}

/// The citations in `prose`, leaving out what lies in `hidden`.
pub fn scan(source: &str, prose: &[Prose], hidden: &[Range<usize>]) -> Vec<Citation> {
    let mut citations = Vec::new();
    for section in prose.chunk_by(|a, b| a.section == b.section) {
        // What follows a section's last citation names no file that it could mean.
        let Some(last) = (section.iter()).rposition(|run| may_hold_any(&source[run.span.clone()]))
        else {
            continue;
        };

        // Only such a number needs the files that were named without one.
        let bare_number =
            pattern!(r"(?-u)[`(\s~]:~?L?[0-9]|ines?(\s|(?u:\x{FFFD}))[\s>]*~?[0-9]|L[0-9]");
        let has_bare_number = last == 0
            || bare_number.is_match(&source[section[0].span.start..section[last].span.end]);
        let mut named = NamedFiles::default();
        for run in &section[..=last] {
            if !has_bare_number && !may_hold_any(&source[run.span.clone()]) {
                continue;
            }
            let mut in_run = scanner::scan(source, run.span.clone(), hidden, &mut named);
            describe(source, &run.span, &mut in_run);
            quotation::mark(source, &run.span, &mut in_run);
            citations.append(&mut in_run);
        }
    }
    citations.retain(|citation| !continuation::is_port(source, citation));
    continuation::drop_levels(source, &mut citations);
    quotation::mark_passages(source, prose, &mut citations);
    citations
}

/// Where the texts in one paragraph begin that are spelled as citations. Some may prove to be none.
pub fn starts(paragraph: &str) -> impl Iterator<Item = usize> {
    let mut found = Vec::new();
    if may_hold_any(paragraph) {
        found = scanner::scan(
            paragraph,
            0..paragraph.len(),
            &[],
            &mut NamedFiles::default(),
        );
    }
    found.into_iter().map(|citation| citation.span.start)
}

/// Describes the citations of one run. To the others, a pathless one is plain words: pins are
/// stored under their context, which must not depend on how loose spellings are read.
fn describe(source: &str, run: &Range<usize>, citations: &mut [Citation]) {
    if !citations.iter().any(|citation| citation.is_pathless) {
        return surroundings::describe(source, run, citations);
    }
    let mut firm = citations.to_vec();
    firm.retain(|citation| !citation.is_pathless);
    surroundings::describe(source, run, &mut firm);
    let mut firm = firm.into_iter();
    let mut all = citations.to_vec();
    surroundings::describe(source, run, &mut all);
    for (citation, mut described) in citations.iter_mut().zip(all) {
        if citation.is_pathless {
            described.name = described.name.or(citation.name.take());
            *citation = described;
        } else if let Some(alone) = firm.next() {
            *citation = alone;
        }
    }
}

/// The text without the numbers of its citations, so that a repair does not count as an edit.
pub fn mask_numbers(text: &str) -> Cow<'_, str> {
    let cited = pattern!(concat!(
        // The end of a path, and then a list of numbers.
        r"(?:\.[A-Za-z]+[0-9]?`?(?:[:#]| \(?lines? | L)|`:|file:)",
        r"[~L]*[0-9]+(?:(?:[-–\x{FFFD},/]|, |/:)L?[0-9]+)*",
        // Numbers that come before their path.
        r"|lines? [0-9]+(?:[-–\x{FFFD}][0-9]+)? (?:of|in) ",
    ));
    cited.replace_all(text, without_digits)
}

/// The text without numbers such as `(:108)` and `(lines 8-12)`. This is apart from
/// [`mask_numbers`], on which stored fingerprints and keys depend.
pub fn mask_pathless_numbers(text: &str) -> Cow<'_, str> {
    let cited = pattern!(concat!(
        r"(?:[(\s~]:|(?-u:\b)(?:[Ll]ines?\s+|L[1-9]))~?[0-9]+",
        r"(?:(?:[-–,/]|, | and | to ):?L?[0-9]+)*",
    ));
    cited.replace_all(text, without_digits)
}

fn without_digits(found: &regex::Captures) -> String {
    found[0].replace(|c: char| c.is_ascii_digit(), "")
}
