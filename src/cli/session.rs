//! What every command starts from: the repository, its configuration, and a model of it.
//!
//! These live until the process ends, which also spares the time to take them apart.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::output;
use crate::config::{self, Config};
use crate::model::{LooseEnd, Model, Request};
use crate::proof::Results;
use crate::repo::{Repo, Snapshot, paths, read_limited};
use crate::text::Text;
use crate::text::words::{count, list, nearest};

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
    pub folder: PathBuf,
    pub repo: &'static std::sync::Arc<Repo>,
    pub config: &'static Config,
    pub snapshot: &'static std::sync::Arc<Snapshot>,
}

fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// The name and content of the configuration, which is empty if there is none.
fn find_config(repo: &Repo) -> Result<(String, Vec<u8>)> {
    for name in config::FILE_NAMES {
        match repo.read_own_file(name)? {
            Some(bytes) if config::is_foreign(&bytes) => output::warn(&format!(
                "note: {name} holds other data and no setting of this tool, so it is not read; settings go in {}",
                config::FILE_NAMES[0]
            )),
            Some(bytes) => return Ok((name.to_owned(), bytes)),
            None => {}
        }
    }
    let is_name_taken = repo.root.join(config::FILE_NAME).exists();
    Ok((
        if is_name_taken {
            config::FILE_NAMES[0]
        } else {
            config::FILE_NAME
        }
        .to_owned(),
        Vec::new(),
    ))
}

impl Session {
    pub fn open(options: &Options) -> Result<Self> {
        let start = options
            .directory
            .clone()
            .unwrap_or_else(|| PathBuf::from("."));
        let repo = keep(std::sync::Arc::new(Repo::open(&start, !options.no_cache)?));
        let folder = paths::canonical(&start)?;
        let (name, bytes) = match &options.config {
            Some(file) => (
                paths::with_slashes(file).replace("//", "/"),
                read_limited(&folder.join(file), crate::limits::FILE_BYTES)
                    .map_err(|error| anyhow!("{} {error}", file.display()))?,
            ),
            None => find_config(repo)?,
        };
        let config = Config::parse(
            &name,
            Text::from_bytes(bytes).ok_or_else(|| anyhow!("{name} is not text"))?,
        )?;
        Ok(Self {
            folder,
            repo,
            config: keep(config),
            snapshot: keep(Snapshot::work_tree(repo).into()),
        })
    }

    /// A path from the command line, relative to the root. It need not exist.
    pub fn relative(&self, written: &str) -> Result<String> {
        let full = self.folder.join(written);
        let real = full
            .parent()
            .zip(full.file_name())
            .and_then(|(parent, name)| Some(paths::canonical(parent).ok()?.join(name)))
            .or_else(|| paths::canonical(&full).ok())
            .unwrap_or(full);
        let inside = real
            .strip_prefix(&self.repo.root)
            .ok()
            .and_then(|inner| paths::join("", &paths::with_slashes(inner)));
        let from_root = paths::join("", written)
            .filter(|path| self.exists(path) && !Path::new(written).is_absolute());
        inside
            .clone()
            .filter(|path| self.exists(path))
            .or(from_root)
            .or(inside)
            .ok_or_else(|| anyhow!("{written} is outside the repository"))
    }

    fn exists(&self, path: &str) -> bool {
        self.snapshot.files.contains(path) || !self.snapshot.files.under(path).is_empty()
    }

    pub fn existing(&self, written: &str) -> Result<String> {
        let path = self.relative(written)?;
        if !self.exists(&path) {
            let help = nearest(&path, self.snapshot.files.all().iter().map(String::as_str)).map_or(
                "check the path, and that git does not ignore it".to_owned(),
                |other| format!("did you mean {other}?"),
            );
            bail!("there is no file or folder {written} in the repository\nhelp: {help}");
        }
        Ok(path)
    }

    /// Builds the model of the work tree for the given files and folders, or for all.
    pub fn model(
        &self,
        written: &[String],
        files: &ResultFiles,
        request: Request,
    ) -> Result<&'static Model<'static>> {
        // `--results` takes every word after it, and a document among those is no results file.
        let (documents, results): (Vec<String>, Vec<String>) = files
            .results
            .iter()
            .cloned()
            .partition(|word| config::Scope::is_markdown(word));
        let named = written
            .iter()
            .chain(&documents)
            .map(|path| self.existing(path))
            .collect::<Result<_>>()?;
        let results = (!results.is_empty())
            .then(|| Results::read(&self.folder, &results))
            .transpose()?
            .map(keep);
        let model = keep(output::with_spinner("Reading the repository", || {
            Model::build(
                self.snapshot,
                self.config,
                results,
                Request { named, ..request },
            )
        })?);
        let unmatched = results
            .map(|results| results.unmatched(&model.suite))
            .unwrap_or_default();
        if !unmatched.is_empty() {
            output::warn(&format!(
                "warning: {} no test in this repository: {}",
                count(unmatched.len(), "result")
                    + if unmatched.len() == 1 {
                        " matches"
                    } else {
                        " match"
                    },
                list(unmatched, 5)
            ));
        }
        Ok(model)
    }

    /// As [`Self::model`], for a command that shows no findings: a file that was not read must still be named.
    pub fn model_for_view(
        &self,
        written: &[String],
        files: &ResultFiles,
        request: Request,
    ) -> Result<&'static Model<'static>> {
        let model = self.model(written, files, request)?;
        for loose_end in &model.loose_ends {
            if let LooseEnd::Unreadable { path, reason, .. } = loose_end {
                output::warn(&format!("warning: {path} {reason}, so it is left out"));
            }
        }
        Ok(model)
    }

    /// Writes a file that the user named, making its folder if need be.
    pub fn write(&self, path: &Path, content: &str) -> Result<()> {
        let full = self.folder.join(path);
        full.parent()
            .map(std::fs::create_dir_all)
            .transpose()
            .and_then(|_| std::fs::write(&full, content))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

pub fn nothing_to_check(model: &Model) -> anyhow::Error {
    let asked = if model.request.named.is_empty() {
        count(model.documents.len(), "Markdown document")
    } else {
        list(&model.request.named, 3)
    };
    anyhow!(
        "there is nothing to check: no criterion and no line reference in {asked}\n\
         help: a criterion is a checkbox under an \"Acceptance criteria\" heading, or one led by an ID, as in `- [ ] EC-SYNC-1 — Uploads resume`\n\
         help: `roadmap init` writes a starter spec; `specs:` and `ids:` in roadmap.yaml add other folders and ID prefixes"
    )
}

/// The criteria that each name means, or an error with the nearest name.
pub fn criteria_named(model: &Model, names: &[String]) -> Result<Vec<usize>> {
    let find = |name: &String| {
        let of_phases = || {
            model
                .find_phases(name)
                .into_iter()
                .flat_map(|phase| model.phases[phase].criteria.clone())
                .collect()
        };
        Some(model.find_criteria(name))
            .filter(|found| !found.is_empty())
            .or_else(|| Some(of_phases()))
            .filter(|found: &Vec<usize>| !found.is_empty())
            .ok_or_else(|| unknown_name(model, name))
    };
    Ok(names.iter().map(find).collect::<Result<Vec<_>>>()?.concat())
}

pub fn unknown_name(model: &Model, name: &str) -> anyhow::Error {
    let known = model
        .criteria
        .iter()
        .filter_map(|criterion| criterion.id.as_deref())
        .chain(model.phases.iter().map(|phase| phase.alias.as_str()));
    let help = nearest(name.rsplit('#').next().unwrap_or(name), known).map_or(
        "`roadmap status --all` lists the phases".to_owned(),
        |other| format!("did you mean {other}?"),
    );
    anyhow!("there is no criterion or phase `{name}`\nhelp: {help}")
}

/// The one phase that a name means. A live one wins over frozen ones.
pub fn one_phase(model: &Model, name: &str) -> Result<usize> {
    let mut found = model.find_phases(name);
    found.retain(|&index| model.request.covers(model.path(model.phases[index].doc)));
    if found
        .iter()
        .any(|&index| model.counts(model.phases[index].doc))
    {
        found.retain(|&index| model.counts(model.phases[index].doc));
    }
    match found[..] {
        [index] => Ok(index),
        [] => Err(unknown_name(model, name)),
        _ => bail!(
            "several roadmaps have a phase {name}\nhelp: choose one: {}",
            list(
                found
                    .iter()
                    .map(|&index| format!("{}#{name}", model.path(model.phases[index].doc))),
                6
            )
        ),
    }
}
