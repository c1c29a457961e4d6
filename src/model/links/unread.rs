//! The documents whose evidence can bear on no finding. A project has far more closed plans than
//! live ones, and to read their tests would be most of the work of `check`.

use index_vec::IndexVec;

use super::bases;
use super::offers::{Beneficiary, OfferSite};
use crate::model::structure::Catalog;
use crate::model::{CriterionId, DocId, Question, Request};

pub struct Unread(IndexVec<DocId, bool>);

impl Unread {
    pub fn of(catalog: &Catalog, request: &Request) -> Self {
        // Text on standard input takes its proof from any document.
        let is_for_findings = request.question == Question::Findings && !request.is_about_input();
        let is_unread =
            |doc| is_for_findings && catalog.is_closed(doc) && !request.names(catalog.path(doc));
        let mut unread = Self(catalog.documents.indices().map(is_unread).collect());
        let rests_on_one = |criterion| {
            let mut bases = bases::of(catalog, criterion).criteria.into_iter();
            !unread.has(catalog, criterion) && bases.any(|base| unread.has(catalog, base))
        };
        if unread.0.contains(&true) && catalog.criteria.indices().any(rests_on_one) {
            unread.0.raw.fill(false);
        }
        unread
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
