//! Suggestions as data.

use serde::Serialize;

use crate::model::Source;
use crate::suggest::{Candidate, Suggestion};

#[derive(Serialize)]
pub struct Suggestions<'s> {
    suggestions: Vec<Entry<'s>>,
}

#[derive(Serialize)]
struct Entry<'s> {
    doc: &'s str,
    line: u32,
    id: Option<&'s str>,
    text: &'s str,
    tests: &'s [Candidate],
    sources: &'s [Source],
}

impl<'s> Suggestions<'s> {
    pub fn new(all: &'s [Suggestion]) -> Self {
        let mut suggestions = Vec::new();
        for suggestion in all {
            let criterion = suggestion.criterion;
            suggestions.push(Entry {
                doc: criterion.document().path(),
                line: criterion.line(),
                id: criterion.id(),
                text: &criterion.written().text,
                tests: &suggestion.tests,
                sources: &suggestion.sources,
            });
        }
        Self { suggestions }
    }
}
