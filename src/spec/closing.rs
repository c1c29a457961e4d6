//! Whether a document says that it is closed, in its front matter or in a banner at its top.

use super::Page;
use super::markdown::Block;
use crate::text::{line_start, lines_in, pattern};

/// How many lines into a document a banner may stand.
const BANNER_LINES: usize = 40;

pub fn is_closed(page: &Page) -> bool {
    has_closing_banner(page) || page.front.status.as_deref().is_some_and(is_closing_status)
}

/// Whether its front matter calls it done, as against given up or replaced.
pub fn is_done(page: &Page) -> bool {
    page.front.written_status().is_some_and(is_done_status)
}

pub fn is_closing_status(status: &str) -> bool {
    leading_closing_word(status).is_some() || is_done_status(status)
}

fn is_done_status(status: &str) -> bool {
    // "Done" closes a document, and "done in part" does not.
    let finished = pattern!(
        r"(?i)^(done|(implementation[- ])?completed?|shipped|implemented)([^ a-z]|$| [^a-z])"
    );
    finished.is_match(status)
}

fn leading_closing_word(text: &str) -> Option<&str> {
    let closing_word = pattern!(
        r"(?ix-u) ^( delivered | closed | superseded | absorbed | archived | abandoned
                   | obsolete | frozen | cancell?ed | withdrawn )\b"
    );
    closing_word.find(text).map(|word| word.as_str())
}

fn has_closing_banner(page: &Page) -> bool {
    lines_in(page.source(), 0..introduction_end(page))
        .take(BANNER_LINES)
        .any(|(start, line)| is_closing_banner(line) && !page.is_literal(start))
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

/// `> Status: done`, `> **Superseded** by v3` or `> CLOSED`.
fn is_closing_banner(line: &str) -> bool {
    let Some(quoted) = line.strip_prefix('>') else {
        return false;
    };
    let quoted = quoted.trim_start();
    let words = from_first_word(quoted);
    if let Some((first, status)) = words.split_at_checked("status".len())
        && first.eq_ignore_ascii_case("status")
    {
        return is_closing_status(from_first_word(status));
    }
    let Some(word) = leading_closing_word(words) else {
        return false;
    };
    // In "Closed beta" the word describes something other than the document.
    let is_about_the_document = pattern!(concat!(
        r"^($|\W\W|[^ \w]| [^a-z]",
        r"| (by|in|into|on|as|at|and|with|since|roadmap|plan)\b)",
    ))
    .is_match(&words[word.len()..]);
    let stands_out = quoted.starts_with(['#', '*']) || !word.contains(char::is_lowercase);
    is_about_the_document && stands_out
}

fn from_first_word(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}
