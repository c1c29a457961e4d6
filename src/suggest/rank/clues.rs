//! All that documents and history say about one criterion, before any test is scored.

use rustc_hash::FxHashMap;

use super::Knowledge;
use super::corpus::{Corpus, TestId};
use super::index::Bag;
use super::passages::{self, Related};
use super::terms::{self, Reader, Term};
use super::timeline::CommitId;
use crate::code::Language;
use crate::model::{Criterion, DocId, Offered};
use crate::proof::Selection;
use crate::repo::paths;
use crate::text::words::has_word;
use crate::text::{line_end, pattern};

/// A test added within about this many commits of a change to the spec was probably written for it.
const NEARBY_COMMITS: usize = 20;

/// Some tests that one fact points to, such as those of a file that a task names.
pub struct Pointer {
    pub tests: Vec<TestId>,
    /// From 0 to 1.
    pub weight: f32,
    pub reason: String,
}

pub struct Clues<'a> {
    pub criterion: Criterion<'a>,
    /// The criterion's words, without its ID or those of others.
    pub text: String,
    pub words: Bag,
    /// Each of its terms in order, with the word that gave it.
    pub spellings: Vec<(Term, String)>,
    pub phrases: Bag,
    pub identifiers: Bag,
    /// The words of its document's title and of the heading above it.
    pub headings: Bag,
    pub related: Vec<Related<'a>>,
    companions: Vec<DocId>,
}

impl<'a> Clues<'a> {
    pub fn gather(known: &'a Knowledge, criterion: Criterion<'a>, reader: &mut Reader) -> Self {
        let any_id = pattern!(r"(?-u:\b)[A-Z]+(-[A-Z0-9]+)*-[0-9]+[a-z]?(?-u:\b)");
        let mut text = criterion.written().text.clone();
        for found in any_id.find_iter(&criterion.written().text) {
            if !criterion.model.with_id(found.as_str()).is_empty() {
                text = text.replacen(found.as_str(), " ", 1);
            }
        }
        let mut spellings = Vec::new();
        for word in terms::split(&text) {
            if let Some(term) = reader.term(word) {
                spellings.push((term, word.to_owned()));
            }
        }
        let in_order: Vec<Term> = spellings.iter().map(|(term, _)| *term).collect();
        let words = Bag::distinct(in_order.iter().copied());
        let companions = passages::companions(criterion);
        let mut related = known.passages.citing(criterion, &companions);
        let index = &known.corpus.by_word;
        for other in known
            .passages
            .restating(criterion, &companions, &words, index)
        {
            if !related
                .iter()
                .any(|own| std::ptr::eq(own.passage, other.passage))
            {
                related.push(other);
            }
        }
        let title = &criterion.document().written().title;
        let heading = section(criterion).lines().next().unwrap_or_default();
        let headings = format!("{title}\n{heading}");
        Self {
            criterion,
            phrases: Bag::distinct(terms::pairs(&in_order)),
            identifiers: Bag::distinct(terms::identifiers(&text).map(Term::of_identifier)),
            headings: Bag::distinct(reader.terms(&headings)),
            text,
            words,
            spellings,
            related,
            companions,
        }
    }

    /// The criterion and each related passage: its text, its weight, and what to call it.
    fn texts(&self) -> Vec<(&str, f32, String)> {
        let mut texts = vec![(self.text.as_str(), 1.0, "the criterion".to_owned())];
        for related in &self.related {
            texts.push((related.text(), related.weight, related.label()));
        }
        texts
    }

    /// The tests whose name, or whose class's name, the criterion or a related passage has.
    pub fn named_tests(&self, corpus: &Corpus) -> Vec<Pointer> {
        let mut pointers = Vec::new();
        for (text, weight, label) in self.texts() {
            for name in terms::identifiers(text) {
                let mut tests = corpus.named(name).to_vec();
                tests.retain(|&id| corpus.tests[id].test.names.iter().any(|own| own == name));
                if !tests.is_empty() {
                    pointers.push(Pointer {
                        tests,
                        weight,
                        reason: format!("`{name}` is named by {label}"),
                    });
                }
            }
        }
        pointers
    }

    /// The tests in, or named after, the files that the criterion or a related passage names.
    pub fn named_files(&self, corpus: &Corpus) -> Vec<Pointer> {
        let mut pointers = Vec::new();
        for (text, weight, label) in self.texts() {
            pointers.extend(files_in(text, weight, &label, corpus));
        }
        pointers
    }

    /// The tests of the files that its phase, plans or tasks name, and that their commands run.
    pub fn phase_files(&self, corpus: &Corpus) -> Vec<Pointer> {
        let mut pointers = files_in(section(self.criterion), 1.0, "its section", corpus);
        for &document in &self.companions {
            let document = self.criterion.model.document(document);
            if document.index != self.criterion.document().index {
                let text = document.text().as_str();
                pointers.extend(files_in(text, 1.0, document.path(), corpus));
            }
        }
        if let Some(phase) = self.criterion.phase() {
            pointers.push(Pointer {
                tests: selected_by(phase.commands(), corpus),
                weight: 1.0,
                reason: "a command in its phase's plan runs it".to_owned(),
            });
        }
        pointers
    }

    /// The tests added by the commit that ticked the criterion, or a task that speaks of it.
    pub fn added_with_tick(&self, known: &Knowledge) -> Vec<Pointer> {
        let mut pointers = Vec::new();
        let criterion = self.criterion;
        if let Some(commit) = known.timeline.tick(criterion.document(), criterion.line()) {
            pointers.push(added_in(known, commit, 1.0, "which ticked it"));
        }
        for related in &self.related {
            if let Some(commit) = known.timeline.tick(related.document, related.line()) {
                let clause = format!(
                    "which ticked {}:{}",
                    related.document.path(),
                    related.line()
                );
                pointers.push(added_in(known, commit, related.weight, &clause));
            }
        }
        pointers
    }

    /// The tests added by a commit whose message has the criterion's ID.
    pub fn added_by_name(&self, known: &Knowledge) -> Vec<Pointer> {
        let mut pointers = Vec::new();
        let timeline = &known.timeline;
        let Some((id, commits)) = self
            .criterion
            .id()
            .and_then(|id| timeline.naming.get_key_value(id))
        else {
            return pointers;
        };
        let is_shared = self.criterion.model.with_id(id).len() > 1;
        let own = self.spec_commits(known);
        for &commit in commits {
            if !is_shared || own.iter().any(|(own, _)| *own == commit) {
                pointers.push(added_in(known, commit, 1.0, &format!("which names {id}")));
            }
        }
        pointers
    }

    /// The tests added by a commit that changed its spec or plan, or names its spec or phase.
    pub fn added_with_spec(&self, known: &Knowledge) -> Vec<Pointer> {
        let commits = self.spec_commits(known).into_iter();
        commits
            .map(|(commit, clause)| added_in(known, commit, 1.0, &clause))
            .collect()
    }

    /// The tests added a few commits before or after one of its spec's own.
    pub fn added_near_spec(&self, known: &Knowledge) -> Vec<Pointer> {
        let mut distances: FxHashMap<CommitId, usize> = FxHashMap::default();
        for (own, _) in self.spec_commits(known) {
            for commit in own.saturating_sub(NEARBY_COMMITS)..own + NEARBY_COMMITS {
                let distance = distances.entry(commit).or_insert(NEARBY_COMMITS);
                *distance = own.abs_diff(commit).min(*distance);
            }
        }
        let mut pointers = Vec::new();
        for (commit, distance) in distances {
            if known.timeline.added.contains_key(&commit) {
                let weight = 1.0 - distance as f32 / NEARBY_COMMITS as f32;
                pointers.push(added_in(
                    known,
                    commit,
                    weight,
                    "while its spec was worked on",
                ));
            }
        }
        pointers
    }

    /// The commits of its spec, each with a clause that says why.
    fn spec_commits(&self, known: &Knowledge) -> Vec<(CommitId, String)> {
        let mut commits = Vec::new();
        for &document in &self.companions {
            let path = self.criterion.model.document(document).path();
            for commit in known.timeline.changes_to(path) {
                commits.push((commit, format!("which changed {path}")));
            }
        }
        let mut names = spec_names(&self.criterion.document().written().scope);
        if let Some(phase) = self.criterion.phase()
            && phase
                .alias()
                .chars()
                .filter(char::is_ascii_uppercase)
                .count()
                > 2
        {
            names.push(phase.alias().to_owned());
        }
        for &commit in known.timeline.added.keys() {
            let subject = &known.timeline.commits[commit].subject;
            if let Some(name) = names.iter().find(|name| has_word(subject, name)) {
                commits.push((commit, format!("which names {name}")));
            }
        }
        commits.sort_by_key(|(commit, _)| *commit);
        commits.dedup_by_key(|(commit, _)| *commit);
        commits
    }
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

fn added_in(known: &Knowledge, commit: CommitId, weight: f32, clause: &str) -> Pointer {
    let timeline = &known.timeline;
    Pointer {
        tests: timeline.added.get(&commit).cloned().unwrap_or_default(),
        weight,
        reason: format!("added in {}, {clause}", timeline.commits[commit].id.short()),
    }
}

fn files_in(text: &str, weight: f32, label: &str, corpus: &Corpus) -> Vec<Pointer> {
    let mut names: Vec<&str> = terms::file_names(text).collect();
    names.retain(|name| Language::of(name).is_some());
    names.sort_unstable();
    names.dedup();
    let mut pointers = Vec::new();
    for written in names {
        let files = corpus.files_for(written);
        for file in &files {
            let reason = if paths::ends_with(file.path, written) {
                format!("its file is named by {label}")
            } else {
                format!("its file tests {written}, named by {label}")
            };
            pointers.push(Pointer {
                tests: file.tests.clone().collect(),
                weight: weight / files.len() as f32,
                reason,
            });
        }
    }
    pointers
}

fn selected_by(commands: &[Offered], corpus: &Corpus) -> Vec<TestId> {
    let mut tests = Vec::new();
    for selection in commands.iter().flat_map(Offered::test_runs) {
        if let Selection::Tests { found, .. } = selection {
            tests.extend(
                found
                    .iter()
                    .filter_map(|one| corpus.find(&one.path, &one.test)),
            );
        }
    }
    tests
}

/// The text around a criterion, from the heading that names its subject to the next heading.
pub fn section<'m>(criterion: Criterion<'m>) -> &'m str {
    let source = criterion.document().text().as_str();
    let (before, after) = source.split_at(criterion.written().span.start);
    let stock = pattern!("(?i-u)acceptance|criteria|requirements$|scenarios");
    let mut start = 0;
    for (newline, _) in before.rmatch_indices("\n#") {
        if !stock.is_match(&source[newline + 1..line_end(source, newline + 1)]) {
            start = newline + 1;
            break;
        }
    }
    let end = before.len() + after.find("\n#").unwrap_or(after.len());
    &source[start..end]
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
