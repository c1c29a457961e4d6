//! Which files are read, and which of them record the past.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::Settings;
use crate::text::words::is_one_of;
use crate::text::{STDIN, pattern};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Document,
    Source,
    Unread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrozenBy {
    Setting,
    Archive,
    Changelog,
    Date,
}

pub struct Scope {
    specs: Option<GlobSet>,
    /// As `specs`, but a folder's name does not stand for the files in it.
    named_specs: GlobSet,
    exclude: GlobSet,
    frozen: GlobSet,
    /// The tests of each entry of `runners:`.
    pub(super) runners: Vec<GlobSet>,
}

/// Folders of other people's code and of sample data.
const FOREIGN: &[&str] = &[
    "vendor",
    "vendored",
    "node_modules",
    "third_party",
    "third-party",
    "site-packages",
    ".venv",
    "venv",
    "fixture",
    "fixtures",
    "__fixtures__",
    "testdata",
    "test_data",
    "test-data",
    "__snapshots__",
];
const ARCHIVES: &[&str] = &["archive", "archives", "archived", "_archive", ".archive"];
const CHANGELOGS: &[&str] = &[
    "changelog",
    "changelogs",
    "changelog.d",
    ".changeset",
    "release-notes",
];

/// A folder's name stands for everything in it.
fn compile(globs: &[String]) -> Result<GlobSet, globset::Error> {
    compile_with(globs, &["", "/**"])
}

fn compile_with(globs: &[String], endings: &[&str]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let glob = glob.trim_start_matches("./").trim_matches('/');
        for ending in endings {
            let compiled = GlobBuilder::new(&format!("{glob}{ending}"))
                .literal_separator(true)
                .backslash_escape(true)
                .build()?;
            set.add(compiled);
        }
    }
    set.build()
}

/// Whether any folder of `path` has one of these names.
fn is_under(path: &str, folders: &[&str]) -> bool {
    let mut own = path.rsplit('/').skip(1);
    own.any(|folder| folders.iter().any(|it| it.eq_ignore_ascii_case(folder)))
}

/// Whether a planning tool put the file there when it was installed.
fn is_installed(path: &str) -> bool {
    let installed = pattern!(
        r"(?x-u) (^|/) ( \.[\w-]+ / (gsd-core/ | get-shit-done/ | (hooks|agents|commands|skills)/gsd[-/])
                       | \.specify/scripts/ | (_bmad | \.bmad-core | \.bmad)/ )"
    );
    installed.is_match(path)
}

impl Scope {
    pub const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__"];

    pub(super) fn new(settings: &Settings) -> Result<Self, globset::Error> {
        Ok(Self {
            specs: settings.specs.as_deref().map(compile).transpose()?,
            named_specs: compile_with(settings.specs.as_deref().unwrap_or_default(), &[""])?,
            exclude: compile(&settings.exclude)?,
            frozen: compile(&settings.frozen)?,
            runners: (settings.runners.iter())
                .map(|runner| compile(std::slice::from_ref(&runner.tests)))
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn is_markdown(path: &str) -> bool {
        if path == STDIN {
            return true;
        }
        path.rsplit_once('.').is_some_and(|(_, extension)| {
            is_one_of(&extension.to_ascii_lowercase(), "md markdown mdx")
        })
    }

    /// Whether it is text that is read as Markdown where `specs:` names it.
    pub fn is_plain_text(path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(stem, extension)| {
            is_one_of(extension, "txt text list rst adoc org") && !stem.ends_with("CMakeLists")
        })
    }

    pub fn is_in_test_folder(path: &str) -> bool {
        is_under(path, Self::TEST_FOLDERS)
    }

    pub fn role(&self, path: &str) -> Role {
        if self.exclude.is_match(path) {
            return Role::Unread;
        }
        if !Self::is_markdown(path) {
            if self.named_specs.is_match(path) && Self::is_plain_text(path) {
                return Role::Document;
            }
            let is_minified = path.contains(".min.");
            if is_minified || is_under(path, FOREIGN) || is_installed(path) {
                return Role::Unread;
            }
            return Role::Source;
        }
        let is_wanted = match &self.specs {
            Some(specs) => specs.is_match(path),
            None => {
                !is_under(path, FOREIGN) && !Self::is_in_test_folder(path) && !is_installed(path)
            }
        };
        if is_wanted {
            Role::Document
        } else {
            Role::Unread
        }
    }

    /// Whether it is Markdown that goes unread for its folder's name, and by no setting.
    pub fn is_skipped_by_folder(&self, path: &str) -> bool {
        Self::is_markdown(path)
            && self.specs.is_none()
            && !self.exclude.is_match(path)
            && self.role(path) == Role::Unread
    }

    /// How a file's path alone says that it records the past, if it does.
    pub fn frozen_by(&self, path: &str) -> Option<FrozenBy> {
        if self.frozen.is_match(path) {
            Some(FrozenBy::Setting)
        } else if is_under(path, ARCHIVES) {
            Some(FrozenBy::Archive)
        } else if !Self::is_markdown(path) {
            None
        } else if is_changelog(path) {
            Some(FrozenBy::Changelog)
        } else if has_date(path) {
            Some(FrozenBy::Date)
        } else {
            None
        }
    }
}

/// `CHANGELOG.md` is one, and `changelog-policy.md` is not.
fn is_changelog(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let log = pattern!(r"^(change[-_]?log|(changes|history|news|releases)\.|release[-_]?notes)");
    let about_a_log = pattern!("policy|guide|process|convention|format|design");
    is_under(path, CHANGELOGS) || (log.is_match(&name) && !about_a_log.is_match(&name))
}

/// Whether a path has a date in it, such as `2024-03-09` or `20240309`.
fn has_date(path: &str) -> bool {
    let date = pattern!(
        r"(?x)
        (^|[^0-9])
        (19|20)[0-9]{2} [-_.]?      # year
        (0[1-9]|1[0-2]) [-_.]?      # month
        (0[1-9]|[12][0-9]|3[01])    # day
        ([^0-9]|$)"
    );
    date.is_match(path)
}
