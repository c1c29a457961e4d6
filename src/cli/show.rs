use anyhow::Result;

use super::session::{ResultFiles, Session};
use super::{Status, output};
use crate::model::{Doc, Question};
use crate::ops::lookup;
use crate::report::show;

/// With more matches than this, they are listed instead of shown.
const MOST_SHOWN: usize = 4;

/// Show one criterion or phase with all its evidence, and why it has its state
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap show EC-SYNC-4
  roadmap show specs/v2.md#SYNC
  roadmap show specs/v2.md:18")]
pub struct Args {
    /// A criterion's ID or a phase's alias, either after `DOC#` if need be; or DOC:LINE
    #[arg(value_name = "ID|DOC:LINE")]
    name: String,
    #[command(flatten)]
    results: ResultFiles,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_with_results(Question::Criteria, &[], &args.results)?;
    let name = from_the_root(session, &args.name);
    let mut found: Vec<(Doc, String)> = Vec::new();
    for criterion in model.find_criteria(&name) {
        found.push((criterion.document(), show::criterion(criterion)));
    }
    for phase in model.find_phases(&name) {
        found.push((phase.document(), show::phase(phase)));
    }
    if found.is_empty() {
        return Err(lookup::unknown_name(&model, &name));
    }
    found.sort_by_key(|(document, _)| document.is_closed());

    if found.len() <= MOST_SHOWN {
        let texts: Vec<String> = found.into_iter().map(|(_, text)| text).collect();
        output::print(&texts.join("\n────\n\n"))?;
    } else {
        let mut out = format!("{} documents have {name}. Choose one:\n", found.len());
        for (document, _) in found {
            out += &format!("  {}#{name}\n", document.path());
        }
        output::print(&out)?;
    }
    Ok(Status::Passed)
}

/// A name such as `v2.md#SYNC`, with its document's path made relative to the root.
fn from_the_root(session: &Session, name: &str) -> String {
    if let Some(at) = name.rfind(['#', ':'])
        && let Ok(path) = session.existing(&name[..at])
    {
        return path + &name[at..];
    }
    name.to_owned()
}
