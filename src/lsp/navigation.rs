//! Hover, definition, references, completion, rename, the outline and code lenses.

use anyhow::{Result, anyhow};
use lsp_types::{
    CodeLens, CodeLensParams, Command, CompletionItem, CompletionItemKind, CompletionParams,
    CompletionResponse, DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse,
    GotoDefinitionParams, GotoDefinitionResponse, Hover, HoverContents, HoverParams, Location,
    MarkupContent, MarkupKind, PrepareRenameResponse, Range, ReferenceParams, RenameParams,
    SymbolKind, TextDocumentIdentifier, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};

use super::view::{Positions, View};
use crate::model::{Criterion, Doc, Model};
use crate::ops::navigate::{self, Completed, Entry, Subject};
use crate::report::hover;
use crate::text::words::shorten;

const SUMMARY_LENGTH: usize = 100;

/// A place in one of the repository's files.
struct Cursor {
    path: String,
    offset: usize,
    positions: Positions,
}

fn cursor(view: &View, params: &TextDocumentPositionParams) -> Option<Cursor> {
    let path = view.uris.path(&params.text_document.uri)?;
    let positions = view.positions(&path)?;
    Some(Cursor {
        offset: positions.offset(params.position),
        path,
        positions,
    })
}

fn document<'v>(view: &View<'v>, file: &TextDocumentIdentifier) -> Option<(Doc<'v>, Positions)> {
    let path = view.uris.path(&file.uri)?;
    Some((view.model.document_at(&path)?, view.positions(&path)?))
}

fn locations(view: &View, found: Vec<navigate::Location>) -> Vec<Location> {
    let mut locations = Vec::new();
    for navigate::Location { path, span } in found {
        if let Some(positions) = view.positions(&path) {
            locations.push(Location::new(view.uris.uri(&path), positions.range(&span)));
        }
    }
    locations
}

pub fn hover(
    view: &View,
    params: HoverParams,
    with_results: impl FnOnce() -> Option<Model>,
) -> Option<Hover> {
    let at = cursor(view, &params.text_document_position_params)?;
    let (span, subject) = navigate::subject_at(view.model, &at.path, at.offset)?;
    let card = if let Subject::Criteria(criteria) = &subject
        && let Some(model) = with_results()
    {
        let criteria = criteria.iter().map(|it| model.criterion(it.index));
        hover::card(&model, &Subject::Criteria(criteria.collect()))
    } else {
        hover::card(view.model, &subject)
    };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::Markdown,
            value: card,
        }),
        range: Some(at.positions.range(&span)),
    })
}

pub fn definition(view: &View, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let at = cursor(view, &params.text_document_position_params)?;
    let found = navigate::definition(view.model, &at.path, at.offset);
    Some(locations(view, found).into())
}

pub fn references(view: &View, params: ReferenceParams) -> Option<Vec<Location>> {
    let at = cursor(view, &params.text_document_position)?;
    let with_declaration = params.context.include_declaration;
    let found = navigate::references(view.model, &at.path, at.offset, with_declaration);
    Some(locations(view, found))
}

pub fn completion(view: &View, params: CompletionParams) -> Option<CompletionResponse> {
    let at = cursor(view, &params.text_document_position)?;
    let (typed, found) = navigate::complete(view.model, &at.path, at.offset);
    let mut items = Vec::new();
    for (text, subject) in found {
        let (kind, detail) = match subject {
            Completed::Criterion(criterion) => (CompletionItemKind::CONSTANT, summary(criterion)),
            Completed::Phase(phase) => (CompletionItemKind::MODULE, phase.heading().title.clone()),
            Completed::Test => (CompletionItemKind::FUNCTION, "test".to_owned()),
        };
        let edit = TextEdit::new(at.positions.range(&typed), text.clone());
        items.push(CompletionItem {
            label: text,
            kind: Some(kind),
            detail: Some(detail),
            text_edit: Some(edit.into()),
            ..CompletionItem::default()
        });
    }
    Some(items.into())
}

/// Null where there is no criterion, so that the language's own server can rename what is there.
pub fn prepare_rename(
    view: &View,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let Some(at) = cursor(view, &params) else {
        return Ok(None);
    };
    if navigate::subject_at(view.model, &at.path, at.offset).is_none() {
        return Ok(None);
    }
    let (_, id, span) = navigate::renamable(view.model, &at.path, at.offset)?;
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: at.positions.range(&span),
        placeholder: id.to_owned(),
    }))
}

pub fn rename(view: &View, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let at = cursor(view, &params.text_document_position)
        .ok_or_else(|| anyhow!("this file is not in the repository"))?;
    let rewrites = navigate::rename(view.model, &at.path, at.offset, &params.new_name)?;
    Ok(view.edit(&rewrites))
}

pub fn outline(view: &View, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    let (document, positions) = document(view, &params.text_document)?;
    let mut symbols = Vec::new();
    for entry in navigate::outline(document) {
        match entry {
            Entry::Criterion(criterion) => symbols.push(criterion_symbol(criterion, &positions)),
            Entry::Phase {
                phase,
                span,
                criteria,
            } => {
                let heading = phase.heading();
                let name = format!("{} {}", phase.alias(), heading.title);
                let children = criteria.iter().map(|&it| criterion_symbol(it, &positions));
                symbols.push(DocumentSymbol {
                    detail: Some(hover::progress_line(phase)),
                    selection_range: positions.range(&heading.heading),
                    children: Some(children.collect()),
                    ..symbol(name, SymbolKind::MODULE, positions.range(&span))
                });
            }
        }
    }
    Some(symbols.into())
}

fn criterion_symbol(criterion: Criterion, positions: &Positions) -> DocumentSymbol {
    let name = match criterion.id() {
        Some(id) => format!("{id} {}", summary(criterion)),
        None => summary(criterion),
    };
    let range = positions.range(&criterion.written().span);
    DocumentSymbol {
        detail: Some(criterion.proof().name().to_owned()),
        ..symbol(name, SymbolKind::CONSTANT, range)
    }
}

#[allow(deprecated, reason = "the field `deprecated` has no default")]
fn symbol(name: String, kind: SymbolKind, range: Range) -> DocumentSymbol {
    DocumentSymbol {
        // The protocol forbids an empty name.
        name: match name.trim() {
            "" => "(empty)".to_owned(),
            name => name.to_owned(),
        },
        detail: None,
        kind,
        tags: None,
        deprecated: None,
        range,
        selection_range: range,
        children: None,
    }
}

fn summary(criterion: Criterion) -> String {
    shorten(&criterion.written().text, SUMMARY_LENGTH).to_string()
}

/// A lens with no command to run is shown as a plain label.
pub fn lenses(view: &View, params: CodeLensParams) -> Option<Vec<CodeLens>> {
    let (document, positions) = document(view, &params.text_document)?;
    let mut lenses = Vec::new();
    for criterion in document.criteria() {
        let start = positions.position(criterion.written().lead.start);
        let title = hover::proof_line(criterion);
        lenses.push(CodeLens {
            range: Range::new(start, start),
            command: Some(Command::new(title, String::new(), None)),
            data: None,
        });
    }
    Some(lenses)
}
