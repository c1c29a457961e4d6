//! Follows each citation back through its document's versions, to where its path or numbers were last set.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::drafts::{Draft, Earlier, Thread, carry, offset_of};
use super::pairing::subject;
use super::recall::Read;
use super::{Moment, Tracker};
use crate::config::Scope;
use crate::repo::{Commit, Missing, ObjectId, Step, paths};
use crate::spec::Citation;
use crate::text::Text;

/// How many of the files changed with a new citation are searched for the text that it came from.
const MOST_DONORS: usize = 100;
const SMALL_COMMIT: usize = 3;

/// A citation as it was first written.
#[derive(Clone)]
pub struct Origin {
    /// `None` if it is not committed yet.
    pub commit: Option<ObjectId>,
    pub doc: String,
    pub citation: Citation,
    /// The citations that came with it, as they were written then. Their names tell which version all of them meant.
    pub companions: Arc<[Citation]>,
    /// The citation that it renumbered.
    pub predecessor: Option<Box<Origin>>,
}

impl Origin {
    fn descend_from(&mut self, earliest: Origin) {
        match &mut self.predecessor {
            Some(predecessor) => predecessor.descend_from(earliest),
            none => *none = Some(Box::new(earliest)),
        }
    }
}

struct Cursor<'a> {
    moment: Moment<'a>,
    draft: Rc<Draft>,
    threads: Vec<Thread>,
}

impl<'a> Tracker<'a> {
    /// The origin of each citation at `indices`.
    pub(super) fn date(
        &self,
        doc: &str,
        text: &Arc<Text>,
        citations: &[Citation],
        indices: &[usize],
    ) -> Vec<Result<Origin, Missing>> {
        let draft = Rc::new(Draft {
            path: doc.to_owned(),
            text: Arc::clone(text),
            citations: citations.to_vec().into(),
        });
        let threads = indices.iter().enumerate().map(|(slot, &index)| Thread {
            slot,
            generation: 0,
            offset: offset_of(&citations[index]),
        });
        let mut origins = vec![Err(Missing); indices.len()];
        let mut cursors = vec![Cursor {
            moment: Moment::Now,
            draft,
            threads: threads.collect(),
        }];
        while let Some(cursor) = cursors.pop() {
            // Where history is missing, the cursor's citations are left without an origin.
            let _ = self.step_back(cursor, &mut cursors, &mut origins, |slot| {
                &citations[indices[slot]]
            });
        }
        origins
    }

    fn step_back<'c>(
        &self,
        cursor: Cursor<'a>,
        next: &mut Vec<Cursor<'a>>,
        origins: &mut [Result<Origin, Missing>],
        today: impl Fn(usize) -> &'c Citation,
    ) -> Result<(), Missing> {
        let (
            history,
            Cursor {
                moment,
                draft,
                mut threads,
            },
        ) = (self.history()?, cursor);
        let (moment, parents) = match moment {
            Moment::Now => (
                moment,
                self.snapshot
                    .tip()
                    .into_iter()
                    .chain(
                        history
                            .incoming()
                            .into_iter()
                            .filter(|_| self.snapshot.is_work_tree),
                    )
                    .collect(),
            ),
            Moment::Commit(from) => {
                let (commit, _) = history.last_change(from, &draft.path)?;
                (
                    Moment::Commit(commit),
                    (0..commit.parent_count())
                        .filter_map(|index| history.parent(commit, index).transpose())
                        .collect::<Result<Vec<_>, _>>()?,
                )
            }
        };
        let mut predecessors = Vec::new();
        let mut consult = |earlier: Earlier<'a>, threads: &mut Vec<Thread>| {
            let mut renumbered = Vec::new();
            let carried = carry(&draft, &earlier, threads, &mut renumbered);
            let moment = Moment::Commit(earlier.commit);
            next.extend((!carried.is_empty()).then(|| Cursor {
                moment,
                draft: Rc::clone(&earlier.draft),
                threads: carried,
            }));
            predecessors.push(Cursor {
                moment,
                draft: earlier.draft,
                threads: renumbered,
            });
        };
        for &parent in &parents {
            if !threads.is_empty()
                && let Some(earlier) = self.draft_before(moment, parent, &draft)?
            {
                consult(earlier, &mut threads);
            }
        }
        if let ([parent], false) = (&parents[..], threads.is_empty()) {
            for donor in self.donors(moment, parent, &draft, &threads)? {
                consult(donor, &mut threads);
            }
        }
        let companions: Arc<[Citation]> = if threads.is_empty() {
            Arc::default()
        } else {
            let older: FxHashSet<_> = predecessors
                .iter()
                .flat_map(|cursor| cursor.draft.citations())
                .map(Citation::identity)
                .collect();
            let is_new = |citation: &&Citation| {
                subject(citation).is_some() && !older.contains(&citation.identity())
            };
            draft.citations().iter().filter(is_new).cloned().collect()
        };
        for thread in &threads {
            // The same text may have been fenced or commented out when it was first written.
            let written = draft
                .index_at(thread.offset)
                .map(|index| &draft.citations()[index]);
            let Some(citation) = written
                .or((thread.generation == 0).then(|| today(thread.slot)))
                .cloned()
            else {
                continue;
            };
            let origin = Origin {
                commit: if let Moment::Commit(commit) = moment {
                    Some(commit.id)
                } else {
                    None
                },
                doc: draft.path.clone(),
                citation,
                companions: Arc::clone(&companions),
                predecessor: None,
            };
            match &mut origins[thread.slot] {
                Ok(successor) => successor.descend_from(origin),
                slot => *slot = Ok(origin),
            }
        }
        let mut unclaimed: FxHashSet<usize> = threads.iter().map(|thread| thread.slot).collect();
        predecessors.iter_mut().for_each(|cursor| {
            cursor
                .threads
                .retain(|thread| unclaimed.remove(&thread.slot))
        });
        next.extend(
            predecessors
                .into_iter()
                .filter(|cursor| !cursor.threads.is_empty()),
        );
        Ok(())
    }

    /// The document in `parent`, under whatever name it had there.
    fn draft_before(
        &self,
        moment: Moment<'a>,
        parent: &'a Commit,
        draft: &Draft,
    ) -> Result<Option<Earlier<'a>>, Missing> {
        let history = self.history()?;
        let first_parent_change = match moment {
            Moment::Commit(commit) if commit.parent_count() == 1 => {
                history.change_to(Step { commit, parent: 0 }, &draft.path)?
            }
            _ => None,
        };
        let blob = first_parent_change.map_or_else(
            || history.file(parent, &draft.path),
            |change| Ok(change.old),
        )?;
        let found = match blob {
            Some(blob) => Some((draft.path.clone(), blob)),
            None => {
                matches!(moment, Moment::Now).then(|| self.note(Read::Everything));
                let removed: Vec<(String, ObjectId)> = match moment {
                    Moment::Commit(commit) => {
                        let index = (0..commit.parent_count()).find(|&index| {
                            history
                                .parent(commit, index)
                                .is_ok_and(|found| found.is_some_and(|found| found.id == parent.id))
                        });
                        let changes = history.changes(Step {
                            commit,
                            parent: index.unwrap_or(0),
                        })?;
                        changes
                            .iter()
                            .filter(|change| change.new.is_none())
                            .filter_map(|change| Some((change.path.clone(), change.old?)))
                            .collect()
                    }
                    Moment::Now => history
                        .files(parent, None)?
                        .into_iter()
                        .filter(|(path, _)| !self.snapshot.files.contains(path))
                        .collect(),
                };
                let own = super::Version::new(Arc::clone(&draft.text));
                let index = self.most_alike(
                    &draft.path,
                    &own,
                    removed
                        .iter()
                        .map(|(path, blob)| (path.as_str(), Some(*blob))),
                )?;
                index.map(|index| removed[index].clone())
            }
        };
        found
            .map(|(path, blob)| {
                Ok(Earlier {
                    commit: parent,
                    draft: Draft::new(&path, Arc::new(history.text(blob)?)),
                    is_donor: false,
                })
            })
            .transpose()
    }

    /// Other files from which the same commit, or the work tree, took away one of these citations.
    fn donors(
        &self,
        moment: Moment<'a>,
        parent: &'a Commit,
        draft: &Draft,
        threads: &[Thread],
    ) -> Result<Vec<Earlier<'a>>, Missing> {
        let history = self.history()?;
        // A changelog only grows, and it is the largest and most often changed document.
        let is_kin = |path: &str| {
            path != draft.path
                && paths::extension(path) == paths::extension(&draft.path)
                && paths::stem(path) != "CHANGELOG"
        };
        let edited: Vec<(String, ObjectId)> = match moment {
            Moment::Commit(commit) => {
                let changes: Vec<_> = history
                    .changes(Step { commit, parent: 0 })?
                    .iter()
                    .filter(|change| is_kin(&change.path))
                    .collect();
                // Nearly every commit changes source files, so a large one is searched only for a file that it split or removed.
                let is_searched = Scope::is_markdown(&draft.path)
                    || changes.len() <= SMALL_COMMIT
                    || history.file(parent, &draft.path)?.is_none();
                changes
                    .into_iter()
                    .filter(|change| is_searched || change.new.is_none())
                    .filter_map(|change| Some((change.path.clone(), change.old?)))
                    .collect()
            }
            Moment::Now => {
                self.note(Read::Everything);
                let files = history.files(parent, None)?.into_iter();
                files
                    .filter(|(path, blob)| is_kin(path) && !self.snapshot.holds(path, *blob))
                    .collect()
            }
        };
        let spans = threads
            .iter()
            .filter_map(|thread| draft.index_at(thread.offset))
            .map(|index| draft.citations()[index].span.clone());
        let written: Vec<&str> = spans.map(|span| &draft.text.as_str()[span]).collect();
        let mut donors = Vec::new();
        for (path, blob) in edited.into_iter().take(MOST_DONORS) {
            let old = Arc::clone(&self.blob(blob)?.text);
            let held: Vec<&&str> = written
                .iter()
                .filter(|token| {
                    memchr::memmem::find(old.as_str().as_bytes(), token.as_bytes()).is_some()
                })
                .collect();
            if !held.is_empty() {
                let new = self.version(moment, &path)?;
                if held.iter().any(|token| {
                    new.as_ref()
                        .is_none_or(|new| !new.text.as_str().contains(**token))
                }) {
                    donors.push(Earlier {
                        commit: parent,
                        draft: Draft::new(&path, old),
                        is_donor: true,
                    });
                }
            }
        }
        Ok(donors)
    }
}
