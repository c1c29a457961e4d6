//! The edits that bring a document's citations up to date, and the reasons to hold some back.

use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::file::{leads_to, shorter_forms};
use super::{Doubt, Place, Tracked, Verdict};
use crate::repo::{FileIndex, paths};
use crate::spec::Citation;
use crate::spec::citation::{FileName, path};
use crate::text::{Edit, pattern};

/// What would end a link's target or a table's cell, or change their meaning.
const UNSAFE_IN_A_LINK: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'(')
    .add(b')')
    .add(b':')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'`')
    .add(b'|');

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
    ChecksumIn(String),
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
            Self::ChecksumIn(path) => write!(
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
        // The new number may be that of the wrong file, so not even `--unsafe` writes it.
        if tracked.doubt == Some(Doubt::UncertainFile) {
            return Repair::Leave;
        }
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
            let names_another_file =
                citation.is_continuation && !leads_to(file, self.doc, old_path);
            if names_another_file || self.is_path_needed_as_is(file, old_path, &place.path) {
                return Repair::Hold(Obstacle::SharedPath);
            }
            let Some(path_edits) = self.path_edits(file, old_path, &place.path) else {
                return Repair::Hold(Obstacle::Unwritable);
            };
            edits.extend(path_edits);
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
            if other.is_quotation || target.is_none_or(|place| place.path != new_path) {
                return true;
            }
            if !other.is_continuation {
                has_own_number = true;
            }
        }
        // In "`a.py` is the client. See `:80`", the first sentence is still about `a.py`.
        !has_own_number && self.files.contains(old_path)
    }

    /// Writes the path that code moved to in the way that its old path was written, if it can be.
    /// A link may have the path in its text as well as in its target.
    fn path_edits(&self, file: &FileName, old_path: &str, new_path: &str) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        let is_link_target = matches!(&file.link, Some((_, span)) if *span == file.span);
        if !is_link_target {
            edits.push(self.in_prose(file, old_path, new_path)?);
        }
        if let Some((target, span)) = &file.link {
            // Decoding makes a target shorter.
            let was_encoded = target.len() < span.len();
            edits.push(replace(
                span,
                self.link_target(target, new_path, was_encoded),
            ));
        }
        if let Some(span) = &file.label {
            let is_base_name = span.len() == paths::name(old_path).len();
            let label = if is_base_name {
                paths::name(new_path)
            } else {
                new_path
            };
            if label.contains(['[', ']', '`', '|']) {
                return None;
            }
            edits.push(replace(span, label.to_owned()));
        }
        Some(edits)
    }

    fn in_prose(&self, file: &FileName, old_path: &str, new_path: &str) -> Option<Edit> {
        let whole = file.whole_for(old_path);
        // The old path had spaces in it, and the span covers only its last part.
        if let Some(wider) = &file.wider
            && paths::ends_with(old_path, wider)
            && whole != Some(wider)
        {
            return None;
        }
        let written = whole.unwrap_or(&file.path);
        if written.contains("::") {
            return None;
        }
        let plain = match whole {
            Some(whole) => path::decode(whole),
            None => file.path.clone(),
        };
        let mut path = self.shaped_like(&plain.replace('\\', "/"), old_path, new_path)?;
        if pattern!("%[0-9A-Fa-f]{2}").is_match(written) {
            path = utf8_percent_encode(&path, UNSAFE_IN_A_LINK).to_string();
        } else if !path::is_readable(&path) {
            return None;
        } else if plain.contains('\\') {
            path = path.replace('/', "\\");
        } else if written.contains('\\') {
            path = pattern!(r"[_\[\]]").replace_all(&path, r"\$0").into_owned();
        }
        Some(replace(
            &(file.span.end - written.len()..file.span.end),
            path,
        ))
    }

    /// The new path in the shape of the written one: absolute, relative, in full or cut short.
    fn shaped_like(&self, written: &str, old_path: &str, new_path: &str) -> Option<String> {
        if written.starts_with('/') {
            let root = written.strip_suffix(old_path)?;
            return Some(format!("{root}{new_path}"));
        }
        if written.starts_with("../") {
            return Some(with_leading_dot(self.relative(new_path)));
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

    fn link_target(&self, old_target: &str, new_path: &str, was_encoded: bool) -> String {
        let target = if old_target.starts_with('/') {
            format!("/{new_path}")
        } else if old_target.starts_with("./") {
            with_leading_dot(self.relative(new_path))
        } else {
            self.relative(new_path)
        };
        let mut encoded = String::new();
        for c in target.chars() {
            if c.is_ascii() || was_encoded {
                encoded.extend(utf8_percent_encode(&c.to_string(), UNSAFE_IN_A_LINK));
            } else {
                encoded.push(c);
            }
        }
        encoded
    }

    fn relative(&self, path: &str) -> String {
        paths::relative(paths::folder(self.doc), path)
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

fn with_leading_dot(relative: String) -> String {
    if relative.starts_with("../") {
        return relative;
    }
    format!("./{relative}")
}
