//! Verdicts from an earlier run, used for as long as everything that they rest on is unchanged.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::{Tracked, Tracker};
use crate::repo::{Commit, History, ObjectId, Step, digest_of, lock};
use crate::spec::Citation;
use crate::text::Text;

/// After this many commits, verdicts are worked out afresh.
const MOST_COMMITS: usize = 100;

/// Something that a verdict rests on, other than the commits before it, which cannot change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Read {
    File(String),
    /// The files that have this base name.
    Name(String),
    /// A commit's earlier forms.
    Reflog(ObjectId),
    /// A search of the work tree.
    Everything,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    tip: ObjectId,
    /// Each with a digest of what was found.
    reads: Vec<(Read, u128)>,
    verdicts: Vec<Option<Tracked>>,
}

impl<'a> Tracker<'a> {
    pub(super) fn note(&self, read: Read) {
        lock(&self.reads).insert(read);
    }

    /// `None` for what cannot be compared with another run.
    fn finding(&self, read: &Read) -> Option<u128> {
        Some(match read {
            Read::File(path) => digest_of(&(
                self.snapshot.files.contains(path),
                self.current(path).map(|version| version.id),
            )),
            Read::Name(name) => digest_of(&self.snapshot.files.named(name).collect::<Vec<_>>()),
            Read::Reflog(id) => {
                let forms = self.earlier_forms(self.history().ok()?.commit(*id).ok()?);
                digest_of(&forms.iter().map(|form| form.id).collect::<Vec<_>>())
            }
            Read::Everything => return None,
        })
    }

    /// As [`Self::by_history`], through the cache.
    pub(super) fn recall(
        &self,
        doc: &str,
        text: &Arc<Text>,
        citations: &[Citation],
        indices: &[usize],
    ) -> Vec<Option<Tracked>> {
        let cache = &self.snapshot.repo.cache;
        let is_settled = |(history, _): &(&History, _)| {
            cache.is_kept() && !indices.is_empty() && history.is_at_rest()
        };
        let Some((history, tip)) = self
            .snapshot
            .history()
            .zip(self.snapshot.tip())
            .filter(is_settled)
        else {
            return self.by_history(doc, text, citations, indices);
        };
        let committed = history.file(tip, doc).ok().flatten();
        let key = (
            doc,
            text.as_str(),
            committed,
            indices,
            self.snapshot.is_work_tree,
        );
        let still_holds = |remembered: &Remembered| {
            remembered
                .reads
                .iter()
                .all(|(read, found)| self.finding(read) == Some(*found))
                && remembered.is_untouched_until(history, tip)
        };
        if let Some(remembered) = cache.find::<Remembered>(key).filter(still_holds) {
            return remembered.verdicts;
        }
        let recorder = Self {
            snapshot: self.snapshot,
            lock: self.lock,
            shared: self.shared,
            reads: Mutex::default(),
        };
        recorder.note(Read::File(doc.to_owned()));
        let verdicts = recorder.by_history(doc, text, citations, indices);
        let reads = std::mem::take(&mut *lock(&recorder.reads));
        let reads: Option<_> = reads
            .into_iter()
            .map(|read| self.finding(&read).map(|found| (read, found)))
            .collect();
        if let Some(reads) = reads.filter(|_| !history.git.has_missed_an_object()) {
            cache.keep(
                key,
                &Remembered {
                    tip: tip.id,
                    reads,
                    verdicts: verdicts.clone(),
                },
            );
        }
        verdicts
    }
}

impl Remembered {
    /// Whether `tip` follows on in a straight line of commits, none of which changed a file that was read.
    fn is_untouched_until(&self, history: &History, tip: &Commit) -> bool {
        let is_harmless = |commit: &Commit| {
            let is_unchanged = |path: &str| {
                history
                    .change_to(Step { commit, parent: 0 }, path)
                    .is_ok_and(|change| change.is_none())
            };
            commit.parent_count() == 1
                && self
                    .reads
                    .iter()
                    .all(|(read, _)| !matches!(read, Read::File(path) if !is_unchanged(path)))
        };
        let mut commits = history.first_parents(tip).take(MOST_COMMITS);
        commits
            .find(|commit| commit.id == self.tip || !is_harmless(commit))
            .is_some_and(|commit| commit.id == self.tip)
    }
}
