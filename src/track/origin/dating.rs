//! Dates the citations of text that is in no commit, such as an issue's.
//!
//! With one commit to go by, that commit stands for the one that wrote them. Otherwise the names
//! beside them pick the moments that fit best, and a citation is dated only if it means the same
//! code at all of those.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Origin;
use crate::repo::{Missing, ObjectId, Step, paths};
use crate::spec::Citation;
use crate::text::STDIN;
use crate::track::content::{Snippet, Version};
use crate::track::file;
use crate::track::follow::{Whereabouts, follow};
use crate::track::reader::{Moment, VersionReader};
use crate::track::version::names::{self, Fit};

/// How many changes to the cited files are searched, the newest first.
const MAX_CHANGES: usize = 200;
/// Quoted code that a file has more often than this may be on any line by chance.
const MAX_REPEATS: usize = 3;
/// Lines are the same in two versions if this many on each side are the same too.
const SURROUNDING_LINES: usize = 3;

/// What a name adds to the score of a version.
const AROUND_THE_LINES: u32 = 1;
const ON_THE_LINES: u32 = 2;
const ON_THE_FIRST_LINE: u32 = 3;
const DEFINED_THERE: u32 = 4;

/// The origin of each citation at `indices`, or `Missing` where nothing dates it. The text was
/// written against one of `commits`, or at any time if there is none.
pub fn origins(
    reader: &VersionReader,
    citations: &[Citation],
    indices: &[usize],
    commits: &[ObjectId],
) -> Vec<Result<Origin, Missing>> {
    let cited: Vec<&Citation> = indices.iter().map(|&index| &citations[index]).collect();
    let dates = match commits {
        [commit] => vec![Ok(Some(*commit)); cited.len()],
        _ => by_names(reader, &cited, commits).unwrap_or_else(|_| vec![Err(Missing); cited.len()]),
    };
    let companions: Arc<[Citation]> = citations.into();
    let mut origins = Vec::new();
    for (citation, date) in cited.into_iter().zip(dates) {
        origins.push(date.map(|commit| Origin {
            commit,
            doc: STDIN.to_owned(),
            citation: citation.clone(),
            companions: Arc::clone(&companions),
            predecessor: None,
        }));
    }
    origins
}

/// The commit that a citation was written against; `None` for the work tree.
type Date = Result<Option<ObjectId>, Missing>;

/// The moments at which the text may have been written.
struct Timeline<'a> {
    /// Newest first.
    moments: Vec<Moment<'a>>,
    /// Every file that a citation may have meant at one of them.
    paths: BTreeSet<String>,
    /// Whether no other moment is possible.
    is_complete: bool,
}

/// What one citation would mean at one moment.
#[derive(Default)]
struct Reading {
    score: u32,
    /// Its lines in each of the files that fit it best.
    snippets: Vec<Snippet>,
}

fn by_names(
    reader: &VersionReader,
    cited: &[&Citation],
    commits: &[ObjectId],
) -> Result<Vec<Date>, Missing> {
    let timeline = if commits.is_empty() {
        Timeline::of_changes(reader, cited)?
    } else {
        Timeline::of_commits(reader, cited, commits)?
    };
    let readings: Vec<Vec<Reading>> = cited
        .par_iter()
        .map(|citation| timeline.readings(reader, citation))
        .collect::<Result<_, _>>()?;
    let mut totals = vec![0; timeline.moments.len()];
    for of_citation in &readings {
        for (total, reading) in totals.iter_mut().zip(of_citation) {
            *total += reading.score;
        }
    }
    let date = |readings: &Vec<Reading>| timeline.date(reader, readings, &totals);
    Ok(readings.par_iter().map(date).collect())
}

impl<'a> Timeline<'a> {
    fn of_commits(
        reader: &VersionReader<'a>,
        cited: &[&Citation],
        commits: &[ObjectId],
    ) -> Result<Self, Missing> {
        let mut moments = Vec::new();
        let mut paths = BTreeSet::new();
        for &id in commits {
            let moment = Moment::Commit(reader.history()?.commit(id)?);
            paths.extend(files_at(reader, moment, cited)?);
            moments.push(moment);
        }
        Ok(Self {
            moments,
            paths,
            is_complete: true,
        })
    }

    /// The work tree, its commit, and the commit before each change to a cited file.
    fn of_changes(reader: &VersionReader<'a>, cited: &[&Citation]) -> Result<Self, Missing> {
        let history = reader.history()?;
        let mut timeline = Self {
            moments: vec![Moment::Now],
            paths: files_at(reader, Moment::Now, cited)?,
            is_complete: true,
        };
        let Some(tip) = reader.snapshot.tip() else {
            return Ok(timeline);
        };
        timeline.moments.push(Moment::Commit(tip));
        let file_names: FxHashSet<&str> =
            cited.iter().map(|it| paths::name(&it.file.path)).collect();
        for commit in history.first_parents(tip) {
            let parent = history.parent(commit, 0);
            if parent.is_err() || timeline.moments.len() > MAX_CHANGES {
                timeline.is_complete = false;
                break;
            }
            let mut changes_a_cited_file = false;
            for change in history.changes(Step { commit, parent: 0 })? {
                if file_names.contains(paths::name(&change.path))
                    && cited.iter().any(|it| may_mean(it, &change.path))
                {
                    timeline.paths.insert(change.path.clone());
                    changes_a_cited_file = true;
                }
            }
            if changes_a_cited_file && let Ok(Some(parent)) = parent {
                timeline.moments.push(Moment::Commit(parent));
            }
        }
        Ok(timeline)
    }

    /// One for each moment.
    fn readings(
        &self,
        reader: &VersionReader,
        citation: &Citation,
    ) -> Result<Vec<Reading>, Missing> {
        let paths: Vec<&String> = self
            .paths
            .iter()
            .filter(|it| may_mean(citation, it))
            .collect();
        let mut scores: FxHashMap<u64, u32> = FxHashMap::default();
        let mut readings = Vec::new();
        for &moment in &self.moments {
            let mut best = Reading::default();
            for &path in &paths {
                let Some(version) = reader.version(moment, path)? else {
                    continue;
                };
                let cited = citation.lines.indices();
                let lines = cited.start..cited.end.min(version.length());
                if lines.is_empty() {
                    continue;
                }
                let known = scores.entry(version.id());
                let score = *known.or_insert_with(|| score(&version, citation));
                if score > best.score {
                    best.score = score;
                    best.snippets.clear();
                }
                if score == best.score {
                    best.snippets.push(Snippet::new(path, version, lines));
                }
            }
            readings.push(best);
        }
        Ok(readings)
    }

    /// The newest of the moments that fit best, if the citation means the same at all of them.
    fn date(&self, reader: &VersionReader, readings: &[Reading], totals: &[u32]) -> Date {
        // Its own name rules moments out. All the names together rank the rest.
        let rank = |index: usize| (readings[index].score > 0, totals[index]);
        let mut best: Vec<usize> = (0..readings.len()).collect();
        best.retain(|&index| !readings[index].snippets.is_empty());
        let Some(top) = best.iter().map(|&index| rank(index)).max() else {
            // It fits no file at any moment, so the date makes no difference.
            return self
                .is_complete
                .then(|| self.moments[0].id())
                .ok_or(Missing);
        };
        best.retain(|&index| rank(index) == top);

        let newest = best[0];
        let is_named = totals[newest] >= ON_THE_LINES;
        let needs_no_name = self.is_complete && (newest == 0 || totals[newest] > 0);
        if !is_named && !needs_no_name {
            return Err(Missing);
        }
        let mut followed = FxHashSet::default();
        let mut places = FxHashMap::default();
        for index in best {
            for snippet in &readings[index].snippets {
                if !followed.insert((&snippet.path, with_surroundings(snippet))) {
                    continue;
                }
                let place = match follow(reader, snippet, self.moments[index].commit())? {
                    Whereabouts::Intact(now) | Whereabouts::Edited(now) => {
                        Some((now.path, now.lines))
                    }
                    Whereabouts::LinesDeleted | Whereabouts::FileDeleted => None,
                };
                if *places.entry(&snippet.path).or_insert(place.clone()) != place {
                    return Err(Missing);
                }
            }
        }
        Ok(self.moments[newest].id())
    }
}

fn files_at(
    reader: &VersionReader,
    moment: Moment,
    cited: &[&Citation],
) -> Result<BTreeSet<String>, Missing> {
    let mut paths = BTreeSet::new();
    for citation in cited {
        paths.extend(file::candidates(reader, moment, STDIN, &citation.file)?);
    }
    Ok(paths)
}

fn may_mean(citation: &Citation, path: &str) -> bool {
    file::leads_to(&citation.file, STDIN, path)
}

fn with_surroundings(snippet: &Snippet) -> &str {
    let start = snippet.lines.start.saturating_sub(SURROUNDING_LINES);
    let end = snippet.lines.end + SURROUNDING_LINES;
    let version = &snippet.version;
    version.slice(start..end.min(version.length()))
}

/// How well the name or the code quoted beside a citation fits its lines in one version.
fn score(version: &Version, citation: &Citation) -> u32 {
    let lines = citation.lines.indices();
    let first_line = version.line(lines.start);
    let mut best = 0;
    if let Some(name) = &citation.name {
        best = match names::fit(version, &lines, name) {
            Fit::OnFirstLine if names::defines(first_line, name) => DEFINED_THERE,
            Fit::OnFirstLine => ON_THE_FIRST_LINE,
            Fit::Within => ON_THE_LINES,
            Fit::Around => AROUND_THE_LINES,
            Fit::Elsewhere | Fit::NotInFile => 0,
        };
    }
    for hint in &citation.hints {
        if names::defines(first_line, hint) {
            best = best.max(ON_THE_FIRST_LINE);
        } else if names::is_on(version, &lines, hint)
            && version.text.as_str().matches(hint.as_str()).count() <= MAX_REPEATS
        {
            best = best.max(ON_THE_LINES);
        }
    }
    best
}
