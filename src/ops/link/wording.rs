//! Where and how a link is written: as a comment above a test, or as "Proven by" in a criterion.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, bail};

use super::{Choice, links};
use crate::code::Language;
use crate::model::{Criterion, CriterionId};
use crate::spec::{self, Form, find_link, in_backticks, qualifier};
use crate::text::{Edit, Text, indent_of, line_start, lines_in, pattern};

/// The comment above each test that names the criterion which it proves.
pub fn comments(text: &Text, choices: &[Choice]) -> Result<Vec<Edit>> {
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
        let comment = format!("{indent}{} {words}\n", language.line_comment());
        edits.push(insertion(at, comment));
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

/// One edit for each criterion, with all its new tests.
pub fn sentences(choices: &[Choice]) -> Vec<Edit> {
    let mut by_criterion: BTreeMap<CriterionId, Vec<&Choice>> = BTreeMap::new();
    for choice in links(choices) {
        let of_criterion = by_criterion.entry(choice.criterion.index).or_default();
        of_criterion.push(choice);
    }
    let mut edits = Vec::new();
    // Where a criterion ends with one that is nested in it, the inner one's link must come first.
    for choices in by_criterion.values().rev() {
        let spans = choices.iter().map(|it| in_backticks(&it.symbol_ref()));
        edits.push(sentence(
            choices[0].criterion,
            &Vec::from_iter(spans).join(", "),
        ));
    }
    edits
}

/// "Proven by" goes on a line that is already there wherever that reads well, so that the
/// `DOC:LINE` of every other criterion stays as it was.
fn sentence(criterion: Criterion, list: &str) -> Edit {
    let source = criterion.document().text().as_str();
    let written = criterion.written();

    if let Form::Row | Form::IndexRow = written.form {
        return after_words(source, cell_for_links(source, written), list);
    }
    let first_line = line_start(source, written.lead.start);
    if pattern!(r"^[>\s]*#").is_match(&source[first_line..]) {
        let section = written.lead.start..section_end(criterion);
        let margin = &source[first_line..];
        let margin = &margin[..margin.find('#').unwrap_or(0)];
        return as_paragraph(source, section, margin, list);
    }

    let item = trimmed(source, written.lead.start..written.span.end);
    let paragraph = first_paragraph(source, item.clone());
    // "Proven by" would offer the code after it as proof, and a colon leads on to what follows.
    let has_code_after = written.offer.snippets.iter().any(|snippet| {
        snippet.span.start >= paragraph.end
            && !snippet.is_offered
            && source[snippet.span.clone()].starts_with('`')
    });
    let words = source[paragraph.clone()].trim_end_matches(['*', '_']);
    let leads_on = paragraph.end < item.end && (has_code_after || words.ends_with(':'));
    // The line that closes a formula or a container can have nothing after it.
    if !leads_on && !words.ends_with("$$") && !words.ends_with(":::") {
        return after_words(source, before_line_ending(source, paragraph), list);
    }
    as_paragraph(source, item, &item_margin(&source[first_line..]), list)
}

/// The words without what other tools read only at the end of a line: a block's `^name`, a list of
/// attributes, a task's dates, or a line break.
fn before_line_ending(source: &str, words: Range<usize>) -> Range<usize> {
    let ending = pattern!(
        r"(?x) ( \ +\^[A-Za-z0-9-]+ | \ *\{[:\#][^{}\n]*\} | \ *<br\ ?/?> | \ +\\
               | \ +[📅⏳🛫➕✅❌]\x{FE0F}?\ ?[0-9]{4}-[0-9]{2}-[0-9]{2} | \ +[🔺⏫🔼🔽⏬]
               | \ +\[\w+::[^\]\n]*\] )+ $"
    );
    let length = ending.find(&source[words.clone()]).map_or(0, |it| it.len());
    words.start..words.end - length
}

fn insertion(at: usize, text: String) -> Edit {
    Edit {
        span: at..at,
        replacement: text,
    }
}

/// Lengthens the list of the link that the words end with, if they end with one.
fn extend_link(source: &str, words: &Range<usize>, list: &str) -> Option<Edit> {
    let mut from = words.start;
    while from < words.end {
        from += find_link(&source[from..words.end])?.end;
        if from == words.end {
            return Some(insertion(words.end - ".".len(), format!(", {list}")));
        }
    }
    None
}

fn after_words(source: &str, words: Range<usize>, list: &str) -> Edit {
    if let Some(edit) = extend_link(source, &words, list) {
        return edit;
    }
    let ends_unstopped = pattern!(r#"([\p{L}\p{N}%`\]]|[^.!?]["')])[*_]*$"#);
    let stop = if ends_unstopped.is_match(&source[words.clone()]) {
        "."
    } else {
        ""
    };
    insertion(words.end, format!("{stop} Proven by {list}."))
}

fn as_paragraph(source: &str, words: Range<usize>, margin: &str, list: &str) -> Edit {
    if let Some(edit) = extend_link(source, &words, list) {
        return edit;
    }
    let blank = margin.trim_end();
    insertion(words.end, format!("\n{blank}\n{margin}Proven by {list}."))
}

/// The span without the blank lines, empty quote lines and rules at its end.
fn trimmed(source: &str, span: Range<usize>) -> Range<usize> {
    let tail = pattern!(r"(\n[> \t]*\n[> \t]*(-{3,}|\*{3,}|_{3,})|\n[> \t]*|[ \t])*$");
    let length = tail.find(&source[span.clone()]).map_or(0, |it| it.len());
    span.start..span.end - length
}

/// An item's words up to its first blank line, step, fence or other block.
fn first_paragraph(source: &str, item: Range<usize>) -> Range<usize> {
    let block = pattern!(r"^[>\s]*($|[-*+]\s|[0-9]+[.)]\s|```|~~~|[|<]|#+\s)");
    let quote_depth = quote_marks(&source[line_start(source, item.start)..]);
    for (start, line) in lines_in(source, item.clone()).skip(1) {
        if block.is_match(line) || quote_marks(line) > quote_depth {
            return trimmed(source, item.start..start);
        }
    }
    item
}

fn quote_marks(line: &str) -> usize {
    let margin = line.chars().take_while(|c| matches!(c, '>' | ' ' | '\t'));
    margin.filter(|&c| c == '>').count()
}

/// What must begin a later line for it to belong to the item that begins `line`.
fn item_margin(line: &str) -> String {
    let bullets = pattern!(r"^([> \t]|([-*+]|[0-9]+[.)])[ \t])*");
    let margin = bullets.find(line).map_or("", |found| found.as_str());
    margin.replace(|c| !matches!(c, '>' | '\t'), " ")
}

/// Where a heading's own text ends: before any criterion that is written under it.
fn section_end(criterion: Criterion) -> usize {
    let document = criterion.document();
    let source = document.text().as_str();
    let span = &criterion.written().span;
    let mut end = span.end;
    if let Some(next) = document.written().criteria.get(criterion.position() + 1)
        && span.contains(&next.span.start)
    {
        end = line_start(source, next.span.start);
    }
    trimmed(source, span.start..end).end
}

/// The cell with the criterion's words, or the last cell of a row that only tracks it.
fn cell_for_links(source: &str, written: &spec::Criterion) -> Range<usize> {
    let row = trimmed(source, written.lead.start..written.span.end);
    let mut cells = Vec::new();
    for cell in pattern!(r"(\\.|[^|\\])+").find_iter(&source[row.clone()]) {
        cells.push(row.start + cell.start()..row.start + cell.end());
    }
    let has_words = |cell: &&Range<usize>| source[(*cell).clone()].trim() == written.text;
    let cell = if written.form == Form::IndexRow {
        cells.last()
    } else {
        cells.iter().find(has_words).or(cells.first())
    };
    trimmed(source, cell.unwrap_or(&row).clone())
}
