//! The status that a document gives itself, in its front matter or in a line or banner at its top,
//! and whether that closes it.

use serde::{Deserialize, Serialize};

use super::genre::Names;
use crate::spec::markdown::Block;
use crate::spec::page::Section;
use crate::spec::status::{self, Effect};
use crate::spec::{Claim, Document, DocumentKind, Page};
use crate::text::words::{from_first_word, has_any};
use crate::text::{line_start, lines_in, pattern};

/// How many lines into the Markdown a status may stand.
const STATUS_LINES: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// With the word that says so.
    Finished(String),
    /// Work on it goes on, whatever its boxes say.
    UnderWay,
}

pub fn read(page: &Page, names: &Names) -> Option<Status> {
    let written = page.front.written_status().or_else(|| status_line(page))?;
    let status = status::read(written, &[]);
    if status.effect == Effect::UnderWay {
        return Some(Status::UnderWay);
    }
    let word = status.is_over().then_some(status.word)?;
    // The manual page of a feature often says "Status: implemented".
    let is_about_work = names.is_task() || names.is_plan() || matches!(word, "done" | "resolved");
    if names.is_guide() || !is_about_work {
        return None;
    }
    Some(Status::Finished(word.to_owned()))
}

/// The value of `Status: done`, `| Status | Done |` or `## Status`, before any other section. One
/// further down belongs to a phase or an item.
fn status_line<'a>(page: &Page<'a>) -> Option<&'a str> {
    let source = page.source();
    let start = page.markdown.body_start;
    let (last, line) = lines_in(source, start..source.len())
        .take(STATUS_LINES)
        .last()?;
    let mut lines = status::lines(source, start..last + line.len());
    let line = lines.find(|line| !page.is_literal(line.start))?;
    let is_title = |at: usize, section: &Section| at == 0 && section.heading.level == 1;
    let mut sections = page.sections().enumerate();
    let first = sections.find(|(at, section)| !is_title(*at, section));
    let is_at_the_top = first.is_none_or(|(_, section)| line.start <= section.heading.span.start);
    is_at_the_top.then(|| &source[line.value])
}

/// How many lines into a document a banner may stand.
const BANNER_LINES: usize = 40;

pub fn is_closed(page: &Page) -> bool {
    has_closing_banner(page) || page.front.status.as_deref().is_some_and(is_closing_status)
}

/// Whether its front matter calls it done, as against given up or replaced.
pub fn is_done(page: &Page) -> bool {
    let status = page.front.written_status().map(|it| status::read(it, &[]));
    status.is_some_and(|it| it.effect == Effect::Closes && it.claim == Claim::Done)
}

/// `status: done` over a list of criteria is a claim that they hold, and no reason to stop asking
/// for their proof. A word for the end of a document, such as `completed` or `shipped`, puts it away.
pub fn claim_if_done(page: &Page, document: &mut Document) {
    let is_list = document.kind == DocumentKind::Checklist && !document.signs.is_marked_frozen;
    if !is_list || !is_done(page) || has_closing_banner(page) {
        return;
    }
    let word = status::read(page.front.written_status().unwrap_or_default(), &[]).word;
    if document.is_closed && word != "done" {
        return;
    }
    document.is_closed = false;
    document.signs.status = Some(Status::Finished(word.to_owned()));
    for criterion in &mut document.criteria {
        if criterion.claim == Claim::None && criterion.reports.is_empty() {
            criterion.claim = Claim::Done;
        }
    }
}

pub fn is_closing_status(written: &str) -> bool {
    status::read(written, &[]).effect == Effect::Closes
}

fn has_closing_banner(page: &Page) -> bool {
    lines_in(page.source(), 0..introduction_end(page))
        .take(BANNER_LINES)
        .any(|(start, line)| {
            line.starts_with('>')
                && is_closing_banner(&page.source()[start..])
                && !page.is_literal(start)
        })
}

/// Where the first section begins. A heading inside a quote is part of a banner.
fn introduction_end(page: &Page) -> usize {
    let source = page.source();
    for block in &page.markdown.blocks {
        if let Block::Heading(heading) = block
            && heading.level > 1
            && !source[line_start(source, heading.span.start)..].starts_with('>')
        {
            return heading.span.start;
        }
    }
    source.len()
}

/// Whether `text` begins with `> Status: done`, `> **Superseded** by v3` or `> CLOSED`.
fn is_closing_banner(text: &str) -> bool {
    let mut lines = text.lines().map_while(|line| line.strip_prefix('>'));
    let quoted = lines.next().unwrap_or_default().trim();
    let words = from_first_word(quoted);
    let labelled = pattern!(r"(?i)^status\b").find(words);
    let written = labelled.map_or(quoted, |label| &words[label.end()..]);
    let status = status::read(written, &[]);
    if status.effect != Effect::Closes || (labelled.is_none() && !stands_for_the_document(quoted)) {
        return false;
    }
    // The lines that follow may take "done" back. A closed document may well leave work open.
    let rest: Vec<&str> = lines.take_while(|line| !line.trim().is_empty()).collect();
    status.claim != Claim::Done
        || has_any(written, "closed")
        || !status::has_reservation(&rest.join(" "))
}

/// With no label, the word must stand out, and must not head a list as in `**Delivered:** cards`.
fn stands_for_the_document(quoted: &str) -> bool {
    let Some(word) = status::word_in(quoted) else {
        return false;
    };
    let is_in_capitals = !quoted[word.clone()].contains(char::is_lowercase);
    let heads_a_list = pattern!(r"^[*_]*:[*_ ]*([^0-9*_ ]|$)").is_match(&quoted[word.end..])
        && status::claim(quoted) == Claim::Done
        && !has_any(quoted, "closed");
    // `> **Done**` and `> **Implemented** in v2` are as often notes on the paragraph above.
    let is_about_documents = status::claim(quoted) != Claim::Done
        || matches!(status::read(quoted, &[]).word, "delivered" | "closed");
    (is_in_capitals || quoted.starts_with(['#', '*'])) && !heads_a_list && is_about_documents
}

#[cfg(test)]
mod tests {
    use super::Status;
    use crate::spec::record::signs;

    fn is_finished(path: &str, source: &str) -> bool {
        matches!(signs(path, source).status, Some(Status::Finished(_)))
    }

    #[test]
    fn a_status_is_read_in_each_common_form() {
        for status in [
            "Status: done",
            "**Status:** ✅ Complete (2025-03-01)",
            "- **Status**: Merged in #12",
            "## Status: Deployed",
            "## Status\n\nDone",
            "| Key | Value |\n|---|---|\n| Status | Done |",
            "**Owner:** Ada | **Status:** DONE  ",
        ] {
            let story = format!("# Story 1.2: Renew\n\n{status}\n");
            assert!(is_finished("a.md", &story), "{status}");
        }
    }

    #[test]
    fn a_status_in_part_or_of_a_part_finishes_nothing() {
        for status in [
            "Status: done in part",
            "Status: Done, except for the docs",
            "Status: Done | Draft",
            "Status: complete rewrite needed",
            "Status: review",
            "## Step 1\n\nStatus: done",
            "```\nStatus: done\n```",
        ] {
            let story = format!("# Story 1.2: Renew\n\n{status}\n");
            assert!(!is_finished("a.md", &story), "{status}");
        }
    }

    #[test]
    fn the_page_of_an_implemented_feature_is_not_finished_work() {
        assert!(!is_finished("docs/sync.md", "Status: Implemented\n"));
        assert!(!is_finished("tasks/README.md", "Status: done\n"));
        assert!(is_finished("plans/sync.md", "Status: Implemented\n"));
    }
}
