//! What happened to the criteria between two revisions.

use serde::Serialize;

use crate::model::{pairing, wording, wording_without_links};
use crate::spec::citation::mask_pathless_numbers;
use crate::spec::{Claim, Criterion, Document};
use crate::text::words::natural_order;
use crate::track::hunks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Reworded,
    Ticked,
    Unticked,
    Dropped,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Reworded => "reworded",
            Self::Ticked => "ticked",
            Self::Unticked => "unticked",
            Self::Dropped => "dropped",
        }
    }
}

#[derive(Serialize)]
pub struct Change {
    pub doc: String,
    pub id: Option<String>,
    pub change: ChangeKind,
    /// In the old revision, for one that was removed.
    pub line: u32,
    pub text: String,
    /// The word diff of a rewording.
    pub words: Vec<Words>,
}

#[derive(Serialize)]
pub struct Words {
    pub side: Side,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Both,
    Old,
    New,
}

pub fn compare(old: &[Document], new: &[Document]) -> Vec<Change> {
    let mut before: Vec<_> = criteria_of(old).map(Some).collect();
    let mut changes = Vec::new();
    for ((document, is), partner) in criteria_of(new).zip(pairing::partners(old, new)) {
        let Some((_, was)) = partner.and_then(|partner| before[partner].take()) else {
            changes.push(change(document, is, ChangeKind::Added));
            continue;
        };
        if is.claim != Claim::Dropped && is_reworded(was, is) {
            changes.push(Change {
                words: word_diff(&was.text, &is.text),
                ..change(document, is, ChangeKind::Reworded)
            });
        }
        changes.extend(change_of_claim(was.claim, is.claim).map(|kind| change(document, is, kind)));
    }
    for (document, was) in before.into_iter().flatten() {
        changes.push(change(document, was, ChangeKind::Removed));
    }
    changes.sort_by(|a, b| natural_order(&a.doc, &b.doc).then(a.line.cmp(&b.line)));
    changes
}

/// Linking a test rewords nothing, but a reviewer should see a link that was changed or removed.
pub fn is_reworded(was: &Criterion, is: &Criterion) -> bool {
    if wording(&mask_pathless_numbers(&was.text)) == wording(&mask_pathless_numbers(&is.text)) {
        return false;
    }
    let keeps_its_links = was.offer.symbol_refs.iter().all(|old| {
        let mut symbol_refs = is.offer.symbol_refs.iter();
        symbol_refs.any(|new| new.path == old.path && new.symbol == old.symbol)
    });
    let only_gains_links =
        keeps_its_links && is.offer.symbol_refs.len() > was.offer.symbol_refs.len();
    !only_gains_links || wording_without_links(&was.text) != wording_without_links(&is.text)
}

fn criteria_of(documents: &[Document]) -> impl Iterator<Item = (&Document, &Criterion)> {
    documents
        .iter()
        .flat_map(|document| document.criteria.iter().map(move |it| (document, it)))
}

fn change(document: &Document, criterion: &Criterion, change: ChangeKind) -> Change {
    Change {
        doc: document.path.clone(),
        id: criterion.id.clone(),
        change,
        line: document.text.line_of(criterion.span.start),
        text: criterion.text.clone(),
        words: Vec::new(),
    }
}

fn change_of_claim(was: Claim, is: Claim) -> Option<ChangeKind> {
    match (was, is) {
        _ if was == is => None,
        (_, Claim::Dropped) => Some(ChangeKind::Dropped),
        (_, Claim::Done) => Some(ChangeKind::Ticked),
        (Claim::Done, _) => Some(ChangeKind::Unticked),
        (Claim::Dropped, _) => Some(ChangeKind::Added),
        _ => None,
    }
}

fn word_diff(old: &str, new: &str) -> Vec<Words> {
    let old: Vec<&str> = old.split_whitespace().collect();
    let new: Vec<&str> = new.split_whitespace().collect();
    let mut runs = Vec::new();
    let mut push = |side, words: &[&str]| {
        if !words.is_empty() {
            let text = words.join(" ");
            runs.push(Words { side, text });
        }
    };
    let mut same_from = 0;
    for (removed, added) in hunks(&old, &new) {
        push(Side::Both, &old[same_from..removed.start]);
        same_from = removed.end;
        push(Side::Old, &old[removed]);
        push(Side::New, &new[added]);
    }
    push(Side::Both, &old[same_from..]);
    runs
}
