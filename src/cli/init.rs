use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::session::{ResultFiles, Session};
use super::{Status, output};

use crate::model::{Citations, Request};
use crate::repo::{paths, replace_file};
use crate::text::words::{count, list};

const STARTER_PATH: &str = "specs/roadmap.md";
const STARTER: &str = include_str!("../../templates/starter.md");
const SETTINGS: &str = include_str!("../../templates/starter.yaml");

const CI_STEP: &str = "
In GitHub Actions, with roadmap installed:

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0   # line references are dated from history
      - run: roadmap check --format github

Next: `roadmap check`, then `roadmap fix`, then `roadmap check --write-baseline` to accept what is left.
";

pub fn run(session: &Session) -> Result<Status> {
    let model = session.model_for_view(
        &[],
        &ResultFiles::default(),
        Request {
            citations: Citations::Live,
            skips_proofs: true,
            ..Request::default()
        },
    )?;
    let roadmaps = model.roadmaps();
    let mut out = format!(
        "Found {} in {}, and {}.\n",
        count(model.criteria.len(), "criterion"),
        count(roadmaps.len(), "document"),
        count(model.references().count(), "live line reference")
    );
    let mut create = |path: &str, content: &str| -> Result<()> {
        let full = session.repo.root.join(path);
        let is_taken = full.symlink_metadata().is_ok()
            || full.parent().is_some_and(std::path::Path::is_symlink);
        if !is_taken {
            full.parent().map(std::fs::create_dir_all).transpose()?;
            replace_file(&full, None, content.replace("\r\n", "\n").as_bytes())
                .with_context(|| format!("cannot write {path}"))?;
        }
        out += &if is_taken {
            format!("Kept {path} as it is.\n")
        } else {
            format!("Wrote {path}.\n")
        };
        Ok(())
    };
    let folders: BTreeSet<String> = roadmaps
        .iter()
        .map(|roadmap| {
            paths::folder(model.path(roadmap.doc))
                .split('/')
                .next()
                .map_or(String::new(), |top| format!("{top}/"))
        })
        .collect();
    let found = if folders.is_empty() {
        "specs/".to_owned()
    } else {
        list(
            folders
                .iter()
                .map(|folder| if folder == "/" { "the root" } else { folder }),
            5,
        )
    };
    create(
        &session.config.path,
        &SETTINGS.replace("{found}", &found.replace('\n', " ")),
    )?;
    if model.criteria.is_empty() {
        create(STARTER_PATH, STARTER)?;
    }
    output::print(&(out + CI_STEP))?;
    Ok(Status::Passed)
}
