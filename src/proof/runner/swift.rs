//! `swift test --filter`.

use std::path::Path;

use super::builder::{Filters, Part, nearest_with};
use super::options::{Arguments, NAME, NOTHING, Options, Takes};
use super::patterns::NameFilter;
use super::{Finished, Runner};
use crate::code::{Language, Test};
use crate::proof::results::junit::{self, Case, Outcome};
use crate::proof::selection::{Selected, nothing_matches, tests_where, unknown};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const RUNNER: Runner = Runner {
    ask_for_report: |words, report, _| {
        words.extend(["--xunit-output".to_owned(), format!("{report}.xml")])
    },
    read_report,
    ..Runner::new(&["swift test"], select, &OPTIONS)
};

const OPTIONS: Options = Options {
    flags: "-v --verbose -q --quiet --parallel --no-parallel --skip-build --enable-code-coverage \
        --disable-code-coverage --enable-xctest --disable-xctest --enable-swift-testing \
        --disable-swift-testing --disable-automatic-resolution --skip-update",
    values: &[
        (Takes::Filter, "--filter --skip"),
        (
            NAME,
            "-c --configuration -j --jobs --num-workers --sanitize",
        ),
        (Takes::Project, "--package-path"),
    ],
    reads_argument_files: true,
    ..NOTHING
};

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &OPTIONS);
    if arguments.has("-l --list-tests") || arguments.positional.contains(&"list") {
        return Err(unknown("it only lists tests"));
    }
    let filters = arguments.values("--filter");
    if filters.is_empty() {
        return Ok(Selection::Everything);
    }
    let skipped = arguments.values("--skip");
    let names = NameFilter::new(&filters, &skipped, "its filter is not understood")?;
    let package = arguments.last("--package-path").unwrap_or_default();
    let folder = paths::join(folder, package).unwrap_or_default();
    let files = suite.parse_all(&folder, Language::Swift);
    let found = tests_where(&files, |path, test| {
        names.accepts(&possible_ids(path, test))
    });
    if found.is_empty() {
        let filter = filters.join("|");
        // Argument labels and tags are not read, and a class may inherit its tests.
        let may_be_hidden = filter.contains(':')
            || files.is_empty()
            || files
                .iter()
                .any(|(path, outline)| outline.is_open_ended && filter.contains(paths::stem(path)));
        return Err(nothing_matches(&filter, &files, may_be_hidden));
    }
    Ok(Selection::of(found))
}

/// An ID is `Module.Class/test`, and Swift Testing adds `()`. The module is named after the folder
/// below `Tests`, or else after any of the file's folders.
fn possible_ids(path: &str, test: &Test) -> Vec<String> {
    let mut modules: Vec<&str> = paths::folder(path).split('/').collect();
    if let Some(at) = modules.iter().position(|folder| *folder == "Tests")
        && let Some(&module) = modules.get(at + 1)
    {
        modules = vec![module];
    }
    let mut ids = Vec::new();
    for module in modules {
        let id = format!("{}.{}", module.replace('-', "_"), test.names.join("/"));
        ids.push(format!("{id}()"));
        ids.push(id);
    }
    ids
}

/// Swift Testing writes a file of its own. XCTest writes one only with `--parallel`, and otherwise
/// prints each outcome.
fn read_report(finished: &Finished) -> Vec<Case> {
    let mut cases = printed_cases(finished.output);
    for ending in [".xml", "-swift-testing.xml"] {
        let file = format!("{}{ending}", finished.report.display());
        cases.extend(junit::read_file(Path::new(&file)));
    }
    cases
}

fn printed_cases(output: &str) -> Vec<Case> {
    let line = pattern!(r"(?m)^Test Case '(?:-\[)?([\w.]+)[. ](\w+)\]?' (passed|failed|skipped)");
    let mut cases = Vec::new();
    for found in line.captures_iter(output) {
        let outcome = Outcome::named(&found[3]);
        cases.push(Case::new(found[1].to_owned(), found[2].to_owned(), outcome));
    }
    cases
}

/// The filter is a regular expression, searched for in `Module.Class/test`.
pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let folder = nearest_with(suite, path, "Package.swift")?;
    let name = regex::escape(&test.names.join("/"));
    Some(Part::new(folder, &["swift", "test"]).with_filter(Filters::Repeated("--filter"), name))
}

#[cfg(test)]
mod tests {
    use super::printed_cases;

    #[test]
    fn outcomes_are_read_as_macos_and_linux_print_them() {
        let output = "Test Case '-[Shop.CartTests testAdds]' started.\n\
                      Test Case '-[Shop.CartTests testAdds]' passed (0.001 seconds).\n\
                      Test Case 'CartTests.testRemoves' skipped (0.0 seconds)\n";
        let read: Vec<String> = printed_cases(output)
            .iter()
            .map(|case| format!("{} {} {}", case.owner, case.name, case.outcome.name()))
            .collect();
        assert_eq!(
            read,
            [
                "Shop.CartTests testAdds passed",
                "CartTests testRemoves skipped"
            ]
        );
    }
}
