//! Shows that a proof can fail: green as it is, red with the code broken.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::Invocation;
use super::execute::{Ending, Execution, execute};
use super::scratch::Scratch;
use crate::repo::{Snapshot, paths};
use crate::spec::{Hunk, Mutation};
use crate::text::{Edit, Text, apply_edits, indent_of, pattern};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bite {
    Caught,
    Survived,
    NotApplied,
    BaselineFailed,
}

impl Bite {
    pub fn name(self) -> &'static str {
        match self {
            Self::Caught => "caught",
            Self::Survived => "survived",
            Self::NotApplied => "not-applied",
            Self::BaselineFailed => "baseline-failed",
        }
    }
}

/// New contents by path; `None` removes a file.
pub type Changes = BTreeMap<String, Option<Vec<u8>>>;

/// The name under which a mutation's outcome is stored, which changes when the mutation does.
pub fn mutation_key(criterion: &str, mutation: &Mutation) -> String {
    let spelled: Vec<String> = mutation
        .hunks
        .iter()
        .map(|hunk| {
            format!(
                "{}\n-{}\n+{}",
                hunk.path,
                hunk.old.join("\n-"),
                hunk.new.join("\n+")
            )
        })
        .collect();
    format!(
        "{criterion} {:08x}",
        xxhash_rust::xxh3::xxh3_64(spelled.join("\n").as_bytes()) as u32
    )
}

/// The files as a mutation leaves them, or why it does not apply.
pub fn mutate(snapshot: &Snapshot, mutation: &Mutation) -> Result<Changes, String> {
    let mut changes = Changes::new();
    for hunk in &mutation.hunks {
        let found = [Some(hunk.path.as_str()), hunk.path.strip_prefix("a/")]
            .into_iter()
            .flatten()
            .map(|path| snapshot.files.matching(path))
            .find(|found| !found.is_empty());
        let [path] = found.unwrap_or_default()[..] else {
            return Err(format!(
                "{} is not exactly one file of the repository",
                hunk.path
            ));
        };
        let bytes = changes
            .remove(path)
            .flatten()
            .map_or_else(|| snapshot.bytes(path), Ok)
            .map_err(|error| format!("{path} {error}"))?;
        let text = Text::from_bytes(bytes.clone()).unwrap_or_default();
        let edit = locate(&text, hunk).map_err(|times| {
            format!("its text is in {path} {times} times, and must be there once")
        })?;
        changes.insert(
            path.to_owned(),
            Some(
                apply_edits(&bytes, &text, &[edit])
                    .ok_or_else(|| format!("{path} cannot be edited in its encoding"))?,
            ),
        );
    }
    Ok(changes)
}

/// Matches whole lines whatever their indentation, or else a part of one line. The error is how often it matched.
fn locate(text: &Text, hunk: &Hunk) -> Result<Edit, usize> {
    let length = hunk.old.len() as u32;
    let matches_at = |start: &u32| {
        hunk.old
            .iter()
            .zip(*start..)
            .all(|(old, line)| old.trim() == text.line(line).trim())
    };
    let mut starts: Vec<u32> = (1..=(text.line_count() + 1).saturating_sub(length.max(1)))
        .filter(matches_at)
        .collect();
    if starts.len() > 1
        && starts
            .iter()
            .any(|&start| hunk.old.first().is_some_and(|old| old == text.line(start)))
    {
        starts.retain(|&start| hunk.old[0] == text.line(start));
    }
    match (&starts[..], &hunk.old[..]) {
        (&[start], [first, ..]) => {
            let (written, actual) = (
                &first[..indent_of(first)],
                &text.line(start)[..indent_of(text.line(start))],
            );
            let new: Vec<String> = hunk
                .new
                .iter()
                .map(|line| {
                    line.strip_prefix(written)
                        .map_or(line.clone(), |rest| format!("{actual}{rest}"))
                })
                .collect();
            Ok(Edit {
                span: text.line_span(start).start..text.line_span(start + length - 1).end,
                replacement: new.join("\n"),
            })
        }
        ([], [part]) => match text.as_str().match_indices(part.trim()).collect::<Vec<_>>()[..] {
            [(at, found)] => Ok(Edit {
                span: at..at + found.len(),
                replacement: hunk.new.join("\n").trim().to_owned(),
            }),
            ref found => Err(found.len()),
        },
        _ => Err(starts.len()),
    }
}

/// The changes that put the source back as it was in `old`, and leave today's tests and their set-up.
pub fn rewind(now: &Snapshot, old: &Snapshot) -> Changes {
    let serves_tests = pattern!(
        r"(^|/)(tests?|__tests__|testdata|fixtures)/|(^|/)(test_[^/]*|conftest\.py|pytest\.ini)$|[._](test|spec)\.[a-z]+$"
    );
    let paths: BTreeSet<&String> = now
        .files
        .all()
        .iter()
        .chain(old.files.all())
        .filter(|path| !serves_tests.is_match(path) && !crate::config::Scope::is_markdown(path))
        .collect();
    let differing = paths
        .into_iter()
        .map(|path| (path.clone(), old.bytes(path).ok()))
        .filter(|(path, bytes)| *bytes != now.bytes(path).ok());
    differing.collect()
}

/// Whether a rewind shows anything about these tests, or why not.
pub fn applies_to<'t>(
    rewound: &Changes,
    mut test_files: impl Iterator<Item = &'t str>,
) -> Result<(), String> {
    match test_files.find(|path| rewound.contains_key(*path)) {
        Some(path) => Err(format!(
            "its tests are inside {path}, and would be rewound with the source"
        )),
        None if rewound.is_empty() => Err("no source file differs at that revision".to_owned()),
        None => Ok(()),
    }
}

pub struct Bench<'a> {
    scratch: Scratch<'a>,
    limit: Duration,
    /// Each command's run on the unchanged copy.
    pub baselines: BTreeMap<String, Execution>,
}

impl<'a> Bench<'a> {
    pub fn new(snapshot: &'a Snapshot, limit: Duration) -> Result<Self> {
        Ok(Self {
            scratch: Scratch::copy(snapshot)?,
            limit,
            baselines: BTreeMap::new(),
        })
    }

    /// The outcome of running `invocations` with `changes` in place, and the reason for it.
    pub fn try_changes(
        &mut self,
        invocations: &[Invocation],
        changes: &Changes,
    ) -> Result<(Bite, String)> {
        let changed: BTreeSet<&str> = changes.keys().map(String::as_str).collect();
        let run = |invocation: &Invocation| {
            execute(
                invocation,
                self.scratch.root(),
                &self.scratch.environment(invocation, &changed),
                self.limit,
            )
        };
        for invocation in invocations {
            let key = invocation.key();
            if !self.baselines.contains_key(&key) {
                self.baselines.insert(key.clone(), run(invocation)?);
            }
            let baseline = &self.baselines[&key];
            if baseline.ending != Ending::Passed {
                return Ok((
                    Bite::BaselineFailed,
                    format!(
                        "before any change, `{key}` {}\n{}",
                        baseline.ending, baseline.tail
                    ),
                ));
            }
        }
        let first_failure = |changes: &Changes| -> Result<Option<Execution>> {
            changes
                .iter()
                .try_for_each(|(path, content)| self.scratch.write(path, content.as_deref()))?;
            let failure = invocations
                .iter()
                .map(run)
                .find(|execution| {
                    !execution
                        .as_ref()
                        .is_ok_and(|execution| execution.ending == Ending::Passed)
                })
                .transpose();
            changes
                .keys()
                .try_for_each(|path| self.scratch.restore(path))?;
            failure
        };
        Ok(match first_failure(changes)? {
            Some(Execution {
                ending: ending @ (Ending::Failed | Ending::TimedOut),
                key,
                ..
            }) => (Bite::Caught, format!("`{key}` {ending}")),
            Some(execution) => (
                Bite::NotApplied,
                format!(
                    "with the change, `{}` {}, which shows nothing about the tests\n{}",
                    execution.key, execution.ending, execution.tail
                ),
            ),
            None => {
                // A file that cannot be loaded tells a weak test from one that never reaches the copy.
                let scripts = changes.keys().filter(|path| {
                    changes.len() == 1
                        && matches!(paths::extension(path), "py" | "js" | "ts" | "mjs" | "cjs")
                });
                let wrecked: Changes = scripts
                    .map(|path| (path.clone(), Some(b")(".to_vec())))
                    .collect();
                let is_unloaded = !wrecked.is_empty() && first_failure(&wrecked)?.is_none();
                let reason = if is_unloaded {
                    "the tests pass, and never load the changed file"
                } else {
                    "the tests still pass"
                };
                (Bite::Survived, reason.to_owned())
            }
        })
    }
}
