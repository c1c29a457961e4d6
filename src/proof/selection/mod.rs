//! Which tests a command would run, worked out without running it.

pub mod cargo_layout;
pub mod expression;
mod left_out;
pub mod nearest;
pub mod vocabulary;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::cargo_layout::{Home, Layout, Package};
use self::nearest::Nearest;
use self::vocabulary::{Vocabularies, distinct_words};
use super::runner::pytest;
use crate::code::{Cases, Language, Outline, Test, without_bodies};
use crate::repo::{Memo, Snapshot, digest_of, lock};
use crate::text::Text;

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

/// Either way it is the answer. An error is one that was clear before any test was looked at.
pub(super) type Selected = Result<Selection, Selection>;

impl Selection {
    pub(super) fn of(found: Vec<FoundTest>) -> Self {
        let idle = Vec::new();
        Self::Tests { found, idle }
    }

    /// The tests that it is known to select.
    pub fn tests(&self) -> &[FoundTest] {
        match self {
            Self::Tests { found, .. } => found,
            _ => &[],
        }
    }

    /// The answer for a command that only lists or builds what it selects.
    pub(super) fn without_running(self, reason: &str) -> Self {
        match self {
            Self::Tests { .. } => unknown(reason),
            other => other,
        }
    }
}

#[derive(Clone)]
pub struct Emptiness {
    pub reason: String,
    pub nearest: Nearest,
    pub missing_file: Option<String>,
}

/// The test files of a snapshot, each parsed when first needed.
pub struct Suite {
    pub snapshot: Arc<Snapshot>,
    pub(super) known: Arc<KnownTests>,
    /// By the path of a Cargo manifest.
    layouts: Memo<String, Arc<Layout>>,
    /// By document: the folders in which it says that its commands run.
    pub(super) stated_folders: Memo<String, Arc<[String]>>,
    /// By a folder and the rules for searching it: the places of its test files among its files.
    pub(super) collected: Memo<u128, Arc<[usize]>>,
}

/// What a [`Suite`] has worked out that no edit to a document can change.
#[derive(Default)]
pub struct KnownTests {
    /// No edit to any buffer can change these.
    saved: Arc<KnownFiles>,
    unsaved: KnownFiles,
    /// By the digest of a list of files.
    joined_vocabularies: Mutex<FxHashMap<u128, Arc<Vocabularies>>>,
    /// Not a [`Memo`], since selecting is parallel.
    pub(super) selections: Mutex<FxHashMap<SelectionKey, Arc<Selection>>>,
}

#[derive(Default)]
struct KnownFiles {
    outlines: Memo<String, Arc<Outline>>,
    judged_outlines: Memo<String, Arc<Outline>>,
    vocabularies: Memo<String, Arc<str>>,
    manifests: Memo<String, Option<Arc<toml::Table>>>,
    /// By the folder that holds one.
    pytest_configs: PytestConfigs,
    /// By a folder and some languages.
    test_files: Memo<(String, Vec<Language>), Arc<TestFiles>>,
}

type PytestConfigs = Memo<String, Option<Arc<pytest::config::Config>>>;

struct TestFiles {
    /// Among the files of their folder.
    places: Vec<usize>,
    /// In lower case, and made when first searched.
    paths: OnceLock<Vocabularies>,
}

impl KnownTests {
    /// What still holds after an edit to a buffer that is no document.
    pub fn of_saved_files(&self) -> Self {
        Self {
            saved: Arc::clone(&self.saved),
            ..Self::default()
        }
    }
}

/// A command's spelling, and whether a shell would expand part of it.
type SelectionKey = (String, bool);

/// A test file and what is in it.
pub(super) type Parsed<'a> = (&'a str, Arc<Outline>);

impl Suite {
    pub fn new(snapshot: Arc<Snapshot>) -> Self {
        Self::knowing(snapshot, Arc::default())
    }

    /// `known` must be from snapshots that differ from this one only in the text of documents.
    pub fn knowing(snapshot: Arc<Snapshot>, known: Arc<KnownTests>) -> Self {
        Self {
            snapshot,
            known,
            layouts: Memo::default(),
            stated_folders: Memo::default(),
            collected: Memo::default(),
        }
    }

    fn known_of(&self, path: &str) -> &KnownFiles {
        if self.snapshot.is_unsaved(path) {
            &self.known.unsaved
        } else {
            &self.known.saved
        }
    }

    /// Where the configuration of this folder is kept.
    pub(super) fn pytest_configs(&self, folder: &str) -> &PytestConfigs {
        if self.snapshot.has_unsaved_in(folder) {
            &self.known.unsaved.pytest_configs
        } else {
            &self.known.saved.pytest_configs
        }
    }

    /// A file that cannot be read may hold any test, so it counts as open-ended.
    pub fn outline(&self, path: &str) -> Arc<Outline> {
        self.known_of(path).outlines.get(path.to_owned(), || {
            let unreadable = Outline {
                is_open_ended: true,
                ..Outline::default()
            };
            Arc::new(self.read_outline(path).unwrap_or(unreadable))
        })
    }

    /// As [`Self::outline`], with every test judged. It is empty if the file cannot be read.
    pub fn judged_outline(&self, path: &str) -> Arc<Outline> {
        self.known_of(path)
            .judged_outlines
            .get(path.to_owned(), || {
                let text = self.snapshot.text(path).unwrap_or_default();
                Arc::new(
                    Outline::judged(path, &text, &self.snapshot.repo.cache).unwrap_or_default(),
                )
            })
    }

    fn read_outline(&self, path: &str) -> Option<Outline> {
        let text = self.snapshot.load(path).ok()?;
        Outline::cached(path, &text, &self.snapshot.repo.cache).ok()
    }

    /// Each word of a file's path and outside its functions' bodies, once and in lower case. Every
    /// filter of every command searches this, and it is far shorter than the file.
    fn vocabulary(&self, path: &str) -> Arc<str> {
        self.known_of(path).vocabularies.get(path.to_owned(), || {
            let derived = self.snapshot.derive(path, "vocabulary", |bytes| {
                let source = Text::from_bytes(bytes).unwrap_or_default();
                let declarations = without_bodies(path, source.as_str());
                distinct_words(&format!("{path}\n{declarations}"))
            });
            derived.unwrap_or_else(|_| distinct_words(path)).into()
        })
    }

    /// Most commands search the same files, so the answer is kept.
    pub(super) fn vocabularies(&self, paths: &[&str]) -> Arc<Vocabularies> {
        let key = digest_of(&paths);
        if let Some(known) = lock(&self.known.joined_vocabularies).get(&key) {
            return Arc::clone(known);
        }
        let is_claimed = |path: &str| self.known_of(path).vocabularies.is_claimed(path);
        let each = of_each(paths, is_claimed, |path| self.vocabulary(path));
        let joined = Arc::new(Vocabularies::join(&each));
        lock(&self.known.joined_vocabularies).insert(key, Arc::clone(&joined));
        joined
    }

    pub(super) fn parse<'p>(&self, paths: &[&'p str]) -> Vec<Parsed<'p>> {
        let is_claimed = |path: &str| self.known_of(path).outlines.is_claimed(path);
        of_each(paths, is_claimed, |path| (path, self.outline(path)))
    }

    /// The files under a folder that are of a wanted language and may hold tests.
    pub(super) fn test_files(
        &self,
        folder: &str,
        is_wanted: impl Fn(Language) -> bool,
    ) -> Vec<&str> {
        let files = self.snapshot.files.under(folder);
        let known = self.known_test_files(folder, is_wanted);
        known
            .places
            .iter()
            .map(|&place| files[place].as_str())
            .collect()
    }

    /// Those of [`Self::test_files`] that have one of `parts` in their path, in lower case.
    pub(super) fn test_files_with(
        &self,
        folder: &str,
        is_wanted: impl Fn(Language) -> bool,
        parts: &[String],
    ) -> Vec<&str> {
        let files = self.snapshot.files.under(folder);
        let known = self.known_test_files(folder, is_wanted);
        let paths = known.paths.get_or_init(|| {
            let lowercase = known
                .places
                .iter()
                .map(|&it| files[it].to_lowercase().into());
            Vocabularies::join(&lowercase.collect::<Vec<_>>())
        });
        let found: BTreeSet<usize> = parts.iter().flat_map(|part| paths.with(part)).collect();
        found
            .iter()
            .map(|&it| files[known.places[it]].as_str())
            .collect()
    }

    fn known_test_files(
        &self,
        folder: &str,
        is_wanted: impl Fn(Language) -> bool,
    ) -> Arc<TestFiles> {
        let files = self.snapshot.files.under(folder);
        let search = || {
            let is_test_file = |path: &str| {
                !path.contains("node_modules/") && self.may_hold_tests(path, &is_wanted)
            };
            Arc::new(TestFiles {
                places: (0..files.len())
                    .filter(|&it| is_test_file(&files[it]))
                    .collect(),
                paths: OnceLock::new(),
            })
        };
        let mut languages = Language::ALL.to_vec();
        languages.retain(|&it| is_wanted(it));
        let known = if languages.iter().any(|it| it.finds_tests_by_content()) {
            &self.known.unsaved
        } else {
            &self.known.saved
        };
        known.test_files.get((folder.to_owned(), languages), search)
    }

    pub(super) fn parse_all(&self, folder: &str, language: Language) -> Vec<Parsed<'_>> {
        self.parse(&self.test_files(folder, |other| other == language))
    }

    /// Empty if the file cannot be read.
    pub(super) fn source(&self, path: &str) -> Text {
        self.snapshot.load(path).unwrap_or_default()
    }

    pub(super) fn mentions(&self, path: &str, texts: &[&str]) -> bool {
        let source = self.source(path);
        texts.iter().any(|text| source.as_str().contains(text))
    }

    /// Every place where a Rust file is compiled, in the package of the nearest manifest.
    pub(super) fn homes(&self, path: &str) -> Vec<Home> {
        let Some(package) = Package::holding(&self.snapshot, path, |it| self.toml(it)) else {
            return Vec::new();
        };
        let layout = || Arc::new(package.layout());
        package.homes(&self.layouts.get(package.manifest.clone(), layout), path)
    }

    /// A quick test that parses nothing.
    pub fn may_hold_tests(&self, path: &str, is_wanted: impl Fn(Language) -> bool) -> bool {
        let Some(language) = Language::of(path).filter(|it| is_wanted(*it)) else {
            return false;
        };
        if !language.finds_tests_by_content() {
            return language.may_hold_tests(path, "");
        }
        self.snapshot
            .load(path)
            .is_ok_and(|text| language.may_hold_tests(path, text.as_str()))
    }

    pub(super) fn toml(&self, path: &str) -> Option<Arc<toml::Table>> {
        self.known_of(path).manifests.get(path.to_owned(), || {
            let text = self.snapshot.load(path).ok()?;
            text.as_str().parse().ok().map(Arc::new)
        })
    }

    /// The answer when a command names a file or folder that does not exist.
    pub(super) fn missing(&self, path: &str) -> Selection {
        if let Some(unknown) = self.in_submodule(path) {
            return unknown;
        }
        Selection::Empty(Emptiness {
            reason: format!("{path} does not exist"),
            nearest: Nearest::File(path.to_owned()),
            missing_file: Some(path.to_owned()),
        })
    }

    /// The answer for a path in a submodule, which may well be there.
    pub fn in_submodule(&self, path: &str) -> Option<Selection> {
        let submodule = self.snapshot.submodule_with(path)?;
        Some(Selection::Unknown(format!(
            "{submodule} is a submodule, and its tests are not read"
        )))
    }
}

/// What `read` gives for each file, and keeps. Two workers whose commands search the same files would
/// wait for each other at every one, so each first reads those that the other has not come to.
fn of_each<'p, T>(
    paths: &[&'p str],
    is_claimed: impl Fn(&str) -> bool + Sync,
    read: impl Fn(&'p str) -> T + Sync,
) -> Vec<T> {
    let unclaimed = paths.par_iter().filter(|path| !is_claimed(path));
    unclaimed.for_each(|path| drop(read(path)));
    paths.iter().map(|path| read(path)).collect()
}

pub(super) fn tests_where(
    files: &[Parsed],
    is_selected: impl Fn(&str, &Test) -> bool,
) -> Vec<FoundTest> {
    let mut found = Vec::new();
    for (path, outline) in files {
        for test in &outline.tests {
            if is_selected(path, test) {
                found.push(FoundTest {
                    path: (*path).to_owned(),
                    test: test.clone(),
                });
            }
        }
    }
    found
}

/// Whether some test in these files has a name that only running it would tell.
pub(super) fn has_unknown_names(files: &[Parsed]) -> bool {
    may_hide_a_test(files, |test| test.cases == Cases::Unknown)
}

/// Whether a file has tests that cannot be seen, or one that `may_be_meant` under another name.
pub(super) fn may_hide_a_test(files: &[Parsed], may_be_meant: impl Fn(&Test) -> bool) -> bool {
    let mut outlines = files.iter().map(|(_, outline)| outline);
    outlines.any(|it| it.is_open_ended || it.tests.iter().any(&may_be_meant))
}

/// The parts of a command that select none of the tests that were found.
pub(super) fn idle_among<P>(
    parts: impl IntoIterator<Item = P>,
    found: &[FoundTest],
    selects: impl Fn(&P, &str, &Test) -> bool,
) -> impl Iterator<Item = P> {
    let is_idle = move |part: &P| !found.iter().any(|it| selects(part, &it.path, &it.test));
    parts.into_iter().filter(is_idle)
}

pub(super) fn unknown(reason: &str) -> Selection {
    Selection::Unknown(reason.to_owned())
}

pub(super) fn empty(reason: String) -> Selection {
    Selection::Empty(Emptiness {
        reason,
        nearest: Nearest::Nothing,
        missing_file: None,
    })
}

/// The answer when a filter matches no test that can be seen.
pub(super) fn nothing_matches(filter: &str, files: &[Parsed], may_be_hidden: bool) -> Selection {
    if may_be_hidden {
        return Selection::Unknown(format!(
            "no test in the source matches `{filter}`, but some are named at run time"
        ));
    }
    let reason = if filter.is_empty() {
        "there is no test in what it names".to_owned()
    } else {
        format!("no test matches `{filter}`")
    };
    Selection::Empty(Emptiness {
        reason,
        nearest: Nearest::Test {
            filter: filter.to_owned(),
            among: files.iter().map(|(_, it)| Arc::clone(it)).collect(),
        },
        missing_file: None,
    })
}
