//! A distinctive ID, such as `EC-M3-1`, that several documents list is one criterion. A sign-off
//! or an index repeats it, and gives its verdict.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reports::{self, Report, Verdict, Verification};
use crate::repo::paths;
use crate::spec::{Claim, Criterion, Document, Form, Page, ids};
use crate::text::words;

/// The share of its words that a shortened criterion has in common with the full one.
const SHARED_WORDS: f32 = 0.6;

/// What a document is to the criteria that it lists. A later one has the last word on them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Other,
    Index,
    SignOff,
}

/// A document, and one of its criteria.
type Place = (usize, usize);

fn role(document: &Document) -> Role {
    let name = paths::stem(&document.path).to_lowercase();
    let name = name.replace(['-', '_', ' '], "");
    if name.contains("signoff") {
        Role::SignOff
    } else if name.contains("traceability") {
        Role::Index
    } else {
        Role::Other
    }
}

/// Records the verdicts that a document gives, in case another declares their criteria.
pub fn read(page: &Page, document: &mut Document) {
    if document.dialect.is_some() || document.verification.is_some() {
        return;
    }
    let mut rows = reports::in_rows(page);
    for criterion in &document.criteria {
        if let (Some(id), Some(mark)) = (&criterion.id, &criterion.mark) {
            let report = Report {
                claim: criterion.claim,
                span: mark.clone(),
                is_shared: false,
            };
            rows.push((id.clone(), report));
        }
    }
    // Only its own document takes a criterion out of the total.
    rows.retain(|(id, it)| ids::alias_of(id).is_some() && it.claim != Claim::Dropped);
    document.verification = Some(Verification {
        scope: None,
        failed_phase: None,
        rows,
    });
}

/// Drops the repeats, and gives each criterion its verdict. A closed document has no say.
pub fn merge_repeats(documents: &mut [Document], is_closed: impl Fn(usize) -> bool) {
    let roles: Vec<Role> = documents.iter().map(role).collect();
    let mut declared: Vec<(&str, Place)> = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        for (position, criterion) in document.criteria.iter().enumerate() {
            if let Some(id) = &criterion.id
                && ids::alias_of(id).is_some()
            {
                declared.push((id, (index, position)));
            }
        }
    }
    declared.par_sort();
    let mut given: FxHashMap<&str, Vec<(usize, &Report)>> = FxHashMap::default();
    for (index, document) in documents.iter().enumerate() {
        if let Some(verification) = &document.verification
            && verification.scope.is_none()
            && !is_closed(index)
        {
            for (id, report) in &verification.rows {
                given.entry(id).or_default().push((index, report));
            }
        }
    }

    let at = |(index, position): Place| &documents[index].criteria[position];
    let is_listed = |index: usize| documents[index].dialect.is_none() && !is_closed(index);
    let mut repeats: FxHashSet<Place> = FxHashSet::default();
    let mut verdicts = Vec::new();
    for namesakes in declared.chunk_by(|a, b| a.0 == b.0) {
        let id = namesakes[0].0;
        if namesakes.len() == 1 && !given.contains_key(id) {
            continue;
        }
        let mut places = Vec::from_iter(namesakes.iter().map(|&(_, place)| place));
        places.sort_by_key(|&place| (roles[place.0], at(place).claim != Claim::None));
        let (first, others) = (places[0], &places[1..]);
        let repeats_first = |&other: &Place| {
            other.0 != first.0
                && is_listed(other.0)
                && (roles[other.0] > roles[first.0] || restates(at(other), at(first)))
        };
        // Where two documents each have a criterion by this name, a verdict may be for either.
        if is_closed(first.0) || !others.iter().all(repeats_first) {
            continue;
        }
        repeats.extend(others);
        // A stray row can speak for a criterion that has no mark, but cannot deny a tick.
        let has_a_say = |&&(index, _): &&(usize, &Report)| {
            index != first.0
                && (at(first).claim == Claim::None
                    || roles[index] == Role::SignOff
                    || others.iter().any(|other| other.0 == index))
        };
        let reports = given.get(id).into_iter().flatten().filter(has_a_say);
        let weight =
            |index: usize, report: &Report| (roles[index], u8::MAX - report.claim.progress());
        if let Some(&(index, report)) = reports.max_by_key(|(index, it)| weight(*index, it)) {
            verdicts.push((first, index, report.clone()));
        }
    }
    for (place, source, report) in verdicts {
        give_verdict(documents, place, source, &report);
    }
    for (index, document) in documents.iter_mut().enumerate() {
        let mut places = (0..).map(|position| (index, position));
        document.retain_criteria(|_| places.next().is_some_and(|it| !repeats.contains(&it)));
    }
}

/// Two boxes are two criteria, since the roadmap of each release may number its own afresh.
fn restates(repeat: &Criterion, first: &Criterion) -> bool {
    if repeat.form <= Form::Dialect {
        return false;
    }
    if matches!(repeat.form, Form::Row | Form::IndexRow)
        && repeat.mark.is_some()
        && first.claim == Claim::None
    {
        return true;
    }
    let words_of = |it: &Criterion| -> FxHashSet<String> {
        words::split(&it.text).map(str::to_lowercase).collect()
    };
    let (own, other) = (words_of(repeat), words_of(first));
    let shared = own.intersection(&other).count();
    shared > 0 && shared as f32 >= SHARED_WORDS * own.len().min(other.len()) as f32
}

/// A criterion's own empty box keeps it open, whatever the verdict.
fn give_verdict(documents: &mut [Document], place: Place, source: usize, report: &Report) {
    let verdict = Verdict::new(&documents[source], report);
    let document = &mut documents[place.0];
    let criterion = &mut document.criteria[place.1];
    if criterion.claim == Claim::None {
        criterion.claim = verdict.claim;
    } else if criterion.claim == Claim::Done && verdict.claim != Claim::Done {
        let conflict = reports::dispute(criterion, &verdict.place, &verdict.words);
        document.conflicts.push(conflict);
    }
    let source = &mut documents[source];
    let mut known = source.unknown_statuses.iter();
    if verdict.claim == Claim::Unknown && !known.any(|it| it.span == report.span) {
        let fault = reports::unknown(source.text.as_str(), report.span.clone());
        source.unknown_statuses.push(fault);
    }
}
