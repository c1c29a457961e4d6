//! Labels such as `**Depends on**`, in the forms that people write them.

use std::ops::Range;

use super::markdown::Block;
use crate::config::Labels;
use crate::text::pattern;

/// A longer heading that says "acceptance criteria" is a sentence about them.
const MOST_CRITERIA_WORDS: usize = 6;
/// In bytes. Longer bold text is emphasis, unless it has a known topic.
const LONGEST_BOLD_LABEL: usize = 60;
const LONGEST_PLAIN_LABEL: usize = "acceptance criteria:".len();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Criteria,
    DependsOn,
    /// `Dependencies`, `Requires` and the like, which may list phases or else packages and tools.
    Prerequisites,
    Produces,
    Requirements,
}

pub struct Label {
    /// `None` for a label such as `**Notes:**`, which only ends the one before it.
    pub topic: Option<Topic>,
    pub span: Range<usize>,
    /// What follows it on the same line.
    pub value: Range<usize>,
    /// The end of the list item that it leads, if it leads one.
    pub item_end: Option<usize>,
}

/// The topic that a heading or a label names.
pub fn topic_of(block: &Block) -> Option<Topic> {
    match block {
        Block::Heading(heading) => heading.topic,
        Block::Label(label) => label.topic,
        Block::Item(_) | Block::Paragraph(_) | Block::Row(_) => None,
    }
}

/// The blocks that follow the first criteria label among `blocks`.
pub fn after_criteria_label(blocks: &[Block]) -> &[Block] {
    let is_label = |block| topic_of(block) == Some(Topic::Criteria);
    let label = blocks.iter().position(is_label);
    label.map_or(&[], |label| &blocks[label + 1..])
}

/// A name's words in lower case, without its numbering, emphasis or remark in brackets.
pub fn bare_name(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name
        .trim_start_matches(|c: char| !c.is_alphabetic())
        .trim_end_matches(|c: char| !c.is_alphanumeric());
    let before_remark = name.split(" (").next().unwrap_or(name);
    let words: Vec<&str> = before_remark
        .trim_end_matches(['*', ':'])
        .split(|c: char| c.is_whitespace() || c == '\u{FFFD}')
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ")
}

/// The topic that the `labels` setting gives a name.
pub fn own_topic(name: &str, own: &Labels) -> Option<Topic> {
    let is_name = |label: &String| bare_name(label) == bare_name(name);
    if own.criteria.iter().any(is_name) {
        Some(Topic::Criteria)
    } else if own.depends.iter().any(is_name) {
        Some(Topic::DependsOn)
    } else {
        None
    }
}

pub fn topic(name: &str) -> Option<Topic> {
    // Few names have any of these words.
    if !pattern!("(?i-u)depend|blocked|requi|produces|acceptance|criteri").is_match(name) {
        return None;
    }
    let name = bare_name(name);
    let words: Vec<&str> = name.split(' ').collect();
    match words[..] {
        ["depends", "on"] | ["depends-on"] | ["blocked", "on" | "by"] => Some(Topic::DependsOn),
        [
            "dependencies" | "dependency" | "depends" | "prerequisites" | "prerequisite"
            | "requires",
        ]
        | ["depends", "upon"] => Some(Topic::Prerequisites),
        ["produces"] => Some(Topic::Produces),
        ["requirements"] => Some(Topic::Requirements),
        ["acceptance"] => Some(Topic::Criteria),
        _ if names_criteria(&words) => Some(Topic::Criteria),
        _ => None,
    }
}

fn names_criteria(words: &[&str]) -> bool {
    words.len() <= MOST_CRITERIA_WORDS
        && words.windows(2).any(|pair| {
            matches!(pair[0], "exit" | "acceptance" | "success") && pair[1].starts_with("criteri")
        })
}

/// Reads a line, given without its indentation, as a label.
pub fn read(source: &str, span: Range<usize>, own: &Labels) -> Option<Label> {
    let line = &source[span.clone()];
    let (topic, rest) = if line.starts_with("**") || line.starts_with("__") {
        read_bold(line, own)?
    } else {
        read_plain(line, own)?
    };
    let value = rest
        .trim_start_matches([':', '\u{FFFD}'])
        .trim_start_matches([':', ' ', '\t']);
    Some(Label {
        topic,
        value: span.end - value.len()..span.end,
        span,
        item_end: None,
    })
}

/// Whether `line` only looks like a label because the sentence `before` it wrapped there.
pub fn goes_on_a_sentence(before: &str, line: &str) -> bool {
    let previous = before.trim_end().rsplit('\n').next().unwrap_or_default();
    let is_unfinished = previous.ends_with(|c: char| c.is_lowercase() || c == ',');
    let words = line.trim_start_matches([' ', '\t', '*', '_']);
    is_unfinished && !previous.contains(':') && words.starts_with("depends on")
}

/// The topic of `**Name** rest`, and the rest.
fn read_bold<'a>(line: &'a str, own: &Labels) -> Option<(Option<Topic>, &'a str)> {
    let (marker, after_marker) = line.split_at(2);
    let (name, rest) = after_marker.split_once(marker)?;
    let topic = own_topic(name, own).or_else(|| topic(name));
    let looks_like_a_label = name.len() <= LONGEST_BOLD_LABEL
        && (name.ends_with(':') || rest.starts_with(':') || rest.trim().is_empty());
    if topic.is_none() && !looks_like_a_label {
        return None;
    }
    Some((topic, rest))
}

/// The topic of `Name: rest`, and the rest. Without bold, only a few names count.
fn read_plain<'a>(line: &'a str, own: &Labels) -> Option<(Option<Topic>, &'a str)> {
    // Every line of prose comes here, and the usual names are short.
    let has_own = !own.criteria.is_empty() || !own.depends.is_empty();
    let reach = if has_own {
        line.len()
    } else {
        LONGEST_PLAIN_LABEL
    };
    let (name, _) = line[..line.ceil_char_boundary(reach)].split_once([':', '：'])?;
    let rest = &line[line.ceil_char_boundary(name.len() + 1)..];
    let needs =
        "Blocked by, Blocked By, Depends upon, Dependencies, Prerequisite, Prerequisites, Requires";
    let topic = match name.to_ascii_lowercase().as_str() {
        "exit criteria" | "acceptance criteria" | "success criteria" => Some(Topic::Criteria),
        "depends on" => Some(Topic::DependsOn),
        "produces" => Some(Topic::Produces),
        _ if needs.split(", ").any(|it| it == name) => Some(Topic::Prerequisites),
        _ => None,
    };
    Some((Some(own_topic(name, own).or(topic)?), rest))
}
