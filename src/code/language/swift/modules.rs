//! Swift's imports. The files of a module all see each other, and only a build file says which
//! those are, so every Swift file is taken to see every other.

use crate::code::imports::{Binding, Import, Modules, c_comments_and_strings};
use crate::text::pattern;

/// The one namespace of all Swift files. No other language can spell it.
const EVERY_FILE: &str = "<swift>";

pub const MODULES: Modules = Modules {
    comments_and_strings: c_comments_and_strings,
    declarations: || {
        pattern!(r"(?-u)\b(?:(?:class +)?func|class|struct|enum|actor|protocol|typealias) +(\w+)")
    },
    imports: |_| vec![Import::new(EVERY_FILE, Binding::Package)],
    namespace: |_| Some(EVERY_FILE.to_owned()),
    manifest: None,
    separator: None,
    locate: |packages, _, module| packages.names.in_namespace(module),
    loaded_with: |_, _| Vec::new(),
};
