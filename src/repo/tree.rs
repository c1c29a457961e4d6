//! Git trees, read in place from their raw bytes: looking up, listing and comparing.
//!
//! gix-object reads an entry in the same way and no faster. It would replace only `entries`, and
//! add several crates to the build.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Git, Memo, Missing, ObjectId, Recent};

/// A file that differs between two trees. `None` means that it is not there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

#[derive(Clone, Copy, PartialEq)]
enum EntryKind {
    Folder,
    File,
    LinkOrSubmodule,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    name: &'a [u8],
    kind: EntryKind,
    id: &'a [u8],
    /// How many bytes of the tree it takes.
    length: usize,
}

/// The entries of a tree. Each is an octal mode, a space, a name, a NUL and a binary ID, which is
/// as long as any other of the repository, such as `like`.
fn entries(mut raw: &[u8], like: ObjectId) -> impl Iterator<Item = Entry<'_>> {
    let id_bytes = like.as_bytes().len();
    std::iter::from_fn(move || {
        let space = raw.iter().position(|&byte| byte == b' ')?;
        let nul = space + memchr::memchr(0, &raw[space..])?;
        // The mode is 40000 for a folder, padded by some tools, and 100644 or so for a file.
        let kind = match raw {
            [b'4', ..] | [b'0', b'4', ..] => EntryKind::Folder,
            [b'1', b'0', ..] => EntryKind::File,
            _ => EntryKind::LinkOrSubmodule,
        };
        let (id, rest) = raw[nul + 1..].split_at_checked(id_bytes)?;
        let entry = Entry {
            name: &raw[space + 1..nul],
            kind,
            id,
            length: raw.len() - rest.len(),
        };
        raw = rest;
        Some(entry)
    })
}

/// git sorts a folder as if its name ended in a slash.
fn sort_key(name: &[u8], kind: EntryKind) -> impl Iterator<Item = &u8> {
    let ending: &[u8] = if kind == EntryKind::Folder { b"/" } else { b"" };
    name.iter().chain(ending)
}

impl Entry<'_> {
    fn sort_key(&self) -> impl Iterator<Item = &u8> {
        sort_key(self.name, self.kind)
    }

    fn path_in(&self, folder: &str) -> String {
        let name = String::from_utf8_lossy(self.name);
        if folder.is_empty() {
            name.into_owned()
        } else {
            [folder, "/", &name].concat()
        }
    }
}

/// The ID of an entry, if it is there and of this kind.
fn id_of(entry: Option<Entry>, kind: EntryKind) -> Option<ObjectId> {
    ObjectId::from_bytes(entry.filter(|it| it.kind == kind)?.id)
}

struct Tree {
    id: ObjectId,
    raw: Vec<u8>,
    /// Where each entry begins, for a binary search.
    starts: Vec<usize>,
    /// The folders in it with their names, read at the first listing.
    folders: OnceLock<Result<Vec<Folder>, Missing>>,
}

type Folder = (String, Arc<Tree>);

impl Tree {
    fn new(raw: Vec<u8>, id: ObjectId) -> Self {
        let mut starts = Vec::new();
        let mut start = 0;
        for entry in entries(&raw, id) {
            starts.push(start);
            start += entry.length;
        }
        Self {
            id,
            raw,
            starts,
            folders: OnceLock::new(),
        }
    }

    fn entry_at(&self, start: usize) -> Option<Entry<'_>> {
        entries(&self.raw[start..], self.id).next()
    }

    fn child(&self, name: &str, kind: EntryKind) -> Option<Entry<'_>> {
        let entry_at = |&start: &usize| self.entry_at(start);
        let name = name.as_bytes();
        let place = self.starts.partition_point(|start| {
            entry_at(start).is_some_and(|it| it.sort_key().lt(sort_key(name, kind)))
        });
        let entry = self.starts.get(place).and_then(entry_at);
        entry.filter(|it| it.name == name && it.kind == kind)
    }
}

/// How much is kept of the trees that wait for their next comparison.
const WAITING_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Trees {
    /// Kept once read, since many look-ups share them.
    searched: Memo<ObjectId, Result<Arc<Tree>, Missing>>,
    /// Going back, the old side of one comparison is the new side of that folder's next.
    waiting: Recent<ObjectId, Result<Arc<Vec<u8>>, Missing>, WAITING_BYTES>,
}

impl Trees {
    fn read(&self, git: &Git, id: ObjectId) -> Result<Arc<Tree>, Missing> {
        self.searched
            .get(id, || Ok(Arc::new(Tree::new(git.read(id)?, id))))
    }

    pub fn file(&self, git: &Git, root: ObjectId, path: &str) -> Result<Option<ObjectId>, Missing> {
        let child = |tree, name, kind| Ok(id_of(self.read(git, tree)?.child(name, kind), kind));
        let mut tree = root;
        let mut parts = path.split('/');
        let name = parts.next_back().unwrap_or_default();
        for folder in parts {
            match child(tree, folder, EntryKind::Folder)? {
                Some(inner) => tree = inner,
                None => return Ok(None),
            }
        }
        child(tree, name, EntryKind::File)
    }

    /// Every file under `root`, or only those called `name`, sorted by path.
    pub fn files(
        &self,
        git: &Git,
        root: ObjectId,
        name: Option<&str>,
    ) -> Result<Vec<(String, ObjectId)>, Missing> {
        let mut files = Vec::new();
        let root = self.read(git, root)?;
        let mut path = String::new();
        // Each folder comes with how much of `path` leads to it, and its own name.
        let mut folders = vec![(0, "", &*root)];
        while let Some((length, own_name, tree)) = folders.pop() {
            path.truncate(length);
            if length > 0 {
                path.push('/');
            }
            path += own_name;
            let located =
                |entry: Entry| Some((entry.path_in(&path), ObjectId::from_bytes(entry.id)?));
            match name {
                Some(name) => files.extend(tree.child(name, EntryKind::File).and_then(located)),
                None => {
                    let own = entries(&tree.raw, tree.id).filter(|it| it.kind == EntryKind::File);
                    files.extend(own.filter_map(located));
                }
            }
            let inner = self.folders_in(git, tree)?.iter();
            folders.extend(inner.map(|(name, tree)| (path.len(), name.as_str(), &**tree)));
        }

        files.sort();
        Ok(files)
    }

    fn folders_in<'t>(&self, git: &Git, tree: &'t Tree) -> Result<&'t [Folder], Missing> {
        let read = |entry: Entry| {
            let id = id_of(Some(entry), EntryKind::Folder)?;
            Some(self.read(git, id).map(|inner| (entry.path_in(""), inner)))
        };
        let folders = tree
            .folders
            .get_or_init(|| entries(&tree.raw, tree.id).filter_map(read).collect());
        folders.as_deref().map_err(|_| Missing)
    }

    /// The files that differ, sorted by path.
    pub fn compare(
        &self,
        git: &Git,
        old: Option<ObjectId>,
        new: ObjectId,
    ) -> Result<Vec<Change>, Missing> {
        let mut changed_files = Vec::new();
        let mut changed_folders = vec![Change {
            path: String::new(),
            old,
            new: Some(new),
        }];
        while let Some(folder) = changed_folders.pop() {
            let old_raw = self.side(git, folder.old)?;
            let new_raw = self.side(git, folder.new)?;
            if let Some(id) = folder.new {
                self.waiting.remove(id);
            }

            for (before, after) in differing(&old_raw, &new_raw, new) {
                let Some(entry) = before.or(after) else {
                    continue;
                };
                // A link or a submodule counts as no file at all.
                let kind = match entry.kind {
                    EntryKind::Folder => EntryKind::Folder,
                    EntryKind::File | EntryKind::LinkOrSubmodule => EntryKind::File,
                };
                let old = id_of(before, kind);
                let new = id_of(after, kind);
                let path = entry.path_in(&folder.path);
                if kind == EntryKind::Folder {
                    changed_folders.push(Change { path, old, new });
                } else if old != new {
                    changed_files.push(Change { path, old, new });
                }
            }
        }
        changed_files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changed_files)
    }

    /// One side of a comparison. A folder that is not there reads as an empty one.
    fn side(&self, git: &Git, tree: Option<ObjectId>) -> Result<Arc<Vec<u8>>, Missing> {
        let Some(id) = tree else {
            return Ok(Arc::default());
        };
        self.waiting.get(id, || {
            let raw = git.read(id);
            let bytes = raw.as_ref().map_or(0, Vec::len);
            (raw.map(Arc::new), bytes)
        })
    }
}

/// The entries that differ between two trees, paired by name. Both trees are sorted.
fn differing<'a>(
    mut old: &'a [u8],
    mut new: &'a [u8],
    like: ObjectId,
) -> Vec<(Option<Entry<'a>>, Option<Entry<'a>>)> {
    let mut pairs = Vec::new();
    loop {
        let before = entries(old, like).next();
        // Nearly all entries are the same on both sides, and are not taken apart twice.
        if let Some(same) = before.filter(|it| new.starts_with(&old[..it.length])) {
            (old, new) = (&old[same.length..], &new[same.length..]);
            continue;
        }
        let pair = match (before, entries(new, like).next()) {
            (None, None) => return pairs,
            (Some(before), Some(after)) => match before.sort_key().cmp(after.sort_key()) {
                Ordering::Less => (Some(before), None),
                Ordering::Greater => (None, Some(after)),
                Ordering::Equal => (Some(before), Some(after)),
            },
            one_side => one_side,
        };
        old = &old[pair.0.map_or(0, |it| it.length)..];
        new = &new[pair.1.map_or(0, |it| it.length)..];
        pairs.push(pair);
    }
}
