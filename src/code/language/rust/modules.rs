//! `use` and `mod`, for modules that are in the files where Cargo expects them.

use crate::code::imports::{Binding, Import, Modules, Packages, Stripped};
use crate::repo::paths;
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: || {
        pattern!(
            r##"(?x) //.* | /\*(?s:.*?)\*/ | r\#+"(?s:.*?)"\#+ | (?-u:\b)r"[^"]*"
            | "(?:[^"\\]|\\(?s:.))*" | '\\?.'"##
        )
    },
    declarations: || pattern!(r"(?-u)\b(?:const fn|fn|struct|enum|trait|type|const|static) +(\w+)"),
    imports,
    manifest: Some(("Cargo.toml", || {
        pattern!(r#"(?m)^\[package\]\n(?:(?:[^\[\n].*)?\n)*?name *= *"([^"]+)""#)
    })),
    separator: Some("::"),
    locate,
    ..Modules::USUAL
};

fn imports(file: &Stripped) -> Vec<Import> {
    let code = &file.code;
    let inline_module = pattern!(r"(?m-u)^(?:pub[a-z()]* )?mod \w+ \{").find(code);
    let mut imports = Vec::new();
    let statement = pattern!(r"(?m)^([ \t]*)(?:pub[a-z()]* )?use ([^;]+);");
    for found in statement.captures_iter(code) {
        let start = found.get_match().start();
        let is_nested =
            !found[1].is_empty() && inline_module.is_some_and(|module| module.start() < start);
        // In `mod tests { … }`, `super` is the file itself.
        match found[2].strip_prefix("super::") {
            Some(rest) if is_nested => read_tree(&format!("self::{rest}"), &mut imports),
            _ => read_tree(&found[2], &mut imports),
        }
    }
    for found in pattern!(r"(?-u)\bmod (\w+);").captures_iter(code) {
        imports.push(Import::of_name("self", &found[1]));
    }
    // A path that is written out in full needs no `use`.
    for found in pattern!(r"(?-u)\b(?:[a-z_0-9]+::)+").find_iter(code) {
        let module = found.as_str().trim_end_matches(':');
        let alias = module.rsplit(':').next().unwrap_or(module);
        let import = Import::new(module, Binding::Module(alias.to_owned()));
        if !imports.contains(&import) {
            imports.push(import);
        }
    }
    imports
}

/// Reads a tree such as `a::{b, c::{self, D as E}}`.
fn read_tree(tree: &str, imports: &mut Vec<Import>) {
    let mut prefixes: Vec<&str> = Vec::new();
    for piece in tree.split_inclusive(['{', '}', ',']) {
        if let Some(prefix) = piece.strip_suffix('{') {
            prefixes.push(prefix.trim());
            continue;
        }
        let leaf = piece.trim_end_matches(['}', ',']).trim();
        if !leaf.is_empty() {
            let path = (prefixes.concat() + leaf).replace("::self", "");
            let (module, name) = path.rsplit_once("::").unwrap_or(("", &path));
            imports.push(Import::of_name(module, name));
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    let mut current = from.to_owned();
    for (index, segment) in module.split("::").enumerate() {
        let next = match segment {
            "self" => continue,
            "crate" => crate_root(packages, &current),
            "super" => parent(packages, &current),
            name if index == 0 => child(packages, &current, name).or(library(packages, name)),
            name => child(packages, &current, name),
        };
        match next {
            Some(next) => current = next,
            None => return Vec::new(),
        }
    }
    vec![current]
}

/// The folder that holds the modules which a file declares.
fn own_folder(path: &str) -> &str {
    let folder = paths::folder(path);
    let is_root = matches!(
        paths::name(folder),
        "tests" | "benches" | "examples" | "bin"
    );
    if is_root || matches!(paths::stem(path), "mod" | "lib" | "main") {
        return folder;
    }
    path.trim_end_matches(".rs")
}

fn child(packages: &Packages, path: &str, name: &str) -> Option<String> {
    let candidates = [format!("{name}.rs"), format!("{name}/mod.rs")];
    packages.first_file(own_folder(path), &candidates).pop()
}

fn parent(packages: &Packages, path: &str) -> Option<String> {
    let folder = paths::folder(own_folder(path));
    let beside = format!("../{}.rs", paths::name(folder));
    let candidates = ["mod.rs", "lib.rs", "main.rs", &beside];
    packages.first_file(folder, &candidates).pop()
}

fn crate_root(packages: &Packages, path: &str) -> Option<String> {
    let candidates = ["lib.rs", "main.rs"];
    paths::folders(path).find_map(|folder| packages.first_file(folder, &candidates).pop())
}

fn library(packages: &Packages, name: &str) -> Option<String> {
    let folder = packages.names.folder("Cargo.toml", name)?;
    packages.first_file(folder, &["src/lib.rs"]).pop()
}
