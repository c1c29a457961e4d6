//! GSD: requirements in `.planning/REQUIREMENTS.md`, and their phases in `ROADMAP.md` beside it.

use super::phases;
use crate::spec::page::items;
use crate::spec::{Document, Form, Kind, Page, Phase, ids};
use crate::text::pattern;

pub fn read(page: &Page, document: &mut Document) -> Option<Kind> {
    if page.folder().rsplit('/').next() != Some(".planning") {
        return None;
    }
    match page.name().as_str() {
        "requirements.md" => {
            let bold = items(&page.markdown.blocks)
                .filter(|item| page.words(item).trim_start_matches('~').starts_with("**"));
            let declared = bold.filter_map(|item| {
                Some((
                    item,
                    ids::leading_any(page.source(), item.words..item.span.end)?,
                ))
            });
            let in_capitals = declared.filter(|(_, id)| page.source()[id.span.clone()] == id.id);
            document.criteria = in_capitals
                .map(|(item, id)| page.item_criterion(item, Some(id), Form::Dialect))
                .collect();
        }
        "roadmap.md" => {
            let ticked =
                items(&page.markdown.blocks).filter(|item| matches!(item.mark, Some('x' | 'X')));
            let ticked: Vec<_> = ticked
                .filter_map(|item| {
                    pattern!(r"^\**Phase ([0-9]+(?:\.[0-9]+)*)").captures(page.words(item))
                })
                .collect();
            let by_number = |phase: Phase| Phase {
                alias: phase.number.clone(),
                is_ticked: ticked.iter().any(|each| each[1] == phase.number),
                ..phase
            };
            document.phases = phases::find(page)
                .into_iter()
                .map(|found| by_number(found.phase))
                .collect();
            // A finished milestone keeps its phases as ticked lines alone, and later phases still name them.
            for each in &ticked {
                if !document.phases.iter().any(|phase| phase.number == each[1]) {
                    let at = page.source().find(&each[0]).unwrap_or(0);
                    document.phases.push(by_number(Phase {
                        number: each[1].to_owned(),
                        heading: at..at + each[0].len(),
                        ..Phase::default()
                    }));
                }
            }
            document.phases.sort_by_key(|phase| phase.heading.start);
        }
        _ => return None,
    }
    document.scope = page.folder().to_owned();
    Some(Kind::Gsd)
}
