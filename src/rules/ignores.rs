//! Whether a `roadmap: ignore` comment switches a rule off for a line.

use crate::config::Rule;
use crate::model::Doc;
use crate::text::Text;
use crate::text::words::has_word;

pub fn in_document(document: Doc, rule: Rule, line: u32) -> bool {
    let ignores = &document.written().ignores;
    ignores
        .iter()
        .any(|ignore| ignore.rule == rule && ignore.lines.contains(line))
}

/// In a source file the comment stands on the finding's line, or on the line above.
pub fn in_source(text: &Text, rule: Rule, line: u32) -> bool {
    let above = line.saturating_sub(1).max(1);
    names_rule(text.line(above), rule) || names_rule(text.line(line), rule)
}

fn names_rule(line: &str, rule: Rule) -> bool {
    match line.split_once("roadmap: ignore ") {
        Some((_, names)) => has_word(names, rule.name()),
        None => false,
    }
}
