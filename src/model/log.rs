//! The model's decisions about documents and criteria, for the log.

use tracing::{Level, debug, enabled};

use super::{Doc, Lifecycle, Model, Question, verdicts};
use crate::spec::DocumentKind;
use crate::text::words::count;

/// These are told from the finished model, so that a reading from the cache is explained too.
pub(super) fn decisions(model: &Model) {
    if !enabled!(Level::DEBUG) {
        return;
    }
    for doc in model.documents() {
        let path = doc.path();
        let kind = doc.written().kind.label();
        debug!("{path} is read as {kind}: {}", why_its_kind(doc));
        match doc.lifecycle() {
            Lifecycle::Live => {
                debug!("{path} is live: no status, date or box says that it is past")
            }
            Lifecycle::Record(reason) => debug!("{path} is a record: {reason}"),
            Lifecycle::Closed(reason) => debug!("{path} is closed: {reason}"),
        }
    }
    if model.request.question == Question::Citations {
        return;
    }
    for criterion in model.criteria().filter(|it| it.is_read()) {
        debug!(
            "{}:{}: the proof of {} is {}: {}",
            criterion.document().path(),
            criterion.line(),
            criterion.label(),
            criterion.proof().name(),
            verdicts::reason(criterion)
        );
    }
}

fn why_its_kind(doc: Doc) -> String {
    let written = doc.written();
    let phases = count(written.phases.len(), "phase");
    let criteria = count(written.criteria.len(), "criterion");
    match written.kind {
        DocumentKind::Roadmap | DocumentKind::PlainRoadmap | DocumentKind::Stories => {
            format!("it has {phases} and {criteria}")
        }
        DocumentKind::Checklist | DocumentKind::Requirements => {
            format!("it lists {criteria}, in no tool's format")
        }
        DocumentKind::Dialect(_) => {
            format!("it has that format's layout, with {phases} and {criteria}")
        }
        DocumentKind::Plan => match written.plan.as_ref().and_then(|plan| plan.answers) {
            Some(roadmap) => format!("it answers {}", doc.model.document(roadmap.into()).path()),
            None => "it has a plan's layout, and its roadmap was not found".to_owned(),
        },
        DocumentKind::Tasks => "it lists the tasks of a spec".to_owned(),
        DocumentKind::EvidenceTable => {
            "it gives evidence for criteria, and declares none".to_owned()
        }
        DocumentKind::Prose if written.signs.is_own_report => "`roadmap` wrote it".to_owned(),
        DocumentKind::Prose => "it declares no criteria of its own, or is a template".to_owned(),
    }
}
