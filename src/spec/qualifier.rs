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
}

impl Qualifier {
    pub fn names(&self, document: &str) -> bool {
        match self {
            Self::Number(number) => document.split('/').any(|part| {
                part.split_once(['-', '_'])
                    .is_some_and(|(digits, _)| digits.len() >= 3 && digits.parse() == Ok(*number))
            }),
            Self::Name(name) => {
                let is_whole = |at: usize| {
                    let rest = &document[at + name.len()..];
                    (at == 0 || document[..at].ends_with('/'))
                        && (rest.is_empty() || rest.starts_with('/') || rest == ".md")
                };
                document
                    .match_indices(name.as_str())
                    .any(|(at, _)| is_whole(at))
            }
        }
    }
}

pub fn find(text: &str) -> Vec<(Range<usize>, Qualifier)> {
    let form = pattern!(
        r"(?x-u)
          \b([0-9]{3,4}-[a-z][a-z0-9-]*[a-z0-9])
        | ((?:[\w.-]+/)*[\w.-]+\.md)\b
        | \bspecs/([A-Za-z][\w-]*)/?(?:\s|$)
        | (?i:\b(?:specs?|features?)[\ \t\n\#/*_-]*)([0-9]{2,4})((?:/[0-9]{3})*)(-[a-z][a-z0-9-]*[a-z0-9])?\b
        | \b(?:Feature|Spec):\ *([a-z][\w-]*)"
    );
    let mut found = Vec::new();
    for each in form.captures_iter(text) {
        let span = each.get_match().range();
        if let Some(number) = each.get(4) {
            let numbers = std::iter::once(number.as_str())
                .chain(each[5].split('/'))
                .filter_map(|digits| digits.parse().ok());
            // In `spec 013-slug` the slug tells apart specs that share a number, unless it is no slug at all.
            found.extend(each.get(6).map(|slug| {
                (
                    span.clone(),
                    Qualifier::Name(format!("{}{}", number.as_str(), slug.as_str())),
                )
            }));
            found.extend(numbers.map(|number| (span.clone(), Qualifier::Number(number))));
        } else if let Some(name) = [1, 2, 3, 7].into_iter().find_map(|group| each.get(group)) {
            let name = name
                .as_str()
                .trim_start_matches("../")
                .trim_start_matches("./");
            // Any file in a numbered folder stands for that folder's spec.
            let folder = pattern!("[0-9]{3,4}-[a-z][a-z0-9-]*/")
                .find(name)
                .map(|folder| folder.as_str().trim_end_matches('/'));
            found.push((span, Qualifier::Name(folder.unwrap_or(name).to_owned())));
        }
    }
    found
}
