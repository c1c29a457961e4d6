//! What the text at a place stands for, and all that a document declares.

use std::ops::Range;

use super::mentions;
use crate::model::{Criterion, Doc, Model, Phase, Reference};
use crate::spec::{Dependency, Target};
use crate::text::{line_end, line_start, pattern};
use crate::track::Place;

pub enum Subject<'m> {
    /// Several for a range, and for an ambiguous mention.
    Criteria(Vec<Criterion<'m>>),
    Phase(Phase<'m>),
    Citation(Reference<'m>),
    /// The test or definition that a `path::name` leads to.
    Code(Place),
}

type Found<'m> = Option<(Range<usize>, Subject<'m>)>;

/// A cursor just after a word is still on it.
fn touches(span: &Range<usize>, offset: usize) -> bool {
    span.start <= offset && offset <= span.end
}

/// The subject at `offset`, and the text that stands for it.
pub fn subject_at<'m>(model: &'m Model, path: &str, offset: usize) -> Found<'m> {
    if let Some(found) = mention_at(model, path, offset) {
        return Some(found);
    }
    for reference in model.references_in(path) {
        if touches(&reference.citation.span, offset) {
            return Some((
                reference.citation.span.clone(),
                Subject::Citation(reference),
            ));
        }
    }
    let document = model.document_at(path);
    document
        .and_then(|doc| pin_at(doc, offset).or_else(|| declared_at(doc, offset)))
        .or_else(|| alias_at(model, path, offset))
}

fn mention_at<'m>(model: &'m Model, path: &str, offset: usize) -> Found<'m> {
    let mut here = mentions::in_file(model, path);
    here.retain(|named| touches(&named.mention.span, offset) && !named.criteria.is_empty());
    let spans = here.iter().map(|named| named.mention.span.clone());
    let span = spans.min_by_key(|span| span.end)?;
    // On the first ID of a range, that one alone is meant.
    here.retain(|named| named.mention.span == span);
    let criteria = here.into_iter().flat_map(|named| named.criteria).collect();
    Some((span, Subject::Criteria(criteria)))
}

fn pin_at(document: Doc<'_>, offset: usize) -> Found<'_> {
    let mut symbol_refs = document.written().symbols.iter();
    let symbol_ref = symbol_refs.find(|symbol_ref| touches(&symbol_ref.span, offset))?;
    let place = document.model.place_of(symbol_ref)?;
    Some((symbol_ref.span.clone(), Subject::Code(place)))
}

/// A criterion with no ID or a short one, a phase's heading, or one of its dependencies.
fn declared_at(document: Doc<'_>, offset: usize) -> Found<'_> {
    for criterion in document.criteria() {
        let lead = &criterion.written().lead;
        if touches(lead, offset) {
            return Some((lead.clone(), Subject::Criteria(vec![criterion])));
        }
    }
    for phase in phases_in(document) {
        let written = phase.heading();
        for dependency in &written.dependencies {
            if touches(&dependency.span, offset)
                && let Some(meant) = phase_meant_by(phase, dependency)
            {
                return Some((dependency.span.clone(), Subject::Phase(meant)));
            }
        }
        if written.heading.contains(&offset) {
            return Some((written.heading.clone(), Subject::Phase(phase)));
        }
    }
    None
}

pub(super) fn phase_meant_by<'m>(phase: Phase<'m>, dependency: &Dependency) -> Option<Phase<'m>> {
    let source = phase.document().text().as_str();
    phase.depends_on().find(|other| match &dependency.target {
        Target::Alias(name) | Target::Word(name) => other.alias().eq_ignore_ascii_case(name),
        Target::Number(number) => other.heading().number == *number,
        Target::Gate(gate) => other.heading().produces.iter().any(|it| it.name == *gate),
        Target::External(_) => {
            let written = source.get(dependency.span.clone()).unwrap_or_default();
            other.document().index != phase.document().index && written.ends_with(other.alias())
        }
        Target::PullRequest(_) => false,
    })
}

/// A word that is exactly a phase's alias, such as `SYNC` or `US-004`.
fn alias_at<'m>(model: &'m Model, path: &str, offset: usize) -> Found<'m> {
    let text = model.snapshot.text(path).ok()?;
    let source = text.as_str();
    let start = line_start(source, offset);
    let mut words = pattern!(r"\w+([-.]\w+)*").find_iter(&source[start..line_end(source, offset)]);
    let word = words.find(|word| touches(&word.range(), offset - start))?;
    let alias = word.as_str();
    let document = model.document_at(path);
    // `A` and `2` are ordinary words, and in code so is `SYNC`.
    let is_distinct = alias.len() > 1 && alias.contains(char::is_uppercase);
    let is_prose = document.is_some() || path == model.config.path;
    if !is_distinct || !(is_prose || alias.contains('-')) {
        return None;
    }
    let mut phases: Vec<Phase> = model.phases().filter(|it| it.alias() == alias).collect();
    if phases.len() > 1 {
        let home = document?.answers().or(document)?;
        phases.retain(|phase| phase.document().written().scope == home.written().scope);
    }
    let [phase] = phases[..] else { return None };
    Some((
        start + word.start()..start + word.end(),
        Subject::Phase(phase),
    ))
}

pub enum Entry<'m> {
    Phase {
        phase: Phase<'m>,
        /// From its heading to the end of its last criterion.
        span: Range<usize>,
        criteria: Vec<Criterion<'m>>,
    },
    /// A criterion that stands under no phase of this document.
    Criterion(Criterion<'m>),
}

fn phases_in(document: Doc<'_>) -> Vec<Phase<'_>> {
    let all = document.model.phases();
    all.filter(|phase| phase.document().index == document.index)
        .collect()
}

/// The phases and criteria of one document, nested as an editor's outline shows them.
pub fn outline(document: Doc<'_>) -> Vec<Entry<'_>> {
    let mut loose = Vec::from_iter(document.criteria());
    let mut entries = Vec::new();
    for phase in phases_in(document) {
        let mut span = phase.heading().heading.clone();
        let is_under = |criterion: &mut Criterion| {
            criterion.phase().is_some_and(|it| it.index == phase.index)
                && criterion.written().span.start >= span.start
        };
        let criteria: Vec<Criterion> = loose.extract_if(.., is_under).collect();
        for criterion in &criteria {
            span.end = span.end.max(criterion.written().span.end);
        }
        entries.push(Entry::Phase {
            phase,
            span,
            criteria,
        });
    }
    entries.extend(loose.into_iter().map(Entry::Criterion));
    entries.sort_by_key(|entry| match entry {
        Entry::Phase { span, .. } => span.start,
        Entry::Criterion(criterion) => criterion.written().span.start,
    });
    entries
}
