//! Text on standard input, which `-` stands for.

use std::io::{IsTerminal, Read};

use anyhow::{Context, Result, bail};

use super::output;
use crate::limits::FILE_BYTES;
use crate::ops::input::commits_named;
use crate::repo::{Commit, ObjectId, ReadError};
use crate::text::words::{list, shorten};
use crate::text::{self, STDIN, Text, pattern};
use crate::workspace::{self, Workspace};

#[derive(clap::Args)]
pub struct At {
    /// With `-`: when the text was written, as a revision, a date or a merged pull request ('#777')
    #[arg(long, value_name = "REV|DATE|#PR")]
    at: Option<String>,
}

pub struct Input {
    /// Exactly as they came.
    pub bytes: Vec<u8>,
    /// The commits that it may have been written against. With none, it may be any.
    pub commits: Vec<ObjectId>,
}

impl Input {
    /// If `paths` is `-`, reads standard input and adds it to the workspace as a document.
    pub fn read(workspace: &mut Workspace, paths: &[String], at: &At) -> Result<Option<Self>> {
        if !paths.iter().any(|path| path == "-") {
            if at.at.is_some() {
                bail!(
                    "--at dates text on standard input, and files are dated by their history\n\
                     help: give `-` as the only path, or leave --at out"
                );
            }
            return Ok(None);
        }
        if paths.len() > 1 {
            bail!("`-` cannot be given with other paths\nhelp: run the command once for each");
        }
        let bytes = read_bytes()?;
        let Some(text) = text::decode(&bytes) else {
            bail!(
                "standard input {}\nhelp: send it as UTF-8",
                ReadError::Binary
            );
        };
        if text.trim().is_empty() {
            bail!("standard input is empty\nhelp: check the command that feeds it");
        }
        if pattern!(r"\Acommit [0-9a-f]{7,64}.*\n(?:\w+:.*\n)+\s*\n {4}").is_match(&text) {
            bail!(
                "git has indented this message, so it would be passed over as code\n\
                 help: use `git log -1 --format=%B REV`, and give REV to --at"
            );
        }
        if Text::from_bytes(&bytes).is_some_and(|text| text.is_damaged()) {
            output::warn(&format!("note: {}", workspace::not_utf8(STDIN)));
        }
        let commits = date(workspace, &text, at)?;
        workspace.set_buffer(STDIN, &text);
        workspace.refresh()?;
        Ok(Some(Self { bytes, commits }))
    }
}

fn read_bytes() -> Result<Vec<u8>> {
    let stdin = std::io::stdin();
    if stdin.is_terminal() {
        output::warn("note: reading the text from the terminal; end it with Ctrl-D");
    }
    let mut bytes = Vec::new();
    let read = stdin.take(FILE_BYTES + 1).read_to_end(&mut bytes);
    read.context("cannot read standard input")?;
    if bytes.len() as u64 > FILE_BYTES {
        bail!(
            "standard input {}",
            ReadError::TooLarge { limit: FILE_BYTES }
        );
    }
    Ok(bytes)
}

/// The commits to read the text against. It says which, since all the verdicts rest on that.
fn date(workspace: &Workspace, text: &str, at: &At) -> Result<Vec<ObjectId>> {
    let repo = workspace.repo();
    if let Some(when) = &at.at {
        let commit = repo.require_history()?.commit_at(when)?;
        output::warn(&format!("note: reading the text as of {}", title(commit)));
        return Ok(vec![commit.id]);
    }
    let Ok(history) = &repo.history else {
        return Ok(Vec::new());
    };
    let named = commits_named(history, text);
    match named[..] {
        [] => {}
        [commit] => output::warn(&format!(
            "note: reading the text as of {}, which it names; --at overrules that",
            title(commit)
        )),
        _ => output::warn(&format!(
            "note: reading the text as of one of the commits that it names: {}",
            list(named.iter().map(|commit| commit.id.short()), 4)
        )),
    }
    Ok(named.iter().map(|commit| commit.id).collect())
}

fn title(commit: &Commit) -> String {
    format!("{} \"{}\"", commit.id.short(), shorten(&commit.subject, 60))
}
