//! A throw-away copy of the repository. Tests that run there load its files and no others.

mod reset;
mod scratch;
mod unlisted;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::reset::Stamps;
use self::scratch::Scratch;
use self::unlisted::Unlisted;
use super::Changes;
use crate::proof::coverage::Environment;
use crate::proof::{Invocation, entries};
use crate::repo::{Snapshot, paths};
use crate::text::words::list;

/// How many of the paths that the copy lacks are named.
const SHOWN_PATHS: usize = 8;

/// The folder beside the copy that has what Python loads as it starts.
const PYTHON_FOLDER: &str = "python";

pub struct TempCopy<'a> {
    pub scratch: Scratch,
    root: PathBuf,
    source: &'a Snapshot,
    unlisted: Unlisted,
    stamps: Stamps,
    /// The files that were changed for the last run.
    changed: Vec<String>,
}

impl<'a> TempCopy<'a> {
    pub fn copy(source: &'a Snapshot) -> Result<Self> {
        let scratch = Scratch::new().context("cannot make a temporary folder")?;
        let start_up = scratch
            .empty_folder(PYTHON_FOLDER)?
            .join("sitecustomize.py");
        std::fs::write(start_up, include_str!("sitecustomize.py"))?;
        let mut temp_copy = Self {
            root: scratch.empty_folder("copy")?,
            scratch,
            source,
            unlisted: Unlisted::find(source),
            stamps: Stamps::new(),
            changed: Vec::new(),
        };
        // Generated files come first, so that no build tool takes them to be newer than the source.
        for path in temp_copy.unlisted.files.clone() {
            if temp_copy.copy_file(&path).is_err() {
                temp_copy.unlisted.leave_out(&path, "cannot be read");
            }
        }
        for path in source.files.all() {
            temp_copy
                .restore_file(path)
                .with_context(|| format!("cannot copy {path} to a temporary folder"))?;
        }
        for path in temp_copy.unlisted.links.clone() {
            if temp_copy.copy_link(&path).is_err() {
                temp_copy.unlisted.leave_out(&path, "cannot be linked");
            }
        }
        #[cfg(unix)]
        temp_copy
            .link_installed_packages()
            .context("cannot link installed packages into the temporary folder")?;
        temp_copy.stamps = reset::stamps(temp_copy.root())?;
        Ok(temp_copy)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Leaves the copy as it was made, but for `changes` and what build tools keep.
    pub fn start_from(&mut self, changes: &Changes) -> Result<()> {
        // An edit may have the size and the time of the original, and would then go unnoticed.
        for path in std::mem::take(&mut self.changed) {
            self.write(&path, None)?;
        }
        self.reset()
            .context("cannot undo what the tests did to the temporary copy")?;
        for (path, content) in changes {
            self.changed.push(path.clone());
            self.write(path, content.as_deref())?;
        }
        Ok(())
    }

    fn temporary_folder(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }

    /// Says what the work tree has and the copy has not. What `output` mentions comes first.
    pub fn lacks(&self, output: &str) -> Option<String> {
        let mut left_out = Vec::from_iter(&self.unlisted.left_out);
        left_out.sort_by_key(|(path, _)| (!output.contains(paths::name(path)), path));
        let describe = |(path, reason): &(String, &str)| format!("{path} ({reason})");
        let mut shown: Vec<String> = left_out.into_iter().map(describe).collect();
        if self.source.repo.root.join(".git").exists() {
            shown.push(".git".to_owned());
        }
        if shown.is_empty() {
            return None;
        }
        let shown = list(shown, SHOWN_PATHS);
        Some(format!(
            "It ran in a copy of the repository, which lacks {shown}."
        ))
    }

    /// Replaces a file and keeps its permissions. `None` removes the file.
    fn write(&self, path: &str, content: Option<&[u8]>) -> std::io::Result<()> {
        // A folder on the way may be a link, and lead out of the copy.
        if let Some(link) = self.first_link_above(path) {
            if content.is_none() {
                return Ok(());
            }
            remove(&link)?;
        }
        let target = self.root().join(path);
        let earlier = std::fs::metadata(&target);
        // Removing it first means that nothing is written through a link.
        remove(&target)?;
        let Some(content) = content else {
            return Ok(());
        };
        if let Some(parent) = target.parent() {
            std::fs::create_dir_all(parent)?;
        }
        std::fs::write(&target, content)?;
        if let Ok(earlier) = earlier
            && earlier.is_file()
        {
            std::fs::set_permissions(&target, earlier.permissions())?;
        }
        Ok(())
    }

    /// Puts back a file as the user has it, with a new time so that build tools notice.
    fn restore(&self, path: &str) -> std::io::Result<()> {
        if self.unlisted.files.iter().any(|file| file == path) {
            return self.copy_file(path);
        }
        self.restore_file(path)
    }

    fn restore_file(&self, path: &str) -> std::io::Result<()> {
        if self.source.files.contains(path) && self.source.repo.root.join(path).is_file() {
            return self.copy_file(path);
        }
        self.write(path, self.source.bytes(path).ok().as_deref())
    }

    fn copy_file(&self, path: &str) -> std::io::Result<()> {
        let original = self.source.repo.root.join(path);
        self.write(path, Some(&std::fs::read(&original)?))?;
        let permissions = std::fs::metadata(original)?.permissions();
        std::fs::set_permissions(self.root().join(path), permissions)
    }

    /// A link into the repository leads into the copy, and any other leads where it did.
    fn copy_link(&self, path: &str) -> std::io::Result<()> {
        let root = &self.source.repo.root;
        let original = root.join(path);
        let mut target = std::fs::read_link(&original)?;
        let folder = paths::folder(path);
        if target.is_absolute() || paths::join(folder, &target.to_string_lossy()).is_none() {
            target = paths::canonical(&original).unwrap_or(root.join(folder).join(target));
            if let Ok(inner) = target.strip_prefix(root)
                && !inner.iter().any(|part| part == "..")
            {
                target = self.root().join(inner);
            }
        }
        if let Some(above) = self.first_link_above(path) {
            remove(&above)?;
        }
        let link = self.root().join(path);
        remove(&link)?;
        std::fs::create_dir_all(self.root().join(folder))?;
        symlink(&target, &link)
    }

    fn first_link_above(&self, path: &str) -> Option<PathBuf> {
        let folders = paths::folders(path).filter(|folder| !folder.is_empty());
        let in_copy = folders.map(|folder| self.root().join(folder));
        in_copy.filter(|folder| folder.is_symlink()).last()
    }

    /// Git ignores installed packages, so they are not copied. They are linked instead.
    #[cfg(unix)]
    fn link_installed_packages(&self) -> std::io::Result<()> {
        let mut projects = BTreeSet::from([""]);
        for manifest in ["package.json", "pyproject.toml", "setup.py"] {
            projects.extend(self.source.files.named(manifest).map(paths::folder));
        }
        let mut pending = Vec::new();
        for project in projects {
            pending.extend(["node_modules", ".venv", "venv"].map(|it| Path::new(project).join(it)));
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
                symlink(&self.link_target(&original, real), &link)?;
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
    pub fn environment(&self, invocation: &Invocation, changed: &Changes) -> Environment {
        let mut env = vec![
            ("PYTHONPATH", self.python_path(invocation, changed)),
            // Bytecode is taken for fresh if its source has the same size and second.
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            ("CARGO_TARGET_DIR", self.root().join("target").into()),
            ("ROADMAP_WORK_TREE", self.source.repo.root.clone().into()),
            ("ROADMAP_COPY", self.root().into()),
        ];
        for name in ["TMPDIR", "TEMP", "TMP"] {
            env.push((name, self.temporary_folder().into()));
        }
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
    fn python_path(&self, invocation: &Invocation, changed: &Changes) -> OsString {
        let inherited = match invocation.env.iter().find(|(name, _)| name == "PYTHONPATH") {
            Some((_, value)) => OsString::from(value),
            None => std::env::var_os("PYTHONPATH").unwrap_or_default(),
        };
        let mut folders = vec![self.scratch.path().join(PYTHON_FOLDER)];
        for import_root in self.import_roots(changed) {
            folders.push(self.root().join(import_root));
        }
        // A package may also have been installed from there as a copy.
        let sources = paths::join(invocation.runs_in.as_deref().unwrap_or_default(), "src");
        let sources = sources
            .filter(|it| !self.is_package(it))
            .map(|it| self.root().join(it));
        folders.extend(sources.filter(|it| it.is_dir()));
        for folder in std::env::split_paths(&inherited) {
            match folder.strip_prefix(&self.source.repo.root) {
                Ok(inner) => folders.push(self.root().join(inner)),
                Err(_) => folders.push(folder),
            }
        }
        std::env::join_paths(folders).unwrap_or(inherited)
    }

    /// The folders from which the changed Python files may be imported.
    fn import_roots<'p>(&self, changed: &'p Changes) -> BTreeSet<&'p str> {
        let mut roots = BTreeSet::from([""]);
        for path in changed.keys().filter(|path| path.ends_with(".py")) {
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

/// Removes whatever is there, and never what a link leads to.
fn remove(path: &Path) -> std::io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() || found.is_symlink() => {
            std::fs::remove_dir_all(path).or_else(|_| {
                open_up(path);
                std::fs::remove_dir_all(path)
            })
        }
        Ok(_) => std::fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// A test may leave a folder that even its owner cannot empty.
fn open_up(folder: &Path) {
    if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return;
    }
    #[cfg(unix)]
    let _ = std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    entries(folder).for_each(|entry| open_up(&entry));
}

fn symlink(target: &Path, link: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    if link.with_file_name(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}
