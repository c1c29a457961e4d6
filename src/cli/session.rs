//! A workspace as the command line sees it: paths are relative to the current folder, and what
//! could not be read is said on standard error.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::input::Input;
use super::output;
use crate::config::Scope;
use crate::model::{Model, Question};
use crate::repo::paths;
use crate::workspace::{ConfigFile, Names, Workspace, caveats};

#[derive(Clone, clap::Args)]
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

impl Options {
    /// The workspace around `-C`, or else around `folder`, or else around the current folder.
    pub fn workspace(&self, folder: Option<&Path>, open: Open) -> Result<Workspace> {
        let start = self.start(folder);
        let config_file = self.config.as_ref().map(|file| ConfigFile {
            name: paths::with_slashes(file).replace("//", "/"),
            path: start.join(file),
        });
        open(start, config_file, !self.no_cache)
    }

    fn start<'s>(&'s self, folder: Option<&'s Path>) -> &'s Path {
        let chosen = self.directory.as_deref().or(folder);
        chosen.unwrap_or(Path::new("."))
    }
}

/// One of the ways to open a workspace, such as [`Workspace::staged`].
type Open = fn(&Path, Option<ConfigFile>, bool) -> Result<Workspace>;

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
    pub fn new(options: &Options, open: Open) -> Result<Self> {
        let workspace = options.workspace(None, open)?;
        for note in workspace.notes() {
            output::warn(&format!("note: {note}"));
        }
        Ok(Self {
            folder: paths::canonical(options.start(None))?,
            workspace,
            input: None,
        })
    }

    pub fn names(&self) -> Names<'_> {
        self.workspace.names_from(&self.folder)
    }

    pub fn name_from_the_root(&self, name: &str) -> String {
        self.names().name_from_the_root(name)
    }

    /// The model for a command that reports unreadable files as findings of its own.
    pub fn model_for_findings(
        &self,
        question: Question,
        paths: &[String],
        files: &ResultFiles,
    ) -> Result<Model> {
        // `--results` takes every word after it, and a document among those is no results file.
        let words = files.results.iter().cloned();
        let (documents, result_files): (Vec<_>, Vec<_>) =
            words.partition(|word| Scope::is_markdown(word));
        let input = self.input.as_ref().map(|input| &input.commits[..]);
        let paths = if input.is_some() {
            documents
        } else {
            [paths, &documents].concat()
        };
        let model = output::with_spinner("Reading the repository", || {
            self.names()
                .open_model(question, &paths, &result_files, input)
        })?;
        for caveat in caveats::on_reading(&model) {
            output::warn(&caveat);
        }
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
        for caveat in caveats::on_what_is_left_out(&model) {
            output::warn(&caveat);
        }
        Ok(model)
    }

    pub fn model(&self, question: Question, paths: &[String]) -> Result<Model> {
        self.model_with_results(question, paths, &ResultFiles::default())
    }
}
