//! The stories and epics that a story waits for, under `Prerequisites`, `Depends on` and the like.

use std::ops::Range;

use super::{Story, notation};
use crate::limits::ID_RANGE;
use crate::spec::{Dependency, Page, Target, status};
use crate::text::words::{from_first_word, has_any, is_word_char};
use crate::text::{lines_in, pattern};

/// How the alias of a dependency on a whole epic begins, until the epic's stories are known.
pub const EPIC: &str = "Epic ";

pub fn read(page: &Page, story: &Story) -> Vec<Dependency> {
    let label = pattern!(
        r"(?ix) ^ (?:story\ )? (?: prerequisites? | dependenc(?:y|ies) | depends\ on | blocked\ by | requires )
          [*_\ ]* (?: :[*_\ ]* | $ )"
    );
    let mut dependencies = Vec::new();
    let mut is_beneath_label = false;
    for (start, line) in lines_in(page.source(), story.span.clone()) {
        if line.trim().is_empty() || page.is_literal(start) {
            continue;
        }
        let words = from_first_word(line);
        if let Some(found) = label.find(words) {
            let entry = &words[found.end()..];
            is_beneath_label = entry.is_empty();
            read_entry(entry, start + line.len() - entry.len(), &mut dependencies);
        } else if is_beneath_label {
            // A label such as "Blocks:" begins a list of the stories that wait for this one.
            let is_label = line
                .rsplit(is_word_char)
                .next()
                .is_some_and(|end| end.contains(':'));
            is_beneath_label = !line.starts_with('#') && !is_label;
            let other_way = "blocks, enables, unblocks, will, future, next, depends on this";
            if is_beneath_label && !has_any(line, other_way) {
                read_entry(line, start, &mut dependencies);
            }
        }
    }
    dependencies.retain(|each| each.target != Target::Alias(story.number.clone()));
    dependencies
}

/// Reads the list that an entry begins with, as in "Story 1.2 (the API) and 1.4". What follows
/// the list explains it.
fn read_entry(entry: &str, offset: usize, dependencies: &mut Vec<Dependency>) {
    let member = pattern!(&format!(
        r"(?ix) ^ (?: \W*?[0-9]+\.\ | \W*?\[[x\ ]\] )?
          (?<before> (?: \([^()]*\) | [^\p{{L}}\p{{N}}(] | and\b | {}\b )*? )
          (?: (?<range> [-–] | \ to\  | \ through\  )? (?<word> stor(?:y|ies)\ )?
              (?<story> [0-9]+ (?:\.[0-9]+[a-z]?)+ )
            | stor(?:y|ies)\ (?<hyphenated> [0-9]+-[0-9]+[a-z]? )
            | epic\ (?<epic> [0-9]+ ) ) \b",
        status::done_words()
    ));
    let mut at = 0;
    let mut previous = String::new();
    while let Some(found) = member.captures(&entry[at..]) {
        let span = offset + at + found["before"].len()..offset + at + found[0].len();
        let has_moved_on = at > 0 && pattern!(r"^[^(]*(\. |: |—| - )").is_match(&found["before"]);
        if has_moved_on {
            return;
        }
        at += found[0].len();
        if let Some(epic) = found.name("epic") {
            // In "Epic 1 Story 1.2" only the story is meant.
            if !pattern!("(?i)^stor(y|ies) [0-9]").is_match(from_first_word(&entry[at..])) {
                add(format!("{EPIC}{}", epic.as_str()), &span, dependencies);
            }
        } else if let Some(story) = found.name("story").or(found.name("hyphenated")) {
            let number = notation::story_number(story.as_str());
            if found.name("range").is_some() {
                for between in stories_between(&previous, &number).unwrap_or_default() {
                    add(between, &span, dependencies);
                }
            }
            add(number.clone(), &span, dependencies);
            previous = number;
        }
    }
}

fn stories_between(first: &str, last: &str) -> Option<Vec<String>> {
    let (epic, first) = first.rsplit_once('.')?;
    let first: u32 = first.parse().ok()?;
    let last: u32 = last.strip_prefix(epic)?.strip_prefix('.')?.parse().ok()?;
    let between = (first..last).skip(1).take(ID_RANGE as usize);
    Some(between.map(|number| format!("{epic}.{number}")).collect())
}

fn add(alias: String, span: &Range<usize>, dependencies: &mut Vec<Dependency>) {
    let target = Target::Alias(alias);
    if dependencies.iter().all(|known| known.target != target) {
        dependencies.push(Dependency::inferred(target, span.clone()));
    }
}
