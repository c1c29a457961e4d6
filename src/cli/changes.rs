//! `diff` and `impact`: what has changed, and what that bears on.

use anyhow::{Result, bail};

use super::session::{ResultFiles, Session};
use super::{Prose, Status, TextOrJson, done, output};
use crate::model::{Problem, Question, read_documents};
use crate::ops::compare::diff::compare;
use crate::ops::compare::ratchet::Ratchet;
use crate::ops::compare::since::Revisions;
use crate::ops::impact::assess;
use crate::report;
use crate::report::page::templates;
use crate::report::terminal::changes::{Affected, Diff};

/// Show what happened to the criteria, their proofs and their waivers since a revision
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap diff v1.2.0
  roadmap diff origin/main --format markdown")]
pub struct DiffArgs {
    #[arg(value_name = "REV")]
    revision: String,
    #[arg(long, value_enum, default_value_t)]
    format: Prose,
}

pub fn diff(session: &Session, args: &DiffArgs) -> Result<Status> {
    let repo = session.workspace.repo();
    let revision = &args.revision;
    let commit = repo.require_history()?.resolve(revision)?;
    let model = session.model(Question::Criteria, &[])?;
    let revisions = Revisions::read(&model, commit, &[])?;
    let sides = revisions.sides();
    let (_, unread) = read_documents(
        &sides.base.snapshot,
        session.workspace.config(),
        &model.request,
    );
    if let Some(Problem::Unreadable { path, reason, .. }) = unread.first() {
        bail!(
            "at {revision}, {path} {reason}\n\
             help: use a full clone, or list it under `exclude:` in roadmap.yaml"
        );
    }
    let diff = Diff {
        revision,
        changes: compare(sides.base.written_documents(), model.written_documents()),
        ratchet: Ratchet::of(sides),
    };
    done(&match args.format {
        Prose::Text => diff.text(),
        Prose::Json => report::json(&diff)?,
        Prose::Markdown => templates::render_built_in(&model, "roadmap/diff.md", &diff)?,
    })
}

/// Show the criteria that some files bear on, the commands that prove them, and the phases
/// downstream
#[derive(clap::Args)]
#[command(override_usage = "roadmap impact [OPTIONS] <PATH>... | --since <REV>")]
#[command(after_help = "Examples:
  roadmap impact src/sync.py
  roadmap impact --since origin/main
  roadmap impact --since HEAD --results bites.xml")]
pub struct ImpactArgs {
    /// Files and folders
    #[arg(value_name = "PATH", required_unless_present = "since")]
    paths: Vec<String>,
    /// Take the files that changed since HEAD branched off from REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    results: ResultFiles,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn impact(session: &Session, args: &ImpactArgs) -> Result<Status> {
    let since = args.since.as_deref();
    let (files, base) = session.names().changed(&args.paths, since, output::warn)?;
    let model = session.model_with_results(Question::Criteria, &[], &args.results)?;
    let affected = Affected::new(&files, assess(&model, &files, base));
    done(&match args.format {
        TextOrJson::Text => affected.text(),
        TextOrJson::Json => report::json(&affected)?,
    })
}
