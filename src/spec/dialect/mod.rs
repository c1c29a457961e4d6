//! The ways of writing criteria that belong to a tool or a convention, each described in one file.
//!
//! To add a dialect, write a file with a [`Dialect`] and add it to [`DIALECTS`]. No other file may
//! ask which dialect it has in hand.

mod adr;
mod backlog;
mod bmad;
mod gsd;
mod kiro;
mod openspec;
mod spec_kit;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ids::Mention;
use super::{Document, Page};
use crate::text::Text;

/// Every dialect, in the order in which reports list them. Where two could read a document, the
/// earlier one does; `recognise.rs` gives the whole order.
static DIALECTS: &[Dialect] = &[
    adr::DIALECT,
    bmad::DIALECT,
    openspec::DIALECT,
    backlog::DIALECT,
    spec_kit::DIALECT,
    gsd::DIALECT,
    kiro::DIALECT,
];

/// Everything that is known about one dialect.
pub struct Dialect {
    /// The `kind` of its documents in JSON.
    pub name: &'static str,
    /// What reports call one of its documents.
    pub label: &'static str,
    /// What its users call one of its phases.
    pub phase_noun: &'static str,
    /// Fills in a document that it recognises. It must leave any other as it was.
    pub read: Reader,
    /// With this, one spec is several documents of a folder, and its IDs are unique there. It says
    /// whether the whole folder is the dialect's, so that its other documents are only notes.
    pub owns_folder: Option<fn(folder: &str) -> bool>,
    /// Whether it is only a habit of writing, with no tool behind it. Its documents may then be
    /// records or notes, as any acceptance list may.
    pub is_informal: bool,
    /// What it means when code names one of a document's phases by an alias such as `US-004`.
    pub phase_mention: fn(&Document) -> PhaseMention,
    /// File names that every spec of the dialect has, and that therefore identify none.
    pub stock_file_names: &'static [&'static str],
    /// Folders where its tool installs templates and prompts, which declare nothing.
    pub tool_folders: &'static [&'static str],
    /// Its ID prefixes after which a number may begin with a letter, as in `FR-A1`.
    pub lettered_prefixes: &'static [&'static str],
    /// How its IDs are written, if not as `PREFIX-1`.
    pub notation: Option<Notation>,
    /// Where each phase numbers its criteria from 1, the ID that a mention such as `AC-1` stands
    /// for in the phase with an alias.
    pub full_id: Option<fn(alias: &str, mention: &str) -> Option<String>>,
    /// Where other documents have a say in its claims, this is called with the index of each
    /// document that it has read, once all of them have been.
    pub resolve_claims: Option<fn(documents: &mut [Document], own: usize)>,
    /// Whether the file at a path is one of its tool's that is no document, such as its settings.
    pub is_side_file: fn(path: &str) -> bool,
    /// Called once if it has read any document, with all documents and with its side files. It
    /// comes before repeated IDs are dropped and claims are resolved.
    pub resolve_project: Option<ProjectResolver>,
    /// Whether the file at a path records the past, judging by where it is and what is beside it.
    /// What a document says about itself is for `read` to put in [`Document::is_closed`].
    pub is_closed: Option<fn(path: &str, files_under: &FilesUnder) -> bool>,
    /// The phase, as `DOC#ALIAS`, whose working notes the file at a path is among.
    pub phase_of_notes: Option<fn(path: &str) -> Option<String>>,
    /// The folder of its tool, if the file at a path is live work there. Names below that folder
    /// tell of the work, so neither `templates/` nor a date among them sets the file aside.
    pub live_root: Option<fn(path: &str) -> Option<&str>>,
}

pub type ProjectResolver = fn(documents: &mut [Document], side_files: &[&SideFile]);

pub type Reader = fn(&Page, &mut Document) -> Option<Part>;

/// Lists the repository's files under a folder, at any depth.
pub type FilesUnder<'a> = dyn Fn(&str) -> Vec<&'a str> + 'a;

/// A file that is no document and that a dialect needs; see [`Dialect::is_side_file`].
pub struct SideFile {
    pub path: String,
    pub text: Arc<Text>,
}

/// The part that a document plays in its dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// It declares criteria or phases.
    Spec,
    /// It lists the tasks that carry out a spec.
    Tasks,
    /// It gives the proof of a spec's criteria, in [`Document::evidence`].
    Evidence,
}

/// What the alias of a phase means in a test or a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhaseMention {
    Nothing,
    /// It says whose `AC-1` is meant.
    Qualifies,
    /// It does that too. In a test that names none of the phase's criteria, it links them all.
    Links,
}

/// A way of writing IDs other than `PREFIX-1`.
#[derive(Debug)]
pub struct Notation {
    /// Whether a declared ID is written this way.
    pub covers: fn(id: &str) -> bool,
    /// Text that every mention contains, so that files without it can be passed over.
    pub marker: &'static str,
    pub find_mentions: fn(text: &str) -> Vec<Mention>,
    /// How a mention begins when it gives only the end of an ID, if it may.
    pub partial_start: Option<&'static str>,
}

impl Dialect {
    /// A dialect whose documents stand alone, with ordinary IDs and claims.
    const fn new(name: &'static str, label: &'static str, read: Reader) -> Self {
        Self {
            name,
            label,
            phase_noun: "phase",
            read,
            owns_folder: None,
            is_informal: false,
            phase_mention: |_| PhaseMention::Nothing,
            stock_file_names: &[],
            tool_folders: &[],
            lettered_prefixes: &[],
            notation: None,
            full_id: None,
            resolve_claims: None,
            is_side_file: |_| false,
            resolve_project: None,
            is_closed: None,
            phase_of_notes: None,
            live_root: None,
        }
    }
}

/// One of the registered dialects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DialectId(usize);

impl DialectId {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..DIALECTS.len()).map(Self)
    }

    pub(super) fn get(self) -> &'static Dialect {
        &DIALECTS[self.0]
    }
}

pub fn all() -> impl Iterator<Item = &'static Dialect> {
    DIALECTS.iter()
}

/// Whether some dialect takes the file at `path` for a record of the past.
pub fn is_closed_by_dialect(path: &str, files_under: &FilesUnder) -> bool {
    all()
        .filter_map(|dialect| dialect.is_closed)
        .any(|is_closed| is_closed(path, files_under))
}

/// The phase, as `DOC#ALIAS`, in whose folder some dialect keeps the file at `path`.
pub fn phase_of_notes(path: &str) -> Option<String> {
    all().find_map(|dialect| dialect.phase_of_notes?(path))
}

/// Whether some dialect needs the file at `path` when documents are resolved.
pub fn is_side_file(path: &str) -> bool {
    all().any(|dialect| (dialect.is_side_file)(path))
}

/// The path by which to judge whether a file is a template or is closed; see [`Dialect::live_root`].
pub fn telling_path(path: &str) -> String {
    match all().find_map(|dialect| dialect.live_root?(path)) {
        Some(root) => format!("{root}/_.md"),
        None => path.to_owned(),
    }
}

/// Whether a file name, such as `spec.md`, is one that every spec of some dialect has.
pub fn is_stock_file_name(name: &str) -> bool {
    all().any(|dialect| dialect.stock_file_names.contains(&name))
}

#[cfg(test)]
mod tests {
    use crate::spec::is_closed_by_dialect;

    fn is_closed(path: &str, files: &[&str]) -> bool {
        is_closed_by_dialect(path, &|folder| {
            let under = files.iter().filter(|file| file.starts_with(folder));
            under.copied().collect()
        })
    }

    #[test]
    fn a_gsd_phase_is_closed_once_each_plan_has_its_summary() {
        let plan = ".planning/phases/01-a/01-PLAN.md";
        let summary = ".planning/phases/01-a/01-SUMMARY.md";
        let second_plan = ".planning/phases/01-a/02-PLAN.md";
        assert!(!is_closed(plan, &[plan]));
        assert!(is_closed(plan, &[plan, summary]));
        assert!(!is_closed(plan, &[plan, summary, second_plan]));
        assert!(is_closed(".planning/milestones/v1-ROADMAP.md", &[]));
        assert!(!is_closed("a/PLAN.md", &["a/PLAN.md", "a/SUMMARY.md"]));
    }
}
