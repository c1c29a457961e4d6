use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::mcp::call::Call;
use crate::mcp::tool::{Access, Tool};
use crate::model::Question;
use crate::ops::fix;
use crate::track::repair::RepairMode;

pub fn tool() -> Tool {
    Tool::new::<_, Output>(
        "fix",
        Access::Writes,
        "Repair the line references and test names whose code has moved. It makes only the \
         repairs that are certain; `check` shows what is left.",
        fix,
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    /// Repair only these files and folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Write nothing.
    #[serde(default)]
    dry_run: bool,
    /// Also take the best place for changed and suspect references. Try it with `dry_run` first.
    #[serde(default, rename = "unsafe")]
    takes_risks: bool,
    /// Rewrite citations of whole definitions as `path::Symbol`, which never shifts.
    #[serde(default)]
    to_symbols: bool,
}

#[derive(Default, Serialize, JsonSchema)]
struct Output<'p> {
    dry_run: bool,
    /// The number of repairs.
    repaired: usize,
    repairs: Vec<Repair<'p>>,
    /// Repairs that are right and cannot be made, each with the reason.
    held_back: Vec<String>,
    /// The files that could not be written, each with the reason.
    errors: Vec<String>,
    /// Repairs that only `unsafe` makes.
    uncertain: usize,
    /// Citations that could not be checked for lack of history.
    unchecked: usize,
    /// If so, commit the lock file with the repairs.
    lock_updated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Repair<'p> {
    path: &'p str,
    line: u32,
    old: &'p str,
    new: &'p str,
}

fn fix(call: &Call, args: Arguments) -> Result<Value> {
    let model = call.model(Question::Everything, &args.paths, &[])?;
    let mode = if args.takes_risks {
        RepairMode::Unsafe
    } else {
        RepairMode::Safe
    };
    let plan = if args.to_symbols {
        fix::plan_to_symbols(&model, mode)
    } else {
        fix::plan(&model, mode)
    };
    let mut output = Output {
        dry_run: args.dry_run,
        uncertain: plan.uncertain,
        unchecked: plan.unchecked,
        ..Output::default()
    };
    let done = if args.dry_run {
        plan.files.iter().collect()
    } else {
        let applied = fix::write(&model, &plan)?;
        output.errors = applied.errors.iter().map(ToString::to_string).collect();
        output.lock_updated = applied.lock_updated;
        applied.written
    };
    for file in done {
        for each in &file.repaired {
            output.repairs.push(Repair {
                path: &file.rewrite.path,
                line: each.line,
                old: &each.old,
                new: &each.new,
            });
        }
    }
    output.repaired = output.repairs.len();
    for each in &plan.blocked {
        let place = format!("{}:{}", each.path, each.line);
        output
            .held_back
            .push(format!("{place}: {}: {}", each.token, each.obstacle));
    }
    call.reply(output, None)
}
