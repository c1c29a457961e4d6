//! What the words after a status do to it: "Shipped 3 of 7 phases" is not "Shipped".

use crate::text::pattern;
use crate::text::words::{from_first_word, has_any};

/// Whether punctuation or the end of the text follows the status.
fn is_set_apart(after: &str) -> bool {
    let unmarked = after.trim_start_matches(['*', '_', '`', ' ']);
    let rest = after.strip_prefix('-').unwrap_or(unmarked);
    !rest.starts_with(char::is_alphabetic)
}

/// Whether the status is only the first word of a phrase. When, where and by whom may follow it.
pub fn runs_on(after: &str) -> bool {
    let circumstance = pattern!(
        r"(?ix-u) ^ [*_`\ ]+
          ( (in | into | on | at | by | via | as | since | with | and | per | to | roadmap | plan) \b
          | v[0-9] | [a-z]+\.?\ [0-9]{1,2},?\ [0-9]{4} | [a-z]+\ [0-9]{4} )"
    );
    !is_set_apart(after) && !circumstance.is_match(after)
}

/// Whether anything in the text says that work is left.
pub fn has_reservation(text: &str) -> bool {
    // The first group takes the reservation back: "no gaps", "was blocked", "do not edit".
    let reservation = pattern!(&format!(
        r"(?ix) (?-u:\b) ( (?: no | nothing | none | zero | 0 | without | was | were | previously | do )
                       \ (?: [a-z]+\ ){{0,2}}? )?
          (?: {} | except | but | however | so\ far | not | remain(?:s|ing)? | still\ open | to-do
            | stubs | with\ gaps
            | (?: is | are | [0-9] )\ (?: open | left | next | planned ) | next [*_]* : \ ? [*_\ ]* [a-z0-9]+ )
          (?: [^a-z0-9_./-] | [./-] (?: \ | $ ) | $ )",
        super::any_word(|it| it.is_reservation)
    ));
    let prose = pattern!("`[^`]*`").replace_all(text, " ");
    let mut found = reservation.captures_iter(&prose);
    found.any(|it| it.get(1).is_none()) || falls_short(text)
}

/// Whether it counts less than all: `3 of 7`, `2/5` or `60%`.
pub fn falls_short(text: &str) -> bool {
    let fraction = pattern!(
        r"(?:^|[^0-9A-Za-z./#-])([0-9]{1,3})(?:/| / | (?:[a-z]+ )?(?:out )?of )([0-9]{1,3})(?:$|[^0-9A-Za-z/-])"
    );
    let percent = || {
        pattern!(&format!(
            r"(?i)(?:^|[^0-9.])[0-9]{{1,2}}(\.[0-9]+)? ?%\s*($|[^\w\s]|{})",
            super::done_words()
        ))
    };
    let number = |digits: &str| digits.parse::<u32>().ok();
    let mut fractions = fraction.captures_iter(text);
    fractions.any(|it| number(&it[1]) < number(&it[2]))
        || (text.contains('%') && percent().is_match(text))
}

/// Whether the remark says which part is done: "— Phase 1", "(backend only)", "(backend)".
pub fn names_a_part(after: &str) -> bool {
    let part = pattern!(
        r"(?i-u)\b((phase|step|stage|milestone|part|wave|sprint|slice|tier)s? ([0-9]|[a-z][0-9]*\b)|only\b|first\b)"
    );
    let bare_name = pattern!(r"^[\s*_]*[-—–:(][\s*_]*([A-Za-z]+( [A-Za-z]+){0,2})[\s*_).]*$");
    let first_sentence = after.split(". ").next().unwrap_or(after);
    if has_any(
        first_sentence,
        "all, every, both, historical, history, record, see",
    ) {
        return false;
    }
    part.is_match(first_sentence)
        || bare_name
            .captures(after)
            .is_some_and(|name| super::leading_entry(&name[1], &[]).is_none())
}

/// Whether the very next words confine the status: "Superseded in part", "Frozen: phase 1".
pub fn limits_the_word(after: &str) -> bool {
    pattern!(r"(?i)^(in part|partly|partial|mostly|except|only|until|(phase|step)s? \w)")
        .is_match(from_first_word(after))
}
