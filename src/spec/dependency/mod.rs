//! The value of a `Depends on` or `Produces` label, which is part list and part prose.

mod external;

use std::ops::Range;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::Named;
use crate::text::pattern;
pub use external::{DocName, External};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Alias(String),
    Number(String),
    Gate(String),
    PullRequest(u32),
    /// A word in a sentence, which counts only if a phase has that alias.
    Word(String),
    External(External),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dependency {
    pub target: Target,
    pub span: Range<usize>,
    /// Whether it is picked out of words that may mean something else, such as a tool, a service
    /// or a phase of another document.
    pub is_inferred: bool,
}

impl Dependency {
    pub fn new(target: Target, span: Range<usize>) -> Self {
        Self {
            target,
            span,
            is_inferred: false,
        }
    }

    pub fn inferred(target: Target, span: Range<usize>) -> Self {
        Self {
            target,
            span,
            is_inferred: true,
        }
    }
}

/// A gate is something that one phase produces and others wait for, such as `IF-0-CORE-1`.
pub fn gate_pattern() -> &'static Regex {
    pattern!(r"(?-u)\bIF(?:-[A-Z0-9][A-Za-z0-9_]*(?:\.[0-9]+)?)+")
}

/// The dependencies in one entry under `Depends on`.
pub fn read(source: &str, span: Range<usize>) -> Vec<Dependency> {
    let entry = &source[span.clone()];
    if pattern!(r"(?i-u)^[(*_`\s]*(none|nothing|no|n/a|tbd|todo)\b").is_match(entry) {
        return Vec::new();
    }
    let list = bare_list(entry);
    let found = external::read(entry, &list).unwrap_or_else(|| read_list(&list, &(0..list.len())));
    shifted(found, span.start)
}

/// The dependencies in a part of a list that names no document, with their spans in it.
fn read_list(list: &str, span: &Range<usize>) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    let mut start = span.start;
    for separator in pattern!(r"[,;+&/]| and | or |\z").find_iter(&list[span.clone()]) {
        let part = &list[start..span.start + separator.start()];
        dependencies.extend(shifted(read_part(part), start));
        start = span.start + separator.end();
    }
    dependencies
}

/// The dependencies that were found in a text which begins at `start`.
pub fn shifted(mut found: Vec<Dependency>, start: usize) -> Vec<Dependency> {
    for Dependency { span, .. } in &mut found {
        *span = start + span.start..start + span.end;
    }
    found
}

/// The gates that an entry under `Produces` names before it explains them.
pub fn read_gates(source: &str, span: Range<usize>) -> Vec<Named> {
    gate_pattern()
        .find_iter(&bare_list(&source[span.clone()]))
        .map(|gate| Named {
            name: gate.as_str().to_owned(),
            span: span.start + gate.start()..span.start + gate.end(),
        })
        .collect()
}

/// The pull requests in "Blocked on PR #777".
pub fn blockers(text: &str) -> Vec<u32> {
    let blocked_on = pattern!(concat!(
        r"(?i-u)\bblocked\s+(?:on|by)[*:\s]+",
        r"((?:(?:PRs?|pull requests?)?\s*#[0-9]{1,9}(?:,|\s+and)?\s*)+)",
    ));
    let mut numbers = Vec::new();
    for list in blocked_on.captures_iter(text) {
        let runs = list[1].split(|c: char| !c.is_ascii_digit());
        numbers.extend(runs.filter_map(|digits| digits.parse::<u32>().ok()));
    }
    numbers
}

/// An entry with its remarks turned into spaces and its explanation cut off. Offsets still hold.
fn bare_list(entry: &str) -> String {
    let remark_or_markup = pattern!(concat!(
        r"\]\([^()]*\)|\([^()]*(\([^()]*\)[^()]*)*\)",
        r"|~~.*?~~|(?s:<!--.*?-->)|[`*\[\]\n]",
    ));
    let list = remark_or_markup.replace_all(entry, |found: &Captures| spaces(&found[0]));
    let mut list = blank_phase_titles(&restore_dashes(&list));
    let explanation = pattern!(concat!(
        r"(?i-u:\b(parallel|beside|alongside|independent|concurrent",
        r"|not|but|because|which|so that)\b| only[,;])",
        r"| [-–] | -- |—|: |\. ",
    ));
    if let Some(found) = explanation.find(&list) {
        list.truncate(found.start());
    }
    list
}

fn spaces(text: &str) -> String {
    " ".repeat(text.len())
}

/// Puts back what each U+FFFD stood for, in as many bytes: a range's dash between numbers, a space
/// after a word or comma, and otherwise the dash that opens an explanation.
fn restore_dashes(entry: &str) -> String {
    let mut restored = entry.to_owned();
    for (at, lost) in entry.match_indices('\u{FFFD}') {
        let before = &entry[..at];
        let after = &entry[at + lost.len()..];
        let is_range = before.ends_with(|c: char| c.is_ascii_digit())
            && (after.starts_with(|c: char| c.is_ascii_digit()) || after.starts_with("Phase"));
        let original = if is_range {
            "–"
        } else if before.ends_with(|c: char| c.is_lowercase() || c == ',') {
            "   "
        } else {
            "—"
        };
        restored.replace_range(at..at + lost.len(), original);
    }
    restored
}

/// In "Phase 1: Core, Phase 2: Sync" the colons open titles, and not an explanation.
fn blank_phase_titles(list: &str) -> String {
    let titled_phase = pattern!("([Pp]hase [0-9.]+[A-Za-z]?)(:[^,;]*)");
    if titled_phase.find_iter(list).count() < 2 {
        return list.to_owned();
    }
    let without_title = |found: &Captures| format!("{}{}", &found[1], spaces(&found[2]));
    titled_phase.replace_all(list, without_title).into_owned()
}

/// The dependencies between two separators of a list, with their spans in `part`.
fn read_part(part: &str) -> Vec<Dependency> {
    let mut found = Vec::new();
    for gate in gate_pattern().find_iter(part) {
        let target = Target::Gate(gate.as_str().to_owned());
        found.push(Dependency::new(target, gate.range()));
    }
    found.extend(pull_requests(part));
    found.extend(phase_numbers(part));
    if found.is_empty() {
        return aliases(part);
    }
    found
}

/// `#12`, but neither `issue #12` nor `repo#12`.
fn pull_requests(part: &str) -> Vec<Dependency> {
    let mut requests = Vec::new();
    for found in pattern!(r"(?i-u)(\bissue +|\w)?#([0-9]{1,9})").captures_iter(part) {
        if found.get(1).is_none()
            && let Ok(number) = found[2].parse()
        {
            let span = found.get_match().range();
            requests.push(Dependency::new(Target::PullRequest(number), span));
        }
    }
    requests
}

/// `Phase 2`, `Phases 1-3`, or a number that stands alone.
fn phase_numbers(part: &str) -> Vec<Dependency> {
    let number_or_range = pattern!(concat!(
        r"(?:(?i:phases?) +|^ *)(?<first>[0-9]+(?:\.[0-9]+)*[A-Za-z]?)",
        r"(?: ?(?:[-–]|\.\.|to|through) ?(?i:phase )?(?<last>[0-9]{1,3}))?(?-u:\b)",
    ));
    let mut phases = Vec::new();
    for found in number_or_range.captures_iter(part) {
        let says_phase = found[0].contains(['P', 'p']);
        let stands_alone = found[0].trim() == part.trim().trim_end_matches('.');
        if !says_phase && !stands_alone {
            continue;
        }
        for number in expand_range(&found) {
            let span = found.get_match().range();
            phases.push(Dependency::new(Target::Number(number), span));
        }
    }
    phases
}

fn expand_range(found: &Captures) -> Vec<String> {
    if let Some(last) = found.name("last")
        && let Ok(last) = last.as_str().parse::<u32>()
        && let Ok(first) = found["first"].parse::<u32>()
    {
        return (first..=last).map(|number| number.to_string()).collect();
    }
    vec![found["first"].to_owned()]
}

/// The words that are aliases, or may be. Only a word in capitals that stands alone surely is.
fn aliases(part: &str) -> Vec<Dependency> {
    let words: Vec<_> = pattern!(r"[A-Za-z0-9][A-Za-z0-9_-]*(?:\.[0-9]+)*")
        .find_iter(part)
        .collect();
    let first_stands_alone = match words[..] {
        [_] => true,
        [_, second] => super::status::of_bare_words(second.as_str()) == Some(super::Claim::Done),
        _ => false,
    };
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let text = word.as_str();
        let stands_alone = index == 0 && first_stands_alone;
        let is_in_capitals = !text.contains(char::is_lowercase);
        // A single letter that opens a sentence is "A" or "I".
        let may_be_alias = text.contains(char::is_alphabetic) && (text.len() > 1 || index > 0);
        let target = if stands_alone && is_in_capitals {
            Target::Alias(text.to_owned())
        } else if stands_alone || (is_in_capitals && may_be_alias) {
            Target::Word(text.to_owned())
        } else {
            continue;
        };
        let span = word.range();
        found.push(Dependency::new(target, span));
    }
    found
}
