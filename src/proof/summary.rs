//! What the output of a script says about the tests that it started.

use crate::text::pattern;

/// Whether the output has a test runner's summary, and no summary in it counts a test that passed.
pub fn shows_that_no_test_ran(output: &str) -> bool {
    let plain = console::strip_ansi_codes(output);
    let mut has_summary = false;
    // unittest gives the total on one line, and the number skipped on a later one.
    let mut announced = None;
    for line in plain.lines() {
        let passed = if let Some(total) = number(line, pattern!(r"^Ran (\d+) tests? in ")) {
            announced = Some(total);
            None
        } else if line.starts_with("OK")
            && let Some(total) = announced.take()
        {
            Some(total > skipped(line))
        } else {
            has_a_pass(line)
        };
        match passed {
            Some(true) => return false,
            Some(false) => has_summary = true,
            None => {}
        }
    }
    has_summary
}

/// `None` for a line that says nothing of how tests ended.
fn has_a_pass(line: &str) -> Option<bool> {
    // RSpec, Maven, PHPUnit, Minitest and bats count skipped tests in their total.
    let total = pattern!(
        r"(?x) (\d+)\ (?:examples?|tests?),\ \d+\ failures? | Tests\ run:\ (\d+),
            | ^Tests:\ (\d+),\ Assertions | (\d+)\ runs,\ \d+\ assertions"
    );
    if let Some(total) = number(line, total) {
        return Some(total > skipped(line));
    }
    let passed =
        pattern!(r"(\d+) pass(?:ed|ing)\b|^[#ℹ] pass (\d+)|Passed: +(\d+)|^OK \((\d+) test");
    if let Some(passed) = number(line, passed) {
        return Some(passed > 0);
    }
    let one_skipped = pattern!(r"(?i)^\s*--- SKIP: |^\s*ok \d+ .*# skip|\[no tests to run\]");
    let only_skipped = pattern!(
        r"(?x) \d+\ (?:skipped|deselected).*\ in\ [0-9.]+s | no\ tests\ ran\ in
            | ^\s*Tests:?\ +\d+\ (?:skipped|todo) | ^\ +\d+\ skipped$"
    );
    if one_skipped.is_match(line) || only_skipped.is_match(line) {
        return Some(false);
    }
    if pattern!(r"^\s*--- PASS: |^\s*ok \d+ ").is_match(line) {
        return Some(true);
    }
    None
}

fn skipped(line: &str) -> u64 {
    let count = pattern!(r"(?i)skipped[=:] ?(\d+)|(\d+) (?:skipped|skips|pending)");
    number(line, count).unwrap_or(0)
}

/// The first group of `pattern` that matches.
fn number(line: &str, pattern: &regex::Regex) -> Option<u64> {
    let groups = pattern.captures(line)?;
    groups
        .iter()
        .skip(1)
        .flatten()
        .next()?
        .as_str()
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::shows_that_no_test_ran;

    // EC-PROVE-5
    #[test]
    fn a_summary_with_no_pass_is_told_from_one_with_some() {
        let pairs = [
            ("=== 2 skipped in 0.01s ===", "1 passed, 2 skipped in 0.01s"),
            (
                "Ran 2 tests in 0.0s\n\nOK (skipped=2)",
                "Ran 2 tests in 0.0s\n\nOK (skipped=1)",
            ),
            (
                "test result: ok. 0 passed; 0 failed; 1 ignored",
                "test result: ok. 1 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
            ),
            ("--- SKIP: TestA (0s)", "--- SKIP: TestA\n--- PASS: TestB"),
            ("Tests:  2 skipped, 2 total", "Tests:  1 skipped, 1 passed"),
            ("  0 passing (1ms)\n  1 pending", "  10 passing (1ms)"),
            ("ok 1 a # skip later", "ok 1 a # skip later\nok 2 b"),
            ("1 example, 0 failures, 1 pending", "1 example, 0 failures"),
            (
                "Tests run: 2, Failures: 0, Errors: 0, Skipped: 2",
                "Tests run: 2, Failures: 0, Errors: 0, Skipped: 0",
            ),
            ("no tests ran in 0.01s", "Checked 4 files, 2 skipped"),
        ];
        for (hollow, real) in pairs {
            assert!(shows_that_no_test_ran(hollow), "{hollow}");
            assert!(!shows_that_no_test_ran(real), "{real}");
        }
    }
}
