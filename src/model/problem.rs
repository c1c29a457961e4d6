//! What a stage could not read or link. The rules turn these into findings.

use std::ops::Range;

use super::{DocId, DocSpan, PhaseId};

pub enum Problem {
    Unreadable {
        path: String,
        line: u32,
        reason: String,
        is_document: bool,
    },
    UnknownDependency {
        phase: PhaseId,
        name: String,
        span: Range<usize>,
    },
    /// A plan offers proof for an ID that its roadmap lacks.
    UnknownId {
        spot: DocSpan,
        id: String,
        roadmap: DocId,
    },
    OrphanMention {
        path: String,
        span: Range<usize>,
        id: String,
    },
    AmbiguousMention(AmbiguousMention),
    HugeRange {
        path: String,
        span: Range<usize>,
    },
    LongCommand(DocSpan),
    /// A waiver, by its place in the configuration, that has expired or does not match exactly
    /// one criterion.
    Waiver {
        index: usize,
        /// The one among its names that is at fault.
        name: String,
        matches: usize,
    },
    /// An entry under `phases:` that matches no phase.
    PhaseSetting(String),
}

/// A mention of an ID that several documents declare.
pub struct AmbiguousMention {
    pub path: String,
    pub span: Range<usize>,
    pub id: String,
    pub docs: Vec<DocId>,
    pub why: Unsettled,
}

impl Problem {
    /// For a file or folder that is no document.
    pub(super) fn unreadable(path: &str, reason: String) -> Self {
        Self::Unreadable {
            path: path.to_owned(),
            line: 1,
            reason,
            is_document: false,
        }
    }
}

/// Why a mention of a shared ID was given to no spec.
#[derive(Clone, Copy)]
pub enum Unsettled {
    NoClue,
    Disagreement,
    NoHistory,
    UnclearOrigin,
    /// One document declares the bare number, and the test had it before that was written.
    OlderThanDocument,
    /// It seems to mean this document's criterion, and linking it would fail `check`.
    WouldFail(DocId),
}
