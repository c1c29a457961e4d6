//! The numbers of a citation: one line, a range, or a list of either.

use super::NumberSpans;
use crate::text::Lines;

pub struct Entry {
    pub lines: Lines,
    pub spans: NumberSpans,
    /// Where it ends, with any decoration.
    pub end: usize,
}

fn digits(text: &str, at: usize) -> Option<(u32, std::ops::Range<usize>)> {
    let at = text.len() - text[at..].trim_start_matches(['~', 'L']).len();
    let length = text[at..].bytes().take_while(u8::is_ascii_digit).count();
    let number = text[at..at + length].parse().ok().filter(|_| length <= 9 && !text[at..].starts_with('0'))?;
    Some((number, at..at + length))
}

/// Steps over a column, as in `12:5` and `L12C5`.
fn skip_column(text: &str, at: usize) -> usize {
    if text[at..].starts_with([':', 'C']) { digits(text, at + 1).map_or(at, |(_, column)| column.end) } else { at }
}

pub fn read_entry(text: &str, at: usize) -> Option<Entry> {
    let (start, start_span) = digits(text, at)?;
    let mut entry = Entry {
        lines: Lines::single(start),
        end: skip_column(text, start_span.end),
        spans: NumberSpans { start: start_span, end: None },
    };
    let dash = ["-:", "-", "–", "—", ".."].into_iter().find(|dash| text[entry.end..].starts_with(dash));
    if let Some((end, end_span)) = dash.and_then(|dash| digits(text, entry.end + dash.len())) {
        // `120-34` is short for 120-134.
        let unit = 10u32.pow(end_span.len() as u32);
        let end = if end < start { start / unit * unit + end } else { end };
        entry.lines.end = Some(end).filter(|&end| end >= start)?;
        entry.end = skip_column(text, end_span.end);
        entry.spans.end = Some(end_span);
    }
    let rest = &text[entry.end..];
    let goes_on = rest.starts_with(|c: char| c.is_ascii_alphanumeric())
        || rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    entry.end += usize::from(rest.starts_with('+'));
    (!goes_on).then_some(entry)
}

pub fn read_list(text: &str, at: usize) -> Vec<Entry> {
    let mut entries = Vec::from_iter(read_entry(text, at));
    while let Some(last) = entries.last() {
        let rest = &text[last.end..];
        let Some(joint) =
            [", :", ",:", "/:", " / :", ", ", ",", "/", " and "].into_iter().find(|joint| rest.starts_with(joint))
        else {
            break;
        };
        let Some(next) = read_entry(text, last.end + joint.len()) else { break };
        // In "a.py:12, 3 times" the sentence has moved on.
        let after = &text[next.end..];
        let is_followed_by_words = after.strip_prefix([' ', '-']).is_some_and(|rest| {
            rest.starts_with(char::is_alphanumeric) && !rest.starts_with("and ") && !rest.starts_with("of ")
        }) || after.starts_with('%');
        if joint.ends_with(' ')
            && (is_followed_by_words || (next.lines.start < last.lines.start && !after.starts_with(['`', ',', ')'])))
        {
            break;
        }
        entries.push(next);
    }
    entries
}
