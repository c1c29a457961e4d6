//! The words with which a comment says whose ID it means: `specs/v2.md`, `spec 085`, `013-slug/`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::pattern;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Qualifier {
    /// The number that leads a spec's folder or file name.
    Number(u32),
    /// A path, the end of one, or a folder's name.
    Name(String),
    /// The `2.3` of `Story 2.3`.
    Story(String),
}

impl Qualifier {
    /// Whether it names the document at the path `document`.
    pub fn names(&self, document: &str) -> bool {
        match self {
            Self::Number(number) => numbers_in(document).any(|it| it == *number),
            Self::Name(name) => has_whole_parts(document, name),
            Self::Story(_) => false,
        }
    }

    pub fn is_story(&self) -> bool {
        matches!(self, Self::Story(_))
    }
}

/// The numbers that lead the parts of a path.
pub fn numbers_in(path: &str) -> impl Iterator<Item = u32> {
    path.split('/').filter_map(leading_number)
}

/// The 13 of `013-slug`.
fn leading_number(name: &str) -> Option<u32> {
    let (digits, _) = name.split_once(['-', '_'])?;
    if digits.len() < 3 {
        return None;
    }
    digits.parse().ok()
}

/// Whether `name` is one or more whole parts of `path`. It may leave out the `.md`.
fn has_whole_parts(path: &str, name: &str) -> bool {
    // Nearly every path fails this, which is much quicker than setting up the search below.
    if !path.contains(name) {
        return false;
    }
    path.match_indices(name).any(|(at, _)| {
        let before = &path[..at];
        let after = &path[at + name.len()..];
        (before.is_empty() || before.ends_with('/'))
            && (after.is_empty() || after.starts_with('/') || after == ".md")
    })
}

pub fn find(text: &str) -> Vec<(Range<usize>, Qualifier)> {
    let qualifier = pattern!(
        r"(?x-u)
          \b(?<numbered_folder>[0-9]{3,4}-[a-z][a-z0-9-]*[a-z0-9])
        | (?<path>(?:[\w.-]+/)*[\w.-]+\.md)\b
        | \bspecs/(?<folder>[A-Za-z][\w-]*)/?(?:\s|$)
        | (?i:\b(?:specs?|features?)[\ \t\n\#/*_-]*)
          (?<number>[0-9]{2,4}) (?<more_numbers>(?:/[0-9]{3})*)
          (?<slug>-[a-z][a-z0-9-]*[a-z0-9])?\b
        | (?i:\bstor(?:y|ies)[\ :\#_-]{1,2})
          (?<stories>[0-9]+(?:[.-][0-9]+[a-z]?)+ (?:(?:,\ |/|\ [&+]\ |,?\ and\ )[0-9]+(?:\.[0-9]+[a-z]?)+)*)\b
        | _story_(?<story_in_name>[0-9]+_[0-9]+[a-z]?)(?:_|\b)
        | \b(?:Feature|Spec):\ *(?<feature>[a-z][\w-]*)"
    );
    let mut qualifiers = Vec::new();
    for found in qualifier.captures_iter(text) {
        let span = found.get_match().range();
        qualifiers.extend(read_match(&found).into_iter().map(|it| (span.clone(), it)));
    }
    qualifiers
}

/// The qualifiers in a text, each once, without those that speak of a spec in passing, as "like the
/// spec 094 filters" does.
pub fn meant_in(text: &str) -> Vec<Qualifier> {
    let mut qualifiers = Vec::new();
    for (found, qualifier) in find(text) {
        let written = &text[found.clone()];
        let is_in_passing = text[..found.start].ends_with(" the ")
            && written.contains(' ')
            && !written.contains('/');
        if !is_in_passing && !qualifiers.contains(&qualifier) {
            qualifiers.push(qualifier);
        }
    }
    qualifiers
}

fn read_match(found: &regex::Captures) -> Vec<Qualifier> {
    for group in ["numbered_folder", "path", "folder", "feature"] {
        if let Some(name) = found.name(group) {
            return vec![by_name(name.as_str())];
        }
    }
    if let Some(stories) = found.name("stories").or(found.name("story_in_name")) {
        let numbers = pattern!("[0-9][0-9a-z._-]*").find_iter(stories.as_str());
        return numbers
            .map(|number| Qualifier::Story(number.as_str().replace(['-', '_'], ".")))
            .collect();
    }
    let number = &found["number"];
    let mut qualifiers = Vec::new();
    // In `spec 013-slug` the slug tells apart specs that share a number. The number is kept too,
    // because in `spec 013-compliant` what follows it is no slug.
    if let Some(slug) = found.name("slug") {
        qualifiers.push(Qualifier::Name(format!("{number}{}", slug.as_str())));
    }
    for digits in std::iter::once(number).chain(found["more_numbers"].split('/')) {
        if let Ok(number) = digits.parse() {
            qualifiers.push(Qualifier::Number(number));
        }
    }
    qualifiers
}

fn by_name(written: &str) -> Qualifier {
    // Any file in a numbered folder stands for that folder's spec.
    let name = match pattern!("[0-9]{3,4}-[a-z][a-z0-9-]*/").find(written) {
        Some(folder) => folder.as_str().trim_end_matches('/'),
        None => written.trim_start_matches("../").trim_start_matches("./"),
    };
    Qualifier::Name(name.to_owned())
}
