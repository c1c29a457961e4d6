//! Links the tests and source whose comments, titles or names have a criterion's ID.

use index_vec::{IndexVec, index_vec};

use super::owners::{Owner, owner_of_id_or_clause};
use super::shared_ids::{self, SharedMention};
use super::{Evidence, Inputs, Via};
use crate::code::{CodeMention, Site};
use crate::model::{CriterionId, LooseEnd, SourceVia, Unsettled};
use crate::proof::junit::Outcome;

pub fn link(inputs: &Inputs, loose_ends: &mut Vec<LooseEnd>) -> IndexVec<CriterionId, Evidence> {
    let catalog = &inputs.structure.catalog;
    let mut shared = Vec::new();
    let mut evidence = index_vec![Evidence::default(); catalog.criteria.len()];
    for file in &inputs.code.files {
        for found in &file.mentions {
            let mention = &found.mention;
            match owner_of_id_or_clause(catalog, &mention.id, &found.qualifiers) {
                Owner::One(criterion) => add(&mut evidence[criterion], &file.path, found),
                Owner::Several(candidates) => shared.push(SharedMention {
                    path: &file.path,
                    found,
                    candidates,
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
    link_shared(inputs, &shared, &mut evidence, loose_ends);
    evidence
}

/// Links the mentions that no word near them assigns to a spec, where something else does.
fn link_shared(
    inputs: &Inputs,
    shared: &[SharedMention],
    evidence: &mut IndexVec<CriterionId, Evidence>,
    loose_ends: &mut Vec<LooseEnd>,
) {
    let criteria = &inputs.structure.catalog.criteria;
    let answers = shared_ids::resolve(inputs, shared);
    // A link that nobody wrote must not fail `check`. Such a criterion gets no inferred link at
    // all, since its passing tests alone would make it look proven.
    let mut would_fail = Vec::new();
    for (mention, answer) in shared.iter().zip(&answers) {
        if let Ok(criterion) = *answer
            && inputs.structure.is_done(criterion)
            && has_failed_test(inputs, mention)
        {
            would_fail.push(criterion);
        }
    }
    for (mention, answer) in shared.iter().zip(answers) {
        let why = match answer {
            Ok(criterion) if would_fail.contains(&criterion) => {
                Unsettled::WouldFail(criteria[criterion].doc)
            }
            Ok(criterion) => {
                add(&mut evidence[criterion], mention.path, mention.found);
                continue;
            }
            Err(why) => why,
        };
        let candidates = mention.candidates.iter();
        loose_ends.push(LooseEnd::AmbiguousMention {
            path: mention.path.to_owned(),
            span: mention.found.mention.span.clone(),
            id: mention.found.mention.id.clone(),
            docs: candidates.map(|&each| criteria[each].doc).collect(),
            why,
        });
    }
}

fn has_failed_test(inputs: &Inputs, mention: &SharedMention) -> bool {
    let (Some(results), Site::Tests(tests)) = (inputs.results, &mention.found.site) else {
        return false;
    };
    tests.iter().any(|test| {
        let result = results.of_test(&inputs.code.suite, mention.path, test);
        result.is_some_and(Outcome::is_bad)
    })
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
