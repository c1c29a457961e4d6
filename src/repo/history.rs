//! The commit graph, read only as far back as a question needs, and each commit only once.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow, bail};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::commit::CommitIndex;
use super::git::ReflogStamp;
use super::memo::lock;
use super::search::Searches;
use super::snapshot::within_limit;
use super::tree::Trees;
use super::versions::{PathIndex, RemovedFiles};
use super::{Cache, Change, Commit, Git, Memo, Missing, ObjectId, ReadError, Recent, Step};
use crate::text::Text;

/// How many commits a thread takes on to compare in one go.
const BATCH: usize = 48;

/// How much is kept of the texts that [`History::kept_text`] gives.
const KEPT_TEXT_BYTES: usize = 8 << 20;

/// The author and the author's time, which a commit keeps when it is rebased or amended.
type Authorship = (String, i64);

pub struct History {
    pub git: Arc<Git>,
    pub(super) cache: Arc<Cache>,
    /// The commits at which a shallow clone is cut off.
    boundary: FxHashSet<ObjectId>,
    references: References,
    pub(super) read: Arc<Commits>,
    /// By the tip.
    pub(super) searches: Memo<ObjectId, Arc<Searches>>,
    pub(super) removed: Memo<ObjectId, Arc<RemovedFiles>>,
    trees: Trees,
    texts: Recent<ObjectId, Result<Arc<Text>, ReadError>, KEPT_TEXT_BYTES>,
    walks: Memo<ObjectId, Arc<Mutex<AncestryWalk>>>,
    /// The commits in the reflog, oldest first.
    reflog: OnceLock<FxHashMap<Authorship, Vec<CommitIndex>>>,
}

/// The commits that were read. They stay true when references move.
#[derive(Default)]
pub(super) struct Commits {
    /// Only ever appended to, so a commit can be lent out while others are read.
    all: boxcar::Vec<Commit>,
    by_id: Memo<ObjectId, Result<CommitIndex, Missing>>,
    pub by_path: Mutex<PathIndex>,
    /// As `by_path`, by the last part of each.
    pub by_name: Mutex<PathIndex>,
}

/// What a commit, checkout, merge or rebase changes.
#[derive(PartialEq)]
struct References {
    head: Option<ObjectId>,
    incoming: Vec<ObjectId>,
    reflogs: Vec<ReflogStamp>,
}

impl References {
    fn read(git: &Git) -> Self {
        Self {
            head: git.resolve("HEAD").ok(),
            incoming: git.incoming(),
            reflogs: git.reflog_stamps(),
        }
    }
}

impl History {
    pub(super) fn new(git: Arc<Git>, cache: Arc<Cache>, read: Arc<Commits>) -> Self {
        Self {
            boundary: git.shallow_boundary(),
            references: References::read(&git),
            git,
            cache,
            read,
            searches: Memo::default(),
            removed: Memo::default(),
            trees: Trees::default(),
            texts: Recent::default(),
            walks: Memo::default(),
            reflog: OnceLock::new(),
        }
    }

    /// Whether what was missing may be there now, or the reverse, so nothing read can be kept.
    pub(super) fn is_outdated(&self) -> bool {
        !self.git.still_exists()
            || self.git.shallow_boundary() != self.boundary
            || self.git.has_gained_a_missed_object()
    }

    /// The history of now, if references have moved. It shares the commits that were already read.
    pub(super) fn moved(&self) -> Option<Self> {
        let mut now = Self::new(self.git.clone(), self.cache.clone(), self.read.clone());
        // The shared commits were read with this boundary, even if a fetch has just moved it.
        now.boundary.clone_from(&self.boundary);
        (now.references != self.references).then_some(now)
    }

    pub fn is_shallow(&self) -> bool {
        !self.boundary.is_empty()
    }

    /// Whether history reaches back to its root, and no merge, rebase or cherry-pick is under way.
    pub fn is_at_rest(&self) -> bool {
        !self.is_shallow() && self.references.incoming.is_empty()
    }

    pub fn commit(&self, id: ObjectId) -> Result<&Commit, Missing> {
        let index = self.read.by_id.get(id, || self.read_commit(id))?;
        Ok(self.at(index))
    }

    fn read_commit(&self, id: ObjectId) -> Result<CommitIndex, Missing> {
        let parse = |raw: &[u8]| Commit::parse(id, raw, self.boundary.contains(&id));
        let commit = self.git.read_with(id, parse)?.ok_or(Missing)?;
        let index = self.read.all.push_with(|index| Commit {
            index: CommitIndex(index),
            ..commit
        });
        Ok(CommitIndex(index))
    }

    /// A commit's subject and body. They are read again, since few commits are asked for them.
    pub fn whole_message(&self, commit: &Commit) -> Result<String, Missing> {
        let raw = self.git.read(commit.id)?;
        let raw = String::from_utf8_lossy(&raw);
        let (_, message) = raw.split_once("\n\n").unwrap_or_default();
        Ok(message.to_owned())
    }

    pub(super) fn at(&self, index: CommitIndex) -> &Commit {
        &self.read.all[index.0]
    }

    /// `None` in a repository with no commit yet.
    pub fn head(&self) -> Option<&Commit> {
        self.resolve("HEAD").ok()
    }

    pub fn resolve(&self, revision: &str) -> Result<&Commit> {
        self.commit(self.git.resolve(revision)?)
            .map_err(|Missing| anyhow!("the commit `{revision}` cannot be read"))
    }

    /// Where `HEAD` branched off from `revision`.
    pub fn merge_base(&self, revision: &str) -> Result<&Commit> {
        let other = self.resolve(revision)?;
        let head = self.resolve("HEAD")?;
        if let Some(id) = self.git.merge_base(other.id, head.id)
            && let Ok(base) = self.commit(id)
        {
            return Ok(base);
        }
        bail!(
            "`{revision}` and HEAD share no commit in this clone\n\
             help: fetch the whole history with `git fetch --unshallow`"
        )
    }

    /// The commits that an unfinished merge, rebase or cherry-pick is bringing in.
    pub fn incoming(&self) -> Vec<&Commit> {
        self.references
            .incoming
            .iter()
            .filter_map(|&id| self.commit(id).ok())
            .collect()
    }

    /// `None` for a root commit; `Missing` at the edge of a shallow clone.
    pub fn parent(&self, commit: &Commit, index: usize) -> Result<Option<&Commit>, Missing> {
        let Some(edge) = commit.edges.get(index) else {
            return Ok(None);
        };
        let Some(id) = edge.parent_id else {
            return Ok(None);
        };
        if commit.is_cut_off {
            return Err(Missing);
        }
        let parent = *edge.parent.get_or_init(|| Ok(self.commit(id)?.index));
        Ok(Some(self.at(parent?)))
    }

    /// `commit`, its first parent, that one's first parent, and so on, as far as the clone goes.
    pub fn first_parents<'h>(&'h self, commit: &'h Commit) -> impl Iterator<Item = &'h Commit> {
        std::iter::successors(Some(commit), |commit| self.parent(commit, 0).ok().flatten())
    }

    /// The files that a commit changed against one parent, sorted by path.
    pub fn changes<'h>(&self, step: Step<'h>) -> Result<&'h [Change], Missing> {
        if let Some(known) = step.commit.edges[step.parent].changes.get() {
            return known.as_deref().map_err(|_| Missing);
        }
        if step.parent == 0 && !self.cache.has::<Vec<Change>>(self.trees_of(step)?) {
            self.compare_a_batch_from(step.commit);
        }
        self.compare(step)
    }

    pub fn change_to<'h>(&self, step: Step<'h>, path: &str) -> Result<Option<&'h Change>, Missing> {
        let changes = self.changes(step)?;
        let bit = |path: &str| 1 << (FxBuildHasher.hash_one(path) % u64::from(u128::BITS));
        let all_bits = || changes.iter().fold(0, |bits, it| bits | bit(&it.path));
        let edge = &step.commit.edges[step.parent];
        if edge.path_bits.get_or_init(all_bits) & bit(path) == 0 {
            return Ok(None);
        }
        let found = changes.binary_search_by(|change| change.path.as_str().cmp(path));
        Ok(found.ok().map(|index| &changes[index]))
    }

    /// Threads that walk back together would all wait on one commit. So each claims the next
    /// commits that no other thread has, and compares those.
    fn compare_a_batch_from(&self, start: &Commit) {
        let mut batch = Vec::new();
        for commit in self.first_parents(start).take(BATCH * 4) {
            if !commit.is_claimed.swap(true, Ordering::Relaxed) {
                batch.push(commit);
            }
            if batch.len() == BATCH {
                break;
            }
        }

        for commit in batch {
            // The result stays with the commit, even a failure, for whoever asks about it.
            let _ = self.compare(Step { commit, parent: 0 });
        }
    }

    fn trees_of(&self, step: Step) -> Result<(Option<ObjectId>, ObjectId), Missing> {
        let parent = self.parent(step.commit, step.parent)?;
        Ok((parent.map(|parent| parent.tree), step.commit.tree))
    }

    fn compare<'h>(&self, step: Step<'h>) -> Result<&'h [Change], Missing> {
        let changes = step.commit.edges[step.parent].changes.get_or_init(|| {
            let (old, new) = self.trees_of(step)?;
            self.cache
                .get((old, new), || self.trees.compare(&self.git, old, new))
        });
        changes.as_deref().map_err(|_| Missing)
    }

    pub fn file(&self, commit: &Commit, path: &str) -> Result<Option<ObjectId>, Missing> {
        match self.file_by_changes(commit, path) {
            Some(known) => Ok(known),
            None => self.trees.file(&self.git, commit.tree, path),
        }
    }

    /// The text of a file in a commit, if the clone has it.
    pub fn text_in(&self, commit: &Commit, path: &str) -> Option<Text> {
        self.text(self.file(commit, path).ok()??).ok()
    }

    /// Every file in a commit, or only those with the given base name.
    pub fn files(
        &self,
        commit: &Commit,
        name: Option<&str>,
    ) -> Result<Vec<(String, ObjectId)>, Missing> {
        self.trees.files(&self.git, commit.tree, name)
    }

    /// A file version as text. One that is binary or past the size limit is empty.
    pub fn text(&self, blob: ObjectId) -> Result<Text, Missing> {
        match self.read_text(blob) {
            Err(ReadError::NotFetched) => Err(Missing),
            text => Ok(text.unwrap_or_default()),
        }
    }

    /// The text of a file version that is likely to be asked for again soon.
    pub fn kept_text(&self, blob: ObjectId) -> Result<Arc<Text>, ReadError> {
        self.texts.get(blob, || {
            let text = self.read_text(blob);
            let bytes = text.as_ref().map_or(0, |text| text.as_str().len());
            (text.map(Arc::new), bytes)
        })
    }

    fn read_text(&self, blob: ObjectId) -> Result<Text, ReadError> {
        let decode = |bytes: &[u8]| Text::from_bytes(within_limit(bytes)?).ok_or(ReadError::Binary);
        self.git
            .read_with(blob, decode)
            .unwrap_or(Err(ReadError::NotFetched))
    }

    pub(super) fn bytes(&self, blob: ObjectId) -> Result<Vec<u8>, ReadError> {
        let copy = |bytes: &[u8]| within_limit(bytes).map(Vec::from);
        self.git
            .read_with(blob, copy)
            .unwrap_or(Err(ReadError::NotFetched))
    }

    /// All questions about one tip share a walk.
    fn walk_from(&self, tip: &Commit) -> Arc<Mutex<AncestryWalk>> {
        self.walks
            .get(tip.id, || Arc::new(Mutex::new(AncestryWalk::new(tip))))
    }

    /// `tip` and all its ancestors in this clone, newest first.
    pub fn ancestry<'h>(&'h self, tip: &'h Commit) -> impl Iterator<Item = &'h Commit> {
        self.ancestry_from(tip, 0)
    }

    /// As [`Self::ancestry`], without the first `skipped`.
    pub(super) fn ancestry_from<'h>(
        &'h self,
        tip: &Commit,
        skipped: usize,
    ) -> impl Iterator<Item = &'h Commit> + use<'h> {
        let walk = self.walk_from(tip);
        (skipped..).map_while(move |position| lock(&walk).nth(self, position))
    }

    /// The steps that lead from an ancestor up to `tip`, oldest first.
    pub fn trail<'h>(
        &'h self,
        ancestor: &Commit,
        tip: &Commit,
    ) -> Option<impl Iterator<Item = Step<'h>> + use<'h>> {
        let walk = self.walk_from(tip);
        lock(&walk).reach(self, ancestor)?;
        let mut id = ancestor.id;
        Some(std::iter::from_fn(move || {
            let (child, parent) = (*lock(&walk).reached_from.get(&id)?)?;
            let commit = self.at(child);
            id = commit.id;
            Some(Step { commit, parent })
        }))
    }

    /// The forms that a commit had before it was rebased or amended here, oldest first.
    pub fn earlier_forms(&self, commit: &Commit) -> Vec<&Commit> {
        let reflog = self.reflog.get_or_init(|| self.read_reflog());
        let Some(forms) = reflog.get(&authorship(commit)) else {
            return Vec::new();
        };
        let mut earlier = Vec::new();
        for &index in forms {
            let form = self.at(index);
            if form.id == commit.id || form.committed > commit.committed {
                break;
            }
            // A script can make several commits in one second; an ancestor is no earlier form.
            let ancestors = self.first_parents(commit);
            let mut since = ancestors.take_while(|it| it.committed >= form.committed);
            if !since.any(|it| it.id == form.id) {
                earlier.push(form);
            }
        }
        earlier
    }

    fn read_reflog(&self) -> FxHashMap<Authorship, Vec<CommitIndex>> {
        let mut reflog: FxHashMap<Authorship, Vec<CommitIndex>> = FxHashMap::default();
        for id in self.git.reflog() {
            if let Ok(commit) = self.commit(id) {
                let forms = reflog.entry(authorship(commit)).or_default();
                forms.push(commit.index);
            }
        }
        for forms in reflog.values_mut() {
            forms.sort_by_key(|&form| self.at(form).committed);
        }
        reflog
    }
}

fn authorship(commit: &Commit) -> Authorship {
    (commit.author.clone(), commit.authored)
}

/// A walk over the ancestors of a tip, newest first, which goes only as far as it is asked to and
/// remembers the way back.
struct AncestryWalk {
    /// The commits that were reached and not yet visited, by commit time.
    queue: BinaryHeap<(i64, ObjectId)>,
    /// The child through which each commit was first reached, and which of its parents the commit
    /// is. The tip has none.
    reached_from: FxHashMap<ObjectId, Option<(CommitIndex, usize)>>,
    visited: Vec<CommitIndex>,
}

impl AncestryWalk {
    pub fn new(tip: &Commit) -> Self {
        Self {
            queue: BinaryHeap::from([(tip.committed, tip.id)]),
            reached_from: FxHashMap::from_iter([(tip.id, None)]),
            visited: Vec::new(),
        }
    }

    /// The commit at a position in the walk, where the tip is 0.
    pub fn nth<'h>(&mut self, history: &'h History, position: usize) -> Option<&'h Commit> {
        while self.visited.len() <= position {
            self.visit_next(history)?;
        }
        Some(history.at(self.visited[position]))
    }

    /// Walks as far as `ancestor`. `None` if it is no ancestor.
    fn reach(&mut self, history: &History, ancestor: &Commit) -> Option<()> {
        while !self.reached_from.contains_key(&ancestor.id) {
            self.visit_next(history)?;
        }
        Some(())
    }

    /// `None` when every ancestor in the clone has been visited.
    fn visit_next(&mut self, history: &History) -> Option<()> {
        let (_, id) = self.queue.pop()?;
        let commit = history.commit(id).ok()?;
        self.visited.push(commit.index);
        for number in 0..commit.parent_count() {
            if let Ok(Some(parent)) = history.parent(commit, number)
                && let Entry::Vacant(slot) = self.reached_from.entry(parent.id)
            {
                slot.insert(Some((commit.index, number)));
                self.queue.push((parent.committed, parent.id));
            }
        }
        Some(())
    }
}
