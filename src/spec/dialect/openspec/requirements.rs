//! The requirements of one `spec.md`. Each one's scenarios are part of its text.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Place;
use crate::spec::ids::{self, Mention};
use crate::spec::markdown::Block;
use crate::spec::marks::after_ornaments;
use crate::spec::outline::listed;
use crate::spec::page::{Section, items, plain};
use crate::spec::{Claim, Criterion, Document, Fault, Form, Page};
use crate::text::words::{collapse, from_first_word, has_word, is_one_of};
use crate::text::{line_end, pattern, span_at};

/// What the `##` heading above a requirement says of it.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    Requirements,
    Removed,
    Renamed,
    Other,
}

fn group_of(title: &str) -> Group {
    let title = title.to_lowercase();
    let words = from_first_word(&title);
    if !title.contains("requirements") {
        Group::Other
    } else if words.starts_with("removed") {
        Group::Removed
    } else if words.starts_with("renamed") {
        Group::Renamed
    } else {
        Group::Requirements
    }
}

/// Reads each as in force. Those of a change get their claims from its tasks later.
pub fn read(page: &Page, place: &Place, document: &mut Document) -> Option<()> {
    let mut criteria: Vec<Criterion> = Vec::new();
    let mut faults = Vec::new();
    // For the anchor of each other heading, the requirements that have such a heading in them.
    let mut holders: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    let mut group = Group::Other;
    for section in page.sections() {
        let start = section.heading.span.start;
        if section.heading.level <= 2 && after_label(section.title).is_none() {
            group = group_of(section.title);
            if group == Group::Removed {
                criteria.extend(removed_by_name(page, &section));
            }
        }
        let is_inside = criteria.last().is_some_and(|it| it.span.contains(&start));
        if group != Group::Renamed && is_requirement(page, &section, group, is_inside) {
            let mut criterion = requirement(page, place, &section);
            if group == Group::Removed {
                criterion.claim = Claim::Dropped;
            }
            criteria.push(criterion);
            continue;
        }
        if !is_inside && group == Group::Requirements && is_scenario(section.title) {
            faults.push(Fault::new(
                section.heading.words.clone(),
                "this scenario is under no requirement, so it is not counted",
                "write it as `#### Scenario:` below a `### Requirement: Title`",
            ));
        }
        for anchor in super::anchors_of(place, section.title) {
            let holders = holders.entry(anchor).or_default();
            if is_inside {
                holders.push(criteria.len() - 1);
            }
        }
    }
    faults.extend(unread_requirements(page, &criteria));
    // Without requirements, it may be written in some other way that is known.
    if criteria.is_empty() && (faults.is_empty() || !listed::criteria(page).is_empty()) {
        return None;
    }

    let mut holders: Vec<_> = holders.into_iter().collect();
    holders.sort();
    for criterion in &criteria {
        // A scenario that is named like another requirement takes no link away from that.
        for anchor in &criterion.anchors {
            if let Ok(at) = holders.binary_search_by(|(other, _)| other.cmp(anchor)) {
                holders[at].1.clear();
            }
        }
    }

    for (anchor, holders) in holders {
        match holders[..] {
            [only] => criteria[only].anchors.push(anchor),
            _ => document.anchors.push(anchor),
        }
    }
    document.criteria = criteria;
    document.faults.extend(faults);
    Some(())
}

/// The title after `Requirement:`.
fn after_label(heading: &str) -> Option<&str> {
    let heading = after_ornaments(heading);
    let label = pattern!(r"(?i)^[*_]*requirement(?: [0-9.]+)? ?[:：][*_]*\s*").find(heading)?;
    Some(&heading[label.end()..])
}

fn is_scenario(heading: &str) -> bool {
    pattern!(r"(?i)^[*_]*scenario(?: [0-9.]+)? ?[:：]").is_match(after_ornaments(heading))
}

fn subheadings<'a>(page: &Page<'a>, section: &Section<'a>) -> Vec<&'a str> {
    let mut titles = Vec::new();
    for block in section.blocks {
        if let Block::Heading(heading) = block {
            titles.push(&page.source()[heading.words.clone()]);
        }
    }
    titles
}

fn is_requirement(page: &Page, section: &Section, group: Group, is_inside: bool) -> bool {
    if after_label(section.title).is_some() {
        return true;
    }
    if is_inside || section.heading.level == 1 || is_scenario(section.title) {
        return false;
    }
    let below = subheadings(page, section);
    if below.iter().any(|title| after_label(title).is_some()) {
        return false;
    }
    let has_scenario = below.iter().any(|title| is_scenario(title));
    let is_listed = group != Group::Other && section.heading.level > 2;
    let body = &page.source()[section.span()];
    let is_binding = has_scenario || has_word(body, "SHALL") || has_word(body, "MUST");
    if leading_id(page, section.heading.words.clone()).is_some() {
        return is_listed || is_binding;
    }
    let only_groups_ids = below.iter().any(|title| {
        ids::leading_any(title, 0..title.len()).is_some_and(|id| title.starts_with(&id.id))
    });
    is_listed && is_binding && !only_groups_ids
}

/// The ID in `REQ-A-1: Title`. "UTF-8 names" and "Step-1: Title" have none.
fn leading_id(page: &Page, title: Range<usize>) -> Option<Mention> {
    let source = page.source();
    let id = ids::leading_any(source, title.clone())?;
    let is_set_apart = listed::starts_a_definition(&source[id.span.end..title.end]);
    let is_unmistakable = id.id.starts_with("REQ-") || ids::alias_of(&id.id).is_some();
    if source[id.span.clone()] != id.id || !(is_set_apart || is_unmistakable) {
        return None;
    }
    Some(id)
}

/// The ID in `Title (REQ-A-1)`. "Dates (ISO-8601)" names a standard instead.
fn trailing_id(page: &Page, title: Range<usize>) -> Option<Mention> {
    let source = page.source();
    let brackets = pattern!(r"[(\[]([A-Z][A-Z0-9_.-]+[a-z]?)[)\]]$");
    let inner = brackets.captures(&source[title.clone()])?.get(1)?;
    let span = title.start + inner.start()..title.start + inner.end();
    let id = ids::leading_any(source, span.clone())?;
    let is_of_a_requirement = is_one_of(ids::prefix_of(&id.id), "REQ R FR NFR AC EC")
        || page.ids.leading(source, span.clone()).is_some()
        || ids::alias_of(&id.id).is_some_and(|area| area.starts_with(char::is_alphabetic));
    if id.span != span || !is_of_a_requirement {
        return None;
    }
    Some(id)
}

fn requirement(page: &Page, place: &Place, section: &Section) -> Criterion {
    let source = page.source();
    let end = section.heading.words.end;
    let title = end - after_label(section.title).unwrap_or(section.title).len()..end;
    let leading = leading_id(page, title.clone());
    let mut bare_title = title.clone();
    if let Some(id) = &leading {
        bare_title.start = id.span.end;
    }
    let span = section.heading.span.start..source[..section.end].trim_end().len().max(end);
    let words = title.start..span.end;
    let mut criterion = page.criterion(span, words, leading, Claim::Done, Form::Dialect);
    if criterion.id.is_none()
        && let Some(id) = trailing_id(page, title.clone())
    {
        bare_title.end = id.span.start;
        criterion.id = Some(id.id);
        criterion.lead = id.span;
    }
    criterion.text = on_one_line(&criterion);

    let mut spellings = vec![&source[title], &source[bare_title], section.title];
    spellings.extend(criterion.id.as_deref());
    let mut own = Vec::new();
    for spelling in spellings {
        for anchor in super::anchors_of(place, spelling) {
            if !anchor.ends_with('#') && !own.contains(&anchor) {
                own.push(anchor);
            }
        }
    }
    criterion.anchors = own;
    criterion
}

/// Its text with a stop after the title, and without the marks of its scenarios' headings.
fn on_one_line(criterion: &Criterion) -> String {
    let title = collapse(criterion.markdown.lines().next().unwrap_or_default());
    let mut text = criterion.text.clone();
    if text.starts_with(&format!("{title} ")) && !title.ends_with(['.', ':', '?', '!']) {
        text.insert(title.len(), '.');
    }
    pattern!(r" #{3,6} ").replace_all(&text, " ").into_owned()
}

/// A removal may be only a bullet: ``- `### Requirement: Title` ``.
fn removed_by_name(page: &Page, section: &Section) -> Vec<Criterion> {
    let mut removed = Vec::new();
    for item in items(section.blocks) {
        if let Some(found) = pattern!(r"^`#+ *Requirement: *([^`]+)`").captures(page.words(item)) {
            let mut criterion = page.item_criterion(item, None, Form::Dialect);
            criterion.claim = Claim::Dropped;
            criterion.text = plain(&found[1]);
            removed.push(criterion);
        }
    }
    removed
}

/// Lines that begin like a requirement's heading, and that Markdown takes for prose.
fn unread_requirements(page: &Page, criteria: &[Criterion]) -> Vec<Fault> {
    let source = page.source();
    let mut spans: Vec<_> = criteria.iter().map(|each| each.span.clone()).collect();
    spans.sort_by_key(|span| span.start);
    let mut faults = Vec::new();
    for found in pattern!(r"(?im)^(#+|\*\*|)requirement:").captures_iter(source) {
        let start = found.get_match().start();
        // Inside a requirement, the word may label its statement.
        let is_label = !found[1].starts_with('#') && span_at(&spans, start).is_some();
        if !is_label && !page.is_literal(start) && start >= page.markdown.body_start {
            faults.push(Fault::new(
                start..line_end(source, start),
                "this looks like a requirement, but is not a heading",
                "write it as `### Requirement: Title`",
            ));
        }
    }
    faults
}
