//! What the output of a script says about the tests that it started.

use crate::text::pattern;

/// Whether the output has a test runner's summary, and no summary in it counts a test that passed.
pub fn shows_that_no_test_ran(output: &str) -> bool {
    let plain = console::strip_ansi_codes(output);
    let mut has_summary = false;
    // unittest gives the total on one line, and the number skipped on a later one.
    let mut announced = None;
    for line in plain.lines() {
        let line = without_prefix(line);
        let passed = if let Some(total) = number(line, pattern!(r"^Ran (\d+) tests? in ")) {
            announced = Some(total);
            (total == 0).then_some(false)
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

/// Whether an iteration of nextest's stress run failed. It exits 0 if the last one passes.
pub fn shows_a_failed_iteration(output: &str) -> bool {
    let failure = pattern!(
        r"(?x) (stress\ run\ iterations?|iteration\ [0-9/]+:.*\ tests?\ run):
            .*\b[1-9]\d*\ (failed|exec\ failed|timed\ out)
        | ^\s*(FAIL|TIMEOUT|ABORT|SIG[A-Z]+)\ \[[^\]]*s\]\ \[[\ 0-9/]+\]"
    );
    let plain = console::strip_ansi_codes(output);
    plain.lines().any(|it| failure.is_match(without_prefix(it)))
}

/// A line without the package that turbo, pnpm, yarn or Compose puts before it.
fn without_prefix(line: &str) -> &str {
    let prefix = pattern!(
        r"(?x) ^ ( [@\w./-]+ [:\ ] test[\w:-]* : | \[ [@a-z][\w./-]* \] :? | [\w.-]+ \ + \| ) \x20"
    );
    prefix.find(line).map_or(line, |found| &line[found.end()..])
}

/// Whether a runner, or the package manager that should start it, says that there was nothing to run.
pub fn says_nothing_was_found(line: &str) -> bool {
    let nothing = pattern!(
        r"(?x)
        # pnpm, npm, yarn, Bun, Lerna, turbo and Nx
          No\ projects\ (matched\ the\ filters|found\ in) | None\ of\ the\ (selected\ )?packages\ has
        | No\ workspaces\ found | Missing\ script: | Couldn't\ find\ a\ script\ named
        | No\ packages\ (matched\ the\ filter|found\ with\ the\ lifecycle) | no\ test\ specified
        | No\ tasks\ were\ (executed|run) | Tasks:\ +0\ successful,\ 0\ total
        # Most runners: Vitest, Jest, Mocha, Playwright, CTest, PHPUnit, Maven, Gradle, nextest, Go
        | \b[Nn]o\ tests?\ ((files?|suites?|modules|cases)\ )?(were\ )?
            (found|to\ run|executed|ran\b|run\b|matched|matching)
        | \[no\ test\ files\] | matched\ no\ packages | ^no\ packages\ to\ test
        | ^\s*Tests\ +no\ tests | ^Tests:\ +0\ total | ^NO\ TESTS\ RAN | \bcollected\ 0\ items
        | \]\ Tests\ are\ skipped\. | Task\ \S*:\w*[tT]est\ (NO-SOURCE|SKIPPED)
        # .NET, Swift, RSpec, Cucumber, behave, GoogleTest and TAP
        | No\ test\ (is\ available\ in|matches\ the\ given) | Zero\ tests\ ran
        | No\ matching\ test\ cases | Executed\ 0\ tests | Test\ run\ with\ 0\ tests
        | No\ examples\ found | All\ examples\ were\ filtered\ out | ^0\ scenarios
        | Running\ 0\ tests\ from | ^1\.\.0\b"
    );
    nothing.is_match(line)
}

/// Whether a line shows a pass from a runner that gives no count of them.
pub fn shows_a_pass(line: &str) -> bool {
    let pass = pattern!(
        r"(?x) ^\s*---\ PASS:\  | ^\s*ok\ \d+\x20 | ^ok\s+\S+\s+(\(cached\)|[0-9.]+s)
        | Task\ \S*:\w*[tT]est(\ UP-TO-DATE|\ FROM-CACHE)?\s*$ | %\ tests\ passed,.*out\ of\ [1-9]
        | \[\ +PASSED\ +\]\ [1-9] | ^All\ tests\ passed\ \( | ^\ *[1-9]\d*\ pass$
        | Executed\ [1-9]\d*\ tests?,\ with\ 0\ fail | Test\ run\ with\ [1-9].*\ passed
        | succeeded:\ [1-9]"
    );
    pass.is_match(line)
}

/// `None` for a line that says nothing of how tests ended.
fn has_a_pass(line: &str) -> Option<bool> {
    // nextest calls an iteration passed even if it ran no test.
    if line.contains(" stress run iteration") {
        return None;
    }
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
    let one_skipped =
        pattern!(r"(?i)^\s*--- SKIP: |^\s*ok \d+ .*# skip|\[no tests to run\]|^ *0 pass$");
    let only_skipped = pattern!(
        r"(?x) \d+\ (?:skipped|deselected).*\ in\ [0-9.]+s
            | ^\s*Tests:?\ +\d+\ (?:skipped|todo) | ^\ +\d+\ skipped$"
    );
    if one_skipped.is_match(line) || only_skipped.is_match(line) {
        return Some(false);
    }
    if shows_a_pass(line) {
        return Some(true);
    }
    says_nothing_was_found(line).then_some(false)
}

fn skipped(line: &str) -> u64 {
    let count = pattern!(r"(?i)skipped[=:] ?(\d+)|(\d+) (?:skipped|skips|pending)");
    number(line, count).unwrap_or(0)
}

/// The first group of `pattern` that matches.
fn number(line: &str, pattern: &regex::Regex) -> Option<u64> {
    let groups = pattern.captures(line)?;
    let first = groups.iter().skip(1).flatten().next()?;
    first.as_str().parse().ok()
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

    // EC-PROVE-5
    #[test]
    fn finding_nothing_counts_unless_another_part_of_the_script_passed() {
        let nothing = [
            r#"No projects matched the filters in "/repo""#,
            r#"None of the selected packages has a "test" script"#,
            "npm error No workspaces found:",
            r#"Usage Error: Couldn't find a script named "test"."#,
            " WARNING  No tasks were executed as part of this run.",
            "web:test: No test files found, exiting with code 0",
            "packages/web test:       Tests  2 skipped (2)",
            "No tests found, exiting with code 0",
            r#"Warning: No test files found: "test""#,
            "collected 0 items",
            "Ran 0 tests in 0.000s\n\nNO TESTS RAN",
            "?   \texample.test/app\t[no test files]",
            "ok  \texample.test/app\t0.002s [no tests to run]",
            r#"go: warning: "./..." matched no packages"#,
            "     Summary [   0.000s] 0 tests run: 0 passed, 3 skipped",
            "iteration 1/1: 0 tests run: 0 passed\nSummary [0s] 1/1 stress run iterations: 1 passed",
            "[INFO] No tests to run.",
            "[INFO] Tests are skipped.",
            "> Task :app:test NO-SOURCE",
            "No test matches the given testcase filter `Name=Gone` in /a/b.dll",
            "No tests were found!!!",
            "No examples found.",
            "No tests executed!",
            "0 scenarios\n0 steps",
            "1..0",
        ];
        let passes = [
            "ok  \texample.test/app/up\t0.002s",
            "ok  \texample.test/app/up\t(cached)",
            "> Task :core:test",
            "api:test: # pass 2",
            "100% tests passed, 0 tests failed out of 3",
            "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0",
        ];
        for line in nothing {
            assert!(shows_that_no_test_ran(line), "{line}");
            for pass in passes {
                assert!(
                    !shows_that_no_test_ran(&format!("{line}\n{pass}")),
                    "{pass}"
                );
            }
        }
    }
}
