//! An issue often repeats a spec's criterion. Its copy on standard input has the original's proof.

use index_vec::IndexVec;

use super::Evidence;
use crate::model::CriterionId;
use crate::model::structure::Catalog;
use crate::spec::ids::alias_of;
use crate::text::{STDIN, words};

/// With the same ID, sharing this much of their words makes two criteria the same.
const SAME_WORDS: f32 = 0.5;

pub fn link(catalog: &Catalog, evidence: &mut IndexVec<CriterionId, Evidence>) {
    for copy in catalog.criteria.indices() {
        if is_on_input(catalog, copy)
            && let Some(original) = original_of(catalog, copy)
        {
            let original = &evidence[original];
            let borrowed = Evidence {
                tests: original.tests.clone(),
                sources: original.sources.clone(),
                is_stated: original.is_stated || !original.commands.is_empty(),
                ..Evidence::default()
            };
            evidence[copy].absorb(borrowed);
        }
    }
}

pub fn is_on_input(catalog: &Catalog, criterion: CriterionId) -> bool {
    catalog.path(catalog.criteria[criterion].doc) == STDIN
}

/// Any issue may have an `AC-1` of its own, so such an ID needs like words too. `AC-SYNC-1` does not.
fn original_of(catalog: &Catalog, copy: CriterionId) -> Option<CriterionId> {
    let id = catalog.written(copy).id.as_deref()?;
    let words_of = |criterion| words::split(&catalog.written(criterion).text);
    let mut originals = catalog.with_id(id).to_vec();
    originals.retain(|&other| !is_on_input(catalog, other));
    if originals.len() > 1 || alias_of(id).is_none() {
        originals.retain(|&other| words::overlap(words_of(copy), words_of(other)) >= SAME_WORDS);
    }
    match originals[..] {
        [only] => Some(only),
        _ => None,
    }
}
