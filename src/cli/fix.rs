use anyhow::{Context, Result, ensure};

use super::input::{At, Input};
use super::session::Session;
use super::{Status, TextOrJson, output};
use crate::model::{Model, Question};
use crate::ops::fix::{self, Applied, FileFix, Plan, Support};
use crate::report::json::Fixed;
use crate::report::terminal::references;
use crate::report::{self, nonzero};
use crate::text::apply_edits;
use crate::text::words::count;
use crate::track::LOCK_FILE;

/// Repair the line references whose code has moved
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap fix --dry-run
  roadmap fix
  roadmap fix --unsafe docs/design.md
  gh issue view 778 | roadmap fix - --at '#777'")]
pub struct Args {
    /// Repair only these files and folders; a frozen document named here is repaired too. `-` reads
    /// standard input
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<String>,
    #[command(flatten)]
    pub(super) at: At,
    /// Print the diff, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Also take the best place for changed and suspect references
    #[arg(long = "unsafe")]
    takes_risks: bool,
    /// Rewrite citations of whole definitions as `path::Symbol`, which never shifts
    #[arg(long)]
    to_symbols: bool,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model(Question::Everything, &args.paths)?;
    let plan = output::with_spinner("Following the citations", || {
        fix::plan_as_asked(&model, args.takes_risks, args.to_symbols)
    });

    let is_json = matches!(args.format, TextOrJson::Json);
    if let Some(input) = &session.input {
        ensure!(
            !is_json,
            "`fix -` prints the repaired text, so it has no JSON\nhelp: use `roadmap refs - --format json`"
        );
        return print_repaired(&model, &plan, input, args.dry_run);
    }
    let applied = (!args.dry_run).then(|| fix::write(&model, &plan));
    let applied = applied.transpose()?;
    output::print(&if is_json {
        report::json(&Fixed::new(&model, &plan, applied.as_ref()))?
    } else {
        text(&model, &plan, applied.as_ref())
    })?;
    if applied.is_some_and(|applied| !applied.errors.is_empty()) {
        return Ok(Status::Unable);
    }
    Ok(Status::passed_if(!plan.leaves_new_findings(&model)?))
}

/// `applied` is `None` for a dry run.
fn text<'p>(model: &Model, plan: &'p Plan, applied: Option<&Applied<'p>>) -> String {
    let mut out = String::new();
    let mut done: Vec<&FileFix> = plan.files.iter().collect();
    if let Some(applied) = applied {
        for error in &applied.errors {
            output::warn(&format!("error: {error}"));
        }
        done.clone_from(&applied.written);
        out.extend(done.iter().map(|fix| list_repairs(fix)));
        if applied.lock_updated {
            out += &format!("Updated {LOCK_FILE}; commit it with the repairs.\n");
        }
    } else {
        out.extend(done.iter().map(|fix| output::diff(&fix.rewrite)));
    }
    out += &summary(plan, &done, applied.is_none(), "roadmap fix");
    if plan.files.is_empty() {
        for line in references::moved_in_records(model) {
            out += &format!("{line}\n");
        }
    }
    if plan.unchecked > 0 {
        out += &format!(
            "{} could not be checked for lack of history; `roadmap check` says how to get it.\n",
            count(plan.unchecked, "citation")
        );
    }
    out
}

/// Prints the text from standard input with its repairs, and all else on standard error.
fn print_repaired(model: &Model, plan: &Plan, input: &Input, is_dry_run: bool) -> Result<Status> {
    let mut messages = String::new();
    match plan.files.first() {
        Some(fix) if is_dry_run => output::print(&output::diff(&fix.rewrite))?,
        Some(fix) => {
            let repaired = apply_edits(&input.bytes, &fix.rewrite.text, &fix.rewrite.edits)
                .context(
                    "the repairs cannot be written in the text's encoding\nhelp: send it as UTF-8",
                )?;
            output::print_exactly(&repaired)?;
            messages += &list_repairs(fix);
        }
        None if is_dry_run => {}
        None => output::print_exactly(&input.bytes)?,
    }
    let done: Vec<&FileFix> = plan.files.iter().collect();
    messages += &summary(plan, &done, is_dry_run, "roadmap fix -");
    messages += &references::left_in_input(model);
    output::warn(messages.trim_end());
    Ok(Status::passed_if(!plan.leaves_new_findings(model)?))
}

fn list_repairs(fix: &FileFix) -> String {
    let mut out = String::new();
    for each in &fix.repaired {
        let place = format!("{}:{}", fix.rewrite.path, each.line);
        out += &format!("{place}: {} → {}\n", each.old, each.new);
    }
    out
}

/// The repairs that nothing confirms, each with the code that it now cites.
fn list_followed(done: &[&FileFix]) -> String {
    let mut out = String::new();
    for fix in done {
        let repaired = fix.repaired.iter();
        for each in repaired.filter(|it| it.support == Support::Followed) {
            let place = format!("{}:{}", fix.rewrite.path, each.line);
            let code = each.code.as_deref().unwrap_or_default();
            out += &format!("  {place}: {} is `{code}`\n", each.new);
        }
    }
    if out.is_empty() {
        return out;
    }
    format!("Only followed through history, so check that each is what its sentence means:\n{out}")
}

fn count_by_support(done: &[&FileFix]) -> String {
    let all = done.iter().flat_map(|fix| &fix.repaired);
    let with = |support| all.clone().filter(|it| it.support == support).count();
    let parts = nonzero([
        (with(Support::Confirmed), "confirmed by a name or quotation"),
        (with(Support::Followed), "only followed"),
        (with(Support::Uncertain), "uncertain"),
    ]);
    parts.join(", ")
}

fn summary(plan: &Plan, done: &[&FileFix], is_dry_run: bool, command: &str) -> String {
    let mut out = String::new();
    for each in &plan.blocked {
        let place = format!("{}:{}", each.path, each.line);
        out += &format!("{place}: held back {}: {}\n", each.token, each.obstacle);
    }
    if done.is_empty() {
        out += "Nothing was repaired.\n";
    } else {
        let verb = if is_dry_run {
            "Would repair"
        } else {
            "Repaired"
        };
        let citations = count(done.iter().map(|fix| fix.repaired.len()).sum(), "citation");
        let files = count(done.len(), "file");
        out += &list_followed(done);
        out += &format!(
            "{verb} {citations} in {files}: {}.\n",
            count_by_support(done)
        );
    }
    if plan.uncertain > 0 {
        let repairs = count(plan.uncertain, "uncertain repair");
        let them = if plan.uncertain == 1 { "it" } else { "them" };
        out += &format!("Held back {repairs}; `{command} --unsafe --dry-run` shows {them}.\n");
    }
    out
}
