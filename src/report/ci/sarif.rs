//! Findings as SARIF 2.1.0, with each rule's help, fingerprints and fixes.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::config::{Rule, Severity};
use crate::report::forge::encode_path;
use crate::rules::Finding;
use crate::text::sha256;

#[derive(Serialize)]
struct Log {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Tool,
    column_kind: &'static str,
    results: Vec<SarifResult>,
}

#[derive(Serialize)]
struct Tool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<Descriptor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    id: &'static str,
    short_description: Message,
    full_description: Message,
    help: Message,
    default_configuration: Configuration,
}

#[derive(Serialize)]
struct Configuration {
    level: Severity,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: &'static str,
    rule_index: usize,
    level: Severity,
    message: Message,
    locations: [Location; 1],
    partial_fingerprints: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixes: Vec<SarifFix>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifFix {
    description: Message,
    artifact_changes: [ArtifactChange; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactChange {
    artifact_location: Artifact,
    replacements: Vec<Replacement>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Replacement {
    deleted_region: Region,
    inserted_content: Message,
}

pub fn sarif(findings: &[Finding]) -> anyhow::Result<String> {
    let mut results = Vec::new();
    // Findings that are alike are told apart by their order.
    let mut occurrences: BTreeMap<String, usize> = BTreeMap::new();
    for finding in findings {
        let identity = identity(finding);
        let occurrence = occurrences.entry(identity.clone()).or_default();
        *occurrence += 1;
        results.push(result(finding, format!("{identity}:{occurrence}")));
    }
    let driver = Driver {
        name: "roadmap",
        version: env!("CARGO_PKG_VERSION"),
        rules: Rule::ALL.iter().map(descriptor).collect(),
    };
    let log = Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run {
            tool: Tool { driver },
            column_kind: "unicodeCodePoints",
            results,
        }],
    };
    Ok(super::annotations::inert_json(&serde_json::to_string_pretty(&log)?) + "\n")
}

/// A hash of what a finding is about. It leaves out the line, so it holds while lines move.
fn identity(finding: &Finding) -> String {
    let about = format!(
        "{}\n{}\n{}",
        finding.rule.name(),
        finding.path,
        finding.subject
    );
    sha256(about.as_bytes())[..32].to_owned()
}

fn descriptor(rule: &Rule) -> Descriptor {
    let about = rule.describe();
    Descriptor {
        id: about.name,
        short_description: message(about.fires_when),
        full_description: message(format!("{} {}", about.fires_when, about.reason)),
        help: message(format!("{} {}", about.reason, about.remedy)),
        default_configuration: Configuration {
            level: about.default,
        },
    }
}

fn result(finding: &Finding, fingerprint: String) -> SarifResult {
    let text = format!("{}; {}", finding.message, finding.help);
    let physical_location = PhysicalLocation {
        artifact_location: artifact(finding),
        region: region(finding, &finding.span),
    };
    SarifResult {
        rule_id: finding.rule.name(),
        rule_index: finding.rule as usize,
        level: finding.severity,
        // Square brackets in a message would be read as a link.
        message: message(text.replace('[', "\\[").replace(']', "\\]")),
        locations: [Location { physical_location }],
        partial_fingerprints: BTreeMap::from([
            // The only one that GitHub uses to know an alert again.
            ("primaryLocationLineHash", fingerprint.clone()),
            ("roadmap/v1", fingerprint),
        ]),
        fixes: Vec::from_iter((!finding.fix.is_empty()).then(|| fix(finding))),
    }
}

fn fix(finding: &Finding) -> SarifFix {
    let mut replacements = Vec::new();
    for edit in &finding.fix {
        replacements.push(Replacement {
            deleted_region: region(finding, &edit.span),
            inserted_content: message(&edit.replacement),
        });
    }
    SarifFix {
        description: message("Point the citation at the code's new place"),
        artifact_changes: [ArtifactChange {
            artifact_location: artifact(finding),
            replacements,
        }],
    }
}

fn region(finding: &Finding, span: &Range<usize>) -> Region {
    let [start, end] = [span.start, span.end].map(|offset| match &finding.text {
        Some(text) => text.position(offset),
        None => finding.position,
    });
    Region {
        start_line: start.line,
        start_column: start.column,
        end_line: end.line,
        end_column: end.column,
    }
}

fn artifact(finding: &Finding) -> Artifact {
    Artifact {
        uri: encode_path(&finding.path),
    }
}

fn message(text: impl Into<String>) -> Message {
    Message { text: text.into() }
}
