//! The tools that say where the work stands.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, Tool};
use crate::mcp::call::Call;
use crate::mcp::reply::{Pager, Paging};
use crate::model::Question;
use crate::model::standing::{Standing, next_step};
use crate::ops::omissions::Omissions;
use crate::ops::show::{Found, one_named};
use crate::report::json::view;
use crate::report::terminal::near_misses;
use crate::report::terminal::next::{Next, Step};

/// `show` pages through the rest of a phase.
const MOST_CRITERIA: usize = 10;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new::<_, view::Status>(
            "status",
            Access::Reads,
            "Progress: the totals, then the roadmaps, phases, criteria and documents, paged in that \
             order. In a large repository, narrow it with `paths`, `only` or `standing`.",
            status,
        ),
        Tool::new::<_, Next>(
            "next",
            Access::Reads,
            "What can start, the most pressing first: each phase's objective and key files, and its \
             first ten open criteria with their proofs. `open` counts them all, and `show` has the rest.",
            next,
        ),
        Tool::new::<_, ShowOutput>(
            "show",
            Access::Reads,
            "One criterion with its evidence and the reason for its state, or one phase with its \
             criteria. The criterion's tests, or the phase's criteria, are paged.",
            show,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StatusArguments {
    /// Only these documents and folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Fill only this list, and leave the others empty.
    only: Option<List>,
    /// List only criteria, with these standings.
    #[serde(default)]
    standing: Vec<Standing>,
    /// JUnit XML files or globs. With them, only a test that passed proves anything.
    #[serde(default)]
    results: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum List {
    Roadmaps,
    Phases,
    Criteria,
    Documents,
    Records,
    Omissions,
}

impl StatusArguments {
    fn wants(&self, list: List) -> bool {
        match self.only {
            Some(only) => list == only,
            None => self.standing.is_empty() || list == List::Criteria,
        }
    }

    fn wanted<T>(&self, list: List, items: Vec<T>) -> Vec<T> {
        if self.wants(list) { items } else { Vec::new() }
    }
}

fn status(call: &Call, args: StatusArguments) -> Result<Value> {
    let model = call.model(Question::Criteria, &args.paths, &args.results)?;
    if model.roadmaps().is_empty() {
        call.note(format!(
            "No criteria were found.{}",
            near_misses::notes(&model)
        ));
    }
    let mut all = view::Status::new(&model);
    if !args.standing.is_empty() {
        all.criteria
            .retain(|it| args.standing.contains(&it.standing));
    }
    let mut pager = Pager::new(&args.paging);
    let status = view::Status {
        summary: all.summary,
        roadmaps: pager.take(args.wanted(List::Roadmaps, all.roadmaps))?,
        phases: pager.take(args.wanted(List::Phases, all.phases))?,
        criteria: pager.take(args.wanted(List::Criteria, all.criteria))?,
        documents: pager.take(args.wanted(List::Documents, all.documents))?,
        records: pager.take(args.wanted(List::Records, all.records))?,
        omissions: if args.wants(List::Omissions) {
            pager.take_omissions(all.omissions)?
        } else {
            Omissions::default()
        },
    };
    call.reply(status, Some(pager.page()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NextArguments {
    /// Only these documents and folders.
    #[serde(default)]
    paths: Vec<String>,
    /// JUnit XML files or globs. With them, only a test that passed proves anything.
    #[serde(default)]
    results: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

fn next(call: &Call, args: NextArguments) -> Result<Value> {
    let model = call.model(Question::Criteria, &args.paths, &args.results)?;
    let mut pager = Pager::new(&args.paging);
    let next = Next::new(&model, |due| {
        let steps = pager.candidates(due).iter();
        pager.fill(steps.map(|work| Step::new(work, MOST_CRITERIA)))
    })?;
    call.reply(next, Some(pager.page()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ShowArguments {
    /// A criterion's ID or a phase's alias, after `DOC#` if several documents have it; or DOC:LINE.
    name: String,
    /// JUnit XML files or globs. With them, only a test that passed proves anything.
    #[serde(default)]
    results: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Default, Serialize, JsonSchema)]
struct ShowOutput<'m> {
    #[serde(skip_serializing_if = "Option::is_none")]
    criterion: Option<view::Criterion<'m>>,
    /// What to do about a criterion that is not met.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    phase: Option<view::Phase<'m>>,
    /// Those of the phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    criteria: Option<Vec<view::Criterion<'m>>>,
}

fn show(call: &Call, args: ShowArguments) -> Result<Value> {
    let model = call.model(Question::Criteria, &[], &args.results)?;
    let mut pager = Pager::new(&args.paging);
    let mut output = ShowOutput::default();
    match one_named(&model, &call.names.name_from_the_root(&args.name))? {
        Found::Criterion(criterion) => {
            let mut shown = view::Criterion::new(criterion);
            shown.tests = pager.take(shown.tests)?;
            output.criterion = Some(shown);
            output.next = next_step(criterion);
        }
        Found::Phase(phase) => {
            let all: Vec<_> = phase.criteria().collect();
            let views = view::Criterion::all(pager.candidates(&all));
            output.phase = Some(view::Phase::new(phase));
            output.criteria = Some(pager.fill(views)?);
        }
    }
    call.reply(output, Some(pager.page()))
}
