//! The anchors of a page. They come from names, so a link keeps its meaning when files are added
//! and lines move.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Criterion, CriterionId, Doc, Model, Phase, PhaseId, Roadmap, stable_keys};

#[derive(Default)]
pub struct Anchors {
    /// By the roadmap's scope.
    roadmaps: FxHashMap<String, String>,
    phases: FxHashMap<PhaseId, String>,
    criteria: FxHashMap<CriterionId, String>,
    taken: FxHashSet<String>,
}

impl Anchors {
    pub fn new(model: &Model, roadmaps: &[Roadmap]) -> Self {
        let mut anchors = Self::default();
        let keys = stable_keys(model);
        for roadmap in roadmaps {
            let scope = &roadmap.document.written().scope;
            let anchor = anchors.take(&format!("roadmap-{scope}"));
            anchors.roadmaps.insert(scope.clone(), anchor);
            for phase in &roadmap.phases {
                let anchor = anchors.take(&format!("phase-{scope}-{}", phase.alias()));
                anchors.phases.insert(phase.index, anchor);
            }
            for criterion in &roadmap.criteria {
                let anchor = match criterion.id() {
                    Some(_) => anchors.take(&criterion.unique_label()),
                    None => anchors.take(&format!("c-{}", keys[&criterion.index])),
                };
                anchors.criteria.insert(criterion.index, anchor);
            }
        }
        anchors
    }

    /// An anchor for a name. It gets a number if another name was spelled the same way.
    pub fn take(&mut self, name: &str) -> String {
        let plain = name.replace(|c: char| !c.is_alphanumeric() && c != '.', "-");
        let mut anchor = plain.clone();
        let mut number = 1;
        while !self.taken.insert(anchor.clone()) {
            number += 1;
            anchor = format!("{plain}--{number}");
        }
        anchor
    }

    /// That of the roadmap which the document is part of. Each of these is `None` for what is not
    /// on the page.
    pub fn of_roadmap(&self, document: Doc) -> Option<String> {
        self.roadmaps.get(&document.written().scope).cloned()
    }

    pub fn of_phase(&self, phase: Phase) -> Option<String> {
        self.phases.get(&phase.index).cloned()
    }

    pub fn of_criterion(&self, criterion: Criterion) -> Option<String> {
        self.criteria.get(&criterion.index).cloned()
    }
}
