//! The numbers of a citation: one line, a range, or a list of either.

use std::ops::Range;

use super::NumberSpans;
use crate::text::{Lines, pattern};

/// Any number of this many digits fits in a `u32`.
const MOST_DIGITS: usize = 9;

/// One line or range in a list of them.
pub struct Entry {
    pub lines: Lines,
    pub spans: NumberSpans,
    /// Where it ends, after any column or `+`.
    pub end: usize,
}

/// What the words before the numbers lead a reader to expect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    /// After "lines" the numbers go on, whatever follows them.
    Several,
    OneOrMore,
}

impl Expect {
    pub fn after(words: &str) -> Self {
        if words.contains("ines") {
            Self::Several
        } else {
            Self::OneOrMore
        }
    }
}

struct Number {
    value: u32,
    digits: Range<usize>,
}

/// `12`, `~12` or `L12`.
fn read_number(text: &str, at: usize) -> Option<Number> {
    let rest = text[at..].trim_start_matches(['~', 'L']);
    let length = rest.bytes().take_while(u8::is_ascii_digit).count();
    if length > MOST_DIGITS || rest.starts_with('0') {
        return None;
    }
    let start = text.len() - rest.len();
    Some(Number {
        value: rest[..length].parse().ok()?,
        digits: start..start + length,
    })
}

/// Steps over a column, as in `12:5` and `L12C5`.
fn skip_column(text: &str, at: usize) -> usize {
    if text[at..].starts_with([':', 'C'])
        && let Some(column) = read_number(text, at + 1)
    {
        return column.digits.end;
    }
    at
}

/// Whether a number counts something, as in "3 times" and "30%", judging by what comes after it.
fn is_a_quantity(after: &str) -> bool {
    let gap = pattern!(r"^([ -]|\n[ \t]*)").find(after);
    let has_unit = gap.is_some_and(|gap| after[gap.end()..].starts_with(char::is_alphanumeric));
    (has_unit || after.starts_with('%')) && !pattern!(r"^\s+(and|of)\s").is_match(after)
}

/// The last number of a range whose first number, `first`, ends at `at`.
fn read_range_end(text: &str, at: usize, first: u32, expect: Expect) -> Option<Number> {
    let dash = pattern!(concat!(
        r"^(?:(?<tight>-:|--?|[–—−…~\x{FFFD}]|\.\.\.?)",
        r"|`[-–\x{FFFD}]`:?| [-–\x{FFFD}] |\s+(?:to|through)\s+)",
    ))
    .captures(&text[at..])?;
    let last = read_number(text, at + dash[0].len())?;
    if dash.name("tight").is_some() {
        return Some(last);
    }
    // In "a.py:12 - 30 retries" the dash opens a remark.
    let is_remark = expect != Expect::Several && is_a_quantity(&text[last.digits.end..]);
    if is_remark || last.value <= first {
        return None;
    }
    Some(last)
}

/// The last line of a range. `120-34` is short for 120-134.
fn last_line(first: u32, last: &Number) -> Option<u32> {
    if last.value >= first {
        return Some(last.value);
    }
    let unit = 10u32.pow(last.digits.len() as u32);
    let in_full = first / unit * unit + last.value;
    if in_full < first {
        return None;
    }
    Some(in_full)
}

pub fn read_entry(text: &str, at: usize, expect: Expect) -> Option<Entry> {
    let first = read_number(text, at)?;
    let mut entry = Entry {
        lines: Lines::single(first.value),
        end: skip_column(text, first.digits.end),
        spans: NumberSpans {
            start: first.digits,
            end: None,
        },
    };
    if let Some(last) = read_range_end(text, entry.end, first.value, expect) {
        entry.lines.end = last_line(first.value, &last)?;
        entry.end = skip_column(text, last.digits.end);
        entry.spans.end = Some(last.digits);
    }
    match text.as_bytes()[entry.end..] {
        // `12px` and `12.5` are no lines.
        [next, ..] if next.is_ascii_alphanumeric() => return None,
        [b'.', next, ..] if next.is_ascii_digit() => return None,
        [b'+', ..] => entry.end += 1,
        _ => {}
    }
    Some(entry)
}

pub fn read_list(text: &str, at: usize, expect: Expect) -> Vec<Entry> {
    let Some(first) = read_entry(text, at, expect) else {
        return Vec::new();
    };
    let mut entries = vec![first];
    while let Some(last) = entries.last()
        && let Some(separator) = pattern!(r"^(,?\s+and\s+|,[\s>]*| ?/ ?):?").find(&text[last.end..])
        && let Some(next) = read_entry(text, last.end + separator.end(), expect)
    {
        let is_spaced = separator.as_str().ends_with(char::is_whitespace);
        if is_spaced && has_sentence_moved_on(text, last, &next, expect) {
            break;
        }
        entries.push(next);
    }
    entries
}

/// Whether `next` is no further line, as in "a.py:12, 3 times" and "a.py:12, 10:30".
fn has_sentence_moved_on(text: &str, last: &Entry, next: &Entry, expect: Expect) -> bool {
    let is_a_time = text[next.spans.start.end..next.end].starts_with(':');
    if is_a_time {
        return true;
    }
    let is_a_later_range = next.lines.count() > 1 && next.lines.start > last.lines.end;
    if expect == Expect::Several || is_a_later_range {
        return false;
    }
    let after = &text[next.end..];
    let ends_a_clause = pattern!(r"^([`,).;|\n]| \||$)").is_match(after);
    is_a_quantity(after) || (next.lines.start < last.lines.start && !ends_a_clause)
}
