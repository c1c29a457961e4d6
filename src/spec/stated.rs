//! The state that a heading or a status cell gives to a whole phase, as in `Loans ✅ COMPLETE`.

use super::Claim;
use crate::text::pattern;

/// A heading's title without its state, and the state.
///
/// A word counts only where it is set apart, so "Complete the desk" and "Mark loans done" have none.
pub fn split_heading(heading: &str) -> (String, Option<Claim>) {
    let separator = pattern!(r"\s[-—–]+\s|[()\[\],:|·—\p{Extended_Pictographic}✓☐\x{FE0F}]+|\z");
    let mut state = None;
    let mut title = heading.to_owned();
    let mut start = 0;
    for end in separator.find_iter(heading) {
        let part = heading[start..end.start()].trim_matches([' ', '*', '_']);
        start = end.end();
        if let Some(claim) = of_words(part) {
            state = Some(claim);
            if let Some(at) = title.rfind(part) {
                title.replace_range(at..at + part.len(), "");
            }
        }
    }
    let left_over = pattern!(
        r"\p{Extended_Pictographic}|[✓☐\x{FE0F}\x{200D}]|:[a-z_]{4,}:|[(\[][\s*_]*[)\]]|\[[xX]\]"
    );
    let title = left_over.replace_all(&title, "");
    let title = left_over.replace_all(&title, "");
    let words: Vec<&str> = title.split_whitespace().collect();
    let title = words.join(" ");
    let title = title.trim_matches([' ', '-', '—', '–', ':', '|', '·', '*', '_']);
    (title.to_owned(), state.or_else(|| of_emoji(heading)))
}

/// The state in a status cell or after `Status:`.
pub fn of_status(value: &str) -> Option<Claim> {
    split_heading(&value.replace(['*', '`'], "")).1
}

/// The state in the first line of `text` that reads `Status: …`.
pub fn of_status_line(text: &str) -> Option<Claim> {
    let line = pattern!(r"(?im)^[-#>* \t]*status[*_ ]*:(.*)").captures(text)?;
    of_status(&line[1])
}

/// The state that the words are, with at most a date or a version after it.
fn of_words(words: &str) -> Option<Claim> {
    let state = pattern!(
        r"(?ix) ^ (?:
            (?<done> done | completed? | finished | shipped | released | delivered | deployed
                   | implemented | landed | merged )
          | (?<started> in[\ -](?:progress|review|development) | wip | started | ongoing | underway
                      | partial(?:ly\ (?:done|complete))? | (?:mostly|partly)\ (?:done|complete) )
          | (?<open> planned | not\ started | to\ ?do | pending | upcoming | blocked )
          | (?<dropped> cancell?ed | dropped | abandoned | won'?t\ do )
          ) (?: \ (?:in\ |on\ )? v?[0-9][0-9./-]* )? \.? $"
    );
    let found = state.captures(words)?;
    let claims = [
        ("done", Claim::Done),
        ("started", Claim::Started),
        ("open", Claim::Open),
        ("dropped", Claim::Dropped),
    ];
    let (_, claim) = claims.iter().find(|(name, _)| found.name(name).is_some())?;
    Some(*claim)
}

fn of_emoji(text: &str) -> Option<Claim> {
    if pattern!(r"[✅☑✓✔]|:(white|heavy)_check_mark:|\[[xX]\]").is_match(text) {
        Some(Claim::Done)
    } else if text.contains(['🚧', '🔄']) {
        Some(Claim::Started)
    } else if text.contains(['☐', '❌', '⬜']) {
        Some(Claim::Open)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::{Claim, split_heading};

    #[test]
    fn a_state_is_read_only_where_it_is_set_apart() {
        for (heading, title, state) in [
            (
                "Loans ✅ COMPLETE (#40–44)",
                "Loans (#40–44)",
                Some(Claim::Done),
            ),
            ("Loans (shipped in v0.2)", "Loans", Some(Claim::Done)),
            ("Loans — in progress", "Loans", Some(Claim::Started)),
            ("✅ Loans (partial)", "Loans", Some(Claim::Started)),
            ("Loans :white_check_mark:", "Loans", Some(Claim::Done)),
            ("Complete the desk", "Complete the desk", None),
            ("Mark loans done", "Mark loans done", None),
            ("Loans (not done)", "Loans (not done)", None),
        ] {
            assert_eq!(split_heading(heading), (title.to_owned(), state));
        }
    }
}
