//! What is wrong, where, and what to do.

use std::ops::Range;
use std::sync::Arc;

use crate::config::{Rule, Severity};
use crate::model::{Criterion, Doc, DocId, DocSpan, Model, wording};
use crate::text::words::shorten;
use crate::text::{Edit, Position, Text, indent_of};
use crate::track::repair::Repair;

#[derive(Clone)]
pub struct Finding {
    pub rule: Rule,
    /// The rule's own, until [`Self::graded`] has decided.
    pub severity: Severity,
    /// Whether it is the lesser case of its rule.
    pub is_lesser: bool,
    pub path: String,
    /// `None` where the file could not be read.
    pub text: Option<Arc<Text>>,
    pub span: Range<usize>,
    pub position: Position,
    pub message: String,
    /// A few words to stand under the span.
    pub label: Option<String>,
    /// A second place in the same file.
    pub related: Option<(Range<usize>, String)>,
    pub notes: Vec<String>,
    pub help: String,
    /// What it is about, in words that hold while lines move. Baselines match on this.
    pub subject: String,
    /// One event that several findings may come from, such as a file's deletion. The terminal shows
    /// those as one.
    pub cause: Option<String>,
    /// The document that it bears on, where it points into another file.
    pub about: Option<DocId>,
    /// The edits with which `roadmap fix` repairs it.
    pub fix: Vec<Edit>,
}

impl Finding {
    /// With no `text`, it is about the file as a whole.
    pub fn new(
        rule: Rule,
        path: &str,
        text: Option<&Arc<Text>>,
        span: &Range<usize>,
        message: impl Into<String>,
    ) -> Self {
        let message = message.into();
        let within = |at| text.map_or(0, |text| text.as_str().floor_char_boundary(at));
        let span = within(span.start)..within(span.end);
        Self {
            rule,
            severity: rule.describe().default,
            is_lesser: false,
            path: path.to_owned(),
            text: text.cloned(),
            position: text.map_or(Position { line: 1, column: 1 }, |it| {
                it.position(span.start)
            }),
            span,
            subject: message.clone(),
            message,
            label: None,
            related: None,
            notes: Vec::new(),
            help: as_clause(rule.describe().remedy),
            cause: None,
            about: None,
            fix: Vec::new(),
        }
    }

    /// A finding on a file whose text is not shown.
    pub fn on_path(rule: Rule, path: &str, message: String) -> Self {
        Self::new(rule, path, None, &(0..0), message)
    }

    pub fn in_document(
        rule: Rule,
        document: Doc,
        span: &Range<usize>,
        message: impl Into<String>,
    ) -> Self {
        Self::new(rule, document.path(), Some(document.text()), span, message)
    }

    pub fn at(rule: Rule, model: &Model, spot: &DocSpan, message: impl Into<String>) -> Self {
        Self::in_document(rule, model.document(spot.doc), &spot.span, message)
    }

    /// A finding at the start of a criterion, with the criterion's name as its subject.
    pub fn on(rule: Rule, criterion: Criterion, message: impl Into<String>) -> Self {
        let lead = &criterion.written().lead;
        Self::in_document(rule, criterion.document(), lead, message).subject(name(criterion))
    }

    pub fn in_file(
        rule: Rule,
        model: &Model,
        path: &str,
        span: &Range<usize>,
        message: impl Into<String>,
    ) -> Self {
        let text = model.snapshot.text(path).ok();
        Self::new(rule, path, text.as_ref(), span, message)
    }

    /// A finding that spans one line of a file, without its indentation.
    pub fn on_line(rule: Rule, model: &Model, path: &str, line: u32, message: String) -> Self {
        let Ok(text) = model.snapshot.text(path) else {
            return Self::on_path(rule, path, message);
        };
        let mut span = text.line_span(line);
        span.start += indent_of(text.line(line));
        Self::new(rule, path, Some(&text), &span, message)
    }

    pub fn lesser(mut self) -> Self {
        self.is_lesser = true;
        self
    }

    /// Gives it the edits that `command` would make, or says why those are held back.
    pub fn repaired_by(mut self, command: &str, repair: Repair) -> Self {
        match repair {
            Repair::Make(edits) => {
                self.fix = edits;
                self.help(format!("`{command}` repairs this"))
            }
            Repair::Hold(obstacle) => self.help(format!("`{command}` holds this back: {obstacle}")),
            Repair::Leave => self,
        }
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    /// Puts a likely correction in place of the general remedy.
    pub fn suggest(self, nearest: Option<&str>) -> Self {
        match nearest {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    pub fn subject(mut self, subject: impl Into<String>) -> Self {
        self.subject = subject.into();
        self
    }

    pub fn about(mut self, document: Doc) -> Self {
        self.about = Some(document.index);
        self
    }
}

/// A criterion's ID, or else its first words.
pub fn name(criterion: Criterion) -> String {
    if let Some(id) = criterion.id() {
        return id.to_owned();
    }
    let words = wording(&criterion.written().text).join(" ");
    format!("\"{}\"", shorten(&words, 50))
}

/// A sentence as diagnostics write it: no capital, and no full stop.
fn as_clause(sentence: &str) -> String {
    let (first, rest) = sentence.split_at_checked(1).unwrap_or_default();
    first.to_lowercase() + rest.trim_end_matches('.')
}
