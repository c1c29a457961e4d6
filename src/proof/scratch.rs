//! A throw-away copy of the repository. Tests that run there load its files and no others.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Invocation;
use crate::repo::{Snapshot, paths};

pub struct Scratch<'a> {
    folder: tempfile::TempDir,
    source: &'a Snapshot,
}

impl<'a> Scratch<'a> {
    pub fn copy(source: &'a Snapshot) -> Result<Self> {
        let scratch = Self {
            folder: tempfile::Builder::new().prefix("roadmap-bite-").tempdir()?,
            source,
        };
        for path in source.files.all() {
            scratch
                .restore(path)
                .with_context(|| format!("cannot copy {path} to a scratch folder"))?;
        }
        #[cfg(unix)]
        scratch
            .link_installed_packages()
            .context("cannot link installed packages into the scratch folder")?;
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// Replaces a file and keeps its permissions. `None` removes the file.
    pub fn write(&self, path: &str, content: Option<&[u8]>) -> std::io::Result<()> {
        let target = self.root().join(path);
        let earlier = std::fs::metadata(&target);
        // Removing it first means that nothing is written through a link.
        if target.symlink_metadata().is_ok() {
            std::fs::remove_file(&target)?;
        }
        let Some(content) = content else {
            return Ok(());
        };
        if let Some(parent) = target.parent() {
            std::fs::create_dir_all(parent)?;
        }
        std::fs::write(&target, content)?;
        if let Ok(earlier) = earlier {
            std::fs::set_permissions(&target, earlier.permissions())?;
        }
        Ok(())
    }

    /// Puts back a file as the user has it, with a new time so that build tools notice.
    pub fn restore(&self, path: &str) -> std::io::Result<()> {
        let original = self.source.repo.root.join(path);
        if !self.source.files.contains(path) || !original.is_file() {
            return self.write(path, self.source.bytes(path).ok().as_deref());
        }
        self.write(path, Some(&std::fs::read(&original)?))?;
        let permissions = std::fs::metadata(original)?.permissions();
        std::fs::set_permissions(self.root().join(path), permissions)
    }

    /// Git ignores installed packages, so they are not copied. They are linked instead.
    #[cfg(unix)]
    fn link_installed_packages(&self) -> std::io::Result<()> {
        let mut projects = BTreeSet::from([""]);
        for manifest in ["package.json", "pyproject.toml"] {
            projects.extend(self.source.files.named(manifest).map(paths::folder));
        }
        let mut pending = Vec::new();
        for project in projects {
            pending.push(Path::new(project).join("node_modules"));
            pending.push(Path::new(project).join(".venv"));
        }
        while let Some(relative) = pending.pop() {
            let original = self.source.repo.root.join(&relative);
            let Ok(real) = paths::canonical(&original) else {
                continue;
            };
            let link = self.root().join(&relative);
            let name = relative.file_name().unwrap_or_default().to_string_lossy();
            let holds_packages = name == "node_modules" || name.starts_with('@');
            let is_cache = name.starts_with(".vite") || name == ".cache";
            if holds_packages {
                std::fs::create_dir_all(&link)?;
                for entry in std::fs::read_dir(&original)?.flatten() {
                    pending.push(relative.join(entry.file_name()));
                }
            } else if !is_cache && link.symlink_metadata().is_err() {
                std::os::unix::fs::symlink(self.link_target(&original, real), link)?;
            }
        }
        Ok(())
    }

    /// A workspace installs its own packages as links. Those must lead into the copy.
    #[cfg(unix)]
    fn link_target(&self, original: &Path, real: PathBuf) -> PathBuf {
        if let Ok(inner) = real.strip_prefix(&self.source.repo.root)
            && original.is_symlink()
            && !inner.iter().any(|part| part == "node_modules")
        {
            return self.root().join(inner);
        }
        real
    }

    /// The variables that keep editable installs, stale bytecode and shared build folders from
    /// standing in for the `changed` files.
    pub fn environment(
        &self,
        invocation: &Invocation,
        changed: &BTreeSet<&str>,
    ) -> Vec<(&'static str, OsString)> {
        let mut env = vec![
            ("PYTHONPATH", self.python_path(invocation, changed)),
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            ("CARGO_TARGET_DIR", self.root().join("target").into()),
        ];
        if self.has_linked_venv(invocation.folder.as_deref().unwrap_or_default()) {
            // A sync would install the copy into the user's own environment.
            env.push(("UV_NO_SYNC", "1".into()));
        }
        env
    }

    fn has_linked_venv(&self, folder: &str) -> bool {
        paths::folders(&format!("{folder}/.venv"))
            .any(|above| self.root().join(above).join(".venv").is_symlink())
    }

    /// The copy's import roots, then the user's own `PYTHONPATH`, moved into the copy.
    fn python_path(&self, invocation: &Invocation, changed: &BTreeSet<&str>) -> OsString {
        let inherited = match invocation.env.iter().find(|(name, _)| name == "PYTHONPATH") {
            Some((_, value)) => OsString::from(value),
            None => std::env::var_os("PYTHONPATH").unwrap_or_default(),
        };
        let mut folders: Vec<PathBuf> = Vec::new();
        for import_root in self.import_roots(changed) {
            folders.push(self.root().join(import_root));
        }
        for folder in std::env::split_paths(&inherited) {
            match folder.strip_prefix(&self.source.repo.root) {
                Ok(inner) => folders.push(self.root().join(inner)),
                Err(_) => folders.push(folder),
            }
        }
        std::env::join_paths(folders).unwrap_or(inherited)
    }

    /// The folders from which the changed Python files may be imported.
    fn import_roots<'p>(&self, changed: &BTreeSet<&'p str>) -> BTreeSet<&'p str> {
        let mut roots = BTreeSet::from([""]);
        for path in changed.iter().filter(|path| path.ends_with(".py")) {
            if let Some(above) = paths::folders(path).find(|folder| !self.is_package(folder)) {
                roots.insert(above);
            }
            roots.extend(paths::folders(path).filter(|folder| paths::name(folder) == "src"));
        }
        roots
    }

    fn is_package(&self, folder: &str) -> bool {
        !folder.is_empty() && self.source.files.contains(&format!("{folder}/__init__.py"))
    }
}
