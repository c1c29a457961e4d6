//! The file that `-o` or `--out` names. It may replace an earlier output, but not the user's work.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::session::Session;
use crate::code::Language;
use crate::config;
use crate::model::Model;
use crate::proof::fingerprint::OTHER_CODE;
use crate::repo::{is_stream, overwrite_file, paths, require_writable, resolve};
use crate::review::baseline;
use crate::text::pattern;
use crate::text::words::is_one_of;
use crate::track::LOCK_FILE;

/// How much of a file is read to tell whether it is a report or a results file.
const HEAD_BYTES: u64 = 4 << 10;

/// A place that was found safe to write to.
pub struct OutputFile {
    as_written: PathBuf,
    full: PathBuf,
}

impl OutputFile {
    /// Fails if writing to `path` would destroy something. Call it before any slow work.
    ///
    /// `template` is the user's own template, if the output will be made from one.
    pub fn checked(
        session: &Session,
        model: &Model,
        path: Option<&Path>,
        template: Option<&Path>,
    ) -> Result<Option<Self>> {
        let Some(path) = path else {
            return Ok(None);
        };
        let file = Self {
            as_written: path.to_owned(),
            full: session.folder.join(path),
        };
        if is_stream(&file.full) {
            return Ok(Some(file));
        }
        let real = resolve(&file.full).with_context(|| file.failure())?;
        if real.is_dir() {
            bail!(
                "{}: it is a folder\nhelp: name a file in it",
                file.failure()
            );
        }
        let template = template.map(|template| session.folder.join(template));
        if let Some(what) = protected_as(session, model, &real, template.as_deref()) {
            let name = real.strip_prefix(&session.folder).unwrap_or(&real);
            bail!(
                "{} is {what}, so it was not overwritten\n\
                 help: name another file; to replace this one, delete it first",
                name.display()
            );
        }
        require_writable(&real).with_context(|| file.failure())?;
        Ok(Some(file))
    }

    /// Makes its folder too, if need be.
    pub fn write(&self, content: &str) -> Result<()> {
        overwrite_file(&self.full, content.as_bytes()).with_context(|| self.failure())
    }

    pub fn name(&self) -> std::path::Display<'_> {
        self.as_written.display()
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.name())
    }
}

/// What the file at `real` is, if it must be kept.
fn protected_as(
    session: &Session,
    model: &Model,
    real: &Path,
    template: Option<&Path>,
) -> Option<&'static str> {
    if real.metadata().ok()?.len() == 0 && !is_code(real) {
        return None;
    }
    if template.is_some_and(|template| is_same_file(template, real)) {
        return Some("the template");
    }
    if is_earlier_output(real) {
        return None;
    }
    if is_code(real) && !template.is_some_and(|template| is_named_after(template, real)) {
        return Some("a source file");
    }
    let root = session.workspace.root();
    let own_files = [&model.config.path, LOCK_FILE, baseline::FILE_NAME];
    let mut own_files = own_files.into_iter().chain(config::FILE_NAMES);
    if own_files.any(|name| is_same_file(&root.join(name), real)) {
        return Some("one of roadmap's own files");
    }
    let path = paths::with_slashes(real.strip_prefix(root).ok()?);
    if let Some(document) = model.document_at(&path) {
        let written = document.written();
        if !written.criteria.is_empty() || !written.tasks.is_empty() {
            return Some("a spec");
        }
    }
    // What a template made last time can look like anything, so it cannot be told from other files.
    if template.is_none() && model.snapshot.files.contains(&path) {
        return Some("a file of this repository and not an earlier report or results file");
    }
    None
}

fn is_same_file(path: &Path, real: &Path) -> bool {
    paths::canonical(path).is_ok_and(|it| it == real)
}

fn is_code(path: &Path) -> bool {
    let path = paths::with_slashes(path);
    Language::of(&path).is_some() || is_one_of(paths::extension(&path), OTHER_CODE)
}

/// `status.js.j2` says that it is there to make `status.js`.
fn is_named_after(template: &Path, output: &Path) -> bool {
    template.file_stem() == output.file_name()
}

/// Whether a file begins as a built-in report of any release does, or as JUnit XML.
fn is_earlier_output(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let beginnings = pattern!(
        r#"(?x) \A \x{FEFF}? \s* (
            <!doctype\ html> (?s:.*) status</title> \s* <style> \s* :root \s* \{ \s* --page:
          | \#\ .*status \s+ \*\* (Ready | Not\ ready) [^*\n]* :\*\*\ [0-9,]+\ of\ [0-9,]+\ criteri
          | \#\ .*status \s+ \*\*No\ roadmap\ was\ found\.\*\*
          | \*\*Since\ `.*`:\*\*
          | \*\*Left\ out\ to\ fit:\*\*
          | "?document"?,"?line"?,"?phase"?,"?id"?,
          | <svg\ [^>]* aria-label="roadmap:
          | ( <\?[^>]*> \s* | <!--(?s:.*?)--> \s* )* <testsuite
        )"#
    );
    read.is_ok() && beginnings.is_match(&String::from_utf8_lossy(&head))
}
