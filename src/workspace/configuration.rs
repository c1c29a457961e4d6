//! Finding and reading the configuration.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::config::{self, Config};
use crate::limits::FILE_BYTES;
use crate::repo::{Buffers, Repo, read_limited};
use crate::text::Text;

/// A configuration file that the user chose.
pub struct ConfigFile {
    /// As messages show it.
    pub name: String,
    pub path: PathBuf,
}

/// The configuration, which is empty if there is no file, and notes on how it was read.
pub(super) fn read(
    repo: &Repo,
    chosen: Option<&ConfigFile>,
    buffers: &Buffers,
) -> Result<(Config, Vec<String>)> {
    let mut notes = Vec::new();
    let (name, bytes) = match chosen {
        Some(ConfigFile { name, path }) => {
            let bytes = match repo.read_if_staged(path)? {
                Some(staged) => staged,
                None => {
                    read_limited(path, FILE_BYTES).map_err(|error| anyhow!("{name} {error}"))?
                }
            };
            (name.as_str(), bytes)
        }
        None => find(repo, buffers, &mut notes)?,
    };
    let text = Text::from_bytes(&bytes).ok_or_else(|| anyhow!("{name} is not text"))?;
    if text.is_damaged() {
        notes.push(super::not_utf8(name));
    }
    Ok((Config::parse(name, text)?, notes))
}

fn find(
    repo: &Repo,
    buffers: &Buffers,
    notes: &mut Vec<String>,
) -> Result<(&'static str, Vec<u8>)> {
    let spare_name = config::FILE_NAMES[0];
    for name in config::FILE_NAMES {
        let content = match buffers.get(name) {
            Some(unsaved) => Some(unsaved.as_bytes().to_vec()),
            None => repo.read_own_file(name)?,
        };
        let Some(bytes) = content else { continue };
        if !config::is_foreign(&bytes) {
            return Ok((name, bytes));
        }
        notes.push(format!(
            "{name} holds other data and no setting of this tool, so it is not read; \
             settings go in {spare_name}"
        ));
    }
    // `init` writes to this name, so it must not be another tool's file.
    if repo.root.join(config::FILE_NAME).exists() {
        return Ok((spare_name, Vec::new()));
    }
    Ok((config::FILE_NAME, Vec::new()))
}
