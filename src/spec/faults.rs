//! Text that was meant as structure and that Markdown, or this reader, took for something else.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::ids::HugeRange;
use super::markdown::{Block, Fence};
use super::outline::{listed, restated};
use super::page::within;
use super::{Document, DocumentKind, Fault, Page, marks};
use crate::limits::ID_RANGE;
use crate::text::words::is_word_char;
use crate::text::{line_end, line_start, lines_in, pattern, span_at};

/// Fences and comments that are left open, merge conflicts, and colour codes.
pub fn find_in_markdown(page: &Page, document: &mut Document) {
    find_open_fences(page, document);
    find_open_comments(page, document);
    find_colour_codes(page, document);
    if document.kind != DocumentKind::Prose || !document.citations.is_empty() {
        find_merge_conflicts(page, document);
    }
}

/// Criteria that were not read, and ranges of IDs that were not expanded.
pub fn find_in_criteria(page: &Page, document: &mut Document) {
    let mut prefixes = page.ids.prefixes.iter();
    if prefixes.any(|prefix| page.source().contains(&format!("{prefix}-"))) {
        find_unread_criteria(page, document);
        find_huge_ranges(page, document);
    }
    find_unread_lines(page, document);
}

/// Whether it matters that some text is not read. In prose, it does only if that has structure.
fn is_a_loss(kind: DocumentKind, unread: &str) -> bool {
    let structure = pattern!(concat!(
        r"(?m)^\s*[-*+] \[.\] [*`]*[A-Z][A-Z0-9]*-",
        r"|^#+ Phase [0-9]",
        r"|(?i-u:(exit|acceptance) criteria)",
    ));
    kind != DocumentKind::Prose || structure.is_match(unread)
}

fn find_open_fences(page: &Page, document: &mut Document) {
    for fence in &page.markdown.fences {
        let first_line = fence.span.start..line_end(page.source(), fence.span.start);
        if !fence.is_closed && is_a_loss(document.kind, &fence.body) {
            document.faults.push(Fault::new(
                first_line,
                "this fence is never closed, so what follows it is read as code",
                "close it with a line of the same backticks",
            ));
        } else if document.kind == DocumentKind::Roadmap && swallows_a_phase(fence) {
            document.faults.push(Fault::new(
                first_line,
                "this fence runs on over a phase, so the phase is read as code",
                "close it before the heading",
            ));
        }
    }
}

/// A lost closing line makes the next fence's opening line part of this one.
fn swallows_a_phase(fence: &Fence) -> bool {
    !matches!(fence.language.as_str(), "markdown" | "md")
        && pattern!(r"(?ms)^#{2,} Phase [0-9].*^```[a-z]").is_match(&fence.body)
}

fn find_open_comments(page: &Page, document: &mut Document) {
    let source = page.source();
    for span in &page.markdown.comments {
        let comment = &source[span.clone()];
        if !comment.ends_with("-->") && is_a_loss(document.kind, comment) {
            document.faults.push(Fault::new(
                span.start..line_end(source, span.start),
                "this comment is never closed, so what follows it is not read",
                "close it with `-->`",
            ));
        }
    }
}

fn find_merge_conflicts(page: &Page, document: &mut Document) {
    if !page.source().contains("\n=======") {
        return;
    }
    for (start, line) in lines_in(page.source(), 0..page.source().len()) {
        if line.split(' ').next() == Some("<<<<<<<") && !page.is_literal(start) {
            document.faults.push(Fault::new(
                start..start + line.len(),
                "a merge conflict is not resolved here",
                "keep one side, and remove the markers",
            ));
        }
    }
}

/// Text that was pasted from a terminal. Its escape characters were replaced when it was decoded.
fn find_colour_codes(page: &Page, document: &mut Document) {
    if !page.source().contains("\u{FFFD}[") {
        return;
    }
    let coloured = pattern!(r"(?m)^(?:[ \t]*\x{FFFD}\[[0-9;]*m)+[ \t]*((?:[|#]|[-*+] \[).*)");
    for found in coloured.captures_iter(page.source()) {
        let line = found.get_match().range();
        if !page.is_literal(line.start) && is_a_loss(document.kind, &found[1]) {
            document.faults.push(Fault::new(
                line,
                "this line begins with a terminal's colour code, so it is not read as a row, a \
                 heading or an item",
                "remove the colour codes",
            ));
        }
    }
}

/// Lines with something like a box and then an ID, which are not list items with a box.
fn find_unread_criteria(page: &Page, document: &mut Document) {
    let source = page.source();
    let boxes = page.items().filter(|item| item.has_box());
    let read: FxHashSet<usize> = boxes.map(|item| item.words_start).collect();
    let like_a_box = pattern!(concat!(
        r"(?m)^[ \t]*(?:[-*+•–\x{FFFD}]|[0-9]+[.)])?[ \t]*",
        r"\\?\[[ xX~/-]{0,3}\\?\][ \t]*",
    ));
    for found in like_a_box.find_iter(source) {
        let start = found.end();
        if read.contains(&start) || is_example(page, document.kind, start) {
            continue;
        }
        let Some(mention) = page.ids.leading(source, start..line_end(source, start)) else {
            continue;
        };
        let id = mention.id;
        document.faults.push(Fault::new(
            mention.span,
            format!("{id} looks like a criterion, but is not a list item with a checkbox"),
            format!(
                "write `- [ ] {id}` at the start of a line, with one character in the box \
                 and a blank line after any HTML"
            ),
        ));
    }
}

/// Indented code is an example only in prose. Among criteria it is an item indented too far.
fn is_example(page: &Page, kind: DocumentKind, offset: usize) -> bool {
    page.is_literal(offset)
        || page.is_in_code_span(offset)
        || (kind == DocumentKind::Prose && span_at(&page.markdown.indented_code, offset).is_some())
}

fn find_huge_ranges(page: &Page, document: &mut Document) {
    let Some(plan) = &document.plan else { return };
    for item in &plan.items {
        for HugeRange(span) in page.ids.mentions(page.source(), item.span.clone()).huge {
            document.faults.push(Fault::new(
                span,
                format!("this range is past the limit of {ID_RANGE} IDs"),
                "correct its last number",
            ));
        }
    }
}

/// Lines among criteria or tasks that look like one more, and are not read as one.
fn find_unread_lines(page: &Page, document: &mut Document) {
    let source = page.source();
    let body = page.markdown.body_start..source.len();
    let (noun, mut parts) = match document.kind {
        DocumentKind::Tasks => ("task", vec![body]),
        _ => ("criterion", listed::declaring_spans(page)),
    };
    let reports = restated::sections(page, &document.criteria);
    parts.retain(|part| span_at(&reports, part.start).is_none());

    // The starts of the lines that are read, or that have a fault already.
    let boxes = page.items().filter(|item| item.has_box());
    let mut starts: Vec<usize> = boxes.map(|item| item.words_start).collect();
    starts.extend(document.faults.iter().map(|fault| fault.span.start));
    starts.extend(document.criteria.iter().map(|each| each.span.start));
    let known: FxHashSet<usize> = starts.iter().map(|&at| line_start(source, at)).collect();

    for part in parts {
        let has_criteria = !within(&document.criteria, &part, |each| each.span.start).is_empty();
        let mut unread = Vec::new();
        for (start, line) in lines_in(source, part.clone()) {
            let words = start + line.len() - line.trim_start().len()..start + line.len();
            // Beside a list that is read, "✅ All pass" is a remark on it.
            let is_whole_list = document.kind != DocumentKind::Tasks && !has_criteria;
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
        if document.kind.is_plain_list() {
            find_ids_without_box(page, document, &part);
        }
    }
}

/// `-[x] Works`, `- [] Works` or `[ ] Works`.
fn has_broken_box(line: &str) -> bool {
    let opening =
        pattern!(r"^[ \t]*([-*+•–]|[0-9]+[.)])?[ \t]*\\?\[[ xX]{0,3}\\?\][ \t]*").find(line);
    opening.is_some_and(|it| line[it.end()..].starts_with(|c| is_word_char(c) || "*`".contains(c)))
}

/// `✅ Works` or `• Works`.
fn lacks_bullet(line: &str) -> bool {
    line.starts_with('•') || marks::leading(line).is_some()
}

/// `- AC-4 works` in a list of boxes, where nothing else in the document declares `AC-4`.
fn find_ids_without_box(page: &Page, document: &mut Document, part: &Range<usize>) {
    let criteria = within(&document.criteria, part, |each| each.span.start);
    let spans: Vec<_> = criteria.iter().map(|each| each.span.clone()).collect();
    for block in page.blocks_in(part) {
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
