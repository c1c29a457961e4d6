//! Turns a YAML error into a message with a line and a remedy.

use crate::text::{pattern, words};

pub fn explain_yaml_error(path: &str, error: &serde_yaml::Error) -> String {
    let place = error
        .location()
        .map_or_else(|| path.to_owned(), |at| format!("{path}:{}", at.line()));
    let message = error.to_string();
    let Some(unknown) =
        pattern!("unknown (field|variant) `([^`]*)`, expected (.*)").captures(&message)
    else {
        let message = pattern!(" at line [0-9]+ column [0-9]+").replace(&message, "");
        let help = match &message {
            _ if message.contains("missing field") => "a waiver needs `criterion` and `reason`",
            _ if message.contains("until") || message.contains("date") => {
                "write a date as 2030-01-31"
            }
            _ => "indent with spaces, write lists as [a, b], and quote values that hold * or #",
        };
        return format!("{place}: {message}\nhelp: {help}");
    };
    let what = if &unknown[1] == "field" {
        "key"
    } else {
        "name"
    };
    let valid: Vec<&str> = unknown[3].split('`').skip(1).step_by(2).collect();
    let help = match words::nearest(&unknown[2], valid.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of: {}", valid.join(", ")),
    };
    format!("{place}: unknown {what} `{}`\nhelp: {help}", &unknown[2])
}
