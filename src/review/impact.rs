//! The criteria that some files bear on, the commands that prove them again, and the phases downstream.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use crate::config::Role;
use crate::model::{Criterion, Model, Node, Via};
use crate::proof::command_for;
use crate::repo::{Commit, Snapshot, paths};
use crate::spec::Claim;
use crate::text::Text;

pub struct Impact {
    pub criteria: Vec<usize>,
    pub commands: Vec<String>,
    pub phases: Vec<usize>,
}

/// The files that differ from `commit`, uncommitted edits included.
pub fn changed_since(snapshot: &Snapshot, commit: &Commit) -> Result<Vec<String>> {
    let old = Snapshot::at(&snapshot.repo, commit)?;
    let all: BTreeSet<&String> = snapshot.files.all().iter().chain(old.files.all()).collect();
    let differs = |path: &&String| {
        snapshot.files.contains(path) != old.files.contains(path)
            || snapshot.differs_from(commit, path)
    };
    Ok(all.into_par_iter().filter(differs).cloned().collect())
}

/// The criteria that the changed files mentioned in `base`. A deleted test links nothing any more.
fn formerly_mentioned(model: &Model, changed: &[String], base: &Commit) -> Vec<usize> {
    let old_text = |path: &String| {
        model
            .snapshot
            .history()
            .and_then(|history| history.text(history.file(base, path).ok()??).ok())
    };
    let mentions = |text: Text| {
        model
            .grammar
            .mentions(text.as_str(), 0..text.as_str().len())
            .found
    };
    let sources = changed.iter().filter(|path| {
        model.config.scope.role(path) == Role::Source && **path != model.config.path
    });
    let ids = sources.filter_map(old_text).flat_map(mentions);
    ids.filter_map(|mention| {
        if let [index] = model.with_id(&mention.id) {
            Some(*index)
        } else {
            None
        }
    })
    .collect()
}

/// `changed` holds files and folders, which need not exist any more. `base` is what they changed from.
pub fn assess(model: &Model, changed: &[String], base: Option<&Commit>) -> Impact {
    let is_changed = |path: &str| {
        changed
            .iter()
            .any(|changed| paths::is_within(path, changed))
    };
    let files = changed
        .iter()
        .flat_map(|path| model.snapshot.files.under(path).iter().chain([path]))
        .map(|path| Node::File(path.clone()));
    let linked = model
        .graph
        .downstream(files)
        .into_iter()
        .filter_map(|node| {
            if let Node::Criterion(index) = node {
                Some(*index)
            } else {
                None
            }
        });
    // A deleted file links nothing now, but the documents still name it.
    let names_a_changed_file = |criterion: &Criterion| {
        let written = model.written(criterion);
        let own_file = model
            .citing
            .iter()
            .filter(|file| file.doc == Some(criterion.doc));
        let cited = own_file
            .flat_map(|file| file.references())
            .filter(|reference| written.span.contains(&reference.citation.span.start))
            .filter_map(|reference| reference.tracked.source.as_ref());
        let words = criterion
            .evidence
            .commands
            .iter()
            .flat_map(|offered| offered.command.text.split([' ', ':']))
            .chain(written.offer.pins.iter().map(|pin| pin.path.as_str()));
        cited
            .map(|source| source.place.path.as_str())
            .chain(words.filter(|word| crate::spec::citation::has_known_extension(word)))
            .any(is_changed)
    };
    let named =
        (0..model.criteria.len()).filter(|&index| names_a_changed_file(&model.criteria[index]));
    let counts = |index: &usize| {
        model.counts(model.criteria[*index].doc) && model.criteria[*index].claim != Claim::Dropped
    };
    let criteria: BTreeSet<usize> = linked
        .chain(named)
        .chain(
            base.into_iter()
                .flat_map(|base| formerly_mentioned(model, changed, base)),
        )
        .filter(counts)
        .collect();
    let downstream = model
        .graph
        .downstream(criteria.iter().map(|&index| Node::Criterion(index)));
    let phases: BTreeSet<usize> = downstream
        .into_iter()
        .filter_map(|node| {
            if let Node::Phase(index) = node {
                Some(*index)
            } else {
                None
            }
        })
        .collect();
    let mut seen = BTreeSet::new();
    let commands = criteria
        .iter()
        .flat_map(|&index| commands_of(model, &model.criteria[index]))
        .filter(|command| seen.insert(command.clone()))
        .collect();
    Impact {
        criteria: criteria.into_iter().collect(),
        commands,
        phases: phases.into_iter().collect(),
    }
}

/// A criterion's own commands, then the usual ones for the tests that those do not select.
pub fn commands_of(model: &Model, criterion: &Criterion) -> Vec<String> {
    let offered = criterion
        .evidence
        .commands
        .iter()
        .filter(|offered| !offered.command.invocations.is_empty())
        .map(|offered| offered.command.text.clone());
    let unselected = criterion
        .evidence
        .tests
        .iter()
        .filter(|linked| !linked.via.contains(&Via::Command) && linked.weakness().is_none());
    offered
        .chain(
            unselected.filter_map(|linked| command_for(&model.suite, &linked.path, &linked.test)),
        )
        .collect()
}
