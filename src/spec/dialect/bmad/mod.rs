//! BMAD: each story is a phase, with criteria that are numbered from 1 and ticked by its tasks.
//!
//! The first criterion of story 2.3 is `AC-2.3.1`. A story has a file of its own once work on it
//! nears. Until then it stands only among the epics.

mod criteria;
mod dependencies;
mod notation;
mod project;
mod status;
mod tasks;

use std::ops::Range;

use super::{Dialect, Notation, Part};
use crate::spec::outline::listed;
use crate::spec::page::plain;
use crate::spec::{Claim, Criterion, Document, Form, Page, Phase};
use crate::text::words::from_first_word;
use crate::text::{line_end, pattern};

pub const DIALECT: Dialect = Dialect {
    phase_noun: "story",
    owns_folder: Some(|_| false),
    tool_folders: &["_bmad", ".bmad", ".bmad-core", "bmad-core"],
    notation: Some(Notation {
        covers: notation::is_full,
        marker: "AC",
        find_mentions: notation::find_mentions,
        partial_start: None,
    }),
    // A story is a piece of work, and becomes a record as any other does.
    is_informal: true,
    full_id: Some(notation::full_id),
    is_side_file: project::is_sprint_status,
    resolve_project: Some(project::resolve),
    ..Dialect::new("bmad", "BMAD document", read)
};

/// A story, and the part of the document that tells it.
struct Story {
    /// As in `2.3` or `1.6a`.
    number: String,
    title: String,
    heading: Range<usize>,
    span: Range<usize>,
}

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    if let Some(story) = story_of_file(page) {
        let status = status::of_file(page);
        let criteria = criteria::read(page, &story);
        // Notes on a story, such as a spike's findings, often bear its title.
        if criteria.is_empty() && (status.is_none() || number_in_name(page).is_none()) {
            return None;
        }
        add_story(page, &story, status, criteria, document);
        // A finished story is a record, and its criteria still count.
        if status == Some(Claim::Done) && document.is_closed {
            document.is_closed = false;
        }
    } else if lists_stories(page.path) {
        let mut stories = Vec::new();
        for story in stories_in_sections(page) {
            stories.push((criteria::read(page, &story), story));
        }
        let is_bmads = page.path.contains("bmad");
        if stories.is_empty() || (!is_bmads && stories.iter().all(|(own, _)| own.is_empty())) {
            return None;
        }
        for (criteria, story) in stories {
            let status = status::of_section(page, &story);
            add_story(page, &story, status, criteria, document);
        }
    } else {
        return None;
    }
    add_other_criteria(page, document);
    Some(Part::Spec)
}

fn add_story(
    page: &Page,
    story: &Story,
    status: Option<Claim>,
    mut criteria: Vec<criteria::Numbered>,
    document: &mut Document,
) {
    tasks::tick(page, story, &mut criteria, &mut document.faults);
    tasks::read_test_tables(page, story, &mut criteria);
    if criteria.is_empty() {
        document.faults.extend(criteria::unread(page, story));
    }
    for numbered in criteria {
        document.criteria.push(Criterion {
            phase: Some(document.phases.len()),
            ..numbered.criterion
        });
    }
    document.phases.push(Phase {
        alias: story.number.clone(),
        number: story.number.clone(),
        title: story.title.clone(),
        heading: story.heading.clone(),
        dependencies: dependencies::read(page, story),
        status,
        ..Phase::default()
    });
}

/// Keeps the boxes with IDs of the repository's own, wherever in the document they stand.
fn add_other_criteria(page: &Page, document: &mut Document) {
    let own: Vec<Range<usize>> = document.criteria.iter().map(|it| it.span.clone()).collect();
    for criterion in listed::criteria(page) {
        let has_own_id = criterion.id.as_deref().is_some_and(notation::is_foreign);
        let is_read = crate::text::span_at(&own, criterion.span.start).is_some();
        if has_own_id && criterion.form == Form::Checkbox && !is_read {
            document.criteria.push(criterion);
        }
    }
    document.criteria.sort_by_key(|it| it.span.start);
}

/// Whether a file is one that may tell many stories: the epics, one epic, or the requirements.
fn lists_stories(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let listing = pattern!(r"(^|[/_-])(epics?|prd|stories)([._0-9-][^/]*|/[^/]*)$");
    let review = pattern!(r"(retro|review|report|validation|summary|context)[^/]*$");
    let is_an_epic = pattern!(r"(^|/)epic-?[0-9]+[^/]*$").is_match(&path)
        && !pattern!(r"epic-?[0-9]+-(retro|context)").is_match(&path);
    is_an_epic || (listing.is_match(&path) && !review.is_match(&path))
}

/// The story that the whole file tells, going by its title or else by its name.
fn story_of_file(page: &Page) -> Option<Story> {
    let source = page.source();
    let start = page.markdown.body_start;
    let heading = match page.sections().next() {
        Some(first) if first.heading.level == 1 => first.heading.words.clone(),
        _ => start..line_end(source, start),
    };
    let title = page.title();
    let in_name = number_in_name(page);
    let story_folder = pattern!(r"(^|/)(stories|(implementation|sprint)[-_]artifacts)(/|$)");
    let is_filed = story_folder.is_match(&page.folder().to_ascii_lowercase())
        || page.name().ends_with(".story.md");
    let (number, title) = match split_heading(&title) {
        Some(titled) if is_filed || in_name.is_some() => titled,
        None if is_filed => (in_name?, title),
        _ => return None,
    };
    // QA files its assessments under the number and title of their story.
    if page.folder().split('/').any(|folder| folder == "qa") {
        return None;
    }
    Some(Story {
        number,
        title,
        heading,
        span: start..source.len(),
    })
}

fn stories_in_sections(page: &Page) -> Vec<Story> {
    let mut stories: Vec<Story> = Vec::new();
    for section in page.sections() {
        let Some((number, title)) = split_heading(&plain(section.title)) else {
            continue;
        };
        if let Some(outer) = stories.last_mut() {
            outer.span.end = outer.span.end.min(section.heading.span.start);
        }
        stories.push(Story {
            number,
            title,
            heading: section.heading.words.clone(),
            span: section.span(),
        });
    }
    stories
}

/// The number and title in `Story 2.3: Renew`.
fn split_heading(heading: &str) -> Option<(String, String)> {
    let story = pattern!(
        r"^(?i-u:(?:user )?story[ -]([0-9]+(?:[.-][0-9]+[a-z]?)+))\b[ .:—–\x{FFFD}-]*(.*)"
    );
    let found = story.captures(from_first_word(heading))?;
    Some((notation::story_number(&found[1]), found[2].to_owned()))
}

/// `2.3` for `2-3-renew.md`, `2.3.story.md` or `story-2.3.md`.
fn number_in_name(page: &Page) -> Option<String> {
    notation::leading_story_number(&page.name())
}
