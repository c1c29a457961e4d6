//! From a name in a criterion or a test to the one definition that it means.
//!
//! A wrong location is worse than none, so a name that could mean two definitions gives neither.

use super::modules::ModuleIndex;
use crate::code::imports::{Binding, Resolved, Usage, usages};
use crate::code::{Language, Shape, Test};
use crate::model::Model;
use crate::text::pattern;
use crate::track::content::only;

/// How many modules may pass a name on, as a package's `__init__.py` does.
const MOST_REEXPORTS: usize = 3;

#[derive(Clone, PartialEq, Eq)]
pub struct Definition {
    pub path: String,
    pub line: u32,
    /// Its enclosing types, then itself.
    pub names: Vec<String>,
    pub is_function: bool,
}

pub struct Finder<'m> {
    pub model: &'m Model,
    pub modules: &'m ModuleIndex,
}

impl Finder<'_> {
    /// What a piece of code in a criterion names, such as `retry_upload()` or `Client.upload`.
    pub fn named(&self, code: &str) -> Option<Definition> {
        let name =
            pattern!(r"^([A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*)(\(.*\))?$").captures(code)?;
        let parts: Vec<&str> = name[1]
            .split(['.', ':'])
            .filter(|it| !it.is_empty())
            .collect();
        // A plain word such as `status` is a field or a value as often as it is a function.
        let is_plain_word = parts.len() == 1 && !pattern!("_|[a-z0-9][A-Z]").is_match(parts[0]);
        if is_plain_word && name.get(2).is_none() {
            return None;
        }
        let (own, owners) = parts.split_last()?;
        let declarers = self.modules.declarers(own);
        if owners.is_empty() && declarers.len() > 1 {
            return None;
        }
        let mut found = self.in_files(declarers, own);
        if let Some(owner) = owners.last() {
            found.retain(|definition| is_member_of(definition, owner));
        }
        only(found)
    }

    /// The definitions that a test's own code uses, in the order of first use.
    pub fn used_by(&self, path: &str, test: &Test) -> Vec<Definition> {
        let (Some(language), Ok(text)) = (Language::of(path), self.model.snapshot.text(path))
        else {
            return Vec::new();
        };
        let code = language.bare_code(text.as_str().get(test.span.clone()).unwrap_or_default());
        let imports = self.modules.imports(&self.model.snapshot.files, path);
        let mut used = Vec::new();
        for usage in usages(&code) {
            if let Some(definition) = self.meaning(&usage, &imports)
                && !used.contains(&definition)
            {
                used.push(definition);
            }
        }
        used
    }

    fn meaning(&self, usage: &Usage, imports: &[Resolved]) -> Option<Definition> {
        let Some(qualifier) = usage.qualifier else {
            // A bare name that is not called is usually a local variable.
            let is_type = usage.name.starts_with(char::is_uppercase);
            return if usage.is_call || is_type {
                self.imported(usage.name, imports, 0)
            } else {
                None
            };
        };
        for import in imports {
            if matches!(&import.binding, Binding::Module(alias) if alias == qualifier)
                && let Some(definition) = self.exported(&import.files, usage.name, 0)
            {
                return Some(definition);
            }
        }
        if usage.is_call {
            self.method(qualifier, usage.name, imports)
        } else {
            None
        }
    }

    /// What a bare name means in a file with these imports.
    fn imported(&self, wanted: &str, imports: &[Resolved], depth: usize) -> Option<Definition> {
        for import in imports {
            if let Binding::Name { name, alias } = &import.binding
                && alias == wanted
            {
                return self.exported(&import.files, name, depth);
            }
        }
        for import in imports {
            let is_in_reach = match import.binding {
                Binding::Glob => true,
                Binding::Package => depth == 0,
                Binding::Module(_) | Binding::Name { .. } | Binding::Nothing => false,
            };
            if is_in_reach && let Some(definition) = self.exported(&import.files, wanted, depth) {
                return Some(definition);
            }
        }
        None
    }

    /// The top-level definition that a module offers under a name.
    fn exported(&self, files: &[String], name: &str, depth: usize) -> Option<Definition> {
        let declarers = self.modules.declarers(name);
        if declarers.is_empty() {
            return None;
        }
        // Every package may declare `New`, and a namespace may hold every file.
        let mut lists = [declarers, files];
        lists.sort_by_key(|list| list.len());
        let [few, many] = lists;
        let mut in_both = few.to_vec();
        in_both.retain(|path| many.binary_search(path).is_ok());
        in_both.dedup();
        let mut found = self.in_files(&in_both, name);
        found.retain(|definition| definition.names.len() == 1);
        if let ([], [file]) = (&found[..], files)
            && depth < MOST_REEXPORTS
        {
            let imports = self.modules.imports(&self.model.snapshot.files, file);
            return self.imported(name, &imports, depth + 1);
        }
        only(found)
    }

    /// The type of `client` in `client.upload()` is not known. So the call counts only if the test
    /// imports the one file that has such a method, or if the type itself is written.
    fn method(&self, qualifier: &str, name: &str, imports: &[Resolved]) -> Option<Definition> {
        if qualifier.starts_with(char::is_uppercase)
            && let Some(owner) = self.imported(qualifier, imports, 0)
        {
            let mut found = self.in_files(&[owner.path], name);
            found.retain(|definition| is_member_of(definition, qualifier));
            return only(found);
        }
        // One word, such as `append` or `Close`, is as likely a method of some library.
        let has_two_words = pattern!("[a-z0-9](_[a-z]|[A-Z])").is_match(name);
        let is_module = |import: &Resolved| import.binding == Binding::Module(qualifier.to_owned());
        let [path] = self.modules.declarers(name) else {
            return None;
        };
        let has_file = |import: &Resolved| import.files.binary_search(path).is_ok();
        if !has_two_words || imports.iter().any(is_module) || !imports.iter().any(has_file) {
            return None;
        }
        let mut found = self.in_files(std::slice::from_ref(path), name);
        found.retain(|definition| definition.names.len() > 1);
        only(found)
    }

    /// The definitions of a name in some files, without tests and the helpers beside them.
    fn in_files(&self, paths: &[String], name: &str) -> Vec<Definition> {
        let mut found = Vec::new();
        for path in paths {
            let outline = self.model.code.suite.outline(path);
            for symbol in outline.symbols_called(name) {
                if !outline.is_test_code(symbol) {
                    found.push(Definition {
                        path: path.clone(),
                        line: symbol.line,
                        names: symbol.names.clone(),
                        is_function: matches!(symbol.shape, Shape::Function | Shape::Stub),
                    });
                }
            }
        }
        // A type and its `impl` blocks, or a function and its overloads, are one definition.
        found.dedup_by(|later, first| later.path == first.path && later.names == first.names);
        found
    }
}

/// Whether `owner` is a definition's type, or its module if it has no type.
fn is_member_of(definition: &Definition, owner: &str) -> bool {
    match &definition.names[..] {
        [.., outer, _] => outer == owner,
        _ => definition.path.split(['/', '.']).any(|part| part == owner),
    }
}
