//! Which tests a command would run, worked out without running it.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Invocation;
use super::runner::cargo_layout::Layout;
use crate::code::{Cases, Language, Outline, Test};
use crate::repo::{Memo, Snapshot, paths};
use crate::text::words;

#[derive(Clone)]
pub struct FoundTest {
    pub path: String,
    pub test: Test,
}

#[derive(Clone)]
pub enum Selection {
    Tests {
        found: Vec<FoundTest>,
        /// The files and alternatives that select nothing.
        idle: Vec<String>,
    },
    /// The whole suite or whole folders, which names no particular test.
    Everything,
    Unknown(String),
    Empty(Emptiness),
}

#[derive(Clone)]
pub struct Emptiness {
    pub reason: String,
    pub nearest: Option<String>,
    pub missing_file: Option<String>,
}

/// The test files of a snapshot, each parsed when first needed.
pub struct Suite {
    pub snapshot: Arc<Snapshot>,
    outlines: Memo<String, Arc<Outline>>,
    manifests: Memo<String, Option<Arc<toml::Table>>>,
    /// By the path of a Cargo manifest.
    pub(super) layouts: Memo<String, Arc<Layout>>,
    script_titles: OnceLock<FxHashMap<Vec<String>, usize>>,
}

/// A test file and what is in it.
pub(super) type Parsed<'a> = (&'a str, Arc<Outline>);

impl Suite {
    pub fn new(snapshot: Arc<Snapshot>) -> Self {
        Self {
            snapshot,
            outlines: Memo::default(),
            manifests: Memo::default(),
            layouts: Memo::default(),
            script_titles: OnceLock::new(),
        }
    }

    /// A file that cannot be read may hold any test, so it counts as open-ended.
    pub fn outline(&self, path: &str) -> Arc<Outline> {
        self.outlines.get(path.to_owned(), || {
            let read = |text: crate::text::Text| {
                self.snapshot
                    .repo
                    .cache
                    .get((path, text.as_str()), || Outline::read(path, &text))
                    .ok()
            };
            Arc::new(
                self.snapshot
                    .load(path)
                    .ok()
                    .and_then(read)
                    .unwrap_or(Outline {
                        is_open_ended: true,
                        ..Outline::default()
                    }),
            )
        })
    }

    pub(super) fn parse<'p>(&self, paths: &[&'p str]) -> Vec<Parsed<'p>> {
        paths
            .par_iter()
            .map(|path| (*path, self.outline(path)))
            .collect()
    }

    /// The files under a folder that are of the language and may hold tests.
    pub(super) fn test_files(
        &self,
        folder: &str,
        is_wanted: impl Fn(Language) -> bool + Sync,
    ) -> Vec<&str> {
        let holds_tests = |path: &str, language: Language| match language {
            Language::Rust | Language::Java => self
                .snapshot
                .load(path)
                .is_ok_and(|text| language.may_hold_tests(path, text.as_str())),
            _ => language.may_hold_tests(path, ""),
        };
        let files = self
            .snapshot
            .files
            .under(folder)
            .par_iter()
            .map(String::as_str);
        files
            .filter(|path| {
                !path.contains("node_modules/")
                    && Language::of(path)
                        .is_some_and(|language| is_wanted(language) && holds_tests(path, language))
            })
            .collect()
    }

    /// How many JavaScript and TypeScript files have a test of each title.
    pub(super) fn script_titles(&self) -> &FxHashMap<Vec<String>, usize> {
        self.script_titles.get_or_init(|| {
            let is_a_test_file = |path: &&String| {
                Language::of(path).is_some_and(|language| {
                    language.is_javascript() && language.may_hold_tests(path, "")
                })
            };
            let mut counts = FxHashMap::default();
            for outline in self
                .snapshot
                .files
                .all()
                .iter()
                .filter(is_a_test_file)
                .map(|path| self.outline(path))
            {
                let titles: std::collections::BTreeSet<_> =
                    outline.tests.iter().map(|test| &test.names).collect();
                titles
                    .into_iter()
                    .for_each(|names| *counts.entry(names.clone()).or_default() += 1);
            }
            counts
        })
    }

    pub(super) fn toml(&self, path: &str) -> Option<Arc<toml::Table>> {
        self.manifests.get(path.to_owned(), || {
            self.snapshot
                .load(path)
                .ok()?
                .as_str()
                .parse()
                .ok()
                .map(Arc::new)
        })
    }

    pub fn select(&self, invocation: &Invocation) -> Option<Selection> {
        let runner = invocation.runner?;
        Some(match invocation.runs_in.as_deref() {
            _ if invocation.is_dynamic => {
                Selection::Unknown("it has a variable or a placeholder in it".to_owned())
            }
            _ if invocation
                .env
                .iter()
                .any(|(name, _)| name == "PYTEST_ADDOPTS" || name == "GOFLAGS") =>
            {
                Selection::Unknown("it takes options from its environment".to_owned())
            }
            None => Selection::Unknown("it runs outside this repository".to_owned()),
            Some(folder) if !folder.is_empty() && self.snapshot.files.under(folder).is_empty() => {
                self.missing(folder)
            }
            Some(folder) => (runner.select)(self, folder, invocation.arguments()),
        })
    }

    pub(super) fn missing(&self, path: &str) -> Selection {
        let files = &self.snapshot.files;
        let siblings = || {
            files
                .under(paths::folder(path))
                .iter()
                .map(String::as_str)
                .filter(|other| strsim::levenshtein(other, path) <= 3)
        };
        let nearest = files
            .named(paths::name(path))
            .next()
            .or_else(|| words::nearest(path, siblings()));
        Selection::Empty(Emptiness {
            reason: format!("{path} does not exist"),
            nearest: nearest.map(str::to_owned),
            missing_file: Some(path.to_owned()),
        })
    }
}

pub(super) fn tests_where(
    files: &[Parsed],
    is_selected: impl Fn(&str, &Test) -> bool,
) -> Vec<FoundTest> {
    let all = files
        .iter()
        .flat_map(|(path, outline)| outline.tests.iter().map(move |test| (*path, test)));
    all.filter(|(path, test)| is_selected(path, test))
        .map(|(path, test)| FoundTest {
            path: path.to_owned(),
            test: test.clone(),
        })
        .collect()
}

/// Whether some test in these files has a name that only running it would tell.
pub(super) fn has_unknown_names(files: &[Parsed]) -> bool {
    files.iter().any(|(_, outline)| {
        outline.is_open_ended
            || outline
                .tests
                .iter()
                .any(|test| test.cases == Cases::Unknown)
    })
}

/// The answer when a filter matches no test that can be seen.
pub(super) fn nothing_matches(filter: &str, files: &[Parsed], may_be_hidden: bool) -> Selection {
    if may_be_hidden {
        return Selection::Unknown(format!(
            "no test in the source matches `{filter}`, but some are named at run time"
        ));
    }
    let wanted = words::split(filter)
        .max_by_key(|word| word.len())
        .unwrap_or(filter)
        .to_lowercase();
    // A filter is usually part of a name, so each run of the name's words is tried as well.
    let closeness = |name: &str| {
        let name = name.to_lowercase();
        let parts: Vec<&str> = name.split(['_', ' ']).collect();
        let runs = parts
            .windows(wanted.split('_').count().min(parts.len()))
            .map(|run| run.join("_"));
        runs.chain([name.clone()])
            .map(|run| strsim::normalized_damerau_levenshtein(&run, &wanted))
            .fold(0.0, f64::max)
    };
    let names = files
        .iter()
        .flat_map(|(_, outline)| &outline.tests)
        .flat_map(|test| &test.names);
    let nearest = names
        .map(|name| (closeness(name), name))
        .filter(|(score, _)| *score >= 0.5)
        .min_by(|a, b| b.0.total_cmp(&a.0));
    let reason = if filter.is_empty() {
        "there is no test in what it names".to_owned()
    } else {
        format!("no test matches `{filter}`")
    };
    Selection::Empty(Emptiness {
        reason,
        nearest: nearest.map(|(_, name)| name.clone()),
        missing_file: None,
    })
}
