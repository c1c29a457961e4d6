//! The graph as nodes and edges to draw, and as DOT, Mermaid and SVG.

use std::collections::BTreeMap;

use serde::Serialize;

use super::layout::{Slot, lay_out};
use super::markup::escape_xml;
use crate::model::{Model, Roadmap};
use crate::review::audit::{Tally, standing};
use crate::text::words::shorten;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Phase,
    PullRequest,
    Criterion,
    Test,
}

#[derive(Serialize)]
pub struct Node<'m> {
    pub id: String,
    pub kind: Kind,
    pub doc: &'m str,
    pub name: String,
    pub title: String,
    pub state: &'static str,
    /// The state in words, with progress.
    pub caption: String,
    pub critical: bool,
}

#[derive(Serialize)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub critical: bool,
}

#[derive(Default, Serialize)]
pub struct Drawing<'m> {
    pub nodes: Vec<Node<'m>>,
    pub edges: Vec<Edge>,
}

/// The fill and outline of a state, for formats that carry their own colours.
fn colours(state: &str) -> (&'static str, &'static str) {
    match state {
        "done" | "met" | "waived" | "sound" => ("#dff5e4", "#1a7f37"),
        "active" | "unticked" => ("#dfeeff", "#0b62c4"),
        "blocked" | "weak" => ("#fff3d1", "#8a5a00"),
        "unproven" => ("#ffe5e3", "#c22a2f"),
        _ => ("#f6f7f9", "#59636e"),
    }
}

impl<'m> Drawing<'m> {
    fn connect(&mut self, from: String, to: String, critical: bool) {
        self.edges.push(Edge { from, to, critical });
    }

    fn add_phase(&mut self, model: &'m Model, index: usize, critical: bool) {
        let (phase, tally) = (
            &model.phases[index],
            Tally::of(model, &model.phases[index].criteria),
        );
        let caption = format!("{} · {}/{} met", phase.state.name(), tally.met, tally.total);
        let (name, title) = (phase.alias.clone(), model.heading(phase).title.clone());
        self.nodes.push(Node {
            id: format!("p{index}"),
            kind: Kind::Phase,
            doc: model.path(phase.doc),
            name,
            title,
            state: phase.state.name(),
            caption,
            critical,
        });
    }

    pub fn add_roadmap(&mut self, model: &'m Model, roadmap: &Roadmap, critical_path: &[usize]) {
        let next_on_path: BTreeMap<usize, usize> = critical_path
            .windows(2)
            .map(|pair| (pair[0], pair[1]))
            .collect();
        let mut requests = BTreeMap::new();
        for &index in &roadmap.phases {
            let phase = &model.phases[index];
            self.add_phase(
                model,
                index,
                next_on_path.contains_key(&index)
                    || (critical_path.len() > 1 && critical_path.last() == Some(&index)),
            );
            for &other in phase
                .depends_on
                .iter()
                .filter(|other| roadmap.phases.binary_search(other).is_ok())
            {
                self.connect(
                    format!("p{other}"),
                    format!("p{index}"),
                    next_on_path.get(&other) == Some(&index),
                );
            }
            for blocker in &phase.blockers {
                requests.insert(
                    blocker.pull_request,
                    (blocker.merged, model.path(phase.doc)),
                );
                self.connect(
                    format!("r{}_{}", roadmap.doc, blocker.pull_request),
                    format!("p{index}"),
                    false,
                );
            }
        }
        for (number, (merged, doc)) in requests {
            let (state, caption) = if merged {
                ("done", "merged")
            } else {
                ("blocked", "not merged")
            };
            let (id, name) = (
                format!("r{}_{number}", roadmap.doc),
                format!("PR #{number}"),
            );
            self.nodes.push(Node {
                id,
                kind: Kind::PullRequest,
                doc,
                name,
                title: "Outside blocker".to_owned(),
                state,
                caption: caption.to_owned(),
                critical: false,
            });
        }
    }

    /// One phase, down to its criteria and their tests.
    pub fn of_phase(model: &'m Model, phase: usize) -> Self {
        let (mut drawing, doc) = (Self::default(), model.path(model.phases[phase].doc));
        drawing.add_phase(model, phase, false);
        let mut tests = BTreeMap::new();
        for &index in &model.phases[phase].criteria {
            let criterion = &model.criteria[index];
            let (name, title) = (
                criterion
                    .id
                    .clone()
                    .unwrap_or_else(|| format!("line {}", criterion.line)),
                model.written(criterion).text.replace(['`', '*'], ""),
            );
            let caption = format!("{} · {}", criterion.claim.name(), criterion.proof.name());
            drawing.nodes.push(Node {
                id: format!("c{index}"),
                kind: Kind::Criterion,
                doc,
                name,
                title,
                state: standing(model, criterion).name(),
                caption,
                critical: false,
            });
            drawing.connect(format!("c{index}"), format!("p{phase}"), false);
            for linked in &criterion.evidence.tests {
                let fresh_id = format!("t{}", tests.len());
                let id = tests
                    .entry((&linked.path, &linked.test.names))
                    .or_insert(fresh_id.clone())
                    .clone();
                let state = if linked.weakness().is_some() {
                    "weak"
                } else {
                    "sound"
                };
                let (name, title, caption) = (
                    linked.test.own_name().to_owned(),
                    linked.path.clone(),
                    linked
                        .result
                        .map_or(state, |result| result.name())
                        .to_owned(),
                );
                drawing.nodes.extend((id == fresh_id).then(|| Node {
                    id: id.clone(),
                    kind: Kind::Test,
                    doc,
                    name,
                    title,
                    state,
                    caption,
                    critical: false,
                }));
                drawing.connect(id, format!("c{index}"), false);
            }
        }
        drawing
    }

    fn groups(&self) -> Vec<&[Node<'m>]> {
        self.nodes.chunk_by(|a, b| a.doc == b.doc).collect()
    }

    pub fn dot(&self) -> String {
        let quote = |text: &str| {
            text.replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
                .replace('\n', " ")
        };
        let mut out = "digraph roadmap {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"];\n".to_owned();
        for (index, group) in self.groups().into_iter().enumerate() {
            out += &format!(
                "  subgraph cluster_{index} {{\n    label=\"{}\";\n",
                quote(group[0].doc)
            );
            for node in group {
                let ((fill, outline), width) =
                    (colours(node.state), if node.critical { 3 } else { 1 });
                let label = [&node.name, &shorten(&node.title, 48), &node.caption]
                    .map(|line| quote(line))
                    .join("\\n");
                out += &format!(
                    "    {} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{outline}\", penwidth={width}];\n",
                    node.id
                );
            }
            out += "  }\n";
        }
        out.extend(self.edges.iter().map(|edge| {
            format!(
                "  {} -> {}{};\n",
                edge.from,
                edge.to,
                if edge.critical { " [penwidth=3]" } else { "" }
            )
        }));
        out + "}\n"
    }

    pub fn mermaid(&self) -> String {
        let quote = |text: &str| {
            text.chars()
                .map(|c| {
                    if c.is_alphanumeric() || " .,-_/·…".contains(c) {
                        c.to_string()
                    } else {
                        format!("#{};", u32::from(c))
                    }
                })
                .collect::<String>()
        };
        let (mut out, groups) = ("flowchart LR\n".to_owned(), self.groups());
        for (index, group) in groups.iter().enumerate() {
            out.extend(
                (groups.len() > 1)
                    .then(|| format!("  subgraph g{index}[\"{}\"]\n", quote(group[0].doc))),
            );
            for node in *group {
                let lines = [&node.name, &shorten(&node.title, 40), &node.caption]
                    .into_iter()
                    .filter(|line| !line.is_empty())
                    .map(|line| quote(line))
                    .collect::<Vec<_>>();
                out += &format!(
                    "  {}[\"{}\"]:::{}\n",
                    node.id,
                    lines.join("<br/>"),
                    node.state
                );
            }
            out.extend((groups.len() > 1).then_some("  end\n"));
        }
        out.extend(
            self.edges
                .iter()
                .map(|edge| format!("  {} --> {}\n", edge.from, edge.to)),
        );
        let critical: Vec<String> = self
            .edges
            .iter()
            .enumerate()
            .filter(|(_, edge)| edge.critical)
            .map(|(index, _)| index.to_string())
            .collect();
        out.extend(
            (!critical.is_empty())
                .then(|| format!("  linkStyle {} stroke-width:4px\n", critical.join(","))),
        );
        let states: BTreeMap<&str, _> = self
            .nodes
            .iter()
            .map(|node| (node.state, colours(node.state)))
            .collect();
        out.extend(states.iter().map(|(state, (fill, outline))| {
            format!("  classDef {state} fill:{fill},stroke:{outline},color:#1f2328\n")
        }));
        out
    }

    /// `in_page` links each phase to its section, and leaves the background to the page.
    pub fn svg(&self, in_page: bool) -> String {
        const NODE: (f32, f32) = (188.0, 62.0);
        const PITCH: (f32, f32) = (228.0, 76.0);
        let (groups, mut body, mut width, mut top) = (self.groups(), String::new(), 0.0f32, 0.0);
        for group in &groups {
            let local: BTreeMap<&str, usize> = group
                .iter()
                .enumerate()
                .map(|(index, node)| (node.id.as_str(), index))
                .collect();
            let (edges, pairs): (Vec<&Edge>, Vec<_>) = self
                .edges
                .iter()
                .filter_map(|edge| {
                    Some((
                        edge,
                        (
                            *local.get(edge.from.as_str())?,
                            *local.get(edge.to.as_str())?,
                        ),
                    ))
                })
                .unzip();
            let layout = lay_out(group.len(), &pairs);
            if !in_page {
                body += &format!(
                    r##"<text x="8" y="{}" font-weight="600" fill="#1f2328">{}</text>"##,
                    top + 22.0,
                    escape_xml(group[0].doc)
                );
                top += 28.0;
            }
            let place = |(column, middle): Slot| {
                (
                    8.0 + column as f32 * PITCH.0,
                    (top + middle * PITCH.1).round(),
                )
            };
            for ((edge, &(from, to)), route) in edges.iter().zip(&pairs).zip(&layout.routes) {
                let ((mut x, mut y), (end_x, end_y)) =
                    (place(layout.nodes[from]), place(layout.nodes[to]));
                x += NODE.0;
                let mut path = format!("M{x} {y}");
                for (next_x, next_y, run) in route
                    .iter()
                    .map(|&slot| (place(slot).0, place(slot).1, NODE.0))
                    .chain([(end_x - 8.0, end_y, 0.0)])
                {
                    path += &format!(
                        "C{} {y} {} {next_y} {next_x} {next_y}h{run}",
                        x + 20.0,
                        next_x - 20.0
                    );
                    (x, y) = (next_x + run, next_y);
                }
                let (class, colour, thickness) = if edge.critical {
                    ("edge critical", "#1f2328", 3.0)
                } else {
                    ("edge", "#8c959f", 1.3)
                };
                body += &format!(
                    r#"<g class="{class}" color="{colour}"><path d="{path}" fill="none" stroke="currentColor" stroke-width="{thickness}"/><path d="M{end_x} {end_y}l-9 -5v10z" fill="currentColor"/></g>"#
                );
            }
            for (node, &slot) in group.iter().zip(&layout.nodes) {
                let ((x, y), (fill, outline)) = (place(slot), colours(node.state));
                let said = escape_xml(&format!(
                    "{}: {} ({}{})",
                    node.name,
                    shorten(&node.title, 200),
                    node.caption,
                    if node.critical {
                        ", on the critical path"
                    } else {
                        ""
                    }
                ));
                let shape = format!(
                    r##"<g class="node {}" transform="translate({x} {})"><title>{said}</title><rect width="{}" height="{}" rx="8" fill="{fill}" stroke="{outline}" stroke-width="{}"/><text x="12" y="20" font-weight="600" fill="#1f2328">{}</text><text x="12" y="36" font-size="11.5" fill="#1f2328">{}</text><text class="caption" x="12" y="52" font-size="11.5" fill="{outline}">{}</text></g>"##,
                    node.state,
                    y - NODE.1 / 2.0,
                    NODE.0,
                    NODE.1,
                    if node.critical { 2.5 } else { 1.0 },
                    escape_xml(&shorten(&node.name, 21)),
                    escape_xml(&shorten(&node.title, 27)),
                    escape_xml(&node.caption),
                );
                body += &if in_page && node.kind == Kind::Phase {
                    format!(r##"<a href="#{}">{shape}</a>"##, node.id)
                } else {
                    shape
                };
            }
            width = width.max(layout.columns as f32 * PITCH.0 - (PITCH.0 - NODE.0) + 16.0);
            top += (layout.height * PITCH.1).ceil();
        }
        let (namespace, background) = if in_page {
            ("", "")
        } else {
            (
                r#" xmlns="http://www.w3.org/2000/svg""#,
                r##"<rect width="100%" height="100%" fill="#fff"/>"##,
            )
        };
        let (width, height) = (width.max(if in_page { 1.0 } else { 400.0 }), top.max(1.0));
        format!(
            "<svg{namespace} width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"system-ui, sans-serif\" font-size=\"13\" aria-label=\"Dependency graph\">{background}{body}</svg>\n"
        )
    }
}
