//! What is stated of a phase as a whole: in its heading, or in its row of a table of phases.

use rustc_hash::FxHashMap;

use super::needs;
use super::phase_title::{self, Noun};
use super::phases::PhaseSection;
use crate::spec::markdown::Row;
use crate::spec::page::{plain, tables};
use crate::spec::status::reports;
use crate::spec::{Claim, Criterion, Fault, Page, dependency, stated};
use crate::text::pattern;
use crate::text::words::{count, is_one_of};

/// The columns of a table of phases.
pub struct Columns {
    /// What its header calls a phase.
    noun: String,
    name: usize,
    status: usize,
    title: Option<usize>,
    depends_on: Option<usize>,
}

impl Columns {
    pub fn of(source: &str, header: &Row) -> Option<Self> {
        let status = reports::Columns::of(source, header).status?;
        let name_of = |cell: &std::ops::Range<usize>| plain(&source[cell.clone()]).to_lowercase();
        let names: Vec<String> = header.cells.iter().map(name_of).collect();
        // In `| Feature | Phase | Status |` the rows are features.
        let name = usize::from(names[0].is_empty() || is_one_of(&names[0], "# no no. id"));
        let noun = names.get(name)?.trim_end_matches(['s', ' ', '#']);
        phase_title::noun(noun)?;
        let needs =
            "depends, depends on, dependencies, requires, prerequisites, blocked by, gates on";
        let depends_on = names
            .iter()
            .position(|name| needs.split(", ").any(|it| it == name));
        Some(Self {
            noun: noun.to_owned(),
            name,
            status,
            title: (name + 1..names.len()).find(|&it| it != status && Some(it) != depends_on),
            depends_on,
        })
    }
}

/// The rows of every table of phases.
pub fn rows(page: &Page) -> Vec<PhaseSection> {
    let mut found = Vec::new();
    for (header, rows) in tables(&page.markdown.blocks) {
        if let Some(columns) = Columns::of(page.source(), header) {
            found.extend(rows.iter().filter_map(|row| read_row(page, row, &columns)));
        }
    }
    found
}

fn read_row(page: &Page, row: &Row, columns: &Columns) -> Option<PhaseSection> {
    let source = page.source();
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
    let title = phase_title::numbered(page, &name)
        .filter(|title| title.noun < Noun::Decimal)
        .or_else(|| phase_title::numbered(page, &format!("{} {name}", columns.noun)))
        .unwrap_or_else(|| phase_title::titled(&name));
    let mut section = PhaseSection::new(title, row.span.clone());
    section.stated = stated::of_status(&cell(columns.status)?);
    let phase = &mut section.phase;
    phase.is_plainly_numbered = false;
    if phase.title.is_empty() {
        phase.title = columns.title.and_then(cell).unwrap_or_default();
    }
    phase.heading = row.cells[columns.name].clone();
    if let Some(entry) = columns.depends_on.and_then(|index| row.cells.get(index)) {
        phase.dependencies = needs::by_version_or_title(source, entry.clone());
        phase
            .dependencies
            .extend(dependency::read(source, entry.clone()));
    }
    Some(section)
}

/// Gives each row to the phase of that name, or adds a phase for it after that of the row above.
/// The result is the rows that disagree with their heading.
pub fn merge(page: &Page, rows: Vec<PhaseSection>, phases: &mut Vec<PhaseSection>) -> Vec<Fault> {
    // `v0.3` and `0.3` are one phase, and a row may give no more than an alias.
    let names = |it: &PhaseSection| [it.phase.alias.to_lowercase(), it.phase.number.clone()];
    let mut by_name = FxHashMap::default();
    for (index, phase) in phases.iter().enumerate() {
        for name in names(phase) {
            by_name.entry(name).or_insert(index);
        }
    }
    let mut conflicts = Vec::new();
    let mut last_start = None;
    for mut row in rows {
        by_name.remove("");
        let Some(&index) = names(&row).iter().find_map(|name| by_name.get(name)) else {
            by_name.extend(names(&row).map(|name| (name, phases.len())));
            row.span.start = last_start.unwrap_or(row.span.start);
            phases.push(row);
            continue;
        };
        let own = &mut phases[index];
        if let (Some(there), Some(here)) = (own.stated, row.stated)
            && (there == Claim::Done) != (here == Claim::Done)
        {
            let line = page.text.line_of(own.phase.heading.start);
            let (name, here, there) = (name_of(own), here.name(), there.name());
            conflicts.push(Fault::new(
                row.phase.heading,
                format!("{name} is {here} here, and {there} on line {line}"),
                "correct the one that is out of date",
            ));
        }
        own.stated = own.stated.or(row.stated);
        last_start = Some(own.span.start);
        if !own.has_depends_on {
            own.phase.dependencies.extend(row.phase.dependencies);
        }
    }
    conflicts
}

/// Boxes say best whether a phase is done. A heading can add that it has begun, or was given up.
/// The result is the conflict, if it is called done in spite of them.
pub fn set_status(section: &mut PhaseSection, criteria: &[&Criterion]) -> Option<Fault> {
    let stated = section.stated?;
    let is_open = |claim| matches!(claim, Claim::Open | Claim::Started | Claim::Unknown);
    let open = criteria.iter().filter(|it| is_open(it.claim)).count();
    let has_boxes = criteria.iter().any(|it| it.claim != Claim::None);
    // A story's status is its tracker's, and stands whatever its boxes.
    if !has_boxes
        || section.noun == Noun::Story
        || stated == Claim::Dropped
        || (stated == Claim::Started && open > 0)
    {
        section.phase.status = Some(stated);
        return None;
    }
    (stated == Claim::Done && open > 0).then(|| {
        let (name, open) = (name_of(section), count(open, "open item"));
        Fault::new(
            section.phase.heading.clone(),
            format!("{name} is called done, and has {open}"),
            "tick what is done, and move the rest to a later phase or strike it through",
        )
    })
}

/// What a message calls a phase. A bare number would read as a count.
fn name_of(section: &PhaseSection) -> String {
    let alias = &section.phase.alias;
    if *alias == section.phase.number && section.noun != Noun::Release {
        return format!("Phase {alias}");
    }
    alias.clone()
}
