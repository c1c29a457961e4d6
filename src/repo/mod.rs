//! The repository as owned data: its files now or at a revision, its history, and the cache.

mod cache;
mod git;
mod history;
mod memo;
pub mod paths;
mod snapshot;
mod tree;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

pub use cache::{Cache, digest_of};
pub use git::{Git, Missing, ObjectId};
pub use history::{Commit, History, Step};
pub use memo::{Memo, lock};
pub use paths::FileIndex;
pub use snapshot::{ReadError, Snapshot};
pub use tree::Change;
pub use write::replace_file;

/// Why there is no history to read.
#[derive(Clone, Debug)]
pub enum NoHistory {
    NoGit,
    OtherOwner,
    Unsupported(String),
}

pub struct Repo {
    pub root: PathBuf,
    pub history: Result<History, NoHistory>,
    pub cache: Arc<Cache>,
}

impl Repo {
    /// Opens the repository around `start`. Without one, a folder of plain files will do.
    pub fn open(start: &Path, use_cache: bool) -> Result<Self> {
        let start = paths::canonical(start)
            .with_context(|| format!("cannot open the folder {}", start.display()))?;
        if !start.is_dir() {
            bail!("{} is not a folder", start.display());
        }
        let holding = |name: &str| {
            start
                .ancestors()
                .find(|folder| folder.join(name).exists())
                .map(Path::to_owned)
        };
        let (root, git) = match holding(".git") {
            Some(root) => (root.clone(), Git::open(&root)),
            None => (
                holding(crate::config::FILE_NAME).unwrap_or(start),
                Err(NoHistory::NoGit),
            ),
        };
        let cache_folder = git
            .as_ref()
            .ok()
            .filter(|_| use_cache)
            .map(|git| git.common_dir().join("roadmap"));
        let cache = Arc::new(Cache::open(cache_folder));
        Ok(Self {
            root,
            history: git.map(|git| History::new(git, Arc::clone(&cache))),
            cache,
        })
    }

    /// The history, for a job that cannot be done without it.
    pub fn require_history(&self) -> Result<&History> {
        self.history
            .as_ref()
            .map_err(|reason| anyhow!("this needs git history, and {}", self.explain(reason)))
    }

    pub fn explain(&self, reason: &NoHistory) -> String {
        match reason {
            NoHistory::NoGit => "this folder is not in a git repository".to_owned(),
            NoHistory::OtherOwner => format!(
                "the repository belongs to another user; to trust it, run `git config --global --add safe.directory {}`",
                self.root.display()
            ),
            NoHistory::Unsupported(why) => format!("libgit2 cannot open this repository ({why})"),
        }
    }

    /// Reads a file that the tool keeps at the root, if it is there.
    pub fn read_own_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(name);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let real = paths::canonical(&path).with_context(|| format!("cannot read {name}"))?;
        if !real.starts_with(&self.root) {
            bail!(
                "{name} is a link to a file outside the repository\nhelp: replace the link with the file itself"
            );
        }
        read_limited(&real, crate::limits::FILE_BYTES * 8)
            .map(Some)
            .map_err(|error| anyhow!("{name} {error}"))
    }
}

/// Reads a whole file, unless it is larger than `limit`.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    use std::io::Read;
    let failed = |error: std::io::Error| ReadError::Io(error.to_string());
    let file = std::fs::File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    if size > limit {
        return Err(ReadError::TooLarge { limit });
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}
