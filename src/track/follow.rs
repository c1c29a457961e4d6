//! From the lines that an author saw to where they are now.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::mapping::{Fate, find_block};
use super::recall::Read;
use super::version::{BLANK, Version, only};
use super::{Moment, Tracker};
use crate::repo::{Commit, Missing, ObjectId, Step, paths};
use crate::text::pattern;

/// How many files are compared when one seems to have been renamed.
const RENAME_CANDIDATES: usize = 300;
/// With this many lines unchanged on each side, lines are where they were.
const SURROUNDINGS: usize = 3;

/// Some lines of some version of a file.
#[derive(Clone)]
pub struct Spot {
    pub path: String,
    pub version: Arc<Version>,
    pub lines: Range<usize>,
}

pub enum Outcome {
    Intact(Spot),
    Edited(Spot),
    LinesDeleted,
    FileDeleted,
}

/// What the step at an index of a trail made of a file; `None` if it deleted it.
struct FileChange {
    index: usize,
    blob: Option<ObjectId>,
}

impl Spot {
    /// Finds the lines in other versions with no diff, if they and those around them are untouched and unique.
    fn finder(&self) -> impl Fn(&Arc<Version>) -> Option<Self> {
        let window = self.lines.start.saturating_sub(SURROUNDINGS)
            ..(self.lines.end + SURROUNDINGS).min(self.version.length());
        let text = self.version.slice(window.clone());
        let is_telling =
            self.version.is_distinctive(window.clone()) && self.version.find_once(text).is_some();
        move |version| {
            let start =
                is_telling.then(|| version.find_once(text))?? + self.lines.start - window.start;
            Some(Self {
                path: self.path.clone(),
                version: Arc::clone(version),
                lines: start..start + self.lines.len(),
            })
        }
    }

    fn content(&self) -> impl Iterator<Item = u64> {
        self.version
            .keys_of(self.lines.clone())
            .into_iter()
            .filter(|&key| key != BLANK)
    }
}

impl<'a> Tracker<'a> {
    /// `from` is the commit after which the file's changes count; `None` for the work tree.
    pub(super) fn follow(&self, seen: &Spot, from: Option<&'a Commit>) -> Result<Outcome, Missing> {
        if let Some(found) = self.current(&seen.path).as_ref().and_then(seen.finder()) {
            return Ok(Outcome::Intact(found));
        }
        let at = |version, lines| Spot {
            path: seen.path.clone(),
            version,
            lines,
        };
        let direct = self.current(&seen.path).map(|now| {
            (
                self.map(&seen.version, &now)
                    .fate(&seen.version, &now, seen.lines.clone()),
                now,
            )
        });
        let rewritten = match direct {
            Some((Fate::Kept(lines), now)) => return Ok(Outcome::Intact(at(now, lines))),
            Some((Fate::Touched(lines), now)) => return Ok(Outcome::Edited(at(now, lines))),
            Some((Fate::Rewritten(lines), now)) => Some(at(now, lines)),
            _ => None,
        };
        let trail = match from.zip(self.snapshot.tip()) {
            Some((from, tip)) => self.history()?.trail(from, tip).ok_or(Missing)?,
            None => Vec::new(),
        };
        Ok(match self.step_through(seen, &trail)? {
            Outcome::LinesDeleted
                if rewritten.as_ref().is_some_and(|spot| is_alike(seen, spot)) =>
            {
                rewritten.map_or(Outcome::LinesDeleted, Outcome::Edited)
            }
            outcome => outcome,
        })
    }

    /// The steps of `trail` from `start` on that change a file, until one deletes it.
    fn changes_along(
        &self,
        trail: &[Step],
        start: usize,
        path: &str,
    ) -> Result<VecDeque<FileChange>, Missing> {
        self.note(Read::File(path.to_owned()));
        let mut changes = VecDeque::new();
        for (index, &step) in trail.iter().enumerate().skip(start) {
            changes.extend(
                self.history()?
                    .change_to(step, path)?
                    .map(|change| FileChange {
                        index,
                        blob: change.new,
                    }),
            );
            if changes.back().is_some_and(|change| change.blob.is_none()) {
                break;
            }
        }
        Ok(changes)
    }

    /// Follows the lines one change at a time, which shows where they went when they left.
    fn step_through(&self, seen: &Spot, trail: &[Step]) -> Result<Outcome, Missing> {
        let (mut spot, mut is_edited) = (seen.clone(), false);
        let mut changes = self.changes_along(trail, 0, &spot.path)?;
        loop {
            spot = self.skip_ahead(spot, &mut changes)?;
            // After the last commit comes the work tree.
            let (change, old_path) = (changes.pop_front(), spot.path.clone());
            let step = change.as_ref().map(|change| trail[change.index]);
            let mut file = match &change {
                Some(change) => change.blob.map(|blob| self.blob(blob)).transpose()?,
                None if self.snapshot.files.contains(&spot.path) => {
                    Some(self.current(&spot.path).ok_or(Missing)?)
                }
                None => None,
            }
            .map(|version| (spot.path.clone(), version));
            if file.is_none()
                && let Some(path) = self.renamed(&spot, step)?
            {
                file = self
                    .version(
                        step.map_or(Moment::Now, |step| Moment::Commit(step.commit)),
                        &path,
                    )?
                    .map(|version| (path, version));
            }
            let fate = file.as_ref().map_or(Fate::Left, |(_, new)| {
                self.map(&spot.version, new)
                    .fate(&spot.version, new, spot.lines.clone())
            });
            let has_stayed = match (&fate, &file) {
                (Fate::Kept(_) | Fate::Touched(_), _) => true,
                (Fate::Rewritten(lines), Some((_, version))) => is_alike(
                    &spot,
                    &Spot {
                        version: Arc::clone(version),
                        lines: lines.clone(),
                        path: String::new(),
                    },
                ),
                _ => false,
            };
            let moved = if has_stayed {
                None
            } else {
                self.moved_out(&spot, step)?
            };
            is_edited |= moved.is_none() && !matches!(fate, Fate::Kept(_));
            spot = match (moved, file, fate) {
                (Some(moved), ..) => moved,
                (None, None, _) => return Ok(Outcome::FileDeleted),
                (None, _, Fate::Left) => return Ok(Outcome::LinesDeleted),
                (
                    None,
                    Some((path, version)),
                    Fate::Kept(lines) | Fate::Touched(lines) | Fate::Rewritten(lines),
                ) => Spot {
                    path,
                    version,
                    lines,
                },
            };
            match change {
                Some(change) if spot.path != old_path => {
                    changes = self.changes_along(trail, change.index + 1, &spot.path)?
                }
                Some(_) => {}
                None => break,
            }
        }
        let is_restored =
            || spot.content().eq(seen.content()) && seen.version.is_distinctive(seen.lines.clone());
        Ok(if is_edited && !is_restored() {
            Outcome::Edited(spot)
        } else {
            Outcome::Intact(spot)
        })
    }

    /// Passes over the changes that leave the lines and those around them as they are, by bisection.
    fn skip_ahead(&self, spot: Spot, changes: &mut VecDeque<FileChange>) -> Result<Spot, Missing> {
        let (find_in, mut furthest, mut kept, mut lost) =
            (spot.finder(), spot.clone(), 0, changes.len());
        let is_findable = find_in(&spot.version).is_some();
        while is_findable && kept < lost {
            let middle = kept + (lost - kept) / 2;
            match changes[middle]
                .blob
                .map(|blob| self.blob(blob))
                .transpose()?
                .and_then(|version| find_in(&version))
            {
                Some(found) => (furthest, kept) = (found, middle + 1),
                None => lost = middle,
            }
        }
        changes.drain(..kept);
        Ok(furthest)
    }

    /// The new name of a file that a commit, or with `None` the work tree, removed.
    fn renamed(&self, spot: &Spot, step: Option<Step>) -> Result<Option<String>, Missing> {
        step.is_none().then(|| self.note(Read::Everything));
        self.shared.renames.get(
            (
                step.map(|step| (step.commit.id, step.parent)),
                spot.path.clone(),
            ),
            || {
                let history = self.history()?;
                let (old, added): (_, Vec<(&str, Option<ObjectId>)>) =
                    match (step, self.snapshot.tip()) {
                        (Some(step), _) => {
                            let added = history
                                .changes(step)?
                                .iter()
                                .filter(|change| change.old.is_none());
                            (
                                history
                                    .change_to(step, &spot.path)?
                                    .and_then(|change| change.old),
                                added
                                    .map(|change| (change.path.as_str(), change.new))
                                    .collect(),
                            )
                        }
                        (None, Some(tip)) => {
                            let committed = history.files(tip, None)?;
                            let added = self.snapshot.files.all().iter().filter(|path| {
                                committed
                                    .binary_search_by(|(other, _)| other.cmp(path))
                                    .is_err()
                            });
                            (
                                history.file(tip, &spot.path)?,
                                added.map(|path| (path.as_str(), None)).collect(),
                            )
                        }
                        (None, None) => return Ok(None),
                    };
                let Some(old) = old.map(|blob| self.blob(blob)).transpose()? else {
                    return Ok(None);
                };
                Ok(self
                    .most_alike(&spot.path, &old, added.iter().copied())?
                    .map(|index| added[index].0.to_owned()))
            },
        )
    }

    /// The one file, of a blob or else of the work tree, that is plainly `version` under another name.
    pub(super) fn most_alike<'p>(
        &self,
        path: &str,
        version: &Version,
        files: impl Iterator<Item = (&'p str, Option<ObjectId>)>,
    ) -> Result<Option<usize>, Missing> {
        let kinship = |other: &str| {
            (
                paths::name(other) != paths::name(path),
                paths::stem(other) != paths::stem(path),
                paths::extension(other) != paths::extension(path),
            )
        };
        let mut files: Vec<_> = files
            .enumerate()
            .filter(|(_, (other, _))| kinship(other) != (true, true, true))
            .collect();
        files.sort_by_key(|(_, (other, _))| kinship(other));
        let mut scored = Vec::new();
        for (index, (other, blob)) in files.into_iter().take(RENAME_CANDIDATES) {
            let Some(candidate) =
                blob.map_or_else(|| Ok(self.current(other)), |blob| self.blob(blob).map(Some))?
            else {
                continue;
            };
            scored.push((
                version.likeness(&candidate) + if kinship(other).0 { 0.0 } else { 0.1 },
                index,
            ));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_clear = |best: f32| scored.get(1).is_none_or(|(second, _)| best - second > 0.05);
        Ok(scored
            .first()
            .filter(|(best, _)| *best >= 0.5 && is_clear(*best))
            .map(|(_, index)| *index))
    }

    /// The lines among those that the same change added to another file, if they are in exactly one.
    fn moved_out(&self, spot: &Spot, step: Option<Step>) -> Result<Option<Spot>, Missing> {
        let history = self.history()?;
        // Any file may come to import the same thing.
        if pattern!(r"^\s*(import|from|use|#include|using)\s.*\s*$")
            .is_match(spot.version.slice(spot.lines.clone()))
        {
            return Ok(None);
        }
        let is_kin = |path: &str| path != spot.path && is_same_language(path, &spot.path);
        let probe = crate::text::words::split(spot.version.slice(spot.lines.clone()))
            .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
            .max_by_key(|word| word.len())
            .unwrap_or_default();
        let mut changed: Vec<(&str, Option<ObjectId>, Arc<Version>)> = Vec::new();
        match (step, self.snapshot.tip()) {
            (Some(step), _) => {
                for change in history
                    .changes(step)?
                    .iter()
                    .filter(|change| is_kin(&change.path))
                {
                    changed.extend(
                        change
                            .new
                            .map(|blob| self.blob(blob))
                            .transpose()?
                            .map(|new| (change.path.as_str(), change.old, new)),
                    );
                }
            }
            (None, Some(tip)) if self.snapshot.is_work_tree => {
                self.note(Read::Everything);
                for path in self.files_holding(probe).filter(|path| is_kin(path)) {
                    let old = history.file(tip, path)?;
                    changed.extend(self.current(path).map(|new| (path, old, new)));
                }
            }
            (None, _) => {}
        }
        let mut found = Vec::new();
        for (path, old, new) in changed.into_iter().filter(|(.., new)| {
            memchr::memmem::find(new.text.as_str().as_bytes(), probe.as_bytes()).is_some()
                && new
                    .positions(&spot.version.keys_of(spot.lines.clone()))
                    .next()
                    .is_some()
        }) {
            let map = old
                .map(|blob| self.blob(blob))
                .transpose()?
                .map(|old| self.map(&old, &new));
            let lines = find_block(&spot.version, &new, &spot.lines, |lines| {
                map.as_ref().is_none_or(|map| map.adds_any(lines))
            });
            found.extend(lines.map(|lines| Spot {
                path: path.to_owned(),
                version: new,
                lines,
            }));
        }
        Ok(only(found.into_iter()))
    }

    /// Today's source files that have `word` in them.
    fn files_holding(&self, word: &str) -> impl Iterator<Item = &str> {
        let finder = memchr::memmem::Finder::new(word).into_owned();
        let readable = self
            .snapshot
            .files
            .all()
            .iter()
            .map(String::as_str)
            .filter(|path| crate::spec::citation::has_known_extension(path));
        readable.filter(move |path| {
            self.snapshot
                .bytes(path)
                .is_ok_and(|bytes| finder.find(&bytes).is_some())
        })
    }
}

pub fn is_same_language(one: &str, other: &str) -> bool {
    let family = |path| match paths::extension(path) {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "vue" | "svelte" => "js",
        "c" | "h" | "cc" | "cpp" | "hpp" => "c",
        "yml" => "yaml",
        extension => extension,
    };
    family(one) == family(other)
}

fn is_alike(one: &Spot, other: &Spot) -> bool {
    let words = |spot: &'_ Spot| {
        crate::text::words::split(spot.version.slice(spot.lines.clone()))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    crate::text::words::overlap(words(one), words(other)) >= 0.7
}
