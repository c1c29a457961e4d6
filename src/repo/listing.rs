//! Which files the work tree has: those that git tracks or would add.
//!
//! The index is not read here, as libgit2 cannot read all its forms. A walk of the disk finds what
//! git would add, and the `HEAD` commit supplies the tracked files that the walk does not show.

use std::path::Path;
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memo::lock;
use super::{Buffers, History, ObjectId, Repo, paths};
use crate::text::{STDIN, file_names};

#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<String>,
    /// The files outside a sparse checkout, which are read from git.
    pub stored: FxHashMap<String, ObjectId>,
    /// Folders that could not be listed, each with the reason.
    pub unlisted: Vec<(String, String)>,
}

impl Listing {
    /// Files that are all read from git.
    pub fn of_blobs(files: impl IntoIterator<Item = (String, ObjectId)>) -> Self {
        let mut listing = Self::default();
        for (path, blob) in files {
            listing.add_stored(path, blob);
        }
        listing
    }

    fn add_stored(&mut self, path: String, blob: ObjectId) {
        self.files.push(path.clone());
        self.stored.insert(path, blob);
    }

    /// The files on disk that git does not ignore.
    pub fn walk(repo: &Repo) -> Self {
        let root = &repo.root;
        let listing = Mutex::new(Self::default());
        walker(repo)
            .threads(rayon::current_num_threads())
            .build_parallel()
            .run(|| {
                Box::new(|entry| {
                    match entry {
                        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                            let path = from_root(root, entry.path());
                            lock(&listing).files.push(path);
                        }
                        Ok(_) => {}
                        Err(error) => lock(&listing).unlisted.extend(unlisted(root, error)),
                    }
                    WalkState::Continue
                })
            });
        std::mem::take(&mut lock(&listing))
    }

    /// Adds the buffers that a walk would find if they were saved, and standard input.
    pub fn add_buffers(&mut self, repo: &Repo, buffers: &Buffers) {
        if buffers.is_empty() {
            return;
        }
        for mut ignore_rules in walker(repo).build_matchers() {
            for path in buffers.keys() {
                let is_ignored = ignore_rules.matched(path, false).is_ignore();
                if path == STDIN || (could_be_saved(&repo.root, path) && !is_ignored) {
                    self.files.push(path.clone());
                }
            }
        }
    }

    /// Adds the tracked files that an ignore rule matches, or that a sparse checkout leaves out.
    pub fn add_tracked(
        &mut self,
        root: &Path,
        history: &History,
        mut tracked: Vec<(String, ObjectId)>,
        buffers: &Buffers,
    ) {
        let is_sparse = history.git.is_enabled("core.sparseCheckout");
        let is_cone = history.git.is_enabled("core.sparseCheckoutCone");
        let listed: FxHashSet<&str> = self.files.iter().map(String::as_str).collect();
        tracked.retain(|(path, _)| !listed.contains(path.as_str()) && paths::is_normal(path));

        for (path, blob) in tracked {
            let on_disk = root.join(&path);
            let is_buffered = buffers.contains_key(&path) && could_be_saved(root, &path);
            if is_buffered || is_file_without_links(&on_disk) {
                self.files.push(path);
                continue;
            }
            // A cone holds whole folders, so a file that is missing from one was deleted.
            let is_deleted = !is_sparse || (is_cone && on_disk.parent().is_some_and(Path::exists));
            if !is_deleted {
                self.add_stored(path, blob);
            }
        }
    }
}

pub(super) fn is_ignored(repo: &Repo, path: &str) -> bool {
    let is_folder = repo.root.join(path).is_dir();
    let mut rules = walker(repo).build_matchers().into_iter();
    rules.any(|mut rules| rules.matched(path, is_folder).is_ignore())
}

/// A walk of this repository alone, which obeys git's ignore rules and no others.
pub(super) fn walker(repo: &Repo) -> WalkBuilder {
    let mut walker = WalkBuilder::new(&repo.root);
    walker
        .current_dir(&repo.root)
        .hidden(false)
        .ignore(false)
        .parents(false)
        .require_git(repo.root.join(".git").exists())
        .filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            name != ".git" && !super::write::is_temporary(&name) && !is_other_repository(entry)
        });
    // By itself the walk looks for this setting only in the user's own configuration.
    if let Ok(history) = &repo.history
        && let Some(file) = history.git.excludes_file()
    {
        // As for git, a file that is not there excludes nothing.
        walker.git_global(false).add_ignore(file);
    }
    walker
}

/// The folder that an error of the walk is about, and the cause.
fn unlisted(root: &Path, error: ignore::Error) -> Option<(String, String)> {
    match error {
        ignore::Error::WithDepth { err, .. } => unlisted(root, *err),
        ignore::Error::WithPath { path, err } => {
            let folder = from_root(root, &path);
            file_names::note(&folder);
            Some((folder, err.to_string()))
        }
        _ => None,
    }
}

fn from_root(root: &Path, path: &Path) -> String {
    paths::with_slashes(path.strip_prefix(root).unwrap_or(path))
}

fn is_other_repository(entry: &DirEntry) -> bool {
    entry.depth() > 0
        && entry.file_type().is_some_and(|kind| kind.is_dir())
        && entry.path().join(".git").exists()
}

pub(super) fn is_file_without_links(path: &Path) -> bool {
    path.is_file() && paths::canonical(path).is_ok_and(|real| real == path)
}

/// Whether saving to `path` would make a plain file of this repository, and not of a nested one.
fn could_be_saved(root: &Path, path: &str) -> bool {
    if !paths::is_normal(path) || root.join(path).is_dir() {
        return false;
    }
    let mut place = root.to_owned();
    for part in path.split('/') {
        place.push(part);
        if part == ".git" || place.is_symlink() || place.join(".git").exists() {
            return false;
        }
    }
    true
}
