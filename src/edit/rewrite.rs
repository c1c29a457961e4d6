//! Edits to one of the user's files: shown as a diff, read back, or written with every other byte kept.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::repo::{Buffers, Snapshot, replace_file};
use crate::spec::{Criterion, Document};
use crate::text::{Edit, Text, apply_edits};

pub struct Rewrite {
    pub path: String,
    /// The text that the edits were made against.
    pub text: Arc<Text>,
    pub edits: Vec<Edit>,
}

impl Rewrite {
    pub fn new(path: &str, text: &Arc<Text>, edits: Vec<Edit>) -> Self {
        Self {
            path: path.to_owned(),
            text: Arc::clone(text),
            edits,
        }
    }

    pub fn edited(&self) -> Option<Text> {
        let bytes = apply_edits(self.text.as_str().as_bytes(), &self.text, &self.edits)?;
        Text::from_bytes(&bytes)
    }

    pub(super) fn write(&self, snapshot: &Snapshot) -> Result<()> {
        let path = &self.path;
        self.replace(snapshot)
            .map_err(|why| anyhow!("{path} was left alone: {why}"))
    }

    fn replace(&self, snapshot: &Snapshot) -> Result<()> {
        if snapshot.is_unsaved(&self.path) {
            bail!("it has unsaved edits");
        }
        if snapshot.blob(&self.path).is_some() {
            bail!("it is outside the sparse checkout");
        }
        let original = snapshot
            .bytes(&self.path)
            .map_err(|error| anyhow!("it {error}"))?;
        let Some(content) = apply_edits(&original, &self.text, &self.edits) else {
            bail!("it changed after it was read, or has bytes that are invalid in its encoding");
        };
        let file = snapshot.repo.root.join(&self.path);
        Ok(replace_file(&file, Some(&original), &content)?)
    }
}

type CriteriaByPath = BTreeMap<String, Vec<Criterion>>;

/// The documents as they would be after some edits, before any of those is written.
pub struct ReadBack {
    edited: Snapshot,
    before: CriteriaByPath,
    after: CriteriaByPath,
}

impl ReadBack {
    pub fn new<'r>(
        snapshot: &Snapshot,
        rewrites: impl IntoIterator<Item = &'r Rewrite>,
        read: impl Fn(&Snapshot) -> Vec<Document>,
    ) -> Result<Self> {
        let mut buffers = Buffers::new();
        for rewrite in rewrites {
            let Some(edited) = rewrite.edited() else {
                bail!("the edits to {} overlap", rewrite.path);
            };
            buffers.insert(rewrite.path.clone(), edited.as_str().into());
        }
        let edited = snapshot.edited(&buffers);
        let criteria = |snapshot: &Snapshot| {
            let documents = read(snapshot).into_iter();
            documents.map(|it| (it.path, it.criteria)).collect()
        };
        Ok(Self {
            before: criteria(snapshot),
            after: criteria(&edited),
            edited,
        })
    }

    /// A document's criteria before the edits, and after them.
    pub fn criteria(&self, path: &str) -> [&[Criterion]; 2] {
        [&self.before, &self.after].map(|all| all.get(path).map_or(&[][..], Vec::as_slice))
    }

    /// Says so if a document would gain or lose criteria.
    pub fn miscount(&self, path: &str) -> Option<String> {
        let [was, is] = self.criteria(path).map(<[_]>::len);
        (was != is).then(|| format!("the number of criteria in {path} would go from {was} to {is}"))
    }

    /// The edited files, unless any document would gain or lose criteria.
    pub fn accept(self) -> Result<Snapshot> {
        let paths: BTreeSet<&String> = self.before.keys().chain(self.after.keys()).collect();
        if let Some(problem) = paths.into_iter().find_map(|path| self.miscount(path)) {
            bail!("nothing was written, because {problem}\nhelp: make this edit by hand");
        }
        Ok(self.edited)
    }
}
