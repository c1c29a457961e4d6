//! What a file imports, may define and uses, and which files its imports mean.
//!
//! These questions are asked of every file, so they are answered by text searches and not by a
//! parse. Each language has its own searches in a [`Modules`].

use std::collections::BTreeSet;
use std::sync::Arc;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Language;
use super::language::FileLayout;
use super::test_paths::is_test_code_path;
use crate::repo::{FileIndex, Memo, paths};
use crate::text::pattern;

/// A regular expression that is compiled when first used.
type Pattern = fn() -> &'static Regex;

/// Sorted paths. All who import a namespace share one list, which may hold every file.
pub type FileList = Arc<Vec<String>>;

/// How one language divides code into modules.
pub(super) struct Modules {
    /// Matches each comment and string. Only a string begins with something other than `/` or `#`.
    pub comments_and_strings: Pattern,
    /// Captures each name that may be a function, a type or a constant. The grammar confirms it.
    pub declarations: Pattern,
    pub imports: fn(&Stripped) -> Vec<Import>,
    /// The package that a file says it is in, and so sees without an import.
    pub namespace: fn(code: &str) -> Option<String>,
    /// The file that names a package, and a pattern that captures the name.
    pub manifest: Option<(&'static str, Pattern)>,
    /// What joins a module to one inside it, where an imported name may itself be a module.
    pub separator: Option<&'static str>,
    /// The files of a module that is no namespace, as the file `from` spells it.
    pub locate: fn(&Packages, from: &str, module: &str) -> Vec<String>,
    /// Where a module has many files: a key that all imports with the same list have in common.
    pub shared_as: Option<fn(from: &str, module: &str) -> String>,
    /// The files that are loaded with this one, though nothing names them.
    pub loaded_with: fn(&FileIndex, path: &str) -> Vec<String>,
}

impl Modules {
    /// For a language with C's comments, whose imports name namespaces.
    pub const USUAL: Self = Self {
        comments_and_strings: c_comments_and_strings,
        declarations: || pattern!(r"(?m-u)^(?:function +)?(\w+) *\(\)"),
        imports: |_| Vec::new(),
        namespace: |_| None,
        manifest: None,
        separator: None,
        locate: |_, _, _| Vec::new(),
        shared_as: None,
        loaded_with: |_, _| Vec::new(),
    };
}

/// The namespace that a statement captures. A file without one is in the unnamed namespace.
pub(super) fn namespace_in(code: &str, statement: &Regex) -> Option<String> {
    let found = statement.captures(code);
    Some(found.map_or(String::new(), |found| found[1].to_owned()))
}

/// One file's text, twice.
pub(super) struct Stripped {
    pub without_comments: String,
    /// With every string emptied too.
    pub code: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub module: String,
    pub binding: Binding,
}

/// What an import lets the file say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binding {
    /// The module, under this name.
    Module(String),
    /// One of the module's names.
    Name {
        name: String,
        alias: String,
    },
    /// All of its names, which others can then import from this file.
    Glob,
    /// All of its names, for this file alone.
    Package,
    Nothing,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub imports: Vec<Import>,
    /// Sorted. The file may define these names.
    pub declared: Vec<String>,
    pub namespace: Option<String>,
    /// Whether the whole file is tests, or their helpers.
    pub is_test_code: bool,
}

/// What imports are resolved against.
pub struct Packages<'a> {
    pub files: &'a FileIndex,
    pub names: &'a PackageNames,
    /// It must not have been used with other files.
    pub lists: &'a SharedLists,
}

pub type SharedLists = Memo<(Language, String), FileList>;

#[derive(Default)]
pub struct PackageNames {
    /// The folder of each package, by the file name of its manifest and its own name.
    folders: FxHashMap<(String, String), String>,
    namespaces: FxHashMap<String, FileList>,
}

impl Import {
    pub(super) fn new(module: &str, binding: Binding) -> Self {
        Self {
            module: module.to_owned(),
            binding,
        }
    }

    /// From `name`, or `name as alias`.
    pub(super) fn of_name(module: &str, written: &str) -> Self {
        let words: Vec<&str> = written.split_whitespace().collect();
        let named = |name: &str, alias: &str| Binding::Name {
            name: name.to_owned(),
            alias: alias.to_owned(),
        };
        let binding = match words[..] {
            ["*"] => Binding::Glob,
            [name] => named(name, name),
            [name, "as", alias] => named(name, alias),
            _ => Binding::Nothing,
        };
        Self::new(module, binding)
    }
}

impl PackageNames {
    pub fn is_manifest(path: &str) -> bool {
        name_pattern(path).is_some()
    }

    pub fn add_manifest(&mut self, path: &str, text: &str) {
        if let Some(pattern) = name_pattern(path)
            && let Some(found) = pattern.captures(text)
        {
            let key = package_key(paths::name(path), &found[1]);
            self.folders.insert(key, paths::folder(path).to_owned());
        }
    }

    /// Paths must be added in their order.
    pub fn add_to_namespace(&mut self, namespace: &str, path: &str) {
        let files = self.namespaces.entry(namespace.to_owned()).or_default();
        Arc::make_mut(files).push(path.to_owned());
    }

    pub(super) fn folder(&self, manifest: &str, name: &str) -> Option<&str> {
        let folder = self.folders.get(&package_key(manifest, name))?;
        Some(folder)
    }
}

/// Cargo's `my-crate` is imported as `my_crate`.
fn package_key(manifest: &str, name: &str) -> (String, String) {
    (manifest.to_owned(), name.replace('-', "_"))
}

fn name_pattern(path: &str) -> Option<&'static Regex> {
    for language in Language::ALL {
        if let Some((manifest, pattern)) = language.descriptor().modules.manifest
            && manifest == paths::name(path)
        {
            return Some(pattern());
        }
    }
    None
}

impl Packages<'_> {
    /// The first of these paths under `folder` that is a file, as a list of one or none.
    pub(super) fn first_file(&self, folder: &str, candidates: &[impl AsRef<str>]) -> Vec<String> {
        let mut paths = candidates
            .iter()
            .filter_map(|it| paths::join(folder, it.as_ref()));
        Vec::from_iter(paths.find(|path| self.files.contains(path)))
    }
}

impl Language {
    pub fn summarise(self, path: &str, source: &str) -> Summary {
        let modules = self.descriptor().modules;
        let stripped = self.strip(source);
        let declarations = (modules.declarations)().captures_iter(&stripped.code);
        let declared: BTreeSet<&str> = declarations.map(|it| first_group(&it)).collect();
        let holds_only_tests = self.descriptor().layout != FileLayout::TestsBelowCode
            && self.may_hold_tests(path, source);
        let namespace = (modules.namespace)(&stripped.code);
        let own = namespace.iter().map(|it| Import::new(it, Binding::Package));
        Summary {
            imports: own.chain((modules.imports)(&stripped)).collect(),
            declared: declared.into_iter().map(str::to_owned).collect(),
            namespace,
            is_test_code: holds_only_tests || is_test_code_path(path),
        }
    }

    /// A piece of source without its comments, and with its strings emptied.
    pub fn bare_code(self, source: &str) -> String {
        self.strip(source).code
    }

    fn strip(self, source: &str) -> Stripped {
        let mut without_comments = String::new();
        let mut code = String::new();
        let mut from = 0;
        for found in (self.descriptor().modules.comments_and_strings)().find_iter(source) {
            without_comments += &source[from..found.start()];
            code += &source[from..found.start()];
            if !found.as_str().starts_with(['/', '#']) {
                without_comments += found.as_str();
                code += "\"\"";
            }
            from = found.end();
        }
        Stripped {
            without_comments: without_comments + &source[from..],
            code: code + &source[from..],
        }
    }

    /// The files that an import in `from` means, and what it binds.
    pub fn resolve(self, packages: &Packages, from: &str, import: &Import) -> Resolved {
        let modules = self.descriptor().modules;
        if let Binding::Name { name, alias } = &import.binding
            && let Some(separator) = modules.separator
        {
            let mut inner = import.module.clone();
            if !inner.is_empty() && !inner.ends_with(separator) {
                inner += separator;
            }
            let files = self.locate(packages, from, &(inner + name));
            if !files.is_empty() {
                let binding = Binding::Module(alias.clone());
                return Resolved { files, binding };
            }
        }
        Resolved {
            files: self.locate(packages, from, &import.module),
            binding: import.binding.clone(),
        }
    }

    fn locate(self, packages: &Packages, from: &str, module: &str) -> FileList {
        let modules = self.descriptor().modules;
        // In a language with namespaces, even an empty file is in one.
        if let Some(files) = packages.names.namespaces.get(module)
            && (modules.namespace)("").is_some()
        {
            return Arc::clone(files);
        }
        let list = || {
            let mut files = (modules.locate)(packages, from, module);
            files.sort_unstable();
            Arc::new(files)
        };
        match modules.shared_as {
            Some(key) => packages.lists.get((self, key(from, module)), list),
            None => list(),
        }
    }

    pub fn loaded_with(self, files: &FileIndex, path: &str) -> Vec<String> {
        (self.descriptor().modules.loaded_with)(files, path)
    }
}

pub struct Resolved {
    /// Empty for a module from outside the repository.
    pub files: FileList,
    pub binding: Binding,
}

/// The text of the first group that took part in a match.
fn first_group<'t>(found: &Captures<'t>) -> &'t str {
    let group = found.iter().skip(1).flatten().next();
    group.map_or("", |group| group.as_str())
}

/// Comments and strings as C writes them, with backquoted and triple-quoted strings.
fn c_comments_and_strings() -> &'static Regex {
    pattern!(
        r#"(?x) //.* | /\*(?s:.*?)\*/ | """(?s:.*?)""" | `[^`]*`
        | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*'"#
    )
}

/// One name, as it stands in code.
#[derive(Debug, PartialEq)]
pub struct Usage<'c> {
    /// What stands before its dot or `::`. That is empty after a call, as in `open().close()`.
    pub qualifier: Option<&'c str>,
    pub name: &'c str,
    pub is_call: bool,
}

/// `code` must have no comments or strings. What it declares or assigns to is left out.
pub fn usages(code: &str) -> Vec<Usage<'_>> {
    let mut usages = Vec::new();
    for found in pattern!("[A-Za-z_][A-Za-z0-9_]*").find_iter(code) {
        let before = code[..found.start()].trim_end();
        let after = &code[found.end()..];
        let is_declared = matches!(last_name(before), "def" | "fn" | "function" | "class");
        if is_declared || pattern!(r"^( *:?=[^=>]|:[^:\n])").is_match(after) {
            continue;
        }
        usages.push(Usage {
            qualifier: qualifier(before),
            name: found.as_str(),
            is_call: after.starts_with('(') || after.starts_with("::<"),
        });
    }
    usages
}

fn qualifier(before: &str) -> Option<&str> {
    if before.ends_with("..") {
        return None;
    }
    let owner = before.strip_suffix('.').or(before.strip_suffix("::"))?;
    Some(last_name(owner.trim_end()))
}

fn last_name(code: &str) -> &str {
    let rest = code.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    &code[rest.len()..]
}
