//! Resolves the names under `Depends on` to phases.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::Catalog;
use crate::model::{LooseEnd, PhaseId};
use crate::spec::Target;

pub struct Dependencies(IndexVec<PhaseId, Needs>);

/// What one phase depends on.
#[derive(Default)]
pub struct Needs {
    pub phases: Vec<PhaseId>,
    pub gates: Vec<String>,
}

/// A name that means no phase or gate.
struct Unknown<'c>(&'c str);

/// Finds a phase by what another phase may call it.
struct Directory<'c> {
    catalog: &'c Catalog,
    /// Keyed by scope, and by alias in capitals.
    by_alias: FxHashMap<(&'c str, String), PhaseId>,
    by_number: FxHashMap<(&'c str, String), PhaseId>,
    producers: FxHashMap<&'c str, Vec<PhaseId>>,
}

impl Dependencies {
    pub(super) fn resolve(catalog: &Catalog, loose_ends: &mut Vec<LooseEnd>) -> Self {
        let directory = Directory::new(catalog);
        let mut all = IndexVec::new();
        for phase in catalog.phases.indices() {
            let mut needs = Needs::default();
            for dependency in &catalog.heading(phase).dependencies {
                if let Target::Gate(gate) = &dependency.target {
                    needs.gates.push(gate.clone());
                }
                match directory.resolve(phase, &dependency.target) {
                    Ok(found) => needs.add(found),
                    Err(Unknown(name)) => loose_ends.push(LooseEnd::UnknownDependency {
                        phase,
                        name: name.to_owned(),
                        span: dependency.span.clone(),
                    }),
                }
            }
            all.push(needs);
        }
        Self(all)
    }

    pub fn of(&self, phase: PhaseId) -> &Needs {
        &self.0[phase]
    }
}

impl Needs {
    fn add(&mut self, phases: Vec<PhaseId>) {
        for phase in phases {
            if !self.phases.contains(&phase) {
                self.phases.push(phase);
            }
        }
    }
}

/// `02a` and `2A` are one number.
fn plain_number(number: &str) -> String {
    number.trim_start_matches('0').to_uppercase()
}

impl<'c> Directory<'c> {
    fn new(catalog: &'c Catalog) -> Self {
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
            for gate in &heading.produces {
                producers.entry(&gate.name).or_default().push(phase);
            }
        }
        Self {
            catalog,
            by_alias,
            by_number,
            producers,
        }
    }

    fn resolve(&self, from: PhaseId, target: &'c Target) -> Result<Vec<PhaseId>, Unknown<'c>> {
        let scope = self.catalog.documents[self.catalog.phases[from].doc]
            .scope
            .as_str();
        let with_alias = |alias: &str| self.by_alias.get(&(scope, alias.to_uppercase())).copied();
        let with_number = |number| self.by_number.get(&(scope, plain_number(number))).copied();
        match target {
            Target::Alias(name) => {
                let found = with_alias(name).or_else(|| with_number(name.trim_start_matches('P')));
                Ok(vec![found.ok_or(Unknown(name))?])
            }
            Target::Number(number) => Ok(vec![with_number(number).ok_or(Unknown(number))?]),
            // An ordinary word counts only if it happens to be another phase's alias.
            Target::Word(word) => match with_alias(word) {
                Some(found) if found != from => Ok(vec![found]),
                _ => Ok(Vec::new()),
            },
            Target::Gate(gate) => self.producers_of(gate, from),
            Target::PullRequest(_) => Ok(Vec::new()),
        }
    }

    /// A gate that the document knows is its own. Any other must have exactly one producer.
    fn producers_of(&self, gate: &'c str, from: PhaseId) -> Result<Vec<PhaseId>, Unknown<'c>> {
        let doc = self.catalog.phases[from].doc;
        let all = self.producers.get(gate).cloned().unwrap_or_default();
        let mut own = all.clone();
        own.retain(|&producer| self.catalog.phases[producer].doc == doc);
        let is_declared = self.catalog.documents[doc]
            .gates
            .iter()
            .any(|each| each.name == gate);
        if is_declared || !own.is_empty() {
            Ok(own)
        } else if all.len() == 1 {
            Ok(all)
        } else {
            Err(Unknown(gate))
        }
    }
}
