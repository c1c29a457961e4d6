//! The files of the work tree, of the index, or of one revision.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Missing;
use super::listing::{self, Listing};
use super::{Commit, FileIndex, History, Memo, ObjectId, Repo, digest_of, lock, paths};
use crate::limits::FILE_BYTES;
use crate::text::{Text, pattern};

/// What an editor holds and may not have saved, by path from the root.
pub type Buffers = BTreeMap<String, Arc<str>>;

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
            Self::Binary => write!(f, "is binary, or UTF-16 without a byte order mark"),
            Self::NotFetched => write!(f, "is not in this partial clone"),
            Self::Io(why) => write!(f, "cannot be read: {why}"),
        }
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

pub struct Snapshot {
    pub repo: Arc<Repo>,
    pub files: Arc<FileIndex>,
    tip: Option<ObjectId>,
    /// Whether the files are yet to be committed on the tip, which holds for the index too.
    pub is_work_tree: bool,
    /// Folders that could not be listed, each with the reason.
    pub unlisted: Vec<(String, String)>,
    /// The files that are read from git and not from disk.
    stored: Arc<FxHashMap<String, ObjectId>>,
    /// The files that are read from an editor and not from disk.
    buffers: Buffers,
    folders_of_buffers: FxHashSet<String>,
    unsaved: Arc<Seen>,
    /// The snapshots that [`Self::edited`] makes share this, so a key press reads no other file again.
    saved: Arc<Seen>,
}

/// What is kept of the files that were read, by path.
#[derive(Default)]
struct Seen {
    texts: Memo<String, Result<Arc<Text>, ReadError>>,
    digests: Mutex<FxHashMap<String, u128>>,
    blob_ids: Memo<String, Vec<ObjectId>>,
    is_filtered: Memo<String, bool>,
    text_ids: Memo<String, Option<u128>>,
    committed: Memo<String, Result<Option<ObjectId>, Missing>>,
    /// By its type, the last value of [`Snapshot::across_edits`].
    lasting: Mutex<FxHashMap<TypeId, Lasting>>,
}

/// A digest of a value's key, and the value.
type Lasting = (u128, Arc<dyn Any + Send + Sync>);

impl Snapshot {
    fn new(repo: &Arc<Repo>, listing: Listing, tip: Option<&Commit>, is_work_tree: bool) -> Self {
        if let Some(tip) = tip {
            tip.is_tip.store(true, Ordering::Relaxed);
        }
        Self {
            repo: Arc::clone(repo),
            files: Arc::new(FileIndex::new(listing.files)),
            tip: tip.map(|tip| tip.id),
            is_work_tree,
            unlisted: listing.unlisted,
            stored: Arc::new(listing.stored),
            buffers: Buffers::new(),
            folders_of_buffers: FxHashSet::default(),
            unsaved: Arc::default(),
            saved: Arc::default(),
        }
    }

    /// Every file that git tracks or would add; after [`Repo::into_staged`], those in the index.
    pub fn work_tree(repo: &Arc<Repo>) -> Self {
        let Some(staged) = &repo.staged else {
            return Self::with_buffers(repo, &Buffers::new());
        };
        let head = repo.history.as_ref().ok().and_then(History::head);
        Self::new(repo, Listing::of_blobs(staged.files.clone()), head, true)
    }

    /// The work tree as it would be if every buffer were saved.
    pub fn with_buffers(repo: &Arc<Repo>, buffers: &Buffers) -> Self {
        let history = repo.history.as_ref().ok();
        let head = history.and_then(History::head);
        let (mut listing, tracked) = rayon::join(
            || Listing::walk(repo),
            || {
                repo.cache.load();
                history?.files(head?, None).ok()
            },
        );
        listing.add_buffers(repo, buffers);
        if let (Some(history), Some(tracked)) = (history, tracked) {
            listing.add_tracked(&repo.root, history, tracked, buffers);
        }
        Self::new(repo, listing, head, true).edited(buffers)
    }

    /// The same list of files, with new text laid over some of them.
    pub fn edited(&self, edited: &Buffers) -> Self {
        let mut buffers = self.buffers.clone();
        buffers.extend(edited.clone());
        buffers.retain(|path, _| self.files.contains(path));
        Self {
            repo: Arc::clone(&self.repo),
            files: Arc::clone(&self.files),
            tip: self.tip,
            is_work_tree: self.is_work_tree,
            unlisted: self.unlisted.clone(),
            stored: Arc::clone(&self.stored),
            folders_of_buffers: buffers
                .keys()
                .map(|it| paths::folder(it).to_owned())
                .collect(),
            buffers,
            unsaved: Arc::default(),
            saved: Arc::clone(&self.saved),
        }
    }

    pub fn at(repo: &Arc<Repo>, commit: &Commit) -> Result<Self> {
        let Ok(mut files) = repo.require_history()?.files(commit, None) else {
            bail!(
                "the files of {} are not in this clone\nhelp: clone without --filter or --depth",
                commit.id.short()
            );
        };
        // A tree can name `..`, which must not lead out of the repository.
        files.retain(|(path, _)| paths::is_normal(path));
        Ok(Self::new(
            repo,
            Listing::of_blobs(files),
            Some(commit),
            false,
        ))
    }

    /// The revision itself, or the commit that the work tree stands on.
    pub fn tip(&self) -> Option<&Commit> {
        self.history()?.commit(self.tip?).ok()
    }

    pub fn history(&self) -> Option<&History> {
        self.repo.history.as_ref().ok()
    }

    pub fn buffers(&self) -> &Buffers {
        &self.buffers
    }

    /// Whether a change to this file or folder on disk could make a new analysis differ.
    pub(super) fn may_depend_on(&self, file: &Path) -> bool {
        let root = &self.repo.root;
        let git_folder = self.history().map(|history| history.git.folder());
        if let Some(inside) = git_folder.and_then(|folder| file.strip_prefix(folder).ok()) {
            return super::watch::matters_in_git_folder(inside);
        }
        let Ok(inside) = file.strip_prefix(root) else {
            return false;
        };
        let path = paths::with_slashes(inside);
        // The tool's own files are at the root, and are read even if git ignores them.
        (path.starts_with("roadmap") || path.starts_with(".roadmap")) && !path.contains('/')
            || self.files.contains(&path)
            || !self.files.under(&path).is_empty()
            || !listing::is_ignored(&self.repo, &path)
    }

    /// Whether a file is read from an editor's buffer, so that the disk may hold something else.
    pub fn is_unsaved(&self, path: &str) -> bool {
        self.buffers.contains_key(path)
    }

    /// Whether some file directly in a folder is read from a buffer.
    pub fn has_unsaved_in(&self, folder: &str) -> bool {
        self.folders_of_buffers.contains(folder)
    }

    /// Only listed files are read, which keeps out symbolic links and paths that leave the root.
    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        if let Some(buffer) = self.buffers.get(path) {
            return within_limit(buffer.as_bytes()).map(Vec::from);
        }
        if let Some((history, blob)) = self.in_git(path) {
            return history.bytes(blob);
        }
        if !self.files.contains(path) {
            return Err(ReadError::Io("there is no such file".to_owned()));
        }
        super::read_limited(&self.repo.root.join(path), FILE_BYTES)
    }

    /// Where a file's content is, unless it is in a buffer or on disk.
    fn in_git(&self, path: &str) -> Option<(&History, ObjectId)> {
        let (blob, history) = (self.blob(path)?, self.history()?);
        let is_elsewhere = self.is_unsaved(path) || self.is_plain_only_on_disk(path);
        (!is_elsewhere).then_some((history, blob))
    }

    /// The index holds a filtered file as ciphertext or a pointer, and no filter is ever run.
    fn is_plain_only_on_disk(&self, path: &str) -> bool {
        self.is_work_tree
            && self.repo.is_staged()
            && self.is_filtered(path)
            && listing::is_file_without_links(&self.repo.root.join(path))
    }

    /// Whether git passes a file through a filter, so that history may hold other text than people
    /// saw. Each new path costs a few system calls.
    pub fn is_filtered(&self, path: &str) -> bool {
        let Some(history) = self.history() else {
            return false;
        };
        let ask_git = || history.git.has_filter(path);
        self.saved.is_filtered.get(path.to_owned(), ask_git)
    }

    /// Whether a file reads just as the tip stores it, as a filtered one does where the filter is
    /// not set up.
    pub fn reads_as_stored(&self, path: &str) -> bool {
        let (Ok(Some(blob)), Ok(bytes)) = (self.committed(path), self.bytes(path)) else {
            return false;
        };
        blob_ids(&bytes, blob).contains(&blob)
    }

    /// The submodule that is or holds `path`, whether or not it is checked out. Its files are
    /// another repository's, and are not listed.
    pub fn submodule_with(&self, path: &str) -> Option<String> {
        let path = paths::join("", path)?;
        let modules = self.text(".gitmodules").ok()?;
        let setting = pattern!(r#"(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\n]*[^"\s/])"#);
        for found in setting.captures_iter(modules.as_str()) {
            let folder = &found[1];
            // An entry can outlive a submodule that was replaced by ordinary files.
            if paths::is_within(&path, folder) && self.files.under(folder).is_empty() {
                return Some(folder.to_owned());
            }
        }
        None
    }

    /// Reads a file without keeping it.
    pub fn load(&self, path: &str) -> Result<Text, ReadError> {
        Text::from_bytes(&self.bytes(path)?).ok_or(ReadError::Binary)
    }

    /// Reads a file once for the life of the snapshot.
    pub fn text(&self, path: &str) -> Result<Arc<Text>, ReadError> {
        let texts = &self.seen(path).texts;
        texts.get(path.to_owned(), || match self.in_git(path) {
            // The snapshots of nearby commits have most of their files in common.
            Some((history, blob)) => history.kept_text(blob),
            None => self.load(path).map(Arc::new),
        })
    }

    /// Works something out from a file's bytes, or takes it from the cache. A file that was read
    /// for this before is not read again.
    ///
    /// `key` must hold all else that the value depends on.
    pub fn derive<T: Serialize + DeserializeOwned>(
        &self,
        path: &str,
        key: impl Hash,
        compute: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, ReadError> {
        self.open(path).derive(key, compute)
    }

    /// A file from which to derive several things. It is read once at most.
    pub fn open<'s>(&'s self, path: &'s str) -> OpenFile<'s> {
        OpenFile {
            snapshot: self,
            path,
            read: None,
        }
    }

    /// Works something out once for all the snapshots that differ only in the text of their
    /// buffers, so `compute` must read none of those. `key` must hold all else that it depends on.
    /// One value of each type is kept.
    pub fn across_edits<T: Any + Send + Sync>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> T,
    ) -> Arc<T> {
        let key = digest_of(&(key, Vec::from_iter(self.buffers.keys())));
        let last = lock(&self.saved.lasting).get(&TypeId::of::<T>()).cloned();
        if let Some((last_key, value)) = last
            && last_key == key
            && let Ok(value) = value.downcast()
        {
            return value;
        }
        let value = Arc::new(compute());
        lock(&self.saved.lasting).insert(TypeId::of::<T>(), (key, value.clone()));
        value
    }

    fn seen(&self, path: &str) -> &Seen {
        if self.is_unsaved(path) {
            &self.unsaved
        } else {
            &self.saved
        }
    }

    /// The version of a file that the tip has.
    pub fn committed(&self, path: &str) -> Result<Option<ObjectId>, Missing> {
        let look_up = || {
            self.history()
                .ok_or(Missing)?
                .file(self.tip().ok_or(Missing)?, path)
        };
        self.saved.committed.get(path.to_owned(), look_up)
    }

    /// A hash of a file's text, if it has any.
    pub fn text_id(&self, path: &str) -> Option<u128> {
        let hash = || Some(digest_of(&self.text(path).ok()?.as_str()));
        self.seen(path).text_ids.get(path.to_owned(), hash)
    }

    /// The version of a file that is read from git.
    pub fn blob(&self, path: &str) -> Option<ObjectId> {
        self.stored.get(path).copied()
    }

    /// Whether a file is exactly this version, line ends aside.
    ///
    /// Unlike [`Self::differs_from`], it reads no history.
    pub fn holds(&self, path: &str, blob: ObjectId) -> bool {
        if let Some(own) = self.blob(path) {
            return own == blob;
        }
        // Every document is asked about for many commits, and git's hash is slow.
        let ids = self.seen(path).blob_ids.get(path.to_owned(), || {
            let key = ("blob IDs", blob.as_bytes().len());
            self.derive(path, key, |bytes| blob_ids(bytes, blob))
                .unwrap_or_default()
        });
        ids.contains(&blob)
    }

    /// Whether a file's text differs from its text in `commit`, line ends aside.
    pub fn differs_from(&self, commit: &Commit, path: &str) -> bool {
        let old = self.history().and_then(|it| it.text_in(commit, path));
        let new = self.load(path).ok();
        old.as_ref().map(Text::as_str) != new.as_ref().map(Text::as_str)
    }
}

pub struct OpenFile<'s> {
    snapshot: &'s Snapshot,
    path: &'s str,
    /// Its digest if there is a cache, and its bytes.
    read: Option<(Option<u128>, Vec<u8>)>,
}

impl OpenFile<'_> {
    /// As [`Snapshot::derive`].
    pub fn derive<T: Serialize + DeserializeOwned>(
        &mut self,
        key: impl Hash,
        compute: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, ReadError> {
        let (path, cache) = (self.path, &self.snapshot.repo.cache);
        let digests = &self.snapshot.seen(path).digests;
        let (digest, content) = match &mut self.read {
            Some(read) => read,
            unread => {
                let blob = self.snapshot.in_git(path).map(|(_, blob)| ("digest", blob));
                let known = lock(digests).get(path).copied();
                let known = known.or_else(|| cache.find(blob?));
                if let Some(value) = known.and_then(|_| cache.find((path, known, &key))) {
                    return Ok(value);
                }
                // The digest is taken anew, since the file may have been saved again in the meantime.
                let bytes = self.snapshot.bytes(path)?;
                let digest = cache.is_kept().then(|| digest_of(&bytes));
                if let Some(digest) = digest {
                    lock(digests).insert(path.to_owned(), digest);
                    // To read a file out of git is far slower than from disk.
                    if let Some(blob) = blob {
                        cache.keep(blob, &digest);
                    }
                }
                unread.insert((digest, bytes))
            }
        };
        cache.get((path, *digest, &key), || Ok(compute(content)))
    }
}

/// The IDs under which git may have stored a file, by the same kind of hash as `other`.
fn blob_ids(bytes: &[u8], other: ObjectId) -> Vec<ObjectId> {
    let mut ids = vec![other.alike_for(bytes)];
    // git may have turned `\n` into `\r\n` when it checked the file out.
    if memchr::memchr(b'\r', bytes).is_some()
        && let Ok(text) = str::from_utf8(bytes)
    {
        ids.push(other.alike_for(text.replace("\r\n", "\n").as_bytes()));
    }
    ids
}

pub(super) fn within_limit(bytes: &[u8]) -> Result<&[u8], ReadError> {
    if bytes.len() as u64 > FILE_BYTES {
        return Err(ReadError::TooLarge { limit: FILE_BYTES });
    }
    Ok(bytes)
}
