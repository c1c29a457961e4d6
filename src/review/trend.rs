//! How many criteria there were, and how many were done, along the main line of history.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use crate::model::Model;
use crate::repo::{Commit, History, Memo, Missing, ObjectId, Step};
use crate::spec::ids::Grammar;
use crate::spec::{self, Claim, Kind};

const MOST_POINTS: usize = 40;

#[derive(Clone, Serialize)]
pub struct Point {
    pub time: i64,
    pub date: String,
    pub total: usize,
    pub done: usize,
}

pub fn date(time: i64) -> String {
    jiff::Timestamp::from_second(time)
        .map(|time| jiff::tz::Offset::UTC.to_datetime(time).date().to_string())
        .unwrap_or_default()
}

/// Covers today's documents under today's names, oldest point first.
pub fn trend(model: &Model) -> Vec<Point> {
    let Some((history, tip)) = model.snapshot.history().zip(model.snapshot.tip()) else {
        return Vec::new();
    };
    let mut scopes: BTreeMap<&str, Vec<&str>> = model
        .roadmaps()
        .iter()
        .filter(|roadmap| model.counts(roadmap.doc))
        .map(|roadmap| (model.documents[roadmap.doc].scope.as_str(), Vec::new()))
        .collect();
    for document in model
        .documents
        .iter()
        .filter(|document| !document.criteria.is_empty() || document.kind == Kind::Tasks)
    {
        scopes
            .entry(&document.scope)
            .and_modify(|paths| paths.push(&document.path));
    }
    let watched: rustc_hash::FxHashSet<&str> = scopes.values().flatten().copied().collect();
    let mut unborn: rustc_hash::FxHashSet<&str> = watched
        .iter()
        .copied()
        .filter(|path| history.file(tip, path).is_ok_and(|blob| blob.is_some()))
        .collect();
    let mut commits = vec![tip];
    for commit in history.first_parents(tip) {
        let Some(changes) = history
            .changes(Step { commit, parent: 0 })
            .ok()
            .filter(|_| !unborn.is_empty())
        else {
            break;
        };
        let own: Vec<_> = changes
            .iter()
            .filter(|change| watched.contains(change.path.as_str()))
            .collect();
        for added in own.iter().filter(|change| change.old.is_none()) {
            unborn.remove(added.path.as_str());
        }
        commits.extend((!own.is_empty() && commit.id != tip.id).then_some(commit));
    }
    let sampled: Vec<&Commit> = (0..MOST_POINTS.min(commits.len()))
        .rev()
        .map(|step| {
            commits[step * (commits.len() - 1) / (MOST_POINTS.min(commits.len()) - 1).max(1)]
        })
        .collect();
    let counted = Memo::default();
    let point = |commit: &Commit| -> Result<Point, Missing> {
        let mut point = Point {
            time: commit.committed,
            date: date(commit.committed),
            total: 0,
            done: 0,
        };
        for paths in scopes.values() {
            let files: Vec<(&str, ObjectId)> = paths
                .iter()
                .filter_map(|path| Some((*path, history.file(commit, path).ok()??)))
                .collect();
            let (total, done) = counted.get(files.clone(), || count(model, history, &files))?;
            (point.total, point.done) = (point.total + total, point.done + done);
        }
        Ok(point)
    };
    sampled
        .into_par_iter()
        .filter_map(|commit| point(commit).ok())
        .collect()
}

fn count(
    model: &Model,
    history: &History,
    files: &[(&str, ObjectId)],
) -> Result<(usize, usize), Missing> {
    let prefixes = model.config.id_prefixes();
    model.snapshot.repo.cache.get((files, &prefixes), || {
        let mut documents = Vec::new();
        for (path, blob) in files {
            documents.extend(
                spec::read(
                    path,
                    Arc::new(history.text(*blob)?),
                    &Grammar::new(&prefixes),
                )
                .ok(),
            );
        }
        spec::settle(&mut documents);
        let claims = || {
            documents
                .iter()
                .flat_map(|document| &document.criteria)
                .map(|criterion| criterion.claim)
        };
        Ok((
            claims().filter(|&claim| claim != Claim::Dropped).count(),
            claims().filter(|&claim| claim == Claim::Done).count(),
        ))
    })
}
