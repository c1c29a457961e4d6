//! Task lists that tick off the criteria of a spec, for the dialects that have them.

use super::dialect::Claims;
use super::{Claim, Document, Kind, Task};

/// The spec in a task list's own folder that takes its claims from other documents.
pub fn spec_beside(documents: &[Document], list: usize) -> Option<usize> {
    documents.iter().position(|document| {
        let Kind::Dialect(id) = document.kind else {
            return false;
        };
        matches!(id.get().claims, Claims::Settled(_)) && document.scope == documents[list].scope
    })
}

/// Gives each criterion of `spec` that tasks cite its claim, and puts it in the last phase that
/// cites it. A task list with no spec is only prose.
pub fn apply(documents: &mut [Document], list: usize, spec: Option<usize>) {
    let tasks = std::mem::take(&mut documents[list].tasks);
    let Some(Ok([list, spec])) = spec.map(|spec| documents.get_disjoint_mut([list, spec])) else {
        documents[list].demote_to(Kind::Prose);
        return;
    };
    for criterion in &mut spec.criteria {
        let Some(id) = &criterion.id else { continue };
        let citing: Vec<&Task> = tasks.iter().filter(|task| task.ids.contains(id)).collect();
        if citing.is_empty() || criterion.claim == Claim::Dropped {
            continue;
        }
        // A criterion's own empty box keeps it open, whatever the tasks say.
        let is_done = criterion.claim != Claim::Open && citing.iter().all(|task| task.is_done);
        criterion.claim = if is_done { Claim::Done } else { Claim::Open };
        if let Some(phase) = citing.iter().filter_map(|task| task.phase).max() {
            list.phases[phase].requirements.push(id.clone());
        }
    }
    list.phases.retain(|phase| !phase.requirements.is_empty());
    list.scope = spec.scope.clone();
}
