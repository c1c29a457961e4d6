//! What a document is can depend on its neighbours: whose plan it is, and whose tasks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Document, Fault, Form, Kind, Plan, ids};

pub fn settle(documents: &mut [Document]) {
    silence_companions(documents);
    for index in 0..documents.len() {
        settle_plan(documents, index);
    }
    drop_echoes(documents);
    apply_tasks(documents);
}

fn declare_nothing(document: &mut Document, kind: Kind) {
    (
        document.criteria,
        document.phases,
        document.gates,
        document.arrows,
    ) = Default::default();
    document.kind = kind;
}

/// The research notes and checklists in a dialect's folder restate its criteria, and declare none.
fn silence_companions(documents: &mut [Document]) {
    let owns_folder = |document: &&Document| {
        matches!(document.kind, Kind::SpecKit | Kind::Gsd)
            || (document.kind == Kind::Kiro && document.path.contains(".kiro/"))
    };
    let folders: FxHashSet<String> = documents
        .iter()
        .filter(owns_folder)
        .map(|document| document.scope.clone())
        .filter(|folder| folder.contains('/') || folder == ".planning")
        .collect();
    for document in documents
        .iter_mut()
        .filter(|document| matches!(document.kind, Kind::Roadmap | Kind::Checklist | Kind::Prose))
    {
        if document
            .path
            .match_indices('/')
            .any(|(at, _)| folders.contains(&document.path[..at]))
        {
            declare_nothing(document, Kind::Prose);
            document.plan = None;
        }
    }
}

fn settle_plan(documents: &mut [Document], index: usize) {
    let Some(mut plan) = documents[index].plan.take() else {
        return;
    };
    plan.answers = find_roadmap(documents, index, &plan);
    let has_roadmap = documents
        .iter()
        .any(|document| document.kind == Kind::Roadmap);
    let document = &mut documents[index];
    let is_in_plans = document
        .path
        .to_lowercase()
        .split('/')
        .any(|folder| folder == "plans");
    if document.kind == Kind::Plan
        && plan.answers.is_none()
        && plan.items.iter().any(|item| !item.ids.is_empty())
    {
        let named = plan.roadmap.as_ref().and_then(|name| {
            document
                .text
                .as_str()
                .find(name)
                .map(|at| at..at + name.len())
        });
        let help = "name it in the front matter, as `roadmap: specs/v2.md`";
        document.faults.push(Fault::new(
            named.unwrap_or(0..0),
            "the roadmap of this plan was not found, so its proofs are not used",
            help,
        ));
    }
    if document.kind == Kind::Plan || plan.answers.is_some() {
        declare_nothing(document, Kind::Plan);
        document.plan = Some(plan);
    } else if has_roadmap && is_in_plans && document.kind == Kind::Checklist {
        declare_nothing(document, Kind::Prose);
    }
}

fn find_roadmap(documents: &[Document], own: usize, plan: &Plan) -> Option<usize> {
    let all = || {
        documents
            .iter()
            .enumerate()
            .filter(move |(index, document)| {
                *index != own && (!document.phases.is_empty() || !document.criteria.is_empty())
            })
    };
    let mut candidates: Vec<(usize, &Document)> = match plan
        .roadmap
        .as_deref()
        .map(|name| name.trim_start_matches("./").trim_start_matches("../"))
    {
        Some(name) if all().any(|(_, document)| document.path == name) => {
            return all()
                .find(|(_, document)| document.path == name)
                .map(|(index, _)| index);
        }
        Some(name) => all()
            .filter(|(_, document)| is_named(&document.path, name))
            .collect(),
        None => all()
            .filter(|(_, document)| document.kind == Kind::Roadmap)
            .collect(),
    };
    let is_certain = plan.roadmap.is_some() && candidates.len() == 1;
    if !is_certain {
        let has_phase = |document: &Document, name: &str| {
            document
                .phases
                .iter()
                .any(|phase| phase.alias.eq_ignore_ascii_case(name) || phase.number == name)
        };
        let answered: FxHashSet<&str> = plan
            .items
            .iter()
            .flat_map(|item| &item.ids)
            .map(|mention| mention.id.as_str())
            .collect();
        candidates.retain(|(_, document)| match &plan.phase {
            Some(name) => has_phase(document, name),
            None => document.criteria.iter().any(|criterion| {
                criterion
                    .id
                    .as_deref()
                    .is_some_and(|id| answered.contains(id))
            }),
        });
    }
    if candidates.len() > 1 {
        candidates.retain(|(_, document)| !document.is_closed);
    }
    if let [(index, _)] = candidates[..] {
        Some(index)
    } else {
        None
    }
}

/// Whether `name` is the end of `path`, or the version that ends its file name.
fn is_named(path: &str, name: &str) -> bool {
    let (path, name) = (path.to_lowercase(), name.to_lowercase());
    let stem = path
        .rsplit_once('.')
        .map_or(path.as_str(), |(stem, _)| stem);
    let before = path
        .strip_suffix(&name)
        .filter(|rest| rest.is_empty() || rest.ends_with('/'))
        .or_else(|| stem.strip_suffix(&name));
    before.is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', '-', '_']))
}

/// A review's table or a note's bullet that repeats another document's ID does not declare it again.
fn drop_echoes(documents: &mut [Document]) {
    let mut firmest: FxHashMap<String, Form> = FxHashMap::default();
    for criterion in documents.iter().flat_map(|document| &document.criteria) {
        if let Some(id) = &criterion.id {
            firmest
                .entry(id.clone())
                .and_modify(|form| *form = criterion.form.min(*form))
                .or_insert(criterion.form);
        }
    }
    for document in documents {
        document.criteria.retain(|criterion| {
            let Some(id) = &criterion.id else { return true };
            // `AC-1` is reused from spec to spec; `AC-SYNC-1` hardly is.
            let may_be_its_own = ids::alias_of(id).is_none() && criterion.form != Form::IndexRow;
            criterion.form <= Form::Dialect || may_be_its_own || firmest[id] == criterion.form
        });
        if document.kind == Kind::Checklist && document.criteria.is_empty() {
            document.kind = if document.evidence.is_empty() {
                Kind::Prose
            } else {
                Kind::EvidenceTable
            };
        }
    }
}

/// A criterion is done once tasks cite it and all of those are ticked. It belongs to the last phase that does.
fn apply_tasks(documents: &mut [Document]) {
    let specs: Vec<usize> = (0..documents.len())
        .filter(|&index| matches!(documents[index].kind, Kind::SpecKit | Kind::Kiro))
        .collect();
    let kiro_specs: Vec<usize> = specs
        .iter()
        .copied()
        .filter(|&index| documents[index].kind == Kind::Kiro)
        .collect();
    for list in 0..documents.len() {
        if documents[list].kind != Kind::Tasks {
            continue;
        }
        let tasks = std::mem::take(&mut documents[list].tasks);
        let beside = specs
            .iter()
            .copied()
            .find(|&spec| documents[spec].scope == documents[list].scope);
        let cites_numbers = tasks
            .iter()
            .flat_map(|task| &task.ids)
            .any(|id| !id.contains('-'));
        let Some(spec) = beside.or(kiro_specs
            .first()
            .copied()
            .filter(|_| kiro_specs.len() == 1 && cites_numbers))
        else {
            declare_nothing(&mut documents[list], Kind::Prose);
            continue;
        };
        let mut placed = Vec::new();
        for criterion in documents[spec]
            .criteria
            .iter_mut()
            .filter(|criterion| criterion.claim != Claim::Dropped)
        {
            let Some(id) = &criterion.id else { continue };
            let citing = || tasks.iter().filter(|task| task.ids.contains(id));
            if citing().next().is_some() {
                criterion.claim =
                    if criterion.claim != Claim::Open && citing().all(|task| task.is_done) {
                        Claim::Done
                    } else {
                        Claim::Open
                    };
                placed.extend(
                    citing()
                        .filter_map(|task| task.phase)
                        .max()
                        .map(|phase| (phase, id.clone())),
                );
            }
        }
        let scope = documents[spec].scope.clone();
        let list = &mut documents[list];
        placed
            .into_iter()
            .for_each(|(phase, id)| list.phases[phase].requirements.push(id));
        list.phases.retain(|phase| !phase.requirements.is_empty());
        list.scope = scope;
    }
}
