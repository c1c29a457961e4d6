//! Writing a user's file so that it is wholly old or wholly new, whatever happens.

use std::fs::Permissions;
use std::io::Write;
use std::path::Path;

#[derive(Debug)]
pub enum WriteError {
    ChangedSinceRead,
    ReadOnly,
    Io(std::io::Error),
}

impl std::fmt::Display for WriteError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::ChangedSinceRead => {
                write!(f, "it changed after it was read; run the command again")
            }
            Self::ReadOnly => write!(f, "it is read-only"),
            Self::Io(error) => write!(f, "{error}"),
        }
    }
}

impl std::error::Error for WriteError {}

impl From<std::io::Error> for WriteError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

/// Replaces the file at `path`, provided that it still holds `expected`; `None` expects no file.
pub fn replace_file(
    path: &Path,
    expected: Option<&[u8]>,
    content: &[u8],
) -> Result<(), WriteError> {
    let permissions = std::fs::metadata(path).ok().map(|file| file.permissions());
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(WriteError::ReadOnly);
    }
    let mut builder = tempfile::Builder::new();
    builder.prefix(".roadmap-");
    // A temporary file is private by default, and a new file should have the usual mode.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(content)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    // Compared last, to leave the least time in which an edit could go unnoticed.
    if std::fs::read(path).ok().as_deref() != expected {
        return Err(WriteError::ChangedSinceRead);
    }
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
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

        assert!(matches!(outcome, Err(WriteError::ChangedSinceRead)));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "edited meanwhile");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
