//! Offsets in a [`Text`], to and from the editor's lines and UTF-16 columns.
//!
//! A text has the lines of its file, and on each line one character for each of the file's, of the
//! same width in UTF-16. Only a byte order mark is missing from it.

use std::ops::Range;
use std::sync::Arc;

use lsp_types::Position;

use crate::repo::Snapshot;
use crate::text::Text;

pub struct Positions {
    text: Arc<Text>,
    /// Most editors hide the mark. One that sends it also counts it as a column.
    has_byte_order_mark: bool,
}

impl Positions {
    pub fn new(snapshot: &Snapshot, path: &str, text: Arc<Text>) -> Self {
        let buffer = snapshot.buffers().get(path);
        Self {
            text,
            has_byte_order_mark: buffer.is_some_and(|buffer| buffer.starts_with('\u{FEFF}')),
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let source = self.text.as_str();
        let offset = source.floor_char_boundary(offset);
        let line = self.text.line_of(offset);
        let before = &source[self.text.line_span(line).start..offset];
        let column = before.encode_utf16().count() as u32;
        Position::new(line - 1, column + self.hidden_columns(line - 1))
    }

    pub fn range(&self, span: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(span.start), self.position(span.end))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let span = self.text.line_span(line.saturating_add(1));
        let mut column = self.hidden_columns(line);
        for (offset, passed) in self.text.as_str()[span.clone()].char_indices() {
            column += passed.len_utf16() as u32;
            if column > character {
                return span.start + offset;
            }
        }
        span.end
    }

    fn hidden_columns(&self, line: u32) -> u32 {
        u32::from(line == 0 && self.has_byte_order_mark)
    }
}
