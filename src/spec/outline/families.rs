//! Families of IDs, such as `AC-1` or `REQ-004`, that a document uses without the `ids` setting.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::spec::markdown::Block;
use crate::spec::{Criterion, Form, Page, ids};
use crate::text::span_at;

#[derive(Default)]
struct Family {
    ids: FxHashSet<String>,
    /// Whether one leads two items, as when the numbers start again under each story.
    repeats: bool,
}

/// The further prefixes of the IDs that lead items, headings and rows in the `labelled` parts.
pub fn find(page: &Page, labelled: &[Range<usize>]) -> Vec<String> {
    let source = page.source();
    let mut families: BTreeMap<String, Family> = BTreeMap::new();
    for span in labelled {
        let mut item_end = 0;
        for block in page.blocks_in(span) {
            let words = match block {
                Block::Item(item) if item.span.start >= item_end => item.words_span(),
                Block::Heading(heading) => heading.words.clone(),
                Block::Row(row) if !row.cells.is_empty() => row.cells[0].clone(),
                _ => continue,
            };
            let Some(id) = ids::leading_name(source, words.clone()) else {
                continue;
            };
            item_end = words.end;
            let family = families
                .entry(ids::prefix_of(&id.id).to_owned())
                .or_default();
            family.repeats |= !family.ids.insert(id.id);
        }
    }
    let mut prefixes = Vec::new();
    for (prefix, family) in families {
        // A lone `INV-1` more often names something that is declared elsewhere.
        let is_family = family.ids.len() > 1 || ids::is_usual_prefix(&prefix);
        if is_family && !family.repeats && !page.ids.prefixes.contains(&prefix) {
            prefixes.push(prefix);
        }
    }
    prefixes
}

/// Outside the `labelled` parts, only a box with an ID that the families lack declares a criterion.
/// A task or a note that begins with an ID does not.
pub fn settle(criteria: &mut Vec<Criterion>, prefixes: &[String], labelled: &[Range<usize>]) {
    let is_labelled = |criterion: &Criterion| span_at(labelled, criterion.span.start).is_some();
    let mut declared = FxHashSet::default();
    for criterion in criteria.iter().filter(|&each| is_labelled(each)) {
        declared.extend(criterion.id.clone());
    }
    criteria.retain(|criterion| {
        let Some(id) = &criterion.id else { return true };
        if !prefixes.iter().any(|prefix| prefix == ids::prefix_of(id)) {
            return true;
        }
        let is_box = criterion.form == Form::Checkbox;
        is_labelled(criterion) || (is_box && declared.insert(id.clone()))
    });
}
