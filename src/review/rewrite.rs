//! Edits to one of the user's files, shown as a diff or written with every other byte kept.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::repo::{Snapshot, replace_file};
use crate::text::{Edit, Text, apply_edits};

pub struct Rewrite {
    pub path: String,
    /// The text that the edits were made against.
    pub text: Arc<Text>,
    pub edits: Vec<Edit>,
}

impl Rewrite {
    pub fn edited(&self) -> Option<Text> {
        Text::from_bytes(apply_edits(
            self.text.as_str().as_bytes(),
            &self.text,
            &self.edits,
        )?)
    }

    pub fn write(&self, snapshot: &Snapshot) -> Result<()> {
        let refused = |why: String| anyhow!("{} was left alone: {why}", self.path);
        if snapshot.blob(&self.path).is_some() {
            return Err(refused("it is outside the sparse checkout".to_owned()));
        }
        let original = snapshot
            .bytes(&self.path)
            .map_err(|error| refused(format!("it {error}")))?;
        let content = apply_edits(&original, &self.text, &self.edits).ok_or_else(|| {
            refused(
                "it changed after it was read, or has bytes that are invalid in its encoding"
                    .to_owned(),
            )
        })?;
        replace_file(
            &snapshot.repo.root.join(&self.path),
            Some(&original),
            &content,
        )
        .map_err(|error| refused(error.to_string()))
    }
}
