//! Findings for a person: errors first, as many as fit, then the counts and what to do next.

use std::collections::{BTreeMap, BTreeSet};

use super::screen::{self, MOST_LINES};
use super::style::{self, BAD, DIM, GOOD, WARN, paint};
use super::{finished, snippet};
use crate::config::{Rule, Severity};
use crate::model::Model;
use crate::model::standing::{Tally, in_scope};
use crate::ops::check::PassedOver;
use crate::report::nonzero;
use crate::rules::{Finding, MISSING_HISTORY};
use crate::text::file_names::one_line;
use crate::text::words::{count, list, shorten};

/// How many findings of a rule are shown when there are many in all.
const FIRST_FEW: usize = 3;
const MANY: usize = 12;
/// Where not all fit, how many are shown in full, and how many rules are counted one by one.
const MOST_IN_FULL: usize = 3;
const MOST_RULES: usize = 15;

pub fn text(
    model: &Model,
    findings: &[Finding],
    passed_over: &PassedOver,
    shows_all: bool,
) -> String {
    let folded = one_for_each_line(model, findings);
    let groups = by_rule(&folded);
    let messages: Vec<Vec<Vec<&Finding>>> = groups.values().map(|it| by_cause(it)).collect();
    let summary = summary(model, findings, passed_over);
    let counts = if findings.len() > MANY {
        counts_by_rule(findings, shows_all)
    } else {
        String::new()
    };
    let ending = counts + &summary;
    if shows_all || messages.iter().flatten().count() <= MANY {
        let in_full = |alike: &Vec<&Finding>| render_as_one(alike, shows_all) + "\n\n";
        let whole = messages.iter().flatten().map(in_full).collect::<String>() + &ending;
        if shows_all || screen::fits(&whole) {
            return whole;
        }
    }
    let room = MOST_LINES.saturating_sub(ending.lines().count());
    first_few(&messages, room) + &ending
}

/// The first messages of each rule within `room` lines: a few in full, and then a line for each.
fn first_few(by_rule: &[Vec<Vec<&Finding>>], room: usize) -> String {
    let total: usize = by_rule.iter().map(Vec::len).sum();
    let mut ranked = Vec::new();
    for messages in by_rule {
        let most = if total > MANY { FIRST_FEW } else { total };
        ranked.extend(messages.iter().take(most).enumerate());
    }
    // Each rule of a level has its turn before any has a second.
    ranked.sort_by_key(|(rank, alike)| (alike[0].severity, *rank));
    // Two lines say what is left.
    let room = room.saturating_sub(2);
    let mut out = String::new();
    let mut shown = 0;
    for (_, alike) in ranked.iter().take(MOST_IN_FULL) {
        let text = render_as_one(alike, false) + "\n\n";
        let kept_for_the_rest = (ranked.len() - shown - 1).min(MANY);
        if out.lines().count() + text.lines().count() + kept_for_the_rest > room {
            break;
        }
        out += &text;
        shown += 1;
    }
    for (_, alike) in ranked[shown..].iter().take(room - out.lines().count()) {
        out += &on_one_line(alike[0]);
        shown += 1;
    }
    let rest = match total - shown {
        0 => "`roadmap check --all` shows each in full".to_owned(),
        more => format!("… and {more} more; `roadmap check --all` shows each in full"),
    };
    out + &paint(DIM, rest) + "\n\n"
}

fn level(severity: Severity) -> String {
    let colour = if severity == Severity::Error {
        BAD
    } else {
        WARN
    };
    paint(colour, severity.name())
}

fn on_one_line(finding: &Finding) -> String {
    format!(
        "{}[{}]: {}:{}: {}\n",
        level(finding.severity),
        finding.rule.name(),
        one_line(&finding.path),
        finding.position.line,
        shorten(&one_line(&finding.message), 120)
    )
}

fn counts_by_rule(findings: &[Finding], shows_all: bool) -> String {
    let groups = by_rule(findings);
    let most = if shows_all { usize::MAX } else { MOST_RULES };
    let mut rows = Vec::new();
    for (&(severity, rule), group) in groups.iter().take(most) {
        let number = format!("{:>5}", group.len());
        rows.push(vec![number, level(severity), rule.name().to_owned()]);
    }
    style::table(&rows) + &screen::more_line(groups.len(), most) + "\n"
}

/// The findings, with the further warnings of one line of code as notes on its worst finding.
fn one_for_each_line(model: &Model, findings: &[Finding]) -> Vec<Finding> {
    let mut worst_first: Vec<&Finding> = findings.iter().collect();
    worst_first.sort_by_key(|finding| finding.severity);
    let mut kept: Vec<Finding> = Vec::new();
    let mut places = BTreeMap::new();
    for finding in worst_first {
        let is_in_code = model.document_at(&finding.path).is_none();
        if is_in_code && finding.cause.is_none() && finding.fix.is_empty() {
            let line = (&finding.path, finding.position.line);
            let place = *places.entry(line).or_insert(kept.len());
            if let Some(first) = kept.get_mut(place)
                && finding.severity == Severity::Warning
            {
                let note = format!("also [{}]: {}", finding.rule.name(), finding.message);
                first.notes.push(note);
                continue;
            }
        }
        kept.push(finding.clone());
    }
    kept
}

/// The findings in their order, with those of one cause together at the place of the first.
fn by_cause<'f>(findings: &[&'f Finding]) -> Vec<Vec<&'f Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut places = BTreeMap::new();
    for &finding in findings {
        let place = match &finding.cause {
            Some(cause) => *places.entry(cause).or_insert(groups.len()),
            None => groups.len(),
        };
        match groups.get_mut(place) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

fn render_as_one(alike: &[&Finding], shows_all: bool) -> String {
    let (first, others) = (alike[0], &alike[1..]);
    let Some(cause) = first.cause.as_ref().filter(|_| !others.is_empty()) else {
        return snippet::render(first);
    };
    let places = others
        .iter()
        .map(|it| format!("{}:{}", it.path, it.position.line));
    let most = if shows_all { usize::MAX } else { MANY };
    snippet::render(&Finding {
        message: format!("{cause}, and is cited {} times", alike.len()),
        notes: vec![format!("also at {}", list(places, most))],
        ..first.clone()
    })
}

/// What was passed over, what was checked, and the one thing to do next.
pub fn summary(model: &Model, findings: &[Finding], passed_over: &PassedOver) -> String {
    let mut out = finished::in_brief(model);
    let mut left_out = Vec::new();
    for (number, whence) in [
        (passed_over.baselined, "in the baseline"),
        (passed_over.preexisting, "from before this branch"),
    ] {
        if number > 0 {
            left_out.push(format!("{} {whence}", count(number, "finding")));
        }
    }
    if !left_out.is_empty() {
        out += &paint(DIM, format!("Passed over {}.", left_out.join(", ")));
        out.push('\n');
    }
    let asks_for_criteria = model.request.named.is_empty() && !model.request.is_about_input();
    if asks_for_criteria && model.criteria().next().is_none() {
        let notes = super::near_misses::notes(model);
        out += &format!("No criterion was found, so only citations were checked.{notes}\n");
    }
    out += &format!(
        "Checked {}: {}.\n",
        checked(model),
        outcome(findings, passed_over)
    );
    if let Some(advice) = advice(model, findings, passed_over) {
        out += &screen::next_line(&advice);
    }
    out
}

/// The findings of each rule, errors first.
pub fn by_rule(findings: &[Finding]) -> BTreeMap<(Severity, Rule), Vec<&Finding>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for finding in findings {
        groups
            .entry((finding.severity, finding.rule))
            .or_default()
            .push(finding);
    }
    groups
}

fn checked(model: &Model) -> String {
    let criteria = in_scope(model);
    let references = model.live_references();
    let symbols = model.live_symbols();
    let mut files = BTreeSet::new();
    files.extend(symbols.iter().map(|(document, _)| document.path()));
    files.extend(criteria.iter().map(|criterion| criterion.document().path()));
    files.extend(
        references
            .iter()
            .map(|reference| reference.file.path.as_str()),
    );
    format!(
        "{} and {} in {}",
        count(Tally::of(criteria).total, "criterion"),
        count(references.len() + symbols.len(), "citation"),
        count(files.len(), "file")
    )
}

fn count_fixable(findings: &[Finding]) -> usize {
    findings.iter().filter(|it| !it.fix.is_empty()).count()
}

pub fn count_errors(findings: &[Finding]) -> usize {
    let severities = findings.iter().map(|it| it.severity);
    severities.filter(|&it| it == Severity::Error).count()
}

fn outcome(findings: &[Finding], passed_over: &PassedOver) -> String {
    if findings.is_empty() {
        return match passed_over.baselined + passed_over.preexisting {
            0 => paint(GOOD, "no findings"),
            _ => paint(GOOD, "nothing new"),
        };
    }
    let errors = count_errors(findings);
    let warnings = findings.len() - errors;
    let mut parts = Vec::new();
    if errors > 0 {
        parts.push(paint(BAD, count(errors, "error")));
    }
    if warnings > 0 {
        parts.push(paint(WARN, count(warnings, "warning")));
    }
    parts.extend(nonzero([(count_fixable(findings), "fixable")]));
    parts.join(", ")
}

/// `None` if there is no finding.
fn advice(model: &Model, findings: &[Finding], passed_over: &PassedOver) -> Option<String> {
    let worst = findings.iter().min_by_key(|finding| finding.severity)?;
    let fixable = count_fixable(findings);
    let explain = format!(
        "`roadmap explain {}` says why it matters and what to do.",
        worst.rule.name()
    );
    let is_unlinked = |it: &Finding| matches!(it.rule, Rule::UnprovenDone | Rule::UnlinkedDocument);
    let is_input = model.request.is_about_input();
    let advice = if is_input && fixable > 0 {
        let citations = count(fixable, "citation");
        format!("`roadmap fix -`, with the same text and date, repairs {citations}.")
    } else if is_input {
        explain
    } else if fixable > 0 {
        format!("`roadmap fix` repairs {}.", count(fixable, "citation"))
    } else if findings
        .iter()
        .any(|finding| finding.rule == Rule::UncheckedRef && finding.subject == MISSING_HISTORY)
    {
        "give it the whole history, or a lock that pins every citation.".to_owned()
    } else if is_unlinked(worst) || (findings.len() > MANY && findings.iter().any(is_unlinked)) {
        "`roadmap suggest` finds the tests that are not linked yet.".to_owned()
    } else if findings.len() > MANY && passed_over.baselined == 0 {
        "`roadmap check --write-baseline` accepts these for now, so that only new ones fail."
            .to_owned()
    } else {
        explain
    };
    Some(advice)
}
