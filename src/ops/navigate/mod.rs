//! What stands at a place in a file, where it is declared, and what refers to it.
//!
//! Places are paths and byte offsets in the decoded text, so nothing here knows of an editor.

mod complete;
mod mentions;
mod rename;
mod subject;

use std::ops::Range;

use crate::model::{Criterion, LinkedTest, Model, Phase};
use crate::repo::paths;
use crate::text::Lines;

pub use complete::{Completed, complete};
pub use rename::{renamable, rename};
pub use subject::{Entry, Subject, outline, subject_at};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: String,
    pub span: Range<usize>,
}

impl Location {
    fn new(path: &str, span: &Range<usize>) -> Self {
        Self {
            path: path.to_owned(),
            span: span.clone(),
        }
    }

    fn of_criterion(criterion: Criterion) -> Self {
        Self::new(criterion.document().path(), &criterion.written().lead)
    }

    fn of_phase(phase: Phase) -> Self {
        Self::new(phase.document().path(), &phase.heading().heading)
    }

    fn of_lines(model: &Model, path: &str, lines: Lines) -> Option<Self> {
        let text = model.snapshot.text(path).ok()?;
        let span = text.line_span(lines.start).start..text.line_span(lines.end).end;
        Some(Self::new(path, &span))
    }

    fn of_test(model: &Model, linked: &LinkedTest) -> Option<Self> {
        Self::of_lines(model, &linked.path, Lines::single(linked.test.line))
    }
}

/// Where the thing at a place is declared. From a criterion itself, that leads on to its tests.
pub fn definition(model: &Model, path: &str, offset: usize) -> Vec<Location> {
    let Some((span, subject)) = subject_at(model, path, offset) else {
        return Vec::new();
    };
    if let Subject::Criteria(criteria) = &subject
        && let [only] = criteria[..]
        && Location::of_criterion(only) == Location::new(path, &span)
        && !only.evidence().tests.is_empty()
    {
        let tests = only.evidence().tests.iter();
        return in_order(
            tests
                .filter_map(|it| Location::of_test(model, it))
                .collect(),
        );
    }
    declarations(model, &subject)
}

/// What refers to the thing at a place. On a line of code, those are the citations of that line and
/// the criteria that the test around it is linked to.
pub fn references(
    model: &Model,
    path: &str,
    offset: usize,
    with_declaration: bool,
) -> Vec<Location> {
    let Some((_, subject)) = subject_at(model, path, offset) else {
        let Ok(text) = model.snapshot.text(path) else {
            return Vec::new();
        };
        return in_order(referring_to_line(model, path, text.line_of(offset)));
    };
    let mut found = Vec::new();
    match &subject {
        Subject::Criteria(criteria) => {
            for &criterion in criteria {
                found.extend(referring_to_criterion(criterion));
            }
        }
        Subject::Phase(phase) => found.extend(referring_to_phase(*phase)),
        Subject::Citation(reference) => {
            if let Some(place) = &reference.tracked.now {
                found.extend(citing(model, &place.path, place.lines.start));
            }
        }
        Subject::Code(place) => {
            found.extend(referring_to_line(model, &place.path, place.lines.start));
        }
    }
    let declared = declarations(model, &subject);
    found.retain(|location| !declared.contains(location));
    if with_declaration {
        found.extend(declared);
    }
    in_order(found)
}

fn in_order(mut locations: Vec<Location>) -> Vec<Location> {
    locations.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
    locations.dedup_by(|a, b| a.path == b.path && a.span.start == b.span.start);
    locations
}

fn declarations(model: &Model, subject: &Subject) -> Vec<Location> {
    match subject {
        Subject::Criteria(criteria) => criteria
            .iter()
            .copied()
            .map(Location::of_criterion)
            .collect(),
        Subject::Phase(phase) => vec![Location::of_phase(*phase)],
        Subject::Citation(reference) => match &reference.tracked.now {
            Some(now) => Vec::from_iter(Location::of_lines(model, &now.path, now.lines)),
            None => Vec::new(),
        },
        Subject::Code(place) => Vec::from_iter(Location::of_lines(model, &place.path, place.lines)),
    }
}

fn referring_to_criterion(criterion: Criterion) -> Vec<Location> {
    let mut found = Vec::new();
    for named in mentions::of(criterion) {
        found.push(Location::new(&named.path, &named.mention.span));
    }
    // A test with a mention inside it is listed once, by that mention.
    for linked in &criterion.evidence().tests {
        let has_mention = found.iter().any(|mention: &Location| {
            mention.path == linked.path && linked.test.span.contains(&mention.span.start)
        });
        if !has_mention {
            found.extend(Location::of_test(criterion.model, linked));
        }
    }
    found
}

fn referring_to_phase(phase: Phase) -> Vec<Location> {
    let mut found = Vec::new();
    for other in phase.model.phases() {
        for dependency in &other.heading().dependencies {
            let meant = subject::phase_meant_by(other, dependency);
            if meant.is_some_and(|meant| meant.index == phase.index) {
                found.push(Location::new(other.document().path(), &dependency.span));
            }
        }
    }
    for plan in phase.plans() {
        found.push(Location::new(plan.path(), &(0..0)));
    }
    found
}

fn referring_to_line(model: &Model, path: &str, line: u32) -> Vec<Location> {
    let mut found = citing(model, path, line);
    for (document, symbol_ref) in model.live_symbols() {
        if paths::ends_with(path, &symbol_ref.path)
            && let Some(place) = model.place_of(symbol_ref)
            && place.path == path
            && place.lines.contains(line)
        {
            found.push(Location::new(document.path(), &symbol_ref.span));
        }
    }
    for criterion in model.criteria() {
        let mut tests = criterion.evidence().tests.iter();
        if tests.any(|linked| linked.path == path && linked.test.lines.contains(line)) {
            found.push(Location::of_criterion(criterion));
        }
    }
    found
}

/// The live citations whose code is at this line today, whatever number they give.
fn citing(model: &Model, path: &str, line: u32) -> Vec<Location> {
    let mut found = Vec::new();
    for reference in model.live_references() {
        if let Some(now) = &reference.tracked.now
            && now.path == path
            && now.lines.contains(line)
        {
            found.push(Location::new(
                &reference.file.path,
                &reference.citation.span,
            ));
        }
    }
    found
}
