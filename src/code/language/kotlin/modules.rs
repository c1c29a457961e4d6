//! Kotlin's imports. A file need not be named after a class, so an import leads to its package.

use crate::code::imports::{Binding, Import, Modules, Stripped, c_comments_and_strings};
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: c_comments_and_strings,
    declarations: || {
        pattern!(
            r"(?x-u) \b (?:class|interface|object|typealias|fun|val|var) \ +
            (?:<[\w\ ,:]*>\ *)? (?:[\w<>?]+\.)* (\w+)"
        )
    },
    imports,
    namespace,
    manifest: None,
    separator: None,
    locate: |packages, _, module| packages.names.in_namespace(module),
    loaded_with: |_, _| Vec::new(),
};

fn namespace(code: &str) -> Option<String> {
    let found = pattern!(r"(?m-u)^package +([\w.]+)").captures(code);
    Some(found.map_or(String::new(), |found| found[1].to_owned()))
}

fn imports(file: &Stripped) -> Vec<Import> {
    let own = namespace(&file.code).unwrap_or_default();
    let mut imports = vec![Import::new(&own, Binding::Package)];
    let statement = pattern!(r"(?m-u)^import +([\w.]+)\.(\w+(?: +as +\w+)?|\*)");
    for found in statement.captures_iter(&file.code) {
        if &found[2] == "*" {
            imports.push(Import::new(&found[1], Binding::Package));
        } else {
            imports.push(Import::of_name(&found[1], &found[2]));
        }
    }
    imports
}
