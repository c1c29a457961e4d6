//! The documents that were written for the same work as a criterion, and what they have in common.

use std::collections::BTreeMap;

use super::Knowledge;
use super::index::{Bag, Index};
use super::naming;
use super::passages::{Passage, Related};
use super::signals::Pointer;
use super::timeline::CommitId;
use crate::model::{Criterion, Doc, DocId};
use crate::repo::paths;
use crate::text::pattern;

/// How much of a criterion, by rarity, a passage must repeat to restate it.
const RESTATED_SHARE: f32 = 0.3;
const MOST_RESTATEMENTS: usize = 2;

pub struct Companions<'a> {
    pub documents: Vec<DocId>,
    /// The commits that changed them or name their spec, each with a clause that says which.
    pub commits: BTreeMap<CommitId, String>,
    /// The tests of the files that they name. This leaves out the criterion's own document, which
    /// may hold other phases; so do the passages.
    pub files: Vec<Pointer>,
    passages: Vec<(Doc<'a>, &'a Passage)>,
    passages_by_word: Index,
}

impl<'a> Companions<'a> {
    pub fn read(known: &'a Knowledge, own: Doc<'a>, documents: Vec<DocId>) -> Self {
        let mut commits = BTreeMap::new();
        for name in spec_names(&own.written().scope) {
            for commit in known.timeline.with_subject_word(&name) {
                commits.insert(commit, format!("which names {name}"));
            }
        }
        let mut files = Vec::new();
        let mut passages = Vec::new();
        for &index in &documents {
            let document = own.model.document(index);
            let path = document.path();
            for commit in known.timeline.changes_to(path) {
                commits.insert(commit, format!("which changed {path}"));
            }
            if index == own.index {
                continue;
            }
            files.extend(naming::files_in(
                document.text().as_str(),
                1.0,
                path,
                &known.corpus,
            ));
            for passage in known.passages.of(index) {
                passages.push((document, passage));
            }
        }
        Self {
            passages_by_word: Index::new(passages.iter().map(|(_, passage)| &passage.words)),
            documents,
            commits,
            files,
            passages,
        }
    }

    /// The passages that have most of a criterion's `words`, weighed by their rarity in `tests`.
    pub fn restating(&self, words: &Bag, tests: &Index) -> Vec<Related<'a>> {
        let whole = tests.weight(words);
        let mut shares = vec![0.0; self.passages.len()];
        for (term, count) in words.counts() {
            let share = count * tests.rarity(term) / whole;
            for passage in self.passages_by_word.having(term) {
                shares[passage] += share;
            }
        }
        let mut found = Vec::new();
        for (&(document, passage), share) in self.passages.iter().zip(shares) {
            if share >= RESTATED_SHARE {
                // A long passage has many words of every criterion.
                let focus = tests.share(&passage.words, words);
                found.push(Related {
                    document,
                    passage,
                    cites: false,
                    weight: (share * focus).sqrt(),
                });
            }
        }
        found.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        found.truncate(MOST_RESTATEMENTS);
        found
    }
}

/// A criterion's own document, the others in its spec's folder, and its phase's plans.
pub fn documents_of(criterion: Criterion) -> Vec<DocId> {
    let own = criterion.document();
    let scope = &own.written().scope;
    let mut documents = vec![own.index];
    for path in own.model.snapshot.files.under(scope) {
        // A spec at the root has the whole repository under it.
        let is_beside = !scope.is_empty() || paths::folder(path).is_empty();
        if is_beside && let Some(document) = own.model.document_at(path) {
            documents.push(document.index);
        }
    }
    if let Some(phase) = criterion.phase() {
        documents.extend(phase.plans().map(|plan| plan.index));
    }
    documents.sort();
    documents.dedup();
    documents
}

/// What a commit may call the spec in `specs/012-offline-sync`: `012` and `offline-sync`.
fn spec_names(scope: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut name = paths::stem(scope);
    if let Some(number) = pattern!("^0[0-9]{2,3}-").find(name) {
        names.push(number.as_str().trim_end_matches('-').to_owned());
        name = &name[number.end()..];
    }
    // One word, such as `docs` or `roadmap`, is in many subjects by chance.
    if name.contains(['-', '_']) {
        names.push(name.to_owned());
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_is_named_by_its_number_or_by_several_words() {
        assert_eq!(
            spec_names("specs/012-offline-sync"),
            ["012", "offline-sync"]
        );
        assert_eq!(spec_names("plans/offline_sync.md"), ["offline_sync"]);
        assert!(spec_names("docs/roadmap.md").is_empty());
    }
}
