//! The files that `init` offers a repository.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use crate::model::Model;
use crate::repo::{Snapshot, paths, replace_file};
use crate::text::pattern;
use crate::text::words::list;

const STARTER_PATH: &str = "specs/roadmap.md";
pub const STARTER: &str = include_str!("../../templates/starter.md");
const SETTINGS: &str = include_str!("../../templates/starter.yaml");

/// A repository with more files or commits than these is past its first days.
const MOST_FILES_OF_A_NEW_PROJECT: usize = 50;
const MOST_COMMITS_OF_A_NEW_PROJECT: usize = 20;

/// How an agent links tests: a skill file, whose body is also the MCP prompt.
pub const LINKING_SKILL: &str = include_str!("../../templates/agents/link-tests.md");
/// Claude Code reads this beside any `CLAUDE.md`.
pub const CLAUDE_RULE: &str = ".claude/rules/roadmap.md";

pub struct NewFile {
    pub path: String,
    pub content: String,
}

/// The configuration, and a starter spec for a new project that has no criterion yet.
pub fn files(model: &Model) -> Vec<NewFile> {
    let settings = SETTINGS.replace("{found}", &where_criteria_are(model));
    let mut files = vec![NewFile::new(&model.config.path, &settings)];
    if model.criteria().len() == 0 && !is_mature(&model.snapshot) {
        files.push(NewFile::new(STARTER_PATH, STARTER));
    }
    files
}

/// Whether a made-up spec would be noise among what the repository has.
pub fn is_mature(snapshot: &Snapshot) -> bool {
    let head = snapshot.history().zip(snapshot.tip());
    let old = head.and_then(|(it, tip)| it.ancestry(tip).nth(MOST_COMMITS_OF_A_NEW_PROJECT));
    old.is_some() || snapshot.files.all().len() > MOST_FILES_OF_A_NEW_PROJECT
}

/// The files that set up Claude Code, Codex and Cursor, each with the text that shows that it has
/// been done.
pub fn agent_files(snapshot: &Snapshot) -> Vec<(NewFile, &'static str)> {
    let instructions = include_str!("../../templates/agents/instructions.md");
    let servers = include_str!("../../templates/agents/mcp.json");
    let codex = include_str!("../../templates/agents/codex.toml");
    let hooks = include_str!("../../templates/agents/settings.json");
    let mut files = vec![
        ("AGENTS.md", instructions, "roadmap next"),
        (".mcp.json", servers, "\"roadmap\""),
        (".cursor/mcp.json", servers, "\"roadmap\""),
        (".codex/config.toml", codex, "mcp_servers.roadmap"),
        (".claude/settings.json", hooks, "roadmap check"),
        (
            ".claude/skills/link-tests/SKILL.md",
            LINKING_SKILL,
            "roadmap suggest",
        ),
        (
            ".agents/skills/link-tests/SKILL.md",
            LINKING_SKILL,
            "roadmap suggest",
        ),
    ];
    if has_own_claude_file(snapshot) {
        files.push((CLAUDE_RULE, instructions, "roadmap next"));
    }
    let file = |(path, content, sign)| (NewFile::new(path, content), sign);
    files.into_iter().map(file).collect()
}

/// Whether Claude Code reads a `CLAUDE.md` in place of `AGENTS.md`, and learns nothing of us there.
fn has_own_claude_file(snapshot: &Snapshot) -> bool {
    let leads_to_us = pattern!(r"@[./]*AGENTS\.md|roadmap next");
    // These are often kept out of git, and so out of the snapshot.
    let paths = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"].into_iter();
    let mut present = paths
        .filter(|path| snapshot.repo.root.join(path).is_file())
        .peekable();
    present.peek().is_some()
        && !present.any(|path| {
            snapshot
                .text(path)
                .is_ok_and(|text| leads_to_us.is_match(text.as_str()))
        })
}

/// The top folders that hold criteria, as words for a one-line comment.
fn where_criteria_are(model: &Model) -> String {
    let mut folders = BTreeSet::new();
    for roadmap in model.roadmaps() {
        let folder = paths::folder(roadmap.document.path());
        folders.insert(folder.split_once('/').map_or(folder, |(top, _)| top));
    }
    if folders.is_empty() {
        return "specs/".to_owned();
    }
    let names = folders.into_iter().map(|folder| match folder {
        "" => "the root".to_owned(),
        folder => format!("{folder}/"),
    });
    list(names, 5).replace('\n', " ")
}

impl NewFile {
    fn new(path: &str, content: &str) -> Self {
        Self {
            path: path.to_owned(),
            content: content.to_owned(),
        }
    }

    /// Writes the file unless its name or a folder's is taken, and says whether it did.
    pub fn create(&self, root: &Path) -> Result<bool> {
        let full = root.join(&self.path);
        let folder = full.parent().unwrap_or(root);
        let mut folders = folder.ancestors().take_while(|it| *it != root);
        if full.symlink_metadata().is_ok() || folders.any(|it| it.is_symlink() || it.is_file()) {
            return Ok(false);
        }
        std::fs::create_dir_all(folder)?;
        // A checkout of this project on Windows gives the templates other line ends.
        let content = self.content.replace("\r\n", "\n");
        replace_file(&full, None, content.as_bytes())
            .with_context(|| format!("cannot write {}", self.path))?;
        Ok(true)
    }
}
