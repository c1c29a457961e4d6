//! Finds the citations of one version of a document in the version before. It reads no history.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::mapping::{Hunk, hunks};
use super::pairing::{self, is_same_token};
use super::version::only;
use crate::config::Scope;
use crate::repo::Commit;
use crate::spec::Citation;
use crate::text::{Text, line_end, line_start};

/// How many renumberings are followed. With two, the repair of a doubtful repair is recognised as one.
const GENERATIONS: usize = 2;

/// One version of a document, parsed only if it must be.
pub struct Draft {
    pub path: String,
    pub text: Arc<Text>,
    pub citations: OnceCell<Vec<Citation>>,
}

/// A citation being followed.
#[derive(Clone, Copy)]
pub struct Thread {
    pub slot: usize,
    /// 0 for the citation itself, 1 for the one that it renumbered, and so on.
    pub generation: usize,
    /// Where its first number is in the draft at hand.
    pub offset: usize,
}

/// An earlier draft in which a citation may already have stood.
pub struct Earlier<'a> {
    pub commit: &'a Commit,
    pub draft: Rc<Draft>,
    /// Whether it is another document, from which only text that moved whole can have come.
    pub is_donor: bool,
}

pub fn citations_in(path: &str, text: &str) -> Vec<Citation> {
    if Scope::is_markdown(path) {
        crate::spec::citations(text)
    } else {
        crate::code::citations(path, text)
    }
}

pub fn offset_of(citation: &Citation) -> usize {
    citation
        .numbers
        .first()
        .map_or(citation.span.start, |numbers| numbers.start.start)
}

impl Draft {
    pub fn new(path: &str, text: Arc<Text>) -> Rc<Self> {
        Rc::new(Self {
            path: path.to_owned(),
            text,
            citations: OnceCell::new(),
        })
    }

    pub fn citations(&self) -> &[Citation] {
        self.citations
            .get_or_init(|| citations_in(&self.path, self.text.as_str()))
    }

    pub fn index_at(&self, offset: usize) -> Option<usize> {
        let citations = self.citations();
        citations
            .binary_search_by_key(&offset, offset_of)
            .ok()
            .or_else(|| {
                citations
                    .iter()
                    .position(|citation| offset_of(citation) == offset)
            })
    }
}

/// How many bytes two texts share at their start, and then at their end.
fn common_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    const CHUNK: usize = 64;
    let head = old
        .chunks_exact(CHUNK)
        .zip(new.chunks_exact(CHUNK))
        .take_while(|(a, b)| a == b)
        .count()
        * CHUNK;
    let head = head
        + old[head..]
            .iter()
            .zip(&new[head..])
            .take_while(|(a, b)| a == b)
            .count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old
        .rchunks_exact(CHUNK)
        .zip(new.rchunks_exact(CHUNK))
        .take_while(|(a, b)| a == b)
        .count()
        * CHUNK;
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
        .filter(|&at| {
            old[at + passage.len()..]
                .chars()
                .next()
                .is_none_or(|next| next == '\n')
        })
        .map(|at| at + offset - start)
}

/// Whether one citation's line was replaced by the other's, and not deleted while that was added elsewhere.
fn is_in_its_place(hunks: &[Hunk], from: usize, to: usize) -> bool {
    let is_near =
        |lines: &Range<usize>, line: usize| lines.start <= line + 2 && line < lines.end + 2;
    hunks
        .iter()
        .any(|(removed, added)| is_near(removed, from) && is_near(added, to))
        || !hunks.iter().any(|(removed, _)| removed.contains(&from))
}

/// Takes from `threads` those that `earlier` already has, and notes the predecessors of the rest.
pub fn carry(
    draft: &Draft,
    earlier: &Earlier,
    threads: &mut Vec<Thread>,
    renumbered: &mut Vec<Thread>,
) -> Vec<Thread> {
    let (old, new) = (earlier.draft.text.as_str(), draft.text.as_str());
    let (head, tail) = if earlier.is_donor {
        (0, 0)
    } else {
        common_ends(old.as_bytes(), new.as_bytes())
    };
    let (mut carried, partners, edits) = (Vec::new(), OnceCell::new(), OnceCell::new());
    // Each search reads both texts, so with many citations one parse is quicker.
    let is_worth_searching = !earlier.is_donor && threads.len() <= 50;
    threads.retain(|thread| {
        let offset = if line_end(new, thread.offset) < head
            || (head == new.len() && head == old.len())
        {
            Some(thread.offset)
        } else if line_start(new, thread.offset) > new.len() - tail {
            Some(thread.offset + old.len() - new.len())
        } else if is_worth_searching
            && let Some(offset) = in_the_same_passage(old, new, thread.offset)
        {
            Some(offset)
        } else {
            draft.index_at(thread.offset).and_then(|index| {
                let partners = partners
                    .get_or_init(|| pairing::pair(earlier.draft.citations(), draft.citations()));
                let (partner, own) = (
                    &earlier.draft.citations()[partners[index]?],
                    &draft.citations()[index],
                );
                let likeness = pairing::likeness(&partner.context, &own.context);
                if earlier.is_donor {
                    return (is_same_token(partner, own) && likeness > 0.9)
                        .then(|| offset_of(partner));
                }
                let edits = || {
                    edits.get_or_init(|| {
                        hunks(
                            &old.lines().collect::<Vec<_>>(),
                            &new.lines().collect::<Vec<_>>(),
                        )
                    })
                };
                let index_of = |draft: &Draft, citation: &Citation| {
                    draft.text.line_of(citation.span.start) as usize - 1
                };
                if likeness < pairing::UNRELATED
                    && !is_in_its_place(
                        edits(),
                        index_of(&earlier.draft, partner),
                        index_of(draft, own),
                    )
                {
                    return None;
                }
                // Under another name the same numbers may make a new claim, which only the code can tell.
                let is_renamed = pairing::subject(own).is_some_and(|subject| {
                    pairing::subject(partner) != Some(subject) && !partner.hints.contains(subject)
                });
                let is_same =
                    is_same_token(partner, own) && !(is_renamed && thread.generation < GENERATIONS);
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
