//! Judges a document's citations by history, each alone and then in the light of those written with it.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dating::Origin;
use super::fingerprint::digest;
use super::resolve::leads_to;
use super::{Doubt, Evidence, Moment, Tracked, Tracker, Verdict};
use crate::repo::{Missing, ObjectId};
use crate::spec::Citation;
use crate::text::{Lines, Text};

/// The commit that brought a citation, and the file that it cites.
type Occasion = (Option<ObjectId>, String);

struct Judged<'c> {
    citation: &'c Citation,
    origin: Result<Origin, Missing>,
    tracked: Option<Tracked>,
}

impl Judged<'_> {
    fn occasion(&self) -> Option<Occasion> {
        Some((self.origin.as_ref().ok()?.commit, self.tracked.as_ref()?.source.as_ref()?.place.path.clone()))
    }

    fn rests_on(&self, evidence: Evidence) -> Option<&Tracked> {
        self.tracked.as_ref().filter(|tracked| tracked.evidence == Some(evidence))
    }

    /// The commit before its own that its name points to.
    fn older_version(&self) -> Option<ObjectId> {
        let seen = self.rests_on(Evidence::Name).filter(|tracked| tracked.doubt.is_none())?.source.as_ref()?.commit;
        seen.filter(|_| self.origin.as_ref().is_ok_and(|origin| origin.commit != seen))
    }

    /// Whether it is a continuation that turned out not to be of the file last named.
    fn has_strayed(&self, doc: &str) -> bool {
        let Some(tracked) = self.tracked.as_ref().filter(|_| self.citation.is_continuation) else { return false };
        let is_elsewhere = tracked
            .source
            .as_ref()
            .zip(self.origin.as_ref().ok())
            .is_some_and(|(source, origin)| !leads_to(&origin.citation.file, doc, &source.place.path));
        is_elsewhere
            || tracked.verdict == Verdict::Ambiguous
            || matches!(tracked.doubt, Some(Doubt::UncertainFile | Doubt::PastTheEnd { .. }))
    }
}

impl Tracker<'_> {
    /// For each commit and cited file, the earlier commit that more names point to than speak against.
    fn older_versions(&self, all: &[Judged]) -> FxHashMap<Occasion, ObjectId> {
        let mut votes: FxHashMap<Occasion, (ObjectId, i32)> = FxHashMap::default();
        for (seen, occasion) in
            all.iter().filter_map(|each| each.older_version().and_then(|seen| Some((seen, each.occasion()?))))
        {
            votes.entry(occasion).or_insert((seen, 0)).1 += 1;
        }
        let speaks_against = |each: &Judged, seen: ObjectId| {
            let source = each.rests_on(Evidence::Name).filter(|_| each.older_version().is_none())?.source.as_ref()?;
            let version =
                self.version(Moment::Commit(self.history().ok()?.commit(seen).ok()?), &source.place.path).ok()??;
            Some(version.keys().get(source.place.lines.indices()).is_none_or(|keys| digest(keys) != source.digest))
        };
        for each in all {
            if let Some((seen, count)) = each.occasion().and_then(|occasion| votes.get_mut(&occasion)) {
                *count -= i32::from(speaks_against(each, *seen).unwrap_or(false));
            }
        }
        votes.into_iter().filter(|(_, (_, count))| *count > 0).map(|(occasion, (seen, _))| (occasion, seen)).collect()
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
        let judge = |citation, origin: &Result<Origin, Missing>, neighbours_saw: Option<ObjectId>| {
            let attempt = || {
                let seen = neighbours_saw.map(|id| self.history()?.commit(id)).transpose()?;
                self.judge(origin.as_ref().map_err(|missing| *missing)?, doc, text, citation, seen)
            };
            attempt().unwrap_or_else(|Missing| Some(Tracked::bare(Verdict::Unknown)))
        };
        let alone = |(&index, origin)| Judged {
            citation: &citations[index],
            tracked: judge(&citations[index], &origin, None),
            origin,
        };
        let mut all: Vec<Judged> =
            indices.par_iter().zip(self.date(doc, text, citations, indices)).map(alone).collect();

        let older = self.older_versions(&all);
        for each in all.iter_mut().filter(|each| !older.is_empty() && each.rests_on(Evidence::Commit).is_some()) {
            if let Some(&seen) = each.occasion().and_then(|occasion| older.get(&occasion)) {
                each.tracked = judge(each.citation, &each.origin, Some(seen));
            }
        }

        let strayed_from: FxHashSet<_> =
            all.iter().filter(|each| each.has_strayed(doc)).map(|each| &each.citation.file.span).collect();
        // A range that the document also cites in another file is more likely that one again.
        let mut files_by_range: FxHashMap<Lines, FxHashSet<String>> = FxHashMap::default();
        for each in all.iter().filter(|each| each.citation.lines.count() > 1) {
            files_by_range.entry(each.citation.lines).or_default().extend(each.occasion().map(|(_, path)| path));
        }
        let verdict = |each: &Judged| {
            let is_unsupported = each.citation.is_continuation && each.rests_on(Evidence::Commit).is_some();
            let follows_a_stray = !each.citation.rivals.is_empty()
                && !each.has_strayed(doc)
                && strayed_from.contains(&each.citation.file.span);
            let has_a_twin = files_by_range.get(&each.citation.lines).is_some_and(|files| files.len() > 1);
            let is_in_doubt = is_unsupported && (follows_a_stray || has_a_twin);
            each.tracked
                .clone()
                .map(|tracked| if is_in_doubt { tracked.doubted_if_stale(Doubt::UncertainFile) } else { tracked })
        };
        all.iter().map(verdict).collect()
    }
}
