//! Criteria that rest on others: `Proven by AC-1..4`, or `Proven by SYNC` for a whole phase.

use std::ops::Range;

use index_vec::IndexVec;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::{Evidence, Inputs};
use crate::model::structure::Catalog;
use crate::model::{CriterionId, DocId, DocSpan};
use crate::spec::Claim;
use crate::text::pattern;

/// The criteria that one criterion rests on.
#[derive(Clone, Default)]
pub struct Bases {
    /// Without those that were dropped.
    pub criteria: Vec<CriterionId>,
    pub unresolved: Vec<UnresolvedBase>,
    /// Whether it rests on itself, directly or through others.
    pub is_circular: bool,
}

/// A name after "Proven by" that means no criterion, or several.
#[derive(Clone)]
pub struct UnresolvedBase {
    pub spot: DocSpan,
    pub name: String,
    pub matches: usize,
}

impl UnresolvedBase {
    pub fn problem(&self) -> String {
        match self.matches {
            0 => format!("no document declares {}", self.name),
            _ => format!("several documents declare {}", self.name),
        }
    }
}

/// Gives the groups of [`super::Links::resting`].
pub(super) fn link(
    inputs: &Inputs,
    evidence: &mut IndexVec<CriterionId, Evidence>,
) -> Vec<Vec<CriterionId>> {
    let catalog = &inputs.structure.catalog;
    let mut graph: DiGraph<CriterionId, ()> = DiGraph::new();
    let mut nodes = FxHashMap::default();
    for (criterion, evidence) in evidence.iter_mut_enumerated() {
        if inputs.unread.has(catalog, criterion) {
            continue;
        }
        evidence.bases = of(catalog, criterion);
        for &base in &evidence.bases.criteria {
            let [from, to] =
                [criterion, base].map(|it| *nodes.entry(it).or_insert_with(|| graph.add_node(it)));
            graph.add_edge(from, to, ());
        }
    }

    let mut groups = Vec::new();
    for component in kosaraju_scc(&graph) {
        let mut group: Vec<CriterionId> = component.iter().map(|&node| graph[node]).collect();
        group.sort();
        for &member in &group {
            let bases = &mut evidence[member].bases;
            bases.is_circular = group.len() > 1 || bases.criteria.contains(&member);
        }
        groups.push(group);
    }
    groups
}

/// What one criterion says that it rests on. Circles are not yet known.
pub(super) fn of(catalog: &Catalog, criterion: CriterionId) -> Bases {
    let mut bases = Bases::default();
    for clause in &catalog.written(criterion).offer.proven_by {
        add_ids(catalog, criterion, clause, &mut bases);
        add_phase(catalog, criterion, clause, &mut bases);
    }
    bases
        .criteria
        .retain(|&base| catalog.written(base).claim != Claim::Dropped);
    bases.criteria.sort();
    bases.criteria.dedup();
    bases
}

/// Adds the IDs that a clause begins with, if they are all that it says.
fn add_ids(catalog: &Catalog, criterion: CriterionId, clause: &Range<usize>, bases: &mut Bases) {
    let doc = catalog.criteria[criterion].doc;
    let source = catalog.documents[doc].text.as_str();
    let separator = pattern!(r"^[*`\s,+&]*(?:and\s)?[*`\s]*(?:(?<document>[^\s`#]+)#)?$");
    let mentions = catalog.grammar().mentions(source, clause.clone());
    let mut listed = Vec::new();
    let mut document = "";
    let mut end = clause.start;
    for mention in mentions.found {
        // The IDs of one range share their start, and so their document.
        if let Some(between) = source.get(end..mention.span.start) {
            let Some(found) = separator.captures(between) else {
                break;
            };
            document = found.name("document").map_or("", |name| name.as_str());
        }
        end = end.max(mention.span.end);
        listed.push((document, mention));
    }
    if !is_end_of_list(&source[end..clause.end]) {
        return;
    }
    for (document, mention) in listed {
        let name = match document {
            "" => mention.id,
            _ => format!("{document}#{}", mention.id),
        };
        let found = criteria_named(catalog, doc, &name);
        if let [only] = found[..] {
            bases.criteria.push(only);
        } else if !found.is_empty() || !mention.is_implied {
            bases.unresolved.push(UnresolvedBase {
                spot: DocSpan::new(doc, &mention.span),
                name,
                matches: found.len(),
            });
        }
    }
}

/// Adds the other criteria of the phase whose alias is all that a clause says.
fn add_phase(catalog: &Catalog, criterion: CriterionId, clause: &Range<usize>, bases: &mut Bases) {
    let document = &catalog.documents[catalog.criteria[criterion].doc];
    let words = &document.text.as_str()[clause.clone()];
    let alias = pattern!(r"^[*`\s]*(?:[Pp]hase\s+)?[*`]*([A-Z][A-Z0-9_]*)");
    let Some(found) = alias.captures(words) else {
        return;
    };
    if !is_end_of_list(&words[found[0].len()..]) {
        return;
    }
    for phase in catalog.find_phases(&found[1]) {
        let entry = &catalog.phases[phase];
        if catalog.documents[entry.doc].scope == document.scope {
            let others = entry.criteria.iter().filter(|&&other| other != criterion);
            bases.criteria.extend(others);
        }
    }
}

/// "Proven by AC-2's load test" is prose, and so is "Proven by AC-2 and a review".
fn is_end_of_list(rest: &str) -> bool {
    pattern!(
        r"(?x) ^[*`_]*
          ( \s*$ | \.[*_]*(\s|$) | \s*([;()|] | <!--) | ,?\s+and\s+` | \s*\n\s*([-*]\s | [A-Z]) )"
    )
    .is_match(rest)
}

/// The criteria that a name may mean: those of the same roadmap, or else those that still count.
fn criteria_named(catalog: &Catalog, from: DocId, name: &str) -> Vec<CriterionId> {
    let mut found = catalog.find_criteria(name);
    let is_own = |&it: &CriterionId| catalog.document_of(it).scope == catalog.documents[from].scope;
    if found.iter().any(is_own) {
        found.retain(is_own);
    } else {
        catalog.prefer_live(&mut found);
    }
    found
}
