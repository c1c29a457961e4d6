//! The YAML front matter at the top of a document.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde::{Deserialize, Deserializer};
use serde_yaml::Value;

use super::{Fault, record};
use crate::text::{lines_in, pattern};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FrontMatter {
    pub phase: Option<String>,
    pub roadmap: Option<String>,
    pub roadmap_sha256: Option<String>,
    #[serde(deserialize_with = "scalar_or_nothing")]
    pub status: Option<String>,
    #[serde(deserialize_with = "scalar_or_nothing")]
    pub title: Option<String>,
    /// What to report if it is not valid, and has a key that matters in any document.
    #[serde(skip)]
    pub fault: Option<Fault>,
    /// Whether it has a `roadmap:` key and is not valid.
    #[serde(skip)]
    pub has_unread_roadmap: bool,
    /// What to report if it has a `phase:` key, is not valid, and the phase turns out to matter.
    #[serde(skip)]
    pub unread_phase: Option<Fault>,
    /// The line's value if it has a closing `status:` and is not valid. Task trackers write such
    /// front matter, as with `assignee: @ada`.
    #[serde(skip)]
    unread_status: Option<String>,
}

impl FrontMatter {
    /// Its status, even where the rest is not valid.
    pub fn written_status(&self) -> Option<&str> {
        self.status.as_deref().or(self.unread_status.as_deref())
    }
}

/// Other tools put lists and maps under common keys, which must not spoil the other keys.
fn scalar_or_nothing<'de, D: Deserializer<'de>>(yaml: D) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(yaml)? {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Null | Value::Sequence(_) | Value::Mapping(_) | Value::Tagged(_) => None,
    })
}

/// Where the Markdown begins, after any front matter.
///
/// This is a parse of its own, because with metadata blocks turned on, pulldown-cmark also takes
/// the text between any two later rules for one.
pub fn body_start(source: &str) -> usize {
    let Some((opening, rest)) = source.split_once('\n') else {
        return 0;
    };
    if opening.trim_end() != "---" || !starts_with_a_key(rest) {
        return 0;
    }
    // pulldown-cmark allows no blank line after the opening one, and some templates have one.
    let keys = rest.trim_start();
    let skipped = source.len() - keys.len() - "---\n".len();
    // It reads all that it is given before it answers, so the body is kept from it.
    let Some(closing) = pattern!(r"\n(?:---|\.\.\.) *(?:\n|\z)").find(keys) else {
        return 0;
    };
    let block = format!("---\n{}", &keys[..closing.end()]);
    let parser = Parser::new_ext(&block, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    match parser.into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), span)) => skipped + span.end,
        _ => 0,
    }
}

/// Tells front matter from a document that opens with a horizontal rule.
fn starts_with_a_key(text: &str) -> bool {
    text.lines()
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .is_some_and(|line| pattern!("^[A-Za-z_][A-Za-z0-9_ -]*:").is_match(line))
}

/// Reads `block`, which is the source up to [`body_start`].
pub fn read(block: &str) -> FrontMatter {
    // The opening line stays, so that the line numbers in an error are the document's.
    let Some((yaml, _closing_line)) = block.trim_end().rsplit_once('\n') else {
        return FrontMatter::default();
    };
    serde_yaml::from_str(yaml).unwrap_or_else(|error| read_invalid(yaml, &error))
}

/// Takes no value from invalid YAML, but for a finished status. Most front matter belongs to other
/// tools, so it is a fault only if it has a key that would have changed how the document is read.
fn read_invalid(yaml: &str, error: &serde_yaml::Error) -> FrontMatter {
    let entry = |key: &str| {
        let (start, line) = lines_in(yaml, 0..yaml.len()).find(|it| it.1.starts_with(key))?;
        let value = line[key.len()..].trim_start_matches([' ', '\t', '"', '\'']);
        let message = format!("the front matter cannot be read: {error}");
        let help = "quote values that hold a colon";
        Some((
            value.trim_end(),
            Fault::new(start..start + line.len(), message, help),
        ))
    };
    let mut front = FrontMatter::default();
    if let Some((_, fault)) = entry("roadmap:") {
        front.fault = Some(fault);
        front.has_unread_roadmap = true;
    } else if let Some((status, fault)) = entry("status:")
        && record::is_closing_status(status)
    {
        front.fault = Some(fault);
        front.unread_status = Some(status.to_owned());
    } else {
        front.unread_phase = entry("phase:").map(|(_, fault)| fault);
    }
    front
}
