//! `status`, `next` and `show`: where the work stands.

use anyhow::Result;

use super::session::{ResultFiles, Session};
use super::{Status, TextOrJson, done, output};
use crate::model::Question;
use crate::ops::show::{Found, all_named, choices, one_named};
use crate::report;
use crate::report::json::view;
use crate::report::terminal::next::{Next, Step};
use crate::report::terminal::{near_misses, show};

const MOST_CRITERIA: usize = 30;
/// With more matches than this, they are listed instead of shown.
const MOST_SHOWN: usize = 4;

/// Show what is under way, can start, is blocked or is finished
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap status
  roadmap status specs/v2.md --results junit.xml")]
pub struct StatusArgs {
    /// Show only these documents and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    results: ResultFiles,
    /// Show all the work, what each document was read as, and why some are not checked
    #[arg(long)]
    all: bool,
}

pub fn status(session: &Session, args: &StatusArgs) -> Result<Status> {
    let model = session.model_with_results(Question::Criteria, &args.paths, &args.results)?;
    if model.roadmaps().is_empty() {
        output::warn(&format!(
            "No criteria were found. `roadmap init` gives a starter spec, and `roadmap refs` \
             lists line references.{}",
            near_misses::notes(&model)
        ));
    }
    done(&match args.format {
        TextOrJson::Text => report::terminal::status::text(&model, args.all),
        TextOrJson::Json => report::json(&view::Status::new(&model))?,
    })
}

/// Show what can start, in critical-path order, with what is needed to do it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap next
  roadmap next specs/v2.md --limit 1 --format json")]
pub struct NextArgs {
    /// Show only these documents and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    results: ResultFiles,
    /// Show at most this many phases
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Show every phase that can start, and all its open criteria
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

pub fn next(session: &Session, args: &NextArgs) -> Result<Status> {
    let model = session.model_with_results(Question::Criteria, &args.paths, &args.results)?;
    let (most_steps, most_criteria) = if args.all {
        (usize::MAX, usize::MAX)
    } else {
        (args.limit, MOST_CRITERIA)
    };
    let shown = Next::new(&model, |due| {
        let shown = due.iter().take(most_steps);
        Ok(shown.map(|work| Step::new(work, most_criteria)).collect())
    })?;
    done(&match args.format {
        TextOrJson::Text => shown.text(),
        TextOrJson::Json => report::json(&shown)?,
    })
}

/// Show one criterion or phase with all its evidence, and why it has its state
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap show EC-SYNC-4
  roadmap show specs/v2.md#SYNC
  roadmap show specs/v2.md:18")]
pub struct ShowArgs {
    /// A criterion's ID or a phase's alias, either after `DOC#` if need be; or DOC:LINE
    #[arg(value_name = "ID|DOC:LINE")]
    name: String,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    results: ResultFiles,
}

pub fn show(session: &Session, args: &ShowArgs) -> Result<Status> {
    let model = session.model_with_results(Question::Criteria, &[], &args.results)?;
    let name = session.name_from_the_root(&args.name);
    done(&match args.format {
        TextOrJson::Json => report::json(&view::Shown::new(one_named(&model, &name)?))?,
        TextOrJson::Text => text(&all_named(&model, &name)?, &name),
    })
}

fn text(found: &[Found], name: &str) -> String {
    if found.len() > MOST_SHOWN {
        return choices(found, name);
    }
    let mut texts = Vec::new();
    for each in found {
        texts.push(match *each {
            Found::Criterion(criterion) => show::criterion(criterion),
            Found::Phase(phase) => show::phase(phase),
        });
    }
    texts.join("\n────\n\n")
}
