//! Writing a file so that it is wholly old or wholly new, whatever happens.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

use super::paths;
use crate::text::pattern;

const TEMPORARY_PREFIX: &str = ".roadmap-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// How many symbolic links one path may lead through, as on Linux.
const MOST_LINKS: usize = 40;
const CHANGED_SINCE_READ: &str = "it changed after it was read; run the command again";

/// Replaces the file at `path`, provided that it still holds `expected`; `None` expects no file.
pub fn replace_file(path: &Path, expected: Option<&[u8]>, content: &[u8]) -> io::Result<()> {
    let path = resolve(path)?;
    require_writable(&path)?;
    let draft = Draft::holding(&path, content)?;
    // Compared last, to leave the least time in which an edit could go unnoticed.
    if std::fs::read(&path).ok().as_deref() != expected {
        return Err(io::Error::other(CHANGED_SINCE_READ));
    }
    draft.publish_durably()
}

/// Writes a file that can be made again, such as a report, over whatever it holds.
///
/// Where it cannot be replaced as a whole and keep its owner, it is written in place.
pub fn overwrite_file(path: &Path, content: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return std::fs::write(path, content);
    }
    let path = resolve(path)?;
    require_writable(&path)?;
    std::fs::create_dir_all(folder_of(&path))?;
    let replaced = match Draft::holding(&path, content) {
        Ok(draft) if draft.keeps_owner => draft.publish_durably(),
        Ok(_) => Err(ErrorKind::PermissionDenied.into()),
        Err(error) => Err(error),
    };
    match replaced.as_ref().map_err(io::Error::kind) {
        // The folder is not ours, or the file alone is mounted into a container.
        Err(
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy,
        ) => std::fs::write(&path, content),
        _ => replaced,
    }
}

/// Whether a path is a device or a pipe. `/dev/stdout` counts as one even if it leads to a file.
pub fn is_stream(path: &Path) -> bool {
    let descriptor = pattern!(r"^/(dev/(stdout|stderr|fd/[0-9]+)|proc/[^/]+/fd/[0-9]+)$");
    descriptor.is_match(&path.to_string_lossy())
        || path
            .metadata()
            .is_ok_and(|it| !it.is_file() && !it.is_dir())
}

pub fn require_writable(path: &Path) -> io::Result<()> {
    if path.metadata().is_ok_and(|it| it.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    Ok(())
}

/// Whether a file's name is one that an interrupted write may have left behind.
pub(super) fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

/// The real path of the file that a write to `path` would reach. Neither it nor its folder need
/// exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
                real = paths::canonical(&real).unwrap_or(real);
            }
        }
        // A link that is still there leads to a file that is not.
        match real.read_link() {
            Ok(target) => path = folder_of(&real).join(target),
            Err(_) => return Ok(real),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// The next content of a file, kept beside it under a temporary name. Dropping it removes it.
pub(super) struct Draft {
    pub file: NamedTempFile,
    target: PathBuf,
    /// The folder, if it could be locked. It is listed after `file`, so it is released after it.
    locked_folder: Option<File>,
    keeps_owner: bool,
}

impl Draft {
    /// An empty draft, with the mode of `target` and, if the system allows it, its owner.
    pub fn new(target: &Path) -> io::Result<Self> {
        let folder = folder_of(target);
        let mut builder = tempfile::Builder::new();
        builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
        // Whoever holds the folder uses one fixed name, and so clears what a killed run left.
        // Anyone else takes a random name, and need not wait.
        let locked_folder = try_to_lock(folder);
        let fixed_name = format!("{TEMPORARY_PREFIX}new{TEMPORARY_SUFFIX}");
        if locked_folder.is_some() {
            builder.prefix(&fixed_name).rand_bytes(0).suffix("");
            // If this fails for any reason but that there is no such file, so does creating it.
            let _ = std::fs::remove_file(folder.join(&fixed_name));
        }
        let old = target.metadata().ok();
        // A temporary file is private by default, and a new file should have the usual mode.
        #[cfg(unix)]
        if old.is_none() {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let file = builder.tempfile_in(folder)?;
        let mut keeps_owner = true;
        if let Some(old) = old {
            // The owner comes first, since a change of owner clears some bits of the mode.
            keeps_owner = copy_owner(&old, file.as_file())?;
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self {
            file,
            target: target.to_owned(),
            locked_folder,
            keeps_owner,
        })
    }

    fn holding(target: &Path, content: &[u8]) -> io::Result<Self> {
        let mut draft = Self::new(target)?;
        draft.file.write_all(content)?;
        draft.file.as_file().sync_all()?;
        Ok(draft)
    }

    /// Puts the draft in place of its target.
    pub fn publish(self) -> io::Result<()> {
        self.file.persist(&self.target)?;
        Ok(())
    }

    /// As [`Self::publish`], and a power cut cannot undo it while a later write stays.
    fn publish_durably(self) -> io::Result<()> {
        self.file.persist(&self.target)?;
        if let Some(folder) = &self.locked_folder {
            // The file is in place by now, and some file systems cannot sync a folder.
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

fn try_to_lock(folder: &Path) -> Option<File> {
    let handle = File::open(folder).ok()?;
    handle.try_lock().ok()?;
    Some(handle)
}

/// Says whether the file now has the old one's owner and group. Only root may give a file away.
#[cfg(unix)]
fn copy_owner(old: &Metadata, file: &File) -> io::Result<bool> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let new = file.metadata()?;
    if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
        return Ok(true);
    }
    let Err(error) = fchown(file, Some(old.uid()), Some(old.gid())) else {
        return Ok(true);
    };
    match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::InvalidInput | ErrorKind::Unsupported => {
            // A member of the group can still keep that.
            let _ = fchown(file, None, Some(old.gid()));
            Ok(false)
        }
        _ => Err(error),
    }
}

#[cfg(not(unix))]
fn copy_owner(_old: &Metadata, _file: &File) -> io::Result<bool> {
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    // EC-FIX-4
    #[test]
    fn a_file_edited_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes.md");
        std::fs::write(&path, "edited meanwhile").unwrap();

        let outcome = replace_file(&path, Some(b"as it was read"), b"repaired");

        assert_eq!(outcome.unwrap_err().to_string(), CHANGED_SINCE_READ);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "edited meanwhile");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
