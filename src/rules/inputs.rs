//! Files that could not be read, text that was not understood, and settings that match nothing.

use serde_yaml::{Mapping, Value};

use super::Finding;
use crate::config::{self, Config, Role, Rule, Scope, Settings};
use crate::limits::{COMMAND_BYTES, ID_RANGE};
use crate::model::{Criterion, Model, Problem};
use crate::repo::paths;
use crate::text::words::nearest;

pub fn check(model: &Model, findings: &mut Vec<Finding>) {
    for document in model.documents() {
        for fault in &document.written().faults {
            let finding =
                Finding::in_document(Rule::MalformedSpec, document, &fault.span, &fault.message);
            findings.push(finding.help(&fault.help));
        }
        for conflict in &document.written().conflicts {
            let rule = Rule::StatusConflict;
            let finding = Finding::in_document(rule, document, &conflict.span, &conflict.message);
            // A baseline knows the conflict by the phase's bare number.
            let subject = conflict.message.trim_start_matches("Phase ");
            findings.push(finding.subject(subject).help(&conflict.help));
        }
        for status in &document.written().unknown_statuses {
            let rule = Rule::UnknownStatus;
            let finding = Finding::in_document(rule, document, &status.span, &status.message);
            findings.push(finding.help(&status.help));
        }
    }
    nested_configurations(model, findings);
    for problem in model.problems() {
        let finding = match problem {
            Problem::Unreadable {
                path,
                line,
                reason,
                is_document,
            } => {
                let message = format!("{path} {reason}");
                let mut finding = Finding::on_path(Rule::UnreadableFile, path, message);
                finding.position.line = *line;
                finding.is_lesser = !is_document;
                finding
            }
            Problem::HugeRange { path, span } => {
                let message = format!("this range is past the limit of {ID_RANGE} IDs");
                Finding::in_file(Rule::MalformedSpec, model, path, span, message)
                    .help("correct its last number")
            }
            Problem::LongCommand(spot) => {
                let limit = COMMAND_BYTES / 1024;
                let message =
                    format!("this command is past the limit of {limit} KiB, so it was not read");
                Finding::at(Rule::MalformedSpec, model, spot, message)
                    .help("split it into several commands")
            }
            Problem::Waiver {
                index,
                name,
                matches,
            } => stale_waiver(model, *index, name, *matches),
            Problem::PhaseSetting(name) => unmatched_phase_setting(model, name),
            // Other families report these.
            Problem::UnknownDependency { .. }
            | Problem::UnknownId { .. }
            | Problem::OrphanMention { .. }
            | Problem::AmbiguousMention { .. } => continue,
        };
        findings.push(finding);
    }
}

/// Only the root's configuration is read, so one in a folder would otherwise do nothing, unnoticed.
fn nested_configurations(model: &Model, findings: &mut Vec<Finding>) {
    let config = &model.config;
    for name in config::FILE_NAMES {
        for path in model.snapshot.files.named(name) {
            if paths::folder(path).is_empty() || config.scope.role(path) == Role::Unread {
                continue;
            }
            let Ok(text) = model.snapshot.text(path) else {
                continue;
            };
            // With `--config` this very file may be the one in use.
            let is_in_use = text.as_str() == config.text.as_str();
            if is_in_use || Scope::is_in_test_folder(path) || !holds_our_settings(text.as_str()) {
                continue;
            }
            let message = format!("{path} is not read, because it is not at the repository's root");
            let finding = Finding::in_file(Rule::NestedConfig, model, path, &(0..0), message);
            findings.push(finding.help(format!(
                "move its settings to {} at the root, with paths that start there, \
                 or list it under `exclude:`",
                config.path
            )));
        }
    }
}

/// Whether at least half of a file's entries are valid settings. That allows for a slip, and leaves
/// out another tool's file that shares a key with ours.
fn holds_our_settings(yaml: &str) -> bool {
    let Ok(entries) = serde_yaml::from_str::<Mapping>(yaml) else {
        return false;
    };
    let total = entries.len();
    let alone = entries
        .into_iter()
        .map(|it| Value::Mapping(Mapping::from_iter([it])));
    let valid = alone.flat_map(serde_yaml::from_value::<Settings>).count();
    valid > 0 && valid * 2 >= total
}

fn stale_waiver(model: &Model, index: usize, name: &str, matches: usize) -> Finding {
    let config = &model.config;
    let finding = |what: &str| on_setting(config, name, format!("the waiver for {name} {what}"));
    match (matches, config.settings.waivers[index].until) {
        (1, Some(until)) => finding(&format!("expired on {until}")),
        (0, _) => {
            let ids = model.criteria().filter_map(Criterion::id);
            finding("matches no criterion").suggest(nearest(name, ids))
        }
        _ => finding(&format!("matches {matches} criteria, so it waives none"))
            .help(format!("name the document too, as \"DOCUMENT#{name}\"")),
    }
}

fn unmatched_phase_setting(model: &Model, name: &str) -> Finding {
    let mut known = Vec::new();
    for phase in model.phases() {
        known.push(format!("{}#{}", phase.document().path(), phase.alias()));
    }
    let message = format!("`{name}` under `phases:` matches no phase");
    on_setting(&model.config, name, message)
        .suggest(nearest(name, known.iter().map(String::as_str)))
}

/// A finding at the place where the configuration has `name`.
fn on_setting(config: &Config, name: &str, message: String) -> Finding {
    let (text, span) = (Some(&config.text), config.span_of(name));
    Finding::new(Rule::StaleWaiver, &config.path, text, &span, message)
}
