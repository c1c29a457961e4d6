//! `roadmap.lock`: a version line, then one sorted line of JSON for each pinned citation.

pub mod by_pin;
pub mod fingerprint;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::origin::pairing::{SAME_CLAIM, similarity};
use crate::repo::{FileIndex, Repo, Snapshot, replace_file};
use crate::spec::Citation;
use crate::text::{Edit, Text};
use fingerprint::Fingerprint;

pub const LOCK_FILE: &str = "roadmap.lock";
const VERSION: u32 = 1;
const HEADER: &str = "# What each citation means. Written by `roadmap pin`; commit it.\n";
const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];
const HOW_TO_RESTORE: &str = "help: restore it with `git checkout -- roadmap.lock`, \
                              or delete it and run `roadmap pin` in a full clone";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub doc: String,
    /// The citation's path and numbers: its [`Citation::token`].
    pub cite: String,
    /// The words around the citation.
    pub near: String,
    pub means: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Meaning {
    Code(PinnedCode),
    /// A file that is not in this repository.
    External,
    /// The number was past the end of its file.
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PinnedCode {
    pub path: String,
    /// The first cited line, for people and for recognising it once edited.
    pub text: String,
    #[serde(flatten)]
    pub fingerprint: Fingerprint,
    /// Whether another file had the same lines. If so, finding them there does not show a move.
    pub copied: bool,
    /// For lines that had already been edited when they were pinned, what they were edited into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub became: Option<Box<Fingerprint>>,
}

impl Pin {
    pub(super) fn new(doc: &str, citation: &Citation, means: Meaning) -> Self {
        Self {
            doc: doc.to_owned(),
            cite: citation.token(),
            near: citation.context.clone(),
            means,
        }
    }
}

/// What the repairs of one file do to the lock.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PinMoves {
    pub removed: Vec<Pin>,
    pub added: Vec<Pin>,
}

#[derive(Clone, Default)]
pub struct Lock {
    /// By the path of their document.
    pub pins: BTreeMap<String, Vec<Pin>>,
    /// The file as it was read, if there is one.
    original: Option<Vec<u8>>,
}

impl Lock {
    pub fn read(snapshot: &Snapshot) -> Result<Self> {
        let bytes = if snapshot.is_work_tree && !snapshot.is_unsaved(LOCK_FILE) {
            snapshot.repo.read_own_file(LOCK_FILE)?
        } else {
            snapshot.bytes(LOCK_FILE).ok()
        };
        bytes.map_or(Ok(Self::default()), Self::parse)
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let Some(text) = crate::text::decode(&bytes) else {
            bail!("{LOCK_FILE} is not text\n{HOW_TO_RESTORE}");
        };
        check_for_conflict(&text)?;
        let mut lines = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
        let (first, number) = lines.next().unwrap_or(("", 1));
        check_version(first, number)?;

        let mut pins: BTreeMap<String, Vec<Pin>> = BTreeMap::new();
        for (line, number) in lines {
            match serde_json::from_str::<Pin>(line) {
                Ok(pin) => pins.entry(pin.doc.clone()).or_default().push(pin),
                Err(error) => bail!(
                    "{LOCK_FILE}:{number}: this line is damaged at column {}\n{HOW_TO_RESTORE}",
                    error.column()
                ),
            }
        }
        Ok(Self {
            pins,
            original: Some(bytes),
        })
    }

    pub fn exists(&self) -> bool {
        self.original.is_some()
    }

    /// The lock after these moves, or `None` if they change nothing, as when it has them already.
    pub fn moved<'a>(&self, moves: impl IntoIterator<Item = &'a PinMoves>) -> Option<Self> {
        let mut lock = self.clone();
        for PinMoves { removed, added } in moves {
            for pin in removed {
                if let Some(pins) = lock.pins.get_mut(&pin.doc) {
                    pins.retain(|other| other != pin);
                }
            }
            for pin in added {
                let pins = lock.pins.entry(pin.doc.clone()).or_default();
                if !pins.contains(pin) {
                    pins.push(pin.clone());
                }
            }
        }
        if lock.pins == self.pins {
            return None;
        }
        Some(lock)
    }

    /// Writes the lock, unless it is unchanged, and says whether it did.
    pub fn write(&self, repo: &Repo) -> Result<bool> {
        let content = self.render()?;
        let original = self.original.as_deref();
        if original == Some(content.as_bytes()) {
            return Ok(false);
        }
        replace_file(&repo.root.join(LOCK_FILE), original, content.as_bytes())
            .with_context(|| format!("{LOCK_FILE} was not written"))?;
        Ok(true)
    }

    /// The text that was read, and the edits that bring it up to date.
    pub fn edits(&self) -> Option<(Text, Vec<Edit>)> {
        let old = Text::from_bytes(self.original.as_deref().unwrap_or_default())?;
        let new = Text::new(self.render().ok()?);
        let old_lines: Vec<&str> = old.as_str().split_inclusive('\n').collect();
        let new_lines: Vec<&str> = new.as_str().split_inclusive('\n').collect();
        let start_of = |index: usize| old.line_span(index as u32 + 1).start;
        let mut edits = Vec::new();
        for (removed, added) in super::hunks(&old_lines, &new_lines) {
            edits.push(Edit {
                span: start_of(removed.start)..start_of(removed.end),
                replacement: new_lines[added].concat(),
            });
        }
        Some((old, edits))
    }

    /// The file's text, with the line ends that it had before.
    fn render(&self) -> Result<String> {
        let mut lines = BTreeSet::new();
        for pin in self.pins.values().flatten() {
            lines.insert(serde_json::to_string(pin)?);
        }
        let mut content = format!("{HEADER}version: {VERSION}\n");
        for line in lines {
            content.push_str(&line);
            content.push('\n');
        }
        if let Some(original) = &self.original
            && original.ends_with(b"\r\n")
        {
            content = content.replace('\n', "\r\n");
        }
        Ok(content)
    }

    /// The pin of each citation. A pin still applies after its sentence is reworded or its document
    /// is renamed. It stops applying when the citation's path or numbers are edited.
    pub fn pins_for(
        &self,
        doc: &str,
        citations: &[Citation],
        files: &FileIndex,
    ) -> Vec<Option<&Pin>> {
        let mut by_token: FxHashMap<&str, Vec<&Pin>> = FxHashMap::default();
        for pin in self.pins_of_document(doc, files) {
            by_token.entry(&pin.cite).or_default().push(pin);
        }
        if by_token.is_empty() {
            return vec![None; citations.len()];
        }
        let contexts = citations.iter().map(|each| each.context.as_str()).collect();
        citations
            .iter()
            .map(|citation| {
                let same_token = by_token.get(citation.token().as_str())?;
                choose_pin(same_token, doc, citation, &contexts)
            })
            .collect()
    }

    /// A document with no pins may have been renamed, so it gets those of documents that are gone.
    fn pins_of_document(&self, doc: &str, files: &FileIndex) -> Vec<&Pin> {
        if let Some(own) = self.pins.get(doc) {
            return own.iter().collect();
        }
        let mut orphans = Vec::new();
        for (other, pins) in &self.pins {
            if !files.contains(other) {
                orphans.extend(pins);
            }
        }
        orphans
    }
}

/// Chooses by the words around the citation, and gives up if the pins that fit disagree.
/// `contexts` has the words around each citation of the document.
fn choose_pin<'l>(
    same_token: &[&'l Pin],
    doc: &str,
    citation: &Citation,
    contexts: &FxHashSet<&str>,
) -> Option<&'l Pin> {
    let mut fitting = same_token.to_vec();
    if fitting.iter().any(|pin| pin.near == citation.context) {
        fitting.retain(|pin| pin.near == citation.context);
    } else {
        // If another citation has a pin's exact words, the pin was made for that one.
        fitting.retain(|pin| {
            pin.doc == doc
                && !contexts.contains(pin.near.as_str())
                && similarity(&pin.near, &citation.context) >= SAME_CLAIM
        });
    }
    let first = *fitting.first()?;
    if fitting.iter().any(|pin| pin.means != first.means) {
        return None;
    }
    Some(first)
}

fn check_for_conflict(text: &str) -> Result<()> {
    for (line, number) in text.lines().zip(1..) {
        if CONFLICT_MARKERS.iter().any(|mark| line.starts_with(mark)) {
            bail!(
                "{LOCK_FILE}:{number}: a merge conflict is not resolved\n\
                 help: keep the lines of both sides, delete the markers, and run `roadmap pin`"
            );
        }
    }
    Ok(())
}

fn check_version(line: &str, number: usize) -> Result<()> {
    let version = line.strip_prefix("version:").unwrap_or_default();
    match version.trim().parse::<u32>() {
        Ok(VERSION) => Ok(()),
        Ok(newer) if newer > VERSION => bail!(
            "{LOCK_FILE}:{number}: it has format version {newer}, \
             and this roadmap reads up to {VERSION}\n\
             help: upgrade roadmap"
        ),
        _ => bail!(
            "{LOCK_FILE}:{number}: it is damaged: `version: {VERSION}` should come first\n\
             {HOW_TO_RESTORE}"
        ),
    }
}
