//! IDs in code that link nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::Finding;
use crate::config::Rule;
use crate::model::{LooseEnd, Model};
use crate::spec::ids::alias_of;
use crate::text::words::{count, list};

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    let ids: BTreeSet<&str> = model
        .criteria
        .iter()
        .filter_map(|criterion| criterion.id.as_deref())
        .collect();
    let mut reported = BTreeSet::new();
    let mut ambiguous: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for loose_end in &model.loose_ends {
        match loose_end {
            LooseEnd::OrphanMention { path, span, id } if reported.insert((path, id)) => {
                let finding = |message: String| {
                    Finding::in_file(Rule::OrphanMention, model, path, span.clone(), message)
                        .subject(id)
                };
                findings.push(if ids.contains(id.as_str()) {
                    finding(format!("the spec named with {id} does not declare it"))
                } else {
                    // The nearest number is no likelier than any other, so only a slip in the alias is suggested.
                    let is_a_slip = |other: &&str| {
                        let aliases = alias_of(other).zip(alias_of(id));
                        other.rsplit('-').next() == id.rsplit('-').next()
                            && aliases.is_some_and(|(declared, written)| {
                                strsim::damerau_levenshtein(declared, written) == 1
                            })
                    };
                    finding(format!("no document declares {id}"))
                        .suggest(ids.iter().copied().find(is_a_slip))
                });
            }
            LooseEnd::AmbiguousMention {
                path,
                span,
                id,
                docs,
            } => ambiguous
                .entry(path)
                .or_default()
                .push((span, id.as_str(), docs)),
            _ => {}
        }
    }
    for (path, mentions) in ambiguous {
        let (span, id, docs) = mentions[0];
        let others: BTreeSet<&str> = mentions
            .iter()
            .map(|(_, other, _)| *other)
            .filter(|other| *other != id)
            .collect();
        let example = model.path(docs[docs.len() - 1]);
        let finding = Finding::in_file(
            Rule::AmbiguousMention,
            model,
            path,
            span.clone(),
            format!("{} declare {id}, so this mention links nothing", count(docs.len(), "document")),
        )
        .subject("unqualified IDs")
        .note([format!("declared in {}", list(docs.iter().map(|&doc| model.path(doc)), 3))])
        .note((!others.is_empty()).then(|| format!("the same goes for {} in this file", list(others, 6))))
        .help(format!(
            "name the document beside the ID, or once in the comment that opens the file, as in `{example}`"
        ));
        findings.push(finding);
    }
}
