//! Judges a document's citations from history: each one alone, and then the continuations together.
//!
//! The verdicts are reused for as long as everything that they depend on is unchanged. An entry may
//! come from another run, or from another snapshot in this process. So each use checks it against
//! the snapshot at hand, and never against the disk, which lacks unsaved edits.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::file;
use super::origin::{self, Origin};
use super::reader::{Dependency, Moment, VersionReader};
use super::version::evidence::Reason;
use super::version::sentence::Answer;
use super::version::weigh::Shared;
use super::version::{Judge, is_port};
use super::{Basis, Doubt, Tracked, Verdict};
use crate::repo::{Commit, History, Missing, ObjectId, digest_of};
use crate::spec::Citation;
use crate::text::{Lines, Text};

/// A citation with the verdict that it has on its own.
struct Judged<'c> {
    citation: &'c Citation,
    origin: Result<Origin, Missing>,
    tracked: Option<Tracked>,
}

#[derive(Serialize, Deserialize)]
struct CachedVerdicts {
    tip: ObjectId,
    /// This is no part of the key, so that an edit to the document replaces its entry. Otherwise
    /// each key press in an editor would add one.
    text_digest: u128,
    /// Each with a digest of its state at the time.
    dependencies: Vec<(Dependency, u128)>,
    verdicts: Vec<Option<Tracked>>,
}

/// The verdict on each citation at `indices`; `None` for one that proves to be no citation.
pub fn judge(
    reader: &VersionReader,
    doc: &str,
    text: &Arc<Text>,
    citations: &[Citation],
    indices: &[usize],
) -> Vec<Option<Tracked>> {
    if indices.is_empty() {
        return Vec::new();
    }
    let snapshot = reader.snapshot;
    let cache = &snapshot.repo.cache;
    let judge_with = |reader: &VersionReader| {
        let origins = origin::find_all(reader, doc, text, citations, indices);
        judge_from(reader, doc, text, citations, indices, origins)
    };
    let (history, tip) = match (snapshot.history(), snapshot.tip()) {
        // In a shallow clone or during a merge, history can change while the tip stays the same.
        (Some(history), Some(tip)) if cache.is_kept() && history.is_at_rest() => (history, tip),
        _ => return judge_with(reader),
    };

    let committed_doc = snapshot.committed(doc).ok().flatten();
    let key = (doc, committed_doc, indices, snapshot.is_work_tree);
    let text_digest = digest_of(&text.as_str());
    if let Some(cached) = cache.find::<CachedVerdicts>(key)
        && cached.text_digest == text_digest
        && cached.still_hold(reader, history, tip)
    {
        tracing::debug!(doc, "reused its verdicts; --no-cache shows their reasons");
        return cached.verdicts;
    }

    let recorder = reader.with_empty_record();
    recorder.depend_on(Dependency::File(doc.to_owned()));
    let verdicts = judge_with(&recorder);
    let with_state = |it| state_of(reader, &it).map(|state| (it, state));
    // An object that a partial clone lacks today may be fetched tomorrow.
    if let Some(dependencies) = recorder.into_dependencies().map(with_state).collect()
        && !history.git.has_missed_an_object()
    {
        let entry = CachedVerdicts {
            tip: tip.id,
            text_digest,
            dependencies,
            verdicts: verdicts.clone(),
        };
        cache.keep(key, &entry);
    }
    verdicts
}

impl CachedVerdicts {
    /// Whether all that was read is the same, and no commit since the entry's has touched it.
    fn still_hold(&self, reader: &VersionReader, history: &History, tip: &Commit) -> bool {
        let Some(touched) = history.touched_since(tip, self.tip) else {
            return false;
        };
        self.dependencies.iter().all(|(dependency, state)| {
            let is_touched = matches!(dependency, Dependency::File(it) if touched.contains(it));
            !is_touched && state_of(reader, dependency) == Some(*state)
        })
    }
}

/// A digest of a dependency as it is now, or `None` if it cannot be compared later.
fn state_of(reader: &VersionReader, dependency: &Dependency) -> Option<u128> {
    let files = &reader.snapshot.files;
    match dependency {
        Dependency::File(path) => {
            let is_there = || u128::from(files.contains(path));
            Some(reader.snapshot.text_id(path).unwrap_or_else(is_there))
        }
        Dependency::FilesNamed(name) => Some(digest_of(&files.named(name).collect::<Vec<_>>())),
        Dependency::DocsCiting(cited) => Some(digest_of(&reader.docs_citing(cited))),
        Dependency::Reflog(id) => {
            let commit = reader.history().ok()?.commit(*id).ok()?;
            let forms = reader.earlier_forms(commit);
            let ids: Vec<ObjectId> = forms.iter().map(|form| form.id).collect();
            Some(digest_of(&ids))
        }
        Dependency::AllFiles => None,
    }
}

/// As [`judge`], given the origin of each citation at `indices`.
pub fn judge_from(
    reader: &VersionReader,
    doc: &str,
    text: &Text,
    citations: &[Citation],
    indices: &[usize],
    origins: Vec<Result<Origin, Missing>>,
) -> Vec<Option<Tracked>> {
    let judge = Judge {
        reader,
        doc,
        text,
        shared: Shared::default(),
    };
    let judge_alone = |(&index, origin): (&usize, Result<Origin, Missing>)| {
        let citation = &citations[index];
        let _span = super::span(doc, text, citation).entered();
        let tracked = match &origin {
            Ok(origin) => judge.judge(origin, citation),
            Err(Missing) => Err(Missing),
        };
        Judged {
            citation,
            origin,
            tracked: tracked.unwrap_or_else(|Missing| without_history(reader, doc, citation)),
        }
    };
    let mut all: Vec<Judged> = indices.par_iter().zip(origins).map(judge_alone).collect();
    doubt_among_wrong_numbers(&mut all);

    let warnings = FileWarnings::collect(doc, &all);
    let mut verdicts = Vec::new();
    for mut judged in all {
        if warnings.apply_to(doc, &judged) {
            judged.tracked = judged
                .tracked
                .map(|it| it.doubted_if_stale(Doubt::UncertainFile));
        }
        verdicts.push(judged.tracked);
    }
    verdicts
}

/// How the sentences answered for the citations of one file that were written in one commit.
#[derive(Default)]
struct Tally {
    confirmed: usize,
    contradicted: usize,
}

impl Tally {
    /// One miss may be a slip of the author, or a name that was quoted for another reason.
    fn is_unreliable(&self) -> bool {
        self.contradicted >= 2 && 2 * self.contradicted >= self.confirmed
    }
}

/// Such citations were read off one text. If many of them missed what they quote, that text is not
/// in history, and the numbers that nothing speaks for are no better.
fn doubt_among_wrong_numbers(all: &mut [Judged]) {
    let mut tallies: FxHashMap<_, Tally> = FxHashMap::default();
    for judged in all.iter() {
        let (Some(batch), Some(tracked)) = (judged.batch(), &judged.tracked) else {
            continue;
        };
        let tally = tallies.entry(batch).or_default();
        match tracked.answer {
            Some(Answer::Confirms) => tally.confirmed += 1,
            Some(Answer::Contradicts(_)) => tally.contradicted += 1,
            Some(Answer::Silent) | None => {}
        }
    }
    for judged in all {
        let tally = judged.batch().and_then(|batch| tallies.get(&batch));
        if tally.is_some_and(Tally::is_unreliable)
            && let Some(tracked) = &mut judged.tracked
            && tracked.verdict == Verdict::Moved
            && tracked.answer == Some(Answer::Silent)
            && tracked.reasons.iter().all(|it| *it == Reason::Neighbours)
        {
            tracked.verdict = Verdict::Suspect;
            tracked.doubt = Some(Doubt::AmongWrongNumbers);
        }
    }
}

/// The verdict is `unknown`, unless today's files show that the number is a port.
fn without_history(reader: &VersionReader, doc: &str, citation: &Citation) -> Option<Tracked> {
    let files = file::candidates(reader, Moment::Now, doc, &citation.file).unwrap_or_default();
    let is_port_in = |path: &String| {
        let file = reader.current(path);
        file.is_some_and(|file| is_port(citation, &file))
    };
    if !files.is_empty() && files.iter().all(is_port_in) {
        return None;
    }
    Some(Tracked::bare(Verdict::Unknown))
}

impl Judged<'_> {
    /// The commit that wrote it, and the file that it cites.
    fn batch(&self) -> Option<(Option<ObjectId>, String)> {
        let path = self.tracked.as_ref()?.source_path()?;
        Some((self.origin.as_ref().ok()?.commit, path.to_owned()))
    }

    /// Whether it is a continuation that does not seem to mean the file last named.
    fn misses_last_named_file(&self, doc: &str) -> bool {
        let Some(tracked) = &self.tracked else {
            return false;
        };
        if !self.citation.is_continuation {
            return false;
        }
        if let Some(path) = tracked.source_path()
            && let Ok(origin) = &self.origin
            && !file::leads_to(&origin.citation.file, doc, path)
        {
            return true;
        }
        tracked.verdict == Verdict::Ambiguous
            || matches!(
                tracked.doubt,
                Some(Doubt::UncertainFile | Doubt::PastTheEnd { .. })
            )
    }
}

/// What a document's citations, taken together, say against the file of a continuation.
#[derive(Default)]
struct FileWarnings {
    /// Where a file is named, and a continuation after it turned out to mean another file.
    misleading_names: FxHashSet<Range<usize>>,
    /// Ranges of several lines that are cited in two files. One of the two is likely misread.
    repeated_ranges: FxHashSet<Lines>,
}

impl FileWarnings {
    fn collect(doc: &str, all: &[Judged]) -> Self {
        let mut warnings = Self::default();
        let mut first_file: FxHashMap<Lines, &str> = FxHashMap::default();
        for judged in all {
            let citation = judged.citation;
            if judged.misses_last_named_file(doc) {
                warnings.misleading_names.insert(citation.file.span.clone());
            }
            if citation.lines.count() > 1
                && let Some(path) = judged.tracked.as_ref().and_then(Tracked::source_path)
                && *first_file.entry(citation.lines).or_insert(path) != path
            {
                warnings.repeated_ranges.insert(citation.lines);
            }
        }
        warnings
    }

    /// They apply only to a continuation that has no name or other evidence of its own.
    fn apply_to(&self, doc: &str, judged: &Judged) -> bool {
        let citation = judged.citation;
        let evidence = judged.tracked.as_ref().and_then(|tracked| tracked.evidence);
        if !citation.is_continuation || evidence != Some(Basis::Commit) {
            return false;
        }
        let follows_misleading_name = !citation.rivals.is_empty()
            && self.misleading_names.contains(&citation.file.span)
            && !judged.misses_last_named_file(doc);
        follows_misleading_name || self.repeated_ranges.contains(&citation.lines)
    }
}
