//! The kinds of evidence for what an author saw. Each is a function that gives a [`Reading`].
//!
//! One point makes a version about twice as likely. `ranking.rs` adds the points up.

pub mod file;
pub mod quoted;
pub mod shape;

use serde::{Deserialize, Serialize};

use crate::spec::Citation;
use crate::track::content::Snippet;

/// The most that one neighbour counts, so that it takes two to outvote a name.
const MOST_POINTS_OF_A_VOTE: f32 = 5.0;
/// A difference smaller than this is a stray word, and many of those must not add up.
const NOISE: f32 = 1.0;

/// What one kind of evidence says of some lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub reason: Reason,
    /// Negative if it counts against them.
    pub points: f32,
}

impl Reading {
    pub fn new(reason: Reason, points: f32) -> Self {
        Self { reason, points }
    }
}

/// All that a citation's own words and numbers say of some lines.
pub fn read(citation: &Citation, lines: &Snippet) -> Vec<Reading> {
    if let Some(reading) = shape::past_the_end(lines) {
        return vec![reading];
    }
    let mut readings = quoted::code_nearby(citation, lines);
    let others = [
        quoted::name(citation, lines),
        quoted::fence(citation, lines),
        quoted::words(citation, lines),
        shape::start(lines),
        shape::extent(lines),
    ];
    readings.extend(others.into_iter().flatten());
    readings
}

pub fn total(readings: &[Reading]) -> f32 {
    readings.iter().map(|reading| reading.points).sum()
}

#[cfg(test)]
pub mod samples {
    use std::sync::Arc;

    use crate::spec::Citation;
    use crate::text::Text;
    use crate::track::citations_in;
    use crate::track::content::{Snippet, Version};

    pub const CLIENT: &str = "\
import http

// Sends one whole file.
fn upload(job: Job) {
    let body = encode_body(job);
    if body.is_empty() {
        refuse(Refusal::NoBody, \"nothing to send\");
    }
    put_with_retries(body);
}

fn logout() {
    forget_token();
}
";

    /// The first citation in `document`, and its lines in `source`.
    pub fn cite(document: &str, source: &str) -> (Citation, Snippet) {
        let citation = citations_in("notes.md", document).remove(0);
        let text = Text::from_bytes(source.as_bytes()).unwrap();
        let version = Arc::new(Version::new(Arc::new(text)));
        let snippet = Snippet::new(&citation.file.path, version, citation.lines.indices());
        (citation, snippet)
    }
}

/// Why one version of one file is taken to be the one that an author saw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// This name, or other code quoted in the sentence, is defined on the first cited line.
    Defined(String),
    OnTheLines(String),
    /// It is part of a longer name on the lines.
    InPart(String),
    /// It names the block around the lines, or is a line or two away.
    Around(String),
    Fence,
    Words,
    WholeBlock,
    Paragraph,
    Definition,
    EndsWithFile,
    Neighbours,
    SameAsBefore,
    SpelledOut,
    FolderNamed(String),
    SameFolder,
    ChangedTogether,
    NameInFile(String),
    // The rest count against a version.
    StartsOnNothing,
    EndsOnBlank,
    Straddles,
    PastTheEnd,
    DeletedCopy,
}

impl Reason {
    /// Whether code that the document quotes is on the very lines.
    pub fn is_quotation(&self) -> bool {
        matches!(
            self,
            Self::Defined(_) | Self::OnTheLines(_) | Self::InPart(_) | Self::Fence
        )
    }

    /// Whether it rests on the outline of the lines alone, whatever the document says of them.
    pub fn is_shape(&self) -> bool {
        matches!(
            self,
            Self::WholeBlock
                | Self::Paragraph
                | Self::Definition
                | Self::StartsOnNothing
                | Self::EndsOnBlank
                | Self::Straddles
        )
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Defined(name) => write!(f, "`{name}` was defined there"),
            Self::OnTheLines(code) => write!(f, "`{code}` was there"),
            Self::InPart(name) => write!(f, "`{name}` was part of a name there"),
            Self::Around(name) => write!(f, "it was in or next to `{name}`"),
            Self::Fence => write!(f, "the code quoted below it was there"),
            Self::Words => write!(f, "words of its sentence were there"),
            Self::WholeBlock => write!(f, "the range was one whole block"),
            Self::Paragraph => write!(f, "the range began and ended where the code did"),
            Self::Definition => write!(f, "a definition began there"),
            Self::EndsWithFile => write!(f, "the range ended with the file"),
            Self::Neighbours => write!(f, "the citations written with it fit that version"),
            Self::SameAsBefore => write!(f, "it cited the same code before it was renumbered"),
            Self::SpelledOut => write!(f, "the document gives that file's path elsewhere"),
            Self::FolderNamed(folder) => write!(f, "its sentence speaks of {folder}"),
            Self::SameFolder => write!(f, "that file is in the same folder"),
            Self::ChangedTogether => write!(f, "its commit changed that file"),
            Self::NameInFile(name) => write!(f, "that file had `{name}`"),
            Self::StartsOnNothing => write!(f, "it began on a blank line or a lone bracket"),
            Self::EndsOnBlank => write!(f, "the range ended on a blank line"),
            Self::Straddles => write!(f, "the range ran out of one block and into another"),
            Self::PastTheEnd => write!(f, "the file was too short"),
            Self::DeletedCopy => write!(f, "that file was a copy, and has been deleted"),
        }
    }
}

/// Citations that were written together were mostly written against one commit. This is the vote of
/// a citation whose lines have `own` points in one version, and `other` in another.
pub fn vote(own: f32, other: f32) -> f32 {
    let gain = other - own;
    let beyond_noise = (gain.abs() - NOISE).max(0.0);
    (0.7 * beyond_noise)
        .min(MOST_POINTS_OF_A_VOTE)
        .copysign(gain)
}

#[cfg(test)]
mod tests {
    use super::samples::{CLIENT, cite};
    use super::*;

    #[test]
    fn a_neighbour_votes_for_the_version_that_it_fits() {
        let vote_for_shifted = |text| {
            let (citation, own) = cite(text, CLIENT);
            let (_, shifted) = cite(text, &format!("use log;\n{CLIENT}"));
            vote(
                total(&read(&citation, &own)),
                total(&read(&citation, &shifted)),
            )
        };
        assert_eq!(
            vote_for_shifted("`logout` (`a.rs:13`)"),
            MOST_POINTS_OF_A_VOTE
        );
        assert_eq!(
            vote_for_shifted("`logout` (`a.rs:12`)"),
            -MOST_POINTS_OF_A_VOTE
        );
        assert_eq!(vote_for_shifted("See a.rs:6."), 0.0);
    }
}
