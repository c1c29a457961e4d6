//! The titles that `it.each([…])` gives, when its table is written out in the call.

use tree_sitter::Node;

use crate::code::Variant;
use crate::code::builder::{Builder, argument_nodes, children};
use crate::text::pattern;

/// Vitest shortens a longer value in a title.
const LONGEST_VALUE: usize = 36;

/// One variant for each title. `None` if a title cannot be worked out.
pub fn titles(builder: &Builder, call: Node, title: &str) -> Option<Vec<Variant>> {
    let table = *argument_nodes(call.child_by_field_name("function")?).first()?;
    if table.kind() != "array" || title.contains("${") {
        return None;
    }
    let mut variants = Vec::new();
    for (index, row) in children(table).into_iter().enumerate() {
        // Some versions of Vitest put quotes around a string that fills `$name`.
        for quote in ["", "'"] {
            variants.push(Variant {
                id: fill(builder, title, row, index, quote)?,
                marks: Vec::new(),
            });
        }
    }
    variants.dedup();
    if variants.is_empty() {
        None
    } else {
        Some(variants)
    }
}

fn fill(builder: &Builder, title: &str, row: Node, index: usize, quote: &str) -> Option<String> {
    let cells = match row.kind() {
        "array" => children(row),
        "spread_element" => return None,
        _ => vec![row],
    };
    let mut cells = cells.into_iter();
    let mut filled = String::new();
    let mut start = 0;
    for found in pattern!(r"%[a-zO#$%]|\$[A-Za-z0-9_.#]+").find_iter(title) {
        filled += &title[start..found.start()];
        start = found.end();
        match found.as_str() {
            "%%" => filled.push('%'),
            "%#" => filled += &index.to_string(),
            "%s" => filled += &literal(builder, cells.next()?, "")?,
            "%i" | "%d" => filled += &builder.text(cells.next()?).parse::<i64>().ok()?.to_string(),
            other => {
                let key = other.strip_prefix('$')?;
                let mut pairs = children(row).into_iter();
                let pair = pairs.find(|pair| builder.field(*pair, "key") == key)?;
                filled += &literal(builder, pair.child_by_field_name("value")?, quote)?;
            }
        }
    }
    Some(filled + &title[start..])
}

fn literal(builder: &Builder, value: Node, quote: &str) -> Option<String> {
    let text = builder.text(value);
    if value.kind() == "string" && !text.contains('\\') && text.len() <= LONGEST_VALUE {
        let inner = text.get(1..text.len().saturating_sub(1))?;
        return Some(format!("{quote}{inner}{quote}"));
    }
    if pattern!(r"^(0|-?[1-9]\d*|true|false|null|undefined)$").is_match(text) {
        return Some(text.to_owned());
    }
    None
}
