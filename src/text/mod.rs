//! Files as people save them, decoded to one form that the rest of the program reads.

mod encoding;
pub mod file_names;
mod overlap_index;
mod patterns;
pub mod words;

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use encoding::{Edit, apply_edits, decode, is_unprintable};
pub use overlap_index::{Bag, OverlapIndex};
pub use patterns::Pattern;
pub(crate) use patterns::pattern;

/// What text on standard input has in place of a path. It is read as Markdown at the root.
pub const STDIN: &str = "<stdin>";

const BLOCK_BYTES: usize = 512;

/// Decoded text with `\n` line ends, plain spaces and hyphens, and no control characters.
///
/// Each character stands for exactly one in the file, so a [`Position`] holds for both.
#[derive(Debug, Default)]
pub struct Text {
    string: String,
    is_damaged: bool,
    line_starts: OnceLock<Vec<u32>>,
    /// The line on which each block begins. To count line breaks is far quicker than to list them.
    first_lines: OnceLock<Vec<u32>>,
}

/// A line and a character column, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// An inclusive range of lines, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lines {
    pub start: u32,
    pub end: u32,
}

impl Lines {
    pub fn single(line: u32) -> Self {
        Self {
            start: line,
            end: line,
        }
    }

    pub fn from_indices(indices: Range<usize>) -> Self {
        Self {
            start: indices.start as u32 + 1,
            end: indices.end as u32,
        }
    }

    pub fn indices(self) -> Range<usize> {
        self.start as usize - 1..self.end as usize
    }

    pub fn count(self) -> usize {
        (self.end - self.start) as usize + 1
    }

    pub fn contains(self, line: u32) -> bool {
        (self.start..=self.end).contains(&line)
    }

    /// A range of the same length that begins at `start`.
    pub fn starting_at(self, start: u32) -> Self {
        Self {
            start,
            end: start + (self.end - self.start),
        }
    }
}

impl std::fmt::Display for Lines {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.start == self.end {
            write!(f, "{}", self.start)
        } else {
            write!(f, "{}-{}", self.start, self.end)
        }
    }
}

impl Text {
    /// Decodes a file, or gives `None` if it is binary.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let decoded = encoding::Decoded::new(bytes)?;
        Some(Self {
            is_damaged: decoded.is_damaged,
            ..Self::new(decoded.text.into_owned())
        })
    }

    pub fn new(string: String) -> Self {
        Self {
            string: encoding::normalise(string),
            is_damaged: false,
            line_starts: OnceLock::new(),
            first_lines: OnceLock::new(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// Whether the file had bytes that are not valid in its encoding.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            for line_break in memchr::memchr_iter(b'\n', self.string.as_bytes()) {
                starts.push(line_break as u32 + 1);
            }
            starts
        })
    }

    pub fn line_count(&self) -> u32 {
        let count = self.line_starts().len() as u32;
        // A final line break ends the last line, and begins no other.
        if self.string.is_empty() || self.string.ends_with('\n') {
            return count - 1;
        }
        count
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        let bytes = self.string.as_bytes();
        let breaks_in = |part| memchr::memchr_iter(b'\n', part).count() as u32;
        let first_lines = self.first_lines.get_or_init(|| {
            let mut lines = vec![1];
            for block in bytes.chunks_exact(BLOCK_BYTES) {
                lines.push(lines[lines.len() - 1] + breaks_in(block));
            }
            lines
        });
        let offset = offset.min(bytes.len());
        let block = offset / BLOCK_BYTES;
        first_lines[block] + breaks_in(&bytes[block * BLOCK_BYTES..offset])
    }

    /// The bytes of a line without its line end; empty past the end of the text.
    pub fn line_span(&self, line: u32) -> Range<usize> {
        let starts = self.line_starts();
        let length = self.string.len();
        let index = (line as usize).saturating_sub(1);
        let start = starts.get(index).map_or(length, |&at| at as usize);
        let end = starts.get(index + 1).map_or(length, |&at| at as usize - 1);
        start..end
    }

    pub fn line(&self, line: u32) -> &str {
        &self.string[self.line_span(line)]
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let before = &self.string[line_start(&self.string, offset)..offset];
        let column = before.chars().count() as u32 + 1;
        Position { line, column }
    }
}

/// Where the line that holds `offset` begins.
pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// Where the line that holds `offset` ends, before its line break.
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// Each line of `text[span]` with its offset in `text`.
pub fn lines_in(text: &str, span: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let mut next_start = span.start;
    text[span].split('\n').map(move |line| {
        let start = next_start;
        next_start += line.len() + 1;
        (start, line)
    })
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The span that holds `offset`, among spans that are sorted and do not overlap.
pub fn span_at(spans: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    let span = spans.get(spans.partition_point(|span| span.end <= offset))?;
    if offset < span.start {
        return None;
    }
    Some(span)
}

/// A test that is far quicker than a search for digests. If a file is cut into chunks half as long
/// as a digest, then any digest fills at least one of them.
pub fn may_hold_sha256(bytes: &[u8]) -> bool {
    const HEX_DIGITS: usize = 64;
    bytes.chunks_exact(HEX_DIGITS / 2).any(|chunk| {
        chunk
            .iter()
            .fold(true, |all, byte| all & byte.is_ascii_hexdigit())
    })
}

/// In lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
