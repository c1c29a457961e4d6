//! Writes several files, and the pins that must follow them, so that a rerun can finish the job.
//!
//! Each file is replaced atomically, but a set of them is not, and no order is safe. If two
//! citations swap numbers, the old pins misread the new document, and the new pins the old one. So
//! the whole change is first put in a [`Journal`], which is removed once all is written.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::checksum;
use super::journal::{Entry, Journal};
use super::rewrite::Rewrite;
use crate::repo::{Repo, Snapshot, require_writable};
use crate::text::words::list;
use crate::track::{LOCK_FILE, Lock, PinMoves};

/// Rewrites that the checksum guard has seen. No command writes a user's file in another way.
pub struct Batch<'a> {
    snapshot: &'a Snapshot,
    allowed: Vec<(&'a Rewrite, PinMoves)>,
    /// Each file that must stay as it is, with the file that holds its SHA-256.
    pub held: BTreeMap<&'a str, String>,
}

pub struct Written<'a> {
    /// Why a file was left alone, by its path. One that fails does not stop the others.
    pub errors: BTreeMap<&'a str, anyhow::Error>,
    pub lock_updated: bool,
}

impl<'a> Batch<'a> {
    /// For edits that move no pin.
    pub fn new(snapshot: &'a Snapshot, rewrites: impl IntoIterator<Item = &'a Rewrite>) -> Self {
        let changes = rewrites.into_iter().map(|it| (it, PinMoves::default()));
        Self::with_pins(snapshot, changes.collect())
    }

    pub fn with_pins(snapshot: &'a Snapshot, mut changes: Vec<(&'a Rewrite, PinMoves)>) -> Self {
        let paths: Vec<&str> = changes.iter().map(|(it, _)| it.path.as_str()).collect();
        let held = checksum::holders(snapshot, &paths);
        changes.retain(|(rewrite, _)| !held.contains_key(rewrite.path.as_str()));
        Self {
            snapshot,
            allowed: changes,
            held,
        }
    }

    /// Writes the files, and then `lock` with the moves of those that could be written.
    pub fn write(&self, lock: &Lock) -> Result<Written<'a>> {
        let repo = &self.snapshot.repo;
        let changes = &self.allowed;
        let changes_lock = lock.moved(changes.iter().map(|(_, pins)| pins)).is_some();
        if changes_lock {
            require_writable(&repo.root.join(LOCK_FILE)).with_context(|| {
                format!("nothing was written, since {LOCK_FILE} must change with the documents")
            })?;
        }
        let needs_journal = changes_lock || changes.len() > 1;
        let journal = needs_journal.then(|| Journal::new(repo, changes).save(repo));
        let journal = journal.transpose()?;

        let mut errors = BTreeMap::new();
        for (&path, holder) in &self.held {
            let error = anyhow!("{path} was left alone: {holder} holds its SHA-256");
            errors.insert(path, error);
        }
        let mut moves = Vec::new();
        for &(rewrite, ref pins) in changes {
            if let Err(error) = rewrite.write(self.snapshot) {
                errors.insert(rewrite.path.as_str(), error);
            } else {
                moves.push(pins);
            }
        }
        let lock_updated = move_pins(repo, lock, &moves)?;
        let is_half_done = !moves.is_empty() && moves.len() < changes.len();
        if let Some(journal) = journal
            && !is_half_done
        {
            journal.remove()?;
        }
        Ok(Written {
            errors,
            lock_updated,
        })
    }
}

fn move_pins(repo: &Repo, lock: &Lock, moves: &[&PinMoves]) -> Result<bool> {
    let Some(lock) = lock.moved(moves.iter().copied()) else {
        return Ok(false);
    };
    lock.write(repo).map_err(|error| {
        anyhow!(
            "{error:#}\n\
             help: it no longer fits the documents; run `roadmap fix` before you commit them"
        )
    })
}

/// Finishes what an interrupted command began, and gives a note if that changed any file.
///
/// The pins always follow the files that were written. The other files are written only if the work
/// tree is still as the command left it, since their edits may be wrong by now.
pub fn finish_interrupted(repo: &Arc<Repo>) -> Result<Option<String>> {
    let Some((journal, file)) = Journal::take_over(repo)? else {
        return Ok(None);
    };
    let snapshot = Snapshot::work_tree(repo);
    let lock = Lock::read(&snapshot)?;
    let can_go_on = journal.can_go_on(&snapshot);
    let mut changed = Vec::new();
    let mut moves = Vec::new();
    for entry in &journal.entries {
        if entry.is_made(&snapshot) {
            moves.push(&entry.pins);
        } else if can_go_on && make(entry, &snapshot) {
            moves.push(&entry.pins);
            changed.push(entry.path.as_str());
        }
    }
    if move_pins(repo, &lock, &moves)? {
        changed.push(LOCK_FILE);
    }
    file.remove()?;
    if changed.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "note: an earlier command was interrupted; finished it by writing {}",
        list(changed, 5)
    )))
}

/// A failure is not reported here: the command that is run again meets it too, and says why.
fn make(entry: &Entry, snapshot: &Snapshot) -> bool {
    let rewrite = entry.rewrite(snapshot);
    rewrite.is_some_and(|rewrite| rewrite.write(snapshot).is_ok())
}

/// A warning for a command that only reads, if an interrupted `fix` left the lock behind.
pub fn warning(snapshot: &Snapshot) -> Option<String> {
    let journal = Journal::peek(&snapshot.repo)?;
    let made = journal.entries.iter().filter(|it| it.is_made(snapshot));
    Lock::read(snapshot).ok()?.moved(made.map(|it| &it.pins))?;
    Some(format!(
        "warning: a `fix` was interrupted before it wrote {LOCK_FILE}, so citations may be \
         misread; run `roadmap fix` to finish it"
    ))
}
