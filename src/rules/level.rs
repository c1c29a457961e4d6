//! A rule only says what it found. How much that matters is decided here, and nowhere else.

use super::Finding;
use crate::config::{Rule, Severity};
use crate::model::{Doc, Model};
use crate::text::Text;
use crate::text::words::has_word;

impl Finding {
    /// The finding at its level, or `None` if that is `off`. Each of these overrides those before it:
    /// 1. the rule's own level;
    /// 2. being the lesser case of the rule, which is a warning;
    /// 3. a level under `rules:`;
    /// 4. a `roadmap: ignore` comment;
    /// 5. `--allow-fixable`, which makes a warning of any finding left that `fix` repairs.
    pub fn graded(self, model: &Model) -> Option<Self> {
        let (rule, line) = (self.rule, self.position.line);
        let mut severity = match model.config.chosen_severity(rule) {
            Some(chosen) => chosen,
            None if self.is_lesser => Severity::Warning,
            None => rule.describe().default,
        };
        if severity == Severity::Off
            || is_ignored(model, &self.path, self.text.as_deref(), rule, line)
        {
            return None;
        }
        if model.request.allows_fixable && !self.fix.is_empty() {
            severity = Severity::Warning;
        }
        Some(Self { severity, ..self })
    }
}

pub fn is_ignored_in(document: Doc, rule: Rule, line: u32) -> bool {
    let mut ignores = document.written().ignores.iter();
    ignores.any(|ignore| ignore.rule == rule && ignore.lines.contains(line))
}

/// In a source file the comment stands on the finding's line, or on the line above.
pub fn is_ignored(model: &Model, path: &str, text: Option<&Text>, rule: Rule, line: u32) -> bool {
    if let Some(document) = model.document_at(path) {
        return is_ignored_in(document, rule, line);
    }
    let names_rule = |line| {
        let comment = text.and_then(|text| text.line(line).split_once("roadmap: ignore "));
        comment.is_some_and(|(_, names)| has_word(names, rule.name()))
    };
    names_rule(line.saturating_sub(1).max(1)) || names_rule(line)
}
