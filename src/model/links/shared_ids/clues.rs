//! The specs that a mention's surroundings point to: its file, its commit and its package.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::DocId;
use crate::model::links::owners::{group_names, prefix_of};
use crate::model::structure::Catalog;
use crate::repo::{Memo, Missing, ObjectId, Snapshot, Step, paths};
use crate::spec::{self, qualifier, qualifier::Qualifier};
use crate::text::pattern;

/// The files that make their folder a package.
const MANIFESTS: [&str; 9] = [
    "Cargo.toml",
    "build.gradle",
    "build.gradle.kts",
    "go.mod",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClueKind {
    Package,
    File,
    CommitMessage,
    /// The specs that the commit edited. This can rule a spec out, and never chooses one.
    CommitEdits,
}

#[derive(Clone)]
pub struct Clue {
    pub kind: ClueKind,
    pub specs: Vec<DocId>,
}

pub struct ClueReader<'a> {
    catalog: &'a Catalog,
    snapshot: &'a Snapshot,
    /// The documents that declare IDs, each with the prefixes of those.
    specs: Vec<(DocId, Vec<Option<&'a str>>)>,
    /// Those documents, by each folder that holds them.
    by_folder: FxHashMap<&'a str, Vec<DocId>>,
    /// By [`place_of_spec`].
    by_place: FxHashMap<&'a str, Vec<DocId>>,
    commits: Memo<ObjectId, Result<Arc<[Clue]>, Missing>>,
}

impl<'a> ClueReader<'a> {
    pub fn new(catalog: &'a Catalog, snapshot: &'a Snapshot) -> Self {
        let mut specs = Vec::new();
        let mut by_folder: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut by_place: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (doc, document) in catalog.documents.iter_enumerated() {
            let ids = document.criteria.iter().filter_map(|it| it.id.as_deref());
            let mut prefixes: Vec<_> = ids.map(prefix_of).collect();
            prefixes.dedup();
            if !prefixes.is_empty() {
                specs.push((doc, prefixes));
                for folder in paths::folders(&document.path) {
                    by_folder.entry(folder).or_default().push(doc);
                }
                let place = place_of_spec(&document.path);
                by_place.entry(place).or_default().push(doc);
            }
        }
        Self {
            catalog,
            snapshot,
            specs,
            by_folder,
            by_place,
            commits: Memo::default(),
        }
    }

    /// Leaves out the specs whose IDs are of another sort, and the clues that then say nothing.
    pub fn bearing_on(&self, id: &str, mut clues: Vec<Clue>) -> Vec<Clue> {
        let prefix = prefix_of(id);
        for clue in &mut clues {
            clue.specs.retain(|doc| {
                let place = self.specs.binary_search_by_key(doc, |(spec, _)| *spec);
                place.is_ok_and(|place| self.specs[place].1.contains(&prefix))
            });
        }
        clues.retain(|clue| !clue.specs.is_empty());
        clues
    }

    pub fn of_file(&self, path: &str, source: &str) -> Vec<Clue> {
        let cache = &self.snapshot.repo.cache;
        let qualifiers = cache.get(source, || Ok::<_, Missing>(qualifier::meant_in(source)));
        let mut clues = vec![self.named(ClueKind::File, &qualifiers.unwrap_or_default())];
        if let Some(package) = self.package_of(path) {
            let mut specs = self.by_folder.get(package).cloned().unwrap_or_default();
            specs.retain(|&doc| self.package_of(self.catalog.path(doc)) == Some(package));
            let kind = ClueKind::Package;
            clues.push(Clue { kind, specs });
        }
        clues
    }

    /// The root is no package here: its tests may be about any of them.
    fn package_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        let files = &self.snapshot.files;
        paths::folders(path).find(|folder| {
            let mut manifests = MANIFESTS.iter();
            !folder.is_empty() && manifests.any(|name| files.contains(&format!("{folder}/{name}")))
        })
    }

    pub fn of_commit(&self, commit: ObjectId) -> Result<Arc<[Clue]>, Missing> {
        self.commits.get(commit, || self.read_commit(commit))
    }

    fn read_commit(&self, id: ObjectId) -> Result<Arc<[Clue]>, Missing> {
        let history = self.snapshot.history().ok_or(Missing)?;
        let commit = history.commit(id)?;
        // The body often speaks of other specs in passing, so a subject that names one decides.
        let mut named = self.named(ClueKind::CommitMessage, &in_subject(&commit.subject));
        if named.specs.is_empty() {
            let message = history.whole_message(commit)?;
            named = self.named(ClueKind::CommitMessage, &qualifier::meant_in(&message));
        }
        let mut specs = Vec::new();
        for change in history.changes(Step { commit, parent: 0 })? {
            for place in paths::folders(&change.path).chain([change.path.as_str()]) {
                specs.extend(self.by_place.get(place).into_iter().flatten());
            }
        }
        specs.sort_unstable();
        specs.dedup();
        let kind = ClueKind::CommitEdits;
        Ok(Arc::new([named, Clue { kind, specs }]))
    }

    fn named(&self, kind: ClueKind, qualifiers: &[Qualifier]) -> Clue {
        let mut specs = Vec::new();
        if !qualifiers.is_empty() {
            let all = self.specs.iter().map(|(doc, _)| *doc);
            specs.extend(all.filter(|&doc| group_names(self.catalog, qualifiers, doc)));
        }
        Clue { kind, specs }
    }
}

/// A subject may also name a spec as its scope, as in `feat(085): retry`.
fn in_subject(subject: &str) -> Vec<Qualifier> {
    let mut qualifiers = qualifier::meant_in(subject);
    if let Some(scope) = pattern!(r"^[a-z]+\((0[0-9]{2,3})\)").captures(subject)
        && let Ok(number) = scope[1].parse()
    {
        qualifiers.push(Qualifier::Number(number));
    }
    qualifiers
}

/// A document with a stock name, such as `spec.md`, shares a folder with its plan and its tasks.
fn place_of_spec(path: &str) -> &str {
    let folder = paths::folder(path);
    if spec::is_stock_file_name(paths::name(path)) && !folder.is_empty() {
        folder
    } else {
        path
    }
}
