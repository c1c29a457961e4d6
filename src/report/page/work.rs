//! The work of all roadmaps by its stage, and the order that this gives a page's roadmaps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::anchors::Anchors;
use super::sections::{Awaited, awaited};
use crate::model::{Model, Roadmap, Stage, Work};
use crate::report::terminal::status::by_noun;

#[derive(Serialize)]
pub struct StageList<'m> {
    stage: Stage,
    label: &'static str,
    /// Such as "2 changes, 1 phase".
    size: String,
    items: Vec<Item<'m>>,
}

#[derive(Serialize)]
struct Item<'m> {
    /// `None` for the criteria of a document that are in no phase.
    name: Option<String>,
    title: &'m str,
    doc: &'m str,
    anchor: Option<String>,
    /// What `done` and `total` count: its tasks until they are all ticked, and then its criteria.
    unit: &'static str,
    done: usize,
    total: usize,
    waits_for: Vec<Awaited>,
}

/// A stage with no work is left out, unless every reader will ask about it.
pub fn by_stage<'m>(work: &[Work<'m>], anchors: &Anchors) -> Vec<StageList<'m>> {
    use Stage::{Blocked, CanStart, Finished, UnderWay};
    let mut stages =
        BTreeMap::from([UnderWay, CanStart, Blocked, Finished].map(|it| (it, &work[..0])));
    for same in work.chunk_by(|a, b| a.stage == b.stage) {
        stages.insert(same[0].stage, same);
    }
    let mut lists = Vec::new();
    for (stage, same) in stages {
        lists.push(StageList {
            stage,
            label: stage.label(),
            size: by_noun(same),
            items: same.iter().map(|it| Item::new(it, anchors)).collect(),
        });
    }
    lists
}

impl<'m> Item<'m> {
    fn new(work: &Work<'m>, anchors: &Anchors) -> Self {
        let tally = work.tally();
        let (tasks, with_a_box) = (work.tasks, tally.total - tally.unmarked);
        let (unit, done, total) = if tasks.done < tasks.total || with_a_box == 0 {
            ("task", tasks.done, tasks.total)
        } else {
            ("criterion", tally.done, with_a_box)
        };
        let blocked = work.phase.filter(|_| work.stage == Stage::Blocked);
        Self {
            name: work.phase.map(|phase| phase.name()),
            title: work.title(),
            doc: work.document.path(),
            anchor: anchors.of_work(work),
            unit,
            done,
            total,
            waits_for: blocked.map(|it| awaited(it, anchors)).unwrap_or_default(),
        }
    }
}

/// The stages of the work that counts, by the scope of its roadmap.
#[derive(Default)]
pub struct Stages<'m> {
    most_active: FxHashMap<&'m str, Stage>,
    outside_phases: FxHashMap<&'m str, Stage>,
}

impl<'m> Stages<'m> {
    /// `work` is in the order of its stages.
    pub fn new(work: &[Work<'m>]) -> Self {
        let mut stages = Self::default();
        for each in work {
            let scope = each.document.written().scope.as_str();
            stages.most_active.entry(scope).or_insert(each.stage);
            if each.phase.is_none() {
                stages.outside_phases.insert(scope, each.stage);
            }
        }
        stages
    }

    /// `None` if it is closed, or all its work was dropped.
    pub fn of(&self, roadmap: &Roadmap) -> Option<Stage> {
        let scope = roadmap.document.written().scope.as_str();
        self.most_active.get(scope).copied()
    }

    pub fn outside_phases(&self, roadmap: &Roadmap) -> Option<Stage> {
        let scope = roadmap.document.written().scope.as_str();
        self.outside_phases.get(scope).copied()
    }
}

/// When it was first committed, or the newest of its phases' files was. `None` if that is still
/// to come.
pub fn added(roadmap: &Roadmap) -> Option<i64> {
    let snapshot = &roadmap.document.model.snapshot;
    let history = snapshot.history()?;
    let mut paths = BTreeSet::from([roadmap.document.path()]);
    if roadmap.name() != roadmap.document.path() {
        paths.extend(roadmap.phases.iter().map(|it| it.document().path()));
    }
    let mut newest = None;
    for path in paths {
        let (first, _) = history.changes_to(snapshot.tip()?, path).last()?;
        newest = newest.max(Some(first.committed));
    }
    newest
}

/// The newest one that is under way leads.
pub fn roadmaps<'m>(model: &'m Model, stages: &Stages) -> Vec<Roadmap<'m>> {
    let mut roadmaps = model.roadmaps();
    // Of those added together, `v10.md` is newer than `v9.md`.
    roadmaps.reverse();
    roadmaps.sort_by_cached_key(|roadmap| {
        let stage = stages.of(roadmap);
        let is_met = stage == Some(Stage::Finished) && roadmap.tally().reaches(100.0);
        let added = added(roadmap).unwrap_or(i64::MAX);
        (stage.is_none(), stage, is_met, Reverse(added))
    });
    roadmaps
}
