//! Roadmaps and acceptance lists: checkboxes under a criteria label, and whatever an ID leads.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::phases;
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::{Block, Item, Row};
use crate::spec::page::items;
use crate::spec::{
    Claim, Criterion, Document, Fault, Form, Kind, Named, Page, dependency, diagram,
};
use crate::text::{pattern, span_at};

pub fn read(page: &Page, document: &mut Document) -> Option<Kind> {
    let mut criteria = criteria(page);
    let found = phases::find(page);
    for criterion in &mut criteria {
        let index = found.partition_point(|each| each.span.end <= criterion.span.start);
        criterion.phase = found
            .get(index)
            .filter(|each| each.span.contains(&criterion.span.start))
            .map(|_| index);
    }
    let has_phased_criteria = criteria.iter().any(|criterion| criterion.phase.is_some());
    document.criteria = criteria;
    // Design notes also speak of phases. A roadmap's have criteria, or a chain of dependencies.
    if !has_phased_criteria && found.iter().filter(|each| each.names_dependencies).count() < 2 {
        add_blockers(page, &mut document.criteria);
        document
            .faults
            .extend(unread_phases(page, &[], &document.criteria));
        return (!document.criteria.is_empty()).then_some(Kind::Checklist);
    }
    let spans: Vec<_> = found.iter().map(|each| each.span.clone()).collect();
    document
        .faults
        .extend(unread_phases(page, &spans, &document.criteria));
    document.phases = found.into_iter().map(|each| each.phase).collect();
    document.gates = items(&page.markdown.blocks)
        .filter(|item| span_at(&spans, item.span.start).is_none())
        .filter_map(|item| gate(page, item))
        .collect();
    document.arrows = diagram::arrows(page);
    Some(Kind::Roadmap)
}

/// The parts of the document that stand under an exit, acceptance or success criteria label.
pub fn labelled_spans(page: &Page) -> Vec<Range<usize>> {
    let (source, blocks) = (page.source(), &page.markdown.blocks);
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let (level, until) = match block {
            Block::Heading(heading)
                if labels::topic(&source[heading.words.clone()]) == Some(Topic::Criteria) =>
            {
                (Some(heading.level), None)
            }
            Block::Label(label) if label.topic == Some(Topic::Criteria) => (None, label.until),
            _ => continue,
        };
        let ends_it = |next: &&Block| match next {
            Block::Heading(next) => level.is_none_or(|level| {
                next.level <= level || labels::topic(&source[next.words.clone()]).is_some()
            }),
            Block::Label(next) => next.topic.is_some() || level.is_none(),
            _ => false,
        };
        let end = blocks[index + 1..]
            .iter()
            .find(ends_it)
            .map_or(source.len(), Block::start);
        if spans.last().is_none_or(|last| last.end <= block.start()) {
            spans.push(block.start()..until.map_or(end, |until| until.min(end)));
        }
    }
    spans
}

pub fn criteria(page: &Page) -> Vec<Criterion> {
    let (source, labelled) = (page.source(), labelled_spans(page));
    let all_items: Vec<&Item> = items(&page.markdown.blocks).collect();
    let mut found: Vec<Criterion> = Vec::new();
    for (index, item) in all_items.iter().enumerate() {
        let id = page.ids.leading(source, item.words..item.span.end);
        let is_step = found
            .last()
            .is_some_and(|last| last.span.contains(&item.span.start));
        let form = match (&id, item.mark) {
            (Some(_), Some(_)) => Form::Checkbox,
            (Some(id), None) if !is_step && is_set_off(&source[id.span.end..item.span.end]) => {
                Form::Bullet
            }
            (None, Some(_))
                if !is_step
                    && span_at(&labelled, item.span.start).is_some()
                    && !is_placeholder(page.words(item)) =>
            {
                Form::Checkbox
            }
            _ => continue,
        };
        // What follows a nested criterion is that one's, not its parent's.
        let mut nested = all_items[index + 1..]
            .iter()
            .take_while(|inner| inner.span.start < item.span.end);
        let inner = nested.find(|inner| {
            inner.mark.is_some()
                && page
                    .ids
                    .leading(source, inner.words..inner.span.end)
                    .is_some()
        });
        let end = inner.map_or(item.span.end, |inner| {
            source[..inner.span.start].trim_end().len().max(item.words)
        });
        found.push(page.item_criterion(
            &Item {
                span: item.span.start..end,
                ..**item
            },
            id,
            form,
        ));
    }
    found.extend(page.sections().filter_map(|section| {
        let id = page.ids.leading(source, section.heading.words.clone())?;
        let (span, title) = (
            section.heading.span.start..section.end,
            section.heading.words.clone(),
        );
        let whole = page.criterion(
            span.clone(),
            title.start..section.end,
            Some(id.clone()),
            Claim::None,
            Form::Heading,
        );
        is_set_off(&source[id.span.end..title.end]).then(|| Criterion {
            text: page
                .criterion(span, title, Some(id), Claim::None, Form::Heading)
                .text,
            ..whole
        })
    }));
    let mut header = "";
    for block in &page.markdown.blocks {
        match block {
            Block::Row(row) if row.is_header => header = &source[row.span.clone()],
            Block::Row(row) => found.extend(row_criterion(page, row, header)),
            _ => {}
        }
    }
    found.sort_by_key(|criterion| criterion.span.start);
    drop_repeats(page, found)
}

fn row_criterion(page: &Page, row: &Row, header: &str) -> Option<Criterion> {
    let source = page.source();
    let (first, words) = (row.cells.first()?, row.cells.get(1)?);
    let id = page
        .ids
        .leading(source, first.clone())
        .filter(|id| !source[id.span.end..first.end].contains(char::is_alphanumeric))?;
    let second_column = header
        .trim_start_matches([' ', '|'])
        .split('|')
        .nth(1)
        .unwrap_or_default();
    let is_index =
        pattern!("(?i-u)status|phase|tests?\\b|cover|result|evidence|verif|proof|task|owner|file")
            .is_match(second_column);
    let whole = page.criterion(
        row.span.clone(),
        first.start..row.cells.last()?.end,
        Some(id),
        Claim::None,
        if is_index { Form::IndexRow } else { Form::Row },
    );
    let text = source[words.clone()].trim().to_owned();
    Some(Criterion {
        markdown: text.clone(),
        text,
        ..whole
    })
}

/// Whether the words after an ID define it, where "AC-1 must hold" only speaks of it.
fn is_set_off(after_id: &str) -> bool {
    pattern!(r"^([*_`~\]]*[ \t]*([:.—–(]|-+ |$)|(\*\*|__) )").is_match(after_id)
}

fn is_placeholder(words: &str) -> bool {
    pattern!(r"(?i)^[*_]*(\[[^\]]*\]|<[^>]*>|\{+[^}]*\}+|\.\.\.|…|tbd|todo|criteri(on|a) ?[0-9]*)?[*_.]*$")
        .is_match(words.trim())
}

/// Drops what only repeats an ID, as an index does. Two in one form and one section are a duplicate, and stay.
fn drop_repeats(page: &Page, mut found: Vec<Criterion>) -> Vec<Criterion> {
    let prose = &page.markdown.prose;
    let section = |criterion: &Criterion| {
        prose
            .get(prose.partition_point(|run| run.span.end <= criterion.lead.start))
            .map(|run| run.section)
    };
    let mut firmest = FxHashMap::default();
    for criterion in &found {
        let place = (criterion.form, section(criterion));
        firmest
            .entry(criterion.id.clone())
            .and_modify(|best: &mut (Form, _)| *best = place.min(*best))
            .or_insert(place);
    }
    let mut seen_in_index = rustc_hash::FxHashSet::default();
    found.retain(|criterion| {
        let (form, first_section) = firmest[&criterion.id];
        let is_same_list = section(criterion) == first_section
            && (form != Form::IndexRow || seen_in_index.insert(criterion.id.clone()));
        criterion.form == form && (form <= Form::Heading || is_same_list)
    });
    found
}

/// "Blocked on PR #777" in the prose of an acceptance list holds up the whole list.
fn add_blockers(page: &Page, criteria: &mut [Criterion]) {
    let spans: Vec<_> = criteria
        .iter()
        .map(|criterion| criterion.span.clone())
        .collect();
    let outside = page
        .markdown
        .prose
        .iter()
        .filter(|run| !spans.is_empty() && span_at(&spans, run.span.start).is_none());
    let blockers: Vec<u32> = outside
        .flat_map(|run| dependency::blockers(&page.source()[run.span.clone()]))
        .collect();
    criteria
        .iter_mut()
        .for_each(|criterion| criterion.blockers.extend(&blockers));
}

fn gate(page: &Page, item: &Item) -> Option<Named> {
    let words = page.words(item).trim_start_matches(['*', '`']);
    let gate = dependency::gate_pattern()
        .find(words)
        .filter(|gate| gate.start() == 0 && is_set_off(&words[gate.end()..]))?;
    let start = item.span.end - words.len();
    Some(Named {
        name: gate.as_str().to_owned(),
        span: start..start + gate.end(),
    })
}

/// Lines that begin like a phase heading, were not read as one, and have criteria beneath them.
fn unread_phases(page: &Page, phases: &[Range<usize>], criteria: &[Criterion]) -> Vec<Fault> {
    let source = page.source();
    let is_unread = |heading: &regex::Match| {
        let rest = &source[heading.end()..];
        let body = &rest[..rest.find("\n#").unwrap_or(rest.len())];
        phases
            .binary_search_by_key(&heading.start(), |phase| phase.start)
            .is_err()
            && !page.is_literal(heading.start())
            && pattern!(r"(?im)^\W*(exit criteria|depends on)").is_match(body)
    };
    let headings = pattern!(r"(?m)^#+[ \t]*(?i:phase)(?-u:\b).*|^#+[ \t]*(?i:phase)[0-9].*")
        .find_iter(if criteria.is_empty() { "" } else { source });
    let help = "write it as `### Phase 2 — Title (ALIAS)`: a space after the #, a number, then a dash or a colon";
    headings
        .filter(is_unread)
        .map(|heading| {
            Fault::new(
                heading.range(),
                "this heading was not read as a phase",
                help,
            )
        })
        .collect()
}
