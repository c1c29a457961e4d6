//! What a document says, in the same terms for every dialect.

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::dialect::{DialectId, PhaseMention};
use super::ids::Mention;
use super::record::{Boxes, Signs};
use super::status::reports::{Report, Verification};
use super::{Citation, Dependency, Offer, OpenBoxes};
use crate::config::Rule;
use crate::text::{Lines, Text};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    #[serde(skip)]
    pub text: Arc<Text>,
    pub kind: DocumentKind,
    /// The dialect that read it, as a spec or as a task list.
    pub dialect: Option<DialectId>,
    pub title: String,
    /// Where its IDs and aliases are unique: its own path, or its dialect's folder.
    pub scope: String,
    /// Whether the document itself says that it is closed, and so in no total.
    pub is_closed: bool,
    /// What it shows of being a record.
    pub signs: Signs,
    pub phases: Vec<Phase>,
    /// Whether it is a roadmap whose `Phase N` headings have criteria or a chain of dependencies.
    pub has_full_phases: bool,
    pub criteria: Vec<Criterion>,
    /// The path of another document, whose first phase its criteria belong to.
    pub part_of: Option<String>,
    /// Its headings that code may link to and that are no criterion; see [`Criterion::anchors`].
    pub anchors: Vec<String>,
    pub gates: Vec<Named>,
    pub arrows: Vec<Arrow>,
    pub plan: Option<Plan>,
    pub tasks: Vec<Task>,
    pub evidence: Vec<EvidenceRow>,
    pub citations: Arc<[Citation]>,
    /// Every `path::Symbol` in its prose.
    pub symbols: Vec<super::SymbolRef>,
    pub ignores: Vec<Ignore>,
    pub faults: Vec<Fault>,
    /// Places that give a story or task another state than it has elsewhere.
    pub conflicts: Vec<Fault>,
    /// Statuses that cannot be read.
    pub unknown_statuses: Vec<Fault>,
    pub verification: Option<Verification>,
    pub open_boxes: OpenBoxes,
}

impl Document {
    pub(super) fn new(path: &str, text: Arc<Text>) -> Self {
        Self {
            path: path.to_owned(),
            text,
            scope: path.to_owned(),
            ..Self::default()
        }
    }

    pub fn phase_mention(&self) -> PhaseMention {
        match self.kind {
            DocumentKind::Dialect(dialect) => (dialect.get().phase_mention)(self),
            DocumentKind::Stories => super::outline::phase_mention(self),
            _ => PhaseMention::Nothing,
        }
    }

    /// What it is if it declares no criteria.
    pub(super) fn kind_without_criteria(&self) -> DocumentKind {
        if self.evidence.is_empty() {
            DocumentKind::Prose
        } else {
            DocumentKind::EvidenceTable
        }
    }

    /// Keeps only these criteria. An acceptance list that is left with none is no longer one.
    pub(super) fn retain_criteria(&mut self, keep: impl FnMut(&Criterion) -> bool) {
        self.criteria.retain(keep);
        if self.kind == DocumentKind::Checklist && self.criteria.is_empty() {
            self.kind = self.kind_without_criteria();
        }
    }

    /// Whether each of its phases numbers its criteria from 1, so that `AC-1` needs its phase.
    pub fn has_short_ids(&self) -> bool {
        self.dialect.is_some_and(|id| id.get().full_id.is_some())
    }

    /// The ID that a short mention stands for in its phase with this alias.
    pub fn full_id(&self, alias: &str, mention: &str) -> Option<String> {
        self.dialect?.get().full_id?(alias, mention)
    }

    /// Takes back what it seemed to declare, because the product's code embeds it.
    pub fn set_embedded(&mut self) {
        self.signs.is_embedded = true;
        self.plan = None;
        self.faults.clear();
        self.conflicts.clear();
        self.unknown_statuses.clear();
        self.demote_to(DocumentKind::Prose);
    }

    /// Takes back what it seemed to declare, because it has turned out to be of another kind.
    pub(super) fn demote_to(&mut self, kind: DocumentKind) {
        self.kind = kind;
        self.criteria.clear();
        self.phases.clear();
        self.has_full_phases = false;
        self.gates.clear();
        self.arrows.clear();
    }
}

/// A name, and where it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    /// Whether a dependency that cannot be found holds it up, as it does where a tool keeps the list.
    pub waits_for_unknown: bool,
    /// The release or goal that a task is filed under.
    pub milestone: Option<String>,
    /// What a story or task says of itself as a whole. That decides its state, whatever its boxes.
    pub status: Option<Claim>,
    /// Whether its heading reads `Phase 2`, as against `Milestone 2`, `7.1 Phase 2` or a bullet.
    pub is_plainly_numbered: bool,
    /// The boxes in its section that are not its criteria.
    pub tasks: Boxes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    Done,
    Open,
    Started,
    Dropped,
    None,
    // It has a status that cannot be read.
    Unknown,
}

impl Claim {
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Open => "open",
            Self::Started => "started",
            Self::Dropped => "dropped",
            Self::None => "none",
            Self::Unknown => "unknown",
        }
    }
}

/// How a criterion is written. Where an ID is written in several forms, the one listed first here
/// declares it, and the others only repeat it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Form {
    Checkbox,
    /// A shape that its dialect reserves for criteria.
    Dialect,
    Heading,
    Bullet,
    Row,
    /// A row of a table that tracks criteria, with a second column such as `Status` or `Tests`.
    IndexRow,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Criterion {
    pub id: Option<String>,
    /// Whether the ID stands in its text, and is not made from its position.
    pub is_id_written: bool,
    /// The links, as `PATH#slug`, by which code may mention it. The first is the one to write, and
    /// criteria that share it are versions of one requirement.
    pub anchors: Vec<String>,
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
    /// The tasks that give it its claim, if any do.
    pub claimed_by: Option<ClaimingTasks>,
    /// The text that holds its own box, emoji or status, if it has one.
    pub mark: Option<Range<usize>>,
    /// Where the words begin of each unticked task in its own document that holds it open.
    pub open_tasks: Vec<usize>,
    /// The unticked boxes that are nested in it.
    pub open_steps: Vec<Range<usize>>,
    /// The statuses that its document gives it besides its own mark.
    pub reports: Vec<Report>,
    /// Whether another place denies that it is done. It is then not met, whatever its tick.
    pub is_disputed: bool,
    /// Whether an emoji stands where a box would.
    pub has_emoji_mark: bool,
}

impl Criterion {
    /// Whether somebody called it done by name: a mark or status stands beside its written ID, or
    /// a task cites the ID.
    pub fn is_ticked_by_id(&self) -> bool {
        let is_marked = self.is_id_written && self.mark.is_some();
        let is_cited = matches!(&self.claimed_by, Some(tasks) if !tasks.citing.is_empty());
        self.claim == Claim::Done && (is_marked || is_cited)
    }

    /// Whether it is written as a summary repeats a criterion: with an emoji, or as a finished row.
    pub(super) fn reads_as_a_summary(&self) -> bool {
        let is_row = matches!(self.form, Form::Row | Form::IndexRow);
        self.has_emoji_mark || (is_row && self.claim == Claim::Done)
    }
}

/// An arrow between two phases in a drawing of their dependencies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrow {
    pub from: String,
    pub to: String,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// The roadmap as the plan names it: a path, or the version in its own file name.
    pub roadmap: Option<String>,
    pub phase: Option<String>,
    pub roadmap_sha256: Option<String>,
    pub items: Vec<PlanItem>,
    /// The document that it answers, once [`super::resolve`] has found it.
    pub answers: Option<usize>,
    /// Front matter that names a phase and is not valid. That matters only beside a roadmap.
    pub(super) unread_phase: Option<Fault>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanItem {
    pub ids: Vec<Mention>,
    pub span: Range<usize>,
    pub markdown: String,
    pub offer: Offer,
}

/// A step in a task list, and the criteria that it serves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// The first line of its words.
    pub lead: Range<usize>,
    pub is_done: bool,
    /// Whether the work can be finished without it.
    pub is_optional: bool,
    pub ids: Vec<String>,
    pub phase: Option<usize>,
}

/// The tasks behind a criterion's claim.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClaimingTasks {
    /// The path of the task list.
    pub list: String,
    /// Indices into the list's tasks. With none, the claim is that of the list as a whole.
    pub citing: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EvidenceRow {
    pub span: Range<usize>,
    /// The places that may name its criterion, nearest first.
    pub subjects: Vec<Range<usize>>,
    /// Its criteria, if it is a row of a test plan.
    pub planned_for: Option<ScopedIds>,
    pub offer: Offer,
    pub gaps: Vec<Named>,
}

/// IDs, and the [`Document::scope`] that declares them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScopedIds {
    pub scope: String,
    pub ids: Vec<String>,
}

/// A rule that a `<!-- roadmap: ignore RULE -->` comment turns off for some lines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ignore {
    pub rule: Rule,
    pub lines: Lines,
}

/// Something that was meant as structure and was not read as such.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

/// A role that a document can play in any repository, or a spec in one of the dialects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum DocumentKind {
    Roadmap,
    Plan,
    Checklist,
    /// Numbered sections under `## Requirements`.
    Requirements,
    /// Stories, or one feature.
    Stories,
    /// A plan whose marked items are its criteria.
    PlainRoadmap,
    Dialect(DialectId),
    Tasks,
    EvidenceTable,
    /// Read for its citations alone.
    #[default]
    Prose,
}

impl DocumentKind {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Roadmap => "roadmap",
            Self::Plan => "plan",
            Self::Checklist => "checklist",
            Self::Requirements => "requirement-sections",
            Self::Stories => "product-requirements",
            Self::PlainRoadmap => "plain-roadmap",
            Self::Dialect(id) => id.get().name,
            Self::Tasks => "tasks",
            Self::EvidenceTable => "evidence-table",
            Self::Prose => "prose",
        }
    }

    /// What reports call a document of this kind.
    pub fn label(self) -> &'static str {
        match self {
            Self::Roadmap => "roadmap",
            Self::Plan => "plan",
            Self::Checklist => "acceptance list",
            Self::Requirements => "requirement list",
            Self::Stories => "requirements document",
            Self::PlainRoadmap => "plain roadmap",
            Self::Dialect(id) => id.get().label,
            Self::Tasks => "task list",
            Self::EvidenceTable => "evidence table",
            Self::Prose => "prose document",
        }
    }

    /// What reports call a phase of a document of this kind.
    pub fn phase_noun(self) -> &'static str {
        match self {
            Self::Dialect(id) => id.get().phase_noun,
            _ => "phase",
        }
    }

    /// Whether its criteria are listed as any document may list them.
    pub(super) fn is_plain_list(self) -> bool {
        matches!(self, Self::Roadmap | Self::Checklist | Self::PlainRoadmap)
    }

    /// Whether it lists criteria in no tool's format and in no full phases.
    pub fn is_informal(self) -> bool {
        match self {
            Self::Dialect(id) => id.get().is_informal,
            _ => matches!(self, Self::Checklist | Self::Stories | Self::PlainRoadmap),
        }
    }
}
