//! How much of a document is a plan, in which every marked item is a criterion.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::phase_title::Noun;
use super::phases::{self, PhaseSection};
use super::{listed, rows, states};
use crate::spec::record::Signs;
use crate::spec::{Claim, Criterion, Form, Page, labels};
use crate::text::pattern;
use crate::text::words::{is_any, is_one_of, only_words};

/// The phases of a plan, with its table's rows apart.
pub struct Plan {
    pub sections: Vec<PhaseSection>,
    pub rows: Vec<PhaseSection>,
    /// Its marked items, besides the criteria that were given.
    pub items: Vec<Criterion>,
}

/// What a document's name or title calls it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Roadmap,
    /// The project's own `PLAN.md`.
    Plan,
    /// A translation, a review or a log, which goes over another document's plan.
    Echo,
    Other,
}

impl Name {
    pub fn of(page: &Page, signs: &Signs) -> Self {
        let name = page.name();
        // A longer name is the title of a task or a note about the roadmap.
        let roadmap = || {
            pattern!(
                r"(?x) ^ ( ([[:word:][:^ascii:].]+ [-_\ ]){0,3} road[-_]?map ([-_\ ] [vq]?[0-9][0-9.]*)*
                         | road[-_]?map ([-_\ ] [a-z0-9.]+){1,3} ) \.[a-z]+ $"
            )
        };
        let plan = "plan.md milestones.md phases.md";
        if pattern!(r"^(roadmap\.|readme[-_.])[a-z]{2}([-_][a-z]+)?\.").is_match(&name) {
            Self::Echo
        } else if name.starts_with("roadmap.") {
            Self::Roadmap
        } else if signs.genre.is_some() || signs.is_done_task {
            Self::Echo
        } else if name.contains("road") && roadmap().is_match(&name) {
            Self::Roadmap
        } else if is_one_of(&name, plan) && matches!(page.folder(), "" | "doc" | "docs") {
            Self::Plan
        } else {
            Self::Other
        }
    }
}

/// A document is a plan by its name, by its shape, or else as far as its roadmap section goes.
pub fn find(page: &Page, name: Name, signs: &Signs, criteria: &[Criterion]) -> Option<Plan> {
    let source = page.source();
    // Front matter that names a phase makes it that phase's plan, and its own "phases" only steps.
    if name == Name::Echo || (page.front.phase.is_some() && name != Name::Roadmap) {
        return None;
    }
    let first = page.sections().next();
    let title = first.filter(|it| {
        it.end == source.len() && (it.heading.level == 1 || is_roadmap_heading(it.title))
    });
    let body = title.map_or(0, |it| it.heading.span.end)..source.len();
    if name == Name::Roadmap {
        return read(page, &body, name, criteria);
    }
    let mut headings = page.sections();
    let section = headings.find(|it| is_roadmap_heading(it.title));
    let section = section.map(|it| it.heading.span.end..it.end);
    let by_section = || read(page, section.as_ref()?, Name::Roadmap, criteria);
    if signs.is_guide {
        // A runbook's phases are ticked anew each time, and never in the file.
        let by_shape = || read(page, &body, name, criteria);
        let plan = by_section().or_else(by_shape)?;
        let is_kept = signs.boxes.ticked > 0 || section.is_some();
        return is_kept.then_some(plan);
    }
    read(page, &body, name, criteria).or_else(by_section)
}

fn has_no_work(title: &str) -> bool {
    let title = only_words(title);
    let after_one_word = title.split_once(' ').map_or(title, |(_, rest)| rest);
    is_any(after_one_word, "legend")
        || is_any(
            title,
            "key, status key, contents, table of contents, non-goals, nongoals",
        )
}

fn is_roadmap_heading(title: &str) -> bool {
    let name = labels::bare_name(title);
    name.ends_with("roadmap") && name.split(' ').count() <= 3
}

fn read(page: &Page, part: &Range<usize>, name: Name, criteria: &[Criterion]) -> Option<Plan> {
    let sections = phases::in_plan(page, part, name);
    let mut rows = states::rows(page);
    rows.retain(|row| part.contains(&row.span.start));
    if name == Name::Other && sections.len() < 2 && rows.len() < 2 {
        return None;
    }
    let items = marked_items(page, part, name, &sections, criteria);
    let plan = Plan {
        sections,
        rows,
        items,
    };
    let is_plan = if name == Name::Other {
        plan.has_two_marked_phases(criteria)
    } else {
        let numbered = plan.sections.iter().filter(|it| it.noun <= Noun::Release);
        let mut phases = plan
            .sections
            .iter()
            .filter(|it| it.noun != Noun::None)
            .chain(&plan.rows);
        !plan.items.is_empty()
            || (name == Name::Roadmap && criteria.iter().any(|it| part.contains(&it.span.start)))
            || phases.any(|it| it.stated.is_some())
            || (part.end == page.source().len() && numbered.count() >= 2)
    };
    is_plan.then_some(plan)
}

/// The boxes, marked bullets and rows with a status, besides the `declared` criteria.
fn marked_items(
    page: &Page,
    part: &Range<usize>,
    name: Name,
    sections: &[PhaseSection],
    declared: &[Criterion],
) -> Vec<Criterion> {
    let phase_of = |it: &Criterion| phases::index_at(sections, it.span.start);
    let is_roadmap = name == Name::Roadmap;
    if !is_roadmap && declared.iter().any(|it| phase_of(it).is_some()) {
        return Vec::new();
    }
    let mut items = listed::other_boxes(page, &spans_with_work(page, part), declared);
    // Outside the phases of a design, an emoji marks a pro or a con.
    items.retain(|it| is_roadmap || !it.has_emoji_mark || phase_of(it).is_some());

    // Beside a list, a table only sums up.
    let listing: FxHashSet<_> = items.iter().chain(declared).map(phase_of).collect();
    let mut in_rows = rows::with_status(page, declared);
    in_rows.retain(|row| match phase_of(row) {
        Some(index) if sections[index].noun != Noun::None => {
            !listing.contains(&Some(index)) && (is_roadmap || declared.is_empty())
        }
        _ => is_roadmap && listing.is_empty() && part.contains(&row.span.start),
    });
    items.extend(in_rows);
    items
}

impl Plan {
    fn has_two_marked_phases(&self, declared: &[Criterion]) -> bool {
        let is_read = |claim| !matches!(claim, Claim::None | Claim::Unknown);
        let mut marked = FxHashSet::default();
        for section in self.sections.iter().chain(&self.rows) {
            if section.noun <= Noun::Stage && section.stated.is_some_and(is_read) {
                marked.insert(&section.phase.number);
            }
        }
        let boxes = declared.iter().filter(|it| it.form == Form::Checkbox);
        for item in self
            .items
            .iter()
            .chain(boxes)
            .filter(|it| is_read(it.claim))
        {
            // Release notes list features with emoji.
            if let Some(index) = phases::index_at(&self.sections, item.span.start)
                && (!item.has_emoji_mark || self.sections[index].noun <= Noun::Stage)
            {
                marked.insert(&self.sections[index].phase.number);
            }
        }
        marked.len() >= 2
    }
}

/// All of `part`, but for sections whose boxes are no work, such as the key to its marks.
fn spans_with_work(page: &Page, part: &Range<usize>) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = part.start;
    for section in page.sections() {
        if (start..part.end).contains(&section.heading.span.start) && has_no_work(section.title) {
            spans.push(start..section.heading.span.start);
            // A legend at the top may have the whole roadmap beneath it, in smaller headings.
            start = phases::own_end(&section);
        }
    }
    spans.push(start..part.end);
    spans
}
