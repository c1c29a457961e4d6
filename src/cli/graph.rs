use anyhow::Result;

use super::session::{ResultFiles, Session};
use super::{Status, done, output};
use crate::model::{Question, lookup};
use crate::report;
use crate::report::graph::Drawing;

/// Print the graph of phases, or of one phase's criteria and tests
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap graph --format mermaid specs/v2.md
  roadmap graph --phase SYNC | dot -Tpng > sync.png")]
pub struct Args {
    /// Draw only these roadmaps
    #[arg(value_name = "DOC")]
    docs: Vec<String>,
    /// Draw one phase, down to its criteria and tests
    #[arg(long, value_name = "[DOC#]ALIAS")]
    phase: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    results: ResultFiles,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Dot,
    Mermaid,
    Svg,
    Json,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_with_results(Question::Criteria, &args.docs, &args.results)?;
    let drawing = match &args.phase {
        Some(name) => Drawing::of_phase(lookup::one_phase(&model, name)?),
        None => Drawing::of_roadmaps(&model),
    };
    if drawing.nodes.is_empty() {
        output::warn(
            "There is no phase to draw. A phase is a heading such as \
             `### Phase 1 — Storage (STORE)` with criteria under it.",
        );
    }
    done(&match args.format {
        Format::Dot => drawing.dot(),
        Format::Mermaid => drawing.mermaid(),
        Format::Svg => drawing.svg(false),
        Format::Json => report::json(&drawing)?,
    })
}
