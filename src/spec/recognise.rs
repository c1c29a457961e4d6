//! Decides what a document is, by offering it to each reader in turn.

use super::dialect::{self, DialectId, Part};
use super::{Document, DocumentKind, Page, answers, outline};
use crate::text::pattern;

pub fn read(page: &Page, document: &mut Document) {
    let kind = read_declarations(page, document);
    if kind != Some(DocumentKind::EvidenceTable) {
        document.evidence = answers::evidence_rows(page);
    }
    document.kind = kind.unwrap_or(document.kind_without_criteria());
    if document.plan.is_none() {
        document.plan = answers::possible_plan(page, document.kind);
    }
}

/// The first reader to recognise the document reads it. The most particular ones go first.
fn read_declarations(page: &Page, document: &mut Document) -> Option<DocumentKind> {
    let (in_folders, standalone): (Vec<_>, Vec<_>) =
        DialectId::all().partition(|id| id.get().owns_folder.is_some());
    read_as_one_of(&in_folders, page, document)
        .or_else(|| answers::read_plan(page, document))
        .or_else(|| read_as_one_of(&standalone, page, document))
        .or_else(|| outline::read(page, document))
}

fn read_as_one_of(
    dialects: &[DialectId],
    page: &Page,
    document: &mut Document,
) -> Option<DocumentKind> {
    for &id in dialects {
        let dialect = id.get();
        let Some(part) = (dialect.read)(page, document) else {
            continue;
        };
        document.dialect = Some(id);
        if dialect.owns_folder.is_some() {
            document.scope = page.folder().to_owned();
        }
        return Some(match part {
            Part::Spec => DocumentKind::Dialect(id),
            Part::Tasks => DocumentKind::Tasks,
            Part::Evidence => DocumentKind::EvidenceTable,
        });
    }
    None
}

/// Whether a document is a form to fill in, or instructions for a tool, and so claims nothing.
pub fn is_template(page: &Page) -> bool {
    let template_path = pattern!(
        r"(?ix-u)
          (^|/) (_?templates? | \w+_template | prompts | src/main/resources) /
        | (^|/) \.(claude | cursor | codex | gemini | gitlab) /
        | (^|/) \.(agents? | agent-os | opencode | windsurf | roo) / (instructions | skills | commands? | workflows | rules) /
        | (^|/) (_bmad | \.bmad(-[\w-]+)? | bmad-core | bmad/(bm[a-z] | core)) /
        | (^|/) \.github/(prompts | agents | instructions) /
        | (^|[/_.-]) template\.\w+ $
        | (^|/) skill\.md $"
    );
    // As in "Feature Specification: [FEATURE NAME]".
    let placeholder_title = pattern!(r"\[[A-Z]{3,}[ _][A-Z _]+\]$");
    template_path.is_match(&dialect::telling_path(page.path))
        || page.folder().split('/').any(is_tool_folder)
        || placeholder_title.is_match(&page.title())
}

fn is_tool_folder(name: &str) -> bool {
    dialect::all()
        .flat_map(|dialect| dialect.tool_folders)
        .any(|folder| folder.eq_ignore_ascii_case(name))
}
