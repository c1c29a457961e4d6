//! What is known of one citation.

use serde::{Deserialize, Serialize};

use crate::repo::ObjectId;
use crate::text::Lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fresh,
    Moved,
    Changed,
    Gone,
    Suspect,
    Ambiguous,
    External,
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

/// Why a citation is suspect or gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    Rebased,
    NameElsewhere(String),
    /// The name is around the line in one version, and exactly on it in an earlier one.
    TwoReadings(String),
    EditedAfterRepair,
    /// The words around a continuation suggest that it is not of the file last named.
    UncertainFile,
    /// Its neighbours, or a blank line at its number, suggest a version from before its commit.
    OlderVersion,
    /// The file was not in the commit that brought the citation.
    WrittenWithoutFile,
    PinFitsLoosely,
    PastTheEnd {
        length: u32,
    },
    LinesDeleted,
    FileDeleted,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracked {
    pub verdict: Verdict,
    pub now: Option<Place>,
    pub evidence: Option<Basis>,
    pub source: Option<Source>,
    pub doubt: Option<Doubt>,
    /// The first cited line, or the first that differs, as it was and as it is.
    pub was: Option<String>,
    pub is: Option<String>,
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
            now: None,
            evidence: None,
            source: None,
            doubt: None,
            was: None,
            is: None,
            instead: None,
            needs_new_path: false,
            candidates: Vec::new(),
        }
    }

    pub(super) fn doubted(self, doubt: Doubt) -> Self {
        Self {
            verdict: Verdict::Suspect,
            doubt: Some(doubt),
            ..self
        }
    }

    /// For a doubt that is no reason to look at a citation that seems right, and is one not to repair it.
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

    /// The place of the very lines that were cited, if they are certainly still there.
    pub fn intact_place(&self) -> Option<&Place> {
        self.now
            .as_ref()
            .filter(|_| matches!(self.verdict, Verdict::Fresh | Verdict::Moved))
    }

    /// Which version the verdict rests on, and why that one.
    pub fn basis(&self) -> Option<String> {
        let version = self
            .source
            .as_ref()
            .and_then(|source| source.commit)
            .map_or("the work tree".to_owned(), ObjectId::short);
        Some(match self.evidence? {
            Basis::Pin => "pinned in roadmap.lock".to_owned(),
            Basis::Reflog => {
                format!(
                    "written against {version} (the reflog's form of its commit before a rebase or amend)"
                )
            }
            Basis::Name => format!("written against {version} (by the name beside it)"),
            Basis::Dates => {
                format!("probably written against {version} (by its commit's author date)")
            }
            Basis::Commit if self.doubt == Some(Doubt::OlderVersion) => {
                format!("perhaps written against {version}")
            }
            Basis::Commit
                if self
                    .source
                    .as_ref()
                    .is_some_and(|source| source.commit.is_some()) =>
            {
                format!("written against {version} (the commit that brought it)")
            }
            Basis::Commit => "written against the work tree (it is not committed yet)".to_owned(),
        })
    }
}
