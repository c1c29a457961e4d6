//! Why a document that looks like a plan declares no criterion.

use super::markdown::Markdown;
use super::{Page, front, ids, recognise};
use crate::text::words::count;
use crate::text::{Text, pattern};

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
    let markdown = Markdown::parse(source, &ids.labels).ok()?;
    let front = front::read(&source[..markdown.body_start], &mut Vec::new());
    let page = Page {
        path,
        text,
        markdown: &markdown,
        front: &front,
        ids,
    };
    let boxes = page.items().filter(|item| item.has_box()).count();
    let mut led_by_ids = Vec::new();
    for item in page.items() {
        led_by_ids.extend(ids::leading_any(source, item.words_span()));
    }
    let mut fenced = 0;
    for fence in &markdown.fences {
        fenced += pattern!(r"(?m)^\s*[-*] \[[ xX]\]")
            .find_iter(&fence.body)
            .count();
    }
    let has_a_name = is_named_like_a_plan(path);

    let weight =
        boxes + led_by_ids.len() + fenced.min(1) + usize::from(has_a_name) * WEIGHT_OF_A_NAME;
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
    } else if fenced > 0 {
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
