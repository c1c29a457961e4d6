//! A table of phases with a status column.

use rustc_hash::FxHashMap;

use super::{Group, by_version_or_title, names};
use crate::spec::markdown::{Block, Row};
use crate::spec::page::plain;
use crate::spec::{Claim, Fault, Page, Phase, dependency, stated};
use crate::text::pattern;

struct Columns {
    name: usize,
    status: usize,
    title: Option<usize>,
    depends_on: Option<usize>,
}

/// Gives each row to the phase of that name, or adds a phase for it. The result is the rows that
/// disagree with their heading.
pub fn merge(page: &Page, groups: &mut Vec<Group>) -> Vec<Fault> {
    let mut by_name = FxHashMap::default();
    for (index, group) in groups.iter().enumerate() {
        by_name.entry(key(&group.phase)).or_insert(index);
    }
    let mut conflicts = Vec::new();
    let mut last_position = None;
    for mut row in rows(page) {
        let Some(&index) = by_name.get(&key(&row.phase)) else {
            by_name.insert(key(&row.phase), groups.len());
            row.position = last_position.unwrap_or(row.position);
            groups.push(row);
            continue;
        };
        let group = &mut groups[index];
        if let (Some(there), Some(here)) = (group.stated, row.stated)
            && (there == Claim::Done) != (here == Claim::Done)
        {
            let line = page.text.line_of(group.phase.heading.start);
            conflicts.push(Fault::new(
                row.phase.heading,
                format!(
                    "{} is {} here, and {} on line {line}",
                    group.phase.alias,
                    here.name(),
                    there.name()
                ),
                "correct the one that is out of date",
            ));
        }
        group.stated = group.stated.or(row.stated);
        last_position = Some(group.position);
        group.phase.dependencies.extend(row.phase.dependencies);
    }
    conflicts
}

/// `v0.3` and `0.3` are one phase.
fn key(phase: &Phase) -> String {
    if phase.number.is_empty() {
        phase.alias.clone()
    } else {
        phase.number.clone()
    }
}

fn rows(page: &Page) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut columns = None;
    for block in &page.markdown.blocks {
        let Block::Row(row) = block else { continue };
        if row.is_header {
            columns = read_header(page.source(), row);
        } else if let Some(columns) = &columns {
            groups.extend(read_row(page.source(), row, columns));
        }
    }
    groups
}

fn read_header(source: &str, header: &Row) -> Option<Columns> {
    let column = |name: &regex::Regex| {
        let mut cells = header.cells.iter();
        cells.position(|cell| name.is_match(&plain(&source[cell.clone()])))
    };
    let name = column(pattern!(
        r"(?i)^(phase|milestone|version|release|stage|sprint|block|wave|epic)s?( ?#)?$"
    ))?;
    let status = column(pattern!(r"(?i)^(status|state|progress|done)\??$"))?;
    let depends_on = column(pattern!(
        r"(?i)^(depends( on)?|dependencies|requires|prerequisites|blocked by|gates on)$"
    ));
    // In `| Feature | Phase | Status |` the rows are features.
    if name > 0 && column(pattern!(r"(?i)^(#|no\.?|id)?$")) != Some(0) {
        return None;
    }
    let title = (name + 1..header.cells.len()).find(|&it| it != status && Some(it) != depends_on);
    Some(Columns {
        name,
        status,
        title,
        depends_on,
    })
}

fn read_row(source: &str, row: &Row, columns: &Columns) -> Option<Group> {
    let cell = |index: usize| {
        let text = &source[row.cells.get(index)?.clone()];
        Some(plain(
            &pattern!(r"\[([^\]]+)\]\([^)]*\)").replace_all(text, "$1"),
        ))
    };
    let name = cell(columns.name)?;
    if !name.contains(char::is_alphanumeric) || name.eq_ignore_ascii_case("total") {
        return None;
    }
    let mut phase = names::numbered(&name)
        .or_else(|| names::numbered(&format!("Phase {name}")))
        .unwrap_or_else(|| names::titled(&name));
    if phase.title.is_empty() {
        phase.title = columns.title.and_then(cell).unwrap_or_default();
    }
    phase.heading = row.cells[columns.name].clone();
    if let Some(entry) = columns.depends_on.and_then(|index| row.cells.get(index)) {
        phase.dependencies = by_version_or_title(source, entry.clone());
        phase
            .dependencies
            .extend(dependency::read(source, entry.clone()));
    }
    Some(Group {
        phase,
        criteria: Vec::new(),
        stated: stated::of_status(&cell(columns.status)?),
        position: row.span.start,
    })
}
