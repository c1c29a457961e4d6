//! Fits a Markdown report within a number of characters, and says what was left out.
//!
//! First the parts that the template marked go, the least valuable first. If that is not enough, or
//! the template marks none, the text is cut short where Markdown allows it.

mod cuts;

use std::cmp::Reverse;

use anyhow::{Result, bail};

use crate::report::nonzero_counts;
use crate::report::page::markup::code_span;
use crate::spec::own_report::{self, MARKER};
use crate::text::words::count;

/// A longer command would crowd out the report, as when a shell has expanded a glob.
const LONGEST_COMMAND: usize = 300;

/// `marked` is the report as rendered with `marks_parts`, and `command` prints the whole of it.
pub fn fit(marked: &str, most: usize, command: &str) -> Result<String> {
    let mut outline = Outline::read(marked);
    let whole = outline.length();
    for part in outline.least_valuable_first() {
        outline.leave_out(part);
        let note = note(outline.left_out(), 0, command);
        // The note needs up to two line breaks before it.
        if outline.length() + 2 + length(&note) <= most {
            return Ok(format!("{}\n\n{note}", outline.text().trim_end()));
        }
    }

    let text = outline.text();
    let mut best = None;
    let mut least = whole;
    for cut in cuts::find(&text) {
        // That would keep a title with nothing under it.
        if text[..cut.offset].ends_with(MARKER) {
            continue;
        }
        let note = note(outline.left_out(), cut.lines_after, command);
        let ending = format!("{}\n\n{note}", cut.closing);
        let size = cut.chars_before + length(&ending);
        least = least.min(size);
        if size <= most {
            best = Some((cut.offset, ending));
        }
    }
    let Some((offset, ending)) = best else {
        // A report that is known by its opening words can do without the marker.
        let unmarked = marked.replacen(&format!("{MARKER}\n"), "", 1);
        if unmarked.len() < marked.len() && own_report::is_markdown(&text.replace(MARKER, "")) {
            return fit(&unmarked, most, command);
        }
        bail!(
            "--max-chars {most} has no room for the start of the report and a note of what is left \
             out\nhelp: give at least {least}"
        );
    };
    Ok(format!("{}{ending}", &text[..offset]))
}

/// Characters and not bytes, since that is how GitHub counts.
pub fn length(text: &str) -> usize {
    text.chars().count()
}

fn note(mut items: Vec<String>, lines: usize, command: &str) -> String {
    if lines > 0 {
        let noun = if items.is_empty() {
            "line"
        } else {
            "other line"
        };
        items.push(count(lines, noun));
    }
    let command = if length(command) > LONGEST_COMMAND {
        "the same command without `--max-chars`".to_owned()
    } else {
        code_span(command)
    };
    format!(
        "**Left out to fit:** {}. For the whole report, run {command}.\n",
        items.join(", ")
    )
}

// A template marks a part with the macros `begin_part` and `end_part` of `parts.md`, each of which
// writes a line of its own.
const BEGIN: &str = "<!-- roadmap part: ";
const END: &str = "<!-- roadmap part ends -->";

index_vec::define_index_type! {
    struct PartId = usize;
}

/// What a part holds, the least valuable first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    /// A criterion that needs nothing from the reader.
    Settled,
    Graph,
    Open,
    /// A criterion that is ticked, and has no test or a failing one.
    Unproven,
    Roadmap,
    Finding,
    /// A criterion that a branch broke.
    Broken,
    /// A heading or a table's frame, which goes when the last part in it does.
    Group,
}

struct Part {
    kind: Content,
    parent: Option<PartId>,
    children: Vec<PartId>,
    children_kept: usize,
    /// Of its own lines, without those of its children.
    length: usize,
    is_kept: bool,
}

#[derive(Default)]
struct Outline<'t> {
    /// Each line, with the innermost part that it is in.
    lines: Vec<(&'t str, Option<PartId>)>,
    parts: index_vec::IndexVec<PartId, Part>,
    length: usize,
    /// How many parts of each kind were left out.
    left_out: [usize; Content::Group as usize + 1],
}

impl Content {
    fn begun_by(line: &str) -> Option<Self> {
        match line.strip_prefix(BEGIN)?.strip_suffix(" -->")? {
            "settled" => Some(Self::Settled),
            "graph" => Some(Self::Graph),
            "open" => Some(Self::Open),
            "unproven" => Some(Self::Unproven),
            "roadmap" => Some(Self::Roadmap),
            "finding" => Some(Self::Finding),
            "broken" => Some(Self::Broken),
            "group" => Some(Self::Group),
            _ => None,
        }
    }
}

impl<'t> Outline<'t> {
    fn read(marked: &'t str) -> Self {
        let mut outline = Self::default();
        let mut current: Option<PartId> = None;
        for line in marked.split_inclusive('\n') {
            if let Some(kind) = Content::begun_by(line.trim()) {
                current = Some(outline.begin(kind, current));
            } else if line.trim() == END {
                current = current.and_then(|part| outline.parts[part].parent);
            } else {
                outline.lines.push((line, current));
                outline.length += length(line);
                if let Some(part) = current {
                    outline.parts[part].length += length(line);
                }
            }
        }
        outline
    }

    fn begin(&mut self, kind: Content, parent: Option<PartId>) -> PartId {
        let part = self.parts.push(Part {
            kind,
            parent,
            children: Vec::new(),
            children_kept: 0,
            length: 0,
            is_kept: true,
        });
        if let Some(parent) = parent {
            self.parts[parent].children.push(part);
            self.parts[parent].children_kept += 1;
        }
        part
    }

    /// Among parts of one kind, the last goes first.
    fn least_valuable_first(&self) -> Vec<PartId> {
        let mut order: Vec<PartId> = self.parts.indices().collect();
        order.retain(|&part| self.parts[part].kind != Content::Group);
        order.sort_by_key(|&part| (self.parts[part].kind, Reverse(part)));
        order
    }

    /// Leaves out a part, all that is in it, and the groups that this empties.
    fn leave_out(&mut self, id: PartId) {
        let part = &mut self.parts[id];
        if !part.is_kept {
            return;
        }
        part.is_kept = false;
        self.length -= part.length;
        self.left_out[part.kind as usize] += 1;
        let parent = part.parent;
        for child in std::mem::take(&mut part.children) {
            self.leave_out(child);
        }
        if let Some(parent) = parent {
            let around = &mut self.parts[parent];
            around.children_kept -= 1;
            if around.kind == Content::Group && around.children_kept == 0 {
                self.leave_out(parent);
            }
        }
    }

    /// Such as "3 criteria" and "1 graph".
    fn left_out(&self) -> Vec<String> {
        use Content::{Broken, Finding, Graph, Open, Roadmap, Settled, Unproven};
        let of = |kind| self.left_out[kind as usize];
        let criteria = of(Settled) + of(Open) + of(Unproven) + of(Broken);
        nonzero_counts([
            (criteria, "criterion"),
            (of(Graph), "graph"),
            (of(Roadmap), "roadmap"),
            (of(Finding), "finding"),
        ])
    }

    /// The number of characters that are kept.
    fn length(&self) -> usize {
        self.length
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for &(line, part) in &self.lines {
            if part.is_none_or(|part| self.parts[part].is_kept) {
                text += line;
            }
        }
        text
    }
}
