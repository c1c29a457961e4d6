//! Plans, which answer a roadmap's criteria and declare none.

use super::listed;
use crate::spec::ids::Mention;
use crate::spec::markdown::Item;
use crate::spec::page::items;
use crate::spec::{Document, Kind, Offer, Page, Plan, PlanItem};
use crate::text::{pattern, span_at};

pub fn read(page: &Page, document: &mut Document) -> Option<Kind> {
    let name = page.name();
    let from_name = pattern!(r"^phase-plan-(?:(v[0-9.]+)-)?(.+)\.[a-z]+$")
        .captures(&name)
        .filter(|each| !pattern!("^v[0-9.]+$").is_match(&each[2]));
    let roadmap = page
        .front
        .roadmap
        .clone()
        .filter(|path| path.contains(['.', '/']) || page.front.phase.is_some());
    if roadmap.is_none() && from_name.is_none() {
        return None;
    }
    let part = |group: usize| {
        from_name
            .as_ref()
            .and_then(|each| each.get(group))
            .map(|found| found.as_str().to_owned())
    };
    document.plan = Some(Plan {
        roadmap: roadmap.or_else(|| part(1)),
        phase: page.front.phase.clone().or_else(|| part(2)),
        roadmap_sha256: page.front.roadmap_sha256.clone(),
        items: plan_items(page),
        answers: None,
    });
    Some(Kind::Plan)
}

/// The reading as a plan of a document that is one only if the repository has a roadmap for it.
pub fn possible(page: &Page, document: &Document) -> Option<Plan> {
    let is_in_plans = page
        .folder()
        .split('/')
        .any(|folder| folder.eq_ignore_ascii_case("plans"));
    (matches!(
        document.kind,
        Kind::Checklist | Kind::Prose | Kind::EvidenceTable
    ) && (is_in_plans || page.front.phase.is_some()))
    .then(|| Plan {
        phase: page.front.phase.clone(),
        items: plan_items(page),
        ..Plan::default()
    })
}

fn plan_items(page: &Page) -> Vec<PlanItem> {
    let labelled = listed::labelled_spans(page);
    let mut found: Vec<PlanItem> = Vec::new();
    for item in items(&page.markdown.blocks) {
        let ids = leading_ids(page, item);
        let is_labelled = span_at(&labelled, item.span.start).is_some();
        let is_step = found
            .last()
            .is_some_and(|last| last.span.contains(&item.span.start));
        if (!ids.is_empty() && (item.mark.is_some() || (is_labelled && !is_step)))
            || (is_labelled && item.mark.is_some() && !is_step)
        {
            found.push(PlanItem {
                ids,
                span: item.span.clone(),
                markdown: page.item_markdown(item),
                offer: Offer::read(page, &item.span),
            });
        }
    }
    found
}

fn leading_ids(page: &Page, item: &Item) -> Vec<Mention> {
    let source = page.source();
    let Some(first) = page.ids.leading(source, item.words..item.span.end) else {
        return Vec::new();
    };
    let mut end = first.span.start;
    let mut follows_on = |mention: &Mention| {
        let between = source.get(end..mention.span.start).unwrap_or_default();
        end = mention.span.end;
        pattern!(r"^[*`\s,/+&]*(and)?[*`\s]*$").is_match(between)
    };
    let ids: Vec<_> = page
        .ids
        .mentions(source, first.span.start..item.span.end)
        .found
        .into_iter()
        .take_while(&mut follows_on)
        .collect();
    if ids.is_empty() { vec![first] } else { ids }
}
