//! `refs` and `pin`: the line references, and what each one means.

use anyhow::{Result, bail};
use serde::Serialize;

use super::input::At;
use super::session::Session;
use super::{Status, TextOrJson, done, output};
use crate::model::Question;
use crate::ops::pin::{self, Pinned};
use crate::report;
use crate::report::json::view;
use crate::report::terminal::references;
use crate::text::words::count;
use crate::track::{LOCK_FILE, Lock};

/// How many of the citations that were passed over are listed.
const MOST_LISTED: usize = 20;

/// List every line reference with its verdict
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap refs
  roadmap refs docs/design.md --format json")]
pub struct RefsArgs {
    /// List only the references in these files and folders. `-` reads
    /// standard input
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<String>,
    #[command(flatten)]
    pub(super) at: At,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

#[derive(Serialize)]
struct Refs<'m> {
    refs: Vec<view::Ref<'m>>,
}

pub fn refs(session: &Session, args: &RefsArgs) -> Result<Status> {
    let model = session.model(Question::Citations, &args.paths)?;
    let all = output::with_spinner("Following the citations", || model.all_references());
    done(&match args.format {
        TextOrJson::Text => references::text(&model),
        TextOrJson::Json => report::json(&Refs {
            refs: all.into_iter().map(view::Ref::new).collect(),
        })?,
    })
}

/// Record what each line reference means in roadmap.lock, so that it can be checked with no history
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap pin
  roadmap pin --accept docs/design.md:42")]
pub struct PinArgs {
    /// Say that all the changed or suspect references there are right as written
    #[arg(long, value_name = "DOC[:LINE]", num_args = 1..)]
    accept: Vec<String>,
}

pub fn pin(session: &Session, args: &PinArgs) -> Result<Status> {
    let mut out = String::new();
    let lock = if args.accept.is_empty() {
        pin_all(session, &mut out)?
    } else {
        accept(session, &args.accept, &mut out)?
    };
    if lock.write(session.workspace.repo())? {
        out += &format!("Wrote {LOCK_FILE}; commit it.\n");
    } else {
        out += &format!("{LOCK_FILE} is up to date.\n");
    }
    done(&out)
}

fn pin_all(session: &Session, out: &mut String) -> Result<Lock> {
    let model = session.model(Question::Everything, &[])?;
    let Pinned { lock, passed_over } = pin::pin_all(&model);
    let pinned: usize = lock.pins.values().map(Vec::len).sum();
    if pinned == 0 && passed_over.is_empty() && !lock.exists() {
        bail!(
            "there is no line reference to pin\n\
             help: `roadmap refs` lists those in frozen documents, which are not pinned"
        );
    }
    for each in passed_over.iter().take(MOST_LISTED) {
        let place = format!("{}:{}", each.file.path, each.line());
        let verdict = each.tracked.verdict.name();
        *out += &format!(
            "{place}: passed over {}, which is {verdict}\n",
            each.token()
        );
    }
    let pinned = count(pinned, "citation");
    *out += &format!("Pinned {pinned}, and passed over {}.\n", passed_over.len());
    if !passed_over.is_empty() {
        *out += "A shallow clone cannot check those. \
                 Correct them, or use `roadmap pin --accept DOC:LINE`.\n";
    }
    Ok(lock)
}

fn accept(session: &Session, places: &[String], out: &mut String) -> Result<Lock> {
    let (docs, lines): (Vec<String>, Vec<Option<u32>>) =
        places.iter().map(|place| document_and_line(place)).unzip();
    let model = session.model(Question::Everything, &docs)?;
    let mut lock = model.lock().clone();
    for (doc, line) in model.request.named.iter().zip(lines) {
        for each in pin::accept(&model, &mut lock, doc, line)? {
            *out += &format!("{doc}:{}: accepted {}\n", each.line(), each.token());
        }
    }
    Ok(lock)
}

fn document_and_line(place: &str) -> (String, Option<u32>) {
    if let Some((doc, line)) = place.rsplit_once(':')
        && let Ok(line) = line.parse()
    {
        return (doc.to_owned(), Some(line));
    }
    (place.to_owned(), None)
}
