//! Criteria as any document may list them: items under a criteria label, and whatever an ID leads.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{families, restated, rows, unboxed};
use crate::spec::ids::{self, Mention};
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::{Block, Item};
use crate::spec::page::{Section, within};
use crate::spec::{Claim, Criterion, Form, Page};
use crate::text::words::is_one_of;
use crate::text::{pattern, span_at};

pub fn criteria(page: &Page) -> Vec<Criterion> {
    criteria_in_parts(page, &[])
}

/// The criteria of a document in which IDs may restart in each of `parts`.
pub fn criteria_in_parts(page: &Page, parts: &[Range<usize>]) -> Vec<Criterion> {
    let labelled = labelled_spans(page);
    let mut found = read_all(page, &labelled);
    let reports = restated::sections(page, &found);
    let mut declaring = labelled.clone();
    declaring.retain(|span| span_at(&reports, span.start).is_none());
    declaring.extend(requirement_headings(page, &labelled));
    declaring.sort_by_key(|span| span.start);
    let mut families = families::find(page, &declaring);
    for part in parts {
        for family in families::find(page, within(&declaring, part, |span| span.start)) {
            if !families.contains(&family) {
                families.push(family);
            }
        }
    }
    if !families.is_empty() {
        let mut ids = page.ids.clone();
        ids.prefixes.extend_from_slice(&families);
        found = read_all(
            &Page {
                ids: &ids,
                ..page.clone()
            },
            &labelled,
        );
        families::settle(&mut found, &families, &declaring);
    }
    restated::drop_from(page, &mut found);
    let restarted = take_restarted(page, parts, &declaring, &mut found);
    drop_summaries(page, &mut found);
    drop_repeats(page, &mut found);
    found.extend(restarted);
    found.sort_by_key(|criterion| criterion.span.start);
    found
}

/// Whether it is a criterion by its own form, and not only by the label above it or as a summary.
pub fn is_explicit(page: &Page, criterion: &Criterion) -> bool {
    if criterion.reads_as_a_summary() {
        return false;
    }
    let is_box = criterion.form == Form::Checkbox;
    let Some(id) = &criterion.id else {
        return is_box;
    };
    let prefix = ids::prefix_of(id);
    page.ids.prefixes.iter().any(|known| known == prefix) || (is_box && offers_proof(criterion))
}

fn offers_proof(criterion: &Criterion) -> bool {
    let runs_tests = pattern!(r"(?-u)\b(pytest|vitest|jest|(cargo|go|npm) test) ");
    let mut snippets = criterion.offer.snippets.iter();
    criterion.offer.is_stated || snippets.any(|snippet| runs_tests.is_match(&snippet.code))
}

/// Everything that has the form of a criterion, in order, repeats and all.
fn read_all(page: &Page, labelled: &[Range<usize>]) -> Vec<Criterion> {
    let mut found = item_criteria(page, labelled);
    found.extend(
        page.sections()
            .filter_map(|it| heading_criterion(page, &it)),
    );
    found.extend(rows::criteria(page, labelled));
    found.sort_by_key(|criterion| criterion.span.start);
    let mut without_boxes = Vec::new();
    for span in labelled {
        without_boxes.extend(unboxed::criteria(page, span, &found));
    }
    found.splice(..0, without_boxes);
    found.sort_by_key(|criterion| criterion.span.start);
    found.dedup_by_key(|criterion| criterion.span.start);
    found
}

/// Each box that is nested in no other.
pub fn outer_boxes<'a>(page: &'a Page) -> impl Iterator<Item = &'a Item> {
    let mut outer_end = 0;
    page.items().filter(move |item| {
        let is_outer = item.has_box() && item.span.start >= outer_end;
        if is_outer {
            outer_end = item.span.end;
        }
        is_outer
    })
}

/// The outer boxes within `spans` that are no part of the `known` criteria.
pub fn other_boxes(page: &Page, spans: &[Range<usize>], known: &[Criterion]) -> Vec<Criterion> {
    let known: Vec<_> = known.iter().map(|it| it.span.clone()).collect();
    outer_boxes(page)
        .filter(|item| {
            span_at(spans, item.span.start).is_some()
                && span_at(&known, item.span.start).is_none()
                && page.id_of(item).is_none()
                && !is_placeholder(page.words(item))
        })
        .map(|item| page.item_criterion(item, None, Form::Checkbox))
        .collect()
}

pub fn add_boxes(page: &Page, spans: &[Range<usize>], criteria: &mut Vec<Criterion>) {
    criteria.extend(other_boxes(page, spans, criteria));
    criteria.sort_by_key(|criterion| criterion.span.start);
}

pub fn is_requirements_document(page: &Page) -> bool {
    let names = format!("{} {}", page.path, page.title()).to_lowercase();
    let mut words = names.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| is_one_of(word, "prd prds requirements stories"))
}

/// In a document of requirements, the headings such as `## FR-01. Lending` that no label is over.
fn requirement_headings(page: &Page, labelled: &[Range<usize>]) -> Vec<Range<usize>> {
    if !is_requirements_document(page) {
        return Vec::new();
    }
    let is_requirement = |section: &Section| {
        let id = ids::leading_name(page.source(), section.heading.words.clone());
        id.is_some_and(|id| ids::is_usual_prefix(ids::prefix_of(&id.id)))
            && span_at(labelled, section.heading.span.start).is_none()
    };
    // With a list of criteria beneath it, a requirement only groups them.
    let is_leaf = |section: &Section| within(labelled, &section.span(), |it| it.start).is_empty();
    let sections = page.sections().filter(is_requirement).filter(is_leaf);
    sections.map(|it| it.heading.span.clone()).collect()
}

/// The parts of the document that stand under an exit, acceptance or success criteria label.
pub fn labelled_spans(page: &Page) -> Vec<Range<usize>> {
    let source = page.source();
    let blocks = &page.markdown.blocks;
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let is_inside_the_last = spans.last().is_some_and(|last| last.end > block.start());
        if is_inside_the_last || labels::topic_of(block) != Some(Topic::Criteria) {
            continue;
        }
        let mut end = blocks[index + 1..]
            .iter()
            .find(|next| ends_criteria(block, next))
            .map_or(source.len(), Block::start);
        if let Block::Label(label) = block
            && let Some(item_end) = label.item_end
        {
            end = end.min(item_end);
        }
        spans.push(block.start()..end);
    }
    if spans.is_empty() && unboxed::is_named_for_criteria(page) {
        spans.push(0..source.len());
    }
    spans
}

/// The labelled parts whose label names the criteria, and is no remark about them.
pub fn declaring_spans(page: &Page) -> Vec<Range<usize>> {
    let mut spans = labelled_spans(page);
    spans.retain(|span| unboxed::opens_a_list_of_criteria(page, page.blocks_in(span)));
    spans
}

/// Whether `next` ends the criteria that `opening` began. Under a heading they go on through
/// subheadings and labels that only group them.
fn ends_criteria(opening: &Block, next: &Block) -> bool {
    let topic = labels::topic_of(next);
    let Block::Heading(opening) = opening else {
        return match next {
            // `- Requires: a card` is one of the criteria, or a part of one.
            Block::Label(label) => label.item_end.is_none() || topic != Some(Topic::Prerequisites),
            _ => matches!(next, Block::Heading(_)),
        };
    };
    matches!(next, Block::Heading(next) if next.level <= opening.level)
        || topic.is_some_and(|topic| topic != Topic::Prerequisites)
}

fn item_criteria(page: &Page, labelled: &[Range<usize>]) -> Vec<Criterion> {
    let items: Vec<&Item> = page.items().collect();
    let mut found: Vec<Criterion> = Vec::new();
    for (index, &item) in items.iter().enumerate() {
        let id = page.id_of(item);
        let start = item.span.start;
        // An item inside a criterion is one of its steps, unless it has both a box and an ID.
        let is_nested = found.last().is_some_and(|last| last.span.contains(&start));
        if is_nested && !(item.has_box() && id.is_some()) {
            continue;
        }
        let Some(form) = item_form(page, item, id.as_ref(), labelled) else {
            continue;
        };
        let own_part = Item {
            span: start..own_end(page, item, &items[index + 1..]),
            ..*item
        };
        found.push(page.item_criterion(&own_part, id, form));
    }
    found
}

/// The form in which an item declares a criterion, if it declares one.
fn item_form(
    page: &Page,
    item: &Item,
    id: Option<&Mention>,
    labelled: &[Range<usize>],
) -> Option<Form> {
    if item.has_box() {
        let is_labelled = span_at(labelled, item.span.start).is_some_and(|span| {
            let blocks = page.blocks_in(span);
            // Reports and guides are full of emoji, under headings that only speak of criteria.
            !item.has_emoji_mark
                || page.source()[item.span.start..item.words_start].contains('[')
                || unboxed::opens_a_list_of_criteria(page, blocks)
        });
        if id.is_some() || (is_labelled && !is_placeholder(page.words(item))) {
            return Some(Form::Checkbox);
        }
    } else if starts_a_definition(&page.source()[id?.span.end..item.span.end]) {
        return Some(Form::Bullet);
    }
    None
}

/// Where an item's own words end: before the first criterion that is nested in it.
fn own_end(page: &Page, item: &Item, later_items: &[&Item]) -> usize {
    let nested = later_items
        .iter()
        .take_while(|inner| inner.span.start < item.span.end)
        .find(|inner| inner.has_box() && page.id_of(inner).is_some());
    let Some(nested) = nested else {
        return item.span.end;
    };
    let before = page.source()[..nested.span.start].trim_end();
    before.len().max(item.words_start)
}

/// `### AC-1: Title`. Its text is the title, and its proof may be anywhere in the section.
fn heading_criterion(page: &Page, section: &Section) -> Option<Criterion> {
    let title = section.heading.words.clone();
    let id = page.ids.leading(page.source(), title.clone())?;
    if !starts_a_definition(&page.source()[id.span.end..title.end]) {
        return None;
    }
    let read = |words: Range<usize>| {
        let id = Some(id.clone());
        page.criterion(section.span(), words, id, Claim::None, Form::Heading)
    };
    let mut criterion = read(title.start..section.end);
    criterion.text = read(title).text;
    Some(criterion)
}

/// Whether the words after an ID define it, as in "AC-1: it holds". "AC-1 must hold" only speaks
/// of it.
pub fn starts_a_definition(after_id: &str) -> bool {
    pattern!(concat!(
        // Before a lone `s`, U+FFFD was an apostrophe and not a dash.
        r"^[*_`~\]]*[ \t]*([:.—–(]|\x{FFFD}([^s]|s[a-z]|$)|-+ |$)",
        r"|^(\*\*|__) ",
    ))
    .is_match(after_id)
}

/// Whether the words are a template's, still to be filled in.
pub fn is_placeholder(words: &str) -> bool {
    pattern!(
        r"(?ix) ^ [*_]*
          ( \[[^\]]*\] | <[^>]*> | \{+[^}]*\}+ | \.\.\. | … | \x{FFFD}
          | tbd | todo | criteri(on|a)\ ?[0-9]* )?
          [*_.]* $"
    )
    .is_match(words.trim())
}

/// Takes out the criteria whose IDs several `parts` declare, and drops what repeats those elsewhere.
fn take_restarted(
    page: &Page,
    parts: &[Range<usize>],
    declaring: &[Range<usize>],
    criteria: &mut Vec<Criterion>,
) -> Vec<Criterion> {
    let part_of = |criterion: &Criterion| {
        span_at(declaring, criterion.span.start)?;
        Some(span_at(parts, criterion.span.start)?.start)
    };
    let mut first_parts = FxHashMap::default();
    let mut restarting = FxHashSet::default();
    for criterion in criteria.iter() {
        if let (Some(id), Some(part)) = (&criterion.id, part_of(criterion))
            && *first_parts.entry(id).or_insert(part) != part
        {
            restarting.insert(id.clone());
        }
    }
    let restarts = |it: &mut Criterion| it.id.as_ref().is_some_and(|id| restarting.contains(id));
    let mut by_part: FxHashMap<usize, Vec<Criterion>> = FxHashMap::default();
    let mut taken = Vec::new();
    for criterion in criteria.extract_if(.., restarts) {
        if let Some(part) = part_of(&criterion) {
            by_part.entry(part).or_default().push(criterion);
        } else if criterion.form == Form::Checkbox && !criterion.has_emoji_mark {
            taken.push(criterion);
        }
    }
    for mut own in by_part.into_values() {
        drop_summaries(page, &mut own);
        drop_repeats(page, &mut own);
        taken.extend(own);
    }
    taken
}

/// Drops a summary's `- ✅ AC-1` that another section declares.
fn drop_summaries(page: &Page, criteria: &mut Vec<Criterion>) {
    let mut sections = FxHashMap::default();
    for has_emoji_mark in [false, true] {
        for criterion in criteria.iter() {
            let is_index = criterion.form == Form::IndexRow;
            if let Some(id) = &criterion.id
                && criterion.has_emoji_mark == has_emoji_mark
                && !is_index
            {
                sections
                    .entry(id.clone())
                    .or_insert(section_number(page, criterion));
            }
        }
    }
    criteria.retain(|criterion| {
        let declared_in = criterion.id.as_ref().and_then(|id| sections.get(id));
        !criterion.has_emoji_mark
            || declared_in.is_none_or(|&section| section == section_number(page, criterion))
    });
}

/// Drops what only repeats an ID, as an index does. Two in the same form and section are a real
/// duplicate, and both stay to be reported.
fn drop_repeats(page: &Page, criteria: &mut Vec<Criterion>) {
    // For each ID, its best form and the first section that has it in that form.
    let mut declarations = FxHashMap::default();
    for criterion in criteria.iter() {
        let place = (criterion.form, section_number(page, criterion));
        let best = declarations.entry(criterion.id.clone()).or_insert(place);
        *best = place.min(*best);
    }
    let mut indexed = FxHashSet::default();
    criteria.retain(|criterion| {
        if criterion.id.is_none() {
            return true;
        }
        let (best_form, first_section) = declarations[&criterion.id];
        if criterion.form != best_form {
            return false;
        }
        let is_in_first_section = section_number(page, criterion) == first_section;
        match best_form {
            Form::Checkbox | Form::Dialect | Form::Heading => true,
            Form::Bullet | Form::Row => is_in_first_section,
            // An index may give one criterion several rows, such as one for each test.
            Form::IndexRow => is_in_first_section && indexed.insert(criterion.id.clone()),
        }
    });
}

fn section_number(page: &Page, criterion: &Criterion) -> Option<usize> {
    let prose = &page.markdown.prose;
    let index = prose.partition_point(|run| run.span.end <= criterion.lead.start);
    prose.get(index).map(|run| run.section)
}
