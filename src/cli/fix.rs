use anyhow::Result;

use super::session::{ResultFiles, Session};
use super::{Status, output};
use crate::model::{Citations, Request};
use crate::review::mending;
use crate::text::words::count;
use crate::track::repair::{Obstacle, RepairMode};
use crate::track::{LOCK_FILE, Verdict};

/// Repair the line references whose code has moved
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roadmap fix --dry-run\n  roadmap fix\n  roadmap fix --unsafe docs/design.md"
)]
pub struct Args {
    /// Repair only these files and folders; a frozen document named here is repaired too
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also take the best place for changed and suspect references
    #[arg(long = "unsafe")]
    takes_risks: bool,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let model = session.model_for_view(
        &args.paths,
        &ResultFiles::default(),
        Request {
            citations: Citations::Live,
            skips_proofs: true,
            ..Request::default()
        },
    )?;
    let plans = mending::plan(
        model,
        if args.takes_risks {
            RepairMode::Unsafe
        } else {
            RepairMode::Safe
        },
    );
    let (mut lock, mut status, mut out, mut repaired, mut files) =
        (model.lock.clone(), Status::Passed, String::new(), 0, 0);
    for plan in plans.iter().filter(|plan| !plan.repaired.is_empty()) {
        if args.dry_run {
            out += &output::diff(&plan.rewrite);
        } else if let Err(error) = plan.rewrite.write(session.snapshot) {
            output::warn(&format!("error: {error}"));
            status = Status::Unable;
            continue;
        } else {
            plan.update(model, &mut lock);
            out.extend(plan.repaired.iter().filter_map(|each| {
                Some(format!(
                    "{}:{}: {} → {}\n",
                    plan.file.path,
                    each.line(),
                    each.token(),
                    each.tracked.now.as_ref()?
                ))
            }));
        }
        (repaired, files) = (repaired + plan.repaired.len(), files + 1);
    }
    if repaired > 0
        && lock.pins != model.lock.pins
        && (lock.exists() || lock.pins.values().any(|pins| !pins.is_empty()))
        && lock.write(session.repo)?
    {
        out += &format!("Updated {LOCK_FILE}; commit it with the repairs.\n");
    }
    let (uncertain, blocked): (Vec<_>, Vec<_>) = plans
        .iter()
        .flat_map(|plan| &plan.held)
        .partition(|(_, obstacle)| *obstacle == Obstacle::Uncertain);
    out.extend(blocked.iter().map(|(each, obstacle)| {
        format!(
            "{}:{}: held back {}: {obstacle}\n",
            each.file.path,
            each.line(),
            each.token()
        )
    }));
    out += &match (repaired, args.dry_run) {
        (0, _) => "Nothing was repaired.\n".to_owned(),
        (_, true) => format!(
            "Would repair {} in {}.\n",
            count(repaired, "citation"),
            count(files, "file")
        ),
        (_, false) => format!(
            "Repaired {} in {}.\n",
            count(repaired, "citation"),
            count(files, "file")
        ),
    };
    out.extend((!uncertain.is_empty()).then(|| {
        format!(
            "Held back {}; `roadmap fix --unsafe --dry-run` shows them.\n",
            count(uncertain.len(), "uncertain repair")
        )
    }));
    let unknown = model
        .references()
        .filter(|each| each.tracked.verdict == Verdict::Unknown && !each.file.is_frozen)
        .count();
    out.extend((unknown > 0).then(|| {
        format!(
            "{} could not be checked for lack of history; `roadmap check` says how to get it.\n",
            count(unknown, "citation")
        )
    }));
    output::print(&out)?;
    Ok(if status == Status::Passed {
        Status::passed_if(blocked.is_empty())
    } else {
        status
    })
}
