//! Finds the document from which a new citation was copied. Whoever copies `client.py:80` from a
//! review into a plan means what the review meant, however the file has changed in between.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::doc_version::{DocVersion, MAX_GENERATIONS, Trace, offset_of};
use super::{Visit, pairing, visit_to};
use crate::repo::{Commit, Missing, paths};
use crate::spec::Citation;
use crate::text::Lines;
use crate::track::content::contains;
use crate::track::reader::VersionReader;

/// How many of the documents that share a citation are searched for its original.
const MAX_DOCS_SEARCHED: usize = 4;

/// A file's base name and some of its lines, which is all that a copy must keep.
pub type CitedLines = (String, Lines);

/// Today's documents, by what they cite. This spares searching those that have not changed since
/// a copy was made.
#[derive(Default)]
pub struct DocsByCitation {
    docs: FxHashMap<CitedLines, Vec<String>>,
}

impl DocsByCitation {
    pub fn add(&mut self, doc: &str, citations: &[Citation]) {
        for citation in citations {
            let docs = self.docs.entry(cited_lines(citation)).or_default();
            let is_listed = docs.last().is_some_and(|last| last == doc);
            if !is_listed && docs.len() <= MAX_DOCS_SEARCHED {
                docs.push(doc.to_owned());
            }
        }
    }

    pub fn citing(&self, cited: &CitedLines) -> &[String] {
        self.docs.get(cited).map_or(&[], Vec::as_slice)
    }
}

fn cited_lines(citation: &Citation) -> CitedLines {
    (paths::name(&citation.file.path).to_owned(), citation.lines)
}

/// The originals that `parent` has for the `new` citations of `doc`. Each gets the first by path.
pub fn originals<'a>(
    reader: &VersionReader,
    parent: &'a Commit,
    doc: &DocVersion,
    new: &[Trace],
) -> Result<Vec<Visit<'a>>, Missing> {
    let mut copies = Vec::new();
    for &trace in new {
        if trace.generation < MAX_GENERATIONS
            && let Some(citation) = doc.citation_at(trace.offset)
        {
            copies.push((trace, citation));
        }
    }
    if copies.is_empty() {
        return Ok(Vec::new());
    }

    let mut shared_with: BTreeMap<&str, Vec<(Trace, &Citation)>> = BTreeMap::new();
    for &(trace, copy) in &copies {
        for other in reader.docs_citing(&cited_lines(copy)) {
            shared_with.entry(other).or_default().push((trace, copy));
        }
    }
    // An original that has since been repaired or deleted is only in the text of that time.
    let outdated = reader.outdated_docs(parent)?;
    let spellings: Vec<&str> = copies.iter().map(|(_, it)| spelling(doc, it)).collect();
    for (path, blob) in outdated.iter().filter(|(path, _)| ***path != *doc.path) {
        let Ok(old) = reader.blob(*blob) else {
            continue;
        };
        for (&(trace, copy), spelling) in copies.iter().zip(&spellings) {
            if contains(old.text.as_str(), spelling)
                && !(reader.docs_citing(&cited_lines(copy)).iter()).any(|it| **it == **path)
            {
                shared_with.entry(path).or_default().push((trace, copy));
            }
        }
    }
    shared_with.remove(doc.path.as_str());

    let mut found = Vec::new();
    let mut has_original = FxHashSet::default();
    for (path, mut shared) in shared_with {
        shared.retain(|(trace, _)| !has_original.contains(&trace.id));
        if shared.is_empty() {
            continue;
        }
        let Some(blob) = reader.history()?.file(parent, path)? else {
            continue;
        };
        let other = reader.doc_version(path, blob)?;
        let traces = copied_from(other.citations(), doc.citations(), &shared);
        has_original.extend(traces.iter().map(|trace| trace.id));
        found.push(visit_to(parent, other, traces));
    }
    Ok(found)
}

/// The citation as it is written, without the folders that a copy may have added.
fn spelling<'d>(doc: &'d DocVersion, citation: &Citation) -> &'d str {
    let written = &doc.text().as_str()[citation.span.clone()];
    let name = written.rfind(paths::name(&citation.file.path));
    &written[name.unwrap_or(0)..]
}

/// For each of `new` that is a copy of one of `older`, a trace of that original. `all` are the
/// citations of their document, so that the answer does not depend on which are traced together.
fn copied_from(older: &[Citation], all: &[Citation], new: &[(Trace, &Citation)]) -> Vec<Trace> {
    let original_of = |copy: &Citation| {
        let mut same_lines = older.iter().filter(|other| other.lines == copy.lines);
        same_lines.find(|other| is_same_file(other, copy))
    };
    let mut traces = Vec::new();
    for &(trace, copy) in new {
        let Some(original) = original_of(copy) else {
            continue;
        };
        let place = all.partition_point(|other| offset_of(other) < trace.offset);
        let mut beside = all[place.saturating_sub(1)..all.len().min(place + 2)].iter();
        let is_copied_with_another =
            beside.any(|other| other.lines != copy.lines && original_of(other).is_some());
        if is_copied_with_another || is_no_coincidence(copy, original) {
            traces.push(trace.predecessor(original));
        }
    }
    traces
}

/// Whether one path is the other, perhaps shortened.
fn is_same_file(one: &Citation, other: &Citation) -> bool {
    let one = std::path::Path::new(&one.file.path);
    let other = std::path::Path::new(&other.file.path);
    one.ends_with(other) || other.ends_with(one)
}

/// Two authors may well cite the same single line, or the top of a file, by chance. They seldom hit
/// on both ends of a range, or on the same words.
fn is_no_coincidence(copy: &Citation, original: &Citation) -> bool {
    let is_inner_range = copy.lines.count() > 1 && copy.lines.start > 1;
    is_inner_range || pairing::similarity(&copy.context, &original.context) >= pairing::SAME_CLAIM
}

#[cfg(test)]
mod tests {
    use super::super::doc_version::traces_of;
    use super::*;

    /// How many of the citations in `new` are taken for copies of those in `old`.
    fn copies(old: &str, new: &str) -> usize {
        let citations = crate::spec::citations(new);
        let traces = traces_of(&Vec::from_iter(&citations));
        let traced: Vec<_> = traces.into_iter().zip(&citations).collect();
        copied_from(&crate::spec::citations(old), &citations, &traced).len()
    }

    #[test]
    fn a_shared_range_a_shared_sentence_or_several_shared_lines_make_a_copy() {
        assert_eq!(copies("Slow: src/a.py:8-12.", "Speed up a.py:8-12."), 1);
        assert_eq!(copies("It leaks at a.py:8.", "Why it leaks at a.py:8."), 1);
        assert_eq!(
            copies("Slow: a.py:8, a.py:20.", "Fix a.py:8 and a.py:20."),
            2
        );
    }

    #[test]
    fn one_shared_line_or_the_top_of_a_file_may_be_chance() {
        assert_eq!(
            copies("It leaks at a.py:8.", "Logging begins on a.py:8."),
            0
        );
        assert_eq!(copies("Imports: a.py:1-20.", "Read a.py:1-20 first."), 0);
        assert_eq!(copies("Slow: web/a.py:8-12.", "Slow: api/a.py:8-12."), 0);
    }
}
