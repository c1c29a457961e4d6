//! A task's front matter. Each key is parsed on its own, so that a bad one spoils no other.

use std::ops::Range;

use serde_yaml::Value;

use crate::spec::Named;
use crate::text::pattern;

pub struct Field {
    /// The key and its value.
    pub span: Range<usize>,
    /// The value, or each item of a list.
    pub values: Vec<Named>,
}

/// `front` is the start of a document, or a whole file of settings.
pub fn field(front: &str, key: &str) -> Option<Field> {
    let entry = pattern!(r"(?m)^(\w+):.*(?:\n+(?:[ \t\]]|- ).*)*");
    let mut entries = entry.captures_iter(front);
    let whole = entries.find(|entry| &entry[1] == key)?.get_match();
    let written = &whole.as_str()[key.len() + 1..];
    let names = match serde_yaml::from_str::<Value>(written) {
        Ok(Value::Null) => Vec::new(),
        Ok(Value::Sequence(list)) => list.iter().filter_map(as_text).collect(),
        Ok(Value::String(text)) => vec![text],
        // As YAML, `4.10` is a number and `Desk: renew` is a map.
        _ => vec![written.trim().to_owned()],
    };
    let mut values = Vec::new();
    let mut from = whole.start() + key.len();
    for name in names {
        let mut span = whole.range();
        if let Some(at) = front[from..whole.end()].find(&name) {
            span = from + at..from + at + name.len();
            from = span.end;
        }
        if !name.is_empty() {
            values.push(Named { name, span });
        }
    }
    Some(Field {
        span: whole.range(),
        values,
    })
}

/// The value of a key that has just one.
pub fn text(front: &str, key: &str) -> Option<String> {
    let first = field(front, key)?.values.into_iter().next()?;
    Some(first.name)
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        other => Some(serde_yaml::to_string(other).ok()?.trim().to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::{field, text};

    #[test]
    fn a_bad_value_spoils_no_other() {
        let front = "---\ntitle: Desk: renew\nassignee: @ada\nstatus: 'To Do' # soon\n\
            dependencies:\n- task-1\n- 2\nmilestone: >-\n  Long\n  name\n---\n";
        assert_eq!(text(front, "title").as_deref(), Some("Desk: renew"));
        assert_eq!(text(front, "status").as_deref(), Some("To Do"));
        assert_eq!(text(front, "milestone").as_deref(), Some("Long name"));
        let listed = field(front, "dependencies").expect("it is there").values;
        let written: Vec<_> = listed.into_iter().map(|it| &front[it.span]).collect();
        assert_eq!(written, ["task-1", "2"]);
    }
}
