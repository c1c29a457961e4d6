//! The context that every template gets. `docs/reports.md` documents it.

use serde::Serialize;

use super::chart::{Chart, chart};
use super::drawing::Drawing;
use super::forge::Forge;
use super::view::{self, Status};
use crate::config::{Rule, Severity};
use crate::model::{self, Model};
use crate::review::audit::next_step;
use crate::review::trend::{self, Point};
use crate::rules::Finding;
use crate::text::words::shorten;

/// With more criteria than this, a page leaves out source excerpts to stay light.
const MOST_WITH_EXCERPTS: usize = 3_000;
const EXCERPTS_PER_CRITERION: usize = 3;

#[derive(Serialize)]
pub struct Page<'m> {
    project: Option<String>,
    commit: Option<Commit>,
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
    attention: Vec<Group<'m>>,
    /// The stale citations in documents that are not frozen.
    stale_refs: Vec<view::Ref<'m>>,
    trend: Vec<Point>,
    chart: Option<Chart>,
    /// The roadmaps with their phases and criteria nested, those under way first.
    sections: Vec<Section<'m>>,
}

#[derive(Serialize)]
struct Commit {
    id: String,
    date: String,
    /// Whether a document differs from it.
    modified: bool,
}

#[derive(Serialize)]
struct Group<'m> {
    rule: Rule,
    severity: Severity,
    description: &'static str,
    findings: Vec<view::Finding<'m>>,
}

#[derive(Serialize)]
struct Section<'m> {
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
    criteria: Vec<Entry<'m>>,
}

#[derive(Serialize)]
struct Entry<'m> {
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
        let errors = findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count();
        let roadmaps = model.roadmaps();
        let mut sections: Vec<Section> = roadmaps
            .iter()
            .zip(view::critical_paths(model, &roadmaps))
            .map(|(roadmap, path)| Section::new(model, roadmap, &path))
            .collect();
        sections.sort_by_key(
            |Section {
                 roadmap:
                     view::Roadmap {
                         frozen, summary, ..
                     },
                 finished,
                 ..
             }| {
                (
                    *frozen,
                    *finished,
                    summary.open + summary.unticked == 0,
                    summary.done == 0,
                )
            },
        );
        let mut by_rule: Vec<&Finding> = findings.iter().collect();
        by_rule.sort_by_key(|finding| (finding.severity, finding.rule));
        let group = |same: &[&'m Finding]| Group {
            rule: same[0].rule,
            severity: same[0].severity,
            description: same[0].rule.describe().fires_when,
            findings: same
                .iter()
                .map(|finding| view::Finding::new(finding))
                .collect(),
        };
        let mut attention: Vec<Group> = by_rule
            .chunk_by(|a, b| (a.severity, a.rule) == (b.severity, b.rule))
            .map(group)
            .collect();
        attention.sort_by_key(|group| (group.severity, std::cmp::Reverse(group.findings.len())));
        let trend = if with_trend {
            trend::trend(model)
        } else {
            Vec::new()
        };
        let is_modified = |tip| {
            roadmaps
                .iter()
                .any(|roadmap| model.snapshot.differs_from(tip, model.path(roadmap.doc)))
        };
        Self {
            project: Forge::new(model).project,
            commit: model.snapshot.tip().map(|tip| Commit {
                id: tip.id.to_string(),
                date: trend::date(tip.committed),
                modified: is_modified(tip),
            }),
            has_results: model.results.is_some(),
            ready: status.summary.reaches(100.0) && errors == 0,
            percent: status.summary.percent(),
            errors,
            warnings: findings.len() - errors,
            baselined,
            status,
            findings: findings.iter().map(view::Finding::new).collect(),
            attention,
            stale_refs: model
                .references()
                .filter(|reference| {
                    !reference.file.is_frozen && reference.tracked.verdict.is_stale()
                })
                .map(view::Ref::new)
                .collect(),
            chart: chart(&trend),
            trend,
            sections,
        }
    }
}

impl<'m> Section<'m> {
    fn new(model: &'m Model, roadmap: &model::Roadmap, critical_path: &[usize]) -> Self {
        let mut drawing = Drawing::default();
        drawing.add_roadmap(model, roadmap, critical_path);
        let entries = |criteria: &[usize]| {
            criteria
                .iter()
                .map(|&index| Entry::new(model, index))
                .collect()
        };
        let in_phase = |&index: &usize| PhaseGroup {
            phase: Some(view::Phase::new(model, index)),
            anchor: format!("p{index}"),
            criteria: entries(&model.phases[index].criteria),
        };
        let loose: Vec<usize> = roadmap
            .criteria
            .iter()
            .copied()
            .filter(|&index| model.criteria[index].phase.is_none())
            .collect();
        let loose = (!loose.is_empty()).then(|| PhaseGroup {
            phase: None,
            anchor: format!("o{}", roadmap.doc),
            criteria: entries(&loose),
        });
        let view = view::Roadmap::new(model, roadmap, critical_path);
        let (svg, mermaid) = if drawing.nodes.is_empty() {
            Default::default()
        } else {
            (drawing.svg(true), drawing.mermaid())
        };
        Self {
            anchor: format!("d{}", roadmap.doc),
            finished: view.summary.met == view.summary.total,
            roadmap: view,
            svg,
            mermaid,
            groups: roadmap.phases.iter().map(in_phase).chain(loose).collect(),
        }
    }
}

impl<'m> Entry<'m> {
    fn new(model: &'m Model, index: usize) -> Self {
        let criterion = &model.criteria[index];
        let excerpt = |source: &'m model::SourceLink| {
            let text = model.snapshot.text(&source.path).ok()?;
            let lines: Vec<&str> = (source.line..source.line + 3)
                .map(|line| text.line(line))
                .collect();
            let indent = lines
                .iter()
                .filter(|line| !line.trim().is_empty())
                .map(|line| crate::text::indent_of(line))
                .min()?;
            let cut = |line: &&str| {
                line.get(indent..).map_or(String::new(), |rest| {
                    if rest.len() > 140 {
                        shorten(rest, 140)
                    } else {
                        rest.to_owned()
                    }
                })
            };
            Some(Excerpt {
                path: &source.path,
                line: source.line,
                code: lines
                    .iter()
                    .map(cut)
                    .collect::<Vec<_>>()
                    .join("\n")
                    .trim_end()
                    .to_owned(),
            })
        };
        let most = if model.criteria.len() <= MOST_WITH_EXCERPTS {
            EXCERPTS_PER_CRITERION
        } else {
            0
        };
        Self {
            criterion: view::Criterion::new(model, index),
            anchor: model
                .unique_label(criterion)
                .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-"),
            markdown: &model.written(criterion).markdown,
            next: next_step(model, criterion),
            excerpts: criterion
                .evidence
                .sources
                .iter()
                .take(most)
                .filter_map(excerpt)
                .collect(),
        }
    }
}
