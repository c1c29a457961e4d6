//! Finds where a removed file, or some removed lines, went in the same change.
//!
//! The change is given as a [`Step`] of history, or as `None` for what is not committed.

use std::sync::Arc;

use super::block::find_block;
use super::reader::{Dependency, VersionReader};
use super::version::{Snippet, Version, contains, only};
use crate::repo::{Missing, ObjectId, Step, paths};
use crate::spec::citation::has_known_extension;
use crate::text::{pattern, words};

/// How many files are compared when one seems to have been renamed.
const MAX_RENAME_CANDIDATES: usize = 300;
/// A renamed file shares at least this much of its lines with the original...
const MIN_RENAME_SCORE: f32 = 0.5;
/// ...and beats the next best file by more than this.
const MIN_RENAME_LEAD: f32 = 0.05;
/// What the same base name adds to a file's score.
const SAME_NAME_BONUS: f32 = 0.1;

pub struct RenameCandidate<'p> {
    pub path: &'p str,
    /// `None` for a file of the snapshot.
    pub blob: Option<ObjectId>,
}

/// The new name of a file that the change removed.
pub fn new_name(
    reader: &VersionReader,
    path: &str,
    step: Option<Step>,
) -> Result<Option<String>, Missing> {
    if step.is_none() {
        reader.depend_on(Dependency::AllFiles);
    }
    reader.new_name_once(step, path, || search_added_files(reader, path, step))
}

fn search_added_files(
    reader: &VersionReader,
    path: &str,
    step: Option<Step>,
) -> Result<Option<String>, Missing> {
    let history = reader.history()?;
    let mut added = Vec::new();
    let old_blob = if let Some(step) = step {
        for change in history.changes(step)? {
            if change.old.is_none() {
                added.push(RenameCandidate {
                    path: &change.path,
                    blob: change.new,
                });
            }
        }
        history.change_to(step, path)?.and_then(|change| change.old)
    } else if let Some(tip) = reader.snapshot.tip() {
        let committed = history.files(tip, None)?;
        for path in reader.snapshot.files.all() {
            let position = committed.binary_search_by(|(other, _)| other.cmp(path));
            if position.is_err() {
                added.push(RenameCandidate { path, blob: None });
            }
        }
        history.file(tip, path)?
    } else {
        None
    };
    let Some(old_blob) = old_blob else {
        return Ok(None);
    };
    let old = reader.blob(old_blob)?;
    let index = most_similar(reader, path, &old, &added)?;
    Ok(index.map(|index| added[index].path.to_owned()))
}

/// How much two file names have in common, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NameDistance {
    name_differs: bool,
    stem_differs: bool,
    extension_differs: bool,
}

impl NameDistance {
    fn between(one: &str, other: &str) -> Self {
        Self {
            name_differs: paths::name(one) != paths::name(other),
            stem_differs: paths::stem(one) != paths::stem(other),
            extension_differs: paths::extension(one) != paths::extension(other),
        }
    }
}

/// The index of the candidate that is clearly `version` under another name, if one is.
pub fn most_similar(
    reader: &VersionReader,
    path: &str,
    version: &Version,
    candidates: &[RenameCandidate],
) -> Result<Option<usize>, Missing> {
    let mut by_name = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let distance = NameDistance::between(path, candidate.path);
        if !(distance.name_differs && distance.stem_differs && distance.extension_differs) {
            by_name.push((distance, index));
        }
    }
    by_name.sort();

    let mut scored = Vec::new();
    for (distance, index) in by_name.into_iter().take(MAX_RENAME_CANDIDATES) {
        let candidate = &candidates[index];
        let other = match candidate.blob {
            Some(blob) => Some(reader.blob(blob)?),
            None => reader.current(candidate.path),
        };
        let Some(other) = other else {
            continue;
        };
        let mut score = version.similarity(&other);
        if !distance.name_differs {
            score += SAME_NAME_BONUS;
        }
        scored.push((score, index));
    }
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    Ok(match scored[..] {
        [(best, _), (second, _), ..] if best - second <= MIN_RENAME_LEAD => None,
        [(best, index), ..] if best >= MIN_RENAME_SCORE => Some(index),
        _ => None,
    })
}

/// A file to which the change may have added lines.
struct ChangedFile<'a> {
    path: &'a str,
    old: Option<ObjectId>,
    new: Arc<Version>,
}

/// The lines of `snippet` in another file, if the change added them to exactly one.
pub fn moved_lines(
    reader: &VersionReader,
    snippet: &Snippet,
    step: Option<Step>,
) -> Result<Option<Snippet>, Missing> {
    reader.history()?;
    // Another file that comes to import the same thing shows no move.
    if pattern!(r"^\s*(import|from|use|#include|using)\s.*\s*$").is_match(snippet.text()) {
        return Ok(None);
    }
    let word = search_word(snippet.text());
    let files = match step {
        Some(step) => files_changed_by(reader, step, &snippet.path)?,
        None => work_tree_files_with(reader, word, &snippet.path)?,
    };
    let keys = snippet.keys();
    let mut found = Vec::new();
    for ChangedFile { path, old, new } in files {
        // These two tests spare nearly every file a diff.
        if !contains(new.text.as_str(), word) || new.positions(&keys).next().is_none() {
            continue;
        }
        let map = match old {
            Some(old) => Some(reader.line_map(&*reader.blob(old)?, &new)),
            None => None,
        };
        let lines = find_block(&snippet.version, &new, &snippet.lines, |lines| {
            map.as_ref().is_none_or(|map| map.adds_any(lines))
        });
        if let Some(lines) = lines {
            found.push(Snippet {
                path: path.to_owned(),
                version: new,
                lines,
            });
        }
    }
    Ok(only(found))
}

/// A word that any copy of the code must have: the longest with no digit. Digits may be a
/// citation's, and those can differ between lines that count as the same.
fn search_word(code: &str) -> &str {
    words::split(code)
        .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
        .max_by_key(|word| word.len())
        .unwrap_or_default()
}

/// The files that a commit added or edited, and that could have taken code from `source`.
fn files_changed_by<'a>(
    reader: &VersionReader,
    step: Step<'a>,
    source: &str,
) -> Result<Vec<ChangedFile<'a>>, Missing> {
    let mut files = Vec::new();
    for change in reader.history()?.changes(step)? {
        if let Some(new) = change.new
            && change.path != source
            && is_same_language(&change.path, source)
        {
            files.push(ChangedFile {
                path: &change.path,
                old: change.old,
                new: reader.blob(new)?,
            });
        }
    }
    Ok(files)
}

/// The work tree's files that have `word` in them, and that could have taken code from `source`.
fn work_tree_files_with<'a>(
    reader: &VersionReader<'a>,
    word: &str,
    source: &str,
) -> Result<Vec<ChangedFile<'a>>, Missing> {
    let snapshot = reader.snapshot;
    let mut files = Vec::new();
    let Some(tip) = snapshot.tip() else {
        return Ok(files);
    };
    if !snapshot.is_work_tree {
        return Ok(files);
    }
    reader.depend_on(Dependency::AllFiles);
    let finder = memchr::memmem::Finder::new(word);
    for path in snapshot.files.all() {
        if path == source || !is_same_language(path, source) || !has_known_extension(path) {
            continue;
        }
        // Bytes are not kept in memory, as the text of every file would be.
        let bytes = snapshot.bytes(path);
        if !bytes.is_ok_and(|bytes| finder.find(&bytes).is_some()) {
            continue;
        }
        let old = reader.history()?.file(tip, path)?;
        if let Some(new) = reader.current(path) {
            files.push(ChangedFile { path, old, new });
        }
    }
    Ok(files)
}

/// Whether code can move from one file to the other unchanged.
pub fn is_same_language(one: &str, other: &str) -> bool {
    extension_family(one) == extension_family(other)
}

fn extension_family(path: &str) -> &str {
    match paths::extension(path) {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "vue" | "svelte" => "js",
        "c" | "h" | "cc" | "cpp" | "hpp" => "c",
        "yml" => "yaml",
        extension => extension,
    }
}
