//! Task lists that tick off the criteria of a spec, for the dialects that have them.

use rustc_hash::FxHashMap;

use super::markdown::Item;
use super::{Claim, ClaimingTasks, Criterion, Document, DocumentKind, Page, Task};
use crate::text::line_end;

/// The task that an item's box and words give. It cites nothing yet.
pub fn from_item(page: &Page, item: &Item) -> Task {
    Task {
        lead: item.words_start..line_end(page.source(), item.words_start),
        is_done: item.is_ticked(),
        is_optional: false,
        ids: Vec::new(),
        phase: None,
    }
}

/// The spec in a task list's own folder that takes its claims from other documents.
pub fn spec_beside(documents: &[Document], list: usize) -> Option<usize> {
    documents.iter().position(|document| {
        let DocumentKind::Dialect(id) = document.kind else {
            return false;
        };
        id.get().resolve_claims.is_some() && document.scope == documents[list].scope
    })
}

/// Gives each criterion of `spec` that tasks cite its claim, and puts it in the last phase that
/// cites it. A task list with no spec is only prose.
pub fn apply(documents: &mut [Document], list: usize, spec: Option<usize>) {
    let Some(Ok([list, spec])) = spec.map(|spec| documents.get_disjoint_mut([list, spec])) else {
        documents[list].tasks.clear();
        documents[list].demote_to(DocumentKind::Prose);
        return;
    };
    let tasks_by_id = index_by_id(&list.tasks);
    for criterion in &mut spec.criteria {
        let Some(id) = &criterion.id else { continue };
        let Some(indices) = tasks_by_id.get(id.as_str()) else {
            continue;
        };
        if criterion.claim == Claim::Dropped {
            continue;
        }
        let citing: Vec<&Task> = indices.iter().map(|&index| &list.tasks[index]).collect();
        if let Some(phase) = citing.iter().filter_map(|task| task.phase).max() {
            list.phases[phase].requirements.push(id.clone());
        }
        take_claim(criterion, &citing);
        criterion.claimed_by = Some(ClaimingTasks {
            list: list.path.clone(),
            citing: indices.clone(),
        });
    }
    for task in &list.tasks {
        if let Some(phase) = task.phase {
            let boxes = &mut list.phases[phase].tasks;
            boxes.ticked += usize::from(task.is_done);
            boxes.open += usize::from(!task.is_done);
        }
    }
    list.phases.retain(|phase| !phase.requirements.is_empty());
    list.scope = spec.scope.clone();
}

/// Once every task is ticked, so is each criterion of `spec` that has no claim yet.
pub fn tick_uncited(documents: &mut [Document], list: usize, spec: usize) {
    let tasks = &documents[list].tasks;
    if tasks.is_empty() || tasks.iter().any(|task| !task.is_done) {
        return;
    }
    let path = documents[list].path.clone();
    for criterion in &mut documents[spec].criteria {
        if criterion.claim == Claim::None {
            criterion.claim = Claim::Done;
            criterion.claimed_by = Some(ClaimingTasks {
                list: path.clone(),
                citing: Vec::new(),
            });
        }
    }
}

fn index_by_id(tasks: &[Task]) -> FxHashMap<&str, Vec<usize>> {
    let mut by_id: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, task) in tasks.iter().enumerate() {
        for id in &task.ids {
            let citing = by_id.entry(id).or_default();
            if citing.last() != Some(&index) {
                citing.push(index);
            }
        }
    }
    by_id
}

fn take_claim(criterion: &mut Criterion, citing: &[&Task]) {
    let is_finished = citing.iter().any(|task| task.is_done)
        && citing.iter().all(|task| task.is_done || task.is_optional);
    // No task makes a status readable.
    if criterion.claim == Claim::Unknown {
        return;
    }
    // A criterion's own empty box keeps it open, whatever the tasks say.
    if !is_finished || criterion.claim == Claim::Open {
        criterion.claim = Claim::Open;
        return;
    }
    criterion.claim = Claim::Done;
}
