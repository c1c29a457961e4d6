//! Finding a definition in one version of a file, and comparing it with another.

use std::collections::BTreeSet;

use crate::code::{Outline, Symbol};
use crate::model::Model;
use crate::text::{Text, pattern};
use crate::track::Place;

pub(super) fn parts_of(symbol: &str) -> Vec<String> {
    let parts = symbol.split(['.', ':', '#']);
    let parts = parts.filter(|part| !part.is_empty());
    parts.map(str::to_owned).collect()
}

/// The definitions of a file. One that is too deeply nested to parse has none.
pub(super) fn symbols_in(model: &Model, path: &str, text: &Text) -> Vec<Symbol> {
    let outline = Outline::cached(path, text, &model.snapshot.repo.cache);
    let mut symbols = outline.unwrap_or_default().symbols;
    // An outline also lists what a file imports or exports again, and those define nothing.
    let passes_on = pattern!(r"^(?:from\s|import\s|[\w$]+(?: as [\w$]+)?$)");
    symbols.retain(|symbol| !passes_on.is_match(&text.as_str()[symbol.span.clone()]));
    symbols
}

/// The definition with this name. A file that lacks the word is not parsed.
pub(super) fn find(model: &Model, path: &str, text: &Text, parts: &[String]) -> Option<Symbol> {
    if !text.as_str().contains(parts.last()?.as_str()) {
        return None;
    }
    let symbols = symbols_in(model, path, text);
    symbols.into_iter().find(|it| it.names.ends_with(parts))
}

/// The lines of a definition that say something, with its own name left out.
pub(super) fn body(text: &Text, symbol: &Symbol) -> BTreeSet<String> {
    let name = symbol.names.last().map_or("", String::as_str);
    let mut lines = BTreeSet::new();
    for line in text.as_str()[symbol.span.clone()].lines() {
        if line.contains(char::is_alphanumeric) {
            lines.insert(line.trim().replace(name, ""));
        }
    }
    lines
}

/// The share of the longer body's lines that are in both, from 0 to 100.
pub(super) fn percent_shared(old: &BTreeSet<String>, new: &BTreeSet<String>) -> usize {
    100 * old.intersection(new).count() / old.len().max(new.len()).max(1)
}

/// The name of the one definition that `place` is the whole or the first line of, provided that
/// the name means nothing else in that file.
pub fn symbol_for(model: &Model, place: &Place) -> Option<String> {
    let text = model.snapshot.text(&place.path).ok()?;
    let symbols = symbols_in(model, &place.path, &text);
    let mut fitting = Vec::new();
    for symbol in &symbols {
        // Decorators and attributes come before the line of the name.
        let first = text.line_of(symbol.span.start);
        let last = text.line_of(symbol.span.end.saturating_sub(1));
        let opens_it = place.lines.start == symbol.line || place.lines.start == first;
        let is_whole = opens_it && place.lines.end == last;
        let is_first_line = place.lines.start == symbol.line && place.lines.count() == 1;
        if is_whole || is_first_line {
            fitting.push(symbol);
        }
    }
    let [symbol] = fitting[..] else { return None };
    let name = symbol.names.join("::");
    let parts = parts_of(&name);
    let namesakes = symbols.iter().filter(|it| it.names.ends_with(&parts));
    if parts != symbol.names || namesakes.count() != 1 {
        return None;
    }
    Some(name)
}
