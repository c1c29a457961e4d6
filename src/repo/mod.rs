//! The repository as owned data: its files now or at a revision, its history, and the cache.

mod cache;
mod commit;
mod git;
mod history;
mod listing;
mod memo;
pub mod paths;
mod renames;
mod reverts;
mod search;
mod snapshot;
mod staged;
#[cfg(test)]
mod tests;
mod tree;
mod versions;
mod watch;
mod when;
mod write;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

pub use cache::{Cache, Changed, digest_of};
pub use commit::{Commit, Step};
pub use git::{Git, Missing, ObjectId};
pub use history::History;
pub use memo::{Memo, Recent, lock};
pub use paths::FileIndex;
pub use renames::{RenameCandidate, RenameCandidates, Side};
pub use snapshot::{Buffers, ReadError, Snapshot};
pub use tree::Change;
pub use versions::{Log, Visit};
pub use watch::{DiskChange, Watch};
pub use write::{is_stream, overwrite_file, replace_file, require_writable, resolve};

use staged::Staged;

/// Why there is no history to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoHistory {
    NoGit,
    OtherOwner,
    Unsupported(String),
}

pub struct Repo {
    pub root: PathBuf,
    pub history: Result<History, NoHistory>,
    pub cache: Arc<Cache>,
    /// The index, if it stands in for the work tree.
    staged: Option<Staged>,
}

impl Repo {
    /// Opens the repository around `start`. Without one, a folder of plain files will do.
    pub fn open(start: &Path, use_cache: bool) -> Result<Self> {
        let start = paths::canonical(start)
            .with_context(|| format!("cannot open the folder {}", start.display()))?;
        if !start.is_dir() {
            bail!("{} is not a folder", start.display());
        }
        let root = nearest_folder_with(&start, ".git")
            .or_else(|| nearest_folder_with(&start, crate::config::FILE_NAME))
            .unwrap_or(&start);
        let git = Git::open(root);
        let cache = Cache::new(use_cache, git.as_ref().ok().map(Git::cache_folder));
        Ok(Self::new(root, git, Arc::new(cache)))
    }

    pub fn new(root: &Path, git: Result<Git, NoHistory>, cache: Arc<Cache>) -> Self {
        Self {
            root: root.to_owned(),
            history: git.map(|git| History::new(git.into(), cache.clone(), Arc::default())),
            cache,
            staged: None,
        }
    }

    /// The same repository with the index in place of the work tree. It is read once, so the
    /// result is not for refreshing, nor for writing to.
    pub fn into_staged(mut self) -> Result<Self> {
        let git = &self.require_history()?.git;
        self.staged = Some(Staged::read(&self.root, git)?);
        Ok(self)
    }

    pub fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    /// The staged content of a file on disk, if the index stands in for the work tree and has it.
    pub fn read_if_staged(&self, file: &Path) -> Result<Option<Vec<u8>>> {
        if self.is_staged()
            && let Ok(real) = paths::canonical(file)
            && let Ok(inside) = real.strip_prefix(&self.root)
        {
            return self.read_own_file(&paths::with_slashes(inside));
        }
        Ok(None)
    }

    /// The repository as it is now, with the same root and cache; `self` if git did nothing.
    pub fn refresh(self: &Arc<Self>) -> Arc<Self> {
        let history = match &self.history {
            Ok(history) if !history.is_outdated() => history,
            _ => return self.reopen(),
        };
        let Some(moved) = history.moved() else {
            return Arc::clone(self);
        };
        Arc::new(Self {
            root: self.root.clone(),
            history: Ok(moved),
            cache: Arc::clone(&self.cache),
            staged: None,
        })
    }

    fn reopen(self: &Arc<Self>) -> Arc<Self> {
        let git = Git::open(&self.root);
        if git.is_err() && git.as_ref().err() == self.history.as_ref().err() {
            return Arc::clone(self);
        }
        self.cache.move_to(git.as_ref().ok().map(Git::cache_folder));
        Arc::new(Self::new(&self.root, git, Arc::clone(&self.cache)))
    }

    /// The history, for a job that cannot be done without it.
    pub fn require_history(&self) -> Result<&History> {
        match &self.history {
            Ok(history) => Ok(history),
            Err(reason) => bail!("this needs git history, and {}", self.explain(reason)),
        }
    }

    pub fn explain(&self, reason: &NoHistory) -> String {
        match reason {
            NoHistory::NoGit => "this folder is not in a git repository".to_owned(),
            NoHistory::OtherOwner => format!(
                "the repository belongs to another user; \
                 to trust it, run `git config --global --add safe.directory {}`",
                self.root.display()
            ),
            NoHistory::Unsupported(why) => format!("libgit2 cannot open this repository ({why})"),
        }
    }

    /// Reads a file that the tool keeps at the root, if it is there.
    pub fn read_own_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if let Some(staged) = &self.staged {
            return staged.read_own_file(&self.require_history()?.git, name);
        }
        let path = self.root.join(name);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let real = paths::canonical(&path).with_context(|| format!("cannot read {name}"))?;
        if !real.starts_with(&self.root) {
            bail!(
                "{name} is a link to a file outside the repository\n\
                 help: replace the link with the file itself"
            );
        }
        match read_limited(&real, crate::limits::OWN_FILE_BYTES) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) => bail!("{name} {error}"),
        }
    }
}

fn nearest_folder_with<'a>(start: &'a Path, name: &str) -> Option<&'a Path> {
    start.ancestors().find(|folder| folder.join(name).exists())
}

/// Reads a whole file, unless it is larger than `limit`.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(ReadError::TooLarge { limit });
    }
    // To stop at its size spares the call that would find its end. A pipe has no size.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(if size == 0 { limit } else { size })
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
