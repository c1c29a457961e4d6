//! What happened to the criteria between two revisions.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::wording;
use crate::spec::{Claim, Criterion, Document};
use crate::text::words::overlap;
use crate::track::hunks;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Removed,
    Reworded,
    Ticked,
    Unticked,
    Dropped,
}

impl Kind {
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
    pub change: Kind,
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

type Placed<'d> = (&'d Document, &'d Criterion);

fn all(documents: &[Document]) -> Vec<Placed<'_>> {
    documents
        .iter()
        .flat_map(|document| {
            document
                .criteria
                .iter()
                .map(move |criterion| (document, criterion))
        })
        .collect()
}

pub fn compare(old: &[Document], new: &[Document]) -> Vec<Change> {
    let (before, after) = (all(old), all(new));
    let partners = pair(&before, &after);
    let change = |(document, criterion): Placed, change, words| Change {
        doc: document.path.clone(),
        id: criterion.id.clone(),
        change,
        line: document.text.line_of(criterion.span.start),
        text: criterion.text.clone(),
        words,
    };
    let (mut changes, mut is_kept) = (Vec::new(), vec![false; before.len()]);
    for (&now, partner) in after.iter().zip(partners) {
        let Some(index) = partner else {
            changes.push(change(now, Kind::Added, Vec::new()));
            continue;
        };
        is_kept[index] = true;
        let (was, is) = (before[index].1, now.1);
        if is.claim != Claim::Dropped && wording(&was.text) != wording(&is.text) {
            changes.push(change(now, Kind::Reworded, word_diff(&was.text, &is.text)));
        }
        let kind = match (was.claim, is.claim) {
            (was, is) if was == is => continue,
            (_, Claim::Dropped) => Kind::Dropped,
            (_, Claim::Done) => Kind::Ticked,
            (Claim::Done, _) => Kind::Unticked,
            (Claim::Dropped, _) => Kind::Added,
            _ => continue,
        };
        changes.push(change(now, kind, Vec::new()));
    }
    changes.extend(
        before
            .iter()
            .zip(is_kept)
            .filter(|(_, is_kept)| !is_kept)
            .map(|(&gone, _)| change(gone, Kind::Removed, Vec::new())),
    );
    changes.sort_by(|a, b| {
        crate::text::words::natural_order(&a.doc, &b.doc).then(a.line.cmp(&b.line))
    });
    changes
}

/// Pairs by ID, then by the same words, then across a renamed document, and last by similar words.
fn pair(before: &[Placed], after: &[Placed]) -> Vec<Option<usize>> {
    let (mut partners, mut is_taken) = (vec![None; after.len()], vec![false; before.len()]);
    let keys: [fn(&Placed) -> Option<String>; 3] = [
        |(document, criterion)| Some(format!("{} {}", document.path, criterion.id.as_ref()?)),
        |(document, criterion)| Some(format!("{} {:?}", document.path, wording(&criterion.text))),
        |(_, criterion)| Some(format!("{:?} {:?}", criterion.id, wording(&criterion.text))),
    ];
    let may_be_one =
        |from: usize, to: usize| before[from].1.id.is_none() || before[from].1.id == after[to].1.id;
    for key in keys {
        let mut free: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        (0..before.len())
            .rev()
            .filter(|&from| !is_taken[from])
            .for_each(|from| {
                key(&before[from])
                    .into_iter()
                    .for_each(|key| free.entry(key).or_default().push(from))
            });
        for (to, partner) in partners
            .iter_mut()
            .enumerate()
            .filter(|(_, partner)| partner.is_none())
        {
            *partner = key(&after[to])
                .and_then(|key| free.get_mut(&key)?.pop_if(|from| may_be_one(*from, to)));
            partner.iter().for_each(|&from| is_taken[from] = true);
        }
    }
    let renames: BTreeMap<&str, &str> = partners
        .iter()
        .zip(after)
        .filter_map(|(from, (document, _))| {
            Some((before[(*from)?].0.path.as_str(), document.path.as_str()))
        })
        .collect();
    for to in 0..after.len() {
        let is_beside = |from: &usize| {
            [
                Some(before[*from].0.path.as_str()),
                renames.get(before[*from].0.path.as_str()).copied(),
            ]
            .contains(&Some(&after[to].0.path))
        };
        let likeness = |from: usize| {
            if before[from].1.id.is_some() {
                1.0
            } else {
                overlap(wording(&before[from].1.text), wording(&after[to].1.text))
            }
        };
        let free = (0..before.len())
            .take_while(|_| partners[to].is_none())
            .filter(|&from| !is_taken[from] && may_be_one(from, to))
            .filter(is_beside);
        if let Some((_, from)) = free
            .map(|from| (likeness(from), from))
            .filter(|(score, _)| *score >= 0.5)
            .max_by(|a, b| a.0.total_cmp(&b.0))
        {
            (partners[to], is_taken[from]) = (Some(from), true);
        }
    }
    partners
}

fn word_diff(old: &str, new: &str) -> Vec<Words> {
    let (old, new): (Vec<&str>, Vec<&str>) = (
        old.split_whitespace().collect(),
        new.split_whitespace().collect(),
    );
    let (mut runs, mut same_from) = (Vec::new(), 0);
    for (removed, added) in hunks(&old, &new) {
        runs.extend([
            (Side::Both, &old[same_from..removed.start]),
            (Side::Old, &old[removed.clone()]),
            (Side::New, &new[added]),
        ]);
        same_from = removed.end;
    }
    runs.push((Side::Both, &old[same_from..]));
    runs.into_iter()
        .filter(|(_, words)| !words.is_empty())
        .map(|(side, words)| Words {
            side,
            text: words.join(" "),
        })
        .collect()
}
