//! Undoes whatever a run did to the copy, so that the next one cannot fail on what it left.

use std::collections::BTreeMap;
use std::fs::{Metadata, Permissions};
use std::io::Result;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{TempCopy, remove};
use crate::repo::paths;
use crate::text::words::is_one_of;

/// What a build tool makes beside its manifest. It stays, so that builds are warm.
const BUILD_OUTPUT: [(&str, &str); 6] = [
    ("Cargo.toml", "target Cargo.lock"),
    ("pom.xml", "target"),
    (
        "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
        "build .gradle",
    ),
    ("Package.swift", ".build Package.resolved"),
    ("csproj fsproj", "bin obj"),
    ("pyproject.toml", ".venv uv.lock"),
];

/// What each entry of the copy is like before any run, by its path from the root.
pub type Stamps = BTreeMap<PathBuf, Stamp>;

#[derive(PartialEq)]
pub enum Stamp {
    Folder(Permissions),
    File(Permissions, u64, SystemTime),
    Link(PathBuf),
}

impl Stamp {
    fn of(path: &Path) -> Result<Self> {
        let found: Metadata = path.symlink_metadata()?;
        Ok(if found.is_symlink() {
            Self::Link(path.read_link()?)
        } else if found.is_dir() {
            Self::Folder(found.permissions())
        } else {
            Self::File(found.permissions(), found.len(), found.modified()?)
        })
    }
}

pub fn stamps(root: &Path) -> Result<Stamps> {
    let mut stamps = Stamps::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(path) = pending.pop() {
        let stamp = Stamp::of(&root.join(&path))?;
        if let Stamp::Folder(_) = stamp {
            for entry in std::fs::read_dir(root.join(&path))? {
                pending.push(path.join(entry?.file_name()));
            }
        }
        stamps.insert(path, stamp);
    }
    Ok(stamps)
}

impl TempCopy<'_> {
    /// Touches only what differs, since a build tool takes a new time for a change.
    pub(super) fn reset(&mut self) -> Result<()> {
        let mut restored = Vec::new();
        // A folder comes before what is in it, so no path here leads through a link.
        for (path, stamp) in &self.stamps {
            let target = self.root().join(path);
            let now = Stamp::of(&target).ok();
            let is_changed = now.as_ref() != Some(stamp);
            match stamp {
                Stamp::Folder(permissions) => {
                    if !matches!(now, Some(Stamp::Folder(_))) {
                        remove(&target)?;
                        std::fs::create_dir(&target)?;
                    }
                    if is_changed {
                        std::fs::set_permissions(&target, permissions.clone())?;
                    }
                    self.remove_new_entries(path)?;
                }
                Stamp::File(..) if is_changed => {
                    self.restore(&paths::with_slashes(path))?;
                    restored.push((path.clone(), Stamp::of(&target)?));
                }
                Stamp::Link(original) if is_changed => {
                    remove(&target)?;
                    super::symlink(original, &target)?;
                }
                _ => {}
            }
        }
        self.stamps.extend(restored);
        self.clear_temporary_files()
    }

    fn remove_new_entries(&self, folder: &Path) -> Result<()> {
        for entry in std::fs::read_dir(self.root().join(folder))? {
            let path = folder.join(entry?.file_name());
            if self.stamps.contains_key(&path) {
                continue;
            }
            if !self.is_build_output(&paths::with_slashes(&path)) {
                remove(&self.root().join(path))?;
            } else if path.ends_with("target") && !self.root().join(&path).is_symlink() {
                // Cargo offers this folder to tests, and makes it only when it builds them.
                clear(&self.root().join(path).join("tmp"), |_| false)?;
            }
        }
        Ok(())
    }

    fn is_build_output(&self, path: &str) -> bool {
        let files = &self.source.files;
        // Every Cargo package is built there.
        if path == "target" && files.named("Cargo.toml").next().is_some() {
            return true;
        }
        let folder = paths::folder(path);
        let mut tools = BUILD_OUTPUT
            .iter()
            .filter(|(_, made)| is_one_of(paths::name(path), made));
        tools.any(|(manifests, _)| {
            files.directly_in(folder).into_iter().any(|it| {
                is_one_of(paths::name(it), manifests) || is_one_of(paths::extension(it), manifests)
            })
        })
    }

    fn clear_temporary_files(&self) -> Result<()> {
        let folder = self.temporary_folder();
        std::fs::create_dir_all(&folder)?;
        // These caches go by a file's content.
        clear(&folder, |name| {
            name.starts_with("jest") || name == "node-compile-cache"
        })
    }
}

fn clear(folder: &Path, is_kept: fn(&str) -> bool) -> Result<()> {
    if folder.is_symlink() {
        return remove(folder);
    }
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if !is_kept(&entry.file_name().to_string_lossy()) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}
