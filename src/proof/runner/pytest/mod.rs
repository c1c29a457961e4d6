//! pytest: paths, node IDs, `-k`, `-m`, `--deselect` and `--ignore`.

mod collect;
pub mod config;
mod filter;
pub mod options;
mod target;

use self::config::Config;
use self::filter::Filter;
use self::options::{OPTIONS, RUNS_NO_TEST};
use self::target::Target;
use super::Runner;
use super::biting::{Biting, Stack};
use super::builder::{Part, argument, nearest_with};
use super::options::Arguments;
use super::patterns::Wildcard;
use crate::code::Test;
use crate::code::naming::without_extension;
use crate::proof::coverage::Tool;
use crate::proof::selection::{Selected, unknown};
use crate::proof::{Invocation, Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const RUNNER: Runner = Runner {
    ask_for_report: |words, report, _| words.push(format!("--junitxml={report}")),
    biting: &BITING,
    ..Runner::new(&["pytest", "py.test"], select, &OPTIONS)
};

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let words = options::normalise(words, folder, &suite.snapshot.files);
    let written = Arguments::read(&words, &OPTIONS);
    let config = config::of_command(suite, folder, &written);
    let mut addopts = options::normalise(&config.addopts, folder, &suite.snapshot.files);
    let overrides = written.values("-o --override-ini");
    if overrides.iter().any(|it| it.starts_with("addopts")) {
        addopts.clear();
    }
    let effective = Arguments::read(addopts.iter().chain(&words), &OPTIONS);
    if only_pytest_can_collect(&written, &effective) {
        return Err(unknown("it collects by rules that only pytest can apply"));
    }

    let mut targets = find_targets(suite, folder, &written.positional, &config)?;
    remove_ignored_files(&mut targets, folder, &effective);
    let filter = Filter::read(&effective, &config)?;
    // A folder names particular tests only with a filter such as `-k login`. `-m "not slow"`, or a
    // filter from the configuration, still means the whole folder.
    if !(written.has("-k -m") && filter.asks_for_something()) {
        targets.retain(|target| !target.is_folder);
    }
    if targets.is_empty() {
        return Ok(Selection::Everything);
    }
    let selection = collect::collect(suite, &targets, &filter, &config);
    if effective.has(RUNS_NO_TEST) {
        return Ok(selection.without_running("it only lists tests, and runs none"));
    }
    Ok(selection)
}

/// `written` has the command's own arguments. `effective` also has those from `addopts`.
fn only_pytest_can_collect(written: &Arguments, effective: &Arguments) -> bool {
    let is_narrowed = !written.positional.is_empty() || written.has("-k");
    let names_a_file = written.positional.iter().any(|path| path.contains(".py"));
    effective.has("--pyargs --lf --last-failed --doctest-modules") && is_narrowed && !names_a_file
}

/// The paths in the command, or else the configured `testpaths`, or else the current folder.
fn find_targets<'a>(
    suite: &'a Suite,
    folder: &str,
    positional: &[&str],
    config: &Config,
) -> Result<Vec<Target<'a>>, Selection> {
    let mut targets = Vec::new();
    for written in positional {
        targets.extend(Target::read(suite, folder, written, config)?);
    }
    if targets.is_empty() && config.root == folder {
        for path in &config.testpaths {
            if let Ok(Some(mut target)) = Target::read(suite, folder, path, config) {
                // Even a single file here is the whole suite, and not the author's choice of tests.
                target.is_folder = true;
                targets.push(target);
            }
        }
    }
    if targets.is_empty() {
        targets.extend(Target::read(suite, folder, ".", config)?);
    }
    Ok(targets)
}

fn remove_ignored_files(targets: &mut [Target], folder: &str, arguments: &Arguments) {
    let ignored_globs = Wildcard::each(&arguments.values("--ignore-glob"));
    let ignored_paths: Vec<String> = arguments
        .values("--ignore")
        .iter()
        .filter_map(|path| paths::join(folder, path))
        .collect();
    for target in targets.iter_mut().filter(|target| target.is_folder) {
        let named = paths::join(folder, &target.written).unwrap_or_default();
        for ignored in &ignored_paths {
            // A folder that the command names is collected, even inside one that is ignored.
            if !paths::is_within(&named, ignored) {
                target.files.retain(|file| !paths::is_within(file, ignored));
            }
        }
        target
            .files
            .retain(|file| !Wildcard::any_matches(&ignored_globs, file));
    }
}

pub fn part(suite: &Suite, path: &str, test: &Test, written: &[&Invocation]) -> Part {
    let marks = "pyproject.toml setup.py setup.cfg tox.ini pytest.ini pytest.toml";
    let folder = nearest_with(suite, path, marks).unwrap_or_default();
    let is_used = |runner: &str| {
        let mut heads = written.iter().map(|it| it.program());
        heads.any(|head| head.iter().any(|word| word == runner))
    };
    // Such a project may not have pytest at all.
    if !test.group_names().is_empty() && is_used("unittest") && !is_used("pytest") {
        let module = argument(folder, without_extension(path)).replace('/', ".");
        let head = [interpreter(suite, folder), "-m", "unittest"];
        return Part::new(folder, &head).with_target(format!("{module}.{}", test.names.join(".")));
    }
    let head = [interpreter(suite, folder), "-m", "pytest"];
    Part::new(folder, &head).with_target(format!("{}::{}", argument(folder, path), test.name()))
}

/// The project's own interpreter has its dependencies.
fn interpreter(suite: &Suite, folder: &str) -> &'static str {
    let project = suite.snapshot.repo.root.join(folder);
    let mut own = [".venv/bin/python", "venv/bin/python"].into_iter();
    // The command is spelled alike on every system, and `Scripts` is tried when it is started.
    let on_windows = |python: &str| python.replace("bin/python", "Scripts/python.exe");
    own.find(|python| project.join(python).is_file() || project.join(on_windows(python)).is_file())
        .unwrap_or("python3")
}

/// coverage.py is started by the copy's `sitecustomize`, so that it measures any launcher and each
/// process that the tests start.
pub const BITING: Biting = Biting {
    stop_early: |words| words.extend(["-x", "--tb=native", "--show-capture=no"].map(String::from)),
    stacks,
    coverage: Some(&Tool {
        environment: |run| Some(vec![("ROADMAP_COVERAGE", run.reports.clone().into())]),
        ask: |_, _| {},
        read: |run, _| run.read_lcov(),
        builds_apart: false,
        advice: "install coverage.py where the tests run, to find the lines that they execute",
    }),
};

/// Of a chain of exceptions, the last is the one that failed the test.
fn stacks(log: &str) -> Vec<Stack> {
    let Some((_, last)) = log.rsplit_once("Traceback (most recent call last):") else {
        return Vec::new();
    };
    let mut stack = Stack::read(last, pattern!(r#"File "([^"\n]+)", line ([0-9]+)"#));
    stack.frames.reverse();
    vec![stack]
}
