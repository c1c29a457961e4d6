//! The outcome of each test, from what `go test -v` prints.

use crate::proof::junit::{Case, Outcome};
use crate::proof::runner::Finished;
use crate::text::pattern;

pub fn read_report(finished: &Finished) -> Vec<Case> {
    let printed = read_cases(finished.output);
    let mut cases = printed.clone();
    for case in &mut cases {
        // Go says that a test passed even if all its subtests were skipped.
        if case.outcome == Outcome::Passed && has_only_skipped_subtests(case, &printed) {
            case.outcome = Outcome::Skipped;
        }
    }
    cases
}

fn read_cases(output: &str) -> Vec<Case> {
    let test_or_package = pattern!(
        r"(?mx) ---\ (?<verdict>PASS|FAIL|SKIP):\ (?<test>[^\ \n]+)\ \(
            | ^(?:ok|FAIL)\ *\t (?<package>[^\s]+) (?<remark>.*)"
    );
    let mut cases = Vec::new();
    // A package's name is printed after its tests, so they wait here for it.
    let mut pending = Vec::new();
    for line in test_or_package.captures_iter(output) {
        if let Some(verdict) = line.name("verdict") {
            let outcome = match verdict.as_str() {
                "PASS" => Outcome::Passed,
                "SKIP" => Outcome::Skipped,
                _ => Outcome::Failed,
            };
            pending.push(Case::new(String::new(), line["test"].to_owned(), outcome));
        } else if line["remark"].contains("[no tests to run]") {
            // A test whose subtests were all filtered out is printed as passed.
            pending.clear();
        } else {
            for case in &mut pending {
                case.owner = line["package"].to_owned();
            }
            cases.append(&mut pending);
        }
    }
    cases.append(&mut pending);
    cases
}

fn has_only_skipped_subtests(parent: &Case, cases: &[Case]) -> bool {
    let prefix = format!("{}/", parent.name);
    let subtests = cases
        .iter()
        .filter(|case| case.owner == parent.owner && case.name.starts_with(&prefix));
    subtests.map(|case| case.outcome).max() == Some(Outcome::Skipped)
}
