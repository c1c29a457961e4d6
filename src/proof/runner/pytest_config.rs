//! The settings in pytest's configuration that bear on what is collected.

use crate::proof::Suite;
use crate::repo::paths;
use crate::text::pattern;

pub struct Config {
    pub root: String,
    pub addopts: Vec<String>,
    pub testpaths: Vec<String>,
    pub python_files: Vec<String>,
    pub norecursedirs: Vec<String>,
    /// Whether tests go by other names than `test*` and `Test*`.
    pub renames_tests: bool,
}

/// A setting's value, as words.
type Lookup = Box<dyn Fn(&str) -> Option<Vec<String>>>;

const FILES: [&str; 7] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];

/// The first configuration at or above `folder`, as pytest finds it.
pub fn find(suite: &Suite, folder: &str) -> Config {
    let candidates = paths::folders(&format!("{folder}/_"))
        .flat_map(|folder| FILES.map(|name| paths::join(folder, name)))
        .flatten()
        .collect::<Vec<_>>();
    candidates
        .iter()
        .find_map(|path| read(suite, path))
        .unwrap_or_else(|| Config::new("", Box::new(|_| None)))
}

pub fn read(suite: &Suite, path: &str) -> Option<Config> {
    let text = suite.snapshot.text(path).ok()?;
    let words: Lookup = if path.ends_with(".toml") {
        let manifest = suite.toml(path)?;
        let section = manifest
            .get("tool")
            .and_then(|tool| tool.get("pytest"))
            .or(manifest.get("pytest"))?;
        let section = section.get("ini_options").unwrap_or(section).clone();
        Box::new(move |key| match section.get(key)? {
            toml::Value::Array(items) => Some(
                items
                    .iter()
                    .filter_map(|item| item.as_str())
                    .map(str::to_owned)
                    .collect(),
            ),
            value => shlex::split(value.as_str()?),
        })
    } else {
        let section = pattern!(r"(?m)^\[(?:tool:)?pytest\][ \t]*\n((?:[^\[\n].*\n?|\n)*)")
            .captures(text.as_str())?[1]
            .to_owned();
        Box::new(move |key| {
            let mut entries =
                pattern!(r"(?m)^([a-z_]+)[ \t]*[=:](.*(?:\n[ \t]+.*)*)").captures_iter(&section);
            shlex::split(&entries.find(|entry| &entry[1] == key)?[2])
        })
    };
    Some(Config::new(paths::folder(path), words))
}

impl Config {
    fn new(root: &str, words: Lookup) -> Self {
        let differs = |key, usual: &str| {
            words(key)
                .is_some_and(|patterns| patterns.iter().any(|pattern| !pattern.starts_with(usual)))
        };
        let or = |key, usual: &str| {
            words(key).unwrap_or_else(|| usual.split_whitespace().map(str::to_owned).collect())
        };
        Self {
            root: root.to_owned(),
            addopts: or("addopts", ""),
            testpaths: or("testpaths", ""),
            python_files: or("python_files", "test_*.py *_test.py"),
            norecursedirs: or(
                "norecursedirs",
                "*.egg .* _darcs build CVS dist node_modules venv",
            ),
            renames_tests: differs("python_functions", "test") || differs("python_classes", "Test"),
        }
    }
}
