//! The arrows of a dependency drawing, in plain text or Mermaid.
//!
//! Only an arrow with both ends on one line is read. Where a vertical one starts is a guess.

use super::page::within;
use super::{Arrow, Page};
use crate::text::{lines_in, pattern};

pub fn arrows(page: &Page) -> Vec<Arrow> {
    let mut found = Vec::new();
    let mut read_up_to = 0;
    for section in page.sections().filter(|section| {
        pattern!(r"(?i-u)dependenc|\bDAG\b|phase (order|graph)").is_match(section.title)
    }) {
        for fence in within(
            &page.markdown.fences,
            &(section.heading.span.end.max(read_up_to)..section.end),
            |fence| fence.span.start,
        ) {
            for (start, line) in lines_in(page.source(), fence.span.clone()) {
                read_line(line, start, &mut found);
            }
        }
        read_up_to = read_up_to.max(section.end);
    }
    found
}

fn read_line(line: &str, start: usize, found: &mut Vec<Arrow>) {
    let asides = pattern!(r#"\[[^\]]*\]+|\([^)]*\)+|\{[^}]*\}+|>\|[^|]*\||:::[A-Za-z]+|(%%|#).*"#);
    let line = asides.replace_all(line, |aside: &regex::Captures| {
        let head = if aside[0].starts_with('>') { ">" } else { "" };
        format!("{head}{}", " ".repeat(aside[0].len() - head.len()))
    });
    let tail = pattern!(r"(?-u)\w+(\.[0-9]+)?( *& *\w+)* *$");
    let head = pattern!(r"(?-u)^ *(Phase )?\w+(\.[0-9]+)?( *& *\w+)*");
    for arrow in pattern!("[-─━═=]+[>►▶→]|[→⟶➔]").find_iter(&line) {
        let Some((from, to)) = tail
            .find(&line[..arrow.start()])
            .zip(head.find(&line[arrow.end()..]))
        else {
            continue;
        };
        let span = start + from.start()..start + arrow.end() + to.end();
        for source in from.as_str().split('&') {
            let targets = to
                .as_str()
                .split('&')
                .map(|target| target.trim().trim_start_matches("Phase ").to_owned());
            found.extend(targets.map(|to| Arrow {
                from: source.trim().to_owned(),
                to,
                span: span.clone(),
            }));
        }
    }
}
