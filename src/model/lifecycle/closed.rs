//! Which documents are closed: by the user's word, by their own, or by where they are.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Reason;
use crate::config::{Config, FrozenBy};
use crate::repo::{Snapshot, paths};
use crate::spec::{self, Document};
use crate::text::{line_end, line_start, pattern};

/// A folder with one of these holds the papers of a feature.
const FEATURE_PAPERS: [&str; 3] = ["spec.md", "requirements.md", "tasks.md"];

/// For each document, why it is closed. The plan of a closed roadmap is closed with it.
pub fn closing_reasons(
    documents: &[Document],
    snapshot: &Snapshot,
    config: &Config,
) -> Vec<Option<&'static Reason>> {
    let own_reason = |document| own_reason(document, snapshot, config);
    let mut closed_itself: Vec<_> = documents.par_iter().map(own_reason).collect();
    reopen_listed(documents, &mut closed_itself);
    let mut closed = closed_itself.clone();
    for (index, document) in documents.iter().enumerate() {
        if let Some(roadmap) = document.plan.as_ref().and_then(|plan| plan.answers)
            && closed_itself[roadmap].is_some()
            && !document.signs.is_marked_live
        {
            closed[index].get_or_insert(&Reason::PlanOfClosedRoadmap);
        }
    }
    closed
}

/// A date in a name does not close what a live document lists as open.
fn reopen_listed(documents: &[Document], reasons: &mut [Option<&'static Reason>]) {
    let is_dated = |reason: Option<&Reason>| reason == Some(&Reason::DatedPath);
    if !reasons.iter().copied().any(is_dated) {
        return;
    }
    let mut listed = FxHashSet::default();
    for (document, reason) in documents.iter().zip(&*reasons) {
        if reason.is_none() {
            listed.extend(paths_listed_as_open(document));
        }
    }
    for (document, reason) in documents.iter().zip(reasons) {
        let path = document.path.as_str();
        if is_dated(*reason) && (listed.contains(path) || listed.contains(paths::folder(path))) {
            *reason = None;
        }
    }
}

/// The files and folders that an open item links to, or the line under a heading with an open box.
fn paths_listed_as_open(document: &Document) -> Vec<String> {
    let entry = pattern!(r"(?-u)^(?: *[-*+] \[[ ~]\](?u:.*)|#+ \[[ ~]\](?u:.*)\s+(?u:.*))");
    let mut found = Vec::new();
    let mut rest = document.text.as_str();
    while let Some(open_box) = pattern!(r"\[[ ~]\]").find(rest) {
        let from_line = &rest[line_start(rest, open_box.start())..];
        let Some(entry) = entry.find(from_line) else {
            rest = &rest[line_end(rest, open_box.end())..];
            continue;
        };
        rest = &from_line[entry.end()..];
        for link in entry.as_str().split("](").skip(1) {
            let target = link.split([')', '#', ' ']).next().unwrap_or_default();
            found.extend(paths::join(
                paths::folder(&document.path),
                target.trim_end_matches('/'),
            ));
        }
    }
    found
}

/// What the user declared comes before any guess.
fn own_reason(
    document: &Document,
    snapshot: &Snapshot,
    config: &Config,
) -> Option<&'static Reason> {
    if document.signs.is_marked_live {
        return None;
    }
    if document.signs.is_marked_frozen {
        return Some(&Reason::MarkedFrozen);
    }
    let by_own_path = by_place(&document.path, snapshot, config);
    if by_own_path.is_some_and(Reason::is_declared) {
        return by_own_path;
    }
    if document.is_closed {
        return Some(&Reason::SaysClosed);
    }
    let path = spec::telling_path(&document.path);
    let reason = if path == document.path {
        by_own_path?
    } else {
        by_place(&path, snapshot, config)?
    };
    // The day on which a feature was begun does not say that it is finished.
    if *reason == Reason::DatedPath && feature_dated_by_folder(&path, snapshot, config).is_some() {
        return None;
    }
    Some(reason)
}

/// Why a file is of the past by where it is, or by what lies beside it.
pub fn by_place(path: &str, snapshot: &Snapshot, config: &Config) -> Option<&'static Reason> {
    let files_under = |folder: &str| {
        let under = snapshot.files.under(folder);
        under.iter().map(String::as_str).collect()
    };
    match config.scope.frozen_by(path) {
        Some(FrozenBy::Setting) => Some(&Reason::Configured),
        Some(FrozenBy::Archive) => Some(&Reason::Archived),
        Some(FrozenBy::Changelog) => Some(&Reason::Changelog),
        Some(FrozenBy::Date) => {
            // Spec Kit can number its features by their time, in place of `001`.
            let feature = feature_dated_by_folder(path, snapshot, config);
            let is_numbered = |name| pattern!("^[0-9]{8}-[0-9]{6}-").is_match(name);
            (!feature.is_some_and(is_numbered)).then_some(&Reason::DatedPath)
        }
        None if spec::is_closed_by_dialect(path, &files_under) => Some(&Reason::ClosedByDialect),
        None => None,
    }
}

/// The name of the feature's folder that a file is in, if that name holds the path's only date.
fn feature_dated_by_folder<'p>(
    path: &'p str,
    snapshot: &Snapshot,
    config: &Config,
) -> Option<&'p str> {
    path.match_indices('/').find_map(|(end, _)| {
        let folder = &path[..end];
        let name = paths::name(folder);
        let has_paper = |paper| snapshot.files.contains(&format!("{folder}/{paper}"));
        let without_name = format!("{}_{}", &folder[..end - name.len()], &path[end..]);
        let holds_the_date = config.scope.frozen_by(&without_name).is_none();
        (holds_the_date && FEATURE_PAPERS.into_iter().any(has_paper)).then_some(name)
    })
}
