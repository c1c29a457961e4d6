use anyhow::{Result, bail};

use super::session::Session;
use super::{Prose, Status, output};
use crate::model::{LooseEnd, Question, Request, read_documents};
use crate::repo::Snapshot;
use crate::report::changes::Diff;
use crate::report::{self, templates};
use crate::review::diff::compare;

/// Show which criteria were added, removed, reworded, ticked, unticked or dropped since a revision
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap diff v1.2.0
  roadmap diff origin/main --format markdown")]
pub struct Args {
    #[arg(value_name = "REV")]
    revision: String,
    #[arg(long, value_enum, default_value_t)]
    format: Prose,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let repo = session.workspace.repo();
    let revision = &args.revision;
    let snapshot = Snapshot::at(repo, repo.require_history()?.resolve(revision)?)?;
    let (old, unread) = read_documents(&snapshot, session.workspace.config(), &Request::default());
    if let Some(LooseEnd::Unreadable { path, reason, .. }) = unread.first() {
        bail!(
            "at {revision}, {path} {reason}\n\
             help: use a full clone, or list it under `exclude:` in roadmap.yaml"
        );
    }
    let model = session.model(Question::Citations, &[])?;
    let diff = Diff {
        revision,
        changes: compare(&old, model.written_documents()),
    };
    output::print(&match args.format {
        Prose::Text => diff.text(),
        Prose::Json => report::json(&diff)?,
        Prose::Markdown => templates::render_built_in(&model, "roadmap/diff.md", &diff)?,
    })?;
    Ok(Status::Passed)
}
