//! An option that `run` permits does not change what is selected, unless it is a filter.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::options::{Arguments, Options, Takes};
use super::{RUNNERS, recognise};
use crate::proof::{Selection, Suite};
use crate::repo::{Cache, NoHistory, Repo, Snapshot};

/// Each file has two tests, `adds` and `halves`.
const FILES: &[(&str, &str)] = &[
    (
        "test_a.py",
        "import unittest\nclass A(unittest.TestCase):\n  def test_adds(self): pass\n  def test_halves(self): pass\n",
    ),
    (
        "a.test.js",
        "test('adds', () => {});\ntest('halves', () => {});\n",
    ),
    ("Cargo.toml", "[package]\nname = 'a'\n"),
    (
        "src/lib.rs",
        "#[test]\nfn adds() {}\n#[test]\nfn halves() {}\n",
    ),
    ("go.mod", "module a\n"),
    (
        "a_test.go",
        "package a\nfunc TestAdds(t *testing.T) {}\nfunc TestHalves(t *testing.T) {}\n",
    ),
    (
        "spec/a_spec.rb",
        "describe 'A' do\n  it('adds') { }\n  it('halves') { }\nend\n",
    ),
    (
        "a.bats",
        "@test \"adds\" {\n  true\n}\n@test \"halves\" {\n  true\n}\n",
    ),
    (
        "a.feature",
        "Feature: A\n  Scenario: adds\n    Then a\n  Scenario: halves\n    Then b\n",
    ),
    (
        "tests/ATest.php",
        "<?php\nclass ATest extends TestCase {\n  public function testAdds() {}\n  public function testHalves() {}\n}\n",
    ),
    (
        "src/test/java/ATest.java",
        "class ATest {\n  @Test void adds() {}\n  @Test void halves() {}\n}\n",
    ),
];

/// Each selects `adds` alone.
const COMMANDS: &[&str] = &[
    "pytest test_a.py -k adds",
    "unittest test_a.A.test_adds",
    "vitest run a.test.js -t adds",
    "jest a.test.js -t adds",
    "node --test --test-name-pattern adds a.test.js",
    "bun test a.test.js -t adds",
    "mocha a.test.js -g adds",
    "playwright test a.test.js -g adds",
    "cargo test adds",
    "go test . -run TestAdds",
    "rspec spec/a_spec.rb -e adds",
    "bats a.bats -f adds",
    "cucumber-js a.feature --name adds",
    "behave a.feature --name adds",
    "phpunit tests/ATest.php --filter testAdds",
    "mvn test -Dtest=ATest#adds",
    "gradle test --tests ATest.adds",
];

/// The words of each option that is safe and is not listed as bearing on the selection.
fn neutral_options(table: &Options, value: &str) -> Vec<Vec<String>> {
    let mut options = Vec::new();
    for flag in table.flags.split_ascii_whitespace() {
        // These may take a value, or end the runner's own arguments.
        if table.value_of(flag).is_none() && flag != "-args" {
            options.push(vec![flag.to_owned()]);
        }
    }
    for (takes, names) in table.values {
        if matches!(takes, Takes::Text | Takes::Report | Takes::ReportFolder) {
            for name in names.split_ascii_whitespace() {
                if table.flag(name).is_none() {
                    options.push(vec![name.to_owned(), value.to_owned()]);
                }
                options.push(vec![format!("{name}={value}")]);
            }
        }
    }
    options
}

fn selected(selection: Selection) -> Vec<String> {
    match selection {
        Selection::Tests { found, idle } => {
            let names = found.iter().map(|found| found.test.own_name().to_owned());
            names.chain(idle).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_safe_option_that_is_no_filter_leaves_the_selection_alone() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in FILES {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    let repo = Repo::new(
        folder.path(),
        Err(NoHistory::NoGit),
        Cache::open(None).into(),
    );
    let suite = Suite::new(Arc::new(Snapshot::work_tree(&Arc::new(repo))));

    let mut failures = Vec::new();
    for command in COMMANDS {
        let words = shlex::split(command).unwrap();
        let (runner, start) = recognise(&words).unwrap();
        let select = |arguments: &[String]| selected(runner.select(&suite, "", arguments));
        let expected = select(&words[start..]);
        assert_eq!(expected.len(), 1, "{command}");

        let choices = (
            "[a-z]{1,8}",
            prop::collection::vec(any::<Index>(), 1..5),
            any::<bool>(),
        );
        let mut cases = TestRunner::new(crate::properties::seeded());
        let outcome = cases.run(&choices, |(value, picks, go_first)| {
            let options = neutral_options(runner.options, &value);
            let added: Vec<String> = picks
                .iter()
                .flat_map(|it| it.get(&options).clone())
                .collect();
            let mut arguments = words[start..].to_vec();
            let at = if go_first { 0 } else { arguments.len() };
            arguments.splice(at..at, added);
            prop_assert_eq!(&select(&arguments), &expected, "{:?}", arguments);
            Ok(())
        });
        failures.extend(outcome.err().map(|error| format!("{command}: {error}")));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn the_value_of_an_option_is_never_taken_for_a_file() {
    for table in RUNNERS.iter().map(|runner| runner.options) {
        for (takes, names) in table.values {
            for name in names.split_ascii_whitespace() {
                if table.flag(name).is_some() || matches!(takes, Takes::False) {
                    continue;
                }
                let words = [name, "value", "file"].map(str::to_owned);
                assert_eq!(
                    Arguments::read(&words, table).positional,
                    ["file"],
                    "{name}"
                );
            }
        }
    }
}
