//! The box of a list item, and the emoji that people use in its place or as a status.

use super::Claim;
use crate::text::pattern;

const MARKS: &[(&str, Claim)] = &[
    ("✅", Claim::Done),
    ("☑", Claim::Done),
    ("✓", Claim::Done),
    ("✔", Claim::Done),
    (":white_check_mark:", Claim::Done),
    (":heavy_check_mark:", Claim::Done),
    (":ballot_box_with_check:", Claim::Done),
    ("☐", Claim::Open),
    ("❌", Claim::Open),
    ("⬜", Claim::Open),
    ("🔲", Claim::Open),
    ("⏳", Claim::Open),
    (":x:", Claim::Open),
    (":hourglass:", Claim::Open),
    (":white_large_square:", Claim::Open),
    ("🚧", Claim::Started),
    ("🔄", Claim::Started),
    (":construction:", Claim::Started),
];

/// These give a status, but are no box: a list may use them for priorities or warnings.
const SIGNS: &[(&str, Claim)] = &[
    ("🔴", Claim::Open),
    ("🟥", Claim::Open),
    ("⛔", Claim::Open),
    ("🚫", Claim::Open),
    ("🛑", Claim::Open),
    ("✗", Claim::Open),
    ("✘", Claim::Open),
    ("✖", Claim::Open),
    ("❎", Claim::Open),
    ("⏸", Claim::Open),
    ("⚪", Claim::Open),
    (":red_circle:", Claim::Open),
    (":no_entry:", Claim::Open),
    ("⚠", Claim::Started),
    ("🟡", Claim::Started),
    ("🟠", Claim::Started),
    (":warning:", Claim::Started),
];

/// The box of a list item, for code that has lines of text and no parsed document.
pub struct ListBox<'a> {
    pub is_ticked: bool,
    /// What follows the box.
    pub rest: &'a str,
}

/// The box, if `text` begins as `- [ ]` or `1. [x]` does.
pub fn list_box(text: &str) -> Option<ListBox<'_>> {
    let found = pattern!(r"^\s*(?:[-*+]|[0-9]+[.)])\s+\[.\]").find(text)?;
    Some(ListBox {
        is_ticked: found.as_str().ends_with("[x]") || found.as_str().ends_with("[X]"),
        rest: &text[found.end()..],
    })
}

/// The least that the marks, signs and boxes anywhere in a status say.
pub fn least(text: &str) -> Option<Claim> {
    let boxes = [
        ("[x]", Claim::Done),
        ("[X]", Claim::Done),
        ("[ ]", Claim::Open),
        ("[~]", Claim::Started),
        ("[/]", Claim::Started),
        ("[-]", Claim::Started),
    ];
    let bare_x = matches!(text.trim(), "x" | "X").then_some(Claim::Done);
    least_of(MARKS.iter().chain(SIGNS).chain(&boxes), text).or(bare_x)
}

/// The least that the marks in a heading say.
pub fn least_in_heading(heading: &str) -> Option<Claim> {
    let boxes = [("[x]", Claim::Done), ("[X]", Claim::Done)];
    least_of(MARKS.iter().chain(&boxes), heading)
}

fn least_of<'a>(marks: impl Iterator<Item = &'a (&'a str, Claim)>, text: &str) -> Option<Claim> {
    let found = marks.filter(|(mark, _)| text.contains(mark));
    found.map(|it| it.1).min_by_key(|claim| claim.progress())
}

/// Where the first mark or sign stands that does not say "done".
pub fn first_open(text: &str) -> Option<std::ops::Range<usize>> {
    let open = MARKS.iter().chain(SIGNS).filter(|it| it.1 != Claim::Done);
    let places = open.filter_map(|(mark, _)| Some((text.find(mark)?, mark.len())));
    let (start, length) = places.min()?;
    let rest = text[start + length..].trim_start_matches(['\u{FE0E}', '\u{FE0F}']);
    Some(start..text.len() - rest.len())
}

/// White space, or a character of no width that came along with pasted text.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

/// The words after any emoji, priorities such as `(P0)`, anchors and spaces of no width.
pub fn after_ornaments(text: &str) -> &str {
    let ornaments = pattern!(
        r"(?x) ^ ( [\s*_]*
          ( [\x{200B}-\x{200F}\x{2060}\x{FEFF}\x{FE0E}\x{FE0F}\x{2300}-\x{23FF}\x{25A0}-\x{27BF}\x{2B00}-\x{2BFF}\x{1F000}-\x{1FAFF}]
          | :[a-z_]+: | PARTIAL:? | \((?i-u:partial)\)
          | [(\[] (P[0-9] | (?i-u: must | should | could | critical | high | medium | low)) [)\]] (\*\*\ )?
          | <(a|span)\ +(id|name)=[^>]*> | </(a|span)> ) \s* )+"
    );
    &text[ornaments.find(text).map_or(0, |found| found.end())..]
}

/// The text from its box or emoji on, if only ornaments stand before that. Otherwise all of it.
pub fn from_first_mark(text: &str) -> &str {
    if text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '`')
        || text.starts_with("[ ]")
        || text.starts_with("[x]")
    {
        return text;
    }
    let words = after_ornaments(text);
    let ornaments = &text[..text.len() - words.len()];
    if ornaments.is_empty() {
        return text;
    }
    if let Some(at) = MARKS
        .iter()
        .filter_map(|(mark, _)| ornaments.find(mark))
        .min()
    {
        // In `**✅ Works**` the emoji is a part of the words.
        let is_in_emphasis = ornaments[..at].ends_with(['*', '_']);
        return if is_in_emphasis { text } else { &text[at..] };
    }
    let is_boxed = words
        .strip_prefix('[')
        .is_some_and(|inside| inside.starts_with(['x', 'X', ' ']) || leading(inside).is_some());
    if is_boxed { words } else { text }
}

/// The claim of the emoji that `text` begins with, and the words after it.
pub fn leading(text: &str) -> Option<(Claim, &str)> {
    let &(mark, claim) = MARKS.iter().find(|(mark, _)| text.starts_with(mark))?;
    // A variation selector only says how the emoji is drawn.
    let rest = text[mark.len()..].trim_start_matches(['\u{FE0E}', '\u{FE0F}']);
    let words = rest.trim_start();
    if claim == Claim::Done && says_partial(words) {
        return Some((Claim::Started, words));
    }
    Some((claim, words))
}

/// `PARTIAL`, `(partial)` or `Partly done` take a tick back. "Partial refunds work" does not.
pub fn says_partial(words: &str) -> bool {
    pattern!(&format!(
        r"(?x) ^ [*_(\[\s]*
          ( PARTIAL(LY)? (?-u:\b)
          | (?i: partial(ly)? | partly | mostly )
            ( \ (?i: {} | met ) | [*_]* \s* ( [-—–:(),\]] \s | [:()\]] | $ ) ) )",
        super::status::done_words()
    ))
    .is_match(words)
}

#[cfg(test)]
mod tests {
    use super::{Claim, leading};

    #[test]
    fn a_tick_that_says_partial_is_only_started() {
        for text in [
            "✅ PARTIAL a",
            "✅ (partial) a",
            "✔️ **Partly done**",
            "✅ Partial",
        ] {
            assert_eq!(leading(text).map(|it| it.0), Some(Claim::Started), "{text}");
        }
        let refunds = "Partial refunds work";
        assert_eq!(
            leading("✅ Partial refunds work"),
            Some((Claim::Done, refunds))
        );
    }
}
