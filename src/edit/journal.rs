//! The record of a change to several files, which is kept only while that change is unfinished.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::rewrite::Rewrite;
use crate::repo::{Repo, Snapshot, digest_of, replace_file};
use crate::spec::Citation;
use crate::text::{Edit, Text};
use crate::track::{LOCK_FILE, PinMoves, citations_in};

const NAME_IN_GIT_FOLDER: &str = "roadmap-journal";
/// The name of a temporary file, which no listing of the work tree includes.
const NAME_AT_ROOT: &str = ".roadmap-journal.tmp";

#[derive(Serialize, Deserialize)]
pub struct Journal {
    pub entries: Vec<Entry>,
    /// A digest of all the files that the change leaves alone.
    other_files: u128,
}

/// The change to one file.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub pins: PinMoves,
    edits: Vec<(Range<usize>, String)>,
    before: Content,
    after: Content,
}

/// Enough of a file's text to know it again.
#[derive(Serialize, Deserialize)]
struct Content {
    digest: u128,
    citations: Vec<String>,
}

/// A journal on disk. While this is held, other commands know that its writer is alive.
pub struct JournalFile {
    path: PathBuf,
    handle: File,
}

/// The root serves where there is no git directory, or where that cannot be written.
fn places(repo: &Repo) -> Vec<PathBuf> {
    let mut places = Vec::new();
    if let Ok(history) = &repo.history {
        places.push(history.git.folder().join(NAME_IN_GIT_FOLDER));
    }
    places.push(repo.root.join(NAME_AT_ROOT));
    places
}

impl Journal {
    pub fn new(repo: &Arc<Repo>, changes: &[(&Rewrite, PinMoves)]) -> Self {
        let entries: Vec<_> = changes.iter().map(Entry::new).collect();
        // Listed anew, since the tests that `tick` ran may have added files.
        let other_files = digest_of_others(&Snapshot::work_tree(repo), &entries);
        Self {
            entries,
            other_files,
        }
    }

    pub fn save(&self, repo: &Repo) -> Result<JournalFile> {
        let content = serde_json::to_vec(self)?;
        let mut failure = anyhow!("there is no place for a journal");
        for path in places(repo) {
            let Err(error) = replace_file(&path, None, &content) else {
                return Ok(JournalFile::hold(path)?);
            };
            failure = anyhow!("cannot write {}: {error}", path.display());
            // Another command is writing, and a second journal would not make that safe.
            if path.exists() {
                break;
            }
        }
        Err(failure.context("nothing was written"))
    }

    /// The journal of a command that has ended. If that is still writing, this waits for it.
    pub fn take_over(repo: &Repo) -> Result<Option<(Self, JournalFile)>> {
        for path in places(repo) {
            if !path.is_file() {
                continue;
            }
            match JournalFile::hold(path.clone()) {
                Ok(file) if path.exists() => return Ok(Some((file.read()?, file))),
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(damaged(&path, &error));
                }
                Ok(_) | Err(_) => {}
            }
        }
        Ok(None)
    }

    /// The journal, if there is one, for a command that writes nothing.
    pub fn peek(repo: &Repo) -> Option<Self> {
        let path = places(repo).into_iter().find(|path| path.is_file())?;
        serde_json::from_slice(&std::fs::read(path).ok()?).ok()
    }

    /// Whether the change was begun, and nothing else has touched the work tree since.
    pub fn can_go_on(&self, snapshot: &Snapshot) -> bool {
        let mut is_begun = false;
        for entry in &self.entries {
            let Ok(text) = snapshot.text(&entry.path) else {
                return false;
            };
            if entry.after.is(&text) {
                is_begun = true;
            } else if !entry.before.is(&text) {
                return false;
            }
        }
        is_begun && digest_of_others(snapshot, &self.entries) == self.other_files
    }
}

/// It goes by sizes and times, since reading every file would slow each write.
fn digest_of_others(snapshot: &Snapshot, entries: &[Entry]) -> u128 {
    let own: FxHashSet<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    let mut stamps = Vec::new();
    for path in snapshot.files.all() {
        if path != LOCK_FILE
            && !own.contains(path.as_str())
            && let Ok(file) = snapshot.repo.root.join(path).metadata()
        {
            stamps.push((path, file.len(), file.modified().ok()));
        }
    }
    digest_of(&stamps)
}

impl Entry {
    fn new((rewrite, pins): &(&Rewrite, PinMoves)) -> Self {
        let as_pair = |edit: &Edit| (edit.span.clone(), edit.replacement.clone());
        Self {
            path: rewrite.path.clone(),
            pins: pins.clone(),
            edits: rewrite.edits.iter().map(as_pair).collect(),
            before: Content::of(&rewrite.path, &rewrite.text),
            after: Content::of(&rewrite.path, &rewrite.edited().unwrap_or_default()),
        }
    }

    /// Whether the file has the edits. If it was edited again since, its citations tell.
    pub fn is_made(&self, snapshot: &Snapshot) -> bool {
        let Ok(text) = snapshot.text(&self.path) else {
            return false;
        };
        if self.before.is(&text) {
            return false;
        }
        if self.after.is(&text) {
            return true;
        }
        let now = Content::of(&self.path, &text).citations;
        let distance = |then: &Content| strsim::generic_levenshtein(&now, &then.citations);
        distance(&self.after) < distance(&self.before)
    }

    /// The edits, if the file still has the text that they were made against.
    pub fn rewrite(&self, snapshot: &Snapshot) -> Option<Rewrite> {
        let text = snapshot.text(&self.path).ok()?;
        if !self.before.is(&text) {
            return None;
        }
        let mut edits = Vec::new();
        for (span, replacement) in self.edits.iter().cloned() {
            text.as_str().get(span.clone())?;
            edits.push(Edit { span, replacement });
        }
        Some(Rewrite::new(&self.path, &text, edits))
    }
}

impl Content {
    fn of(path: &str, text: &Text) -> Self {
        let citations = citations_in(path, text.as_str());
        Self {
            digest: xxh3_128(text.as_str().as_bytes()),
            citations: citations.iter().map(Citation::token).collect(),
        }
    }

    fn is(&self, text: &Text) -> bool {
        self.digest == xxh3_128(text.as_str().as_bytes())
    }
}

impl JournalFile {
    fn hold(path: PathBuf) -> std::io::Result<Self> {
        let handle = File::open(&path)?;
        // Some file systems have no locks. Each write still checks that its file is unchanged.
        let _ = handle.lock();
        Ok(Self { path, handle })
    }

    fn read(&self) -> Result<Journal> {
        let reader = BufReader::new(&self.handle);
        serde_json::from_reader(reader).map_err(|error| damaged(&self.path, &error))
    }

    pub fn remove(self) -> Result<()> {
        std::fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }
}

fn damaged(path: &Path, error: &dyn Error) -> anyhow::Error {
    anyhow!(
        "cannot read {}, which an interrupted command left: {error}\n\
         help: undo that command's edits with `git restore`, and delete this file",
        path.display()
    )
}
