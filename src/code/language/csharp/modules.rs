//! `using`. A file also sees its own namespace, and those around it.

use crate::code::imports::{Binding, Import, Modules, Stripped, c_comments_and_strings};
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: c_comments_and_strings,
    declarations: || {
        pattern!(r"(?-u)\b(?:class|interface|enum|record|struct) +(\w+)|[\w>\]?] +(\w+)\(")
    },
    imports,
    namespace,
    manifest: None,
    separator: None,
    locate: |packages, _, module| packages.names.in_namespace(module),
    loaded_with: |_, _| Vec::new(),
};

fn namespace(code: &str) -> Option<String> {
    let found = pattern!(r"(?m-u)^namespace +([\w.]+)").captures(code);
    Some(found.map_or(String::new(), |found| found[1].to_owned()))
}

fn imports(file: &Stripped) -> Vec<Import> {
    let own = namespace(&file.code).unwrap_or_default();
    let mut imports = vec![Import::new(&own, Binding::Package)];
    for (dot, _) in own.match_indices('.') {
        imports.push(Import::new(&own[..dot], Binding::Package));
    }
    let statement = pattern!(r"(?m-u)^ *(?:global +)?using +([\w.]+);");
    for found in statement.captures_iter(&file.code) {
        imports.push(Import::new(&found[1], Binding::Package));
    }
    imports
}
