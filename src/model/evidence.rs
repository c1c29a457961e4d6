//! Resolves what is offered, each distinct command once, and shares the evidence out among the criteria.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::offers::{OfferSite, OfferSource};
use super::sources::NamedTests;
use super::{Citing, DocSpan, Evidence, LinkedTest, LooseEnd, Model, Offered, Via};
use crate::code;
use crate::proof::{Command, FoundTest, Selection, TooLong};
use crate::repo::Memo;
use crate::spec::Snippet;

type Commands = Vec<(DocSpan, Result<Command, TooLong>)>;

impl Evidence {
    pub(super) fn add_test(&mut self, path: &str, test: &code::Test, via: Via) {
        self.tests.push(LinkedTest {
            path: path.to_owned(),
            test: test.clone(),
            via: [via].into(),
            result: None,
        });
    }
}

impl Model<'_> {
    pub(super) fn link_offers(&mut self, sites: &[OfferSite], named_tests: &NamedTests) {
        let by_doc: FxHashMap<usize, &Citing> = self
            .citing
            .iter()
            .filter_map(|file| Some((file.doc?, file)))
            .collect();
        let commands: Vec<Commands> = sites.par_iter().map(|site| self.commands(site)).collect();
        let is_external = |site: &OfferSite| {
            site.criteria
                .iter()
                .all(|&index| self.criteria[index].is_external)
                && site.phase.is_none()
        };
        let local = commands
            .iter()
            .zip(sites)
            .filter(|(_, site)| !is_external(site))
            .flat_map(|(commands, _)| commands);
        let distinct: FxHashMap<String, _> = local
            .filter_map(|(_, command)| command.as_ref().ok())
            .flat_map(|command| &command.invocations)
            .map(|invocation| (invocation.key(), invocation))
            .collect();
        let selections: FxHashMap<String, Option<Arc<Selection>>> = distinct
            .into_par_iter()
            .map(|(key, invocation)| (key, self.suite.select(invocation).map(Arc::new)))
            .collect();
        let stub_files = Memo::default();
        let link = |(site, commands): (&OfferSite, Commands)| {
            let (mut evidence, mut loose_ends) = (Evidence::default(), Vec::new());
            for (spot, command) in commands {
                let Ok(command) = command else {
                    loose_ends.push(LooseEnd::LongCommand(spot));
                    evidence.is_stated = true;
                    continue;
                };
                let selections = command
                    .invocations
                    .iter()
                    .map(|invocation| {
                        selections
                            .get(&invocation.key())
                            .cloned()
                            .flatten()
                            .filter(|_| !is_external(site))
                    })
                    .collect();
                evidence.commands.push(Offered {
                    spot,
                    command: Arc::new(command),
                    selections,
                    result: None,
                });
            }
            if site.phase.is_none() {
                self.link_names(site, named_tests, is_external(site), &mut evidence);
                by_doc
                    .get(&site.spot.doc)
                    .into_iter()
                    .for_each(|file| self.link_citations(file, site, &stub_files, &mut evidence));
            }
            (evidence, loose_ends)
        };
        let linked: Vec<_> = sites.par_iter().zip(commands).map(link).collect();
        for (site, (evidence, loose_ends)) in sites.iter().zip(linked) {
            self.loose_ends.extend(loose_ends);
            self.share_out(site, evidence);
        }
    }

    fn commands(&self, site: &OfferSite) -> Commands {
        let read = |snippet: &Snippet| {
            let command = Command::read(
                snippet,
                self.path(site.spot.doc),
                &self.snapshot.files,
                &self.config.settings.allow,
            )
            .transpose()?;
            Some((
                DocSpan {
                    doc: site.spot.doc,
                    span: snippet.span.clone(),
                },
                command,
            ))
        };
        self.offer(site)
            .into_iter()
            .flat_map(|offer| &offer.snippets)
            .filter_map(read)
            .collect()
    }

    fn share_out(&mut self, site: &OfferSite, mut found: Evidence) {
        site.phase
            .into_iter()
            .for_each(|phase| self.phases[phase].commands.append(&mut found.commands));
        if let OfferSource::EvidenceRow(row) = site.source {
            let gaps = self.documents[site.spot.doc].evidence[row].gaps.iter();
            // A table with marks and no test in it compares things, and is no evidence.
            found.gaps = gaps
                .filter(|_| !found.tests.is_empty() || found.is_stated)
                .map(|gap| {
                    (
                        DocSpan {
                            doc: site.spot.doc,
                            span: gap.span.clone(),
                        },
                        gap.name.clone(),
                    )
                })
                .collect();
        }
        for &index in &site.criteria {
            let evidence = &mut self.criteria[index].evidence;
            for selection in found.commands.iter().flat_map(Offered::test_runs) {
                if let Selection::Tests { found, .. } = selection {
                    found.iter().for_each(|FoundTest { path, test }| {
                        evidence.add_test(path, test, Via::Command)
                    });
                }
            }
            found
                .tests
                .iter()
                .for_each(|linked| evidence.add_test(&linked.path, &linked.test, Via::Citation));
            evidence.sources.extend(found.sources.iter().cloned());
            evidence.commands.extend(found.commands.iter().cloned());
            evidence.pins.append(&mut found.pins);
            evidence.gaps.extend(found.gaps.iter().cloned());
            evidence.is_stated |=
                found.is_stated || matches!(site.source, OfferSource::PlanItem(_));
        }
    }
}
