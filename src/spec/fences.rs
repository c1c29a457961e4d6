//! Fenced code in a list item, some of whose lines lack the item's indentation.
//!
//! To Markdown such a line ends the item, and the closing fence then opens a new one that swallows what follows.
//! Its author meant neither.

use std::borrow::Cow;

use crate::text::{indent_of, lines_in, pattern};

/// The text with those lines blanked, so that every offset still holds.
pub fn keep_in_their_items(source: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(source);
    if !source.contains(" ```") {
        return mended;
    }
    let (mut opening, mut strays) = (None::<&str>, Vec::new());
    for (start, line) in lines_in(source, 0..source.len()) {
        let (indent, words) = (indent_of(line), line.trim());
        match opening {
            None if words.starts_with("```") && !words.trim_start_matches('`').contains('`') => {
                opening = Some(&line[..indent + words.len() - words.trim_start_matches('`').len()]);
            }
            Some(fence) if line.trim_end() == fence => {
                strays.drain(..).for_each(|span: std::ops::Range<usize>| {
                    mended
                        .to_mut()
                        .replace_range(span.clone(), &" ".repeat(span.len()))
                });
                opening = None;
            }
            Some(fence) if indent < indent_of(fence) && !words.is_empty() => {
                strays.push(start..start + line.len());
                // More structure before the closing line means that the fence was simply left open.
                if pattern!(r"^(##+ |[-*+] \[.\] |```)").is_match(words) {
                    (opening, strays) = (None, Vec::new());
                }
            }
            Some(fence)
                if words.starts_with(fence.trim_start())
                    && words.trim_matches('`').is_empty()
                    && indent < indent_of(fence) + 4 =>
            {
                (opening, strays) = (None, Vec::new());
            }
            _ => {}
        }
    }
    mended
}
