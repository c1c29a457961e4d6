//! Lines among criteria or tasks that look like one more, and are not read as one.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::markdown::Block;
use super::page::within;
use super::shape::{listed, restated};
use super::{Document, Fault, Kind, Page, marks};
use crate::text::{line_start, lines_in, pattern, span_at};

pub fn find(page: &Page, document: &mut Document) {
    let source = page.source();
    let body = page.markdown.body_start..source.len();
    let (noun, mut parts) = match document.kind {
        Kind::Tasks => ("task", vec![body]),
        _ => ("criterion", listed::declaring_spans(page)),
    };
    let reports = restated::sections(page, &document.criteria);
    parts.retain(|part| span_at(&reports, part.start).is_none());

    // The starts of the lines that are read, or that have a fault already.
    let mut known = FxHashSet::default();
    let boxes = page.items().filter(|item| item.has_box());
    known.extend(boxes.map(|item| line_start(source, item.words_start)));
    known.extend(
        document
            .faults
            .iter()
            .map(|fault| line_start(source, fault.span.start)),
    );
    known.extend(
        document
            .criteria
            .iter()
            .map(|each| line_start(source, each.span.start)),
    );

    for part in parts {
        let has_criteria = !within(&document.criteria, &part, |each| each.span.start).is_empty();
        let mut unread = Vec::new();
        for (start, line) in lines_in(source, part.clone()) {
            let words = start + line.len() - line.trim_start().len()..start + line.len();
            // Beside a list that is read, "✅ All pass" is a remark on it.
            let is_whole_list = document.kind != Kind::Tasks && !has_criteria;
            let is_a_label = line.trim_end_matches(['*', ' ', '\r']).ends_with(':');
            let looks_like_one =
                has_broken_box(line) || (is_whole_list && lacks_bullet(line) && !is_a_label);
            if looks_like_one && !known.contains(&start) && !page.is_literal(words.start) {
                unread.push(words);
            }
        }
        if let Some(first) = unread.first() {
            let message = match unread.len() {
                1 => {
                    format!("this line looks like a {noun}, but is not a list item with a checkbox")
                }
                many => format!(
                    "this line and {} more look like list items, but Markdown does not read them so",
                    many - 1
                ),
            };
            let help = "begin each with `- [ ] ` or `- [x] `, with one character in the box";
            document
                .faults
                .push(Fault::new(first.clone(), message, help));
        }
        if matches!(document.kind, Kind::Roadmap | Kind::Checklist) {
            find_ids_without_box(page, document, &part);
        }
    }
}

/// `-[x] Works`, `- [] Works` or `[ ] Works`.
fn has_broken_box(line: &str) -> bool {
    pattern!(r"^[ \t]*([-*+•–]|[0-9]+[.)])?[ \t]*\\?\[[ xX]{0,3}\\?\][ \t]*[\w*`]").is_match(line)
}

/// `✅ Works` or `• Works`.
fn lacks_bullet(line: &str) -> bool {
    line.starts_with('•') || marks::leading(line).is_some()
}

/// `- AC-4 works` in a list of boxes, where nothing else in the document declares `AC-4`.
fn find_ids_without_box(page: &Page, document: &mut Document, part: &Range<usize>) {
    let criteria = within(&document.criteria, part, |each| each.span.start);
    let spans: Vec<_> = criteria.iter().map(|each| each.span.clone()).collect();
    for block in within(&page.markdown.blocks, part, Block::start) {
        if let Block::Item(item) = block
            && span_at(&spans, item.span.start).is_none()
            && let Some(mention) = page.id_of(item)
            && !document
                .criteria
                .iter()
                .any(|each| each.id.as_ref() == Some(&mention.id))
        {
            let id = mention.id;
            document.faults.push(Fault::new(
                mention.span,
                format!("{id} looks like a criterion, but has no checkbox like the others"),
                format!("write `- [ ] {id}`"),
            ));
        }
    }
}
