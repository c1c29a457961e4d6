use anyhow::Result;

use super::session::{ResultFiles, Session};
use super::{Status, output};
use crate::model::Request;
use crate::review::numbering;
use crate::text::words::count;
use crate::track::repair::Obstacle;
use crate::track::seal::seals;

/// Give an ID to each criterion that has none
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roadmap ids --dry-run\n  roadmap ids specs/v2.md")]
pub struct Args {
    /// Number only these documents and folders; a frozen document named here is numbered too
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_for_view(&args.paths, &ResultFiles::default(), Request::default())?;
    let rewrites = numbering::plan(model)?;
    let seals = seals(
        session.snapshot,
        &rewrites
            .iter()
            .map(|rewrite| rewrite.path.as_str())
            .collect::<Vec<_>>(),
    );
    let (mut status, mut out, mut added) = (Status::Passed, String::new(), 0);
    for rewrite in &rewrites {
        if let Some(sealer) = seals.get(rewrite.path.as_str()) {
            out += &format!(
                "{}: held back: {}\n",
                rewrite.path,
                Obstacle::SealedBy(sealer.clone())
            );
            status = if status == Status::Passed {
                Status::Failed
            } else {
                status
            };
            continue;
        } else if args.dry_run {
            out += &output::diff(rewrite);
        } else if let Err(error) = rewrite.write(session.snapshot) {
            output::warn(&format!("error: {error}"));
            status = Status::Unable;
            continue;
        } else {
            out += &format!(
                "{}: added {}\n",
                rewrite.path,
                count(rewrite.edits.len(), "ID")
            );
        }
        added += rewrite.edits.len();
    }
    out += &match (added, args.dry_run) {
        (0, _) => "No ID was added.\n".to_owned(),
        (_, true) => format!("Would add {}.\n", count(added, "ID")),
        (_, false) => format!(
            "Added {}. A ticked criterion with an ID needs proof, so run `roadmap check` next.\n",
            count(added, "ID")
        ),
    };
    output::print(&out)?;
    Ok(status)
}
