//! One version of a file. Its lines are compared by key, which is a hash of the line's text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::repo::Memo;
use crate::spec::Citation;
use crate::spec::citation::mask_numbers;
use crate::text::{Bag, Text};

/// The key of a line that holds only white space.
pub const BLANK: u64 = 0;
/// Text is distinctive if it has this many characters besides white space...
const MIN_DISTINCTIVE_CHARS: usize = 13;
/// ...and this many of them are letters or digits.
const MIN_DISTINCTIVE_LETTERS: usize = 6;
/// To index a version costs about as much as this many searches through it.
const SEARCHES_BEFORE_INDEX: usize = 40;

/// Lines are given by index, counted from 0.
#[derive(Default)]
pub struct Version {
    pub text: Arc<Text>,
    id: OnceLock<u64>,
    keys: OnceLock<Vec<u64>>,
    key_set: OnceLock<FxHashSet<u64>>,
    searches: AtomicUsize,
    index: OnceLock<LineIndex>,
    occurrences: Memo<String, usize>,
    /// For a line, the lines that open the blocks around it. `names.rs` fills this in.
    pub headers: Memo<usize, Vec<usize>>,
    /// The citations in it, by the path that it is read under. `doc_version.rs` fills this in.
    pub citations: Memo<String, Arc<[Citation]>>,
}

/// Some lines of one version of a file.
#[derive(Clone)]
pub struct Snippet {
    pub path: String,
    pub version: Arc<Version>,
    pub lines: Range<usize>,
}

impl Snippet {
    pub fn new(path: &str, version: Arc<Version>, lines: Range<usize>) -> Self {
        let path = path.to_owned();
        Self {
            path,
            version,
            lines,
        }
    }

    pub fn text(&self) -> &str {
        self.version.slice(self.lines.clone())
    }

    pub fn keys(&self) -> Vec<u64> {
        self.version.keys_of(self.lines.clone())
    }

    /// Other lines, or another version, of the same file.
    pub fn at(&self, version: &Arc<Version>, lines: Range<usize>) -> Self {
        Self::new(&self.path, Arc::clone(version), lines)
    }
}

/// Pins store digests of these keys, so changing this changes the format of `roadmap.lock`.
fn key(line: &str, buffer: &mut Vec<u8>) -> u64 {
    let line = line.trim_ascii();
    if buffer.len() < line.len() {
        buffer.resize(line.len(), 0);
    }
    let mut length = 0;
    let mut has_digit = false;
    // This runs for every byte of every version, so it has no branch: white space is copied too,
    // and the next byte overwrites it.
    for &byte in line.as_bytes() {
        buffer[length] = byte;
        length += usize::from(byte > b' ');
        has_digit |= byte.is_ascii_digit();
    }
    if has_digit
        && may_cite_lines(line)
        && let Cow::Owned(masked) = mask_numbers(line)
    {
        return xxh3_64(without_white_space(&masked).as_bytes());
    }
    if length == 0 {
        BLANK
    } else {
        xxh3_64(&buffer[..length])
    }
}

/// A quick test that passes whatever [`mask_numbers`] would change, and few other lines.
fn may_cite_lines(line: &str) -> bool {
    let bytes = line.as_bytes();
    (0..bytes.len()).any(|at| {
        bytes[at].is_ascii_digit()
            && matches!(
                bytes[..at],
                [.., b':' | b'#' | b'~' | b'L'] | [.., b'n', b'e', b' '] | [.., b'e', b's', b' ']
            )
    })
}

impl Version {
    pub fn new(text: Arc<Text>) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    /// A hash of the whole text.
    pub fn id(&self) -> u64 {
        *self
            .id
            .get_or_init(|| xxh3_64(self.text.as_str().as_bytes()))
    }

    /// Lines have the same key if they differ only in white space and in the numbers of citations.
    pub fn keys(&self) -> &[u64] {
        self.keys.get_or_init(|| self.keys_of(0..self.length()))
    }

    /// As [`Self::keys`], but quicker if `other` is another version of the same file, since the
    /// lines that they share need no hashing.
    pub fn keys_beside(&self, other: &Self) -> &[u64] {
        let known = other.keys();
        self.keys.get_or_init(|| {
            let mut keys = Vec::with_capacity(self.length());
            let mut buffer = Vec::new();
            let mut expected = 0;
            let mut misses = 0_usize;
            for index in 0..self.length() {
                let line = self.line(index);
                if expected < known.len() && other.line(expected) == line {
                    keys.push(known[expected]);
                    expected += 1;
                    misses = 0;
                    continue;
                }
                let key = key(line, &mut buffer);
                keys.push(key);
                if line.trim_ascii().len() < MIN_DISTINCTIVE_CHARS {
                    continue;
                }
                // In a long run of new lines, look for the other version's place ever less often.
                misses += 1;
                if misses.is_power_of_two()
                    && let Some(found) = position_near(known, expected, key)
                {
                    expected = found + 1;
                }
            }
            keys
        })
    }

    pub fn has_keys(&self) -> bool {
        self.keys.get().is_some()
    }

    /// The keys of a few lines, without working out the rest.
    pub fn keys_of(&self, lines: Range<usize>) -> Vec<u64> {
        let mut buffer = Vec::new();
        lines
            .map(|index| key(self.line(index), &mut buffer))
            .collect()
    }

    /// The number of lines.
    pub fn length(&self) -> usize {
        self.text.line_count() as usize
    }

    /// A line past the end is empty.
    pub fn line(&self, index: usize) -> &str {
        self.text.line(index as u32 + 1)
    }

    pub fn is_blank(&self, index: usize) -> bool {
        self.line(index).trim_ascii().is_empty()
    }

    /// Whether a line has a letter or a digit, as `}` has not.
    pub fn has_words(&self, index: usize) -> bool {
        self.line(index).contains(char::is_alphanumeric)
    }

    pub fn slice(&self, lines: Range<usize>) -> &str {
        let start = self.text.line_span(lines.start as u32 + 1).start;
        let end = self.text.line_span(lines.end as u32).end;
        &self.text.as_str()[start..end.max(start)]
    }

    /// Counts a search, and gives the index if there have been enough to pay for it.
    fn index_for_search(&self) -> Option<&LineIndex> {
        if self.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_BEFORE_INDEX {
            return None;
        }
        Some(self.index.get_or_init(|| LineIndex::new(self.keys())))
    }

    /// The index at which these whole lines begin, if their text occurs exactly once.
    pub fn find_once(&self, lines: &str) -> Option<usize> {
        let source = self.text.as_str().as_bytes();
        let by_index = self.offsets_by_index(lines);
        let start = match &by_index {
            Some(offsets) => *only(offsets)?,
            None => only(memchr::memmem::find_iter(source, lines))?,
        };
        let starts_a_line = start == 0 || source[start - 1] == b'\n';
        let ends_a_line = matches!(source.get(start + lines.len()), None | Some(b'\n'));
        if !starts_a_line || !ends_a_line {
            return None;
        }
        if by_index.is_some() {
            return Some(self.text.line_of(start) as usize - 1);
        }
        // To count once is quicker than to list where every line starts.
        Some(memchr::memchr_iter(b'\n', &source[..start]).count())
    }

    /// The byte offsets that a search for `text` would give, if the index can tell them.
    fn offsets_by_index(&self, text: &str) -> Option<Vec<usize>> {
        // The first and the last line may be found as parts of longer ones. The rest are whole.
        let (first, rest) = text.split_once('\n')?;
        let (inner, _) = rest.rsplit_once('\n')?;
        let index = self.index_for_search()?;
        let mut buffer = Vec::new();
        let keys: Vec<u64> = inner
            .split('\n')
            .map(|line| key(line, &mut buffer))
            .collect();

        let source = self.text.as_str().as_bytes();
        let mut offsets: Vec<usize> = Vec::new();
        for line in index.possible_starts(&keys) {
            let inner_start = self.text.line_span(line as u32 + 1).start;
            if let Some(start) = inner_start.checked_sub(first.len() + 1)
                && offsets.last().is_none_or(|last| last + text.len() <= start)
                && source[start..].starts_with(text.as_bytes())
            {
                offsets.push(start);
            }
        }
        Some(offsets)
    }

    pub fn has_key(&self, key: u64) -> bool {
        let list = || self.keys().iter().copied().collect();
        self.key_set.get_or_init(list).contains(&key)
    }

    /// How often some text occurs in the file.
    pub fn occurrences(&self, text: &str) -> usize {
        let source = self.text.as_str();
        let count = || memchr::memmem::find_iter(source.as_bytes(), text).count();
        self.occurrences.get(text.to_owned(), count)
    }

    /// The lines that have some text, in order.
    pub fn lines_with(&self, text: &str) -> Vec<usize> {
        let places = memchr::memmem::find_iter(self.text.as_str().as_bytes(), text);
        let mut lines: Vec<_> = places
            .map(|at| self.text.line_of(at) as usize - 1)
            .collect();
        lines.dedup();
        lines
    }

    /// Whether a line has words, and no other line of the file is the same.
    pub fn is_landmark(&self, index: usize) -> bool {
        self.has_words(index) && only(self.positions(&self.keys()[index..=index])).is_some()
    }

    /// Whether these lines say enough that finding them again is no coincidence. `return None`
    /// does not.
    pub fn is_distinctive(&self, lines: Range<usize>) -> bool {
        let text = self.slice(lines);
        let visible = text.chars().filter(|c| !c.is_whitespace());
        let letters = text.chars().filter(|c| c.is_alphanumeric());
        has_at_least(visible, MIN_DISTINCTIVE_CHARS)
            && has_at_least(letters, MIN_DISTINCTIVE_LETTERS)
    }

    /// Each index at which lines with the keys in `block` begin.
    pub fn positions<'a>(&'a self, block: &'a [u64]) -> impl Iterator<Item = usize> + 'a {
        let keys = self.keys();
        let mut starts = Vec::new();
        if let Some(index) = self.index_for_search() {
            starts = index.possible_starts(block);
        } else if let Some(first) = block.first() {
            for (line, key) in keys.iter().enumerate() {
                if key == first {
                    starts.push(line);
                }
            }
        }
        starts
            .into_iter()
            .filter(move |&start| keys[start..].starts_with(block))
    }

    /// Its lines that are not blank, by which two versions are compared as a whole.
    pub fn bag_of_lines(&self) -> Bag {
        Bag::new(without_blanks(self.keys()))
    }
}

/// The nearest place of `key` from `start` on, or else before it.
fn position_near(keys: &[u64], start: usize, key: u64) -> Option<usize> {
    const REACH: usize = 500;
    let after = start..keys.len().min(start + REACH);
    let before = start.saturating_sub(REACH)..start;
    after.chain(before.rev()).find(|&index| keys[index] == key)
}

pub fn without_blanks(keys: &[u64]) -> Vec<u64> {
    keys.iter().copied().filter(|&key| key != BLANK).collect()
}

pub fn without_white_space(text: &str) -> String {
    text.split_ascii_whitespace().collect()
}

/// As `str::contains`, but quicker on a whole file.
pub fn contains(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// Counts no further than it must.
pub fn has_at_least(items: impl Iterator, count: usize) -> bool {
    items.take(count).count() == count
}

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.next().is_none().then_some(first)
}

/// Each line's key and index, sorted, for a version that is searched often.
struct LineIndex(Vec<(u64, usize)>);

impl LineIndex {
    fn new(keys: &[u64]) -> Self {
        let mut lines: Vec<(u64, usize)> = keys.iter().copied().zip(0..).collect();
        lines.sort_unstable();
        Self(lines)
    }

    fn lines_with(&self, key: u64) -> &[(u64, usize)] {
        let rest = &self.0[self.0.partition_point(|line| line.0 < key)..];
        &rest[..rest.partition_point(|line| line.0 == key)]
    }

    /// Where lines with the keys in `block` may begin, in order, going by the rarest of them.
    fn possible_starts(&self, block: &[u64]) -> Vec<usize> {
        let mut rarest: Option<(usize, &[(u64, usize)])> = None;
        for (offset, &key) in block.iter().enumerate() {
            let lines = self.lines_with(key);
            if rarest.is_none_or(|(_, fewest)| lines.len() < fewest.len()) {
                rarest = Some((offset, lines));
            }
            if lines.len() <= 1 {
                break;
            }
        }
        let (offset, lines) = rarest.unwrap_or_default();
        lines
            .iter()
            .filter_map(|(_, line)| line.checked_sub(offset))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn text() -> impl Strategy<Value = String> {
        let line = prop::sample::select(vec!["", "a", " a", "b"]);
        prop::collection::vec(line, 1..40).prop_map(|lines| lines.join("\n"))
    }

    #[test]
    fn a_key_ignores_the_number_of_a_citation_in_any_spelling() {
        for spelling in [
            "a.py:N",
            "a.py#N",
            "a.py:~N",
            "a.py LN",
            "a.py line N",
            "lines N of it",
        ] {
            let key_with = |number| key(&spelling.replace('N', number), &mut Vec::new());
            assert_eq!(key_with("1"), key_with("2"), "{spelling}");
        }
    }

    proptest! {
        #![proptest_config(crate::properties::seeded())]

        #[test]
        fn keys_that_are_copied_are_the_same_keys(old in text(), new in text()) {
            let version = |source: &str| {
                let long_lines = source.replace('a', "a_line_that_is_long()");
                Version::new(Text::new(long_lines).into())
            };
            assert_eq!(version(&new).keys_beside(&version(&old)), version(&new).keys());
        }

        #[test]
        fn an_index_changes_no_answer(source in text()) {
            let version = || Version::new(Text::new(source.clone()).into());
            let indexed = version();
            indexed.searches.store(SEARCHES_BEFORE_INDEX, Ordering::Relaxed);
            for start in 0..indexed.length() {
                for end in start + 1..=indexed.length().min(start + 5) {
                    let plain = version();
                    let lines = plain.slice(start..end);
                    assert_eq!(indexed.find_once(lines), plain.find_once(lines));
                    let block = &plain.keys()[start..end];
                    assert!(indexed.positions(block).eq(plain.positions(block)));
                }
            }
        }
    }
}
