//! The documents whose evidence can bear on no finding that was asked for. A project has far more
//! closed plans than live ones, and a key press concerns one file, so to read every document's tests
//! would be most of the work.

use index_vec::{IndexVec, index_vec};

use super::bases;
use super::offers::{Beneficiary, OfferSite};
use crate::code::{Language, Shape};
use crate::model::structure::Catalog;
use crate::model::{CriterionId, DocId, Question, Request, Structure};
use crate::proof::Suite;
use crate::spec::Claim;

/// To search more source files than this for weak tests would cost more than it can save.
const MOST_SOURCES: usize = 16;

pub struct Unread(IndexVec<DocId, bool>);

impl Unread {
    pub fn of(
        structure: &Structure,
        sites: &[OfferSite],
        suite: &Suite,
        request: &Request,
    ) -> Self {
        let catalog = &structure.catalog;
        // Text on standard input takes its proof from any document.
        if request.question != Question::Findings || request.is_about_input() {
            return Self(index_vec![false; catalog.documents.len()]);
        }
        let counts = |doc| catalog.counts(doc, request);
        let is_to_check = |criterion: CriterionId| {
            let doc = catalog.criteria[criterion].doc;
            counts(doc)
                && catalog.written(criterion).claim != Claim::Dropped
                && request.covers(catalog.path(doc))
        };
        // With no criterion left to check, the report says how many of the shipped ones have tests.
        let tells_of_closed = !catalog.criteria.indices().any(is_to_check);
        let needs_all = may_report_on_source(suite, request);
        let is_wanted = |&doc: &DocId| {
            if request.covers(catalog.path(doc)) {
                counts(doc) || tells_of_closed
            } else {
                counts(doc) && needs_all
            }
        };

        let needed_by = needs_of_documents(structure, sites);
        let mut unread = index_vec![true; catalog.documents.len()];
        let mut to_read: Vec<DocId> = catalog.documents.indices().filter(is_wanted).collect();
        while let Some(doc) = to_read.pop() {
            if std::mem::take(&mut unread[doc]) {
                to_read.extend(&needed_by[doc]);
                let bases = catalog
                    .criteria_of(doc)
                    .flat_map(|it| bases::of(catalog, it).criteria);
                to_read.extend(bases.map(|base| catalog.criteria[base].doc));
            }
        }
        Self(unread)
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

/// For each document, those whose evidence its findings depend on, besides what it rests on.
fn needs_of_documents(structure: &Structure, sites: &[OfferSite]) -> IndexVec<DocId, Vec<DocId>> {
    let catalog = &structure.catalog;
    let doc_of = |criterion: &CriterionId| catalog.criteria[*criterion].doc;
    let mut needs = index_vec![Vec::new(); catalog.documents.len()];
    let mut add = |needing: DocId, needed: DocId| {
        if needing != needed {
            needs[needing].push(needed);
        }
    };

    for (phase, entry) in catalog.phases.iter_enumerated() {
        for criterion in &entry.criteria {
            add(entry.doc, doc_of(criterion));
            add(doc_of(criterion), entry.doc);
        }
        // A criterion with no box is finished once it has a test, and its phase with it.
        for &awaited in &structure.needs[phase].phases {
            let mut criteria = catalog.phases[awaited].criteria.iter();
            if structure.may_hold_up(awaited, phase)
                && criteria.any(|&it| catalog.written(it).claim == Claim::None)
            {
                add(entry.doc, catalog.phases[awaited].doc);
            }
        }
    }
    // A broken offer is reported where it stands, if the criterion that it is for counts.
    for site in sites {
        if let Beneficiary::Criteria(criteria) = &site.beneficiary {
            for doc in criteria
                .iter()
                .map(doc_of)
                .filter(|&it| !catalog.is_closed(it))
            {
                add(site.spot.doc, doc);
            }
        }
    }
    needs
}

/// Whether the files asked about may have a weak test or a stub. Those are reported in their own
/// file, and any criterion may link them.
fn may_report_on_source(suite: &Suite, request: &Request) -> bool {
    let Some(paths) = request.paths() else {
        return true;
    };
    let files = &suite.snapshot.files;
    let within = paths
        .iter()
        .flat_map(|path| files.under(path).iter().chain([path]));
    let sources = within.filter(|path| Language::of(path).is_some());
    let sources: Vec<&String> = sources.take(MOST_SOURCES + 1).collect();
    sources.len() > MOST_SOURCES
        || sources.iter().any(|path| {
            let outline = suite.judged_outline(path);
            outline.tests.iter().any(|test| test.weakness().is_some())
                || outline.symbols.iter().any(|it| it.shape == Shape::Stub)
        })
}
