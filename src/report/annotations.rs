//! Findings as GitHub Actions workflow commands.

use crate::rules::Finding;

pub fn github(findings: &[Finding]) -> String {
    findings.iter().map(annotation).collect()
}

fn annotation(finding: &Finding) -> String {
    // GitHub places only ten annotations of each level, and its log shows only their messages.
    let place = format!("{}:{}", finding.path, finding.position.line);
    let headline = format!("{place}: {}", finding.message);
    let mut lines = vec![headline.as_str()];
    if let Some(label) = &finding.label {
        lines.push(label);
    }
    lines.extend(finding.notes.iter().map(String::as_str));
    lines.push(&finding.help);
    format!(
        "::{} file={},line={},col={},title={}::{}\n",
        finding.severity.name(),
        escape_property(&finding.path),
        finding.position.line,
        finding.position.column,
        finding.rule.name(),
        escape_data(&lines.join("\n"))
    )
}

// GitHub decodes only these few escapes, so general percent-encoding would garble other text.
fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
