//! The sections of a document that are phases.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::extent::Name;
use super::phase_title::{self, Noun, Title};
use super::{listed, needs};
use crate::spec::ids::Grammar;
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::Block;
use crate::spec::page::{Section, plain};
use crate::spec::{Claim, Page, Phase, stated};
use crate::text::words::is_one_of;
use crate::text::{line_end, pattern, span_at};

/// A phase, and the part of the document that belongs to it.
pub struct PhaseSection {
    pub phase: Phase,
    /// Its own text, which ends where a phase inside it begins.
    pub span: Range<usize>,
    pub(super) noun: Noun,
    /// Whether it is headed as `Phase 2:` or `M2 —` is, and so is a phase in any document.
    pub(super) is_sure: bool,
    /// Whether it has a `Depends on` label, even one that says "none".
    pub(super) has_depends_on: bool,
    /// What its heading, its `Status:` line or its row says of it.
    pub(super) stated: Option<Claim>,
    /// What stands between its heading and the next.
    pub(super) introduction: Range<usize>,
    /// The index of the phase that it is inside.
    pub(super) parent: Option<usize>,
    end: usize,
    heading_level: usize,
}

impl PhaseSection {
    pub(super) fn new(title: Title, span: Range<usize>) -> Self {
        Self {
            is_sure: title.noun <= Noun::Milestone && title.is_set_apart,
            phase: title.phase,
            noun: title.noun,
            has_depends_on: false,
            stated: None,
            introduction: span.end..span.end,
            parent: None,
            end: span.end,
            heading_level: 0,
            span,
        }
    }

    pub(super) fn under_heading(page: &Page, title: Title, section: &Section) -> Self {
        let mut found = Self::new(title, section.span());
        found.phase.heading = section.heading.words.clone();
        found.heading_level = section.heading.level;
        found.introduction = section.heading.span.end..own_end(section);
        // After the first box or subheading, a status is that of a task.
        let mut blocks = section.blocks.iter();
        let first_detail = blocks.find(|block| match block {
            Block::Item(item) => item.has_box(),
            Block::Heading(it) => labels::bare_name(&page.source()[it.words.clone()]) != "status",
            _ => false,
        });
        let opening = section.heading.span.end..first_detail.map_or(section.end, Block::start);
        let (_, in_heading) = stated::split_heading(&plain(section.title));
        found.stated = in_heading.or_else(|| stated::of_status_line(&page.source()[opening]));
        found
    }
}

/// Where a section's first subheading is, or else its end.
pub fn own_end(section: &Section) -> usize {
    let mut blocks = section.blocks.iter();
    let subheading = blocks.find(|it| matches!(it, Block::Heading(_)));
    subheading.map_or(section.end, Block::start)
}

/// The phases that any document may have, in order. Their spans do not overlap.
///
/// Where a document has both, milestones only group its phases, and bullets only sum up its headings.
pub fn find(page: &Page) -> Vec<PhaseSection> {
    let whole = 0..page.source().len();
    for noun in [Noun::Phase, Noun::Milestone] {
        let mut found = under_headings(page, &whole, |section, _| {
            let title = phase_title::read(page, section.heading.words.clone())?;
            (title.noun == noun && title.is_set_apart).then_some(title)
        });
        if !found.is_empty() {
            needs::read_labels(page, &mut found);
            return found;
        }
    }
    in_bullets(page, &whole)
}

/// The phases in the `part` of a document that is known to be a plan: every heading with a number
/// or a version, and in a roadmap, every other that stands outside those.
pub(super) fn in_plan(page: &Page, part: &Range<usize>, name: Name) -> Vec<PhaseSection> {
    let with_titles = name == Name::Roadmap;
    let mut found = under_headings(page, part, |section, outer| {
        let is_in_numbered = outer.is_some_and(|it| it.noun != Noun::None);
        let title = phase_title::read(page, section.heading.words.clone());
        let title = title.filter(|title| match title.noun {
            // `### 2.1 Cards` under `## Phase 2` is a part of that phase.
            Noun::Decimal => with_titles && (!is_in_numbered || title.is_set_apart),
            Noun::Step => with_titles,
            Noun::Key => {
                let introduction = section.heading.span.end..own_end(section);
                let status = stated::of_status_line(&page.source()[introduction]);
                name != Name::Other && !is_in_numbered && title.is_set_apart && status.is_some()
            }
            _ => true,
        });
        let is_part = is_in_numbered || (outer.is_some() && is_label(section.title));
        if title.is_some() || is_part || !with_titles {
            return title;
        }
        Some(phase_title::titled(&plain(section.title)))
    });
    if found.iter().all(|it| it.noun == Noun::None) {
        let bullets = in_bullets(page, part);
        if !bullets.is_empty() {
            found.extend(bullets);
            found.sort_by_key(|it| it.span.start);
            for next in std::mem::take(&mut found) {
                push(&mut found, next);
            }
        }
    }
    needs::read_labels(page, &mut found);
    found
}

/// `Tasks` or `Features:` heads a list, and names no phase.
fn is_label(title: &str) -> bool {
    let usual = "tasks deliverables checklist goals scope items";
    labels::topic(title).is_some()
        || title.trim_end_matches(['*', '_']).ends_with(':')
        || is_one_of(&labels::bare_name(title), usual)
}

/// Whether a heading opens a phase or a milestone.
pub fn is_phase_heading(page: &Page, section: &Section) -> bool {
    phase_title::read(page, section.heading.words.clone())
        .is_some_and(|title| title.noun <= Noun::Milestone && title.is_set_apart)
}

/// Items such as `- [x] **Phase 1: Core**`, each with whatever is nested in it.
fn in_bullets(page: &Page, part: &Range<usize>) -> Vec<PhaseSection> {
    let source = page.source();
    let mut found = Vec::new();
    for item in page.items() {
        if item.depth > 0 || !part.contains(&item.span.start) {
            continue;
        }
        let mut words = item.words_start..line_end(source, item.words_start);
        if !pattern!(r"(?i-u:phase|milestone)|M[*`]*[0-9]").is_match(&source[words.clone()])
            && page.ids.labels.phase.is_empty()
        {
            continue;
        }
        // What follows a bold title describes the phase.
        if let Some(bold) = pattern!(r"^\*\*[^*]+[:—–-] [^*]+\*\*").find(&source[words.clone()])
        {
            words.end = words.start + bold.end();
        }
        if let Some(title) = phase_title::read(page, words.clone()) {
            let mut section = PhaseSection::new(title, item.span.clone());
            section.phase.is_ticked = item.is_ticked();
            section.phase.is_plainly_numbered = false;
            section.stated = stated::split_heading(&plain(&source[words])).1;
            found.push(section);
        }
    }
    found.retain(|it| it.is_sure);
    for noun in [Noun::Phase, Noun::Milestone] {
        let mut own: Vec<_> = found.extract_if(.., |it| it.noun == noun).collect();
        if own.is_empty() {
            continue;
        }
        let labelled = listed::labelled_spans(page);
        let mut numbers = FxHashSet::default();
        own.retain(|it| {
            span_at(&labelled, it.span.start).is_none() && numbers.insert(it.phase.number.clone())
        });
        // One bullet that begins "Phase 2:" is a remark.
        if own.len() > 1 {
            needs::read_labels(page, &mut own);
            return own;
        }
    }
    Vec::new()
}

/// The headings in `part` to which `read` gives a title. It is also told the phase around each.
pub(super) fn under_headings(
    page: &Page,
    part: &Range<usize>,
    read: impl Fn(&Section, Option<&PhaseSection>) -> Option<Title>,
) -> Vec<PhaseSection> {
    let mut found: Vec<PhaseSection> = Vec::new();
    for section in page.sections() {
        let start = section.heading.span.start;
        if !part.contains(&start) {
            continue;
        }
        if let Some(last) = found.last_mut()
            && last.is_sure
            && continues_phase(page, last, &section)
        {
            last.span.end = section.end;
            last.end = section.end;
        } else if let Some(title) = read(&section, index_at(&found, start).map(|it| &found[it])) {
            let next = PhaseSection::under_heading(page, title, &section);
            push(&mut found, next);
        }
    }
    found
}

/// A phase inside another, such as 2.1 under 2, ends the outer one's own text.
fn push(sections: &mut Vec<PhaseSection>, mut next: PhaseSection) {
    next.parent = index_at(sections, next.span.start);
    if let Some(last) = sections.last_mut() {
        last.span.end = last.span.end.min(next.span.start);
    }
    sections.push(next);
}

/// The index of the innermost phase around `offset`.
pub fn index_at(sections: &[PhaseSection], offset: usize) -> Option<usize> {
    let begun = sections.partition_point(|section| section.span.start <= offset);
    std::iter::successors(begun.checked_sub(1), |&index| sections[index].parent)
        .find(|&index| offset < sections[index].end)
}

/// Whether a section such as `## Exit criteria` belongs to the `## Phase 2` just before it.
fn continues_phase(page: &Page, phase: &PhaseSection, next: &Section) -> bool {
    if phase.span.end != next.heading.span.start || phase.heading_level != next.heading.level {
        return false;
    }
    match next.heading.topic {
        // If the phase has boxes of its own, these are the criteria of the whole document.
        Some(Topic::Criteria) => !page.source()[phase.span.clone()].contains("] "),
        Some(Topic::DependsOn | Topic::Produces | Topic::Requirements) => true,
        // After the last phase's boxes, `## Dependencies` speaks of the whole document.
        Some(Topic::Prerequisites) => {
            let mut later = page
                .sections()
                .filter(|it| it.heading.span.start >= next.end);
            !page.source()[phase.span.clone()].contains("] ")
                || later.any(|it| is_phase_heading(page, &it))
        }
        None => false,
    }
}

pub fn ids_of_any_prefix(source: &str, entry: Range<usize>) -> Vec<String> {
    let prefixes: BTreeSet<&str> = pattern!("[A-Z][A-Z0-9]*-")
        .find_iter(&source[entry.clone()])
        .map(|prefix| prefix.as_str().trim_end_matches('-'))
        .collect();
    let mentions = Grammar::new(prefixes).mentions(source, entry).found;
    mentions.into_iter().map(|mention| mention.id).collect()
}
