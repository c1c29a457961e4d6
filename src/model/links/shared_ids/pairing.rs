//! Which line of an earlier text is the same mention.

use std::sync::OnceLock;

use super::origin::Trace;
use crate::text::{Text, words};

/// How alike two lines must be for one to count as an edit of the other, from 0 to 1.
const EDITED_LINE_SIMILARITY: f32 = 0.6;

/// A line that has an ID, without the spaces and punctuation that a formatter may change.
struct Line {
    words: String,
    /// The next line with any words, which tells apart comments that are only an ID.
    next_words: String,
    /// Sorted, for comparing it with other lines.
    letter_pairs: OnceLock<Vec<(char, char)>>,
}

pub enum Earlier {
    At(u32),
    Absent,
    Unclear,
}

/// Where a mention in `text` stood in `old`, an earlier version of the same file.
pub fn earlier_line(old: &Text, text: &Text, trace: &Trace) -> Earlier {
    let own = read_line(text, trace.line);
    let mut before = lines_with(old, &trace.spelling);
    let mut after = lines_with(text, &trace.spelling);
    let copies_after = after.iter().filter(|(_, line)| *line == own).count();
    let copies_before = before.iter().filter(|(_, line)| *line == own).count();
    if let Some((number, _)) = before.iter().find(|(_, line)| *line == own) {
        if copies_after > copies_before {
            return Earlier::Unclear;
        }
        return Earlier::At(*number);
    }

    // Only a line that is gone can have turned into this one.
    before.retain(
        |(_, line)| match after.iter().position(|(_, other)| other == line) {
            Some(place) => {
                after.remove(place);
                false
            }
            None => true,
        },
    );
    if before.is_empty() {
        return Earlier::Absent;
    }
    let sources: Vec<_> = before.iter().filter(|(_, it)| is_edit(it, &own)).collect();
    if let [(number, source)] = sources[..]
        && after.iter().filter(|(_, it)| is_edit(source, it)).count() == 1
    {
        return Earlier::At(*number);
    }
    // The lines that are gone may all have turned into other lines than this one.
    let is_explained = |gone: &Line| after.iter().any(|(_, line)| is_edit(gone, line));
    if sources.is_empty() && before.iter().all(|(_, gone)| is_explained(gone)) {
        return Earlier::Absent;
    }
    Earlier::Unclear
}

/// The lines with an ID that a file lost between `old` and `new`.
pub struct LostLines(Vec<(u32, Line)>);

impl LostLines {
    pub fn new(old: &Text, new: &Text, spelling: &str) -> Self {
        let mut lines = lines_with(old, spelling);
        if !lines.is_empty() {
            let kept = lines_with(new, spelling);
            lines.retain(|(_, line)| !kept.iter().any(|(_, it)| it == line));
        }
        Self(lines)
    }

    /// Where a mention in `text` stood among them, if it did.
    pub fn find(&self, text: &Text, trace: &Trace) -> Option<u32> {
        if self.0.is_empty() {
            return None;
        }
        let own = read_line(text, trace.line);
        let (number, _) = self.0.iter().find(|(_, line)| is_edit(line, &own))?;
        Some(*number)
    }
}

fn is_edit(old: &Line, new: &Line) -> bool {
    words::sorted_overlap(old.letter_pairs(), new.letter_pairs()) >= EDITED_LINE_SIMILARITY
}

impl Line {
    fn letter_pairs(&self) -> &[(char, char)] {
        self.letter_pairs.get_or_init(|| {
            let letters = self.words.chars().chain(self.next_words.chars());
            let mut pairs: Vec<_> = letters.clone().zip(letters.skip(1)).collect();
            pairs.sort_unstable();
            pairs
        })
    }
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words && self.next_words == other.next_words
    }
}

/// The lines that have an ID, each with its number. `AC-10` does not hold `AC-1`.
fn lines_with(text: &Text, spelling: &str) -> Vec<(u32, Line)> {
    let source = text.as_str();
    let mut numbers = Vec::new();
    for at in memchr::memmem::find_iter(source.as_bytes(), spelling) {
        if !source[at + spelling.len()..].starts_with(|c: char| c.is_ascii_digit()) {
            numbers.push(text.line_of(at));
        }
    }
    numbers.dedup();
    numbers
        .into_iter()
        .map(|number| (number, read_line(text, number)))
        .collect()
}

fn read_line(text: &Text, number: u32) -> Line {
    let words_on = |number| -> String {
        text.line(number)
            .chars()
            .filter(|c| c.is_alphanumeric())
            .collect()
    };
    let mut below = (number + 1..=text.line_count()).map(words_on);
    Line {
        words: words_on(number),
        next_words: below.find(|words| !words.is_empty()).unwrap_or_default(),
        letter_pairs: OnceLock::new(),
    }
}
