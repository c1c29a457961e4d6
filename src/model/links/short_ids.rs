//! Which criterion `AC1` means, where every story numbers its criteria from 1.

use super::owners::{Owner, group_names};
use super::shared_ids::SharedMention;
use crate::model::structure::Catalog;
use crate::model::{CriterionId, PhaseId};
use crate::spec::qualifier::Qualifier;

/// Gives `None` if the ID has nothing to do with such stories.
pub fn owner(catalog: &Catalog, id: &str, qualifiers: &[Vec<Qualifier>]) -> Option<Owner> {
    let declared = catalog.with_id(id);
    let is_in_story = |it: CriterionId| catalog.documents[catalog.criteria[it].doc].has_short_ids();
    // An ID that holds its story's number needs no other word, whatever story the file is about.
    if let [only] = *declared
        && is_in_story(only)
    {
        return Some(Owner::One(only));
    }
    // A document that writes the ID out has a better right to it than a story that only implies it.
    if let [first, second] = *declared {
        match (is_in_story(first), is_in_story(second)) {
            (true, false) => return Some(Owner::One(second)),
            (false, true) => return Some(Owner::One(first)),
            _ => {}
        }
    }
    let mut stories = Vec::new();
    for &phase in &catalog.stories {
        let alias = &catalog.heading(phase).alias;
        if let Some(full_id) = catalog.documents[catalog.phases[phase].doc].full_id(alias, id) {
            stories.push((phase, full_id));
        }
    }
    if stories.is_empty() {
        return None;
    }
    for group in qualifiers {
        let mut named = stories.clone();
        named.retain(|&(phase, _)| names_story(catalog, group, phase));
        if !named.is_empty() {
            return Some(owner_among(catalog, &named));
        }
        let names_doc = |&it: &CriterionId| group_names(catalog, group, catalog.criteria[it].doc);
        if declared.iter().any(names_doc) {
            return None;
        }
        // A story that is named and is not here must not let the mention fall to another.
        if declared.is_empty() && group.iter().any(Qualifier::is_story) {
            return Some(Owner::Nobody);
        }
    }
    if !declared.is_empty() {
        return None;
    }
    Some(owner_among(catalog, &stories))
}

/// Whether a mention gives only a criterion's number within its story.
pub fn is_short(catalog: &Catalog, mention: &SharedMention) -> bool {
    let doc = catalog.criteria[mention.candidates[0]].doc;
    catalog.with_id(&mention.found.mention.id).is_empty() && catalog.documents[doc].has_short_ids()
}

/// History may choose among the stories that are named near a mention, and not among all: the
/// commit of one story often brings in the tests of others.
pub fn lacks_story(catalog: &Catalog, mention: &SharedMention) -> bool {
    let mut qualifiers = mention.found.qualifiers.iter().flatten();
    is_short(catalog, mention) && !qualifiers.any(Qualifier::is_story)
}

fn names_story(catalog: &Catalog, group: &[Qualifier], phase: PhaseId) -> bool {
    let alias = &catalog.heading(phase).alias;
    let path = catalog.path(catalog.phases[phase].doc);
    group.iter().any(|qualifier| match qualifier {
        Qualifier::Story(number) => number == alias,
        Qualifier::Name(_) => qualifier.names(path),
        Qualifier::Number(_) => false,
    })
}

/// That only one of several stories counts as far as 12 does not show that `AC12` is its.
fn owner_among(catalog: &Catalog, stories: &[(PhaseId, String)]) -> Owner {
    let mut found = Vec::new();
    for (phase, full_id) in stories {
        // `AC4a` may be a clause of `AC4`.
        let whole_id = full_id.trim_end_matches(|c: char| c.is_ascii_lowercase());
        let mut criteria = catalog
            .with_id(full_id)
            .iter()
            .chain(catalog.with_id(whole_id));
        found.extend(criteria.find(|&&it| catalog.criteria[it].phase == Some(*phase)));
    }
    match (&found[..], stories) {
        ([], _) => Owner::Nobody,
        ([only], [_]) => Owner::One(*only),
        _ => Owner::Several(found),
    }
}
