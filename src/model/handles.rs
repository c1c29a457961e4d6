//! A document, phase or criterion together with all that the stages know of it.

use std::ops::Range;
use std::sync::Arc;

use super::{Blocker, Evidence, Model, Offered, Proof, State};
use crate::config::{PhaseSetting, Waiver};
use crate::spec::{self, Claim};
use crate::text::Text;

#[derive(Clone, Copy)]
pub struct Doc<'m> {
    pub model: &'m Model,
    pub index: DocId,
}

#[derive(Clone, Copy)]
pub struct Phase<'m> {
    pub model: &'m Model,
    pub index: PhaseId,
}

#[derive(Clone, Copy)]
pub struct Criterion<'m> {
    pub model: &'m Model,
    pub index: CriterionId,
}

/// The phases and criteria of one scope: a document, or the folder of a dialect.
pub struct Roadmap<'m> {
    /// The first of its documents.
    pub document: Doc<'m>,
    pub phases: Vec<Phase<'m>>,
    pub criteria: Vec<Criterion<'m>>,
    /// The documents whose tasks carry out its criteria.
    pub task_lists: Vec<Doc<'m>>,
}

impl<'m> Roadmap<'m> {
    /// Its document's path, or its folder if its phases are in several files. With no phase, its
    /// criteria decide.
    pub fn name(&self) -> &'m str {
        let scope = &self.document.written().scope;
        let of_phases = self.phases.iter().map(|phase| phase.document().index);
        let criteria = self.criteria.iter().take_while(|_| self.phases.is_empty());
        let mut documents = of_phases.chain(criteria.map(|it| it.document().index));
        let first = documents.next();
        if documents.any(|other| Some(other) != first) && !scope.is_empty() {
            return scope;
        }
        self.document.path()
    }
}

impl<'m> Doc<'m> {
    /// What the document says.
    pub fn written(self) -> &'m spec::Document {
        &self.model.structure.catalog.documents[self.index]
    }

    pub fn path(self) -> &'m str {
        &self.written().path
    }

    pub fn text(self) -> &'m Arc<Text> {
        &self.written().text
    }

    pub fn is_asked_about(self) -> bool {
        self.model.request.covers(self.path())
    }

    pub fn criteria(self) -> impl Iterator<Item = Criterion<'m>> {
        let own = self.model.structure.catalog.criteria_of(self.index);
        own.map(move |index| self.model.criterion(index))
    }

    /// The roadmap that it answers, if it is a plan.
    pub fn answers(self) -> Option<Doc<'m>> {
        let roadmap = self.model.structure.catalog.roadmap_of_plan(self.index)?;
        Some(self.model.document(roadmap))
    }
}

impl<'m> Phase<'m> {
    pub fn document(self) -> Doc<'m> {
        self.model
            .document(self.model.structure.catalog.phases[self.index].doc)
    }

    /// The phase as its document has it.
    pub fn heading(self) -> &'m spec::Phase {
        self.model.structure.catalog.heading(self.index)
    }

    pub fn alias(self) -> &'m str {
        &self.heading().alias
    }

    pub fn line(self) -> u32 {
        self.model.structure.catalog.phases[self.index].line
    }

    pub fn state(self) -> State {
        self.model.verdicts.states[self.index]
    }

    pub fn setting(self) -> Option<PhaseSetting> {
        self.model.structure.overrides.setting(self.index)
    }

    pub fn criteria(self) -> impl ExactSizeIterator<Item = Criterion<'m>> + Clone {
        let criteria = &self.model.structure.catalog.phases[self.index].criteria;
        criteria
            .iter()
            .map(move |&index| self.model.criterion(index))
    }

    pub fn depends_on(self) -> impl ExactSizeIterator<Item = Phase<'m>> + Clone {
        let needs = &self.model.structure.needs[self.index];
        needs
            .phases
            .iter()
            .map(move |&index| self.model.phase(index))
    }

    /// The phases that it depends on and that hold it up.
    pub fn waits_for(self) -> Vec<Phase<'m>> {
        let structure = &self.model.structure;
        let unfinished = self.depends_on().filter(|it| it.state() != State::Done);
        unfinished
            .filter(|it| structure.may_hold_up(it.index, self.index))
            .collect()
    }

    /// Its alias, with its document in front if that is not of the same roadmap as `reader`.
    pub fn name_in(self, reader: Doc) -> String {
        if self.document().written().scope == reader.written().scope {
            return self.alias().to_owned();
        }
        format!("{}#{}", self.document().path(), self.alias())
    }

    /// The dependencies that hold it up because they cannot be found.
    pub fn unknown_dependencies(self) -> &'m [String] {
        &self.model.structure.needs[self.index].unknown
    }

    /// The pull requests that it or its criteria wait for.
    pub fn blockers(self) -> &'m [Blocker] {
        &self.model.structure.blockers.phases[self.index]
    }

    pub fn plans(self) -> impl ExactSizeIterator<Item = Doc<'m>> + Clone {
        let plans = self.model.structure.plans.of(self.index);
        plans.iter().map(move |&doc| self.model.document(doc))
    }

    /// The commands in its plans' items that have no ID.
    pub fn commands(self) -> &'m [Offered] {
        let commands = self.model.links.phase_commands.get(&self.index);
        commands.map_or(&[], Vec::as_slice)
    }
}

impl<'m> Criterion<'m> {
    pub fn document(self) -> Doc<'m> {
        self.model
            .document(self.model.structure.catalog.criteria[self.index].doc)
    }

    /// The criterion as its document has it.
    pub fn written(self) -> &'m spec::Criterion {
        self.model.structure.catalog.written(self.index)
    }

    pub fn id(self) -> Option<&'m str> {
        self.written().id.as_deref()
    }

    pub fn line(self) -> u32 {
        self.model.structure.catalog.criteria[self.index].line
    }

    /// Its place among its document's criteria, counted from 0.
    pub fn position(self) -> usize {
        self.model.structure.catalog.criteria[self.index].position
    }

    pub fn phase(self) -> Option<Phase<'m>> {
        let index = self.model.structure.catalog.criteria[self.index].phase?;
        Some(self.model.phase(index))
    }

    pub fn claim(self) -> Claim {
        self.written().claim
    }

    /// Ticked, or in a phase that the configuration calls done.
    pub fn is_done(self) -> bool {
        self.model.structure.is_done(self.index)
    }

    /// Whether it is ticked while a box beneath it is not.
    pub fn has_open_step(self) -> bool {
        self.claim() == Claim::Done && !self.written().open_steps.is_empty()
    }

    /// Whether it is called done while a row or a verification report says otherwise.
    pub fn is_disputed(self) -> bool {
        self.written().is_disputed && self.is_claimed()
    }

    /// Whether its tick does not count, for an open step or a status that denies it.
    pub fn is_held_open(self) -> bool {
        self.has_open_step() || self.is_disputed()
    }

    /// Whether it asserts that the work is finished. With no checkbox it always does.
    pub fn is_claimed(self) -> bool {
        self.is_done() || self.claim() == Claim::None
    }

    /// Whether the configuration says that its phase is proven in another repository.
    pub fn is_external(self) -> bool {
        self.model.structure.is_external(self.index)
    }

    /// The waiver that is in force for it.
    pub fn waiver(self) -> Option<&'m Waiver> {
        let index = self.model.structure.overrides.waiver(self.index)?;
        Some(&self.model.config.settings.waivers[index])
    }

    pub fn blockers(self) -> &'m [Blocker] {
        &self.model.structure.blockers.criteria[self.index]
    }

    /// The items of plans that answer it, each with its plan.
    pub fn plan_items(self) -> Vec<(Doc<'m>, &'m spec::PlanItem)> {
        let mut items = Vec::new();
        for answer in self.model.structure.plans.answers_to(self.index) {
            let document = self.model.document(answer.plan);
            if let Some(plan) = &document.written().plan {
                items.push((document, &plan.items[answer.item]));
            }
        }
        items
    }

    /// Whether its evidence was read. `check` passes over what can bear on none of its findings.
    pub fn is_read(self) -> bool {
        !self
            .model
            .unread
            .has(&self.model.structure.catalog, self.index)
    }

    pub fn evidence(self) -> &'m Evidence {
        &self.model.links.evidence[self.index]
    }

    pub fn proof(self) -> Proof {
        self.model.verdicts.proofs[self.index]
    }

    /// Whether its proof is enough for it to be met. Once there are results, having a test is not
    /// enough: it must have passed. The criteria that it rests on must all be met.
    pub fn is_proven(self) -> bool {
        let needed = match self.model.results {
            _ if self.model.request.needs_bitten => Proof::Bitten,
            Some(_) => Proof::Passing,
            None => Proof::Linked,
        };
        self.model.verdicts.credited[self.index] >= needed
    }

    /// The criteria that its "Proven by" names.
    pub fn rests_on(self) -> impl ExactSizeIterator<Item = Criterion<'m>> + Clone {
        let bases = &self.evidence().bases.criteria;
        bases.iter().map(move |&index| self.model.criterion(index))
    }

    /// Why it has its proof, as a clause that can follow "because".
    pub fn reason(self) -> String {
        super::verdicts::reason(self)
    }

    /// Its ID, or else its place.
    pub fn label(self) -> String {
        match self.id() {
            Some(id) => id.to_owned(),
            None => format!("{}:{}", self.document().path(), self.line()),
        }
    }

    /// A label that no other criterion has.
    pub fn unique_label(self) -> String {
        match self.id() {
            Some(id) if self.model.structure.catalog.with_id(id).len() > 1 => {
                format!("{}#{id}", self.document().path())
            }
            _ => self.label(),
        }
    }

    /// What names it in result files. Unlike its place, this holds while lines move.
    pub fn result_key(self) -> String {
        self.model.structure.catalog.result_key(self.index)
    }
}

// An index into each of the structure's tables has a type of its own, so they cannot be mixed up.
index_vec::define_index_type! {
    pub struct DocId = u32;
}

index_vec::define_index_type! {
    pub struct PhaseId = u32;
}

index_vec::define_index_type! {
    pub struct CriterionId = u32;
}

/// A span of a document, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocSpan {
    pub doc: DocId,
    pub span: Range<usize>,
}

impl DocSpan {
    pub fn new(doc: DocId, span: &Range<usize>) -> Self {
        Self {
            doc,
            span: span.clone(),
        }
    }
}
