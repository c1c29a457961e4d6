use anyhow::Result;

use super::session::Session;
use super::{Status, output};
use crate::model::Question;
use crate::ops::init;
use crate::text::words::count;

const CI_STEP: &str = "
In GitHub Actions, with roadmap installed:

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0   # line references are dated from history
      - run: roadmap check --allow-fixable --format github

A pull request then need not repair the line references that it shifts.
Run `roadmap fix` on main afterwards; docs/ci.md in the manual has a workflow for that.

Next: `roadmap check`, then `roadmap fix`, then `roadmap check --write-baseline` \
to accept what is left.
";

pub fn run(session: &Session) -> Result<Status> {
    let model = session.model(Question::Citations, &[])?;
    let mut out = format!(
        "Found {} in {}, and {}.\n",
        count(model.criteria().len(), "criterion"),
        count(model.roadmaps().len(), "document"),
        count(model.live_references().len(), "live line reference")
    );
    for file in init::files(&model) {
        if file.create(session.workspace.root())? {
            out += &format!("Wrote {}.\n", file.path);
        } else {
            out += &format!("Kept {} as it is.\n", file.path);
        }
    }
    output::print(&(out + CI_STEP))?;
    Ok(Status::Passed)
}
