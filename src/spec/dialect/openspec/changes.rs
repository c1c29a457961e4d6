//! Makes one phase of the files in each change's folder, and checks what the changes modify.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::Place;
use crate::repo::paths;
use crate::spec::dialect::SideFile;
use crate::spec::record::Boxes;
use crate::spec::{Claim, Dependency, Document, DocumentKind, Fault, Form, Phase, Target, front};
use crate::text::words::is_one_of;
use crate::text::{line_end, lines_in, pattern};

/// The documents of one change, as indices.
#[derive(Default)]
struct Files {
    name: String,
    is_archived: bool,
    proposal: Option<usize>,
    tasks: Option<usize>,
    all: Vec<usize>,
}

/// A change's `.openspec.yaml`, or the front matter of its proposal.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    #[serde(alias = "dependsOn", alias = "depends-on")]
    depends_on: Option<Vec<String>>,
}

pub fn resolve(documents: &mut [Document], side_files: &[&SideFile]) {
    let changes = group_by_change(documents);
    let names: FxHashSet<&str> = changes.values().map(|it| it.name.as_str()).collect();
    let mut settings = FxHashMap::default();
    for file in side_files {
        settings.insert(paths::folder(&file.path), *file);
    }
    drop_boxes_that_cite_requirements(documents);
    for (folder, files) in &changes {
        let tasks = files.tasks.map(|list| documents[list].signs.boxes);
        let tasks = tasks.unwrap_or_default();
        let status = status(tasks, files);
        let head = files.proposal.or(files.tasks).unwrap_or(files.all[0]);
        let mut phase = phase(&documents[head], files, status);
        phase.tasks = tasks;
        if !files.is_archived {
            let settings = settings.get(folder.as_str()).copied();
            phase.dependencies = listed_dependencies(&mut documents[head], settings);
            let in_prose = dependencies_in_prose(documents[head].text.as_str(), files, &names);
            phase.dependencies.extend(in_prose);
        }
        documents[head].phases.push(phase);
        let head_path = documents[head].path.clone();
        for &index in &files.all {
            let document = &mut documents[index];
            document.scope = paths::folder(folder).to_owned();
            document.part_of = Some(head_path.clone());
            if status != Claim::Done {
                reopen_requirements(document);
            }
            if document.phases.is_empty() && document.criteria.is_empty() {
                document.kind = if files.tasks == Some(index) {
                    DocumentKind::Tasks
                } else {
                    document.kind_without_criteria()
                };
            }
        }
    }
}

fn is_ours(document: &Document) -> bool {
    document.kind.name() == super::DIALECT.name
}

/// Keyed by the change's folder.
fn group_by_change(documents: &[Document]) -> BTreeMap<String, Files> {
    let mut changes: BTreeMap<String, Files> = BTreeMap::new();
    for (index, document) in documents.iter().enumerate() {
        if is_ours(document)
            && let Some(place) = Place::of(&document.path)
            && let Some(change) = place.change
        {
            let files = changes.entry(change.folder.to_owned()).or_default();
            files.name = change.name.to_owned();
            files.is_archived = change.is_archived;
            files.all.push(index);
            match place.file {
                "proposal.md" => files.proposal = Some(index),
                "tasks.md" => files.tasks = Some(index),
                _ => {}
            }
        }
    }
    changes
}

/// A task such as `- [x] AC-1 Write the job` carries out a requirement, and declares none.
fn drop_boxes_that_cite_requirements(documents: &mut [Document]) {
    let mut declared = FxHashSet::default();
    for criterion in documents.iter().flat_map(|document| &document.criteria) {
        if !criterion.anchors.is_empty() {
            declared.extend(criterion.id.clone());
        }
    }
    for document in documents.iter_mut().filter(|document| is_ours(document)) {
        document.criteria.retain(|criterion| {
            let id = criterion.id.as_ref();
            criterion.form == Form::Dialect || id.is_none_or(|id| !declared.contains(id))
        });
    }
}

fn status(boxes: Boxes, files: &Files) -> Claim {
    if files.is_archived || boxes.are_all_ticked() {
        Claim::Done
    } else if boxes.ticked > 0 {
        Claim::Started
    } else {
        Claim::Open
    }
}

fn reopen_requirements(document: &mut Document) {
    for criterion in &mut document.criteria {
        if criterion.form == Form::Dialect && criterion.claim == Claim::Done {
            criterion.claim = Claim::Open;
        }
    }
}

fn phase(head: &Document, files: &Files, status: Claim) -> Phase {
    let label = pattern!(r"(?i)^(change proposal|change|proposal|tasks|why)(: *|$)");
    Phase {
        alias: files.name.clone(),
        title: label.replace(&head.title, "").into_owned(),
        heading: 0..line_end(head.text.as_str(), 0),
        status: Some(status),
        waits_for_unknown: true,
        ..Phase::default()
    }
}

/// Those under `dependsOn`. One from `.openspec.yaml` is placed at the top of the proposal.
fn listed_dependencies(head: &mut Document, settings: Option<&SideFile>) -> Vec<Dependency> {
    let source = head.text.as_str();
    let front_matter = source[..front::body_start(source)].trim_end();
    let mut sources = vec![(
        "the front matter",
        front_matter.strip_suffix("---").unwrap_or_default(),
    )];
    if let Some(file) = settings {
        sources.push((&file.path, file.text.as_str()));
    }
    let top = 0..line_end(source, 0);
    let mut dependencies = Vec::new();
    for (name, yaml) in sources {
        let mut entries = yaml.lines().filter_map(|line| line.split_once(':'));
        if !entries.any(|(key, _)| is_one_of(key, "dependsOn depends_on depends-on")) {
            continue;
        }
        match serde_yaml::from_str::<Settings>(yaml) {
            Ok(settings) => {
                for change in settings.depends_on.unwrap_or_default() {
                    let at = front_matter.find(&change);
                    let span = at.map_or(top.clone(), |at| at..at + change.len());
                    dependencies.push(Dependency::new(Target::Alias(change), span));
                }
            }
            Err(error) => head.faults.push(Fault::new(
                top.clone(),
                format!("the dependencies in {name} cannot be read: {error}"),
                "list the names of changes, as `dependsOn: [add-loans]`",
            )),
        }
    }
    dependencies
}

/// The changes that are named after "Depends on:", or that lead an item under such a heading.
/// Libraries and services are listed there too, so any other name is no mistake.
fn dependencies_in_prose(source: &str, files: &Files, names: &FxHashSet<&str>) -> Vec<Dependency> {
    let label = pattern!(
        r"(?i)^[-*+#>\s]*(depends on|blocked by|dependencies|prerequisites?|requires)([*:]+|\s|$)"
    );
    let end_of_list = pattern!(r"(?i)[.;] | [-—–] |\b(none|no|not|nothing|blocks|unblocks)\b|$");
    let mut dependencies = Vec::new();
    let mut is_under_label = false;
    for (start, line) in lines_in(source, front::body_start(source)..source.len()) {
        let listed = if let Some(found) = label.find(line) {
            let rest = &line[found.end()..];
            is_under_label |= !rest.contains(char::is_alphanumeric);
            found.end()..found.end() + end_of_list.find(rest).map_or(0, |end| end.start())
        } else if let Some(lead) = pattern!(r"^[-*+] [*`\[]*[\w-]+").find(line) {
            if !is_under_label {
                continue;
            }
            lead.range()
        } else {
            is_under_label &= line.trim().is_empty() || line.starts_with(' ');
            continue;
        };
        for word in pattern!(r"\w+(-\w+)+").find_iter(&line[listed.clone()]) {
            if word.as_str() != files.name && names.contains(word.as_str()) {
                let at = start + listed.start + word.start();
                let target = Target::Alias(word.as_str().to_owned());
                dependencies.push(Dependency::new(target, at..at + word.len()));
            }
        }
    }
    dependencies
}

/// OpenSpec matches by title, and will not archive a change that modifies a title that no spec has.
pub fn find_unknown_modified(documents: &mut [Document]) {
    let mut known = FxHashSet::default();
    let mut modified = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        if super::live_root(&document.path).is_none() {
            continue;
        }
        let source = document.text.as_str();
        let lines = lines_in(source, 0..source.len());
        let groups: Vec<_> = lines.filter(|(_, line)| line.starts_with("## ")).collect();
        for criterion in &document.criteria {
            let above = groups.partition_point(|&(start, _)| start < criterion.span.start);
            let anchor = criterion.anchors.first().cloned();
            match groups[..above].last() {
                Some((_, group)) if group.contains("MODIFIED") => {
                    modified.push((index, anchor, criterion.lead.clone()))
                }
                _ => known.extend(anchor),
            }
        }
        if let Some(place) = Place::of(&document.path) {
            for renamed in pattern!(r"\bTO\W*:(.*)").captures_iter(source) {
                known.extend(super::anchors_of(&place, &renamed[1]));
            }
        }
    }
    for (index, anchor, title) in modified {
        let document = &mut documents[index];
        let is_in_change = Place::of(&document.path).is_some_and(|it| it.change.is_some());
        if is_in_change && anchor.is_some_and(|anchor| !known.contains(&anchor)) {
            document.faults.push(Fault::new(
                title,
                "this modifies a requirement that its spec does not have",
                "give it the title that it has in the spec, or list it under `## ADDED Requirements`",
            ));
        }
    }
}
