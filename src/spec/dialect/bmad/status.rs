//! Where a story states its status, and what the words for one mean.

use std::ops::Range;

use super::Story;
use crate::spec::{Claim, Page};
use crate::text::{lines_in, pattern};

/// The status of a story with a file of its own. Words that are not known count as open.
pub fn of_file(page: &Page) -> Option<Claim> {
    let source = page.source();
    let written = match written_in(source, page.markdown.body_start..source.len()) {
        Some(span) if !page.is_literal(span.start) => &source[span],
        _ => page.front.written_status()?,
    };
    Some(claim(written).unwrap_or(Claim::Open))
}

/// The status of a story among the epics, which may be a remark in its heading.
pub fn of_section(page: &Page, story: &Story) -> Option<Claim> {
    let source = page.source();
    if let Some(span) = written_in(source, story.heading.end..story.span.end) {
        return claim(&source[span]);
    }
    if source[story.heading.clone()].starts_with("~~") {
        return Some(Claim::Dropped);
    }
    let remark = pattern!(r"(?:[(\[✅]|[-—–] )\W*[A-Z]{4}.*|✅.*").find(&story.title)?;
    claim(remark.as_str())
}

/// The value of `Status: x`, `## Status: x`, `**Status:** x`, a table row, or the line under
/// `## Status`. After the criteria only a heading counts, and not in a review.
pub fn written_in(source: &str, span: Range<usize>) -> Option<Range<usize>> {
    let labelled = pattern!(r"(?i)^(?:\W*|.*[|·] *\**)(?:story )?status[*_ ]*(?:[:|][*_ ]*(.*)|$)");
    let later_section =
        pattern!(r"(?i)^(#+|\*\*)\W*(acceptance criteria|tasks|dev agent|qa results)");
    let mut is_beneath_label = false;
    let mut is_past_the_top = false;
    let mut is_in_review = false;
    for (start, line) in lines_in(source, span) {
        let line = line.trim_end();
        if line.is_empty() || line.starts_with("<!--") {
            continue;
        }
        if is_beneath_label && line.starts_with('#') {
            return None;
        }
        is_past_the_top |= later_section.is_match(line);
        if line.starts_with("## ") {
            is_in_review = pattern!(r"(?i)\b(qa|review)\b").is_match(line);
        }
        if (!is_past_the_top || is_beneath_label || line.starts_with('#') && !is_in_review)
            && let Some(found) = labelled.captures(line)
        {
            match found.get(1) {
                Some(value) if !value.is_empty() => {
                    return Some(start + value.start()..start + value.end());
                }
                _ => is_beneath_label = true,
            }
        } else if is_beneath_label {
            return Some(start..start + line.len());
        }
    }
    None
}

/// What a status means, if its words are known.
pub fn claim(status: &str) -> Option<Claim> {
    let words = status.to_lowercase().replace(['-', '_'], " ");
    let words = words.trim_start_matches(|c: char| !c.is_alphanumeric());
    let dropped = pattern!(
        r"^(superseded|cancell?ed|dropped|descoped|obsolete|abandoned|removed|deprecated|skipped|won'?t ?(do|fix)|merged into)\b"
    );
    let done = pattern!(
        r"^(done|completed?|finished|closed|shipped|released|deployed|merged|delivered|accepted|ready for done)\b"
    );
    let reservation =
        pattern!(r"^\w+\W*(in part|partly|partial|except|but|pending|awaiting|ready for review)");
    let started = pattern!(
        r"^(in ?progress|((in|under|ready for|needs|code|awaiting) ?)?(review|qa|testing)|in dev|started|implemented|implementation|changes|(dev|partially|mostly) |partial)"
    );
    let open = pattern!(
        r"^(backlog|draft|approved|ready|to ?do|not started|planned|pending|new|open|blocked|deferred|on hold|contexted)"
    );
    if dropped.is_match(words) {
        Some(Claim::Dropped)
    } else if done.is_match(words) && !reservation.is_match(words) {
        Some(Claim::Done)
    } else if done.is_match(words) || started.is_match(words) {
        Some(Claim::Started)
    } else if open.is_match(words) {
        Some(Claim::Open)
    } else if words.is_empty() && status.contains('✅') {
        Some(Claim::Done)
    } else {
        None
    }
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
            assert_eq!(claim(status), Some(expected), "{status}");
        }
    }
}
