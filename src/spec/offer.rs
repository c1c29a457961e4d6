//! What a criterion or plan item offers as proof: commands, names, pins and mutations.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Page;
use super::page::within;
use crate::text::{lines_in, pattern, span_at};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Offer {
    /// Code that may be a command or a test's name.
    pub snippets: Vec<Snippet>,
    pub pins: Vec<SymbolPin>,
    pub mutations: Vec<Mutation>,
    /// Files whose every test is offered.
    pub files: Vec<Snippet>,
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

/// `path::symbol`, which must exist, or after `Absent:` must not.
#[derive(Debug, Serialize, Deserialize)]
pub struct SymbolPin {
    pub path: String,
    pub symbol: String,
    pub must_exist: bool,
    pub span: Range<usize>,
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
        let source = page.source();
        let is_shown = |offset: usize| span_at(&page.markdown.hidden, offset).is_none();
        let clause = pattern!(r"(?i-u)\b(proven|proved|verified|tested|demonstrated|evidenced)[*_]*\s+(by|via)\b|\b(proof|evidence|verification)[*_]*:")
            .find_iter(&source[span.clone()])
            .map(|found| span.start + found.start())
            .find(|&at| is_shown(at) && span_at(&page.markdown.code, at).is_none());
        let mut offer = Self {
            is_stated: clause.is_some(),
            ..Self::default()
        };
        let (mut previous_end, mut is_absent) = (span.start, false);
        for code in within(&page.markdown.code, span, |code| code.start)
            .iter()
            .filter(|code| is_shown(code.start))
        {
            let between = &source[previous_end..code.start];
            is_absent = pattern!(r"(?i-u)\babsent[*_]*:[*_\s]*$").is_match(between)
                || (is_absent && matches!(between.trim(), "," | "and" | ", and"));
            previous_end = code.end;
            let written = source[code.clone()]
                .trim_matches('`')
                .lines()
                .map(str::trim)
                .collect::<Vec<_>>()
                .join("\n");
            match read_pin(&written) {
                Some((path, symbol)) => offer.pins.push(SymbolPin {
                    path,
                    symbol,
                    must_exist: !is_absent,
                    span: code.clone(),
                }),
                None => offer.snippets.push(Snippet {
                    code: written,
                    span: code.clone(),
                    is_offered: clause.is_some_and(|at| at < code.start),
                }),
            }
        }
        for fence in within(&page.markdown.fences, span, |fence| fence.span.start) {
            match fence.language.as_str() {
                "diff" | "patch" => offer.mutations.extend(read_mutation(&fence.body)),
                "" | "sh" | "bash" | "shell" | "console" | "zsh" => {
                    let head = lines_in(source, fence.span.clone())
                        .nth(1)
                        .map_or(fence.span.clone(), |(at, line)| at..at + line.len());
                    let joined = fence.body.replace("\\\n", " ");
                    let commands = joined
                        .lines()
                        .map(|line| line.trim().trim_start_matches("$ "))
                        .filter(|line| !line.is_empty() && !line.starts_with('#'));
                    offer.snippets.extend(commands.map(|code| Snippet {
                        code: code.to_owned(),
                        span: head.clone(),
                        is_offered: clause.is_some(),
                    }));
                }
                _ => {}
            }
        }
        offer
    }
}

fn read_pin(code: &str) -> Option<(String, String)> {
    let (path, symbol) = code.split_once("::")?;
    let (path, symbol) = (path.replace('\n', ""), symbol.replace('\n', ""));
    let symbol = symbol.split(['(', '[']).next().unwrap_or_default();
    let is_name = !symbol.is_empty()
        && symbol
            .chars()
            .all(|c| c.is_alphanumeric() || "_.:$#".contains(c))
        && !symbol.ends_with(['.', ':']);
    (is_name && !path.contains([' ', '*', '<']) && super::citation::has_known_extension(&path))
        .then(|| (path, symbol.to_owned()))
}

/// A diff that names no file only illustrates, and declares nothing.
fn read_mutation(diff: &str) -> Option<Mutation> {
    let (mut hunks, mut current) = (Vec::new(), None::<Hunk>);
    for line in diff.lines() {
        let header = line
            .strip_prefix("--- ")
            .map(|path| path.split('\t').next().unwrap_or(path).trim());
        if let Some(path) = header.filter(|path| path.contains(['.', '/']) || current.is_none()) {
            hunks.extend(current.replace(Hunk {
                path: path.to_owned(),
                ..Hunk::default()
            }));
        } else if let Some(hunk) = &mut current {
            let rest = line.get(1..).unwrap_or(line).to_owned();
            match line.chars().next() {
                Some('+') if line.starts_with("+++ ") && hunk.old.is_empty() => {}
                Some('@') if line.starts_with("@@") => hunks.push(std::mem::replace(
                    hunk,
                    Hunk {
                        path: hunk.path.clone(),
                        ..Hunk::default()
                    },
                )),
                Some('-') => hunk.old.push(rest),
                Some('+') => hunk.new.push(rest),
                Some(' ') | None => {
                    hunk.old.push(rest.clone());
                    hunk.new.push(rest);
                }
                Some(_) => {}
            }
        }
    }
    hunks.extend(current);
    hunks.retain(|hunk| hunk.old != hunk.new);
    (!hunks.is_empty()).then_some(Mutation { hunks })
}
