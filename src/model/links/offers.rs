//! The places where documents offer proof, and what each is offered for.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::owners::{Owner, owner};
use crate::model::structure::{Answer, Catalog};
use crate::model::{CriterionId, DocId, DocSpan, PhaseId, Structure};
use crate::spec::qualifier::{self, Qualifier};
use crate::spec::{EvidenceRow, Offer};

pub struct OfferSite<'s> {
    pub spot: DocSpan,
    pub offer: &'s Offer,
    pub source: OfferSource<'s>,
    pub beneficiary: Beneficiary,
    /// Whether all its criteria are proven in another repository, so that it names nothing here.
    pub is_external: bool,
}

#[derive(Clone, Copy)]
pub enum OfferSource<'s> {
    Criterion,
    PlanItem,
    EvidenceRow(&'s EvidenceRow),
}

pub enum Beneficiary {
    Criteria(Vec<CriterionId>),
    /// A plan's item with no ID speaks of the plan's phase as a whole.
    Phase(PhaseId),
}

/// Every criterion, then each document's plan items and evidence rows.
pub fn offers(structure: &Structure) -> Vec<OfferSite<'_>> {
    let catalog = &structure.catalog;
    let site = |spot, offer, source, beneficiary| {
        let is_external = match &beneficiary {
            Beneficiary::Criteria(all) => all.iter().all(|&each| structure.is_external(each)),
            Beneficiary::Phase(_) => false,
        };
        OfferSite {
            spot,
            offer,
            source,
            beneficiary,
            is_external,
        }
    };

    let mut sites = Vec::new();
    let mut answered: FxHashMap<Answer, Vec<CriterionId>> = FxHashMap::default();
    for (criterion, entry) in catalog.criteria.iter_enumerated() {
        let written = catalog.written(criterion);
        let spot = DocSpan::new(entry.doc, &written.span);
        let itself = Beneficiary::Criteria(vec![criterion]);
        sites.push(site(spot, &written.offer, OfferSource::Criterion, itself));
        for &answer in structure.plans.answers_to(criterion) {
            answered.entry(answer).or_default().push(criterion);
        }
    }

    for (doc, document) in catalog.documents.iter_enumerated() {
        let items = document.plan.iter().flat_map(|plan| &plan.items);
        for (index, item) in items.enumerate() {
            let criteria = answered.remove(&Answer {
                plan: doc,
                item: index,
            });
            let beneficiary = match (criteria, structure.plans.phase_of(doc)) {
                (Some(criteria), _) => Beneficiary::Criteria(criteria),
                (None, Some(phase)) if item.ids.is_empty() => Beneficiary::Phase(phase),
                (None, _) => continue,
            };
            let spot = DocSpan::new(doc, &item.span);
            sites.push(site(spot, &item.offer, OfferSource::PlanItem, beneficiary));
        }
        for row in &document.evidence {
            let criteria = criteria_of_row(catalog, doc, row);
            if !criteria.is_empty() {
                let spot = DocSpan::new(doc, &row.span);
                let source = OfferSource::EvidenceRow(row);
                sites.push(site(
                    spot,
                    &row.offer,
                    source,
                    Beneficiary::Criteria(criteria),
                ));
            }
        }
    }
    sites
}

fn criteria_of_row(catalog: &Catalog, doc: DocId, row: &EvidenceRow) -> Vec<CriterionId> {
    let Some(planned) = &row.planned_for else {
        let mut subjects = row.subjects.iter();
        let named = subjects.find_map(|span| criterion_named_in(catalog, doc, span));
        return named.into_iter().collect();
    };
    let declared = planned.ids.iter().flat_map(|id| catalog.with_id(id));
    let is_planned = |&it: &CriterionId| catalog.document_of(it).scope == planned.scope;
    declared.copied().filter(is_planned).collect()
}

/// The criterion that some words of a document name, if they name exactly one.
fn criterion_named_in(catalog: &Catalog, doc: DocId, span: &Range<usize>) -> Option<CriterionId> {
    let source = catalog.documents[doc].text.as_str();
    let beside = qualifier::find(&source[span.clone()]);
    let qualifiers = [
        beside.into_iter().map(|(_, qualifier)| qualifier).collect(),
        vec![Qualifier::Name(catalog.path(doc).to_owned())],
    ];
    let mut named = BTreeSet::new();
    for mention in catalog.grammar().mentions(source, span.clone()).found {
        if let Owner::One(criterion) = owner(catalog, &mention.id, &qualifiers) {
            named.insert(criterion);
        }
    }
    named.pop_first().filter(|_| named.is_empty())
}
