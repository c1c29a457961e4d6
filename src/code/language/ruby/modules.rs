//! `require` and `require_relative`.

use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::repo::paths;
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: || pattern!(r#"#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#),
    declarations: || {
        pattern!(r"(?m-u)\b(?:def +(?:self\.)?|(?:class|module) +(?:\w+::)*)(\w+)|^ *([A-Z]\w*) *=")
    },
    imports,
    namespace: |_| None,
    manifest: None,
    separator: None,
    locate,
    loaded_with: |_, _| Vec::new(),
};

fn imports(file: &Stripped) -> Vec<Import> {
    let statement = pattern!(r#"(?m)^ *require(_relative)?[ (]+["']([^"']+)["']"#);
    let mut imports = Vec::new();
    for found in statement.captures_iter(&file.without_comments) {
        let lead = if found.get(1).is_some() { "./" } else { "" };
        imports.push(Import::new(&format!("{lead}{}", &found[2]), Binding::Glob));
    }
    imports
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    let file = format!("{}.rb", module.trim_end_matches(".rb"));
    if module.starts_with('.') {
        return packages.first_file(paths::folder(from), &[file]);
    }
    let on_load_path = ["lib", "spec", "test"].map(|folder| format!("{folder}/{file}"));
    for folder in paths::folders(from).chain([""]) {
        let found = packages.first_file(folder, &on_load_path);
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}
