//! Reads result files, and sets aside those that were made from other code.

pub mod attribution;
pub mod cause;
pub mod fingerprint;
pub mod judgement;
pub mod junit;
mod lookup;
mod trx;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use rustc_hash::{FxHashMap, FxHashSet};

use self::attribution::{Attribution, PathEnds, folder_of_command};
use self::judgement::Record;
use self::junit::{Case, Outcome};
use super::ResultsDate;
use crate::code::naming::{flat_title, without_parameters};
use crate::repo::{Memo, Snapshot, paths};
use crate::text::{pattern, words};

/// The `classname` of the cases that `run` and `bite` write about commands and mutations.
pub const COMMAND: &str = "roadmap.command";
pub const MUTATION: &str = "roadmap.mutation";

#[derive(Default)]
pub struct Results {
    cases: Vec<Case>,
    /// For each case, the place of its batch.
    batch_of: Vec<usize>,
    attribution: Attribution,
    /// Cases by every name under which a test might look for them.
    by_name: FxHashMap<String, Vec<usize>>,
    /// For a test file's extension and a name, or for any name, the cases by where they are from.
    by_location: Memo<(String, Option<String>), Arc<PathEnds>>,
    /// The cases that could not be loaded, by their names.
    errored: PathEnds,
    skipped_modules: PathEnds,
    /// For a test file, a command that should have run it and did not get to its tests.
    stopped: FxHashMap<String, usize>,
    /// The files that were made from other code. Their cases are not taken in.
    pub stale: Vec<StaleFile>,
    /// The verdicts in those files, by criterion. They prove nothing, and still say where its code was.
    stale_verdicts: FxHashMap<String, Vec<Record>>,
    pub oldest: Option<ResultsDate>,
}

pub struct StaleFile {
    /// From the root, if it is in the repository.
    pub file: String,
    /// The source and tests that differ.
    changed: Vec<String>,
}

impl std::fmt::Display for StaleFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { file, changed } = self;
        let changed = words::list(changed, 3);
        write!(
            f,
            "{file} was made from other code, and proves nothing: {changed} changed since"
        )
    }
}

/// The files that a path or a glob stands for.
fn expand(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let as_written = base.join(pattern);
    let first_wildcard = match pattern.find(['*', '?', '[', '{']) {
        Some(at) if !as_written.exists() => at,
        _ => return Ok(vec![as_written]),
    };
    let folder_end = pattern[..first_wildcard]
        .rfind(['/', '\\'])
        .map_or(0, |at| at + 1);
    let (folder, rest) = pattern.split_at(folder_end);
    let folder = base.join(folder);
    let glob = globset::GlobBuilder::new(rest)
        .literal_separator(true)
        .build()?
        .compile_matcher();

    let mut walk = ignore::WalkBuilder::new(&folder);
    walk.standard_filters(false).sort_by_file_path(Ord::cmp);
    if !rest.contains("**") {
        walk.max_depth(Some(rest.split('/').count()));
    }
    let mut found = Vec::new();
    for entry in walk.build().flatten() {
        let path = entry.into_path();
        if path.is_file()
            && path
                .strip_prefix(&folder)
                .is_ok_and(|inner| glob.is_match(inner))
        {
            crate::text::file_names::note(&path.to_string_lossy());
            found.push(path);
        }
    }
    if found.is_empty() {
        bail!(
            "no results file matches `{pattern}`\n\
             help: check that the tests ran, and where they write their JUnit XML"
        );
    }
    Ok(found)
}

impl Results {
    /// Reads files and globs, given relative to `base`, as results about `snapshot`.
    pub fn read(base: &Path, patterns: &[String], snapshot: &Snapshot) -> Result<Self> {
        let mut results = Self::default();
        for pattern in patterns {
            for path in expand(base, pattern)? {
                let shown = path.strip_prefix(base).unwrap_or(&path).display();
                results.add_file(&path, snapshot).map_err(|error| {
                    anyhow!(
                        "cannot use the results in {shown}: {error}\n\
                         help: run the tests again, and let them finish"
                    )
                })?;
            }
        }
        if let Some(oldest) = &mut results.oldest {
            oldest.find_newer_code(snapshot);
        }
        Ok(results)
    }

    pub fn of_cases(cases: Vec<Case>) -> Self {
        let mut results = Self::default();
        results.add(cases, None);
        results
    }

    fn add_file(&mut self, path: &Path, snapshot: &Snapshot) -> Result<()> {
        let xml = junit::read_text(path)?;
        let cases = junit::parse(&xml)?;
        // A pipe, as in `--results <(…)`, has no path of its own.
        let real = paths::canonical(path).unwrap_or_else(|_| path.to_owned());
        let inside = real.strip_prefix(&snapshot.repo.root).ok();
        let file = paths::with_slashes(inside.unwrap_or(&real));
        let fingerprints = junit::read_fingerprints(&xml)?;
        for fingerprint in &fingerprints {
            let changed = fingerprint.differences(snapshot);
            if !changed.is_empty() {
                self.stale.push(StaleFile { file, changed });
                for case in cases {
                    if let Some(record) = case.record {
                        let verdicts = self.stale_verdicts.entry(case.name).or_default();
                        verdicts.push(*record);
                    }
                }
                return Ok(());
            }
        }
        let package = inside.and_then(|_| attribution::package_around(&snapshot.files, &file));
        if fingerprints.is_empty()
            && let Some(date) = ResultsDate::of(file, path, junit::timestamp(&xml))
            && self.oldest.iter().all(|it| date.made_by < it.made_by)
        {
            self.oldest = Some(date);
        }
        self.add(cases, package);
        Ok(())
    }

    fn add(&mut self, cases: Vec<Case>, folder: Option<String>) {
        let batches = &mut self.attribution.batches;
        batches.push(folder);
        for case in cases {
            // `run` writes each command, and then its tests.
            if case.owner == COMMAND {
                batches.push(folder_of_command(&case.name));
                for file in &case.test_files {
                    self.stopped.insert(file.clone(), self.cases.len());
                }
            }
            if case.is_skipped_module() {
                self.skipped_modules.add(&case.name, self.cases.len());
            }
            self.batch_of.push(batches.len() - 1);
            let mut keys = lookup_keys(&case.name);
            // Node writes a test that has subtests as a suite around them.
            if case.reported_name().is_from_node() {
                keys.extend(case.suites.iter().cloned());
                keys.extend(case.name.split(" > ").map(str::to_owned));
            }
            for key in keys {
                self.by_name.entry(key).or_default().push(self.cases.len());
            }
            if case.outcome == Outcome::Errored && !case.name.is_empty() {
                self.errored.add(&case.name, self.cases.len());
            }
            self.cases.push(case);
        }
    }

    /// What this program wrote to a file about the code as it is now. The inner error says why
    /// there is nothing to go on from.
    pub fn to_resume(path: &Path, snapshot: &Snapshot) -> Result<Result<Self, String>> {
        if !path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
            return Ok(Err("there are no earlier results".to_owned()));
        }
        if junit::read_fingerprints(&junit::read_text(path)?)?.is_empty() {
            return Ok(Err(
                "the results do not say which code they are of".to_owned()
            ));
        }
        let mut results = Self::default();
        results.add_file(path, snapshot)?;
        Ok(match results.stale.first() {
            Some(stale) => Err(stale.to_string()),
            None => Ok(results),
        })
    }

    /// Its cases and then `newer`. What did not pass stays until it has a newer result, or else a
    /// test could pass on its other parameters. `written` has the commands that documents give.
    pub fn followed_by(&self, newer: Vec<Case>, written: &FxHashSet<String>) -> Vec<Case> {
        let mut renewed = FxHashSet::default();
        let mut loaded = FxHashSet::default();
        for (folder, case) in with_folders(&newer) {
            if case.outcome == Outcome::Skipped {
                continue;
            }
            let dots = case.owner.match_indices('.').map(|(at, _)| at);
            for end in dots.chain([case.owner.len()]) {
                loaded.insert((folder.clone(), &case.owner[..end]));
            }
            renewed.insert(identity(folder, case));
        }
        let mut cases = Vec::new();
        for (folder, case) in with_folders(&self.cases) {
            let is_module = case.owner.is_empty() && loaded.contains(&(folder.clone(), &case.name));
            let is_replaced = is_module
                || renewed.contains(&identity(folder, case))
                || (case.owner == COMMAND && !written.contains(&case.name));
            if case.outcome == Outcome::Passed || !is_replaced {
                cases.push(case.clone());
            } else if case.owner == COMMAND {
                // The cases after it still need its folder.
                let name = format!("{} (resumed)", case.name.trim_end_matches(" (resumed)"));
                cases.push(Case::new(COMMAND.to_owned(), name, Outcome::Skipped));
            }
        }
        cases.extend(newer);
        cases
    }
}

/// Every name under which a test might look for a case: whole, bare, or as one of its parts.
fn lookup_keys(name: &str) -> FxHashSet<String> {
    let name = name.trim();
    let bare = without_parameters(name);
    let mut keys = vec![name, bare, last_title(name)];
    keys.extend(bare.split(['/', ':']));
    keys.push(bare.rsplit('.').next().unwrap_or(bare));
    // Catch2 writes `title/section`, and CTest `Small/Suite.Name/1`.
    const MOST_PARTS: usize = 10;
    for (slash, _) in name.match_indices('/').take(MOST_PARTS) {
        keys.push(&name[..slash]);
        keys.extend(name[..slash].rsplit('.').next());
    }
    // A Kotlin name may hold brackets of its own, and Kotest writes `Then: title`.
    keys.extend(name.rsplit_once("()").map(|(title, _)| title));
    keys.extend(name.strip_prefix("should "));
    keys.extend(name.strip_prefix("Then: "));
    let mut keys: FxHashSet<String> = keys.into_iter().map(str::to_owned).collect();
    keys.insert(flat_title(name));
    keys
}

/// `c` for `a > b > c` and `a › b › c`.
fn last_title(name: &str) -> &str {
    pattern!(" [>›] ").split(name).last().unwrap_or(name)
}

/// Each case, with the folder of the command that it follows.
fn with_folders(cases: &[Case]) -> impl Iterator<Item = (Option<String>, &Case)> {
    cases.iter().scan(None, |folder, case| {
        if case.owner == COMMAND {
            *folder = folder_of_command(&case.name);
        }
        Some((folder.clone(), case))
    })
}

fn identity(folder: Option<String>, case: &Case) -> (Option<String>, [&str; 3], &[String]) {
    let files: &[String] = if case.owner == COMMAND {
        &[]
    } else {
        &case.test_files
    };
    (folder, [&case.owner, &case.name, &case.file], files)
}
