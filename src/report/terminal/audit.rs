//! The audit as text.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::screen::{self, MOST_LINES, more_line};
use super::style::{self, BAD, BOLD, GOOD, paint};
use super::{finished, near_misses, suggestions};
use crate::config::Waiver;
use crate::model::standing::NextStep;
use crate::model::{Model, Proof};
use crate::ops::audit::{self, Coverage};
use crate::proof::ResultsDate;
use crate::report::json::view;
use crate::report::mark::Marks;
use crate::text::words::{count, for_shell};

pub type Audit<'m> = audit::Audit<'m, view::Criterion<'m>>;
type Unmet<'m> = audit::Unmet<'m, view::Criterion<'m>>;

/// Where not all fits, the most that are listed of each group, and the most groups.
const FIRST_FEW: usize = 8;
const MOST_GROUPS: usize = 12;
const WORDS_WIDTH: usize = 70;

pub fn describe_waiver(waiver: &Waiver) -> String {
    let links = waiver.issue.iter().chain(&waiver.evidence).cloned();
    let until = waiver.until.map(|until| format!("until {until}"));
    let details: Vec<String> = links.chain(until).collect();
    format!("{} ({})", waiver.reason.trim(), details.join(", "))
}

/// Audits one phase, or all that counts. Fails if there is nothing to audit.
pub fn audit<'m>(model: &'m Model, phase: Option<&str>, min: f64) -> Result<Audit<'m>> {
    let audit = Audit::new(model, phase, min, view::Criterion::all)?;
    if audit.summary.total == 0 {
        if let Some(shipped) = finished::shipped(model) {
            let omitted = screen::omissions(&audit.omissions, false);
            bail!(
                "there is no criterion to audit\n{omitted}{}",
                shipped.trim_end()
            );
        }
        bail!(
            "there is no criterion to audit{}\n{}\
             help: dropped criteria never count, and a finished roadmap counts only if you name it; \
             `roadmap status` shows what was read",
            near_misses::notes(model),
            screen::omissions(&audit.omissions, false)
        );
    }
    Ok(audit)
}

fn in_words(proof: Proof) -> &'static str {
    match proof {
        Proof::Failing => "Failing",
        Proof::Broken => "Names a proof that is not there",
        Proof::Weak => "Its test proves nothing",
        Proof::None => "No test",
        Proof::Stated => "Gives a proof that is no test",
        Proof::Linked => "Has a test",
        Proof::Passing | Proof::Bitten => "Passed",
    }
}

impl Unmet<'_> {
    /// The heading over all that need the same thing, and what is left to say of this one.
    fn heading_and_detail(&self) -> (String, Option<&str>) {
        let (heading, detail) = match (self.remedy, self.step) {
            (Some(remedy), _) => (remedy.heading(), None),
            (_, NextStep::Tick) => (
                "Has a test, and is not ticked: tick it, if the work is finished",
                None,
            ),
            (_, NextStep::MeetBases) => (
                "Proven by other criteria: meet those first",
                Some(self.next.as_str()),
            ),
            (_, NextStep::FinishWork) => ("Still to do: finish the work, then link its test", None),
            _ => {
                let heading = format!("{}: {}", in_words(self.view.proof), self.next);
                return (heading, Some(&self.view.reason));
            }
        };
        (heading.to_owned(), detail)
    }

    fn text(&self) -> String {
        let mut out = format!("  {}\n", suggestions::heading(self.criterion, WORDS_WIDTH));
        if let (_, Some(detail)) = self.heading_and_detail() {
            out += &format!("    {detail}\n");
        }
        if let Some(candidate) = &self.suggestion {
            out += &format!("    {}\n", suggestions::describe(candidate));
        }
        out
    }
}

/// The unmet criteria that need the same thing, under their heading.
type Group<'a, 'm> = (String, Vec<&'a Unmet<'m>>);

impl<'m> Audit<'m> {
    pub fn text(&self, shows_all: bool) -> String {
        let groups = self.groups();
        let mut ending = screen::omissions(&self.omissions, shows_all);
        if !ending.is_empty() {
            ending.push('\n');
        }
        ending += &self.verdict();
        ending += &screen::next_line(&self.advice(&groups));
        let is_few = self.unmet.len() < MOST_LINES;
        screen::longest_that_fits(shows_all, is_few, FIRST_FEW, |most| {
            let mut out = unmet_by_group(&groups, most) + &self.waivers(most);
            if most == usize::MAX {
                out += &self.coverage();
            }
            out + &ending
        })
    }

    fn groups(&self) -> Vec<Group<'_, 'm>> {
        let mut groups: BTreeMap<_, Vec<&Unmet>> = BTreeMap::new();
        for unmet in &self.unmet {
            // A remedy stands for either step that finds a test.
            let step = unmet.remedy.map_or(unmet.step, |_| NextStep::FindTest);
            let (heading, _) = unmet.heading_and_detail();
            let members = groups.entry((step, unmet.remedy, heading)).or_default();
            members.push(unmet);
        }
        let groups = groups.into_iter();
        groups
            .map(|((_, _, heading), members)| (heading, members))
            .collect()
    }

    fn waivers(&self, most: usize) -> String {
        let total = self.waived_criteria.len();
        if total == 0 {
            return String::new();
        }
        let mut out = format!("{} ({total})\n", paint(BOLD, "Waived"));
        for &criterion in self.waived_criteria.iter().take(most) {
            if let Some(waiver) = criterion.waiver() {
                out += &format!("  {}\n", suggestions::heading(criterion, WORDS_WIDTH));
                out += &format!("    {}\n", describe_waiver(waiver));
            }
        }
        out + &more_line(total, most) + "\n"
    }

    fn coverage(&self) -> String {
        let mut out = String::new();
        for phases in self.phases.chunk_by(|a, b| a.doc == b.doc) {
            let rows: Vec<_> = phases.iter().map(coverage_row).collect();
            out += &format!("{}\n{}", paint(BOLD, phases[0].doc), style::table(&rows));
        }
        out + "\n"
    }

    fn verdict(&self) -> String {
        let verdict = if self.passed {
            paint(GOOD, "Passed")
        } else {
            paint(BAD, "Failed")
        };
        let total = count(self.summary.total, "criterion");
        let marks = screen::marks(&Marks::of(self.criteria.iter().copied()));
        let mut out = format!(
            "{total}: {marks}.\n{verdict}: {} of {total} met ({}%)",
            self.summary.met, self.percent
        );
        if !self.waived.is_empty() {
            out += &format!(", {} of them waived", self.waived.len());
        }
        out += &format!("; the gate is {}%.\n", self.min);
        out += if self.bitten {
            "A criterion is met only if its tests caught a mutation.\n"
        } else if self.has_results {
            "\"Met\" means ticked and its tests passed, or waived.\n"
        } else {
            "Nothing was run, so \"met\" means ticked and has a test, or waived.\n"
        };
        if !self.omissions.unread.is_empty() {
            out += "What was not understood may hide criteria, so the audit cannot pass.\n";
        }
        if let Some(ResultsDate { file, date, .. }) = &self.results_date {
            let file = style::printable(file);
            out += &format!("The results in {file} are from {date}.\n");
        }
        out
    }

    /// The command for what is listed first.
    fn advice(&self, groups: &[Group]) -> String {
        let first = groups.first().map(|(_, members)| members[0]);
        let advice = match first.filter(|_| !self.passed) {
            Some(unmet) if unmet.remedy.is_some() => {
                "`roadmap suggest` gives the step for each criterion."
            }
            Some(unmet) if unmet.step == NextStep::FinishWork => {
                "`roadmap next` gives the work that is left."
            }
            Some(unmet) => {
                let label = for_shell(&unmet.criterion.unique_label());
                return format!(
                    "`roadmap show {label}` gives the evidence for the first of these."
                );
            }
            None if !self.passed => "`roadmap check` shows what was not understood.",
            None if self.has_results => "add `--format markdown` for the statement to sign.",
            None => "`roadmap run --out r.xml && roadmap audit --results r.xml` runs the tests.",
        };
        advice.to_owned()
    }
}

fn unmet_by_group(groups: &[Group], most: usize) -> String {
    let mut out = String::new();
    let mut shown = 0;
    for (heading, members) in groups.iter().take(most.max(MOST_GROUPS)) {
        out += &format!("{} ({})\n", paint(BOLD, heading), members.len());
        for unmet in members.iter().take(most) {
            out += &unmet.text();
            shown += 1;
        }
        out.push('\n');
    }
    let more = more_line(groups.iter().map(|(_, members)| members.len()).sum(), shown);
    if !more.is_empty() {
        out += &format!("{}\n", more.trim_start());
    }
    out
}

fn coverage_row(phase: &Coverage) -> Vec<String> {
    let colour = if phase.met == phase.total { GOOD } else { BAD };
    vec![
        phase.name.as_deref().unwrap_or("In no phase").to_owned(),
        paint(colour, format!("{:>3}%", phase.percent.floor())),
        format!("{}/{} met", phase.met, phase.total),
    ]
}
