//! The runners of Gherkin: cucumber-js, Ruby's Cucumber, and behave.

use regex::Regex;

use super::arguments::Arguments;
use super::scope::{Scope, unknown};
use super::{Finished, Runner, read_junit_report};
use crate::code::{Cases, Language, Test};
use crate::proof::admit::tables;
use crate::proof::expression::Expression;
use crate::proof::junit::{self, Case};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const JAVASCRIPT: Runner = Runner {
    recognise: |program, _| {
        if program == "cucumber-js" {
            Some(1)
        } else {
            None
        }
    },
    select: |suite, folder, words| select(suite, folder, words).unwrap_or_else(|early| early),
    options: &tables::CUCUMBER,
    ask_for_report: |words, report| words.push(format!("--format=junit:{}", report.display())),
    read_report: read_junit_report,
};

pub const RUBY: Runner = Runner {
    recognise: |program, _| if program == "cucumber" { Some(1) } else { None },
    ask_for_report: |words, report| {
        words.extend(["--format", "junit", "--out"].map(str::to_owned));
        words.push(report.display().to_string());
    },
    read_report: read_folder,
    ..JAVASCRIPT
};

pub const BEHAVE: Runner = Runner {
    recognise: |program, _| if program == "behave" { Some(1) } else { None },
    options: &tables::BEHAVE,
    ask_for_report: |words, report| {
        words.push("--junit".to_owned());
        words.push(format!("--junit-directory={}", report.display()));
    },
    ..RUBY
};

const WITH_VALUE: &str = "-t --tags -n --name -f --format -o --out --outfile -r --require -i \
    --import --include -e --exclude --require-module -l --loader -p --profile -c --config -D \
    --define --junit-directory --format-options --world-parameters --order --language --stage";

fn select(suite: &Suite, folder: &str, words: &[String]) -> Result<Selection, Selection> {
    let arguments = Arguments::read(words, WITH_VALUE);
    if arguments.has("-p --profile -i --include -e --exclude -d --dry-run -w --wip") {
        return Err(unknown("only its runner can tell what it selects"));
    }
    let mut names = Vec::new();
    for written in arguments.values("-n --name") {
        names.push(
            Regex::new(written).map_err(|_| unknown("only its runner can read its pattern"))?,
        );
    }
    let mut tags = Vec::new();
    for written in arguments.values("-t --tags") {
        tags.push(read_tags(written).ok_or_else(|| unknown("only its runner can read its tags"))?);
    }
    let scope = Scope::read(
        suite,
        folder,
        &super::scope::or_default(&arguments.positional, "."),
        Language::Gherkin,
        &|_, _| true,
        !names.is_empty() || !tags.is_empty(),
    )?;
    let is_selected = |path: &str, test: &Test| {
        let lines = scope.lines_of(path);
        let has_tag = |tag: &str| test.marks.iter().any(|mark| mark == tag);
        (lines.is_empty() || lines.iter().any(|&line| test.lines.contains(line)))
            && (names.is_empty() || names.iter().any(|name| name.is_match(test.own_name())))
            && tags.iter().all(|expression| expression.holds(&has_tag))
    };
    let filter = arguments.values("-n --name -t --tags").join(" ");
    let may_hide = |test: &Test| !names.is_empty() && test.cases != Cases::One;
    Ok(scope.select(&filter, is_selected, may_hide))
}

/// `@a and not @b`, or the older `@a,~@b`, in which a comma means "or".
fn read_tags(written: &str) -> Option<Expression> {
    if written.contains('*') {
        return None;
    }
    let negated = pattern!("(^|,)[~-]").replace_all(written, "${1}not ");
    let plain = negated.replace(',', " or ").replace('@', "");
    Expression::parse(&plain, pattern!(r"[()]|[^\s()]+"))
}

/// One file for each feature.
fn read_folder(finished: &Finished) -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(finished.report)
        .into_iter()
        .flatten()
        .flatten()
    {
        cases.extend(junit::read_file(&entry.path()).unwrap_or_default());
    }
    cases
}

/// The runner whose language the steps beside a feature are written in.
pub fn usual_runner(suite: &Suite, path: &str) -> Option<String> {
    for folder in paths::folders(path) {
        for name in ["steps", "step_definitions", "step-definitions"] {
            for file in suite.snapshot.files.under(&paths::join(folder, name)?) {
                let text = suite.snapshot.load(file).unwrap_or_default();
                let runner = match paths::extension(file) {
                    "py" if text.as_str().contains("behave") => "behave",
                    "rb" if suite.snapshot.files.contains("Gemfile") => "bundle exec cucumber",
                    "rb" => "cucumber",
                    _ if text.as_str().contains("@cucumber/cucumber") => "npx cucumber-js",
                    _ => continue,
                };
                return Some(runner.to_owned());
            }
        }
    }
    None
}
