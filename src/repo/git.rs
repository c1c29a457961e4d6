//! git2 behind a wall: objects and references go in, owned values come out.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use git2::{
    AttrCheckFlags, AttrValue, ConfigLevel, ErrorCode, Index, ObjectFormat, OdbLookupFlags, Oid,
    Repository,
};
use ignore::WalkBuilder;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256, digest::Output};

use super::NoHistory;
use super::memo::lock;

/// The hash that names a blob, tree or commit. All those of one repository are of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ObjectId {
    Sha1([u8; 20]),
    Sha256([u8; 32]),
}

impl ObjectId {
    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let sha1 = bytes.try_into().map(Self::Sha1);
        sha1.or_else(|_| bytes.try_into().map(Self::Sha256)).ok()
    }

    pub(super) fn from_oid(oid: Oid) -> Self {
        Self::from_bytes(oid.as_bytes()).expect("git2 has only these two kinds of hash")
    }

    pub(super) fn from_hex(hex: &str) -> Option<Self> {
        // libgit2 would pad an abbreviation with zeros.
        let format = match hex.len() {
            40 => ObjectFormat::Sha1,
            64 => ObjectFormat::Sha256,
            _ => return None,
        };
        Oid::from_str_ext(hex, format).ok().map(Self::from_oid)
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha1(bytes) => bytes,
            Self::Sha256(bytes) => bytes,
        }
    }

    /// The ID of a blob with that content, by the same kind of hash as this one.
    pub(super) fn alike_for(self, content: &[u8]) -> Self {
        fn hash<D: Digest>(content: &[u8]) -> Output<D> {
            let header = format!("blob {}\0", content.len());
            D::new_with_prefix(header).chain_update(content).finalize()
        }
        match self {
            Self::Sha1(_) => Self::Sha1(hash::<Sha1>(content).into()),
            Self::Sha256(_) => Self::Sha256(hash::<Sha256>(content).into()),
        }
    }

    fn oid(self) -> Result<Oid, git2::Error> {
        Oid::from_bytes(self.as_bytes())
    }

    pub fn short(self) -> String {
        self.to_string()[..7].to_owned()
    }
}

impl std::fmt::Display for ObjectId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for byte in self.as_bytes() {
            write!(f, "{byte:02x}")?;
        }
        Ok(())
    }
}

/// The clone lacks a commit, tree or file version that the answer needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Missing;

/// The size and time of one file with reflogs, which tell that it changed without reading it.
pub(super) type ReflogStamp = (u64, Option<SystemTime>);

pub struct Git {
    root: PathBuf,
    /// What belongs to this work tree alone, such as `HEAD`.
    git_dir: PathBuf,
    /// What all linked work trees share, such as objects and branches.
    common_dir: PathBuf,
    /// A `Repository` cannot be shared between threads, so each worker opens its own.
    handles: Vec<Mutex<Option<Repository>>>,
    /// The objects that were asked for and are not in the clone.
    missed: Mutex<FxHashSet<ObjectId>>,
}

impl Git {
    pub(super) fn open(root: &Path) -> Result<Self, NoHistory> {
        if !root.join(".git").exists() {
            return Err(NoHistory::NoGit);
        }
        let repository = match Repository::open(root) {
            Ok(repository) => repository,
            Err(error) if error.code() == ErrorCode::Owner => return Err(NoHistory::OtherOwner),
            Err(error) => return Err(NoHistory::Unsupported(error.message().to_owned())),
        };
        let git_dir = repository.path().to_owned();
        let common_dir = repository.commondir().to_owned();
        let mut handles = vec![Mutex::new(Some(repository))];
        handles.resize_with(rayon::current_num_threads(), Mutex::default);
        Ok(Self {
            root: root.to_owned(),
            git_dir,
            common_dir,
            handles,
            missed: Mutex::default(),
        })
    }

    /// Runs `work` on this thread's handle.
    fn with<T>(
        &self,
        work: impl FnOnce(&Repository) -> Result<T, git2::Error>,
    ) -> Result<T, git2::Error> {
        let worker = rayon::current_thread_index().unwrap_or(0);
        let mut handle = lock(&self.handles[worker % self.handles.len()]);
        match &*handle {
            Some(repository) => work(repository),
            None => work(handle.insert(Repository::open(&self.root)?)),
        }
    }

    /// The git directory of this work tree.
    pub fn folder(&self) -> &Path {
        &self.git_dir
    }

    pub(super) fn cache_folder(&self) -> PathBuf {
        self.common_dir.join("roadmap")
    }

    /// Whether the git directory that was opened is still there.
    pub(super) fn still_exists(&self) -> bool {
        self.root.join(".git").exists() && self.git_dir.join("HEAD").exists()
    }

    /// The raw content of a blob, tree or commit.
    pub fn read(&self, id: ObjectId) -> Result<Vec<u8>, Missing> {
        self.read_with(id, <[u8]>::to_vec)
    }

    /// Lends an object's content to `convert`, which must not ask for another.
    pub(super) fn read_with<T>(
        &self,
        id: ObjectId,
        convert: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Missing> {
        let content = self.with(|repository| {
            let objects = repository.odb()?;
            Ok(convert(objects.read(id.oid()?)?.data()))
        });
        if content.is_err() {
            lock(&self.missed).insert(id);
        }
        content.map_err(|_| Missing)
    }

    /// Whether an answer so far may be the poorer for a partial clone.
    pub fn has_missed_an_object(&self) -> bool {
        !lock(&self.missed).is_empty()
    }

    /// Whether an object that was once missing has been fetched since.
    pub(super) fn has_gained_a_missed_object(&self) -> bool {
        let missed = lock(&self.missed).clone();
        if missed.is_empty() {
            return false;
        }
        let has_gained = self.with(|repository| {
            let objects = repository.odb()?;
            objects.refresh()?;
            for id in missed {
                if objects.exists_ext(id.oid()?, OdbLookupFlags::NO_REFRESH) {
                    return Ok(true);
                }
            }
            Ok(false)
        });
        has_gained.unwrap_or(true)
    }

    pub(super) fn resolve(&self, revision: &str) -> Result<ObjectId> {
        let commit = self.with(|repository| {
            let object = repository.revparse_single(revision)?;
            Ok(ObjectId::from_oid(object.peel_to_commit()?.id()))
        });
        commit.map_err(|_| {
            anyhow!(
                "there is no commit `{revision}` in this clone\n\
                 help: check the name, or fetch it first"
            )
        })
    }

    pub(super) fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        let base = self.with(|repository| repository.merge_base(one.oid()?, other.oid()?));
        base.ok().map(ObjectId::from_oid)
    }

    /// The commits whose changes an unfinished merge, rebase or cherry-pick is bringing in.
    pub(super) fn incoming(&self) -> Vec<ObjectId> {
        // MERGE_HEAD is always a file, while the others may be in a reftable.
        let mut ids = read_ids(&self.git_dir.join("MERGE_HEAD"));
        ids.extend(self.target_of("CHERRY_PICK_HEAD"));
        // git can leave REBASE_HEAD behind after the rebase has ended.
        let is_rebasing = self.git_dir.join("rebase-merge").exists()
            || self.git_dir.join("rebase-apply").exists();
        if is_rebasing {
            ids.extend(self.target_of("REBASE_HEAD"));
        }
        ids
    }

    fn target_of(&self, reference: &str) -> Option<ObjectId> {
        let target = self.with(|repository| repository.refname_to_id(reference));
        target.ok().map(ObjectId::from_oid)
    }

    /// Reads an index file, whose form depends on the repository's kind of hash.
    pub(super) fn index(&self, file: &Path) -> Result<Index, git2::Error> {
        self.with(|repository| Index::open_ext(file, repository.object_format()))
    }

    /// The commits at which a shallow clone is cut off.
    pub(super) fn shallow_boundary(&self) -> FxHashSet<ObjectId> {
        FxHashSet::from_iter(read_ids(&self.common_dir.join("shallow")))
    }

    /// Every commit that `HEAD` or a local branch has pointed at, oldest entry first.
    pub(super) fn reflog(&self) -> Vec<ObjectId> {
        self.with(Self::read_reflogs).unwrap_or_default()
    }

    fn read_reflogs(repository: &Repository) -> Result<Vec<ObjectId>, git2::Error> {
        let mut references = vec!["HEAD".to_owned()];
        let mut branches = repository.references_glob("refs/heads/*")?;
        references.extend(branches.names().flatten().map(str::to_owned));

        let mut seen = FxHashSet::default();
        let mut ids = Vec::new();
        for reference in references {
            // Asking libgit2 for a reflog that is not there creates it.
            if !repository.reference_has_log(&reference)? {
                continue;
            }
            for entry in repository.reflog(&reference)?.iter().rev() {
                let id = ObjectId::from_oid(entry.id_new());
                if seen.insert(id) {
                    ids.push(id);
                }
            }
        }
        Ok(ids)
    }

    /// A value that changes whenever [`Self::reflog`] may have, and costs far less.
    pub(super) fn reflog_stamps(&self) -> Vec<ReflogStamp> {
        let logs = WalkBuilder::new(self.git_dir.join("logs/HEAD"))
            .add(self.common_dir.join("logs/refs/heads"))
            .add(self.git_dir.join("reftable"))
            .add(self.common_dir.join("reftable"))
            .standard_filters(false)
            .build();
        let files = logs.flatten().filter_map(|entry| entry.metadata().ok());
        let mut stamps: Vec<_> = files.map(|it| (it.len(), it.modified().ok())).collect();
        stamps.sort();
        stamps
    }

    /// The address of `origin`, or else of the first remote.
    pub fn remote_url(&self) -> Option<String> {
        let url = self.with(|repository| {
            let config = repository.config()?;
            if let Ok(url) = config.get_string("remote.origin.url") {
                return Ok(url);
            }
            let remotes = repository.remotes()?;
            let first = String::from_utf8_lossy(remotes.iter_bytes().next().unwrap_or_default());
            config.get_string(&format!("remote.{first}.url"))
        });
        url.ok()
    }

    /// Whether git's attributes give a file a filter, such as LFS or git-crypt.
    pub(super) fn has_filter(&self, path: &str) -> bool {
        let has_filter = self.with(|repository| {
            // libgit2 would load the real index, which is slow and fails for some of its forms.
            repository.set_index(&mut Index::new_ext(repository.object_format())?)?;
            let value =
                repository.get_attr(Path::new(path), "filter", AttrCheckFlags::default())?;
            Ok(matches!(
                AttrValue::from_string(value),
                AttrValue::String(_)
            ))
        });
        has_filter.unwrap_or(false)
    }

    /// The file that `core.excludesFile` names.
    pub(super) fn excludes_file(&self) -> Option<PathBuf> {
        const SETTING: &str = "core.excludesFile";
        let file = self.with(|repository| {
            let config = repository.config()?;
            let level = config.get_entry(SETTING)?.level();
            // libgit2 reads the user's usual files even when this variable replaces them.
            if matches!(level, ConfigLevel::Global | ConfigLevel::XDG)
                && std::env::var_os("GIT_CONFIG_GLOBAL").is_some()
            {
                return Ok(None);
            }
            config.get_path(SETTING).map(Some)
        });
        Some(self.root.join(file.ok()??))
    }

    pub(super) fn is_enabled(&self, setting: &str) -> bool {
        self.with(|repository| repository.config()?.get_bool(setting))
            .unwrap_or(false)
    }
}

/// The IDs in a file that has one on each line, or none if there is no such file.
fn read_ids(file: &Path) -> Vec<ObjectId> {
    let content = std::fs::read_to_string(file).unwrap_or_default();
    content.lines().filter_map(ObjectId::from_hex).collect()
}
