//! The only use of git2: objects and references go in, owned values come out.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow};
use git2::{ErrorCode, Oid, Repository};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::NoHistory;
use super::memo::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId(pub(super) [u8; 20]);

impl ObjectId {
    fn from_oid(oid: Oid) -> Self {
        Self(oid.as_bytes().first_chunk().copied().unwrap_or_default())
    }

    pub(super) fn from_hex(hex: &str) -> Option<Self> {
        hex.parse()
            .ok()
            .filter(|_| hex.len() == 40)
            .map(Self::from_oid)
    }

    pub(super) fn of_blob(content: &[u8]) -> Option<Self> {
        Oid::hash_object(git2::ObjectType::Blob, content)
            .ok()
            .map(Self::from_oid)
    }

    fn oid(self) -> Result<Oid, Missing> {
        Oid::from_bytes(&self.0).map_err(|_| Missing)
    }

    pub fn short(self) -> String {
        self.to_string()[..7].to_owned()
    }
}

impl std::fmt::Display for ObjectId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// The clone lacks a commit, tree or file version that the answer needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Missing;

pub struct Git {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// A `Repository` cannot be shared, so each worker has its own.
    handles: Vec<Mutex<Option<Repository>>>,
    has_missed: AtomicBool,
}

impl Git {
    pub(super) fn open(root: &Path) -> Result<Self, NoHistory> {
        git2::opts::strict_hash_verification(false);
        git2::opts::enable_caching(false);
        let repository = Repository::open(root).map_err(|error| match error.code() {
            ErrorCode::Owner => NoHistory::OtherOwner,
            _ => NoHistory::Unsupported(error.message().to_owned()),
        })?;
        let (git_dir, common_dir) = (
            repository.path().to_owned(),
            repository.commondir().to_owned(),
        );
        let mut handles = vec![Mutex::new(Some(repository))];
        handles.resize_with(rayon::current_num_threads(), Mutex::default);
        Ok(Self {
            root: root.to_owned(),
            git_dir,
            common_dir,
            handles,
            has_missed: AtomicBool::new(false),
        })
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Repository) -> Result<T, git2::Error>,
    ) -> Result<T, git2::Error> {
        let mut handle =
            lock(&self.handles[rayon::current_thread_index().unwrap_or(0) % self.handles.len()]);
        match &*handle {
            Some(repository) => work(repository),
            None => work(handle.insert(Repository::open(&self.root)?)),
        }
    }

    pub(super) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The raw content of a blob, tree or commit.
    pub fn read(&self, id: ObjectId) -> Result<Vec<u8>, Missing> {
        let oid = id.oid()?;
        self.with(|repository| Ok(repository.odb()?.read(oid)?.data().to_vec()))
            .map_err(|_| {
                self.has_missed.store(true, Ordering::SeqCst);
                Missing
            })
    }

    /// Whether an answer so far may be the poorer for a partial clone.
    pub fn has_missed_an_object(&self) -> bool {
        self.has_missed.load(Ordering::SeqCst)
    }

    pub(super) fn resolve(&self, revision: &str) -> Result<ObjectId> {
        self.with(|repository| Ok(repository.revparse_single(revision)?.peel_to_commit()?.id()))
            .map(ObjectId::from_oid)
            .map_err(|_| {
                anyhow!("there is no commit `{revision}` in this clone\nhelp: check the name, or fetch it first")
            })
    }

    pub(super) fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        let (one, other) = (one.oid().ok()?, other.oid().ok()?);
        self.with(|repository| repository.merge_base(one, other))
            .ok()
            .map(ObjectId::from_oid)
    }

    /// The commits whose changes an unfinished merge, rebase or cherry-pick is bringing in.
    pub(super) fn incoming(&self) -> Vec<ObjectId> {
        // git can leave REBASE_HEAD behind after the rebase has ended.
        let rebasing = ["rebase-merge", "rebase-apply"]
            .iter()
            .any(|name| self.git_dir.join(name).exists());
        let names = ["MERGE_HEAD", "CHERRY_PICK_HEAD"]
            .into_iter()
            .chain(rebasing.then_some("REBASE_HEAD"));
        names
            .flat_map(|name| read_ids(&self.git_dir.join(name)))
            .collect()
    }

    /// The commits at which a shallow clone is cut off.
    pub(super) fn shallow_boundary(&self) -> FxHashSet<ObjectId> {
        read_ids(&self.common_dir.join("shallow"))
            .into_iter()
            .collect()
    }

    /// Every commit that `HEAD` or a local branch has pointed at, oldest entry first.
    pub(super) fn reflog(&self) -> Vec<ObjectId> {
        let read = |repository: &Repository| {
            let mut names = vec!["HEAD".to_owned()];
            names.extend(
                repository
                    .references_glob("refs/heads/*")?
                    .names()
                    .flatten()
                    .map(str::to_owned),
            );
            let mut seen = FxHashSet::default();
            let mut ids = Vec::new();
            for name in names {
                // Asking libgit2 for a reflog that is not there creates it.
                if [&self.git_dir, &self.common_dir]
                    .iter()
                    .any(|folder| folder.join("logs").join(&name).is_file())
                {
                    let log = repository.reflog(&name)?;
                    ids.extend(
                        log.iter()
                            .rev()
                            .map(|entry| ObjectId::from_oid(entry.id_new()))
                            .filter(|&id| seen.insert(id)),
                    );
                }
            }
            Ok(ids)
        };
        self.with(read).unwrap_or_default()
    }

    pub fn remote_url(&self) -> Option<String> {
        let read = |repository: &Repository| {
            let config = repository.config()?;
            let names = repository.remotes()?;
            let first = names
                .iter_bytes()
                .next()
                .map(String::from_utf8_lossy)
                .unwrap_or_default();
            config
                .get_string("remote.origin.url")
                .or_else(|_| config.get_string(&format!("remote.{first}.url")))
        };
        self.with(read).ok()
    }

    pub(super) fn is_enabled(&self, setting: &str) -> bool {
        self.with(|repository| repository.config()?.get_bool(setting))
            .unwrap_or(false)
    }
}

fn read_ids(file: &Path) -> Vec<ObjectId> {
    std::fs::read_to_string(file)
        .unwrap_or_default()
        .lines()
        .filter_map(ObjectId::from_hex)
        .collect()
}
