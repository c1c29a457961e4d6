//! A name in a file, written as `path::symbol`.
//!
//! A test's title is no identifier, so it stands in quotes: `a.test.ts::Sync::"retries twice"`.
//! Between quotes, a backslash makes the next character stand for itself.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::citation::has_known_extension;
use crate::text::{pattern, span_at, words};

/// `path::symbol`, which must exist, or after `Absent:` must not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SymbolRef {
    pub path: String,
    pub symbol: String,
    pub must_exist: bool,
    pub span: Range<usize>,
}

/// The symbol that stands for every test of a file.
pub const EVERY_TEST: &str = "*";

/// A symbol that has quotes, or is [`EVERY_TEST`]. It is the whole name of one test or of one group
/// of tests, and means nothing else.
#[derive(Debug, PartialEq, Eq)]
pub struct ExactName {
    /// The groups around it, then itself. A whole file has none.
    pub names: Vec<String>,
    pub namesake: Option<Namesake>,
}

/// Which of a file's tests with one name is meant, written `(2 of 3)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Namesake {
    /// Counted from 1.
    pub number: usize,
    pub total: usize,
}

impl ExactName {
    /// The name of the test that is the `number`th of the `total` with these names.
    pub fn new(names: &[String], number: usize, total: usize) -> Self {
        Self {
            names: names.iter().map(|name| words::collapse(name)).collect(),
            namesake: (total > 1).then_some(Namesake { number, total }),
        }
    }

    pub fn read(symbol: &str) -> Option<Self> {
        if symbol == EVERY_TEST {
            return Some(Self::new(&[], 1, 1));
        }
        if !symbol.contains('"') {
            return None;
        }
        let mut names = Vec::new();
        let mut rest = symbol;
        loop {
            let (name, after) = take_quoted(rest).or_else(|| take_word(rest))?;
            names.push(words::collapse(&name));
            rest = after;
            match rest.strip_prefix("::") {
                Some(next) => rest = next,
                None => break,
            }
        }
        let mut namesake = None;
        if !rest.is_empty() {
            let found = pattern!(r"^\s+\(([0-9]+)\s+of\s+([0-9]+)\)$").captures(rest)?;
            namesake = Some(Namesake {
                number: found[1].parse().ok()?,
                total: found[2].parse().ok()?,
            });
        }
        Some(Self { names, namesake })
    }
}

/// A reference of exactly one test, group or file, which [`split_symbol_ref`] and [`ExactName::read`] read back.
pub fn quoted_symbol_ref(path: &str, name: &ExactName) -> String {
    let mut symbol_ref = if is_plain_path(path) {
        path.to_owned()
    } else {
        quote(path)
    };
    if name.names.is_empty() {
        return format!("{symbol_ref}::{EVERY_TEST}");
    }
    for (index, part) in name.names.iter().enumerate() {
        symbol_ref += "::";
        let is_group = index + 1 < name.names.len();
        if is_group && !part.is_empty() && part.chars().all(words::is_word_char) {
            symbol_ref += part;
        } else {
            symbol_ref += &quote(part);
        }
    }
    if let Some(Namesake { number, total }) = name.namesake {
        symbol_ref += &format!(" ({number} of {total})");
    }
    symbol_ref
}

/// A reference as a code span, between more backticks than it has in a row.
pub fn in_backticks(symbol_ref: &str) -> String {
    let runs = symbol_ref.split(|c| c != '`').map(str::len);
    let backticks = "`".repeat(runs.max().unwrap_or(0) + 1);
    format!("{backticks}{symbol_ref}{backticks}")
}

/// What is in the code span that `text` begins with, and what follows it.
pub fn take_code_span(text: &str) -> Option<(&str, &str)> {
    let inside = text.trim_start_matches('`');
    let backticks = &text[..text.len() - inside.len()];
    if backticks.is_empty() {
        return None;
    }
    let (code, after) = inside.split_once(backticks)?;
    Some((code.trim(), after))
}

/// The code spans that are a `path::symbol` with no quotes, leaving out what lies in `hidden`.
pub fn scan(source: &str, code_spans: &[Range<usize>], hidden: &[Range<usize>]) -> Vec<SymbolRef> {
    let mut symbol_refs = Vec::new();
    for span in code_spans {
        let written = &source[span.clone()];
        if written.contains("::")
            && let Some((code, _)) = take_code_span(written)
            && !code.contains('"')
            && let Some((path, symbol)) = split_symbol_ref(code)
            && symbol != EVERY_TEST
            && span_at(hidden, span.start).is_none()
        {
            symbol_refs.push(SymbolRef {
                path,
                symbol,
                must_exist: true,
                span: span.clone(),
            });
        }
    }
    symbol_refs
}

/// Where the first sentence in `text` is that says "Proven by" and lists nothing but references.
pub fn find_link(text: &str) -> Option<Range<usize>> {
    for (start, opening) in text.match_indices("Proven by ") {
        if let Some(after) = after_symbol_refs(&text[start + opening.len()..]) {
            return Some(start..text.len() - after.len());
        }
    }
    None
}

/// What follows a list of references and its full stop, if `text` begins with those.
fn after_symbol_refs(text: &str) -> Option<&str> {
    let mut rest = text;
    loop {
        let (code, after) = take_code_span(rest.trim_start())?;
        split_symbol_ref(code)?;
        match after.strip_prefix(',') {
            Some(next) => rest = next,
            None => return after.strip_prefix('.'),
        }
    }
}

fn quote(text: &str) -> String {
    // A bar would end a table's cell.
    let escaped = text
        .replace('\\', r"\\")
        .replace('"', r#"\""#)
        .replace('|', r"\|");
    // A title may hold what would read as a citation, or as a pull request to wait for.
    let number = pattern!(r"(\.[A-Za-z]+(?::|#L|,? \(?lines? )|#)([0-9])");
    format!("\"{}\"", number.replace_all(&escaped, r"${1}\${2}"))
}

/// The words between the quotes that `text` begins with, and what follows them.
fn take_quoted(text: &str) -> Option<(String, &str)> {
    let inside = text.strip_prefix('"')?;
    let mut unquoted = String::new();
    let mut characters = inside.chars();
    loop {
        match characters.next()? {
            '"' => return Some((unquoted, characters.as_str())),
            '\\' => unquoted.push(characters.next()?),
            character => unquoted.push(character),
        }
    }
}

fn take_word(text: &str) -> Option<(String, &str)> {
    let rest = text.trim_start_matches(words::is_word_char);
    let word = &text[..text.len() - rest.len()];
    if word.is_empty() {
        return None;
    }
    Some((word.to_owned(), rest))
}

fn is_plain_path(path: &str) -> bool {
    !path.contains([' ', '*', '<', '|', '"', '\\'])
}

/// The path and the symbol of a reference whose symbol is an [`ExactName`].
fn split_quoted_ref(code: &str) -> Option<(String, String)> {
    let code = code.replace('\n', " ");
    let (path, symbol) = match take_quoted(&code) {
        Some((path, rest)) => (path, rest.strip_prefix("::")?),
        None => {
            let (path, symbol) = code.split_once("::")?;
            // With a space, this is a command such as `pytest a.py::"b"`.
            if !is_plain_path(path) {
                return None;
            }
            (path.to_owned(), symbol)
        }
    };
    if !has_known_extension(&path) || ExactName::read(symbol).is_none() {
        return None;
    }
    Some((path, symbol.to_owned()))
}

/// The path and the symbol of `path::symbol`, without any arguments after the symbol.
pub fn split_symbol_ref(code: &str) -> Option<(String, String)> {
    if let Some(symbol_ref) = split_quoted_ref(code) {
        return Some(symbol_ref);
    }
    let (path, symbol) = code.split_once("::")?;
    let path = path.replace('\n', "");
    let symbol = symbol.split(['(', '[']).next()?.replace('\n', "");
    let is_path = !path.contains([' ', '*', '<']) && has_known_extension(&path);
    if !is_path || !(symbol == EVERY_TEST || is_symbol(&symbol)) {
        return None;
    }
    Some((path, symbol))
}

fn is_symbol(text: &str) -> bool {
    !text.is_empty()
        && !text.ends_with(['.', ':'])
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "_.:$#".contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_command_with_a_quoted_name_is_no_symbol_ref() {
        assert_eq!(split_symbol_ref(r#"pytest a.py::"test_b""#), None);
        assert_eq!(split_symbol_ref(r#"a.py::"test_b" -v"#), None);
    }

    proptest! {
        // EC-RECORD-3
        #[test]
        fn any_name_reads_back(
            path in r"[a |]{1,3}\.ts",
            names in prop::collection::vec(r#"[a1 é:#|"`\\().]{0,8}"#, 1..4),
            total in 1..3usize,
        ) {
            let name = ExactName::new(&names, 1, total);
            let (read_path, symbol) = split_symbol_ref(&quoted_symbol_ref(&path, &name)).unwrap();
            assert_eq!(read_path, path);
            assert_eq!(ExactName::read(&symbol), Some(name));
        }
    }
}
