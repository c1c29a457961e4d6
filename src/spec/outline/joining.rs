//! Makes the document's phases of its sections: each once, with its criteria, tasks and status.

use rustc_hash::{FxHashMap, FxHashSet};

use super::phase_title::{Noun, split_off_alias};
use super::phases::{PhaseSection, index_at};
use super::{Outline, listed, needs, states};
use crate::spec::{Criterion, Document, DocumentKind, Page, Phase, Target, stated};
use crate::text::span_at;

/// Gives the document its phases, each once and in order, and its criteria.
pub(super) fn fill_in(page: &Page, mut outline: Outline, document: &mut Document) {
    count_tasks(page, &mut outline);
    adopt_used_aliases(&mut outline);
    let Outline {
        kind,
        mut sections,
        rows,
        mut criteria,
    } = outline;
    for criterion in &mut criteria {
        criterion.phase = index_at(&sections, criterion.span.start);
    }
    if kind == DocumentKind::PlainRoadmap {
        for section in &mut sections {
            needs::add_versions_and_titles(page, section);
        }
    }
    let mut sections = join(sections, &mut criteria);
    document
        .conflicts
        .extend(states::merge(page, rows, &mut sections));
    let mut numbered: Vec<_> = sections.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, section)| section.span.start);

    let mut own = vec![Vec::new(); numbered.len()];
    for criterion in &criteria {
        if let Some(index) = criterion.phase {
            own[index].push(criterion);
        }
    }
    let mut places = vec![0; numbered.len()];
    let mut taken = FxHashSet::default();
    for (index, mut section) in numbered {
        document
            .conflicts
            .extend(states::set_status(&mut section, &own[index]));
        let mut phase = section.phase;
        if section.noun != Noun::None && (kind != DocumentKind::Roadmap || section.stated.is_some())
        {
            phase.title = stated::split_heading(&phase.title).0;
        }
        if !document.has_full_phases {
            needs::doubt_aliases(&mut phase);
        }
        // An alias that somebody chose twice is theirs to correct.
        if kind == DocumentKind::PlainRoadmap
            || (kind == DocumentKind::Roadmap && !has_own_alias(&phase))
        {
            phase.alias = unique(&phase.alias, &mut taken);
        }
        places[index] = document.phases.len();
        document.phases.push(phase);
    }
    for criterion in &mut criteria {
        criterion.phase = criterion.phase.map(|index| places[index]);
    }
    document.criteria = criteria;
}

/// A status word, as in `Completion (COMPLETE)`, is an alias where an ID or a dependency uses it.
fn adopt_used_aliases(outline: &mut Outline) {
    let mut names = Vec::from_iter(outline.criteria.iter().filter_map(|it| it.id.clone()));
    for section in &outline.sections {
        names.extend(section.phase.produces.iter().map(|it| it.name.clone()));
        for dependency in &section.phase.dependencies {
            if let Target::Alias(name) | Target::Gate(name) = &dependency.target {
                names.push(name.clone());
            }
        }
    }
    let used: FxHashSet<&str> = names.iter().flat_map(|name| name.split('-')).collect();
    for PhaseSection { phase, noun, .. } in outline.sections.iter_mut().chain(&mut outline.rows) {
        if *noun <= Noun::Milestone
            && !has_own_alias(phase)
            && let Some((title, alias)) = split_off_alias(&phase.title, |it| used.contains(it))
        {
            (phase.title, phase.alias) = (title.trim().to_owned(), alias.to_owned());
        }
    }
}

fn has_own_alias(phase: &Phase) -> bool {
    let bare = phase.alias.trim_start_matches(['v', 'V', 'M']);
    !phase.number.is_empty() && phase.alias != phase.number && bare != phase.number
}

/// Makes one phase of the headings with one number, and drops those that turn out to be no phase.
fn join(sections: Vec<PhaseSection>, criteria: &mut [Criterion]) -> Vec<PhaseSection> {
    let holding: FxHashSet<usize> = criteria.iter().filter_map(|it| it.phase).collect();
    let mut parents = FxHashSet::default();
    // Each release may have a "Phase 1" of its own.
    let mut releases = Vec::new();
    for section in &sections {
        let outer = section
            .parent
            .filter(|&it| sections[it].noun != section.noun);
        let outer =
            outer.filter(|&it| sections[it].noun != Noun::None && section.noun != Noun::None);
        parents.extend(outer);
        releases.push(outer);
    }
    // The headings with criteria come first, and the others are joined to them.
    let mut ranked: Vec<_> = sections.into_iter().enumerate().collect();
    ranked.sort_by_key(|(index, it)| (!holding.contains(index), !it.phase.is_plainly_numbered));

    let mut joined: Vec<PhaseSection> = Vec::new();
    let mut by_number = FxHashMap::default();
    let mut places = FxHashMap::default();
    for (index, section) in ranked {
        let has_criteria = holding.contains(&index);
        let key = (section.noun, section.phase.number.clone());
        let same = by_number
            .get(&key)
            .filter(|&&(place, release): &&(usize, _)| {
                let first: &PhaseSection = &joined[place];
                let are_both_named = has_own_alias(&first.phase) && has_own_alias(&section.phase);
                let differ =
                    are_both_named && (has_criteria || first.phase.alias != section.phase.alias);
                section.noun < Noun::Story
                    && !differ
                    && (!has_criteria || release == releases[index])
            });
        if let Some(&(place, _)) = same {
            places.insert(index, place);
            absorb(&mut joined[place], section);
            continue;
        }
        let stands_alone = match section.noun {
            Noun::None | Noun::Decimal => false,
            // "M4 laptops" is no milestone.
            Noun::Milestone => section.is_sure || !section.phase.alias.starts_with('M'),
            _ => true,
        };
        if has_criteria || (stands_alone && !parents.contains(&index)) {
            places.insert(index, joined.len());
            by_number.insert(key, (joined.len(), releases[index]));
            joined.push(section);
        }
    }
    for criterion in criteria {
        criterion.phase = criterion.phase.map(|index| places[&index]);
    }
    joined
}

fn absorb(first: &mut PhaseSection, other: PhaseSection) {
    first.stated = first.stated.or(other.stated);
    first.has_depends_on |= other.has_depends_on;
    let (phase, other) = (&mut first.phase, other.phase);
    if has_own_alias(&other) {
        phase.alias = other.alias;
    }
    phase.dependencies.extend(other.dependencies);
    phase.produces.extend(other.produces);
    phase.requirements.extend(other.requirements);
    phase.tasks.ticked += other.tasks.ticked;
    phase.tasks.open += other.tasks.open;
}

/// `alias`, or else `alias-2` and so on.
fn unique(alias: &str, taken: &mut FxHashSet<String>) -> String {
    let mut name = alias.to_owned();
    let mut number = 1;
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{alias}-{number}");
    }
    name
}

/// Counts the outer boxes of each phase that are neither criteria nor steps of one.
fn count_tasks(page: &Page, outline: &mut Outline) {
    let spans: Vec<_> = outline.criteria.iter().map(|it| it.span.clone()).collect();
    for item in listed::outer_boxes(page) {
        let start = item.span.start;
        if let Some(index) = index_at(&outline.sections, start)
            && span_at(&spans, start).is_none()
            && !item.has_emoji_mark
            && !page.words(item).starts_with("~~")
        {
            let tasks = &mut outline.sections[index].phase.tasks;
            tasks.ticked += usize::from(item.is_ticked());
            tasks.open += usize::from(!item.is_ticked());
        }
    }
}
