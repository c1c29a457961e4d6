//! Statuses that are given to a criterion away from its own box: in a table's row, in a `Status:`
//! line beneath it, or in a verification report. A tick that one of them denies is not met.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::spec::markdown::Row;
use crate::spec::outline::phases::ids_of_any_prefix;
use crate::spec::page::tables;
use crate::spec::{Claim, Criterion, Document, Fault, Page, ids};
use crate::text::pattern;
use crate::text::words::{is_any, only_words};

const REMEDY: &str = "begin it with a word such as `Done`, `In progress`, `Open` or `Dropped`";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub claim: Claim,
    /// The words of the status.
    pub span: Range<usize>,
    /// Whether it is given to several criteria at once, so that no one tick may change it.
    pub is_shared: bool,
}

impl Report {
    pub fn read(source: &str, span: Range<usize>) -> Self {
        Self {
            claim: super::claim(&source[span.clone()]),
            span,
            is_shared: false,
        }
    }
}

/// What a document has found about the criteria of other documents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verification {
    /// The [`Document::scope`] that declares them. With none, only their IDs tell.
    pub scope: Option<String>,
    /// The number of a phase that it fails as a whole. Its rows may still pass single criteria.
    pub failed_phase: Option<(String, Report)>,
    pub rows: Vec<(String, Report)>,
}

/// The columns of a table that give a status.
#[derive(Default)]
pub struct Columns {
    pub status: Option<usize>,
    /// Those such as `Result`, which may hold anything, and count only where they say "not done".
    others: Vec<usize>,
}

const STATUS_COLUMNS: &str =
    "status, state, done, complete, completed, implemented, met, progress, verdict";

impl Columns {
    pub fn of(source: &str, header: &Row) -> Self {
        let other = pattern!(
            r"(?ix) ^( (test\ |qa\ )?result | verified | passe[ds] | pass/fail
                     | (current|test|qa|review|verification|implementation)\ status )$"
        );
        let mut columns = Self::default();
        for (index, cell) in header.cells.iter().enumerate() {
            let written = &source[cell.clone()];
            let name = only_words(written);
            let is_status = is_any(name, STATUS_COLUMNS)
                || (name.is_empty() && written.contains(['✓', '✔', '✅', '☑']));
            if columns.status.is_none() && is_status {
                columns.status = Some(index);
            } else if is_status || other.is_match(name) {
                columns.others.push(index);
            }
        }
        columns
    }

    /// What a row says. An empty cell says nothing.
    pub fn reports(&self, source: &str, row: &Row) -> Vec<Report> {
        let report = |&column: &usize| {
            let span = row.cells.get(column)?.clone();
            (!super::is_blank(&source[span.clone()])).then(|| Report::read(source, span))
        };
        let others = self.others.iter().filter_map(report);
        let denials = others.filter(|it| matches!(it.claim, Claim::Open | Claim::Started));
        let own = self.status.iter().filter_map(report);
        own.chain(denials).collect()
    }
}

/// The statuses in the rows that begin with IDs, each with its ID.
pub fn in_rows(page: &Page) -> Vec<(String, Report)> {
    let source = page.source();
    let mut found = Vec::new();
    for (header, rows) in tables(&page.markdown.blocks) {
        let columns = Columns::of(source, header);
        if columns.status.is_none() && columns.others.is_empty() {
            continue;
        }
        for row in rows {
            let first = &row.cells[0];
            if ids::leading_any(source, first.clone()).is_none() {
                continue;
            }
            // A row may speak of `CORE-01..05`. The IDs in a title after its own are only mentioned.
            let title = pattern!(r"[:—]| [A-Z]?[a-z]{4}").find(&source[first.clone()]);
            let listed = first.start..title.map_or(first.end, |it| first.start + it.start());
            let ids = ids_of_any_prefix(source, listed);
            for mut report in columns.reports(source, row) {
                report.is_shared = ids.len() > 1;
                found.extend(ids.iter().map(|id| (id.clone(), report.clone())));
            }
        }
    }
    found
}

/// Gives each criterion what its own document reports of it.
pub fn read(page: &Page, criteria: &mut [Criterion]) {
    if criteria.is_empty() {
        return;
    }
    let mut by_id: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (index, criterion) in criteria.iter_mut().enumerate() {
        criterion.reports.extend(beneath(page, criterion));
        if let Some(id) = &criterion.id {
            by_id.entry(id.clone()).or_default().push(index);
        }
    }
    for (id, report) in in_rows(page) {
        let Some(namesakes) = by_id.get(&id) else {
            continue;
        };
        // Where each story has an `AC-1`, a row speaks of the last one above it.
        let above = namesakes.partition_point(|&it| criteria[it].span.start <= report.span.start);
        let criterion = &mut criteria[namesakes[above.saturating_sub(1)]];
        // An index can deny a claim, but it ticks nothing that is declared elsewhere.
        if report.claim != Claim::Done && criterion.mark.as_ref() != Some(&report.span) {
            criterion.reports.push(report);
        }
    }
}

/// The `Status:` line in a criterion's own text. `Status: 404` and `status: paid` are what
/// it expects of a program.
fn beneath(page: &Page, criterion: &Criterion) -> Option<Report> {
    let source = page.source();
    let text = &source[criterion.span.clone()];
    let first_line = text.find('\n')?;
    // What follows a rule is the foot of the document.
    let end = text.find("\n\n---").unwrap_or(text.len());
    let span = criterion.span.start + first_line..criterion.span.start + end;
    let line = super::lines(source, span).find(|line| !page.is_literal(line.start))?;
    let words = &source[line.value.clone()];
    let is_data = source[line.start..line.value.start].contains("status")
        || pattern!(r"^[`*]*[1-5][0-9]{2}($|[^%0-9])").is_match(words);
    (!is_data).then(|| Report::read(source, line.value))
}

/// Sets each claim against what is reported of it, once tasks and stories have had their say.
pub fn resolve(documents: &mut [Document]) {
    dispute_by_verifications(documents);
    for document in documents {
        let source = document.text.as_str();
        for criterion in &mut document.criteria {
            let least = criterion
                .reports
                .iter()
                .min_by_key(|it| it.claim.progress());
            match (criterion.claim, least.cloned()) {
                (Claim::None, Some(report)) => {
                    criterion.claim = report.claim;
                    criterion.mark = Some(report.span);
                }
                (Claim::Done, Some(report)) if report.claim == Claim::Unknown => {
                    criterion.is_disputed = true;
                    document.unknown_statuses.push(unknown(source, report.span));
                }
                (Claim::Done, Some(report)) if report.claim != Claim::Done => {
                    let place = format!("line {}", document.text.line_of(report.span.start));
                    let conflict = dispute(criterion, &place, &source[report.span]);
                    document.conflicts.push(conflict);
                }
                _ => {}
            }
            if criterion.claim == Claim::Unknown
                && let Some(mark) = &criterion.mark
            {
                document
                    .unknown_statuses
                    .push(unknown(source, mark.clone()));
            }
        }
        // A dialect that knows the remedy has reported its phase already.
        if document.phases.len() > 1 || document.unknown_statuses.is_empty() {
            let phases = document.phases.iter();
            for phase in phases.filter(|it| it.status == Some(Claim::Unknown)) {
                let message = format!(
                    "the status of {} is not known, so it is not taken as done",
                    phase.alias
                );
                document
                    .unknown_statuses
                    .push(Fault::new(phase.heading.clone(), message, REMEDY));
            }
        }
    }
}

/// A status that cannot be read, at `span`.
pub fn unknown(source: &str, span: Range<usize>) -> Fault {
    let words = source[span.clone()].trim();
    Fault::new(
        span,
        format!("the status `{words}` is not known, so the work is not taken as done"),
        REMEDY,
    )
}

pub fn dispute(criterion: &mut Criterion, place: &str, words: &str) -> Fault {
    criterion.is_disputed = true;
    let name = criterion.id.as_deref().unwrap_or("this criterion");
    Fault::new(
        criterion.lead.clone(),
        format!("{name} is done here, and `{}` in {place}", words.trim()),
        "correct the one that is out of date; until then it is not met",
    )
}

/// What a verification says of a criterion or a phase, and where.
#[derive(Clone)]
pub struct Verdict {
    pub claim: Claim,
    pub place: String,
    pub words: String,
}

impl Verdict {
    pub fn new(document: &Document, report: &Report) -> Self {
        let line = document.text.line_of(report.span.start);
        Self {
            claim: report.claim,
            place: format!("{}:{line}", document.path),
            words: document.text.as_str()[report.span.clone()].to_owned(),
        }
    }
}

/// A later verification replaces what an earlier one found, since later phases close gaps.
fn dispute_by_verifications(documents: &mut [Document]) {
    let mut verifying: Vec<(&Document, &String, &Verification)> = Vec::new();
    for document in documents.iter() {
        let own = document.verification.as_ref();
        verifying.extend(own.and_then(|it| Some((document, it.scope.as_ref()?, it))));
    }
    if verifying.is_empty() {
        return;
    }
    verifying.sort_by(|a, b| crate::text::words::natural_order(&a.0.path, &b.0.path));
    let mut by_id: FxHashMap<(String, String), Verdict> = FxHashMap::default();
    let mut by_phase: FxHashMap<(String, usize), Verdict> = FxHashMap::default();
    for (document, scope, verification) in verifying {
        let verdict = |report: &Report| Verdict::new(document, report);
        if let Some((number, report)) = &verification.failed_phase {
            for roadmap in documents.iter().filter(|it| it.scope == *scope) {
                let mut phases = roadmap.phases.iter();
                let Some(index) =
                    phases.rposition(|it| it.number.trim_start_matches('0') == number)
                else {
                    continue;
                };
                by_phase.insert((roadmap.path.clone(), index), verdict(report));
                for id in &roadmap.phases[index].requirements {
                    by_id.insert((scope.clone(), id.clone()), verdict(report));
                }
            }
        }
        // Of several rows for one ID, the one that says least is put in last.
        let mut rows: Vec<&(String, Report)> = verification.rows.iter().collect();
        rows.sort_by_key(|(_, report)| std::cmp::Reverse(report.claim.progress()));
        for (id, report) in rows {
            by_id.insert((scope.clone(), id.clone()), verdict(report));
        }
    }
    for document in documents {
        for criterion in &mut document.criteria {
            let verdict = match (&criterion.id, criterion.phase) {
                (Some(id), _) => by_id.get(&(document.scope.clone(), id.clone())),
                (None, Some(phase)) => by_phase.get(&(document.path.clone(), phase)),
                (None, None) => None,
            };
            if let Some(verdict) = verdict
                && verdict.claim != Claim::Done
                && matches!(criterion.claim, Claim::Done | Claim::None)
            {
                let conflict = dispute(criterion, &verdict.place, &verdict.words);
                document.conflicts.push(conflict);
            }
        }
    }
}
