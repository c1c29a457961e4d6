//! The places where documents offer proof, and the criteria that each is offered for.

use rustc_hash::FxHashMap;

use super::mentions::Owner;
use super::{DocSpan, Model};
use crate::spec::{Offer, qualifier};

/// A place where proof is offered, and for whom.
pub struct OfferSite {
    pub spot: DocSpan,
    pub source: OfferSource,
    pub criteria: Vec<usize>,
    /// For a plan's item with no ID.
    pub phase: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OfferSource {
    Criterion(usize),
    PlanItem(usize),
    EvidenceRow(usize),
}

impl Model<'_> {
    pub(super) fn offers(&self) -> Vec<OfferSite> {
        let mut sites = Vec::new();
        let mut answered: FxHashMap<(usize, usize), Vec<usize>> = FxHashMap::default();
        for (index, criterion) in self.criteria.iter().enumerate() {
            let spot = DocSpan {
                doc: criterion.doc,
                span: self.written(criterion).span.clone(),
            };
            sites.push(OfferSite {
                spot,
                source: OfferSource::Criterion(criterion.index),
                criteria: vec![index],
                phase: None,
            });
            criterion
                .evidence
                .plan_items
                .iter()
                .for_each(|&item| answered.entry(item).or_default().push(index));
        }
        for (doc, document) in self.documents.iter().enumerate() {
            let own_phase = document.plan.as_ref().and_then(|_| {
                self.phases
                    .iter()
                    .position(|phase| phase.plans.contains(&doc))
            });
            for (index, item) in document
                .plan
                .iter()
                .flat_map(|plan| &plan.items)
                .enumerate()
            {
                let (criteria, phase) = (
                    answered.remove(&(doc, index)).unwrap_or_default(),
                    own_phase.filter(|_| item.ids.is_empty()),
                );
                let site = OfferSite {
                    spot: DocSpan {
                        doc,
                        span: item.span.clone(),
                    },
                    source: OfferSource::PlanItem(index),
                    criteria,
                    phase,
                };
                sites.extend((!site.criteria.is_empty() || site.phase.is_some()).then_some(site));
            }
            for (index, row) in document.evidence.iter().enumerate() {
                let criteria = row
                    .subjects
                    .iter()
                    .map(|subject| self.criteria_named_in(doc, subject.clone()))
                    .find(|found| !found.is_empty());
                sites.extend(criteria.map(|criteria| OfferSite {
                    spot: DocSpan {
                        doc,
                        span: row.span.clone(),
                    },
                    source: OfferSource::EvidenceRow(index),
                    criteria,
                    phase: None,
                }));
            }
        }
        sites
    }

    /// The criterion that some words of a document name, if they name exactly one.
    fn criteria_named_in(&self, doc: usize, span: std::ops::Range<usize>) -> Vec<usize> {
        let source = self.documents[doc].text.as_str();
        let named = qualifier::find(&source[span.clone()])
            .into_iter()
            .map(|(_, qualifier)| qualifier)
            .collect();
        let qualifiers = [
            named,
            vec![qualifier::Qualifier::Name(self.path(doc).to_owned())],
        ];
        let owners = self
            .grammar
            .mentions(source, span)
            .found
            .into_iter()
            .map(|mention| self.owner(&mention.id, &qualifiers));
        let found: std::collections::BTreeSet<usize> = owners
            .filter_map(|owner| {
                if let Owner::One(index) = owner {
                    Some(index)
                } else {
                    None
                }
            })
            .collect();
        if found.len() == 1 {
            found.into_iter().collect()
        } else {
            Vec::new()
        }
    }

    pub(super) fn offer(&self, site: &OfferSite) -> Option<&Offer> {
        let document = &self.documents[site.spot.doc];
        match site.source {
            OfferSource::Criterion(index) => Some(&document.criteria[index].offer),
            OfferSource::PlanItem(index) => {
                document.plan.as_ref().map(|plan| &plan.items[index].offer)
            }
            OfferSource::EvidenceRow(index) => Some(&document.evidence[index].offer),
        }
    }
}
