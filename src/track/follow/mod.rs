//! Follows the lines that an author saw to where they are now.

pub mod block;
pub mod mapping;
pub mod moves;
pub mod similar_lines;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::content::{Snippet, Version, without_blanks};
use super::reader::{Dependency, Moment, VersionReader};
use crate::repo::{Commit, Missing, ObjectId, Side, Step};
use crate::text::words;
use mapping::Fate;

/// If this many lines on each side are unchanged too, lines can be found again with no diff.
const SURROUNDING_LINES: usize = 3;
/// Rewritten lines are still the same code if they share this much of their words.
const SAME_CODE: f32 = 0.7;

/// Where some lines ended up.
pub enum Whereabouts {
    Intact(Snippet),
    Edited(Snippet),
    LinesDeleted,
    FileDeleted,
}

/// Follows `seen` through the changes made after the commit `from`. With `None`, there are only
/// uncommitted changes to follow.
///
/// It tries the cheapest way first: a text search, then one diff, then a diff for each commit.
pub fn follow(
    reader: &VersionReader,
    seen: &Snippet,
    from: Option<&Commit>,
) -> Result<Whereabouts, Missing> {
    let mut rewritten = None;
    if let Some(now) = reader.current(&seen.path) {
        if now.id() == seen.version.id() {
            return Ok(Whereabouts::Intact(seen.at(&now, seen.lines.clone())));
        }
        if let Some(search) = TextSearch::new(seen)
            && let Some(found) = search.find_in(&now)
        {
            return Ok(Whereabouts::Intact(found));
        }
        match fate_in(reader, seen, &now) {
            Fate::Kept(lines) => return Ok(Whereabouts::Intact(seen.at(&now, lines))),
            Fate::Touched(lines) => return Ok(Whereabouts::Edited(seen.at(&now, lines))),
            Fate::Rewritten(lines) => rewritten = Some(seen.at(&now, lines)),
            Fate::Removed => {}
        }
    }

    let trail = match (from, reader.snapshot.tip()) {
        (Some(from), Some(tip)) => reader.history()?.trail(from, tip).ok_or(Missing)?.collect(),
        _ => Vec::new(),
    };
    let whereabouts = follow_each_change(reader, seen, &trail)?;
    // One commit may have deleted the lines, and a later one brought back something like them.
    if matches!(whereabouts, Whereabouts::LinesDeleted)
        && let Some(rewritten) = rewritten
        && is_same_code(seen, &rewritten)
    {
        return Ok(Whereabouts::Edited(rewritten));
    }
    Ok(whereabouts)
}

fn fate_in(reader: &VersionReader, old: &Snippet, new: &Arc<Version>) -> Fate {
    let map = reader.line_map(&old.version, new);
    match map.fate(&old.version, new, old.lines.clone()) {
        Fate::Touched(lines) | Fate::Rewritten(lines)
            if mapping::is_restyled(old, &old.at(new, lines.clone()))
                && (map.aligned(old.lines.start) == Some(lines.start)
                    || old.lines.clone().any(|line| old.version.is_landmark(line))) =>
        {
            Fate::Kept(lines)
        }
        fate => fate,
    }
}

fn shared_words(one: &str, other: &str) -> f32 {
    words::overlap(words::split(one), words::split(other))
}

fn is_same_code(one: &Snippet, other: &Snippet) -> bool {
    shared_words(one.text(), other.text()) >= SAME_CODE
}

/// Finds a snippet in other versions of its file, by its text and that of the lines around it.
struct TextSearch<'s> {
    snippet: &'s Snippet,
    /// The snippet's lines, with those around them.
    window: Range<usize>,
}

impl<'s> TextSearch<'s> {
    /// `None` if that text is too short or too common to identify the lines.
    fn new(snippet: &'s Snippet) -> Option<Self> {
        let version = &snippet.version;
        let start = snippet.lines.start.saturating_sub(SURROUNDING_LINES);
        let end = (snippet.lines.end + SURROUNDING_LINES).min(version.length());
        if !version.is_distinctive(start..end) {
            return None;
        }
        version.find_once(version.slice(start..end))?;
        Some(Self {
            snippet,
            window: start..end,
        })
    }

    fn find_in(&self, version: &Arc<Version>) -> Option<Snippet> {
        let snippet = self.snippet;
        let window_start = version.find_once(snippet.version.slice(self.window.clone()))?;
        let start = window_start + snippet.lines.start - self.window.start;
        Some(snippet.at(version, start..start + snippet.lines.len()))
    }
}

/// A step of a trail that changes the file being followed.
#[derive(Clone, Copy)]
struct FileChange<'a> {
    step: Step<'a>,
    /// The step's place in the trail.
    index: usize,
    /// The file afterwards, or `None` if the step deleted it.
    blob: Option<ObjectId>,
}

/// The changes to a file from `trail[start]` on, as far as one that deletes it.
fn changes_along<'a>(
    reader: &VersionReader,
    trail: &[Step<'a>],
    start: usize,
    path: &str,
) -> Result<VecDeque<FileChange<'a>>, Missing> {
    reader.depend_on(Dependency::File(path.to_owned()));
    let mut changes = VecDeque::new();
    for (index, &step) in trail.iter().enumerate().skip(start) {
        let Some(change) = reader.history()?.change_to(step, path)? else {
            continue;
        };
        let blob = change.new;
        changes.push_back(FileChange { step, index, blob });
        if blob.is_none() {
            break;
        }
    }
    Ok(changes)
}

/// Takes one change at a time, since only the change that removed the lines shows where they went.
fn follow_each_change(
    reader: &VersionReader,
    seen: &Snippet,
    trail: &[Step],
) -> Result<Whereabouts, Missing> {
    let mut snippet = seen.clone();
    let mut was_edited = false;
    let mut changes = changes_along(reader, trail, 0, &snippet.path)?;
    loop {
        if let Some(later) = skip_harmless_changes(reader, &snippet, &mut changes)? {
            // It is about to be diffed, and shares most of its lines with the version before.
            later.version.keys_beside(&snippet.version);
            snippet = later;
        }
        // After the last commit come the uncommitted changes, for which this is `None`.
        let change = changes.pop_front();
        let next = match follow_one_change(reader, &snippet, change)? {
            Whereabouts::Intact(next) => next,
            Whereabouts::Edited(next) => {
                was_edited = true;
                next
            }
            deleted => return Ok(deleted),
        };
        let has_changed_file = next.path != snippet.path;
        snippet = next;
        let Some(change) = change else {
            break;
        };
        if has_changed_file {
            changes = changes_along(reader, trail, change.index + 1, &snippet.path)?;
        }
    }
    if was_edited && !is_restored(seen, &snippet) {
        return Ok(Whereabouts::Edited(snippet));
    }
    Ok(Whereabouts::Intact(snippet))
}

/// Whether later edits undid the earlier ones.
fn is_restored(seen: &Snippet, now: &Snippet) -> bool {
    without_blanks(&seen.keys()) == without_blanks(&now.keys())
        && seen.version.is_distinctive(seen.lines.clone())
}

/// Drops the leading changes that leave the lines and those around them alone, which it finds by
/// bisection. Returns the lines after the last of them, if there were any.
fn skip_harmless_changes(
    reader: &VersionReader,
    snippet: &Snippet,
    changes: &mut VecDeque<FileChange>,
) -> Result<Option<Snippet>, Missing> {
    let Some(search) = TextSearch::new(snippet) else {
        return Ok(None);
    };
    let mut latest = None;
    let mut low = 0;
    let mut high = changes.len();
    while low < high {
        let middle = low + (high - low) / 2;
        if let Some(blob) = changes[middle].blob
            && let Some(found) = search.find_in(&reader.blob(blob)?)
        {
            latest = Some(found);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    changes.drain(..low);
    Ok(latest)
}

fn follow_one_change(
    reader: &VersionReader,
    old: &Snippet,
    change: Option<FileChange>,
) -> Result<Whereabouts, Missing> {
    let mut in_own_file = Whereabouts::FileDeleted;
    let own_file = file_after(reader, &old.path, change)?;
    if let Some(file) = &own_file {
        let fate = fate_in(reader, old, &file.version);
        let at = |lines| file.at(&file.version, lines);
        in_own_file = match fate {
            Fate::Kept(lines) => return Ok(Whereabouts::Intact(at(lines))),
            Fate::Touched(lines) => return Ok(Whereabouts::Edited(at(lines))),
            Fate::Rewritten(lines) if is_same_code(old, &at(lines.clone())) => {
                return Ok(Whereabouts::Edited(at(lines)));
            }
            Fate::Rewritten(lines) => Whereabouts::Edited(at(lines)),
            Fate::Removed => Whereabouts::LinesDeleted,
        };
    }
    // Little or nothing of the lines is left in their file, so they may have gone to another.
    let step = change.map(|change| change.step);
    if let Some(moved) = moves::moved_lines(reader, old, step)? {
        return Ok(Whereabouts::Intact(moved));
    }
    if !matches!(in_own_file, Whereabouts::Edited(_))
        && let Some(likely) = moves::moved_and_edited(reader, old, own_file.as_ref(), step)?
    {
        return Ok(Whereabouts::Edited(likely));
    }
    Ok(in_own_file)
}

/// All of a file after a change, which may have renamed it.
fn file_after(
    reader: &VersionReader,
    path: &str,
    change: Option<FileChange>,
) -> Result<Option<Snippet>, Missing> {
    let whole = |path: &str, blob| {
        let version = reader.read(path, blob)?.ok_or(Missing)?;
        let lines = 0..version.length();
        Ok(Some(Snippet::new(path, version, lines)))
    };
    let history = reader.history()?;
    let (parent, commit) = match change {
        Some(FileChange { blob, .. }) if blob.is_some() => return whole(path, blob),
        Some(FileChange { step, .. }) => {
            (history.parent(step.commit, step.parent)?, Some(step.commit))
        }
        None if reader.snapshot.files.contains(path) => return whole(path, None),
        None => (reader.snapshot.tip(), None),
    };
    if let Some(parent) = parent
        && let Some(blob) = history.file_before(commit, parent, path)?
        && let old = reader.blob(blob)?
        && let Some(new) = reader.renamed(Side::Added, parent, Moment::of(commit), path, &old)?
    {
        return whole(&new.path, new.blob);
    }
    Ok(None)
}
