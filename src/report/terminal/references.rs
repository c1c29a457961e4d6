//! `refs` for a person: each citation with its verdict, file by file.

use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::model::{Model, Reference};
use crate::report::{nonzero, tally};
use crate::rules::why_unchecked;
use crate::text::words::{count, for_shell, list};
use crate::track::{Basis, Doubt, Tracked, Verdict};

const MOST_RECORDS_NAMED: usize = 3;

pub fn text(model: &Model) -> String {
    let references = model.all_references();
    let mut out = String::new();
    for in_file in references.chunk_by(|a, b| a.file.path == b.file.path) {
        out += &paint(BOLD, &in_file[0].file.path);
        if let Some(reason) = in_file[0].record {
            out += &paint(DIM, format!(" (frozen: {reason})"));
        }
        let rows: Vec<_> = in_file.iter().map(row).collect();
        out += &format!("\n{}\n", style::table(&rows));
    }
    out + &summary(model, &references)
}

/// What `fix -` could not repair. No later `check` of the repository would show it.
pub fn left_in_input(model: &Model) -> String {
    let references = model.live_references();
    let mut out = String::new();
    for each in &references {
        let verdict = each.tracked.verdict;
        if matches!(
            verdict,
            Verdict::Gone | Verdict::Ambiguous | Verdict::Unknown
        ) {
            let place = format!("{}:{}", each.file.path, each.line());
            out += &format!("{place}: left {}: {}\n", each.token(), verdict.name());
        }
    }
    if references.iter().any(lacks_history) {
        out += &unknown_in_input(model);
    }
    out
}

/// Why `fix` had nothing to do, if that is because the moved citations are in frozen documents.
pub fn moved_in_records(model: &Model) -> Vec<String> {
    let mut references = model.all_references();
    references.retain(|each| {
        each.tracked.verdict == Verdict::Moved
            && !each.citation.is_quotation
            && !model.checks_citations(each.file)
    });
    let files: Vec<_> = references
        .chunk_by(|a, b| a.file.path == b.file.path)
        .collect();
    let mut lines = Vec::new();
    for in_file in files.iter().take(MOST_RECORDS_NAMED) {
        let path = &in_file[0].file.path;
        let Some(reason) = in_file[0].record else {
            continue;
        };
        lines.push(format!(
            "{path} has {}, and is left as a record because {reason}; `roadmap fix {}` repairs it.",
            count(in_file.len(), "moved citation"),
            for_shell(path)
        ));
    }
    if files.len() > MOST_RECORDS_NAMED {
        let more = count(files.len() - MOST_RECORDS_NAMED, "more record");
        lines.push(format!("`roadmap refs` lists those of {more}."));
    }
    lines
}

fn lacks_history(reference: &Reference) -> bool {
    reference.tracked.verdict == Verdict::Unknown && reference.tracked.filtered_file().is_none()
}

fn unknown_in_input(model: &Model) -> String {
    let (cause, remedy) = why_unchecked(model);
    format!("The unknown ones could not be checked, because {cause}; {remedy}.\n")
}

/// A citation's verdict, its token and where it is now, on one line.
pub fn describe(reference: &Reference) -> String {
    let tracked = reference.tracked;
    format!(
        "{}  {}  {}",
        verdict(tracked.verdict),
        reference.token(),
        whereabouts(tracked)
    )
}

fn row(reference: &Reference) -> Vec<String> {
    let mut whereabouts = whereabouts(reference.tracked);
    if reference.citation.is_quotation {
        whereabouts = format!("{whereabouts} (quoted, so left alone)")
            .trim_start()
            .to_owned();
    }
    vec![
        format!("{:>5}", reference.line()),
        verdict(reference.tracked.verdict),
        reference.token(),
        whereabouts,
    ]
}

fn verdict(verdict: Verdict) -> String {
    let colour = match verdict {
        Verdict::Fresh => GOOD,
        Verdict::Moved | Verdict::Gone => BAD,
        Verdict::Changed | Verdict::Suspect | Verdict::Ambiguous => WARN,
        Verdict::External | Verdict::Unknown => DIM,
    };
    paint(colour, verdict.name())
}

/// Where the cited code is now, or may be, and how that is known.
fn whereabouts(tracked: &Tracked) -> String {
    if let Some(path) = tracked.filtered_file() {
        return paint(DIM, format!("git stores {path} through a filter"));
    }
    let place = match &tracked.now {
        Some(now) if tracked.verdict != Verdict::Fresh => format!("→ {now}"),
        _ => list(&tracked.candidates, 3),
    };
    if !tracked.verdict.is_stale() {
        return place;
    }
    let basis = match tracked.evidence {
        Some(Basis::Pin) => Some("by its pin"),
        Some(Basis::Reflog) => Some("by the reflog"),
        Some(Basis::Name) if matches!(tracked.doubt, Some(Doubt::NameElsewhere(_))) => {
            Some("where the quoted code is")
        }
        Some(Basis::Name) if tracked.verdict != Verdict::Moved => {
            Some("by the code quoted with it")
        }
        Some(Basis::Dates) => Some("by dates"),
        Some(Basis::Name | Basis::Commit) | None => None,
    };
    let sort = match tracked.verdict {
        Verdict::Moved if tracked.is_confirmed() => Some("confirmed"),
        Verdict::Moved => Some("only followed"),
        _ => None,
    };
    let remarks: Vec<&str> = sort.into_iter().chain(basis).collect();
    if remarks.is_empty() {
        return place;
    }
    place + &paint(DIM, format!(" ({})", remarks.join(", ")))
}

fn summary(model: &Model, references: &[Reference]) -> String {
    let by_verdict = tally(references.iter().map(|it| it.tracked.verdict));
    let counts = nonzero(by_verdict.iter().map(|(it, &number)| (number, it.name())));
    let mut out = count(references.len(), "citation");
    if !counts.is_empty() {
        out += &format!(": {}", counts.join(", "));
    }
    out += ".\n";
    let frozen = references
        .iter()
        .filter(|reference| reference.record.is_some())
        .count();
    if frozen > 0 {
        out += &format!("{frozen} of them are in frozen documents, ");
        out += "which `check` and `fix` pass over.\n";
        out += "`<!-- roadmap: live -->` in a document has it checked.\n";
    }
    let has_unknown = references.iter().any(lacks_history);
    if has_unknown && model.request.is_about_input() {
        out += &unknown_in_input(model);
    } else if has_unknown {
        out += "History is missing for the unknown ones; `roadmap check` says how to get it.\n";
    }
    out
}
