//! Verdicts from pins, and pins from verdicts.

use std::ops::Range;
use std::sync::Arc;

use super::anchor::excerpt;
use super::fingerprint::{Fingerprint, Match};
use super::follow::is_same_language;
use super::lock::{Meaning, Pin};
use super::verdict::Source;
use super::version::{Version, only};
use super::{Basis, Doubt, Moment, Place, Tracked, Tracker, Verdict};
use crate::spec::Citation;
use crate::text::Lines;

pub enum Finding {
    Certain(Tracked),
    /// History may know better, if it agrees on what was cited.
    Unsure(Tracked),
}

impl<'a> Tracker<'a> {
    /// History's verdict if it began from the very lines that were pinned, and otherwise the pin's.
    pub(super) fn reconcile(
        &self,
        pin: &Pin,
        by_pin: Tracked,
        by_history: Option<Tracked>,
    ) -> Tracked {
        let Meaning::Code { fingerprint, .. } = &pin.means else {
            return by_pin;
        };
        // A line such as `return None` is the same line only among the same neighbours.
        let has_its_neighbours = |source: &Source| {
            let commit = source.commit.map(|id| self.history().ok()?.commit(id).ok());
            let version = self
                .version(
                    commit.map_or(Some(Moment::Now), |commit| commit.map(Moment::Commit))?,
                    &source.place.path,
                )
                .ok()??;
            Some(fingerprint.find_certain(&version)?.start == source.place.lines.indices().start)
        };
        let is_the_pinned = |source: &Source| {
            source.digest == fingerprint.lines.digest
                && ((fingerprint.twins == 1 && fingerprint.distinctive)
                    || has_its_neighbours(source) == Some(true))
        };
        by_history
            .filter(|tracked| {
                tracked.verdict <= Verdict::Gone
                    && tracked.source.as_ref().is_some_and(is_the_pinned)
            })
            .unwrap_or(by_pin)
    }

    pub(super) fn by_pin(&self, pin: &Pin, citation: &Citation) -> Finding {
        let pinned = |verdict| Tracked {
            evidence: Some(Basis::Pin),
            ..Tracked::bare(verdict)
        };
        let (path, text, fingerprint, copied, became) = match &pin.means {
            Meaning::Code {
                path,
                text,
                fingerprint,
                copied,
                became,
            } => (path, text, fingerprint, *copied, became),
            Meaning::External => return Finding::Certain(pinned(Verdict::External)),
            Meaning::Nothing => return Finding::Certain(pinned(Verdict::Gone)),
        };
        let source = Source {
            place: Place {
                path: path.clone(),
                lines: citation.lines,
            },
            commit: None,
            digest: fingerprint.lines.digest,
        };
        let gone = Tracked {
            source: Some(source),
            was: Some(text.clone()),
            ..pinned(Verdict::Gone)
        };
        let at = |path: &str, version: &Version, lines: Range<usize>, is_intact: bool| {
            let found = Lines::from_indices(lines.clone());
            // A range may have been written a little past the end of its file.
            let is_to_the_end =
                is_intact && lines.end == version.length() && citation.lines.count() > lines.len();
            let place = Place {
                path: path.to_owned(),
                lines: if is_to_the_end {
                    citation.lines.starting_at(found.start)
                } else {
                    found
                },
            };
            Tracked {
                is: Some(excerpt(version.line(lines.start))),
                ..gone.clone()
            }
            .arrived(citation, &pin.doc, place, is_intact)
        };
        let own = self.current(path);
        let in_own = own
            .as_ref()
            .map(|version| (fingerprint.find(version, text), version));
        if let Some((Match::Certain(lines), version)) = in_own {
            return Finding::Certain(at(path, version, lines, true));
        }
        if let Some((became, version)) = became.as_ref().zip(own.as_ref())
            && let Match::Certain(lines) | Match::Probable(lines) | Match::Edited(lines) =
                became.find(version, text)
        {
            return Finding::Unsure(at(path, version, lines, false));
        }
        let elsewhere = only(self.copies(path, fingerprint, |_| true).take(2));
        Finding::Unsure(match (elsewhere, in_own) {
            (Some((other, version, lines)), _) if !copied => at(other, &version, lines, true),
            (_, Some((Match::Edited(lines), version))) => at(path, version, lines, false),
            (_, Some((Match::Probable(lines), version))) => {
                at(path, version, lines, true).doubted(Doubt::PinFitsLoosely)
            }
            (_, Some(_)) => Tracked {
                doubt: Some(Doubt::LinesDeleted),
                ..gone
            },
            (_, None) if copied && self.copies(path, fingerprint, |_| true).nth(1).is_some() => {
                gone.doubted(Doubt::PinFitsLoosely)
            }
            (_, None) => Tracked {
                doubt: Some(Doubt::FileDeleted),
                ..gone
            },
        })
    }

    /// The other files that certainly have these lines.
    fn copies(
        &self,
        path: &str,
        fingerprint: &Fingerprint,
        may_hold: impl Fn(&Version) -> bool,
    ) -> impl Iterator<Item = (&str, Arc<Version>, Range<usize>)> {
        let others = self
            .snapshot
            .files
            .all()
            .iter()
            .filter(move |other| *other != path && is_same_language(other, path));
        others.filter_map(move |other| {
            let version = self.current(other).filter(|version| may_hold(version))?;
            let lines = fingerprint.find_certain(&version)?;
            Some((other.as_str(), version, lines))
        })
    }

    fn meaning(&self, path: &str, version: &Version, lines: Lines) -> Option<Meaning> {
        let lines = Some(lines.indices().start..lines.indices().end.min(version.length()))
            .filter(|lines| !lines.is_empty())?;
        let fingerprint = Fingerprint::take(version, lines.clone());
        let copied = self
            .copies(path, &fingerprint, |other| {
                version.keys()[lines.clone()]
                    .iter()
                    .all(|&key| other.count(key) > 0)
            })
            .next()
            .is_some();
        Some(Meaning::Code {
            path: path.to_owned(),
            text: excerpt(version.line(lines.start)),
            fingerprint,
            copied,
            became: None,
        })
    }

    /// A pin that says the citation means what is at `place` today.
    pub fn pin_at(&self, doc: &str, citation: &Citation, place: &Place) -> Option<Pin> {
        Some(pin(
            doc,
            citation,
            self.meaning(&place.path, &*self.current(&place.path)?, place.lines)?,
        ))
    }

    /// The place that a citation names if it is taken at its word today.
    pub fn as_written(&self, doc: &str, citation: &Citation, tracked: &Tracked) -> Option<Place> {
        let candidates = self.candidates(Moment::Now, doc, &citation.file).ok()?;
        let known = tracked
            .source
            .as_ref()
            .map(|source| &source.place.path)
            .filter(|path| candidates.contains(path) || citation.is_continuation);
        Some(Place {
            path: known.or(only(candidates.iter()))?.clone(),
            lines: citation.lines,
        })
    }

    /// A pin of what a citation meant, or `None` if that is in doubt. `existing` is kept while it serves.
    pub fn pin(
        &self,
        doc: &str,
        citation: &Citation,
        tracked: &Tracked,
        existing: Option<&Pin>,
    ) -> Option<Pin> {
        let mut pin = self.pin_meaning(doc, citation, tracked, existing)?;
        if let (Meaning::Code { path, became, .. }, Verdict::Changed, Some(now)) =
            (&mut pin.means, tracked.verdict, &tracked.now)
            && let Some(version) = self
                .current(&now.path)
                .filter(|version| now.lines.indices().end <= version.length())
        {
            (*path, *became) = (
                now.path.clone(),
                Some(Box::new(Fingerprint::take(&version, now.lines.indices()))),
            );
        }
        Some(pin)
    }

    fn pin_meaning(
        &self,
        doc: &str,
        citation: &Citation,
        tracked: &Tracked,
        existing: Option<&Pin>,
    ) -> Option<Pin> {
        let still_serves = |old: &&Pin| {
            tracked.intact_place().is_none()
                || matches!(self.by_pin(old, citation), Finding::Certain(_))
        };
        if let Some(old) = existing.filter(still_serves) {
            return Some(pin(doc, citation, old.means.clone()));
        }
        match tracked.verdict {
            Verdict::Fresh | Verdict::Moved => self.pin_at(doc, citation, tracked.now.as_ref()?),
            Verdict::External => Some(pin(doc, citation, Meaning::External)),
            Verdict::Gone if matches!(tracked.doubt, Some(Doubt::PastTheEnd { .. })) => {
                Some(pin(doc, citation, Meaning::Nothing))
            }
            Verdict::Changed | Verdict::Gone => {
                let source = tracked.source.as_ref()?;
                let version = self
                    .version(
                        Moment::Commit(self.history().ok()?.commit(source.commit?).ok()?),
                        &source.place.path,
                    )
                    .ok()??;
                let path = tracked
                    .now
                    .as_ref()
                    .map_or(&source.place.path, |now| &now.path);
                Some(pin(
                    doc,
                    citation,
                    self.meaning(path, &version, source.place.lines)?,
                ))
            }
            Verdict::Suspect | Verdict::Ambiguous | Verdict::Unknown => None,
        }
    }
}

fn pin(doc: &str, citation: &Citation, means: Meaning) -> Pin {
    Pin {
        doc: doc.to_owned(),
        cite: citation.token(),
        near: citation.context.clone(),
        means,
    }
}
