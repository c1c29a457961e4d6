use anyhow::{Result, bail};
use serde::Serialize;

use super::session::{ResultFiles, Session};
use super::{Status, TextOrJson, output};
use crate::model::{Criterion, Doc, Phase, Question};
use crate::report::{self, show, view};
use crate::review::lookup;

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
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    results: ResultFiles,
}

#[derive(Clone, Copy)]
enum Found<'m> {
    Criterion(Criterion<'m>),
    Phase(Phase<'m>),
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Shown<'m> {
    Criterion(view::Criterion<'m>),
    Phase(view::Phase<'m>),
}

impl<'m> Found<'m> {
    fn document(self) -> Doc<'m> {
        match self {
            Self::Criterion(criterion) => criterion.document(),
            Self::Phase(phase) => phase.document(),
        }
    }

    fn text(self) -> String {
        match self {
            Self::Criterion(criterion) => show::criterion(criterion),
            Self::Phase(phase) => show::phase(phase),
        }
    }

    fn json(self) -> Result<String> {
        report::json(&match self {
            Self::Criterion(criterion) => Shown::Criterion(view::Criterion::new(criterion)),
            Self::Phase(phase) => Shown::Phase(view::Phase::new(phase)),
        })
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_with_results(Question::Criteria, &[], &args.results)?;
    let name = session.name_from_the_root(&args.name);
    let mut found: Vec<Found> = model
        .find_criteria(&name)
        .into_iter()
        .map(Found::Criterion)
        .collect();
    found.extend(model.find_phases(&name).into_iter().map(Found::Phase));
    if found.is_empty() {
        return Err(lookup::unknown_name(&model, &name));
    }
    found.sort_by_key(|each| each.document().is_closed());

    output::print(&match args.format {
        TextOrJson::Json => {
            // The JSON holds one of them, and one that counts wins over closed ones.
            let is_closed = found[0].document().is_closed();
            found.retain(|each| each.document().is_closed() == is_closed);
            if found.len() > 1 {
                bail!("{}", choices(&found, &name).trim_end());
            }
            found[0].json()?
        }
        TextOrJson::Text if found.len() > MOST_SHOWN => choices(&found, &name),
        TextOrJson::Text => {
            let texts: Vec<String> = found.into_iter().map(Found::text).collect();
            texts.join("\n────\n\n")
        }
    })?;
    Ok(Status::Passed)
}

fn choices(found: &[Found], name: &str) -> String {
    let mut out = format!("{} documents have {name}. Choose one:\n", found.len());
    for each in found {
        out += &format!("  {}#{name}\n", each.document().path());
    }
    out
}
