//! Takes apart a language's command for one test, where its runner can take several.

use super::{Filters, Frame, Part};
use crate::proof::Invocation;
use crate::repo::paths;

/// The runners that take many files, and how each takes many filters.
const RUNNERS: [(&str, Filters); 4] = [
    ("bats", Filters::Pattern("-f")),
    ("rspec", Filters::Repeated("-e")),
    ("cucumber", Filters::Repeated("--name")),
    ("cucumber-js", Filters::Repeated("--name")),
];

/// `None` unless the arguments are at most one file and one filter.
pub fn part(invocation: &Invocation) -> Option<Part> {
    if invocation.runner.is_none() || !invocation.env.is_empty() {
        return None;
    }
    let head = &invocation.words[..invocation.first_argument];
    let (_, filters) = RUNNERS
        .into_iter()
        .find(|(name, _)| head.iter().any(|word| paths::name(word) == *name))?;
    let mut part = Part {
        frame: Frame {
            folder: invocation.folder.clone()?,
            head: head.to_vec(),
            filters: Filters::None,
        },
        target: None,
        filter: None,
    };
    let mut words = invocation.arguments().iter();
    while let Some(word) = words.next() {
        if let Filters::Pattern(option) | Filters::Repeated(option) = filters
            && word == option
            && part.filter.is_none()
        {
            part.frame.filters = filters;
            part.filter = Some(words.next()?.clone());
        } else if !word.starts_with('-') && part.target.is_none() {
            part.target = Some(word.clone());
        } else {
            return None;
        }
    }
    Some(part)
}
