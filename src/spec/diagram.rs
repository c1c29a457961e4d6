//! The arrows of a dependency drawing, in plain text or Mermaid.
//!
//! Only an arrow with both ends on one line is read. Where a vertical one starts would be a guess.

use std::borrow::Cow;

use super::page::within;
use super::{Arrow, Page};
use crate::text::{lines_in, pattern};

pub fn arrows(page: &Page) -> Vec<Arrow> {
    let about_dependencies = pattern!(r"(?i-u)dependenc|\bDAG\b|phase (order|graph)");
    let mut arrows = Vec::new();
    // One such section may be inside another, and its drawing must not be read twice.
    let mut read_up_to = 0;
    for section in page.sections() {
        if !about_dependencies.is_match(section.title) {
            continue;
        }
        let unread = section.heading.span.end.max(read_up_to)..section.end;
        for fence in within(&page.markdown.fences, &unread, |fence| fence.span.start) {
            for (start, line) in lines_in(page.source(), fence.span.clone()) {
                read_line(line, start, &mut arrows);
            }
        }
        read_up_to = read_up_to.max(section.end);
    }
    arrows
}

/// Either end of an arrow may name several phases, as in `A & B --> C`.
fn read_line(line: &str, line_start: usize, arrows: &mut Vec<Arrow>) {
    let line = blank_decorations(line);
    let tail_names = pattern!(r"(?-u)\w+(\.[0-9]+)?( *& *\w+)* *$");
    let head_names = pattern!(r"(?-u)^ *(Phase )?\w+(\.[0-9]+)?( *& *\w+)*");
    for arrow in pattern!("[-─━═=]+[>►▶→]|[→⟶➔]").find_iter(&line) {
        let Some(tail) = tail_names.find(&line[..arrow.start()]) else {
            continue;
        };
        let Some(head) = head_names.find(&line[arrow.end()..]) else {
            continue;
        };
        for from in tail.as_str().split('&') {
            for to in head.as_str().split('&') {
                arrows.push(Arrow {
                    from: from.trim().to_owned(),
                    to: to.trim().trim_start_matches("Phase ").to_owned(),
                    span: line_start + tail.start()..line_start + arrow.end() + head.end(),
                });
            }
        }
    }
}

/// Turns node labels, arrow labels, style classes and comments into spaces, so that offsets hold.
fn blank_decorations(line: &str) -> Cow<'_, str> {
    let decoration =
        pattern!(r"\[[^\]]*\]+|\([^)]*\)+|\{[^}]*\}+|>\|[^|]*\||:::[A-Za-z]+|(%%|#).*");
    decoration.replace_all(line, |found: &regex::Captures| {
        // An arrow's label is matched together with the arrow's head, which must stay.
        match found[0].strip_prefix('>') {
            Some(label) => format!(">{}", " ".repeat(label.len())),
            None => " ".repeat(found[0].len()),
        }
    })
}
