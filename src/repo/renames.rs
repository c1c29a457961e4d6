//! Picks, among the files that one change added or removed, the one that is another file renamed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Change, Memo, Missing, ObjectId, paths};
use crate::text::{Bag, OverlapIndex};

/// How many files are read of those with the same name, the same stem, or the same extension.
const MAX_GROUP_FILES: usize = 300;
/// A renamed file shares at least this much of its lines with the original...
const MIN_RENAME_SCORE: f32 = 0.5;
/// ...and beats the next best file by more than this.
const MIN_RENAME_LEAD: f32 = 0.05;
/// What the same base name adds to a file's score.
const SAME_NAME_BONUS: f32 = 0.1;
/// A file whose overlap is this far below the best score is no rival, even with the bonus.
const OUT_OF_REACH: f32 = 2.0 * MIN_RENAME_LEAD + SAME_NAME_BONUS;

#[derive(Clone)]
pub struct RenameCandidate {
    pub path: String,
    /// `None` for a file of the snapshot.
    pub blob: Option<ObjectId>,
}

/// The files that a change added, or those that it removed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Added,
    Removed,
}

impl RenameCandidate {
    pub fn among(changes: &[Change], side: Side) -> Vec<Self> {
        let mut files = Vec::new();
        for change in changes {
            if let (Side::Added, None, blob) | (Side::Removed, blob, None) =
                (side, change.old, change.new)
            {
                let path = change.path.clone();
                files.push(Self { path, blob });
            }
        }
        files
    }
}

/// A file is compared only with those that share one of these with it.
#[derive(PartialEq, Eq, Hash)]
enum NamePart {
    Whole(String),
    Stem(String),
    Extension(String),
}

fn name_parts(path: &str) -> [NamePart; 3] {
    [
        NamePart::Whole(paths::name(path).to_owned()),
        NamePart::Stem(paths::stem(path).to_owned()),
        NamePart::Extension(paths::extension(path).to_owned()),
    ]
}

pub struct RenameCandidates {
    files: Vec<RenameCandidate>,
    groups: FxHashMap<NamePart, Vec<usize>>,
    /// The lines of a group's files, by its members.
    contents: Memo<Vec<usize>, Result<Arc<OverlapIndex>, Missing>>,
}

impl RenameCandidates {
    pub fn new(files: Vec<RenameCandidate>) -> Self {
        let mut groups: FxHashMap<NamePart, Vec<usize>> = FxHashMap::default();
        for (index, file) in files.iter().enumerate() {
            for part in name_parts(&file.path) {
                let group = groups.entry(part).or_default();
                if group.len() < MAX_GROUP_FILES {
                    group.push(index);
                }
            }
        }
        Self {
            files,
            groups,
            contents: Memo::default(),
        }
    }

    pub(super) fn has_any_for(&self, path: &str) -> bool {
        name_parts(path)
            .iter()
            .any(|part| self.groups.contains_key(part))
    }

    /// The candidate that is clearly the file with these `lines` under another name, if one is.
    pub fn most_similar(
        &self,
        path: &str,
        lines: impl FnOnce() -> Bag,
        read: impl Fn(&RenameCandidate) -> Result<Option<Bag>, Missing>,
    ) -> Result<Option<&RenameCandidate>, Missing> {
        let parts = name_parts(path);
        let groups: Vec<_> = parts
            .iter()
            .filter_map(|part| self.groups.get(part))
            .collect();
        if groups.is_empty() {
            return Ok(None);
        }
        let lines = lines();
        let mut scores = FxHashMap::default();
        let mut best_score = MIN_RENAME_SCORE;
        for group in groups {
            // The files of the same name come first, and the others get no bonus.
            if best_score - 1.0 > MIN_RENAME_LEAD {
                break;
            }
            let contents = self.contents.get(group.clone(), || {
                let mut bags = Vec::new();
                for &index in group {
                    bags.extend(read(&self.files[index])?.map(|bag| (index, bag)));
                }
                Ok(Arc::new(OverlapIndex::new(bags)))
            })?;
            contents.search(&lines, best_score - OUT_OF_REACH, |index, mut score| {
                if paths::name(&self.files[index].path) == paths::name(path) {
                    score += SAME_NAME_BONUS;
                }
                scores.insert(index, score);
                best_score = best_score.max(score);
                best_score - OUT_OF_REACH
            });
        }
        let mut scored: Vec<(usize, f32)> = scores.into_iter().collect();
        scored.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        Ok(match scored[..] {
            [(_, best), (_, second), ..] if best - second <= MIN_RENAME_LEAD => None,
            [(index, best), ..] if best >= MIN_RENAME_SCORE => Some(&self.files[index]),
            _ => None,
        })
    }
}
