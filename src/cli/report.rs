use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output_file::{OutputFile, Rendered};
use super::session::{ResultFiles, Session};
use super::{Status, output};
use crate::model::{Model, Question};
use crate::ops::check;
use crate::ops::compare::since::Comparison;
use crate::report::ci::fit;
use crate::report::ci::since::Since;
use crate::report::json::view;
use crate::report::matrix;
use crate::report::page::{Context, Page, templates};

/// Write a status page, a Markdown summary, a traceability matrix or a badge
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap report -o site/index.html --results junit.xml
  roadmap report --format markdown >> \"$GITHUB_STEP_SUMMARY\"
  roadmap report --since origin/main --max-chars 65536 -o comment.md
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
    /// Report in Markdown what was ticked, given a test and broken since HEAD branched off from REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Report what `roadmap fix` would repair as warnings, as `check --allow-fixable` does
    #[arg(long)]
    allow_fixable: bool,
    /// Fit a Markdown report within N characters, and say what was left out
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    #[command(flatten)]
    results: ResultFiles,
    /// Write to FILE instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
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

impl Args {
    fn format(&self) -> Format {
        self.format
            .unwrap_or(Format::for_file(self.output.as_deref()))
    }

    fn require_markdown_where_needed(&self) -> Result<()> {
        const OTHER_FORMATS: &str = "html htm svg xml csv json yaml yml";
        const HELP: &str = "help: use `--format markdown`, or an output file that ends in .md";
        let is_markdown = self.format() == Format::Markdown;
        if self.since.is_some() && self.template.is_none() && !is_markdown {
            bail!("--since writes only Markdown, unless --template is given\n{HELP}");
        }
        if self.max_chars.is_none() {
            return Ok(());
        }
        if let Some(template) = &self.template
            && templates::is_named_as(&template.to_string_lossy(), OTHER_FORMATS)
        {
            bail!(
                "--max-chars can shorten only Markdown, and {} is named as another format\n\
                 help: leave the option out, or use a Markdown template",
                template.display()
            );
        }
        if !is_markdown {
            bail!("--max-chars can shorten only Markdown\n{HELP}");
        }
        Ok(())
    }
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    args.require_markdown_where_needed()?;
    let base = session.workspace.branch_point(args.since.as_deref())?;
    let mut model = session.model_with_results(Question::Everything, &args.paths, &args.results)?;
    model.request.allows_fixable = args.allow_fixable;
    let checked = check::check(&model)?;
    let (findings, baselined) = (checked.findings, checked.passed_over.baselined);

    let comparison;
    let mut since = None;
    if let (Some(revision), Some(base)) = (&args.since, base) {
        comparison = output::with_spinner("Reading the older revision", || {
            Comparison::new(&model, &findings, base)
        })?;
        since = Some(Since::new(revision, base, &comparison));
    }
    let mut page = None;
    if args.template.is_some() || (since.is_none() && args.format() != Format::Csv) {
        let in_full = args.template.is_some() || args.format() == Format::Html;
        page = Some(Page::new(&model, &findings, baselined, in_full));
    }
    let mut context = Context {
        page: page.as_ref(),
        since: since.as_ref(),
        marks_parts: false,
    };

    let mut content = render(session, args, &model, &context)?;
    if let Some(most) = args.max_chars
        && fit::length(&content) > most
    {
        context.marks_parts = true;
        let marked = render(session, args, &model, &context)?;
        content = fit::fit(&marked, most, &command_for_the_whole())?;
    }
    let rendered = args.template.as_deref().map(|template| Rendered {
        template,
        content: &content,
    });
    match OutputFile::checked(session, &model, args.output.as_deref(), rendered)? {
        Some(file) => file.write(&content)?,
        None => output::print(&content)?,
    }
    Ok(Status::Passed)
}

fn render(session: &Session, args: &Args, model: &Model, context: &Context) -> Result<String> {
    if let Some(path) = &args.template {
        let name = path.to_string_lossy();
        return templates::render_file(model, &session.folder.join(path), &name, context);
    }
    let name = match args.format() {
        Format::Html => "roadmap/report.html",
        Format::Markdown if context.since.is_some() => "roadmap/since.md",
        Format::Markdown => "roadmap/report.md",
        Format::Badge => "roadmap/badge.svg",
        Format::Csv => return matrix::csv(&view::Status::new(model)),
    };
    templates::render_built_in(model, name, context)
}

/// This very command, without its limit and its output file.
fn command_for_the_whole() -> String {
    let mut command = "roadmap".to_owned();
    let mut words = std::env::args_os().skip(1);
    while let Some(word) = words.next() {
        let word = word.to_string_lossy();
        let has_value_attached = ["--max-chars=", "--output=", "-o"]
            .iter()
            .any(|option| word.starts_with(option));
        if matches!(&*word, "--max-chars" | "--output" | "-o") {
            words.next();
        } else if !has_value_attached {
            command.push(' ');
            command += &shlex::try_quote(&word).unwrap_or_default();
        }
    }
    command
}
