use anyhow::Result;

use super::session::{ResultFiles, Session, one_phase};
use super::{Status, output};
use crate::model::Request;
use crate::report::drawing::Drawing;
use crate::report::{self, view};

/// Print the graph of phases, or of one phase's criteria and tests
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roadmap graph --format mermaid specs/v2.md\n  roadmap graph --phase SYNC | dot -Tpng > sync.png"
)]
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
    let model = session.model_for_view(&args.docs, &args.results, Request::default())?;
    let mut drawing = Drawing::default();
    if let Some(name) = &args.phase {
        drawing = Drawing::of_phase(model, one_phase(model, name)?);
    } else {
        let roadmaps = model.roadmaps();
        roadmaps
            .iter()
            .zip(view::critical_paths(model, &roadmaps))
            .for_each(|(roadmap, path)| drawing.add_roadmap(model, roadmap, &path));
    }
    if drawing.nodes.is_empty() {
        output::warn(
            "There is no phase to draw. A phase is a heading such as `### Phase 1 — Storage (STORE)` with criteria under it.",
        );
    }
    output::print(&match args.format {
        Format::Dot => drawing.dot(),
        Format::Mermaid => drawing.mermaid(),
        Format::Svg => drawing.svg(false),
        Format::Json => report::json(&drawing)?,
    })?;
    Ok(Status::Passed)
}
