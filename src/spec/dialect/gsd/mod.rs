//! GSD: requirements in `.planning/REQUIREMENTS.md`, and their phases in `ROADMAP.md` beside it.
//!
//! Each folder of `.planning/workstreams/` holds another such set. A finished milestone moves its
//! requirements to `milestones/v1.0-REQUIREMENTS.md`.

mod roadmap;
mod validation;

use std::collections::BTreeMap;

use super::{Dialect, FilesUnder, Part, SideFile};
use crate::repo::paths;
use crate::spec::page::Section;
use crate::spec::{Claim, Criterion, Document, Form, Page, ids};
use crate::text::pattern;
use crate::text::words::{from_first_word, has_word, only_words};

pub const DIALECT: Dialect = Dialect {
    owns_folder: Some(|_| true),
    resolve_project: Some(resolve),
    is_closed: Some(is_closed),
    phase_of_notes: Some(phase_of_notes),
    ..Dialect::new("gsd", "GSD document", read)
};

/// The folder of the set that a file belongs to, and the file's path from there.
fn split_at_set(path: &str) -> Option<(&str, &str)> {
    let set = pattern!(r"^((?:.*/)?\.planning(?:/workstreams/[^/]+)?)/").captures(path)?;
    Some((set.get(1)?.as_str(), &path[set[0].len()..]))
}

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    let (set, inside) = split_at_set(page.path)?;
    let inside = inside.to_lowercase();
    if inside == "requirements.md" {
        document.criteria = read_requirements(page);
    } else if inside == "roadmap.md" {
        roadmap::read(page, document);
    } else if paths::folder(&inside) == "milestones" && inside.ends_with("-requirements.md") {
        // What a finished milestone put off is left for a later one to declare.
        document.criteria = read_requirements(page);
        document.criteria.retain(|it| it.claim != Claim::Dropped);
    } else if inside.starts_with("phases/") && inside.ends_with("validation.md") {
        return validation::read(page, set, document);
    } else if inside.starts_with("phases/") && inside.ends_with("verification.md") {
        document.verification = Some(validation::read_verification(page, set, &inside));
        return None;
    } else {
        return None;
    }
    Some(Part::Spec)
}

fn resolve(documents: &mut [Document], _: &[&SideFile]) {
    validation::drop_drafts(documents);
    let own: Vec<usize> = (0..documents.len())
        .filter(|&index| documents[index].kind.name() == DIALECT.name)
        .collect();
    for &index in &own {
        let document = &mut documents[index];
        // Milestones share a folder, and each may number its requirements afresh.
        if document.scope.ends_with("/milestones") {
            document.scope = document.path.clone();
        }
    }
    for &index in &own {
        if documents[index].phases.is_empty() {
            continue;
        }
        count_summaries(documents, index);
        let scope = &documents[index].scope;
        let beside = own
            .iter()
            .find(|&&other| other != index && documents[other].scope == *scope);
        if let Some(&beside) = beside
            && let Ok([roadmap, requirements]) = documents.get_disjoint_mut([index, beside])
        {
            roadmap::resolve(roadmap, requirements);
        }
    }
}

/// A plan that has its summary is carried out, whether or not its box was ticked.
fn count_summaries(documents: &mut [Document], roadmap: usize) {
    let notes = format!("{}/phases/", documents[roadmap].scope);
    let mut folders: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for document in documents.iter() {
        if let Some(inside) = document.path.strip_prefix(&notes) {
            let (plans, summaries) = folders
                .entry(paths::folder(inside).to_lowercase())
                .or_default();
            *plans += usize::from(inside.ends_with("PLAN.md"));
            *summaries += usize::from(inside.ends_with("SUMMARY.md"));
        }
    }
    for (folder, (plans, summaries)) in folders {
        let (number, name) = folder.split_once('-').unwrap_or((&folder, ""));
        let number = plain_number(number);
        // The folder of an earlier milestone's phase may have the same number.
        let own = documents[roadmap].phases.iter_mut().rfind(|phase| {
            plain_number(&phase.number) == number
                && name
                    .split('-')
                    .any(|word| has_word(&phase.title.to_lowercase(), word))
        });
        if let Some(phase) = own {
            let total = phase.tasks.total().max(plans);
            phase.tasks.ticked = phase.tasks.ticked.max(summaries.min(plans));
            phase.tasks.open = total - phase.tasks.ticked;
        }
    }
}

/// A pattern for a phase's number: `2`, `02.1`, `12A` or `C4`.
const NUMBER: &str = r"[A-Z]?[0-9]+[A-Za-z]?(?:\.[0-9]+)*";

/// The phase's number that `text` begins with, after any emphasis and the word "Phase".
fn leading_number(text: &str) -> Option<&str> {
    let number = pattern!(&format!(r"^[*~\s]*(?:Phase\s+)?({NUMBER})\b"));
    Some(number.captures(text)?.get(1)?.as_str())
}

/// `02.1` and `2.1` are one number.
fn plain_number(number: &str) -> String {
    number.trim_start_matches('0').to_uppercase()
}

/// The notes of phase 2.1 are in a folder such as `.planning/phases/02.1-sync`.
fn phase_of_notes(path: &str) -> Option<String> {
    let (set, inside) = split_at_set(path)?;
    let number = pattern!(&format!("^phases/0*({NUMBER})-")).captures(inside)?;
    Some(format!("{set}/ROADMAP.md#{}", &number[1]))
}

/// Finished milestones are the past. So is a phase or quick task once each plan has its summary.
fn is_closed(path: &str, files_under: &FilesUnder) -> bool {
    let Some((_, inside)) = split_at_set(path) else {
        return false;
    };
    // A finished workstream is moved there whole.
    if inside.starts_with("milestones/") {
        return true;
    }
    if !inside.starts_with("phases/") && !inside.starts_with("quick/") {
        return false;
    }
    let files = files_under(paths::folder(path));
    let count = |ending: &str| files.iter().filter(|file| file.ends_with(ending)).count();
    count("SUMMARY.md") >= count("PLAN.md").max(1)
}

/// The items that a bold ID in capitals leads, as in `- [x] **AUTH-01**: …`.
/// Deferred requirements are dropped: they keep their IDs, and are in no total.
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
    for section in page.sections().filter(|it| it.heading.level > 1) {
        let first = criteria.partition_point(|it| it.span.start < section.heading.span.start);
        let end = criteria.partition_point(|it| it.span.start < section.end);
        let is_called_deferred = is_called_deferred(source, &section);
        // Once v1 has shipped, `v2 Requirements` is the work in hand: it comes first, with boxes.
        let is_later_version = first > 0
            && pattern!(r"(?i)^v([2-9]|[1-9][0-9])\S* req")
                .is_match(from_first_word(section.title));
        for criterion in &mut criteria[first..end] {
            let is_deferred = match criterion.claim {
                Claim::None => is_called_deferred || is_later_version,
                Claim::Open => is_called_deferred,
                Claim::Done | Claim::Started | Claim::Dropped | Claim::Unknown => false,
            };
            if is_deferred {
                criterion.claim = Claim::Dropped;
            }
        }
    }
    criteria
}

/// A category such as "Deferred payments" is work like any other.
fn is_called_deferred(source: &str, section: &Section) -> bool {
    let title = pattern!(
        r"(?ix) ^ (future | deferred | out\ of\ scope) ($ | \ (requirements|to)\b | \ \()
        | \( (future | deferred) ($ | \) | \ to\b | \ milestone | \ release)
        | requirements [^[:alnum:]]+ (future | deferred) $"
    );
    let opening = source[section.heading.span.end..section.end].trim_start();
    title.is_match(only_words(section.title))
        || pattern!(r"^[*_> ]*Deferred( to\b|\.)").is_match(opening)
}

/// The rows of the traceability table, each as a requirement's ID and its phase's number.
fn traced_phases(source: &str) -> Vec<(String, &str)> {
    let row = pattern!(r"(?m)^\|([^|\n]+)\|[ \t]*(Phase[^|\n]+)\|");
    let mut traced = Vec::new();
    for found in row.captures_iter(source) {
        let (Some(requirement), Some(phase)) = (found.get(1), found.get(2)) else {
            continue;
        };
        if let Some(mention) = ids::leading_any(source, requirement.range())
            && let Some(number) = leading_number(phase.as_str())
        {
            traced.push((mention.id, number));
        }
    }
    traced
}
