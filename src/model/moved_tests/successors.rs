//! Tells which of today's tests an earlier one has become, by its body.

use std::collections::BTreeSet;

use super::is_in;
use crate::code::Language;
use crate::proof::{FoundTest, Suite};

/// A test that kept its name may have been edited as it moved.
const LEAST_PERCENT_FOR_A_MOVE: usize = 50;
/// With another name, only the body tells that it is the same test.
const LEAST_PERCENT_FOR_A_RENAME: usize = 75;
/// A shorter body, with its first line, is like that of many tests.
const LEAST_LINES_TO_TELL: usize = 3;

pub struct Move {
    pub old: FoundTest,
    pub new: FoundTest,
}

/// A move for each lost test that has exactly one successor among the tests that are new.
pub(super) fn find(then: &Suite, today: &Suite, lost: &[&FoundTest]) -> Vec<Move> {
    let family = Language::of(&lost[0].path).map(Language::family);
    let mut newcomers = Vec::new();
    for found in tests_in_changed_files(today, then, "") {
        if Language::of(&found.path).map(Language::family) == family && !is_in(then, &found) {
            newcomers.push((body(today, &found), found));
        }
    }
    let mut moves = Vec::new();
    for &old in lost {
        let old_body = body(then, old);
        let mut namesakes = Vec::new();
        let mut renamed = Vec::new();
        for (new_body, new) in &newcomers {
            let longer = old_body.len().max(new_body.len()).max(1);
            let percent = 100 * old_body.intersection(new_body).count() / longer;
            if new.test.own_name() == old.test.own_name() {
                if percent >= LEAST_PERCENT_FOR_A_MOVE {
                    namesakes.push(new);
                }
            } else if percent >= LEAST_PERCENT_FOR_A_RENAME
                && (old_body.len() >= LEAST_LINES_TO_TELL || new.path == old.path)
            {
                renamed.push(new);
            }
        }
        if let ([new], _) | ([], [new]) = (&namesakes[..], &renamed[..]) {
            moves.push(Move {
                old: old.clone(),
                new: (*new).clone(),
            });
        }
    }
    moves
}

/// The tests of `suite` in the files that hold `word` and are not the same in `other`.
pub(super) fn tests_in_changed_files(suite: &Suite, other: &Suite, word: &str) -> Vec<FoundTest> {
    let mut tests = Vec::new();
    for path in suite.snapshot.files.all() {
        let Some(language) = Language::of(path) else {
            continue;
        };
        if !language.finds_tests_by_content() && !language.may_hold_tests(path, "") {
            continue;
        }
        let is_same = match (suite.snapshot.blob(path), other.snapshot.blob(path)) {
            (Some(blob), _) => other.snapshot.holds(path, blob),
            (None, Some(blob)) => suite.snapshot.holds(path, blob),
            (None, None) => false,
        };
        if is_same {
            continue;
        }
        if let Ok(text) = suite.snapshot.text(path)
            && text.as_str().contains(word)
            && language.may_hold_tests(path, text.as_str())
        {
            for test in &suite.outline(path).tests {
                tests.push(FoundTest {
                    path: path.clone(),
                    test: test.clone(),
                });
            }
        }
    }
    tests
}

/// The lines of a test that say something, with its own name left out.
fn body(suite: &Suite, found: &FoundTest) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let Ok(text) = suite.snapshot.text(&found.path) else {
        return lines;
    };
    let source = text.as_str().get(found.test.span.clone());
    for line in source.unwrap_or_default().lines() {
        if line.contains(char::is_alphanumeric) {
            lines.insert(line.trim().replace(found.test.own_name(), ""));
        }
    }
    lines
}
