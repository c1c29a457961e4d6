//! Changes to a requirement that does not exist.

use rustc_hash::FxHashSet;

use super::{Place, anchors};
use crate::spec::{Document, Fault};
use crate::text::{lines_in, pattern};

/// OpenSpec matches by title, and will not archive a change that modifies a title that no spec has.
pub fn find_unknown(documents: &mut [Document]) {
    let mut known = FxHashSet::default();
    let mut modified = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        if super::live_root(&document.path).is_none() {
            continue;
        }
        let source = document.text.as_str();
        let lines = lines_in(source, 0..source.len());
        let groups: Vec<_> = lines.filter(|(_, line)| line.starts_with("## ")).collect();
        for criterion in &document.criteria {
            let above = groups.partition_point(|&(start, _)| start < criterion.span.start);
            let anchor = criterion.anchors.first().cloned();
            match groups[..above].last() {
                Some((_, group)) if group.contains("MODIFIED") => {
                    modified.push((index, anchor, criterion.lead.clone()))
                }
                _ => known.extend(anchor),
            }
        }
        if let Some(place) = Place::of(&document.path) {
            for renamed in pattern!(r"\bTO\W*:(.*)").captures_iter(source) {
                known.extend(anchors::of_heading(&place, &renamed[1]));
            }
        }
    }
    for (index, anchor, title) in modified {
        let document = &mut documents[index];
        let is_in_change = Place::of(&document.path).is_some_and(|it| it.change.is_some());
        if is_in_change && anchor.is_some_and(|anchor| !known.contains(&anchor)) {
            document.faults.push(Fault::new(
                title,
                "this modifies a requirement that its spec does not have",
                "give it the title that it has in the spec, or list it under `## ADDED Requirements`",
            ));
        }
    }
}
