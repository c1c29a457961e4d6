//! Which documents are records of the past, and why. This is the only answer to that question.
//!
//! A record's citations are neither checked nor repaired. Its criteria still count, unless it is
//! also closed. Some reasons need history, so each document's is worked out when first asked for.

mod features;
mod reason;
mod shipped;

use std::sync::OnceLock;

use index_vec::IndexVec;

use super::structure::closed_by_place;
use super::{Doc, DocId, Model, PhaseId, State, Structure};
use crate::repo::Memo;
use crate::spec::record::{Genre, Status};
use crate::spec::{self, Document, Kind};

pub use reason::Record;

pub(super) struct Records {
    reasons: IndexVec<DocId, OnceLock<Option<Record>>>,
    /// By the feature's folder.
    features: Memo<String, Option<Record>>,
}

impl Records {
    pub(super) fn new(structure: &Structure) -> Self {
        let documents = structure.catalog.documents.iter();
        Self {
            reasons: documents.map(|_| OnceLock::new()).collect(),
            features: Memo::default(),
        }
    }
}

impl<'m> Doc<'m> {
    /// Why its citations describe the past, if they do.
    pub fn record(self) -> Option<&'m Record> {
        let structure = &self.model.structure;
        if let Some(reason) = structure.catalog.why_closed(self.index) {
            return Some(reason);
        }
        let reason = &self.model.records.reasons[self.index];
        reason.get_or_init(|| find_reason(self)).as_ref()
    }
}

impl Model {
    /// The documents asked about that cite code and are records.
    pub fn citing_records(&self) -> impl Iterator<Item = Doc<'_>> {
        self.documents().filter(|doc| {
            let written = doc.written();
            let has_citation = written.citations.iter().any(|it| !it.is_doubtful());
            let cites_code = has_citation || !written.symbols.is_empty();
            cites_code && doc.is_asked_about() && doc.is_record()
        })
    }
}

/// Whether a document could turn out to be a record, before proofs and history are known.
pub(super) fn may_be_record(structure: &Structure, doc: DocId) -> bool {
    let document = &structure.catalog.documents[doc];
    structure.catalog.is_closed(doc)
        || spec::telling_path(&document.path) != document.path
        || by_own_words(document).is_some()
        || document.signs.genre.is_some()
        || document.signs.is_work_item
        || phase_of(structure, doc).is_some()
        || features::folder_of(&document.path).is_some()
}

fn find_reason(doc: Doc) -> Option<Record> {
    let document = doc.written();
    if document.signs.is_marked_live {
        return None;
    }
    // Its path may tell of the past even where its dialect keeps it from being closed.
    if let Some(reason) = closed_by_place(doc.path(), &doc.model.snapshot, &doc.model.config) {
        return Some(reason.clone());
    }
    if let Some(reason) = by_own_words(document).or_else(|| by_phase(doc)) {
        return Some(reason);
    }
    // The boxes in a feature's plan are checks on the design. Only its task list tells of the work.
    if let Some(folder) = features::folder_of(doc.path())
        && features::is_feature(doc.model, folder)
    {
        return features::reason(doc, folder);
    }
    if document.signs.is_guide {
        return None;
    }
    if is_finished_study(doc) {
        return Some(Record::Genre(Genre::Study));
    }
    by_own_work(doc)
}

/// The research for an open phase is in use, whatever its date. So is an audit with boxes to tick.
fn is_finished_study(doc: Doc) -> bool {
    let document = doc.written();
    genre(document) == Some(Genre::Study)
        && document.signs.boxes.open == 0
        && phase_of(&doc.model.structure, doc.index).is_none()
}

fn by_own_words(document: &Document) -> Option<Record> {
    let signs = &document.signs;
    if signs.is_own_report {
        return Some(Record::OwnReport);
    }
    if let Some(Status::Finished(word)) = &signs.status {
        return Some(Record::Status(word.clone()));
    }
    match genre(document)? {
        // That depends on the work that it is for.
        Genre::Study => None,
        genre => Some(Record::Genre(genre)),
    }
}

fn genre(document: &Document) -> Option<Genre> {
    // A roadmap that came out of a review is still a roadmap.
    let is_for_work = matches!(document.kind, Kind::Roadmap | Kind::Plan | Kind::Dialect(_))
        && !document.kind.is_informal();
    if is_for_work || document.signs.status == Some(Status::UnderWay) {
        return None;
    }
    document.signs.genre
}

fn by_phase(doc: Doc) -> Option<Record> {
    let phase = doc.model.phase(phase_of(&doc.model.structure, doc.index)?);
    let alias = phase.alias().to_owned();
    if phase.state() == State::Done {
        return Some(Record::PhaseDone { alias });
    }
    if doc.written().signs.status == Some(Status::UnderWay) {
        return None;
    }
    let why = phase.looks_done()?;
    Some(Record::PhaseLooksDone { alias, why })
}

/// The phase that a document plans, or in whose folder it lies.
pub(super) fn phase_of(structure: &Structure, doc: DocId) -> Option<PhaseId> {
    if let Some(phase) = structure.plans.phase_of(doc) {
        return Some(phase);
    }
    let name = spec::phase_of_notes(structure.catalog.path(doc))?;
    structure.catalog.find_phases(&name).into_iter().next()
}

/// A plan, story or task that stands alone. A roadmap is never one: it goes on stating what holds.
fn by_own_work(doc: Doc) -> Option<Record> {
    let document = doc.written();
    let signs = &document.signs;
    let is_work_item = signs.is_work_item || document.kind == Kind::Plan;
    let states_what_holds =
        matches!(document.kind, Kind::Roadmap | Kind::Dialect(_)) && !document.kind.is_informal();
    if !is_work_item || states_what_holds || signs.status == Some(Status::UnderWay) {
        return None;
    }
    if signs.boxes.are_all_ticked() {
        return Some(Record::BoxesTicked);
    }
    // The plan of an open phase is open, whatever else was committed.
    if phase_of(&doc.model.structure, doc.index).is_some() || !shipped::boxes_allow(signs.boxes) {
        return None;
    }
    let issue = signs.issue?;
    shipped::by_commit(doc, |subject| shipped::names_issue(subject, issue))
}
