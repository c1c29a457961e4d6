//! Criteria in the rows of a table, and the claims in its status column.

use std::ops::Range;

use super::listed::is_placeholder;
use super::{states, unboxed};
use crate::spec::markdown::Row;
use crate::spec::page::{tables, within};
use crate::spec::status::reports::Columns;
use crate::spec::{Claim, Criterion, Form, Page, labels, status};
use crate::text::words::{is_one_of, only_words};
use crate::text::{pattern, span_at};

pub fn criteria(page: &Page, labelled: &[Range<usize>]) -> Vec<Criterion> {
    let mut found = Vec::new();
    for (header, rows) in tables(&page.markdown.blocks) {
        for row in rows {
            let criterion =
                with_id(page, row, header).or_else(|| without_id(page, row, header, labelled));
            let Some(mut criterion) = criterion else {
                continue;
            };
            if criterion.claim == Claim::None
                && let Some(cell) = status_column(page, header).and_then(|it| row.cells.get(it))
            {
                criterion.claim = status::claim(&page.source()[cell.clone()]);
                criterion.mark = Some(cell.clone());
            }
            found.push(criterion);
        }
    }
    found
}

/// The rows that have a status, and are neither phases nor among the `known` criteria.
pub fn with_status(page: &Page, known: &[Criterion]) -> Vec<Criterion> {
    let source = page.source();
    let mut found = Vec::new();
    for (header, rows) in tables(&page.markdown.blocks) {
        let Some((words, status)) = words_and_status(page, header) else {
            continue;
        };
        for row in rows {
            if let (Some(words), Some(status)) = (row.cells.get(words), row.cells.get(status))
                && within(known, &row.span, |it| it.span.start).is_empty()
                && !is_placeholder(&source[words.clone()])
            {
                let id = page.ids.leading(source, words.clone());
                let claim = status::claim(&source[status.clone()]);
                let mut criterion =
                    page.criterion(row.span.clone(), words.clone(), id, claim, Form::Row);
                criterion.mark = Some(status.clone());
                found.push(criterion);
            }
        }
    }
    found
}

/// The columns of a table of work. Risks, metrics and files have a status too, and are none.
fn words_and_status(page: &Page, header: &Row) -> Option<(usize, usize)> {
    let work =
        "item feature task deliverable story capability requirement criterion criteria work what";
    let words = header.cells.iter().position(|cell| {
        let name = labels::bare_name(&page.source()[cell.clone()]);
        let noun = name
            .rsplit(' ')
            .next()
            .unwrap_or_default()
            .trim_end_matches('s');
        is_one_of(noun, work) || is_one_of(&name, "title name description component")
    })?;
    let is_of_phases = states::Columns::of(page.source(), header).is_some();
    Some((words, status_column(page, header)?)).filter(|_| !is_of_phases)
}

/// The column that is named for criteria.
fn criterion_column(page: &Page, header: &Row) -> Option<usize> {
    let name = pattern!(r"(?i)^((acceptance|exit|success) )?(criteri(on|a)|requirement)$");
    header
        .cells
        .iter()
        .position(|cell| name.is_match(only_words(&page.source()[cell.clone()])))
}

/// Whether a column may hold a row's words, and does not number, rank or sort it.
fn has_words(page: &Page, header: &Row, column: usize) -> bool {
    let name = labels::bare_name(&page.source()[header.cells[column].clone()]);
    let sorts = is_one_of(
        &name,
        "id no priority prio severity type kind level moscow size",
    );
    !name.is_empty() && !sorts && status_column(page, header) != Some(column)
}

/// A row with an ID alone in its first cell.
fn with_id(page: &Page, row: &Row, header: &Row) -> Option<Criterion> {
    let source = page.source();
    let [first, second, ..] = row.cells.as_slice() else {
        return None;
    };
    let id = page.ids.leading(source, first.clone())?;
    if source[id.span.end..first.end].contains(char::is_alphanumeric) {
        return None;
    }
    let words = first.start..row.cells.last()?.end;
    let form = row_form(&source[header.span.clone()]);
    let mut criterion = page.criterion(row.span.clone(), words, Some(id), Claim::None, form);
    let named = criterion_column(page, header).filter(|&column| column > 0);
    let column = named.or_else(|| (1..header.cells.len()).find(|&it| has_words(page, header, it)));
    let text = column.and_then(|it| row.cells.get(it)).unwrap_or(second);
    criterion.text = source[text.clone()].trim().to_owned();
    criterion.markdown = criterion.text.clone();
    Some(criterion)
}

/// Under a criteria label, a row of a table that has a column such as `Criterion`.
fn without_id(
    page: &Page,
    row: &Row,
    header: &Row,
    labelled: &[Range<usize>],
) -> Option<Criterion> {
    let source = page.source();
    let labelled = span_at(labelled, row.span.start)?;
    let blocks = page.blocks_in(labelled);
    let cell = row.cells.get(criterion_column(page, header)?)?;
    let text = source[cell.clone()].trim();
    if is_placeholder(text)
        || !unboxed::opens_a_list_of_criteria(page, blocks)
        || !unboxed::numbered_in_whole(page, labelled).is_empty()
    {
        return None;
    }
    let words = cell.start..row.cells.last()?.end;
    let mut criterion = page.criterion(row.span.clone(), words, None, Claim::None, Form::Row);
    criterion.lead = cell.clone();
    criterion.text = text.to_owned();
    criterion.markdown = text.to_owned();
    Some(criterion)
}

fn status_column(page: &Page, header: &Row) -> Option<usize> {
    Columns::of(page.source(), header).status
}

fn row_form(header: &str) -> Form {
    let mut columns = header.trim_start_matches([' ', '|']).split('|');
    let tracking_column =
        pattern!(r"(?i-u)status|phase|tests?\b|cover|result|evidence|verif|proof|task|owner|file");
    if tracking_column.is_match(columns.nth(1).unwrap_or_default()) {
        Form::IndexRow
    } else {
        Form::Row
    }
}
