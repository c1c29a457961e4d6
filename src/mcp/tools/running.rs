//! The tools that run tests.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, Tool};
use crate::mcp::call::Call;
use crate::model::{Question, lookup};
use crate::ops::audit::scope;
use crate::ops::bite::{self, Method, Progress, Report};
use crate::ops::run::{self, Portion, Ran};
use crate::ops::tick::Ticks;
use crate::ops::{self};
use crate::report::terminal::audit::{Audit, audit};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new::<_, RunOutput>(
            "run",
            Access::Runs,
            "Run the proofs, and audit the criteria by the results. It edits no document. \
             `audit.passed` means that every criterion is ticked and its tests passed just now.",
            run,
        ),
        Tool::new::<_, BiteOutput>(
            "bite",
            Access::Runs,
            "Break each criterion's code in a scratch copy, and see whether its tests notice. Read each \
             `verdict`: `hollow` tests miss the code, and `unguarded` ones caught nothing. A mutation \
             that survived is advice.",
            bite,
        ),
        Tool::new::<_, Ticks>(
            "tick",
            Access::RunsAndWrites,
            "Run each criterion's proof, and tick it only if that passes. Read each `outcome`: a \
             refusal gives the reason, and a command that failed gives its output.",
            tick,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RunArguments {
    /// Only these documents and folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Only this phase, as ALIAS or DOC#ALIAS.
    phase: Option<String>,
    /// Also run mutated code, and ask that the tests catch a mutation.
    #[serde(default)]
    bitten: bool,
    /// The seconds that each command may take; 600 by default.
    timeout: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct RunOutput<'m> {
    audit: Audit<'m>,
    /// Those that failed come first.
    commands: Vec<Ran>,
    /// The proofs that could not be run, each with the reason.
    skipped: Vec<String>,
}

fn run(call: &Call, args: RunArguments) -> Result<Value> {
    let phase = args.phase.as_deref();
    let before = call.model(Question::Criteria, &args.paths, &[])?;
    let before = before.for_the_gate(args.bitten);
    let options = run::Options {
        skip: &[],
        limit: call.limit(args.timeout),
    };
    let run = run::prove(&before, &scope(&before, phase)?, &options, |it| {
        call.watch(it)
    })?;
    for path in &run.edited_code {
        call.note(format!("warning: {path} changed while the proofs ran"));
    }
    let request = before.request.clone();
    let after = call.workspace.analyse(request, Some(run.results()))?;
    let skipped = run.schedule.skipped.iter();
    let mut output = RunOutput {
        audit: audit(&after, phase, 100.0)?,
        commands: run.commands(),
        skipped: skipped
            .map(|it| format!("{}: {}", it.what, it.reason))
            .collect(),
    };
    output.commands.sort_by_key(|command| command.passed);
    call.reply(output, None)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BiteArguments {
    /// Each as an ID, DOC#ID or DOC:LINE, or a phase or document. By default, all that are done.
    #[serde(default)]
    criteria: Vec<String>,
    /// Only those whose tests or source changed since HEAD branched off from this revision.
    since: Option<String>,
    /// The most generated mutations for one criterion.
    tries: Option<NonZeroUsize>,
    /// The seconds that each command may take; 600 by default.
    timeout: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct BiteOutput {
    /// Whether no proof is hollow, and every declared mutation was caught.
    passed: bool,
    #[serde(flatten)]
    report: Report,
}

fn bite(call: &Call, args: BiteArguments) -> Result<Value> {
    let model = call.model(Question::Criteria, &[], &[])?;
    let mut criteria = lookup::criteria(&model, &call.names.all_from_the_root(&args.criteria))?;
    if args.criteria.is_empty() {
        criteria.retain(|&it| bite::is_due(it));
    }
    let tries = args.tries.map_or(bite::USUAL_TRIES, NonZeroUsize::get);
    let method = Method::Generated { tries };
    if let Some(revision) = &args.since {
        bite::keep_touched(&model, revision, &mut criteria)?;
    } else if !criteria.iter().any(|&it| bite::applies(method, it)) {
        bail!("there is nothing to try\nhelp: name criteria that have tests");
    }
    let limit = call.limit(args.timeout);
    let options = bite::Options { method, limit };
    let watch = |progress| match progress {
        Progress::Started(criterion) => call.watch(run::Progress::Biting(criterion)),
        Progress::Planned(_) | Progress::Ended => call.go_on(),
    };
    let mut bitten = bite::bite(&model, &criteria, &options, &Portion::WHOLE, watch)?;
    if let Some(error) = bitten.interruption.take() {
        return Err(error);
    }
    let advice: BTreeSet<&String> = bitten.findings.iter().flat_map(|it| &it.advice).collect();
    for advice in advice {
        call.note(format!("note: {advice}"));
    }
    let output = BiteOutput {
        passed: bitten.passed(),
        report: bitten.report(),
    };
    call.reply(output, None)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TickArguments {
    /// Each as an ID, DOC#ID or DOC:LINE, or a phase.
    criteria: Vec<String>,
    /// Also run mutated code, and ask that the tests catch a mutation.
    #[serde(default)]
    bitten: bool,
    /// The seconds that each command may take; 600 by default.
    timeout: Option<u32>,
}

fn tick(call: &Call, args: TickArguments) -> Result<Value> {
    if args.criteria.is_empty() {
        bail!("no criterion was named\nhelp: `next` lists the open ones");
    }
    let model = call.model(Question::Criteria, &[], &[])?;
    let model = model.for_the_gate(args.bitten);
    let names = call.names.all_from_the_root(&args.criteria);
    let limit = call.limit(args.timeout);
    let options = run::Options { skip: &[], limit };
    let ticks = ops::tick::tick(&model, &names, &options, |it| call.watch(it))?;
    call.reply(ticks, None)
}
