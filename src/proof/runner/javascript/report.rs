//! Gets the outcome of each test from a JavaScript runner. Jest writes JSON, and the others JUnit.

use std::path::Path;

use serde::Deserialize;

use crate::code::naming::NODE_CLASSNAME;
use crate::proof::results::junit::{self, Case, Outcome};
use crate::proof::runner::Finished;
use crate::proof::runner::options::remove_options;
use crate::repo::paths;

/// Node's options must come before the files, and each reporter needs a destination.
pub fn ask_node(words: &mut Vec<String>, report: &str, _folder: &Path) {
    remove_options(words, "--test-reporter --test-reporter-destination");
    let reporters = [
        "--test-reporter=spec".to_owned(),
        "--test-reporter-destination=stdout".to_owned(),
        "--test-reporter=junit".to_owned(),
        format!("--test-reporter-destination={report}"),
    ];
    words.splice(..0, reporters);
}

pub fn read_playwright(finished: &Finished) -> Vec<Case> {
    let mut cases = finished.read_printed();
    // It writes `<error>` for a test that throws. A file that does not load has no case at all.
    for case in &mut cases {
        if case.outcome == Outcome::Errored {
            case.outcome = Outcome::Failed;
        }
    }
    cases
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
    let bytes = finished.report_bytes();
    let report: JestReport = serde_json::from_slice(&bytes).unwrap_or_default();
    let mut cases = Vec::new();
    for file in report.test_results {
        let path = Path::new(&file.name);
        let owner = paths::with_slashes(path.strip_prefix(finished.folder).unwrap_or(path));
        for test in file.assertion_results {
            let outcome = Outcome::named(&test.status);
            cases.push(Case::new(owner.clone(), test.full_name, outcome));
        }
    }
    cases
}

pub fn read_node(finished: &Finished) -> Vec<Case> {
    let mut cases = junit::read_file(finished.report);
    // Node counts a file in which no test ran as one passed test, named after the file.
    cases.retain(|case| case.outcome.is_bad() || !case.is_named_like_a_script());
    // Node 26 repeats the suites there, joined by dots that cannot be told from a title's own.
    for case in &mut cases {
        NODE_CLASSNAME.clone_into(&mut case.owner);
    }

    // An older Node does not say which file a test is in. That is clear if the command names only one.
    let files: Vec<&String> = finished
        .arguments
        .iter()
        .filter(|word| !word.starts_with('-') && finished.folder.join(word).is_file())
        .collect();
    let [file] = files[..] else {
        return cases;
    };
    for case in &mut cases {
        if case.file.is_empty() {
            case.file.clone_from(file);
        }
    }
    cases
}
