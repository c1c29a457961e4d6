//! `ROADMAP.md`: the phases, what its overview boxes and progress table say of each, and the success
//! criteria of those that have no requirement.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{leading_number, plain_number};
use crate::spec::markdown::{Block, Item, Row};
use crate::spec::outline::phases::{self, PhaseSection};
use crate::spec::page::{items, plain, tables};
use crate::spec::{Claim, Document, Fault, Form, Page, Phase, labels, stated};
use crate::text::{line_end, pattern, span_at};

pub fn read(page: &Page, document: &mut Document) {
    let mut sections = phases::find(page);
    let mut phases: Vec<Phase> = sections
        .iter_mut()
        .map(|section| std::mem::take(&mut section.phase))
        .collect();
    add_phases_without_heading(page, &mut phases);
    for phase in &mut phases {
        phase.alias = phase.number.clone();
    }
    phases.sort_by_key(|phase| phase.heading.start);
    document.conflicts.extend(apply_progress(page, &mut phases));
    for section in &sections {
        let index = phases.partition_point(|phase| phase.heading.start < section.span.start);
        read_details(page, section, index, &mut phases[index], document);
    }
    document.phases = phases;
}

/// A finished milestone keeps only the ticked lines of its phases, and later phases still depend on
/// them. A planned one may have no more than its lines yet.
fn add_phases_without_heading(page: &Page, phases: &mut Vec<Phase>) {
    let mut known: FxHashSet<String> = phases.iter().map(|it| plain_number(&it.number)).collect();
    let title = pattern!(r"^[^:]*:[* ]*(.+?)(\*\*| [-—–] | \(|$)");
    for entry in boxes(page) {
        if known.insert(plain_number(entry.number)) {
            let found = title.captures(&page.source()[entry.name.clone()]);
            phases.push(Phase {
                number: entry.number.to_owned(),
                title: found.map(|found| plain(&found[1])).unwrap_or_default(),
                heading: entry.name,
                ..Phase::default()
            });
        }
    }
}

fn read_details(
    page: &Page,
    section: &PhaseSection,
    index: usize,
    phase: &mut Phase,
    document: &mut Document,
) {
    let blocks = page.blocks_in(&section.span);
    for plan in items(blocks).filter(|it| it.has_box() && page.words(it).contains("PLAN")) {
        phase.tasks.ticked += usize::from(plan.is_ticked());
        phase.tasks.open += usize::from(!plan.is_ticked());
    }
    // A ticked plan shows that work has begun.
    if phase.status == Some(Claim::Open) && items(blocks).any(Item::is_ticked) {
        phase.status = Some(Claim::Started);
    }
    if !phase.requirements.is_empty() {
        return;
    }
    for item in success_criteria(page, blocks) {
        let mut criterion = page.item_criterion(item, None, Form::Dialect);
        if criterion.claim == Claim::None {
            criterion.claim = match phase.status {
                Some(Claim::Done) => Claim::Done,
                Some(_) => Claim::Open,
                None => Claim::None,
            };
        }
        criterion.phase = Some(index);
        document.criteria.push(criterion);
    }
}

/// The list under the `Success Criteria` label, without the template's placeholders.
fn success_criteria<'a>(page: &Page, blocks: &'a [Block]) -> Vec<&'a Item> {
    let placeholder = pattern!(r"^(\[[^\]]*\]|TBD\b.*)$");
    let mut listed = Vec::new();
    for block in labels::after_criteria_label(blocks) {
        match block {
            Block::Item(item) if item.depth == 0 && !placeholder.is_match(page.words(item)) => {
                listed.push(item);
            }
            Block::Item(_) => {}
            _ => break,
        }
    }
    listed
}

/// Applies what `REQUIREMENTS.md` says of the phases beside it.
pub fn resolve(roadmap: &mut Document, requirements: &Document) {
    add_traced_requirements(roadmap, requirements);
    let phases = &mut roadmap.phases;
    roadmap.criteria.retain(|criterion| {
        let phase = criterion.phase.map(|index| &phases[index]);
        phase.is_some_and(|phase| phase.requirements.is_empty())
    });

    let mut begun = FxHashSet::default();
    for criterion in &requirements.criteria {
        if matches!(criterion.claim, Claim::Done | Claim::Started) {
            begun.extend(&criterion.id);
        }
    }
    for phase in phases {
        let has_begun = phase.requirements.iter().any(|id| begun.contains(id));
        if phase.status == Some(Claim::Open) && has_begun {
            phase.status = Some(Claim::Started);
        }
    }
}

/// The traceability table places the requirements that no phase lists.
fn add_traced_requirements(roadmap: &mut Document, requirements: &Document) {
    let declared = requirements.criteria.iter();
    let mut unplaced: FxHashSet<&String> = declared.filter_map(|it| it.id.as_ref()).collect();
    let mut by_number = FxHashMap::default();
    for (index, phase) in roadmap.phases.iter().enumerate() {
        by_number.insert(plain_number(&phase.number), index);
        for id in &phase.requirements {
            unplaced.remove(id);
        }
    }
    for (id, number) in super::traced_phases(requirements.text.as_str()) {
        if let Some(&index) = by_number.get(&plain_number(number))
            && unplaced.remove(&id)
        {
            roadmap.phases[index].requirements.push(id);
        }
    }
}

/// A box or a row that gives the state of a phase.
struct Entry<'a> {
    number: &'a str,
    /// The words that name the phase.
    name: Range<usize>,
    claim: Claim,
}

/// Lines such as `- [x] **Phase 2: Loans** - Lend a book`.
fn boxes<'a>(page: &Page<'a>) -> Vec<Entry<'a>> {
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
fn apply_progress(page: &Page, phases: &mut [Phase]) -> Vec<Fault> {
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
