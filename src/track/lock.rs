//! `roadmap.lock`: a version line, then one sorted line of JSON for each pinned citation.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::pairing::{SAME_CLAIM, likeness};
use crate::repo::{FileIndex, Repo, Snapshot, replace_file};
use crate::spec::Citation;

pub const LOCK_FILE: &str = "roadmap.lock";
const VERSION: u32 = 1;
const HEADER: &str = "# What each citation means. Written by `roadmap pin`; commit it.\n";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub doc: String,
    pub cite: String,
    /// The words around the citation.
    pub near: String,
    pub means: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Meaning {
    Code {
        path: String,
        /// The first cited line, for people and for recognising it once edited.
        text: String,
        #[serde(flatten)]
        fingerprint: Fingerprint,
        /// Whether another file had the same lines, so that finding them there shows no move.
        copied: bool,
        /// What the lines had been edited into when they were pinned, which only history could tell.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        became: Option<Box<Fingerprint>>,
    },
    External,
    Nothing,
}

#[derive(Clone, Default)]
pub struct Lock {
    pub pins: BTreeMap<String, Vec<Pin>>,
    /// The file as it was read, if there is one.
    original: Option<Vec<u8>>,
}

impl Lock {
    pub fn read(snapshot: &Snapshot) -> Result<Self> {
        let bytes = if snapshot.is_work_tree {
            snapshot.repo.read_own_file(LOCK_FILE)?
        } else {
            snapshot.bytes(LOCK_FILE).ok()
        };
        bytes.map_or_else(|| Ok(Self::default()), Self::parse)
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        const RESTORE: &str = "help: restore it with `git checkout -- roadmap.lock`, or delete it and run `roadmap pin` in a full clone";
        let text = crate::text::decode(&bytes)
            .ok_or_else(|| anyhow!("{LOCK_FILE} is not text\n{RESTORE}"))?;
        if let Some(index) = text.lines().position(|line| {
            ["<<<<<<<", "=======", ">>>>>>>"]
                .iter()
                .any(|marker| line.starts_with(marker))
        }) {
            bail!(
                "{LOCK_FILE}:{}: a merge conflict is not resolved\nhelp: keep the lines of both sides, delete the markers, and run `roadmap pin`",
                index + 1
            );
        }
        let mut lines = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
        let (first, number) = lines.next().unwrap_or(("", 1));
        match first
            .strip_prefix("version:")
            .and_then(|version| version.trim().parse::<u32>().ok())
        {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => bail!(
                "{LOCK_FILE}:{number}: it has format version {newer}, and this roadmap reads up to {VERSION}\nhelp: upgrade roadmap"
            ),
            _ => bail!(
                "{LOCK_FILE}:{number}: it is damaged: `version: {VERSION}` should come first\n{RESTORE}"
            ),
        }
        let mut pins: BTreeMap<String, Vec<Pin>> = BTreeMap::new();
        for (line, number) in lines {
            let pin: Pin = serde_json::from_str(line).map_err(|error| {
                anyhow!(
                    "{LOCK_FILE}:{number}: this line is damaged at column {}\n{RESTORE}",
                    error.column()
                )
            })?;
            pins.entry(pin.doc.clone()).or_default().push(pin);
        }
        Ok(Self {
            pins,
            original: Some(bytes),
        })
    }

    pub fn exists(&self) -> bool {
        self.original.is_some()
    }

    /// Writes the lock, unless it is unchanged, and says whether it did.
    pub fn write(&self, repo: &Repo) -> Result<bool> {
        let mut lines = self
            .pins
            .values()
            .flatten()
            .map(serde_json::to_string)
            .collect::<Result<Vec<_>, _>>()?;
        lines.sort();
        lines.dedup();
        let mut content = format!(
            "{HEADER}version: {VERSION}\n{}",
            lines
                .iter()
                .map(|line| format!("{line}\n"))
                .collect::<String>()
        );
        if self
            .original
            .as_ref()
            .is_some_and(|bytes| bytes.ends_with(b"\r\n"))
        {
            content = content.replace('\n', "\r\n");
        }
        if self.original.as_deref() == Some(content.as_bytes()) {
            return Ok(false);
        }
        replace_file(
            &repo.root.join(LOCK_FILE),
            self.original.as_deref(),
            content.as_bytes(),
        )
        .with_context(|| format!("{LOCK_FILE} was not written"))?;
        Ok(true)
    }

    /// The pin of each citation. It outlives rewording and a renamed document, and lapses with the token.
    pub fn pins_for(
        &self,
        doc: &str,
        citations: &[Citation],
        files: &FileIndex,
    ) -> Vec<Option<&Pin>> {
        let mut by_token: rustc_hash::FxHashMap<&str, Vec<&Pin>> = Default::default();
        let orphans = || {
            self.pins
                .iter()
                .filter(|(other, _)| !files.contains(other))
                .flat_map(|(_, pins)| pins)
                .collect()
        };
        self.pins
            .get(doc)
            .map_or_else(orphans, |own| own.iter().collect::<Vec<_>>())
            .into_iter()
            .for_each(|pin| by_token.entry(&pin.cite).or_default().push(pin));
        let contexts: rustc_hash::FxHashSet<&str> = citations
            .iter()
            .map(|citation| citation.context.as_str())
            .collect();
        let pin_for = |citation: &Citation| {
            let pins = by_token.get(citation.token().as_str())?;
            // A pin whose very words another citation has is that one's, whatever its number is now.
            let is_near = |pin: &&Pin| {
                pin.doc == doc
                    && !contexts.contains(pin.near.as_str())
                    && likeness(&pin.near, &citation.context) >= SAME_CLAIM
            };
            let exact: Vec<&Pin> = pins
                .iter()
                .copied()
                .filter(|pin| pin.near == citation.context)
                .collect();
            let fitting = if exact.is_empty() {
                pins.iter().copied().filter(is_near).collect()
            } else {
                exact
            };
            fitting
                .first()
                .copied()
                .filter(|first| fitting.iter().all(|pin| pin.means == first.means))
        };
        citations
            .iter()
            .map(|citation| {
                if by_token.is_empty() {
                    None
                } else {
                    pin_for(citation)
                }
            })
            .collect()
    }
}
