//! The words of many test files in one text, so that a filter can rule most of them out unparsed.

use std::sync::Arc;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use crate::text::words;

pub struct Vocabularies {
    text: String,
    /// Where each file's words end.
    ends: Vec<usize>,
}

/// Each word once, in lower case.
pub fn distinct_words(text: &str) -> String {
    let mut seen = FxHashSet::default();
    let mut distinct = String::new();
    for word in words::split(text) {
        if seen.insert(word) {
            distinct += word;
            distinct.push(' ');
        }
    }
    distinct.to_lowercase()
}

impl Vocabularies {
    pub fn join(each: &[Arc<str>]) -> Self {
        let mut text = String::new();
        let mut ends = Vec::new();
        for vocabulary in each {
            text += vocabulary;
            text.push('\n');
            ends.push(text.len());
        }
        Self { text, ends }
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// For each file, whether every one of the `parts` is in some word of it.
    pub fn with_all(&self, parts: &[String]) -> Vec<bool> {
        let mut found = vec![0; self.count()];
        for file in parts.iter().flat_map(|part| self.with(part)) {
            found[file] += 1;
        }
        found.iter().map(|&count| count == parts.len()).collect()
    }

    /// The places of the files that have `part` in some word.
    pub fn with(&self, part: &str) -> Vec<usize> {
        let finder = Finder::new(part);
        let mut files = Vec::new();
        let mut from = 0;
        while from < self.text.len()
            && let Some(at) = finder.find(&self.text.as_bytes()[from..])
        {
            let file = self.ends.partition_point(|&end| end <= from + at);
            files.push(file);
            from = self.ends[file];
        }
        files
    }
}
