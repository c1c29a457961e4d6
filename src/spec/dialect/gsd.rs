//! GSD: requirements in `.planning/REQUIREMENTS.md`, and their phases in `ROADMAP.md` beside it.

use super::{Dialect, FilesUnder, Home, Part};
use crate::spec::page::folder_of;
use crate::spec::shape::phases;
use crate::spec::{Criterion, Document, Form, Page, Phase, ids};
use crate::text::pattern;

pub const DIALECT: Dialect = Dialect {
    home: Home::Folder { is_owned: |_| true },
    is_closed: Some(is_closed),
    phase_of_notes: Some(phase_of_notes),
    ..Dialect::new("gsd", "GSD document", read)
};

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    if page.folder().rsplit('/').next() != Some(".planning") {
        return None;
    }
    match page.name().as_str() {
        "requirements.md" => document.criteria = read_requirements(page),
        "roadmap.md" => document.phases = read_phases(page),
        _ => return None,
    }
    Some(Part::Spec)
}

/// Items led by a bold ID in capitals, with any prefix: `- [x] **AUTH-01**: …`.
fn read_requirements(page: &Page) -> Vec<Criterion> {
    let source = page.source();
    let mut criteria = Vec::new();
    for item in page.items() {
        if page.starts_in_bold(item)
            && let Some(id) = ids::leading_any(source, item.words_span())
            && source[id.span.clone()] == id.id
        {
            criteria.push(page.item_criterion(item, Some(id), Form::Dialect));
        }
    }
    criteria
}

fn read_phases(page: &Page) -> Vec<Phase> {
    let headed = phases::find(page).into_iter();
    let mut phases: Vec<Phase> = headed.map(|section| section.phase).collect();
    let overview_line = pattern!(r"^\**Phase ([0-9]+(?:\.[0-9]+)*)");
    for item in page.items().filter(|item| item.is_ticked()) {
        let Some(line) = overview_line.captures(page.words(item)) else {
            continue;
        };
        let number = &line[1];
        // A finished milestone keeps only the ticked lines of its phases, and later phases still
        // depend on them.
        if !phases.iter().any(|phase| phase.number == number) {
            let start = page.source().find(&line[0]).unwrap_or(0);
            phases.push(Phase {
                number: number.to_owned(),
                heading: start..start + line[0].len(),
                ..Phase::default()
            });
        }
        for phase in &mut phases {
            phase.is_ticked |= phase.number == number;
        }
    }
    for phase in &mut phases {
        phase.alias = phase.number.clone();
    }
    phases.sort_by_key(|phase| phase.heading.start);
    phases
}

/// The notes of phase 2.1 are in a folder such as `.planning/phases/02.1-sync`.
fn phase_of_notes(path: &str) -> Option<String> {
    let parts = pattern!(r"^(.*\.planning)/phases/0*([0-9][0-9.]*)-").captures(path)?;
    Some(format!("{}/ROADMAP.md#{}", &parts[1], &parts[2]))
}

/// Finished milestones are the past. So is a phase or quick task once each plan has its summary.
fn is_closed(path: &str, files_under: &FilesUnder) -> bool {
    if path.contains(".planning/milestones/") {
        return true;
    }
    if !path.contains(".planning/phases/") && !path.contains(".planning/quick/") {
        return false;
    }
    let files = files_under(folder_of(path));
    let count = |ending: &str| files.iter().filter(|file| file.ends_with(ending)).count();
    count("SUMMARY.md") >= count("PLAN.md").max(1)
}
