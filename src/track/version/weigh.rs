//! Gathers the candidates for one citation, and reads all of the evidence on each.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::candidates::{Candidate, DatedCitation, OLD_VERSIONS, RECENT_VERSIONS};
use super::evidence::{self, Reading, Reason, file};
use super::names;
use super::ranking::{self, Ranked};
use crate::repo::{Memo, Missing, ObjectId, Step, digest_of, paths};
use crate::spec::Citation;
use crate::text::Lines;
use crate::track::Tracked;
use crate::track::content::{Snippet, only};
use crate::track::file::leads_to;
use crate::track::file::namesakes::{
    Namesake, Namesakes, SpelledOut, is_beyond_unlisted_files, shortlist,
};
use crate::track::lock::fingerprint::digest;
use crate::track::reader::{Dependency, Moment};
use crate::track::verdict::Age;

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
/// Of more files than this, a shortlist is weighed first.
const MOST_FILES_WEIGHED: usize = 20;

/// What the citations of one document work out once and share.
#[derive(Default)]
pub struct Shared {
    /// By the voter's offset, its lines, its commit, and the ID of the version.
    fits: Memo<(usize, Lines, Option<ObjectId>, u64), f32>,
    /// By a digest of the namesakes' paths.
    spelled_out: Memo<u128, Arc<SpelledOut>>,
}

pub struct Scales<'s, 'a> {
    pub shared: &'s Shared,
    pub dated: &'s DatedCitation<'a>,
    /// The verdict on the same claim, from before its number was edited.
    pub predecessor: Option<&'s Tracked>,
}

impl<'a> Scales<'_, 'a> {
    /// The plausible versions of each of `paths`, best first. Of many files, those are left out
    /// that nothing points to, if one of the rest has the quoted code.
    pub fn weigh(&self, paths: &[String]) -> Result<Vec<Ranked<'a>>, Missing> {
        if let [path] = paths {
            let own = self.dated.own(self.dated.moment, path)?;
            let first = own.lines.clone();
            return Ok(ranking::rank(self.weigh_file(own, &first, 1, &[])?));
        }
        let namesakes = self.dated.reader.namesakes(self.dated.moment, paths)?;
        let spelled_out = self.shared.spelled_out.get(digest_of(&paths), || {
            let text = self.dated.text.as_str();
            let read = |(index, it)| Some((index, file::spelled_out(text, it)?));
            Arc::new(
                namesakes
                    .files
                    .iter()
                    .enumerate()
                    .filter_map(read)
                    .collect(),
            )
        });
        if paths.len() > MOST_FILES_WEIGHED
            && self.predecessor.is_none()
            && let Some(indices) = shortlist(self.dated, &namesakes, &spelled_out)?
        {
            let ranked = self.weigh_files(&namesakes, &spelled_out, indices)?;
            if ranked.first().is_some_and(is_beyond_unlisted_files) {
                return Ok(ranked);
            }
        }
        self.weigh_files(&namesakes, &spelled_out, 0..paths.len())
    }

    fn weigh_files(
        &self,
        namesakes: &Namesakes,
        spelled_out: &SpelledOut,
        indices: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<Ranked<'a>>, Missing> {
        let files = &namesakes.files;
        let first = self.cited_lines(files.first().ok_or(Missing)?)?;
        let survivors = OnceCell::new();
        let mut all = Vec::new();
        for index in indices {
            let lines = self.cited_lines(&files[index])?;
            let mut readings = Vec::from_iter(spelled_out.get(&index).cloned());
            readings.extend(self.read_file(&files[index], &lines)?);
            if !self.is_there_today(&lines.path) {
                let survivors = survivors.get_or_init(|| self.survivors(files));
                let survivors = survivors.as_ref().map_err(|_| Missing)?;
                readings.extend(file::deleted_copy(&lines, survivors));
            }
            let own = Candidate::new(lines, self.dated.moment, Age::Own, 0.0);
            all.extend(self.weigh_file(own, &first, files.len(), &readings)?);
        }
        Ok(ranking::rank(all))
    }

    fn cited_lines(&self, file: &Namesake) -> Result<Snippet, Missing> {
        let lines = self.dated.written.lines.indices();
        Ok(Snippet::new(
            &file.path,
            file.version(self.dated.reader)?,
            lines,
        ))
    }

    /// The versions of one of `file_count` files, each with its votes against `first`.
    fn weigh_file(
        &self,
        own: Candidate<'a>,
        first: &Snippet,
        file_count: usize,
        for_file: &[Reading],
    ) -> Result<Vec<(Candidate<'a>, f32)>, Missing> {
        let lines = own.lines.clone();
        let neighbours = self.neighbours(&lines.path, file_count > 1);
        let mut versions = Vec::new();
        self.add(&mut versions, [own]);
        if file_count <= MOST_FILES_SEARCHED {
            self.add_other_versions(&mut versions, &lines, &neighbours)?;
        }
        let mut weighed = Vec::new();
        for mut candidate in versions {
            candidate.readings.extend_from_slice(for_file);
            let mut votes = 0.0;
            for neighbour in &neighbours {
                votes += self.vote(neighbour, first, &candidate.lines);
            }
            if candidate.age == Age::BeforeCommit {
                votes += self.votes_from_other_files(&candidate)?;
            }
            weighed.push((candidate, votes));
        }
        Ok(weighed)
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
        let dated = self.dated;
        self.add(all, dated.before_commit(own)?);
        self.add(all, dated.before_rebase(own)?);
        if best_fit(all) >= GOOD_FIT {
            return Ok(());
        }
        let quotes_code = dated.quoted_code().next().is_some() || !dated.written.fence().is_empty();
        let has_stale_neighbour = neighbours.iter().any(|other| {
            other.name.as_ref().is_some_and(|name| {
                names::fit_nearby(&own.version, &other.lines.indices(), name).is_none()
                    && own.version.occurrences(name) > 0
            })
        });
        let is_implausible = evidence::total(&all[0].readings) < 0.0;
        if quotes_code || has_stale_neighbour || is_implausible {
            self.add(all, dated.earlier(own, 0, RECENT_VERSIONS)?);
        }
        if best_fit(all) < FAIR_FIT && (quotes_code || has_stale_neighbour) {
            let old = dated.earlier(own, RECENT_VERSIONS, OLD_VERSIONS)?;
            self.add(all, old);
            self.add(all, dated.later(own)?);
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
    fn read_file(&self, namesake: &Namesake, own: &Snippet) -> Result<Vec<Reading>, Missing> {
        let mut readings = Vec::new();
        readings.extend(file::folder_named(&self.dated.written, namesake));
        readings.extend(file::same_folder(self.dated.written_in, &own.path));
        readings.extend(file::has_name(&self.dated.written, own));
        if self.dated.came_with_change_to(&own.path)? {
            readings.push(Reading::new(Reason::ChangedTogether, 1.5));
        }
        Ok(readings)
    }

    fn is_there_today(&self, path: &str) -> bool {
        self.dated
            .reader
            .depend_on(Dependency::File(path.to_owned()));
        self.dated.reader.snapshot.files.contains(path)
    }

    /// The IDs of the versions of those files that are still there today.
    fn survivors(&self, files: &[Namesake]) -> Result<FxHashSet<u64>, Missing> {
        let mut ids = FxHashSet::default();
        for file in files {
            if self.is_there_today(&file.path) {
                ids.insert(file.version(self.dated.reader)?.id());
            }
        }
        Ok(ids)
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
        let lines = voter.lines.indices();
        if own.version.slice(lines.clone()) == other.version.slice(lines) {
            return 0.0;
        }
        evidence::vote(self.fit_of(voter, own), self.fit_of(voter, other))
    }

    /// The points that a neighbour gives to its own lines in a version of the file.
    fn fit_of(&self, voter: &Citation, file: &Snippet) -> f32 {
        let commit = self.dated.brought_by.map(|commit| commit.id);
        let key = (voter.span.start, voter.lines, commit, file.version.id());
        self.shared.fits.get(key, || {
            let lines = file.at(&file.version, voter.lines.indices());
            evidence::total(&evidence::read(voter, &lines))
        })
    }

    /// What the citations of the commit's other files say for the side before that commit.
    fn votes_from_other_files(&self, before: &Candidate) -> Result<f32, Missing> {
        let Moment::Commit(commit) = self.dated.moment else {
            return Ok(0.0);
        };
        let changes = self
            .dated
            .reader
            .history()?
            .changes(Step { commit, parent: 0 })?;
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
                let old = before
                    .lines
                    .at(&self.dated.reader.blob(old)?, lines.clone());
                let new = before.lines.at(&self.dated.reader.blob(new)?, lines);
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
