//! Checks each `path::symbol` that an offer pins, and links the tests or source that it names.

use super::names::{agree_from_the_end, parts_of};
use super::offers::{OfferSite, OfferSource};
use super::{CheckedPin, Evidence, PinState, Via};
use crate::code::{self, Language, Shape};
use crate::model::{CodeIndex, DocSpan, SourceVia};
use crate::spec::SymbolPin;
use crate::text::{pattern, words};

struct Definition<'c> {
    path: &'c str,
    line: u32,
    is_stub: bool,
}

pub(super) fn link(code: &CodeIndex, site: &OfferSite, evidence: &mut Evidence) {
    for pin in &site.offer.pins {
        let state = check(code, pin, evidence);
        // Only the criterion itself can promise a name. A plan's names may be mere intentions.
        if let OfferSource::Criterion = site.source {
            evidence.pins.push(CheckedPin {
                spot: DocSpan::new(site.spot.doc, &pin.span),
                name: format!("{}::{}", pin.path, pin.symbol),
                state,
            });
        }
    }
}

fn check(code: &CodeIndex, pin: &SymbolPin, evidence: &mut Evidence) -> PinState {
    let parts = parts_of(&pin.symbol);
    let files = code.snapshot().files.matching(&pin.path);
    let definition = files
        .iter()
        .find_map(|path| definition_in(code, path, &parts));
    match definition {
        Some(found) if pin.must_exist => {
            link_definition(code, pin, &found, evidence);
            PinState::Holds
        }
        Some(found) => PinState::Forbidden {
            path: found.path.to_owned(),
            line: found.line,
        },
        None if !pin.must_exist => PinState::Holds,
        None if files.iter().any(|path| may_hold_unseen(code, path, &parts)) => {
            PinState::CannotTell
        }
        None => PinState::Missing {
            nearest: nearest_name(code, &files, &parts),
        },
    }
}

fn definition_in<'c>(code: &CodeIndex, path: &'c str, parts: &[&str]) -> Option<Definition<'c>> {
    for symbol in &code.suite.outline(path).symbols {
        if symbol.names.len() >= parts.len() && agree_from_the_end(&symbol.names, parts) {
            return Some(Definition {
                path,
                line: symbol.line,
                is_stub: symbol.shape == Shape::Stub,
            });
        }
    }
    if Language::of(path).is_some() {
        return None;
    }
    // With no grammar for the file, the name only has to stand outside its comments.
    let own = parts.last()?;
    let text = code.snapshot().text(path).ok()?;
    if !code::has_word_in_code(path, text.as_str(), own) {
        return None;
    }
    Some(Definition {
        path,
        line: text.line_of(text.as_str().find(own)?),
        is_stub: false,
    })
}

/// Links the tests that the name stands for, or else the definition as source.
fn link_definition(code: &CodeIndex, pin: &SymbolPin, found: &Definition, evidence: &mut Evidence) {
    let parts = parts_of(&pin.symbol);
    let mut is_a_test = false;
    for test in &code.suite.outline(found.path).tests {
        if test.names.windows(parts.len()).any(|names| names == parts) {
            evidence.add_test(found.path, test, Via::Citation);
            is_a_test = true;
        }
    }
    if !is_a_test {
        let stub = if found.is_stub {
            Some(pin.symbol.clone())
        } else {
            None
        };
        evidence.add_source(found.path, found.line, stub, SourceVia::Name);
    }
}

/// Whether a file may have the name although its outline lacks it: as an inherited member, an
/// attribute, a nested function or the product of a macro.
fn may_hold_unseen(code: &CodeIndex, path: &str, parts: &[&str]) -> bool {
    if let [.., owner, _] = parts {
        for symbol in &code.suite.outline(path).symbols {
            let is_owner = symbol.names.last().is_some_and(|name| name == owner);
            if is_owner && symbol.shape == Shape::Derived {
                return true;
            }
        }
    }
    let (Some(own), Ok(text)) = (parts.last(), code.snapshot().text(path)) else {
        return false;
    };
    let attribute = pattern!(r"(?:self|this)\.([A-Za-z_][A-Za-z0-9_]*)\s*(?::[^=\n]*)?=[^=]");
    let function = pattern!(r"(?:def|fn|function) ([A-Za-z_][A-Za-z0-9_]*)");
    let is_set_by =
        |form: &regex::Regex| form.captures_iter(text.as_str()).any(|it| it[1] == **own);
    is_set_by(attribute) || (parts.len() == 1 && is_set_by(function))
}

fn nearest_name(code: &CodeIndex, files: &[&str], parts: &[&str]) -> Option<String> {
    let outlines: Vec<_> = files.iter().map(|path| code.suite.outline(path)).collect();
    let symbols = outlines.iter().flat_map(|outline| &outline.symbols);
    let names = symbols
        .filter_map(|symbol| symbol.names.last())
        .map(String::as_str);
    words::nearest(parts.last()?, names).map(str::to_owned)
}
