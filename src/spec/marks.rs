//! The emoji and words that people use in place of a ticked or empty box.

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
    (":x:", Claim::Open),
    (":white_large_square:", Claim::Open),
    ("🚧", Claim::Started),
    ("🔄", Claim::Started),
    (":construction:", Claim::Started),
];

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

/// The claim of the emoji that `text` begins with, and the words after it.
pub fn leading(text: &str) -> Option<(Claim, &str)> {
    for &(mark, claim) in MARKS {
        let Some(rest) = text.strip_prefix(mark) else {
            continue;
        };
        // A variation selector only says how the emoji is drawn.
        let words = rest
            .trim_start_matches(['\u{FE0E}', '\u{FE0F}'])
            .trim_start();
        if claim == Claim::Done && says_partial(words) {
            return Some((Claim::Started, words));
        }
        return Some((claim, words));
    }
    None
}

/// `PARTIAL`, `(partial)` or `Partly done` take a tick back. "Partial refunds work" does not.
pub fn says_partial(words: &str) -> bool {
    pattern!(
        r"(?x) ^ [*_(\[\s]*
          ( PARTIAL(LY)? (?-u:\b)
          | (?i: partial(ly)? | partly | mostly )
            ( \ (?i: done | complete | implemented | met ) | [*_]* \s* ( [-—–:(),\]] \s | [:()\]] | $ ) ) )"
    )
    .is_match(words)
}

/// The claim in a table's status cell: an emoji, a box, or a word such as `Done`.
pub fn of_status(cell: &str) -> Option<Claim> {
    let cell = cell.trim_matches([' ', '\t', '*', '_', '`']);
    if let Some((claim, _)) = leading(cell) {
        return Some(claim);
    }
    let cell = cell.to_lowercase();
    match cell.trim_start_matches("- ").get(..3) {
        Some("[x]") => return Some(Claim::Done),
        Some("[ ]") => return Some(Claim::Open),
        Some("[~]" | "[/]" | "[-]") => return Some(Claim::Started),
        _ => {}
    }
    let words = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
    let before_remark = words.split(['(', ',', ';', '—', '*']).next()?;
    match before_remark.trim() {
        "done" | "complete" | "completed" | "implemented" | "shipped" | "met" => Some(Claim::Done),
        "in progress" | "in-progress" | "started" | "wip" | "partial" => Some(Claim::Started),
        "open" | "todo" | "to do" | "not started" | "pending" | "planned" | "blocked"
        | "not met" => Some(Claim::Open),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{Claim, leading, of_status};

    #[test]
    fn a_tick_that_says_partial_is_only_started() {
        for text in [
            "✅ PARTIAL a",
            "✅ (partial) a",
            "✔️ **Partly done**",
            "✅ Partial",
        ] {
            assert_eq!(of_status(text), Some(Claim::Started), "{text}");
        }
        let refunds = "Partial refunds work";
        assert_eq!(
            leading("✅ Partial refunds work"),
            Some((Claim::Done, refunds))
        );
    }

    #[test]
    fn a_status_is_a_mark_a_box_or_a_whole_word() {
        assert_eq!(of_status(" **Done** (v2) "), Some(Claim::Done));
        assert_eq!(of_status("[X]"), Some(Claim::Done));
        assert_eq!(of_status("⏳ Not started"), Some(Claim::Open));
        assert_eq!(of_status("Done by the desk"), None);
    }
}
