//! One snapshot, linked: criteria, their evidence, and the graph of phases. Every command is a view of this.

mod citations;
mod documents;
mod evidence;
mod graph;
mod judgement;
mod mentions;
mod named;
mod offers;
mod rewording;
mod sources;
mod structure;
mod types;

use std::collections::BTreeSet;

use anyhow::Result;

use crate::code::Scanner;
use crate::config::Config;
use crate::proof::{Results, Suite};
use crate::repo::{Snapshot, paths};
use crate::spec::ids::Grammar;
use crate::spec::{self, Document};
use crate::track::{Lock, Tracker, Versions};

pub use documents::{Wording, read_documents, summarise, wording};
pub use graph::{Graph, Node};
pub use types::*;

/// Which citations get a verdict, beyond those that link a criterion to code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Citations {
    #[default]
    Linking,
    /// Those of documents that are not frozen.
    Live,
    All,
}

/// How much of the model a command needs.
#[derive(Clone, Default)]
pub struct Request {
    pub citations: Citations,
    /// Whether criteria can go without their evidence, as when only citations are asked about.
    pub skips_proofs: bool,
    /// The files and folders named on the command line.
    pub named: Vec<String>,
}

pub struct Model<'a> {
    pub snapshot: &'a Snapshot,
    pub config: &'a Config,
    pub results: Option<&'a Results>,
    pub request: Request,
    pub suite: Suite,
    pub lock: Lock,
    versions: Versions,
    pub documents: Vec<Document>,
    pub phases: Vec<Phase>,
    pub criteria: Vec<Criterion>,
    /// The files that have citations.
    pub citing: Vec<Citing>,
    pub graph: Graph,
    pub grammar: Grammar,
    pub loose_ends: Vec<LooseEnd>,
    /// By document.
    frozen: Vec<bool>,
    /// The criteria that have each ID.
    by_id: rustc_hash::FxHashMap<String, Vec<usize>>,
}

impl Request {
    /// Whether a file is among those asked about.
    pub fn covers(&self, path: &str) -> bool {
        self.named.is_empty() || self.named.iter().any(|named| paths::is_within(path, named))
    }

    /// Naming a frozen document, though not its folder, has it checked like any other.
    pub fn thaws(&self, path: &str) -> bool {
        self.named.iter().any(|named| named == path)
    }
}

impl<'a> Model<'a> {
    pub fn build(
        snapshot: &'a std::sync::Arc<Snapshot>,
        config: &'a Config,
        results: Option<&'a Results>,
        request: Request,
    ) -> Result<Self> {
        let (documents, loose_ends) = read_documents(snapshot, config, &request);
        let is_frozen = |document: &Document| {
            document.is_closed
                || config.scope.is_frozen(&document.path)
                || documents::is_carried_out(&snapshot.files, &document.path)
        };
        let roadmap_of = |document: &Document| {
            document
                .plan
                .as_ref()
                .and_then(|plan| plan.answers)
                .map(|index| &documents[index])
        };
        let mut model = Self {
            snapshot,
            config,
            results,
            request,
            suite: Suite::new(std::sync::Arc::clone(snapshot)),
            lock: Lock::read(snapshot)?,
            versions: Versions::default(),
            frozen: documents
                .iter()
                .map(|document| is_frozen(document) || roadmap_of(document).is_some_and(is_frozen))
                .collect(),
            documents,
            phases: Vec::new(),
            criteria: Vec::new(),
            citing: Vec::new(),
            graph: Graph::default(),
            grammar: Grammar::default(),
            loose_ends,
            by_id: Default::default(),
        };
        model.lay_out();
        // Whether a plan is frozen hangs on its phase's state, and with no checkboxes that hangs on proofs.
        let has_plan = |criterion: &Criterion| {
            criterion
                .phase
                .is_some_and(|phase| !model.phases[phase].plans.is_empty())
        };
        model.request.skips_proofs &= !model
            .criteria
            .iter()
            .any(|criterion| criterion.claim == spec::Claim::None && has_plan(criterion));
        let scanner = Scanner::new(
            model
                .criteria
                .iter()
                .filter(|_| !model.request.skips_proofs)
                .filter_map(|criterion| criterion.id.as_deref()),
        );
        model.grammar = scanner.grammar().clone();
        let offers = if model.request.skips_proofs {
            Vec::new()
        } else {
            model.offers()
        };
        let sources = model.scan_sources(&scanner, &model.test_names(&offers));
        let named_tests = model.take_sources(sources);
        model.track_citations(&offers);
        model.link_offers(&offers, &named_tests);
        model.judge_criteria();
        model.judge_phases();
        model.track_live_plans();
        Ok(model)
    }

    pub fn tracker(&self) -> Tracker<'_> {
        Tracker::new(self.snapshot, &self.lock, &self.versions)
    }

    /// The criterion as its document has it.
    pub fn written(&self, criterion: &Criterion) -> &spec::Criterion {
        &self.documents[criterion.doc].criteria[criterion.index]
    }

    pub fn heading(&self, phase: &Phase) -> &spec::Phase {
        &self.documents[phase.doc].phases[phase.index]
    }

    pub fn path(&self, doc: usize) -> &str {
        &self.documents[doc].path
    }

    pub fn is_frozen(&self, doc: usize) -> bool {
        self.frozen[doc]
    }

    /// Whether a document counts in totals and findings: it is not frozen, or was named.
    pub fn counts(&self, doc: usize) -> bool {
        !self.frozen[doc] || self.request.thaws(self.path(doc))
    }

    pub fn with_id(&self, id: &str) -> &[usize] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    /// Its ID, or else its place.
    pub fn label(&self, criterion: &Criterion) -> String {
        criterion
            .id
            .clone()
            .unwrap_or_else(|| format!("{}:{}", self.path(criterion.doc), criterion.line))
    }

    /// A label that no other criterion has.
    pub fn unique_label(&self, criterion: &Criterion) -> String {
        match &criterion.id {
            Some(id) if self.with_id(id).len() > 1 => format!("{}#{id}", self.path(criterion.doc)),
            _ => self.label(criterion),
        }
    }

    /// What names a criterion in result files: it holds while lines move.
    pub fn key(&self, criterion: &Criterion) -> String {
        format!(
            "{}#{}",
            self.path(criterion.doc),
            criterion
                .id
                .clone()
                .unwrap_or_else(|| crate::text::words::shorten(&self.written(criterion).text, 80))
        )
    }

    /// The criteria that `ID`, `DOC#ID` or `DOC:LINE` names.
    pub fn find_criteria(&self, name: &str) -> Vec<usize> {
        let is_in = |doc: &str, index: &usize| {
            doc.is_empty() || self.is_named(self.criteria[*index].doc, doc)
        };
        if let Some((doc, line)) = name
            .rsplit_once(':')
            .and_then(|(doc, line)| Some((doc, line.parse::<u32>().ok()?)))
        {
            let holds_line = |criterion: &Criterion| {
                (criterion.line
                    ..=self.documents[criterion.doc]
                        .text
                        .line_of(self.written(criterion).span.end.saturating_sub(1)))
                    .contains(&line)
            };
            return (0..self.criteria.len())
                .filter(|index| is_in(doc, index) && holds_line(&self.criteria[*index]))
                .collect();
        }
        let (doc, id) = name.rsplit_once('#').unwrap_or(("", name));
        let id = self.by_id.get(id).map(|_| id).or_else(|| {
            self.by_id
                .keys()
                .map(String::as_str)
                .filter(|known| known.eq_ignore_ascii_case(id))
                .min()
        });
        self.with_id(id.unwrap_or_default())
            .iter()
            .copied()
            .filter(|index| is_in(doc, index))
            .collect()
    }

    /// The phases that `ALIAS`, `DOC#ALIAS` or the `DOC:LINE` of a heading names.
    pub fn find_phases(&self, name: &str) -> Vec<usize> {
        let (doc, alias) = name.rsplit_once(['#', ':']).unwrap_or(("", name));
        let is_it = |phase: &Phase| {
            if name.contains(':') {
                phase.line.to_string() == alias
            } else {
                phase.alias.eq_ignore_ascii_case(alias)
            }
        };
        (0..self.phases.len())
            .filter(|&index| {
                is_it(&self.phases[index])
                    && (doc.is_empty() || self.is_named(self.phases[index].doc, doc))
            })
            .collect()
    }

    /// Whether `name` is a document's path, the end of that, or its dialect's folder.
    fn is_named(&self, doc: usize, name: &str) -> bool {
        let (document, name) = (
            &self.documents[doc],
            name.trim_start_matches("./").trim_end_matches('/'),
        );
        paths::ends_with(&document.path, name) || paths::ends_with(&document.scope, name)
    }

    /// Every citation that has a verdict.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.citing
            .iter()
            .filter(|file| self.request.covers(&file.path))
            .flat_map(Citing::references)
    }

    /// Whether there is anything to check among the files asked about.
    pub fn is_empty(&self) -> bool {
        let has_citation = |file: &Citing| {
            file.citations
                .iter()
                .zip(&file.tracked)
                .any(|(citation, tracked)| {
                    tracked.is_some() || (file.is_frozen && !citation.is_doubtful())
                })
        };
        !self
            .criteria
            .iter()
            .any(|criterion| self.request.covers(self.path(criterion.doc)))
            && !self
                .citing
                .iter()
                .any(|file| self.request.covers(&file.path) && has_citation(file))
    }

    /// The criteria and phases of each roadmap, spec or list, in the order of their documents.
    pub fn roadmaps(&self) -> Vec<Roadmap> {
        let mut by_scope: rustc_hash::FxHashMap<&str, usize> = Default::default();
        let mut roadmaps: Vec<Roadmap> = Vec::new();
        let docs: BTreeSet<usize> = self
            .criteria
            .iter()
            .map(|criterion| criterion.doc)
            .chain(self.phases.iter().map(|phase| phase.doc))
            .collect();
        for doc in docs
            .into_iter()
            .filter(|&doc| self.request.covers(self.path(doc)))
        {
            by_scope
                .entry(&self.documents[doc].scope)
                .or_insert_with(|| {
                    roadmaps.push(Roadmap {
                        doc,
                        phases: Vec::new(),
                        criteria: Vec::new(),
                    });
                    roadmaps.len() - 1
                });
        }
        let slot = |doc: usize| by_scope.get(self.documents[doc].scope.as_str()).copied();
        self.phases.iter().enumerate().for_each(|(index, phase)| {
            slot(phase.doc)
                .into_iter()
                .for_each(|slot| roadmaps[slot].phases.push(index))
        });
        self.criteria
            .iter()
            .enumerate()
            .for_each(|(index, criterion)| {
                slot(criterion.doc)
                    .into_iter()
                    .for_each(|slot| roadmaps[slot].criteria.push(index))
            });
        roadmaps
    }
}
