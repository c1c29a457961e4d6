//! Judges a document's citations by history, each alone, and then continuations in the light of their neighbours.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::anchor::is_port;
use super::dating::Origin;
use super::resolve::leads_to;
use super::{Basis, Doubt, Moment, Tracked, Tracker, Verdict};
use crate::repo::Missing;
use crate::spec::Citation;
use crate::text::{Lines, Text};

struct Judged<'c> {
    citation: &'c Citation,
    origin: Result<Origin, Missing>,
    tracked: Option<Tracked>,
}

impl Judged<'_> {
    fn file(&self) -> Option<&str> {
        Some(&self.tracked.as_ref()?.source.as_ref()?.place.path)
    }

    /// Whether it is a continuation that turned out not to be of the file last named.
    fn has_strayed(&self, doc: &str) -> bool {
        let Some(tracked) = self
            .tracked
            .as_ref()
            .filter(|_| self.citation.is_continuation)
        else {
            return false;
        };
        let is_elsewhere = tracked
            .source
            .as_ref()
            .zip(self.origin.as_ref().ok())
            .is_some_and(|(source, origin)| {
                !leads_to(&origin.citation.file, doc, &source.place.path)
            });
        is_elsewhere
            || tracked.verdict == Verdict::Ambiguous
            || matches!(
                tracked.doubt,
                Some(Doubt::UncertainFile | Doubt::PastTheEnd { .. })
            )
    }
}

impl<'a> Tracker<'a> {
    /// Today's files can still show that a number is a port.
    fn without_history(&self, doc: &str, citation: &Citation) -> Option<Tracked> {
        let files = self
            .candidates(Moment::Now, doc, &citation.file)
            .unwrap_or_default();
        let is_a_port = !files.is_empty()
            && files.iter().all(|path| {
                self.current(path)
                    .is_some_and(|file| is_port(citation, &file))
            });
        (!is_a_port).then(|| Tracked::bare(Verdict::Unknown))
    }

    /// The verdict on each citation at `indices`; `None` for one that proves to be no citation.
    pub(super) fn by_history(
        &self,
        doc: &str,
        text: &Arc<Text>,
        citations: &[Citation],
        indices: &[usize],
    ) -> Vec<Option<Tracked>> {
        if indices.is_empty() {
            return Vec::new();
        }
        let alone = |(&index, origin): (&usize, Result<Origin, Missing>)| {
            let citation = &citations[index];
            let judged = origin
                .as_ref()
                .map_err(|missing| *missing)
                .and_then(|origin| self.judge(origin, doc, text, citation));
            Judged {
                citation,
                tracked: judged.unwrap_or_else(|Missing| self.without_history(doc, citation)),
                origin,
            }
        };
        let all: Vec<Judged> = indices
            .par_iter()
            .zip(self.date(doc, text, citations, indices))
            .map(alone)
            .collect();

        let strayed_from: FxHashSet<_> = all
            .iter()
            .filter(|each| each.has_strayed(doc))
            .map(|each| &each.citation.file.span)
            .collect();
        // A range that the document also cites in another file is more likely that one again.
        let mut files_by_range: FxHashMap<Lines, FxHashSet<&str>> = FxHashMap::default();
        for each in all.iter().filter(|each| each.citation.lines.count() > 1) {
            files_by_range
                .entry(each.citation.lines)
                .or_default()
                .extend(each.file());
        }
        let verdict = |each: &Judged| {
            let is_unsupported = each.citation.is_continuation
                && each
                    .tracked
                    .as_ref()
                    .is_some_and(|tracked| tracked.evidence == Some(Basis::Commit));
            let follows_a_stray = !each.citation.rivals.is_empty()
                && !each.has_strayed(doc)
                && strayed_from.contains(&each.citation.file.span);
            let has_a_twin = files_by_range
                .get(&each.citation.lines)
                .is_some_and(|files| files.len() > 1);
            let is_in_doubt = is_unsupported && (follows_a_stray || has_a_twin);
            each.tracked.clone().map(|tracked| {
                if is_in_doubt {
                    tracked.doubted_if_stale(Doubt::UncertainFile)
                } else {
                    tracked
                }
            })
        };
        all.iter().map(verdict).collect()
    }
}
