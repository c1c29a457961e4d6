//! Turns a YAML error into a message with a line and a remedy.

use crate::text::{pattern, words};

pub fn explain_yaml_error(path: &str, error: &serde_yaml::Error) -> String {
    let place = match error.location() {
        Some(location) => format!("{path}:{}", location.line()),
        None => path.to_owned(),
    };
    let message = error.to_string();
    if let Some(explanation) = explain_unknown_word(&message) {
        return format!("{place}: {explanation}");
    }
    let message = pattern!(" at line [0-9]+ column [0-9]+").replace(&message, "");
    format!("{place}: {message}\nhelp: {}", remedy_for(&message))
}

/// Rewords serde's "unknown field `exlude`, expected one of `specs`, `exclude`".
fn explain_unknown_word(message: &str) -> Option<String> {
    let parts = pattern!("unknown (field|variant) `([^`]*)`, expected (.*)").captures(message)?;
    let (_, [kind, word, expected]) = parts.extract();
    let what = if kind == "field" { "key" } else { "name" };
    // Every second piece is between backticks.
    let valid: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let help = match words::nearest(word, valid.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of: {}", valid.join(", ")),
    };
    Some(format!("unknown {what} `{word}`\nhelp: {help}"))
}

fn remedy_for(message: &str) -> &'static str {
    if message.contains("missing field") {
        "a waiver needs `criterion` and `reason`"
    } else if message.contains("until") || message.contains("date") {
        "write a date as 2030-01-31"
    } else {
        "indent with spaces, write lists as [a, b], and quote values that hold * or #"
    }
}
