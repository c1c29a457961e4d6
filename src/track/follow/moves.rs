//! Finds where some removed lines went in the same change.
//!
//! The change is given as a [`Step`] of history, or as `None` for what is not committed.

use std::ops::Range;
use std::sync::Arc;

use super::block::{block_at, find_block, opener_of};
use super::{SAME_CODE, shared_words};
use crate::repo::{Change, Missing, ObjectId, Step, paths};
use crate::spec::citation::has_known_extension;
use crate::text::{pattern, words};
use crate::track::content::{Snippet, Version, only};
use crate::track::reader::{Dependency, VersionReader};
use crate::track::version::names::{defines, definition, first_code_line};

/// A definition or a line is a later form of another if they share this much of their words.
const RELATED_CODE: f32 = 0.5;
/// A shorter definition, such as `const data = load()`, is like many others.
const LINES_OF_A_BODY: usize = 3;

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
    let files = files_that_may_have(reader, word, &snippet.path, step)?;
    let keys = snippet.keys();
    let mut found = Vec::new();
    for ChangedFile { path, old, new } in files {
        // These two tests spare nearly every file a diff.
        if !has_line_with(&new, word, &keys) || new.positions(&keys).next().is_none() {
            continue;
        }
        let old = old.map(|blob| reader.blob(blob)).transpose()?;
        let map = old.map(|old| reader.line_map(&old, &new));
        let lines = find_block(&snippet.version, &new, &snippet.lines, |lines| {
            map.as_ref().is_none_or(|map| map.adds_any(lines))
        });
        found.extend(lines.map(|lines| Snippet::new(path, new, lines)));
    }
    Ok(only(found))
}

/// Whether `word` is on a line that has one of these keys. It hashes no other line.
fn has_line_with(version: &Version, word: &str, keys: &[u64]) -> bool {
    let has_key = |line: usize| keys.contains(&version.keys_of(line..line + 1)[0]);
    word.is_empty() || version.lines_with(word).into_iter().any(has_key)
}

/// A word that any copy of the code must have: the longest with no digit. Digits may be a
/// citation's, and those can differ between lines that count as the same.
fn search_word(code: &str) -> &str {
    words::split(code)
        .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
        .max_by_key(|word| word.len())
        .unwrap_or_default()
}

/// The other files to which the change may have moved code from `source` that has `word` in it.
fn files_that_may_have<'a>(
    reader: &VersionReader<'a>,
    word: &str,
    source: &str,
    step: Option<Step<'a>>,
) -> Result<Vec<ChangedFile<'a>>, Missing> {
    let could_take_it = |path: &str| path != source && is_same_language(path, source);
    let mut files = Vec::new();
    if let Some(step) = step {
        for Change { path, old, new } in reader.history()?.changes(step)? {
            if let Some(blob) = *new
                && could_take_it(path)
            {
                let (old, new) = (*old, reader.blob(blob)?);
                files.push(ChangedFile { path, old, new });
            }
        }
        return Ok(files);
    }
    let snapshot = reader.snapshot;
    let Some(tip) = snapshot.tip().filter(|_| snapshot.is_work_tree) else {
        return Ok(files);
    };
    reader.depend_on(Dependency::AllFiles);
    let finder = memchr::memmem::Finder::new(word);
    for path in snapshot.files.all() {
        if !could_take_it(path) || !has_known_extension(path) {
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

/// The likely place of `old` after a change that left nothing like it where it was, by the name of
/// the definition that held it. `own_file` is all of its file after that change.
pub fn moved_and_edited(
    reader: &VersionReader,
    old: &Snippet,
    own_file: Option<&Snippet>,
    step: Option<Step>,
) -> Result<Option<Snippet>, Missing> {
    let version = &old.version;
    let first = first_code_line(version, &old.lines);
    for header in std::iter::successors(Some(first), |&line| opener_of(version, line)) {
        let line = version.line(header);
        let Some(name) = words::split(line).find(|word| defines(line, word)) else {
            continue;
        };
        let was = old.at(version, block_at(version, header));
        if let Some(own) = own_file
            && let Some(is) = definition_in(&own.path, &own.version, name)
        {
            // Lines that were deleted from a definition that stayed where it was are gone.
            let map = reader.line_map(version, &own.version);
            let has_moved = map.adds_any(&(is.lines.start..is.lines.start + 1));
            if !has_moved || !is_related(&was, &is) {
                return Ok(None);
            }
            return Ok(place_in(old, &was, &is));
        }
        let mut found = Vec::new();
        for ChangedFile { path, old, new } in files_that_may_have(reader, name, &old.path, step)? {
            if let Some(is) = definition_in(path, &new, name)
                && is_related(&was, &is)
            {
                let before = old.map(|blob| reader.blob(blob)).transpose()?;
                if before.is_none_or(|before| definition(&before, name).is_none()) {
                    found.push(is);
                }
            }
        }
        if let Some(is) = only(found) {
            let header = is.at(&is.version, is.lines.start..is.lines.start + 1);
            return Ok(Some(place_in(old, &was, &is).unwrap_or(header)));
        }
    }
    Ok(None)
}

fn definition_in(path: &str, version: &Arc<Version>, name: &str) -> Option<Snippet> {
    if version.occurrences(name) == 0 {
        return None;
    }
    let lines = block_at(version, definition(version, name)?);
    Some(Snippet::new(path, Arc::clone(version), lines))
}

fn is_related(was: &Snippet, is: &Snippet) -> bool {
    let has_body = was.lines.len() >= LINES_OF_A_BODY;
    shared_words(was.text(), is.text()) >= if has_body { RELATED_CODE } else { SAME_CODE }
}

/// The lines of the definition `is` that stand for `old`, which was in the definition `was`.
fn place_in(old: &Snippet, was: &Snippet, is: &Snippet) -> Option<Snippet> {
    let start = if old.lines.start <= was.lines.start {
        is.lines.start
    } else {
        let first = old.lines.clone().find(|&at| old.version.has_words(at))?;
        most_alike(old.version.line(first), &is.version, is.lines.clone())?
    };
    let end = if old.lines.len() > 1 && old.lines.end >= was.lines.end {
        is.lines.end
    } else {
        is.lines.end.min(start + old.lines.len())
    };
    Some(is.at(&is.version, start..end))
}

fn most_alike(text: &str, version: &Version, lines: Range<usize>) -> Option<usize> {
    let scored = lines.map(|line| (line, shared_words(text, version.line(line))));
    let (line, share) = scored.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (share >= RELATED_CODE).then_some(line)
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
