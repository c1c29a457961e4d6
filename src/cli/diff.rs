use anyhow::{Result, bail};

use super::session::{ResultFiles, Session};
use super::{Prose, Status, output};
use crate::model::{LooseEnd, Request, read_documents};
use crate::repo::Snapshot;
use crate::report::changes::Diff;
use crate::report::{self, templates};
use crate::review::diff::compare;

/// Show which criteria were added, removed, reworded, ticked, unticked or dropped since a revision
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roadmap diff v1.2.0\n  roadmap diff origin/main --format markdown"
)]
pub struct Args {
    #[arg(value_name = "REV")]
    revision: String,
    #[arg(long, value_enum, default_value_t)]
    format: Prose,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let snapshot = Snapshot::at(
        session.repo,
        session.repo.require_history()?.resolve(&args.revision)?,
    )?;
    let (old, unread) = read_documents(&snapshot, session.config, &Request::default());
    if let Some(LooseEnd::Unreadable { path, reason, .. }) = unread.first() {
        bail!(
            "at {}, {path} {reason}\nhelp: use a full clone, or list it under `exclude:` in roadmap.yaml",
            args.revision
        );
    }
    let model = session.model_for_view(
        &[],
        &ResultFiles::default(),
        Request {
            skips_proofs: true,
            ..Request::default()
        },
    )?;
    let diff = Diff {
        revision: &args.revision,
        changes: compare(&old, &model.documents),
    };
    output::print(&match args.format {
        Prose::Text => diff.text(),
        Prose::Json => report::json(&diff)?,
        Prose::Markdown => templates::render_built_in(model, "roadmap/diff.md", &diff)?,
    })?;
    Ok(Status::Passed)
}
