//! The rulebook for a terminal, and as the Markdown of `docs/rules.md`.

use super::style::{BOLD, indent, paint, table};
use crate::config::Rule;

pub fn list() -> String {
    let row = |rule: &Rule| {
        [
            rule.name(),
            rule.describe().default.name(),
            rule.describe().fires_when,
        ]
        .map(str::to_owned)
    };
    table(
        &Rule::ALL
            .iter()
            .map(|rule| row(rule).to_vec())
            .collect::<Vec<_>>(),
    )
}

pub fn text(rule: Rule) -> String {
    let (about, name) = (rule.describe(), rule.name());
    format!(
        "{} ({} by default)\n\n{} {}\n\n{}\n\nBefore:\n{}\nAfter:\n{}\n\
         To silence one finding, put `<!-- roadmap: ignore {name} -->` beside it.\n\
         To switch the rule off, put `rules: {{{name}: off}}` in roadmap.yaml.\n",
        paint(BOLD, name),
        about.default.name(),
        about.fires_when,
        about.reason,
        about.remedy,
        indent(about.before),
        indent(about.after),
    )
}

pub fn markdown(rule: Rule) -> String {
    let about = rule.describe();
    let marked = |mark: char, text: &str| {
        text.lines()
            .map(|line| format!("{mark} {line}\n"))
            .collect::<String>()
    };
    format!(
        "## {}\n\n{} {}\n\n{}\n\n```diff\n{}{}```\n",
        about.name,
        about.fires_when,
        about.reason,
        about.remedy,
        marked('-', about.before),
        marked('+', about.after),
    )
}

pub fn reference() -> String {
    let row = |rule: &Rule| {
        format!(
            "| [{0}](#{0}) | {1} |\n",
            rule.name(),
            rule.describe().default.name()
        )
    };
    format!(
        "# Rules\n\n<!-- Written by `roadmap explain --format markdown`. -->\n\n\
         Each rule can be set to `error`, `warning` or `off`, or silenced in one place; \
         see [Configuration](configuration.md).\n\n| Rule | Default |\n|---|---|\n{}{}",
        Rule::ALL.iter().map(row).collect::<String>(),
        Rule::ALL
            .iter()
            .map(|&rule| format!("\n{}", markdown(rule)))
            .collect::<String>(),
    )
}
