//! Which files are read, and which of them record the past.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::Settings;
use crate::text::pattern;
use crate::text::words::is_one_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Document,
    Source,
    Unread,
}

pub struct Scope {
    specs: Option<GlobSet>,
    exclude: GlobSet,
    frozen: GlobSet,
}

/// Folders of other people's code and of sample data.
const FOREIGN: &str = "vendor vendored node_modules third_party third-party site-packages .venv venv \
                       fixture fixtures __fixtures__ testdata test_data test-data __snapshots__";
const TESTS: &str = "test tests __tests__";

fn compile(globs: &[String]) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let glob = glob.trim_start_matches("./").trim_matches('/');
        // A folder's name stands for everything in it.
        for form in [glob.to_owned(), format!("{glob}/**")] {
            set.add(
                GlobBuilder::new(&form)
                    .literal_separator(true)
                    .backslash_escape(true)
                    .build()?,
            );
        }
    }
    set.build()
}

fn is_under(path: &str, folders: &str) -> bool {
    path.rsplit('/')
        .skip(1)
        .any(|folder| is_one_of(&folder.to_ascii_lowercase(), folders))
}

impl Scope {
    pub(super) fn new(settings: &Settings) -> Result<Self, globset::Error> {
        Ok(Self {
            specs: settings.specs.as_deref().map(compile).transpose()?,
            exclude: compile(&settings.exclude)?,
            frozen: compile(&settings.frozen)?,
        })
    }

    pub fn is_markdown(path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, extension)| {
            is_one_of(&extension.to_ascii_lowercase(), "md markdown mdx")
        })
    }

    pub fn role(&self, path: &str) -> Role {
        if self.exclude.is_match(path) {
            return Role::Unread;
        }
        match (Self::is_markdown(path), &self.specs) {
            (true, Some(specs)) if specs.is_match(path) => Role::Document,
            (true, None) if !is_under(path, FOREIGN) && !is_under(path, TESTS) => Role::Document,
            (false, _) if !is_under(path, FOREIGN) && !path.contains(".min.") => Role::Source,
            _ => Role::Unread,
        }
    }

    /// Whether a file's path alone says that it records the past.
    pub fn is_frozen(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        let is_log =
            pattern!(r"^(change[-_]?log|(changes|history|news|releases)\.|release[-_]?notes)")
                .is_match(&name)
                && !pattern!("policy|guide|process|convention|format|design").is_match(&name);
        let is_dated = pattern!(
            "(^|[^0-9])(19|20)[0-9]{2}[-_.]?(0[1-9]|1[0-2])[-_.]?(0[1-9]|[12][0-9]|3[01])([^0-9]|$)"
        )
        .is_match(path);
        self.frozen.is_match(path)
            || path.contains(".planning/milestones/")
            || is_under(path, "archive archives archived _archive .archive")
            || (Self::is_markdown(path)
                && (is_log
                    || is_dated
                    || is_under(
                        path,
                        "changelog changelogs changelog.d .changeset release-notes",
                    )))
    }
}
