//! The words that open a phase: `Phase 2 — Title (ALIAS)`, `M1 — Title`, `v0.3: Title` or `US-4: Title`.

use std::borrow::Cow;
use std::ops::Range;

use crate::spec::page::plain;
use crate::spec::{Page, Phase, stated, status};
use crate::text::pattern;
use crate::text::words::{self, is_one_of};

/// Words in brackets after a title that give its state, not its alias.
const STATES: &str = "TBD OPTIONAL INSERTED DEFERRED CURRENT FUTURE";
pub const STAGES: &str = "stage sprint wave epic iteration increment";
/// A longer slug is no easier to recognise, and harder to type.
const SLUG_WORDS: usize = 5;

/// What a heading calls its phase, from the surest sign of a plan to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Noun {
    /// "Phase", or a word from the `labels` setting.
    Phase,
    /// "Milestone" or `M`.
    Milestone,
    /// "Stage", "Sprint" and the like.
    Stage,
    Release,
    /// "Step" or "Block", which guides have too.
    Step,
    /// `2.1`, which may number a section and not a release.
    Decimal,
    /// `S2`, which may be a priority or a quarter.
    Key,
    /// A story's or a feature's key, such as `US-004`.
    Story,
    /// It has only a title.
    None,
}

pub struct Title {
    pub phase: Phase,
    pub noun: Noun,
    /// Whether a dash, a colon or the like sets its number apart, unlike in "M4 laptops".
    pub is_set_apart: bool,
}

/// The phase that the words at `span` open, if they begin with a number or a version.
pub fn read(page: &Page, span: Range<usize>) -> Option<Title> {
    let words = &page.source()[span.clone()];
    // Each heading is asked about several times, and most have neither a digit nor a noun.
    if page.ids.labels.phase.is_empty()
        && !words.contains(|c: char| c.is_ascii_digit())
        && !words::split(words)
            .take(2)
            .any(|it| noun(it.trim_matches('_')).is_some())
    {
        return None;
    }
    let mut title = numbered(page, &plain(words))?;
    title.phase.heading = span;
    Some(title)
}

/// With no alias, the number serves as one.
pub fn numbered(page: &Page, words: &str) -> Option<Title> {
    let mut words = Cow::Borrowed(words);
    if words.contains('\\') {
        words = words.replace("\\-", "-").replace("\\.", ".").into();
    }
    let words = words::from_first_word(&words);
    let words = words.strip_prefix("x] ").unwrap_or(words);
    if let Some((outline_number, rest)) = words.split_once(' ')
        && !outline_number.contains(|c: char| !c.is_ascii_digit() && !".)".contains(c))
        && let Some(mut title) = after_outline_number(page, rest)
        && title.noun != Noun::Decimal
    {
        title.phase.is_plainly_numbered = false;
        return Some(title);
    }
    after_outline_number(page, words)
}

fn after_outline_number(page: &Page, words: &str) -> Option<Title> {
    let (noun, rest) = split_noun(page, words);
    // With no noun it takes a number, as in `#v2`, and nearly every heading lacks one.
    if noun.is_none() && !rest.bytes().take(3).any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let opening = pattern!(
        r"(?x) ^ \#? (?<number> [vV]?[0-9]+ (?:\.[0-9]+)* (?: (?:\.[a-z])+ | -(?:alpha|beta|rc)[0-9.]* | [A-Za-z] )?
                              | [A-Z][0-9]+ (?:\.[0-9]+)* [a-z]? | [IVX]+ | [A-Z] )
          (?: (?<range> (?: [-–] | \s*(?:→|->|to|through)\s* ) v?[0-9] )
            | [\ \t]* (?<apart> [-—–―‒−:：\x{FFFD}]+ | \.[\ \t] | $ | \( )
            | [\s,)\]\p{Extended_Pictographic}] )"
    )
    .captures(rest)?;
    // "Phase 1-3" and "v0.2 → v0.5" sum up several.
    if opening.name("range").is_some() {
        return None;
    }
    let written = opening.name("number")?;
    let mut number = written.as_str();
    let is_lettered = number.len() > 1 && !number.starts_with(|c: char| c.is_ascii_digit());
    let has_digit = number.contains(|c: char| c.is_ascii_digit());
    let is_version = has_digit && number.starts_with(['v', 'V']);
    let noun = match noun {
        Some(Noun::Milestone) | None if is_version => {
            number = &number[1..];
            Noun::Release
        }
        Some(Noun::Release) => {
            number = number.trim_start_matches(['v', 'V']);
            Noun::Release
        }
        Some(noun) => noun,
        None if has_digit && number.starts_with('M') => {
            number = &number[1..];
            Noun::Milestone
        }
        None if has_digit && is_lettered => Noun::Key,
        None if number.starts_with("0.") => Noun::Release,
        None if number.contains('.') => Noun::Decimal,
        None => return None,
    };
    let apart = opening.name("apart");
    let rest = match apart {
        Some(separator) if separator.as_str() != "(" => &rest[separator.end()..],
        _ => rest[written.end()..].trim_start_matches([']', ')', ',']),
    };
    let is_no_state =
        |word: &str| !is_one_of(word, STATES) && status::of_bare_words(word).is_none();
    let own_alias = split_off_alias(rest, is_no_state).filter(|_| noun <= Noun::Milestone);
    let (title, alias) = own_alias.unwrap_or((rest, written.as_str()));
    Some(Title {
        phase: Phase {
            alias: alias.to_owned(),
            number: number.to_owned(),
            title: title.trim().to_owned(),
            is_plainly_numbered: noun == Noun::Phase && apart.is_some() && !is_lettered,
            ..Phase::default()
        },
        noun,
        is_set_apart: apart.is_some(),
    })
}

/// The noun that the words begin with, if any, and the rest.
fn split_noun<'a>(page: &Page, words: &'a str) -> (Option<Noun>, &'a str) {
    let spaces = [' ', '\t', '\u{FFFD}'];
    for own in &page.ids.labels.phase {
        let own = own.trim();
        if let Some((first, rest)) = words.split_at_checked(own.len())
            && first.to_lowercase() == own.to_lowercase()
            && !rest.starts_with(char::is_alphabetic)
        {
            return (Some(Noun::Phase), rest.trim_start_matches(spaces));
        }
    }
    let (first, rest) = words.split_once(spaces).unwrap_or_default();
    match noun(first) {
        Some(noun) => (Some(noun), rest.trim_start_matches(spaces)),
        None => (None, words),
    }
}

pub fn noun(word: &str) -> Option<Noun> {
    Some(match word.to_ascii_lowercase().as_str() {
        "phase" => Noun::Phase,
        "milestone" => Noun::Milestone,
        word if is_one_of(word, STAGES) => Noun::Stage,
        "version" | "release" => Noun::Release,
        "step" | "block" => Noun::Step,
        _ => return None,
    })
}

/// The title and the alias, which is the last word in capitals and brackets that no word follows.
pub fn split_off_alias(text: &str, may_be_alias: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    let bracketed = pattern!(r"\(([A-Z][A-Z0-9_]*(?:[-.][A-Z0-9]+)*)(?:[,;][^()]*)?\)");
    let mut split = None;
    for found in bracketed.captures_iter(text) {
        let brackets = found.get_match();
        let alias = found.get(1)?.as_str();
        let after = text[brackets.end()..].trim_start();
        if may_be_alias(alias) && !after.starts_with(char::is_alphanumeric) {
            split = Some((&text[..brackets.start()], alias));
        }
    }
    split
}

/// The phase of a heading that does not begin with a number.
pub fn titled(text: &str) -> Title {
    let (mut title, _) = stated::split_heading(text);
    if title.is_empty() {
        // The state is all that `## Done` says.
        title = text.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    }
    let mut alias = match pattern!(r"\((v[0-9]+(?:\.[0-9x]+)+)\+?\)").captures(&title) {
        Some(version) => version[1].to_owned(),
        None => slug(&title),
    };
    if alias.is_empty() {
        alias = "untitled".to_owned();
    }
    Title {
        phase: Phase {
            alias,
            title,
            ..Phase::default()
        },
        noun: Noun::None,
        is_set_apart: false,
    }
}

/// The phase of a story or a feature, whose heading goes on with `rest`.
pub fn keyed(key: &str, rest: &str) -> Title {
    Title {
        phase: Phase {
            alias: key.to_owned(),
            number: key.rsplit('-').next().unwrap_or(key).to_owned(),
            title: rest.to_owned(),
            ..Phase::default()
        },
        noun: Noun::Story,
        is_set_apart: true,
    }
}

/// `web-ui` for `Web UI (#12)`.
pub fn slug(title: &str) -> String {
    let title = pattern!(r"\([^()]*\)")
        .replace_all(title, " ")
        .to_lowercase();
    let words = pattern!(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:\.[0-9]+)*").find_iter(&title);
    let words: Vec<&str> = words.take(SLUG_WORDS).map(|word| word.as_str()).collect();
    words.join("-")
}
