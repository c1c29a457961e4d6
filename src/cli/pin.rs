use anyhow::{Result, bail};

use super::session::{ResultFiles, Session};
use super::{Status, output};
use crate::model::{Citations, Request};
use crate::review::pinning;
use crate::text::words::count;
use crate::track::LOCK_FILE;

/// Record what each line reference means in roadmap.lock, so that it can be checked with no history
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roadmap pin\n  roadmap pin --accept docs/design.md:42")]
pub struct Args {
    /// Say that all the changed or suspect references there are right as written
    #[arg(long, value_name = "DOC[:LINE]", num_args = 1..)]
    accept: Vec<String>,
}

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let split = |place: &'_ String| {
        place
            .rsplit_once(':')
            .and_then(|(doc, line)| Some((doc.to_owned(), Some(line.parse().ok()?))))
            .unwrap_or((place.clone(), None))
    };
    let (docs, lines): (Vec<String>, Vec<Option<u32>>) = args.accept.iter().map(split).unzip();
    let model = session.model_for_view(
        &docs,
        &ResultFiles::default(),
        Request {
            citations: Citations::Live,
            ..Request::default()
        },
    )?;
    let mut out = String::new();
    let lock = if docs.is_empty() {
        let (lock, passed_over) = pinning::pin_all(model);
        let pinned: usize = lock.pins.values().map(Vec::len).sum();
        if pinned + passed_over.len() == 0 && !lock.exists() {
            bail!(
                "there is no line reference to pin\nhelp: `roadmap refs` lists those in frozen documents, which are not pinned"
            );
        }
        out.extend(passed_over.iter().take(20).map(|each| {
            format!(
                "{}:{}: passed over {}, which is {}\n",
                each.file.path,
                each.line(),
                each.token(),
                each.tracked.verdict.name()
            )
        }));
        out += &format!(
            "Pinned {}, and passed over {}.\n",
            count(pinned, "citation"),
            passed_over.len()
        );
        out.extend(
            (!passed_over.is_empty()).then_some(
                "A shallow clone cannot check those. Correct them, or use `roadmap pin --accept DOC:LINE`.\n",
            ),
        );
        lock
    } else {
        let mut lock = model.lock.clone();
        for (doc, line) in model.request.named.iter().zip(lines) {
            out.extend(
                pinning::accept(model, &mut lock, doc, line)?
                    .iter()
                    .map(|each| format!("{doc}:{}: accepted {}\n", each.line(), each.token())),
            );
        }
        lock
    };
    out += &if lock.write(session.repo)? {
        format!("Wrote {LOCK_FILE}; commit it.\n")
    } else {
        format!("{LOCK_FILE} is up to date.\n")
    };
    output::print(&out)?;
    Ok(Status::Passed)
}
