//! Which criterion a mention means, when several documents may declare its ID.

use super::{LinkedTest, LooseEnd, Model, SourceLink, Via};
use crate::code::{CodeMention, Site};
use crate::spec::qualifier::Qualifier;

pub enum Owner {
    One(usize),
    Several(Vec<usize>),
    Nobody,
}

impl Model<'_> {
    /// `qualifiers` come in groups, the nearest first.
    pub(super) fn owner(&self, id: &str, qualifiers: &[Vec<Qualifier>]) -> Owner {
        let mut found: Vec<usize> = match id.starts_with('§') {
            true => (0..self.criteria.len())
                .filter(|&index| {
                    self.criteria[index]
                        .id
                        .as_ref()
                        .is_some_and(|full| full.ends_with(id))
                })
                .collect(),
            false => self.with_id(id).to_vec(),
        };
        found.dedup_by_key(|index| self.criteria[*index].doc);
        let prefix = id.split_once('-').map(|(prefix, _)| prefix);
        let declares_the_like = |document: &crate::spec::Document| {
            document.criteria.iter().any(|other| {
                other
                    .id
                    .as_ref()
                    .is_some_and(|other| other.split_once('-').map(|(prefix, _)| prefix) == prefix)
            })
        };
        for group in qualifiers {
            let names = |doc: usize| {
                group
                    .iter()
                    .any(|qualifier| self.is_qualified(qualifier, group, doc))
            };
            let named: Vec<usize> = found
                .iter()
                .copied()
                .filter(|&index| names(self.criteria[index].doc))
                .collect();
            // A spec that is named and lacks the ID must not let the mention fall to another.
            let names_a_spec = || {
                (0..self.documents.len())
                    .any(|doc| declares_the_like(&self.documents[doc]) && names(doc))
            };
            if !named.is_empty() || names_a_spec() {
                found = named;
                break;
            }
        }
        if found.len() > 1
            && found
                .iter()
                .filter(|&&index| !self.frozen[self.criteria[index].doc])
                .count()
                == 1
        {
            found.retain(|&index| !self.frozen[self.criteria[index].doc]);
        }
        match found[..] {
            [] => Owner::Nobody,
            [index] => Owner::One(index),
            _ => Owner::Several(found),
        }
    }

    /// An ID that ends in a letter and is not declared may mean that clause, "(b)", of the criterion without it.
    fn owner_of_clause(&self, id: &str, qualifiers: &[Vec<Qualifier>]) -> Option<usize> {
        let whole = id.strip_suffix(|c: char| c.is_ascii_lowercase())?;
        let Owner::One(index) = self.owner(whole, qualifiers) else {
            return None;
        };
        self.written(&self.criteria[index])
            .text
            .contains(&format!("({})", &id[whole.len()..]))
            .then_some(index)
    }

    /// Whether a qualifier names a document or one of its plans. A number gives way to a fuller name with that number.
    fn is_qualified(&self, qualifier: &Qualifier, group: &[Qualifier], doc: usize) -> bool {
        let is_refined = || {
            group.iter().any(|other| matches!(other, Qualifier::Name(name) if qualifier.names(name) && self.documents.iter().any(|document| other.names(&document.path))))
        };
        match qualifier {
            Qualifier::Number(_) => qualifier.names(self.path(doc)) && !is_refined(),
            Qualifier::Name(name) => {
                let is_its_plan = |plan: &crate::spec::Document| {
                    plan.plan
                        .as_ref()
                        .is_some_and(|plan| plan.answers == Some(doc))
                        && qualifier.names(&plan.path)
                };
                // Every Spec Kit spec is called spec.md, so that name alone tells nothing.
                (qualifier.names(self.path(doc)) && name != "spec.md" && name != "requirements.md")
                    || (name.ends_with(".md") && self.documents.iter().any(is_its_plan))
            }
        }
    }

    pub(super) fn link_mentions(&mut self, path: &str, mentions: Vec<CodeMention>) {
        for CodeMention {
            mention,
            line,
            site,
            qualifiers,
        } in mentions
        {
            let owner = match self.owner(&mention.id, &qualifiers) {
                Owner::Nobody => self
                    .owner_of_clause(&mention.id, &qualifiers)
                    .map_or(Owner::Nobody, Owner::One),
                owner => owner,
            };
            match (owner, site) {
                (Owner::One(index), Site::Tests(tests)) => {
                    let linked = tests.into_iter().map(|test| LinkedTest {
                        path: path.to_owned(),
                        test,
                        via: [Via::Mention].into(),
                        result: None,
                    });
                    self.criteria[index].evidence.tests.extend(linked);
                }
                (Owner::One(index), Site::Source { stub }) => {
                    self.criteria[index].evidence.sources.push(SourceLink {
                        path: path.to_owned(),
                        line,
                        stub,
                    })
                }
                (Owner::Several(found), _) => {
                    let docs = found
                        .into_iter()
                        .map(|index| self.criteria[index].doc)
                        .collect();
                    self.loose_ends.push(LooseEnd::AmbiguousMention {
                        path: path.to_owned(),
                        span: mention.span,
                        id: mention.id,
                        docs,
                    });
                }
                (Owner::Nobody, _) if mention.is_implied => {}
                (Owner::Nobody, _) => self.loose_ends.push(LooseEnd::OrphanMention {
                    path: path.to_owned(),
                    span: mention.span,
                    id: mention.id,
                }),
            }
        }
    }
}
