use anyhow::Result;
use serde::Serialize;

use super::session::{ResultFiles, Session, nothing_to_check};
use super::{Status, output};
use crate::config::{Rule, Severity};
use crate::model::{Citations, Model, Request};
use crate::repo::Snapshot;
use crate::report::diagnostics::{self, PassedOver};
use crate::report::{self, annotations, sarif, view};
use crate::review::baseline::{self, Known};
use crate::rules;
use crate::text::words::count;

/// Find unproven ticks, broken dependencies and stale line references
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap check
  roadmap check --since origin/main --format github
  roadmap check --results junit.xml --strict
  roadmap check --write-baseline")]
pub struct Args {
    /// Report only on these files and folders; a frozen document named here is checked too
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Report only what is new since HEAD branched off from REV
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    results: ResultFiles,
    /// Record today's findings in roadmap-baseline.yaml, so that later runs pass over them
    #[arg(long, conflicts_with = "since")]
    write_baseline: bool,
    /// Show every finding, and not only the first few of each rule
    #[arg(long)]
    all: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(Serialize)]
struct Findings<'f> {
    findings: Vec<view::Finding<'f>>,
    #[serde(flatten)]
    passed_over: &'f PassedOver,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let base = args
        .since
        .as_ref()
        .map(|revision| session.repo.require_history()?.merge_base(revision))
        .transpose()?;
    let known = Known::read(session.repo)?;
    let model = session.model(
        &args.paths,
        &args.results,
        Request {
            citations: Citations::Live,
            ..Request::default()
        },
    )?;
    let mut findings = rules::check(model);
    if findings.is_empty() && model.is_empty() {
        return Err(nothing_to_check(model));
    }
    let known = if args.write_baseline {
        let recorded = known.rewrite(session.repo, &findings, |path| model.request.covers(path))?;
        output::warn(&format!(
            "Recorded {} in {}. Commit it, and only new findings will fail.",
            count(recorded, "finding"),
            baseline::FILE_NAME
        ));
        Known::read(session.repo)?
    } else {
        known
    };
    let mut passed_over = PassedOver {
        baselined: known.subtract(&mut findings, &session.snapshot.files),
        preexisting: 0,
    };
    if let Some(base) = base.filter(|_| {
        findings
            .iter()
            .any(|finding| finding.rule != Rule::UncheckedRef)
    }) {
        let snapshot = std::sync::Arc::new(Snapshot::at(session.repo, base)?);
        let mut earlier = rules::check(&Model::build(
            &snapshot,
            session.config,
            None,
            model.request.clone(),
        )?);
        Known::read(session.repo)?.subtract(&mut earlier, &snapshot.files);
        passed_over.preexisting =
            Known::of(&earlier).subtract(&mut findings, &session.snapshot.files);
    }
    output::print(&match args.format {
        Format::Text => diagnostics::text(model, &findings, &passed_over, args.all),
        Format::Json => report::json(&Findings {
            findings: findings.iter().map(view::Finding::new).collect(),
            passed_over: &passed_over,
        })?,
        Format::Github => {
            annotations::github(&findings) + &diagnostics::summary(model, &findings, &passed_over)
        }
        Format::Sarif => sarif::sarif(&findings)?,
    })?;
    Ok(Status::passed_if(!findings.iter().any(|finding| {
        args.strict || finding.severity == Severity::Error
    })))
}
