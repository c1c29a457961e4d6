//! RSpec: files, `file:line`, `-e`, `-E` and `--tag`.

use serde::Deserialize;

use super::builder::{Filters, Part, argument, escape_regex, nearest_with};
use super::options::{Arguments, NAME, NOTHING, Options, Style, Takes};
use super::patterns::{NameFilter, Scope};
use super::{Finished, Runner};
use crate::code::ruby_naming::{MINITEST, SHARED, description, has_mark};
use crate::code::{Cases, Language, Test};
use crate::proof::Suite;
use crate::proof::results::junit::{Case, Outcome};
use crate::proof::selection::{Selected, unknown};
use crate::repo::paths;

pub const RUNNER: Runner = Runner {
    ask_for_report: |words, report, _| {
        words.extend(
            ["--format", "progress", "--format", "json", "--out", report].map(str::to_owned),
        )
    },
    read_report,
    ..Runner::new(&["rspec"], select, &OPTIONS)
};

const OPTIONS: Options = Options {
    style: Style::Clustered,
    flags: "-b --backtrace -w --warnings -p --profile --no-profile --fail-fast \
        --no-fail-fast --color --colour --no-color --no-colour --force-color",
    filter_flags: "--dry-run --only-failures -n --next-failure",
    values: &[
        // A title may begin with `-`, and RSpec takes the next word whatever it is.
        (
            Takes::Matching("(?s).*"),
            "-e --example -E --example-matches",
        ),
        (Takes::Filter, "-t --tag --exclude-pattern"),
        (Takes::Text, "--order --seed"),
        (Takes::Test, "-P --pattern"),
        (NAME, "-f --format"),
        (Takes::Inputs, "-I -r --require --default-path"),
        (
            Takes::Unsafe,
            "-o --out -O --options --failure-exit-code --error-exit-code --deprecation-out",
        ),
    ],
    operands: Takes::Test,
    ..NOTHING
};

const UNKNOWABLE: &str = "-P --pattern --exclude-pattern --default-path -O --options \
    --only-failures -n --next-failure --dry-run";

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &OPTIONS);
    let settings = paths::join(folder, ".rspec").unwrap_or_default();
    let has_other_files = suite.mentions(&settings, &["-P", "--pattern", "--default-path"]);
    if arguments.has(UNKNOWABLE) || (has_other_files && arguments.positional.is_empty()) {
        return Err(unknown("only RSpec can tell what it selects"));
    }

    let literals = arguments.values("-e --example").into_iter();
    let expressions = arguments.values("-E --example-matches").into_iter();
    let titles = literals
        .map(regex::escape)
        .chain(expressions.map(str::to_owned));
    let titles = NameFilter::new(titles, [], "only RSpec can read its pattern")?;
    let (unwanted, wanted): (Vec<&str>, Vec<&str>) = arguments
        .values("-t --tag")
        .into_iter()
        .partition(|tag| tag.starts_with('~'));
    let scope = Scope::read(
        suite,
        folder,
        &arguments.positional_or("spec"),
        Language::Ruby,
        |_, path| path.ends_with("_spec.rb"),
        titles.asks_for_something() || !wanted.is_empty(),
    )?;
    let is_selected = |path: &str, test: &Test| {
        if has_mark(test, SHARED) {
            return false;
        }
        // A title overrides every other filter, and a line overrides the tags.
        if titles.asks_for_something() {
            return titles.accepts(&[description(&test.names)]);
        }
        let lines = scope.lines_of(path);
        if !lines.is_empty() {
            return lines.iter().any(|&line| is_at(suite, path, test, line));
        }
        let is_wanted = wanted.is_empty() || wanted.iter().any(|tag| has_tag(test, tag));
        is_wanted && !unwanted.iter().any(|tag| has_tag(test, tag))
    };
    let filter = arguments.values("-e --example -E --example-matches -t --tag");
    // RSpec and its helpers derive some tags, such as Rails's `type`, from a file's folder.
    let may_derive_tags = !wanted.is_empty() && derives_tags(suite, folder);
    let may_hide =
        |test: &Test| may_derive_tags || (titles.asks_for_something() && test.cases != Cases::One);
    Ok(scope.select(&filter.join(" "), is_selected, may_hide))
}

fn derives_tags(suite: &Suite, folder: &str) -> bool {
    let files = suite.test_files(folder, |language| language == Language::Ruby);
    let mut helpers = files.iter().filter(|path| !path.ends_with("_spec.rb"));
    helpers.any(|path| suite.mentions(path, &["define_derived_metadata", "infer_spec_type"]))
}

fn has_tag(test: &Test, written: &str) -> bool {
    let tag = written.trim_start_matches(['~', '@']).replace("::", ":");
    has_mark(test, &tag)
}

/// A line means the last example or group that begins on it or above it.
fn is_at(suite: &Suite, path: &str, test: &Test, line: u32) -> bool {
    let outline = suite.outline(path);
    let text = suite.source(path);
    let last_test = outline.tests.iter().rfind(|test| test.line <= line);
    let mut groups = outline.groups.iter();
    match groups.rfind(|group| text.line_of(group.span.start) <= line) {
        Some(group) if last_test.is_none_or(|last| last.span.start < group.span.start) => {
            group.span.contains(&test.span.start)
        }
        _ => last_test.is_some_and(|last| last.line == test.line),
    }
}

/// RSpec writes JSON by itself, and JUnit XML only with a gem.
#[derive(Deserialize)]
struct Report {
    examples: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    full_description: String,
    file_path: String,
    status: String,
}

fn read_report(finished: &Finished) -> Vec<Case> {
    let bytes = finished.report_bytes();
    let Ok(report) = serde_json::from_slice::<Report>(&bytes) else {
        return Vec::new();
    };
    let mut cases = Vec::new();
    for example in report.examples {
        let outcome = Outcome::named(&example.status);
        let mut case = Case::new("rspec".to_owned(), example.full_description, outcome);
        case.file = example.file_path;
        cases.push(case);
    }
    cases
}

/// For Minitest too, since both start through Bundler.
pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    if has_mark(test, SHARED) {
        return None;
    }
    let root = nearest_with(suite, path, "Gemfile");
    let lead: &[&str] = if root.is_some() {
        &["bundle", "exec"]
    } else {
        &[]
    };
    let folder = root.unwrap_or_default();
    let (file, title) = (argument(folder, path), test.own_name());
    if has_mark(test, MINITEST) {
        let part = Part::new(
            folder,
            &[lead, &["ruby", "-Ilib", "-Itest", &file]].concat(),
        );
        let name = match test.cases {
            Cases::One if title.starts_with("test_") => title.to_owned(),
            Cases::One => format!("/_{}$/", escape_regex(title).replace(' ', ".")),
            _ => return Some(part.unshared()),
        };
        return Some(part.with_filter(Filters::Repeated("-n"), name).unshared());
    }
    let part = Part::new(folder, &[lead, &["rspec"]].concat());
    if test.cases != Cases::One {
        return Some(part.with_target(format!("{file}:{}", test.line)));
    }
    Some(
        part.with_target(file)
            .with_filter(Filters::Repeated("-e"), title.to_owned()),
    )
}
