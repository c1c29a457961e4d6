//! Which documents are records: their citations describe the past, and their criteria still count.

use super::{Paper, Reason, closed, features, shipped};
use crate::model::PhaseId;
use crate::spec::record::{Genre, Status};
use crate::spec::{self, Document, DocumentKind};

pub(super) fn find_reason(doc: Paper) -> Option<Reason> {
    let document = doc.written();
    if document.signs.is_marked_live {
        return None;
    }
    // Its path may tell of the past even where its dialect keeps it from being closed.
    if let Some(reason) = closed::by_place(doc.path(), &doc.all.suite.snapshot, doc.all.config) {
        return Some(reason.clone());
    }
    if let Some(reason) = by_own_words(document).or_else(|| by_phase(doc)) {
        return Some(reason);
    }
    // The boxes in a feature's plan are checks on the design. Only its task list tells of the work.
    if let Some(folder) = features::folder_of(doc.path())
        && features::is_feature(doc.all, folder)
    {
        return features::reason(doc, folder);
    }
    if document.signs.is_guide {
        return None;
    }
    if is_finished_study(doc) {
        return Some(Reason::Genre(Genre::Study));
    }
    by_own_work(doc)
}

/// The research for an open phase is in use, whatever its date. So is an audit with boxes to tick.
fn is_finished_study(doc: Paper) -> bool {
    let document = doc.written();
    genre(document) == Some(Genre::Study)
        && document.signs.boxes.open == 0
        && phase_of(doc).is_none()
}

fn by_own_words(document: &Document) -> Option<Reason> {
    let signs = &document.signs;
    if signs.is_own_report {
        return Some(Reason::OwnReport);
    }
    if let Some(Status::Finished(word)) = &signs.status {
        return Some(Reason::Status(word.clone()));
    }
    match genre(document)? {
        // That depends on the work that it is for.
        Genre::Study => None,
        genre => Some(Reason::Genre(genre)),
    }
}

fn genre(document: &Document) -> Option<Genre> {
    // A roadmap that came out of a review is still a roadmap.
    let is_for_work = document.kind == DocumentKind::Plan || states_what_holds(document);
    if is_for_work || document.signs.status == Some(Status::UnderWay) {
        return None;
    }
    document.signs.genre
}

fn states_what_holds(document: &Document) -> bool {
    use DocumentKind::{Dialect, Requirements, Roadmap};
    matches!(document.kind, Roadmap | Requirements | Dialect(_)) && !document.kind.is_informal()
}

/// Only ticks and statuses count here. A phase that is finished by its tests alone makes no record.
fn by_phase(doc: Paper) -> Option<Reason> {
    let structure = doc.all.structure;
    let phase = phase_of(doc)?;
    let alias = structure.catalog.heading(phase).alias.clone();
    let is_done = structure.is_phase_done(phase, |_| false);
    is_done.then_some(Reason::PhaseDone { alias })
}

/// The phase that a document plans, or in whose folder it lies.
fn phase_of(doc: Paper) -> Option<PhaseId> {
    let structure = doc.all.structure;
    if let Some(phase) = structure.plans.phase_of(doc.index) {
        return Some(phase);
    }
    let name = spec::phase_of_notes(doc.path())?;
    structure.catalog.find_phases(&name).into_iter().next()
}

/// A plan, story or task that stands alone. A roadmap is never one: it goes on stating what holds.
fn by_own_work(doc: Paper) -> Option<Reason> {
    let document = doc.written();
    let signs = &document.signs;
    let is_work_item = signs.is_work_item || document.kind == DocumentKind::Plan;

    if !is_work_item || states_what_holds(document) || signs.status == Some(Status::UnderWay) {
        return None;
    }
    if signs.boxes.are_all_ticked() {
        return Some(Reason::BoxesTicked);
    }
    // The plan of an open phase is open, whatever else was committed.
    if phase_of(doc).is_some() || !shipped::boxes_allow(signs.boxes) {
        return None;
    }
    let issue = signs.issue?;
    shipped::by_commit(doc, &[&issue.to_string()], |subject| {
        shipped::names_issue(subject, issue)
    })
}
