//! Findings as diagnostics, and a record of those that the editor already has.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use lsp_types::notification::{PublishDiagnostics, ShowMessage};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, MessageType,
    NumberOrString, Position, PublishDiagnosticsParams, Range, ShowMessageParams,
};

use super::notify;
use super::uris::Uris;
use super::view::{Positions, View};
use crate::config::Severity;
use crate::rules::Finding;
use crate::text::pattern;

const SOURCE: &str = "roadmap";

pub type ByFile = BTreeMap<String, Vec<Diagnostic>>;

#[derive(Default)]
pub struct Published {
    by_file: ByFile,
    /// The files that were edited since. An editor moves its diagnostics along with the text, so
    /// it needs them again even if they are the same.
    edited: BTreeSet<String>,
    /// The last failure that was shown, which is not shown again at each key press.
    failure: Option<String>,
}

impl Published {
    pub fn resend(&mut self, path: String) {
        self.edited.insert(path);
    }

    pub fn edited(&self) -> Vec<String> {
        Vec::from_iter(self.edited.iter().cloned())
    }

    /// Takes the diagnostics of the edited files from `of_edited`, and leaves the others as they are.
    pub fn replace_edited(&mut self, mut of_edited: ByFile, uris: &Uris) -> Result<()> {
        for path in std::mem::take(&mut self.edited) {
            let diagnostics = of_edited.remove(&path);
            publish(&path, diagnostics.as_ref(), uris)?;
            match diagnostics {
                Some(diagnostics) => self.by_file.insert(path, diagnostics),
                None => self.by_file.remove(&path),
            };
        }
        Ok(())
    }

    pub fn replace(&mut self, by_file: ByFile, uris: &Uris) -> Result<()> {
        self.failure = None;
        let mut due = std::mem::take(&mut self.edited);
        for path in by_file.keys().chain(self.by_file.keys()) {
            if by_file.get(path) != self.by_file.get(path) {
                due.insert(path.clone());
            }
        }
        for path in due {
            publish(&path, by_file.get(&path), uris)?;
        }
        self.by_file = by_file;
        Ok(())
    }

    /// As `check` does, reports why there is no analysis, and no finding. An error that begins with
    /// a file and a line is shown there.
    pub fn fail(&mut self, error: &anyhow::Error, uris: &Uris) -> Result<()> {
        let message = format!("{error:#}");
        let was_shown = self.failure.as_ref() == Some(&message);
        let mut by_file = ByFile::new();
        if let Some(parts) = pattern!(r"(?s)^([^\s:]+):([0-9]+): (.*)").captures(&message)
            && let Ok(line) = parts[2].parse::<u32>()
        {
            let start = Position::new(line.saturating_sub(1), 0);
            let diagnostic = Diagnostic {
                range: Range::new(start, Position::new(line, 0)),
                severity: Some(DiagnosticSeverity::ERROR),
                source: Some(SOURCE.to_owned()),
                message: parts[3].to_owned(),
                ..Diagnostic::default()
            };
            by_file.insert(parts[1].to_owned(), vec![diagnostic]);
        } else if !was_shown {
            show(&message)?;
        }
        self.replace(by_file, uris)?;
        self.failure = Some(message);
        Ok(())
    }
}

fn publish(path: &str, diagnostics: Option<&Vec<Diagnostic>>, uris: &Uris) -> Result<()> {
    notify::<PublishDiagnostics>(PublishDiagnosticsParams {
        uri: uris.uri(path),
        diagnostics: diagnostics.cloned().unwrap_or_default(),
        version: uris.version(path),
    })
}

/// Puts a message before the user.
pub fn show(message: &str) -> Result<()> {
    notify::<ShowMessage>(ShowMessageParams {
        typ: MessageType::ERROR,
        message: format!("roadmap: {message}"),
    })
}

pub fn of_findings(view: &View) -> ByFile {
    let mut by_file = ByFile::new();
    for finding in view.findings {
        let in_file = by_file.entry(finding.path.clone()).or_default();
        in_file.push(of_finding(view, finding));
    }
    by_file
}

pub fn of_finding(view: &View, finding: &Finding) -> Diagnostic {
    let text = finding.text.clone().unwrap_or_default();
    let positions = Positions::new(&view.model.snapshot, &finding.path, text);
    let mut message = finding.message.clone();
    for note in &finding.notes {
        message += &format!("\nnote: {note}");
    }
    message += &format!("\nhelp: {}", finding.help);
    let related = finding.related.as_ref().map(|(span, label)| {
        vec![DiagnosticRelatedInformation {
            location: Location::new(view.uris.uri(&finding.path), positions.range(span)),
            message: label.clone(),
        }]
    });
    Diagnostic {
        range: positions.range(&finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning | Severity::Off => DiagnosticSeverity::WARNING,
        }),
        code: Some(NumberOrString::String(finding.rule.name().to_owned())),
        source: Some(SOURCE.to_owned()),
        message,
        related_information: related,
        ..Diagnostic::default()
    }
}
