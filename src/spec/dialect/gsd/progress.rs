//! What a roadmap's overview boxes and progress table say of each phase.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{leading_number, plain_number};
use crate::spec::markdown::Row;
use crate::spec::page::{plain, tables};
use crate::spec::{Claim, Fault, Page, Phase, stated};
use crate::text::{line_end, pattern, span_at};

/// A box or a row that gives the state of a phase.
pub struct Entry<'a> {
    pub number: &'a str,
    /// The words that name the phase.
    pub name: Range<usize>,
    pub claim: Claim,
}

/// Lines such as `- [x] **Phase 2: Loans** - Lend a book`.
pub fn boxes<'a>(page: &Page<'a>) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for item in page.items().filter(|item| item.has_box()) {
        let words = page.words(item);
        if words.trim_start_matches('*').starts_with("Phase ")
            && let Some(number) = leading_number(words)
        {
            entries.push(Entry {
                number,
                name: item.words_start..line_end(page.source(), item.words_start),
                claim: item.claim(),
            });
        }
    }
    entries
}

/// Rows such as `| 2. Loans | 1/3 | In progress |`.
fn rows<'a>(page: &Page<'a>) -> Vec<Entry<'a>> {
    let source = page.source();
    let mut entries = Vec::new();
    for (header, rows) in tables(&page.markdown.blocks) {
        let column = find_status_column(source, header);
        for row in rows {
            if let Some(status) = column.and_then(|column| row.cells.get(column))
                && let Some(claim) = stated::of_status(&source[status.clone()])
                && let Some(number) = leading_number(&source[row.cells[0].clone()])
            {
                entries.push(Entry {
                    number,
                    name: row.cells[0].clone(),
                    claim,
                });
            }
        }
    }
    entries
}

fn find_status_column(source: &str, header: &Row) -> Option<usize> {
    let is_named =
        |cell: &Range<usize>, name: &str| plain(&source[cell.clone()]).eq_ignore_ascii_case(name);
    if !is_named(header.cells.first()?, "phase") {
        return None;
    }
    header.cells.iter().position(|it| is_named(it, "status"))
}

/// Gives each phase its state, and returns the places where its box and its row disagree.
pub fn apply(page: &Page, phases: &mut [Phase]) -> Vec<Fault> {
    let folded = pattern!(r"(?s)<details.*?</details>").find_iter(page.source());
    let folded: Vec<Range<usize>> = folded.map(|found| found.range()).collect();
    let boxes = by_number(boxes(page));
    let rows = by_number(rows(page));
    let mut conflicts = Vec::new();
    for phase in phases {
        let overview = entry_for(page, &folded, &boxes, phase);
        let row = entry_for(page, &folded, &rows, phase);
        phase.status = row.or(overview).map(|entry| entry.claim);
        if let (Some(overview), Some(row)) = (overview, row)
            && (overview.claim == Claim::Done) != (row.claim == Claim::Done)
        {
            // One of them calls it finished, so work has at least begun.
            phase.status = Some(Claim::Started);
            conflicts.push(conflict(page, overview, row));
        }
    }
    conflicts
}

type ByNumber<'a> = FxHashMap<String, Vec<Entry<'a>>>;

fn by_number(entries: Vec<Entry>) -> ByNumber {
    let mut grouped = ByNumber::default();
    for entry in entries {
        let number = plain_number(entry.number);
        grouped.entry(number).or_default().push(entry);
    }
    grouped
}

/// Each milestone may have a phase 1. Their titles tell them apart, and so does the `<details>`
/// that a shipped milestone is folded into.
fn entry_for<'e, 'a>(
    page: &Page,
    folded: &[Range<usize>],
    entries: &'e ByNumber<'a>,
    phase: &Phase,
) -> Option<&'e Entry<'a>> {
    let candidates = entries.get(&plain_number(&phase.number))?;
    let has_title = |entry: &&Entry| {
        !phase.title.is_empty() && plain(&page.source()[entry.name.clone()]).contains(&phase.title)
    };
    let fold = span_at(folded, phase.heading.start);
    let is_in_same_fold = |entry: &&Entry| span_at(folded, entry.name.start) == fold;
    let mut candidates_alike = candidates.iter().filter(is_in_same_fold);
    if let Some(entry) = candidates_alike.clone().rfind(has_title) {
        return Some(entry);
    }
    let titled = candidates.iter().rfind(has_title);
    titled.or(candidates_alike.next_back())
}

fn conflict(page: &Page, overview: &Entry, row: &Entry) -> Fault {
    let line = page.text.line_of(overview.name.start);
    let (in_table, in_box) = match row.claim {
        Claim::Done => ("complete", "not ticked"),
        _ => ("not complete", "ticked"),
    };
    let number = row.number;
    let message = format!(
        "phase {number} is {in_table} in this table, and its box on line {line} is {in_box}"
    );
    Fault::new(row.name.clone(), message, "correct the box or the row")
}
