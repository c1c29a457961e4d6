//! The edits that bring a document's citations up to date, and the reasons to hold some back.

use std::ops::Range;

use super::resolve::shorter_forms;
use super::{Place, Tracked, Verdict};
use crate::repo::{FileIndex, paths};
use crate::spec::Citation;
use crate::spec::citation::FileName;
use crate::text::Edit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RepairMode {
    /// Only lines that are certainly the same.
    Safe,
    /// Also the best place for changed and suspect ones.
    Unsafe,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    Make(Vec<Edit>),
    Hold(Obstacle),
    /// Nothing is wrong, or nothing is known to put in its place.
    Leave,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The verdict is `changed` or `suspect`.
    Uncertain,
    /// One written path serves several citations, as in `a.py:3,9`, and they need different files.
    SharedPath,
    /// The repaired text would not be read as a citation of the new place.
    Unwritable,
    /// This file holds the document's SHA-256.
    SealedBy(String),
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Uncertain => write!(f, "the new place is uncertain; `--unsafe` takes it"),
            Self::SharedPath => write!(
                f,
                "its path is shared with text that did not go to the same file; \
                 write it out by hand"
            ),
            Self::Unwritable => write!(
                f,
                "the new place cannot be written here so that it reads back; write it by hand"
            ),
            Self::SealedBy(path) => write!(
                f,
                "the document's SHA-256 is written in {path}, which a repair would break"
            ),
        }
    }
}

/// What to do about each of one document's citations. `check`, `fix` and SARIF share this decision.
pub fn plan(
    doc: &str,
    citations: &[(&Citation, &Tracked)],
    files: &FileIndex,
    mode: RepairMode,
) -> Vec<Repair> {
    let planner = RepairPlanner {
        doc,
        citations,
        files,
        mode,
    };
    citations
        .iter()
        .map(|(citation, tracked)| planner.repair(citation, tracked))
        .collect()
}

struct RepairPlanner<'a> {
    doc: &'a str,
    citations: &'a [(&'a Citation, &'a Tracked)],
    files: &'a FileIndex,
    mode: RepairMode,
}

impl RepairPlanner<'_> {
    fn repair(&self, citation: &Citation, tracked: &Tracked) -> Repair {
        let Some(place) = self.target(tracked) else {
            if tracked.verdict.is_stale()
                && let Some(now) = &tracked.now
                && (tracked.needs_new_path || !number_edits(citation, now).is_empty())
            {
                return Repair::Hold(Obstacle::Uncertain);
            }
            return Repair::Leave;
        };
        let mut edits = number_edits(citation, place);
        if tracked.needs_new_path {
            let file = &citation.file;
            let old_path = tracked.source_path().unwrap_or_default();
            if self.is_path_needed_as_is(file, old_path, &place.path) {
                return Repair::Hold(Obstacle::SharedPath);
            }
            let Some(written) = self.spell_like(file, old_path, &place.path) else {
                return Repair::Hold(Obstacle::Unwritable);
            };
            edits.extend(self.path_edits(file, written, old_path, &place.path));
        }
        if edits.is_empty() {
            Repair::Leave
        } else {
            Repair::Make(edits)
        }
    }

    /// The place to write, if the mode allows a repair of this verdict.
    fn target<'t>(&self, tracked: &'t Tracked) -> Option<&'t Place> {
        match (tracked.verdict, self.mode) {
            (Verdict::Moved, _) | (Verdict::Changed | Verdict::Suspect, RepairMode::Unsafe) => {
                tracked.now.as_ref()
            }
            _ => None,
        }
    }

    /// Whether other text relies on this written path, and would be wrong with `new_path` there.
    fn is_path_needed_as_is(&self, file: &FileName, old_path: &str, new_path: &str) -> bool {
        let mut has_own_number = false;
        for (other, tracked) in self.citations {
            if other.file.span != file.span {
                continue;
            }
            let target = self.target(tracked);
            if target.is_none_or(|place| place.path != new_path) {
                return true;
            }
            if !other.is_continuation {
                has_own_number = true;
            }
        }
        // In "`a.py` is the client. See `:80`", the first sentence is still about `a.py`.
        !has_own_number && self.files.contains(old_path)
    }

    /// `new_path` in the style of the written path: absolute, relative, in full or cut short.
    fn spell_like(&self, file: &FileName, old_path: &str, new_path: &str) -> Option<String> {
        let is_path_char = |c: char| c.is_alphanumeric() || "_./-".contains(c);
        if !new_path.chars().all(is_path_char) {
            return None;
        }
        // The old path had spaces or brackets in it, and `file.span` covers only its last part.
        if let Some(wider) = &file.wider
            && paths::ends_with(old_path, wider)
        {
            return None;
        }
        let written = &file.path;
        if written.starts_with('/') {
            let root = written.strip_suffix(old_path)?;
            return Some(format!("{root}{new_path}"));
        }
        if written.starts_with("../") {
            let relative = self.relative(new_path);
            if relative.starts_with("../") {
                return Some(relative);
            }
            return Some(format!("./{relative}"));
        }
        if written.contains('/') && paths::join("", written).as_deref() == Some(old_path) {
            return Some(new_path.to_owned());
        }
        // Keep as many folders as were written, and add more until only one file fits.
        let folders = written.matches('/').count();
        let mut forms = shorter_forms(new_path).skip(folders).chain([new_path]);
        let unique = forms.find(|form| self.files.matching(form) == [new_path])?;
        Some(unique.to_owned())
    }

    fn relative(&self, path: &str) -> String {
        paths::relative(paths::folder(self.doc), path)
    }

    /// A link may have the path in its text as well as in its target.
    fn path_edits(
        &self,
        file: &FileName,
        written: String,
        old_path: &str,
        new_path: &str,
    ) -> Vec<Edit> {
        let mut edits = Vec::new();
        let is_link_target = matches!(&file.link, Some((_, span)) if *span == file.span);
        if !is_link_target {
            edits.push(replace(&file.span, written));
        }
        if let Some((target, span)) = &file.link {
            let new_target = if target.starts_with('/') {
                format!("/{new_path}")
            } else {
                self.relative(new_path)
            };
            edits.push(replace(span, new_target));
        }
        if let Some(span) = &file.label {
            let is_base_name = span.len() == paths::name(old_path).len();
            let label = if is_base_name {
                paths::name(new_path)
            } else {
                new_path
            };
            edits.push(replace(span, label.to_owned()));
        }
        edits
    }
}

fn number_edits(citation: &Citation, place: &Place) -> Vec<Edit> {
    let mut edits = Vec::new();
    let is_unchanged = place.lines.start == citation.lines.start
        && (place.lines.end == citation.lines.end || citation.lines.count() == 1);
    if is_unchanged {
        return edits;
    }
    for numbers in &citation.numbers {
        edits.push(replace(&numbers.start, place.lines.start.to_string()));
        if let Some(end) = &numbers.end {
            edits.push(replace(end, place.lines.end.to_string()));
        }
    }
    edits
}

fn replace(span: &Range<usize>, replacement: String) -> Edit {
    Edit {
        span: span.clone(),
        replacement,
    }
}
