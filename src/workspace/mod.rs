//! A repository that stays open: its configuration, its cache, and an editor's unsaved buffers.

pub mod caveats;
mod configuration;
mod names;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::config::{self, Config, Scope};
use crate::edit::batch;
use crate::model::{Model, Request};
use crate::proof::{KnownTests, Results, Suite};
use crate::repo::Changed;
use crate::repo::{Buffers, Repo, Snapshot};
use crate::text::Text;

pub use configuration::ConfigFile;
pub use names::Names;

pub struct Workspace {
    repo: Arc<Repo>,
    /// `None` for the usual file at the root.
    config_file: Option<ConfigFile>,
    config: Arc<Config>,
    /// What the user should know about how the configuration was read.
    notes: Vec<String>,
    buffers: Buffers,
    snapshot: Arc<Snapshot>,
    /// Kept whole for as long as only the buffers of documents change.
    known_tests: Arc<KnownTests>,
    /// Whether the last refresh succeeded, and no buffer was opened or closed since.
    is_listed: bool,
}

impl Workspace {
    /// Opens the repository around `start`.
    pub fn open(start: &Path, config_file: Option<ConfigFile>, use_cache: bool) -> Result<Self> {
        Self::read(Repo::open(start, use_cache)?, config_file)
    }

    /// As [`Self::open`], with every file as it is in the index. It is for one analysis only.
    pub fn staged(start: &Path, config_file: Option<ConfigFile>, use_cache: bool) -> Result<Self> {
        Self::read(Repo::open(start, use_cache)?.into_staged()?, config_file)
    }

    fn read(repo: Repo, config_file: Option<ConfigFile>) -> Result<Self> {
        let repo = Arc::new(repo);
        let (config, notes) = configuration::read(&repo, config_file.as_ref(), &Buffers::new())?;
        Ok(Self {
            notes,
            is_listed: true,
            ..Self::new(repo, config_file, config)
        })
    }

    /// As [`Self::open`], but the configuration is first read by a refresh, so it may be broken.
    pub fn unread(start: &Path, config_file: Option<ConfigFile>, use_cache: bool) -> Result<Self> {
        let repo = Arc::new(Repo::open(start, use_cache)?);
        let config = Config::parse(config::FILE_NAME, Text::default())?;
        Ok(Self::new(repo, config_file, config))
    }

    fn new(repo: Arc<Repo>, config_file: Option<ConfigFile>, config: Config) -> Self {
        Self {
            snapshot: Arc::new(Snapshot::work_tree(&repo)),
            repo,
            config_file,
            config: Arc::new(config),
            notes: Vec::new(),
            buffers: Buffers::new(),
            known_tests: Arc::default(),
            is_listed: false,
        }
    }

    pub fn root(&self) -> &Path {
        &self.repo.root
    }

    pub fn repo(&self) -> &Arc<Repo> {
        &self.repo
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The files as they were at the last refresh.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn analyse(&self, request: Request, results: Option<Results>) -> Result<Model> {
        let suite = Suite::knowing(Arc::clone(&self.snapshot), Arc::clone(&self.known_tests));
        Model::of_suite(
            suite,
            Arc::clone(&self.config),
            results.map(Arc::new),
            request,
        )
    }

    /// What to say of a command that was interrupted. One that `writes` finishes its work first, so
    /// as to start from a sound state.
    pub fn recover(&mut self, writes: bool) -> Result<Option<String>> {
        if !writes {
            return Ok(batch::warning(&self.snapshot));
        }
        let note = batch::finish_interrupted(&self.repo)?;
        if note.is_some() {
            self.refresh()?;
        }
        Ok(note)
    }

    pub fn save_cache(&self) {
        self.repo.cache.save();
    }

    /// Lays unsaved text over a file, from the next refresh on.
    pub fn set_buffer(&mut self, path: &str, text: &str) {
        if self.buffers.insert(path.to_owned(), text.into()).is_none() {
            self.is_listed = false;
        }
    }

    pub fn close_buffer(&mut self, path: &str) {
        self.buffers.remove(path);
        self.is_listed = false;
    }

    /// Takes in what has changed: files, buffers, commits and the configuration.
    ///
    /// If the configuration is not valid, the workspace stays as it was.
    pub fn refresh(&mut self) -> Result<()> {
        self.is_listed = false;
        let repo = self.repo.refresh();
        let (config, notes) = configuration::read(&repo, self.config_file.as_ref(), &self.buffers)?;
        repo.cache.sweep(Changed::Anything);
        self.snapshot = Arc::new(Snapshot::with_buffers(&repo, &self.buffers));
        self.known_tests = Arc::default();
        self.config = Arc::new(config);
        self.notes = notes;
        self.repo = repo;
        self.is_listed = true;
        Ok(())
    }

    /// As [`Self::refresh`], for a caller who knows that nothing on disk has changed since the last.
    pub fn refresh_buffers(&mut self) -> Result<()> {
        let before = self.snapshot.buffers();
        let is_config_edited = |name: &&str| before.get(*name) != self.buffers.get(*name);
        if !self.is_listed || config::FILE_NAMES.iter().any(is_config_edited) {
            return self.refresh();
        }
        for (path, text) in &self.buffers {
            if !Scope::is_markdown(path) && before.get(path) != Some(text) {
                self.known_tests = Arc::new(self.known_tests.of_saved_files());
            }
        }
        self.repo.cache.sweep(Changed::Buffers);
        self.snapshot = Arc::new(self.snapshot.edited(&self.buffers));
        Ok(())
    }
}

/// The note for a file whose bytes are not all valid UTF-8.
pub fn not_utf8(path: &str) -> String {
    format!("{path} is not valid UTF-8, so some characters are shown as \u{FFFD}; save it as UTF-8")
}
