//! What phases wait for: the phases that `Depends on` names, and pull requests.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::Catalog;
use crate::model::lookup::prefer;
use crate::model::{CriterionId, DocId, PhaseId, Problem};
use crate::repo::{FileIndex, Snapshot, paths};
use crate::spec::{DocName, External, Target};

/// What one phase depends on.
#[derive(Default)]
pub struct Needs {
    pub phases: Vec<PhaseId>,
    pub gates: Vec<String>,
    /// The names that were not found, if those hold it up.
    pub unknown: Vec<String>,
}

/// A name that means no phase or gate.
struct Unknown(String);

/// Finds a phase by what another phase may call it.
struct Directory<'c> {
    catalog: &'c Catalog,
    files: &'c FileIndex,
    /// Keyed by scope, and by alias in capitals.
    by_alias: FxHashMap<(&'c str, String), PhaseId>,
    by_number: FxHashMap<(&'c str, String), PhaseId>,
    by_scope: FxHashMap<&'c str, Vec<PhaseId>>,
    producers: FxHashMap<&'c str, Vec<PhaseId>>,
}

pub(super) fn resolve(
    catalog: &Catalog,
    files: &FileIndex,
    problems: &mut Vec<Problem>,
) -> IndexVec<PhaseId, Needs> {
    let directory = Directory::new(catalog, files);
    let mut all = IndexVec::new();
    for phase in catalog.phases.indices() {
        let mut needs = Needs::default();
        for dependency in &catalog.heading(phase).dependencies {
            if let Target::Gate(gate) = &dependency.target {
                needs.gates.push(gate.clone());
            }
            match directory.resolve(phase, &dependency.target) {
                Ok(mut found) => {
                    found.retain(|it| !needs.phases.contains(it));
                    found.dedup();
                    needs.phases.extend(found);
                }
                Err(Unknown(name)) => {
                    if catalog.heading(phase).waits_for_unknown {
                        needs.unknown.push(name.clone());
                    }
                    let span = dependency.span.clone();
                    problems.push(Problem::UnknownDependency { phase, name, span });
                }
            }
        }
        all.push(needs);
    }
    all
}

/// `02a` and `2A` are one number.
fn plain_number(number: &str) -> String {
    number.trim_start_matches('0').to_uppercase()
}

impl<'c> Directory<'c> {
    fn new(catalog: &'c Catalog, files: &'c FileIndex) -> Self {
        let mut by_scope: FxHashMap<&str, Vec<PhaseId>> = FxHashMap::default();
        let mut by_alias = FxHashMap::default();
        let mut by_number = FxHashMap::default();
        let mut producers: FxHashMap<&str, Vec<PhaseId>> = FxHashMap::default();
        for (phase, entry) in catalog.phases.iter_enumerated() {
            let scope = catalog.documents[entry.doc].scope.as_str();
            let heading = catalog.heading(phase);
            by_alias
                .entry((scope, heading.alias.to_uppercase()))
                .or_insert(phase);
            by_number
                .entry((scope, plain_number(&heading.number)))
                .or_insert(phase);
            by_scope.entry(scope).or_default().push(phase);
            for gate in &heading.produces {
                producers.entry(&gate.name).or_default().push(phase);
            }
        }
        Self {
            catalog,
            files,
            by_alias,
            by_number,
            by_scope,
            producers,
        }
    }

    fn resolve(&self, from: PhaseId, target: &Target) -> Result<Vec<PhaseId>, Unknown> {
        let scope = &self.catalog.documents[self.catalog.phases[from].doc].scope;
        let found = self.find_in(scope, target);
        let one =
            |found: Option<PhaseId>, name: &String| Ok(vec![found.ok_or(Unknown(name.clone()))?]);
        match target {
            Target::Alias(name) => one(found.or_else(|| self.only_namesake(name)), name),
            Target::Number(number) => one(found, number),
            // An ordinary word counts only if it happens to be another phase's alias.
            Target::Word(_) => Ok(Vec::from_iter(found.filter(|&it| it != from))),
            Target::Gate(gate) => self.producers_of(gate, from),
            Target::PullRequest(_) => Ok(Vec::new()),
            Target::External(external) => self.resolve_external(from, external),
        }
    }

    fn find_in(&self, scope: &'c str, target: &Target) -> Option<PhaseId> {
        let with_alias = |alias: &str| self.by_alias.get(&(scope, alias.to_uppercase())).copied();
        let with_number = |number| self.by_number.get(&(scope, plain_number(number))).copied();
        match target {
            Target::Alias(name) => {
                with_alias(name).or_else(|| with_number(name.trim_start_matches('P')))
            }
            Target::Number(number) => with_number(number),
            Target::Word(word) => with_alias(word),
            Target::Gate(_) | Target::PullRequest(_) | Target::External(_) => None,
        }
    }

    /// The one phase of any document that has an alias. A closed document gives way to an open one.
    fn only_namesake(&self, alias: &str) -> Option<PhaseId> {
        let catalog = self.catalog;
        let mut found = catalog.with_alias(alias).to_vec();
        prefer(&mut found, |&it| !catalog.is_closed(catalog.phases[it].doc));
        (found.len() == 1).then(|| found[0])
    }

    fn resolve_external(
        &self,
        from: PhaseId,
        external: &External,
    ) -> Result<Vec<PhaseId>, Unknown> {
        let unknown = || Unknown(external.written.clone());
        let named = self.documents_named(self.catalog.phases[from].doc, &external.document);
        let scope = match named[..] {
            [doc] => self.catalog.documents[doc].scope.as_str(),
            _ => "",
        };
        let is_sure = !matches!(external.phase.as_deref(), None | Some(Target::Word(_)));
        let Some(phases) = self.by_scope.get(scope) else {
            return match (&external.document, &external.phase) {
                // A phase's name often links to its plan.
                (DocName::Link(_), Some(phase)) => self.resolve(from, phase),
                // "v2" alone may be the version of anything.
                (DocName::Version(_), _) if !is_sure => Ok(Vec::new()),
                // A design note is something to read, and nothing to wait for.
                _ if named.len() == 1 && !is_sure => Ok(Vec::new()),
                _ => Err(unknown()),
            };
        };
        for target in [&external.phase, &external.anchor].into_iter().flatten() {
            if let Some(found) = self.find_in(scope, target) {
                return Ok(vec![found]);
            }
        }
        if is_sure || external.anchor.is_some() {
            return Err(unknown());
        }
        // It waits for the whole document, unless that is its own.
        let mut whole = phases.clone();
        whole.retain(|&phase| self.catalog.phases[phase].doc == named[0]);
        if whole.contains(&from) {
            whole.clear();
        }
        Ok(whole)
    }

    /// A path is tried from the document's folder, from the root, and then as the end of a path.
    fn documents_named(&self, from: DocId, name: &DocName) -> Vec<DocId> {
        let folder = paths::folder(self.catalog.path(from));
        let found = match name {
            DocName::Path(path) | DocName::Link(path) => match paths::join(folder, path) {
                Some(beside) if self.files.contains(&beside) => {
                    return Vec::from_iter(self.catalog.document_at(&beside));
                }
                _ => self.files.matching(path.trim_start_matches('/')),
            },
            DocName::Version(version) => {
                let mut beside = self.files.directly_in(folder);
                beside.retain(|path| {
                    let last_word = paths::stem(path).rsplit(['-', '_', '.']).next();
                    last_word == Some(version)
                });
                beside
            }
        };
        let documents = found.into_iter().map(|path| self.catalog.document_at(path));
        documents.flatten().collect()
    }

    /// A gate that the document knows is its own. Any other must have exactly one producer.
    fn producers_of(&self, gate: &str, from: PhaseId) -> Result<Vec<PhaseId>, Unknown> {
        let doc = self.catalog.phases[from].doc;
        let all = self.producers.get(gate).cloned().unwrap_or_default();
        let mut own = all.clone();
        own.retain(|&producer| self.catalog.phases[producer].doc == doc);
        let mut declared = self.catalog.documents[doc].gates.iter();
        if declared.any(|it| it.name == gate) || !own.is_empty() {
            Ok(own)
        } else if all.len() == 1 {
            Ok(all)
        } else {
            Err(Unknown(gate.to_owned()))
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Blocker {
    pub pull_request: u32,
    pub merged: bool,
}

pub struct Blockers {
    /// With those of its criteria.
    pub phases: IndexVec<PhaseId, Vec<Blocker>>,
    pub criteria: IndexVec<CriterionId, Vec<Blocker>>,
}

impl Blockers {
    pub(super) fn find(catalog: &Catalog, snapshot: &Snapshot) -> Self {
        let phases = catalog.phases.indices();
        let by_phase: Vec<_> = phases.map(|phase| awaited_by(catalog, phase)).collect();
        let criteria = catalog.criteria.indices();
        let by_criterion = criteria.map(|it| &catalog.written(it).blockers);
        let mut awaited: BTreeSet<u32> = by_phase.iter().flatten().copied().collect();
        awaited.extend(by_criterion.clone().flatten());
        let landed = landed(snapshot, &awaited);
        let blocker = |&pull_request: &u32| Blocker {
            pull_request,
            merged: landed.contains(&pull_request),
        };
        Self {
            phases: by_phase
                .iter()
                .map(|it| it.iter().map(blocker).collect())
                .collect(),
            criteria: by_criterion
                .map(|it| it.iter().map(blocker).collect())
                .collect(),
        }
    }
}

fn awaited_by(catalog: &Catalog, phase: PhaseId) -> BTreeSet<u32> {
    let mut numbers = BTreeSet::new();
    for dependency in &catalog.heading(phase).dependencies {
        if let Target::PullRequest(number) = dependency.target {
            numbers.insert(number);
        }
    }
    for &criterion in &catalog.phases[phase].criteria {
        numbers.extend(&catalog.written(criterion).blockers);
    }
    numbers
}

/// A pull request has landed once its merge or squash commit is in the history, until it is reverted.
fn landed(snapshot: &Snapshot, awaited: &BTreeSet<u32>) -> BTreeSet<u32> {
    match (snapshot.history(), snapshot.tip()) {
        (Some(history), Some(tip)) => history.landed_pull_requests(tip, awaited),
        _ => BTreeSet::new(),
    }
}
