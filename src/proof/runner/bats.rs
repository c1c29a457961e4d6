//! bats: files, folders, `--filter` and `--filter-tags`.

use super::Runner;
use super::builder::{Filters, Part, argument, escape_regex};
use super::options::{Arguments, NAME, NOTHING, Options, Style, Takes};
use super::patterns::{NameFilter, Scope};
use crate::code::{Cases, Language, Test};
use crate::proof::Suite;
use crate::proof::selection::{Selected, unknown};
use crate::repo::paths;

pub const RUNNER: Runner = Runner {
    ask_for_report: |words, _, _| words.extend(["--formatter", "junit"].map(str::to_owned)),
    read_report: |finished| finished.read_printed(),
    ..Runner::new(&["bats"], select, &OPTIONS)
};

const OPTIONS: Options = Options {
    style: Style::Clustered,
    flags: "-p --pretty -t --tap -T --timing -x --trace --verbose-run --print-output-on-failure \
        --show-output-of-passing-tests --no-parallelize-across-files \
        --no-parallelize-within-files",
    filter_flags: "-r --recursive -c --count",
    values: &[
        (Takes::Filter, "-f --filter --negative-filter --filter-tags"),
        (NAME, "-j --jobs --filter-status"),
        (Takes::Matching("pretty|tap|tap13|junit"), "-F --formatter"),
        (
            Takes::Unsafe,
            "--report-formatter -o --output --gather-test-outputs-in --setup-suite-file \
            --code-quote-style --line-reference-format --parallel-binary-name",
        ),
    ],
    operands: Takes::Test,
    ..NOTHING
};

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &OPTIONS);
    if arguments.has("--filter-status -c --count") {
        return Err(unknown("only bats can tell what it runs"));
    }
    let (title, unwanted) = (
        arguments.last("-f --filter"),
        arguments.last("--negative-filter"),
    );
    let titles = NameFilter::new(title, unwanted, "only bats can read its pattern")?;
    let tag_lists = arguments.values("--filter-tags");
    let is_recursive = arguments.has("-r --recursive");
    let scope = Scope::read(
        suite,
        folder,
        &arguments.positional,
        Language::Bats,
        |given, path| is_recursive || paths::folder(path) == given,
        title.is_some() || !tag_lists.is_empty(),
    )?;
    let is_selected = |_: &str, test: &Test| {
        titles.accepts(&[test.own_name()])
            && (tag_lists.is_empty() || tag_lists.iter().any(|list| has_tags(test, list)))
    };
    let filter = arguments.values("-f --filter --filter-tags").join(" ");
    Ok(scope.select(&filter, is_selected, |test| test.cases != Cases::One))
}

/// A test must have each tag of `a,!b` but those with a `!`. An empty list wants no tag at all.
fn has_tags(test: &Test, list: &str) -> bool {
    if list.is_empty() {
        return test.marks.is_empty();
    }
    let has = |tag: &str| test.marks.iter().any(|mark| mark == tag.trim());
    list.split(',')
        .all(|tag| match tag.trim().strip_prefix('!') {
            Some(unwanted) => !has(unwanted),
            None => has(tag),
        })
}

pub fn part(path: &str, test: &Test) -> Part {
    let file = Part::new("", &["bats"]).with_target(argument("", path));
    // Some versions filter on the title as written, and others on what the shell makes of it.
    if test.cases != Cases::One || test.own_name().contains(['"', '\\', '`', '$']) {
        return file;
    }
    let title = format!("^{}$", escape_regex(test.own_name()));
    file.with_filter(Filters::Pattern("-f"), title)
}
