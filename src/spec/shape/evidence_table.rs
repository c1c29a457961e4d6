//! Tables whose rows cite a test and mark, cell by cell, what it shows.

use std::ops::Range;

use crate::spec::markdown::{Block, Heading, Row};
use crate::spec::page::plain;
use crate::spec::{EvidenceRow, Named, Offer, Page};

const PRESENT: [char; 3] = ['✓', '✔', '✅'];
const ABSENT: [char; 3] = ['✗', '✘', '❌'];

pub fn rows(page: &Page) -> Vec<EvidenceRow> {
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
