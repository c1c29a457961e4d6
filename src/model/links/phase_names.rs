//! Mentions of a whole story or task, such as `describe "US-004: …"`.
//!
//! Such a name says whose `AC-1` is meant near it. Where the dialect allows, it also links each of
//! the phase's criteria.

use rustc_hash::FxHashSet;

use super::owners::{Owner, group_names, prefix_of};
use crate::code::{CodeMention, Site, Test};
use crate::model::lookup::prefer;
use crate::model::structure::Catalog;
use crate::model::{CriterionId, PhaseId};
use crate::spec::ids;

/// The phases that one source file names.
pub struct PhaseNames<'a> {
    catalog: &'a Catalog,
    pub named: Vec<NamedPhase<'a>>,
    /// Where the file's first mention of anything begins.
    first_mention: Option<usize>,
}

pub struct NamedPhase<'a> {
    pub found: &'a CodeMention,
    /// More than one if several documents have the alias, and nothing tells them apart.
    pub phases: Vec<PhaseId>,
}

impl<'a> PhaseNames<'a> {
    /// `line_of` gives the text of a mention's line.
    pub fn new(
        catalog: &'a Catalog,
        mentions: &'a [CodeMention],
        line_of: impl Fn(&CodeMention) -> String,
    ) -> Self {
        let mut named = Vec::new();
        for found in mentions {
            if !is_phase_name(catalog, &found.mention.id) {
                continue;
            }
            let mut phases = catalog.phases_named(&found.mention.id).to_vec();
            if phases.len() > 1 {
                tell_apart(catalog, found, &line_of(found), &mut phases);
            }
            named.push(NamedPhase { found, phases });
        }
        Self {
            catalog,
            named,
            first_mention: mentions.first().map(|first| first.mention.span.start),
        }
    }

    /// The criteria that an ID means in the phase that is named around it. `None` if the phase has
    /// no say, and an empty list if the ID should be the phase's own and is not.
    pub fn criteria_meant_by(&self, found: &CodeMention) -> Option<Vec<CriterionId>> {
        let catalog = self.catalog;
        let mut id = found.mention.id.as_str();
        // An undeclared `AC-2b` is a part of `AC-2`.
        if catalog.with_id(id).is_empty() {
            id = id.trim_end_matches(|c: char| c.is_ascii_lowercase());
        }
        // Many stories have an `AC-1` of their own, but hardly two have an `AC-SYNC-1`.
        if ids::alias_of(id).is_some() {
            return None;
        }
        let around = self.around(found)?;
        let mut own = Vec::new();
        let mut others = Vec::new();
        for &criterion in catalog.with_id(id) {
            match catalog.criteria[criterion].phase {
                Some(phase) if around.phases.contains(&phase) => own.push(criterion),
                _ => others.push(criterion),
            }
        }
        let is_qualified = |&criterion: &CriterionId| {
            let doc = catalog.criteria[criterion].doc;
            let mut groups = found.qualifiers.iter();
            groups.any(|group| group_names(catalog, group, doc))
        };
        if others.iter().any(is_qualified) && !own.iter().any(is_qualified) {
            return None;
        }
        if own.is_empty() && !restarts_in_each_phase(catalog, id, &others) {
            return None;
        }
        own.dedup_by_key(|criterion| catalog.criteria[*criterion].phase);
        Some(own)
    }

    /// The phases of which a mention singles out one criterion, or tries to.
    pub fn phases_around(&self, found: &CodeMention, owner: &Owner) -> Vec<PhaseId> {
        match owner {
            Owner::One(criterion) => Vec::from_iter(self.catalog.criteria[*criterion].phase),
            Owner::Several(_) | Owner::Nobody if self.criteria_meant_by(found).is_some() => self
                .around(found)
                .map_or(Vec::new(), |name| name.phases.clone()),
            Owner::Several(_) | Owner::Nobody => Vec::new(),
        }
    }

    /// The name before a mention on its line, or else the nearest one that stands for its tests, or
    /// else the one that opens the file.
    fn around(&self, found: &CodeMention) -> Option<&NamedPhase<'a>> {
        let at = found.mention.span.start;
        let mut earlier = self
            .named
            .iter()
            .filter(|name| name.found.mention.span.start <= at)
            .rev();
        let on_its_line = |name: &&NamedPhase| name.found.line == found.line;
        earlier
            .clone()
            .find(on_its_line)
            .or_else(|| self.named.iter().find(on_its_line))
            .or_else(|| earlier.find(|name| has_all_tests_of(&name.found.site, &found.site)))
            .or_else(|| self.in_head())
    }

    fn in_head(&self) -> Option<&NamedPhase<'a>> {
        let first = self.named.first()?;
        let is_on_no_test = matches!(first.found.site, Site::Source { .. });
        let is_alone = self.named.iter().all(|name| name.phases == first.phases);
        if Some(first.found.mention.span.start) == self.first_mention && (is_on_no_test || is_alone)
        {
            return Some(first);
        }
        None
    }
}

/// A criterion's ID comes before a phase's alias that is spelled alike.
pub fn is_phase_name(catalog: &Catalog, id: &str) -> bool {
    !catalog.phases_named(id).is_empty() && catalog.with_id(id).is_empty()
}

/// The prefixes that only phases have. Trackers use those too, so an unknown one is no mistake.
pub fn prefixes_of_phases_alone(catalog: &Catalog) -> FxHashSet<Option<&str>> {
    let mut prefixes: FxHashSet<_> = catalog.phase_names().into_iter().map(prefix_of).collect();
    for id in catalog.declared_ids() {
        prefixes.remove(&prefix_of(id));
    }
    prefixes
}

/// Narrows phases of one alias by the document that is named, then by the title on the `line`,
/// then to those that are not closed.
fn tell_apart(catalog: &Catalog, found: &CodeMention, line: &str, phases: &mut Vec<PhaseId>) {
    let doc_of = |phase: PhaseId| catalog.phases[phase].doc;
    for group in &found.qualifiers {
        prefer(phases, |&phase| group_names(catalog, group, doc_of(phase)));
    }
    let line = line.to_lowercase();
    prefer(phases, |&phase| {
        let title = &catalog.heading(phase).title;
        !title.is_empty() && line.contains(&title.to_lowercase())
    });
    prefer(phases, |&phase| !catalog.is_closed(doc_of(phase)));
}

/// Whether each story numbers such IDs anew, so that one story's must not be taken for another's.
fn restarts_in_each_phase(catalog: &Catalog, id: &str, declared: &[CriterionId]) -> bool {
    let is_in_a_named_phase = |&criterion: &CriterionId| {
        let phase = catalog.criteria[criterion].phase;
        phase.is_some_and(|it| !catalog.phases_named(&catalog.heading(it).alias).is_empty())
    };
    let is_local = matches!(prefix_of(id), Some("AC" | "EC")) || declared.len() > 1;
    is_local && declared.iter().all(is_in_a_named_phase)
}

fn has_all_tests_of(outer: &Site, inner: &Site) -> bool {
    let (Site::Tests(outer), Site::Tests(inner)) = (outer, inner) else {
        return false;
    };
    let is_in_outer = |test: &Test| outer.iter().any(|other| other.span == test.span);
    inner.iter().all(is_in_outer)
}
