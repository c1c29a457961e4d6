//! What the work tree has besides its listed files: links, ignored files and submodules.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::limits::{COPIED_BYTES, COPIED_FILES, COPIED_IN_ALL_BYTES};
use crate::proof::entries;
use crate::repo::{Snapshot, paths};
use crate::text::words::is_one_of;

/// Nothing needs these copied: they are caches, or are linked as installed packages.
const NOT_NEEDED: &str = ".git node_modules .venv venv __pycache__ .pytest_cache .mypy_cache \
    .ruff_cache .DS_Store";

/// These hold the paths of the work tree, and code that was compiled before any mutation.
const BUILD_FOLDERS: &str = "target build .build obj .gradle .tox .nox";

#[derive(Default)]
pub struct Unlisted {
    pub links: Vec<String>,
    /// The files that are small enough to copy.
    pub files: Vec<String>,
    /// What the copy will lack, each with the reason.
    pub left_out: Vec<(String, &'static str)>,
    bytes: u64,
}

/// An ignored file or folder, which is copied whole or not at all.
#[derive(Default)]
struct Group {
    path: String,
    links: Vec<String>,
    files: Vec<String>,
    bytes: u64,
}

impl Unlisted {
    pub fn find(source: &Snapshot) -> Self {
        let mut unlisted = Self::default();
        let mut groups = Vec::new();
        let mut pending = vec![String::new()];
        while let Some(folder) = pending.pop() {
            for path in paths_in(&source.repo.root, &folder) {
                let name = paths::name(&path);
                if !source.files.under(&path).is_empty() && !source.files.contains(&path) {
                    pending.push(path);
                } else if source.files.contains(&path) || is_one_of(name, NOT_NEEDED) {
                    continue;
                } else if is_one_of(name, BUILD_FOLDERS) {
                    unlisted.leave_out(&path, "build output");
                } else if source.repo.root.join(&path).is_symlink() {
                    unlisted.links.push(path);
                } else if let Some(group) = Group::read(&source.repo.root, &path) {
                    groups.push(group);
                } else {
                    unlisted.leave_out(&path, "too large");
                }
            }
        }
        // The smallest come first, so that a few large ones cannot crowd out a generated module.
        groups.sort_by_key(|group| group.bytes);
        for group in groups {
            unlisted.add(group);
        }
        unlisted
    }

    pub fn leave_out(&mut self, path: &str, reason: &'static str) {
        self.left_out.push((path.to_owned(), reason));
    }

    fn add(&mut self, group: Group) {
        self.bytes += group.bytes;
        if self.bytes > COPIED_IN_ALL_BYTES {
            self.leave_out(&group.path, "too large");
            return;
        }
        self.links.extend(group.links);
        self.files.extend(group.files);
    }
}

impl Group {
    /// `None` if it is too large. The walk stops as soon as that is clear.
    fn read(root: &Path, path: &str) -> Option<Self> {
        let mut group = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        let walk = WalkBuilder::new(root.join(path))
            .standard_filters(false)
            .filter_entry(|entry| !is_one_of(&entry.file_name().to_string_lossy(), NOT_NEEDED))
            .build();
        for entry in walk.flatten() {
            let (Ok(inner), Ok(metadata)) = (entry.path().strip_prefix(root), entry.metadata())
            else {
                continue;
            };
            if metadata.is_symlink() {
                group.links.push(paths::with_slashes(inner));
            } else if metadata.is_file() {
                group.files.push(paths::with_slashes(inner));
                group.bytes += metadata.len();
            }
            if group.bytes > COPIED_BYTES || group.files.len() + group.links.len() > COPIED_FILES {
                return None;
            }
        }
        Some(group)
    }
}

/// The paths in a folder, in order. A folder that cannot be read has none.
fn paths_in(root: &Path, folder: &str) -> Vec<String> {
    let from_root = |path: PathBuf| Some(paths::with_slashes(path.strip_prefix(root).ok()?));
    let mut found: Vec<String> = entries(&root.join(folder)).filter_map(from_root).collect();
    found.sort();
    found
}
