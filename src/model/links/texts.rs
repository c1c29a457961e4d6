//! Looks for the text that a criterion's `Contains:` asks of a file.

use super::Inputs;
use crate::model::{CriterionId, DocSpan};
use crate::repo::paths;
use crate::text::words::collapse;

#[derive(Clone)]
pub struct CheckedText {
    pub spot: DocSpan,
    /// From the repository's root if the file exists, and else as written.
    pub path: String,
    pub text: String,
    pub state: TextState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextState {
    Holds,
    Missing,
    NoSuchFile,
    InSubmodule,
    Unreadable,
}

impl CheckedText {
    /// What is wrong, if the file does not hold the text.
    pub fn problem(&self) -> Option<String> {
        let path = &self.path;
        match self.state {
            TextState::Holds => None,
            TextState::Missing => Some(format!("{path} does not contain \"{}\"", self.text)),
            TextState::NoSuchFile => Some(format!("there is no file {path}")),
            TextState::InSubmodule => Some(format!("{path} is in a submodule, which is not read")),
            TextState::Unreadable => Some(format!("{path} cannot be read as text")),
        }
    }
}

pub(super) fn check(inputs: &Inputs, criterion: CriterionId) -> Vec<CheckedText> {
    let catalog = &inputs.structure.catalog;
    let doc = catalog.criteria[criterion].doc;
    let snapshot = inputs.code.snapshot();
    let mut checked = Vec::new();
    for required in &catalog.written(criterion).offer.texts {
        let file = find_file(inputs, catalog.path(doc), &required.path);
        let state = match &file {
            Some(path) => look_in(inputs, path, &required.text),
            None if snapshot.submodule_with(&required.path).is_some() => TextState::InSubmodule,
            None => TextState::NoSuchFile,
        };
        checked.push(CheckedText {
            spot: DocSpan::new(doc, &required.span),
            path: file.unwrap_or_else(|| required.path.clone()),
            text: required.text.clone(),
            state,
        });
    }
    checked
}

/// A path is read from the repository's root, and failing that from the document's folder.
fn find_file(inputs: &Inputs, doc_path: &str, written: &str) -> Option<String> {
    let files = &inputs.code.snapshot().files;
    ["", paths::folder(doc_path)]
        .into_iter()
        .filter_map(|base| paths::join(base, written))
        .find(|path| files.contains(path))
}

fn look_in(inputs: &Inputs, path: &str, wanted: &str) -> TextState {
    let Ok(text) = inputs.code.snapshot().text(path) else {
        return TextState::Unreadable;
    };
    let source = text.as_str();
    // The quotation after `Contains:` must not count as the text that it asks for.
    let mut quotations = Vec::new();
    let catalog = &inputs.structure.catalog;
    if let Some(doc) = catalog.document_at(path) {
        for criterion in &catalog.documents[doc].criteria {
            quotations.extend(criterion.offer.texts.iter().map(|each| &each.span));
        }
    }
    let mut parts = Vec::new();
    let mut from = 0;
    for quotation in quotations {
        parts.push(source.get(from..quotation.start).unwrap_or_default());
        from = quotation.end;
    }
    parts.push(source.get(from..).unwrap_or_default());
    if parts.iter().any(|part| collapse(part).contains(wanted)) {
        TextState::Holds
    } else {
        TextState::Missing
    }
}
