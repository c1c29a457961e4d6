//! `diff` and `impact` for a person, and as data.

use std::collections::BTreeMap;

use serde::Serialize;

use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use super::view;
use crate::model::Model;
use crate::review::diff::{Change, Kind, Side, Words};
use crate::review::impact::Impact;
use crate::text::words::{count, shorten};

#[derive(Serialize)]
pub struct Diff<'d> {
    pub revision: &'d str,
    pub changes: Vec<Change>,
}

/// In git's notation, with long unchanged runs cut to their ends.
fn word_diff(words: &[Words]) -> String {
    let run = |run: &Words| match (run.side, &run.text.split(' ').collect::<Vec<_>>()[..]) {
        (Side::Old, _) => paint(BAD, format!("[-{}-]", run.text)),
        (Side::New, _) => paint(GOOD, format!("{{+{}+}}", run.text)),
        (Side::Both, all) if all.len() > 16 => format!(
            "{} … {}",
            all[..6].join(" "),
            all[all.len() - 6..].join(" ")
        ),
        (Side::Both, _) => run.text.clone(),
    };
    words.iter().map(run).collect::<Vec<_>>().join(" ")
}

impl Diff<'_> {
    pub fn text(&self) -> String {
        let row = |change: &Change| {
            let colour = match change.change {
                Kind::Added | Kind::Ticked => GOOD,
                Kind::Reworded | Kind::Unticked => WARN,
                Kind::Removed | Kind::Dropped => BAD,
            };
            let words = if change.words.is_empty() {
                shorten(&change.text, 80)
            } else {
                word_diff(&change.words)
            };
            vec![
                paint(colour, change.change.name()),
                change
                    .id
                    .clone()
                    .unwrap_or_else(|| format!("line {}", change.line)),
                words,
            ]
        };
        let docs = self.changes.chunk_by(|a, b| a.doc == b.doc);
        let out: String = docs
            .map(|changes| {
                format!(
                    "{}\n{}\n",
                    paint(BOLD, &changes[0].doc),
                    style::table(&changes.iter().map(row).collect::<Vec<_>>())
                )
            })
            .collect();
        let mut kinds: BTreeMap<Kind, usize> = BTreeMap::new();
        self.changes
            .iter()
            .for_each(|change| *kinds.entry(change.change).or_default() += 1);
        let tally = kinds
            .iter()
            .map(|(kind, number)| format!("{number} {}", kind.name()))
            .collect::<Vec<_>>()
            .join(", ");
        out + &format!(
            "Since {}: {}.\n",
            self.revision,
            if tally.is_empty() {
                "no criterion changed"
            } else {
                &tally
            }
        )
    }
}

#[derive(Serialize)]
pub struct Affected<'m> {
    pub files: &'m [String],
    pub criteria: Vec<view::Criterion<'m>>,
    pub commands: Vec<String>,
    pub phases: Vec<view::Phase<'m>>,
}

impl<'m> Affected<'m> {
    pub fn new(model: &'m Model, files: &'m [String], impact: Impact) -> Self {
        let criteria = impact
            .criteria
            .iter()
            .map(|&index| view::Criterion::new(model, index))
            .collect();
        Self {
            files,
            criteria,
            commands: impact.commands,
            phases: impact
                .phases
                .iter()
                .map(|&index| view::Phase::new(model, index))
                .collect(),
        }
    }

    pub fn text(&self) -> String {
        if self.criteria.is_empty() {
            return format!(
                "No criterion is linked to {}.\n",
                if self.files.len() == 1 {
                    self.files[0].clone()
                } else {
                    format!("the {}", count(self.files.len(), "changed file"))
                }
            );
        }
        let criterion = |each: &view::Criterion| {
            vec![
                each.id.unwrap_or_default().to_owned(),
                paint(DIM, format!("{}:{}", each.doc, each.line)),
                shorten(each.text, 70),
            ]
        };
        let phase = |each: &view::Phase| {
            vec![
                each.id.to_owned(),
                paint(DIM, each.doc),
                style::state(each.state),
                shorten(each.title, 60),
            ]
        };
        let sections = [
            (
                "Criteria to prove again",
                self.criteria.iter().map(criterion).collect::<Vec<_>>(),
            ),
            (
                "Commands",
                self.commands
                    .iter()
                    .map(|command| vec![command.clone()])
                    .collect(),
            ),
            (
                "Their phases, and those downstream",
                self.phases.iter().map(phase).collect(),
            ),
        ];
        sections
            .iter()
            .filter(|(_, rows)| !rows.is_empty())
            .map(|(title, rows)| format!("{}\n{}", paint(BOLD, title), style::table(rows)))
            .collect::<Vec<_>>()
            .join("\n")
    }
}
