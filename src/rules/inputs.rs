//! Files that could not be read, text that was not understood, and settings that match nothing.

use std::sync::Arc;

use super::Finding;
use crate::config::{Rule, Severity};
use crate::limits::{COMMAND_BYTES, ID_RANGE};
use crate::model::{DocSpan, LooseEnd, Model};
use crate::text::words::nearest;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    for (doc, document) in model.documents.iter().enumerate() {
        let faults = document.faults.iter();
        findings.extend(faults.map(|fault| {
            Finding::at(
                Rule::MalformedSpec,
                model,
                &DocSpan {
                    doc,
                    span: fault.span.clone(),
                },
                &fault.message,
            )
            .help(&fault.help)
        }));
    }
    let in_config = |name: &str, message: String| {
        Finding::new(
            Rule::StaleWaiver,
            &model.config.path,
            Some(Arc::clone(&model.config.text)),
            model.config.span_of(name),
            message,
        )
    };
    findings.extend(model.loose_ends.iter().filter_map(|loose_end| {
        match loose_end {
            LooseEnd::Unreadable {
                path,
                line,
                reason,
                is_document,
            } => {
                let mut finding = Finding::new(
                    Rule::UnreadableFile,
                    path,
                    None,
                    0..0,
                    format!("{path} {reason}"),
                );
                finding.position.line = *line;
                Some(Finding {
                    severity: if *is_document {
                        Severity::Error
                    } else {
                        Severity::Warning
                    },
                    ..finding
                })
            }
            LooseEnd::HugeRange { path, span } => Some(
                Finding::in_file(
                    Rule::MalformedSpec,
                    model,
                    path,
                    span.clone(),
                    format!("this range is past the limit of {ID_RANGE} IDs"),
                )
                .help("correct its last number"),
            ),
            LooseEnd::LongCommand(spot) => {
                let message = format!(
                    "this command is past the limit of {} KiB, so it was not read",
                    COMMAND_BYTES >> 10
                );
                Some(
                    Finding::at(Rule::MalformedSpec, model, spot, message)
                        .help("split it into several commands"),
                )
            }
            LooseEnd::Waiver { index, matches } => {
                let waiver = &model.config.settings.waivers[*index];
                let name = &waiver.criterion;
                Some(match (matches, waiver.until) {
                    (1, Some(until)) => {
                        in_config(name, format!("the waiver for {name} expired on {until}"))
                    }
                    (0, _) => {
                        in_config(name, format!("the waiver for {name} matches no criterion"))
                            .suggest(nearest(
                                name,
                                model
                                    .criteria
                                    .iter()
                                    .filter_map(|criterion| criterion.id.as_deref()),
                            ))
                    }
                    _ => in_config(
                        name,
                        format!(
                            "the waiver for {name} matches {matches} criteria, so it waives none"
                        ),
                    )
                    .help(format!("name the document too, as \"DOCUMENT#{name}\"")),
                })
            }
            LooseEnd::PhaseSetting(name) => {
                let known: Vec<String> = model
                    .phases
                    .iter()
                    .map(|phase| format!("{}#{}", model.path(phase.doc), phase.alias))
                    .collect();
                Some(
                    in_config(name, format!("`{name}` under `phases:` matches no phase"))
                        .suggest(nearest(name, known.iter().map(String::as_str))),
                )
            }
            _ => None,
        }
    }));
}
