//! A drawing as SVG, with the documents one below another. All lengths are in pixels.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{Slot, lay_out};
use super::{Arrow, Colours, Drawing, Shape};
use crate::model::standing::Mark;
use crate::report::page::markup::escape_xml;
use crate::text::words::{collapse, list, shorten};

const BOX_WIDTH: f32 = 204.0;
const BOX_HEIGHT: f32 = 70.0;
const PADDING: f32 = 10.0;
const TEXT_WIDTH: f32 = BOX_WIDTH - 2.0 * PADDING;
const COLUMN_GAP: f32 = 36.0;
const COLUMN_WIDTH: f32 = BOX_WIDTH + COLUMN_GAP;
const ROW_HEIGHT: f32 = 84.0;
const MARGIN: f32 = 8.0;
/// A line stops this far before its box, under its arrowhead.
const ARROWHEAD_GAP: f32 = 8.0;
const INK: &str = "#1f2328";

/// The middle of a box's left side.
#[derive(Clone, Copy)]
struct Pixel {
    x: f32,
    y: f32,
}

struct Canvas {
    in_page: bool,
    body: String,
    width: f32,
    /// The height drawn so far, which is where the next document begins.
    height: f32,
}

impl Drawing<'_> {
    /// `in_page` links each phase to its section, and leaves the background to the page.
    pub fn svg(&self, in_page: bool) -> String {
        let mut canvas = Canvas {
            in_page,
            body: String::new(),
            width: 0.0,
            height: 0.0,
        };
        let groups = self.groups();
        let joined = self.joined_groups();
        // An edge from one roadmap to another can be routed only if they are laid out as one.
        let mut together = Vec::new();
        for group in groups {
            if joined.contains(group[0].group) {
                together.extend(group);
            } else {
                canvas.draw_group(group[0].group, &Vec::from_iter(group), &self.edges);
            }
        }
        if !together.is_empty() {
            canvas.draw_group(&list(joined, 4), &together, &self.edges);
        }
        canvas.finish()
    }

    /// The roadmaps that have an edge to or from another.
    fn joined_groups(&self) -> BTreeSet<&str> {
        let shapes = self.nodes.iter();
        let group_of: BTreeMap<_, _> = shapes.map(|shape| (&shape.id, shape.group)).collect();
        let mut joined = BTreeSet::new();
        for arrow in &self.edges {
            if let Some(&from) = group_of.get(&arrow.from)
                && let Some(&to) = group_of.get(&arrow.to)
                && from != to
            {
                joined.extend([from, to]);
            }
        }
        joined
    }
}

impl Canvas {
    fn draw_group(&mut self, heading: &str, shapes: &[&Shape], all_arrows: &[Arrow]) {
        let places: BTreeMap<&str, usize> = shapes
            .iter()
            .enumerate()
            .map(|(place, shape)| (shape.id.as_str(), place))
            .collect();
        let mut arrows = Vec::new();
        let mut edges = Vec::new();
        for arrow in all_arrows {
            if let Some(&from) = places.get(arrow.from.as_str())
                && let Some(&to) = places.get(arrow.to.as_str())
            {
                arrows.push(arrow);
                edges.push((from, to));
            }
        }
        let layout = lay_out(shapes.len(), &edges);

        if !self.in_page {
            self.draw_heading(heading);
        }
        for (index, &(from, to)) in edges.iter().enumerate() {
            let (from, to) = (layout.nodes[from], layout.nodes[to]);
            self.draw_arrow(arrows[index], from, &layout.routes[index], to);
        }
        for (shape, slot) in shapes.iter().zip(layout.nodes) {
            self.draw_shape(shape, slot);
        }
        let width = layout.columns as f32 * COLUMN_WIDTH - COLUMN_GAP + 2.0 * MARGIN;
        self.width = self.width.max(width);
        self.height += (layout.height * ROW_HEIGHT).ceil();
    }

    fn pixel(&self, slot: Slot) -> Pixel {
        Pixel {
            x: MARGIN + slot.column as f32 * COLUMN_WIDTH,
            y: (self.height + slot.middle * ROW_HEIGHT).round(),
        }
    }

    fn draw_heading(&mut self, doc: &str) {
        let y = self.height + 22.0;
        let doc = escape_xml(doc);
        self.body += &format!(r#"<text x="8" y="{y}" font-weight="600" fill="{INK}">{doc}</text>"#);
        self.height += 28.0;
    }

    fn draw_arrow(&mut self, arrow: &Arrow, from: Slot, route: &[Slot], to: Slot) {
        let mut pen = self.pixel(from);
        pen.x += BOX_WIDTH;
        let mut path = format!("M{} {}", pen.x, pen.y);
        for &slot in route {
            let next = self.pixel(slot);
            path += &format!("{}h{BOX_WIDTH}", curve(pen, next));
            pen = next;
            pen.x += BOX_WIDTH;
        }
        let Pixel { x, y } = self.pixel(to);
        let mut end = Pixel { x, y };
        end.x -= ARROWHEAD_GAP;
        path += &format!("{}h0", curve(pen, end));

        let (class, colour, thickness) = if arrow.critical {
            ("edge critical", INK, 3.0)
        } else {
            ("edge", "#8c959f", 1.3)
        };
        let stroke = format!(r#"stroke="currentColor" stroke-width="{thickness}""#);
        let line = format!(r#"<path d="{path}" fill="none" {stroke}/>"#);
        let head = format!(r#"<path d="M{x} {y}l-9 -5v10z" fill="currentColor"/>"#);
        self.body += &format!(r#"<g class="{class}" color="{colour}">{line}{head}</g>"#);
    }

    fn draw_shape(&mut self, shape: &Shape, slot: Slot) {
        let Pixel { x, y } = self.pixel(slot);
        let top = y - BOX_HEIGHT / 2.0;
        let class = format!("node {} {}", shape.state, shape.mark.name());
        let inside = labelled_box(shape);
        let group = format!(r#"<g class="{class}" transform="translate({x} {top})">{inside}</g>"#);
        if let Some(anchor) = &shape.anchor {
            self.body += &format!(r##"<a href="#{anchor}">{group}</a>"##);
        } else {
            self.body += &group;
        }
    }

    fn finish(self) -> String {
        let width = self.width.max(if self.in_page { 1.0 } else { 400.0 });
        let height = self.height.max(1.0);
        let mut out = "<svg".to_owned();
        if self.in_page {
            out += &format!(r#" style="--width:{width}px""#);
        } else {
            out += r#" xmlns="http://www.w3.org/2000/svg""#;
        }
        out += &format!(r#" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
        out += r#" font-family="system-ui, sans-serif" font-size="13""#;
        out += r#" aria-label="Dependency graph">"#;
        if !self.in_page {
            out += r##"<rect width="100%" height="100%" fill="#fff"/>"##;
        }
        out + &self.body + "</svg>\n"
    }
}

/// A curve that leaves and arrives level.
fn curve(from: Pixel, Pixel { x, y }: Pixel) -> String {
    let pull = COLUMN_GAP / 2.0;
    format!("C{} {} {} {y} {x} {y}", from.x + pull, from.y, x - pull)
}

/// A shape's tooltip, its box, its three lines of text and its bar.
fn labelled_box(shape: &Shape) -> String {
    let Colours { fill, outline } = Colours::of(shape.mark);
    let thickness = if shape.critical { 2.5 } else { 1.0 };
    // Bold letters are about an eighth wider.
    let name = escape_xml(&fit(&shape.name, 13.0 * 1.125));
    let title = escape_xml(&fit(&shape.title, 11.5));
    let caption = escape_xml(&fit(&shape.caption, 10.5));
    let parts = [
        format!("<title>{}</title>", escape_xml(&tooltip(shape))),
        format!(r#"<rect width="{BOX_WIDTH}" height="{BOX_HEIGHT}" rx="8" fill="{fill}" "#),
        format!(r#"stroke="{outline}" stroke-width="{thickness}"/>"#),
        format!(r#"<text x="{PADDING}" y="19" font-weight="600" fill="{INK}">{name}</text>"#),
        format!(r#"<text x="{PADDING}" y="35" font-size="11.5" fill="{INK}">{title}</text>"#),
        format!(r#"<text class="caption" x="{PADDING}" y="51" font-size="10.5" "#),
        format!(r#"fill="{outline}">{caption}</text>"#),
        bar(shape),
    ];
    parts.concat()
}

/// The marks of a phase's criteria side by side, or else its tasks.
fn bar(shape: &Shape) -> String {
    const EMPTY: &str = "#d0d7de";
    let mut parts = Vec::new();
    if let Some(tasks) = shape.tasks {
        parts.push(("tasks", Colours::of(Mark::Open).outline, tasks.done));
        parts.push((Mark::Open.name(), EMPTY, tasks.total - tasks.done));
    } else {
        for part in shape.marks.counts() {
            let colour = match part.mark {
                Mark::Open => EMPTY,
                mark => Colours::of(mark).outline,
            };
            parts.push((part.mark.name(), colour, part.count));
        }
    }
    let total: usize = parts.iter().map(|(_, _, count)| count).sum();
    let mut out = String::new();
    let mut x = PADDING;
    for (class, colour, count) in parts {
        let width = TEXT_WIDTH * count as f32 / total as f32;
        let line = format!(r#"d="M{x:.0} 60h{width:.0}" stroke="{colour}" stroke-width="4""#);
        out += &format!(r#"<path class="{class}" {line}/>"#);
        x += width;
    }
    out
}

/// As much of a text as fits on one line of a box.
fn fit(text: &str, font_size: f32) -> String {
    let text = collapse(text);
    let room = TEXT_WIDTH / font_size;
    if text.chars().map(width_in_ems).sum::<f32>() <= room {
        return text;
    }
    let mut kept = String::new();
    let mut used = width_in_ems('…');
    for c in text.chars() {
        used += width_in_ems(c);
        if used > room {
            break;
        }
        kept.push(c);
    }
    format!("{}…", kept.trim_end())
}

/// The reader's font is not known, so these are the widths of a wide one, DejaVu Sans.
fn width_in_ems(c: char) -> f32 {
    match c {
        'i' | 'j' | 'l' | 'I' | 'J' | '\'' => 0.3,
        ' ' | '.' | ',' | ':' | ';' | '/' | '·' => 0.33,
        'f' | 'r' | 't' | '-' | '(' | ')' => 0.4,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' => 0.62,
        '0'..='9' => 0.64,
        'A'..='Z' => 0.74,
        // The rest of ASCII, and the Latin, Greek and Cyrillic alphabets.
        '\0'..='\u{52F}' => 0.84,
        '\u{1F000}'.. => 1.4,
        _ => 1.05,
    }
}

fn tooltip(shape: &Shape) -> String {
    let remark = if shape.critical {
        ", on the critical path"
    } else {
        ""
    };
    format!(
        "{}: {} ({}{remark})",
        shape.name,
        shorten(&shape.title, 200),
        shape.caption
    )
}
