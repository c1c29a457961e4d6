//! The documents that tell of finished work, and what goes unchecked in them.

use std::collections::BTreeSet;

use super::style::{self, BOLD, paint};
use crate::model::{Model, Proof, Roadmap};
use crate::repo::paths;
use crate::text::words::{count, for_shell};

const MOST_SHOWN: usize = 5;

/// A sentence for the line references that were not checked, and one for the criteria.
pub fn in_brief(model: &Model) -> String {
    let references = with_unchecked_references(model);
    let criteria = with_uncounted_criteria(model);
    let mut out = sentence(model, "Line references were not checked", &references)
        + &sentence(model, "Criteria were not counted", &criteria);
    let all: Vec<&&str> = references.union(&criteria).collect();
    match all[..] {
        [] => {}
        [path] => {
            out += &format!(
                "  To check it anyway: `roadmap check {}`.\n",
                for_shell(path)
            )
        }
        _ => out += "  `roadmap status --all` says why for each. To check one, name it.\n",
    }
    out
}

/// How many there are, for a summary that is about something else.
pub fn in_a_line(model: &Model) -> String {
    let references = with_unchecked_references(model);
    let number = references.union(&with_uncounted_criteria(model)).count();
    if number == 0 {
        return String::new();
    }
    let documents = count(number, "finished document");
    format!("`--all` says what is not checked in {documents}, and why.\n")
}

/// Every one of them, with the reason.
pub fn in_full(model: &Model) -> String {
    let references = with_unchecked_references(model);
    let criteria = with_uncounted_criteria(model);
    table(model, "whose line references are not checked", &references)
        + &table(model, "whose criteria are not counted", &criteria)
}

fn with_unchecked_references(model: &Model) -> BTreeSet<&str> {
    let mut paths: BTreeSet<&str> = model.citing_records().map(|it| it.path()).collect();
    paths.retain(|path| !model.request.names(path));
    for file in model.citing_files() {
        if !model.checks_citations(file) && file.citations.iter().any(|it| !it.is_doubtful()) {
            paths.insert(&file.path);
        }
    }
    paths
}

fn with_uncounted_criteria(model: &Model) -> BTreeSet<&str> {
    let documents = model.criteria().map(|criterion| criterion.document());
    let closed = documents.filter(|it| !it.counts() && it.is_asked_about());
    closed.map(|document| document.path()).collect()
}

fn reason(model: &Model, path: &str) -> String {
    let reason = model
        .document_at(path)
        .and_then(|it| it.lifecycle().reason());
    reason.map_or_else(
        || "its path marks it as finished".to_owned(),
        ToString::to_string,
    )
}

fn sentence(model: &Model, what: &str, paths: &BTreeSet<&str>) -> String {
    let Some(first) = paths.first() else {
        return String::new();
    };
    let documents = count(paths.len(), "finished document");
    let lead = if paths.len() == 1 { ":" } else { ", such as" };
    format!(
        "{what} in {documents}{lead} {first} ({}).\n",
        reason(model, first)
    )
}

fn table(model: &Model, which: &str, paths: &BTreeSet<&str>) -> String {
    if paths.is_empty() {
        return String::new();
    }
    let row = |&path: &&str| vec![path.to_owned(), reason(model, path)];
    let rows: Vec<_> = paths.iter().map(row).collect();
    let heading = paint(BOLD, format!("Finished documents, {which}"));
    format!("{heading}\n{}\n", style::table(&rows))
}

/// For when all criteria are in closed roadmaps: a line for each of the latest, and how to audit
/// the last.
pub fn shipped(model: &Model) -> Option<String> {
    let roadmaps = model.shipped();
    let last = roadmaps.last()?;
    let is_all_ticked = roadmaps
        .iter()
        .map(Roadmap::tally)
        .all(|it| it.done == it.total);
    let mut out = if is_all_ticked {
        "Every criterion has shipped, and is in a finished document.\n".to_owned()
    } else {
        "Every criterion is in a finished document.\n".to_owned()
    };
    let earlier = roadmaps.len().saturating_sub(MOST_SHOWN);
    if earlier > 0 {
        out += &format!("  … {} before these\n", count(earlier, "roadmap"));
    }
    for roadmap in &roadmaps[earlier..] {
        let tally = roadmap.tally();
        let tested = roadmap
            .criteria
            .iter()
            .filter(|it| it.proof() >= Proof::Linked);
        out += &format!(
            "  {}: {} of {} ticked, {} with a test\n",
            name(roadmap),
            tally.done,
            tally.total,
            tested.count()
        );
    }
    let path = last.criteria.first()?.document().path();
    Some(format!(
        "{out}To audit one, name it: `roadmap audit {}`.\n",
        for_shell(path)
    ))
}

/// The `v1.0` of `v1.0-REQUIREMENTS.md`, or else its path.
fn name<'m>(roadmap: &Roadmap<'m>) -> &'m str {
    let is_version = |word: &&str| {
        let number = word.strip_prefix('v');
        number.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut words = paths::stem(roadmap.name()).split(['-', '_']);
    words.find(is_version).unwrap_or(roadmap.name())
}
