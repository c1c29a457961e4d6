//! How many criteria there were, and how many were done, along the main line of history.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::model::{Doc, Model};
use crate::repo::{Commit, History, Memo, Missing, ObjectId, Step};
use crate::spec::ids::Grammar;
use crate::spec::{self, Claim, DocumentKind, SideFile};

const MOST_POINTS: usize = 40;

#[derive(Clone, Serialize)]
pub struct Point {
    pub time: i64,
    pub date: String,
    pub total: usize,
    pub done: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counts {
    total: usize,
    done: usize,
}

/// The documents of one scope as some commit has them.
type Versions<'m> = Vec<(&'m str, ObjectId)>;

/// Counts the criteria in any commit, reading each version of a scope only once.
struct Counter<'m> {
    model: &'m Model,
    history: &'m History,
    /// The paths of each scope's documents.
    scopes: Vec<Vec<&'m str>>,
    counted: Memo<Versions<'m>, Result<Counts, Missing>>,
}

/// The day in UTC of a Unix time.
pub fn date(time: i64) -> String {
    match jiff::Timestamp::from_second(time) {
        Ok(time) => jiff::tz::Offset::UTC.to_datetime(time).date().to_string(),
        Err(_) => String::new(),
    }
}

/// Covers today's documents under today's names, oldest point first.
pub fn trend(model: &Model) -> Vec<Point> {
    let (Some(history), Some(tip)) = (model.snapshot.history(), model.snapshot.tip()) else {
        return Vec::new();
    };
    let scopes = paths_by_scope(model);
    let watched = scopes.iter().flatten().copied().collect();
    let commits = sample(&commits_that_change(history, tip, &watched));
    let counter = Counter {
        model,
        history,
        scopes,
        counted: Memo::default(),
    };
    commits
        .into_par_iter()
        .filter_map(|commit| counter.point(commit).ok())
        .collect()
}

/// For each roadmap that counts, the documents that declare or tick its criteria.
fn paths_by_scope(model: &Model) -> Vec<Vec<&str>> {
    let mut scopes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for roadmap in model.roadmaps() {
        if roadmap.document.counts() {
            scopes.insert(&roadmap.document.written().scope, Vec::new());
        }
    }
    for document in model.documents().map(Doc::written) {
        if (!document.criteria.is_empty() || document.kind == DocumentKind::Tasks)
            && let Some(paths) = scopes.get_mut(document.scope.as_str())
        {
            paths.push(&document.path);
        }
    }
    for path in model.snapshot.files.all() {
        if spec::is_side_file(path) {
            for paths in scopes.values_mut() {
                paths.push(path);
            }
        }
    }
    scopes.into_values().collect()
}

/// The tip, and then each earlier commit that changed a watched file, newest first.
fn commits_that_change<'h>(
    history: &'h History,
    tip: &'h Commit,
    watched: &FxHashSet<&str>,
) -> Vec<&'h Commit> {
    // The walk ends once it has passed the commit that added each of these.
    let mut existing = watched.clone();
    existing.retain(|path| matches!(history.file(tip, path), Ok(Some(_))));

    let mut commits = vec![tip];
    for commit in history.first_parents(tip) {
        if existing.is_empty() {
            break;
        }
        let Ok(changes) = history.changes(Step { commit, parent: 0 }) else {
            break;
        };
        let mut changes_a_watched_file = false;
        for change in changes
            .iter()
            .filter(|change| watched.contains(change.path.as_str()))
        {
            changes_a_watched_file = true;
            if change.old.is_none() {
                existing.remove(change.path.as_str());
            }
        }
        if changes_a_watched_file && commit.id != tip.id {
            commits.push(commit);
        }
    }
    commits
}

/// Evenly spaced commits, with the oldest and the newest among them, oldest first.
fn sample<'h>(newest_first: &[&'h Commit]) -> Vec<&'h Commit> {
    let points = MOST_POINTS.min(newest_first.len());
    let intervals = (points - 1).max(1);
    let oldest = newest_first.len() - 1;
    (0..points)
        .rev()
        .map(|point| newest_first[point * oldest / intervals])
        .collect()
}

impl Counter<'_> {
    fn point(&self, commit: &Commit) -> Result<Point, Missing> {
        let time = commit.committed;
        let mut point = Point {
            time,
            date: date(time),
            total: 0,
            done: 0,
        };
        for paths in &self.scopes {
            let mut versions = Vec::new();
            for &path in paths {
                if let Ok(Some(blob)) = self.history.file(commit, path) {
                    versions.push((path, blob));
                }
            }
            let counts = self
                .counted
                .get(versions.clone(), || self.count(&versions))?;
            point.total += counts.total;
            point.done += counts.done;
        }
        Ok(point)
    }

    fn count(&self, versions: &Versions) -> Result<Counts, Missing> {
        let grammar = Grammar::configured(&self.model.config);
        let cache = &self.model.snapshot.repo.cache;
        cache.get((versions, grammar.cache_key()), || {
            let mut documents = Vec::new();
            let mut side_files = Vec::new();
            for &(path, blob) in versions {
                let text = Arc::new(self.history.text(blob)?);
                if spec::is_side_file(path) {
                    let path = path.to_owned();
                    side_files.push(SideFile { path, text });
                } else if let Ok(document) = spec::read(path, text, &grammar) {
                    documents.push(document);
                }
            }
            spec::resolve(&mut documents, &side_files);
            let claims = documents
                .iter()
                .flat_map(|it| &it.criteria)
                .map(|it| it.claim);
            Ok(Counts {
                total: claims.clone().filter(|&it| it != Claim::Dropped).count(),
                done: claims.filter(|&it| it == Claim::Done).count(),
            })
        })
    }
}
