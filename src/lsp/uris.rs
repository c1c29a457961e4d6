//! Paths from the repository's root, to and from the editor's URIs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::percent_decode_str;

use crate::repo::paths;
use crate::report::forge::encode_path;

pub struct Uris {
    root: PathBuf,
    /// The root as the editor spells it, which may be through a symbolic link.
    editors_root: PathBuf,
    open: BTreeMap<String, OpenFile>,
}

struct OpenFile {
    /// Editors differ in what they escape, and some compare URIs as text.
    uri: Uri,
    version: i32,
}

impl Uris {
    pub fn new(root: &Path, editors_folder: Option<&Path>) -> Self {
        let is_root = |folder: &&Path| paths::canonical(folder).is_ok_and(|real| real == root);
        let spelled = editors_folder.and_then(|folder| folder.ancestors().find(is_root));
        Self {
            root: root.to_owned(),
            editors_root: spelled.unwrap_or(root).to_owned(),
            open: BTreeMap::new(),
        }
    }

    /// Notes the version of an open file, and gives its path if it is in the repository.
    pub fn open(&mut self, uri: Uri, version: i32) -> Option<String> {
        let path = self.path(&uri)?;
        self.open.insert(path.clone(), OpenFile { uri, version });
        Some(path)
    }

    pub fn close(&mut self, uri: &Uri) -> Option<String> {
        let path = self.path(uri)?;
        self.open.remove(&path);
        Some(path)
    }

    /// `None` for what is not a file in the repository. It need not be on disk.
    pub fn path(&self, uri: &Uri) -> Option<String> {
        if let Some((path, _)) = self.open.iter().find(|(_, open)| open.uri == *uri) {
            return Some(path.clone());
        }
        let file = file_of(uri.as_str())?;
        for existing in file.ancestors() {
            if let Ok(real) = paths::canonical(existing) {
                let real = real.join(file.strip_prefix(existing).ok()?);
                let path = paths::with_slashes(real.strip_prefix(&self.root).ok()?);
                return paths::join("", &path);
            }
        }
        None
    }

    pub fn uri(&self, path: &str) -> Uri {
        if let Some(open) = self.open.get(path) {
            return open.uri.clone();
        }
        let mut file = self.editors_root.join(path).to_string_lossy().into_owned();
        if cfg!(windows) {
            file = format!("/{}", file.replace('\\', "/"));
        }
        let uri = format!("file://{}", encode_path(&file));
        uri.parse().expect("an escaped path is a valid URI")
    }

    /// `None` unless the editor has the file open.
    pub fn version(&self, path: &str) -> Option<i32> {
        self.open.get(path).map(|open| open.version)
    }
}

/// The local file that a URI names, if it names one.
pub fn file_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let escaped = match rest.strip_prefix("//") {
        Some(host_and_path) => host_and_path.trim_start_matches("localhost"),
        None => rest,
    };
    let path = percent_decode_str(escaped).decode_utf8().ok()?;
    let after_slash = path.strip_prefix('/')?;
    Some(if cfg!(windows) { after_slash } else { &path }.into())
}
