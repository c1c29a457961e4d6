//! The criteria that some files bear on, the commands that prove them again, and the phases
//! downstream.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Role;
use crate::model::{Criterion, CriterionId, Model, Node, Phase, Via};
use crate::proof::command_for;
use crate::proof::judgement::{Record, line_digest};
use crate::repo::{Commit, Snapshot, paths};
use crate::spec::Claim;
use crate::spec::citation::has_known_extension;

pub struct Impact<'m> {
    /// The most direct first.
    pub criteria: Vec<(Criterion<'m>, Reach)>,
    pub commands: Vec<String>,
    pub phases: Vec<Phase<'m>>,
}

/// How a change bears on a criterion, the most direct first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// Its tests caught a mutation of a line that changed, or of one in a file that was named.
    Bite,
    /// The file has one of its tests, or its document or a comment points there.
    Link,
    /// The file has a definition that it names, or that its tests use.
    Source,
    /// One of its tests imports the file, directly or through others.
    Import,
}

/// The files that differ from `commit`, uncommitted edits included.
pub fn changed_since(snapshot: &Snapshot, commit: &Commit) -> Result<Vec<String>> {
    let old = Snapshot::at(&snapshot.repo, commit)?;
    let all: BTreeSet<&String> = snapshot.files.all().iter().chain(old.files.all()).collect();
    let changed = all.into_par_iter().filter(|path| {
        let was_added_or_removed = snapshot.files.contains(path) != old.files.contains(path);
        was_added_or_removed || snapshot.differs_from(commit, path)
    });
    Ok(changed.cloned().collect())
}

/// `changed` holds files and folders, which need not exist any more. `base` is what they changed
/// from.
pub fn assess<'m>(model: &'m Model, changed: &[String], base: Option<&Commit>) -> Impact<'m> {
    let mut files = changed.to_vec();
    for path in changed {
        files.extend_from_slice(model.snapshot.files.under(path));
    }
    let mut affected = criteria_downstream(model, files.iter().cloned().map(Node::File));
    for criterion in model.criteria() {
        if names_any_of(criterion, changed) {
            affected.push(criterion.index);
        }
    }
    if let Some(base) = base {
        affected.extend(formerly_mentioned(model, changed, base));
    }
    let mut reaches = through_the_code(model, files, through_bites(model, changed, base));
    for index in affected {
        let reach = reaches.entry(index).or_insert(Reach::Link);
        *reach = Reach::Link.min(*reach);
    }
    let mut reached: Vec<_> = reaches
        .into_iter()
        .map(|(index, reach)| (model.criterion(index), reach))
        .collect();
    reached.retain(|&(criterion, _)| counts(criterion));
    reached.sort_by_key(|&(_, reach)| reach);

    let mut commands: Vec<_> = reached.iter().flat_map(|it| commands_of(it.0)).collect();
    let mut seen = BTreeSet::new();
    commands.retain(|command| seen.insert(command.clone()));

    let mut phases = Vec::new();
    let starts = reached.iter().map(|(it, _)| Node::Criterion(it.index));
    for node in model.graph_with_evidence().downstream(starts) {
        if let Node::Phase(index) = node {
            phases.push(model.phase(*index));
        }
    }
    phases.sort_by_key(|phase| phase.index);
    Impact {
        criteria: reached,
        commands,
        phases,
    }
}

fn counts(criterion: Criterion) -> bool {
    criterion.document().counts() && criterion.claim() != Claim::Dropped
}

/// The criteria whose code `bite` found in the changed files. The change itself makes its results
/// stale, so stale ones count too.
fn through_bites(
    model: &Model,
    changed: &[String],
    base: Option<&Commit>,
) -> BTreeMap<CriterionId, Reach> {
    let mut reaches = BTreeMap::new();
    let Some(results) = &model.results else {
        return reaches;
    };
    let mut edited_lines: BTreeMap<&str, Option<EditedLines>> = BTreeMap::new();
    for criterion in model.criteria() {
        let key = criterion.result_key();
        let mut records: Vec<&Record> = results.verdicts(&key).collect();
        records.extend(results.stale_verdicts(&key));
        let mut sources = records.iter().flat_map(|it| it.judgement.executed_lines());
        if sources.any(|it| is_among(&it.path, changed)) {
            reaches.insert(criterion.index, Reach::Source);
        }
        for (path, digest) in records.iter().flat_map(|it| &it.bitten_lines) {
            if !is_among(path, changed) {
                continue;
            }
            let edited = edited_lines
                .entry(path)
                .or_insert_with(|| EditedLines::new(&model.snapshot, base?, path));
            if edited.as_ref().is_none_or(|it| it.has(digest)) {
                reaches.insert(criterion.index, Reach::Bite);
                break;
            }
            reaches.insert(criterion.index, Reach::Source);
        }
    }
    reaches
}

/// For the digest of each line, how often a file had it in a commit, and how often it has it now.
struct EditedLines(BTreeMap<String, [usize; 2]>);

impl EditedLines {
    /// `None` if either version is missing, so that every line is new or gone.
    fn new(snapshot: &Snapshot, base: &Commit, path: &str) -> Option<Self> {
        let history = snapshot.history()?;
        let old = history.text_in(base, path)?;
        let mut counts: BTreeMap<String, [usize; 2]> = BTreeMap::new();
        let new = snapshot.text(path).ok()?;
        for (side, text) in [old.as_str(), new.as_str()].iter().enumerate() {
            for line in text.lines() {
                counts.entry(line_digest(line)).or_default()[side] += 1;
            }
        }
        Some(Self(counts))
    }

    fn has(&self, digest: &str) -> bool {
        self.0.get(digest).is_none_or(|[then, now]| then != now)
    }
}

/// Adds the criteria whose source is in the changed files, or whose tests import them.
fn through_the_code(
    model: &Model,
    files: Vec<String>,
    mut reaches: BTreeMap<CriterionId, Reach>,
) -> BTreeMap<CriterionId, Reach> {
    let importers = model.importers(&files);
    let files: BTreeSet<String> = files.into_iter().collect();
    let criteria: Vec<Criterion> = model.criteria().filter(|&each| counts(each)).collect();
    for (criterion, sources) in criteria.iter().zip(model.sources_of(&criteria)) {
        let tests = &criterion.evidence().tests;
        // A helper of tests is no source, but a change to one that names the criterion bears on it.
        let written = criterion.evidence().sources.iter().map(|link| &link.path);
        let mut paths = sources.iter().map(|source| &source.path).chain(written);
        if paths.any(|path| files.contains(path)) {
            reaches.entry(criterion.index).or_insert(Reach::Source);
        } else if tests.iter().any(|linked| importers.contains(&linked.path)) {
            reaches.entry(criterion.index).or_insert(Reach::Import);
        }
    }
    // So are the criteria that rest on those.
    for index in criteria_downstream(model, reaches.keys().copied().map(Node::Criterion)) {
        reaches.entry(index).or_insert(Reach::Import);
    }
    reaches
}

fn criteria_downstream(model: &Model, starts: impl Iterator<Item = Node>) -> Vec<CriterionId> {
    let mut criteria = Vec::new();
    for node in model.graph_with_evidence().downstream(starts) {
        if let Node::Criterion(index) = node {
            criteria.push(*index);
        }
    }
    criteria
}

/// A criterion's own commands, then the usual ones for the tests that those do not select.
fn commands_of(criterion: Criterion) -> Vec<String> {
    let evidence = criterion.evidence();
    let suite = &criterion.model.code.suite;
    let mut commands = Vec::new();
    for offered in &evidence.commands {
        if !offered.command.invocations.is_empty() {
            commands.push(offered.command.text.clone());
        }
    }
    for linked in evidence.sound_tests() {
        if !linked.via.contains(&Via::Command)
            && let Some(command) = command_for(suite, &linked.path, &linked.test)
        {
            commands.push(command);
        }
    }
    commands
}

/// A deleted file links nothing now, but citations, commands and pins still name it.
fn names_any_of(criterion: Criterion, changed: &[String]) -> bool {
    let mut named: Vec<&str> = Vec::new();
    for offered in &criterion.evidence().commands {
        named.extend(offered.command.text.split([' ', ':']));
    }
    for symbol_ref in &criterion.written().offer.symbol_refs {
        named.push(&symbol_ref.path);
    }
    named.retain(|word| has_known_extension(word));
    for reference in criterion.references() {
        if let Some(source) = &reference.tracked.source {
            named.push(&source.place.path);
        }
    }
    named.iter().any(|path| is_among(path, changed))
}

fn is_among(path: &str, changed: &[String]) -> bool {
    changed.iter().any(|it| paths::is_within(path, it))
}

/// The criteria that the changed files mentioned in `base`. A deleted test links nothing any more.
fn formerly_mentioned(model: &Model, changed: &[String], base: &Commit) -> Vec<CriterionId> {
    let Some(history) = model.snapshot.history() else {
        return Vec::new();
    };
    let mut criteria = Vec::new();
    for path in changed {
        if model.config.scope.role(path) != Role::Source || *path == model.config.path {
            continue;
        }
        let Some(old) = history.text_in(base, path) else {
            continue;
        };
        let text = old.as_str();
        for mention in model.code.grammar.mentions(text, 0..text.len()).found {
            if let [only] = model.with_id(&mention.id)[..] {
                criteria.push(only.index);
            }
        }
    }
    criteria
}
