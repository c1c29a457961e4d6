//! What a criterion or plan item offers as proof: commands, names, pins and mutations.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Page;
use super::markdown::Fence;
use super::page::within;
use super::required_text::{self, RequiredText};
use super::symbol_pin::{SymbolPin, split_pin};
use super::unwanted::{is_to_be_changed, reads_like_a_test};
use crate::text::{lines_in, pattern, span_at};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Offer {
    /// Code that may be a command or a test's name.
    pub snippets: Vec<Snippet>,
    pub pins: Vec<SymbolPin>,
    pub mutations: Vec<Mutation>,
    /// Files whose every test is offered.
    pub files: Vec<Snippet>,
    pub patterns: Vec<TestPattern>,
    pub texts: Vec<RequiredText>,
    /// What follows each "Proven by", which may begin with other criteria. "Verified by" and the
    /// like are left out, since prose uses them loosely.
    pub proven_by: Vec<Range<usize>>,
    /// Whether it says "proven by" or the like.
    pub is_stated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snippet {
    /// The code, with `\n` where it wrapped onto another line.
    pub code: String,
    pub span: Range<usize>,
    /// Whether it follows "proven by" or the like.
    pub is_offered: bool,
}

/// The name of a test or of a group of tests, in which `*` stands for anything.
#[derive(Debug, Serialize, Deserialize)]
pub struct TestPattern {
    /// The files where it is looked for.
    pub files: Vec<String>,
    pub name: String,
}

/// A change to the source that the criterion's tests must catch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mutation {
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hunk {
    pub path: String,
    pub old: Vec<String>,
    pub new: Vec<String>,
}

impl Offer {
    pub(super) fn read(page: &Page, span: &Range<usize>) -> Self {
        let statement = find_statement(page, span);
        let mut offer = Self {
            is_stated: statement.is_some(),
            texts: required_text::read(page, span),
            ..Self::default()
        };
        offer.add_proven_by(page, span);
        offer.add_code_spans(page, span, statement);
        for fence in within(&page.markdown.fences, span, |fence| fence.span.start) {
            match fence.language.as_str() {
                "diff" | "patch" => {
                    if let Some(mutation) = read_mutation(&fence.body) {
                        offer.mutations.push(mutation);
                    }
                }
                "" | "sh" | "bash" | "shell" | "console" | "zsh" => {
                    offer.add_commands(page.source(), fence);
                }
                _ => {}
            }
        }
        offer
    }

    /// Whether `offset` is in a `Contains:` quotation, which is only text.
    fn is_quoted(&self, offset: usize) -> bool {
        self.texts.iter().any(|text| text.span.contains(&offset))
    }

    fn add_proven_by(&mut self, page: &Page, span: &Range<usize>) {
        let phrase = pattern!(r"(?i-u)\bproven[*_]*\s+by\b[*_]*:?");
        for found in phrase.find_iter(&page.source()[span.clone()]) {
            let at = span.start + found.start();
            let is_code = span_at(&page.markdown.code, at).is_some() || page.is_literal(at);
            if !is_code && !is_hidden(page, at) && !self.is_quoted(at) {
                self.proven_by.push(span.start + found.end()..span.end);
            }
        }
    }

    fn add_code_spans(&mut self, page: &Page, span: &Range<usize>, statement: Option<usize>) {
        let source = page.source();
        let mut previous_end = span.start;
        let mut is_absent = false;
        for code in within(&page.markdown.code, span, |code| code.start) {
            if is_hidden(page, code.start) || self.is_quoted(code.start) {
                continue;
            }
            // `Absent:` holds for the whole list that follows it.
            let between = &source[previous_end..code.start];
            is_absent = pattern!(r"(?i-u)\babsent[*_]*:[*_\s]*$").is_match(between)
                || (is_absent && matches!(between.trim(), "," | "and" | ", and"));
            previous_end = code.end;
            let written = code_inside(&source[code.clone()]);
            let is_offered = statement.is_some_and(|at| at < code.start);
            let is_a_name = !is_absent && !written.contains(' ');
            if is_a_name
                && !is_offered
                && reads_like_a_test(&written)
                && is_to_be_changed(source, span, code)
            {
                continue;
            }
            match split_pin(&written) {
                Some((path, symbol)) => self.pins.push(SymbolPin {
                    path,
                    symbol,
                    must_exist: !is_absent,
                    span: code.clone(),
                }),
                None => self.snippets.push(Snippet {
                    code: written,
                    span: code.clone(),
                    is_offered,
                }),
            }
        }
    }

    /// Adds each command of a shell block. All of them are placed at the block's first line.
    fn add_commands(&mut self, source: &str, fence: &Fence) {
        let first_line = match lines_in(source, fence.span.clone()).nth(1) {
            Some((start, line)) => start..start + line.len(),
            None => fence.span.clone(),
        };
        for line in fence.body.replace("\\\n", " ").lines() {
            let command = line.trim().trim_start_matches("$ ");
            if !command.is_empty() && !command.starts_with('#') {
                self.snippets.push(Snippet {
                    code: command.to_owned(),
                    span: first_line.clone(),
                    is_offered: self.is_stated,
                });
            }
        }
    }
}

fn is_hidden(page: &Page, offset: usize) -> bool {
    span_at(&page.markdown.hidden, offset).is_some()
}

/// Where the text first says "proven by" or the like.
fn find_statement(page: &Page, span: &Range<usize>) -> Option<usize> {
    let statement = pattern!(
        r"(?ix-u)
          \b(proven | proved | verified | tested | demonstrated | evidenced)[*_]* \s+ (by | via)\b
        | \b(proof | evidence | verification)[*_]*:"
    );
    statement
        .find_iter(&page.source()[span.clone()])
        .map(|found| span.start + found.start())
        .find(|&at| !is_hidden(page, at) && span_at(&page.markdown.code, at).is_none())
}

/// A code span without its backticks, or the indentation of the lines that it wraps onto.
fn code_inside(span: &str) -> String {
    let lines: Vec<&str> = span.trim_matches('`').lines().map(str::trim).collect();
    lines.join("\n")
}

/// A diff that names no file only illustrates, and declares nothing.
fn read_mutation(diff: &str) -> Option<Mutation> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for line in diff.lines() {
        // After the first header, `--- x` may also be the removal of a line that begins `-- `.
        if let Some(path) = header_path(line)
            && (hunks.is_empty() || path.contains(['.', '/']))
        {
            hunks.push(Hunk::empty(path));
        } else if let Some(hunk) = hunks.last_mut() {
            if line.starts_with("@@") {
                let next = Hunk::empty(&hunk.path);
                hunks.push(next);
            } else {
                hunk.add_line(line);
            }
        }
    }
    hunks.retain(|hunk| hunk.old != hunk.new);
    if hunks.is_empty() {
        return None;
    }
    Some(Mutation { hunks })
}

/// The path in `--- path`, without the time that may follow it.
fn header_path(line: &str) -> Option<&str> {
    let path = line.strip_prefix("--- ")?.split('\t').next()?;
    Some(path.trim())
}

impl Hunk {
    fn empty(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }

    fn add_line(&mut self, line: &str) {
        let is_header = line.starts_with("+++ ") && self.old.is_empty();
        let text = line.get(1..).unwrap_or(line).to_owned();
        match line.chars().next() {
            Some('-') => self.old.push(text),
            Some('+') if !is_header => self.new.push(text),
            Some(' ') | None => {
                self.old.push(text.clone());
                self.new.push(text);
            }
            Some(_) => {}
        }
    }
}
