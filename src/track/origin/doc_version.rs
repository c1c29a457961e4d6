//! Finds the citations of one version of a document in an earlier text. It reads no history.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::pairing::{self, is_same_token};
use crate::config::Scope;
use crate::spec::Citation;
use crate::text::{Text, line_end, line_start};
use crate::track::content::{Version, only};
use crate::track::follow::mapping::{Hunk, hunks};

/// How many predecessors of a citation are traced. With two, a repair is still recognised as one
/// when the number that it replaced was itself a doubtful repair.
pub const MAX_GENERATIONS: usize = 2;
/// A text search reads both versions, so with more citations than this one parse is quicker.
const MAX_TEXT_SEARCHES: usize = 50;
/// A sentence has moved from another document only if its words are more similar than this.
const MOVED_SENTENCE: f32 = 0.9;
/// A line counts as part of an edit when it is this many lines from it, or fewer.
const NEAR_LINES: usize = 2;

/// One version of a document, parsed only if it must be.
#[derive(Clone)]
pub struct DocVersion {
    pub path: String,
    pub version: Arc<Version>,
    citations: OnceCell<Arc<[Citation]>>,
}

/// A citation that is being traced back through history.
#[derive(Clone, Copy)]
pub struct Trace {
    /// Which of today's citations this is for.
    pub id: usize,
    /// 0 for that citation itself, 1 for the one that it replaced, and so on.
    pub generation: usize,
    /// The byte offset of its first number in the version at hand.
    pub offset: usize,
}

impl Trace {
    /// The trace of the citation that this one replaced or copied.
    pub fn predecessor(self, citation: &Citation) -> Self {
        Self {
            id: self.id,
            generation: self.generation + 1,
            offset: offset_of(citation),
        }
    }
}

/// A trace of each citation, known by its place among them.
pub fn traces_of(citations: &[&Citation]) -> Vec<Trace> {
    let trace = |(id, citation): (usize, &&Citation)| Trace {
        id,
        generation: 0,
        offset: offset_of(citation),
    };
    citations.iter().enumerate().map(trace).collect()
}

/// What an earlier text is to the document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DocRelation {
    SameDocument,
    /// A citation can have come from here only if its whole sentence did.
    OtherDocument,
}

pub fn citations_in(path: &str, text: &str) -> Vec<Citation> {
    if Scope::is_markdown(path) || Scope::is_plain_text(path) {
        crate::spec::citations(text)
    } else {
        crate::code::citations(path, text)
    }
}

/// The byte offset of a citation's first number. The items of `a.py:3,9` differ in that.
pub fn offset_of(citation: &Citation) -> usize {
    match citation.numbers.first() {
        Some(numbers) => numbers.start.start,
        None => citation.span.start,
    }
}

impl DocVersion {
    /// `citations` are those of the version, if they are known already.
    pub fn new(path: &str, version: Arc<Version>, citations: Option<Arc<[Citation]>>) -> Self {
        Self {
            path: path.to_owned(),
            version,
            citations: citations.map(OnceCell::from).unwrap_or_default(),
        }
    }

    pub fn text(&self) -> &Text {
        &self.version.text
    }

    pub fn citations(&self) -> &[Citation] {
        let parse = || citations_in(&self.path, self.text().as_str()).into();
        self.citations
            .get_or_init(|| self.version.citations.get(self.path.clone(), parse))
    }

    pub fn citation_at(&self, offset: usize) -> Option<&Citation> {
        Some(&self.citations()[self.index_at(offset)?])
    }

    /// The text of each traced citation, exactly as it is written here.
    pub fn written_forms(&self, traces: &[Trace]) -> Vec<&str> {
        traces
            .iter()
            .filter_map(|trace| self.citation_at(trace.offset))
            .map(|citation| &self.text().as_str()[citation.span.clone()])
            .collect()
    }

    fn index_at(&self, offset: usize) -> Option<usize> {
        let citations = self.citations();
        // They are nearly always in the order of their offsets.
        if let Ok(index) = citations.binary_search_by_key(&offset, offset_of) {
            return Some(index);
        }
        citations.iter().position(|each| offset_of(each) == offset)
    }

    fn line_index_of(&self, citation: &Citation) -> usize {
        self.text().line_of(citation.span.start) as usize - 1
    }
}

pub struct DocComparison<'d> {
    old: &'d DocVersion,
    new: &'d DocVersion,
    relation: DocRelation,
    is_worth_searching: bool,
    /// How many bytes the texts share at their start, and then at their end.
    common_prefix: usize,
    common_suffix: usize,
    /// For each new citation, the index of the old one that it is paired with.
    partners: OnceCell<Vec<Option<usize>>>,
    line_edits: OnceCell<Vec<Hunk>>,
}

impl<'d> DocComparison<'d> {
    /// `count` is how many citations will be looked for.
    pub fn new(
        old: &'d DocVersion,
        new: &'d DocVersion,
        relation: DocRelation,
        count: usize,
    ) -> Self {
        let mut common_prefix = 0;
        let mut common_suffix = 0;
        if relation == DocRelation::SameDocument {
            let old = old.text().as_str().as_bytes();
            let new = new.text().as_str().as_bytes();
            common_prefix = prefix_length(old, new);
            common_suffix = suffix_length(&old[common_prefix..], &new[common_prefix..]);
        }
        Self {
            old,
            new,
            relation,
            is_worth_searching: relation == DocRelation::SameDocument && count <= MAX_TEXT_SEARCHES,
            common_prefix,
            common_suffix,
            partners: OnceCell::new(),
            line_edits: OnceCell::new(),
        }
    }

    /// What the old text has for a citation of the new one. It is of the next generation if it is
    /// the same sentence with other numbers, another path or another name.
    pub fn find(&self, trace: Trace) -> Option<Trace> {
        if let Some(offset) = self.find_in_unchanged_text(trace.offset) {
            return Some(Trace { offset, ..trace });
        }
        let index = self.new.index_at(trace.offset)?;
        let partners = self
            .partners
            .get_or_init(|| pairing::pair(self.old.citations(), self.new.citations()));
        let old = &self.old.citations()[partners[index]?];
        self.compare(old, &self.new.citations()[index], trace)
    }

    /// The old offset, if the text around it is unchanged. This spares parsing either version.
    fn find_in_unchanged_text(&self, offset: usize) -> Option<usize> {
        let old = self.old.text().as_str();
        let new = self.new.text().as_str();
        let is_identical = self.common_prefix == new.len() && self.common_prefix == old.len();
        if is_identical || line_end(new, offset) < self.common_prefix {
            return Some(offset);
        }
        if line_start(new, offset) > new.len() - self.common_suffix {
            return Some(offset + old.len() - new.len());
        }
        if !self.is_worth_searching {
            return None;
        }
        find_by_adjacent_lines(old, new, offset)
    }

    /// Decides what two paired citations are to each other.
    fn compare(&self, old: &Citation, new: &Citation, trace: Trace) -> Option<Trace> {
        let offset = offset_of(old);
        let same = is_same_token(old, new).then_some(Trace { offset, ..trace });
        let similarity = pairing::similarity(&old.context, &new.context);
        if self.relation == DocRelation::OtherDocument {
            return same.filter(|_| similarity > MOVED_SENTENCE);
        }
        if similarity < pairing::UNRELATED && !self.was_edited_in_place(old, new) {
            return None;
        }
        // The same numbers beside a new name may be a new claim or a corrected one. Only the code
        // can tell, so both are traced.
        let is_replaced = same.is_none() || has_new_subject(old, new);
        if is_replaced && trace.generation < MAX_GENERATIONS {
            return Some(trace.predecessor(old));
        }
        same
    }

    /// It was not, if the old citation's line was deleted and the new one's was added elsewhere.
    fn was_edited_in_place(&self, old: &Citation, new: &Citation) -> bool {
        let edits = self.line_edits.get_or_init(|| {
            let old_lines: Vec<&str> = self.old.text().as_str().lines().collect();
            let new_lines: Vec<&str> = self.new.text().as_str().lines().collect();
            hunks(&old_lines, &new_lines)
        });
        let old_line = self.old.line_index_of(old);
        let new_line = self.new.line_index_of(new);
        let was_removed = edits.iter().any(|(removed, _)| removed.contains(&old_line));
        !was_removed
            || edits
                .iter()
                .any(|(removed, added)| is_near(removed, old_line) && is_near(added, new_line))
    }
}

fn is_near(lines: &Range<usize>, line: usize) -> bool {
    lines.start <= line + NEAR_LINES && line < lines.end + NEAR_LINES
}

fn has_new_subject(old: &Citation, new: &Citation) -> bool {
    let Some(subject) = pairing::subject(new) else {
        return false;
    };
    pairing::subject(old) != Some(subject) && !old.hints.contains(subject)
}

/// The old offset, if its line, with the one above and the one below, occurs once in each text.
fn find_by_adjacent_lines(old: &str, new: &str, offset: usize) -> Option<usize> {
    let start = line_start(new, line_start(new, offset).saturating_sub(1));
    let end = line_end(new, (line_end(new, offset) + 1).min(new.len()));
    let passage = &new[start..end];
    only(memchr::memmem::find_iter(new.as_bytes(), passage))?;
    let old_start = only(memchr::memmem::find_iter(old.as_bytes(), passage))?;
    let rest = &old[old_start + passage.len()..];
    if !rest.is_empty() && !rest.starts_with('\n') {
        return None;
    }
    Some(old_start + offset - start)
}

/// Comparing this many bytes at a time is much quicker than comparing them one by one.
const CHUNK_BYTES: usize = 64;

fn prefix_length(old: &[u8], new: &[u8]) -> usize {
    let chunks = count_equal(old.chunks_exact(CHUNK_BYTES), new.chunks_exact(CHUNK_BYTES));
    let length = chunks * CHUNK_BYTES;
    length + count_equal(old[length..].iter(), new[length..].iter())
}

fn suffix_length(old: &[u8], new: &[u8]) -> usize {
    let chunks = count_equal(
        old.rchunks_exact(CHUNK_BYTES),
        new.rchunks_exact(CHUNK_BYTES),
    );
    let length = chunks * CHUNK_BYTES;
    let old_rest = old[..old.len() - length].iter().rev();
    let new_rest = new[..new.len() - length].iter().rev();
    length + count_equal(old_rest, new_rest)
}

/// How many items two sequences share before they first differ.
fn count_equal<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}
