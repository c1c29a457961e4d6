//! A drawing in Graphviz's DOT language, and as a Mermaid flowchart.

use std::collections::BTreeMap;

use super::{Colours, Drawing, Shape};
use crate::text::words::shorten;

const DOT_HEAD: &str = r#"digraph roadmap {
  rankdir=LR;
  node [shape=box, style="rounded,filled", fontname="sans-serif"];
"#;

impl Drawing<'_> {
    pub fn dot(&self) -> String {
        let mut out = DOT_HEAD.to_owned();
        for (index, group) in self.groups().into_iter().enumerate() {
            out += &format!("  subgraph cluster_{index} {{\n");
            out += &format!("    label=\"{}\";\n", dot_escape(group[0].group));
            out.extend(group.iter().map(dot_node));
            out += "  }\n";
        }
        for arrow in &self.edges {
            let style = if arrow.critical { " [penwidth=3]" } else { "" };
            out += &format!("  {} -> {}{style};\n", arrow.from, arrow.to);
        }
        out + "}\n"
    }

    pub fn mermaid(&self) -> String {
        let mut out = "flowchart LR\n".to_owned();
        let groups = self.groups();
        for (index, group) in groups.iter().enumerate() {
            let nodes: String = group.iter().map(mermaid_node).collect();
            if groups.len() > 1 {
                let doc = mermaid_escape(group[0].group);
                out += &format!("  subgraph g{index}[\"{doc}\"]\n{nodes}  end\n");
            } else {
                out += &nodes;
            }
        }

        let mut critical = Vec::new();
        for (index, arrow) in self.edges.iter().enumerate() {
            out += &format!("  {} --> {}\n", arrow.from, arrow.to);
            if arrow.critical {
                critical.push(index.to_string());
            }
        }
        if !critical.is_empty() {
            out += &format!("  linkStyle {} stroke-width:4px\n", critical.join(","));
        }

        let classes: BTreeMap<&str, Colours> = self
            .nodes
            .iter()
            .map(|shape| (shape.mark.name(), Colours::of(shape.mark)))
            .collect();
        for (class, Colours { fill, outline }) in classes {
            out += &format!("  classDef {class} fill:{fill},stroke:{outline},color:#1f2328\n");
        }
        out
    }
}

fn dot_node(shape: &Shape) -> String {
    let Colours { fill, outline } = Colours::of(shape.mark);
    let width = if shape.critical { 3 } else { 1 };
    let lines = [
        dot_escape(&shape.name),
        dot_escape(&shorten(&shape.title, 48)),
        dot_escape(&shape.caption),
    ];
    let style = format!(r#"fillcolor="{fill}", color="{outline}", penwidth={width}"#);
    format!(
        "    {} [label=\"{}\", {style}];\n",
        shape.id,
        lines.join("\\n")
    )
}

fn dot_escape(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace('\n', " ")
}

fn mermaid_node(shape: &Shape) -> String {
    let title = shorten(&shape.title, 40);
    let mut lines = vec![
        mermaid_escape(&shape.name),
        mermaid_escape(&title),
        mermaid_escape(&shape.caption),
    ];
    lines.retain(|line| !line.is_empty());
    format!(
        "  {}[\"{}\"]:::{}\n",
        shape.id,
        lines.join("<br/>"),
        shape.mark.name()
    )
}

/// Any character that Mermaid might read as syntax is written as its number, such as `#34;`.
fn mermaid_escape(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        if c.is_alphanumeric() || " .,-_/·…".contains(c) {
            out.push(c);
        } else {
            out += &format!("#{};", u32::from(c));
        }
    }
    out
}
