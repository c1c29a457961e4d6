//! Weighs the evidence for the version that an author saw, and gives the verdict that follows from it.

use super::dating::Origin;
use super::drafts::citations_in;
use super::fingerprint::digest;
use super::follow::{Outcome, Spot};
use super::names::{self, Fit};
use super::pairing::{self, is_same_token};
use super::recall::Read;
use super::resolve::{Resolution, leads_to};
use super::verdict::Source;
use super::{Basis, Doubt, Moment, Place, Tracked, Tracker, Verdict, Version};
use crate::config::Scope;
use crate::repo::{Commit, Missing};
use crate::spec::Citation;
use crate::spec::citation::FIRST_USER_PORT;
use crate::text::{Lines, Text, words};

/// How far a range may run past the end of a file and still be taken as "to the end".
const OVERSHOOT: usize = 2;

/// A citation as it stands today and as it was written.
struct Case<'a> {
    doc: &'a str,
    today: &'a Citation,
    written: &'a Citation,
    /// The commit in today's history that brought it.
    brought_by: Option<&'a Commit>,
    /// The moment of writing, which the reflog may place before a rebase.
    moment: Moment<'a>,
    evidence: Basis,
    companions: &'a [Citation],
}

impl<'a> Tracker<'a> {
    /// `None` if it turns out to be no citation.
    pub(super) fn judge(
        &self,
        origin: &Origin,
        doc: &str,
        text: &Text,
        today: &Citation,
    ) -> Result<Option<Tracked>, Missing> {
        let history = self.history()?;
        let brought_by = origin.commit.map(|id| history.commit(id)).transpose()?;
        let earlier_form = brought_by.and_then(|commit| self.earliest_form(commit, origin));
        let evidence = if earlier_form.is_some() {
            Basis::Reflog
        } else {
            Basis::Commit
        };
        let moment = earlier_form
            .or(brought_by)
            .map_or(Moment::Now, Moment::Commit);
        let case = Case {
            doc,
            today,
            written: &origin.citation,
            brought_by,
            moment,
            evidence,
            companions: &origin.companions,
        };
        let predecessor = origin
            .predecessor
            .as_ref()
            .and_then(|earlier| self.judge(earlier, doc, text, today).ok().flatten());
        let inherited = predecessor
            .as_ref()
            .and_then(|earlier| earlier.now.as_ref())
            .map(|place| place.path.as_str());
        let resolution = self.resolve(moment, &origin.doc, text, case.written, inherited)?;
        let is_a_guess = matches!(resolution, Resolution::Probably(_));
        let own = match resolution {
            Resolution::File(path) | Resolution::Probably(path) => Spot {
                version: self.version(moment, &path)?.ok_or(Missing)?,
                path,
                lines: case.written.lines.indices(),
            },
            Resolution::Several(candidates) => {
                return Ok(Some(Tracked {
                    candidates,
                    ..Tracked::bare(Verdict::Ambiguous)
                }));
            }
            Resolution::Nothing => return self.without_file(&case, &origin.doc, text).map(Some),
        };
        if is_port(case.written, &own.version) {
            return Ok(None);
        }
        if let Some(place) = predecessor
            .as_ref()
            .and_then(|earlier| earlier.now.as_ref())
        {
            let as_written = self.conclude(&case, &own, moment, evidence)?;
            if as_written
                .now
                .as_ref()
                .is_some_and(|now| now.path == place.path && now.lines.start == place.lines.start)
            {
                return Ok(Some(as_written));
            }
        }
        let earlier = origin.predecessor.as_ref().map(|earlier| &earlier.citation);
        let is_on_the_lines = |name: &String| names::is_on(&own.version, &own.lines, name);
        if earlier.is_some_and(|earlier| is_same_token(earlier, case.written))
            && !pairing::subject(case.written).is_some_and(is_on_the_lines)
            && predecessor.is_some()
        {
            return Ok(predecessor);
        }
        let is_same_claim = earlier.is_some_and(|earlier| earlier.context == case.written.context);
        let tracked = self.weigh(
            &case,
            &own,
            predecessor.filter(|earlier| is_same_claim && earlier.intact_place().is_some()),
        )?;
        Ok(Some(if is_a_guess {
            tracked.doubted_if_stale(Doubt::UncertainFile)
        } else {
            tracked
        }))
    }

    /// The first form of a rebased or amended commit that has this citation with these numbers.
    fn earliest_form(&self, commit: &'a Commit, origin: &Origin) -> Option<&'a Commit> {
        let history = self.history().ok()?;
        let own_blob = history.file(commit, &origin.doc).ok()?;
        self.earlier_forms(commit).into_iter().find(|form| {
            let Ok(Some(blob)) = history.file(form, &origin.doc) else {
                return false;
            };
            let is_it = |other: &Citation| {
                is_same_token(other, &origin.citation)
                    && pairing::likeness(&other.context, &origin.citation.context)
                        >= pairing::SAME_CLAIM
            };
            Some(blob) == own_blob
                || self.blob(blob).is_ok_and(|version| {
                    citations_in(&origin.doc, version.text.as_str())
                        .iter()
                        .any(is_it)
                })
        })
    }

    /// Tries the name, the predecessor and the dates, and falls back on the commit's own version.
    fn weigh(
        &self,
        case: &Case<'a>,
        own: &Spot,
        predecessor: Option<Tracked>,
    ) -> Result<Tracked, Missing> {
        let name = case.written.name.as_ref().or(case.today.name.as_ref());
        let fit = name.map_or(Fit::Foreign, |name| {
            names::fit(&own.version, &own.lines, name)
        });
        let has_hint_on = |version: &Version| {
            case.written
                .hints
                .iter()
                .any(|hint| names::is_on(version, &own.lines, hint))
        };
        let confirmed = if case.evidence == Basis::Reflog {
            Basis::Reflog
        } else {
            Basis::Name
        };
        if fit == Fit::OnFirstLine
            || (fit < Fit::Around && has_hint_on(&own.version) && name.is_none())
        {
            return self.conclude(case, own, case.moment, confirmed);
        }
        if let Some((commit, version)) =
            self.version_by_name(case.moment, own, name, &case.written.hints, fit)?
        {
            let (is_weakly_right, spot) = (
                name.filter(|name| {
                    fit < Fit::Within
                        && names::encloses(
                            &own.version,
                            own.lines.start.min(own.version.length()),
                            name,
                        )
                }),
                Spot {
                    version,
                    ..own.clone()
                },
            );
            let tracked = self.conclude(case, &spot, Moment::Commit(commit), Basis::Name)?;
            return Ok(match is_weakly_right.filter(|_| !spans_a_block(&spot)) {
                Some(name) if tracked.verdict != Verdict::Fresh => {
                    tracked.doubted(Doubt::TwoReadings(name.clone()))
                }
                _ => tracked,
            });
        }
        if fit == Fit::Within || has_hint_on(&own.version) {
            return self.conclude(case, own, case.moment, confirmed);
        }
        if let Some(earlier) = predecessor.filter(|earlier| {
            fit != Fit::Around || name.is_some_and(|name| self.is_around(earlier, name))
        }) {
            return Ok(earlier.doubted(Doubt::EditedAfterRepair));
        }
        if let Moment::Commit(commit) = case.moment
            && !self.was_amended_in(commit)
            && let Some((base, meant)) = self.before_rebase(commit, own)?
        {
            let tracked = self.conclude(case, &meant, Moment::Commit(base), Basis::Dates)?;
            return Ok(tracked.doubted(Doubt::Rebased));
        }
        let tracked = self.conclude(case, own, case.moment, case.evidence)?;
        // Nobody cites a blank line, even in the right function.
        let is_blank = own.lines.len() == 1
            && own.lines.end <= own.version.length()
            && own.version.is_blank(own.lines.start);
        if (fit < Fit::Around || is_blank)
            && let Some(older) = self
                .read_against_older(case, own)?
                .filter(|older| older.now != tracked.now)
        {
            return Ok(older.doubted(Doubt::OlderVersion));
        }
        let Some(name) =
            name.filter(|_| fit == Fit::Elsewhere && own.lines.start < own.version.length())
        else {
            return Ok(tracked);
        };
        let path = tracked
            .now
            .as_ref()
            .map_or(&own.path, |now| &now.path)
            .clone();
        let defined = self
            .current(&path)
            .and_then(|now| Some((names::definition(&now, name)?, now)));
        let now = defined.as_ref().map(|(line, _)| Place {
            path,
            lines: case.today.lines.starting_at(*line as u32 + 1),
        });
        let is = defined.map(|(line, now)| excerpt(now.line(line)));
        Ok(Tracked {
            now,
            is,
            evidence: Some(Basis::Name),
            ..tracked
        }
        .doubted(Doubt::NameElsewhere(name.clone())))
    }

    /// Whether the reflog shows that the citation came with an amend, and so after whatever its commit was rebased on.
    fn was_amended_in(&self, commit: &'a Commit) -> bool {
        let Ok(history) = self.history() else {
            return false;
        };
        let base = |commit: &Commit| {
            history
                .parent(commit, 0)
                .map(|parent| parent.map(|parent| parent.id))
        };
        // An autosquash also leaves such a form, a moment before the last.
        self.earlier_forms(commit)
            .into_iter()
            .any(|form| base(form) == base(commit) && commit.committed - form.committed > 2)
    }

    /// The reading against the version from before its commit, where something suggests that one.
    fn read_against_older(&self, case: &Case<'a>, own: &Spot) -> Result<Option<Tracked>, Missing> {
        let Some((commit, version)) =
            self.older_version(case.moment, own, case.written, case.companions)?
        else {
            return Ok(None);
        };
        self.conclude(
            case,
            &Spot {
                version,
                ..own.clone()
            },
            Moment::Commit(commit),
            Basis::Commit,
        )
        .map(Some)
    }

    fn is_around(&self, tracked: &Tracked, name: &str) -> bool {
        tracked.now.as_ref().is_some_and(|now| {
            self.current(&now.path).is_some_and(|version| {
                names::fit(&version, &now.lines.indices(), name) >= Fit::Around
            })
        })
    }

    /// The path fitted no file when it was written: the file went just before, came after, or is not ours.
    fn without_file(&self, case: &Case<'a>, doc: &str, text: &Text) -> Result<Tracked, Missing> {
        let lines = case.written.lines.indices();
        let (moment, is_certain) =
            match self.last_existence(case.moment, doc, &case.written.file)? {
                Some(moment @ Moment::Commit(commit)) => (
                    moment,
                    self.before(case.moment)?
                        .is_some_and(|parent| parent.id == commit.id),
                ),
                _ => match &self.candidates(Moment::Now, case.doc, &case.today.file)?[..] {
                    [path]
                        if case.written.file.path.contains('/') || case.written.name.is_some() =>
                    {
                        self.note(Read::File(path.clone()));
                        let added = self
                            .snapshot
                            .tip()
                            .and_then(|tip| self.history().ok()?.changes_to(tip, path).last());
                        (
                            added.map_or(Moment::Now, |(commit, _)| Moment::Commit(commit)),
                            false,
                        )
                    }
                    _ => return Ok(Tracked::bare(Verdict::External)),
                },
            };
        let (Resolution::File(path) | Resolution::Probably(path)) =
            self.resolve(moment, doc, text, case.written, None)?
        else {
            return Ok(Tracked::bare(Verdict::External));
        };
        let spot = Spot {
            version: self.version(moment, &path)?.ok_or(Missing)?,
            path,
            lines,
        };
        let is_named = case
            .written
            .name
            .iter()
            .chain(&case.written.hints)
            .any(|name| names::is_on(&spot.version, &spot.lines, name));
        let tracked = self.conclude(
            case,
            &spot,
            moment,
            if is_named { Basis::Name } else { Basis::Commit },
        )?;
        // In a source comment, the bare name of a file that went long before is as likely a test's sample.
        Ok(
            if is_certain
                || is_named
                || (tracked.verdict == Verdict::Gone
                    && (Scope::is_markdown(doc) || case.written.file.path.contains('/')))
            {
                tracked
            } else {
                tracked.doubted(Doubt::WrittenWithoutFile)
            },
        )
    }

    /// The verdict if the author saw `seen`, which is the file at `moment`.
    fn conclude(
        &self,
        case: &Case<'a>,
        seen: &Spot,
        moment: Moment<'a>,
        evidence: Basis,
    ) -> Result<Tracked, Missing> {
        let commit = if let Moment::Commit(commit) = moment {
            Some(commit)
        } else {
            None
        };
        let (length, overshoot) = (
            seen.version.length(),
            seen.lines.end.saturating_sub(seen.version.length()),
        );
        let place = Place {
            path: seen.path.clone(),
            lines: Lines::from_indices(seen.lines.clone()),
        };
        let mut tracked = Tracked {
            evidence: Some(evidence),
            source: Some(Source {
                place,
                commit: commit.map(|commit| commit.id),
                digest: 0,
            }),
            ..Tracked::bare(Verdict::Gone)
        };
        if seen.lines.start >= length || overshoot > OVERSHOOT {
            return Ok(Tracked {
                doubt: Some(Doubt::PastTheEnd {
                    length: length as u32,
                }),
                ..tracked
            });
        }
        let seen = Spot {
            lines: seen.lines.start..seen.lines.end - overshoot,
            ..seen.clone()
        };
        tracked
            .source
            .iter_mut()
            .for_each(|source| source.digest = digest(&seen.version.keys_of(seen.lines.clone())));
        tracked.was = Some(excerpt(seen.version.line(seen.lines.start)));
        let (now, is_intact) = match self.follow_from(case, &seen, commit)? {
            Outcome::Intact(now) => (now, true),
            Outcome::Edited(now) => (now, false),
            Outcome::LinesDeleted => {
                return Ok(Tracked {
                    doubt: Some(Doubt::LinesDeleted),
                    ..tracked
                });
            }
            Outcome::FileDeleted => {
                return Ok(Tracked {
                    doubt: Some(Doubt::FileDeleted),
                    ..tracked
                });
            }
        };
        let differing = seen
            .lines
            .clone()
            .zip(now.lines.clone())
            .find(|&(old, new)| {
                !is_intact
                    && seen.version.keys_of(old..old + 1) != now.version.keys_of(new..new + 1)
            });
        let (old, new) = differing.unwrap_or((seen.lines.start, now.lines.start));
        (tracked.was, tracked.is) = (
            Some(excerpt(seen.version.line(old))),
            Some(excerpt(now.version.line(new))),
        );
        let place = Place {
            lines: Lines::from_indices(now.lines.start..now.lines.end + overshoot),
            path: now.path,
        };
        Ok(tracked.arrived(case.today, case.doc, place, is_intact))
    }

    /// A commit from before a rebase is no ancestor, so its changes are taken up where history rejoins it.
    fn follow_from(
        &self,
        case: &Case<'a>,
        seen: &Spot,
        commit: Option<&'a Commit>,
    ) -> Result<Outcome, Missing> {
        let (Some(commit), Basis::Reflog, Some(tip)) = (commit, case.evidence, self.snapshot.tip())
        else {
            return self.follow(seen, commit);
        };
        match self.follow(seen, case.brought_by)? {
            Outcome::LinesDeleted | Outcome::FileDeleted => {
                let history = self.history()?;
                self.follow(
                    seen,
                    history
                        .first_parents(commit)
                        .find(|older| history.trail(older, tip).is_some())
                        .or(case.brought_by),
                )
            }
            found => Ok(found),
        }
    }
}

/// Whether a bare high number is so far past the end of its file that it was never meant as a line.
pub(super) fn is_port(citation: &Citation, file: &Version) -> bool {
    citation.is_continuation
        && citation.lines.count() == 1
        && citation.lines.start > FIRST_USER_PORT.max(2 * file.length() as u32)
}

/// Whether a range of several lines is exactly one indented block, which is hardly chance.
fn spans_a_block(spot: &Spot) -> bool {
    let indent = |line: usize| {
        Some(spot.version.line(line))
            .filter(|text| !text.trim().is_empty())
            .map(crate::text::indent_of)
    };
    let next = (spot.lines.end..spot.version.length()).find_map(indent);
    spot.lines.len() > 2
        && indent(spot.lines.end - 1).is_some()
        && next.is_none_or(|next| Some(next) <= indent(spot.lines.start))
}

pub(super) fn excerpt(line: &str) -> String {
    words::shorten(line, 100)
}

impl Tracked {
    /// Sets the verdict for lines that were found at `now`.
    pub(super) fn arrived(
        self,
        citation: &Citation,
        doc: &str,
        now: Place,
        is_intact: bool,
    ) -> Self {
        let is_same_file = self
            .source
            .as_ref()
            .is_some_and(|source| source.place.path == now.path);
        let needs_new_path = !(leads_to(&citation.file, doc, &now.path)
            || (is_same_file && (citation.is_continuation || citation.file.link.is_some())));
        let is_same_place = now.lines == citation.lines
            || (citation.lines.count() == 1 && now.lines.start == citation.lines.start);
        let verdict = match (is_intact, is_same_place && !needs_new_path) {
            (true, true) => Verdict::Fresh,
            (true, false) => Verdict::Moved,
            (false, _) => Verdict::Changed,
        };
        Self {
            verdict,
            now: Some(now),
            needs_new_path,
            ..self
        }
    }
}
