//! Where a story states its status.

use std::ops::Range;

use super::Story;
use crate::spec::{Claim, Page, status};
use crate::text::words::has_any;
use crate::text::{line_end, pattern};

/// The status of a story with a file of its own.
pub fn of_file(page: &Page) -> Option<Claim> {
    let source = page.source();
    let written = match written_in(source, page.markdown.body_start..source.len()) {
        Some(span) if !page.is_literal(span.start) => &source[span],
        _ => page.front.written_status()?,
    };
    Some(claim(written))
}

/// The status of a story among the epics, which may be a remark in its heading.
pub fn of_section(page: &Page, story: &Story) -> Option<Claim> {
    let source = page.source();
    if let Some(span) = written_in(source, story.heading.end..story.span.end) {
        return Some(claim(&source[span]));
    }
    if source[story.heading.clone()].starts_with("~~") {
        return Some(Claim::Dropped);
    }
    let remark = pattern!(r"(?:[(\[✅]|[-—–] )[^\p{L}\p{N}]*[A-Z]{4}.*|✅.*").find(&story.title)?;
    // Capitals in a title may be anything.
    Some(claim(remark.as_str())).filter(|&it| it != Claim::Unknown)
}

/// The value of the story's status line. After the criteria only a heading counts, and not in a review.
pub fn written_in(source: &str, span: Range<usize>) -> Option<Range<usize>> {
    let later_section = pattern!(
        r"(?im)^(#+|\*\*)[^\p{L}\p{N}\n]*(acceptance criteria|tasks|dev agent|qa results)"
    );
    let later = later_section.find(&source[span.clone()]);
    let top_end = later.map_or(span.end, |found| span.start + found.start());
    let is_in_review = |offset: usize| {
        let mut lines = source[span.start..line_end(source, offset)].lines();
        let section = lines.rfind(|line| line.starts_with("## "));
        section.is_some_and(|line| has_any(line, "qa, review"))
    };
    let line = status::lines(source, span.clone()).find(|line| {
        line.start < top_end || (source[line.start..].starts_with('#') && !is_in_review(line.start))
    })?;
    Some(line.value)
}

pub fn claim(written: &str) -> Claim {
    status::read(written, status::BMAD).claim
}

#[cfg(test)]
mod tests {
    use super::{claim, written_in};
    use crate::spec::Claim;

    #[test]
    fn a_status_is_found_in_each_spelling() {
        for text in [
            "Status: Done",
            "## Status: Done",
            "**Status:** Done  ",
            "- **Status**: Done",
            "## Status\n\nDone\n",
            "## Status\n**Status:** Done\n",
            "## Acceptance Criteria\n1. a\n## Status\nDone",
        ] {
            let found = written_in(text, 0..text.len()).map(|span| &text[span]);
            assert_eq!(found, Some("Done"), "{text}");
        }
        let review = "## QA Results\n**Status:** Done";
        assert_eq!(written_in(review, 0..review.len()), None);
    }

    #[test]
    fn only_a_finished_story_is_done() {
        for (status, expected) in [
            ("✅ Complete (2025-03-01)", Claim::Done),
            ("Ready for Review", Claim::Started),
            ("InProgress", Claim::Started),
            ("Done, except the docs", Claim::Started),
            ("ready-for-dev", Claim::Open),
            ("Approved", Claim::Open),
            ("✅ Merged into Story 4.2", Claim::Dropped),
        ] {
            assert_eq!(claim(status), expected, "{status}");
        }
    }
}
