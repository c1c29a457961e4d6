//! Git trees, read in place from their raw bytes: looking up, listing and comparing.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Git, Memo, Missing, ObjectId};

/// A file that differs between two trees. `None` means that it is not there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Folder,
    File,
    LinkOrSubmodule,
}

#[derive(Clone, Copy, PartialEq)]
struct Entry<'a> {
    name: &'a [u8],
    kind: Kind,
    id: ObjectId,
}

fn entries(mut raw: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    std::iter::from_fn(move || {
        let space = raw.iter().position(|&byte| byte == b' ')?;
        let zero = space + memchr::memchr(0, &raw[space..])?;
        let kind = match raw {
            [b'4', ..] | [b'0', b'4', ..] => Kind::Folder,
            [b'1', b'0', ..] => Kind::File,
            _ => Kind::LinkOrSubmodule,
        };
        let (id, rest) = raw[zero + 1..].split_first_chunk::<20>()?;
        let entry = Entry {
            name: &raw[space + 1..zero],
            kind,
            id: ObjectId(*id),
        };
        raw = rest;
        Some(entry)
    })
}

impl Entry<'_> {
    /// Git sorts a folder as if its name ended in a slash.
    fn order(&self, other: &Self) -> Ordering {
        let slash = |entry: &Self| {
            if entry.kind == Kind::Folder {
                &b"/"[..]
            } else {
                &b""[..]
            }
        };
        self.name
            .iter()
            .chain(slash(self))
            .cmp(other.name.iter().chain(slash(other)))
    }

    fn path_in(&self, folder: &str) -> String {
        let name = String::from_utf8_lossy(self.name);
        if folder.is_empty() {
            name.into_owned()
        } else {
            format!("{folder}/{name}")
        }
    }
}

/// Trees that are kept for the whole run, since many look-ups share them.
#[derive(Default)]
pub(super) struct Trees(Memo<ObjectId, Result<Arc<[u8]>, Missing>>);

impl Trees {
    fn read(&self, git: &Git, id: ObjectId) -> Result<Arc<[u8]>, Missing> {
        self.0.get(id, || git.read(id).map(Arc::from))
    }

    pub fn file(&self, git: &Git, root: ObjectId, path: &str) -> Result<Option<ObjectId>, Missing> {
        let (mut id, mut kind) = (root, Kind::Folder);
        for part in path.split('/') {
            if kind != Kind::Folder {
                return Ok(None);
            }
            let raw = self.read(git, id)?;
            let Some(entry) = entries(&raw).find(|entry| entry.name == part.as_bytes()) else {
                return Ok(None);
            };
            (id, kind) = (entry.id, entry.kind);
        }
        Ok((kind == Kind::File).then_some(id))
    }

    /// Every file under `root`, or only those called `name`.
    pub fn files(
        &self,
        git: &Git,
        root: ObjectId,
        name: Option<&str>,
    ) -> Result<Vec<(String, ObjectId)>, Missing> {
        let (mut found, mut folders) = (Vec::new(), vec![(String::new(), root)]);
        while let Some((folder, id)) = folders.pop() {
            for entry in entries(&self.read(git, id)?) {
                match entry.kind {
                    Kind::Folder => folders.push((entry.path_in(&folder), entry.id)),
                    Kind::File if name.is_none_or(|name| name.as_bytes() == entry.name) => {
                        found.push((entry.path_in(&folder), entry.id))
                    }
                    _ => {}
                }
            }
        }
        found.sort();
        Ok(found)
    }
}

/// Compares trees along a line of commits, where each old tree is the next comparison's new one.
#[derive(Default)]
pub(super) struct Comparer {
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
        let (mut changes, mut folders) = (Vec::new(), vec![(String::new(), old, Some(new))]);
        while let Some((folder, old, new)) = folders.pop() {
            let old_raw = old.map(|id| git.read(id)).transpose()?.unwrap_or_default();
            let new_raw = match self.last_old.remove(&folder) {
                Some((id, raw)) if Some(id) == new => raw,
                _ => new.map(|id| git.read(id)).transpose()?.unwrap_or_default(),
            };
            for (before, after) in differing(&old_raw, &new_raw) {
                let Some(entry) = before.or(after) else {
                    continue;
                };
                let of_kind = |side: Option<Entry>, kind: Kind| {
                    side.filter(|entry| entry.kind == kind)
                        .map(|entry| entry.id)
                };
                if entry.kind == Kind::Folder {
                    folders.push((
                        entry.path_in(&folder),
                        of_kind(before, Kind::Folder),
                        of_kind(after, Kind::Folder),
                    ));
                } else if of_kind(before, Kind::File) != of_kind(after, Kind::File) {
                    changes.push(Change {
                        path: entry.path_in(&folder),
                        old: of_kind(before, Kind::File),
                        new: of_kind(after, Kind::File),
                    });
                }
            }
            if let Some(id) = old {
                self.last_old.insert(folder, (id, old_raw));
            }
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }
}

fn differing<'a>(
    old: &'a [u8],
    new: &'a [u8],
) -> impl Iterator<Item = (Option<Entry<'a>>, Option<Entry<'a>>)> {
    let (mut old, mut new) = (entries(old).peekable(), entries(new).peekable());
    std::iter::from_fn(move || {
        while old.peek().is_some() && old.peek() == new.peek() {
            old.next();
            new.next();
        }
        let order = match (old.peek(), new.peek()) {
            (None, None) => return None,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(before), Some(after)) => before.order(after),
        };
        Some((
            old.next_if(|_| order.is_le()),
            new.next_if(|_| order.is_ge()),
        ))
    })
}
