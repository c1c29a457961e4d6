//! For a criterion about a document: the line of that document which best fits its words.

use std::collections::BTreeSet;
use std::sync::Arc;

use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Scope;
use crate::model::Criterion;
use crate::repo::{FileIndex, Memo, paths};
use crate::text::{pattern, words};

/// A line that shares fewer words with the criterion is chance.
const LEAST_SHARED_WORDS: usize = 2;
/// A shorter quotation could be in the document for any reason.
const LEAST_QUOTED_WORDS: usize = 3;
const MOST_QUOTED_WORDS: usize = 10;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Passage {
    pub path: String,
    pub line: u32,
    /// Some words of the line, fit to stand between double quotes after `Contains:`.
    pub quote: String,
}

/// The telling words of each line, by document. Many criteria are about the same few.
pub type LineWords = Memo<String, Arc<[BTreeSet<String>]>>;

pub fn find(criterion: Criterion, line_words: &LineWords) -> Option<Passage> {
    let snapshot = &criterion.model.snapshot;
    let claim = &criterion.written().text;
    // The name of the document is no part of what it must say.
    let wanted = telling_words(&document_names().replace_all(claim, " "));
    let mut best = None;
    let mut best_score = LEAST_SHARED_WORDS - 1;
    for path in named_documents(claim, &snapshot.files) {
        let Ok(text) = snapshot.text(path) else {
            continue;
        };
        if path == criterion.document().path() {
            continue;
        }
        let lines = line_words.get(path.to_owned(), || {
            let numbers = 1..=text.line_count();
            numbers.map(|line| telling_words(text.line(line))).collect()
        });
        for (line, words) in (1..).zip(lines.iter()) {
            let shared: Vec<&String> = words.intersection(&wanted).collect();
            // A version number finds a changelog's entry on its own.
            let has_version = shared.iter().any(|word| word.contains('.'));
            let is_entry = has_version && text.line(line).starts_with('#');
            let mut score = shared.len();
            if is_entry {
                score += wanted.len() + LEAST_SHARED_WORDS;
            }
            if score <= best_score {
                continue;
            }
            let quote = best_quote(text.line(line), &wanted);
            let quoted = telling_words(&quote).intersection(&wanted).count();
            if quoted >= if is_entry { 1 } else { LEAST_SHARED_WORDS } {
                best_score = score;
                best = Some(Passage {
                    path: path.to_owned(),
                    line,
                    quote,
                });
            }
        }
    }
    best
}

/// The documents that a criterion names by path or as `README`. If it names none, the README.
pub fn named_documents<'f>(claim: &str, files: &'f FileIndex) -> Vec<&'f str> {
    let mut named = Vec::new();
    for found in document_names().find_iter(claim) {
        let name = found.as_str();
        if let [path] = files.matching(name)[..] {
            named.push(path);
        } else if name.eq_ignore_ascii_case("release notes") {
            named.extend(at_the_root("CHANGELOG", files));
        } else {
            named.extend(at_the_root(name, files));
        }
    }
    if named.is_empty() {
        named = at_the_root("README", files);
    }
    named
}

fn document_names() -> &'static Regex {
    pattern!(r"[\w./-]+\.(?:md|rst|adoc)\b|\b[A-Z]{6,}\b|(?i:changelog|release notes)")
}

fn at_the_root<'f>(stem: &str, files: &'f FileIndex) -> Vec<&'f str> {
    let mut found: Vec<&str> = files.all().iter().map(String::as_str).collect();
    found.retain(|path| !path.contains('/') && Scope::is_markdown(path));
    found.retain(|path| paths::stem(path).eq_ignore_ascii_case(stem));
    found
}

/// Versions, and words of four letters or more, cut short so that their endings do not matter.
fn telling_words(text: &str) -> BTreeSet<String> {
    const FILLER: &str = "that this with from when must shall their there which into have does \
                          docume readme change docs explai descri mentio record clearl";
    let mut found = BTreeSet::new();
    for word in pattern!(r"[0-9]+(?:\.[0-9]+)+|\w{4,}").find_iter(text) {
        let word = word.as_str().to_lowercase();
        let stem = if word.contains('.') {
            word
        } else {
            word.chars().take(6).collect()
        };
        if !words::is_one_of(&stem, FILLER) {
            found.insert(stem);
        }
    }
    found
}

/// The run of words in a line that shares most with the criterion and has no quotation mark.
fn best_quote(line: &str, wanted: &BTreeSet<String>) -> String {
    let mut best = String::new();
    let mut best_score = 0;
    for piece in line
        .trim_start_matches(['#', '-', '*', '>', ' '])
        .split(['"', '`', '|', '“', '”'])
    {
        let all: Vec<&str> = piece.split_whitespace().collect();
        for run in all.windows(all.len().clamp(LEAST_QUOTED_WORDS, MOST_QUOTED_WORDS)) {
            let quote = run.join(" ");
            let score = telling_words(&quote).intersection(wanted).count();
            if score > best_score {
                best_score = score;
                best = quote;
            }
        }
    }
    best
}
