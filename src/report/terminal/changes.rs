//! `diff` and `impact` for a person, and as data.

use schemars::JsonSchema;
use serde::Serialize;

use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::ops::compare::diff::{Change, ChangeKind, Side, Words};
use crate::ops::compare::ratchet::{Named, Ratchet};
use crate::ops::impact::{Impact, Reach};
use crate::report::json::view;
use crate::report::{nonzero, nonzero_counts, tally};
use crate::text::words::{count, shorten};

/// An unchanged run with more words than this is cut to its ends.
const MOST_UNCHANGED_WORDS: usize = 16;
/// How many rows of each table `impact` prints.
const MOST_ROWS: usize = 50;
const WORDS_AT_EACH_END: usize = 6;

#[derive(Serialize)]
pub struct Diff<'d> {
    pub revision: &'d str,
    pub changes: Vec<Change>,
    #[serde(flatten)]
    pub ratchet: Ratchet,
}

#[derive(Serialize)]
pub struct Affected<'m> {
    pub files: &'m [String],
    pub criteria: Vec<Reached<'m>>,
    pub commands: Vec<String>,
    pub phases: Vec<view::Phase<'m>>,
}

impl Diff<'_> {
    pub fn text(&self) -> String {
        let mut out = String::new();
        for in_document in self.changes.chunk_by(|a, b| a.doc == b.doc) {
            out += &titled_table(&in_document[0].doc, in_document.iter().map(change_row));
            out.push('\n');
        }
        for (title, rows) in ratchet_tables(&self.ratchet) {
            if !rows.is_empty() {
                out += &titled_table(title, rows);
                out.push('\n');
            }
        }
        out + &format!("Since {}: {}.\n", self.revision, self.counts())
    }

    fn counts(&self) -> String {
        if self.changes.is_empty() && self.ratchet.is_empty() {
            return "no criterion changed".to_owned();
        }
        let by_kind = tally(self.changes.iter().map(|it| it.change));
        let mut counts = nonzero(by_kind.iter().map(|(kind, &number)| (number, kind.name())));
        counts.extend(nonzero_counts([
            (self.ratchet.lost_proofs.len(), "lost proof"),
            (self.ratchet.changed_proofs.len(), "changed proof"),
            (self.ratchet.new_waivers.len(), "new waiver"),
        ]));
        counts.join(", ")
    }
}

fn ratchet_tables(ratchet: &Ratchet) -> [(&'static str, Vec<Vec<String>>); 3] {
    let row = |criterion: &Named, words: &str| vec![criterion.label.clone(), shorten(words, 200)];
    let lost = ratchet.lost_proofs.iter();
    let lost = lost.map(|it| row(&it.criterion, &it.cause));
    let waived = ratchet.new_waivers.iter();
    let waived = waived.map(|it| row(&it.criterion, &it.waiver.reason));
    let mut changed = Vec::new();
    for proof in &ratchet.changed_proofs {
        let change = &proof.change;
        let place = format!("{}::{}", change.path, change.test);
        changed.push(row(&proof.criterion, &place));
        for (colour, sign, assertions) in [(BAD, '-', &change.before), (GOOD, '+', &change.after)] {
            for assertion in assertions {
                let line = format!("{sign} {}", shorten(assertion, 200));
                changed.push(vec![String::new(), paint(colour, line)]);
            }
        }
    }
    [
        ("Lost proofs", lost.collect()),
        ("Changed proofs", changed),
        ("New waivers", waived.collect()),
    ]
}

fn change_row(change: &Change) -> Vec<String> {
    let colour = match change.change {
        ChangeKind::Added | ChangeKind::Ticked => GOOD,
        ChangeKind::Reworded | ChangeKind::Unticked => WARN,
        ChangeKind::Removed | ChangeKind::Dropped => BAD,
    };
    let label = change
        .id
        .clone()
        .unwrap_or_else(|| format!("line {}", change.line));
    let words = if change.words.is_empty() {
        shorten(&change.text, 80)
    } else {
        let runs: Vec<_> = change.words.iter().map(marked_words).collect();
        runs.join(" ")
    };
    vec![paint(colour, change.change.name()), label, words]
}

/// A run of words in the notation of `git diff --word-diff`.
fn marked_words(run: &Words) -> String {
    match run.side {
        Side::Old => paint(BAD, format!("[-{}-]", run.text)),
        Side::New => paint(GOOD, format!("{{+{}+}}", run.text)),
        Side::Both => {
            let words: Vec<&str> = run.text.split(' ').collect();
            if words.len() <= MOST_UNCHANGED_WORDS {
                return run.text.clone();
            }
            let first = words[..WORDS_AT_EACH_END].join(" ");
            let last = words[words.len() - WORDS_AT_EACH_END..].join(" ");
            format!("{first} … {last}")
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Reached<'m> {
    #[serde(flatten)]
    criterion: view::Criterion<'m>,
    reach: Reach,
}

impl<'m> Affected<'m> {
    pub fn new(files: &'m [String], impact: Impact<'m>) -> Self {
        let (criteria, reaches): (Vec<_>, Vec<_>) = impact.criteria.into_iter().unzip();
        let views = view::Criterion::all(&criteria).into_iter().zip(reaches);
        Self {
            files,
            criteria: views
                .map(|(criterion, reach)| Reached { criterion, reach })
                .collect(),
            commands: impact.commands,
            phases: impact.phases.into_iter().map(view::Phase::new).collect(),
        }
    }

    pub fn text(&self) -> String {
        if self.criteria.is_empty() {
            let files = match self.files {
                [only] => only.clone(),
                files => format!("the {}", count(files.len(), "changed file")),
            };
            return format!("No criterion is linked to {files}.\n");
        }
        let mut tables = Vec::new();
        for group in self.criteria.chunk_by(|a, b| a.reach == b.reach) {
            let title = match group[0].reach {
                Reach::Bite => "Criteria whose tests caught a mutation of this code",
                Reach::Link => "Criteria to prove again",
                Reach::Source => "Criteria that name this code, or whose tests use it",
                Reach::Import => "Criteria whose tests import it",
            };
            let rows = group.iter().map(|each| criterion_row(&each.criterion));
            tables.push(titled_table(title, rows));
        }
        if !self.commands.is_empty() {
            let rows = self.commands.iter().map(|command| vec![command.clone()]);
            tables.push(titled_table("Commands", rows));
        }
        if !self.phases.is_empty() {
            let rows = self.phases.iter().map(phase_row);
            tables.push(titled_table("Their phases, and those downstream", rows));
        }
        tables.join("\n")
    }
}

fn criterion_row(criterion: &view::Criterion) -> Vec<String> {
    vec![
        criterion.id.unwrap_or_default().to_owned(),
        paint(DIM, format!("{}:{}", criterion.doc, criterion.line)),
        shorten(criterion.text, 70),
    ]
}

fn phase_row(phase: &view::Phase) -> Vec<String> {
    vec![
        phase.id.to_owned(),
        paint(DIM, phase.doc),
        style::state(phase.state),
        shorten(phase.title, 60),
    ]
}

fn titled_table(title: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows = Vec::from_iter(rows);
    let shown = &rows[..rows.len().min(MOST_ROWS)];
    let mut out = format!("{}\n{}", paint(BOLD, title), style::table(shown));
    if rows.len() > MOST_ROWS {
        out += &format!(
            "  … and {} more; `--format json` has them all\n",
            rows.len() - MOST_ROWS
        );
    }
    out
}
