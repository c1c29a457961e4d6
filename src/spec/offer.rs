//! What a criterion or plan item offers as proof: commands, names, symbols, mutations and
//! required text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Page;
use super::markdown::Fence;
use super::page::within;
use super::symbol_ref::{EVERY_TEST, SymbolRef, split_symbol_ref};
use crate::text::words::collapse;
use crate::text::{lines_in, pattern};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Offer {
    /// Code that may be a command or a test's name.
    pub snippets: Vec<Snippet>,
    pub symbol_refs: Vec<SymbolRef>,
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
#[derive(Clone, Debug, Serialize, Deserialize)]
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
            texts: required_texts(page, span),
            ..Self::default()
        };
        offer.add_proven_by(page, span);
        offer.add_code_spans(page, span, statement);
        for fence in within(&page.markdown.fences, span, |fence| fence.span.start) {
            match fence.language.as_str() {
                "diff" | "patch" => offer.mutations.extend(read_mutation(&fence.body)),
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
            let is_code = page.is_in_code_span(at) || page.is_literal(at);
            if !is_code && !page.is_hidden(at) && !self.is_quoted(at) {
                self.proven_by.push(span.start + found.end()..span.end);
            }
        }
    }

    fn add_code_spans(&mut self, page: &Page, span: &Range<usize>, statement: Option<usize>) {
        let source = page.source();
        let mut previous_end = span.start;
        let mut is_absent = false;
        for code in within(&page.markdown.code, span, |code| code.start) {
            if page.is_hidden(code.start) || self.is_quoted(code.start) {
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
            match split_symbol_ref(&written) {
                // In other sentences, `src/lib.rs::*` speaks of all that a module exports.
                Some((_, symbol)) if symbol == EVERY_TEST && !is_offered => {}
                Some((path, symbol)) => self.symbol_refs.push(SymbolRef {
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
        .find(|&at| !page.is_hidden(at) && !page.is_in_code_span(at))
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
    (!hunks.is_empty()).then_some(Mutation { hunks })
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

/// ``Contains: `README.md` "three weeks"``: text that a file must hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequiredText {
    pub path: String,
    /// The quoted words, on one line.
    pub text: String,
    /// The quotation, with its file where that stands before it.
    pub span: Range<usize>,
}

fn required_texts(page: &Page, span: &Range<usize>) -> Vec<RequiredText> {
    let source = &page.source()[..span.end];
    let label = pattern!(r"(?i-u)\bcontains[*_]*:[*_]*");
    let mut all: Vec<RequiredText> = Vec::new();
    for found in label.find_iter(&source[span.start..]) {
        let start = span.start + found.start();
        let is_quoted = all.last().is_some_and(|last| start < last.span.end);
        let is_literal =
            page.is_hidden(start) || page.is_in_code_span(start) || page.is_literal(start);
        if !is_quoted && !is_literal {
            all.extend(quotations_at(source, span.start + found.end()));
        }
    }
    all
}

/// Reads `` `a.md` "one", "two" and `b.md` "three" ``. A quotation belongs to the last file named.
fn quotations_at(source: &str, mut at: usize) -> Vec<RequiredText> {
    let entry = pattern!(
        r#"(?x) ^ [\s,;]* (?:and\s+)?
           (?<entry>
             (?: `(?<path>[^`]+)` [\s:]* )?
             (?: "(?<straight>[^"]*)" | [“\x{FFFD}](?<curly>[^”\x{FFFD}]*)[”\x{FFFD}] )
           )"#
    );
    let mut list = Vec::new();
    let mut path = String::new();
    while let Some(found) = entry.captures(&source[at..]) {
        if let Some(written) = found.name("path") {
            path = written.as_str().lines().map(str::trim).collect();
        }
        let quoted = found.name("straight").or(found.name("curly"));
        let text = collapse(quoted.map_or("", |quoted| quoted.as_str()));
        // Every file holds the empty text, so that would prove nothing.
        if path.is_empty() || text.is_empty() {
            break;
        }
        at += found[0].len();
        list.push(RequiredText {
            path: path.clone(),
            text,
            span: at - found["entry"].len()..at,
        });
    }
    list
}

/// A pin of any other name is a promise about the source, which holds whatever the sentence says.
fn reads_like_a_test(name: &str) -> bool {
    !name.contains("::") || name.to_lowercase().contains("test")
}

/// Whether the sentence around a code span, or around the list that it is in, asks to remove or
/// change it. A test of that name is then the criterion's subject, and no proof.
fn is_to_be_changed(source: &str, words: &Range<usize>, code: &Range<usize>) -> bool {
    let before = &source[words.start..code.start];
    let after = &source[code.end..words.end.max(code.end)];
    let verb_before = pattern!(
        r"(?xi) (^|[.;:,—*]\s*|(?-u:\b)(and|to|we)\s+)
          (remove|delete|drop|retire|replace|rewrite|rename|update|amend|invert|flip)[sd]?\s+
          ((the|old|stale|obsolete|existing|legacy|tests?)\s+){0,3}
          (`[^`]+`,?\s+((and|or)\s+)?)* $"
    );
    let verb_after = pattern!(
        r"(?xi) ^ (,?\s+((and|or)\s+)?`[^`]+`)* (\s+\([^()]*\))? (\s+tests?)? \s+
          ( (is|are|was|were|gets?|(has|have)\s+been|(must|will|should)\s+be)\s+ ([a-z]+ly\s+)?
            (removed|deleted|dropped|retired|replaced|rewritten|renamed|updated|amended|changed
            |inverted|flipped|gone)(?-u:\b)
          | no\s+longer\s+(exists?|asserts?|expects?) )"
    );
    verb_before.is_match(before) || verb_after.is_match(after)
}

#[cfg(test)]
mod tests {
    use super::is_to_be_changed;

    fn asks_for_a_change(text: &str) -> bool {
        let start = text.find("`test_a`").expect("the example names it");
        is_to_be_changed(text, &(0..text.len()), &(start..start + "`test_a`".len()))
    }

    #[test]
    fn a_test_that_is_to_go_or_to_change_is_no_proof() {
        for text in [
            "`test_a` is removed.",
            "`test_a` and `test_b` are deliberately rewritten.",
            "Remove the stale `test_b` and `test_a`.",
            "It retries; `test_a` (in the old suite) no longer asserts one try.",
        ] {
            assert!(asks_for_a_change(text), "{text}");
        }
    }

    #[test]
    fn a_test_of_a_removal_is_proof() {
        for text in [
            "`test_a` shows that the row is removed.",
            "The flag is removed, and `test_a` passes.",
            "`test_b` is replaced by `test_a`.",
            "Replace `test_b` with `test_a`.",
        ] {
            assert!(!asks_for_a_change(text), "{text}");
        }
    }
}
