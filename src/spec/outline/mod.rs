//! The one reader of every document that is no named tool's. It finds the sections that are phases
//! and the items that are criteria, and calls the document by what it found.
//!
//! Any document declares what an ID leads or a criteria label heads (`listed`). In a plan whose
//! phases have none of those, each marked item is a criterion too (`extent`).

mod extent;
mod families;
mod joining;
pub mod listed;
mod needs;
mod phase_title;
pub mod phases;
pub mod restated;
mod rows;
mod sections;
mod states;
mod stories;
mod unboxed;

use super::markdown::Item;
use super::{
    Claim, Criterion, Document, DocumentKind, Fault, Form, Named, Page, PhaseMention, Target,
    dependency, diagram,
};
use crate::text::{pattern, span_at};
use extent::Name;
use phases::{PhaseSection, index_at};

/// What was found, before headings with one number are joined.
struct Outline {
    kind: DocumentKind,
    sections: Vec<PhaseSection>,
    /// The rows of its tables of phases.
    rows: Vec<PhaseSection>,
    criteria: Vec<Criterion>,
}

pub fn read(page: &Page, document: &mut Document) -> Option<DocumentKind> {
    let mut outline = of_requirements(page)
        .or_else(|| of_stories(page, document))
        .or_else(|| of_phases(page, document))?;
    if document.signs.is_research && !outline.criteria.iter().any(|it| it.is_id_written) {
        document.has_full_phases = false;
        return None;
    }
    let kind = outline.kind;
    outline.criteria.sort_by_key(|it| it.span.start);
    if kind == DocumentKind::Roadmap {
        let sections = &outline.sections;
        document.faults.extend(needs::unread(page, sections));
        let outside = page
            .items()
            .filter(|it| index_at(sections, it.span.start).is_none());
        document.gates = outside.filter_map(|it| declared_gate(page, it)).collect();
        document.arrows = diagram::arrows(page);
    } else {
        add_blockers(page, &mut outline.criteria);
    }
    if matches!(kind, DocumentKind::Roadmap | DocumentKind::Checklist)
        && !outline.criteria.is_empty()
    {
        document
            .faults
            .extend(unread_phases(page, &outline.sections));
    }
    joining::fill_in(page, outline, document);
    Some(kind)
}

/// What the key of a story or a feature means in a test. A feature is too large for one test to
/// stand for all of it.
pub fn phase_mention(document: &Document) -> PhaseMention {
    match stories::key_in_file_name(&document.path) {
        Some(key) if document.phases.iter().all(|it| it.alias == key) => PhaseMention::Qualifies,
        _ => PhaseMention::Links,
    }
}

impl Outline {
    fn new(kind: DocumentKind, sections: Vec<PhaseSection>, criteria: Vec<Criterion>) -> Self {
        Self {
            kind,
            sections,
            rows: Vec::new(),
            criteria,
        }
    }
}

fn of_requirements(page: &Page) -> Option<Outline> {
    let mut criteria = sections::criteria(page);
    if criteria.is_empty() {
        return None;
    }
    criteria.extend(listed::criteria(page));
    Some(Outline::new(
        DocumentKind::Requirements,
        Vec::new(),
        criteria,
    ))
}

fn of_stories(page: &Page, document: &mut Document) -> Option<Outline> {
    let mut stories = stories::find(page);
    let is_feature = stories.is_empty();
    if is_feature {
        stories.push(stories::feature(page)?);
    }
    let spans: Vec<_> = stories.iter().map(|story| story.span.clone()).collect();
    let mut criteria = listed::criteria_in_parts(page, &spans);
    if is_feature {
        if criteria.is_empty() {
            criteria = extent::find(page, Name::Other, &document.signs, &[])?.items;
        }
        stories::number_by_position(page, &mut criteria);
    } else if has_full_phases(page, &phases::find(page), &criteria)
        // With `US` among the prefixes of criteria, each story is one criterion and no phase.
        || criteria.iter().any(|it| span_at(&spans, it.span.start) == Some(&it.span))
    {
        return None;
    } else {
        listed::add_boxes(page, &spans, &mut criteria);
    }
    if !has_any_in(&stories, &criteria) {
        return None;
    }
    // The goals of the product as a whole are no criteria of any story.
    criteria.retain(|it| {
        index_at(&stories, it.span.start).is_some() || it.id.is_some() || it.claim != Claim::None
    });
    for story in &mut stories {
        story.phase.dependencies = needs::of_story(page, story);
    }
    if is_feature {
        document.scope = page.folder().to_owned();
    }
    Some(Outline::new(DocumentKind::Stories, stories, criteria))
}

fn of_phases(page: &Page, document: &mut Document) -> Option<Outline> {
    let name = Name::of(page, &document.signs);
    let sections = phases::find(page);
    let mut criteria = listed::criteria(page);
    let is_full = has_full_phases(page, &sections, &criteria);
    document.has_full_phases = is_full;
    // Where phases have criteria of their own, their other boxes are tasks.
    let has_own = has_any_in(&sections, &criteria) && (is_full || name != Name::Roadmap);
    let plan = if has_own {
        None
    } else {
        extent::find(page, name, &document.signs, &criteria)
    };
    let mut outline = Outline::new(DocumentKind::Roadmap, sections, Vec::new());
    if let Some(plan) = plan {
        // Unmarked phases are read as they are in any document.
        let is_bare = plan.items.is_empty() && criteria.is_empty() && has_chain(&outline.sections);
        criteria.extend(plan.items);
        if !is_full && !is_bare {
            outline.kind = DocumentKind::PlainRoadmap;
            outline.sections = plan.sections;
        }
        outline.rows = plan.rows;
    } else {
        outline.rows = states::rows(page);
    }
    if name != Name::Echo {
        let sentences = unboxed::sentences(page, &outline.sections, &criteria);
        criteria.extend(sentences);
    }
    if outline.kind == DocumentKind::Roadmap {
        // Design notes also speak of phases. A roadmap's have criteria, or a chain of dependencies.
        let is_roadmap = has_any_in(&outline.sections, &criteria) || has_chain(&outline.sections);
        // Front matter that names a phase makes it a plan, and its own "phases" are only steps.
        if !is_full && (page.front.phase.is_some() || !is_roadmap) {
            let list = Outline::new(DocumentKind::Checklist, Vec::new(), criteria);
            return (!list.criteria.is_empty()).then_some(list);
        }
        // A table of milestones is not about its phases.
        let noun = outline.sections.first().map(|it| it.noun);
        outline.rows.retain(|row| Some(row.noun) == noun);
    }
    outline.criteria = criteria;
    Some(outline)
}

fn has_any_in(sections: &[PhaseSection], criteria: &[Criterion]) -> bool {
    criteria
        .iter()
        .any(|it| index_at(sections, it.span.start).is_some())
}

fn has_chain(sections: &[PhaseSection]) -> bool {
    let with_dependencies = sections.iter().filter(|section| {
        let mut dependencies = section.phase.dependencies.iter();
        section.has_depends_on
            || dependencies.any(|on| matches!(on.target, Target::Number(_) | Target::Alias(_)))
    });
    with_dependencies.count() >= 2
}

/// Whether it is a roadmap by plainly numbered phases, with criteria or dependencies of their own.
fn has_full_phases(page: &Page, sections: &[PhaseSection], criteria: &[Criterion]) -> bool {
    let is_in_a_phase = |it: &Criterion| {
        index_at(sections, it.span.start).is_some_and(|at| sections[at].phase.is_plainly_numbered)
    };
    let has_own_criteria = criteria
        .iter()
        .any(|it| is_in_a_phase(it) && listed::is_explicit(page, it));
    // Once `ids` has numbered a plain roadmap, its boxes under `## v0.3` and under `## Phase 2` alike
    // have IDs, and it must stay a plain roadmap.
    let is_mixed = || {
        listed::labelled_spans(page).is_empty()
            && criteria
                .iter()
                .any(|it| it.form == Form::Checkbox && !is_in_a_phase(it))
    };
    let with_dependencies = sections
        .iter()
        .filter(|it| it.phase.is_plainly_numbered && it.has_depends_on);
    (has_own_criteria && !is_mixed()) || with_dependencies.count() >= 2
}

/// "Blocked on PR #777" in the prose of an acceptance list holds up the whole list.
fn add_blockers(page: &Page, criteria: &mut [Criterion]) {
    let spans: Vec<_> = criteria.iter().map(|each| each.span.clone()).collect();
    let mut blockers = Vec::new();
    for run in &page.markdown.prose {
        if span_at(&spans, run.span.start).is_none() {
            blockers.extend(dependency::blockers(&page.source()[run.span.clone()]));
        }
    }
    for criterion in criteria {
        criterion.blockers.extend(&blockers);
    }
}

/// The gate that an item such as `- IF-0-CORE-1 — the schema` declares.
fn declared_gate(page: &Page, item: &Item) -> Option<Named> {
    let words = page.words(item).trim_start_matches(['*', '`']);
    let gate = dependency::gate_pattern().find(words)?;
    if gate.start() != 0 || !listed::starts_a_definition(&words[gate.end()..]) {
        return None;
    }
    let start = item.span.end - words.len();
    Some(Named {
        name: gate.as_str().to_owned(),
        span: start..start + gate.end(),
    })
}

/// Lines that begin like a phase heading and have a phase's labels beneath, but were not read.
fn unread_phases(page: &Page, sections: &[PhaseSection]) -> Vec<Fault> {
    let source = page.source();
    let like_a_heading = pattern!(
        r"(?m)^#+[ \t*]*(?:(?i:phase)(?:(?-u:\b)|[0-9])|(?<noun>(?i-u:milestone|sprint|stage|iteration|wave|increment)) +[0-9]).*"
    );
    // A sentence that wraps before "depends on" is no label.
    let label = || {
        pattern!(
            r"(?m)^[^[:alnum:]]*((?i:exit criteria|depends on)[*_]*(:|[ \t]*$)|Exit [cC]riteria|Depends [oO]n)"
        )
    };
    let mut faults = Vec::new();
    for heading in like_a_heading.captures_iter(source) {
        let line = heading.get_match();
        let rest = &source[line.end()..];
        let body = &rest[..rest.find("\n#").unwrap_or(rest.len())];
        let around = index_at(sections, line.start()).map(|index| &sections[index]);
        let mut labels = label().find_iter(body);
        if page.is_literal(line.start()) {
            continue;
        }
        if let Some(noun) = heading.name("noun") {
            if around.is_none() && labels.any(|it| it.as_str().contains("Depends")) {
                faults.push(Fault::new(
                    line.range(),
                    "this heading was not read as a phase, so what it depends on is not known",
                    format!(
                        "add `labels: {{phase: [{}]}}` to roadmap.yaml",
                        noun.as_str()
                    ),
                ));
            }
        } else if around.is_none_or(|it| it.span.start != line.start()) && labels.next().is_some() {
            faults.push(Fault::new(
                line.range(),
                "this heading was not read as a phase",
                "write it as `### Phase 2 — Title (ALIAS)`: a space after the #, a number, \
                 then a dash or a colon",
            ));
        }
    }
    faults
}
