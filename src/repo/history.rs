//! The commit graph, read only as far back as a question needs, and each commit only once.

use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::git::ReflogStamp;
use super::memo::lock;
use super::tree::{Comparer, Trees};
use super::{Cache, Change, Git, Memo, Missing, ObjectId};
use crate::text::Text;

/// How many commits a thread compares in one go, so that their trees are still at hand.
const RUN: usize = 48;

pub struct Commit {
    pub id: ObjectId,
    pub author: String,
    pub authored: i64,
    pub committed: i64,
    pub subject: String,
    /// The line in which GitLab names the merge request that it merged.
    pub trailer: String,
    tree: ObjectId,
    edges: Vec<Edge>,
    is_cut_off: bool,
    claimed: AtomicBool,
    index: CommitIndex,
}

/// A commit's place among those that a [`History`] has read.
#[derive(Clone, Copy)]
struct CommitIndex(usize);

/// The link to one parent. A root commit has a single edge, to nothing.
#[derive(Default)]
struct Edge {
    parent_id: Option<ObjectId>,
    parent: OnceLock<Result<CommitIndex, Missing>>,
    changes: OnceLock<Result<Changes, Missing>>,
}

/// Changed files, sorted by path.
struct Changes {
    files: Vec<Change>,
    /// A bit for each path. A walk asks every commit about one path, and nearly always this says no.
    sieve: u128,
}

fn sieve_bit(path: &str) -> u128 {
    1 << (FxBuildHasher.hash_one(path) % 128)
}

/// A commit, and the parent through which it was reached.
#[derive(Clone, Copy)]
pub struct Step<'h> {
    pub commit: &'h Commit,
    pub parent: usize,
}

impl Commit {
    fn parse(id: ObjectId, raw: &[u8], is_cut_off: bool) -> Option<Self> {
        let raw = String::from_utf8_lossy(raw);
        let (header, message) = raw.split_once("\n\n").unwrap_or((&raw, ""));
        let values = |key: &'static str| {
            header
                .lines()
                .filter_map(move |line| line.strip_prefix(key))
        };
        let signature = |key| {
            let (who, when) = values(key).next()?.rsplit_once("> ")?;
            Some((who, when.split(' ').next()?.parse().unwrap_or(0)))
        };
        let (author, authored) = signature("author ").unwrap_or_default();
        let mut edges: Vec<Edge> = values("parent ")
            .map(|hex| Edge {
                parent_id: ObjectId::from_hex(hex),
                ..Edge::default()
            })
            .collect();
        if edges.is_empty() {
            edges.push(Edge::default());
        }
        Some(Self {
            id,
            author: author.to_owned(),
            authored,
            committed: signature("committer ").unwrap_or_default().1,
            subject: message.lines().next().unwrap_or_default().to_owned(),
            trailer: message
                .lines()
                .rfind(|line| line.starts_with("See merge request "))
                .unwrap_or_default()
                .to_owned(),
            tree: ObjectId::from_hex(values("tree ").next()?)?,
            is_cut_off: is_cut_off && edges[0].parent_id.is_some(),
            edges,
            claimed: AtomicBool::new(false),
            index: CommitIndex(0),
        })
    }

    pub fn parent_count(&self) -> usize {
        self.edges
            .iter()
            .filter(|edge| edge.parent_id.is_some())
            .count()
    }
}

/// A walk from one tip, newest commit first, that remembers the way back.
#[derive(Default)]
struct Descent {
    queue: BinaryHeap<(i64, ObjectId)>,
    reached_from: FxHashMap<ObjectId, Option<(CommitIndex, usize)>>,
    order: Vec<CommitIndex>,
}

pub struct History {
    pub git: Arc<Git>,
    cache: Arc<Cache>,
    boundary: FxHashSet<ObjectId>,
    references: References,
    /// Only ever appended to, so a commit can be lent out while others are read.
    read: Arc<boxcar::Vec<Commit>>,
    commits: Arc<Memo<ObjectId, Result<CommitIndex, Missing>>>,
    trees: Trees,
    descents: Memo<ObjectId, Arc<Mutex<Descent>>>,
    reflog: OnceLock<FxHashMap<(String, i64), Vec<CommitIndex>>>,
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

/// What has become of a [`History`] since it was opened.
pub(super) enum Refreshed {
    Unchanged,
    /// References have moved. The new history shares the commits that were already read.
    Moved(Box<History>),
    /// What was missing may be there now, or the reverse, so nothing that was read can be kept.
    Outdated,
}

impl History {
    pub(super) fn new(git: Git, cache: Arc<Cache>) -> Self {
        Self {
            boundary: git.shallow_boundary(),
            references: References::read(&git),
            git: Arc::new(git),
            cache,
            read: Arc::default(),
            commits: Arc::default(),
            trees: Trees::default(),
            descents: Memo::default(),
            reflog: OnceLock::new(),
        }
    }

    pub(super) fn refresh(&self) -> Refreshed {
        if !self.git.still_exists()
            || self.git.shallow_boundary() != self.boundary
            || self.git.has_gained_a_missed_object()
        {
            return Refreshed::Outdated;
        }
        let references = References::read(&self.git);
        if references == self.references {
            return Refreshed::Unchanged;
        }
        Refreshed::Moved(Box::new(Self {
            git: Arc::clone(&self.git),
            cache: Arc::clone(&self.cache),
            boundary: self.boundary.clone(),
            references,
            read: Arc::clone(&self.read),
            commits: Arc::clone(&self.commits),
            trees: Trees::default(),
            descents: Memo::default(),
            reflog: OnceLock::new(),
        }))
    }

    pub fn is_shallow(&self) -> bool {
        !self.boundary.is_empty()
    }

    /// Whether history reaches back to its root, and no merge, rebase or cherry-pick is under way.
    pub fn is_at_rest(&self) -> bool {
        !self.is_shallow() && self.references.incoming.is_empty()
    }

    pub fn commit(&self, id: ObjectId) -> Result<&Commit, Missing> {
        let index = self.commits.get(id, || {
            let commit = Commit::parse(id, &self.git.read(id)?, self.boundary.contains(&id))
                .ok_or(Missing)?;
            Ok(CommitIndex(self.read.push_with(|index| Commit {
                index: CommitIndex(index),
                ..commit
            })))
        })?;
        Ok(self.at(index))
    }

    fn at(&self, index: CommitIndex) -> &Commit {
        &self.read[index.0]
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
        let base = self
            .git
            .merge_base(self.resolve(revision)?.id, self.resolve("HEAD")?.id);
        base.and_then(|id| self.commit(id).ok()).ok_or_else(|| {
            anyhow!("`{revision}` and HEAD share no commit in this clone\nhelp: fetch the whole history with `git fetch --unshallow`")
        })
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
        let Some(Edge {
            parent_id: Some(id),
            parent,
            ..
        }) = commit.edges.get(index)
        else {
            return Ok(None);
        };
        if commit.is_cut_off {
            return Err(Missing);
        }
        let index = (*parent.get_or_init(|| Ok(self.commit(*id)?.index)))?;
        Ok(Some(self.at(index)))
    }

    /// `commit`, its first parent, that one's first parent, and so on, as far as the clone goes.
    pub fn first_parents<'h>(&'h self, commit: &'h Commit) -> impl Iterator<Item = &'h Commit> {
        std::iter::successors(Some(commit), |commit| self.parent(commit, 0).ok().flatten())
    }

    /// The files that a commit changed against one parent, sorted by path.
    pub fn changes<'h>(&self, step: Step<'h>) -> Result<&'h [Change], Missing> {
        Ok(&self.sieved_changes(step)?.files)
    }

    fn sieved_changes<'h>(&self, step: Step<'h>) -> Result<&'h Changes, Missing> {
        match step.commit.edges[step.parent].changes.get() {
            Some(known) => return known.as_ref().map_err(|missing| *missing),
            None if step.parent == 0 => self.compare_a_run_from(step.commit),
            None => {}
        }
        self.compare(step, &mut Comparer::default())
    }

    /// Threads that walk back together would all wait on one commit, so each takes a run of its own.
    fn compare_a_run_from(&self, commit: &Commit) {
        let unclaimed = |commit: &&Commit| !commit.claimed.swap(true, Ordering::Relaxed);
        let run: Vec<_> = self
            .first_parents(commit)
            .take(RUN * 4)
            .filter(unclaimed)
            .take(RUN)
            .collect();
        let mut comparer = Comparer::default();
        for commit in run {
            let _ = self.compare(Step { commit, parent: 0 }, &mut comparer);
        }
    }

    fn compare<'h>(&self, step: Step<'h>, comparer: &mut Comparer) -> Result<&'h Changes, Missing> {
        let changes = step.commit.edges[step.parent].changes.get_or_init(|| {
            let (old, new) = (
                self.parent(step.commit, step.parent)?
                    .map(|parent| parent.tree),
                step.commit.tree,
            );
            let files: Vec<Change> = self
                .cache
                .get((old, new), || comparer.compare(&self.git, old, new))?;
            Ok(Changes {
                sieve: files
                    .iter()
                    .fold(0, |sieve, change| sieve | sieve_bit(&change.path)),
                files,
            })
        });
        changes.as_ref().map_err(|missing| *missing)
    }

    pub fn change_to<'h>(&self, step: Step<'h>, path: &str) -> Result<Option<&'h Change>, Missing> {
        let Changes { files, sieve } = self.sieved_changes(step)?;
        let files = if sieve & sieve_bit(path) == 0 {
            &[]
        } else {
            &files[..]
        };
        Ok(files
            .binary_search_by(|change| change.path.as_str().cmp(path))
            .ok()
            .map(|index| &files[index]))
    }

    /// The newest commit, from `start` back, that gave `path` its content there.
    ///
    /// At a merge this follows a parent that has the same content, as `git log` does.
    pub fn last_change<'h>(
        &'h self,
        start: &'h Commit,
        path: &str,
    ) -> Result<(&'h Commit, &'h Change), Missing> {
        let mut commit = start;
        'back: loop {
            let Some(change) = self.change_to(Step { commit, parent: 0 }, path)? else {
                commit = self.parent(commit, 0)?.ok_or(Missing)?;
                continue;
            };
            for index in 1..commit.parent_count() {
                let parent = self.parent(commit, index)?.ok_or(Missing)?;
                if self.file(parent, path)? == change.new {
                    commit = parent;
                    continue 'back;
                }
            }
            return Ok((commit, change));
        }
    }

    /// The commits that changed `path`, newest first, until it was added or the clone ends.
    pub fn changes_to<'h>(
        &'h self,
        start: &'h Commit,
        path: &str,
    ) -> impl Iterator<Item = (&'h Commit, &'h Change)> {
        let mut next = Some(start);
        std::iter::from_fn(move || {
            let (commit, change) = self.last_change(next.take()?, path).ok()?;
            next = change.old.and(self.parent(commit, 0).ok().flatten());
            Some((commit, change))
        })
    }

    pub fn file(&self, commit: &Commit, path: &str) -> Result<Option<ObjectId>, Missing> {
        self.trees.file(&self.git, commit.tree, path)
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
        let bytes = Some(self.git.read(blob)?)
            .filter(|bytes| bytes.len() as u64 <= crate::limits::FILE_BYTES);
        Ok(bytes.and_then(Text::from_bytes).unwrap_or_default())
    }

    fn descend<T>(&self, tip: &Commit, mut answer: impl FnMut(&Descent) -> Option<T>) -> Option<T> {
        let shared = self.descents.get(tip.id, || {
            let reached_from = FxHashMap::from_iter([(tip.id, None)]);
            Arc::new(Mutex::new(Descent {
                queue: [(tip.committed, tip.id)].into(),
                reached_from,
                order: Vec::new(),
            }))
        });
        let mut descent = lock(&shared);
        loop {
            if let Some(found) = answer(&descent) {
                return Some(found);
            }
            let commit = self.commit(descent.queue.pop()?.1).ok()?;
            descent.order.push(commit.index);
            for index in 0..commit.parent_count() {
                if let Ok(Some(parent)) = self.parent(commit, index)
                    && !descent.reached_from.contains_key(&parent.id)
                {
                    descent
                        .reached_from
                        .insert(parent.id, Some((commit.index, index)));
                    descent.queue.push((parent.committed, parent.id));
                }
            }
        }
    }

    /// `tip` and all its ancestors in this clone, newest first.
    pub fn ancestry<'h>(&'h self, tip: &'h Commit) -> impl Iterator<Item = &'h Commit> {
        (0..).map_while(move |index| {
            self.descend(tip, |descent| {
                descent.order.get(index).map(|&at| self.at(at))
            })
        })
    }

    /// The steps that lead from an ancestor up to `tip`, oldest first.
    pub fn trail(&self, ancestor: &Commit, tip: &Commit) -> Option<Vec<Step<'_>>> {
        self.descend(tip, |descent| {
            let first = *descent.reached_from.get(&ancestor.id)?;
            let links = std::iter::successors(first, |&(at, _)| {
                *descent.reached_from.get(&self.at(at).id)?
            });
            Some(
                links
                    .map(|(at, parent)| Step {
                        commit: self.at(at),
                        parent,
                    })
                    .collect(),
            )
        })
    }

    /// The forms that a commit had before it was rebased or amended here, oldest first.
    pub fn earlier_forms(&self, commit: &Commit) -> Vec<&Commit> {
        let by_authorship = self.reflog.get_or_init(|| {
            let mut forms: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for form in self
                .git
                .reflog()
                .into_iter()
                .filter_map(|id| self.commit(id).ok())
            {
                forms
                    .entry((form.author.clone(), form.authored))
                    .or_default()
                    .push(form.index);
            }
            forms
                .values_mut()
                .for_each(|forms| forms.sort_by_key(|&form| self.at(form).committed));
            forms
        });
        let forms = by_authorship
            .get(&(commit.author.clone(), commit.authored))
            .into_iter()
            .flatten();
        // A script can make several commits in one second; an ancestor is no earlier form.
        let is_ancestor = |form: &Commit| {
            self.first_parents(commit)
                .take_while(|older| older.committed >= form.committed)
                .any(|older| older.id == form.id)
        };
        forms
            .map(|&form| self.at(form))
            .take_while(|form| form.id != commit.id && form.committed <= commit.committed)
            .filter(|form| !is_ancestor(form))
            .collect()
    }
}
