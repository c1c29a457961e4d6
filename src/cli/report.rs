use std::path::{Path, PathBuf};

use anyhow::Result;

use super::session::{ResultFiles, Session};
use super::{Status, output};
use crate::model::Question;
use crate::ops::check::{self, Checked};
use crate::report::page::Page;
use crate::report::{matrix, templates, view};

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

impl Format {
    fn for_file(path: Option<&Path>) -> Self {
        match path.and_then(|path| path.extension()?.to_str()) {
            Some("html" | "htm") => Self::Html,
            Some("csv") => Self::Csv,
            Some("svg") => Self::Badge,
            _ => Self::Markdown,
        }
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_with_results(Question::Everything, &args.paths, &args.results)?;
    let Checked {
        findings,
        passed_over,
    } = check::check(&model)?;
    let page = |with_trend| Page::new(&model, &findings, passed_over.baselined, with_trend);
    let built_in = |name, with_trend| templates::render_built_in(&model, name, &page(with_trend));
    let content = if let Some(path) = &args.template {
        let name = path.to_string_lossy();
        templates::render_file(&model, &session.folder.join(path), &name, &page(true))?
    } else {
        match args
            .format
            .unwrap_or(Format::for_file(args.output.as_deref()))
        {
            Format::Html => built_in("roadmap/report.html", true)?,
            Format::Markdown => built_in("roadmap/report.md", false)?,
            Format::Badge => built_in("roadmap/badge.svg", false)?,
            Format::Csv => matrix::csv(&view::Status::new(&model))?,
        }
    };
    match &args.output {
        Some(path) => session.write(path, &content)?,
        None => output::print(&content)?,
    }
    Ok(Status::Passed)
}
