//! Whether a document is live, a record or closed, and why. This is the only answer to that question.
//!
//! It depends on the documents, the settings and history, and never on proofs. Some reasons for a
//! record need history, so each document's is worked out when first asked for.

mod closed;
mod features;
mod records;
mod shipped;

use std::fmt;
use std::sync::OnceLock;

use index_vec::IndexVec;
use serde::{Serialize, Serializer};

use super::{Citing, Doc, DocId, Model, Request, Structure};
use crate::config::Config;
use crate::proof::Suite;
use crate::repo::Memo;
use crate::spec::Document;
use crate::spec::record::{Boxes, Genre};
use crate::text::STDIN;

pub(super) use closed::closing_reasons;
pub(super) use shipped::changes_tests;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifecycle<'m> {
    Live,
    /// Its citations describe the past, so they are neither checked nor repaired. Its criteria count.
    Record(&'m Reason),
    /// Its criteria are in no total either, and it raises no finding.
    Closed(&'m Reason),
}

impl<'m> Lifecycle<'m> {
    /// Why it is not live.
    pub fn reason(self) -> Option<&'m Reason> {
        match self {
            Self::Live => None,
            Self::Record(reason) | Self::Closed(reason) => Some(reason),
        }
    }
}

/// The reasons for records that have been worked out so far.
pub(super) struct Records {
    reasons: IndexVec<DocId, OnceLock<Option<Reason>>>,
    /// By the feature's folder.
    features: Memo<String, Option<Reason>>,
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

/// All that a lifecycle may depend on.
#[derive(Clone, Copy)]
pub(super) struct Lifecycles<'m> {
    pub structure: &'m Structure,
    pub suite: &'m Suite,
    pub config: &'m Config,
    pub records: &'m Records,
}

impl<'m> Lifecycles<'m> {
    fn of(self, index: DocId) -> Lifecycle<'m> {
        if let Some(reason) = self.structure.catalog.why_closed[index] {
            return Lifecycle::Closed(reason);
        }
        let paper = Paper { all: self, index };
        let reason = self.records.reasons[index].get_or_init(|| records::find_reason(paper));
        reason.as_ref().map_or(Lifecycle::Live, Lifecycle::Record)
    }

    pub fn of_file(self, file: &Citing) -> Lifecycle<'m> {
        if file.path == STDIN {
            return Lifecycle::Live;
        }
        match file.doc {
            Some(doc) => self.of(doc),
            None => closed::by_place(&file.path, &self.suite.snapshot, self.config)
                .map_or(Lifecycle::Live, Lifecycle::Closed),
        }
    }

    /// Whether `check` reports a file's citations and `fix` repairs them: it is live, or the user
    /// named it.
    pub fn checks_citations(self, file: &Citing, request: &Request) -> bool {
        self.of_file(file) == Lifecycle::Live || request.names(&file.path)
    }
}

/// A document, before there is a model.
#[derive(Clone, Copy)]
struct Paper<'m> {
    all: Lifecycles<'m>,
    index: DocId,
}

impl<'m> Paper<'m> {
    fn written(self) -> &'m Document {
        &self.all.structure.catalog.documents[self.index]
    }

    fn path(self) -> &'m str {
        &self.written().path
    }
}

impl<'m> Doc<'m> {
    pub fn lifecycle(self) -> Lifecycle<'m> {
        self.model.lifecycles().of(self.index)
    }

    /// Whether it is [`Lifecycle::Closed`], which can be told without history.
    pub fn is_closed(self) -> bool {
        self.model.structure.catalog.is_closed(self.index)
    }

    /// Whether it counts in totals and findings.
    pub fn counts(self) -> bool {
        let model = self.model;
        model.structure.catalog.counts(self.index, &model.request)
    }

    /// Whether its form and dependencies are worth mending: it counts, and is no story or task that
    /// is filed as finished. Its proofs are checked whenever it counts.
    pub fn is_checked(self) -> bool {
        let is_filed = self.written().signs.is_done_task && self.lifecycle() != Lifecycle::Live;
        self.counts() && (!is_filed || self.model.request.names(self.path()))
    }
}

impl Model {
    pub(super) fn lifecycles(&self) -> Lifecycles<'_> {
        Lifecycles {
            structure: &self.structure,
            suite: &self.code.suite,
            config: &self.config,
            records: &self.records,
        }
    }

    /// The documents asked about that cite code and are not live.
    pub fn citing_records(&self) -> impl Iterator<Item = Doc<'_>> {
        self.documents().filter(|doc| {
            let written = doc.written();
            let has_citation = written.citations.iter().any(|it| !it.is_doubtful());
            let cites_code = has_citation || !written.symbols.is_empty();
            cites_code && doc.is_asked_about() && doc.lifecycle() != Lifecycle::Live
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    // The user declared these. They close a document.
    Configured,
    MarkedFrozen,

    // These are guesses that close a document.
    Archived,
    Changelog,
    DatedPath,
    ClosedByDialect,
    SaysClosed,
    PlanOfClosedRoadmap,

    // With these, its criteria still count.
    OwnReport,
    Status(String),
    Genre(Genre),
    BoxesTicked,
    PhaseDone {
        alias: String,
    },
    TasksTicked {
        list: String,
        boxes: Boxes,
    },
    TasksAtRest {
        list: String,
        boxes: Boxes,
        days: i64,
    },
    CarriedOut {
        commit: String,
        days: i64,
    },
}

impl Reason {
    /// Whether the user said so to `roadmap` itself. Every other reason is a guess.
    pub fn is_declared(&self) -> bool {
        matches!(self, Self::Configured | Self::MarkedFrozen)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Configured => write!(f, "`frozen:` in the configuration covers it"),
            Self::Archived => write!(f, "it is in an archive folder"),
            Self::Changelog => write!(f, "it is a changelog"),
            Self::DatedPath => write!(f, "its path has a date"),
            Self::ClosedByDialect => write!(f, "its milestone or phase is finished"),
            Self::SaysClosed => write!(f, "its status or a banner closes it"),
            Self::MarkedFrozen => write!(f, "a `roadmap: frozen` comment closes it"),
            Self::PlanOfClosedRoadmap => write!(f, "its roadmap is closed"),
            Self::OwnReport => write!(f, "it is a report that `roadmap` wrote"),
            Self::Status(word) => write!(f, "its status is {word}"),
            Self::Genre(Genre::Review) => write!(f, "it is a review"),
            Self::Genre(Genre::Retrospective) => write!(f, "it is a retrospective"),
            Self::Genre(Genre::HandOff) => write!(f, "it is a hand-off"),
            Self::Genre(Genre::Log) => write!(f, "it is a log of progress"),
            Self::Genre(Genre::Study) => write!(f, "it is a dated audit or study"),
            Self::BoxesTicked => write!(f, "all its boxes are ticked"),
            Self::PhaseDone { alias } => write!(f, "phase {alias} is done"),
            Self::TasksTicked { list, boxes } if boxes.open == 0 => {
                write!(f, "every task in {list} is ticked")
            }
            Self::TasksTicked { list, boxes } => {
                let total = boxes.total();
                write!(f, "{} of {total} tasks in {list} are ticked", boxes.ticked)
            }
            Self::TasksAtRest { list, boxes, days } => write!(
                f,
                "{} of {} tasks in {list} are ticked, and it has not changed for {days} days",
                boxes.ticked,
                boxes.total()
            ),
            Self::CarriedOut { commit, days } => write!(
                f,
                "{commit} carried it out, with tests, and no work has followed for {days} days"
            ),
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
