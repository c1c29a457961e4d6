//! What a new pin records, and the verdict that follows from a pin with no history.

use std::ops::Range;
use std::sync::Arc;

use super::fingerprint::{Fingerprint, FingerprintMatch};
use super::{Meaning, Pin, PinnedCode};
use crate::spec::Citation;
use crate::text::Lines;
use crate::track::content::{Snippet, Version, has_at_least, only};
use crate::track::file;
use crate::track::follow::moves::is_same_language;
use crate::track::reader::{Moment, VersionReader};
use crate::track::verdict::{Source, excerpt};
use crate::track::{Basis, Doubt, Place, Tracked, Tracker, Verdict};

pub enum PinVerdict {
    Certain(Tracked),
    /// History may know better. See [`yields_to`].
    Unsure(Tracked),
}

pub fn judge(reader: &VersionReader, pin: &Pin, citation: &Citation) -> PinVerdict {
    match &pin.means {
        Meaning::External => PinVerdict::Certain(pinned(Verdict::External)),
        Meaning::Nothing => PinVerdict::Certain(pinned(Verdict::Gone)),
        Meaning::Code(code) => {
            let doc = &pin.doc;
            PinnedCitation {
                doc,
                citation,
                code,
            }
            .judge(reader)
        }
    }
}

fn pinned(verdict: Verdict) -> Tracked {
    Tracked {
        evidence: Some(Basis::Pin),
        ..Tracked::bare(verdict)
    }
}

struct PinnedCitation<'p> {
    doc: &'p str,
    citation: &'p Citation,
    code: &'p PinnedCode,
}

impl PinnedCitation<'_> {
    fn judge(&self, reader: &VersionReader) -> PinVerdict {
        let code = self.code;
        let Some(file) = reader.current(&code.path) else {
            return PinVerdict::Unsure(self.judge_without_file(reader));
        };
        let here = |lines, is_intact| self.found_at(&code.path, &file, lines, is_intact);
        let if_not_moved = match code.fingerprint.find(&file, &code.text) {
            FingerprintMatch::Certain(lines) => return PinVerdict::Certain(here(lines, true)),
            FingerprintMatch::Probable(lines) => here(lines, true).doubted(Doubt::PinFitsLoosely),
            FingerprintMatch::Edited(lines) => here(lines, false),
            FingerprintMatch::Absent => self.not_found().gone(Doubt::LinesDeleted),
        };
        if let Some(edited) = &code.became
            && let Some(lines) = edited.find(&file, &code.text).lines()
        {
            return PinVerdict::Unsure(here(lines, false));
        }
        PinVerdict::Unsure(self.in_another_file(reader).unwrap_or(if_not_moved))
    }

    fn judge_without_file(&self, reader: &VersionReader) -> Tracked {
        if let Some(moved) = self.in_another_file(reader) {
            return moved;
        }
        // One copy was there before. A second may be the pinned lines, and nothing tells which.
        if self.code.copied && has_at_least(self.copies(reader), 2) {
            return self.not_found().doubted(Doubt::PinFitsLoosely);
        }
        self.not_found().gone(Doubt::FileDeleted)
    }

    /// The lines have moved if exactly one other file has them, and none had when they were pinned.
    fn in_another_file(&self, reader: &VersionReader) -> Option<Tracked> {
        if self.code.copied {
            return None;
        }
        let copy = only(self.copies(reader))?;
        Some(self.found_at(&copy.path, &copy.version, copy.lines, true))
    }

    fn copies<'r>(&'r self, reader: &'r VersionReader<'r>) -> impl Iterator<Item = Snippet> {
        files_in_same_language(reader, &self.code.path).filter_map(|(path, version)| {
            let lines = self.code.fingerprint.find_certain(&version)?;
            Some(Snippet::new(path, version, lines))
        })
    }

    fn not_found(&self) -> Tracked {
        let source = Source {
            place: Place {
                path: self.code.path.clone(),
                lines: self.citation.lines,
            },
            commit: None,
            digest: self.code.fingerprint.lines.digest,
        };
        Tracked {
            source: Some(source),
            was: Some(self.code.text.clone()),
            ..pinned(Verdict::Gone)
        }
    }

    fn found_at(
        &self,
        path: &str,
        version: &Version,
        lines: Range<usize>,
        is_intact: bool,
    ) -> Tracked {
        let cited = self.citation.lines;
        let mut found = Lines::from_indices(lines.clone());
        // A range that was written a little past the end of its file keeps its length.
        if is_intact && lines.end == version.length() && cited.count() > lines.len() {
            found = cited.starting_at(found.start);
        }
        let place = Place {
            path: path.to_owned(),
            lines: found,
        };
        let mut tracked = self.not_found();
        tracked.is = Some(excerpt(version.line(lines.start)));
        tracked.found_at(self.citation, self.doc, place, is_intact)
    }
}

/// The snapshot's other files in the language of `path`. Each is read only when it is reached.
fn files_in_same_language<'r>(
    reader: &'r VersionReader<'r>,
    path: &'r str,
) -> impl Iterator<Item = (&'r str, Arc<Version>)> {
    let all = reader.snapshot.files.all().iter();
    all.filter(move |other| *other != path && is_same_language(other, path))
        .filter_map(|other| Some((other.as_str(), reader.current(other)?)))
}

/// Whether history's verdict replaces an unsure one from the pin. It does if history is sure, and
/// began from the very lines that were pinned.
pub fn yields_to(reader: &VersionReader, pin: &Pin, from_history: Option<&Tracked>) -> bool {
    let (Meaning::Code(code), Some(tracked)) = (&pin.means, from_history) else {
        return false;
    };
    let Some(source) = &tracked.source else {
        return false;
    };
    let is_sure = matches!(
        tracked.verdict,
        Verdict::Fresh | Verdict::Moved | Verdict::Changed | Verdict::Gone
    );
    if !is_sure || source.digest != code.fingerprint.lines.digest {
        return false;
    }
    // A line such as `return None` is the same line only if it has the same lines around it.
    code.fingerprint.is_known_by_text()
        || version_of(reader, source)
            .and_then(|version| code.fingerprint.find_certain(&version))
            .is_some_and(|lines| lines.start == source.place.lines.indices().start)
}

/// The version of the file that history began from.
fn version_of(reader: &VersionReader, source: &Source) -> Option<Arc<Version>> {
    let moment = match source.commit {
        Some(id) => Moment::Commit(reader.history().ok()?.commit(id).ok()?),
        None => Moment::Now,
    };
    reader.version(moment, &source.place.path).ok()?
}

impl Tracker<'_> {
    /// A pin of what a citation meant, or `None` if that is in doubt. `existing` is kept for as
    /// long as it finds the code.
    pub fn pin(
        &self,
        doc: &str,
        citation: &Citation,
        tracked: &Tracked,
        existing: Option<&Pin>,
    ) -> Option<Pin> {
        let reader = &self.reader;
        // The lines are intact, and yet the pin alone no longer finds them for certain.
        let needs_renewal = |pin| {
            tracked.intact_place().is_some()
                && matches!(judge(reader, pin, citation), PinVerdict::Unsure(_))
        };
        let mut meaning = match existing {
            Some(pin) if !needs_renewal(pin) => pin.means.clone(),
            _ => meaning_from_verdict(reader, tracked)?,
        };
        // Only history can follow an edit. Record where it led, for clones that have no history.
        if tracked.verdict == Verdict::Changed
            && let Meaning::Code(code) = &mut meaning
            && let Some(now) = &tracked.now
            && let Some(version) = reader.current(&now.path)
            && now.lines.indices().end <= version.length()
        {
            code.path = now.path.clone();
            code.became = Some(Box::new(Fingerprint::take(&version, now.lines.indices())));
        }
        Some(Pin::new(doc, citation, meaning))
    }

    /// A pin that says the citation means what is at `place` today.
    pub fn pin_at(&self, doc: &str, citation: &Citation, place: &Place) -> Option<Pin> {
        Some(Pin::new(doc, citation, meaning_at(&self.reader, place)?))
    }

    /// The place that a citation names today, if its path and numbers are taken to be right. Of
    /// several such files, it takes the one that the verdict began from.
    pub fn as_written(&self, doc: &str, citation: &Citation, tracked: &Tracked) -> Option<Place> {
        let candidates = file::candidates(&self.reader, Moment::Now, doc, &citation.file).ok()?;
        let path = match &tracked.source {
            Some(source) if citation.is_continuation || candidates.contains(&source.place.path) => {
                source.place.path.clone()
            }
            _ => only(candidates)?,
        };
        Some(Place {
            path,
            lines: citation.lines,
        })
    }
}

fn meaning_from_verdict(reader: &VersionReader, tracked: &Tracked) -> Option<Meaning> {
    match tracked.verdict {
        Verdict::Fresh | Verdict::Moved => meaning_at(reader, tracked.now.as_ref()?),
        Verdict::External => Some(Meaning::External),
        Verdict::Gone if matches!(tracked.doubt, Some(Doubt::PastTheEnd { .. })) => {
            Some(Meaning::Nothing)
        }
        // Pin the lines that the author saw, so that the citation stays stale.
        Verdict::Changed | Verdict::Gone => {
            let source = tracked.source.as_ref().filter(|it| it.commit.is_some())?;
            let version = version_of(reader, source)?;
            let path = &tracked.now.as_ref().unwrap_or(&source.place).path;
            meaning_of_lines(reader, path, &version, source.place.lines)
        }
        Verdict::Suspect | Verdict::Ambiguous | Verdict::Unknown => None,
    }
}

/// The code that is at `place` today.
fn meaning_at(reader: &VersionReader, place: &Place) -> Option<Meaning> {
    let version = reader.current(&place.path)?;
    meaning_of_lines(reader, &place.path, &version, place.lines)
}

fn meaning_of_lines(
    reader: &VersionReader,
    path: &str,
    version: &Version,
    lines: Lines,
) -> Option<Meaning> {
    let mut lines = lines.indices();
    lines.end = lines.end.min(version.length());
    if lines.is_empty() {
        return None;
    }
    let fingerprint = Fingerprint::take(version, lines.clone());
    let keys = &version.keys()[lines.clone()];
    // Looking up the keys rules out nearly every file, and is quicker than the search.
    let copied = files_in_same_language(reader, path).any(|(_, other)| {
        keys.iter().all(|&key| other.has_key(key)) && fingerprint.find_certain(&other).is_some()
    });
    Some(Meaning::Code(PinnedCode {
        path: path.to_owned(),
        text: excerpt(version.line(lines.start)),
        fingerprint,
        copied,
        became: None,
    }))
}
