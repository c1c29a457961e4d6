//! Finds the results of a test, a command or a mutation among the cases of JUnit files.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Suite;
use super::junit::{self, Case, Outcome};
use super::runner::cargo_layout::Home;
use super::runner::{go, jvm};
use crate::code::{Cases, Language, Test};
use crate::repo::paths;
use crate::text::{pattern, words};

/// The `classname` of the cases that `run` and `bite` write about commands and mutations.
pub const COMMAND: &str = "roadmap.command";
pub const MUTATION: &str = "roadmap.mutation";

#[derive(Default)]
pub struct Results {
    cases: Vec<Case>,
    /// Cases by every name under which a test might look for them.
    by_name: FxHashMap<String, Vec<usize>>,
}

fn expand(base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let Some(first_wildcard) = pattern
        .find(['*', '?', '[', '{'])
        .filter(|_| !base.join(pattern).exists())
    else {
        return Ok(vec![base.join(pattern)]);
    };
    let (fixed, rest) = pattern.split_at(
        pattern[..first_wildcard]
            .rfind(['/', '\\'])
            .map_or(0, |at| at + 1),
    );
    let (folder, glob) = (
        base.join(fixed),
        globset::GlobBuilder::new(rest)
            .literal_separator(true)
            .build()?
            .compile_matcher(),
    );
    let walk = ignore::WalkBuilder::new(&folder)
        .standard_filters(false)
        .max_depth((!rest.contains("**")).then(|| rest.split('/').count()))
        .sort_by_file_path(Ord::cmp)
        .build();
    let found: Vec<_> = walk
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| {
            path.is_file()
                && path
                    .strip_prefix(&folder)
                    .is_ok_and(|inner| glob.is_match(inner))
        })
        .collect();
    if found.is_empty() {
        bail!(
            "no results file matches `{pattern}`\nhelp: check that the tests ran, and where they write their JUnit XML"
        );
    }
    Ok(found)
}

/// A case's name without its parameters: `test_a[1]`, `retries(String)[2]`.
fn base_name(name: &str) -> &str {
    name.split(['[', '(']).next().unwrap_or(name).trim()
}

/// Whether two dotted or slashed paths agree as far as the shorter goes, from the end.
fn share_an_end(one: &str, other: &str) -> bool {
    let parts = |path| str::rsplit(path, ['.', '/', '\\']).filter(|part| !part.is_empty());
    parts(one).zip(parts(other)).all(|(a, b)| a == b)
}

impl Results {
    /// Reads files and globs, given relative to `base`.
    pub fn read(base: &Path, patterns: &[String]) -> Result<Self> {
        let mut results = Self::default();
        for pattern in patterns {
            for path in expand(base, pattern)? {
                let shown = path.strip_prefix(base).unwrap_or(&path).display();
                results.add(junit::read_file(&path).map_err(|error| {
                    anyhow!(
                        "cannot use the results in {shown}: {error}\nhelp: run the tests again, and let them finish"
                    )
                })?);
            }
        }
        Ok(results)
    }

    fn add(&mut self, mut cases: Vec<Case>) {
        // gotestsum writes a rerun as a second case of the same name, and the last attempt decides.
        let mut seen = FxHashSet::default();
        cases.reverse();
        cases.retain(|case| {
            !pattern!("^Test[^ ]*$").is_match(&case.name)
                || case.owner.is_empty()
                || seen.insert((case.owner.clone(), case.name.clone()))
        });
        for case in cases {
            let (name, base) = (case.name.trim(), base_name(&case.name));
            let spaced = spaced(name);
            let keys: FxHashSet<&str> = [name, base, &spaced]
                .into_iter()
                .chain(base.split(['/', ':']))
                .chain(name.rsplit(" > ").take(1))
                .collect();
            keys.into_iter().for_each(|key| {
                self.by_name
                    .entry(key.to_owned())
                    .or_default()
                    .push(self.cases.len())
            });
            self.cases.push(case);
        }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Case> {
        self.by_name
            .get(name)
            .into_iter()
            .flatten()
            .map(|&index| &self.cases[index])
    }

    pub fn of_command(&self, key: &str) -> Option<Outcome> {
        self.named(key)
            .filter(|case| case.owner == COMMAND && case.name == key)
            .map(|case| case.outcome)
            .max()
    }

    /// `Passed` if the mutation was caught, and `Failed` if it survived.
    pub fn of_mutation(&self, key: &str) -> Option<Outcome> {
        self.named(key)
            .filter(|case| case.owner == MUTATION)
            .map(|case| case.outcome)
            .max()
    }

    /// The worst outcome among a test's parameters and runs, or `None` if it is absent.
    pub fn of_test(&self, suite: &Suite, path: &str, test: &Test) -> Option<Outcome> {
        let language = Language::of(path)?;
        let module = path.rsplit_once('.').map_or(path, |(module, _)| module);
        let owners = &test.names[..test.names.len() - 1];
        let homes = if language == Language::Rust {
            Home::of(suite, path)
        } else {
            Vec::new()
        };
        let is_it = |case: &&Case| match language {
            _ if case.owner.starts_with("roadmap.")
                || (paths::extension(&case.file) == paths::extension(path)
                    && !share_an_end(&case.file, path)
                    && owners.is_empty()) =>
            {
                false
            }
            Language::Python => {
                let rest = owners
                    .iter()
                    .rev()
                    .try_fold(case.owner.as_str(), |rest, class| {
                        Some(rest.strip_suffix(class)?.trim_end_matches('.'))
                    });
                base_name(&case.name) == test.own_name()
                    && rest.is_some_and(|rest| share_an_end(rest, module))
            }
            Language::Rust if homes.is_empty() => case.name.ends_with(&test.name()),
            Language::Rust => homes
                .iter()
                .filter(|home| home.owns(&case.owner))
                .any(|home| {
                    let rest = case.name.strip_prefix(&home.full_name(test));
                    rest.is_some_and(|rest| {
                        rest.is_empty() || (rest.starts_with("::") && test.cases == Cases::Unknown)
                    })
                }),
            Language::Go => {
                let is_its_package = go::import_path(suite, paths::folder(path))
                    .is_some_and(|import| paths::ends_with(&import, &case.owner))
                    || paths::ends_with(&case.owner, paths::folder(path));
                (case.owner.is_empty() || is_its_package)
                    && case.name.split('/').nth(owners.len()) == Some(test.own_name())
            }
            Language::Java => share_an_end(
                &case.owner.replace('$', "."),
                &format!("{}.{}", jvm::package_of(path), owners.join(".")),
            ),
            _ => is_javascript_case(case, path, test, |name| {
                name == spaced(&test.names.join(" "))
            }),
        };
        let joined = spaced(&test.names.join(" "));
        let keys: FxHashSet<&str> = [test.own_name(), &joined].into_iter().collect();
        let indices: FxHashSet<usize> = keys
            .into_iter()
            .filter_map(|key| self.by_name.get(key))
            .flatten()
            .copied()
            .collect();
        let cases: Vec<&Case> = indices
            .into_iter()
            .map(|index| &self.cases[index])
            .filter(is_it)
            .collect();
        let mut outcomes: Vec<Outcome> = cases.iter().map(|case| case.outcome).collect();
        // Results that name no file tell of a title in several files only if all of those ran, and alike.
        if language.is_javascript()
            && !cases.is_empty()
            && cases.iter().all(|case| script_files(case).next().is_none())
        {
            let twins = suite.script_titles().get(&test.names).copied().unwrap_or(1);
            if twins > 1
                && (cases.len() < twins || outcomes.iter().any(|outcome| *outcome != outcomes[0]))
            {
                return None;
            }
        }
        if outcomes.is_empty() && language.is_javascript() && test.cases == Cases::Unknown {
            let template = pattern!(r"%[a-z#]|\$\{[^}]*\}|\$[A-Za-z0-9_.]+")
                .split(&joined)
                .map(regex::escape)
                .collect::<Vec<_>>()
                .join(".*");
            let template = regex::Regex::new(&format!("^{template}$")).ok()?;
            outcomes.extend(
                self.cases
                    .iter()
                    .filter(|case| {
                        is_javascript_case(case, path, test, |name| template.is_match(name))
                    })
                    .map(|case| case.outcome),
            );
        }
        // A file that failed to load takes its tests down with it.
        let load_failure = || {
            self.cases.iter().find(|case| {
                case.outcome == Outcome::Errored
                    && (share_an_end(&case.name, module) || share_an_end(&case.name, path))
                    && !case.name.is_empty()
            })
        };
        outcomes
            .into_iter()
            .max()
            .or_else(|| load_failure().map(|case| case.outcome))
    }

    /// The names of the cases that are written in no test file of the repository.
    pub fn unmatched(&self, suite: &Suite) -> Vec<&str> {
        let tests = self
            .cases
            .iter()
            .filter(|case| !case.owner.starts_with("roadmap.") && case.outcome != Outcome::Errored);
        let telling = |case: &'_ Case| -> Option<String> {
            let leaf = base_name(case.name.rsplit(" > ").next()?)
                .split('/')
                .next()?
                .rsplit("::")
                .find(|part| !part.starts_with("case_"))?;
            words::split(leaf)
                .max_by_key(|word| word.len())
                .map(str::to_owned)
        };
        let sought: Vec<(&Case, String)> = tests
            .filter_map(|case| Some((case, telling(case)?)))
            .collect();
        let wanted: FxHashSet<&str> = sought.iter().map(|(_, word)| word.as_str()).collect();
        let files = suite.test_files("", |_| !wanted.is_empty());
        let present_in = |path: &&str| {
            words::split(suite.snapshot.load(path).unwrap_or_default().as_str())
                .filter_map(|word| wanted.get(word).copied())
                .collect::<FxHashSet<_>>()
        };
        let present: FxHashSet<&str> = files.par_iter().flat_map_iter(present_in).collect();
        let mut unmatched: Vec<&str> = sought
            .iter()
            .filter(|(_, word)| !present.contains(word.as_str()))
            .map(|(case, _)| case.name.as_str())
            .collect();
        unmatched.sort_unstable();
        unmatched
    }
}

fn spaced(title: &str) -> String {
    title.replace(" > ", " ").trim().to_owned()
}

fn script_files(case: &Case) -> impl Iterator<Item = &String> {
    [&case.owner, &case.file]
        .into_iter()
        .chain(&case.suites)
        .filter(|name| pattern!(r"^[^ ]*\.[cm]?[jt]sx?$").is_match(name))
}

/// Vitest writes `a > b` under the file, Jest `a b`, and Node the own title inside nested suites.
fn is_javascript_case(
    case: &Case,
    path: &str,
    test: &Test,
    is_its_title: impl Fn(&str) -> bool,
) -> bool {
    let groups = &case.suites[case.suites.len().saturating_sub(test.names.len() - 1)..];
    let nested = [groups, std::slice::from_ref(&case.name)]
        .concat()
        .join(" ");
    script_files(case).all(|file| share_an_end(file, path))
        && (is_its_title(&spaced(&case.name)) || is_its_title(&spaced(&nested)))
}
