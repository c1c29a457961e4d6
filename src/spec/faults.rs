//! Text that was meant as structure and that Markdown, or this reader, took for something else.

use super::{Document, Fault, Kind, Page};
use crate::limits::ID_RANGE;
use crate::text::{line_end, pattern, span_at};

pub fn find(page: &Page, document: &mut Document) {
    let source = page.source();
    let matters = |hidden: &str| {
        document.kind != Kind::Prose
            || pattern!(r"(?m)^\s*[-*+] \[.\] [*`]*[A-Z]+-|^#+ Phase [0-9]|(?i-u:(exit|acceptance) criteria)")
                .is_match(hidden)
    };
    let first_line = |start: usize| start..line_end(source, start);
    let mut faults = Vec::new();
    for fence in &page.markdown.fences {
        if !fence.is_closed && matters(&fence.body) {
            faults.push(Fault::new(
                first_line(fence.span.start),
                "this fence is never closed, so what follows it is read as code",
                "close it with a line of the same backticks",
            ));
        } else if document.kind == Kind::Roadmap && swallows_a_phase(&fence.language, &fence.body) {
            faults.push(Fault::new(
                first_line(fence.span.start),
                "this fence runs on over a phase, so the phase is read as code",
                "close it before the heading",
            ));
        }
    }
    for comment in page.markdown.comments.iter().filter(|span| {
        !source[(*span).clone()].ends_with("-->") && matters(&source[(*span).clone()])
    }) {
        faults.push(Fault::new(
            first_line(comment.start),
            "this comment is never closed, so what follows it is not read",
            "close it with `-->`",
        ));
    }
    if source.contains("\n=======")
        && (document.kind != Kind::Prose || !document.citations.is_empty())
    {
        let markers = pattern!("(?m)^<{7}( .*)?$")
            .find_iter(source)
            .filter(|marker| !page.is_literal(marker.start()));
        faults.extend(markers.map(|marker| {
            Fault::new(
                marker.range(),
                "a merge conflict is not resolved here",
                "keep one side, and remove the markers",
            )
        }));
    }
    if !super::dialect::is_template(page) {
        find_unread_criteria(page, document, &mut faults);
    }
    document.faults.extend(faults);
}

/// A lost closing line makes the next fence's opening line part of this one.
fn swallows_a_phase(language: &str, body: &str) -> bool {
    !matches!(language, "markdown" | "md")
        && pattern!(r"(?ms)^#{2,} Phase [0-9].*^```[a-z]").is_match(body)
}

fn find_unread_criteria(page: &Page, document: &Document, faults: &mut Vec<Fault>) {
    let source = page.source();
    if !page
        .ids
        .prefixes
        .iter()
        .any(|prefix| source.contains(&format!("{prefix}-")))
    {
        return;
    }
    let read: std::collections::BTreeSet<usize> = super::page::items(&page.markdown.blocks)
        .filter(|item| item.mark.is_some())
        .map(|item| item.words)
        .collect();
    for each in pattern!(r"(?m)^[ \t]*(?:[-*+•–]|[0-9]+[.)])?[ \t]*\\?\[[ xX~/-]{0,3}\\?\][ \t]*")
        .find_iter(source)
    {
        let is_example = page.is_literal(each.end())
            || (document.kind == Kind::Prose
                && span_at(&page.markdown.indented_code, each.end()).is_some());
        if !read.contains(&each.end())
            && !is_example
            && span_at(&page.markdown.code, each.end()).is_none()
            && let Some(id) = page
                .ids
                .leading(source, each.end()..line_end(source, each.end()))
        {
            let help = format!(
                "write `- [ ] {}` at the start of a line, with one character in the box and a blank line after any HTML",
                id.id
            );
            faults.push(Fault::new(
                id.span,
                format!(
                    "{} looks like a criterion, but is not a list item with a checkbox",
                    id.id
                ),
                help,
            ));
        }
    }
    for huge in document
        .plan
        .iter()
        .flat_map(|plan| &plan.items)
        .flat_map(|item| page.ids.mentions(source, item.span.clone()).huge)
    {
        faults.push(Fault::new(
            huge.0,
            format!("this range is past the limit of {ID_RANGE} IDs"),
            "correct its last number",
        ));
    }
}
