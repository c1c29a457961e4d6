//! What a document says, in the same terms for every dialect.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Citation, Dependency, Offer};
use crate::config::Rule;
use crate::text::Text;

/// What a document was read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Roadmap,
    Plan,
    Checklist,
    Adr,
    RequirementSections,
    SpecKit,
    Gsd,
    Kiro,
    Tasks,
    EvidenceTable,
    /// Read for its citations alone.
    Prose,
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Roadmap => "roadmap",
            Self::Plan => "plan",
            Self::Checklist => "acceptance list",
            Self::Adr => "ADR",
            Self::RequirementSections => "requirement list",
            Self::SpecKit => "Spec Kit spec",
            Self::Gsd => "GSD document",
            Self::Kiro => "Kiro spec",
            Self::Tasks => "task list",
            Self::EvidenceTable => "evidence table",
            Self::Prose => "prose document",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    #[serde(skip)]
    pub text: Arc<Text>,
    pub kind: Kind,
    pub title: String,
    /// The space in which its IDs and aliases are unique: its own path, or its dialect's folder.
    pub scope: String,
    /// Whether the document itself says that it records the past.
    pub is_closed: bool,
    pub phases: Vec<Phase>,
    pub criteria: Vec<Criterion>,
    pub gates: Vec<Named>,
    pub arrows: Vec<Arrow>,
    pub plan: Option<Plan>,
    pub tasks: Vec<Task>,
    pub evidence: Vec<EvidenceRow>,
    pub citations: Vec<Citation>,
    pub ignores: Vec<Ignore>,
    pub faults: Vec<Fault>,
}

impl Document {
    pub(super) fn new(path: &str, text: Arc<Text>) -> Self {
        Self {
            path: path.to_owned(),
            text,
            kind: Kind::Prose,
            title: String::new(),
            scope: path.to_owned(),
            is_closed: false,
            phases: Vec::new(),
            criteria: Vec::new(),
            gates: Vec::new(),
            arrows: Vec::new(),
            plan: None,
            tasks: Vec::new(),
            evidence: Vec::new(),
            citations: Vec::new(),
            ignores: Vec::new(),
            faults: Vec::new(),
        }
    }
}

/// A name, and where it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    pub span: Range<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Phase {
    pub alias: String,
    pub number: String,
    pub title: String,
    pub heading: Range<usize>,
    pub dependencies: Vec<Dependency>,
    pub produces: Vec<Named>,
    /// The IDs of its criteria, where they are declared in another document of the scope.
    pub requirements: Vec<String>,
    /// Whether an overview list ticks the phase as a whole.
    pub is_ticked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    Done,
    Open,
    Started,
    Dropped,
    None,
}

impl Claim {
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Open => "open",
            Self::Started => "started",
            Self::Dropped => "dropped",
            Self::None => "none",
        }
    }
}

/// How a criterion is written, the firmest first. A looser form may only repeat an ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Form {
    Checkbox,
    /// A shape that its dialect reserves for criteria.
    Dialect,
    Heading,
    Bullet,
    Row,
    IndexRow,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Criterion {
    pub id: Option<String>,
    pub claim: Claim,
    pub form: Form,
    /// An index into the document's phases.
    pub phase: Option<usize>,
    pub span: Range<usize>,
    /// The ID as written, or else the first line of the words.
    pub lead: Range<usize>,
    /// Its words on one line.
    pub text: String,
    /// Its words as Markdown that stands on its own.
    pub markdown: String,
    pub offer: Offer,
    /// The pull requests that it waits for.
    pub blockers: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Arrow {
    pub from: String,
    pub to: String,
    pub span: Range<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// The roadmap as the plan names it: a path, or the version in its own file name.
    pub roadmap: Option<String>,
    pub phase: Option<String>,
    pub roadmap_sha256: Option<String>,
    pub items: Vec<PlanItem>,
    /// The document that it answers, once [`super::settle`] has found it.
    pub answers: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PlanItem {
    pub ids: Vec<super::ids::Mention>,
    pub span: Range<usize>,
    pub markdown: String,
    pub offer: Offer,
}

/// A step in a task list, and the criteria that it serves.
#[derive(Debug, Serialize, Deserialize)]
pub struct Task {
    pub is_done: bool,
    pub ids: Vec<String>,
    pub phase: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct EvidenceRow {
    pub span: Range<usize>,
    /// The places that may name its criterion, nearest first.
    pub subjects: Vec<Range<usize>>,
    pub offer: Offer,
    pub gaps: Vec<Named>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Ignore {
    pub rule: Rule,
    pub lines: crate::text::Lines,
}

/// Something that was meant as structure and was not read as such.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fault {
    pub span: Range<usize>,
    pub message: String,
    pub help: String,
}

impl Fault {
    pub(super) fn new(
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            span,
            message: message.into(),
            help: help.into(),
        }
    }
}
