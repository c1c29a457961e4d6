//! The state that a heading or a status line gives to a whole phase, as in `Loans ✅ COMPLETE`.

use super::{Claim, marks, status};
use crate::text::pattern;
use crate::text::words::collapse;

/// A heading's title without its state, and the state.
///
/// A word counts only where it is set apart, so "Complete the desk" and "Mark loans done" have none.
pub fn split_heading(heading: &str) -> (String, Option<Claim>) {
    let separator = pattern!(r"\s[-—–]+\s|[()\[\],:|·—\p{Extended_Pictographic}✓☐\x{FE0F}]+|\z");
    let mut states = Vec::new();
    let mut title = heading.to_owned();
    let mut start = 0;
    for end in separator.find_iter(heading) {
        let part = heading[start..end.start()].trim_matches([' ', '*', '_']);
        start = end.end();
        if let Some(claim) = status::of_bare_words(part) {
            states.push(claim);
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
    let title = collapse(&title);
    let title = title.trim_matches([' ', '-', '—', '–', ':', '|', '·', '*', '_']);
    let least = states.into_iter().min_by_key(|it| it.progress());
    let state = least.or_else(|| marks::least_in_heading(heading));
    (title.to_owned(), state)
}

/// The state in a status cell or after `Status:`, unless that is empty.
pub fn of_status(value: &str) -> Option<Claim> {
    (!status::is_blank(value)).then(|| status::claim(value))
}

/// The state in the first line of `text` that reads `Status: …`.
pub fn of_status_line(text: &str) -> Option<Claim> {
    of_status(&text[status::lines(text, 0..text.len()).next()?.value])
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
            ("Loans (not done)", "Loans", Some(Claim::Open)),
            ("Phase 3: Testing", "Phase 3: Testing", None),
        ] {
            assert_eq!(split_heading(heading), (title.to_owned(), state));
        }
    }
}
