//! Finds the lines that state a status.

use std::ops::Range;

use crate::text::words::from_first_word;
use crate::text::{lines_in, pattern};

pub struct Line {
    /// Where the line with the label begins.
    pub start: usize,
    pub value: Range<usize>,
}

/// Each `Status: x`, `**Status:** x`, `| Status | x |`, or `## Status` with `x` beneath it.
pub fn lines(source: &str, span: Range<usize>) -> impl Iterator<Item = Line> {
    let end = span.end;
    lines_in(source, span).filter_map(move |(start, line)| {
        let mut value = value_in(start, line)?;
        let mut later = lines_in(source, start..end).skip(1);
        if line.trim_start().starts_with('|') {
            // Above a rule, `| Status | Meaning |` names two columns.
            let is_rule = |(_, next): (usize, &str)| {
                next.contains('-') && next.chars().all(|c| "-|: ".contains(c))
            };
            return (!later.next().is_some_and(is_rule)).then_some(Line { start, value });
        }
        if value.is_empty() {
            if !line.contains([':', '#']) && !line.contains("**") {
                return None;
            }
            let next = later.find(|(_, next)| !next.trim().is_empty() && !next.starts_with("<!--"));
            match next.filter(|(_, next)| !next.starts_with(['#', '|'])) {
                Some((at, next)) => {
                    value = value_in(at, next).unwrap_or(at..at + next.trim_end().len());
                }
                // `Status:` was left empty, while `## Status` may head anything.
                None if line.contains(':') => {}
                None => return None,
            }
        }
        Some(Line { start, value })
    })
}

fn value_in(start: usize, line: &str) -> Option<Range<usize>> {
    if !pattern!("(?i-u)status").is_match(line) {
        return None;
    }
    let in_cell = pattern!(r"(?ix) ^ \ *\|[\ *_]* status [*_\ :]* \| [*_\ \t]*");
    let label =
        pattern!(r"(?ix) ^ (?: .*[|·]\ *\** )?? (?:story\ )? status [*_\ ]* (?: : | $ ) [*_\ \t]*");
    let line = line.trim_end();
    let words = from_first_word(line);
    let from = match in_cell.find(line) {
        Some(cell) => cell.end(),
        None => line.len() - words.len() + label.find(words)?.end(),
    };
    // Another field may follow on the same line.
    let next_field = pattern!(r" +[|·] +[*_]*[A-Za-z ]+[*_]*:").find(&line[from..]);
    let to = next_field.map_or(line.len(), |it| from + it.start());
    let value = line[from..to].trim_end_matches([' ', '|']);
    Some(start + from..start + from + value.len())
}
