//! The first stage: what the documents and the configuration say. It parses no source file.

mod catalog;
mod dependencies;
mod documents;
mod overrides;
mod plans;

use index_vec::IndexVec;

use super::{CriterionId, PhaseId, Problem, Request};
use crate::config::{Config, PhaseSetting};
use crate::repo::Snapshot;
use crate::spec::{self, Claim};

pub use catalog::Catalog;
pub use dependencies::Blocker;
pub use documents::read_documents;
pub use plans::Answer;

use dependencies::{Blockers, Needs};
use overrides::Overrides;
use plans::Plans;

pub struct Structure {
    pub catalog: Catalog,
    pub overrides: Overrides,
    pub plans: Plans,
    pub needs: IndexVec<PhaseId, Needs>,
    pub blockers: Blockers,
    pub problems: Vec<Problem>,
}

impl Structure {
    pub fn read(snapshot: &Snapshot, config: &Config, request: &Request) -> Self {
        let (mut documents, mut problems) = read_documents(snapshot, config, request);
        let closed = super::lifecycle::closing_reasons(&documents, snapshot, config);
        spec::merge_repeats(&mut documents, |index| closed[index].is_some());
        let catalog = Catalog::new(documents, closed);
        let overrides = Overrides::resolve(&catalog, config, &mut problems);
        let plans = Plans::attach(&catalog, &mut problems);
        let needs = dependencies::resolve(&catalog, &snapshot.files, &mut problems);
        let blockers = Blockers::find(&catalog, snapshot);
        Self {
            catalog,
            overrides,
            plans,
            needs,
            blockers,
            problems,
        }
    }

    fn setting_for(&self, criterion: CriterionId) -> Option<PhaseSetting> {
        self.overrides
            .setting(self.catalog.criteria[criterion].phase?)
    }

    /// Whether a criterion is ticked, or is in a phase that the configuration calls done.
    pub fn is_done(&self, criterion: CriterionId) -> bool {
        match self.catalog.written(criterion).claim {
            Claim::Done => true,
            Claim::Dropped => false,
            Claim::Open | Claim::Started | Claim::None | Claim::Unknown => {
                self.setting_for(criterion) == Some(PhaseSetting::Done)
            }
        }
    }

    /// Whether the configuration, a status or a mark on a criterion tells how far a phase has come.
    pub fn is_stated(&self, phase: PhaseId) -> bool {
        let catalog = &self.catalog;
        let heading = catalog.heading(phase);
        let mut criteria = catalog.phases[phase].criteria.iter();
        self.overrides.setting(phase) == Some(PhaseSetting::Done)
            || heading.status.is_some()
            || heading.is_ticked
            || criteria
                .any(|&it| !matches!(catalog.written(it).claim, Claim::None | Claim::Dropped))
    }

    /// Whether a phase is finished. `has_test` is asked only of criteria that claim nothing.
    pub fn is_phase_done(&self, phase: PhaseId, has_test: impl Fn(CriterionId) -> bool) -> bool {
        if self.overrides.setting(phase) == Some(PhaseSetting::Done) {
            return true;
        }
        let catalog = &self.catalog;
        if let Some(status) = catalog.heading(phase).status {
            return matches!(status, Claim::Done | Claim::Dropped);
        }
        let tasks = catalog.heading(phase).tasks;
        if tasks.total() > 0 && !self.is_stated(phase) {
            return tasks.are_all_ticked();
        }
        let criteria = &catalog.phases[phase].criteria;
        if criteria.is_empty() {
            return catalog.heading(phase).is_ticked;
        }
        criteria
            .iter()
            .all(|&criterion| match catalog.written(criterion).claim {
                Claim::Done | Claim::Dropped => true,
                Claim::Open | Claim::Started | Claim::Unknown => false,
                // With no box to tick, a criterion is finished once it has a test.
                Claim::None => has_test(criterion),
            })
    }

    /// Nobody will tick the rest of a closed document, so its phases hold up no other's.
    pub fn may_hold_up(&self, needed: PhaseId, phase: PhaseId) -> bool {
        let doc = self.catalog.phases[needed].doc;
        doc == self.catalog.phases[phase].doc || !self.catalog.is_closed(doc)
    }

    pub fn is_external(&self, criterion: CriterionId) -> bool {
        self.setting_for(criterion) == Some(PhaseSetting::External)
    }
}
