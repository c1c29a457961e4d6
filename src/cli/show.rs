use anyhow::Result;

use super::session::{ResultFiles, Session, unknown_name};
use super::{Status, output};
use crate::model::Request;
use crate::report::show;
use crate::text::words::list;

/// With more matches than this, they are listed instead of shown.
const MOST_SHOWN: usize = 4;

/// Show one criterion or phase with all its evidence, and why it has its state
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roadmap show EC-SYNC-4\n  roadmap show specs/v2.md#SYNC\n  roadmap show specs/v2.md:18"
)]
pub struct Args {
    /// A criterion's ID or a phase's alias, either after `DOC#` if need be; or DOC:LINE
    #[arg(value_name = "ID|DOC:LINE")]
    name: String,
    #[command(flatten)]
    results: ResultFiles,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_for_view(&[], &args.results, Request::default())?;
    let from_root = args
        .name
        .rfind(['#', ':'])
        .and_then(|at| Some(session.existing(&args.name[..at]).ok()? + &args.name[at..]));
    let name = from_root.as_ref().unwrap_or(&args.name);
    let criteria = model.find_criteria(name).into_iter().map(|index| {
        (
            model.criteria[index].doc,
            show::criterion(model, &model.criteria[index]),
        )
    });
    let mut found: Vec<(usize, String)> = criteria
        .chain(
            model
                .find_phases(name)
                .into_iter()
                .map(|index| (model.phases[index].doc, show::phase(model, index))),
        )
        .collect();
    found.sort_by_key(|(doc, _)| model.is_frozen(*doc));
    output::print(&match found.len() {
        0 => return Err(unknown_name(model, name)),
        1..=MOST_SHOWN => found
            .into_iter()
            .map(|(_, text)| text)
            .collect::<Vec<_>>()
            .join("\n────\n\n"),
        many => format!(
            "{many} documents have {name}. Choose one:\n  {}\n",
            list(
                found
                    .iter()
                    .map(|(doc, _)| format!("{}#{name}", model.path(*doc))),
                many
            )
            .replace(", ", "\n  ")
        ),
    })?;
    Ok(Status::Passed)
}
