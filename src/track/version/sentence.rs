//! Asks a citation's sentence whether some lines are the ones that it speaks of. History can only
//! follow a number, and a number that was wrong when written is followed to the wrong code.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::evidence::{self, Reason, quoted};
use super::names::{self, Fit};
use crate::config::Scope;
use crate::spec::Citation;
use crate::text::words::{has_word, is_word_char};
use crate::text::{STDIN, Text, indent_of};
use crate::track::content::Snippet;

/// A plain word that a file has more often than this points to no line.
const MAX_REPEATS: usize = 3;
/// Citations are taken to share a sentence if they are within this many bytes.
const SENTENCE_BYTES: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// Code that it quotes is on the lines.
    Confirms,
    /// It quotes nothing that the file has, or what it quotes is only around the lines.
    Silent,
    /// None of what it quotes is on the lines, and this is elsewhere in the file.
    Contradicts(String),
}

pub struct Sentence<'c> {
    citation: &'c Citation,
    /// The code that is quoted between this citation and the next on each side, its name first.
    own: Vec<&'c str>,
    /// All the code that its claim quotes, past other citations too.
    shared: Vec<String>,
    claim: &'c str,
}

impl<'c> Sentence<'c> {
    pub fn of(doc: &str, text: &'c Text, citation: &'c Citation) -> Self {
        let own = citation.name.iter().chain(&citation.hints);
        let own = own.chain(&citation.clues().terms).map(String::as_str);
        let claim = citation.claim(text.as_str());
        // Around a comment in a source file there is code, which nobody quoted.
        let mut shared = Vec::new();
        if Scope::is_markdown(doc) || doc == STDIN {
            shared = Citation::code_in(claim);
        }
        shared.retain(|code| may_point_to_a_line(code));
        Self {
            citation,
            own: own.filter(|code| may_point_to_a_line(code)).collect(),
            shared,
            claim,
        }
    }

    fn all(&self) -> impl Iterator<Item = &str> {
        let shared = self.shared.iter().map(String::as_str);
        self.own.iter().copied().chain(shared)
    }

    pub fn confirms(&self, cited: &Snippet) -> bool {
        let is_there = |code| names::is_on(&cited.version, &cited.lines, code);
        self.all()
            .any(|code| is_there(code) && self.is_telling(code, cited))
            || quoted::fence(self.citation, cited).is_some()
    }

    /// `written` is the citation as it was first written, among its `companions`.
    pub fn ask(&self, cited: &Snippet, written: &Citation, companions: &[Citation]) -> Answer {
        if self.confirms(cited) {
            return Answer::Confirms;
        }
        let shape = evidence::shape::extent(cited);
        if shape.is_some_and(|reading| reading.reason == Reason::WholeBlock)
            || self.all().any(|code| self.is_tied_to(cited, code))
        {
            return Answer::Silent;
        }
        let siblings = in_same_sentence(written, companions);
        let is_of_a_sibling = |code: &str| {
            let mut lines = siblings.iter().map(|other| other.lines.indices());
            lines.any(|lines| names::is_on(&cited.version, &lines, code))
        };
        let source = cited.version.text.as_str();
        let is_astray = |code: &&str| {
            !self.is_qualifier(code) && has_word(source, code) && self.is_telling(code, cited)
        };
        let mut astray: Vec<&str> = self.own.iter().copied().filter(is_astray).collect();
        if self.own.is_empty() {
            astray = self.all().filter(is_astray).collect();
        }
        // In "`send` (`a.py:3,9`)" the name need be at only one of the two.
        if astray.iter().any(|code| is_of_a_sibling(code)) {
            return Answer::Silent;
        }
        let is_unique = |code: &&&str| cited.version.occurrences(code) == 1;
        match astray.iter().find(is_unique).or(astray.first()) {
            Some(code) => Answer::Contradicts((*code).to_owned()),
            None => Answer::Silent,
        }
    }

    /// Whether finding the code on some lines is more than chance.
    fn is_telling(&self, code: &str, cited: &Snippet) -> bool {
        let is_plain_word = code.chars().all(|c| c.is_ascii_lowercase());
        !is_plain_word
            || self.citation.name.as_deref() == Some(code)
            || cited.version.occurrences(code) <= MAX_REPEATS
    }

    /// As `Client` is in `Client.send`. To be somewhere in that class is not to be at `send`.
    fn is_qualifier(&self, code: &str) -> bool {
        self.claim.match_indices(code).any(|(start, _)| {
            let after = &self.claim[start + code.len()..];
            let rest = after.strip_prefix('.').or(after.strip_prefix("::"));
            rest.is_some_and(|rest| rest.starts_with(is_word_char))
        })
    }

    /// Whether the code is on the lines, names a block around them, or is in one that they open.
    fn is_tied_to(&self, cited: &Snippet, code: &str) -> bool {
        let (version, lines) = (&cited.version, &cited.lines);
        if self.is_qualifier(code) {
            return false;
        }
        match names::fit_nearby(version, lines, code) {
            Some(Fit::Around) => {
                names::encloses(version, lines.start, code) || !is_one_entry_of_many(cited)
            }
            Some(_) => true,
            None => {
                names::is_on(version, &block_opened_by(cited), code)
                    || (code.contains(['_', '-']) && quoted::is_part_of_a_name(code, cited.text()))
            }
        }
    }
}

/// A sentence quotes `true` or `^2.1.0` as a value, which many lines may have.
fn may_point_to_a_line(code: &str) -> bool {
    code.contains(char::is_alphabetic) && !quoted::is_literal(code)
}

/// The first cited line of code with all that is indented under it.
fn block_opened_by(cited: &Snippet) -> Range<usize> {
    let version = &cited.version;
    let first = names::first_code_line(version, &cited.lines);
    let depth = indent_of(version.line(first));
    let is_inside = |&index: &usize| {
        let line = version.line(index);
        // `) -> Result:` goes on with the header.
        version.is_blank(index) || indent_of(line) > depth || line.trim_start().starts_with(") ")
    };
    let below = (first + 1..version.length()).take_while(is_inside);
    first..first + 1 + below.count()
}

/// Whether it is one whole item of a list or a table of keys, where the next line is another thing.
fn is_one_entry_of_many(cited: &Snippet) -> bool {
    let line = cited.version.line(cited.lines.start);
    let next = cited.version.line(cited.lines.end);
    let is_entry = line.trim_end().ends_with(',') || line.trim_start().starts_with('"');
    cited.lines.len() == 1 && is_entry && line.contains(':') && indent_of(next) <= indent_of(line)
}

/// The other citations of the same file that stand close to this one.
fn in_same_sentence<'c>(citation: &Citation, all: &'c [Citation]) -> Vec<&'c Citation> {
    let start = citation.span.start;
    let first = all.partition_point(|other| other.span.end + SENTENCE_BYTES < start);
    all[first..]
        .iter()
        .take_while(|other| other.span.start <= start + SENTENCE_BYTES)
        .filter(|other| other.file.path == citation.file.path && other.lines != citation.lines)
        // Only another citation of its own paragraph or item leaves a `§` among its words.
        .filter(|other| other.context.contains('§') && citation.context.contains('§'))
        .collect()
}
