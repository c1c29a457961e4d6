//! Files that could not be read, text that was not understood, and settings that match nothing.

use std::sync::Arc;

use super::Finding;
use crate::config::{Config, Rule, Severity};
use crate::limits::{COMMAND_BYTES, ID_RANGE};
use crate::model::{Criterion, LooseEnd, Model};
use crate::text::words::nearest;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    for document in model.documents() {
        for fault in &document.written().faults {
            let finding =
                Finding::in_document(Rule::MalformedSpec, document, &fault.span, &fault.message);
            findings.push(finding.help(&fault.help));
        }
    }
    for loose_end in model.loose_ends() {
        let finding = match loose_end {
            LooseEnd::Unreadable {
                path,
                line,
                reason,
                is_document,
            } => {
                let message = format!("{path} {reason}");
                let mut finding = Finding::new(Rule::UnreadableFile, path, None, 0..0, message);
                finding.position.line = *line;
                finding.severity = if *is_document {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                finding
            }
            LooseEnd::HugeRange { path, span } => {
                let message = format!("this range is past the limit of {ID_RANGE} IDs");
                Finding::in_file(Rule::MalformedSpec, model, path, span, message)
                    .help("correct its last number")
            }
            LooseEnd::LongCommand(spot) => {
                let limit = COMMAND_BYTES / 1024;
                let message =
                    format!("this command is past the limit of {limit} KiB, so it was not read");
                Finding::at(Rule::MalformedSpec, model, spot, message)
                    .help("split it into several commands")
            }
            LooseEnd::Waiver {
                index,
                name,
                matches,
            } => stale_waiver(model, *index, name, *matches),
            LooseEnd::PhaseSetting(name) => unmatched_phase_setting(model, name),
            // Other families report these.
            LooseEnd::UnknownDependency { .. }
            | LooseEnd::UnknownId { .. }
            | LooseEnd::OrphanMention { .. }
            | LooseEnd::AmbiguousMention { .. } => continue,
        };
        findings.push(finding);
    }
}

fn stale_waiver(model: &Model, index: usize, name: &str, matches: usize) -> Finding {
    let config = &model.config;
    let waiver = &config.settings.waivers[index];
    match (matches, waiver.until) {
        (1, Some(until)) => on_setting(
            config,
            name,
            format!("the waiver for {name} expired on {until}"),
        ),
        (0, _) => {
            let ids = model.criteria().filter_map(Criterion::id);
            on_setting(
                config,
                name,
                format!("the waiver for {name} matches no criterion"),
            )
            .suggest(nearest(name, ids))
        }
        _ => {
            let message =
                format!("the waiver for {name} matches {matches} criteria, so it waives none");
            on_setting(config, name, message)
                .help(format!("name the document too, as \"DOCUMENT#{name}\""))
        }
    }
}

fn unmatched_phase_setting(model: &Model, name: &str) -> Finding {
    let mut known = Vec::new();
    for phase in model.phases() {
        known.push(format!("{}#{}", phase.document().path(), phase.alias()));
    }
    on_setting(
        &model.config,
        name,
        format!("`{name}` under `phases:` matches no phase"),
    )
    .suggest(nearest(name, known.iter().map(String::as_str)))
}

/// A finding at the place where the configuration has `name`.
fn on_setting(config: &Config, name: &str, message: String) -> Finding {
    let text = Arc::clone(&config.text);
    Finding::new(
        Rule::StaleWaiver,
        &config.path,
        Some(text),
        config.span_of(name),
        message,
    )
}
