//! Labels such as `**Depends on**`, in the forms that people write them.

use std::ops::Range;

use crate::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Criteria,
    DependsOn,
    Produces,
    Requirements,
}

pub struct Label {
    /// `None` for a label that only ends the one before it.
    pub topic: Option<Topic>,
    pub span: Range<usize>,
    /// What follows it on the same line.
    pub value: Range<usize>,
    /// The end of the list item that it leads, if it leads one.
    pub until: Option<usize>,
}

pub fn topic(name: &str) -> Option<Topic> {
    let name = name.to_lowercase();
    let name = name
        .trim_start_matches(|c: char| !c.is_alphabetic())
        .trim_end_matches(|c: char| !c.is_alphanumeric());
    let bare = name
        .split(" (")
        .next()
        .unwrap_or(name)
        .trim_end_matches(['*', ':']);
    match bare.split_whitespace().collect::<Vec<_>>()[..] {
        ["depends", "on"] | ["depends-on"] | ["blocked", "on" | "by"] => Some(Topic::DependsOn),
        ["produces"] => Some(Topic::Produces),
        ["requirements"] => Some(Topic::Requirements),
        ["acceptance"] => Some(Topic::Criteria),
        ref words if words.len() <= 6 && words.windows(2).any(names_criteria) => {
            Some(Topic::Criteria)
        }
        _ => None,
    }
}

fn names_criteria(pair: &[&str]) -> bool {
    matches!(pair[0], "exit" | "acceptance" | "success") && pair[1].starts_with("criteri")
}

/// Reads a line, given without its indentation, as a label.
pub fn read(source: &str, span: Range<usize>) -> Option<Label> {
    let line = &source[span.clone()];
    let (topic, rest) = if let Some(marker) = ["**", "__"]
        .into_iter()
        .find(|marker| line.starts_with(marker))
    {
        let (name, rest) = line[2..].split_once(marker)?;
        let topic = topic(name);
        let stands_as_label =
            name.ends_with(':') || rest.starts_with(':') || rest.trim().is_empty();
        (topic.is_some() || (stands_as_label && name.len() <= 60)).then_some((topic, rest))?
    } else {
        let (name, rest) = line.split_once(':').filter(|(name, _)| name.len() <= 20)?;
        pattern!("(?i-u)^((exit|acceptance|success) criteria|depends on|produces)$")
            .is_match(name)
            .then_some((topic(name), rest))?
    };
    let value = rest.trim_start_matches([':', ' ', '\t']);
    Some(Label {
        topic,
        value: span.end - value.len()..span.end,
        span,
        until: None,
    })
}
