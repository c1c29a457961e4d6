//! Which criterion an ID means, when several documents may declare it.

use super::copies::is_on_input;
use super::shared_ids::SharedMention;
use crate::code::{CodeMention, Site};
use crate::model::lookup::prefer;
use crate::model::structure::Catalog;
use crate::model::{CriterionId, DocId, PhaseId};
use crate::spec::qualifier::Qualifier;
use crate::spec::{self, Document};

pub enum Owner {
    One(CriterionId),
    Several(Vec<CriterionId>),
    Nobody,
}

/// `qualifiers` are the words that may name the document. They come in groups, the nearest first.
pub fn owner(catalog: &Catalog, id: &str, qualifiers: &[Vec<Qualifier>]) -> Owner {
    let mut found = candidates(catalog, id);
    for group in qualifiers {
        let mut named = found.clone();
        named.retain(|&criterion| group_names(catalog, group, catalog.criteria[criterion].doc));
        // A spec that is named and lacks the ID must not let the mention fall to another.
        if !named.is_empty() || names_a_spec_with_such_ids(catalog, group, id) {
            found = named;
            break;
        }
    }
    let mut counting = found.clone();
    catalog.prefer_live(&mut counting);
    match counting[..] {
        [] => Owner::Nobody,
        [only] => Owner::One(only),
        _ => Owner::Several(found),
    }
}

/// As [`owner`], but an undeclared `AC-2b` means a clause of `AC-2`. Where the clauses have IDs of
/// their own, such as `AC-2a`, it is simply missing.
pub fn owner_of_id_or_clause(catalog: &Catalog, id: &str, qualifiers: &[Vec<Qualifier>]) -> Owner {
    if let Some(found) = owner_in_story(catalog, id, qualifiers) {
        return found;
    }
    let found = match owner(catalog, id, qualifiers) {
        Owner::Nobody => within_phase(catalog, id).map_or(Owner::Nobody, Owner::One),
        found => found,
    };
    let (Owner::Nobody, Some(whole)) = (&found, id.strip_suffix(|c: char| c.is_ascii_lowercase()))
    else {
        return found;
    };
    let of_whole = owner(catalog, whole, qualifiers);
    if let Owner::One(criterion) = of_whole {
        let doc = catalog.criteria[criterion].doc;
        for letter in ['a', 'b'] {
            let clauses = catalog.with_id(&format!("{whole}{letter}"));
            if clauses.iter().any(|&it| catalog.criteria[it].doc == doc) {
                return Owner::Nobody;
            }
        }
    }
    of_whole
}

/// Whether a mention with no owner is only a note. Source often serves several specs, so one that
/// it names far from its `line` makes no claim on a bare `AC-3` that another spec has. Nor does the
/// mention fall to that other: outside a test, no link is lost.
pub fn is_unclaimed(catalog: &Catalog, found: &CodeMention, line: impl Fn() -> String) -> bool {
    let id = &found.mention.id;
    matches!(found.site, Site::Source { .. })
        && spec::ids::alias_of(id).is_none()
        && !catalog.with_id(id).is_empty()
        && spec::qualifier::find(&line()).is_empty()
}

/// `US-4-AC-1` is the `AC-1` of the story `US-4`.
fn within_phase(catalog: &Catalog, id: &str) -> Option<CriterionId> {
    id.match_indices('-').find_map(|(hyphen, _)| {
        let [phase] = *catalog.phases_named(&id[..hyphen]) else {
            return None;
        };
        let mut criteria = catalog.with_id(&id[hyphen + 1..]).iter().copied();
        criteria.find(|&it| catalog.criteria[it].phase == Some(phase))
    })
}

/// The criteria that could be meant, one from each document. A section number such as `§3` may
/// leave out the front of its ID.
fn candidates(catalog: &Catalog, id: &str) -> Vec<CriterionId> {
    let mut found = catalog.with_id(id).to_vec();
    if spec::ids::is_partial(id) {
        let full_id = |criterion| catalog.written(criterion).id.as_deref().unwrap_or_default();
        let all = catalog.criteria.indices();
        found = all.filter(|&it| full_id(it).ends_with(id)).collect();
    }
    // Text on standard input takes no mention away from the repository's own documents.
    prefer(&mut found, |&it| !is_on_input(catalog, it));
    found.dedup_by_key(|criterion| catalog.criteria[*criterion].doc);
    found
}

pub fn prefix_of(id: &str) -> Option<&str> {
    id.split_once(['-', '#']).map(|(prefix, _)| prefix)
}

fn names_a_spec_with_such_ids(catalog: &Catalog, group: &[Qualifier], id: &str) -> bool {
    let has_such_ids = |document: &Document| {
        let mut ids = document.criteria.iter().filter_map(|it| it.id.as_deref());
        !document.has_short_ids() && ids.any(|other| prefix_of(other) == prefix_of(id))
    };
    let mut documents = catalog.documents.iter_enumerated();
    documents.any(|(doc, document)| has_such_ids(document) && group_names(catalog, group, doc))
}

/// Whether one of the qualifiers names a document, or one of its plans.
pub fn group_names(catalog: &Catalog, group: &[Qualifier], doc: DocId) -> bool {
    let path = catalog.path(doc);
    group.iter().any(|qualifier| match qualifier {
        Qualifier::Number(number) => {
            catalog.has_number(doc, *number) && !has_fuller_name(catalog, group, qualifier)
        }
        Qualifier::Story(number) => {
            let document = &catalog.documents[doc];
            document.has_short_ids() && document.phases.iter().any(|it| it.alias == *number)
        }
        Qualifier::Name(name) => {
            // Every Spec Kit spec is called spec.md, so that name alone tells nothing.
            (qualifier.names(path) && !spec::is_stock_file_name(name))
                || (name.ends_with(".md") && names_a_plan_of(catalog, qualifier, doc))
        }
    })
}

/// The number `013` gives way to the name `013-sync` beside it, if some document has that name.
fn has_fuller_name(catalog: &Catalog, group: &[Qualifier], number: &Qualifier) -> bool {
    group.iter().any(|other| {
        let Qualifier::Name(name) = other else {
            return false;
        };
        number.names(name) && catalog.documents.iter().any(|it| other.names(&it.path))
    })
}

fn names_a_plan_of(catalog: &Catalog, qualifier: &Qualifier, roadmap: DocId) -> bool {
    let mut plans = catalog.plans_of(roadmap).iter();
    plans.any(|&plan| qualifier.names(catalog.path(plan)))
}

/// Which criterion `AC1` means, where every story numbers its criteria from 1. Gives `None` if the
/// ID has nothing to do with such stories.
fn owner_in_story(catalog: &Catalog, id: &str, qualifiers: &[Vec<Qualifier>]) -> Option<Owner> {
    let declared = catalog.with_id(id);
    let is_in_story = |it: CriterionId| catalog.document_of(it).has_short_ids();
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
    catalog.with_id(&mention.found.mention.id).is_empty()
        && catalog.document_of(mention.candidates[0]).has_short_ids()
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
