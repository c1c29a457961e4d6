//! What the configuration says of single phases and criteria: `phases:` and `waivers:`.

use rustc_hash::FxHashMap;

use super::Catalog;
use crate::config::{Config, PhaseSetting};
use crate::model::{CriterionId, LooseEnd, PhaseId};

pub struct Overrides {
    settings: FxHashMap<PhaseId, PhaseSetting>,
    /// Each waiver by its place in the configuration.
    waivers: FxHashMap<CriterionId, usize>,
}

impl Overrides {
    pub(super) fn resolve(
        catalog: &Catalog,
        config: &Config,
        loose_ends: &mut Vec<LooseEnd>,
    ) -> Self {
        let mut settings = FxHashMap::default();
        for (name, &setting) in &config.settings.phases {
            let phases = catalog.find_phases(name);
            if phases.is_empty() {
                loose_ends.push(LooseEnd::PhaseSetting(name.clone()));
            }
            for phase in phases {
                settings.insert(phase, setting);
            }
        }

        let today = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::now())
            .date();
        let mut waivers = FxHashMap::default();
        for (index, waiver) in config.settings.waivers.iter().enumerate() {
            let found = waived_by(catalog, &waiver.criterion);
            let is_in_force = waiver.until.is_none_or(|until| today <= until);
            if let [criterion] = found[..]
                && is_in_force
            {
                waivers.insert(criterion, index);
            } else {
                loose_ends.push(LooseEnd::Waiver {
                    index,
                    matches: found.len(),
                });
            }
        }
        Self { settings, waivers }
    }

    pub fn setting(&self, phase: PhaseId) -> Option<PhaseSetting> {
        self.settings.get(&phase).copied()
    }

    pub fn waiver(&self, criterion: CriterionId) -> Option<usize> {
        self.waivers.get(&criterion).copied()
    }
}

/// The criteria that a waiver's name may mean. One that counts wins over closed ones.
fn waived_by(catalog: &Catalog, name: &str) -> Vec<CriterionId> {
    let mut found = catalog.find_criteria(name);
    if found
        .iter()
        .any(|&criterion| !catalog.is_in_closed_document(criterion))
    {
        found.retain(|&criterion| !catalog.is_in_closed_document(criterion));
    }
    found
}
