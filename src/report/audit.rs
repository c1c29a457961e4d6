//! The audit as data, and as text.

use std::collections::BTreeMap;

use serde::Serialize;

use super::style::{self, BAD, BOLD, DIM, GOOD, paint};
use super::view;
use crate::config::Waiver;
use crate::model::Criterion;
use crate::review::audit::{Standing, Tally, next_step, standing};
use crate::spec::Claim;
use crate::text::words::{count, shorten};

#[derive(Serialize)]
pub struct Audit<'m> {
    pub passed: bool,
    pub percent: f64,
    pub min: f64,
    pub summary: Tally,
    /// The criteria outside any phase make one row for each document.
    pub phases: Vec<Coverage<'m>>,
    pub unmet: Vec<Unmet<'m>>,
    pub waived: Vec<view::Criterion<'m>>,
}

#[derive(Serialize)]
pub struct Coverage<'m> {
    pub doc: &'m str,
    pub id: Option<&'m str>,
    pub met: usize,
    pub total: usize,
    pub percent: f64,
}

#[derive(Serialize)]
pub struct Unmet<'m> {
    #[serde(flatten)]
    pub criterion: view::Criterion<'m>,
    pub next: String,
}

pub(super) fn describe_waiver(waiver: &Waiver) -> String {
    let mut details: Vec<String> = waiver
        .issue
        .iter()
        .chain(&waiver.evidence)
        .cloned()
        .collect();
    if let Some(until) = waiver.until {
        details.push(format!("until {until}"));
    }
    format!("{} ({})", waiver.reason.trim(), details.join(", "))
}

impl<'m> Audit<'m> {
    pub fn new(scope: &[Criterion<'m>], min: f64) -> Self {
        let summary = Tally::of(scope.iter().copied());
        let mut unmet = Vec::new();
        let mut waived = Vec::new();
        for &criterion in scope {
            if let Some(next) = next_step(criterion) {
                unmet.push(Unmet {
                    criterion: view::Criterion::new(criterion),
                    next,
                });
            }
            if standing(criterion) == Standing::Waived {
                waived.push(view::Criterion::new(criterion));
            }
        }
        Self {
            passed: summary.reaches(min),
            percent: summary.percent(),
            min,
            summary,
            phases: coverage_by_phase(scope),
            unmet,
            waived,
        }
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for phases in self.phases.chunk_by(|a, b| a.doc == b.doc) {
            let rows: Vec<_> = phases.iter().map(coverage_row).collect();
            out += &format!("{}\n{}", paint(BOLD, phases[0].doc), style::table(&rows));
        }
        if !self.unmet.is_empty() {
            out += &format!("\n{}\n", paint(BOLD, "Not met"));
        }
        for Unmet { criterion, next } in &self.unmet {
            let claim = match criterion.claim {
                Claim::None => "no checkbox",
                claim => claim.name(),
            };
            let proof = style::proof(criterion.proof);
            out += &first_line(criterion);
            out += &format!(
                "    {claim}, {proof}: {}\n    next: {next}\n",
                criterion.reason
            );
        }
        if !self.waived.is_empty() {
            out += &format!("\n{}\n", paint(BOLD, "Waived"));
        }
        for criterion in &self.waived {
            out += &first_line(criterion);
            out += &format!(
                "    {}\n",
                criterion.waiver.map(describe_waiver).unwrap_or_default()
            );
        }
        out + &self.last_line()
    }

    fn last_line(&self) -> String {
        let verdict = if self.passed {
            paint(GOOD, "Passed")
        } else {
            paint(BAD, "Failed")
        };
        let total = count(self.summary.total, "criterion");
        let mut out = format!(
            "\n{verdict}: {} of {total} met ({}%)",
            self.summary.met, self.percent
        );
        if !self.waived.is_empty() {
            out += &format!(", {} of them waived", self.waived.len());
        }
        out + &format!("; the gate is {}%.\n", self.min)
    }
}

fn coverage_by_phase<'m>(scope: &[Criterion<'m>]) -> Vec<Coverage<'m>> {
    let mut groups: BTreeMap<_, Vec<Criterion>> = BTreeMap::new();
    for &criterion in scope {
        let phase = criterion.phase().map(|phase| phase.index);
        // Within a document, the criteria that are in no phase come last.
        let key = (criterion.document().index, phase.is_none(), phase);
        groups.entry(key).or_default().push(criterion);
    }
    let mut rows = Vec::new();
    for criteria in groups.into_values() {
        let first = criteria[0];
        let tally = Tally::of(criteria);
        if tally.total > 0 {
            rows.push(Coverage {
                doc: first.document().path(),
                id: first.phase().map(|phase| phase.alias()),
                met: tally.met,
                total: tally.total,
                percent: tally.percent(),
            });
        }
    }
    rows
}

fn coverage_row(phase: &Coverage) -> Vec<String> {
    let colour = if phase.met == phase.total { GOOD } else { BAD };
    vec![
        phase.id.unwrap_or("(no phase)").to_owned(),
        paint(colour, format!("{:>3}%", phase.percent.floor())),
        format!("{}/{}", phase.met, phase.total),
    ]
}

fn first_line(criterion: &view::Criterion) -> String {
    let place = paint(DIM, format!("{}:{}", criterion.doc, criterion.line));
    let text = shorten(criterion.text, 70);
    match criterion.id {
        Some(id) => format!("  {}  {place}  {text}\n", paint(BOLD, id)),
        None => format!("  {place}  {text}\n"),
    }
}
