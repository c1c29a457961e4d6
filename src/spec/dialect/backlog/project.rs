//! What a task's state and dependencies mean, given its project's settings and its other tasks.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Place, Shelf};
use crate::repo::paths;
use crate::spec::dialect::SideFile;
use crate::spec::record::Status;
use crate::spec::{Claim, Document, Fault, Named, Target, front, ids, status};

pub fn resolve(documents: &mut [Document], side_files: &[&SideFile]) {
    let mut projects: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, document) in documents.iter().enumerate() {
        if document.kind.name() == super::DIALECT.name
            && let Some(place) = Place::of(&document.path)
            && place.shelf != Shelf::Aside
        {
            let tasks = projects.entry(place.root.to_owned()).or_default();
            tasks.push(index);
        }
    }
    for (root, tasks) in &projects {
        let settings = Settings::of(root, side_files);
        let aliases = index_tasks(documents, tasks);
        let milestones = milestone_titles(documents, root);
        for &index in tasks {
            let task = &mut documents[index];
            task.scope = root.clone();
            set_status(task, &settings);
            let phase = &mut task.phases[0];
            for dependency in &mut phase.dependencies {
                if let Target::Alias(name) = &mut dependency.target
                    && let Some(alias) = find_task(&aliases, name, &settings.prefix)
                {
                    name.clone_from(alias);
                }
            }
            if let Some(milestone) = &mut phase.milestone
                && let Some(title) = milestones.get(milestone)
            {
                milestone.clone_from(title);
            }
        }
    }
}

/// A project's `config.yml`, in lower case.
struct Settings {
    prefix: String,
    /// The columns of its board, from the first to the last.
    statuses: Vec<String>,
    default_status: Option<String>,
}

impl Settings {
    fn of(root: &str, side_files: &[&SideFile]) -> Self {
        let inside = side_files.iter().find(|it| paths::folder(&it.path) == root);
        let above = side_files.iter().find(|file| {
            file.path.contains("backlog.config.") && root.starts_with(paths::folder(&file.path))
        });
        let yaml = inside.or(above).map_or("", |file| file.text.as_str());
        let yaml = yaml.to_lowercase();
        let statuses = super::field(&yaml, "statuses").map(|field| field.values);
        let statuses = statuses.unwrap_or_default().into_iter();
        Self {
            prefix: super::field_text(&yaml, "task_prefix").unwrap_or("task".to_owned()),
            statuses: statuses.map(|status| status.name).collect(),
            default_status: super::field_text(&yaml, "default_status"),
        }
    }

    /// A status goes by its words where they are known, and otherwise by its place on the board.
    fn meaning_of(&self, written: &str) -> Option<Claim> {
        let by_words = |words: &str| status::read(words, status::BACKLOG).claim;
        if by_words(written) != Claim::Unknown {
            return Some(by_words(written));
        }
        let Some(column) = self.statuses.iter().position(|known| known == written) else {
            return Some(status::claim(written)).filter(|&it| it != Claim::Unknown);
        };
        let mut later = self.statuses[column + 1..].iter();
        if later.all(|other| by_words(other) == Claim::Dropped) {
            return Some(Claim::Done);
        }
        let default = self.default_status.as_ref();
        let first_to_do = self.statuses.iter().position(|it| Some(it) == default);
        if column <= first_to_do.unwrap_or(0) {
            return Some(Claim::Open);
        }
        Some(Claim::Started)
    }
}

fn set_status(task: &mut Document, settings: &Settings) {
    let source = task.text.as_str();
    let field = super::field(&source[..front::body_start(source)], "status");
    let written = field.and_then(|field| field.values.into_iter().next());
    let word = written.as_ref().map(|it| it.name.to_lowercase());
    let word = word.unwrap_or_default();
    let is_filed = Place::of(&task.path).is_some_and(|place| place.shelf == Shelf::Completed);
    let status = match settings.meaning_of(&word) {
        Some(Claim::Dropped) => Claim::Dropped,
        _ if is_filed || task.signs.is_done_task => Claim::Done,
        Some(status) => status,
        None => {
            if let Some(Named { name, span }) = written {
                let message =
                    format!("the status `{name}` is not known, so the task is not taken as done");
                let help =
                    "use one of the `statuses` in the project's `config.yml`, or add it there";
                task.unknown_statuses.push(Fault::new(span, message, help));
            }
            Claim::Unknown
        }
    };
    task.phases[0].status = Some(status);
    if !matches!(status, Claim::Done | Claim::Dropped) {
        return;
    }
    // A finished task is a record that counts. What a dropped one left open will never be done.
    task.is_closed = false;
    task.signs.is_done_task = true;
    let word = if is_filed { "done".to_owned() } else { word };
    task.signs.status = Some(Status::Finished(word));
    for criterion in &mut task.criteria {
        if status == Claim::Dropped && criterion.claim != Claim::Done {
            criterion.claim = Claim::Dropped;
        }
    }
}

/// `Task-007.01` and `task-7.1` are one ID.
fn plain_id(id: &str) -> String {
    ids::without_padding(&id.to_lowercase())
}

/// The alias of each task by its plain ID. Two tasks with one ID are a fault.
fn index_tasks(documents: &mut [Document], tasks: &[usize]) -> FxHashMap<String, String> {
    let mut firsts = FxHashMap::default();
    for &index in tasks {
        let phase = &documents[index].phases[0];
        let first = *firsts.entry(plain_id(&phase.alias)).or_insert(index);
        if first != index {
            let message = format!(
                "{} is also the ID of {}",
                phase.alias, documents[first].path
            );
            let help = "give one of them a new ID, so that a dependency on it has one meaning";
            let fault = Fault::new(phase.heading.clone(), message, help);
            documents[index].faults.push(fault);
        }
    }
    let with_alias = |(id, index): (String, usize)| (id, documents[index].phases[0].alias.clone());
    firsts.into_iter().map(with_alias).collect()
}

/// A bare number means the task with that number. So does `task-9` after a change of prefix.
fn find_task<'a>(
    aliases: &'a FxHashMap<String, String>,
    name: &str,
    prefix: &str,
) -> Option<&'a String> {
    let id = plain_id(name);
    let number = id.trim_start_matches("task-");
    aliases
        .get(&id)
        .or_else(|| aliases.get(&format!("{prefix}-{number}")))
        .or_else(|| aliases.get(&format!("task-{number}")))
}

/// By the ID with which a task names it, such as `m-1`.
fn milestone_titles(documents: &[Document], root: &str) -> FxHashMap<String, String> {
    let mut titles = FxHashMap::default();
    for document in documents {
        let folder = paths::folder(&document.path).strip_prefix(root);
        let source = document.text.as_str();
        if matches!(folder, Some("/milestones" | "/archive/milestones"))
            && let Some(id) = super::field_text(&source[..front::body_start(source)], "id")
            && !document.title.is_empty()
        {
            titles.insert(id, document.title.clone());
        }
    }
    titles
}
