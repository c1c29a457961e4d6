//! `refs` for a person: each citation with its verdict, file by file.

use std::collections::BTreeMap;

use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::model::{Model, Reference};
use crate::text::words::{count, list};
use crate::track::{Basis, Verdict};

/// Its line, verdict, token, and where it is now.
pub fn cells(reference: &Reference) -> Vec<String> {
    let tracked = reference.tracked;
    let colour = match tracked.verdict {
        Verdict::Fresh => GOOD,
        Verdict::Moved | Verdict::Gone => BAD,
        Verdict::Changed | Verdict::Suspect | Verdict::Ambiguous => WARN,
        Verdict::External | Verdict::Unknown => DIM,
    };
    let now = tracked
        .now
        .as_ref()
        .filter(|_| tracked.verdict != Verdict::Fresh)
        .map_or_else(|| list(&tracked.candidates, 3), |now| format!("→ {now}"));
    let evidence = match tracked.evidence.filter(|_| tracked.verdict.is_stale()) {
        Some(Basis::Pin) => " (by its pin)",
        Some(Basis::Reflog) => " (by the reflog)",
        Some(Basis::Name) => " (by the name beside it)",
        Some(Basis::Dates) => " (by dates)",
        Some(Basis::Commit) | None => "",
    };
    vec![
        format!("{:>5}", reference.line()),
        paint(colour, tracked.verdict.name()),
        reference.token(),
        now + &paint(DIM, evidence),
    ]
}

pub fn text(model: &Model) -> String {
    let references: Vec<Reference> = model.references().collect();
    let mut out = String::new();
    for file in references.chunk_by(|a, b| a.file.path == b.file.path) {
        let frozen = if file[0].file.is_frozen {
            paint(DIM, " (frozen)")
        } else {
            String::new()
        };
        out += &format!(
            "{}{frozen}\n{}\n",
            paint(BOLD, &file[0].file.path),
            style::table(&file.iter().map(cells).collect::<Vec<_>>())
        );
    }
    let mut verdicts: BTreeMap<Verdict, usize> = BTreeMap::new();
    references
        .iter()
        .for_each(|reference| *verdicts.entry(reference.tracked.verdict).or_default() += 1);
    let tally = verdicts
        .iter()
        .map(|(verdict, number)| format!("{number} {}", verdict.name()))
        .collect::<Vec<_>>()
        .join(", ");
    let frozen = references
        .iter()
        .filter(|reference| reference.file.is_frozen)
        .count();
    out += &format!(
        "{}{}{tally}.\n",
        count(references.len(), "citation"),
        if tally.is_empty() { "" } else { ": " }
    );
    out.extend((frozen > 0).then(|| {
        format!("{frozen} of them are in frozen documents, which `check` and `fix` pass over.\n")
    }));
    out.extend(verdicts.contains_key(&Verdict::Unknown).then_some(
        "History is missing for the unknown ones; `roadmap check` says how to get it.\n",
    ));
    out
}
