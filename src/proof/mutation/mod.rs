//! The two ways to break the code on purpose: apply a written mutation, or rewind to a revision.

pub mod bite;
pub mod copy;
mod failure;

use std::collections::{BTreeMap, BTreeSet};

use crate::config::Scope;
use crate::repo::Snapshot;
use crate::spec::{Hunk, Mutation};
use crate::text::{Edit, Text, apply_edits, indent_of, pattern};

/// New contents by path. `None` removes a file.
pub type Changes = BTreeMap<String, Option<Vec<u8>>>;

/// The name under which a mutation's outcome is stored. It changes when the mutation does.
pub fn mutation_key(criterion: &str, mutation: &Mutation) -> String {
    let mut diffs = Vec::new();
    for hunk in &mutation.hunks {
        let old = hunk.old.join("\n-");
        let new = hunk.new.join("\n+");
        diffs.push(format!("{}\n-{old}\n+{new}", hunk.path));
    }
    let hash = xxhash_rust::xxh3::xxh3_64(diffs.join("\n").as_bytes()) as u32;
    format!("{criterion} {hash:08x}")
}

/// The files as a mutation leaves them, or why it does not apply.
pub fn mutate(snapshot: &Snapshot, mutation: &Mutation) -> Result<Changes, String> {
    let mut changes = Changes::new();
    for hunk in &mutation.hunks {
        let path = find_file(snapshot, &hunk.path)?;
        // An earlier hunk may have changed the same file.
        let bytes = match changes.remove(path).flatten() {
            Some(bytes) => bytes,
            None => snapshot
                .bytes(path)
                .map_err(|error| format!("{path} {error}"))?,
        };
        let text = Text::from_bytes(&bytes).unwrap_or_default();
        let edits = possible_edits(&text, hunk);
        // A hunk that removes nothing does not say where it belongs.
        if edits.len() != 1 || hunk.old.is_empty() {
            let times = edits.len();
            return Err(format!(
                "its text is in {path} {times} times, and must be there once"
            ));
        }
        let Some(edited) = apply_edits(&bytes, &text, &edits) else {
            return Err(format!("{path} cannot be edited in its encoding"));
        };
        changes.insert(path.to_owned(), Some(edited));
    }
    Ok(changes)
}

/// The file and the first line that a hunk changes, if it fits there exactly once.
pub fn mutated_line<'a>(snapshot: &'a Snapshot, hunk: &Hunk) -> Option<(&'a str, u32)> {
    let path = find_file(snapshot, &hunk.path).ok()?;
    let text = snapshot.text(path).ok()?;
    let [edit] = &possible_edits(&text, hunk)[..] else {
        return None;
    };
    let pairs = hunk.old.iter().zip(&hunk.new);
    let context = pairs.take_while(|(old, new)| old == new).count();
    let skipped = context.min(hunk.old.len().saturating_sub(1)) as u32;
    Some((path, text.line_of(edit.span.start) + skipped))
}

/// The path may have the `a/` that git puts in front of it in a diff.
fn find_file<'a>(snapshot: &'a Snapshot, written: &str) -> Result<&'a str, String> {
    let mut found = snapshot.files.matching(written);
    if found.is_empty()
        && let Some(without_prefix) = written.strip_prefix("a/")
    {
        found = snapshot.files.matching(without_prefix);
    }
    match found[..] {
        [path] => Ok(path),
        _ => Err(format!(
            "{written} is not exactly one file of the repository"
        )),
    }
}

/// One edit for each place that the hunk fits: as whole lines, or else as a part of one line.
fn possible_edits(text: &Text, hunk: &Hunk) -> Vec<Edit> {
    let mut edits = Vec::new();
    for start in matching_lines(text, &hunk.old) {
        edits.push(replace_lines(text, start, hunk));
    }
    if edits.is_empty()
        && let [part] = &hunk.old[..]
    {
        for (at, found) in text.as_str().match_indices(part.trim()) {
            edits.push(Edit {
                span: at..at + found.len(),
                replacement: hunk.new.join("\n").trim().to_owned(),
            });
        }
    }
    edits
}

/// The lines at which `old` starts. Indentation counts only to choose among several places.
fn matching_lines(text: &Text, old: &[String]) -> Vec<u32> {
    let last_start = (text.line_count() + 1).saturating_sub(old.len().max(1) as u32);
    let mut starts = Vec::new();
    let mut exact_starts = Vec::new();
    for start in 1..=last_start {
        let mut pairs = old.iter().zip(start..);
        if pairs.all(|(wanted, line)| wanted.trim() == text.line(line).trim()) {
            starts.push(start);
            if old.first().is_some_and(|first| first == text.line(start)) {
                exact_starts.push(start);
            }
        }
    }
    if exact_starts.is_empty() {
        starts
    } else {
        exact_starts
    }
}

/// Indents the hunk's new lines as the file indents the old ones.
fn replace_lines(text: &Text, start: u32, hunk: &Hunk) -> Edit {
    let written_indent = indentation(hunk.old.first().map_or("", String::as_str));
    let actual_indent = indentation(text.line(start));
    let mut lines = Vec::new();
    for line in &hunk.new {
        match line.strip_prefix(written_indent) {
            Some(rest) => lines.push(format!("{actual_indent}{rest}")),
            None => lines.push(line.clone()),
        }
    }
    let end = start + hunk.old.len().saturating_sub(1) as u32;
    Edit {
        span: text.line_span(start).start..text.line_span(end).end,
        replacement: lines.join("\n"),
    }
}

fn indentation(line: &str) -> &str {
    &line[..indent_of(line)]
}

/// The changes that put the source back as it was in `old`. Today's tests and their set-up stay.
pub fn rewind(now: &Snapshot, old: &Snapshot) -> Changes {
    let belongs_to_tests = pattern!(
        r"(?x) (^|/) (tests? | __tests__ | testdata | fixtures) /
            | (^|/) (test_[^/]* | conftest\.py | pytest\.ini) $
            | [._] (test|spec) \.[a-z]+ $"
    );
    let paths: BTreeSet<&String> = now.files.all().iter().chain(old.files.all()).collect();
    let mut changes = Changes::new();
    for path in paths {
        if belongs_to_tests.is_match(path) || Scope::is_markdown(path) {
            continue;
        }
        let old_bytes = old.bytes(path).ok();
        if old_bytes != now.bytes(path).ok() {
            changes.insert(path.clone(), old_bytes);
        }
    }
    changes
}

/// Checks that a rewind can show something about the tests in these files. The error says why not.
pub fn applies_to<'t>(
    rewound: &Changes,
    mut test_files: impl Iterator<Item = &'t str>,
) -> Result<(), String> {
    if let Some(path) = test_files.find(|path| rewound.contains_key(*path)) {
        return Err(format!(
            "its tests are inside {path}, and would be rewound with the source"
        ));
    }
    if rewound.is_empty() {
        return Err("no source file differs at that revision".to_owned());
    }
    Ok(())
}
