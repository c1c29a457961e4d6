//! The JSON that commands print, which is a contract.

pub mod view;

use schemars::JsonSchema;
use serde::Serialize;

use super::ci::annotations;
use crate::model::Model;
use crate::ops::fix::{Applied, Plan, Support};
use crate::report::terminal::references::moved_in_records;

/// The version of every JSON document. Fields are added, and none is renamed or removed.
pub const JSON_VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<'v, T> {
    version: u32,
    #[serde(flatten)]
    value: &'v T,
}

pub fn json(value: &impl Serialize) -> anyhow::Result<String> {
    let versioned = Versioned {
        version: JSON_VERSION,
        value,
    };
    Ok(annotations::inert_json(&serde_json::to_string_pretty(&versioned)?) + "\n")
}

// What `fix` did, for the command and for the MCP tool.
#[derive(Serialize, JsonSchema)]
pub struct Fixed<'p> {
    dry_run: bool,
    /// The number of repairs.
    repaired: usize,
    repairs: Vec<Repair<'p>>,
    /// Repairs that are right and cannot be made, each with the reason.
    held_back: Vec<String>,
    /// If nothing was repaired, the records that have moved citations, and how to repair each.
    records: Vec<String>,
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
    support: Support,
}

impl<'p> Fixed<'p> {
    /// `applied` is `None` for a dry run.
    pub fn new(model: &Model, plan: &'p Plan, applied: Option<&Applied<'p>>) -> Self {
        let done = match applied {
            Some(applied) => applied.written.clone(),
            None => plan.files.iter().collect(),
        };
        let mut repairs = Vec::new();
        for file in done {
            repairs.extend(file.repaired.iter().map(|each| Repair {
                path: &file.rewrite.path,
                line: each.line,
                old: &each.old,
                new: &each.new,
                support: each.support,
            }));
        }
        let mut held_back = Vec::new();
        for each in &plan.blocked {
            let place = format!("{}:{}", each.path, each.line);
            held_back.push(format!("{place}: {}: {}", each.token, each.obstacle));
        }
        let errors = applied.iter().flat_map(|applied| &applied.errors);
        Self {
            dry_run: applied.is_none(),
            repaired: repairs.len(),
            repairs,
            held_back,
            records: if plan.files.is_empty() {
                moved_in_records(model)
            } else {
                Vec::new()
            },
            errors: errors.map(ToString::to_string).collect(),
            uncertain: plan.uncertain,
            unchecked: plan.unchecked,
            lock_updated: applied.is_some_and(|applied| applied.lock_updated),
        }
    }
}
