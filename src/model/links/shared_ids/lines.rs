//! The lines of a file that have an ID, which are all that tracing a mention needs of any version.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::FxHashMap;

use crate::repo::{History, Memo, Missing, ObjectId};
use crate::text::{line_end, line_start, words};

/// How alike two lines must be for one to count as an edit of the other, from 0 to 1.
const EDITED_LINE_SIMILARITY: f32 = 0.6;

/// Reads each version of a file once, for the IDs of all the mentions.
pub struct LineReader {
    spellings: Vec<String>,
    finders: OnceLock<Option<Finders>>,
    blobs: Memo<ObjectId, Result<Arc<IdLines>, Missing>>,
}

struct Finders {
    /// Each spelling as far as its first digit. These are few, so the search for them is quick.
    beginnings: AhoCorasick,
    spellings: AhoCorasick,
}

/// For each spelling of an ID, the lines that have it.
#[derive(Default)]
pub struct IdLines(FxHashMap<String, Vec<Arc<Line>>>);

impl IdLines {
    pub fn with(&self, spelling: &str) -> &[Arc<Line>] {
        self.0.get(spelling).map_or(&[], Vec::as_slice)
    }
}

impl Finders {
    fn new(spellings: &[String]) -> Option<Self> {
        let beginnings: BTreeSet<&str> = spellings
            .iter()
            .filter_map(|it| it.split_inclusive(|c: char| c.is_ascii_digit()).next())
            .collect();
        let mut leftmost = AhoCorasick::builder();
        leftmost.match_kind(MatchKind::LeftmostFirst);
        Some(Self {
            beginnings: leftmost.build(beginnings).ok()?,
            spellings: AhoCorasick::new(spellings).ok()?,
        })
    }
}

impl LineReader {
    pub fn new(spellings: BTreeSet<String>) -> Self {
        Self {
            spellings: spellings.into_iter().collect(),
            finders: OnceLock::new(),
            blobs: Memo::default(),
        }
    }

    pub fn in_blob(&self, history: &History, blob: ObjectId) -> Result<Arc<IdLines>, Missing> {
        let read = || self.in_text(history.text(blob)?.as_str());
        self.blobs.get(blob, read)
    }

    pub fn in_text(&self, source: &str) -> Result<Arc<IdLines>, Missing> {
        let finders = self.finders.get_or_init(|| Finders::new(&self.spellings));
        let finders = finders.as_ref().ok_or(Missing)?;
        let mut found = IdLines::default();
        let mut rest = source;
        while let Some(beginning) = finders.beginnings.find(rest) {
            let at = beginning.start();
            let text = &rest[line_start(rest, at)..line_end(rest, at)];
            let mut ids = Vec::new();
            for id in finders.spellings.find_overlapping_iter(text) {
                // `AC-10` does not hold `AC-1`.
                if !text[id.end()..].starts_with(|c: char| c.is_ascii_digit()) {
                    ids.push(id.pattern().as_usize());
                }
            }
            ids.sort_unstable();
            ids.dedup();
            let mut line = None;
            for id in ids {
                let line = line.get_or_insert_with(|| Arc::new(Line::at(rest, at)));
                let lines = found.0.entry(self.spellings[id].clone()).or_default();
                lines.push(Arc::clone(line));
            }
            rest = &rest[line_end(rest, at)..];
        }
        Ok(Arc::new(found))
    }
}

/// A line that has an ID. It is compared without the spaces and punctuation that a formatter may
/// change.
pub struct Line {
    letters: String,
    /// Those of the next line with any words, which tells apart comments that are only an ID.
    next: String,
    /// Each as one number, and sorted, for comparing it with other lines.
    letter_pairs: OnceLock<Vec<u32>>,
}

fn letters(text: &str) -> String {
    let mut letters = text.to_owned();
    letters.retain(char::is_alphanumeric);
    letters
}

impl Line {
    /// The line that holds `offset`.
    pub fn at(source: &str, offset: usize) -> Self {
        let mut lines = source[line_start(source, offset)..]
            .split('\n')
            .map(letters);
        Self {
            letters: lines.next().unwrap_or_default(),
            next: lines.find(|line| !line.is_empty()).unwrap_or_default(),
            letter_pairs: OnceLock::new(),
        }
    }

    pub fn is_edit_of(&self, old: &Self) -> bool {
        words::sorted_overlap(old.letter_pairs(), self.letter_pairs()) >= EDITED_LINE_SIMILARITY
    }

    fn letter_pairs(&self) -> &[u32] {
        self.letter_pairs.get_or_init(|| {
            let letters = self.letters.chars().chain(self.next.chars()).map(u32::from);
            let pair = |(first, second): (u32, u32)| first.rotate_left(16) ^ second;
            let mut pairs: Vec<u32> = letters.clone().zip(letters.skip(1)).map(pair).collect();
            pairs.sort_unstable();
            pairs
        })
    }
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        self.letters == other.letters && self.next == other.next
    }
}
