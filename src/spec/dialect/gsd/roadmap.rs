//! `ROADMAP.md`: the phases, and the success criteria of those that have no requirement.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{plain_number, progress, requirements};
use crate::spec::markdown::{Block, Item};
use crate::spec::outline::phases::{self, PhaseSection};
use crate::spec::page::{items, plain};
use crate::spec::{Claim, Document, Form, Page, Phase, labels};
use crate::text::pattern;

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
    document
        .conflicts
        .extend(progress::apply(page, &mut phases));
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
    for entry in progress::boxes(page) {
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
    for block in labels::after_criteria_label(page.source(), blocks) {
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
    for (id, number) in requirements::traced_phases(requirements.text.as_str()) {
        if let Some(&index) = by_number.get(&plain_number(number))
            && unplaced.remove(&id)
        {
            roadmap.phases[index].requirements.push(id);
        }
    }
}
