//! `cargo test` and `cargo nextest run`: packages, targets, name filters and filtersets.

mod filterset;

pub mod output;
mod scope;

use std::collections::BTreeMap;

use self::filterset::Filtersets;
pub use self::output::BITING;
use self::output::{read_libtest, read_nextest};
pub use self::scope::part;
use self::scope::{Features, Scope};
use super::Runner;
use super::options::{Arguments, NAME, NOTHING, Options, Style, Takes, remove_options};
use super::patterns::Wildcard;
use crate::code::naming::as_identifier;
use crate::code::{Cases, Language, Test};
use crate::proof::selection::cargo_layout::{Home, TargetKind};
use crate::proof::selection::{
    Parsed, Selected, empty, has_unknown_names, idle_among, nothing_matches, tests_where, unknown,
};
use crate::proof::{Emptiness, Nearest, Selection, Suite};
use crate::repo::paths;
use crate::text::words;

pub const TEST: Runner = Runner {
    recognise: |program, words| recognise(program, words, &["test"]),
    // Quiet output has a dot for each test in place of its name.
    ask_for_report: |words, _, _| words.retain(|word| word != "-q" && word != "--quiet"),
    read_report: read_libtest,
    biting: &BITING,
    ..Runner::new(&[], select, &OPTIONS)
};

pub const NEXTEST: Runner = Runner {
    recognise: |program, words| recognise(program, words, &["nextest", "run"]),
    // A profile's `status-level`, or the command's own, may keep it from printing what passed.
    ask_for_report: |words, _, _| {
        remove_options(words, "--status-level");
        words.insert(0, "--status-level=pass".to_owned());
    },
    read_report: read_nextest,
    ..TEST
};

/// `cargo test` and `cargo nextest run`, with the options of the test program after `--`.
const OPTIONS: Options = Options {
    style: Style::Clustered,
    flags: "-q --quiet -v --verbose -r --release --fail-fast --no-fail-fast --locked --offline \
        --frozen --ignore-rust-version --nocapture --no-capture --show-output \
        --hide-progress-bar --cargo-quiet --cargo-verbose --no-output-indent --no-input-handler",
    filter_flags: "--workspace --all --tests --doc --all-features --no-default-features \
        --no-run --exact --ignored --include-ignored --list --lib --bins --examples --benches \
        --all-targets --ignore-default-filter",
    values: &[
        (
            Takes::Filter,
            "-p --package --exclude --test -F --features --skip -E --filterset --filter-expr \
            --run-ignored --bin --example --bench --partition",
        ),
        (
            Takes::Text,
            "-j --jobs --build-jobs --test-threads --color --format --message-format --retries \
            --max-fail --no-tests --success-output --failure-output --status-level \
            --final-status-level --show-progress --stress-count --stress-duration",
        ),
        (NAME, "--target -P --profile --cargo-profile"),
        (Takes::Input, "--manifest-path --config-file"),
        (Takes::ReportFolder, "--target-dir"),
        (Takes::Unsafe, "--config"),
    ],
    operands: Takes::Text,
    ..NOTHING
};

/// Each test file, and the places where it is compiled.
type Homes<'a> = BTreeMap<&'a str, Vec<Home>>;

fn recognise(program: &str, words: &[String], subcommand: &[&str]) -> Option<usize> {
    // A toolchain such as `+nightly` may come first.
    let start = usize::from(words.first()?.starts_with('+'));
    let end = start + subcommand.len();
    if program != "cargo" || words.get(start..end)? != subcommand {
        return None;
    }
    Some(1 + end)
}

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words.iter().filter(|word| *word != "--"), &OPTIONS);
    let written_sets = arguments.values("-E --filterset --filter-expr");
    if arguments.positional.is_empty() && written_sets.is_empty() && !arguments.has("--test") {
        return Ok(Selection::Everything);
    }
    let only_cargo_knows = || unknown("only Cargo can tell what it selects");
    if arguments.has("--doc") {
        return Err(only_cargo_knows());
    }
    let scope = Scope::read(suite, folder, &arguments).ok_or_else(only_cargo_knows)?;
    let filtersets = Filtersets::parse(&written_sets).ok_or_else(only_cargo_knows)?;

    let mut homes = Homes::new();
    for path in suite.test_files(&scope.root, |language| language == Language::Rust) {
        homes.insert(path, suite.homes(path));
    }
    for name in arguments.values("--test") {
        if !has_test_target(suite, &scope.root, name) {
            return Err(missing_test_target(name, &scope.root, &homes));
        }
    }
    let mut undeclared = Vec::new();
    for (path, places) in &mut homes {
        if places.is_empty() {
            undeclared.push(*path);
        }
        places.retain(|home| scope.contains(home));
    }
    homes.retain(|_, places| !places.is_empty());
    if !homes.is_empty() && !filtersets.are_understood() {
        let reason = "its filterset uses a predicate that only nextest can work out";
        return Err(unknown(reason));
    }

    let filter = Filter::new(suite, &arguments, filtersets);
    let first_filter = arguments.positional.first().or(written_sets.first());
    let first_filter = first_filter.unwrap_or(&"");
    let selection = collect(suite, &scope.root, &homes, &filter, first_filter);
    if matches!(selection, Selection::Empty(_))
        && let Some(reason) = why_not_compiled(suite, &homes, &undeclared, &filter)
    {
        return Err(empty(reason));
    }
    if arguments.has("--no-run --list") {
        return Ok(selection.without_running("it only builds or lists tests, and runs none"));
    }
    Ok(selection)
}

/// Why a test that the filter names is left out of the build, if there is such a test.
fn why_not_compiled(
    suite: &Suite,
    homes: &Homes,
    undeclared: &[&str],
    filter: &Filter,
) -> Option<String> {
    for (path, places) in homes {
        for test in &suite.outline(path).tests {
            for home in places {
                if filter.accepts(home, test)
                    && let Some(condition) = filter.features.unmet(home, test)
                {
                    let name = test.own_name();
                    return Some(format!("`{name}` is compiled only with `{condition}`"));
                }
            }
        }
    }
    for (path, outline) in suite.parse(undeclared) {
        for test in &outline.tests {
            if filter.names.iter().any(|name| test.name().contains(name)) {
                return Some(format!(
                    "{path} is never compiled, since no `mod` line leads to it"
                ));
            }
        }
    }
    None
}

fn rust_files<'a>(suite: &'a Suite, root: &str) -> impl Iterator<Item = &'a String> {
    let files = suite.snapshot.files.under(root).iter();
    files.filter(|path| path.ends_with(".rs"))
}

fn has_test_target(suite: &Suite, root: &str, name: &str) -> bool {
    let name = Wildcard::new(name);
    rust_files(suite, root)
        .flat_map(|path| suite.homes(path))
        .any(|home| home.target.kind == TargetKind::Test && name.matches(&home.target.name))
}

fn missing_test_target(name: &str, root: &str, homes: &Homes) -> Selection {
    let targets = homes
        .values()
        .flatten()
        .map(|home| home.target.name.as_str());
    Selection::Empty(Emptiness {
        reason: format!("there is no test target `{name}`"),
        nearest: match words::nearest(name, targets) {
            Some(target) => Nearest::Known(target.to_owned()),
            None => Nearest::Nothing,
        },
        missing_file: paths::join(root, &format!("tests/{name}.rs")),
    })
}

/// The arguments that choose among the tests of the targets that are built.
struct Filter<'a> {
    names: Vec<&'a str>,
    skipped_names: Vec<&'a str>,
    is_exact: bool,
    filtersets: Filtersets,
    /// Whether it runs the tests that are marked `#[ignore]`, and whether it runs no others.
    runs_ignored: bool,
    is_only_ignored: bool,
    features: Features<'a>,
}

impl<'a> Filter<'a> {
    fn new(suite: &'a Suite, arguments: &Arguments<'a>, filtersets: Filtersets) -> Self {
        let run_ignored = arguments.last("--run-ignored").unwrap_or_default();
        let is_only_ignored =
            arguments.has("--ignored") || matches!(run_ignored, "only" | "ignored-only");
        Self {
            names: arguments.positional.clone(),
            skipped_names: arguments.values("--skip"),
            is_exact: arguments.has("--exact"),
            filtersets,
            runs_ignored: is_only_ignored
                || arguments.has("--include-ignored")
                || run_ignored == "all",
            is_only_ignored,
            features: Features::read(suite, arguments),
        }
    }

    fn accepts(&self, home: &Home, test: &Test) -> bool {
        if self.is_only_ignored && test.skip.is_none() {
            return false;
        }
        full_names(home, test).iter().any(|full_name| {
            let matches = |name: &&str| self.matches_name(name, full_name, test);
            (self.names.is_empty() || self.names.iter().any(matches))
                && !self.skipped_names.iter().any(matches)
                && self.filtersets.accept(home, full_name)
        })
    }

    fn matches_name(&self, name: &str, full_name: &str, test: &Test) -> bool {
        // A macro such as rstest puts a test's cases in a module that is named after the test.
        if test.cases == Cases::Unknown && name.starts_with(&format!("{full_name}::")) {
            return true;
        }
        if self.is_exact {
            full_name == name
        } else {
            full_name.contains(name)
        }
    }
}

/// The names under which Cargo lists a test: its own, or one for each case that is known.
fn full_names(home: &Home, test: &Test) -> Vec<String> {
    let own = home.full_name(test);
    match &test.cases {
        Cases::Known(cases) => cases
            .iter()
            .map(|case| format!("{own}::{}", case.id))
            .collect(),
        Cases::One | Cases::Unknown => vec![own],
    }
}

/// `first_filter` is the one that is quoted if nothing matches.
fn collect(
    suite: &Suite,
    root: &str,
    homes: &Homes,
    filter: &Filter,
    first_filter: &str,
) -> Selection {
    let paths: Vec<&str> = homes.keys().copied().collect();
    let files = suite.parse(&paths);
    let mut found = tests_where(&files, |path, test| {
        homes[path]
            .iter()
            .any(|home| filter.accepts(home, test) && filter.features.unmet(home, test).is_none())
    });
    if found.is_empty() {
        let may_be_hidden = if first_filter.is_empty() {
            files.is_empty() || has_unknown_names(&files)
        } else {
            may_hide(suite, root, &files, first_filter)
        };
        return nothing_matches(first_filter, &files, may_be_hidden);
    }
    if filter.runs_ignored {
        for each in &mut found {
            each.test.skip = None;
        }
    }
    let idle = idle_among(&filter.names, &found, |name, path, test| {
        let mut names = homes[path].iter().flat_map(|home| full_names(home, test));
        names.any(|full_name| filter.matches_name(name, &full_name, test))
    });
    let idle = idle.filter(|name| !may_hide(suite, root, &files, name));
    let idle = idle.map(|name| (*name).to_owned()).collect();
    Selection::Tests { found, idle }
}

/// Whether `filter` may match a test whose name cannot be read from the source.
fn may_hide(suite: &Suite, root: &str, files: &[Parsed], filter: &str) -> bool {
    let item = filter
        .rsplit("::")
        .find(|part| !part.is_empty())
        .unwrap_or(filter);
    // A documentation test is named after its item, and `#[path]` moves a module.
    let names_it_otherwise = |path: &String| {
        let text = suite.source(path);
        let source = text.as_str();
        (source.contains("/// ```") || source.contains("#[path")) && source.contains(item)
    };
    // Macros build names from words in the file, or number them `case_1`, `case_2` and so on.
    let may_build_it = |path: &str| {
        let text = suite.source(path);
        let source = text.as_str();
        item.starts_with("case")
            || source.contains(item)
            || (source.contains("test_case")
                && as_identifier(source).contains(item.trim_end_matches("_expects")))
    };
    rust_files(suite, root).any(names_it_otherwise)
        || files
            .chunks(1)
            .any(|file| has_unknown_names(file) && may_build_it(file[0].0))
}
