//! Whether a document says that it is closed, in its front matter or in a banner at its top.

use super::markdown::Block;
use super::status::{self, Effect};
use super::{Claim, Document, DocumentKind, Page, record};
use crate::text::words::has_any;
use crate::text::{line_start, lines_in, pattern};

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
    document.signs.status = Some(record::Status::Finished(word.to_owned()));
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
    let labelled = pattern!(r"(?i)^\W*status\b").find(quoted);
    let written = &quoted[labelled.map_or(0, |label| label.end())..];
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
