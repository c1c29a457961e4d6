//! A file named like `ROADMAP.md`: each box is a criterion, and the headings that group them are
//! phases. Their order is no dependency.

mod headings;
mod names;
mod table;

use std::ops::Range;

use super::{Dialect, Part};
use crate::spec::shape::{listed, phases, roadmap};
use crate::spec::{Claim, Criterion, Dependency, Document, Fault, Page, Phase, Target, dependency};
use crate::text::pattern;
use crate::text::words::count;

pub const DIALECT: Dialect = Dialect {
    is_informal: true,
    ..Dialect::new("plain-roadmap", "plain roadmap", read)
};

/// A phase, with its criteria.
struct Group {
    phase: Phase,
    criteria: Vec<Criterion>,
    /// What its heading or its row says of it.
    stated: Option<Claim>,
    /// Where its heading is. A phase that has only a row follows that of the row above.
    position: usize,
}

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    if !is_named_like_a_roadmap(page, document) {
        return None;
    }
    let mut criteria = listed::criteria(page);
    if roadmap::has_full_phases(page, &criteria) {
        return None;
    }
    listed::add_boxes(page, &headings::spans_with_work(page), &mut criteria);
    roadmap::add_blockers(page, &mut criteria);
    let has_criteria = !criteria.is_empty();
    let (mut groups, ungrouped) = headings::group(page, criteria);
    let conflicts = table::merge(page, &mut groups);
    if !has_criteria && groups.iter().all(|group| group.stated.is_none()) {
        return None;
    }
    document.conflicts.extend(conflicts);
    document.criteria = ungrouped;
    groups.sort_by_key(|group| group.position);
    for mut group in groups {
        document.conflicts.extend(open_under_done(&group));
        group.phase.status = status(&group);
        group.phase.is_advisory = true;
        for mut criterion in group.criteria {
            criterion.phase = Some(document.phases.len());
            document.criteria.push(criterion);
        }
        document.phases.push(group.phase);
    }
    document.criteria.sort_by_key(|it| it.span.start);
    Some(Part::Spec)
}

/// `ROADMAP.md` or `product-roadmap-2026.md`, but not a review of one.
fn is_named_like_a_roadmap(page: &Page, document: &Document) -> bool {
    let name = page.name();
    if name.starts_with("roadmap.") {
        // `ROADMAP.de.md` repeats the original.
        return !pattern!(r"^roadmap\.[a-z]{2}([-_][a-z]+)?\.").is_match(&name);
    }
    pattern!(r"(^|[^a-z])road[-_ ]?map[^a-z]").is_match(&name) && document.signs.genre.is_none()
}

/// Boxes say best whether a phase is done. A heading can add that it has begun, or was given up.
fn status(group: &Group) -> Option<Claim> {
    let has_boxes = group.criteria.iter().any(|it| it.claim != Claim::None);
    match group.stated? {
        stated if !has_boxes => Some(stated),
        Claim::Dropped => Some(Claim::Dropped),
        Claim::Started if unfinished(group) > 0 => Some(Claim::Started),
        _ => None,
    }
}

fn unfinished(group: &Group) -> usize {
    let criteria = group.criteria.iter();
    criteria
        .filter(|it| matches!(it.claim, Claim::Open | Claim::Started))
        .count()
}

fn open_under_done(group: &Group) -> Option<Fault> {
    let open = unfinished(group);
    if group.stated != Some(Claim::Done) || open == 0 {
        return None;
    }
    Some(Fault::new(
        group.phase.heading.clone(),
        format!(
            "{} is called done, and has {}",
            group.phase.alias,
            count(open, "open item")
        ),
        "tick what is done, and move the rest to a later phase or strike it through",
    ))
}

fn dependencies_in(page: &Page, section: &Range<usize>) -> Vec<Dependency> {
    let entries = phases::dependency_entries(page, section).into_iter();
    entries
        .flat_map(|entry| dependencies(page.source(), entry))
        .collect()
}

/// A phase here may also be called by its version or by its title.
fn dependencies(source: &str, entry: Range<usize>) -> Vec<Dependency> {
    let mut found = Vec::new();
    let mut start = entry.start;
    for part in source[entry.clone()].split_inclusive([',', ';', '+', '&']) {
        let span = start..start + part.len();
        start = span.end;
        let versions = pattern!(r"(?:^[\s*`]*| and )(v[0-9]+(?:\.[0-9x]+)*)");
        for version in versions.captures_iter(part).filter_map(|it| it.get(1)) {
            let at = span.start + version.start()..span.start + version.end();
            found.push(Dependency::new(Target::Alias(version.as_str().into()), at));
        }
        if !versions.is_match(part) {
            found.push(Dependency::new(Target::Word(names::slug(part)), span));
        }
    }
    for other in dependency::read(source, entry) {
        if found.iter().all(|known| known.target != other.target) {
            found.push(other);
        }
    }
    for dependency in &mut found {
        dependency.is_advisory = true;
    }
    found
}
