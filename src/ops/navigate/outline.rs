//! The phases and criteria of one document, nested as an editor's outline shows them.

use std::ops::Range;

use crate::model::{Criterion, Doc, Phase};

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

pub fn criteria_in(document: Doc<'_>) -> Vec<Criterion<'_>> {
    let all = document.model.criteria();
    all.filter(|criterion| criterion.document().index == document.index)
        .collect()
}

pub fn phases_in(document: Doc<'_>) -> Vec<Phase<'_>> {
    let all = document.model.phases();
    all.filter(|phase| phase.document().index == document.index)
        .collect()
}

pub fn outline(document: Doc<'_>) -> Vec<Entry<'_>> {
    let mut loose = criteria_in(document);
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
