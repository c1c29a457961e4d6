//! What a request is answered from: the latest analysis, and the way to put it in the editor's terms.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use lsp_types::{
    ClientCapabilities, CreateFile, DocumentChangeOperation, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Position, ResourceOp, ResourceOperationKind,
    TextDocumentEdit, TextEdit, WorkspaceEdit, WorkspaceEditClientCapabilities,
};

use super::uris::Uris;
use crate::edit::rewrite::Rewrite;
use crate::model::Model;
use crate::repo::Snapshot;
use crate::rules::Finding;
use crate::text::Text;

pub struct View<'s> {
    pub model: &'s Model,
    /// What `check` reports.
    pub findings: &'s [Finding],
    pub client: &'s ClientCapabilities,
    pub uris: &'s Uris,
}

impl View<'_> {
    /// `None` for a file that is not the repository's, or is not text.
    pub fn positions(&self, path: &str) -> Option<Positions> {
        let snapshot = &self.model.snapshot;
        Some(Positions::new(snapshot, path, snapshot.text(path).ok()?))
    }

    /// The rewrites as one edit. `None` if one needs a new file, and the editor cannot make it.
    #[allow(clippy::mutable_key_type, reason = "a URI is hashed by its text alone")]
    pub fn edit<'r>(
        &self,
        rewrites: impl IntoIterator<Item = &'r Rewrite>,
    ) -> Option<WorkspaceEdit> {
        let workspace = self.client.workspace.as_ref();
        let abilities = workspace.and_then(|workspace| workspace.workspace_edit.as_ref());
        let mut plain = HashMap::new();
        let mut versioned = Vec::new();
        for rewrite in rewrites {
            let uri = self.uris.uri(&rewrite.path);
            if !self.exists(&rewrite.path) {
                if !abilities.is_some_and(can_create_files) {
                    return None;
                }
                versioned.push(DocumentChangeOperation::Op(ResourceOp::Create(
                    CreateFile {
                        uri: uri.clone(),
                        options: None,
                        annotation_id: None,
                    },
                )));
            }
            let edits = self.text_edits(rewrite);
            plain.insert(uri.clone(), edits.clone());
            let version = self.uris.version(&rewrite.path);
            versioned.push(DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
                edits: edits.into_iter().map(OneOf::Left).collect(),
            }));
        }
        // With versions, the editor refuses an edit to a buffer that has changed since.
        if abilities.is_some_and(|abilities| abilities.document_changes == Some(true)) {
            return Some(WorkspaceEdit {
                document_changes: Some(DocumentChanges::Operations(versioned)),
                ..WorkspaceEdit::default()
            });
        }
        Some(WorkspaceEdit::new(plain))
    }

    fn exists(&self, path: &str) -> bool {
        let snapshot = &self.model.snapshot;
        snapshot.is_unsaved(path) || snapshot.repo.root.join(path).exists()
    }

    fn text_edits(&self, rewrite: &Rewrite) -> Vec<TextEdit> {
        let snapshot = &self.model.snapshot;
        let positions = Positions::new(snapshot, &rewrite.path, Arc::clone(&rewrite.text));
        let bytes = snapshot.bytes(&rewrite.path).unwrap_or_default();
        let has_windows_line_ends = memchr::memmem::find(&bytes, b"\r\n").is_some();
        let mut in_order = rewrite.edits.clone();
        in_order.sort_by_key(|edit| (edit.span.start, edit.span.end));
        in_order.dedup();
        let mut edits = Vec::new();
        for mut edit in in_order {
            if has_windows_line_ends {
                edit.replacement = edit.replacement.replace('\n', "\r\n");
            }
            edits.push(TextEdit::new(positions.range(&edit.span), edit.replacement));
        }
        edits
    }
}

fn can_create_files(abilities: &WorkspaceEditClientCapabilities) -> bool {
    let mut operations = abilities.resource_operations.iter().flatten();
    abilities.document_changes == Some(true)
        && operations.any(|kind| *kind == ResourceOperationKind::Create)
}

/// Offsets in a [`Text`], to and from the editor's lines and UTF-16 columns.
///
/// A text has the lines of its file, and on each line one character for each of the file's, of the
/// same width in UTF-16. Only a byte order mark is missing from it.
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
