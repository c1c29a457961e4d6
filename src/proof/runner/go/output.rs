//! What a run of `go test -v` leaves: the outcome of each test, stacks, and a coverage profile.

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{NamePattern, OPTIONS, import_path};
use crate::proof::coverage::{Coverage, Measurement, Tool};
use crate::proof::results::junit::{Case, Outcome};
use crate::proof::runner::Finished;
use crate::proof::runner::biting::{Biting, Stack};
use crate::proof::runner::builder::nearest_with;
use crate::proof::runner::options::Arguments;
use crate::repo::paths;
use crate::text::pattern;

pub fn read_report(finished: &Finished) -> Vec<Case> {
    let printed = read_cases(finished.output);
    let arguments = Arguments::read(finished.arguments, &OPTIONS);
    let run = arguments.last("-run").unwrap_or_default();
    let wanted = NamePattern::read_alternatives(run).unwrap_or_default();
    let mut cases = printed.clone();
    cases.retain(|case| {
        case.outcome != Outcome::Passed || !lacks_wanted_subtest(case, &printed, &wanted)
    });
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
            let outcome = Outcome::named(verdict.as_str());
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

/// Older versions of Go pass `-run TestLoan/gone` with no warning that nothing matched.
fn lacks_wanted_subtest(parent: &Case, cases: &[Case], wanted: &[NamePattern]) -> bool {
    let test = parent.name.split('/').next().unwrap_or_default();
    let is_named = |level: &&Regex| !level.as_str().is_empty();
    let fitting = wanted.iter().filter(|pattern| pattern.test.is_match(test));
    let depths = fitting.map(|pattern| pattern.subtests.iter().filter(is_named).count());
    let depth = depths.min().unwrap_or(0);
    let is_deep_enough = |case: &Case| case.name.matches('/').count() >= depth;
    let prefix = format!("{}/", parent.name);
    !is_deep_enough(parent)
        && !cases.iter().any(|case| {
            case.owner == parent.owner && case.name.starts_with(&prefix) && is_deep_enough(case)
        })
}

fn has_only_skipped_subtests(parent: &Case, cases: &[Case]) -> bool {
    let prefix = format!("{}/", parent.name);
    let subtests = cases
        .iter()
        .filter(|case| case.owner == parent.owner && case.name.starts_with(&prefix));
    subtests.map(|case| case.outcome).max() == Some(Outcome::Skipped)
}

const PROFILE: &str = "profile";

pub const BITING: Biting = Biting {
    // Vet refuses some mutations that compile, such as a condition that is always true.
    stop_early: |words| drop(words.splice(..0, ["-failfast", "-vet=off"].map(String::from))),
    stacks,
    coverage: Some(&Tool {
        environment: |_| Some(Vec::new()),
        ask,
        read,
        builds_apart: true,
        advice: "run the tests inside their module, with no coverage options of their own",
    }),
};

/// A test that fails by its own check prints no stack.
fn stacks(log: &str) -> Vec<Stack> {
    let Some(panic) = pattern!(r"(?m)^(panic|fatal error): ").find(log) else {
        return Vec::new();
    };
    let frame = pattern!(r"(?m)^\t(.+\.go):([0-9]+)");
    vec![Stack::read(&log[panic.end()..], frame)]
}

fn ask(run: &Measurement, words: &mut Vec<String>) {
    let inside = paths::join(run.folder, "go.mod").unwrap_or_default();
    let module =
        nearest_with(run.suite, &inside, "go.mod").and_then(|it| import_path(run.suite, it));
    let profile = format!("-coverprofile={}", run.reports.join(PROFILE).display());
    let packages = format!("-coverpkg={}/...", module.as_deref().unwrap_or("."));
    words.splice(..0, [profile, packages]);
}

/// The profile names each file by its package's import path.
fn read(run: &Measurement, _log: &str) -> Option<Coverage> {
    let profile = std::fs::read_to_string(run.reports.join(PROFILE)).ok()?;
    let executed = pattern!(r"(?m)^(.+):([0-9]+)\.[0-9]+,([0-9]+)\.[0-9]+ [0-9]+ [1-9]");
    let mut known = FxHashMap::default();
    let mut coverage = Coverage::default();
    for block in executed.captures_iter(&profile) {
        let (_, [file, first, last]) = block.extract();
        let path = known.entry(file).or_insert_with(|| {
            let package = |path| import_path(run.suite, paths::folder(path));
            let mut named = run.suite.snapshot.files.named(paths::name(file));
            named.find(|path| package(path).as_deref() == Some(paths::folder(file)))
        });
        if let Some(path) = path {
            coverage.add(path, first.parse().ok()?..=last.parse().ok()?);
        }
    }
    Some(coverage)
}
