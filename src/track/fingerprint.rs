//! Enough about some lines and their surroundings to find them again with no history at all.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::version::{Version, only};

/// The most lines of context on each side.
const CONTEXT: usize = 40;
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

/// A run of lines, as its length and digest: `3:9f86d081884c7d65`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Run {
    pub length: usize,
    pub digest: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub lines: Run,
    /// The lines up to the nearest one that is unique in the file, on each side.
    pub above: Option<Run>,
    pub below: Option<Run>,
    /// How often the lines stood in their file.
    pub twins: usize,
    pub distinctive: bool,
}

pub enum Match {
    Certain(Range<usize>),
    Probable(Range<usize>),
    Edited(Range<usize>),
    Absent,
}

impl From<Run> for String {
    fn from(run: Run) -> Self {
        format!("{}:{:016x}", run.length, run.digest)
    }
}

impl TryFrom<String> for Run {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text.split_once(':').and_then(|(length, digest)| {
            length
                .parse::<u32>()
                .ok()
                .zip(u64::from_str_radix(digest, 16).ok())
        });
        parts
            .filter(|(length, _)| *length > 0)
            .map(|(length, digest)| Self {
                length: length as usize,
                digest,
            })
            .ok_or_else(|| format!("`{text}` is no digest"))
    }
}

/// A polynomial hash, so that it can be rolled along a file.
pub fn digest(keys: &[u64]) -> u64 {
    keys.iter()
        .fold(0, |sum, &key| sum.wrapping_mul(BASE).wrapping_add(key))
}

impl Run {
    fn of(version: &Version, lines: Range<usize>) -> Self {
        Self {
            length: lines.len(),
            digest: digest(&version.keys()[lines]),
        }
    }

    fn positions(self, version: &Version) -> Vec<usize> {
        let Some(first) = version.keys().get(..self.length) else {
            return Vec::new();
        };
        let leaving_weight = BASE.wrapping_pow(self.length as u32);
        let rolled = version
            .keys()
            .iter()
            .zip(&version.keys()[self.length..])
            .scan(digest(first), |sum, (&leaving, &entering)| {
                *sum = sum
                    .wrapping_mul(BASE)
                    .wrapping_add(entering)
                    .wrapping_sub(leaving.wrapping_mul(leaving_weight));
                Some(*sum)
            });
        std::iter::once(digest(first))
            .chain(rolled)
            .enumerate()
            .filter(|(_, sum)| *sum == self.digest)
            .map(|(index, _)| index)
            .collect()
    }

    fn is_at(self, version: &Version, start: Option<usize>) -> bool {
        start
            .and_then(|start| version.keys().get(start..start + self.length))
            .is_some_and(|keys| digest(keys) == self.digest)
    }
}

impl Fingerprint {
    pub fn take(version: &Version, lines: Range<usize>) -> Self {
        let above = (0..lines.start)
            .rev()
            .take(CONTEXT)
            .find(|&line| version.is_landmark(line));
        let below = (lines.end..version.length())
            .take(CONTEXT)
            .find(|&line| version.is_landmark(line));
        Self {
            lines: Run::of(version, lines.clone()),
            above: above.map(|line| Run::of(version, line..lines.start)),
            below: below.map(|line| Run::of(version, lines.end..line + 1)),
            twins: version.positions(&version.keys()[lines.clone()]).count(),
            distinctive: version.is_distinctive(lines),
        }
    }

    /// Whether each side that has context is there around `at`.
    fn sides(&self, version: &Version, at: usize) -> [Option<bool>; 2] {
        let above = self
            .above
            .map(|run| run.is_at(version, at.checked_sub(run.length)));
        [
            above,
            self.below
                .map(|run| run.is_at(version, Some(at + self.lines.length))),
        ]
    }

    /// The place that has the lines with both their sides, or else the only one with text as telling as theirs.
    pub fn find_certain(&self, version: &Version) -> Option<Range<usize>> {
        let places = self.lines.positions(version);
        let has_all_sides = |at: &usize| {
            !self.sides(version, *at).contains(&Some(false))
                && self.sides(version, *at).contains(&Some(true))
        };
        let by_text = only(places.iter().copied()).filter(|_| self.twins == 1 && self.distinctive);
        let by_sides = only(places.iter().copied().filter(has_all_sides))
            .filter(|_| self.above.and(self.below).is_some() || places.len() == self.twins);
        by_sides.or(by_text).map(|at| at..at + self.lines.length)
    }

    /// Looks in the lines' own file. `first_line` is the text that they began with, for telling an edit from a deletion.
    pub fn find(&self, version: &Version, first_line: &str) -> Match {
        if let Some(lines) = self.find_certain(version) {
            return Match::Certain(lines);
        }
        let (places, length) = (self.lines.positions(version), self.lines.length);
        let by_one_side = only(
            places
                .iter()
                .copied()
                .filter(|&at| self.sides(version, at).contains(&Some(true))),
        );
        match by_one_side.or(only(places.iter().copied()).filter(|_| self.twins == 1)) {
            // With no twin, nothing can have taken its place beside a line that is unique.
            Some(at) if by_one_side.is_some() && self.twins == 1 && places.len() == 1 => {
                return Match::Certain(at..at + length);
            }
            Some(at) => return Match::Probable(at..at + length),
            None => {}
        }
        let after_above = self
            .above
            .and_then(|run| Some(only(run.positions(version).into_iter())? + run.length));
        let before_below = self
            .below
            .and_then(|run| only(run.positions(version).into_iter()));
        let likeness = |line: usize| {
            crate::text::words::overlap(
                crate::text::words::split(first_line),
                crate::text::words::split(version.line(line)),
            )
        };
        match after_above.zip(before_below) {
            Some((start, end)) if start < end && end - start <= 3 * length + 5 => {
                Match::Edited(start..end)
            }
            Some((start, end)) if start == end => Match::Absent,
            _ => {
                let expected = after_above
                    .into_iter()
                    .chain(before_below.and_then(|end| end.checked_sub(length)));
                let elsewhere = || {
                    only((0..version.length()).filter(|&line| {
                        self.distinctive && self.twins == 1 && likeness(line) >= 0.8
                    }))
                };
                let start = expected
                    .filter(|&line| line < version.length())
                    .find(|&line| likeness(line) >= 0.5)
                    .or_else(elsewhere);
                start.map_or(Match::Absent, |start| {
                    Match::Edited(start..(start + length).min(version.length()))
                })
            }
        }
    }
}
