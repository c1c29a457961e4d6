//! Minitest, as `ruby test/a_test.rb` and as `rails test`: files, `file:line`, `-n` and `-e`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::options::{Arguments, NOTHING, Options, Style, Takes};
use super::patterns::{NameFilter, Scope};
use super::{Finished, Runner};
use crate::code::ruby_naming::{SHARED, has_mark, method_names};
use crate::code::{Cases, Language, Test};
use crate::proof::Suite;
use crate::proof::results::junit::{Case, Outcome};
use crate::proof::selection::Selected;
use crate::text::pattern;

pub const RUNNER: Runner = Runner {
    recognise,
    ask_for_report: |words, _, _| words.push("-v".to_owned()),
    read_report,
    ..Runner::new(&["rails test"], select, &OPTIONS)
};

/// Ruby's own options, before a Minitest file.
pub const RUBY: Options = Options {
    style: Style::Clustered,
    flags: "-w",
    values: &[(Takes::Inputs, "-I")],
    ..NOTHING
};

/// A Minitest file, and `rails test`, where `-e` names the environment whose database is emptied.
const OPTIONS: Options = Options {
    style: Style::Clustered,
    flags: "-v --verbose -p --pride -b --backtrace -d --defer-output -f --fail-fast -c --color \
        --no-color -w --warnings --no-plugins --show-skips",
    values: &[
        (Takes::Filter, "-n --name -i --include --exclude"),
        (Takes::Text, "-s --seed"),
        (Takes::Matching(r"test|/.*/|(.*#)?test_.*"), "-e"),
        (Takes::Unsafe, "--environment"),
    ],
    operands: Takes::Test,
    ..NOTHING
};

/// `ruby` is a test runner only when nothing but load paths come before a test file.
fn recognise(program: &str, words: &[String]) -> Option<usize> {
    if program != "ruby" {
        return None;
    }
    let mut next = 0;
    loop {
        match words.get(next)?.as_str() {
            "-I" => next += 2,
            word if word == "-w" || word.starts_with("-I") => next += 1,
            word if pattern!(r"^[^-].*_test\.rb$|^([^-].*/)?test_[^/]*\.rb$").is_match(word) => {
                return Some(1 + next);
            }
            _ => return None,
        }
    }
}

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &OPTIONS);
    let name = arguments.last("-n --name -i --include");
    let unwanted = arguments.last("-e --exclude").map(read_filter);
    let unreadable = "only Minitest can read its pattern";
    let filter = NameFilter::new(name.map(read_filter), unwanted, unreadable)?;
    let scope = Scope::read(
        suite,
        folder,
        &arguments.positional_or("test"),
        Language::Ruby,
        |_, path| path.ends_with("_test.rb"),
        name.is_some(),
    )?;
    let is_selected = |path: &str, test: &Test| {
        scope.is_on_its_lines(path, test) && filter.accepts(&names_of(test))
    };
    let may_hide = |test: &Test| test.cases != Cases::One || has_mark(test, SHARED);
    Ok(scope.select(name.unwrap_or_default(), is_selected, may_hide))
}

/// A whole name, or `/an expression/`. Rails also takes a title with its spaces.
fn read_filter(written: &str) -> String {
    let expression = match written
        .strip_prefix('/')
        .and_then(|it| it.strip_suffix('/'))
    {
        Some(inner) => inner.to_owned(),
        None if written.contains(' ') && !written.contains("test_") => {
            format!("^test_{}$", regex::escape(&written.replace(' ', "_")))
        }
        None => format!("^{}$", regex::escape(written)),
    };
    // The number that Minitest gives to each `it` is not worked out.
    let number = pattern!(r"test_\d{4}_");
    number.replace(&expression, "test_0001_").into_owned()
}

fn names_of(test: &Test) -> Vec<String> {
    let class = test.group_names().join("::");
    let both = |method: String| [format!("{class}#{method}"), method];
    method_names(test).into_iter().flat_map(both).collect()
}

/// With `-v`, a test prints `LoanTest#test_lends = ` when it starts and `0.01 s = F` when it ends.
/// With threads, other tests start and end in between.
fn read_report(finished: &Finished) -> Vec<Case> {
    let event = pattern!(r"(?mR)\d+\.\d+ s = ([.FES])$|([^\r\n]+?)#(test_[^\r\n]*?) = ");
    let listed = listed_outcomes(finished.output);
    let mut cases = Vec::new();
    let mut started = Vec::new();
    let mut outcomes = Vec::new();
    for found in event.captures_iter(finished.output) {
        match (found.get(1), found.get(2).zip(found.get(3))) {
            (_, Some((class, method))) => started.push((class.as_str(), method.as_str())),
            (Some(code), _) if !started.is_empty() => outcomes.push(outcome_of(code.as_str())),
            _ => {}
        }
        if outcomes.len() == started.len() {
            cases.extend(pair_up(&started, &outcomes, &listed));
            started.clear();
            outcomes.clear();
        }
    }
    cases
}

/// A test's class and method.
type Name<'a> = (&'a str, &'a str);

/// From the letter that ends a test, or the word that heads its entry in the closing list.
fn outcome_of(code: &str) -> Outcome {
    match code {
        "." => Outcome::Passed,
        "S" | "Skipped" => Outcome::Skipped,
        _ => Outcome::Failed,
    }
}

/// The tests that did not pass, which Minitest lists by name.
fn listed_outcomes(output: &str) -> FxHashMap<Name<'_>, Outcome> {
    let entry = pattern!(
        r"(?mR)^ *(?:\d+\) )?(Failure|Error|Skipped):\r?\n(.+?)#(test_.*?)(?: \[[^\[\n]*\])?:$"
    );
    let mut listed = FxHashMap::default();
    for found in entry.captures_iter(output) {
        let (_, [heading, class, method]) = found.extract();
        listed.insert((class, method), outcome_of(heading));
    }
    listed
}

/// The results of tests that ran at the same time. Those that are not listed by name have one only
/// if the outcomes that are left are all alike.
fn pair_up(names: &[Name], outcomes: &[Outcome], listed: &FxHashMap<Name, Outcome>) -> Vec<Case> {
    let mut left: BTreeMap<Outcome, usize> = BTreeMap::new();
    for outcome in outcomes {
        *left.entry(*outcome).or_default() += 1;
    }
    for outcome in names.iter().filter_map(|name| listed.get(name)) {
        if let Some(count) = left.get_mut(outcome) {
            *count = count.saturating_sub(1);
        }
    }
    left.retain(|_, count| *count > 0);
    let shared = left.keys().next().filter(|_| left.len() == 1);
    let mut cases = Vec::new();
    for name @ &(class, method) in names {
        if let Some(&outcome) = listed.get(name).or(shared) {
            cases.push(Case::new(class.to_owned(), method.to_owned(), outcome));
        }
    }
    cases
}
