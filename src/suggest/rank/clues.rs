//! What a criterion says, and the documents and passages that speak of it, ready to be compared
//! with tests.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Knowledge;
use super::index::{Bag, Index};
use super::passages::{Passage, Related};
use super::pointers::{Pointer, files_in};
use super::query::Query;
use super::terms::{self, Reader, Term};
use super::timeline::CommitId;
use crate::model::{Criterion, Doc, DocId};
use crate::repo::paths;
use crate::text::{line_end, pattern};

/// In a shorter list, a word that most criteria have is still their subject.
const FEWEST_FOR_BOILERPLATE: usize = 8;

pub struct Clues<'a> {
    pub criterion: Criterion<'a>,
    /// The criterion's text, without the IDs of others.
    pub text: String,
    pub words: Bag,
    /// Those of its words that a test could have.
    pub comparable_words: Bag,
    pub query: Query,
    pub phrases: Bag,
    pub identifiers: Bag,
    /// The words of its document's title and of the heading above it.
    pub headings: Bag,
    pub related: Vec<Related<'a>>,
    pub companions: Rc<Companions<'a>>,
}

/// The words that many criteria of a document have, as in "the Billing Service shall". They do not
/// tell one criterion from the next.
pub struct Boilerplate {
    /// How many criteria have each word and each phrase.
    counts: Bag,
    criteria: usize,
}

impl Boilerplate {
    pub fn of<'t>(texts: impl ExactSizeIterator<Item = &'t str>, reader: &mut Reader) -> Self {
        let criteria = texts.len();
        let mut all = Vec::new();
        for text in texts {
            let mut own = reader.terms(text);
            own.extend(terms::pairs(&own));
            all.extend(Bag::distinct(own).terms());
        }
        Self {
            counts: Bag::counting(all),
            criteria,
        }
    }

    /// Each term counts as much as the share of other criteria that do not have it.
    fn discount(&self, terms: &[Term]) -> Bag {
        let distinct = Bag::distinct(terms.iter().copied());
        if self.criteria < FEWEST_FOR_BOILERPLATE {
            return distinct;
        }
        let mut counts = Vec::new();
        for term in distinct.terms() {
            let others = (self.counts.count(term) - 1.0).max(0.0);
            counts.push((term, 1.0 - others / self.criteria as f32));
        }
        Bag::summing(counts)
    }
}

impl<'a> Clues<'a> {
    pub fn gather(
        known: &'a Knowledge,
        criterion: Criterion<'a>,
        companions: Rc<Companions<'a>>,
        boilerplate: &Boilerplate,
        reader: &mut Reader,
    ) -> Self {
        let text = without_ids(criterion);
        let query = Query::read(&text, reader);
        let in_order = query.terms();
        let words = boilerplate.discount(&in_order);

        let mut related = known.passages.citing(criterion, &companions.documents);
        let mut restating = companions.restating(&words, &known.corpus.by_word);
        restating.retain(|new| {
            !related
                .iter()
                .any(|old| std::ptr::eq(old.passage, new.passage))
        });
        related.extend(restating);

        let title = &criterion.document().written().title;
        let heading = section(criterion).lines().next().unwrap_or_default();
        Self {
            criterion,
            phrases: boilerplate.discount(&terms::pairs(&in_order)),
            identifiers: Bag::distinct(terms::identifiers(&text).map(Term::of_identifier)),
            headings: Bag::distinct(reader.terms(&format!("{title}\n{heading}"))),
            text,
            words,
            comparable_words: boilerplate.discount(&query.comparable_terms(&known.corpus)),
            query,
            related,
            companions,
        }
    }
}

/// "Unlike AC-2" would otherwise match the tests that mention AC-2.
fn without_ids(criterion: Criterion) -> String {
    let written = &criterion.written().text;
    let mut text = written.clone();
    let grammar = &criterion.model.code.grammar;
    for mention in grammar.mentions(written, 0..written.len()).found {
        text = text.replacen(&mention.id, " ", 1);
    }
    text
}

/// The text around a criterion, from the heading that names its subject to the next heading.
pub fn section<'m>(criterion: Criterion<'m>) -> &'m str {
    let source = criterion.document().text().as_str();
    let (before, after) = source.split_at(criterion.written().span.start);
    let stock = pattern!("(?i-u)acceptance|criteria|requirements$|scenarios");
    let mut headings = before.rmatch_indices("\n#").map(|(newline, _)| newline + 1);
    let start = headings.find(|&at| !stock.is_match(&source[at..line_end(source, at)]));
    let end = before.len() + after.find("\n#").unwrap_or(after.len());
    &source[start.unwrap_or(0)..end]
}

/// How much of a criterion, by rarity, a passage must repeat to restate it.
const RESTATED_SHARE: f32 = 0.3;
const MOST_RESTATEMENTS: usize = 2;

/// The documents that were written for the same work as a criterion, and what they have in common.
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
            let source = document.text().as_str();
            files.extend(files_in(source, 1.0, path, &known.corpus));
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
    fn words_that_every_criterion_has_count_for_little() {
        let mut reader = Reader::default();
        let mut texts = vec!["The portal shall list animals"; 9];
        texts.push("The portal shall paginate");
        let terms = reader.terms("portal paginate");
        let bag = Boilerplate::of(texts.into_iter(), &mut reader).discount(&terms);
        assert!(bag.count(terms[0]) < 0.2);
        assert_eq!(bag.count(terms[1]), 1.0);
    }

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
