//! The files of the work tree, or of one revision.

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use ignore::{WalkBuilder, WalkState};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memo::lock;
use super::{Commit, FileIndex, History, Memo, Missing, ObjectId, Repo, paths};
use crate::limits::FILE_BYTES;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    TooLarge { limit: u64 },
    Binary,
    NotFetched,
    Io(String),
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLarge { limit } => {
                write!(f, "is larger than the limit of {} MiB", limit >> 20)
            }
            Self::Binary => write!(f, "is not text"),
            Self::NotFetched => write!(f, "is not in this partial clone"),
            Self::Io(why) => write!(f, "cannot be read: {why}"),
        }
    }
}

pub struct Snapshot {
    pub repo: Arc<Repo>,
    pub files: FileIndex,
    tip: Option<ObjectId>,
    pub is_work_tree: bool,
    /// Folders that could not be listed, each with the reason.
    pub unlisted: Vec<(String, String)>,
    /// The files that are read from git and not from disk.
    stored: FxHashMap<String, ObjectId>,
    texts: Memo<String, Result<Arc<Text>, ReadError>>,
}

impl Snapshot {
    /// Every file that git tracks or would add. The index is not read, as libgit2 cannot read all its forms.
    pub fn work_tree(repo: &Arc<Repo>) -> Self {
        let history = repo.history.as_ref().ok();
        let tip = history.and_then(History::head);
        let (mut found, unlisted) = walk(&repo.root);
        let mut stored = FxHashMap::default();
        if let Some((history, tip)) = history.zip(tip) {
            let is_sparse = history.git.is_enabled("core.sparseCheckout");
            let is_cone = history.git.is_enabled("core.sparseCheckoutCone");
            let walked: FxHashSet<&str> = found.iter().map(String::as_str).collect();
            let mut unwalked = history.files(tip, None).unwrap_or_default();
            unwalked.retain(|(path, _)| !walked.contains(path.as_str()));
            for (path, blob) in unwalked {
                let on_disk = repo.root.join(&path);
                // A cone holds whole folders, so a file missing from one that has other files was deleted.
                let in_cone = || is_cone && on_disk.parent().is_some_and(Path::exists);
                if on_disk.is_file() && paths::canonical(&on_disk).is_ok_and(|real| real == on_disk)
                {
                    found.push(path);
                } else if is_sparse && !in_cone() && paths::join("", &path).as_ref() == Some(&path)
                {
                    found.push(path.clone());
                    stored.insert(path, blob);
                }
            }
        }
        Self {
            repo: Arc::clone(repo),
            files: FileIndex::new(found),
            tip: tip.map(|tip| tip.id),
            is_work_tree: true,
            unlisted,
            stored,
            texts: Memo::default(),
        }
    }

    pub fn at(repo: &Arc<Repo>, commit: &Commit) -> Result<Self> {
        let mut files = repo.require_history()?.files(commit, None).map_err(|Missing| {
            anyhow!("the files of {} are not in this clone\nhelp: clone without --filter or --depth", commit.id.short())
        })?;
        files.retain(|(path, _)| paths::join("", path).as_ref() == Some(path));
        Ok(Self {
            repo: Arc::clone(repo),
            files: FileIndex::new(files.iter().map(|(path, _)| path.clone()).collect()),
            tip: Some(commit.id),
            is_work_tree: false,
            unlisted: Vec::new(),
            stored: files.into_iter().collect(),
            texts: Memo::default(),
        })
    }

    /// The revision itself, or the commit that the work tree stands on.
    pub fn tip(&self) -> Option<&Commit> {
        self.history()?.commit(self.tip?).ok()
    }

    pub fn history(&self) -> Option<&History> {
        self.repo.history.as_ref().ok()
    }

    /// Only listed files are read, which keeps out symbolic links and paths that leave the repository.
    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        match self.stored.get(path).zip(self.history()) {
            Some((&blob, history)) => match history.git.read(blob) {
                Ok(bytes) if bytes.len() as u64 > FILE_BYTES => {
                    Err(ReadError::TooLarge { limit: FILE_BYTES })
                }
                read => read.map_err(|Missing| ReadError::NotFetched),
            },
            None if self.files.contains(path) => {
                super::read_limited(&self.repo.root.join(path), FILE_BYTES)
            }
            None => Err(ReadError::Io("there is no such file".to_owned())),
        }
    }

    /// Reads a file without keeping it.
    pub fn load(&self, path: &str) -> Result<Text, ReadError> {
        Text::from_bytes(self.bytes(path)?).ok_or(ReadError::Binary)
    }

    /// Reads a file once for the whole run.
    pub fn text(&self, path: &str) -> Result<Arc<Text>, ReadError> {
        self.texts
            .get(path.to_owned(), || self.load(path).map(Arc::new))
    }

    /// The version of a file that is read from git.
    pub fn blob(&self, path: &str) -> Option<ObjectId> {
        self.stored.get(path).copied()
    }

    /// Whether a file is exactly this version, line ends aside. Unlike [`Self::differs_from`], it reads no history.
    pub fn holds(&self, path: &str, blob: ObjectId) -> bool {
        let is_it = |bytes: &[u8]| ObjectId::of_blob(bytes) == Some(blob);
        let with_plain_ends = |bytes: Vec<u8>| {
            String::from_utf8(bytes).is_ok_and(|text| {
                text.contains('\r') && is_it(text.replace("\r\n", "\n").as_bytes())
            })
        };
        self.blob(path).map_or_else(
            || {
                self.bytes(path)
                    .is_ok_and(|bytes| is_it(&bytes) || with_plain_ends(bytes))
            },
            |own| own == blob,
        )
    }

    /// Whether a file's text differs from its text in `commit`, line ends aside.
    pub fn differs_from(&self, commit: &Commit, path: &str) -> bool {
        let old = self
            .history()
            .and_then(|history| history.text(history.file(commit, path).ok()??).ok());
        old.as_ref().map(Text::as_str) != self.load(path).ok().as_ref().map(Text::as_str)
    }
}

fn walk(root: &Path) -> (Vec<String>, Vec<(String, String)>) {
    let (found, unlisted) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let relative = |path: &Path| paths::with_slashes(path.strip_prefix(root).unwrap_or(path));
    let is_other_repository = |entry: &ignore::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_some_and(|kind| kind.is_dir())
            && entry.path().join(".git").exists()
    };
    WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .parents(false)
        .require_git(root.join(".git").exists())
        .threads(rayon::current_num_threads())
        .filter_entry(move |entry| entry.file_name() != ".git" && !is_other_repository(entry))
        .build_parallel()
        .run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                        lock(&found).push(relative(entry.path()))
                    }
                    Err(ignore::Error::WithPath { path, err }) => {
                        lock(&unlisted).push((relative(&path), err.to_string()))
                    }
                    _ => {}
                }
                WalkState::Continue
            })
        });
    (
        std::mem::take(&mut lock(&found)),
        std::mem::take(&mut lock(&unlisted)),
    )
}
