//! Weighs the evidence for the version that an author saw, and gives the verdict.

use super::doc_version::citations_in;
use super::earlier::{EarlierVersion, version_by_context, version_by_name};
use super::fingerprint::digest;
use super::follow::{Whereabouts, follow};
use super::names::{self, Fit};
use super::origin::Origin;
use super::pairing::{self, is_same_token};
use super::reader::{Dependency, Moment, VersionReader};
use super::rebase::lines_before_rebase;
use super::resolve::{Resolution, candidates, last_commit_with, resolve};
use super::verdict::{Source, excerpt};
use super::version::{Snippet, Version};
use super::{Basis, Doubt, Place, Tracked, Verdict};
use crate::config::Scope;
use crate::repo::{Commit, Missing};
use crate::spec::Citation;
use crate::spec::citation::FIRST_USER_PORT;
use crate::text::{Lines, Text};

/// How far a range may run past the end of a file and still be taken as "to the end".
const OVERSHOOT: usize = 2;

/// A citation as it stands today and as it was written.
struct DatedCitation<'a> {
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

pub struct Judge<'a> {
    pub reader: &'a VersionReader<'a>,
}

impl<'a> Judge<'a> {
    /// `None` if it turns out to be no citation.
    pub fn judge(
        &self,
        origin: &Origin,
        doc: &str,
        text: &Text,
        today: &Citation,
    ) -> Result<Option<Tracked>, Missing> {
        let history = self.reader.history()?;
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
        let dated = DatedCitation {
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
        let resolution = resolve(
            self.reader,
            moment,
            &origin.doc,
            text,
            dated.written,
            inherited,
        )?;
        let is_a_guess = matches!(resolution, Resolution::Probably(_));
        let own = match resolution {
            Resolution::File(path) | Resolution::Probably(path) => Snippet {
                version: self.reader.version(moment, &path)?.ok_or(Missing)?,
                path,
                lines: dated.written.lines.indices(),
            },
            Resolution::Several(candidates) => {
                return Ok(Some(Tracked {
                    candidates,
                    ..Tracked::bare(Verdict::Ambiguous)
                }));
            }
            Resolution::Nothing => return self.without_file(&dated, &origin.doc, text).map(Some),
        };
        if is_port(dated.written, &own.version) {
            return Ok(None);
        }
        if let Some(place) = predecessor
            .as_ref()
            .and_then(|earlier| earlier.now.as_ref())
        {
            let as_written = self.conclude(&dated, &own, moment, evidence)?;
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
        if earlier.is_some_and(|earlier| is_same_token(earlier, dated.written))
            && !pairing::subject(dated.written).is_some_and(is_on_the_lines)
            && predecessor.is_some()
        {
            return Ok(predecessor);
        }
        let is_same_claim = earlier.is_some_and(|earlier| earlier.context == dated.written.context);
        let tracked = self.weigh(
            &dated,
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
        let history = self.reader.history().ok()?;
        let own_blob = history.file(commit, &origin.doc).ok()?;
        self.reader.earlier_forms(commit).into_iter().find(|form| {
            let Ok(Some(blob)) = history.file(form, &origin.doc) else {
                return false;
            };
            let is_it = |other: &Citation| {
                is_same_token(other, &origin.citation)
                    && pairing::similarity(&other.context, &origin.citation.context)
                        >= pairing::SAME_CLAIM
            };
            Some(blob) == own_blob
                || self.reader.blob(blob).is_ok_and(|version| {
                    citations_in(&origin.doc, version.text.as_str())
                        .iter()
                        .any(is_it)
                })
        })
    }

    /// Tries the name, the predecessor and the dates, and falls back on the commit's own version.
    fn weigh(
        &self,
        dated: &DatedCitation<'a>,
        own: &Snippet,
        predecessor: Option<Tracked>,
    ) -> Result<Tracked, Missing> {
        let name = dated.written.name.as_ref().or(dated.today.name.as_ref());
        let fit = name.map_or(Fit::NotInFile, |name| {
            names::fit(&own.version, &own.lines, name)
        });
        let has_hint_on = |version: &Version| {
            dated
                .written
                .hints
                .iter()
                .any(|hint| names::is_on(version, &own.lines, hint))
        };
        let confirmed = if dated.evidence == Basis::Reflog {
            Basis::Reflog
        } else {
            Basis::Name
        };
        if fit == Fit::OnFirstLine
            || (fit < Fit::Around && has_hint_on(&own.version) && name.is_none())
        {
            return self.conclude(dated, own, dated.moment, confirmed);
        }
        if let Some(EarlierVersion { commit, version }) = version_by_name(
            self.reader,
            dated.moment,
            own,
            name,
            &dated.written.hints,
            fit,
        )? {
            let (is_weakly_right, snippet) = (
                name.filter(|name| {
                    fit < Fit::Within
                        && names::encloses(
                            &own.version,
                            own.lines.start.min(own.version.length()),
                            name,
                        )
                }),
                Snippet {
                    version,
                    ..own.clone()
                },
            );
            let tracked = self.conclude(dated, &snippet, Moment::Commit(commit), Basis::Name)?;
            return Ok(match is_weakly_right.filter(|_| !spans_a_block(&snippet)) {
                Some(name) if tracked.verdict != Verdict::Fresh => {
                    tracked.doubted(Doubt::TwoReadings(name.clone()))
                }
                _ => tracked,
            });
        }
        if fit == Fit::Within || has_hint_on(&own.version) {
            return self.conclude(dated, own, dated.moment, confirmed);
        }
        if let Some(earlier) = predecessor.filter(|earlier| {
            fit != Fit::Around || name.is_some_and(|name| self.is_around(earlier, name))
        }) {
            return Ok(earlier.doubted(Doubt::EditedAfterRepair));
        }
        if let Moment::Commit(commit) = dated.moment
            && !self.was_amended_in(commit)
            && let Some((base, meant)) = lines_before_rebase(self.reader, commit, own)?
        {
            let tracked = self.conclude(dated, &meant, Moment::Commit(base), Basis::Dates)?;
            return Ok(tracked.doubted(Doubt::Rebased));
        }
        let tracked = self.conclude(dated, own, dated.moment, dated.evidence)?;
        // Nobody cites a blank line, even in the right function.
        let is_blank = own.lines.len() == 1
            && own.lines.end <= own.version.length()
            && own.version.is_blank(own.lines.start);
        if (fit < Fit::Around || is_blank)
            && let Some(older) = self
                .read_against_older(dated, own)?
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
            .reader
            .current(&path)
            .and_then(|now| Some((names::definition(&now, name)?, now)));
        let now = defined.as_ref().map(|(line, _)| Place {
            path,
            lines: dated.today.lines.starting_at(*line as u32 + 1),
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

    /// Whether the reflog shows that an amend added the citation. If so, its author had already
    /// seen whatever the commit was rebased on.
    fn was_amended_in(&self, commit: &'a Commit) -> bool {
        let Ok(history) = self.reader.history() else {
            return false;
        };
        let base = |commit: &Commit| {
            history
                .parent(commit, 0)
                .map(|parent| parent.map(|parent| parent.id))
        };
        // An autosquash also leaves such a form, a moment before the last.
        self.reader
            .earlier_forms(commit)
            .into_iter()
            .any(|form| base(form) == base(commit) && commit.committed - form.committed > 2)
    }

    /// The reading against the version from before its commit, where something suggests that one.
    fn read_against_older(
        &self,
        dated: &DatedCitation<'a>,
        own: &Snippet,
    ) -> Result<Option<Tracked>, Missing> {
        let Some(EarlierVersion { commit, version }) = version_by_context(
            self.reader,
            dated.moment,
            own,
            dated.written,
            dated.companions,
        )?
        else {
            return Ok(None);
        };
        self.conclude(
            dated,
            &Snippet {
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
            self.reader.current(&now.path).is_some_and(|version| {
                names::fit(&version, &now.lines.indices(), name) >= Fit::Around
            })
        })
    }

    /// For a path that fitted no file when it was written. The file was removed before that, or
    /// added after it, or is not in this repository.
    fn without_file(
        &self,
        dated: &DatedCitation<'a>,
        doc: &str,
        text: &Text,
    ) -> Result<Tracked, Missing> {
        let lines = dated.written.lines.indices();
        let (moment, is_certain) =
            match last_commit_with(self.reader, dated.moment, doc, &dated.written.file)? {
                Some(commit) => (
                    Moment::Commit(commit),
                    self.reader
                        .commit_before(dated.moment)?
                        .is_some_and(|parent| parent.id == commit.id),
                ),
                _ => match &candidates(self.reader, Moment::Now, dated.doc, &dated.today.file)?[..]
                {
                    [path]
                        if dated.written.file.path.contains('/')
                            || dated.written.name.is_some() =>
                    {
                        self.reader.depend_on(Dependency::File(path.clone()));
                        let added = self.reader.snapshot.tip().and_then(|tip| {
                            self.reader.history().ok()?.changes_to(tip, path).last()
                        });
                        (
                            added.map_or(Moment::Now, |(commit, _)| Moment::Commit(commit)),
                            false,
                        )
                    }
                    _ => return Ok(Tracked::bare(Verdict::External)),
                },
            };
        let (Resolution::File(path) | Resolution::Probably(path)) =
            resolve(self.reader, moment, doc, text, dated.written, None)?
        else {
            return Ok(Tracked::bare(Verdict::External));
        };
        let snippet = Snippet {
            version: self.reader.version(moment, &path)?.ok_or(Missing)?,
            path,
            lines,
        };
        let is_named = dated
            .written
            .name
            .iter()
            .chain(&dated.written.hints)
            .any(|name| names::is_on(&snippet.version, &snippet.lines, name));
        let tracked = self.conclude(
            dated,
            &snippet,
            moment,
            if is_named { Basis::Name } else { Basis::Commit },
        )?;
        // In a source comment, the bare name of a file that was removed long before may well be
        // sample text for a test.
        Ok(
            if is_certain
                || is_named
                || (tracked.verdict == Verdict::Gone
                    && (Scope::is_markdown(doc) || dated.written.file.path.contains('/')))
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
        dated: &DatedCitation<'a>,
        seen: &Snippet,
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
        let seen = Snippet {
            lines: seen.lines.start..seen.lines.end - overshoot,
            ..seen.clone()
        };
        tracked
            .source
            .iter_mut()
            .for_each(|source| source.digest = digest(&seen.version.keys_of(seen.lines.clone())));
        tracked.was = Some(excerpt(seen.version.line(seen.lines.start)));
        let (now, is_intact) = match self.follow_from(dated, &seen, commit)? {
            Whereabouts::Intact(now) => (now, true),
            Whereabouts::Edited(now) => (now, false),
            Whereabouts::LinesDeleted => {
                return Ok(Tracked {
                    doubt: Some(Doubt::LinesDeleted),
                    ..tracked
                });
            }
            Whereabouts::FileDeleted => {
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
        Ok(tracked.found_at(dated.today, dated.doc, place, is_intact))
    }

    /// A commit from before a rebase is not in today's history. Its lines are followed from the
    /// commit that replaced it, or failing that from its newest ancestor that is.
    fn follow_from(
        &self,
        dated: &DatedCitation<'a>,
        seen: &Snippet,
        commit: Option<&'a Commit>,
    ) -> Result<Whereabouts, Missing> {
        let (Some(commit), Basis::Reflog, Some(tip)) =
            (commit, dated.evidence, self.reader.snapshot.tip())
        else {
            return follow(self.reader, seen, commit);
        };
        match follow(self.reader, seen, dated.brought_by)? {
            Whereabouts::LinesDeleted | Whereabouts::FileDeleted => {
                let history = self.reader.history()?;
                follow(
                    self.reader,
                    seen,
                    history
                        .first_parents(commit)
                        .find(|older| history.trail(older, tip).is_some())
                        .or(dated.brought_by),
                )
            }
            found => Ok(found),
        }
    }
}

/// Whether a continuation such as `:8080` is so far past the end of its file that it is a port.
pub fn is_port(citation: &Citation, file: &Version) -> bool {
    citation.is_continuation
        && citation.lines.count() == 1
        && citation.lines.start > FIRST_USER_PORT.max(2 * file.length() as u32)
}

/// Whether a range of several lines is exactly one indented block, which is hardly chance.
fn spans_a_block(snippet: &Snippet) -> bool {
    let indent = |line: usize| {
        Some(snippet.version.line(line))
            .filter(|text| !text.trim().is_empty())
            .map(crate::text::indent_of)
    };
    let next = (snippet.lines.end..snippet.version.length()).find_map(indent);
    snippet.lines.len() > 2
        && indent(snippet.lines.end - 1).is_some()
        && next.is_none_or(|next| Some(next) <= indent(snippet.lines.start))
}
