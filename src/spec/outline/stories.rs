//! Stories such as `### US-004: Title`, or one feature to a file such as `features/PROJ-7-renew.md`.
//! Each is a phase, and tests call it by its key.

use super::listed;
use super::phase_title::keyed;
use super::phases::{self, PhaseSection};
use crate::spec::ids::Grammar;
use crate::spec::page::plain;
use crate::spec::{Criterion, Page, stated};
use crate::text::pattern;
use crate::text::words::is_one_of;

pub fn find(page: &Page) -> Vec<PhaseSection> {
    let source = page.source();
    let opening = pattern!(
        r"^[^A-Za-z]*(?i:(?:user )?story:? )?[^[:alnum:]]*((?:US|STORY)(?:-[A-Z][A-Z0-9]*)*-[0-9]+(?:\.[0-9]+)*[a-z]?)\]?"
    );
    let mut stories = phases::under_headings(page, &(0..source.len()), |section, _| {
        let heading = plain(section.title);
        let opening = opening.captures(&heading)?;
        let rest = &heading[opening[0].len()..];
        // A log of work goes over the stories of another document, and "US-004 Test 3" is a note.
        let is_log = |word: &str| is_one_of(word, "progress log changelog journal report summary");
        let has_label = source[section.span()].to_lowercase().contains("acceptance");
        let is_story = if listed::is_requirements_document(page) {
            has_label || listed::starts_a_definition(rest)
        } else {
            has_label && !page.name().split(['-', '_', '.']).any(is_log)
        };
        is_story.then(|| keyed(&opening[1], rest))
    });
    for story in &mut stories {
        story.stated = story
            .stated
            .or_else(|| stated::of_status_line(&source[story.span.clone()]));
    }
    stories
}

/// The whole document, if its file is named for a feature. Its own phases are steps of the work.
pub fn feature(page: &Page) -> Option<PhaseSection> {
    let key = key_in_file_name(page.path)?;
    let first = page.sections().next()?;
    let heading = plain(first.title);
    let title = keyed(key, heading.strip_prefix(key).unwrap_or(&heading));
    let mut feature = PhaseSection::new(title, 0..page.source().len());
    feature.phase.heading = first.heading.words.clone();
    let first_phase = page
        .sections()
        .find(|it| phases::is_phase_heading(page, it));
    let own_end = first_phase.map_or(feature.span.end, |it| it.heading.span.start);
    feature.stated = stated::of_status_line(&page.source()[..own_end]);
    Some(feature)
}

/// The `PROJ-7` of `features/PROJ-7-renew.md`.
pub fn key_in_file_name(path: &str) -> Option<&str> {
    let name = pattern!(
        r"(?:^|/)(?i:features)/(?:.*/)?([A-Z][A-Z0-9]+-[0-9]+)(?:[-_ ][^/]*)?\.[[:word:]]+$"
    );
    Some(name.captures(path)?.get(1)?.as_str())
}

/// A feature's QA notes may call its unnumbered criteria `AC-1`, `AC-2` and so on, and then its
/// tests do. If the notes go further than the list, they count in some other way.
pub fn number_by_position(page: &Page, criteria: &mut [Criterion]) {
    if criteria.iter().any(|criterion| criterion.id.is_some()) {
        return;
    }
    let source = page.source();
    let mentions = Grammar::new(["AC"]).mentions(source, 0..source.len()).found;
    let numbers = mentions
        .iter()
        .filter_map(|it| it.id["AC-".len()..].parse().ok());
    if numbers.max() != Some(criteria.len()) {
        return;
    }
    for (index, criterion) in criteria.iter_mut().enumerate() {
        criterion.id = Some(format!("AC-{}", index + 1));
    }
}
