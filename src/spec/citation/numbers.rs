//! The numbers of a citation: one line, a range, or a list of either.

use std::ops::Range;

use super::NumberSpans;
use crate::text::{Lines, pattern};

pub struct Entry {
    pub lines: Lines,
    pub spans: NumberSpans,
    /// Where it ends, with any decoration.
    pub end: usize,
}

fn digits(text: &str, at: usize) -> Option<(u32, Range<usize>)> {
    let at = text.len() - text[at..].trim_start_matches(['~', 'L']).len();
    let length = text[at..].bytes().take_while(u8::is_ascii_digit).count();
    let number = text[at..at + length]
        .parse()
        .ok()
        .filter(|_| length <= 9 && !text[at..].starts_with('0'))?;
    Some((number, at..at + length))
}

/// Steps over a column, as in `12:5` and `L12C5`.
fn skip_column(text: &str, at: usize) -> usize {
    if text[at..].starts_with([':', 'C']) {
        digits(text, at + 1).map_or(at, |(_, column)| column.end)
    } else {
        at
    }
}

/// What the words before the numbers lead a reader to expect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lead {
    /// After "lines" the numbers go on, whatever follows them.
    Plural,
    Plain,
}

fn is_followed_by_words(after: &str) -> bool {
    pattern!(r"^([ -]|\n[ \t]*)[\p{L}0-9]|^%").is_match(after)
        && !pattern!(r"^\s+(and|of)\s").is_match(after)
}

/// The last number of a range whose first ends at `at`.
fn range_end(text: &str, at: usize, start: u32, lead: Lead) -> Option<(u32, Range<usize>)> {
    let dash = pattern!(r"^(?:(-:|--?|[–—−…~]|\.\.\.?)|`[-–]`:?| [-–] |\s+(?:to|through)\s+)")
        .captures(&text[at..])?;
    let (end, span) = digits(text, at + dash[0].len())?;
    // In "a.py:12 - 30 retries" the dash opens a remark.
    let is_range = dash.get(1).is_some()
        || (end > start && (lead == Lead::Plural || !is_followed_by_words(&text[span.end..])));
    is_range.then_some((end, span))
}

pub fn read_entry(text: &str, at: usize, lead: Lead) -> Option<Entry> {
    let (start, start_span) = digits(text, at)?;
    let mut entry = Entry {
        lines: Lines::single(start),
        end: skip_column(text, start_span.end),
        spans: NumberSpans {
            start: start_span,
            end: None,
        },
    };
    if let Some((end, end_span)) = range_end(text, entry.end, start, lead) {
        // `120-34` is short for 120-134.
        let unit = 10u32.pow(end_span.len() as u32);
        let end = if end < start {
            start / unit * unit + end
        } else {
            end
        };
        entry.lines.end = Some(end).filter(|&end| end >= start)?;
        entry.end = skip_column(text, end_span.end);
        entry.spans.end = Some(end_span);
    }
    let rest = &text[entry.end..];
    let goes_on = rest.starts_with(|c: char| c.is_ascii_alphanumeric())
        || rest
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    entry.end += usize::from(rest.starts_with('+'));
    (!goes_on).then_some(entry)
}

pub fn read_list(text: &str, at: usize, lead: Lead) -> Vec<Entry> {
    let mut entries = Vec::from_iter(read_entry(text, at, lead));
    while let Some(last) = entries.last()
        && let Some(joint) = pattern!(r"^(,?\s+and\s+|,[\s>]*| ?/ ?):?").find(&text[last.end..])
        && let Some(next) = read_entry(text, last.end + joint.end(), lead)
    {
        // In "a.py:12, 3 times" and "a.py:12, 10:30" the sentence has moved on.
        let after = &text[next.end..];
        let is_a_time = text[next.spans.start.end..next.end].starts_with(':');
        let is_plainly_a_line =
            lead == Lead::Plural || (next.lines.count() > 1 && next.lines.start > last.lines.end);
        let goes_back = next.lines.start < last.lines.start
            && !pattern!(r"^([`,).;|\n]| \||$)").is_match(after);
        if joint.as_str().ends_with(char::is_whitespace)
            && (is_a_time || (!is_plainly_a_line && (is_followed_by_words(after) || goes_back)))
        {
            break;
        }
        entries.push(next);
    }
    entries
}
