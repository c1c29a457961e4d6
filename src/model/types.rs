//! The parts of the linked model. They refer to each other, and to documents, by index.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use crate::code::{SkipKind, Strength, Test};
use crate::config::PhaseSetting;
use crate::proof::junit::Outcome;
use crate::proof::{Command, Selection};
use crate::spec::{Citation, Claim};
use crate::text::Text;
use crate::track::Tracked;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    Failing,
    Broken,
    Weak,
    None,
    Stated,
    Linked,
    Passing,
    Bitten,
}

impl Proof {
    pub fn name(self) -> &'static str {
        match self {
            Self::Failing => "failing",
            Self::Broken => "broken",
            Self::Weak => "weak",
            Self::None => "none",
            Self::Stated => "stated",
            Self::Linked => "linked",
            Self::Passing => "passing",
            Self::Bitten => "bitten",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Ready,
    Blocked,
    Done,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Ready => "ready",
            Self::Blocked => "blocked",
            Self::Done => "done",
        }
    }
}

/// The phases and criteria of one scope.
pub struct Roadmap {
    /// The first of its documents.
    pub doc: usize,
    pub phases: Vec<usize>,
    pub criteria: Vec<usize>,
}

pub struct Phase {
    pub doc: usize,
    /// Its place among the document's phases.
    pub index: usize,
    pub alias: String,
    pub line: u32,
    pub state: State,
    pub setting: Option<PhaseSetting>,
    pub criteria: Vec<usize>,
    pub depends_on: Vec<usize>,
    /// The gates among its dependencies.
    pub gates: Vec<String>,
    pub blockers: Vec<Blocker>,
    pub plans: Vec<usize>,
    /// The commands in its plans' items that have no ID.
    pub commands: Vec<Offered>,
}

/// A pull request that something waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Blocker {
    pub pull_request: u32,
    pub merged: bool,
}

pub struct Criterion {
    pub doc: usize,
    /// Its place among the document's criteria.
    pub index: usize,
    pub id: Option<String>,
    pub line: u32,
    pub phase: Option<usize>,
    pub claim: Claim,
    /// Ticked, or in a phase that the configuration calls done.
    pub is_done: bool,
    pub is_external: bool,
    pub proof: Proof,
    pub evidence: Evidence,
    /// An index into the configuration's waivers, if one is in force.
    pub waiver: Option<usize>,
    pub blockers: Vec<Blocker>,
}

#[derive(Default)]
pub struct Evidence {
    pub tests: Vec<LinkedTest>,
    pub sources: Vec<SourceLink>,
    pub commands: Vec<Offered>,
    pub pins: Vec<CheckedPin>,
    /// Each as a document and an index into its plan's items.
    pub plan_items: Vec<(usize, usize)>,
    /// The cells that an evidence table marks as missing.
    pub gaps: Vec<(DocSpan, String)>,
    /// The result of each declared mutation: `Passed` if it was caught.
    pub mutations: Vec<Option<Outcome>>,
    /// Whether proof is offered in words.
    pub is_stated: bool,
}

/// A span of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocSpan {
    pub doc: usize,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Command,
    Mention,
    Citation,
}

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Mention => "mention",
            Self::Citation => "citation",
        }
    }
}

pub struct LinkedTest {
    pub path: String,
    pub test: Test,
    pub via: BTreeSet<Via>,
    pub result: Option<Outcome>,
}

impl LinkedTest {
    /// Why it proves nothing, if that is so.
    pub fn weakness(&self) -> Option<&'static str> {
        match (
            self.test.skip.as_ref().map(|skip| skip.kind),
            self.test.strength,
        ) {
            (Some(SkipKind::Skipped), _) => Some("is always skipped"),
            (Some(SkipKind::ExpectedToFail), _) => Some("is expected to fail"),
            (None, Strength::NoAssertion) => Some("has no assertion"),
            (None, Strength::Tautology) => Some("asserts only what cannot be false"),
            (None, Strength::OnlyInLoop | Strength::Sound) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceLink {
    pub path: String,
    pub line: u32,
    /// The name of the function there, if it only raises "not implemented".
    pub stub: Option<String>,
}

/// A command, where it is written, and what each of its invocations selects.
#[derive(Clone)]
pub struct Offered {
    pub spot: DocSpan,
    pub command: Arc<Command>,
    /// `None` for an invocation that is no test run.
    pub selections: Vec<Option<Arc<Selection>>>,
    pub result: Option<Outcome>,
}

impl Offered {
    pub fn test_runs(&self) -> impl Iterator<Item = &Selection> {
        self.selections.iter().flatten().map(Arc::as_ref)
    }
}

pub struct CheckedPin {
    pub spot: DocSpan,
    /// `path::symbol`, as written.
    pub name: String,
    pub state: PinState,
}

pub enum PinState {
    Holds,
    /// The name may be inherited, or the file is in doubt.
    CannotTell,
    Missing {
        nearest: Option<String>,
    },
    Forbidden {
        path: String,
        line: u32,
    },
}

/// A file with citations, and their verdicts as far as they were asked for.
pub struct Citing {
    pub path: String,
    pub text: Arc<Text>,
    pub doc: Option<usize>,
    pub is_frozen: bool,
    pub citations: Vec<Citation>,
    pub tracked: Vec<Option<Tracked>>,
}

#[derive(Clone, Copy)]
pub struct Reference<'m> {
    pub file: &'m Citing,
    pub citation: &'m Citation,
    pub tracked: &'m Tracked,
}

impl Citing {
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.citations
            .iter()
            .zip(&self.tracked)
            .filter_map(|(citation, tracked)| {
                Some(Reference {
                    file: self,
                    citation,
                    tracked: tracked.as_ref()?,
                })
            })
    }
}

impl<'m> Reference<'m> {
    pub fn line(&self) -> u32 {
        self.file.text.line_of(self.citation.span.start)
    }

    /// The path as written, or `None` for a continuation.
    pub fn written_path(&self) -> Option<&'m str> {
        let file = &self.citation.file;
        let is_meant = |wider: &&String| {
            self.tracked
                .source
                .as_ref()
                .is_some_and(|source| source.place.path.ends_with(wider.as_str()))
        };
        (!self.citation.is_continuation).then(|| {
            file.wider
                .as_ref()
                .filter(is_meant)
                .unwrap_or(&file.path)
                .as_str()
        })
    }

    pub fn token(&self) -> String {
        format!(
            "{}:{}",
            self.written_path().unwrap_or_default(),
            self.citation.lines
        )
    }
}

/// Something that did not link, for the rules to report.
pub enum LooseEnd {
    Unreadable {
        path: String,
        line: u32,
        reason: String,
        is_document: bool,
    },
    UnknownDependency {
        phase: usize,
        name: String,
        span: Range<usize>,
    },
    UnknownId {
        spot: DocSpan,
        id: String,
        roadmap: usize,
    },
    OrphanMention {
        path: String,
        span: Range<usize>,
        id: String,
    },
    AmbiguousMention {
        path: String,
        span: Range<usize>,
        id: String,
        docs: Vec<usize>,
    },
    HugeRange {
        path: String,
        span: Range<usize>,
    },
    LongCommand(DocSpan),
    /// A waiver, by index, that has expired or does not match exactly one criterion.
    Waiver {
        index: usize,
        matches: usize,
    },
    PhaseSetting(String),
}
