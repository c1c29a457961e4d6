//! The settings in pytest's configuration that decide which tests are collected, and the arguments
//! that override them.

use std::sync::Arc;

use ini::{Ini, ParseOption};

use super::filter::Filter;
use super::options::OPTIONS;
use crate::code::Test;
use crate::proof::Suite;
use crate::proof::runner::options::Arguments;
use crate::proof::runner::patterns::Wildcard;
use crate::proof::selection::expression::{Expression, word_or_bracket};
use crate::repo::paths;

/// The files that may hold the configuration, in the order in which pytest tries them.
const FILES: [&str; 7] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];
const KEEPS_UNICODE: &str = "disable_test_id_escaping_and_forfeit_all_rights_to_community_support";
const DEFAULT_PYTHON_FILES: &str = "test_*.py *_test.py";
const DEFAULT_NORECURSEDIRS: &str = "*.egg .* _darcs build CVS dist node_modules venv";

pub struct Config {
    /// The folder of the configuration file, which pytest calls `rootdir`.
    pub root: String,
    pub addopts: Vec<String>,
    pub testpaths: Vec<String>,
    pub python_files: Vec<String>,
    pub norecursedirs: Vec<String>,
    /// Whether tests go by other names than `test*` and `Test*`.
    pub renames_tests: bool,
    /// Whether what is not ASCII is escaped in the IDs of parameters.
    pub escapes_ids: bool,
}

/// pytest uses the file that `-c` names, or else searches upwards from the first path.
pub fn of_command(suite: &Suite, folder: &str, arguments: &Arguments) -> Arc<Config> {
    if let Some(file) = arguments.last("-c --config-file")
        && let Some(path) = paths::join(folder, file)
        && let Some(config) = read(suite, &path)
    {
        return Arc::new(config);
    }
    if let Some(first) = arguments.positional.first()
        && let Some(file) = first.split("::").next()
        && let Some(path) = paths::join(folder, file)
    {
        return find(suite, &path);
    }
    find(suite, folder)
}

/// The first configuration at or above `folder`, or else pytest's defaults.
fn find(suite: &Suite, folder: &str) -> Arc<Config> {
    let own_config = |folder: &str| {
        suite.pytest_configs(folder).get(folder.to_owned(), || {
            let mut files = FILES.iter().filter_map(|name| paths::join(folder, name));
            files.find_map(|path| read(suite, &path)).map(Arc::new)
        })
    };
    let mut upwards = std::iter::once(folder).chain(paths::folders(folder));
    let found = upwards.find_map(own_config);
    found.unwrap_or_else(|| Arc::new(Config::new("", |_| None)))
}

/// Returns `None` if the file is missing, is malformed, or has no section for pytest.
fn read(suite: &Suite, path: &str) -> Option<Config> {
    let text = suite.snapshot.text(path).ok()?;
    let root = paths::folder(path);
    if path.ends_with(".toml") {
        let table = suite.toml(path)?;
        from_toml(root, &table)
    } else {
        from_ini(root, text.as_str())
    }
}

fn from_toml(root: &str, table: &toml::Table) -> Option<Config> {
    let under_tool = table.get("tool").and_then(|tool| tool.get("pytest"));
    let section = under_tool.or(table.get("pytest"))?;
    let section = section.get("ini_options").unwrap_or(section);
    Some(Config::new(root, |key| toml_words(section.get(key)?)))
}

/// A setting is a list of words, or one string of them.
fn toml_words(value: &toml::Value) -> Option<Vec<String>> {
    if value.as_bool() == Some(true) {
        return Some(Vec::new());
    }
    let Some(items) = value.as_array() else {
        return shlex::split(value.as_str()?);
    };
    let words = items.iter().filter_map(toml::Value::as_str);
    Some(words.map(str::to_owned).collect())
}

fn from_ini(root: &str, text: &str) -> Option<Config> {
    // Quotes and backslashes are left for `shlex`.
    let options = ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        enabled_indented_mutiline_value: true,
        ..ParseOption::default()
    };
    let ini = Ini::load_from_str_opt(&pytest_section(text)?, options).ok()?;
    Some(Config::new(root, |key| {
        shlex::split(ini.get_from(None::<&str>, key)?)
    }))
}

/// The lines of pytest's section. rust-ini is stricter than pytest: it would reject the whole file
/// for a line such as `[flake8] # why`, and would end a value at a comment between its lines.
fn pytest_section(text: &str) -> Option<String> {
    let mut lines = text.lines();
    lines.find(|line| matches!(line.trim_end(), "[pytest]" | "[tool:pytest]"))?;
    let settings: Vec<&str> = lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.trim_start().starts_with(['#', ';']))
        .collect();
    Some(settings.join("\n"))
}

impl Config {
    /// `setting` gives the words of a setting, if it is set.
    fn new(root: &str, setting: impl Fn(&str) -> Option<Vec<String>>) -> Self {
        let functions = setting("python_functions").unwrap_or_default();
        let classes = setting("python_classes").unwrap_or_default();
        Self {
            root: root.to_owned(),
            escapes_ids: setting(KEEPS_UNICODE).is_none(),
            addopts: setting("addopts").unwrap_or_default(),
            testpaths: setting("testpaths").unwrap_or_default(),
            python_files: setting("python_files").unwrap_or_else(|| words(DEFAULT_PYTHON_FILES)),
            norecursedirs: setting("norecursedirs").unwrap_or_else(|| words(DEFAULT_NORECURSEDIRS)),
            renames_tests: functions.iter().any(|pattern| !pattern.starts_with("test"))
                || classes.iter().any(|pattern| !pattern.starts_with("Test")),
        }
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// Whether `addopts` deselects a test.
pub fn by_addopts(suite: &Suite, path: &str, test: &Test) -> bool {
    let config = find(suite, paths::folder(path));
    let addopts = Arguments::read(&config.addopts, &OPTIONS);
    let ignored = addopts.values("--ignore");
    let mut ignored = ignored
        .iter()
        .filter_map(|it| paths::join(&config.root, it));
    ignored.any(|folder| paths::is_within(path, &folder))
        || Wildcard::any_matches(&Wildcard::each(&addopts.values("--ignore-glob")), path)
        || Filter::read(&addopts, &config).is_ok_and(|filter| !filter.accepts(path, test))
}

/// Whether a command may run what `addopts` deselects. A `conftest.py` can add marks unseen, so this
/// compares the expressions. `names_its_tests` says that the visible marks were found harmless.
pub fn is_overridden(suite: &Suite, folder: &str, words: &[String], names_its_tests: bool) -> bool {
    let written = Arguments::read(words, &OPTIONS);
    let config = of_command(suite, folder, &written);
    let settings = written.values("-o --override-ini");
    let mut addopts = config.addopts.clone();
    if let Some(own) = settings.iter().find_map(|it| it.strip_prefix("addopts=")) {
        addopts = shlex::split(own).unwrap_or_default();
    }
    let effective = Arguments::read(addopts.iter().chain(words), &OPTIONS);
    let overrides = |config: &Config| {
        let default = Arguments::read(&config.addopts, &OPTIONS);
        let drops = |option| {
            let kept = effective.values(option);
            default.values(option).iter().any(|it| !kept.contains(it))
        };
        let widens = |option| {
            let given = effective.last(option).unwrap_or_default();
            let default = default.last(option).unwrap_or_default();
            lets_in_more(given, default, names_its_tests)
        };
        widens("-m")
            || widens("-k")
            || (!names_its_tests && drops("--ignore --ignore-glob --deselect"))
    };
    overrides(&config) || overrides(&find(suite, folder))
}

/// Whether `given` accepts a test that `default` rejects for one of its terms.
fn lets_in_more(given: &str, default: &str, only_if_asked: bool) -> bool {
    let token = word_or_bracket();
    let accepts = |text: &str, mark: &str| {
        Expression::parse(text, token).is_none_or(|it| it.holds(&|term| term == mark))
    };
    if only_if_asked && accepts(given, "") {
        return false;
    }
    let mut marks = token.find_iter(default).map(|found| found.as_str());
    marks.any(|mark| !accepts(default, mark) && accepts(given, mark))
}

#[cfg(test)]
mod tests {
    use super::from_ini;

    #[test]
    fn an_ini_value_goes_on_over_indented_lines() {
        let text = "[testenv]\ndeps =\n    a[b]>=1\n\n[tool:pytest]\naddopts =\n    \
            -m \"not slow\"\n# why\n    --tb=short\ntestpaths: tests\n";
        let config = from_ini("", text).unwrap();
        assert_eq!(config.addopts, ["-m", "not slow", "--tb=short"]);
        assert_eq!(config.testpaths, ["tests"]);
    }

    #[test]
    fn the_sections_of_other_tools_do_not_matter() {
        let text = "[flake8] # why\nflag\n[pytest]\ntestpaths = a\n[other]\naddopts = -x\n";
        let config = from_ini("", text).unwrap();
        assert_eq!(config.testpaths, ["a"]);
        assert!(config.addopts.is_empty());
    }
}
