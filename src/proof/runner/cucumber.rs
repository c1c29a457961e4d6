//! The runners of Gherkin: cucumber-js, Ruby's Cucumber, and behave.

use super::Runner;
use super::builder::{Filters, Part, argument, escape_regex, has_any};
use super::options::{Arguments, NAME, NOTHING, Options, Takes};
use super::patterns::{NameFilter, Scope};
use crate::code::{Cases, Language, Test};
use crate::proof::Suite;
use crate::proof::selection::expression::{Expression, word_or_bracket};
use crate::proof::selection::{Selected, unknown};
use crate::repo::paths;
use crate::text::pattern;

pub const JAVASCRIPT: Runner = Runner {
    ask_for_report: |words, report, _| words.push(format!("--format=junit:{report}")),
    ..Runner::new(
        &["cucumber-js"],
        |suite, folder, words| select(suite, folder, words, &CUCUMBER_OPTIONS),
        &CUCUMBER_OPTIONS,
    )
};

pub const RUBY: Runner = Runner {
    names: &["cucumber"],
    ask_for_report: |words, report, _| {
        words.extend(["--format", "junit", "--out", report].map(str::to_owned))
    },
    read_report: |finished| finished.read_folder(),
    ..JAVASCRIPT
};

pub const BEHAVE: Runner = Runner {
    names: &["behave"],
    select: |suite, folder, words| select(suite, folder, words, &BEHAVE_OPTIONS),
    options: &BEHAVE_OPTIONS,
    ask_for_report: |words, report, _| {
        words.extend(["--junit".to_owned(), format!("--junit-directory={report}")])
    },
    ..RUBY
};

/// Cucumber for JavaScript and for Ruby. A format with `:` writes a file.
const CUCUMBER_OPTIONS: Options = Options {
    flags: "-b --backtrace --fail-fast --strict --no-strict --exit --force-exit \
        --publish-quiet -q --quiet -v --verbose --color --no-color --no-source \
        --no-snippets -x --expand",
    filter_flags: "-d --dry-run -w --wip",
    values: &[
        (Takes::Filter, "-t --tags -n --name -e --exclude"),
        (
            Takes::Text,
            "--order --retry --retry-tag-filter --parallel --language --world-parameters",
        ),
        (NAME, "-f --format -p --profile"),
        (Takes::Test, "-r --require --import"),
        (Takes::Input, "--require-module"),
        (Takes::Project, "-c --config"),
        (Takes::Unsafe, "-o --out -i -l --loader --format-options"),
    ],
    operands: Takes::TestPath,
    ..NOTHING
};

const BEHAVE_OPTIONS: Options = Options {
    flags: "-v --verbose -q --quiet --stop -C --no-color --color --capture --no-capture \
        --no-capture-stderr --no-logcapture --no-skipped --show-skipped --no-snippets \
        --no-source --summary --no-summary -T --no-timings --junit --no-junit",
    filter_flags: "-d --dry-run -w --wip",
    values: &[
        (
            Takes::Filter,
            "-t --tags -n --name -i --include -e --exclude",
        ),
        (Takes::Text, "-D --define --logging-level --lang"),
        (NAME, "-f --format --stage --color"),
        (Takes::Unsafe, "-o --outfile --junit-directory"),
    ],
    operands: Takes::Test,
    ..NOTHING
};

fn select(suite: &Suite, folder: &str, words: &[String], options: &Options) -> Selected {
    let arguments = Arguments::read(words, options);
    if arguments.has("-p --profile -i --include -e --exclude -d --dry-run -w --wip") {
        return Err(unknown("only its runner can tell what it selects"));
    }
    let names = arguments.values("-n --name");
    let names = NameFilter::new(names, [], "only its runner can read its pattern")?;
    let mut tags = Vec::new();
    for written in arguments.values("-t --tags") {
        tags.push(read_tags(written).ok_or_else(|| unknown("only its runner can read its tags"))?);
    }
    let scope = Scope::read(
        suite,
        folder,
        &arguments.positional_or("."),
        Language::Gherkin,
        |_, _| true,
        names.asks_for_something() || !tags.is_empty(),
    )?;
    let is_selected = |path: &str, test: &Test| {
        let has_tag = |tag: &str| test.marks.iter().any(|mark| mark == tag);
        scope.is_on_its_lines(path, test)
            && names.accepts(&[test.own_name()])
            && tags.iter().all(|expression| expression.holds(&has_tag))
    };
    let filter = arguments.values("-n --name -t --tags").join(" ");
    let may_hide = |test: &Test| names.asks_for_something() && test.cases != Cases::One;
    Ok(scope.select(&filter, is_selected, may_hide))
}

/// `@a and not @b`, or the older `@a,~@b`, in which a comma means "or".
fn read_tags(written: &str) -> Option<Expression> {
    if written.contains('*') {
        return None;
    }
    let negated = pattern!("(^|,)[~-]").replace_all(written, "${1}not ");
    let plain = negated.replace(',', " or ").replace('@', "");
    Expression::parse(&plain, word_or_bracket())
}

/// The runner whose language the steps beside a feature are written in.
fn runner_with_steps(suite: &Suite, path: &str) -> Option<&'static [&'static str]> {
    for folder in paths::folders(path) {
        for name in ["steps", "step_definitions", "step-definitions"] {
            for file in suite.snapshot.files.under(&paths::join(folder, name)?) {
                return Some(match paths::extension(file) {
                    "py" if suite.mentions(file, &["behave"]) => &["behave"],
                    "rb" if has_any(suite, "", "Gemfile") => &["bundle", "exec", "cucumber"],
                    "rb" => &["cucumber"],
                    _ if suite.mentions(file, &["@cucumber/cucumber"]) => &["npx", "cucumber-js"],
                    _ => continue,
                });
            }
        }
    }
    None
}

/// Which runner has the steps shows only in the files around the feature.
pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let head = runner_with_steps(suite, path)?;
    let (part, file) = (Part::new("", head), argument("", path));
    let title = test.own_name();
    let part = if test.cases != Cases::One || title.is_empty() {
        part.with_target(format!("{file}:{}", test.line))
    } else {
        let name = format!("^{}$", escape_regex(title));
        part.with_target(file)
            .with_filter(Filters::Repeated("--name"), name)
    };
    Some(if head == ["behave"] {
        part.unshared()
    } else {
        part
    })
}
