//! One version of a file, as a key for each line.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::spec::citation::mask_numbers;
use crate::text::Text;

/// The key of a line that holds only white space.
pub const BLANK: u64 = 0;

pub struct Version {
    pub text: Arc<Text>,
    pub id: u64,
    keys: OnceLock<Vec<u64>>,
    counts: OnceLock<FxHashMap<u64, u32>>,
}

/// Pins store hashes of these keys, so changing this changes the format of `roadmap.lock`.
fn key(line: &str, buffer: &mut Vec<u8>) -> u64 {
    let line = line.trim_ascii();
    if buffer.len() < line.len() {
        buffer.resize(line.len(), 0);
    }
    let (mut length, mut has_digit) = (0, false);
    for &byte in line.as_bytes() {
        buffer[length] = byte;
        length += usize::from(byte > b' ');
        has_digit |= byte.is_ascii_digit();
    }
    if has_digit && let std::borrow::Cow::Owned(masked) = mask_numbers(line) {
        return xxh3_64(squeeze(&masked).as_bytes());
    }
    if length == 0 {
        BLANK
    } else {
        xxh3_64(&buffer[..length])
    }
}

pub fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect()
}

impl Version {
    pub fn new(text: Arc<Text>) -> Self {
        Self {
            id: xxh3_64(text.as_str().as_bytes()),
            text,
            keys: OnceLock::new(),
            counts: OnceLock::new(),
        }
    }

    /// Lines have the same key if they differ only in white space and in the numbers of citations.
    pub fn keys(&self) -> &[u64] {
        self.keys.get_or_init(|| {
            let mut buffer = Vec::new();
            (1..=self.text.line_count())
                .map(|line| key(self.text.line(line), &mut buffer))
                .collect()
        })
    }

    /// The keys of a few lines, without working out the rest.
    pub fn keys_of(&self, lines: Range<usize>) -> Vec<u64> {
        let mut buffer = Vec::new();
        lines
            .map(|index| key(self.line(index), &mut buffer))
            .collect()
    }

    /// A line past the end is blank.
    pub fn is_blank(&self, index: usize) -> bool {
        self.line(index).trim_ascii().is_empty()
    }

    pub fn length(&self) -> usize {
        self.text.line_count() as usize
    }

    /// The index at which these whole lines begin, if they stand here exactly once. It needs no keys.
    pub fn find_once(&self, lines: &str) -> Option<usize> {
        let source = self.text.as_str().as_bytes();
        let at = only(memchr::memmem::find_iter(source, lines))?;
        let is_whole = (at == 0 || source[at - 1] == b'\n')
            && source
                .get(at + lines.len())
                .is_none_or(|&next| next == b'\n');
        is_whole.then(|| memchr::memchr_iter(b'\n', &source[..at]).count())
    }

    /// The line at an index counted from 0.
    pub fn line(&self, index: usize) -> &str {
        self.text.line(index as u32 + 1)
    }

    pub fn slice(&self, lines: Range<usize>) -> &str {
        let start = self.text.line_span(lines.start as u32 + 1).start;
        &self.text.as_str()[start..self.text.line_span(lines.end as u32).end.max(start)]
    }

    pub fn count(&self, key: u64) -> u32 {
        let counts = self.counts.get_or_init(|| {
            let mut counts =
                FxHashMap::with_capacity_and_hasher(self.keys().len(), Default::default());
            self.keys()
                .iter()
                .for_each(|&key| *counts.entry(key).or_default() += 1);
            counts
        });
        counts.get(&key).copied().unwrap_or(0)
    }

    /// Whether a line has words, and is the only one like it.
    pub fn is_landmark(&self, index: usize) -> bool {
        self.line(index).contains(char::is_alphanumeric)
            && self
                .keys()
                .iter()
                .filter(|&&key| key == self.keys()[index])
                .nth(1)
                .is_none()
    }

    /// Whether these lines say enough that finding them again is no coincidence. `return None` does not.
    pub fn is_distinctive(&self, lines: Range<usize>) -> bool {
        let text = self.slice(lines);
        text.chars()
            .filter(|c| !c.is_whitespace())
            .nth(12)
            .is_some()
            && text
                .chars()
                .filter(|c| c.is_alphanumeric())
                .nth(5)
                .is_some()
    }

    /// Each index at which `block` begins.
    pub fn positions<'a>(&'a self, block: &'a [u64]) -> impl Iterator<Item = usize> + 'a {
        self.keys()
            .windows(block.len().max(1))
            .enumerate()
            .filter(move |(_, window)| window.first() == block.first() && *window == block)
            .map(|(index, _)| index)
    }

    /// How much of their content two versions share, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let content = |version: &Self| {
            version
                .keys()
                .iter()
                .copied()
                .filter(|&key| key != BLANK)
                .collect::<Vec<_>>()
        };
        crate::text::words::overlap(content(self), content(other))
    }
}

pub fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
