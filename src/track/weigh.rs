//! Gathers the candidates for one citation, and reads all of the evidence on each.

use std::sync::Arc;

use super::candidates::{self, Candidate, OLD_VERSIONS, RECENT_VERSIONS};
use super::dating::may_predate_rebase;
use super::evidence::{self, Reading, file, neighbours};
use super::fingerprint::digest;
use super::names;
use super::reader::{Dependency, Moment, VersionReader};
use super::reason::Reason;
use super::resolve::leads_to;
use super::verdict::Age;
use super::version::{Snippet, only};
use super::written::DatedCitation;
use super::{Tracked, ranking};
use crate::repo::{Memo, Missing, ObjectId, Step, paths};
use crate::spec::Citation;
use crate::text::{Lines, Text};

/// With this many points a version fits so well that older ones are not read.
const GOOD_FIT: f32 = 7.0;
/// With fewer, the search goes far back, and forward.
const FAIR_FIT: f32 = 5.0;
/// How many of the citations that were written with one have a vote.
const MOST_NEIGHBOURS: usize = 40;
/// The most that the citations of other files count, on which side of the commit was seen.
const MOST_POINTS_FROM_OTHER_FILES: f32 = 3.0;
/// Of more files than this with one name, only the versions in the citation's commit are read.
const MOST_FILES_SEARCHED: usize = 4;

/// The votes of one document's citations, which each of their neighbours asks for.
#[derive(Default)]
pub struct Votes {
    /// By the voter's offset, its lines, its commit, and the IDs of the two versions.
    cast: Memo<(usize, Lines, Option<ObjectId>, u64, u64), f32>,
}

pub struct Scales<'s, 'a> {
    pub reader: &'s VersionReader<'a>,
    pub votes: &'s Votes,
    pub dated: &'s DatedCitation<'a>,
    pub text: &'s Text,
    /// The verdict on the same claim, from before its number was edited.
    pub predecessor: Option<&'s Tracked>,
}

impl<'a> Scales<'_, 'a> {
    /// The plausible versions of each of `paths`, best first.
    pub fn weigh(&self, paths: &[String]) -> Result<Vec<ranking::Ranked<'a>>, Missing> {
        let mut owns = Vec::new();
        for path in paths {
            owns.push(candidates::own(
                self.reader,
                self.dated,
                self.dated.moment,
                path,
            )?);
        }
        let files: Vec<Snippet> = owns.iter().map(|own| own.lines.clone()).collect();
        let mut all = Vec::new();
        for own in owns {
            let for_file = self.read_file(&own.lines, &files, paths)?;
            let neighbours = self.neighbours(&own.lines.path, paths.len() > 1);
            let mut versions = Vec::new();
            let lines = own.lines.clone();
            self.add(&mut versions, [own]);
            if paths.len() <= MOST_FILES_SEARCHED {
                self.add_other_versions(&mut versions, &lines, &neighbours)?;
            }
            for mut candidate in versions {
                candidate.readings.extend(for_file.iter().cloned());
                let mut votes = 0.0;
                for neighbour in &neighbours {
                    votes += self.vote(neighbour, &files[0], &candidate.lines);
                }
                if candidate.age == Age::BeforeCommit {
                    votes += self.votes_from_other_files(&candidate)?;
                }
                all.push((candidate, votes));
            }
        }
        Ok(ranking::rank(all))
    }

    fn add(&self, all: &mut Vec<Candidate<'a>>, new: impl IntoIterator<Item = Candidate<'a>>) {
        for mut candidate in new {
            candidate.readings = evidence::read(&self.dated.written, &candidate.lines);
            candidate
                .readings
                .extend(self.same_as_before(&candidate.lines));
            all.push(candidate);
        }
    }

    /// Reading a version is slow, so the search widens only while nothing fits well.
    fn add_other_versions(
        &self,
        all: &mut Vec<Candidate<'a>>,
        own: &Snippet,
        neighbours: &[&Citation],
    ) -> Result<(), Missing> {
        let reader = self.reader;
        let dated = self.dated;
        self.add(all, candidates::before_commit(reader, dated, own)?);
        if may_predate_rebase(dated.doc, self.text, dated.moment) {
            self.add(all, candidates::before_rebase(reader, dated, own)?);
        }

        let written = &dated.written;
        let quotes_code = written.name.is_some()
            || !written.hints.is_empty()
            || !written.clues.terms.is_empty()
            || !written.clues.fence.is_empty();
        if best_fit(all) >= GOOD_FIT {
            return Ok(());
        }
        let has_stale_neighbour = neighbours.iter().any(|other| {
            other.name.as_ref().is_some_and(|name| {
                names::fit_nearby(&own.version, &other.lines.indices(), name).is_none()
                    && own.version.occurrences(name) > 0
            })
        });
        let is_implausible = evidence::total(&all[0].readings) < 0.0;
        if quotes_code || has_stale_neighbour || is_implausible {
            self.add(
                all,
                candidates::earlier(reader, dated, own, 0, RECENT_VERSIONS)?,
            );
        }
        if best_fit(all) < FAIR_FIT && (quotes_code || has_stale_neighbour) {
            let old = candidates::earlier(reader, dated, own, RECENT_VERSIONS, OLD_VERSIONS)?;
            self.add(all, old);
            self.add(all, candidates::later(reader, dated, own)?);
        }
        Ok(())
    }

    /// Whether these are the lines that the citation meant before it was renumbered.
    fn same_as_before(&self, lines: &Snippet) -> Option<Reading> {
        let source = self.predecessor?.source.as_ref()?;
        if digest(&lines.keys()) != source.digest
            || !lines.version.is_distinctive(lines.lines.clone())
        {
            return None;
        }
        Some(Reading::new(Reason::SameAsBefore, 8.0))
    }

    /// The evidence for one of several files, whatever its version.
    fn read_file(
        &self,
        own: &Snippet,
        files: &[Snippet],
        paths: &[String],
    ) -> Result<Vec<Reading>, Missing> {
        let mut readings = Vec::new();
        if files.len() == 1 {
            return Ok(readings);
        }
        readings.extend(file::spelled_out(self.text.as_str(), &own.path, paths));
        readings.extend(file::folder_named(&self.dated.written, &own.path, paths));
        readings.extend(file::same_folder(self.dated.written_in, &own.path));
        readings.extend(file::has_name(&self.dated.written, own));
        if self.dated.came_with_change_to(self.reader, &own.path)? {
            readings.push(Reading::new(Reason::ChangedTogether, 1.5));
        }
        let is_there_today = |file: &&Snippet| {
            self.reader.depend_on(Dependency::File(file.path.clone()));
            self.reader.snapshot.files.contains(&file.path)
        };
        if !is_there_today(&own) {
            let survivors: Vec<&Snippet> = files.iter().filter(is_there_today).collect();
            readings.extend(file::deleted_copy(own, &survivors));
        }
        Ok(readings)
    }

    /// The nearest citations of the same file that were written with this one. Where its path fits
    /// several files, they must have that very path.
    fn neighbours(&self, path: &str, is_one_of_several: bool) -> Vec<&'a Citation> {
        let written = &self.dated.written;
        let mut found = Vec::new();
        for other in self.nearest_companions() {
            let is_same_file = other.file.path == written.file.path
                || (!is_one_of_several && leads_to(&other.file, self.dated.written_in, path));
            // The same number with the same code quoted is no second opinion.
            let is_repeated = other.lines == written.lines
                && other.name == written.name
                && other.hints == written.hints;
            if is_same_file && !is_repeated && found.len() < MOST_NEIGHBOURS {
                found.push(other);
            }
        }
        found
    }

    fn nearest_companions(&self) -> &'a [Citation] {
        let all: &'a Arc<[Citation]> = self.dated.companions;
        let place = all.partition_point(|other| other.span.start < self.dated.written.span.start);
        &all[place.saturating_sub(MOST_NEIGHBOURS)..all.len().min(place + MOST_NEIGHBOURS)]
    }

    fn vote(&self, voter: &Citation, own: &Snippet, other: &Snippet) -> f32 {
        if own.version.id == other.version.id {
            return 0.0;
        }
        let commit = self.dated.brought_by.map(|commit| commit.id);
        let key = (
            voter.span.start,
            voter.lines,
            commit,
            own.version.id,
            other.version.id,
        );
        self.votes.cast.get(key, || {
            let at = |file: &Snippet| file.at(&file.version, voter.lines.indices());
            neighbours::vote(voter, &at(own), &at(other))
        })
    }

    /// What the citations of the commit's other files say for the side before that commit.
    fn votes_from_other_files(&self, before: &Candidate) -> Result<f32, Missing> {
        let Moment::Commit(commit) = self.dated.moment else {
            return Ok(0.0);
        };
        let changes = self.reader.history()?.changes(Step { commit, parent: 0 })?;
        let mut votes = 0.0;
        for other in self.nearest_companions() {
            let name = paths::name(&other.file.path);
            let changed = changes.iter().filter(|change| {
                change.path.ends_with(name)
                    && leads_to(&other.file, self.dated.written_in, &change.path)
            });
            if let Some(change) = only(changed)
                && change.path != before.lines.path
                && let (Some(old), Some(new)) = (change.old, change.new)
            {
                let lines = other.lines.indices();
                let old = before.lines.at(&self.reader.blob(old)?, lines.clone());
                let new = before.lines.at(&self.reader.blob(new)?, lines);
                votes += self.vote(other, &new, &old) / 2.0;
            }
        }
        Ok(votes.clamp(-MOST_POINTS_FROM_OTHER_FILES, MOST_POINTS_FROM_OTHER_FILES))
    }
}

/// The most points that any candidate has, leaving out plain words, which fit loosely.
fn best_fit(candidates: &[Candidate]) -> f32 {
    let mut best = f32::MIN;
    for candidate in candidates {
        let exact = candidate
            .readings
            .iter()
            .filter(|reading| reading.reason != Reason::Words);
        best = best.max(exact.map(|reading| reading.points).sum());
    }
    best
}
