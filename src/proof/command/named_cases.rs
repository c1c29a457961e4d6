//! The parameters and subtests that a proof command asks for by name, as in `test_db[pg]`.

use regex::{Regex, escape};

use crate::code::naming::share_an_end;
use crate::code::{Cases, Language, Test};
use crate::proof::Invocation;
use crate::proof::selection::expression::{Expression, word_or_bracket};
use crate::text::pattern;
use crate::text::words::{is_one_of, is_word_char};

const LEAVING_OUT: &str = "--deselect --skip -skip --grep-invert --test-skip-pattern";
const BY_TITLE: &str = "-t --testNamePattern -g --grep --test-name-pattern -e --example";

impl Invocation {
    /// For each case of `test` that it names, the pattern of that case's name in results.
    pub fn cases_named(&self, path: &str, test: &Test) -> Vec<Regex> {
        let mut patterns = Vec::new();
        for pair in self.words.windows(2) {
            let (option, value) = match pair[1].split_once('=') {
                Some(both) if pair[1].starts_with('-') => both,
                _ => (pair[0].as_str(), pair[1].as_str()),
            };
            if option == "-k" {
                patterns.extend(by_keyword(value, path, test));
            } else if is_one_of(option, BY_TITLE) {
                patterns.extend(by_title(value, path, test));
            } else if !is_one_of(option, LEAVING_OUT) {
                patterns.extend(after_its_name(value, path, test));
            }
        }
        patterns.iter().flat_map(|it| Regex::new(it)).collect()
    }
}

/// The same for a test that is cited without a command, as in `test_a.py::test_db[pg]`.
pub fn case_cited(code: &str, path: &str, test: &Test) -> Option<Regex> {
    // Prose also has `test_db[…]` and `test_db[*]`, which name no one case.
    if !pattern!(r"^\S+\[\w+([-.]\w+)*\]$").is_match(code) {
        return None;
    }
    Regex::new(&after_its_name(code, path, test)?).ok()
}

/// `test_db[pg]` for pytest, `TestDb/pg` for Go, and `db::case_1` for Cargo.
fn after_its_name(word: &str, path: &str, test: &Test) -> Option<String> {
    let name = test.own_name();
    let (before, after) = word
        .match_indices(name)
        .map(|(at, _)| (&word[..at], &word[at + name.len()..]))
        .find(|(_, after)| {
            ["[", "/", "$/", "::"]
                .iter()
                .any(|it| after.starts_with(it))
        })?;
    if before.ends_with(|it: char| it.is_alphanumeric() || it == '_') {
        return None;
    }
    match Language::of(path)? {
        Language::Python => {
            let fits = |part: &str| {
                share_an_end(part, path) || test.group_names().iter().any(|group| group == part)
            };
            let is_its_own = before.split("::").all(fits) && after.starts_with('[');
            is_its_own.then(|| format!("{}$", escape(after)))
        }
        Language::Go => {
            let subtest = after.trim_start_matches('$').strip_prefix('/')?;
            let mut levels = String::new();
            // Go matches each level by itself, and writes a space as `_`.
            for level in subtest.replace(' ', "_").split('/') {
                let lead = if level.starts_with('^') { "" } else { "[^/]*" };
                let tail = if level.ends_with('$') { "" } else { "[^/]*" };
                levels += &format!("/{lead}(?:{}){tail}", level.trim_matches(['^', '$']));
            }
            Some(format!("{}{levels}$", escape(name)))
        }
        Language::Rust if test.cases != Cases::One => {
            let case = after.strip_prefix("::").filter(|it| !it.is_empty())?;
            case.chars()
                .all(is_word_char)
                .then(|| escape(&format!("{name}::{case}")))
        }
        _ => None,
    }
}

/// The terms of pytest's `-k` that only a parameter has.
fn by_keyword(keywords: &str, path: &str, test: &Test) -> Vec<String> {
    let expression = Expression::parse(keywords, word_or_bracket());
    let (Cases::Known(cases), Some(expression)) = (&test.cases, expression) else {
        return Vec::new();
    };
    let shared = format!("{path} {}", test.name()).to_lowercase();
    let mut patterns = Vec::new();
    for term in expression.wanted_terms() {
        let term = term.to_lowercase();
        let has_term = |id: &str| {
            let name = format!("{}[{id}]", test.own_name());
            name.to_lowercase().contains(&term)
        };
        if !shared.contains(&term) && cases.iter().any(|case| has_term(&case.id)) {
            patterns.push(format!("(?i){}", escape(&term)));
        }
    }
    patterns
}

/// A filter that fills in the blanks of a title such as `connects to %s`.
fn by_title(filter: &str, path: &str, test: &Test) -> Option<String> {
    let template = (Language::of(path)?.naming().title_pattern)(test)?;
    let title = filter.trim_matches(['^', '$']);
    let in_groups = format!("{} {title}", test.group_names().join(" "));
    let is_plain = !title.contains(['\\', '|', '*', '+', '?', '(', '[', '{']);
    let fills_it_in = template.is_match(title) || template.is_match(&in_groups);
    // Runners differ in what they put between a group and a title.
    (is_plain && fills_it_in).then(|| escape(title).replace(' ', "( [>›])? "))
}
