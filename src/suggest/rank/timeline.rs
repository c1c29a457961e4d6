//! What history knows: the commit that added each test, ticked each box and changed each document.

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::corpus::{Corpus, TestFile, TestId};
use crate::model::{Doc, DocId, Model};
use crate::repo::{Change, History, Log, Missing, ObjectId, digest_of};
use crate::spec::list_box;
use crate::text::words::{self, is_word_char};

/// A ticked line is known by its first words, since its end is often edited later.
const TICK_WORDS: usize = 8;

/// A commit's place in [`Log::commits`].
pub type CommitId = usize;

/// It is empty with no history, and leaves out what a shallow or partial clone does not have.
#[derive(Default)]
pub struct Timeline<'m> {
    history: Option<&'m History>,
    /// It leaves out merges.
    pub log: Log<'m>,
    /// The tests that each commit added.
    pub added: FxHashMap<CommitId, Vec<TestId>>,
    /// The commits that added tests, by each ID in their messages.
    pub naming: FxHashMap<String, Vec<CommitId>>,
    ticks: FxHashMap<DocId, FxHashMap<u128, CommitId>>,
}

impl<'m> Timeline<'m> {
    /// Knows the commits and the ticks of these documents, and nothing of tests.
    pub fn of_ticks(model: &'m Model, documents: &[Doc]) -> Self {
        let mut timeline = Self::default();
        let Some((history, tip)) = model.snapshot.history().zip(model.snapshot.tip()) else {
            return timeline;
        };
        timeline.history = Some(history);
        timeline.log = Log::read(
            history,
            history.ancestry(tip).filter(|it| it.parent_count() < 2),
        );
        timeline.ticks = (documents.par_iter())
            .map(|&document| (document.index, timeline.read_ticks(history, document)))
            .collect();
        timeline
    }

    pub(super) fn read(model: &'m Model, corpus: &Corpus) -> Self {
        let documents: Vec<Doc> = model.documents().collect();
        let mut timeline = Self::of_ticks(model, &documents);
        let Some(history) = timeline.history else {
            return timeline;
        };
        let births: Vec<_> = (corpus.files.par_iter())
            .map(|file| timeline.births(model, history, corpus, file))
            .collect();
        for (file, births) in corpus.files.iter().zip(births) {
            for (place, commit) in births {
                let added = timeline.added.entry(commit).or_default();
                added.push(file.tests.start + place);
            }
        }
        timeline.read_messages(model, history);
        timeline
    }

    fn read_messages(&mut self, model: &Model, history: &History) {
        for (id, commit) in self.log.commits.iter().enumerate() {
            if !self.added.contains_key(&id) {
                continue;
            }
            let message = history.whole_message(commit).unwrap_or_default();
            for mention in model
                .code
                .grammar
                .mentions(&message, 0..message.len())
                .found
            {
                self.naming.entry(mention.id).or_default().push(id);
            }
        }
    }

    fn versions(&self, path: &str) -> Vec<(CommitId, &'m Change)> {
        let versions = self.history.map(|history| self.log.versions(history, path));
        versions.unwrap_or_default()
    }

    /// The commits that changed a file, oldest first.
    pub fn changes_to(&self, path: &str) -> impl Iterator<Item = CommitId> {
        self.versions(path).into_iter().map(|(commit, _)| commit)
    }

    /// The commits that added tests and have `word` in their subject.
    pub fn with_subject_word(&self, word: &str) -> impl Iterator<Item = CommitId> {
        let adding = self.added.keys().copied();
        adding.filter(move |&commit| words::has_word(&self.log.commits[commit].subject, word))
    }

    /// The commit that first ticked the box on a line.
    pub fn tick(&self, document: Doc, line: u32) -> Option<CommitId> {
        let key = tick_key(document.text().line(line))?;
        self.ticks.get(&document.index)?.get(&key).copied()
    }

    /// The lines that a commit gave a file, without their indentation.
    pub fn lines_added(&self, commit: CommitId, path: &str) -> FxHashSet<String> {
        let changes = self.log.changes_to(path);
        let Some((_, change)) = changes.iter().find(|(at, _)| *at == commit) else {
            return FxHashSet::default();
        };
        let lines_of = |blob: Option<ObjectId>| -> FxHashSet<String> {
            let text = self
                .history
                .zip(blob)
                .and_then(|(history, blob)| history.text(blob).ok());
            let text = text.unwrap_or_default();
            text.as_str()
                .lines()
                .map(|line| line.trim().to_owned())
                .collect()
        };
        &lines_of(change.new) - &lines_of(change.old)
    }

    /// The tests of a file by their place in it, each with the commit that first had its name there.
    fn births(
        &self,
        model: &Model,
        history: &History,
        corpus: &Corpus,
        file: &TestFile,
    ) -> Vec<(usize, CommitId)> {
        let tests = corpus.tests[file.tests.clone()].iter();
        let names: Vec<&str> = tests.map(|indexed| indexed.test.own_name()).collect();
        let cache = &model.snapshot.repo.cache;
        let mut births = self.first_seen(file.path, |blobs| {
            cache.get(("births", &names, blobs), || {
                first_versions(history, &names, blobs)
            })
        });
        births.sort_unstable();
        births
    }

    /// The commit that brought each thing that `search` finds, given the versions of a file.
    fn first_seen<K>(
        &self,
        path: &str,
        search: impl FnOnce(&[ObjectId]) -> Result<Firsts<K>, Missing>,
    ) -> Vec<(K, CommitId)> {
        let versions = self.versions(path);
        let blobs: Vec<_> = versions.iter().filter_map(|(_, it)| it.new).collect();
        let mut firsts = search(&blobs).unwrap_or_default();
        // Where a shallow clone begins, a file already has things of unknown age.
        firsts.retain(|_, version| *version > 0 || versions[0].1.old.is_none());
        firsts
            .into_iter()
            .map(|(key, version)| (key, versions[version].0))
            .collect()
    }

    fn read_ticks(&self, history: &History, document: Doc) -> FxHashMap<u128, CommitId> {
        let source = document.text().as_str();
        if !source.contains("[x]") && !source.contains("[X]") {
            return FxHashMap::default();
        }
        let cache = &document.model.snapshot.repo.cache;
        let search =
            |blobs: &[ObjectId]| cache.get(("ticks", blobs), || first_ticks(history, blobs));
        FxHashMap::from_iter(self.first_seen(document.path(), search))
    }
}

/// Things, each with the index of the first version that has it.
type Firsts<K> = FxHashMap<K, usize>;

/// For each name, the first of the `blobs` that has it as a whole word.
fn first_versions(
    history: &History,
    names: &[&str],
    blobs: &[ObjectId],
) -> Result<Firsts<usize>, Missing> {
    let mut firsts = Firsts::default();
    let finder = AhoCorasick::new(names).map_err(|_| Missing)?;
    for (version, &blob) in blobs.iter().enumerate() {
        if firsts.len() == names.len() {
            break;
        }
        let text = history.text(blob)?;
        let source = text.as_str();
        for found in finder.find_overlapping_iter(source) {
            let is_whole_word = !found.is_empty()
                && !source[..found.start()].ends_with(is_word_char)
                && !source[found.end()..].starts_with(is_word_char);
            if is_whole_word {
                firsts.entry(found.pattern().as_usize()).or_insert(version);
            }
        }
    }
    Ok(firsts)
}

/// Each line that is ticked in any of the `blobs`, with the first in which it is.
fn first_ticks(history: &History, blobs: &[ObjectId]) -> Result<Firsts<u128>, Missing> {
    let mut firsts = Firsts::default();
    for (version, &blob) in blobs.iter().enumerate() {
        for key in history.text(blob)?.as_str().lines().filter_map(tick_key) {
            firsts.entry(key).or_insert(version);
        }
    }
    Ok(firsts)
}

/// What a line is known by, if it is ticked.
fn tick_key(line: &str) -> Option<u128> {
    let tick = list_box(line.trim_start_matches([' ', '\t', '>'])).filter(|it| it.is_ticked)?;
    let first_words: Vec<&str> = words::split(tick.rest).take(TICK_WORDS).collect();
    Some(digest_of(&first_words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticked_line_is_known_after_its_end_is_edited() {
        let line = "- [x] An upload that times out is tried once more";
        assert!(tick_key(line).is_some());
        assert_eq!(tick_key(line), tick_key(&format!("  {line} (see #4)")));
        assert_ne!(tick_key(line), tick_key("- [x] An upload is logged"));
        assert_eq!(tick_key(&line.replace("[x]", "[ ]")), None);
    }
}
