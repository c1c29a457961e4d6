//! The test runners that are understood, each in a file or folder of its own.
//!
//! A [`Runner`] reads a written command and its results, by one table of [`Options`]. Its `part`
//! makes the command for a test that is linked without one.

mod bats;
pub mod biting;
pub mod builder;
pub mod cargo;
pub mod cpp;
mod cucumber;
mod dotnet;
pub mod go;
pub mod javascript;
mod jvm;
pub mod minitest;
pub mod options;
mod patterns;
mod phpunit;
pub mod pytest;
mod rspec;
mod swift;
#[cfg(test)]
mod tests;
mod unittest;

use std::path::Path;

use self::biting::Biting;
use self::builder::Part;
use self::options::Options;
use super::results::junit::{self, Case};
use super::selection::Selected;
use super::{Invocation, Selection, Suite, entries};
use crate::code::naming::{CargoTest, Project};
use crate::code::{Language, Test};
use crate::repo::paths;
use crate::text::pattern;

type Select = fn(&Suite, folder: &str, arguments: &[String]) -> Selected;

pub struct Runner {
    /// The words that start it, such as `go test`.
    names: &'static [&'static str],
    /// How many of a command's words name this runner, if they do so in some other way.
    recognise: fn(program: &str, arguments: &[String]) -> Option<usize>,
    select: Select,
    /// Which options take a value, which select tests, and which are safe without `allow:`.
    pub options: &'static Options,
    /// Extends the arguments so that the outcome of each test can be read afterwards.
    pub ask_for_report: fn(arguments: &mut Vec<String>, report: &str, folder: &Path),
    pub read_report: fn(&Finished) -> Vec<Case>,
    pub biting: &'static Biting,
}

impl Runner {
    /// One that writes JUnit XML to the report, and has nothing special for `bite`.
    const fn new(
        names: &'static [&'static str],
        select: Select,
        options: &'static Options,
    ) -> Self {
        Self {
            names,
            recognise: |_, _| None,
            select,
            options,
            ask_for_report: |_, _, _| {},
            read_report: |finished| junit::read_file(finished.report),
            biting: &biting::PLAIN,
        }
    }

    pub fn select(&self, suite: &Suite, folder: &str, arguments: &[String]) -> Selection {
        (self.select)(suite, folder, arguments).unwrap_or_else(|early| early)
    }
}

/// What a finished run left behind.
pub struct Finished<'a> {
    /// The words after the runner's name.
    pub arguments: &'a [String],
    pub output: &'a str,
    pub report: &'a Path,
    pub root: &'a Path,
    pub folder: &'a Path,
    pub started: std::time::SystemTime,
}

impl Finished<'_> {
    /// Empty if there is no report, or it is past the limit for a results file.
    fn report_bytes(&self) -> Vec<u8> {
        crate::repo::read_limited(self.report, crate::limits::RESULTS_BYTES).unwrap_or_default()
    }

    /// For a runner that makes the report a folder, with a file for each project or feature.
    fn read_folder(&self) -> Vec<Case> {
        entries(self.report)
            .flat_map(|file| junit::read_file(&file))
            .collect()
    }

    /// For a runner that prints its report, perhaps with warnings on either side.
    fn read_printed(&self) -> Vec<Case> {
        let xml = pattern!("(?s)<testsuites.*</testsuites>").find(self.output);
        junit::parse(xml.map_or("", |xml| xml.as_str())).unwrap_or_default()
    }
}

/// A static, so that each runner has one address by which it can be told from the others.
static RUNNERS: &[&Runner] = &[
    &pytest::RUNNER,
    &unittest::RUNNER,
    &cargo::TEST,
    &cargo::NEXTEST,
    &go::RUNNER,
    &rspec::RUNNER,
    &minitest::RUNNER,
    &phpunit::RUNNER,
    &bats::RUNNER,
    &cucumber::JAVASCRIPT,
    &cucumber::RUBY,
    &cucumber::BEHAVE,
    &javascript::VITEST,
    &javascript::JEST,
    &javascript::NODE,
    &javascript::BUN,
    &javascript::MOCHA,
    &javascript::PLAYWRIGHT,
    &jvm::MAVEN,
    &jvm::GRADLE,
    &dotnet::RUNNER,
    &swift::RUNNER,
    &cpp::CTEST,
];

/// The runner that a command starts, and how many of its words name that runner.
pub(super) fn recognise(words: &[String]) -> Option<(&'static Runner, usize)> {
    let (program, arguments) = words.split_first()?;
    let program = paths::name(program).trim_end_matches(".exe");
    let word_count = |name: &&str| match name.split_once(' ') {
        Some((name, verb)) => (name == program && arguments.first()? == verb).then_some(2),
        None => (*name == program).then_some(1),
    };
    for &runner in RUNNERS {
        let named = runner.names.iter().find_map(word_count);
        if let Some(word_count) = named.or_else(|| (runner.recognise)(program, arguments)) {
            return Some((runner, word_count));
        }
    }
    Some((cpp::test_program(words)?, 1))
}

/// A test's part in the command that runs it. `written` holds the commands that the documents
/// give, which show how a project starts its runner.
pub fn part_for(suite: &Suite, path: &str, test: &Test, written: &[&Invocation]) -> Option<Part> {
    match Language::of(path)? {
        Language::Bats => Some(bats::part(path, test)),
        Language::Cpp => None,
        Language::CSharp => dotnet::part(suite, path, test),
        Language::Gherkin => cucumber::part(suite, path, test),
        Language::Go => Some(go::part(suite, path, test)),
        Language::Java | Language::Kotlin => jvm::part(suite, path, test),
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            javascript::part(suite, path, test)
        }
        Language::Php => phpunit::part(suite, path, test),
        Language::Python => Some(pytest::part(suite, path, test, written)),
        Language::Ruby => rspec::part(suite, path, test),
        Language::Rust => cargo::part(suite, path, test),
        Language::Swift => swift::part(suite, path, test),
    }
}

impl Project for Suite {
    fn go_import_path(&self, folder: &str) -> Option<String> {
        go::import_path(self, folder)
    }

    fn jvm_package(&self, path: &str) -> String {
        jvm::package_of(path)
    }

    fn cargo_tests(&self, path: &str, test: &Test) -> Vec<CargoTest> {
        let mut tests = Vec::new();
        for home in self.homes(path) {
            tests.push(CargoTest {
                full_name: home.full_name(test),
                has_classname: Box::new(move |classname| home.owns(classname)),
            });
        }
        tests
    }
}
