//! One snapshot, analysed. Every command is a view of the [`Model`].
//!
//! Each stage is a function of the stages before it, and returns a finished value:
//! [`Structure`], [`CodeIndex`], [`Citations`], [`Links`] and [`Verdicts`]. Other folders read them
//! through [`Doc`], [`Phase`] and [`Criterion`].

mod citations;
mod code_index;
mod graph;
mod handles;
mod lifecycle;
mod links;
mod log;
mod looks_done;
pub mod lookup;
mod moved_tests;
pub mod pairing;
mod problem;
mod progress;
mod references;
mod request;
mod rewording;
mod sources;
pub mod standing;
mod structure;
mod symbols;
mod verdicts;
mod wording;
mod work;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracing::info_span;

use crate::code::Search;
use crate::config::Config;
use crate::proof::{Results, Suite};
use crate::repo::Snapshot;
use crate::spec::Document;
use crate::track::{Lock, Tracker};

use links::{Cited, InCode};

pub use citations::{Citations, Citing};
pub use code_index::CodeIndex;
pub use graph::{Graph, Node};
pub use handles::{Criterion, CriterionId, Doc, DocId, DocSpan, Phase, PhaseId, Roadmap};
pub use lifecycle::{Lifecycle, Reason};
pub use links::{
    CheckedSymbol, CheckedText, Evidence, Gap, LinkedTest, Links, Offered, SourceLink, SymbolState,
    Via,
};
pub use links::{group_ref_for, symbol_ref_for, tests_with_exact_name, was_never_committed};
pub use moved_tests::{MovedProof, ProofKind};
pub use problem::{AmbiguousMention, Problem, Unsettled};
pub use progress::{Task, TaskTally};
pub use references::{Reference, TrackedFile};
pub use request::{Question, Request};
pub use rewording::rewordings;
pub use sources::{Source, SourceVia};
pub use structure::{Blocker, Structure, read_documents};
pub use symbols::{LostSymbol, symbol_for};
pub use verdicts::{Proof, State, Verdicts};
pub use wording::{claim_words, stable_keys, wording, wording_without_links};
pub use work::{Stage, Work};

/// It owns all that it needs, so it stays valid while the files change under it.
pub struct Model {
    pub snapshot: Arc<Snapshot>,
    pub config: Arc<Config>,
    pub results: Option<Arc<Results>>,
    pub request: Request,
    pub code: CodeIndex,
    pub graph: Graph,
    structure: Structure,
    citations: Citations,
    links: Links,
    unread: links::Unread,
    verdicts: Verdicts,
    // These two are made when first needed, which `check` never does.
    graph_with_evidence: OnceLock<Graph>,
    modules: OnceLock<sources::ModuleIndex>,
    hints: looks_done::Hints,
    records: lifecycle::Records,
}

impl Model {
    pub fn build(
        snapshot: Arc<Snapshot>,
        config: Arc<Config>,
        results: Option<Arc<Results>>,
        request: Request,
    ) -> Result<Self> {
        Self::of_suite(Suite::new(snapshot), config, results, request)
    }

    /// As [`Self::build`], for the snapshot of a suite that may know its tests already.
    pub fn of_suite(
        suite: Suite,
        config: Arc<Config>,
        results: Option<Arc<Results>>,
        request: Request,
    ) -> Result<Self> {
        // From outside the pool, each parallel step would have to wake a worker and then be woken.
        let command = tracing::Span::current();
        rayon::scope(|_| command.in_scope(|| Self::run_stages(suite, config, results, request)))
    }

    fn run_stages(
        suite: Suite,
        config: Arc<Config>,
        results: Option<Arc<Results>>,
        request: Request,
    ) -> Result<Self> {
        let (snapshot, suite) = (Arc::clone(&suite.snapshot), Arc::new(suite));
        let structure =
            info_span!("documents").in_scope(|| Structure::read(&snapshot, &config, &request));

        let catalog = &structure.catalog;
        let (mut offers, mut ids) = (Vec::new(), Vec::new());
        if request.question != Question::Citations {
            offers = links::offers(&structure);
            ids = catalog.mentionable();
        }
        let unread = links::Unread::of(&structure, &offers, &suite, &request);
        // A key press keeps the search of the whole analysis, and so what that found in saved files.
        let is_searched_for =
            |site: &_| !request.edited.is_empty() || !unread.covers(catalog, site);
        let test_names = links::quoted_test_names(&offers, is_searched_for);
        offers.retain(|site| !unread.covers(catalog, site));

        let citations = Citations::of_documents(&snapshot, catalog, &request)?;
        let records = lifecycle::Records::new(&structure);
        let lifecycles = lifecycle::Lifecycles {
            structure: &structure,
            suite: &suite,
            config: &config,
            records: &records,
        };
        let command = tracing::Span::current();
        let judge_citations = |files: &[Citing]| {
            let _stage = info_span!(parent: &command, "citations").entered();
            if matches!(request.question, Question::Findings | Question::Everything) {
                // These will be judged in full anyway, and linking can then use their verdicts.
                files.par_iter().with_max_len(1).for_each(|file| {
                    if request.covers(&file.path) && lifecycles.checks_citations(file, &request) {
                        citations.verdicts(file);
                    }
                });
            }
        };

        let scan_code = || {
            let _stage = info_span!("code").entered();
            let search = Search::new(&ids, &test_names, request.question != Question::Criteria);
            CodeIndex::scan(Arc::clone(&suite), &config, &search)
        };

        // Workers that both read history wait for libgit2's locks, so one begins with the code.
        let ((inputs, in_code), cited) = rayon::join(
            || {
                let inputs = links::Inputs {
                    structure: &structure,
                    code: scan_code(),
                    citations: &citations,
                    config: &config,
                    results: results.as_deref(),
                    request: &request,
                    unread: &unread,
                };
                let judge_sources = || judge_citations(citations.add_sources(&inputs.code));
                let ((), in_code) = rayon::join(judge_sources, || InCode::find(&inputs, &offers));
                (inputs, in_code)
            },
            || {
                judge_citations(&citations.documents);
                Cited::judge(&citations, &offers)
            },
        );
        let links =
            info_span!("links").in_scope(|| Links::resolve(&inputs, &offers, in_code, cited));
        let code = inputs.code;

        let verdicts = info_span!("verdicts").in_scope(|| Verdicts::judge(&structure, &links));
        let graph = Graph::new(&structure);
        let model = Self {
            snapshot,
            config,
            results,
            request,
            code,
            graph,
            structure,
            citations,
            links,
            unread,
            verdicts,
            graph_with_evidence: OnceLock::new(),
            modules: OnceLock::new(),
            hints: looks_done::Hints::default(),
            records,
        };
        log::decisions(&model);
        Ok(model)
    }

    /// The same analysis of other files, such as those of an earlier revision, with no results.
    pub fn of_other(&self, snapshot: impl Into<Arc<Snapshot>>) -> Result<Self> {
        let config = Arc::clone(&self.config);
        Self::build(snapshot.into(), config, None, self.request.clone())
    }

    /// The model as `audit` and `tick` see it: they need `bitten` if a flag or the configuration asks.
    pub fn for_the_gate(mut self, asks_for_bitten: bool) -> Self {
        self.request.needs_bitten = asks_for_bitten || self.config.settings.bitten;
        self
    }

    pub fn document(&self, index: DocId) -> Doc<'_> {
        Doc { model: self, index }
    }

    pub fn phase(&self, index: PhaseId) -> Phase<'_> {
        Phase { model: self, index }
    }

    pub fn criterion(&self, index: CriterionId) -> Criterion<'_> {
        Criterion { model: self, index }
    }

    /// Every document that was read, in the natural order of their paths.
    pub fn documents(&self) -> impl ExactSizeIterator<Item = Doc<'_>> + Clone {
        let all = 0..self.structure.catalog.documents.len();
        all.map(|index| self.document(index.into()))
    }

    /// What every document says, in the same order.
    pub fn written_documents(&self) -> &[Document] {
        &self.structure.catalog.documents.raw
    }

    pub fn phases(&self) -> impl ExactSizeIterator<Item = Phase<'_>> + Clone {
        let all = 0..self.structure.catalog.phases.len();
        all.map(|index| self.phase(index.into()))
    }

    pub fn criteria(&self) -> impl ExactSizeIterator<Item = Criterion<'_>> + Clone {
        let all = 0..self.structure.catalog.criteria.len();
        all.map(|index| self.criterion(index.into()))
    }

    pub fn document_at(&self, path: &str) -> Option<Doc<'_>> {
        let index = self.structure.catalog.document_at(path)?;
        Some(self.document(index))
    }

    /// The criteria that have exactly this ID.
    pub fn with_id(&self, id: &str) -> Vec<Criterion<'_>> {
        let found = self.structure.catalog.with_id(id);
        found.iter().map(|&index| self.criterion(index)).collect()
    }

    /// The criteria that `ID`, `DOC#ID` or `DOC:LINE` names.
    pub fn find_criteria(&self, name: &str) -> Vec<Criterion<'_>> {
        let found = self.structure.catalog.find_criteria(name);
        found.iter().map(|&index| self.criterion(index)).collect()
    }

    /// The phases that `ALIAS`, `DOC#ALIAS` or the `DOC:LINE` of a heading names.
    pub fn find_phases(&self, name: &str) -> Vec<Phase<'_>> {
        let found = self.structure.catalog.find_phases(name);
        found.into_iter().map(|index| self.phase(index)).collect()
    }

    /// Each roadmap, spec or list that was asked about, in the order of their documents.
    pub fn roadmaps(&self) -> Vec<Roadmap<'_>> {
        let mut roadmaps = Vec::new();
        let mut by_scope: FxHashMap<&str, usize> = FxHashMap::default();
        for document in self.documents() {
            let written = document.written();
            let declares_nothing = written.criteria.is_empty() && written.phases.is_empty();
            if declares_nothing || !document.is_asked_about() {
                continue;
            }
            by_scope.entry(&written.scope).or_insert_with(|| {
                roadmaps.push(Roadmap {
                    document,
                    phases: Vec::new(),
                    criteria: Vec::new(),
                    task_lists: Vec::new(),
                });
                roadmaps.len() - 1
            });
        }
        for list in self.documents().filter(|it| !it.written().tasks.is_empty()) {
            if let Some(&place) = by_scope.get(list.written().scope.as_str()) {
                roadmaps[place].task_lists.push(list);
            }
        }
        for phase in self.phases() {
            if let Some(&place) = by_scope.get(phase.document().written().scope.as_str()) {
                roadmaps[place].phases.push(phase);
            }
        }
        for criterion in self.criteria() {
            if let Some(&place) = by_scope.get(criterion.document().written().scope.as_str()) {
                roadmaps[place].criteria.push(criterion);
            }
        }
        roadmaps
    }

    /// All that could not be read or linked.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        let structure = self.structure.problems.iter();
        structure
            .chain(&self.code.problems)
            .chain(&self.links.problems)
    }

    pub fn lock(&self) -> &Lock {
        &self.citations.lock
    }

    pub fn tracker(&self) -> Tracker<'_> {
        self.citations.tracker()
    }
}
