//! The context that every template gets. `docs/json.md` documents it.

mod anchors;
mod criteria;
pub mod markup;
mod sections;
mod stale;
mod steps;
pub mod templates;
mod work;

use std::cmp::Reverse;

use serde::Serialize;

use super::ci::since::Since;
use super::forge::Forge;
use super::json::view::{self, Status};
use super::mark::Marks;
use super::terminal::diagnostics;
use crate::config::{Rule, Severity};
use crate::model::standing::in_scope;
use crate::model::{Model, Proof, Roadmap};
use crate::ops::trend::{self, Point};
use crate::rules::Finding;
use anchors::Anchors;
use criteria::Suggested;
use sections::RoadmapSection;
use stale::{StaleDocument, StaleRef};
use steps::{Planner, Step};
use work::StageList;

/// What `roadmap report` gives a template: the page, and what its options add.
#[derive(Clone, Copy, Serialize)]
pub struct Context<'c> {
    /// `None` for the built-in report of a branch, which does not need it.
    #[serde(flatten)]
    pub page: Option<&'c Page<'c>>,
    pub since: Option<&'c Since<'c>>,
    /// Whether the template should mark the parts that `--max-chars` may leave out.
    pub marks_parts: bool,
}

#[derive(Serialize)]
pub struct Page<'m> {
    project: Option<String>,
    /// The project, or else the name of the repository's folder.
    project_name: String,
    commit: Option<PageCommit>,
    has_results: bool,
    /// Every criterion is met, all the plan was understood, and no finding is an error.
    ready: bool,
    percent: f64,
    errors: usize,
    warnings: usize,
    baselined: usize,
    #[serde(flatten)]
    status: Status<'m>,
    marks: Marks,
    /// How many criteria that count have tests that caught a mutation.
    guarded: usize,
    work: Vec<StageList<'m>>,
    /// What to do next, the most valuable first.
    steps: Vec<Step>,
    findings: Vec<view::Finding<'m>>,
    /// The findings by rule, errors and the most numerous first.
    attention: Vec<RuleGroup<'m>>,
    /// The stale citations in documents that are not frozen.
    stale_refs: Vec<StaleRef<'m>>,
    stale_documents: Vec<StaleDocument<'m>>,
    trend: Vec<Point>,
    chart: Option<Chart>,
    /// The roadmaps with their phases and criteria nested, the newest under way first.
    sections: Vec<RoadmapSection<'m>>,
}

#[derive(Serialize)]
struct PageCommit {
    id: String,
    date: String,
    /// Whether a document differs from it.
    modified: bool,
}

#[derive(Serialize)]
struct RuleGroup<'m> {
    rule: Rule,
    severity: Severity,
    description: &'static str,
    findings: Vec<view::Finding<'m>>,
}

impl<'m> Page<'m> {
    /// `in_full` adds what takes time to find: the trend and the suggested tests.
    pub fn new(model: &'m Model, findings: &'m [Finding], baselined: usize, in_full: bool) -> Self {
        let status = Status::new(model);
        let work = model.work();
        let stages = work::Stages::new(&work);
        let roadmaps = work::roadmaps(model, &stages);
        let errors = diagnostics::count_errors(findings);
        let (trend, suggested) = if in_full {
            rayon::join(|| trend::trend(model), || criteria::suggest(model))
        } else {
            (Vec::new(), Suggested::default())
        };
        let mut anchors = Anchors::new(model, &roadmaps);
        let mut sections = Vec::new();
        for (roadmap, path) in roadmaps.iter().zip(model.critical_paths(&roadmaps)) {
            sections.push(RoadmapSection::new(
                roadmap, &path, &stages, &anchors, &suggested,
            ));
        }
        let planner = Planner {
            model,
            roadmaps: roadmaps.iter().filter(|it| it.document.counts()).collect(),
            work: &work,
            omissions: &status.omissions,
            findings,
            suggested: &suggested,
            anchors: &anchors,
        };
        let steps = planner.steps();
        let counted = in_scope(model);
        let guarded = counted.iter().filter(|it| it.proof() == Proof::Bitten);
        let stale_refs = stale::references(model, findings);
        let project = Forge::new(model).project;
        Self {
            project_name: project.clone().unwrap_or_else(|| folder_name(model)),
            project,
            commit: commit(model, &roadmaps),
            has_results: model.results.is_some(),
            ready: status.summary.reaches(100.0)
                && errors == 0
                && status.omissions.unread.is_empty(),
            percent: status.summary.percent(),
            errors,
            warnings: findings.len() - errors,
            baselined,
            status,
            guarded: guarded.count(),
            marks: Marks::of(counted),
            work: work::by_stage(&work, &anchors),
            steps,
            findings: findings.iter().map(view::Finding::new).collect(),
            attention: group_by_rule(findings),
            stale_documents: stale::by_document(model, &stale_refs, &mut anchors),
            stale_refs,
            chart: chart(&trend),
            trend,
            sections,
        }
    }
}

fn folder_name(model: &Model) -> String {
    let name = model.snapshot.repo.root.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

fn commit(model: &Model, roadmaps: &[Roadmap]) -> Option<PageCommit> {
    let tip = model.snapshot.tip()?;
    let modified = roadmaps
        .iter()
        .any(|it| model.snapshot.differs_from(tip, it.document.path()));
    Some(PageCommit {
        id: tip.id.to_string(),
        date: trend::date(tip.committed),
        modified,
    })
}

fn group_by_rule(findings: &[Finding]) -> Vec<RuleGroup<'_>> {
    let mut groups = Vec::new();
    for ((severity, rule), same) in diagnostics::by_rule(findings) {
        groups.push(RuleGroup {
            rule,
            severity,
            description: rule.describe().fires_when,
            findings: same.into_iter().map(view::Finding::new).collect(),
        });
    }
    groups.sort_by_key(|group| (group.severity, Reverse(group.findings.len())));
    groups
}

/// Criteria over time: two step lines, as SVG path data in a box of 100 by 100.
#[derive(Serialize)]
struct Chart {
    total: String,
    done: String,
    /// The count at the top of the box.
    top: usize,
}

/// The last step stops short of the right edge, so that it has some width to be seen.
const X_OF_LAST_STEP: f64 = 97.0;

/// `None` with fewer than two points.
fn chart(points: &[Point]) -> Option<Chart> {
    if points.len() < 2 {
        return None;
    }
    let start = points[0].time;
    let duration = points.iter().map(|point| point.time - start).max()?.max(1);
    let top = points.iter().map(|point| point.total).max()?.max(1);
    let mut total = String::new();
    let mut done = String::new();
    let mut x = 0.0f64;
    for point in points {
        // Clocks can disagree, and the line must not run backwards.
        x = x.max((point.time - start) as f64 / duration as f64 * X_OF_LAST_STEP);
        total += &chart_step(x, point.total, top);
        done += &chart_step(x, point.done, top);
    }
    Some(Chart {
        total: format!("M0 100{total}H100"),
        done: format!("M0 100{done}H100"),
        top,
    })
}

fn chart_step(x: f64, count: usize, top: usize) -> String {
    let y = 100.0 - count as f64 / top as f64 * 100.0;
    format!("H{x:.1}V{y:.1}")
}
