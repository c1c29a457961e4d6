//! What is known of one citation.

use serde::{Deserialize, Serialize};

use super::file::leads_to;
use super::version::evidence::Reason;
use super::version::sentence::Answer;
use crate::repo::ObjectId;
use crate::spec::Citation;
use crate::text::{Lines, words};

const MAX_EXCERPT_LENGTH: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fresh,
    Moved,
    Changed,
    Gone,
    Suspect,
    Ambiguous,
    External,
    #[default]
    Unknown,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fresh => "fresh",
            Self::Moved => "moved",
            Self::Changed => "changed",
            Self::Gone => "gone",
            Self::Suspect => "suspect",
            Self::Ambiguous => "ambiguous",
            Self::External => "external",
            Self::Unknown => "unknown",
        }
    }

    pub fn is_stale(self) -> bool {
        !matches!(self, Self::Fresh | Self::External | Self::Unknown)
    }
}

/// What tells which version of the file the author saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Pin,
    Reflog,
    Name,
    Dates,
    Commit,
}

/// When a version of a file was current, seen from the commit that brought a citation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Age {
    #[default]
    Own,
    BeforeCommit,
    BeforeRebase,
    Earlier,
    Later,
}

/// Why a citation is suspect, gone or unknown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// The dates show a rebase, which shifted the lines after the citation was written.
    Rebased,
    /// The name beside the citation is in the file, but not at or around the cited lines.
    NameElsewhere(String),
    /// This code, which the sentence quotes, is not at the cited lines but at several others.
    QuotedElsewhere(String),
    /// Nothing confirms it, and the numbers that were written with it missed what they quote.
    AmongWrongNumbers,
    /// Another version fits about as well. It leads to this place, or to code that is gone.
    CloseRival(Option<Place>),
    /// The cited line is blank or a lone bracket, which nobody means to cite.
    CitesNothing,
    /// Its number was edited, and now points away from the code that it used to cite.
    EditedAfterRepair,
    /// The words around a continuation suggest that it is not of the file last named.
    UncertainFile,
    /// The version in its own commit does not fit, and little speaks for the best of the others.
    OtherVersion,
    /// The file was not in the commit that brought the citation.
    WrittenWithoutFile,
    /// The pinned text was found, but it may be another copy.
    PinFitsLoosely,
    /// The file had only `length` lines when the citation was written.
    PastTheEnd {
        length: u32,
    },
    LinesDeleted,
    FileDeleted,
    /// git stores this file, the cited one or the document, through a filter.
    Filtered(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub lines: Lines,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.path, self.lines)
    }
}

/// The code that the author was looking at.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub place: Place,
    /// `None` for the work tree, and for a pin.
    pub commit: Option<ObjectId>,
    /// The digest of the cited lines, to compare with a pin's.
    pub digest: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tracked {
    pub verdict: Verdict,
    /// Where the code is today.
    pub now: Option<Place>,
    pub evidence: Option<Basis>,
    pub source: Option<Source>,
    pub age: Age,
    /// What speaks for that source, strongest first.
    pub reasons: Vec<Reason>,
    pub doubt: Option<Doubt>,
    /// What its sentence says of the lines. Every `moved` citation has an answer.
    pub answer: Option<Answer>,
    /// The first cited line, or the first that differs, as it was and as it is.
    pub was: Option<String>,
    pub is: Option<String>,
    /// How far `was` and `is` stand below the first line of their ranges.
    pub was_offset: u32,
    pub is_offset: u32,
    /// What stands at the cited number today, where that is other code.
    pub instead: Option<String>,
    /// Whether the path as written no longer leads to the code.
    pub needs_new_path: bool,
    /// The files that an ambiguous citation fits.
    pub candidates: Vec<String>,
}

impl Tracked {
    pub(super) fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            ..Self::default()
        }
    }

    pub(super) fn doubted(self, doubt: Doubt) -> Self {
        Self {
            verdict: Verdict::Suspect,
            doubt: Some(doubt),
            ..self
        }
    }

    /// For a weak doubt: enough to hold back a repair, but not to report a citation that is fresh.
    pub(super) fn doubted_if_stale(self, doubt: Doubt) -> Self {
        if matches!(
            self.verdict,
            Verdict::Moved | Verdict::Changed | Verdict::Gone
        ) {
            self.doubted(doubt)
        } else {
            self
        }
    }

    pub(super) fn gone(self, reason: Doubt) -> Self {
        Self {
            verdict: Verdict::Gone,
            doubt: Some(reason),
            ..self
        }
    }

    /// Sets the verdict for lines that were found at `now`, either intact or edited.
    pub(super) fn found_at(
        self,
        citation: &Citation,
        doc: &str,
        now: Place,
        is_intact: bool,
    ) -> Self {
        // The path of a continuation or a link is corrected only if the code changed files.
        let keeps_its_path = self.source_path() == Some(&now.path)
            && (citation.is_continuation || citation.file.link.is_some());
        let needs_new_path = !keeps_its_path && !leads_to(&citation.file, doc, &now.path);
        // A formatter may have broken one cited line into several.
        let has_same_numbers = now.lines == citation.lines
            || (citation.lines.count() == 1 && now.lines.start == citation.lines.start);
        let verdict = if !is_intact {
            Verdict::Changed
        } else if has_same_numbers && !needs_new_path {
            Verdict::Fresh
        } else {
            Verdict::Moved
        };
        Self {
            verdict,
            now: Some(now),
            needs_new_path,
            ..self
        }
    }

    pub(super) fn log(&self) {
        tracing::debug!(
            now = self.now.as_ref().map(Place::to_string),
            basis = self.basis(),
            doubt = ?self.doubt,
            "it is {}",
            self.verdict.name()
        );
    }

    /// The file that the author was looking at.
    pub(super) fn source_path(&self) -> Option<&str> {
        Some(&self.source.as_ref()?.place.path)
    }

    /// The file whose git filter makes the verdict `unknown`.
    pub fn filtered_file(&self) -> Option<&str> {
        match &self.doubt {
            Some(Doubt::Filtered(path)) => Some(path),
            _ => None,
        }
    }

    /// Whether a name or a quotation vouches for the lines. If not, the number was only followed.
    pub fn is_confirmed(&self) -> bool {
        self.answer == Some(Answer::Confirms)
    }

    /// The place of the very lines that were cited, if they are certainly still there.
    pub fn intact_place(&self) -> Option<&Place> {
        match self.verdict {
            Verdict::Fresh | Verdict::Moved => self.now.as_ref(),
            _ => None,
        }
    }

    /// Which version the verdict rests on, and why that one.
    pub fn basis(&self) -> Option<String> {
        let commit = self.source.as_ref().and_then(|source| source.commit);
        let version = match commit {
            Some(commit) => commit.short(),
            None => "the work tree".to_owned(),
        };
        let when = match (self.evidence?, self.age) {
            (Basis::Pin, _) => return Some("pinned in roadmap.lock".to_owned()),
            (Basis::Reflog, _) => "the reflog's form of its commit before a rebase or amend",
            (_, Age::Own) if commit.is_none() => "it is not committed yet",
            (_, Age::Own) => "the commit that brought it",
            (_, Age::BeforeCommit) => "just before the change that brought it",
            (_, Age::BeforeRebase) => "before a rebase, by its commit's author date",
            (_, Age::Earlier) => "older than the commit that brought it",
            (_, Age::Later) => "newer than the commit that brought it",
        };
        if self.verdict == Verdict::Suspect && self.age != Age::Own {
            return Some(format!("perhaps written against {version} ({when})"));
        }
        Some(format!("written against {version} ({when})"))
    }
}

/// A line of code, cut to a length that suits a message.
pub(super) fn excerpt(line: &str) -> String {
    words::shorten(line, MAX_EXCERPT_LENGTH)
}
