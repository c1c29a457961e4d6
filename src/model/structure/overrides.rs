//! What the configuration says of single phases and criteria: `phases:` and `waivers:`.

use rustc_hash::FxHashMap;

use super::Catalog;
use crate::config::{Config, PhaseSetting};
use crate::model::{CriterionId, PhaseId, Problem};
use crate::text::pattern;

pub struct Overrides {
    settings: FxHashMap<PhaseId, PhaseSetting>,
    /// Each waiver by its place in the configuration.
    waivers: FxHashMap<CriterionId, usize>,
}

impl Overrides {
    pub(super) fn resolve(catalog: &Catalog, config: &Config, problems: &mut Vec<Problem>) -> Self {
        let mut settings = FxHashMap::default();
        for (name, &setting) in &config.settings.phases {
            let phases = catalog.find_phases(name);
            if phases.is_empty() {
                problems.push(Problem::PhaseSetting(name.clone()));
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
            let is_in_force = waiver.until.is_none_or(|until| today <= until);
            for name in waiver.criterion.names() {
                let matches = match all_waived_by(catalog, name) {
                    Ok(criteria) if is_in_force => {
                        waivers.extend(criteria.into_iter().map(|criterion| (criterion, index)));
                        continue;
                    }
                    Ok(_) => 1,
                    Err(matches) => matches,
                };
                let name = name.clone();
                problems.push(Problem::Waiver {
                    index,
                    name,
                    matches,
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

/// The criteria that a name or a range stands for. If one of its IDs does not mean exactly one
/// criterion, the error is the number that it does mean.
fn all_waived_by(catalog: &Catalog, name: &str) -> Result<Vec<CriterionId>, usize> {
    match waived_by(catalog, name)[..] {
        [] => {}
        [only] => return Ok(vec![only]),
        ref several => return Err(several.len()),
    }
    let (document, ids) = name.split_once('#').unwrap_or(("", name));
    let mentions = catalog.grammar().mentions(ids, 0..ids.len());
    let separator = pattern!(r"^[\s,]*(and\s+)?$");
    let mut criteria = Vec::new();
    let mut end = 0;
    for mention in mentions.found {
        // The IDs of one range share their start, so there may be nothing between two of them.
        if !separator.is_match(ids.get(end..mention.span.start).unwrap_or_default()) {
            return Err(0);
        }
        end = end.max(mention.span.end);
        match waived_by(catalog, &format!("{document}#{}", mention.id))[..] {
            [only] => criteria.push(only),
            [] if mention.is_implied => {}
            ref others => return Err(others.len()),
        }
    }
    if criteria.is_empty() || end < ids.trim_end().len() {
        return Err(0);
    }
    Ok(criteria)
}

/// The criteria that a waiver's name may mean. One that counts wins over closed ones.
fn waived_by(catalog: &Catalog, name: &str) -> Vec<CriterionId> {
    let mut found = catalog.find_criteria(name);
    catalog.prefer_live(&mut found);
    found
}
