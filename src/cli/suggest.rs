use anyhow::{Result, bail};

use super::session::Session;
use super::{Prose, Status, done, output};
use crate::model::Question;
use crate::report::terminal::suggestions::{self, Suggestions};
use crate::report::{self, sheet};
use crate::suggest::Search;

/// Rank the tests and source for each criterion that has no sound test
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap suggest
  roadmap suggest EC-SYNC-4 --wide --limit 20
  roadmap suggest EC-SYNC-4 --query \"retry backoff\"
  roadmap suggest specs/v2.md --format markdown > sheet.md
  roadmap suggest SYNC --format markdown --code | your-agent | roadmap link --from -")]
pub struct Args {
    /// Only these criteria, phases, documents and folders
    #[arg(value_name = "ID|PHASE|DOC")]
    names: Vec<String>,
    /// How many tests to list for each criterion
    #[arg(long, value_name = "N", default_value = "5")]
    limit: std::num::NonZeroUsize,
    /// Fill each list to the limit with long shots
    #[arg(long)]
    wide: bool,
    /// Search by these words, in place of those of the one criterion named
    #[arg(long, value_name = "TEXT", conflicts_with = "linked")]
    query: Option<String>,
    /// List the criteria whose linked tests all seem to be about something else
    #[arg(long)]
    linked: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Prose,
    /// With --format markdown: add the tests' code and instructions, so that the sheet can be
    /// judged alone
    #[arg(long)]
    code: bool,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    if args.code && !matches!(args.format, Prose::Markdown) {
        bail!("--code is for a sheet\nhelp: add --format markdown");
    }
    let model = session.model(Question::Criteria, &[])?;
    let names = session.names().all_from_the_root(&args.names);
    let search = Search {
        limit: args.limit.get(),
        is_wide: args.wide,
        query: args.query.as_deref(),
        is_for_linked: args.linked,
    };
    let criteria = search.targets(&model, &names)?;
    let suggestions = output::with_spinner("Ranking the tests", || search.run(&model, &criteria));
    done(&match args.format {
        Prose::Text => suggestions::of_search(&suggestions, &search),
        Prose::Json => report::json(&Suggestions::new(&suggestions))?,
        Prose::Markdown => {
            let sheet = sheet::markdown(&suggestions, args.code);
            output::warn(&sheet::size_note(&suggestions, &sheet));
            sheet
        }
    })
}
