//! Gets the outcome of each test from a JavaScript runner. Jest writes JSON, and the others JUnit.

use std::path::Path;

use serde::Deserialize;

use crate::proof::junit::{Case, Outcome};
use crate::proof::runner::Finished;
use crate::repo::paths;

pub fn ask_vitest(words: &mut Vec<String>, report: &Path) {
    words.extend([
        "--run".to_owned(),
        "--reporter=default".to_owned(),
        "--reporter=junit".to_owned(),
        format!("--outputFile.junit={}", report.display()),
    ]);
}

pub fn ask_jest(words: &mut Vec<String>, report: &Path) {
    words.push("--json".to_owned());
    words.push(format!("--outputFile={}", report.display()));
}

/// Node's options must come before the files, and each reporter needs a destination.
pub fn ask_node(words: &mut Vec<String>, report: &Path) {
    words.retain(|word| !word.starts_with("--test-reporter="));
    let reporters = [
        "--test-reporter=spec".to_owned(),
        "--test-reporter-destination=stdout".to_owned(),
        "--test-reporter=junit".to_owned(),
        format!("--test-reporter-destination={}", report.display()),
    ];
    words.splice(..0, reporters);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestFile>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestFile {
    /// The file's absolute path.
    name: String,
    assertion_results: Vec<JestTest>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestTest {
    full_name: String,
    status: String,
}

/// There is no report if Jest stopped before it ran any test.
pub fn read_jest(finished: &Finished) -> Vec<Case> {
    let bytes = std::fs::read(finished.report).unwrap_or_default();
    let report: JestReport = serde_json::from_slice(&bytes).unwrap_or_default();
    let mut cases = Vec::new();
    for file in report.test_results {
        let path = Path::new(&file.name);
        let owner = paths::with_slashes(path.strip_prefix(finished.folder).unwrap_or(path));
        for test in file.assertion_results {
            let outcome = match test.status.as_str() {
                "passed" => Outcome::Passed,
                "failed" => Outcome::Failed,
                _ => Outcome::Skipped,
            };
            cases.push(Case::new(owner.clone(), test.full_name, outcome));
        }
    }
    cases
}
