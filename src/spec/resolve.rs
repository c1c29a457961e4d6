//! What a document is can depend on its neighbours: whose plan it is, and whose tasks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::answers::is_in_plans_folder;
use super::dialect::{DialectId, SideFile};
use super::{Criterion, Document, DocumentKind, Fault, Form, Plan, ids};
use crate::repo::paths;

pub fn resolve(documents: &mut [Document], side_files: &[SideFile]) {
    resolve_projects(documents, side_files);
    demote_notes_in_owned_folders(documents);
    for index in 0..documents.len() {
        resolve_plan(documents, index);
    }
    drop_summaries(documents);
    drop_repeated_ids(documents);
    for index in 0..documents.len() {
        if let Some(dialect) = documents[index].dialect
            && let Some(resolve_claims) = dialect.get().resolve_claims
        {
            resolve_claims(documents, index);
        }
    }
    super::status::reports::resolve(documents);
}

fn resolve_projects(documents: &mut [Document], side_files: &[SideFile]) {
    for id in DialectId::all() {
        let dialect = id.get();
        let is_in_use = documents.iter().any(|each| each.dialect == Some(id));
        if is_in_use && let Some(resolve_project) = dialect.resolve_project {
            let mut own: Vec<&SideFile> = side_files.iter().collect();
            own.retain(|file| (dialect.is_side_file)(&file.path));
            resolve_project(documents, &own);
        }
    }
}

/// The research notes and checklists in a dialect's folder restate its criteria, and declare none.
fn demote_notes_in_owned_folders(documents: &mut [Document]) {
    let mut owned = FxHashSet::default();
    for document in documents.iter() {
        if let DocumentKind::Dialect(dialect) = document.kind
            && dialect
                .get()
                .owns_folder
                .is_some_and(|owns| owns(&document.scope))
        {
            owned.insert(document.scope.clone());
        }
    }
    for document in documents {
        if (matches!(document.kind, DocumentKind::Roadmap | DocumentKind::Prose)
            || document.kind.is_informal())
            && is_under_any(&document.path, &owned)
        {
            tracing::debug!(
                "{} declares nothing: it is a note in a spec's folder",
                document.path
            );
            document.demote_to(DocumentKind::Prose);
            document.plan = None;
        }
    }
}

fn is_under_any(path: &str, folders: &FxHashSet<String>) -> bool {
    path.match_indices('/')
        .any(|(at, _)| folders.contains(&path[..at]))
}

/// Finds the roadmap that a document answers. One that only might be a plan is one if it has that.
fn resolve_plan(documents: &mut [Document], index: usize) {
    let Some(mut plan) = documents[index].plan.take() else {
        return;
    };
    plan.answers = find_roadmap(documents, index, &plan);
    let has_roadmap = documents.iter().any(|other| other.has_full_phases);
    let document = &mut documents[index];
    if has_roadmap && let Some(fault) = plan.unread_phase.take() {
        document.faults.push(fault);
    }
    if document.kind == DocumentKind::Plan || plan.answers.is_some() {
        if plan.answers.is_none() && plan.items.iter().any(|item| !item.ids.is_empty()) {
            let fault = roadmap_not_found(document.text.as_str(), &plan);
            document.faults.push(fault);
        }
        document.demote_to(DocumentKind::Plan);
        document.plan = Some(plan);
    } else if has_roadmap && document.kind.is_informal() && is_in_plans_folder(&document.path) {
        tracing::debug!(
            "{} declares nothing: it is a plan that answers no roadmap",
            document.path
        );
        document.demote_to(DocumentKind::Prose);
    }
}

fn roadmap_not_found(source: &str, plan: &Plan) -> Fault {
    let name = plan.roadmap.as_deref().unwrap_or_default();
    Fault::new(
        source.find(name).map_or(0..0, |at| at..at + name.len()),
        "the roadmap of this plan was not found, so its proofs are not used",
        "name it in the front matter, as `roadmap: specs/v2.md`",
    )
}

/// The one document that the plan at index `own` answers.
fn find_roadmap(documents: &[Document], own: usize, plan: &Plan) -> Option<usize> {
    let mut candidates: Vec<usize> = (0..documents.len())
        .filter(|&index| index != own && declares_anything(&documents[index]))
        .collect();
    if let Some(name) = &plan.roadmap {
        let name = name.trim_start_matches("./").trim_start_matches("../");
        if let Some(&exact) = candidates.iter().find(|&&at| documents[at].path == name) {
            return Some(exact);
        }
        candidates.retain(|&index| is_named(&documents[index].path, name));
        if let [only] = candidates[..] {
            return Some(only);
        }
    } else {
        candidates.retain(|&index| documents[index].kind == DocumentKind::Roadmap);
    }
    if let Some(phase) = &plan.phase {
        candidates.retain(|&index| has_phase(&documents[index], phase));
    } else {
        let mentions = plan.items.iter().flat_map(|item| &item.ids);
        let answered = mentions.map(|mention| mention.id.as_str()).collect();
        candidates.retain(|&index| declares_any_of(&documents[index], &answered));
    }
    if candidates.len() > 1 {
        candidates.retain(|&index| !documents[index].is_closed);
    }
    if candidates.len() > 1 {
        candidates.retain(|&index| is_made_for_plans(&documents[index]));
    }
    match candidates[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Whether it has what a plan answers: full phases, or criteria that it declares by ID.
fn is_made_for_plans(document: &Document) -> bool {
    let declares_an_id = |it: &Criterion| it.is_id_written && !it.reads_as_a_summary();
    match document.kind {
        DocumentKind::Roadmap => document.has_full_phases,
        _ => document.criteria.iter().any(declares_an_id),
    }
}

fn declares_anything(document: &Document) -> bool {
    !document.phases.is_empty() || !document.criteria.is_empty()
}

fn has_phase(document: &Document, name: &str) -> bool {
    let mut phases = document.phases.iter();
    phases.any(|phase| phase.alias.eq_ignore_ascii_case(name) || phase.number == name)
}

fn declares_any_of(document: &Document, ids: &FxHashSet<&str>) -> bool {
    document
        .criteria
        .iter()
        .filter_map(|criterion| criterion.id.as_deref())
        .any(|id| ids.contains(id))
}

/// Whether `name` is the end of `path`, or the version that ends its file name.
fn is_named(path: &str, name: &str) -> bool {
    let path = path.to_lowercase();
    let name = name.to_lowercase();
    if paths::ends_with(&path, &name) {
        return true;
    }
    let stem = path.rsplit_once('.').map_or(&*path, |(stem, _)| stem);
    stem.strip_suffix(&name)
        .is_some_and(|before| before.is_empty() || before.ends_with(['/', '-', '_']))
}

/// A summary's `- ✅ AC-SYNC-1` only repeats another document's criterion.
fn drop_summaries(documents: &mut [Document]) {
    let is_listed = |document: &Document| document.kind.is_plain_list();
    let mut sure = FxHashSet::default();
    for document in documents.iter() {
        for criterion in &document.criteria {
            let is_index = criterion.form == Form::IndexRow;
            if !is_index && (!criterion.reads_as_a_summary() || !is_listed(document)) {
                sure.extend(criterion.id.clone());
            }
        }
    }
    for document in documents.iter_mut().filter(|each| is_listed(each)) {
        document.criteria.retain(|criterion| {
            let Some(id) = &criterion.id else { return true };
            !criterion.reads_as_a_summary() || ids::alias_of(id).is_none() || !sure.contains(id)
        });
    }
}

/// A review's table or a note's bullet that repeats another document's ID does not declare it.
fn drop_repeated_ids(documents: &mut [Document]) {
    let mut best_forms: FxHashMap<String, Form> = FxHashMap::default();
    for criterion in documents.iter().flat_map(|document| &document.criteria) {
        if let Some(id) = &criterion.id {
            let best = best_forms.entry(id.clone()).or_insert(criterion.form);
            *best = criterion.form.min(*best);
        }
    }
    for document in documents {
        document.retain_criteria(|criterion| !is_repeat(criterion, &best_forms));
    }
}

fn is_repeat(criterion: &Criterion, best_forms: &FxHashMap<String, Form>) -> bool {
    let Some(id) = &criterion.id else {
        return false;
    };
    // Many specs have an `AC-1` of their own, but hardly two have an `AC-SYNC-1`.
    let may_be_its_own = ids::alias_of(id).is_none() && criterion.form != Form::IndexRow;
    criterion.form > Form::Dialect && !may_be_its_own && best_forms[id] != criterion.form
}
