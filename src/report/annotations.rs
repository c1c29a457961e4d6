//! Findings as GitHub Actions workflow commands.

use crate::rules::Finding;

fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn github(findings: &[Finding]) -> String {
    let annotate = |finding: &Finding| {
        let lines: Vec<&str> = std::iter::once(&finding.message)
            .chain(&finding.label)
            .chain(&finding.notes)
            .chain([&finding.help])
            .map(String::as_str)
            .collect();
        let place = format!(
            "file={},line={},col={}",
            escape_property(&finding.path),
            finding.position.line,
            finding.position.column
        );
        format!(
            "::{} {place},title={}::{}\n",
            finding.severity.name(),
            finding.rule.name(),
            escape_data(&lines.join("\n"))
        )
    };
    findings.iter().map(annotate).collect()
}
