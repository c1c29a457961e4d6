//! Findings as SARIF 2.1.0, with each rule's help, fingerprints that hold while lines move, and fixes.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::forge::encode_path;
use crate::config::{Rule, Severity};
use crate::rules::Finding;

macro_rules! sarif_objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* })*) => {
        $(#[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct $name { $($(#[$attribute])* $field: $type),* })*
    };
}

sarif_objects! {
    Log { #[serde(rename = "$schema")] schema: &'static str, version: &'static str, runs: [Run; 1] }
    Run { tool: Tool, column_kind: &'static str, results: Vec<Outcome> }
    Tool { driver: Driver }
    Driver { name: &'static str, version: &'static str, rules: Vec<Descriptor> }
    Descriptor { id: &'static str, short_description: Message, full_description: Message, help: Message, default_configuration: Level }
    Level { level: Severity }
    Message { text: String }
    Outcome {
        rule_id: &'static str,
        rule_index: usize,
        level: Severity,
        message: Message,
        locations: [Location; 1],
        partial_fingerprints: BTreeMap<&'static str, String>,
        #[serde(skip_serializing_if = "Vec::is_empty")] fixes: Vec<Fix>
    }
    Location { physical_location: Physical }
    Physical { artifact_location: Artifact, region: Region }
    Artifact { uri: String }
    Region { start_line: u32, start_column: u32, end_line: u32, end_column: u32 }
    Fix { description: Message, artifact_changes: [ArtifactChange; 1] }
    ArtifactChange { artifact_location: Artifact, replacements: Vec<Replacement> }
    Replacement { deleted_region: Region, inserted_content: Message }
}

fn region(finding: &Finding, span: &Range<usize>) -> Region {
    let (start, end) = finding
        .text
        .as_ref()
        .map_or((finding.position, finding.position), |text| {
            (text.position(span.start), text.position(span.end))
        });
    Region {
        start_line: start.line,
        start_column: start.column,
        end_line: end.line,
        end_column: end.column,
    }
}

fn descriptor(rule: &Rule) -> Descriptor {
    let about = rule.describe();
    Descriptor {
        id: about.name,
        short_description: Message {
            text: about.fires_when.to_owned(),
        },
        full_description: Message {
            text: format!("{} {}", about.fires_when, about.reason),
        },
        help: Message {
            text: format!("{} {}", about.reason, about.remedy),
        },
        default_configuration: Level {
            level: about.default,
        },
    }
}

pub fn sarif(findings: &[Finding]) -> anyhow::Result<String> {
    let mut occurrences: BTreeMap<String, usize> = BTreeMap::new();
    let outcome = |finding: &Finding| {
        let identity = crate::track::seal::sha256(
            format!(
                "{}\n{}\n{}",
                finding.rule.name(),
                finding.path,
                finding.subject
            )
            .as_bytes(),
        );
        let occurrence = *occurrences
            .entry(identity.clone())
            .and_modify(|seen| *seen += 1)
            .or_insert(1);
        let artifact = || Artifact {
            uri: encode_path(&finding.path),
        };
        let replacements: Vec<_> = finding
            .fix
            .iter()
            .map(|edit| Replacement {
                deleted_region: region(finding, &edit.span),
                inserted_content: Message {
                    text: edit.replacement.clone(),
                },
            })
            .collect();
        let fix = Fix {
            description: Message {
                text: "Point the citation at the code's new place".to_owned(),
            },
            artifact_changes: [ArtifactChange {
                artifact_location: artifact(),
                replacements,
            }],
        };
        // Square brackets in a message would be read as a link.
        let text = format!("{}; {}", finding.message, finding.help)
            .replace('[', "\\[")
            .replace(']', "\\]");
        Outcome {
            rule_id: finding.rule.name(),
            rule_index: finding.rule as usize,
            level: finding.severity,
            message: Message { text },
            locations: [Location {
                physical_location: Physical {
                    artifact_location: artifact(),
                    region: region(finding, &finding.span),
                },
            }],
            partial_fingerprints: [("roadmap/v1", format!("{}:{occurrence}", &identity[..32]))]
                .into(),
            fixes: (!finding.fix.is_empty())
                .then_some(fix)
                .into_iter()
                .collect(),
        }
    };
    let driver = Driver {
        name: "roadmap",
        version: env!("CARGO_PKG_VERSION"),
        rules: Rule::ALL.iter().map(descriptor).collect(),
    };
    let run = Run {
        tool: Tool { driver },
        column_kind: "unicodeCodePoints",
        results: findings.iter().map(outcome).collect(),
    };
    Ok(serde_json::to_string_pretty(&Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [run],
    })? + "\n")
}
