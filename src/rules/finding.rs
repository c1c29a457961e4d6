//! What is wrong, where, and what to do.

use std::ops::Range;
use std::sync::Arc;

use crate::config::{Rule, Severity};
use crate::model::{Criterion, DocSpan, Model};
use crate::text::{Edit, Position, Text};

#[derive(Clone)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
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
    /// The document that it bears on, where it points into another file.
    pub about: Option<usize>,
    /// The edits with which `roadmap fix` repairs it.
    pub fix: Vec<Edit>,
}

impl Finding {
    pub fn new(
        rule: Rule,
        path: &str,
        text: Option<Arc<Text>>,
        span: Range<usize>,
        message: impl Into<String>,
    ) -> Self {
        let span = text.as_ref().map_or(0..0, |text| {
            text.as_str().floor_char_boundary(span.start)
                ..text.as_str().floor_char_boundary(span.end)
        });
        let message = message.into();
        Self {
            rule,
            severity: rule.describe().default,
            path: path.to_owned(),
            position: text
                .as_ref()
                .map_or(Position { line: 1, column: 1 }, |text| {
                    text.position(span.start)
                }),
            text,
            span,
            subject: message.clone(),
            message,
            label: None,
            related: None,
            notes: Vec::new(),
            help: as_clause(rule.describe().remedy),
            about: None,
            fix: Vec::new(),
        }
    }

    pub fn at(rule: Rule, model: &Model, spot: &DocSpan, message: impl Into<String>) -> Self {
        let document = &model.documents[spot.doc];
        Self::new(
            rule,
            &document.path,
            Some(Arc::clone(&document.text)),
            spot.span.clone(),
            message,
        )
    }

    pub fn on(
        rule: Rule,
        model: &Model,
        criterion: &Criterion,
        message: impl Into<String>,
    ) -> Self {
        Self::at(
            rule,
            model,
            &DocSpan {
                doc: criterion.doc,
                span: model.written(criterion).lead.clone(),
            },
            message,
        )
        .subject(name(model, criterion))
    }

    pub fn in_file(
        rule: Rule,
        model: &Model,
        path: &str,
        span: Range<usize>,
        message: impl Into<String>,
    ) -> Self {
        Self::new(rule, path, model.snapshot.text(path).ok(), span, message)
    }

    pub fn on_line(
        rule: Rule,
        model: &Model,
        path: &str,
        line: u32,
        message: impl Into<String>,
    ) -> Self {
        let span = model.snapshot.text(path).map_or(0..0, |text| {
            text.line_span(line).start + crate::text::indent_of(text.line(line))
                ..text.line_span(line).end
        });
        Self::in_file(rule, model, path, span, message)
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self {
            label: Some(label.into()),
            ..self
        }
    }

    pub fn note(mut self, note: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(note);
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    /// Puts a likely correction in place of the general remedy.
    pub fn suggest(self, nearest: Option<impl AsRef<str>>) -> Self {
        match nearest {
            Some(nearest) => self.help(format!("did you mean `{}`?", nearest.as_ref())),
            None => self,
        }
    }

    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }

    pub fn about(self, doc: usize) -> Self {
        Self {
            about: Some(doc),
            ..self
        }
    }
}

/// A criterion's ID, or else its first words.
pub fn name(model: &Model, criterion: &Criterion) -> String {
    criterion.id.clone().unwrap_or_else(|| {
        format!(
            "\"{}\"",
            crate::text::words::shorten(
                &crate::model::wording(&model.written(criterion).text).join(" "),
                50
            )
        )
    })
}

/// A sentence as diagnostics write it: no capital, and no full stop.
fn as_clause(sentence: &str) -> String {
    let (first, rest) = sentence.split_at_checked(1).unwrap_or_default();
    first.to_lowercase() + rest.trim_end_matches('.')
}
