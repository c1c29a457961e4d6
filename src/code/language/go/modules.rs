//! Go's imports. A package is a folder, whose files all see each other.

use crate::code::imports::{Binding, Import, Modules, Packages, Stripped, c_comments_and_strings};
use crate::repo::paths;
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: c_comments_and_strings,
    declarations: || {
        pattern!(
            r"(?mx) ^func\ (?:\([^)\n]*\)\ )? ([A-Za-z0-9_]+)
            | ^(?:type|const|var)\ ([A-Za-z0-9_]+)
            | ^\t([A-Za-z0-9_]+)\ + (?:[A-Za-z0-9_.]+\ +)? ="
        )
    },
    imports,
    namespace: |_| None,
    manifest: Some(("go.mod", || pattern!(r"(?m)^module\s+(\S+)"))),
    separator: None,
    locate,
    loaded_with: |_, _| Vec::new(),
};

const OWN_PACKAGE: &str = ".";

fn imports(file: &Stripped) -> Vec<Import> {
    let mut imports = vec![Import::new(OWN_PACKAGE, Binding::Package)];
    let statement = pattern!(r"(?m)^import *(\([^)]*\)|.*)");
    let item = pattern!(r#"(?:([A-Za-z0-9_.]+) +)?"([^"]+)""#);
    for list in statement.captures_iter(&file.without_comments) {
        for found in item.captures_iter(&list[1]) {
            let module = &found[2];
            let binding = match found.get(1).map(|alias| alias.as_str()) {
                Some(".") => Binding::Package,
                Some(alias) => Binding::Module(alias.to_owned()),
                None => Binding::Module(paths::name(module).to_owned()),
            };
            imports.push(Import::new(module, binding));
        }
    }
    imports
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    let Some(folder) = folder_of(packages, from, module) else {
        return Vec::new();
    };
    let sees_tests = module == OWN_PACKAGE && from.ends_with("_test.go");
    let mut files = Vec::new();
    for path in packages.files.under(&folder) {
        let is_seen = sees_tests || !path.ends_with("_test.go");
        if is_seen && path.ends_with(".go") && paths::folder(path) == folder {
            files.push(path.clone());
        }
    }
    files
}

fn folder_of(packages: &Packages, from: &str, module: &str) -> Option<String> {
    if module == OWN_PACKAGE {
        return Some(paths::folder(from).to_owned());
    }
    for prefix in std::iter::once(module).chain(paths::folders(module)) {
        if let Some(root) = packages.names.folder("go.mod", prefix) {
            return paths::join(root, module[prefix.len()..].trim_start_matches('/'));
        }
    }
    None
}
