use anyhow::Result;

use super::Status;
use super::session::Options;

/// Serve diagnostics, quick fixes and navigation to an editor, by the Language Server Protocol
#[derive(clap::Args)]
pub struct Args {
    /// Speak on standard input and output, as it does anyway; some editors pass this
    #[arg(long)]
    stdio: bool,
}

pub fn run(options: &Options) -> Result<Status> {
    let was_shut_down = crate::lsp::serve(&|folder| options.unread_workspace(folder))?;
    Ok(Status::passed_if(was_shut_down))
}
