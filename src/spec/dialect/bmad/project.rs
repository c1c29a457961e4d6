//! Puts a project's stories together: each once, in one scope, with its status in the sprint.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::dependencies::EPIC;
use super::{DIALECT, notation, status};
use crate::repo::paths;
use crate::spec::dialect::SideFile;
use crate::spec::record::Status;
use crate::spec::{Claim, Dependency, Document, DocumentKind, Fault, Target};
use crate::text::pattern;
use crate::text::words::is_one_of;

#[derive(Deserialize)]
struct SprintFile {
    development_status: serde_yaml::Mapping,
}

/// What a sprint's file says of one story.
struct Tracked<'a> {
    path: &'a str,
    /// As in `2.3`.
    number: String,
    /// As in `2-3-renew`.
    key: String,
    status: String,
}

pub fn is_sprint_status(path: &str) -> bool {
    let name = paths::name(path);
    let is_installed = path
        .split('/')
        .any(|folder| DIALECT.tool_folders.contains(&folder));
    matches!(name, "sprint-status.yaml" | "sprint-status.yml") && !is_installed
}

pub fn resolve(documents: &mut [Document], side_files: &[&SideFile]) {
    drop_restated_criteria(documents);
    let mut projects: BTreeMap<String, Vec<&mut Document>> = BTreeMap::new();
    for document in documents {
        if document.kind.name() == DIALECT.name {
            let project = project_of(&document.path).to_owned();
            projects.entry(project).or_default().push(document);
        }
    }
    for (project, mut documents) in projects {
        documents.sort_by_key(|document| rank(document));
        let mut sprint = Vec::new();
        for file in side_files {
            if project_of(&file.path) == project {
                match read_sprint(file) {
                    Ok(stories) => sprint.extend(stories),
                    Err(error) => documents[0].faults.push(Fault::new(
                        0..0,
                        format!("{} cannot be read: {error}", file.path),
                        "correct it; until then each story has only the status in its own file",
                    )),
                }
            }
        }
        keep_each_story_once(&mut documents);
        expand_epics(&mut documents);
        for document in documents {
            apply_sprint(document, &sprint);
            apply_statuses(document);
        }
    }
}

/// An epic's technical specification lists its stories' criteria again, under their full IDs.
fn drop_restated_criteria(documents: &mut [Document]) {
    let mut in_stories = FxHashSet::default();
    for document in documents.iter() {
        if document.kind.name() == DIALECT.name && is_story_file(document) {
            in_stories.extend(document.criteria.iter().filter_map(|it| it.id.clone()));
        }
    }
    in_stories.retain(|id| notation::is_full(id));
    for document in documents {
        if document.kind == DocumentKind::Checklist {
            document.retain_criteria(|it| it.id.as_ref().is_none_or(|id| !in_stories.contains(id)));
        }
    }
}

/// The folder above `_bmad-output` or `docs`, which tells apart the projects of one repository.
fn project_of(path: &str) -> &str {
    let output = pattern!(r"(^|/)(_bmad-output|docs|stories|\w+[-_]artifacts)/").find(path);
    &path[..output.map_or(0, |found| found.start())]
}

fn is_story_file(document: &Document) -> bool {
    match &document.phases[..] {
        [only] => document.title.ends_with(&only.title),
        _ => false,
    }
}

/// Whether a file may be only a plan or a report that repeats a story's title and criteria.
fn is_note(document: &Document) -> bool {
    let path = document.path.to_lowercase();
    let ending = path.trim_end_matches(".md").rsplit(['-', '_', '.']).next();
    let is_named_so =
        ending.is_some_and(|it| is_one_of(it, "plan summary notes report findings context"));
    let has_status = document.phases.iter().any(|it| it.status.is_some());
    is_story_file(document) && (!has_status || is_named_so)
}

fn is_archived(document: &Document) -> bool {
    document.is_closed || pattern!(r"(?i)(^|/)[_.]?archived?s?/").is_match(&document.path)
}

/// The order in which documents are asked for a story. Its own file knows best, and the
/// requirements are older than the epics that were cut out of them.
fn rank(document: &Document) -> (bool, bool, bool, bool, bool) {
    (
        !is_story_file(document),
        is_archived(document),
        document.criteria.is_empty(),
        is_note(document),
        !pattern!(r"(?i)epic-?[0-9]").is_match(&document.path),
    )
}

fn keep_each_story_once(documents: &mut [&mut Document]) {
    let mut told = FxHashSet::default();
    let mut scope = None;
    for document in documents {
        let mut is_apart = is_archived(document);
        if !is_story_file(document) || document.criteria.is_empty() || is_note(document) {
            remove_repeats(document, &mut told);
        } else if !told.insert(document.phases[0].alias.clone()) {
            // Two files with one number are two stories, as after a project's numbering restarts.
            is_apart = true;
        }
        if is_apart || document.phases.is_empty() {
            document.scope = document.path.clone();
        } else {
            let own_scope = match paths::folder(&document.path) {
                folder if is_story_file(document) && !folder.is_empty() => folder,
                _ => &document.path,
            };
            document.scope = scope.get_or_insert(own_scope.to_owned()).clone();
        }
    }
}

/// Takes out the stories that are told elsewhere, and adds the others to `told`.
fn remove_repeats(document: &mut Document, told: &mut FxHashSet<String>) {
    let mut new_places = Vec::new();
    let mut repeated_starts = Vec::new();
    for phase in std::mem::take(&mut document.phases) {
        let is_new = told.insert(phase.alias.clone());
        repeated_starts.push((phase.heading.start, !is_new));
        if is_new {
            new_places.push(Some(document.phases.len()));
            document.phases.push(phase);
        } else {
            new_places.push(None);
        }
    }
    document.criteria.retain_mut(|criterion| {
        let Some(place) = criterion.phase else {
            return true;
        };
        criterion.phase = new_places[place];
        criterion.phase.is_some()
    });
    document.faults.retain(|fault| {
        let story = repeated_starts
            .iter()
            .rfind(|(start, _)| *start <= fault.span.start);
        !story.is_some_and(|&(_, is_repeated)| is_repeated && fault.message.contains("story"))
    });
    if document.phases.is_empty() && document.criteria.is_empty() {
        document.demote_to(DocumentKind::Prose);
    }
}

/// A story that waits for another epic waits for each of that epic's stories.
fn expand_epics(documents: &mut [&mut Document]) {
    let epic_of = |story: &str| format!("{EPIC}{}", story.split('.').next().unwrap_or_default());
    let mut stories: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for phase in documents.iter().flat_map(|document| &document.phases) {
        let of_epic = stories.entry(epic_of(&phase.alias)).or_default();
        of_epic.push(phase.alias.clone());
    }
    for phase in documents
        .iter_mut()
        .flat_map(|document| &mut document.phases)
    {
        for dependency in std::mem::take(&mut phase.dependencies) {
            match &dependency.target {
                Target::Alias(epic) if *epic == epic_of(&phase.alias) => {}
                Target::Alias(epic) if stories.contains_key(epic) => {
                    for story in &stories[epic] {
                        phase.dependencies.push(Dependency {
                            target: Target::Alias(story.clone()),
                            ..dependency.clone()
                        });
                    }
                }
                _ => phase.dependencies.push(dependency),
            }
        }
    }
}

fn read_sprint(file: &SideFile) -> Result<Vec<Tracked<'_>>, serde_yaml::Error> {
    let sprint: SprintFile = serde_yaml::from_str(file.text.as_str())?;
    let mut stories = Vec::new();
    for (key, value) in &sprint.development_status {
        if let Some(key) = key.as_str()
            && let Some(number) = notation::leading_story_number(key)
            && let Some(status) = value.get("status").unwrap_or(value).as_str()
        {
            stories.push(Tracked {
                path: &file.path,
                number,
                key: key.to_owned(),
                status: status.to_owned(),
            });
        }
    }
    Ok(stories)
}

/// The sprint's file gives a status to a story that has none. Where the two disagree, the later
/// stage counts, since a story moves forward and one of the two was not brought up to date.
/// That is a guess, so a story that only one of them calls done meets no criterion.
fn apply_sprint(document: &mut Document, sprint: &[Tracked]) {
    let is_one_story = is_story_file(document);
    let source = document.text.as_str();
    let stem = paths::name(&document.path).trim_end_matches(".md");
    for (index, phase) in document.phases.iter_mut().enumerate() {
        let by_name = sprint.iter().find(|it| it.key == stem);
        let mut by_number = sprint.iter().filter(|it| it.number == phase.alias);
        let tracked = match (by_name, by_number.next(), by_number.next()) {
            (Some(tracked), _, _) | (None, Some(tracked), None) => tracked,
            _ => continue,
        };
        let in_sprint = status::claim(&tracked.status);
        let own = *phase.status.get_or_insert(in_sprint);
        if own != in_sprint {
            let is_done_in_one = own == Claim::Done || in_sprint == Claim::Done;
            let written = status::written_in(source, phase.heading.end..source.len());
            let own_words = written.clone().map_or(own.name(), |span| &source[span]);
            document.conflicts.push(Fault::new(
                written.unwrap_or(phase.heading.clone()),
                format!(
                    "story {} is `{own_words}` here, and `{}` in {}",
                    phase.alias, tracked.status, tracked.path
                ),
                if is_done_in_one {
                    "give it the same status in both; until then its criteria are not met"
                } else {
                    "give it the same status in both; until then the later stage counts"
                },
            ));
            for criterion in &mut document.criteria {
                criterion.is_disputed |= is_done_in_one && criterion.phase == Some(index);
            }
        }
        if stage(in_sprint) > stage(own) {
            phase.status = Some(in_sprint);
        }
        if is_one_story && in_sprint == Claim::Done {
            document.signs.status = Some(Status::Finished("done".to_owned()));
        }
    }
}

fn stage(status: Claim) -> u8 {
    match status {
        Claim::None | Claim::Open | Claim::Unknown => 0,
        Claim::Started => 1,
        Claim::Done => 2,
        Claim::Dropped => 3,
    }
}

/// A done story ticks its criteria, but for those with an empty box of their own.
fn apply_statuses(document: &mut Document) {
    let source = document.text.as_str();
    let empty_box = pattern!(r"^\S+ +\[ \]");
    for criterion in &mut document.criteria {
        let Some(phase) = criterion.phase else {
            continue;
        };
        let has_empty_box = empty_box.is_match(&source[criterion.span.clone()]);
        criterion.claim = match (document.phases[phase].status, criterion.claim) {
            (Some(Claim::Dropped), _) => Claim::Dropped,
            (Some(Claim::Done), Claim::None | Claim::Open) if !has_empty_box => Claim::Done,
            (Some(Claim::Unknown), Claim::None) => Claim::Unknown,
            (_, Claim::None) => Claim::Open,
            (_, claim) => claim,
        };
    }
}
