//! What the totals do not cover. Only the user's own settings take work out of them unannounced.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::standing::{Standing, standing};
use crate::model::{Criterion, Doc, DocId, Model, Phase, State};
use crate::rules;
use crate::spec::ids::Grammar;
use crate::spec::{DocumentKind, OpenBoxes};
use crate::text::span_at;

#[derive(Default, Serialize, JsonSchema)]
pub struct Omissions<'m> {
    /// Files with open boxes or criteria that are in no total, the likeliest plan first.
    pub left_out: Vec<LeftOut<'m>>,
    /// Phases that are not done, and have no criterion to hold them to.
    pub phases_without_criteria: Vec<EmptyPhase<'m>>,
    /// Places that were not understood. They may hide criteria, so the audit cannot pass.
    pub unread: Vec<Unread>,
}

#[derive(Serialize, JsonSchema)]
pub struct LeftOut<'m> {
    pub doc: &'m str,
    pub open: usize,
    pub reason: String,
    /// Whether it is a template or a sample, whose boxes are seldom anyone's work.
    #[serde(skip)]
    is_form: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct EmptyPhase<'m> {
    pub doc: &'m str,
    pub id: &'m str,
    pub title: &'m str,
    pub line: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct Unread {
    pub doc: String,
    pub line: u32,
    pub reason: String,
    pub help: String,
}

impl<'m> Omissions<'m> {
    pub fn of(model: &'m Model) -> Self {
        Self {
            left_out: left_out(model),
            phases_without_criteria: phases_without_criteria(model),
            unread: unread(model),
        }
    }

    /// Whoever asks about one phase has left out all the rest.
    pub fn of_phase(phase: Phase<'m>) -> Self {
        let documents = phase.criteria().map(Criterion::document);
        let paths: FxHashSet<&str> = documents.chain([phase.document()]).map(Doc::path).collect();
        let mut unread = unread(phase.model);
        unread.retain(|place| paths.contains(place.doc.as_str()));
        Self {
            unread,
            ..Self::default()
        }
    }
}

fn unread(model: &Model) -> Vec<Unread> {
    let mut unread = Vec::new();
    for finding in rules::not_understood(model) {
        unread.push(Unread {
            doc: finding.path,
            line: finding.position.line,
            reason: finding.message,
            help: finding.help,
        });
    }
    unread
}

fn has_criteria(phase: Phase) -> bool {
    let mut criteria = phase.criteria();
    criteria.any(|criterion| standing(criterion) != Standing::Dropped)
}

fn phases_without_criteria(model: &Model) -> Vec<EmptyPhase<'_>> {
    let mut phases = Vec::new();
    for phase in model.phases() {
        let document = phase.document();
        if document.counts()
            && document.is_asked_about()
            && phase.state() != State::Done
            && phase.criteria().len() == 0
        {
            phases.push(EmptyPhase {
                doc: document.path(),
                id: phase.alias(),
                title: &phase.heading().title,
                line: phase.line(),
            });
        }
    }
    phases
}

/// The criteria and phases of each document, and the scopes that have a criterion in the totals.
#[derive(Default)]
struct Declared<'m> {
    criteria: FxHashMap<DocId, Vec<Criterion<'m>>>,
    phases: FxHashMap<DocId, Vec<Phase<'m>>>,
    counted_scopes: FxHashSet<&'m str>,
}

impl<'m> Declared<'m> {
    fn in_model(model: &'m Model) -> Self {
        let mut declared = Self::default();
        for criterion in model.criteria() {
            let document = criterion.document();
            let own = declared.criteria.entry(document.index).or_default();
            own.push(criterion);
            if document.counts() {
                declared.counted_scopes.insert(&document.written().scope);
            }
        }
        for phase in model.phases() {
            let own = declared.phases.entry(phase.document().index).or_default();
            own.push(phase);
        }
        declared
    }

    fn criteria_of(&self, document: Doc) -> &[Criterion<'m>] {
        self.criteria.get(&document.index).map_or(&[], |it| it)
    }

    fn phases_of(&self, document: Doc) -> &[Phase<'m>] {
        self.phases.get(&document.index).map_or(&[], |it| it)
    }

    /// Whether all its boxes are steps towards criteria that count.
    fn is_counted_task_list(&self, document: Doc) -> bool {
        let written = document.written();
        match written.kind {
            DocumentKind::Tasks => self.counted_scopes.contains(written.scope.as_str()),
            DocumentKind::Plan => document.answers().is_some_and(Doc::counts),
            _ => false,
        }
    }
}

fn left_out(model: &Model) -> Vec<LeftOut<'_>> {
    let declared = Declared::in_model(model);
    let grammar = Grammar::configured(&model.config);
    let paths = model.snapshot.files.all().par_iter();
    let mut rows: Vec<LeftOut> = paths
        .filter(|path| model.request.covers(path))
        .filter_map(|path| match model.document_at(path) {
            Some(document) => in_document(document, &declared),
            None => in_skipped_file(model, path, &grammar),
        })
        .filter(|row| row.open > 0)
        .collect();
    rows.sort_by_key(|row| (row.is_form, Reverse(row.open), row.doc));
    rows
}

fn in_skipped_file<'m>(model: &Model, path: &'m str, grammar: &Grammar) -> Option<LeftOut<'m>> {
    if !model.config.scope.is_skipped_by_folder(path) {
        return None;
    }
    let text = model.snapshot.text(path).ok()?;
    if !OpenBoxes::may_be_in(text.as_str()) {
        return None;
    }
    let key = (path, text.as_str(), grammar.cache_key());
    let cache = &model.snapshot.repo.cache;
    let boxes = cache.get(key, || OpenBoxes::read(path, &text, grammar));
    Some(LeftOut {
        doc: path,
        open: boxes.ok()?.offsets.len(),
        reason: "it is in a folder of tests, samples or other people's code".to_owned(),
        is_form: true,
    })
}

fn in_document<'m>(document: Doc<'m>, declared: &Declared<'m>) -> Option<LeftOut<'m>> {
    let written = document.written();
    let closed_because = document.lifecycle().reason().filter(|_| !document.counts());
    let is_announced = match closed_because {
        Some(reason) => !reason.is_declared(),
        None => !written.signs.is_own_report && !declared.is_counted_task_list(document),
    };
    if !is_announced {
        return None;
    }
    let boxes = &written.open_boxes;
    let criteria = declared.criteria_of(document);
    let phases = declared.phases_of(document);
    let mut covered: Vec<Range<usize>> = Vec::new();
    covered.extend(criteria.iter().map(|it| it.written().span.clone()));

    let mut open = 0;
    let reason = if let Some(reason) = closed_because {
        open += criteria.iter().filter(|&&it| is_open(it)).count();
        reason.to_string()
    } else {
        for phase in phases.iter().filter(|&&phase| has_criteria(phase)) {
            covered.push(boxes.section_at(phase.heading().heading.start));
        }
        why_uncounted(document, !phases.is_empty()).to_owned()
    };
    let covered = outermost(covered);
    let is_uncovered = |&&offset: &&usize| span_at(&covered, offset).is_none();
    open += boxes.offsets.iter().filter(is_uncovered).count();
    Some(LeftOut {
        doc: document.path(),
        open,
        reason,
        is_form: written.signs.is_template,
    })
}

/// In order, and without those that lie inside another.
fn outermost(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| (span.start, Reverse(span.end)));
    spans.dedup_by(|inner, outer| inner.end <= outer.end);
    spans
}

fn is_open(criterion: Criterion) -> bool {
    let is_settled = matches!(standing(criterion), Standing::Dropped | Standing::Waived);
    !is_settled && (!criterion.is_done() || criterion.has_open_step())
}

fn why_uncounted(document: Doc, has_phases: bool) -> &'static str {
    if document.written().signs.is_template {
        "it is a template, or instructions for a tool"
    } else if document.written().signs.is_embedded {
        "the product's code embeds it"
    } else if document.written().signs.is_research {
        "it is a research note"
    } else if matches!(
        document.written().kind,
        DocumentKind::Tasks | DocumentKind::Plan
    ) {
        "its tasks serve no criterion that counts"
    } else if has_phases {
        "its boxes are in no phase that has criteria"
    } else {
        "its boxes have no ID, and no heading such as \"Acceptance criteria\""
    }
}
