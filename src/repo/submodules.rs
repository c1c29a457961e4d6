//! Which paths belong to a submodule. Its files are another repository's, and are not listed.

use super::{Snapshot, paths};
use crate::text::pattern;

impl Snapshot {
    /// The submodule that is or holds `path`, whether or not it is checked out.
    pub fn submodule_with(&self, path: &str) -> Option<String> {
        let path = paths::join("", path)?;
        let modules = self.text(".gitmodules").ok()?;
        let setting = pattern!(r#"(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\n]*[^"\s/])"#);
        for found in setting.captures_iter(modules.as_str()) {
            let folder = &found[1];
            // An entry can outlive a submodule that was replaced by ordinary files.
            if paths::is_within(&path, folder) && self.files.under(folder).is_empty() {
                return Some(folder.to_owned());
            }
        }
        None
    }
}
