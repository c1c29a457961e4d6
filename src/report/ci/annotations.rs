//! Findings as GitHub Actions workflow commands.

use std::borrow::Cow;

use crate::rules::Finding;
use crate::text::file_names::one_line;
use crate::text::{is_unprintable, pattern};

/// Puts a backslash before each line that GitHub would obey, such as one that begins with a file
/// named `::error::x`. Only its commands are matched, since `::std::vec` may begin a line of a diff.
pub fn without_commands(text: &str) -> Cow<'_, str> {
    let text = without_inline_commands(text);
    if !text.contains("::") {
        return text;
    }
    let command = pattern!(
        r"(?mx)
        ^((?:[^\S\n] | \x1b\[[0-9;]*m)*)
        (::(?i-u:error | warning | notice | debug | echo | group | endgroup | stop-commands
            | save-state | (?:add | set | remove | internal)-[a-z-]+)
         (?:::|\ ))"
    );
    command.replace_all(&text, r"$1\$2").into_owned().into()
}

/// Puts a space into each `##[error]` and the like, which GitHub and Azure Pipelines obey anywhere
/// in a line. A backslash would spoil the JSON that a template writes.
fn without_inline_commands(text: &str) -> Cow<'_, str> {
    if !text.contains("##") {
        return text.into();
    }
    let command = pattern!(
        r"(?ix-u) \#\# ( vso\[
          | \[ (?: error | warning | notice | debug | echo | group | endgroup | section | command
                | stop-commands | save-state | (?:add | set | remove | internal)-[a-z-]+ ) [\]\ ] )"
    );
    command.replace_all(text, "## $1")
}

/// The same JSON value, spelled so that [`without_commands`] has nothing to change in it.
pub fn inert_json(json: &str) -> String {
    pattern!(r"(?i-u)##(\[|vso\[)")
        .replace_all(json, r"#\u0023$1")
        .into_owned()
}

pub fn github(findings: &[Finding]) -> String {
    findings.iter().map(annotation).collect()
}

fn annotation(finding: &Finding) -> String {
    // GitHub places only ten annotations of each level, and its log shows only their messages.
    let place = format!("{}:{}", finding.path, finding.position.line);
    let headline = format!("{place}: {}", finding.message);
    let mut lines = vec![one_line(&headline)];
    lines.extend(finding.label.as_deref().map(one_line));
    lines.extend(finding.notes.iter().map(|note| one_line(note)));
    lines.push(one_line(&finding.help));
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
    without_inline_commands(text)
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace(is_unprintable, "\u{FFFD}")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
