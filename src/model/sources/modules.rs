//! Which files import which, and which may define a name.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Language;
use crate::code::imports::{FileList, PackageNames, Packages, Resolved, SharedLists, Summary};
use crate::config::{Config, Role};
use crate::repo::{FileIndex, Memo, Snapshot};
use crate::text::Text;

pub struct ModuleIndex {
    summaries: FxHashMap<String, Summary>,
    packages: PackageNames,
    lists: SharedLists,
    /// For each name, the files outside test code that may define it, sorted.
    declarers: FxHashMap<String, Vec<String>>,
    imports: Memo<String, Arc<Vec<Resolved>>>,
}

impl ModuleIndex {
    pub fn build(snapshot: &Snapshot, config: &Config) -> Self {
        let all = snapshot.files.all().par_iter();
        let sources = all.filter(|path| config.scope.role(path) == Role::Source);
        let summaries: Vec<(String, Summary)> = sources
            .filter_map(|path| Some((path.clone(), summarise(snapshot, path)?)))
            .collect();

        let mut packages = PackageNames::default();
        for path in snapshot.files.all() {
            if PackageNames::is_manifest(path)
                && let Ok(text) = snapshot.load(path)
            {
                packages.add_manifest(path, text.as_str());
            }
        }
        let mut declarers: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for (path, summary) in &summaries {
            if let Some(namespace) = &summary.namespace {
                packages.add_to_namespace(namespace, path);
            }
            if !summary.is_test_code {
                for name in &summary.declared {
                    declarers
                        .entry(name.clone())
                        .or_default()
                        .push(path.clone());
                }
            }
        }
        Self {
            summaries: summaries.into_iter().collect(),
            packages,
            lists: SharedLists::default(),
            declarers,
            imports: Memo::default(),
        }
    }

    pub fn declarers(&self, name: &str) -> &[String] {
        self.declarers.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether a file is in a language that is read, and is neither tests nor their helpers.
    pub fn is_product_code(&self, path: &str) -> bool {
        self.summaries.get(path).is_some_and(|it| !it.is_test_code)
    }

    pub fn is_test_code(&self, path: &str) -> bool {
        self.summaries.get(path).is_some_and(|it| it.is_test_code)
    }

    /// What each of a file's imports means.
    pub fn imports(&self, files: &FileIndex, path: &str) -> Arc<Vec<Resolved>> {
        let resolve = || Arc::new(self.resolve(&self.among(files), path));
        self.imports.get(path.to_owned(), resolve)
    }

    /// `files` are those of the snapshot.
    fn among<'a>(&'a self, files: &'a FileIndex) -> Packages<'a> {
        Packages {
            files,
            names: &self.packages,
            lists: &self.lists,
        }
    }

    fn resolve(&self, packages: &Packages, path: &str) -> Vec<Resolved> {
        let (Some(language), Some(summary)) = (Language::of(path), self.summaries.get(path)) else {
            return Vec::new();
        };
        let imports = summary.imports.iter();
        imports
            .map(|import| language.resolve(packages, path, import))
            .collect()
    }

    /// The files that load one of `changed`, directly or through others.
    ///
    /// A deleted file is put back for this, since the imports of it are still written.
    pub fn importers(&self, files: &FileIndex, changed: &[String]) -> FxHashSet<String> {
        let files = FileIndex::new([files.all(), changed].concat());
        let packages = Packages {
            lists: &SharedLists::default(),
            ..self.among(&files)
        };
        let paths: Vec<&String> = self.summaries.keys().collect();
        let loaded: Vec<Vec<FileList>> = paths
            .par_iter()
            .map(|path| self.loaded_among(&packages, path))
            .collect();
        // A list that many files share is gone through once, and is known by its address.
        let mut loaders: FxHashMap<_, Vec<&str>> = FxHashMap::default();
        let mut lists_with: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for (path, lists) in paths.iter().zip(&loaded) {
            for list in lists {
                let of_list = loaders.entry(Arc::as_ptr(list)).or_default();
                if of_list.is_empty() {
                    for target in list.iter() {
                        lists_with
                            .entry(target)
                            .or_default()
                            .push(Arc::as_ptr(list));
                    }
                }
                of_list.push(path);
            }
        }

        let mut reached = FxHashSet::default();
        let mut queue: VecDeque<&str> = changed.iter().map(String::as_str).collect();
        while let Some(path) = queue.pop_front() {
            let lists = lists_with.get(path).into_iter().flatten();
            for importer in lists.filter_map(|list| loaders.remove(list)).flatten() {
                if reached.insert(importer.to_owned()) {
                    queue.push_back(importer);
                }
            }
        }
        reached
    }

    pub fn loads(&self, files: &FileIndex, path: &str) -> Vec<FileList> {
        self.loaded_among(&self.among(files), path)
    }

    fn loaded_among(&self, packages: &Packages, path: &str) -> Vec<FileList> {
        let mut loaded = Vec::new();
        if let Some(language) = Language::of(path) {
            let mut companions = language.loaded_with(packages.files, path);
            companions.sort_unstable();
            loaded.push(Arc::new(companions));
        }
        for import in self.resolve(packages, path) {
            loaded.push(import.files);
        }
        loaded
    }
}

fn summarise(snapshot: &Snapshot, path: &str) -> Option<Summary> {
    let language = Language::of(path)?;
    let summary = snapshot.derive(path, "summary", |bytes| {
        let text = Text::from_bytes(bytes).unwrap_or_default();
        language.summarise(path, text.as_str())
    });
    summary.ok()
}
