//! Tables whose rows cite a test and mark, cell by cell, what it shows.

use std::ops::Range;

use crate::spec::markdown::{Block, Row};
use crate::spec::page::plain;
use crate::spec::{EvidenceRow, Named, Offer, Page};

const PRESENT: [char; 3] = ['✓', '✔', '✅'];
const ABSENT: [char; 3] = ['✗', '✘', '❌'];

pub fn rows(page: &Page) -> Vec<EvidenceRow> {
    let source = page.source();
    let mut headings: Vec<(usize, Range<usize>)> = Vec::new();
    let (mut section_start, mut header, mut found) = (0, None, Vec::new());
    for block in &page.markdown.blocks {
        match block {
            Block::Heading(heading) => {
                headings.retain(|(level, _)| *level < heading.level);
                headings.push((heading.level, heading.words.clone()));
                section_start = heading.span.end;
            }
            Block::Row(row) if row.is_header => header = Some(row),
            Block::Row(row) if row.cells.iter().any(|cell| mark(source, cell).is_some()) => {
                let Some(header) = header else { continue };
                let mut above = headings.iter().rev().map(|(_, words)| words.clone());
                let introduction = section_start.min(header.span.start)..header.span.start;
                let subjects = row
                    .cells
                    .first()
                    .cloned()
                    .into_iter()
                    .chain(above.next())
                    .chain([introduction])
                    .chain(above)
                    .collect();
                found.push(EvidenceRow {
                    span: row.span.clone(),
                    subjects,
                    offer: Offer::read(page, &row.span),
                    gaps: gaps(source, row, header),
                });
            }
            _ => {}
        }
    }
    found
}

fn mark(source: &str, cell: &Range<usize>) -> Option<char> {
    source[cell.clone()]
        .trim_start_matches([' ', '*'])
        .chars()
        .next()
        .filter(|first| PRESENT.contains(first) || ABSENT.contains(first))
}

fn gaps(source: &str, row: &Row, header: &Row) -> Vec<Named> {
    let is_gap = |cell: &Range<usize>| {
        let words = source[cell.clone()].to_lowercase().replace('-', " ");
        mark(source, cell).is_some_and(|mark| ABSENT.contains(&mark))
            && !words.contains("out of scope")
            && !words.contains("n/a")
    };
    let subject = row
        .cells
        .first()
        .map(|cell| plain(&source[cell.clone()]))
        .unwrap_or_default();
    let cells = row
        .cells
        .iter()
        .zip(&header.cells)
        .filter(|(cell, _)| is_gap(cell));
    cells
        .map(|(cell, column)| Named {
            name: format!("{subject}: {}", plain(&source[column.clone()])),
            span: cell.clone(),
        })
        .collect()
}
