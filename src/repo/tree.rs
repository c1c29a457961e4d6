//! Git trees, read in place from their raw bytes: looking up, listing and comparing.
//!
//! gix-object reads an entry in the same way and no faster. It would replace only `entries`, and
//! add several crates to the build.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Git, Memo, Missing, ObjectId, lock};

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

#[derive(Clone, Copy, PartialEq)]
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
}

impl Tree {
    fn new(raw: Vec<u8>, id: ObjectId) -> Self {
        let mut starts = Vec::new();
        let mut start = 0;
        for entry in entries(&raw, id) {
            starts.push(start);
            start += entry.length;
        }
        Self { id, raw, starts }
    }

    fn child(&self, name: &str, kind: EntryKind) -> Option<ObjectId> {
        let entry_at = |&start: &usize| entries(&self.raw[start..], self.id).next();
        let name = name.as_bytes();
        let place = self.starts.partition_point(|start| {
            entry_at(start).is_some_and(|it| it.sort_key().lt(sort_key(name, kind)))
        });
        let entry = self.starts.get(place).and_then(entry_at);
        id_of(entry.filter(|it| it.name == name), kind)
    }
}

/// Trees that are kept once read, since many look-ups share them.
#[derive(Default)]
pub(super) struct Trees(Memo<ObjectId, Result<Arc<Tree>, Missing>>);

impl Trees {
    fn read(&self, git: &Git, id: ObjectId) -> Result<Arc<Tree>, Missing> {
        self.0
            .get(id, || Ok(Arc::new(Tree::new(git.read(id)?, id))))
    }

    pub fn file(&self, git: &Git, root: ObjectId, path: &str) -> Result<Option<ObjectId>, Missing> {
        let mut tree = root;
        let mut parts = path.split('/');
        let name = parts.next_back().unwrap_or_default();
        for folder in parts {
            match self.read(git, tree)?.child(folder, EntryKind::Folder) {
                Some(inner) => tree = inner,
                None => return Ok(None),
            }
        }
        Ok(self.read(git, tree)?.child(name, EntryKind::File))
    }

    /// Every file under `root`, or only those called `name`, sorted by path.
    pub fn files(
        &self,
        git: &Git,
        root: ObjectId,
        name: Option<&str>,
    ) -> Result<Vec<(String, ObjectId)>, Missing> {
        let mut files = Vec::new();
        let mut folders = vec![(String::new(), root)];
        while let Some((folder, id)) = folders.pop() {
            for entry in entries(&self.read(git, id)?.raw, id) {
                let is_wanted = name.is_none_or(|name| name.as_bytes() == entry.name);
                let list = match entry.kind {
                    EntryKind::Folder => &mut folders,
                    EntryKind::File if is_wanted => &mut files,
                    EntryKind::File | EntryKind::LinkOrSubmodule => continue,
                };
                list.push((
                    entry.path_in(&folder),
                    ObjectId::from_bytes(entry.id).ok_or(Missing)?,
                ));
            }
        }
        files.sort();
        Ok(files)
    }

    /// The files under `root` that pass a test, in no order. `sieve` must always have the same test.
    pub fn sift(
        &self,
        git: &Git,
        root: ObjectId,
        sieve: &Sieve,
        passes: impl Fn(&str, ObjectId) -> bool,
    ) -> Result<Files, Missing> {
        let known = |folder: &(String, ObjectId)| lock(&sieve.0).get(folder).cloned();
        let root = (String::new(), root);
        let mut pending = vec![root.clone()];
        while let Some(folder) = pending.pop() {
            if known(&folder).is_some() {
                continue;
            }
            let tree = self.read(git, folder.1)?;
            let of_kind = |kind| {
                let entries = entries(&tree.raw, tree.id).filter(move |it| it.kind == kind);
                entries.filter_map(|it| Some((it.path_in(&folder.0), ObjectId::from_bytes(it.id)?)))
            };
            let (mut files, mut unknown) = (Vec::new(), Vec::new());
            for inner in of_kind(EntryKind::Folder) {
                match known(&inner) {
                    Some(found) => files.extend_from_slice(&found),
                    None => unknown.push(inner),
                }
            }
            if unknown.is_empty() {
                files.extend(of_kind(EntryKind::File).filter(|(path, blob)| passes(path, *blob)));
                lock(&sieve.0).insert(folder, files.into());
            } else {
                // It comes up again once the folders in it are known.
                pending.push(folder);
                pending.append(&mut unknown);
            }
        }
        known(&root).ok_or(Missing)
    }
}

/// Paths, each with its blob.
pub type Files = Arc<[(String, ObjectId)]>;

/// The files that passed one test, in each version of each folder. Commits share most of their
/// folders, so each further commit costs only what differs.
#[derive(Default)]
pub struct Sieve(Mutex<FxHashMap<(String, ObjectId), Files>>);

/// Compares trees along a line of commits, where each old tree is the next comparison's new one.
#[derive(Default)]
pub(super) struct Comparer {
    /// For each folder, the old tree of its last comparison: its ID and its bytes.
    last_old: FxHashMap<String, (ObjectId, Vec<u8>)>,
}

impl Comparer {
    /// The files that differ, sorted by path.
    pub fn compare(
        &mut self,
        git: &Git,
        old: Option<ObjectId>,
        new: ObjectId,
    ) -> Result<Vec<Change>, Missing> {
        // A folder that is not there reads as an empty one.
        let read = |tree: Option<ObjectId>| tree.map_or(Ok(Vec::new()), |id| git.read(id));
        let mut changed_files = Vec::new();
        let mut changed_folders = vec![Change {
            path: String::new(),
            old,
            new: Some(new),
        }];
        while let Some(folder) = changed_folders.pop() {
            let old_raw = read(folder.old)?;
            let new_raw = match self.last_old.remove(&folder.path) {
                Some((id, raw)) if Some(id) == folder.new => raw,
                _ => read(folder.new)?,
            };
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
            if let Some(id) = folder.old {
                self.last_old.insert(folder.path, (id, old_raw));
            }
        }
        changed_files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changed_files)
    }
}

/// The entries that differ between two trees, paired by name. Both trees are sorted.
fn differing<'a>(
    old: &'a [u8],
    new: &'a [u8],
    like: ObjectId,
) -> Vec<(Option<Entry<'a>>, Option<Entry<'a>>)> {
    let mut old = entries(old, like).peekable();
    let mut new = entries(new, like).peekable();
    let mut pairs = Vec::new();
    loop {
        let order = match (old.peek(), new.peek()) {
            (None, None) => return pairs,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(before), Some(after)) if before == after => {
                old.next();
                new.next();
                continue;
            }
            (Some(before), Some(after)) => before.sort_key().cmp(after.sort_key()),
        };
        pairs.push(match order {
            Ordering::Less => (old.next(), None),
            Ordering::Greater => (None, new.next()),
            Ordering::Equal => (old.next(), new.next()),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::{EntryKind, ObjectId, Tree};

    #[test]
    fn an_entry_is_found_although_git_sorts_a_folder_after_its_namesakes() {
        let id = |byte: u8| ObjectId::from_bytes(&[byte; 20]).unwrap();
        let names = [
            "100644 a-b",
            "100644 a.py",
            "40000 a",
            "100644 a0",
            "120000 b",
        ];
        let mut raw = Vec::new();
        for (number, name) in (0..).zip(names) {
            raw.extend([name.as_bytes(), b"\0", &[number; 20]].concat());
        }
        let tree = Tree::new(raw, id(9));
        assert_eq!(tree.child("a", EntryKind::Folder), Some(id(2)));
        for (name, number) in [("a-b", 0), ("a.py", 1), ("a0", 3)] {
            assert_eq!(tree.child(name, EntryKind::File), Some(id(number)));
        }
        for name in ["a", "a.p", "b", "c"] {
            assert_eq!(tree.child(name, EntryKind::File), None);
        }
    }
}
