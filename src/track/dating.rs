//! Follows each citation back through its document's versions, to where its path or numbers were last set.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::mapping::{Hunk, hunks};
use super::pairing::{self, is_same_token};
use super::recall::Read;
use super::version::only;
use super::{Moment, Tracker};
use crate::config::Scope;
use crate::repo::{Commit, Missing, ObjectId, Step, paths};
use crate::spec::Citation;
use crate::text::{Text, line_end, line_start};

/// How many renumberings are followed. With two, the repair of a doubtful repair is recognised as one.
const GENERATIONS: usize = 2;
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

/// One version of a document, parsed only if it must be.
struct Draft {
    path: String,
    text: Arc<Text>,
    citations: OnceCell<Vec<Citation>>,
}

/// A citation being followed.
#[derive(Clone, Copy)]
struct Thread {
    slot: usize,
    /// 0 for the citation itself, 1 for the one that it renumbered, and so on.
    generation: usize,
    /// Where its first number is in the draft at hand.
    offset: usize,
}

struct Cursor {
    moment: Moment,
    draft: Rc<Draft>,
    threads: Vec<Thread>,
}

/// An earlier draft in which a citation may already have stood.
struct Earlier {
    commit: &'static Commit,
    draft: Rc<Draft>,
    /// Whether it is another document, from which only text that moved whole can have come.
    is_donor: bool,
}

pub fn citations_in(path: &str, text: &str) -> Vec<Citation> {
    if Scope::is_markdown(path) { crate::spec::citations(text) } else { crate::code::citations(path, text) }
}

fn offset_of(citation: &Citation) -> usize {
    citation.numbers.first().map_or(citation.span.start, |numbers| numbers.start.start)
}

impl Draft {
    fn new(path: &str, text: Arc<Text>) -> Rc<Self> {
        Rc::new(Self { path: path.to_owned(), text, citations: OnceCell::new() })
    }

    fn citations(&self) -> &[Citation] {
        self.citations.get_or_init(|| citations_in(&self.path, self.text.as_str()))
    }

    fn index_at(&self, offset: usize) -> Option<usize> {
        let citations = self.citations();
        citations
            .binary_search_by_key(&offset, offset_of)
            .ok()
            .or_else(|| citations.iter().position(|citation| offset_of(citation) == offset))
    }
}

/// How many bytes two texts share at their start, and then at their end.
fn common_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    const CHUNK: usize = 64;
    let head = old.chunks_exact(CHUNK).zip(new.chunks_exact(CHUNK)).take_while(|(a, b)| a == b).count() * CHUNK;
    let head = head + old[head..].iter().zip(&new[head..]).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.rchunks_exact(CHUNK).zip(new.rchunks_exact(CHUNK)).take_while(|(a, b)| a == b).count() * CHUNK;
    (
        head,
        tail + old[..old.len() - tail]
            .iter()
            .rev()
            .zip(new[..new.len() - tail].iter().rev())
            .take_while(|(a, b)| a == b)
            .count(),
    )
}

/// Where an offset was, if its line and those beside it stand once in both texts. This spares parsing either.
fn in_the_same_passage(old: &str, new: &str, offset: usize) -> Option<usize> {
    let start = line_start(new, line_start(new, offset).saturating_sub(1));
    let passage = &new[start..line_end(new, (line_end(new, offset) + 1).min(new.len()))];
    let once_in = |text: &str| only(memchr::memmem::find_iter(text.as_bytes(), passage));
    once_in(new)
        .and(once_in(old))
        .filter(|&at| old[at + passage.len()..].chars().next().is_none_or(|next| next == '\n'))
        .map(|at| at + offset - start)
}

/// Whether one citation's line was replaced by the other's, and not deleted while that was added elsewhere.
fn is_in_its_place(hunks: &[Hunk], from: usize, to: usize) -> bool {
    let is_near = |lines: &Range<usize>, line: usize| lines.start <= line + 2 && line < lines.end + 2;
    hunks.iter().any(|(removed, added)| is_near(removed, from) && is_near(added, to))
        || !hunks.iter().any(|(removed, _)| removed.contains(&from))
}

/// Takes from `threads` those that `earlier` already has, and notes the predecessors of the rest.
fn carry(draft: &Draft, earlier: &Earlier, threads: &mut Vec<Thread>, renumbered: &mut Vec<Thread>) -> Vec<Thread> {
    let (old, new) = (earlier.draft.text.as_str(), draft.text.as_str());
    let (head, tail) = if earlier.is_donor { (0, 0) } else { common_ends(old.as_bytes(), new.as_bytes()) };
    let (mut carried, partners, edits) = (Vec::new(), OnceCell::new(), OnceCell::new());
    // Each search reads both texts, so with many citations one parse is quicker.
    let is_worth_searching = !earlier.is_donor && threads.len() <= 50;
    threads.retain(|thread| {
        let offset = if line_end(new, thread.offset) < head || (head == new.len() && head == old.len()) {
            Some(thread.offset)
        } else if line_start(new, thread.offset) > new.len() - tail {
            Some(thread.offset + old.len() - new.len())
        } else if is_worth_searching && let Some(offset) = in_the_same_passage(old, new, thread.offset) {
            Some(offset)
        } else {
            draft.index_at(thread.offset).and_then(|index| {
                let partners = partners.get_or_init(|| pairing::pair(earlier.draft.citations(), draft.citations()));
                let (partner, own) = (&earlier.draft.citations()[partners[index]?], &draft.citations()[index]);
                let likeness = pairing::likeness(&partner.context, &own.context);
                if earlier.is_donor {
                    return (is_same_token(partner, own) && likeness > 0.9).then(|| offset_of(partner));
                }
                let edits =
                    || edits.get_or_init(|| hunks(&old.lines().collect::<Vec<_>>(), &new.lines().collect::<Vec<_>>()));
                let index_of =
                    |draft: &Draft, citation: &Citation| draft.text.line_of(citation.span.start) as usize - 1;
                if likeness < pairing::UNRELATED
                    && !is_in_its_place(edits(), index_of(&earlier.draft, partner), index_of(draft, own))
                {
                    return None;
                }
                // Under another name the same numbers may make a new claim, which only the code can tell.
                let is_renamed = pairing::subject(own).is_some_and(|subject| {
                    pairing::subject(partner) != Some(subject) && !partner.hints.contains(subject)
                });
                let is_same = is_same_token(partner, own) && !(is_renamed && thread.generation < GENERATIONS);
                if !is_same && thread.generation < GENERATIONS {
                    renumbered.push(Thread {
                        generation: thread.generation + 1,
                        offset: offset_of(partner),
                        ..*thread
                    });
                }
                is_same.then(|| offset_of(partner))
            })
        };
        carried.extend(offset.map(|offset| Thread { offset, ..*thread }));
        offset.is_none()
    });
    carried
}

impl Tracker<'_> {
    /// The origin of each citation at `indices`.
    pub(super) fn date(
        &self,
        doc: &str,
        text: &Arc<Text>,
        citations: &[Citation],
        indices: &[usize],
    ) -> Vec<Result<Origin, Missing>> {
        let draft =
            Rc::new(Draft { path: doc.to_owned(), text: Arc::clone(text), citations: citations.to_vec().into() });
        let threads = indices.iter().enumerate().map(|(slot, &index)| Thread {
            slot,
            generation: 0,
            offset: offset_of(&citations[index]),
        });
        let mut origins = vec![Err(Missing); indices.len()];
        let mut cursors = vec![Cursor { moment: Moment::Now, draft, threads: threads.collect() }];
        while let Some(cursor) = cursors.pop() {
            // Where history is missing, the cursor's citations are left without an origin.
            let _ = self.step_back(cursor, &mut cursors, &mut origins, |slot| &citations[indices[slot]]);
        }
        origins
    }

    fn step_back<'c>(
        &self,
        cursor: Cursor,
        next: &mut Vec<Cursor>,
        origins: &mut [Result<Origin, Missing>],
        today: impl Fn(usize) -> &'c Citation,
    ) -> Result<(), Missing> {
        let (history, Cursor { moment, draft, mut threads }) = (self.history()?, cursor);
        let (moment, parents) = match moment {
            Moment::Now => (
                moment,
                self.snapshot
                    .tip
                    .into_iter()
                    .chain(history.incoming().into_iter().filter(|_| self.snapshot.is_work_tree))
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
        let mut consult = |earlier: Earlier, threads: &mut Vec<Thread>| {
            let mut renumbered = Vec::new();
            let carried = carry(&draft, &earlier, threads, &mut renumbered);
            let moment = Moment::Commit(earlier.commit);
            next.extend((!carried.is_empty()).then(|| Cursor {
                moment,
                draft: Rc::clone(&earlier.draft),
                threads: carried,
            }));
            predecessors.push(Cursor { moment, draft: earlier.draft, threads: renumbered });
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
        for thread in &threads {
            // The same text may have been fenced or commented out when it was first written.
            let written = draft.index_at(thread.offset).map(|index| &draft.citations()[index]);
            let Some(citation) = written.or((thread.generation == 0).then(|| today(thread.slot))).cloned() else {
                continue;
            };
            let origin = Origin {
                commit: if let Moment::Commit(commit) = moment { Some(commit.id) } else { None },
                doc: draft.path.clone(),
                citation,
                predecessor: None,
            };
            match &mut origins[thread.slot] {
                Ok(successor) => successor.descend_from(origin),
                slot => *slot = Ok(origin),
            }
        }
        let mut unclaimed: rustc_hash::FxHashSet<usize> = threads.iter().map(|thread| thread.slot).collect();
        predecessors.iter_mut().for_each(|cursor| cursor.threads.retain(|thread| unclaimed.remove(&thread.slot)));
        next.extend(predecessors.into_iter().filter(|cursor| !cursor.threads.is_empty()));
        Ok(())
    }

    /// The document in `parent`, under whatever name it had there.
    fn draft_before(&self, moment: Moment, parent: &'static Commit, draft: &Draft) -> Result<Option<Earlier>, Missing> {
        let history = self.history()?;
        let first_parent_change = match moment {
            Moment::Commit(commit) if commit.parent_count() == 1 => {
                history.change_to(Step { commit, parent: 0 }, &draft.path)?
            }
            _ => None,
        };
        let blob = first_parent_change.map_or_else(|| history.file(parent, &draft.path), |change| Ok(change.old))?;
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
                        let changes = history.changes(Step { commit, parent: index.unwrap_or(0) })?;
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
                    removed.iter().map(|(path, blob)| (path.as_str(), Some(*blob))),
                )?;
                index.map(|index| removed[index].clone())
            }
        };
        found
            .map(|(path, blob)| {
                Ok(Earlier { commit: parent, draft: Draft::new(&path, Arc::new(history.text(blob)?)), is_donor: false })
            })
            .transpose()
    }

    /// Other files from which the same commit, or the work tree, took away one of these citations.
    fn donors(
        &self,
        moment: Moment,
        parent: &'static Commit,
        draft: &Draft,
        threads: &[Thread],
    ) -> Result<Vec<Earlier>, Missing> {
        let history = self.history()?;
        // A changelog only grows, and it is the largest and most often changed document.
        let is_kin = |path: &str| {
            path != draft.path
                && paths::extension(path) == paths::extension(&draft.path)
                && paths::stem(path) != "CHANGELOG"
        };
        let edited: Vec<(String, ObjectId)> = match moment {
            Moment::Commit(commit) => {
                let changes: Vec<_> =
                    history.changes(Step { commit, parent: 0 })?.iter().filter(|change| is_kin(&change.path)).collect();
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
                files.filter(|(path, blob)| is_kin(path) && !self.snapshot.holds(path, *blob)).collect()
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
                .filter(|token| memchr::memmem::find(old.as_str().as_bytes(), token.as_bytes()).is_some())
                .collect();
            if !held.is_empty() {
                let new = self.version(moment, &path)?;
                if held.iter().any(|token| new.as_ref().is_none_or(|new| !new.text.as_str().contains(**token))) {
                    donors.push(Earlier { commit: parent, draft: Draft::new(&path, old), is_donor: true });
                }
            }
        }
        Ok(donors)
    }
}
