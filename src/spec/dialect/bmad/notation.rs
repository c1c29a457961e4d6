//! How stories and their criteria are numbered, and the ways in which tests write those numbers.

use crate::limits::ID_RANGE;
use crate::spec::ids;
use crate::spec::ids::Mention;
use crate::text::pattern;

/// `1.6a` for `1-6A` or `01.06a`.
pub fn story_number(written: &str) -> String {
    ids::without_padding(&written.to_lowercase().replace('-', "."))
}

/// The number that leads a file's name, or a key of `sprint-status.yaml`.
pub fn leading_story_number(name: &str) -> Option<String> {
    // After hyphens a third number may be a word of the slug, as in `2-3-404-page`.
    let found = pattern!(
        r"(?ix) ^(?:story[-_.]?)?
          ( [0-9]{1,3} (?:\.[0-9]+[a-z]?)+ | [0-9]{1,3}-[0-9]+[a-z]? (?:[.-][0-9]{1,2}[a-z]?)? )
          (?:[-_.]|$)"
    )
    .captures(name)?;
    Some(story_number(&found[1]))
}

pub fn id(story: &str, number: &str) -> String {
    format!("AC-{story}.{number}")
}

/// `1` for both `1` and `2.3.1`, in story 2.3.
pub fn number_in_story<'a>(story: &str, written: &'a str) -> &'a str {
    let after_story = written.strip_prefix(story);
    after_story
        .and_then(|rest| rest.strip_prefix('.'))
        .unwrap_or(written)
}

/// Whether an ID has both its story and its own number.
pub fn is_full(id: &str) -> bool {
    pattern!(r"^AC-[0-9]+(\.[0-9]+[a-z]?){2,}$").is_match(id)
}

/// Whether an ID is of some other family than `AC` and a number.
pub fn is_foreign(id: &str) -> bool {
    !pattern!(r"^AC-[0-9][0-9a-z.]*$").is_match(id)
}

/// What `AC-1` or `AC#1` stands for in a story.
pub fn full_id(story: &str, mention: &str) -> Option<String> {
    let found = pattern!(r"^AC[-#]0*([0-9]+(?:\.[0-9]+)?[a-z]?)$").captures(mention)?;
    Some(id(story, &found[1]))
}

/// The numbers in a list such as `1, #3-#5, AC7`, up to where it turns into words.
pub fn numbers_in(list: &str) -> Vec<String> {
    let entry = pattern!(
        r"(?x) ^ [\ *`]* (?: (?<range> [-–—\x{FFFD}] | \.\. | to\b | through\b ) | ,?\ *and\b | [,;&+/] )?
          [\ *`]* (?:AC[\ -]?)? \#? 0* (?<number> [0-9]+ (?:\.[0-9]+[a-z]?)* [a-z]? ) \b"
    );
    let mut numbers: Vec<String> = Vec::new();
    let mut rest = list;
    while let Some(found) = entry.captures(rest) {
        if found.name("range").is_some()
            && let Some(Ok(first)) = numbers.last().map(|first| first.parse::<u32>())
            && let Ok(last) = found["number"].parse::<u32>()
            && last.saturating_sub(first) <= ID_RANGE
        {
            numbers.extend((first..last).skip(1).map(|number| number.to_string()));
        }
        numbers.push(found["number"].to_owned());
        rest = &rest[found[0].len()..];
    }
    numbers
}

/// `AC1`, `AC#9`, `AC: 1, 2` and `AC 2.3.1`. One with no story is given as `AC#1`.
pub fn find_mentions(text: &str) -> Vec<Mention> {
    let written = pattern!(
        r"(?x-u) \b ACs? (?<separator> :?\ ?\#? | - )
          (?<list> [0-9]+ (?:\.[0-9]+[a-z]?)* [a-z]? \b
                   (?: (?: ,\ ?\#? | [-/+]\#? | \ [&+]\ \#? | -AC ) [0-9]{1,2} \b )* )"
    );
    let mut mentions = Vec::new();
    for found in written.captures_iter(text) {
        let span = found.get_match().range();
        let mut numbers = numbers_in(&found["list"]);
        // In "AC1, 3 times" the sentence has moved on.
        let before_last = found["list"].trim_end_matches(char::is_numeric).trim_end();
        let ends_in_a_count = before_last.ends_with(',')
            && matches!(text.as_bytes()[span.end..], [b' ', b'a'..=b'z', ..]);
        if ends_in_a_count {
            numbers.pop();
        }
        for number in numbers {
            let full = format!("AC-{number}");
            // The ordinary grammar reads whatever has a hyphen, unless a letter is inside it.
            if &found["separator"] == "-" && !pattern!(r"[a-z]\.").is_match(&number) {
                continue;
            }
            let id = if is_full(&full) {
                full
            } else {
                format!("AC#{number}")
            };
            // `AC3` is also a codec, and `AC 230` a voltage.
            mentions.push(Mention::implied(id, span.clone()));
        }
    }
    mentions
}

#[cfg(test)]
mod tests {
    use super::{find_mentions, leading_story_number, numbers_in};

    #[test]
    fn a_name_gives_its_story() {
        for (name, number) in [
            ("2-3-renew.md", Some("2.3")),
            ("1-6a-run", Some("1.6a")),
            ("4.2.2a.story.md", Some("4.2.2a")),
            ("story-01.02.md", Some("1.2")),
            ("2-3-404-page.md", Some("2.3")),
            ("1-12-v010-release", Some("1.12")),
            ("2026-03-01-notes.md", None),
            ("epic-1", None),
        ] {
            assert_eq!(leading_story_number(name).as_deref(), number, "{name}");
        }
    }

    #[test]
    fn a_list_ends_where_its_words_begin() {
        assert_eq!(numbers_in("#1-#3, AC5 and 7"), ["1", "2", "3", "5", "7"]);
        assert_eq!(numbers_in("4 — at most 3 times"), ["4"]);
        assert_eq!(numbers_in("1-4000000000"), ["1", "4000000000"]);
    }

    #[test]
    fn tests_write_a_criterion_in_many_ways() {
        let text = "AC1, 3 times; AC#9 (AC: 2, 4) AC 2.3.1 AC-1.6a.2 AC-5 MAC1 AC1F";
        let ids: Vec<String> = find_mentions(text).into_iter().map(|it| it.id).collect();
        assert_eq!(
            ids,
            ["AC#1", "AC#9", "AC#2", "AC#4", "AC-2.3.1", "AC-1.6a.2"]
        );
    }
}
