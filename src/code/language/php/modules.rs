//! `use`. A file also sees its own namespace.

use crate::code::imports::{Binding, Import, Modules, Stripped};
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: || {
        pattern!(r#"//.*|#[^\[\n].*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#)
    },
    declarations: || pattern!(r"(?-u)\b(?:class|interface|trait|enum|function|const) +&?(\w+)"),
    imports,
    namespace,
    manifest: None,
    separator: None,
    locate: |packages, _, module| packages.names.in_namespace(module),
    loaded_with: |_, _| Vec::new(),
};

fn namespace(code: &str) -> Option<String> {
    let found = pattern!(r"(?m-u)^(?:<\?php +)?namespace +([\w\\]+)").captures(code);
    Some(found.map_or(String::new(), |found| found[1].to_owned()))
}

fn imports(file: &Stripped) -> Vec<Import> {
    let own = namespace(&file.code).unwrap_or_default();
    let mut imports = vec![Import::new(&own, Binding::Package)];
    let statement = pattern!(r"(?m)^use +(?:function +|const +)?\\?([\w\\]+)\\\{?([^;}\\]+)");
    for found in statement.captures_iter(&file.code) {
        for name in found[2].split(',') {
            imports.push(Import::of_name(&found[1], name));
        }
    }
    imports
}
