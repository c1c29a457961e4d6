//! A citation and history in; a verdict and a place out. `docs/citations.md` explains the method.

mod anchor;
mod dates;
mod dating;
mod drafts;
mod earlier;
mod fingerprint;
mod follow;
mod lock;
mod mapping;
mod names;
mod neighbours;
mod pairing;
mod pins;
mod recall;
pub mod repair;
mod resolve;
pub mod seal;
mod verdict;
mod version;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use crate::repo::{Commit, History, Memo, Missing, ObjectId, Snapshot, paths};
use crate::spec::Citation;
use crate::text::{Lines, Text};

pub use drafts::citations_in;
pub use lock::{LOCK_FILE, Lock};
pub use mapping::hunks;
pub use verdict::{Basis, Doubt, Place, Tracked, Verdict};

use mapping::LineMap;
use recall::Read;
use version::Version;

/// A moment in the repository's life.
#[derive(Clone, Copy)]
enum Moment<'a> {
    Commit(&'a Commit),
    /// The files being checked.
    Now,
}

pub struct Tracker<'a> {
    snapshot: &'a Snapshot,
    lock: &'a Lock,
    shared: &'a Versions,
    /// What this tracker has looked at that may differ in another run.
    reads: Mutex<BTreeSet<Read>>,
}

/// The commit and parent at which a file went, or `None` for the work tree; and its path.
type Removal = (Option<(ObjectId, usize)>, String);

/// What the trackers of one snapshot work out once, and share.
#[derive(Default)]
pub struct Versions {
    blobs: Memo<ObjectId, Result<Arc<Version>, Missing>>,
    current: Memo<String, Option<Arc<Version>>>,
    maps: Memo<(u64, u64), Arc<LineMap>>,
    renames: Memo<Removal, Result<Option<String>, Missing>>,
}

impl<'a> Tracker<'a> {
    pub fn new(snapshot: &'a Snapshot, lock: &'a Lock, shared: &'a Versions) -> Self {
        Self {
            snapshot,
            lock,
            shared,
            reads: Mutex::default(),
        }
    }

    /// The verdict on each of a file's citations that is `wanted`; `None` for one that proves to be no citation.
    pub fn track(
        &self,
        doc: &str,
        text: &Arc<Text>,
        citations: &[Citation],
        wanted: impl Fn(&Citation) -> bool + Sync,
    ) -> Vec<Option<Tracked>> {
        // Continuations of one file or range are evidence for each other, so they are judged together whichever are wanted.
        let asked = || citations.iter().filter(|citation| wanted(citation));
        let files: FxHashSet<&str> = asked()
            .map(|citation| paths::name(&citation.file.path))
            .collect();
        let ranges: FxHashSet<Lines> = asked().map(|citation| citation.lines).collect();
        let is_live = |citation: &Citation| {
            (files.contains(paths::name(&citation.file.path)) || ranges.contains(&citation.lines))
                && (!citation.is_doubtful()
                    || !self
                        .candidates(Moment::Now, doc, &citation.file)
                        .unwrap_or_default()
                        .is_empty())
        };
        let live: Vec<usize> = (0..citations.len())
            .filter(|&index| is_live(&citations[index]))
            .collect();
        let pins = self.lock.pins_for(doc, citations, &self.snapshot.files);
        let mut verdicts = vec![None; citations.len()];
        let mut open = Vec::new();
        for index in live {
            match pins[index].map(|pin| self.by_pin(pin, &citations[index])) {
                Some(pins::Finding::Certain(tracked)) => verdicts[index] = Some(tracked),
                Some(pins::Finding::Unsure(tracked)) => {
                    verdicts[index] = Some(tracked);
                    open.push(index);
                }
                None => open.push(index),
            }
        }
        for (&index, by_history) in open.iter().zip(self.recall(doc, text, citations, &open)) {
            verdicts[index] = match pins[index].zip(verdicts[index].take()) {
                Some((pin, by_pin)) => Some(self.reconcile(pin, by_pin, by_history)),
                None => by_history,
            };
        }
        verdicts
            .iter_mut()
            .zip(citations)
            .filter(|(_, citation)| !wanted(citation))
            .for_each(|(verdict, _)| *verdict = None);
        for (tracked, citation) in verdicts
            .iter_mut()
            .zip(citations)
            .filter_map(|(tracked, citation)| Some((tracked.as_mut()?, citation)))
        {
            let text = tracked
                .source
                .as_ref()
                .filter(|_| tracked.verdict.is_stale())
                .and_then(|source| self.snapshot.text(&source.place.path).ok());
            tracked.instead = text
                .map(|text| anchor::excerpt(text.line(citation.lines.start)))
                .filter(|line| !line.is_empty());
        }
        verdicts
    }

    fn history(&self) -> Result<&'a History, Missing> {
        self.snapshot.history().ok_or(Missing)
    }

    fn blob(&self, id: ObjectId) -> Result<Arc<Version>, Missing> {
        self.shared.blobs.get(id, || {
            Ok(Arc::new(Version::new(Arc::new(self.history()?.text(id)?))))
        })
    }

    fn current(&self, path: &str) -> Option<Arc<Version>> {
        self.note(Read::File(path.to_owned()));
        self.shared.current.get(path.to_owned(), || {
            self.snapshot
                .text(path)
                .ok()
                .map(|text| Arc::new(Version::new(text)))
        })
    }

    /// A file as it was at some moment, if it existed then.
    fn version(&self, moment: Moment<'a>, path: &str) -> Result<Option<Arc<Version>>, Missing> {
        match moment {
            Moment::Commit(commit) => self
                .history()?
                .file(commit, path)?
                .map(|id| self.blob(id))
                .transpose(),
            Moment::Now => Ok(self.current(path)),
        }
    }

    fn earlier_forms(&self, commit: &'a Commit) -> Vec<&'a Commit> {
        self.note(Read::Reflog(commit.id));
        self.history()
            .map(|history| history.earlier_forms(commit))
            .unwrap_or_default()
    }

    /// The commit before a moment.
    fn before(&self, moment: Moment<'a>) -> Result<Option<&'a Commit>, Missing> {
        match moment {
            Moment::Commit(commit) => self.history()?.parent(commit, 0),
            Moment::Now => Ok(self.snapshot.tip()),
        }
    }

    fn map(&self, old: &Version, new: &Version) -> Arc<LineMap> {
        self.shared
            .maps
            .get((old.id, new.id), || Arc::new(LineMap::new(old, new)))
    }
}
