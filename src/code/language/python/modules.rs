//! Python's imports.

use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::repo::{FileIndex, paths};
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: || {
        pattern!(
            r#"(?x) \#.* | """(?s:.*?)""" | '''(?s:.*?)'''
            | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*'"#
        )
    },
    declarations: || pattern!(r"(?m-u)^ *(?:async +)?(?:def|class) +(\w+)|^(_?[A-Z]\w*) *[:=]"),
    imports,
    separator: Some("."),
    locate,
    loaded_with,
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    let statement = pattern!(
        r"(?mx) ^[\ \t]* (?: from\ +([A-Za-z0-9_.]+)\ + )?
        import[\ \t]* (?: \(([^)]*)\) | [\ \t]((?:\\\n|[^\n;])+) )"
    );
    let mut imports = Vec::new();
    for found in statement.captures_iter(&file.code) {
        let Some(list) = found.get(2).or(found.get(3)) else {
            continue;
        };
        for item in list.as_str().replace('\\', " ").split(',') {
            let item = item.trim();
            if item.is_empty() {
                continue;
            }
            if let Some(module) = found.get(1) {
                imports.push(Import::of_name(module.as_str(), item));
                continue;
            }
            // After `import a.b`, the code says `a.b.name`, where `b` is what qualifies the name.
            let module = item.split(' ').next().unwrap_or(item);
            let alias = item.rsplit([' ', '.']).next().unwrap_or(item);
            imports.push(Import::new(module, Binding::Module(alias.to_owned())));
        }
    }
    imports
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    let name = module.trim_start_matches('.');
    let stem = name.replace('.', "/");
    let mut candidates = vec![format!("{stem}.py"), format!("{stem}/__init__.py")];
    let dots = module.len() - name.len();
    if dots > 0 {
        if name.is_empty() {
            candidates = vec!["__init__.py".to_owned()];
        }
        return match paths::folders(from).nth(dots - 1) {
            Some(folder) => packages.first_file(folder, &candidates),
            None => Vec::new(),
        };
    }
    // An absolute import starts from a folder that is not itself a package.
    let is_root = |it: &str| it.is_empty() || packages.first_file(it, &["__init__.py"]).is_empty();
    let mut found = Vec::new();
    for candidate in &candidates {
        for path in packages.files.named(paths::name(candidate)) {
            if paths::ends_with(path, candidate) {
                let root = path[..path.len() - candidate.len()].trim_end_matches('/');
                if is_root(root) {
                    found.push((root, path));
                }
            }
        }
    }
    for folder in paths::folders(from) {
        for (root, path) in &found {
            if *root == folder || paths::join(folder, "src").as_deref() == Some(root) {
                return vec![(*path).to_owned()];
            }
        }
    }
    // It may be installed from another part of the repository, or put on `sys.path`.
    match found[..] {
        [(_, only)] => vec![only.to_owned()],
        _ => Vec::new(),
    }
}

/// A module's packages run before it, and pytest loads every `conftest.py` above a test.
fn loaded_with(files: &FileIndex, path: &str) -> Vec<String> {
    let mut names = vec!["__init__.py"];
    if super::is_test_path(path) {
        names.push("conftest.py");
    }
    let folders = paths::folders(path);
    let beside = folders.flat_map(|it| names.iter().filter_map(|name| paths::join(it, name)));
    beside.filter(|other| files.contains(other)).collect()
}
