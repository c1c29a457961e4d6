//! Java's imports. The files of a package all see each other.

use crate::code::imports::{Binding, Import, Modules, Packages, Stripped, c_comments_and_strings};
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: c_comments_and_strings,
    declarations: || pattern!(r"(?-u)\b(?:class|interface|enum|record) +(\w+)|[\w>\]] +(\w+)\("),
    imports,
    namespace,
    manifest: None,
    separator: None,
    locate,
    loaded_with: |_, _| Vec::new(),
};

fn namespace(code: &str) -> Option<String> {
    let found = pattern!(r"(?m-u)^package +([\w.]+)").captures(code);
    Some(found.map_or(String::new(), |found| found[1].to_owned()))
}

fn imports(file: &Stripped) -> Vec<Import> {
    let own = namespace(&file.code).unwrap_or_default();
    let mut imports = vec![Import::new(&own, Binding::Package)];
    let statement = pattern!(r"(?m-u)^import +(static +)?([\w.]+)\.(\w+|\*);");
    for found in statement.captures_iter(&file.code) {
        let owner = &found[2];
        let name = &found[3];
        if name == "*" {
            imports.push(Import::new(owner, Binding::Package));
        } else if found.get(1).is_some() {
            imports.push(Import::of_name(owner, name));
        } else {
            imports.push(Import::of_name(&format!("{owner}.{name}"), name));
        }
    }
    imports
}

/// `module` is a class or a package.
fn locate(packages: &Packages, _from: &str, module: &str) -> Vec<String> {
    let mut files = packages.names.in_namespace(module);
    let class = format!("{}.java", module.replace('.', "/"));
    for path in packages.files.matching(&class) {
        files.push(path.to_owned());
    }
    files
}
