//! A throw-away copy of the repository, set up so that tests run there load its files and no others.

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
            .lend_dependencies()
            .context("cannot link installed packages into the scratch folder")?;
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// `None` removes the file.
    pub fn write(&self, path: &str, content: Option<&[u8]>) -> std::io::Result<()> {
        let target = self.root().join(path);
        let permissions = std::fs::metadata(&target).map(|file| file.permissions());
        if target.symlink_metadata().is_ok() {
            std::fs::remove_file(&target)?;
        }
        let Some(content) = content else {
            return Ok(());
        };
        target.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(&target, content)?;
        permissions.map_or(Ok(()), |permissions| {
            std::fs::set_permissions(&target, permissions)
        })
    }

    /// Puts back a file as the user has it, with a new time so that build tools notice.
    pub fn restore(&self, path: &str) -> std::io::Result<()> {
        let original = self.source.repo.root.join(path);
        if !self.source.files.contains(path) || !original.is_file() {
            return self.write(path, self.source.bytes(path).ok().as_deref());
        }
        self.write(path, Some(&std::fs::read(&original)?))?;
        std::fs::set_permissions(
            self.root().join(path),
            std::fs::metadata(original)?.permissions(),
        )
    }

    /// Links installed packages, which git ignores. A workspace's link to its own package is pointed at the copy.
    #[cfg(unix)]
    fn lend_dependencies(&self) -> std::io::Result<()> {
        let root = &self.source.repo.root;
        let projects = ["package.json", "pyproject.toml"]
            .into_iter()
            .flat_map(|name| self.source.files.named(name))
            .map(paths::folder)
            .chain([""]);
        let mut pending: Vec<PathBuf> = projects
            .collect::<BTreeSet<_>>()
            .into_iter()
            .flat_map(|folder| ["node_modules", ".venv"].map(|name| Path::new(folder).join(name)))
            .collect();
        while let Some(relative) = pending.pop() {
            let (original, link) = (root.join(&relative), self.root().join(&relative));
            let name = relative.file_name().unwrap_or_default().to_string_lossy();
            let Ok(real) = paths::canonical(&original) else {
                continue;
            };
            if name == "node_modules" || name.starts_with('@') {
                std::fs::create_dir_all(&link)?;
                pending.extend(
                    std::fs::read_dir(&original)?
                        .flatten()
                        .map(|entry| relative.join(entry.file_name())),
                );
            } else if link.symlink_metadata().is_err()
                && !name.starts_with(".vite")
                && name != ".cache"
            {
                let own_package = real.strip_prefix(root).ok().filter(|inner| {
                    original.is_symlink() && !inner.iter().any(|part| part == "node_modules")
                });
                std::os::unix::fs::symlink(
                    own_package.map_or(real.clone(), |inner| self.root().join(inner)),
                    link,
                )?;
            }
        }
        Ok(())
    }

    /// What defeats editable installs, stale bytecode and shared build folders.
    pub fn environment(
        &self,
        invocation: &Invocation,
        changed: &BTreeSet<&str>,
    ) -> Vec<(&'static str, OsString)> {
        let files = &self.source.files;
        let is_package =
            |folder: &&str| !folder.is_empty() && files.contains(&format!("{folder}/__init__.py"));
        let python_files = changed.iter().filter(|path| path.ends_with(".py"));
        let import_roots = python_files.flat_map(|path| {
            paths::folders(path)
                .skip_while(is_package)
                .take(1)
                .chain(paths::folders(path).filter(|folder| paths::name(folder) == "src"))
        });
        let own = invocation
            .env
            .iter()
            .find(|(name, _)| name == "PYTHONPATH")
            .map(|(_, value)| OsString::from(value));
        let inherited = own
            .or_else(|| std::env::var_os("PYTHONPATH"))
            .unwrap_or_default();
        let into_copy = |path: PathBuf| {
            path.strip_prefix(&self.source.repo.root)
                .map_or(path.clone(), |inner| self.root().join(inner))
        };
        let roots = import_roots
            .chain([""])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|folder| self.root().join(folder));
        let search =
            std::env::join_paths(roots.chain(std::env::split_paths(&inherited).map(into_copy)))
                .unwrap_or(inherited);
        let mut env = vec![
            ("PYTHONPATH", search),
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            ("CARGO_TARGET_DIR", self.root().join("target").into()),
        ];
        if paths::folders(&format!(
            "{}/_",
            invocation.folder.as_deref().unwrap_or_default()
        ))
        .any(|folder| self.root().join(folder).join(".venv").is_symlink())
        {
            // A sync would install the copy into the user's own environment.
            env.push(("UV_NO_SYNC", "1".into()));
        }
        env
    }
}
