//! How a phase is checked. `NN-VALIDATION.md` gives the command for each requirement, and
//! `NN-VERIFICATION.md` what a verifier found of the phase and of each of its requirements.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{NUMBER, plain_number};
use crate::repo::paths;
use crate::spec::dialect::Part;
use crate::spec::outline::phases::ids_of_any_prefix;
use crate::spec::page::tables;
use crate::spec::status::reports::{self, Report, Verification};
use crate::spec::{Claim, Document, EvidenceRow, Offer, Page, ScopedIds, ids, status};
use crate::text::pattern;
use crate::text::words::has_any;

/// `set` is the folder of the requirements that the table speaks of.
pub fn read(page: &Page, set: &str, document: &mut Document) -> Option<Part> {
    let source = page.source();
    let folder = working_folder(source);
    for (header, rows) in tables(&page.markdown.blocks) {
        let column = |names| {
            header
                .cells
                .iter()
                .position(|cell| has_any(&source[cell.clone()], names))
        };
        let requirement = column("requirement, requirements").or(column("req, reqs"));
        let Some((requirement, command)) = requirement.zip(column("command, commands")) else {
            continue;
        };
        // Every row has as many cells as its header.
        for row in rows {
            document.evidence.push(EvidenceRow {
                span: row.span.clone(),
                subjects: Vec::new(),
                planned_for: Some(ScopedIds {
                    scope: set.to_owned(),
                    ids: ids_of_any_prefix(source, row.cells[requirement].clone()),
                }),
                offer: read_offer(page, &row.cells[command], folder),
                // "File exists: ❌" is written before the work, and seldom corrected after it.
                gaps: Vec::new(),
            });
        }
    }
    (!document.evidence.is_empty()).then_some(Part::Evidence)
}

/// The folder from which the suite is run, if the table of infrastructure names one.
fn working_folder(source: &str) -> Option<&str> {
    let suite_row = pattern!(
        r"(?mx) ^\| [^[:alnum:]\n]* (?i: quick\ run | full\ suite ) \ (?i:command) .*
          (?: `cd\ ([[:word:][:^ascii:]./-]+)\ && | \((?i:from)\ `([[:word:][:^ascii:]./-]+)`\) )"
    );
    let found = suite_row.captures(source)?;
    let folder = found.get(1).or(found.get(2))?;
    Some(folder.as_str().trim_end_matches('/'))
}

/// Rows often leave out the `cd` that the suite's own command has.
fn read_offer(page: &Page, cell: &Range<usize>, folder: Option<&str>) -> Offer {
    let mut offer = Offer::read(page, cell);
    let Some(folder) = folder else { return offer };
    for snippet in &mut offer.snippets {
        let code = &snippet.code;
        let says_where = code.starts_with("cd ") || code.contains(folder);
        if code.contains(' ') && !says_where {
            snippet.code = format!("cd {folder} && {code}");
        }
    }
    offer
}

/// `NN-RESEARCH.md` drafts the same table. Its rows give way to those of the validation beside it.
pub fn drop_drafts(documents: &mut [Document]) {
    let mut validated = FxHashSet::default();
    for document in documents.iter() {
        for planned in document.evidence.iter().flat_map(|row| &row.planned_for) {
            for id in &planned.ids {
                validated.insert((paths::folder(&document.path).to_owned(), id.clone()));
            }
        }
    }
    for document in documents {
        if !document.path.ends_with("RESEARCH.md") {
            continue;
        }
        let folder = paths::folder(&document.path);
        let source = document.text.as_str();
        document.evidence.retain(|row| {
            let first_cell = row.subjects.first().cloned();
            let mention = first_cell.and_then(|cell| ids::leading_any(source, cell));
            mention.is_none_or(|it| !validated.contains(&(folder.to_owned(), it.id)))
        });
    }
}

/// `set` is the folder of the requirements that it speaks of, and `inside` its path from there.
pub fn read_verification(page: &Page, set: &str, inside: &str) -> Verification {
    let source = page.source();
    let number = pattern!(&format!("(?i)^phases/({NUMBER})-")).captures(inside);
    let line = status::lines(source, 0..source.len()).next();
    let failed_phase = number.zip(line).and_then(|(number, line)| {
        let report = Report {
            is_shared: true,
            ..Report::read(source, line.value)
        };
        // `human_needed` only asks for a look at some things, which its rows name.
        (report.claim == Claim::Open).then(|| (plain_number(&number[1]), report))
    });
    Verification {
        scope: Some(set.to_owned()),
        failed_phase,
        rows: reports::in_rows(page),
    }
}
