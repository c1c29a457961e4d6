//! The names that a piece of code uses.

use crate::text::pattern;

/// One name, as it stands in code.
#[derive(Debug, PartialEq)]
pub struct Usage<'c> {
    /// What stands before its dot or `::`. That is empty after a call, as in `open().close()`.
    pub qualifier: Option<&'c str>,
    pub name: &'c str,
    pub is_call: bool,
}

/// `code` must have no comments or strings. What it declares or assigns to is left out.
pub fn usages(code: &str) -> Vec<Usage<'_>> {
    let mut usages = Vec::new();
    for found in pattern!("[A-Za-z_][A-Za-z0-9_]*").find_iter(code) {
        let before = code[..found.start()].trim_end();
        let after = &code[found.end()..];
        let is_declared = matches!(last_name(before), "def" | "fn" | "function" | "class");
        if is_declared || pattern!(r"^( *:?=[^=>]|:[^:\n])").is_match(after) {
            continue;
        }
        usages.push(Usage {
            qualifier: qualifier(before),
            name: found.as_str(),
            is_call: after.starts_with('(') || after.starts_with("::<"),
        });
    }
    usages
}

fn qualifier(before: &str) -> Option<&str> {
    if before.ends_with("..") {
        return None;
    }
    let owner = before.strip_suffix('.').or(before.strip_suffix("::"))?;
    Some(last_name(owner.trim_end()))
}

fn last_name(code: &str) -> &str {
    let rest = code.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    &code[rest.len()..]
}
