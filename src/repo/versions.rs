//! The versions of a file: which commits changed it, and what it was called before.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::commit::CommitIndex;
use super::{Change, Commit, History, Missing, ObjectId, RenameCandidate, RenameCandidates};
use super::{Side, Snapshot, Step, lock, paths};
use crate::text::Bag;

/// For each path, the commits that changed it. It reaches as far back as some question has led,
/// so each commit is looked at once, however many files are asked about.
#[derive(Default)]
pub(super) struct PathIndex {
    chains: Vec<Chain>,
    /// Each commit's chain, and its position there.
    places: FxHashMap<CommitIndex, (usize, usize)>,
}

/// A commit, its first parent, and so on, up to a commit that another chain has.
#[derive(Default)]
struct Chain {
    commits: Vec<CommitIndex>,
    /// By the hash of a path, the positions of the commits that changed it.
    changes: FxHashMap<u64, Vec<usize>>,
}

/// What a file is looked up by.
#[derive(Clone, Copy)]
enum By {
    Path,
    Name,
}

impl By {
    fn key(self, path: &str) -> u64 {
        FxBuildHasher.hash_one(match self {
            Self::Path => path,
            Self::Name => paths::name(path),
        })
    }
}

impl PathIndex {
    /// Adds a commit to the chain that ends in its `child`, or else starts a chain with it.
    fn add(&mut self, commit: CommitIndex, child: Option<CommitIndex>, changes: &[Change], by: By) {
        if self.places.contains_key(&commit) {
            return;
        }
        let number = child.map_or(self.chains.len(), |child| self.places[&child].0);
        if number == self.chains.len() {
            self.chains.push(Chain::default());
        }
        let chain = &mut self.chains[number];
        let position = chain.commits.len();
        chain.commits.push(commit);
        self.places.insert(commit, (number, position));
        for change in changes {
            let key = by.key(&change.path);
            chain.changes.entry(key).or_default().push(position);
        }
    }

    /// The commit of `start`'s chain that last changed a path, or else the one that next does; and
    /// whether it is the former.
    fn nearest_change(&self, start: CommitIndex, key: u64) -> Option<(CommitIndex, bool)> {
        let &(number, from) = self.places.get(&start)?;
        let chain = &self.chains[number];
        let positions = chain.changes.get(&key)?;
        let earlier = positions.get(positions.partition_point(|&position| position < from));
        Some((
            chain.commits[*earlier.or(positions.last())?],
            earlier.is_some(),
        ))
    }

    /// `None` if `start` is in no chain yet.
    fn search(&self, start: CommitIndex, key: u64) -> Option<Found> {
        let &(number, from) = self.places.get(&start)?;
        let chain = &self.chains[number];
        let positions = chain.changes.get(&key).map_or(&[][..], Vec::as_slice);
        match positions.get(positions.partition_point(|&position| position < from)) {
            Some(&position) => Some(Found::Change(chain.commits[position])),
            None => chain.commits.last().copied().map(Found::EndOfChain),
        }
    }
}

enum Found {
    Change(CommitIndex),
    EndOfChain(CommitIndex),
}

/// The files that one commit removed.
pub(super) struct RemovedFiles {
    by_content: FxHashMap<ObjectId, Vec<String>>,
    by_likeness: RenameCandidates,
}

impl RemovedFiles {
    fn among(changes: &[Change]) -> Self {
        let mut by_content: FxHashMap<ObjectId, Vec<String>> = FxHashMap::default();
        let files = RenameCandidate::among(changes, Side::Removed);
        for file in &files {
            if let Some(blob) = file.blob {
                by_content.entry(blob).or_default().push(file.path.clone());
            }
        }
        Self {
            by_content,
            by_likeness: RenameCandidates::new(files),
        }
    }
}

impl History {
    /// The nearest commit along first parents that changed `path`, or a path with the same key.
    fn first_parent_that_may_change<'h>(
        &'h self,
        mut commit: &'h Commit,
        path: &str,
        by: By,
    ) -> Result<&'h Commit, Missing> {
        let key = by.key(path);
        let index = match by {
            By::Path => &self.read.by_path,
            By::Name => &self.read.by_name,
        };
        let mut child = None;
        loop {
            let found = lock(index).search(commit.index, key);
            match found {
                Some(Found::Change(changer)) => return Ok(self.at(changer)),
                Some(Found::EndOfChain(last)) => {
                    child = Some(last);
                    commit = self.parent(self.at(last), 0)?.ok_or(Missing)?;
                }
                None => {
                    // Comparing trees is the slow part, so other threads must not wait for it.
                    let changes = self.changes(Step { commit, parent: 0 })?;
                    lock(index).add(commit.index, child, changes, by);
                }
            }
        }
    }

    /// A file in a commit, if the changes read so far tell. Old trees are slow to read again.
    pub(super) fn file_by_changes(&self, commit: &Commit, path: &str) -> Option<Option<ObjectId>> {
        let nearest = lock(&self.read.by_path).nearest_change(commit.index, By::Path.key(path));
        let (changer, is_earlier) = nearest?;
        let step = Step {
            commit: self.at(changer),
            parent: 0,
        };
        let change = self.change_to(step, path).ok()??;
        Some(if is_earlier { change.new } else { change.old })
    }

    /// The commits along first parents that added, edited or removed a file called `name`.
    pub fn changers_of_name<'h>(
        &'h self,
        start: &'h Commit,
        name: &str,
    ) -> impl Iterator<Item = &'h Commit> {
        let mut next = Some(start);
        std::iter::from_fn(move || {
            let commit = self
                .first_parent_that_may_change(next.take()?, name, By::Name)
                .ok()?;
            next = self.parent(commit, 0).ok().flatten();
            Some(commit)
        })
    }

    /// The newest commit, from `start` back, that gave `path` its content there.
    ///
    /// At a merge this follows a parent that has the same content, as `git log` does.
    pub fn last_change<'h>(
        &'h self,
        start: &'h Commit,
        path: &str,
    ) -> Result<(&'h Commit, &'h Change), Missing> {
        if !start.is_tip.load(Ordering::Relaxed) {
            return self.walk_to_last_change(start, path);
        }
        // Most files were last changed long ago, and each run would read all the commits since.
        let walk = || Ok(self.walk_to_last_change(start, path)?.0.id);
        let commit = self.commit(self.cache.get(("last change", start.id, path), walk)?)?;
        let change = self.change_to(Step { commit, parent: 0 }, path)?;
        Ok((commit, change.ok_or(Missing)?))
    }

    fn walk_to_last_change<'h>(
        &'h self,
        mut commit: &'h Commit,
        path: &str,
    ) -> Result<(&'h Commit, &'h Change), Missing> {
        loop {
            commit = self.first_parent_that_may_change(commit, path, By::Path)?;
            let Some(change) = self.change_to(Step { commit, parent: 0 }, path)? else {
                commit = self.parent(commit, 0)?.ok_or(Missing)?;
                continue;
            };
            match self.merged_parent_with(commit, change)? {
                Some(parent) => commit = parent,
                None => return Ok((commit, change)),
            }
        }
    }

    /// The parent, other than the first, from which a merge took a file as it was.
    fn merged_parent_with(
        &self,
        merge: &Commit,
        change: &Change,
    ) -> Result<Option<&Commit>, Missing> {
        for index in 1..merge.parent_count() {
            let parent = self.parent(merge, index)?.ok_or(Missing)?;
            if self.file(parent, &change.path)? == change.new {
                return Ok(Some(parent));
            }
        }
        Ok(None)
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
            if change.old.is_some() {
                next = self.parent(commit, 0).ok().flatten();
            }
            Some((commit, change))
        })
    }

    /// As [`Self::changes_to`], and on under each name that the file had before.
    pub fn versions<'h>(
        &'h self,
        start: &'h Commit,
        path: &str,
    ) -> impl Iterator<Item = (&'h Commit, &'h Change)> {
        let mut last = None;
        // `successors` would look one version further back than it is asked to.
        let older = std::iter::from_fn(move || {
            last = Some(match last {
                None => self.last_change(start, path).ok()?,
                Some((commit, change)) => {
                    let (old_path, _) = self.version_before(commit, change)?;
                    self.last_change(self.parent(commit, 0).ok()??, old_path)
                        .ok()?
                }
            });
            last
        });
        older.fuse()
    }

    /// The commits since which a file has had `text` without a break, newest first.
    pub fn commits_with<'h>(
        &'h self,
        start: &'h Commit,
        path: &str,
        text: &str,
    ) -> Vec<&'h Commit> {
        let has_it = |blob: ObjectId| {
            let search = || self.kept_text(blob).map(|it| it.as_str().contains(text));
            self.cache.get(("has text", blob, text), search) == Ok(true)
        };
        self.versions(start, path)
            .take_while(|(_, change)| change.new.is_some_and(has_it))
            .map(|(commit, _)| commit)
            .collect()
    }

    /// The path and content that a changed file had in the first parent, unless it is new.
    pub fn version_before<'h>(
        &self,
        commit: &'h Commit,
        change: &'h Change,
    ) -> Option<(&'h str, ObjectId)> {
        if let Some(old) = change.old {
            return Some((&change.path, old));
        }
        let step = Step { commit, parent: 0 };
        let old_path = self.renamed_from(step, change).ok()??;
        let removal = self.change_to(step, &old_path).ok()??;
        Some((&removal.path, removal.old?))
    }

    fn renamed_from(&self, step: Step, added: &Change) -> Result<Option<String>, Missing> {
        let changes = self.changes(step)?;
        let blob = added.new.ok_or(Missing)?;
        let list = || Arc::new(RemovedFiles::among(changes));
        let removed = self.removed.get(step.commit.id, list);
        if let Some([only]) = removed.by_content.get(&blob).map(Vec::as_slice) {
            return Ok(Some(only.clone()));
        }
        if !removed.by_likeness.has_any_for(&added.path) {
            return Ok(None);
        }
        self.cache
            .get(("renamed from", step.commit.id, &added.path), || {
                let read =
                    |file: &RenameCandidate| file.blob.map(|it| self.lines_of(it)).transpose();
                let lines = self.lines_of(blob)?;
                let found = removed
                    .by_likeness
                    .most_similar(&added.path, || lines, read)?;
                Ok(found.map(|file| file.path.clone()))
            })
    }

    fn lines_of(&self, blob: ObjectId) -> Result<Bag, Missing> {
        let text = self.text(blob)?;
        let lines = text.as_str().lines().map(str::trim);
        Ok(Bag::of_words(lines.filter(|line| !line.is_empty())))
    }

    /// A file in one parent of `commit`, or of the work tree if that is `None`.
    pub fn file_before(
        &self,
        commit: Option<&Commit>,
        parent: &Commit,
        path: &str,
    ) -> Result<Option<ObjectId>, Missing> {
        // The commit's list of changes is at hand, so asking it is quicker than reading trees.
        if let Some(commit) = commit
            && commit.edges[0].parent_id == Some(parent.id)
            && let Some(change) = self.change_to(Step { commit, parent: 0 }, path)?
        {
            return Ok(change.old);
        }
        self.file(parent, path)
    }
}

/// One version of a file, and the things in it that have been traced back as far as that.
pub struct Visit<'h, F, T> {
    /// `None` for the files of the snapshot.
    pub commit: Option<&'h Commit>,
    pub path: String,
    pub file: F,
    pub traces: Vec<T>,
}

impl Snapshot {
    /// Follows things back through the versions of a file, to the changes that wrote them.
    ///
    /// `matcher` is given a visit at the change that made its version, and that change's parents.
    /// It adds a visit for each earlier text that has some of the things. The rest were written
    /// there. Missing history ends one branch of the walk, and is reported after the others.
    pub fn trace_back<'h, F, T>(
        &'h self,
        first: Visit<'h, F, T>,
        mut matcher: impl FnMut(
            Visit<'h, F, T>,
            &[&'h Commit],
            &mut Vec<Visit<'h, F, T>>,
        ) -> Result<(), Missing>,
    ) -> Result<(), Missing> {
        let history = self.history().ok_or(Missing)?;
        let mut step_back = |mut visit: Visit<'h, F, T>, pending: &mut Vec<_>| {
            if let Some(commit) = &mut visit.commit {
                (*commit, _) = history.last_change(commit, &visit.path)?;
            }
            let parents = self.parents(visit.commit)?;
            matcher(visit, &parents, pending)
        };
        let mut outcome = Ok(());
        let mut pending = vec![first];
        while let Some(visit) = pending.pop() {
            if !visit.traces.is_empty() {
                outcome = outcome.and(step_back(visit, &mut pending));
            }
        }
        outcome
    }

    /// The parents of a commit. `None` stands for these files, whose parents are the tip and any
    /// commit that is being merged into it.
    pub fn parents(&self, commit: Option<&Commit>) -> Result<Vec<&Commit>, Missing> {
        let history = self.history().ok_or(Missing)?;
        let mut parents = Vec::new();
        if let Some(commit) = commit {
            for index in 0..commit.parent_count() {
                parents.extend(history.parent(commit, index)?);
            }
        } else {
            parents.extend(self.tip());
            if self.is_work_tree {
                parents.extend(history.incoming());
            }
        }
        Ok(parents)
    }

    /// The files of a commit that this snapshot lacks, of which one may have been renamed.
    pub fn removed_since(&self, commit: &Commit) -> Result<Vec<(String, ObjectId)>, Missing> {
        let mut files = self.history().ok_or(Missing)?.files(commit, None)?;
        files.retain(|(path, _)| !self.files.contains(path));
        Ok(files)
    }
}

/// Every change that some commits made, by path, for questions that no merged branch may escape.
#[derive(Default)]
pub struct Log<'h> {
    /// Oldest first.
    pub commits: Vec<&'h Commit>,
    /// Whether the clone lacks what one of them changed.
    pub has_gaps: bool,
    by_path: FxHashMap<&'h str, Vec<(usize, &'h Change)>>,
}

impl<'h> Log<'h> {
    pub fn read(history: &History, newest_first: impl Iterator<Item = &'h Commit>) -> Self {
        let mut log = Self {
            commits: newest_first.collect(),
            ..Self::default()
        };
        let changes: Vec<_> = (log.commits.par_iter())
            .map(|&commit| history.changes(Step { commit, parent: 0 }))
            .collect();
        log.commits.reverse();
        for (place, changes) in changes.into_iter().rev().enumerate() {
            log.has_gaps |= changes.is_err();
            for change in changes.unwrap_or_default() {
                let of_path = log.by_path.entry(&change.path).or_default();
                of_path.push((place, change));
            }
        }
        log
    }

    /// The changes to a path, oldest first, each with its place in [`Self::commits`].
    pub fn changes_to(&self, path: &str) -> &[(usize, &'h Change)] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// The changes that gave a file a content, under this name or an earlier one, oldest first.
    pub fn versions(&self, history: &History, path: &str) -> Vec<(usize, &'h Change)> {
        let mut versions = Vec::new();
        let mut remaining = self.changes_to(path);
        while let Some((&(place, change), older)) = remaining.split_last() {
            remaining = older;
            if change.new.is_none() {
                continue;
            }
            versions.push((place, change));
            if change.old.is_none()
                && let Some((old_path, _)) = history.version_before(self.commits[place], change)
            {
                let all = self.changes_to(old_path);
                remaining = &all[..all.partition_point(|&(other, _)| other < place)];
            }
        }
        versions.reverse();
        versions
    }
}
