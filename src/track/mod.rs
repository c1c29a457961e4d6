//! Gives each citation a verdict and a place. `docs/citations.md` explains the method.
//!
//! [`Tracker::track`] is the way in. A citation meets these questions in order.
//!
//! | Question | Where |
//! |---|---|
//! | Is it pinned? If the pin is certain, history is not asked | `lock/` |
//! | Is its verdict cached? If not, the next four are asked | `by_history.rs` |
//! | When was it written? | `origin/` |
//! | Which file did it mean? | `file/` |
//! | Which version of that file did its author see? | `version/` |
//! | Where are those lines now? | `follow/` |
//! | Which edit brings it up to date? | `repair.rs` |
//!
//! The answer is in `verdict.rs`. Every step uses `content.rs`, which is one version of a file, and
//! `reader.rs`, which hands out versions and records what was read.
//! `definitions.rs` follows a definition or a test that is cited by name, not by line.
//!
//! [`Lines`] counts from 1, as a citation does. A `Range<usize>` of lines counts from 0 and leaves
//! out its end.

mod by_history;
pub mod content;
pub mod definitions;
pub mod file;
mod filtered;
mod follow;
mod lock;
mod origin;
mod reader;
pub mod repair;
mod verdict;
pub mod version;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::repo::{ObjectId, Snapshot, paths};
use crate::spec::Citation;
use crate::text::{Lines, STDIN, Text};
use lock::by_pin::{self, PinVerdict};
use origin::dating;
use reader::{Moment, VersionReader};
use version::evidence;
use version::sentence::{Answer, Sentence};

pub use follow::mapping::hunks;
pub use lock::{LOCK_FILE, Lock, Pin, PinMoves};
pub use origin::copies::DocsByCitation;
pub use origin::doc_version::citations_in;
pub use reader::Versions;
pub use verdict::{Basis, Doubt, Place, Tracked, Verdict};

pub struct Tracker<'a> {
    reader: VersionReader<'a>,
    lock: &'a Lock,
}

impl<'a> Tracker<'a> {
    /// `versions` must not have been used with another snapshot.
    pub fn new(snapshot: &'a Snapshot, lock: &'a Lock, versions: &'a Versions) -> Self {
        Self {
            reader: VersionReader::new(snapshot, versions),
            lock,
        }
    }

    /// The verdict on each of a file's citations. It is `None` for one that is not `wanted`, and
    /// for one that proves to be no citation, such as a port.
    pub fn track(
        &self,
        doc: &str,
        text: &Arc<Text>,
        citations: &[Citation],
        wanted: impl Fn(&Citation) -> bool + Sync,
    ) -> Vec<Option<Tracked>> {
        let reader = &self.reader;
        let pins = self.lock.pins_for(doc, citations, &reader.snapshot.files);
        let mut verdicts = vec![None; citations.len()];
        let mut for_history = Vec::new();
        for index in indices_to_judge(reader, doc, citations, &wanted) {
            let Some(pin) = pins[index] else {
                for_history.push(index);
                continue;
            };
            match by_pin::judge(reader, pin, &citations[index]) {
                PinVerdict::Certain(tracked) => verdicts[index] = Some(tracked),
                PinVerdict::Unsure(tracked) => {
                    verdicts[index] = Some(tracked);
                    for_history.push(index);
                }
            }
        }

        let from_history = by_history::judge(reader, doc, text, citations, &for_history);
        for (&index, from_history) in for_history.iter().zip(from_history) {
            if let Some(pin) = pins[index]
                && !by_pin::yields_to(reader, pin, from_history.as_ref())
            {
                continue;
            }
            verdicts[index] = from_history;
        }

        for (verdict, citation) in verdicts.iter_mut().zip(citations) {
            // A loose number that its file never had is a line of something else.
            let doubt = verdict.as_ref().and_then(|tracked| tracked.doubt.as_ref());
            let is_misread =
                citation.is_pathless && matches!(doubt, Some(Doubt::PastTheEnd { .. }));
            if !wanted(citation) || is_misread {
                *verdict = None;
            } else if let Some(tracked) = verdict {
                filtered::withdraw(reader, doc, citation, tracked);
                doubt_if_it_cites_nothing(reader, tracked);
                confirm_if_unasked(reader, doc, text, citation, tracked);
                tracked.instead = line_at_stale_number(reader.snapshot, citation, tracked);
                span(doc, text, citation).in_scope(|| tracked.log());
            }
        }
        verdicts
    }

    /// As [`Self::track`], for text on standard input, which has neither pins nor history. It was
    /// written against one of `commits`, or at any time if there is none.
    pub fn track_input(
        &self,
        text: &Text,
        citations: &[Citation],
        commits: &[ObjectId],
    ) -> Vec<Option<Tracked>> {
        let reader = &self.reader;
        let indices = indices_to_judge(reader, STDIN, citations, |_| true);
        let origins = dating::origins(reader, citations, &indices, commits);
        let judged = by_history::judge_from(reader, STDIN, text, citations, &indices, origins);
        let mut verdicts = vec![None; citations.len()];
        for (index, tracked) in indices.into_iter().zip(judged) {
            let Some(mut tracked) = tracked else { continue };
            filtered::withdraw(reader, STDIN, &citations[index], &mut tracked);
            tracked.instead = line_at_stale_number(reader.snapshot, &citations[index], &tracked);
            if commits.is_empty() && tracked.evidence == Some(Basis::Commit) {
                tracked.evidence = Some(Basis::Name);
            }
            span(STDIN, text, &citations[index]).in_scope(|| tracked.log());
            verdicts[index] = Some(tracked);
        }
        verdicts
    }
}

/// Names a citation in the log.
fn span(doc: &str, text: &Text, citation: &Citation) -> tracing::Span {
    tracing::debug_span!(
        "citation",
        at = %format_args!("{doc}:{}", text.line_of(citation.span.start)),
        cites = %citation.token()
    )
}

/// The wanted citations, and those that share a file name or a range with one. They are evidence
/// for each other, so a verdict would otherwise depend on what else was asked for.
fn indices_to_judge(
    reader: &VersionReader,
    doc: &str,
    citations: &[Citation],
    wanted: impl Fn(&Citation) -> bool,
) -> Vec<usize> {
    let mut file_names: FxHashSet<&str> = FxHashSet::default();
    let mut ranges: FxHashSet<Lines> = FxHashSet::default();
    for citation in citations {
        if wanted(citation) {
            file_names.insert(paths::name(&citation.file.path));
            ranges.insert(citation.lines);
        }
    }

    let mut indices = Vec::new();
    for (index, citation) in citations.iter().enumerate() {
        let is_related = file_names.contains(paths::name(&citation.file.path))
            || ranges.contains(&citation.lines);
        if !is_related {
            continue;
        }
        // Text such as `example.com:443` is a citation only if there is such a file.
        if citation.is_doubtful() {
            let files = file::candidates(reader, Moment::Now, doc, &citation.file);
            if files.unwrap_or_default().is_empty() {
                continue;
            }
        }
        indices.push(index);
    }
    indices
}

/// Nobody means to cite a blank line or a lone bracket, so to follow one is no sure repair.
fn doubt_if_it_cites_nothing(reader: &VersionReader, tracked: &mut Tracked) {
    if tracked.verdict == Verdict::Moved
        && let Some(now) = &tracked.now
        && let Some(cited) = reader.lines_at(now)
        && evidence::shape::says_nothing(cited.version.line(cited.lines.start))
    {
        tracked.verdict = Verdict::Suspect;
        tracked.doubt = Some(Doubt::CitesNothing);
    }
}

/// A pin or an earlier repair has settled what the citation means, so its sentence can only confirm.
fn confirm_if_unasked(
    reader: &VersionReader,
    doc: &str,
    text: &Text,
    citation: &Citation,
    tracked: &mut Tracked,
) {
    if tracked.verdict == Verdict::Moved
        && tracked.answer.is_none()
        && let Some(now) = &tracked.now
        && let Some(lines) = reader.lines_at(now)
    {
        tracked.answer = Some(if Sentence::of(doc, text, citation).confirms(&lines) {
            Answer::Confirms
        } else {
            Answer::Silent
        });
    }
}

/// The line that a reader who follows a stale citation lands on today, unless it is the one that
/// the author saw.
fn line_at_stale_number(
    snapshot: &Snapshot,
    citation: &Citation,
    tracked: &Tracked,
) -> Option<String> {
    let is_in_place = tracked.now.as_ref().is_some_and(|now| {
        now.lines.start == citation.lines.start && Some(now.path.as_str()) == tracked.source_path()
    });
    if !tracked.verdict.is_stale() || is_in_place {
        return None;
    }
    let text = snapshot.text(tracked.source_path()?).ok()?;
    let line = verdict::excerpt(text.line(citation.lines.start));
    if line.is_empty() || tracked.was.as_ref() == Some(&line) {
        return None;
    }
    Some(line)
}
