//! Links the tests and source whose comments, titles or names have a criterion's ID.

use index_vec::{IndexVec, index_vec};

use super::owners::{Owner, owner_of_id_or_clause};
use super::{Evidence, Via};
use crate::code::{CodeMention, Site};
use crate::model::structure::Catalog;
use crate::model::{CodeIndex, CriterionId, LooseEnd, SourceVia};

pub fn link(
    catalog: &Catalog,
    code: &CodeIndex,
    loose_ends: &mut Vec<LooseEnd>,
) -> IndexVec<CriterionId, Evidence> {
    let mut evidence = index_vec![Evidence::default(); catalog.criteria.len()];
    for file in &code.files {
        for found in &file.mentions {
            let mention = &found.mention;
            match owner_of_id_or_clause(catalog, &mention.id, &found.qualifiers) {
                Owner::One(criterion) => add(&mut evidence[criterion], &file.path, found),
                Owner::Several(criteria) => loose_ends.push(LooseEnd::AmbiguousMention {
                    path: file.path.clone(),
                    span: mention.span.clone(),
                    id: mention.id.clone(),
                    docs: criteria
                        .iter()
                        .map(|&each| catalog.criteria[each].doc)
                        .collect(),
                }),
                // Nobody wrote this ID out: it is inside a range, or is spelled by a name.
                Owner::Nobody if mention.is_implied => {}
                Owner::Nobody => loose_ends.push(LooseEnd::OrphanMention {
                    path: file.path.clone(),
                    span: mention.span.clone(),
                    id: mention.id.clone(),
                }),
            }
        }
    }
    evidence
}

fn add(evidence: &mut Evidence, path: &str, found: &CodeMention) {
    match &found.site {
        Site::Tests(tests) => {
            for test in tests {
                evidence.add_test(path, test, Via::Mention);
            }
        }
        Site::Source { stub } => {
            evidence.add_source(path, found.line, stub.clone(), SourceVia::Mention)
        }
    }
}
