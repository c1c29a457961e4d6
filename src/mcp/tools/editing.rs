//! The tools that edit files.

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, Tool};
use crate::mcp::call::Call;
use crate::model::Question;
use crate::ops::fix;
use crate::ops::link::{self, Choice, Destination};
use crate::report::json::Fixed;
use crate::text::words::count;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new::<_, LinkOutput>(
            "link",
            Access::Writes,
            "Record that tests prove a criterion, as a sentence in its document or a comment above \
             each test. It runs nothing and ticks nothing.",
            link,
        ),
        Tool::new::<_, Fixed>(
            "fix",
            Access::Writes,
            "Repair the line references and test names whose code has moved. Read each repair \
             whose `support` is not `confirmed`; `check` shows what is left.",
            fix,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LinkArguments {
    /// An ID, DOC#ID or DOC:LINE.
    criterion: String,
    /// Each as PATH::NAME or PATH:LINE; or PATH::GROUP or PATH for all tests of a class, `describe` or file.
    tests: Vec<String>,
    /// Write a comment above the test, and leave the document as it is.
    #[serde(default)]
    in_test: bool,
    /// Write nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
struct LinkOutput<'m> {
    criterion: String,
    /// Its words, to confirm that it is the one that you meant.
    text: &'m str,
    dry_run: bool,
    linked: Vec<String>,
    already_linked: Vec<String>,
    /// The files that hold the new links.
    files: Vec<&'m str>,
}

fn link(call: &Call, args: LinkArguments) -> Result<Value> {
    let model = call.model(Question::Criteria, &[], &[])?;
    let criterion = link::criterion_named(&model, &call.names.name_from_the_root(&args.criterion))?;
    if args.tests.is_empty() {
        bail!("no test was named\nhelp: `suggest` lists the likely ones");
    }
    let choices = call.names.choices(criterion, &args.tests)?;
    for warning in choices.iter().filter_map(Choice::warning) {
        call.note(warning);
    }
    let destination = if args.in_test {
        Destination::Test
    } else {
        Destination::Document
    };
    let plan = link::plan(&model, choices, destination)?;
    let batch = plan.batch(&model);
    if let Some((path, holder)) = batch.held.first_key_value() {
        bail!(
            "{path}: held back: its SHA-256 is written in {holder}, which a link would break\n\
             help: `in_test` chooses whether the link goes in the test or the document"
        );
    }

    if !args.dry_run {
        let errors = batch.write(model.lock())?.errors;
        if let Some(error) = errors.values().next() {
            bail!(
                "{error}\nnote: links were written to {}",
                count(plan.files.len() - errors.len(), "other file")
            );
        }
    }
    let names = |choices| link::links(choices).into_iter().map(Choice::symbol_ref);
    let output = LinkOutput {
        criterion: criterion.unique_label(),
        text: &criterion.written().text,
        dry_run: args.dry_run,
        linked: plan
            .files
            .iter()
            .flat_map(|it| names(&it.choices))
            .collect(),
        already_linked: names(&plan.already_linked).collect(),
        files: plan.files.iter().map(|it| &*it.rewrite.path).collect(),
    };
    call.reply(output, None)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FixArguments {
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

fn fix(call: &Call, args: FixArguments) -> Result<Value> {
    let model = call.model(Question::Everything, &args.paths, &[])?;
    let plan = fix::plan_as_asked(&model, args.takes_risks, args.to_symbols);
    let applied = (!args.dry_run).then(|| fix::write(&model, &plan));
    call.reply(
        Fixed::new(&model, &plan, applied.transpose()?.as_ref()),
        None,
    )
}
