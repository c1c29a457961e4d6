//! Enough about some lines and their surroundings to find them again with no history at all.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::words;
use crate::track::content::{Version, only};

/// The most lines of context on each side.
const MAX_CONTEXT_LINES: usize = 40;
/// The base of the polynomial hash. It is part of the format of `roadmap.lock`.
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
/// How similar a line beside the pinned context must be to count as an edit of the pinned line.
const SIMILAR_BESIDE_CONTEXT: f32 = 0.5;
/// The same, for a line anywhere else in the file.
const SIMILAR_ANYWHERE: f32 = 0.8;

/// Some consecutive lines, stored as their count and digest: `3:9f86d081884c7d65`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct HashedLines {
    pub length: usize,
    pub digest: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub lines: HashedLines,
    /// The context on each side: the lines as far as the nearest one that is unique in the file.
    pub above: Option<HashedLines>,
    pub below: Option<HashedLines>,
    /// How many times the file had these lines.
    #[serde(rename = "twins")]
    pub occurrences: usize,
    /// See [`Version::is_distinctive`].
    pub distinctive: bool,
}

pub enum FingerprintMatch {
    Certain(Range<usize>),
    /// The same text is here, but it may be another copy.
    Probable(Range<usize>),
    Edited(Range<usize>),
    Absent,
}

impl FingerprintMatch {
    pub fn lines(self) -> Option<Range<usize>> {
        match self {
            Self::Certain(lines) | Self::Probable(lines) | Self::Edited(lines) => Some(lines),
            Self::Absent => None,
        }
    }
}

impl From<HashedLines> for String {
    fn from(lines: HashedLines) -> Self {
        format!("{}:{:016x}", lines.length, lines.digest)
    }
}

impl TryFrom<String> for HashedLines {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if let Some((length, digest)) = text.split_once(':')
            && let Ok(length) = length.parse::<u32>()
            && let Ok(digest) = u64::from_str_radix(digest, 16)
            && length > 0
        {
            let length = length as usize;
            return Ok(Self { length, digest });
        }
        Err(format!("`{text}` is no digest"))
    }
}

/// A polynomial hash of line keys, which can be rolled along a file one line at a time.
pub fn digest(keys: &[u64]) -> u64 {
    keys.iter().copied().fold(0, append)
}

fn append(digest: u64, key: u64) -> u64 {
    digest.wrapping_mul(BASE).wrapping_add(key)
}

impl HashedLines {
    fn of(version: &Version, lines: Range<usize>) -> Self {
        Self {
            length: lines.len(),
            digest: digest(&version.keys()[lines]),
        }
    }

    /// Each index at which these lines begin.
    fn positions(self, version: &Version) -> Vec<usize> {
        let keys = version.keys();
        let mut positions = Vec::new();
        let Some(first_window) = keys.get(..self.length) else {
            return positions;
        };
        let mut sum = digest(first_window);
        if sum == self.digest {
            positions.push(0);
        }
        let leaving_weight = BASE.wrapping_pow(self.length as u32);
        for (index, (&leaving, &entering)) in keys.iter().zip(&keys[self.length..]).enumerate() {
            sum = append(sum, entering).wrapping_sub(leaving.wrapping_mul(leaving_weight));
            if sum == self.digest {
                positions.push(index + 1);
            }
        }
        positions
    }

    fn starts_at(self, version: &Version, start: usize) -> bool {
        let keys = version.keys().get(start..start + self.length);
        keys.is_some_and(|keys| digest(keys) == self.digest)
    }

    fn ends_at(self, version: &Version, end: usize) -> bool {
        end >= self.length && self.starts_at(version, end - self.length)
    }
}

impl Fingerprint {
    pub fn take(version: &Version, lines: Range<usize>) -> Self {
        let landmark_above = (0..lines.start)
            .rev()
            .take(MAX_CONTEXT_LINES)
            .find(|&line| version.is_landmark(line));
        let landmark_below = (lines.end..version.length())
            .take(MAX_CONTEXT_LINES)
            .find(|&line| version.is_landmark(line));
        Self {
            lines: HashedLines::of(version, lines.clone()),
            above: landmark_above.map(|line| HashedLines::of(version, line..lines.start)),
            below: landmark_below.map(|line| HashedLines::of(version, lines.end..line + 1)),
            occurrences: version.positions(&version.keys()[lines.clone()]).count(),
            distinctive: version.is_distinctive(lines),
        }
    }

    /// Whether the text alone identifies the lines, with no context.
    pub fn is_known_by_text(&self) -> bool {
        self.occurrences == 1 && self.distinctive
    }

    /// On how many sides the context is found, if the lines begin at `start`.
    fn matching_sides(&self, version: &Version, start: usize) -> usize {
        let end = start + self.lines.length;
        let above = self.above.is_some_and(|it| it.ends_at(version, start));
        let below = self.below.is_some_and(|it| it.starts_at(version, end));
        usize::from(above) + usize::from(below)
    }

    /// The only one of `starts` at which the context matches on at least this many sides.
    fn only_with_sides(&self, version: &Version, starts: &[usize], sides: usize) -> Option<usize> {
        let starts = starts.iter().copied();
        only(starts.filter(|&start| self.matching_sides(version, start) >= sides))
    }

    fn lines_from(&self, start: usize) -> Range<usize> {
        start..start + self.lines.length
    }

    /// The one place that has the lines and all their context. Failing that, the one place that has
    /// the lines, if their text identifies them.
    pub fn find_certain(&self, version: &Version) -> Option<Range<usize>> {
        self.certain_among(version, &self.lines.positions(version))
    }

    fn certain_among(&self, version: &Version, starts: &[usize]) -> Option<Range<usize>> {
        let sides = usize::from(self.above.is_some()) + usize::from(self.below.is_some());
        // Context on one side is enough only while no copy of the lines has come or gone.
        let has_enough_context = sides == 2 || (sides == 1 && starts.len() == self.occurrences);
        if has_enough_context && let Some(start) = self.only_with_sides(version, starts, sides) {
            return Some(self.lines_from(start));
        }
        match starts[..] {
            [start] if self.is_known_by_text() => Some(self.lines_from(start)),
            _ => None,
        }
    }

    /// Looks in the lines' own file. `first_line` is the text that they began with, which tells an
    /// edit from a deletion.
    pub fn find(&self, version: &Version, first_line: &str) -> FingerprintMatch {
        let starts = self.lines.positions(version);
        if let Some(lines) = self.certain_among(version, &starts) {
            return FingerprintMatch::Certain(lines);
        }
        let is_unique_then_and_now = self.occurrences == 1 && starts.len() == 1;
        if let Some(start) = self.only_with_sides(version, &starts, 1) {
            // With no other copy to mistake for it, one side is proof enough.
            if is_unique_then_and_now {
                return FingerprintMatch::Certain(self.lines_from(start));
            }
            return FingerprintMatch::Probable(self.lines_from(start));
        }
        if is_unique_then_and_now {
            return FingerprintMatch::Probable(self.lines_from(starts[0]));
        }
        let edited = self.find_edited(version, first_line);
        edited.map_or(FingerprintMatch::Absent, FingerprintMatch::Edited)
    }

    /// What now stands between the two contexts, or else lines that begin much as these did.
    fn find_edited(&self, version: &Version, first_line: &str) -> Option<Range<usize>> {
        let length = self.lines.length;
        let end_of_above = self
            .above
            .and_then(|above| Some(only(above.positions(version))? + above.length));
        let start_of_below = self.below.and_then(|below| only(below.positions(version)));
        if let (Some(start), Some(end)) = (end_of_above, start_of_below) {
            if start == end {
                return None;
            }
            // A much longer gap holds new code too.
            if start < end && end - start <= 3 * length + 5 {
                return Some(start..end);
            }
        }

        let similarity = |line: usize| {
            words::overlap(words::split(first_line), words::split(version.line(line)))
        };
        let lines_from = |start: usize| start..(start + length).min(version.length());
        let start_by_below = start_of_below.and_then(|end| end.checked_sub(length));
        for start in [end_of_above, start_by_below].into_iter().flatten() {
            if start < version.length() && similarity(start) >= SIMILAR_BESIDE_CONTEXT {
                return Some(lines_from(start));
            }
        }
        if !self.is_known_by_text() {
            return None;
        }
        let start =
            only((0..version.length()).filter(|&line| similarity(line) >= SIMILAR_ANYWHERE));
        start.map(lines_from)
    }
}
