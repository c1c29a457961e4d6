//! Evidence from what the document says: the name, quoted code, a fence, and plain words.

use super::{Reading, Reason};
use crate::spec::Citation;
use crate::track::content::{Snippet, contains, without_white_space};
use crate::track::version::names::{self, Fit};

/// A shorter name is part of other names by chance.
const SHORTEST_PART: usize = 5;
/// How many pieces of quoted code count.
const MOST_PIECES: usize = 3;
/// Code without backticks, or a part of some quoted code, counts this much of quoted code.
const TERM_WEIGHT: f32 = 0.8;
/// A sentence quotes these as values, and they point to no line.
const LITERALS: [&str; 6] = ["true", "false", "null", "True", "False", "None"];
/// Plain words never outweigh a name.
const MOST_WORD_POINTS: f32 = 3.5;

/// How unlikely a range of this length is to hold `text` by chance, in bits, from 0 to 8.
fn rarity(lines: &Snippet, text: &str) -> f32 {
    let count = lines.version.occurrences(text).max(1);
    let chance = (count * lines.lines.len()) as f32 / lines.version.length() as f32;
    (-chance.log2()).clamp(0.0, 8.0)
}

fn is_defined_at_start(lines: &Snippet, name: &str) -> bool {
    let first = names::first_code_line(&lines.version, &lines.lines);
    names::defines(lines.version.line(first), name)
}

/// The name that the sentence attaches to the citation.
pub fn name(citation: &Citation, lines: &Snippet) -> Option<Reading> {
    let name = citation.name.clone()?;
    let version = &lines.version;
    let start = lines.lines.start;
    Some(match names::fit_nearby(version, &lines.lines, &name) {
        Some(Fit::OnFirstLine) if is_defined_at_start(lines, &name) => {
            Reading::new(Reason::Defined(name), 12.0)
        }
        Some(Fit::OnFirstLine) => {
            let points = 6.0 + 0.35 * rarity(lines, &name);
            Reading::new(Reason::OnTheLines(name), points)
        }
        // A citation of a definition begins with it, so these lines have probably slipped.
        Some(Fit::Within) if lines.text().lines().any(|line| names::defines(line, &name)) => {
            Reading::new(Reason::OnTheLines(name), 4.5)
        }
        Some(Fit::Within) => {
            let points = 4.5 + 0.35 * rarity(lines, &name);
            Reading::new(Reason::OnTheLines(name), points)
        }
        Some(_) if names::encloses(version, start, &name) => {
            Reading::new(Reason::Around(name), 4.0)
        }
        _ if is_part_of_a_name(&name, lines.text()) => Reading::new(Reason::InPart(name), 3.5),
        Some(_) => Reading::new(Reason::Around(name), 3.0),
        None if names::is_in_block_below(version, start, &name) => {
            Reading::new(Reason::Around(name), 3.0)
        }
        None => return None,
    })
}

/// As `with_retries` is of `putWithRetries`.
pub fn is_part_of_a_name(name: &str, code: &str) -> bool {
    let plain = |text: &str| {
        let mut bytes = text.as_bytes().to_ascii_lowercase();
        bytes.retain(|&byte| byte != b'_' && byte != b'-');
        bytes
    };
    let name = plain(name);
    name.len() >= SHORTEST_PART && memchr::memmem::find(&plain(code), &name).is_some()
}

/// The other code in the sentence, with or without backticks. Pieces of one sentence tend to stand
/// together, so each counts half as much as the one before.
pub fn code_nearby(citation: &Citation, lines: &Snippet) -> Vec<Reading> {
    let hints = citation.hints.iter().map(|hint| (hint, 1.0));
    let terms = citation
        .clues()
        .terms
        .iter()
        .map(|term| (term, TERM_WEIGHT));
    let mut readings = Vec::new();
    for (code, weight) in hints.chain(terms) {
        if citation.name.as_ref() != Some(code)
            && let Some(mut reading) = piece_of_code(code, lines)
        {
            reading.points *= weight;
            readings.push(reading);
        }
    }
    readings.sort_by(|one, other| other.points.total_cmp(&one.points));
    readings.dedup_by(|one, other| one.reason == other.reason);
    readings.truncate(MOST_PIECES);
    let mut share = if citation.name.is_some() { 0.7 } else { 1.0 };
    for reading in &mut readings {
        reading.points *= share;
        share /= 2.0;
    }
    readings
}

pub fn is_literal(code: &str) -> bool {
    LITERALS.contains(&code)
}

fn piece_of_code(code: &str, lines: &Snippet) -> Option<Reading> {
    if is_literal(code) {
        return None;
    }
    if !names::is_on(&lines.version, &lines.lines, code) {
        if names::encloses(&lines.version, lines.lines.start, code) {
            return Some(Reading::new(Reason::Around(code.to_owned()), 2.5));
        }
        // As `--dry-run` is `dry_run` in the code. One plain word would match too much.
        if code.contains(['_', '-']) && is_part_of_a_name(code, lines.text()) {
            return Some(Reading::new(Reason::InPart(code.to_owned()), 2.5));
        }
        return None;
    }
    if is_defined_at_start(lines, code) {
        return Some(Reading::new(Reason::Defined(code.to_owned()), 8.5));
    }
    let mut points = 2.0 + 0.5 * rarity(lines, code);
    if names::fit_nearby(&lines.version, &lines.lines, code) == Some(Fit::OnFirstLine) {
        points += 1.0;
    }
    Some(Reading::new(Reason::OnTheLines(code.to_owned()), points))
}

/// The code in a fence just below the citation.
pub fn fence(citation: &Citation, lines: &Snippet) -> Option<Reading> {
    let quoted = citation.fence();
    let first = quoted.first()?;
    let code = without_white_space(lines.text());
    let found = quoted.iter().filter(|line| code.contains(*line)).count();
    if found == 0 {
        return None;
    }
    // A fence may quote more lines than are cited, or fewer.
    let possible = quoted.len().min(lines.lines.len());
    let mut points = 6.0 * found.min(possible) as f32 / possible as f32;
    if without_white_space(lines.version.line(lines.lines.start)).contains(first) {
        points += 5.0;
    }
    Some(Reading::new(Reason::Fence, points))
}

/// The plain words of the sentence, each by how rare it is in the file.
pub fn words(citation: &Citation, lines: &Snippet) -> Option<Reading> {
    let code = lines.text().to_ascii_lowercase();
    let name = citation
        .name
        .as_deref()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let mut points = 0.0;
    for stem in &citation.clues().stems {
        // The name has been counted already.
        if contains(&code, stem) && !name.starts_with(stem) {
            // Without its first letter, it is counted in `camelCase` too.
            points += 0.25 * rarity(lines, &stem[stem.ceil_char_boundary(1)..]);
        }
    }
    if points == 0.0 {
        return None;
    }
    Some(Reading::new(Reason::Words, points.min(MOST_WORD_POINTS)))
}

#[cfg(test)]
mod tests {
    use super::super::samples::{CLIENT, cite};
    use super::*;

    fn read(kind: fn(&Citation, &Snippet) -> Option<Reading>, text: &str) -> Option<Reading> {
        let (citation, lines) = cite(text, CLIENT);
        kind(&citation, &lines)
    }

    #[test]
    fn a_name_counts_most_where_it_is_defined() {
        let points = |text| read(name, text).map_or(0.0, |reading| reading.points);
        let best_first = [
            "`upload` (`a.rs:3-10`)",
            "`encode_body` (`a.rs:5-6`)",
            "`encode_body` (`a.rs:4-6`)",
            "`upload` (`a.rs:9`)",
            "`withRetries` (`a.rs:9`)",
            "`upload` (`a.rs:13`)",
        ];
        assert!(best_first.map(points).is_sorted_by(|a, b| a > b));
    }

    #[test]
    fn a_name_counts_in_the_block_that_the_line_opens() {
        let source = "if full:\n    log()\n    wait()\n    raise Busy\nsend()\n";
        let (citation, lines) = cite("`Busy` (`a.py:1`)", source);
        assert!(name(&citation, &lines).is_some());
        let (citation, lines) = cite("`send` (`a.py:1`)", source);
        assert_eq!(name(&citation, &lines), None);
    }

    #[test]
    fn the_label_of_a_link_is_a_name_if_it_looks_like_code() {
        let reading = read(name, "[Client.upload](a.rs#L4)").unwrap();
        assert_eq!(reading.reason, Reason::Defined("upload".into()));
        assert_eq!(read(name, "[upload](a.rs#L4)"), None);
    }

    #[test]
    fn code_counts_in_backticks_in_quotes_in_an_argument_and_bare() {
        for (text, code) in [
            ("It calls `refuse` early, at a.rs:7.", "refuse"),
            ("It says \"nothing to send\" at a.rs:7.", "nothing to send"),
            (
                "See a.rs:3, \"Sends one whole file at once",
                "Sends one whole file",
            ),
            ("`Refused(NoBody)` (`a.rs:7`)", "NoBody"),
            ("Then put_with_retries runs, at a.rs:9.", "put_with_retries"),
        ] {
            let (citation, lines) = cite(text, CLIENT);
            let reasons = code_nearby(&citation, &lines);
            assert_eq!(reasons[0].reason, Reason::OnTheLines(code.into()));
        }
        let (citation, lines) = cite("It calls `refuse`. See a.rs:7.", CLIENT);
        assert_eq!(code_nearby(&citation, &lines), []);
    }

    #[test]
    fn a_fence_counts_most_where_it_begins_on_the_first_line() {
        let points = |range: &str, between: &str| {
            let code = "let body = encode_body(job);\nif body.is_empty() {";
            let text = format!("Today (a.rs:{range}):\n{between}```rust\n{code}\n```\n");
            read(fence, &text).map(|reading| reading.points)
        };
        assert_eq!(points("5-6", "\n"), Some(11.0));
        assert_eq!(points("4-5", ""), Some(3.0));
        assert_eq!(points("12-13", ""), None);
        assert_eq!(points("5-6", "\nAnother matter:\n\n"), None);
    }

    #[test]
    fn words_match_by_stem_and_common_ones_do_not() {
        assert!(read(words, "Tokens are dropped at a.rs:13.").is_some());
        assert_eq!(read(words, "It goes with that at a.rs:9."), None);
    }
}
