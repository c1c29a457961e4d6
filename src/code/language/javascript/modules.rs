//! `import`, `export … from` and `require`.

use crate::code::imports::{Binding, Import, Modules, Packages, Stripped, c_comments_and_strings};
use crate::repo::paths;
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: c_comments_and_strings,
    declarations: || {
        pattern!(
            r"(?mx-u) \b(?:function\*?|class|interface|enum)\ +(\w+)
            | ^(?:export\ +)? (?:const|let|var|type)\ +(\w+)
            | ^[\ \t]+ (?:(?:public|private|protected|static|async)\ +)* (\w+)
              \((?:[\w\ ,:?]*\)\ *[:{]|$)"
        )
    },
    imports,
    namespace: |_| None,
    manifest: Some(("package.json", || pattern!(r#""name"\s*:\s*"([^"]+)""#))),
    separator: None,
    locate,
    loaded_with: |_, _| Vec::new(),
};

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

fn imports(file: &Stripped) -> Vec<Import> {
    let statement = pattern!(
        r#"(?x) (?: (?:import|export)\s+ ([A-Za-z0-9_$\s,{}*]+?) \s*from\s*
          | (?:const|let|var)\s+ ([A-Za-z0-9_$\s,{}:]+?) \s*=\s* (?:require|await\s+import)\(\s*
          | (?:require|import)\s*\(?\s* )
        ["'] ([^"'\n]+) ["']"#
    );
    let mut imports = Vec::new();
    for found in statement.captures_iter(&file.without_comments) {
        let module = &found[3];
        imports.push(Import::new(module, Binding::Nothing));
        if let Some(clause) = found.get(1).or(found.get(2)) {
            read_clause(module, clause.as_str(), &mut imports);
        }
    }
    imports
}

/// Reads what stands between `import` and `from`, such as `main, { a, b as c }`.
fn read_clause(module: &str, clause: &str, imports: &mut Vec<Import>) {
    let (outside, inside) = clause.split_once('{').unwrap_or((clause, ""));
    for item in inside.split([',', '}']) {
        let item = item.trim().trim_start_matches("type ").replace(':', " as ");
        if !item.is_empty() {
            imports.push(Import::of_name(module, &item));
        }
    }
    for item in outside.split(',') {
        let words: Vec<&str> = item.split_whitespace().collect();
        match words[..] {
            ["*"] => imports.push(Import::new(module, Binding::Glob)),
            ["*", "as", alias] => {
                imports.push(Import::new(module, Binding::Module(alias.to_owned())));
            }
            // A default export is either an object of functions, or goes by its own name.
            [name] => {
                imports.push(Import::new(module, Binding::Module(name.to_owned())));
                imports.push(Import::of_name(module, name));
            }
            _ => {}
        }
    }
}

fn locate(packages: &Packages, from: &str, module: &str) -> Vec<String> {
    if module.starts_with('.') {
        return packages.first_file(paths::folder(from), &spellings(module));
    }
    // By convention, these stand for the project's `src` folder or its root.
    if let Some(rest) = module.strip_prefix("@/").or(module.strip_prefix("~/")) {
        for folder in paths::folders(from) {
            let found = in_project(packages, folder, rest);
            if !found.is_empty() {
                return found;
            }
        }
    }
    for name in std::iter::once(module).chain(paths::folders(module)) {
        if let Some(folder) = packages.names.folder("package.json", name) {
            return in_project(packages, folder, &format!(".{}", &module[name.len()..]));
        }
    }
    Vec::new()
}

fn in_project(packages: &Packages, folder: &str, module: &str) -> Vec<String> {
    let candidates = [spellings(&format!("src/{module}")), spellings(module)].concat();
    packages.first_file(folder, &candidates)
}

/// TypeScript imports `a.ts` as `./a.js`.
fn spellings(module: &str) -> Vec<String> {
    let stem = pattern!(r"\.[cm]?jsx?$").replace(module, "");
    let mut spellings = vec![module.to_owned()];
    spellings.extend(EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    spellings.extend(EXTENSIONS.map(|extension| format!("{module}/index.{extension}")));
    spellings
}
