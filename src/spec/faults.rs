//! Text that was meant as structure and that Markdown, or this reader, took for something else.

use rustc_hash::FxHashSet;

use super::ids::HugeRange;
use super::markdown::Fence;
use super::{Document, Fault, Kind, Page, unread};
use crate::limits::ID_RANGE;
use crate::text::{line_end, pattern, span_at};

/// Fences and comments that are left open, and merge conflicts.
pub fn find_in_markdown(page: &Page, document: &mut Document) {
    find_open_fences(page, document);
    find_open_comments(page, document);
    if document.kind != Kind::Prose || !document.citations.is_empty() {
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
    unread::find(page, document);
}

/// Whether it matters that some text is not read. In prose, it does only if that has structure.
fn is_a_loss(kind: Kind, unread: &str) -> bool {
    let structure = pattern!(concat!(
        r"(?m)^\s*[-*+] \[.\] [*`]*[A-Z]+-",
        r"|^#+ Phase [0-9]",
        r"|(?i-u:(exit|acceptance) criteria)",
    ));
    kind != Kind::Prose || structure.is_match(unread)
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
        } else if document.kind == Kind::Roadmap && swallows_a_phase(fence) {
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
    for marker in pattern!("(?m)^<{7}( .*)?$").find_iter(page.source()) {
        if !page.is_literal(marker.start()) {
            document.faults.push(Fault::new(
                marker.range(),
                "a merge conflict is not resolved here",
                "keep one side, and remove the markers",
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
fn is_example(page: &Page, kind: Kind, offset: usize) -> bool {
    page.is_literal(offset)
        || span_at(&page.markdown.code, offset).is_some()
        || (kind == Kind::Prose && span_at(&page.markdown.indented_code, offset).is_some())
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
