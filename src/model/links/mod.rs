//! The third stage: the evidence of each criterion.
//!
//! Evidence comes from two sides. Code *mentions* an ID, and a document *offers* a command, a name,
//! a file or a citation.

mod bases;
mod cited;
mod commands;
mod copies;
mod evidence;
mod guesses;
mod judgements;
mod mentions;
mod names;
mod offers;
mod owners;
mod phase_names;
mod shared_ids;
mod strengths;
mod symbol_refs;
mod texts;
mod unread;

use index_vec::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Citations, CodeIndex, CriterionId, DocSpan, PhaseId, Problem, Request, Structure};
use crate::config::Config;
use crate::proof::junit::Outcome;
use crate::proof::{Results, case_cited};

pub use bases::Bases;
pub(super) use cited::Cited;
pub use evidence::{
    CheckedSymbol, Evidence, Gap, LinkedTest, Offered, SourceLink, SymbolState, Via,
};
pub use guesses::was_never_committed;
pub(super) use names::{names_a_missing_test, quoted_test_names};
pub(super) use offers::offers;
pub(super) use symbol_refs::tests_referred_to;
pub use symbol_refs::{group_ref_for, symbol_ref_for, tests_with_exact_name};
pub use texts::CheckedText;
pub(super) use unread::Unread;

use commands::Commands;
use offers::{Beneficiary, OfferSite, OfferSource};

pub struct Links {
    pub(super) evidence: IndexVec<CriterionId, Evidence>,
    /// The commands in plan items that have no ID.
    pub(super) phase_commands: FxHashMap<PhaseId, Vec<Offered>>,
    pub(super) cited: Cited,
    /// All criteria, each group after the groups that it rests on. A group of several is a circle.
    pub(super) resting: Vec<Vec<CriterionId>>,
    pub(super) has_results: bool,
    pub(super) problems: Vec<Problem>,
}

/// What linking reads.
pub(super) struct Inputs<'i> {
    pub structure: &'i Structure,
    pub code: CodeIndex,
    pub citations: &'i Citations,
    pub config: &'i Config,
    pub results: Option<&'i Results>,
    pub request: &'i Request,
    pub unread: &'i Unread,
}

/// What the code has for each criterion and offer. Unlike cited tests, it needs no verdict on a
/// citation, so it can be found while those are worked out.
pub(super) struct InCode {
    mentioned: IndexVec<CriterionId, Evidence>,
    commands: Commands,
    problems: Vec<Problem>,
}

impl InCode {
    pub fn find(inputs: &Inputs, sites: &[OfferSite]) -> Self {
        let mut problems = Vec::new();
        let (mentioned, commands) = rayon::join(
            || mentions::link(inputs, &mut problems),
            || Commands::read(inputs, sites),
        );
        problems.extend(commands.problems());
        Self {
            mentioned,
            commands,
            problems,
        }
    }
}

impl Links {
    pub(super) fn resolve(
        inputs: &Inputs,
        sites: &[OfferSite],
        in_code: InCode,
        cited: Cited,
    ) -> Self {
        let catalog = &inputs.structure.catalog;
        let InCode {
            mentioned: mut evidence,
            commands,
            problems,
        } = in_code;

        // Most sites offer nothing, so no room is kept for those.
        let found: Vec<(&OfferSite, Evidence)> = sites
            .par_iter()
            .zip(commands.by_site)
            .map(|(site, written)| {
                let found = commands::link(site, written, &commands.selections);
                (site, add_named(inputs, &cited, site, found))
            })
            .filter(|(_, found)| !found.is_empty())
            .collect();

        let mut phase_commands: FxHashMap<PhaseId, Vec<Offered>> = FxHashMap::default();
        for (site, found) in found {
            match &site.beneficiary {
                Beneficiary::Phase(phase) => {
                    phase_commands
                        .entry(*phase)
                        .or_default()
                        .extend(found.commands);
                }
                Beneficiary::Criteria(criteria) => {
                    let copies = std::iter::repeat_n(found, criteria.len());
                    for (&criterion, copy) in criteria.iter().zip(copies) {
                        if !inputs.unread.has(catalog, criterion) {
                            evidence[criterion].absorb(copy);
                        }
                    }
                }
            }
        }

        strengths::judge(&inputs.code, &mut evidence.raw);
        copies::link(catalog, &mut evidence);

        evidence
            .raw
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, evidence)| {
                evidence.merge_repeats();
                guesses::unlink_namesakes(inputs, index.into(), evidence);
                guesses::drop_wrong(catalog, index.into(), evidence);
                add_results(inputs, index.into(), evidence);
                if !inputs.structure.is_external(index.into()) {
                    evidence.texts = texts::check(inputs, index.into());
                }
            });
        let resting = bases::link(inputs, &mut evidence);
        Self {
            resting,
            has_results: inputs.results.is_some(),
            evidence,
            phase_commands,
            cited,
            problems,
        }
    }
}

/// Adds what a site offers besides its commands: names, files, symbols and citations.
fn add_named(inputs: &Inputs, cited: &Cited, site: &OfferSite, mut found: Evidence) -> Evidence {
    if let Beneficiary::Phase(_) = site.beneficiary {
        return found;
    }
    let offer = site.offer;
    found.is_stated |= offer.is_stated || !offer.symbol_refs.is_empty() || !offer.files.is_empty();
    names::link_test_names(&inputs.code, offer, &mut found);
    if !site.is_external {
        names::link_files(&inputs.code, site, &mut found);
        names::link_patterns(&inputs.code, offer, &mut found);
        symbol_refs::link(&inputs.code, site, &mut found);
    }
    cited.link(inputs, site, &mut found);
    match site.source {
        OfferSource::Criterion => {}
        OfferSource::PlanItem => found.is_stated = true,
        OfferSource::EvidenceRow(row) => {
            let names_a_test = found.tests.iter().any(|it| !it.via.contains(&Via::Command));
            // A table with marks and no test in it compares things, and is no evidence.
            if names_a_test || found.is_stated {
                for gap in &row.gaps {
                    let spot = DocSpan::new(site.spot.doc, &gap.span);
                    found.gaps.push(Gap {
                        spot,
                        name: gap.name.clone(),
                    });
                }
            }
        }
    }
    found
}

/// Looks up what happened when a criterion's tests, commands and mutations were run.
fn add_results(inputs: &Inputs, criterion: CriterionId, evidence: &mut Evidence) {
    let catalog = &inputs.structure.catalog;
    let offer = &catalog.written(criterion).offer;
    let Some(results) = inputs.results else {
        evidence.mutations = vec![None; offer.mutations.len()];
        return;
    };
    judgements::add(catalog, criterion, results, evidence);
    let mut cited: Vec<&str> = offer.snippets.iter().map(|it| it.code.as_str()).collect();
    let source = catalog.document_of(criterion).text.as_str();
    // A reference's symbol has lost its parameter.
    let symbol_refs = offer
        .symbol_refs
        .iter()
        .filter_map(|symbol_ref| source.get(symbol_ref.span.clone()));
    cited.extend(symbol_refs.map(|written| written.trim_matches(['`', ' '])));
    for linked in &mut evidence.tests {
        let LinkedTest { path, test, .. } = &*linked;
        let cases = cited.iter().filter_map(|it| case_cited(it, path, test));
        let mut named: Vec<_> = cases.collect();
        if linked.via.contains(&Via::Command) {
            let invocations = (evidence.commands.iter()).flat_map(|it| &it.command.invocations);
            named.extend(invocations.flat_map(|it| it.cases_named(path, test)));
        }
        let is_left_out = inputs.code.suite.why_left_out(path, test).is_some();
        linked.result = results.of_cases_named(&inputs.code.suite, path, test, &named);
        linked.is_left_out = is_left_out;
    }
    for offered in &mut evidence.commands {
        let invocations = offered.command.invocations.iter();
        // In `a && b`, a pass of one does not make up for the other not having run.
        offered.result = invocations
            .filter_map(|each| results.of_command(&each.key()))
            .max_by_key(|outcome| (*outcome != Outcome::Passed, *outcome));
    }
}
