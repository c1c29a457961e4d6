//! The value of a `Depends on` or `Produces` label, which is part list and part prose.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Named;
use crate::text::pattern;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Alias(String),
    Number(String),
    Gate(String),
    PullRequest(u32),
    /// A word in a sentence, which counts only if a phase has that alias.
    Word(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dependency {
    pub target: Target,
    pub span: Range<usize>,
}

pub fn gate_pattern() -> &'static regex::Regex {
    pattern!(r"(?-u)\bIF(?:-[A-Z0-9][A-Za-z0-9_]*(?:\.[0-9]+)?)+")
}

/// An entry with its asides blanked and its explanation cut off, so that offsets still hold.
fn gist(entry: &str) -> String {
    let blanked =
        pattern!(r"\]\([^()]*\)|\([^()]*(\([^()]*\)[^()]*)*\)|~~.*?~~|(?s:<!--.*?-->)|[`*\[\]\n]")
            .replace_all(entry, |aside: &regex::Captures| " ".repeat(aside[0].len()));
    let titled = pattern!("([Pp]hase [0-9.]+[A-Za-z]?)(:[^,;]*)");
    let without_title =
        |each: &regex::Captures| format!("{}{}", &each[1], " ".repeat(each[2].len()));
    let is_a_titled_list = titled.find_iter(&blanked).count() > 1;
    let blanked = if is_a_titled_list {
        titled.replace_all(&blanked, without_title)
    } else {
        blanked.clone()
    };
    let explanation = pattern!(
        r"(?i-u:\b(parallel|beside|alongside|independent|concurrent|not|but|because|which|so that)\b| only[,;])| [-–] | -- |—|: |\. "
    );
    explanation
        .find(&blanked)
        .map_or(&*blanked, |found| &blanked[..found.start()])
        .to_owned()
}

/// The part of an entry that speaks of this roadmap, and not of another that it names.
fn own_part(gist: &str) -> &str {
    let Some(other) = pattern!(r"(?-u:\b(of|from|in) +(the +)?)?(\S*\.md|(?-u:\b)v[0-9]+)(?-u:\b)")
        .captures(gist)
    else {
        return gist;
    };
    let before = &gist[..other.get_match().start()];
    let is_that_roadmaps = other.get(1).is_some()
        && !read_part(before.rsplit([',', ';']).next().unwrap_or(before)).is_empty();
    if is_that_roadmaps { "" } else { before }
}

pub fn read(source: &str, span: Range<usize>) -> Vec<Dependency> {
    let entry = &source[span.clone()];
    if pattern!(r"(?i-u)^[(*_`\s]*(none|nothing|no|n/a|tbd|todo)\b").is_match(entry) {
        return Vec::new();
    }
    let gist = gist(entry);
    let gist = own_part(&gist);
    let mut found = Vec::new();
    let mut from = 0;
    let separators = pattern!(r"[,;+&/]| and | or |\z")
        .find_iter(gist)
        .map(|separator| separator.range());
    for separator in separators {
        let at = |part: Range<usize>| span.start + from + part.start..span.start + from + part.end;
        found.extend(
            read_part(&gist[from..separator.start])
                .into_iter()
                .map(|(target, part)| Dependency {
                    target,
                    span: at(part),
                }),
        );
        from = separator.end;
    }
    found
}

fn read_part(part: &str) -> Vec<(Target, Range<usize>)> {
    let gates = gate_pattern()
        .find_iter(part)
        .map(|gate| (Target::Gate(gate.as_str().to_owned()), gate.range()));
    let mut found: Vec<_> = gates.collect();
    for request in pattern!(r"(?i-u)(\bissue +|\w)?#([0-9]{1,9})")
        .captures_iter(part)
        .filter(|each| each.get(1).is_none())
    {
        found.extend(
            request[2]
                .parse()
                .ok()
                .map(|number| (Target::PullRequest(number), request.get_match().range())),
        );
    }
    let numbered = pattern!(
        r"(?:(?i:phases?) +|^ *)([0-9]+(?:\.[0-9]+)*[A-Za-z]?)(?: ?(?:[-–]|\.\.|to|through) ?(?i:phase )?([0-9]{1,3}))?(?-u:\b)"
    );
    for each in numbered.captures_iter(part).filter(|each| {
        each[0].contains(['P', 'p']) || each[0].trim() == part.trim().trim_end_matches('.')
    }) {
        let bounds = each[1].parse::<u32>().ok().zip(
            each.get(2)
                .and_then(|last| last.as_str().parse::<u32>().ok()),
        );
        let numbers = bounds.map_or_else(
            || vec![each[1].to_owned()],
            |(first, last)| (first..=last).map(|number| number.to_string()).collect(),
        );
        found.extend(
            numbers
                .into_iter()
                .map(|number| (Target::Number(number), each.get_match().range())),
        );
    }
    if !found.is_empty() {
        return found;
    }
    let words: Vec<_> = pattern!(r"[A-Za-z0-9][A-Za-z0-9_-]*(?:\.[0-9]+)*")
        .find_iter(part)
        .collect();
    let is_terse = words.len() == 1
        || (words.len() == 2
            && pattern!("(?i)^(merged|done|completed?|landed|shipped)$")
                .is_match(words[1].as_str()));
    let classify = |(index, word): (usize, &regex::Match)| {
        let (text, is_capitals) = (
            word.as_str().to_owned(),
            !word.as_str().contains(char::is_lowercase),
        );
        match (is_terse && index == 0, is_capitals) {
            (true, true) => Some((Target::Alias(text), word.range())),
            (true, false) => Some((Target::Word(text), word.range())),
            (false, true)
                if text.contains(char::is_alphabetic) && (text.len() > 1 || index > 0) =>
            {
                Some((Target::Word(text), word.range()))
            }
            (false, _) => None,
        }
    };
    words.iter().enumerate().filter_map(classify).collect()
}

/// The gates that an entry under `Produces` names before it explains them.
pub fn read_gates(source: &str, span: Range<usize>) -> Vec<Named> {
    let gist = gist(&source[span.clone()]);
    let named = |gate: regex::Match| Named {
        name: gate.as_str().to_owned(),
        span: span.start + gate.start()..span.start + gate.end(),
    };
    gate_pattern().find_iter(&gist).map(named).collect()
}

/// The pull requests in "Blocked on PR #777".
pub fn blockers(text: &str) -> Vec<u32> {
    let lists =
        pattern!(r"(?i-u)\bblocked\s+(?:on|by)[*:\s]+((?:(?:PRs?|pull requests?)?\s*#[0-9]{1,9}(?:,|\s+and)?\s*)+)")
            .captures_iter(text);
    lists
        .flat_map(|list| {
            list[1]
                .split(|c: char| !c.is_ascii_digit())
                .filter_map(|digits| digits.parse().ok())
                .collect::<Vec<_>>()
        })
        .collect()
}
