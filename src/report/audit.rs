//! The audit as data, and as text.

use serde::Serialize;

use super::style::{self, BAD, BOLD, DIM, GOOD, paint};
use super::view::Criterion;
use crate::config::Waiver;
use crate::model::Model;
use crate::review::audit::{Standing, Tally, next_step, standing};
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
    pub waived: Vec<Criterion<'m>>,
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
    pub criterion: Criterion<'m>,
    pub next: String,
}

pub fn describe_waiver(waiver: &Waiver) -> String {
    let details = waiver
        .issue
        .iter()
        .chain(&waiver.evidence)
        .cloned()
        .chain(waiver.until.map(|until| format!("until {until}")));
    format!(
        "{} ({})",
        waiver.reason.trim(),
        details.collect::<Vec<_>>().join(", ")
    )
}

impl<'m> Audit<'m> {
    pub fn new(model: &'m Model, scope: &[usize], min: f64) -> Self {
        let summary = Tally::of(model, scope);
        let mut groups: std::collections::BTreeMap<(usize, usize), Vec<usize>> = Default::default();
        scope.iter().for_each(|&index| {
            groups
                .entry((
                    model.criteria[index].doc,
                    model.criteria[index].phase.unwrap_or(usize::MAX),
                ))
                .or_default()
                .push(index)
        });
        let coverage = |((doc, phase), criteria): ((usize, usize), Vec<usize>)| {
            let tally = Tally::of(model, &criteria);
            Coverage {
                doc: model.path(doc),
                id: model.phases.get(phase).map(|phase| phase.alias.as_str()),
                met: tally.met,
                total: tally.total,
                percent: tally.percent(),
            }
        };
        let unmet = scope.iter().filter_map(|&index| {
            Some(Unmet {
                next: next_step(model, &model.criteria[index])?,
                criterion: Criterion::new(model, index),
            })
        });
        let waived = scope
            .iter()
            .filter(|&&index| standing(model, &model.criteria[index]) == Standing::Waived);
        Self {
            passed: summary.reaches(min),
            percent: summary.percent(),
            min,
            summary,
            phases: groups
                .into_iter()
                .map(coverage)
                .filter(|coverage| coverage.total > 0)
                .collect(),
            unmet: unmet.collect(),
            waived: waived.map(|&index| Criterion::new(model, index)).collect(),
        }
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for phases in self.phases.chunk_by(|a, b| a.doc == b.doc) {
            let row = |phase: &Coverage| {
                let percent = paint(
                    if phase.met == phase.total { GOOD } else { BAD },
                    format!("{:>3}%", phase.percent.floor()),
                );
                vec![
                    phase.id.unwrap_or("(no phase)").to_owned(),
                    percent,
                    format!("{}/{}", phase.met, phase.total),
                ]
            };
            out += &format!(
                "{}\n{}",
                paint(BOLD, phases[0].doc),
                style::table(&phases.iter().map(row).collect::<Vec<_>>())
            );
        }
        let head = |criterion: &Criterion| {
            let place = paint(DIM, format!("{}:{}", criterion.doc, criterion.line));
            format!(
                "  {}{place}  {}\n",
                criterion
                    .id
                    .map(|id| paint(BOLD, id) + "  ")
                    .unwrap_or_default(),
                shorten(criterion.text, 70)
            )
        };
        out.extend((!self.unmet.is_empty()).then(|| format!("\n{}\n", paint(BOLD, "Not met"))));
        for Unmet { criterion, next } in &self.unmet {
            out += &format!(
                "{}    {}, {}: {}\n    next: {next}\n",
                head(criterion),
                criterion.claim.name().replace("none", "no checkbox"),
                style::proof(criterion.proof),
                criterion.reason
            );
        }
        out.extend((!self.waived.is_empty()).then(|| format!("\n{}\n", paint(BOLD, "Waived"))));
        out.extend(self.waived.iter().map(|criterion| {
            format!(
                "{}    {}\n",
                head(criterion),
                criterion.waiver.map(describe_waiver).unwrap_or_default()
            )
        }));
        let verdict = if self.passed {
            paint(GOOD, "Passed")
        } else {
            paint(BAD, "Failed")
        };
        let waived = if self.waived.is_empty() {
            String::new()
        } else {
            format!(", {} of them waived", self.waived.len())
        };
        out + &format!(
            "\n{verdict}: {} of {} met ({}%){waived}; the gate is {}%.\n",
            self.summary.met,
            count(self.summary.total, "criterion"),
            self.percent,
            self.min
        )
    }
}
