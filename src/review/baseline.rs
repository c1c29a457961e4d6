//! Findings that are already known, by what they say and not where: the baseline file, and `--since`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::config::{Rule, explain_yaml_error};
use crate::repo::{FileIndex, Repo, replace_file};
use crate::rules::Finding;

pub const FILE_NAME: &str = "roadmap-baseline.yaml";
const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    path: String,
    rule: String,
    subject: String,
}

#[derive(Deserialize)]
struct Stored {
    findings: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// How often each finding is known to occur.
#[derive(Default)]
pub struct Known(BTreeMap<Entry, usize>);

fn entry(finding: &Finding) -> Entry {
    Entry {
        path: finding.path.clone(),
        rule: finding.rule.name().to_owned(),
        subject: finding.subject.clone(),
    }
}

impl FromIterator<Entry> for Known {
    fn from_iter<T: IntoIterator<Item = Entry>>(entries: T) -> Self {
        let mut known = Self::default();
        entries
            .into_iter()
            .for_each(|entry| *known.0.entry(entry).or_default() += 1);
        known
    }
}

impl Known {
    /// Missing history is never known debt, or a shallow clone would pass with nothing checked.
    pub fn of(findings: &[Finding]) -> Self {
        findings
            .iter()
            .filter(|finding| finding.rule != Rule::UncheckedRef)
            .map(entry)
            .collect()
    }

    pub fn read(repo: &Repo) -> Result<Self> {
        let Some(bytes) = repo.read_own_file(FILE_NAME)? else {
            return Ok(Self::default());
        };
        let text = crate::text::decode(&bytes).unwrap_or_default();
        let damaged = |error: serde_yaml::Error| {
            let explained = explain_yaml_error(FILE_NAME, &error);
            anyhow!(
                "{}\nhelp: restore it from git, or delete it and run `roadmap check --write-baseline`",
                explained.lines().next().unwrap_or_default()
            )
        };
        let version = serde_yaml::from_str::<Header>(&text)
            .map_err(damaged)?
            .version;
        if version > VERSION {
            bail!(
                "{FILE_NAME} has format version {version}, and this roadmap reads up to {VERSION}\nhelp: upgrade roadmap"
            );
        }
        Ok(serde_yaml::from_str::<Stored>(&text)
            .map_err(damaged)?
            .findings
            .into_iter()
            .flatten()
            .collect())
    }

    /// Records `findings` in place of what is known of the files that were checked.
    pub fn rewrite(
        self,
        repo: &Repo,
        findings: &[Finding],
        was_checked: impl Fn(&str) -> bool,
    ) -> Result<usize> {
        let mut known = Self::of(findings);
        known.0.extend(
            self.0
                .into_iter()
                .filter(|(entry, _)| !was_checked(&entry.path)),
        );
        let mut content = format!(
            "# Findings that `roadmap check` passes over. Written by `roadmap check --write-baseline`.\nversion: {VERSION}\nfindings:\n"
        );
        for (entry, &count) in &known.0 {
            content += &format!("  - {}\n", serde_json::to_string(entry)?).repeat(count);
        }
        replace_file(
            &repo.root.join(FILE_NAME),
            repo.read_own_file(FILE_NAME)?.as_deref(),
            content.as_bytes(),
        )
        .with_context(|| format!("{FILE_NAME} was not written"))?;
        Ok(known.0.values().sum())
    }

    /// Removes the known findings, and gives how many there were. Those of a renamed file stay known.
    pub fn subtract(self, findings: &mut Vec<Finding>, files: &FileIndex) -> usize {
        let mut left = Self::default();
        for (entry, count) in self.0 {
            let path = if files.contains(&entry.path) {
                entry.path.clone()
            } else {
                String::new()
            };
            *left.0.entry(Entry { path, ..entry }).or_default() += count;
        }
        let before = findings.len();
        findings.retain(|finding| {
            let mut take = |entry: Entry| {
                left.0
                    .get_mut(&entry)
                    .filter(|count| **count > 0)
                    .map(|count| *count -= 1)
                    .is_some()
            };
            !take(entry(finding))
                && !take(Entry {
                    path: String::new(),
                    ..entry(finding)
                })
        });
        before - findings.len()
    }
}
