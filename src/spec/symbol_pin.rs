//! A name in a file, written as `path::symbol`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::citation::has_known_extension;

/// `path::symbol`, which must exist, or after `Absent:` must not.
#[derive(Debug, Serialize, Deserialize)]
pub struct SymbolPin {
    pub path: String,
    pub symbol: String,
    pub must_exist: bool,
    pub span: Range<usize>,
}

/// The path and the symbol of `path::symbol`, without any arguments after the symbol.
pub(super) fn split_pin(code: &str) -> Option<(String, String)> {
    let (path, symbol) = code.split_once("::")?;
    let path = path.replace('\n', "");
    let symbol = symbol.split(['(', '[']).next()?.replace('\n', "");
    let is_path = !path.contains([' ', '*', '<']) && has_known_extension(&path);
    if !is_path || !is_symbol(&symbol) {
        return None;
    }
    Some((path, symbol))
}

fn is_symbol(text: &str) -> bool {
    !text.is_empty()
        && !text.ends_with(['.', ':'])
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "_.:$#".contains(c))
}
