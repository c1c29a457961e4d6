use anyhow::Result;

use super::session::Session;
use super::{Status, output};
use crate::model::Question;
use crate::ops::ids::{self, Numbering};
use crate::text::words::count;

/// Give an ID to each criterion that has none
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap ids --dry-run
  roadmap ids specs/v2.md")]
pub struct Args {
    /// Number only these documents and folders; a frozen document named here is numbered too
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model(Question::Criteria, &args.paths)?;
    let mut status = Status::Passed;
    let mut out = String::new();
    let mut added = 0;
    for Numbering { rewrite, obstacle } in ids::plan(&model)? {
        if let Some(obstacle) = obstacle {
            out += &format!("{}: held back: {obstacle}\n", rewrite.path);
            status = status.max(Status::Failed);
            continue;
        }
        if args.dry_run {
            out += &output::diff(&rewrite);
        } else if let Err(error) = rewrite.write(&model.snapshot) {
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
    if added == 0 {
        out += "No ID was added.\n";
    } else if args.dry_run {
        out += &format!("Would add {}.\n", count(added, "ID"));
    } else {
        out += &format!(
            "Added {}. A ticked criterion with an ID needs proof, so run `roadmap check` next.\n",
            count(added, "ID")
        );
    }
    output::print(&out)?;
    Ok(status)
}
