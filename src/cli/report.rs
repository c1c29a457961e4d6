use std::path::PathBuf;

use anyhow::Result;

use super::session::{ResultFiles, Session};
use super::{Status, output};
use crate::model::{Citations, Request};
use crate::report::page::Page;
use crate::report::{matrix, templates, view};
use crate::review::baseline::Known;
use crate::rules;

/// Write a status page, a Markdown summary, a traceability matrix or a badge
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap report -o site/index.html --results junit.xml
  roadmap report --format markdown >> \"$GITHUB_STEP_SUMMARY\"
  roadmap report --template notes.md.j2")]
pub struct Args {
    /// Report only on these documents and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// [default: by the output file's extension, or else markdown]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Render this minijinja template instead of a built-in one
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    #[command(flatten)]
    results: ResultFiles,
    /// Write to FILE instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Html,
    Markdown,
    Csv,
    Badge,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_for_view(
        &args.paths,
        &args.results,
        Request {
            citations: Citations::Live,
            ..Request::default()
        },
    )?;
    let mut findings = rules::check(model);
    let baselined = Known::read(session.repo)?.subtract(&mut findings, &session.snapshot.files);
    let page = |with_trend| Page::new(model, &findings, baselined, with_trend);
    let by_extension = match args
        .output
        .as_ref()
        .and_then(|path| path.extension()?.to_str())
    {
        Some("html" | "htm") => Format::Html,
        Some("csv") => Format::Csv,
        Some("svg") => Format::Badge,
        _ => Format::Markdown,
    };
    let content = match (&args.template, args.format.unwrap_or(by_extension)) {
        (Some(path), _) => templates::render_file(
            model,
            &session.folder.join(path),
            &path.to_string_lossy(),
            &page(true),
        )?,
        (None, Format::Html) => {
            templates::render_built_in(model, "roadmap/report.html", &page(true))?
        }
        (None, Format::Markdown) => {
            templates::render_built_in(model, "roadmap/report.md", &page(false))?
        }
        (None, Format::Badge) => {
            templates::render_built_in(model, "roadmap/badge.svg", &page(false))?
        }
        (None, Format::Csv) => matrix::csv(&view::Status::new(model))?,
    };
    args.output.as_ref().map_or_else(
        || output::print(&content),
        |path| session.write(path, &content),
    )?;
    Ok(Status::Passed)
}
