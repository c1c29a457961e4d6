//! What looks like work in a document, whether or not it was read as criteria. Reports use this to
//! say what their totals leave out.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Page, Unreadable, ids, list_box, recognise};
use crate::text::words::count;
use crate::text::{Text, pattern};

/// Why a document that looks like a plan declares no criterion.
pub struct NearMiss {
    /// How many things in it look like criteria.
    pub weight: usize,
    /// A clause that can follow the document's path.
    pub reason: String,
}

/// A name such as `ROADMAP.md` counts as much as this many boxes.
const WEIGHT_OF_A_NAME: usize = 20;

/// `None` if nothing about the document suggests criteria.
pub fn near_miss(path: &str, text: &Text, ids: &ids::Grammar) -> Option<NearMiss> {
    let source = text.as_str();
    let page = Page::parse(path, text, ids).ok()?;
    let boxes = page.items().filter(|item| item.has_box()).count();
    let mut led_by_ids = Vec::new();
    for item in page.items() {
        led_by_ids.extend(ids::leading_name(source, item.words_span()));
    }
    let mut fenced = page.markdown.fences.iter().flat_map(|it| it.body.lines());
    let has_fenced_box = fenced.any(|line| list_box(line).is_some());
    let has_a_name = is_named_like_a_plan(path);

    let weight = boxes
        + led_by_ids.len()
        + usize::from(has_fenced_box)
        + usize::from(has_a_name) * WEIGHT_OF_A_NAME;
    let reason = if weight == 0 {
        return None;
    } else if recognise::is_template(&page) {
        return Some(NearMiss {
            weight: 1,
            reason: "is a template, or instructions for a tool".to_owned(),
        });
    } else if let [first, _, ..] = &led_by_ids[..]
        && let Some((prefix, _)) = first.id.split_once('-')
    {
        format!(
            "has items led by IDs such as {}, under no criteria heading; add `ids: [{prefix}]` to \
             roadmap.yaml",
            first.id
        )
    } else if boxes > 0 {
        format!(
            "has {} with no ID, under no heading such as \"Acceptance criteria\"; `labels:` in \
             roadmap.yaml adds your own word for that",
            count(boxes, "checklist item")
        )
    } else if has_fenced_box {
        "has its checklist inside fenced code".to_owned()
    } else {
        "has no checkbox, and no list under a heading such as \"Acceptance criteria\"".to_owned()
    };
    Some(NearMiss { weight, reason })
}

pub fn is_named_like_a_plan(path: &str) -> bool {
    pattern!(r"(?i)(^|[/_-])(roadmap|prd|requirements|acceptance|milestones)([_-][^/]*)?\.\w+$")
        .is_match(path)
}

/// Every unticked box in a document, whatever the document is read as.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OpenBoxes {
    /// Where the words of each begin.
    pub offsets: Vec<usize>,
    /// From each heading to the next of its level or above, in the order of the headings.
    sections: Vec<Range<usize>>,
}

impl OpenBoxes {
    /// Whether it is worth parsing a text for them.
    pub fn may_be_in(source: &str) -> bool {
        pattern!(r"[-*+.)][ \t]+(\[[^xX\]]\]|[☐⬜🔲])").is_match(source)
    }

    /// For a file that is not read as a document.
    pub fn read(path: &str, text: &Text, ids: &ids::Grammar) -> Result<Self, Unreadable> {
        Ok(Self::of(&Page::parse(path, text, ids)?))
    }

    pub(super) fn of(page: &Page) -> Self {
        let source = page.source();
        let mut offsets = Vec::new();
        for item in page.items() {
            // Outside a list of criteria, a cross is more often a "don't" than a task.
            let lead = &source[item.span.start..item.words_start];
            let is_a_box = item.has_box() && lead.contains(['[', '☐', '⬜', '🔲']);
            if is_a_box && !item.is_ticked() && !page.is_hidden(item.words_start) {
                offsets.push(item.words_start);
            }
        }
        for span in never_closed(page) {
            let boxes = pattern!(r"(?m)^[ \t]*[-*+] \[ \] ").find_iter(&source[span.clone()]);
            offsets.extend(boxes.map(|found| span.start + found.end()));
        }
        if offsets.is_empty() {
            return Self::default();
        }
        let sections = page.sections().map(|section| section.span()).collect();
        Self { offsets, sections }
    }

    /// The innermost section at `offset`. What stands before any heading is about the whole text.
    pub fn section_at(&self, offset: usize) -> Range<usize> {
        let begun = self.sections.partition_point(|it| it.start <= offset);
        let innermost = self.sections[..begun].last();
        innermost.cloned().unwrap_or(0..usize::MAX)
    }
}

/// A fence or comment that is left open hides boxes that were not meant as examples.
fn never_closed(page: &Page) -> Vec<Range<usize>> {
    let mut spans = page.markdown.comments.clone();
    spans.retain(|comment| !page.source()[comment.clone()].ends_with("-->"));
    let fences = page.markdown.fences.iter().filter(|it| !it.is_closed);
    spans.extend(fences.map(|fence| fence.span.clone()));
    spans
}
