//! The edits that bring a document's citations up to date, and the reasons to hold some back.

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
    Uncertain,
    SharedPath,
    Unwritable,
    SealedBy(String),
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Uncertain => write!(f, "the new place is uncertain; `--unsafe` takes it"),
            Self::SharedPath => {
                write!(
                    f,
                    "its path is shared with text that did not go to the same file; write it out by hand"
                )
            }
            Self::Unwritable => {
                write!(
                    f,
                    "the new place cannot be written here so that it reads back; write it by hand"
                )
            }
            Self::SealedBy(path) => {
                write!(
                    f,
                    "the document's SHA-256 is written in {path}, which a repair would break"
                )
            }
        }
    }
}

/// What to do about each of one document's citations. `check`, `fix` and SARIF all share this decision.
pub fn plan(
    doc: &str,
    citations: &[(&Citation, &Tracked)],
    files: &FileIndex,
    mode: RepairMode,
) -> Vec<Repair> {
    let target = |tracked: &'_ Tracked| -> Option<Place> {
        tracked.now.clone().filter(|_| {
            tracked.verdict == Verdict::Moved
                || (mode == RepairMode::Unsafe
                    && matches!(tracked.verdict, Verdict::Changed | Verdict::Suspect))
        })
    };
    let repair = |&(citation, tracked): &(&Citation, &Tracked)| {
        let Some(place) = target(tracked) else {
            let would_move = tracked.verdict.is_stale()
                && tracked.now.as_ref().is_some_and(|now| {
                    tracked.needs_new_path || !number_edits(citation, now).is_empty()
                });
            return if would_move {
                Repair::Hold(Obstacle::Uncertain)
            } else {
                Repair::Leave
            };
        };
        let mut edits = number_edits(citation, &place);
        if tracked.needs_new_path {
            let sharers: Vec<_> = citations
                .iter()
                .filter(|(other, _)| other.file.span == citation.file.span)
                .collect();
            let old_path = tracked
                .source
                .as_ref()
                .map_or("", |source| &source.place.path);
            // A path that only prose names is about the old file, as long as that exists.
            let is_prose =
                sharers.iter().all(|(other, _)| other.is_continuation) && files.contains(old_path);
            if is_prose
                || sharers
                    .iter()
                    .any(|(_, other)| target(other).is_none_or(|other| other.path != place.path))
            {
                return Repair::Hold(Obstacle::SharedPath);
            }
            let Some(path_edits) = path_edits(doc, &citation.file, old_path, &place.path, files)
            else {
                return Repair::Hold(Obstacle::Unwritable);
            };
            edits.extend(path_edits);
        }
        if edits.is_empty() {
            Repair::Leave
        } else {
            Repair::Make(edits)
        }
    };
    citations.iter().map(repair).collect()
}

fn number_edits(citation: &Citation, place: &Place) -> Vec<Edit> {
    let is_unchanged = place.lines.start == citation.lines.start
        && (place.lines.end == citation.lines.end || citation.lines.count() == 1);
    let numbers = citation.numbers.iter().filter(|_| !is_unchanged);
    let spans = numbers.flat_map(|numbers| {
        [
            (Some(&numbers.start), place.lines.start),
            (numbers.end.as_ref(), place.lines.end),
        ]
    });
    spans
        .filter_map(|(span, number)| {
            Some(Edit {
                span: span?.clone(),
                replacement: number.to_string(),
            })
        })
        .collect()
}

fn path_edits(
    doc: &str,
    file: &FileName,
    old_path: &str,
    new_path: &str,
    files: &FileIndex,
) -> Option<Vec<Edit>> {
    if !new_path
        .chars()
        .all(|c| c.is_alphanumeric() || "_./-".contains(c))
        || file
            .wider
            .as_ref()
            .is_some_and(|wider| paths::ends_with(old_path, wider))
    {
        return None;
    }
    let from_doc = paths::relative(paths::folder(doc), new_path);
    let written = if file.path.starts_with('/') {
        format!("{}{new_path}", file.path.strip_suffix(old_path)?)
    } else if file.path.starts_with("../") {
        if from_doc.starts_with("../") {
            from_doc.clone()
        } else {
            format!("./{from_doc}")
        }
    } else if file.path.contains('/') && paths::join("", &file.path).as_deref() == Some(old_path) {
        new_path.to_owned()
    } else {
        let suffixes = new_path
            .rmatch_indices('/')
            .map(|(at, _)| &new_path[at + 1..])
            .skip(file.path.matches('/').count());
        suffixes
            .chain([new_path])
            .find(|suffix| files.matching(suffix) == [new_path])?
            .to_owned()
    };
    let link = file.link.as_ref().map(|(target, span)| Edit {
        span: span.clone(),
        replacement: if target.starts_with('/') {
            format!("/{new_path}")
        } else {
            from_doc
        },
    });
    let label = Some(Edit {
        span: file.span.clone(),
        replacement: written,
    })
    .filter(|label| link.as_ref().is_none_or(|link| link.span != label.span));
    let repeated = file.label.as_ref().map(|span| {
        let is_a_name = span.len() == paths::name(old_path).len();
        Edit {
            span: span.clone(),
            replacement: if is_a_name {
                paths::name(new_path)
            } else {
                new_path
            }
            .to_owned(),
        }
    });
    Some(label.into_iter().chain(link).chain(repeated).collect())
}
