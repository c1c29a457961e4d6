//! Plans, which answer a roadmap's criteria and declare none.

use crate::repo::paths;
use crate::spec::criterion::dedent;
use crate::spec::ids::Mention;
use crate::spec::markdown::Item;
use crate::spec::outline::listed;
use crate::spec::{Document, DocumentKind, Offer, Page, Plan, PlanItem};
use crate::text::{pattern, span_at};

/// Reads a document whose front matter or file name says that it is a plan.
pub fn read(page: &Page, document: &mut Document) -> Option<DocumentKind> {
    let front = &page.front;
    // A lone word, as in `roadmap: true`, is some other tool's setting.
    let is_named = |name: &String| name.contains(['.', '/']) || front.phase.is_some();
    let mut roadmap = front.roadmap.clone().filter(is_named);
    let mut phase = front.phase.clone();
    // As in `phase-plan-v2-sync.md`. With only a version, it is the roadmap itself.
    let name = page.name();
    if let Some(parts) =
        pattern!(r"^phase-plan-(?:v[0-9.]+|(?:(v[0-9.]+)-)?(.+))\.[a-z]+$").captures(&name)
        && let Some(named) = parts.get(2)
    {
        roadmap = roadmap.or(parts.get(1).map(|version| version.as_str().to_owned()));
        phase = phase.or(Some(named.as_str().to_owned()));
    } else if roadmap.is_none() && !front.has_unread_roadmap {
        return None;
    }
    document.plan = Some(Plan {
        roadmap,
        phase,
        roadmap_sha256: front.roadmap_sha256.clone(),
        items: plan_items(page),
        answers: None,
        unread_phase: front.unread_phase.clone(),
    });
    Some(DocumentKind::Plan)
}

/// Reads as a plan a document that is one only if the repository has a roadmap for it to answer.
pub fn possible(page: &Page, kind: DocumentKind) -> Option<Plan> {
    if !kind.is_informal() && !matches!(kind, DocumentKind::Prose | DocumentKind::EvidenceTable) {
        return None;
    }
    let names_a_phase = page.front.phase.is_some() || page.front.unread_phase.is_some();
    if !names_a_phase && !is_in_plans_folder(page.path) {
        return None;
    }
    Some(Plan {
        phase: page.front.phase.clone(),
        items: plan_items(page),
        unread_phase: page.front.unread_phase.clone(),
        ..Plan::default()
    })
}

pub fn is_in_plans_folder(path: &str) -> bool {
    let mut folders = paths::folder(path).split('/');
    folders.any(|folder| folder.eq_ignore_ascii_case("plans"))
}

/// A box with an ID counts anywhere. Under a criteria label, either a box or an ID is enough.
fn plan_items(page: &Page) -> Vec<PlanItem> {
    let labelled = listed::labelled_spans(page);
    let mut found: Vec<PlanItem> = Vec::new();
    for item in page.items() {
        let ids = leading_ids(page, item);
        let start = item.span.start;
        let is_step = found.last().is_some_and(|last| last.span.contains(&start));
        let counts = if !is_step && span_at(&labelled, start).is_some() {
            item.has_box() || !ids.is_empty()
        } else {
            item.has_box() && !ids.is_empty()
        };
        if counts {
            found.push(PlanItem {
                ids,
                span: item.span.clone(),
                markdown: dedent(page.words(item)),
                offer: Offer::read(page, &item.span),
            });
        }
    }
    found
}

/// The IDs that an item begins with, as in `AC-1, AC-2 and AC-4 — …`.
fn leading_ids(page: &Page, item: &Item) -> Vec<Mention> {
    let source = page.source();
    let Some(first) = page.id_of(item) else {
        return Vec::new();
    };
    let separator = pattern!(r"^[*`\s,/+&]*(and)?[*`\s]*$");
    let mut ids = Vec::new();
    let mut end = first.span.start;
    for mention in page.ids.mentions(source, end..item.span.end).found {
        // The IDs of one range share a span, so there may be nothing between two of them.
        let between = source.get(end..mention.span.start).unwrap_or_default();
        if !separator.is_match(between) {
            break;
        }
        end = mention.span.end;
        ids.push(mention);
    }
    // An ID in lower case may lead an item, but is not found as a mention.
    if ids.is_empty() { vec![first] } else { ids }
}
