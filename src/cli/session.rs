//! A workspace as the command line sees it: paths are relative to the current folder, and what
//! could not be read is said on standard error.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::input::Input;
use super::output;
use crate::config::Scope;
use crate::model::{LooseEnd, Model, Question, Request};
use crate::proof::Results;
use crate::repo::{Commit, paths};
use crate::text::STDIN;
use crate::text::words::{count, list, nearest};
use crate::workspace::{self, ConfigFile, Workspace};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Options {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    /// Read the configuration from FILE instead of roadmap.yaml
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    /// Neither read nor write the cache in the git directory
    #[arg(long, global = true)]
    no_cache: bool,
}

#[derive(Default, clap::Args)]
pub struct ResultFiles {
    /// JUnit XML files or globs; with them, only a test that passed proves anything
    #[arg(long, value_name = "FILE", num_args = 1..)]
    results: Vec<String>,
}

pub struct Session {
    /// The folder that the command was started in.
    pub folder: PathBuf,
    pub workspace: Workspace,
    /// The text on standard input, if the command is about that.
    pub input: Option<Input>,
}

impl Session {
    pub fn open(options: &Options) -> Result<Self> {
        let start = options.directory.as_deref().unwrap_or(Path::new("."));
        let config_file = options.config.as_ref().map(|file| ConfigFile {
            name: paths::with_slashes(file).replace("//", "/"),
            path: start.join(file),
        });
        let workspace = Workspace::open(start, config_file, !options.no_cache)?;
        for note in workspace.notes() {
            output::warn(&format!("note: {note}"));
        }
        Ok(Self {
            folder: paths::canonical(start)?,
            workspace,
            input: None,
        })
    }

    /// A path from the command line, relative to the root. It need not exist.
    ///
    /// It is read from the current folder, or from the root if it exists only there.
    pub fn relative(&self, written: &str) -> Result<String> {
        let from_here = self.seen_from_here(written);
        if !from_here.as_ref().is_some_and(|path| self.exists(path))
            && !Path::new(written).is_absolute()
            && let Some(from_root) = paths::join("", written)
            && self.exists(&from_root)
        {
            return Ok(from_root);
        }
        from_here.ok_or_else(|| anyhow!("{written} is outside the repository"))
    }

    fn seen_from_here(&self, written: &str) -> Option<String> {
        let full = self.folder.join(written);
        // Links are resolved in the folders and not in the file's own name, which may be missing.
        let real = if let (Some(parent), Some(name)) = (full.parent(), full.file_name())
            && let Ok(parent) = paths::canonical(parent)
        {
            parent.join(name)
        } else {
            paths::canonical(&full).unwrap_or(full)
        };
        let inside = real.strip_prefix(self.workspace.root()).ok()?;
        paths::join("", &paths::with_slashes(inside))
    }

    fn exists(&self, path: &str) -> bool {
        let files = &self.workspace.snapshot().files;
        files.contains(path) || !files.under(path).is_empty()
    }

    /// As [`Self::relative`], for a file or folder that must be there.
    pub fn existing(&self, written: &str) -> Result<String> {
        let path = self.relative(written)?;
        if self.exists(&path) {
            return Ok(path);
        }
        let all = self.workspace.snapshot().files.all();
        let help = match nearest(&path, all.iter().map(String::as_str)) {
            Some(other) => format!("did you mean {other}?"),
            None => "check the path, and that git does not ignore it".to_owned(),
        };
        bail!("there is no file or folder {written} in the repository\nhelp: {help}")
    }

    /// A name such as `v2.md#SYNC`, `v2.md:18` or `v2.md`, with its path made relative to the root.
    pub fn name_from_the_root(&self, name: &str) -> String {
        let (path, rest) = name.split_at(name.rfind(['#', ':']).unwrap_or(name.len()));
        match self.relative(path) {
            Ok(path) if self.exists(&path) && !path.is_empty() => path + rest,
            _ => name.to_owned(),
        }
    }

    /// Where `HEAD` branched off from a revision, if one was given.
    pub fn branch_point(&self, revision: Option<&str>) -> Result<Option<&Commit>> {
        let Some(revision) = revision else {
            return Ok(None);
        };
        Ok(Some(
            self.workspace
                .repo()
                .require_history()?
                .merge_base(revision)?,
        ))
    }

    /// The model for a command that reports unreadable files as findings of its own.
    pub fn model_for_findings(
        &self,
        question: Question,
        paths: &[String],
        files: &ResultFiles,
    ) -> Result<Model> {
        let mut named = Vec::new();
        let mut input_commits = Vec::new();
        if let Some(input) = &self.input {
            named.push(STDIN.to_owned());
            input_commits.clone_from(&input.commits);
        } else {
            for path in paths {
                named.push(self.existing(path)?);
            }
        }
        let mut result_files = Vec::new();
        for word in &files.results {
            // `--results` takes every word after it, and a document among those is no results file.
            if Scope::is_markdown(word) {
                named.push(self.existing(word)?);
            } else {
                result_files.push(word.clone());
            }
        }
        let mut results = None;
        if !result_files.is_empty() {
            let snapshot = self.workspace.snapshot();
            results = Some(Results::read(&self.folder, &result_files, snapshot)?);
        }
        let request = Request {
            question,
            named,
            input_commits,
        };
        let model = output::with_spinner("Reading the repository", || {
            self.workspace.analyse(request, results)
        })?;
        warn_of_damaged_text(&model);
        warn_of_unmatched_results(&model);
        Ok(model)
    }

    /// The model of the given files and folders, or of all. A file that was not read is named.
    pub fn model_with_results(
        &self,
        question: Question,
        paths: &[String],
        files: &ResultFiles,
    ) -> Result<Model> {
        let model = self.model_for_findings(question, paths, files)?;
        for loose_end in model.loose_ends() {
            if let LooseEnd::Unreadable { path, reason, .. } = loose_end {
                output::warn(&format!("warning: {path} {reason}, so it is left out"));
            }
        }
        for stale in model.results.iter().flat_map(|results| &results.stale) {
            output::warn(&format!(
                "warning: {stale} (stale-results)\nhelp: make the results again"
            ));
        }
        Ok(model)
    }

    pub fn model(&self, question: Question, paths: &[String]) -> Result<Model> {
        self.model_with_results(question, paths, &ResultFiles::default())
    }

    /// Writes a file that the user named, making its folder if need be.
    pub fn write(&self, path: &Path, content: &str) -> Result<()> {
        let full = self.folder.join(path);
        let failure = || format!("cannot write {}", path.display());
        if let Some(folder) = full.parent() {
            std::fs::create_dir_all(folder).with_context(failure)?;
        }
        std::fs::write(&full, content).with_context(failure)
    }
}

fn warn_of_damaged_text(model: &Model) {
    for document in model.documents() {
        if document.text().is_damaged() && document.is_asked_about() {
            output::warn(&format!("note: {}", workspace::not_utf8(document.path())));
        }
    }
}

fn warn_of_unmatched_results(model: &Model) {
    let Some(results) = &model.results else {
        return;
    };
    let unmatched = results.unmatched(&model.code.suite);
    if unmatched.is_empty() {
        return;
    }
    let verb = if unmatched.len() == 1 {
        "matches"
    } else {
        "match"
    };
    output::warn(&format!(
        "warning: {} {verb} no test in this repository: {}",
        count(unmatched.len(), "result"),
        list(unmatched, 5)
    ));
}
