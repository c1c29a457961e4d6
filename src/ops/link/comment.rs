//! The comment above a test that names the criterion which it proves.

use anyhow::{Result, bail};

use super::Choice;
use crate::code::Language;
use crate::model::Criterion;
use crate::spec::qualifier;
use crate::text::{Edit, Text, indent_of, pattern};

pub fn edits(text: &Text, choices: &[Choice]) -> Result<Vec<Edit>> {
    // Once a file names some spec, an ID that stands alone in it could be taken for that spec's.
    let needs_document = choices.iter().any(|choice| has_shared_id(choice.criterion))
        || !qualifier::find(text.as_str()).is_empty();
    let mut edits = Vec::new();
    for choice in choices {
        let Some(language) = Language::of(&choice.found.path) else {
            bail!("roadmap cannot write a comment in {}", choice.found.path);
        };
        let mut line = text.line_of(choice.found.test.span.start);
        let first_line = text.line(line);
        let indent = &first_line[..indent_of(first_line)];
        // A comment that speaks to a linter of "the next line" must stay on the line above.
        let directive = pattern!(r"^\s*(//|#).*(-next|@ts-|-ignore|nolint)");
        while line > 1 && directive.is_match(text.line(line - 1)) {
            line -= 1;
        }
        let at = text.line_span(line).start;
        let words = mention(choice.criterion, needs_document)?;
        edits.push(Edit {
            span: at..at,
            replacement: format!("{indent}{} {words}\n", language.line_comment()),
        });
    }
    Ok(edits)
}

fn has_shared_id(criterion: Criterion) -> bool {
    criterion
        .id()
        .is_some_and(|id| criterion.model.with_id(id).len() > 1)
}

/// The words with which code names a criterion.
fn mention(criterion: Criterion, needs_document: bool) -> Result<String> {
    let path = criterion.document().path();
    if let Some(anchor) = criterion.written().anchors.first() {
        return Ok(format!("@spec {anchor}"));
    }
    let Some(id) = criterion.id() else {
        bail!(
            "{} has no ID for a comment to mention\n\
             help: leave out --in-test, or first run `roadmap ids {path}`",
            criterion.label()
        );
    };
    // A number such as Kiro's `2.1` is an ID only after this word.
    let mut words = id.to_owned();
    if id.starts_with(|c: char| c.is_ascii_digit()) {
        words = format!("Requirements {id}");
    }
    if needs_document {
        return Ok(format!("Proves {path} {words}"));
    }
    Ok(format!("Proves {words}"))
}
