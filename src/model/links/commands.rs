//! Links the tests that offered commands select. Each distinct invocation is resolved once.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::offers::OfferSite;
use super::{Evidence, Inputs, Offered, Via};
use crate::model::{DocSpan, Problem};
use crate::proof::{Command, Invocation, Selection, Suite, TooLong};

type Written = (DocSpan, Result<Command, TooLong>);

/// What each invocation of a test runner selects, by the invocation's key.
type Selections = FxHashMap<String, Arc<Selection>>;

/// The commands of each site, and what they select.
pub struct Commands {
    pub by_site: Vec<Vec<Written>>,
    pub selections: Selections,
}

impl Commands {
    pub fn read(inputs: &Inputs, sites: &[OfferSite]) -> Self {
        let by_site: Vec<Vec<Written>> = sites.par_iter().map(|site| read(inputs, site)).collect();
        Self {
            selections: select_all(&inputs.code.suite, sites, &by_site),
            by_site,
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        let unread = self
            .by_site
            .iter()
            .flatten()
            .filter(|(_, command)| command.is_err());
        unread.map(|(spot, _)| Problem::LongCommand(spot.clone()))
    }
}

/// A site's commands, and the tests that they select.
pub fn link(site: &OfferSite, commands: Vec<Written>, selections: &Selections) -> Evidence {
    let nothing_here = Selections::default();
    let selections = if site.is_external {
        &nothing_here
    } else {
        selections
    };
    let mut evidence = Evidence::default();
    for (spot, command) in commands {
        match command {
            Ok(command) => add(&mut evidence, spot, command, selections),
            Err(TooLong) => evidence.is_stated = true,
        }
    }
    evidence
}

fn read(inputs: &Inputs, site: &OfferSite) -> Vec<Written> {
    let doc_path = inputs.structure.catalog.path(site.spot.doc);
    let snapshot = inputs.code.snapshot();
    let allowed = &inputs.config.settings.allow;
    let mut commands = Vec::new();
    for snippet in &site.offer.snippets {
        if let Some(mut command) = Command::read(snippet, doc_path, snapshot, allowed).transpose() {
            if let Ok(command) = &mut command {
                command.follow_document(doc_path, &inputs.code.suite);
            }
            commands.push((DocSpan::new(site.spot.doc, &snippet.span), command));
        }
    }
    commands
}

fn select_all(suite: &Suite, sites: &[OfferSite], by_site: &[Vec<Written>]) -> Selections {
    let mut distinct: FxHashMap<String, &Invocation> = FxHashMap::default();
    for (site, commands) in sites.iter().zip(by_site) {
        if site.is_external {
            continue;
        }
        for command in commands.iter().flat_map(|(_, command)| command) {
            distinct.extend(command.invocations.iter().map(|it| (it.key(), it)));
        }
    }
    distinct
        .into_par_iter()
        .filter_map(|(key, invocation)| Some((key, suite.selection(invocation)?)))
        .collect()
}

fn add(evidence: &mut Evidence, spot: DocSpan, command: Command, known: &Selections) {
    let mut selections = Vec::new();
    for invocation in &command.invocations {
        let selection = known.get(&invocation.key()).cloned();
        if let Some(Selection::Tests { found, .. }) = selection.as_deref() {
            for selected in found {
                evidence.add_test(&selected.path, &selected.test, Via::Command);
            }
        }
        selections.push(selection);
    }
    evidence.commands.push(Offered {
        spot,
        command: Arc::new(command),
        selections,
        result: None,
    });
}
