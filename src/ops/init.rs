//! The files that `init` offers a repository.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use crate::model::Model;
use crate::repo::{paths, replace_file};
use crate::text::words::list;

const STARTER_PATH: &str = "specs/roadmap.md";
const STARTER: &str = include_str!("../../templates/starter.md");
const SETTINGS: &str = include_str!("../../templates/starter.yaml");

pub struct NewFile {
    pub path: String,
    pub content: String,
}

/// The configuration, and a starter spec if there is no criterion yet.
pub fn files(model: &Model) -> Vec<NewFile> {
    let settings = SETTINGS.replace("{found}", &where_criteria_are(model));
    let mut files = vec![NewFile {
        path: model.config.path.clone(),
        content: settings,
    }];
    if model.criteria().len() == 0 {
        files.push(NewFile {
            path: STARTER_PATH.to_owned(),
            content: STARTER.to_owned(),
        });
    }
    files
}

/// The files that set up a coding agent, each with the text that shows that it has been done.
pub fn agent_files() -> [(NewFile, &'static str); 3] {
    let file = |path: &str, content: &str| NewFile {
        path: path.to_owned(),
        content: content.to_owned(),
    };
    let instructions = include_str!("../../templates/agents/instructions.md");
    let servers = include_str!("../../templates/agents/mcp.json");
    let hooks = include_str!("../../templates/agents/settings.json");
    [
        (file("AGENTS.md", instructions), "roadmap next"),
        (file(".mcp.json", servers), "\"roadmap\""),
        (file(".claude/settings.json", hooks), "roadmap check"),
    ]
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
    /// Writes the file unless its name is taken, and says whether it did.
    pub fn create(&self, root: &Path) -> Result<bool> {
        let full = root.join(&self.path);
        let folder = full.parent().unwrap_or(root);
        if full.symlink_metadata().is_ok() || folder.is_symlink() {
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
