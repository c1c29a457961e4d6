//! The context that every template gets. `docs/reports.md` documents it.

use std::cmp::Reverse;

use serde::Serialize;

use super::chart::{Chart, chart};
use super::drawing::Drawing;
use super::forge::Forge;
use super::view::{self, Status};
use crate::config::{Rule, Severity};
use crate::model::{Criterion, Model, Phase, Roadmap, SourceLink};
use crate::review::audit::next_step;
use crate::review::trend::{self, Point};
use crate::rules::Finding;
use crate::text::indent_of;
use crate::text::words::shorten;

/// With more criteria than this, a page leaves out source excerpts to stay light.
const MOST_WITH_EXCERPTS: usize = 3_000;
const EXCERPTS_PER_CRITERION: usize = 3;
const EXCERPT_LINES: u32 = 3;
const EXCERPT_WIDTH: usize = 140;

#[derive(Serialize)]
pub struct Page<'m> {
    project: Option<String>,
    commit: Option<PageCommit>,
    has_results: bool,
    /// Every criterion is met, and no finding is an error.
    ready: bool,
    percent: f64,
    errors: usize,
    warnings: usize,
    baselined: usize,
    #[serde(flatten)]
    status: Status<'m>,
    findings: Vec<view::Finding<'m>>,
    /// The findings by rule, errors and the most numerous first.
    attention: Vec<RuleGroup<'m>>,
    /// The stale citations in documents that are not frozen.
    stale_refs: Vec<view::Ref<'m>>,
    trend: Vec<Point>,
    chart: Option<Chart>,
    /// The roadmaps with their phases and criteria nested, those under way first.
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

#[derive(Serialize)]
struct RoadmapSection<'m> {
    #[serde(flatten)]
    roadmap: view::Roadmap<'m>,
    anchor: String,
    finished: bool,
    svg: String,
    mermaid: String,
    groups: Vec<PhaseGroup<'m>>,
}

#[derive(Serialize)]
struct PhaseGroup<'m> {
    /// `None` for the criteria that are in no phase.
    phase: Option<view::Phase<'m>>,
    anchor: String,
    criteria: Vec<PageCriterion<'m>>,
}

#[derive(Serialize)]
struct PageCriterion<'m> {
    #[serde(flatten)]
    criterion: view::Criterion<'m>,
    anchor: String,
    markdown: &'m str,
    next: Option<String>,
    excerpts: Vec<Excerpt<'m>>,
}

#[derive(Serialize)]
struct Excerpt<'m> {
    path: &'m str,
    line: u32,
    code: String,
}

impl<'m> Page<'m> {
    pub fn new(
        model: &'m Model,
        findings: &'m [Finding],
        baselined: usize,
        with_trend: bool,
    ) -> Self {
        let status = Status::new(model);
        let roadmaps = model.roadmaps();
        let errors = findings
            .iter()
            .filter(|it| it.severity == Severity::Error)
            .count();
        let trend = if with_trend {
            trend::trend(model)
        } else {
            Vec::new()
        };
        Self {
            project: Forge::new(model).project,
            commit: commit(model, &roadmaps),
            has_results: model.results.is_some(),
            ready: status.summary.reaches(100.0) && errors == 0,
            percent: status.summary.percent(),
            errors,
            warnings: findings.len() - errors,
            baselined,
            status,
            findings: findings.iter().map(view::Finding::new).collect(),
            attention: group_by_rule(findings),
            stale_refs: stale_references(model),
            chart: chart(&trend),
            trend,
            sections: sections(model, &roadmaps),
        }
    }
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
    for ((severity, rule), same) in super::diagnostics::by_rule(findings) {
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

fn stale_references(model: &Model) -> Vec<view::Ref<'_>> {
    let mut stale = Vec::new();
    for reference in model.live_references() {
        if !reference.is_frozen() && reference.tracked.verdict.is_stale() {
            stale.push(view::Ref::new(reference));
        }
    }
    stale
}

fn sections<'m>(model: &'m Model, roadmaps: &[Roadmap<'m>]) -> Vec<RoadmapSection<'m>> {
    let mut sections = Vec::new();
    for (roadmap, critical_path) in roadmaps.iter().zip(model.critical_paths(roadmaps)) {
        sections.push(RoadmapSection::new(roadmap, &critical_path));
    }
    sections.sort_by_key(|section| {
        let summary = section.roadmap.summary;
        let has_nothing_to_tick = summary.open + summary.unticked == 0;
        let has_not_begun = summary.done == 0;
        (
            section.roadmap.frozen,
            section.finished,
            has_nothing_to_tick,
            has_not_begun,
        )
    });
    sections
}

impl<'m> RoadmapSection<'m> {
    fn new(roadmap: &Roadmap<'m>, critical_path: &[Phase<'m>]) -> Self {
        let doc_number = roadmap.document.index.index();
        let mut groups = Vec::new();
        for &phase in &roadmap.phases {
            groups.push(PhaseGroup {
                phase: Some(view::Phase::new(phase)),
                anchor: super::drawing::phase_id(phase),
                criteria: phase.criteria().map(PageCriterion::new).collect(),
            });
        }
        let in_no_phase = roadmap
            .criteria
            .iter()
            .copied()
            .filter(|it| it.phase().is_none());
        let criteria: Vec<_> = in_no_phase.map(PageCriterion::new).collect();
        if !criteria.is_empty() {
            groups.push(PhaseGroup {
                phase: None,
                anchor: format!("o{doc_number}"),
                criteria,
            });
        }

        let view = view::Roadmap::new(roadmap, critical_path);
        let mut section = Self {
            anchor: format!("d{doc_number}"),
            finished: view.summary.met == view.summary.total,
            roadmap: view,
            svg: String::new(),
            mermaid: String::new(),
            groups,
        };
        let drawing = Drawing::of_roadmap(roadmap, critical_path);
        if !drawing.nodes.is_empty() {
            section.svg = drawing.svg(true);
            section.mermaid = drawing.mermaid();
        }
        section
    }
}

impl<'m> PageCriterion<'m> {
    fn new(criterion: Criterion<'m>) -> Self {
        let model = criterion.model;
        let mut excerpts = Vec::new();
        if model.criteria().len() <= MOST_WITH_EXCERPTS {
            let sources = criterion
                .evidence()
                .sources
                .iter()
                .take(EXCERPTS_PER_CRITERION);
            excerpts = sources
                .filter_map(|source| Excerpt::read(model, source))
                .collect();
        }
        let label = criterion.unique_label();
        Self {
            criterion: view::Criterion::new(criterion),
            anchor: label.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-"),
            markdown: &criterion.written().markdown,
            next: next_step(criterion),
            excerpts,
        }
    }
}

impl<'m> Excerpt<'m> {
    /// The first lines at a source, less their common indent. `None` if they are all blank.
    fn read(model: &Model, source: &'m SourceLink) -> Option<Self> {
        let text = model.snapshot.text(&source.path).ok()?;
        let numbers = source.line..source.line + EXCERPT_LINES;
        let lines: Vec<&str> = numbers.map(|number| text.line(number)).collect();
        let with_code = lines.iter().filter(|line| !line.trim().is_empty());
        let indent = with_code.map(|line| indent_of(line)).min()?;
        let mut code = String::new();
        for line in lines {
            let rest = line.get(indent..).unwrap_or_default();
            if rest.len() > EXCERPT_WIDTH {
                code += &shorten(rest, EXCERPT_WIDTH);
            } else {
                code += rest;
            }
            code.push('\n');
        }
        Some(Self {
            path: &source.path,
            line: source.line,
            code: code.trim_end().to_owned(),
        })
    }
}
