//! The paths and revisions that a user writes, as the repository knows them.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::Workspace;
use crate::model::{Criterion, Model, Question, Request};
use crate::ops::impact::changed_since;
use crate::ops::link::{Choice, choices_named, split_test_name};
use crate::proof::Results;
use crate::repo::{Commit, ObjectId, paths};
use crate::text::STDIN;
use crate::text::words::nearest;

/// Reads paths as they are written in one folder.
pub struct Names<'w> {
    workspace: &'w Workspace,
    folder: &'w Path,
}

impl Workspace {
    pub fn names_from<'w>(&'w self, folder: &'w Path) -> Names<'w> {
        Names {
            workspace: self,
            folder,
        }
    }

    /// Where `HEAD` branched off from a revision, if one was given.
    pub fn branch_point(&self, revision: Option<&str>) -> Result<Option<&Commit>> {
        let Some(revision) = revision else {
            return Ok(None);
        };
        Ok(Some(self.repo().require_history()?.merge_base(revision)?))
    }
}

impl<'w> Names<'w> {
    /// The model of the given files and folders, or of all. `input` is given for text on standard
    /// input, and holds the commits that it may have been written against.
    pub fn open_model(
        &self,
        question: Question,
        paths: &[String],
        result_files: &[String],
        input: Option<&[ObjectId]>,
    ) -> Result<Model> {
        let mut named = Vec::from_iter(input.map(|_| STDIN.to_owned()));
        for path in paths {
            named.push(self.existing(path)?);
        }
        let mut results = None;
        if !result_files.is_empty() {
            let snapshot = self.workspace.snapshot();
            results = Some(Results::read(self.folder, result_files, snapshot)?);
        }
        let request = Request {
            question,
            named,
            input_commits: input.unwrap_or_default().to_vec(),
            ..Request::default()
        };
        self.workspace.analyse(request, results)
    }

    /// A path, made relative to the root. It need not exist.
    ///
    /// It is read from the folder, or from the root if it exists only there.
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
        if self.workspace.repo().is_staged() {
            bail!(
                "there is no file or folder {written} in the index\n\
                 help: check the path, or `git add` it"
            );
        }
        let all = self.workspace.snapshot().files.all();
        let help = match nearest(&path, all.iter().map(String::as_str)) {
            Some(other) => format!("did you mean {other}?"),
            None => "check the path, and that git does not ignore it".to_owned(),
        };
        bail!("there is no file or folder {written} in the repository\nhelp: {help}")
    }

    /// The files that were named and those that changed since a revision, with the branch point.
    pub fn changed(
        &self,
        written: &[String],
        since: Option<&str>,
        warn: impl Fn(&str),
    ) -> Result<(Vec<String>, Option<&'w Commit>)> {
        let mut files = Vec::new();
        for path in written {
            // A file that was just deleted is a fair question.
            if self.existing(path).is_err() {
                warn(&format!("warning: {path} is not in the work tree"));
            }
            files.push(self.relative(path)?);
        }
        let base = self.workspace.branch_point(since)?;
        if let Some(base) = base {
            files.extend(changed_since(self.workspace.snapshot(), base)?);
        }
        Ok((files, base))
    }

    /// The links of a criterion to these tests, groups and files.
    pub fn choices<'m>(
        &self,
        criterion: Criterion<'m>,
        tests: &[String],
    ) -> Result<Vec<Choice<'m>>> {
        let mut choices = Vec::new();
        for test in tests {
            let (path, name) = split_test_name(test)?;
            choices.extend(choices_named(criterion, &self.existing(&path)?, &name)?);
        }
        Ok(choices)
    }

    pub fn all_from_the_root(&self, names: &[String]) -> Vec<String> {
        names.iter().map(|it| self.name_from_the_root(it)).collect()
    }

    /// A name such as `v2.md#SYNC`, `v2.md:18` or `v2.md`, with its path made relative to the root.
    pub fn name_from_the_root(&self, name: &str) -> String {
        let (path, rest) = name.split_at(name.rfind(['#', ':']).unwrap_or(name.len()));
        match self.relative(path) {
            Ok(path) if self.exists(&path) && !path.is_empty() => path + rest,
            _ => name.to_owned(),
        }
    }
}
