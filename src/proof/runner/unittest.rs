//! `python -m unittest`: dotted names, paths, `discover` and `-k`.

use super::biting::Biting;
use super::options::{Arguments, NOTHING, Options, Style, Takes};
use super::patterns::{Wildcard, inside_repository};
use super::{Finished, Runner};
use crate::code::{Language, Outline, Shape, Test};
use crate::proof::results::junit::{Case, Outcome};
use crate::proof::selection::{Selected, has_unknown_names, nothing_matches, tests_where, unknown};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;

pub const RUNNER: Runner = Runner {
    ask_for_report: |words, _, _| words.push("-v".to_owned()),
    read_report,
    biting: &BITING,
    ..Runner::new(&["unittest"], select, &OPTIONS)
};

const BITING: Biting = Biting {
    stop_early: |words| words.push("--failfast".to_owned()),
    ..super::pytest::BITING
};

const OPTIONS: Options = Options {
    style: Style::Clustered,
    flags: "-v --verbose -q --quiet -f --failfast -c --catch -b --buffer --locals",
    values: &[
        (Takes::Filter, "-k -p --pattern"),
        (Takes::Text, "--durations"),
        (
            Takes::Input,
            "-s --start-directory -t --top-level-directory",
        ),
    ],
    operands: Takes::Test,
    ..NOTHING
};

/// Some files, and the class and method that are wanted of them.
struct Target {
    files: Vec<String>,
    names: Vec<String>,
}

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words, &OPTIONS);
    let mut targets = Vec::new();
    if matches!(arguments.positional[..], [] | ["discover", ..]) {
        targets.push(discover(suite, folder, &arguments)?);
    } else {
        for written in &arguments.positional {
            targets.push(read_target(suite, folder, written)?);
        }
    }
    let keywords = arguments.values("-k");
    let mut found = Vec::new();
    let mut scope = Vec::new();
    for target in &targets {
        let paths: Vec<&str> = target.files.iter().map(String::as_str).collect();
        let files = suite.parse(&paths);
        let mut covered = tests_where(&files, |path, test| {
            test.names.starts_with(&target.names) && is_in_test_case(&suite.outline(path), test)
        });
        if covered.is_empty() {
            let may_be_hidden = has_unknown_names(&files)
                || paths.iter().any(|path| builds_its_own_suite(suite, path));
            let name = target.names.join(".");
            return Err(nothing_matches(&name, &files, may_be_hidden));
        }
        covered.retain(|each| has_keyword(&keywords, &each.path, &each.test));
        found.extend(covered);
        scope.extend(files);
    }
    if found.is_empty() {
        let may_be_hidden = has_unknown_names(&scope);
        return Err(nothing_matches(&keywords.join(" "), &scope, may_be_hidden));
    }
    Ok(Selection::of(found))
}

/// `discover` takes its folder and its pattern as options, or in that order.
fn discover(suite: &Suite, folder: &str, arguments: &Arguments) -> Result<Target, Selection> {
    let positional = |index: usize| arguments.positional.get(index).copied();
    let start = arguments
        .last("-s --start-directory")
        .or(positional(1))
        .unwrap_or(".");
    let file_names = arguments
        .last("-p --pattern")
        .or(positional(2))
        .unwrap_or("test*.py");
    let path = inside_repository(folder, start)?;
    let under = suite.snapshot.files.under(&path);
    if under.is_empty() && start.contains('/') {
        return Err(suite.missing(&path));
    }
    if under.is_empty() {
        return Err(imported_from_elsewhere(start));
    }
    let is_any_test_file = matches!(file_names, "test*.py" | "test_*.py" | "*_test.py" | "*.py");
    if is_any_test_file && !arguments.has("-k") {
        return Err(Selection::Everything);
    }
    let wildcard = Wildcard::new(file_names);
    let mut files = under.to_vec();
    files.retain(|file| wildcard.matches(paths::name(file)));
    Ok(Target {
        files,
        names: Vec::new(),
    })
}

/// Reads `tests/test_a.py`, or `tests.test_a.Login.test_retry`.
fn read_target(suite: &Suite, folder: &str, written: &str) -> Result<Target, Selection> {
    let index = &suite.snapshot.files;
    if written.ends_with(".py") {
        let path = inside_repository(folder, written)?;
        if written.contains('*') {
            return Err(unknown("a shell chooses its files"));
        }
        if !index.contains(&path) {
            return Err(suite.missing(&path));
        }
        return Ok(Target {
            files: vec![path],
            names: Vec::new(),
        });
    }
    let mut parts: Vec<String> = written.split('.').map(str::to_owned).collect();
    for length in 1..=parts.len() {
        let module = parts[..length].join("/");
        let path = inside_repository(folder, &module)?;
        let file = format!("{path}.py");
        if index.contains(&file) {
            return Ok(Target {
                files: vec![file],
                names: parts.split_off(length),
            });
        }
        if !index.under(&path).is_empty() {
            continue;
        }
        // `PYTHONPATH` or an installed package may supply it, and a class may be in `__init__.py`.
        let is_elsewhere = !index.matching(&format!("{module}.py")).is_empty();
        let is_class = parts[length - 1].starts_with(char::is_uppercase);
        if is_elsewhere || is_class || (length == 1 && !module.starts_with("test_")) {
            break;
        }
        return Err(suite.missing(&file));
    }
    Err(imported_from_elsewhere(written))
}

fn imported_from_elsewhere(name: &str) -> Selection {
    Selection::Unknown(format!("only Python can tell what `{name}` imports"))
}

/// unittest passes over plain functions, and over classes that have no base.
fn is_in_test_case(outline: &Outline, test: &Test) -> bool {
    let mut symbols = outline.symbols.iter();
    symbols.any(|symbol| symbol.names == test.group_names() && symbol.shape == Shape::Derived)
}

fn builds_its_own_suite(suite: &Suite, path: &str) -> bool {
    !Language::Python.may_hold_tests(path, "") || suite.mentions(path, &["load_tests", "TestSuite"])
}

/// A keyword is part of the test's dotted name, or with a `*` a pattern for all of it.
fn has_keyword(keywords: &[&str], path: &str, test: &Test) -> bool {
    let module = path.trim_end_matches(".py").replace('/', ".");
    let mut name = format!("{module}.{}", test.names.join("."));
    if keywords
        .iter()
        .any(|keyword| !keyword.contains('*') && name.contains(keyword))
    {
        return true;
    }
    // Where the module's name starts depends on the folder that it is imported from.
    for _ in path.split('/') {
        if Wildcard::any_matches(&Wildcard::each(keywords), &name) {
            return true;
        }
        name.drain(..name.find('.').map_or(0, |dot| dot + 1));
    }
    keywords.is_empty()
}

/// Reads what `-v` prints. A test's own output may hide its verdict, so the list of failures at
/// the end decides.
fn read_report(finished: &Finished) -> Vec<Case> {
    let heading = pattern!(
        r"(?m)^(?<problem>(?:FAIL|ERROR|UNEXPECTED SUCCESS): )?(?<name>\w+) \((?<owner>[\w.]+)\)"
    );
    let has_ended = pattern!(r"(?m)^Ran [0-9]+ tests? in ").is_match(finished.output);
    let sections = heading.split(finished.output).skip(1);
    let mut cases = Vec::new();
    for (found, printed) in heading.captures_iter(finished.output).zip(sections) {
        let name = &found["name"];
        // Since Python 3.11 the brackets hold the method's name too.
        let owner = found["owner"].trim_end_matches(&format!(".{name}"));
        let is_broken_setup = name.starts_with("setUp") && found.name("problem").is_some();
        let outcome = if owner.ends_with("_FailedTest") || is_broken_setup {
            Outcome::Errored
        } else if found.name("problem").is_some() {
            Outcome::Failed
        } else if pattern!(r"(?m)(^|\.\.\. )(skipped ['\x22]|expected failure$)").is_match(printed)
        {
            Outcome::Skipped
        } else if has_ended {
            Outcome::Passed
        } else {
            continue;
        };
        cases.push(Case::new(owner.to_owned(), name.to_owned(), outcome));
    }
    cases
}
