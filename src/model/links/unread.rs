//! The documents whose evidence can bear on no finding. A project has far more closed plans than
//! live ones, and to read their tests would be most of the work of `check`.

use index_vec::IndexVec;

use super::bases;
use super::offers::{Beneficiary, OfferSite};
use crate::model::structure::Catalog;
use crate::model::{CriterionId, DocId, Question, Request};
use crate::spec::Claim;

pub struct Unread(IndexVec<DocId, bool>);

impl Unread {
    pub fn of(catalog: &Catalog, request: &Request) -> Self {
        // Text on standard input takes its proof from any document.
        let is_for_findings = request.question == Question::Findings && !request.is_about_input();
        let is_unread =
            |doc| is_for_findings && catalog.is_closed(doc) && !request.names(catalog.path(doc));
        let mut unread = Self(catalog.documents.indices().map(is_unread).collect());
        let is_any_needed = || {
            let mut criteria = catalog.criteria.indices();
            criteria.any(|criterion| unread.is_tied_to_the_rest(catalog, criterion))
        };
        // With no criterion left to check, the report says how many of the shipped ones have tests.
        let is_to_check = |criterion| {
            !unread.has(catalog, criterion)
                && catalog.written(criterion).claim != Claim::Dropped
                && request.covers(catalog.path(catalog.criteria[criterion].doc))
        };
        if unread.0.contains(&true)
            && (is_any_needed() || !catalog.criteria.indices().any(is_to_check))
        {
            unread.0.raw.fill(false);
        }
        unread
    }

    /// Whether a criterion rests on an unread one, or only one of it and its phase is unread.
    fn is_tied_to_the_rest(&self, catalog: &Catalog, criterion: CriterionId) -> bool {
        let is_unread = self.has(catalog, criterion);
        let phase = catalog.criteria[criterion].phase;
        let bases = || bases::of(catalog, criterion).criteria.into_iter();
        phase.is_some_and(|phase| self.0[catalog.phases[phase].doc] != is_unread)
            || (!is_unread && bases().any(|base| self.has(catalog, base)))
    }

    pub fn has(&self, catalog: &Catalog, criterion: CriterionId) -> bool {
        self.0[catalog.criteria[criterion].doc]
    }

    /// Whether an offer stands in such a document, and is for nothing else.
    pub fn covers(&self, catalog: &Catalog, site: &OfferSite) -> bool {
        self.0[site.spot.doc]
            && match &site.beneficiary {
                Beneficiary::Criteria(all) => all.iter().all(|&it| self.has(catalog, it)),
                Beneficiary::Phase(phase) => self.0[catalog.phases[*phase].doc],
            }
    }
}
