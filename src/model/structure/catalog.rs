//! Every document, phase and criterion under a typed ID, and the look-ups by name.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::model::lookup::prefer;
use crate::model::{CriterionId, DocId, PhaseId, Reason, Request};
use crate::repo::paths;
use crate::spec::{self, Document, PhaseMention, ids, qualifier};
use crate::text::words::shorten;

pub struct Catalog {
    pub documents: IndexVec<DocId, Document>,
    pub phases: IndexVec<PhaseId, PhaseEntry>,
    pub criteria: IndexVec<CriterionId, CriterionEntry>,
    /// The phases that number their criteria from 1, as stories do.
    pub stories: Vec<PhaseId>,
    pub why_closed: IndexVec<DocId, Option<&'static Reason>>,
    /// For each roadmap, the plans that answer it.
    plans: IndexVec<DocId, Vec<DocId>>,
    /// For each document, the numbers that lead the parts of its path.
    numbers: IndexVec<DocId, Vec<u32>>,
    by_path: FxHashMap<String, DocId>,
    by_id: FxHashMap<String, Vec<CriterionId>>,
    /// The phases that code may name, by their alias in capitals.
    by_name: BTreeMap<String, Vec<PhaseId>>,
    by_anchor: BTreeMap<String, Vec<CriterionId>>,
    // These are made when first needed, which in most runs is never.
    grammar: OnceLock<ids::Grammar>,
    /// The criteria that hold a line.
    by_line: OnceLock<FxHashMap<(DocId, u32), Vec<CriterionId>>>,
    /// The documents by each end of their path and of their scope.
    by_ending: OnceLock<FxHashMap<String, Vec<DocId>>>,
    /// Every phase, by its alias in capitals.
    by_alias: OnceLock<FxHashMap<String, Vec<PhaseId>>>,
}

pub struct PhaseEntry {
    pub doc: DocId,
    /// Its place among the document's phases.
    position: usize,
    pub line: u32,
    pub criteria: Vec<CriterionId>,
}

pub struct CriterionEntry {
    pub doc: DocId,
    /// Its place among the document's criteria.
    pub position: usize,
    pub line: u32,
    pub phase: Option<PhaseId>,
}

impl Catalog {
    pub(super) fn new(documents: Vec<Document>, closed: Vec<Option<&'static Reason>>) -> Self {
        let documents: IndexVec<DocId, Document> = documents.into();
        let mut by_path = FxHashMap::default();
        let mut phases: IndexVec<PhaseId, PhaseEntry> = IndexVec::new();
        let mut first_phase: IndexVec<DocId, PhaseId> = IndexVec::new();
        // A phase may list, by ID, criteria that another document of its scope declares.
        let mut listed_by: FxHashMap<(&str, &str), PhaseId> = FxHashMap::default();
        let mut by_name: BTreeMap<String, Vec<PhaseId>> = BTreeMap::new();
        for (doc, document) in documents.iter_enumerated() {
            let may_be_named = document.phase_mention() != PhaseMention::Nothing;
            by_path.insert(document.path.clone(), doc);
            first_phase.push(phases.next_idx());
            for (position, written) in document.phases.iter().enumerate() {
                let line = document.text.line_of(written.heading.start);
                let phase = phases.push(PhaseEntry {
                    doc,
                    position,
                    line,
                    criteria: Vec::new(),
                });
                if may_be_named
                    && let Some(name) = ids::leading_any(&written.alias, 0..written.alias.len())
                {
                    by_name.entry(name.id).or_default().push(phase);
                }
                for id in &written.requirements {
                    listed_by.insert((&document.scope, id), phase);
                }
            }
        }

        let mut criteria: IndexVec<CriterionId, CriterionEntry> = IndexVec::new();
        let mut by_id: FxHashMap<String, Vec<CriterionId>> = FxHashMap::default();
        let mut by_anchor: BTreeMap<String, Vec<CriterionId>> = BTreeMap::new();
        for (doc, document) in documents.iter_enumerated() {
            for anchor in &document.anchors {
                by_anchor.entry(anchor.clone()).or_default();
            }
            let mut whole = None;
            if let Some(&head) = document.part_of.as_ref().and_then(|path| by_path.get(path))
                && !documents[head].phases.is_empty()
            {
                whole = Some(first_phase[head]);
            }
            for (position, written) in document.criteria.iter().enumerate() {
                let phase = match (written.phase, &written.id) {
                    (Some(own), _) => Some(first_phase[doc] + own),
                    (None, Some(id)) => listed_by.get(&(&document.scope, id)).copied(),
                    (None, None) => None,
                };
                let phase = phase.or(whole);
                let line = document.text.line_of(written.span.start);
                let criterion = criteria.push(CriterionEntry {
                    doc,
                    position,
                    line,
                    phase,
                });
                if let Some(phase) = phase {
                    phases[phase].criteria.push(criterion);
                }
                if let Some(id) = &written.id {
                    by_id.entry(id.clone()).or_default().push(criterion);
                }
                for anchor in &written.anchors {
                    by_anchor.entry(anchor.clone()).or_default().push(criterion);
                }
            }
        }

        let mut plans: IndexVec<DocId, Vec<DocId>> = index_vec![Vec::new(); documents.len()];
        let mut numbers = IndexVec::new();
        for (doc, document) in documents.iter_enumerated() {
            if let Some(roadmap) = document.plan.as_ref().and_then(|plan| plan.answers) {
                plans[DocId::from(roadmap)].push(doc);
            }
            numbers.push(qualifier::numbers_in(&document.path).collect());
        }
        let mut stories: Vec<PhaseId> = phases.indices().collect();
        stories.retain(|&phase| documents[phases[phase].doc].has_short_ids());
        Self {
            stories,
            documents,
            plans,
            numbers,
            phases,
            criteria,
            why_closed: closed.into(),
            by_path,
            by_id,
            by_name,
            by_anchor,
            grammar: OnceLock::new(),
            by_line: OnceLock::new(),
            by_ending: OnceLock::new(),
            by_alias: OnceLock::new(),
        }
    }

    pub fn written(&self, criterion: CriterionId) -> &spec::Criterion {
        let entry = &self.criteria[criterion];
        &self.documents[entry.doc].criteria[entry.position]
    }

    pub fn heading(&self, phase: PhaseId) -> &spec::Phase {
        let entry = &self.phases[phase];
        &self.documents[entry.doc].phases[entry.position]
    }

    pub fn path(&self, doc: DocId) -> &str {
        &self.documents[doc].path
    }

    pub fn document_at(&self, path: &str) -> Option<DocId> {
        self.by_path.get(path).copied()
    }

    pub fn is_closed(&self, doc: DocId) -> bool {
        self.why_closed[doc].is_some()
    }

    /// Leaves out the criteria of closed documents, unless all are such.
    pub fn prefer_live(&self, criteria: &mut Vec<CriterionId>) {
        prefer(criteria, |&it| !self.is_closed(self.criteria[it].doc));
    }

    /// Whether a document counts in totals and findings: it is not closed, or the user named it.
    pub fn counts(&self, doc: DocId, request: &Request) -> bool {
        !self.is_closed(doc) || request.names(self.path(doc))
    }

    pub fn criteria_of(&self, doc: DocId) -> impl Iterator<Item = CriterionId> + use<> {
        let first = self.criteria.raw.partition_point(|it| it.doc < doc);
        (first..first + self.documents[doc].criteria.len()).map(CriterionId::from)
    }

    pub fn document_of(&self, criterion: CriterionId) -> &Document {
        &self.documents[self.criteria[criterion].doc]
    }

    pub fn roadmap_of_plan(&self, doc: DocId) -> Option<DocId> {
        self.documents[doc].plan.as_ref()?.answers.map(DocId::from)
    }

    pub fn plans_of(&self, roadmap: DocId) -> &[DocId] {
        &self.plans[roadmap]
    }

    /// Whether a document is `spec 13`, as one in the folder `013-sync` is.
    pub fn has_number(&self, doc: DocId, number: u32) -> bool {
        self.numbers[doc].contains(&number)
    }

    pub fn with_id(&self, id: &str) -> &[CriterionId] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    /// The criteria that a link in the file at `from` means, if it leads to a heading. The link may
    /// start at any folder above that file, as those in one package of a repository do.
    pub fn with_anchor(&self, link: &str, from: &str) -> Option<&[CriterionId]> {
        if self.by_anchor.is_empty() {
            return None;
        }
        for (slash, _) in from.rmatch_indices('/') {
            if let Some(found) = self.by_anchor.get(&format!("{}/{link}", &from[..slash])) {
                return Some(found);
            }
        }
        self.by_anchor.get(link).map(Vec::as_slice)
    }

    /// Whether the criteria are one requirement, as it stands and as changes restate it.
    pub fn are_versions(&self, criteria: &[CriterionId]) -> bool {
        let anchor = |criterion| self.written(criterion).anchors.first();
        let mut pairs = criteria.windows(2);
        pairs.all(|pair| anchor(pair[0]).is_some() && anchor(pair[0]) == anchor(pair[1]))
    }

    /// All that code may mention: the declared IDs, the names of phases and the anchors.
    pub fn mentionable(&self) -> Vec<&str> {
        let mut names = self.declared_ids();
        names.extend(self.phase_names());
        names.extend(self.by_anchor.keys().map(String::as_str));
        names
    }

    /// How the declared IDs are spelled.
    pub fn grammar(&self) -> &ids::Grammar {
        self.grammar
            .get_or_init(|| ids::Grammar::covering(self.declared_ids()))
    }

    /// Every ID in the order of the documents, as often as it is declared.
    pub fn declared_ids(&self) -> Vec<&str> {
        let written = self.documents.iter().flat_map(|it| &it.criteria);
        written.filter_map(|it| it.id.as_deref()).collect()
    }

    /// The aliases, such as `US-004`, by which code may name a whole phase.
    pub fn phase_names(&self) -> Vec<&str> {
        self.by_name.keys().map(String::as_str).collect()
    }

    pub fn phases_named(&self, name: &str) -> &[PhaseId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// What names a criterion in the result files of `bite`.
    pub fn result_key(&self, criterion: CriterionId) -> String {
        let path = self.path(self.criteria[criterion].doc);
        let written = self.written(criterion);
        match &written.id {
            Some(id) => format!("{path}#{id}"),
            None => format!("{path}#{}", shorten(&written.text, 80)),
        }
    }

    /// The criteria that `ID`, `DOC#ID` or `DOC:LINE` names.
    pub fn find_criteria(&self, name: &str) -> Vec<CriterionId> {
        let mut found = Vec::new();
        if let Some((doc_name, line)) = name.rsplit_once(':')
            && let Ok(line) = line.parse()
        {
            for doc in self.documents_called(doc_name) {
                found.extend(self.holding_line(doc, line));
            }
            return found;
        }
        let (doc_name, id) = name.rsplit_once('#').unwrap_or(("", name));
        for &criterion in self.with_id_in_any_case(id) {
            if self.answers_to(self.criteria[criterion].doc, doc_name) {
                found.push(criterion);
            }
        }
        if found.is_empty() {
            found = self.find_by_slug(doc_name, id);
        }
        if found.is_empty() {
            found = self.find_as_written(doc_name, id);
        }
        found
    }

    /// A story writes `AC-1` for the criterion whose full ID is `AC-2.3.1`, and so may a waiver.
    fn find_as_written(&self, doc_name: &str, id: &str) -> Vec<CriterionId> {
        self.criteria_where(doc_name, |document, written| {
            written.id.is_some() && document.text.as_str().get(written.lead.clone()) == Some(id)
        })
    }

    fn find_by_slug(&self, doc_name: &str, slug: &str) -> Vec<CriterionId> {
        let ending = format!("#{}", slug.trim_start_matches("requirement-"));
        let mut found = self.criteria_where(doc_name, |_, written| {
            written.anchors.iter().any(|it| it.ends_with(&ending))
        });
        // The spec's own path also ends the path of each change to it.
        prefer(&mut found, |&it| self.document_of(it).path == doc_name);
        found
    }

    fn criteria_where(
        &self,
        doc_name: &str,
        fits: impl Fn(&Document, &spec::Criterion) -> bool,
    ) -> Vec<CriterionId> {
        let all = self.criteria.indices();
        all.filter(|&it| fits(self.document_of(it), self.written(it)))
            .filter(|&it| self.answers_to(self.criteria[it].doc, doc_name))
            .collect()
    }

    fn with_id_in_any_case(&self, id: &str) -> &[CriterionId] {
        if let Some(exact) = self.by_id.get(id) {
            return exact;
        }
        let alike = self.by_id.keys().filter(|it| it.eq_ignore_ascii_case(id));
        alike.min().map_or(&[], |known| self.with_id(known))
    }

    fn holding_line(&self, doc: DocId, line: u32) -> &[CriterionId] {
        let by_line = self.by_line.get_or_init(|| {
            let mut by_line: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (criterion, entry) in self.criteria.iter_enumerated() {
                let last_byte = self.written(criterion).span.end.saturating_sub(1);
                for line in entry.line..=self.documents[entry.doc].text.line_of(last_byte) {
                    by_line
                        .entry((entry.doc, line))
                        .or_default()
                        .push(criterion);
                }
            }
            by_line
        });
        by_line.get(&(doc, line)).map_or(&[], Vec::as_slice)
    }

    /// The phases that `ALIAS`, `DOC#ALIAS` or the `DOC:LINE` of a heading names.
    pub fn find_phases(&self, name: &str) -> Vec<PhaseId> {
        let (doc_name, alias_or_line) = name.rsplit_once(['#', ':']).unwrap_or(("", name));
        let mut found: Vec<PhaseId> = if name.contains(':') {
            let is_there = |phase: &PhaseId| self.phases[*phase].line.to_string() == alias_or_line;
            self.phases.indices().filter(is_there).collect()
        } else {
            self.with_alias(alias_or_line).to_vec()
        };
        found.retain(|&phase| self.answers_to(self.phases[phase].doc, doc_name));
        found
    }

    pub fn with_alias(&self, alias: &str) -> &[PhaseId] {
        let by_alias = self.by_alias.get_or_init(|| {
            let mut by_alias: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for phase in self.phases.indices() {
                let alias = self.heading(phase).alias.to_uppercase();
                by_alias.entry(alias).or_default().push(phase);
            }
            by_alias
        });
        by_alias
            .get(&alias.to_uppercase())
            .map_or(&[], Vec::as_slice)
    }

    /// The documents that answer to `name`.
    fn documents_called(&self, name: &str) -> Vec<DocId> {
        if name.is_empty() {
            return self.documents.indices().collect();
        }
        let by_ending = self.by_ending.get_or_init(|| {
            let mut by_ending: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (doc, document) in self.documents.iter_enumerated() {
                for path in [document.path.as_str(), &document.scope] {
                    let shorter = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
                    for ending in shorter.chain([path]) {
                        by_ending.entry(ending.to_owned()).or_default().push(doc);
                    }
                }
            }
            by_ending
        });
        let mut found = by_ending.get(plain_name(name)).cloned().unwrap_or_default();
        found.dedup();
        found
    }

    /// Whether `name` is a document's path, the end of that, or its dialect's folder. Every
    /// document answers to the empty name.
    fn answers_to(&self, doc: DocId, name: &str) -> bool {
        if name.is_empty() {
            return true;
        }
        let document = &self.documents[doc];
        let name = plain_name(name);
        paths::ends_with(&document.path, name) || paths::ends_with(&document.scope, name)
    }
}

fn plain_name(document: &str) -> &str {
    document.trim_start_matches("./").trim_end_matches('/')
}
