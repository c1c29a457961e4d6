//! What answers the criteria of other documents and declares none: plans, and tables whose rows cite
//! a test and mark, cell by cell, what it shows.

use std::ops::Range;

use super::criterion::dedent;
use super::ids::Mention;
use super::markdown::{Block, Heading, Item, Row};
use super::outline::listed;
use super::page::plain;
use super::{Document, DocumentKind, EvidenceRow, Named, Offer, Page, Plan, PlanItem};
use crate::repo::paths;
use crate::text::{pattern, span_at};

/// Reads a document whose front matter or file name says that it is a plan.
pub fn read_plan(page: &Page, document: &mut Document) -> Option<DocumentKind> {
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
pub fn possible_plan(page: &Page, kind: DocumentKind) -> Option<Plan> {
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

const PRESENT: [char; 3] = ['✓', '✔', '✅'];
const ABSENT: [char; 3] = ['✗', '✘', '❌'];

pub fn evidence_rows(page: &Page) -> Vec<EvidenceRow> {
    let source = page.source();
    // The headings above the current block, outermost first.
    let mut headings: Vec<&Heading> = Vec::new();
    let mut header = None;
    let mut rows = Vec::new();
    for block in &page.markdown.blocks {
        match block {
            Block::Heading(heading) => {
                headings.retain(|outer| outer.level < heading.level);
                headings.push(heading);
            }
            Block::Row(row) if row.is_header => header = Some(row),
            Block::Row(row) if has_a_mark(source, row) => {
                let Some(header) = header else { continue };
                rows.push(EvidenceRow {
                    span: row.span.clone(),
                    subjects: subjects(row, header, &headings),
                    planned_for: None,
                    offer: Offer::read(page, &row.span),
                    gaps: gaps(source, row, header),
                });
            }
            _ => {}
        }
    }
    rows
}

/// Where a row's criterion may be named, nearest first: in its first cell, its section's heading,
/// the text above its table, or an outer heading.
fn subjects(row: &Row, header: &Row, headings: &[&Heading]) -> Vec<Range<usize>> {
    let mut subjects = Vec::from_iter(row.cells.first().cloned());
    let mut section_start = 0;
    if let Some(nearest) = headings.last() {
        subjects.push(nearest.words.clone());
        section_start = nearest.span.end;
    }
    subjects.push(section_start.min(header.span.start)..header.span.start);
    for outer in headings.iter().rev().skip(1) {
        subjects.push(outer.words.clone());
    }
    subjects
}

fn has_a_mark(source: &str, row: &Row) -> bool {
    let mut cells = row.cells.iter().map(|cell| &source[cell.clone()]);
    cells.any(|cell| is_marked(cell, PRESENT) || is_marked(cell, ABSENT))
}

fn is_marked(cell: &str, marks: [char; 3]) -> bool {
    cell.trim_start_matches([' ', '*']).starts_with(marks)
}

/// The cells that admit that something is not shown, each named by its row and column.
fn gaps(source: &str, row: &Row, header: &Row) -> Vec<Named> {
    let mut gaps = Vec::new();
    for (cell, column) in row.cells.iter().zip(&header.cells) {
        if is_gap(&source[cell.clone()]) {
            let subject = plain(&source[row.cells[0].clone()]);
            gaps.push(Named {
                name: format!("{subject}: {}", plain(&source[column.clone()])),
                span: cell.clone(),
            });
        }
    }
    gaps
}

fn is_gap(cell: &str) -> bool {
    if !is_marked(cell, ABSENT) {
        return false;
    }
    let words = cell.to_lowercase().replace('-', " ");
    !words.contains("out of scope") && !words.contains("n/a")
}
