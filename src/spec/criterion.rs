//! Makes a criterion of the text that a reader has picked out: its words, claim and proof.

use std::ops::Range;

use super::ids::Mention;
use super::markdown::Item;
use super::page::{items, within};
use super::{Claim, Criterion, Form, Offer, Page, dependency, marks, status};
use crate::text::words::collapse;
use crate::text::{indent_of, line_end, span_at};

impl Page<'_> {
    /// A criterion from a list item, whose ID, if it has one, is written at `id`.
    pub fn item_criterion(&self, item: &Item, id: Option<Mention>, form: Form) -> Criterion {
        let claim = item.claim();
        let mut criterion = self.criterion(item.span.clone(), item.words_span(), id, claim, form);
        if item.has_box() {
            criterion.mark = Some(item.span.start..item.words_start);
        }
        criterion.open_steps = self.open_steps(item);
        criterion.has_emoji_mark |= item.has_emoji_mark;
        if item.has_emoji_mark
            && criterion.claim == Claim::Done
            && marks::says_partial(&criterion.text)
        {
            criterion.claim = Claim::Started;
        }
        criterion
    }

    /// The first line of each unticked box that is nested in an item and is not struck through.
    fn open_steps(&self, item: &Item) -> Vec<Range<usize>> {
        let mut steps = Vec::new();
        for step in items(self.blocks_in(&item.span)) {
            let is_open = step.depth > item.depth && step.has_box() && !step.is_ticked();
            // Under a real box, `❌` more often marks an input that is refused.
            let is_a_step = item.has_emoji_mark || !step.has_emoji_mark;
            if is_open && is_a_step && !is_struck(self, &step.words_span()) {
                steps.push(step.span.start..line_end(self.source(), step.span.start));
            }
        }
        steps
    }

    /// A criterion that takes up `span`. Its `words` begin with the ID, if it has one.
    pub fn criterion(
        &self,
        span: Range<usize>,
        words: Range<usize>,
        id: Option<Mention>,
        mut claim: Claim,
        form: Form,
    ) -> Criterion {
        let source = self.source();
        let mut bare_words = words.clone();
        let mut own_mark = None;
        if let Some(id) = &id
            && words.contains(&id.span.start)
        {
            let before_id = &source[words.start..id.span.start];
            bare_words.start = id.span.start - marks::after_ornaments(before_id).len();
            // As in `### ✅ AC-1: Title`, where there can be no box.
            let mark = marks::least(before_id);
            if claim == Claim::None
                && let Some(marked) = mark
            {
                let is_partial = marked == Claim::Done && status::has_reservation(before_id);
                claim = if is_partial { Claim::Started } else { marked };
                own_mark = Some(words.start..id.span.start);
            }
        }
        let (emphasis, body) = match &id {
            Some(id) => after_id(source, &bare_words, id.span.end.min(words.end)),
            None => ("", words.clone()),
        };
        let lead = match &id {
            Some(id) => id.span.clone(),
            None => words.start..line_end(source, words.start).min(words.end),
        };
        let mut left_out = within(&self.markdown.comments, &body, |span| span.start).to_vec();
        let markdown = format!("{emphasis}{}", without(source, &body, &left_out));
        for fence in within(&self.markdown.fences, &body, |fence| fence.span.start) {
            left_out.push(fence.span.clone());
        }
        left_out.sort_by_key(|span| span.start);
        let text = format!("{emphasis}{}", without(source, &body, &left_out));
        let is_dropped = is_struck(self, &words) || is_struck(self, &body);
        Criterion {
            is_id_written: id.is_some(),
            has_emoji_mark: own_mark.is_some(),
            id: id.map(|id| id.id),
            anchors: Vec::new(),
            claim: if is_dropped { Claim::Dropped } else { claim },
            form,
            phase: None,
            span,
            lead,
            text: collapse(&text),
            markdown: dedent(&markdown),
            offer: Offer::read(self, &words),
            blockers: dependency::blockers(&source[words.clone()]),
            claimed_by: None,
            mark: own_mark,
            open_tasks: Vec::new(),
            open_steps: Vec::new(),
            reports: Vec::new(),
            is_disputed: false,
        }
    }
}

/// Whether the first paragraph is all struck through, but for a remark such as "(dropped)".
fn is_struck(page: &Page, words: &Range<usize>) -> bool {
    let Some(rest) = after_struck_text(page, words) else {
        return false;
    };
    if rest.is_empty() || rest.starts_with("\n\n") {
        return true;
    }
    // Each line of a paragraph may be struck through on its own.
    if rest.starts_with('\n') && rest.trim_start().starts_with("~~") {
        return is_struck(page, &(words.end - rest.trim_start().len()..words.end));
    }
    let remark =
        rest.trim_start_matches(|c: char| c.is_whitespace() || "-—–\u{FFFD}(*_".contains(c));
    remark.starts_with("<!--") || status::gives_up(remark)
}

/// What follows the struck-through text that the words begin with, if they begin with any.
fn after_struck_text<'a>(page: &Page<'a>, words: &Range<usize>) -> Option<&'a str> {
    let source = page.source();
    let start = words.end - source[words.clone()].trim_start_matches(['*', '_']).len();
    let mut end = start;
    while let Some(struck) = span_at(&page.markdown.hidden, end)
        && source[struck.start..].starts_with("~~")
    {
        let after = &source[struck.end.min(words.end)..words.end];
        let next_word = words.end - after.trim_start_matches([' ', '*', '_', '.']).len();
        end = struck.end.max(next_word);
    }
    if end == start {
        return None;
    }
    Some(&source[end.min(words.end)..words.end])
}

/// Any emphasis that opened before an ID and is still open, and the words after the ID and its
/// separator. For `**AC-1: Retry** twice` those are `**` and `Retry** twice`.
fn after_id<'a>(source: &'a str, words: &Range<usize>, id_end: usize) -> (&'a str, Range<usize>) {
    let (opened, _) = split_leading(&source[words.start..id_end], &['*', '~', '_']);
    let closing_marks = ['*', '`', '_', '~', ']', ':', '.'];
    let (marks, rest) = split_leading(&source[id_end..words.end], &closing_marks);
    let closed = marks.trim_matches([':', '.', '`', ']']);
    let still_open = &opened[..opened.len().saturating_sub(closed.len())];
    let body = without_separator(rest.trim_start()).trim_start();
    (still_open, words.end - body.len()..words.end)
}

/// The run of `marks` that `text` begins with, and the rest.
fn split_leading<'a>(text: &'a str, marks: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.len() - text.trim_start_matches(marks).len())
}

fn without_separator(text: &str) -> &str {
    // A dash between no-break spaces arrives as three of these.
    let text = text.trim_start_matches('\u{FFFD}');
    ["—", "–", ":", "|", "-- ", "- "]
        .iter()
        .find_map(|separator| text.strip_prefix(separator))
        .unwrap_or(text)
}

/// `source[span]` without the `holes`, which are in order.
fn without(source: &str, span: &Range<usize>, holes: &[Range<usize>]) -> String {
    let mut kept = String::new();
    let mut from = span.start;
    for hole in holes {
        kept.push_str(&source[from..hole.start.max(from)]);
        from = hole.end.clamp(from, span.end);
    }
    kept + &source[from..span.end]
}

/// Removes the indentation that the lines after the first have in common.
pub fn dedent(words: &str) -> String {
    let later_lines = words.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indent = later_lines.map(indent_of).min().unwrap_or(0);
    let lines: Vec<&str> = words
        .lines()
        .map(|line| &line[indent.min(indent_of(line))..])
        .collect();
    lines.join("\n")
}
