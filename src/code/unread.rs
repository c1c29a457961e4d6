//! Test files in the languages that have no descriptor.

use super::Language;
use crate::repo::paths;
use crate::text::pattern;

/// Whether a path is that of a test in such a language. Data and fixtures beside tests are not.
pub fn is_unread_test_file(path: &str) -> bool {
    let program = pattern!(
        r"(?xi) ^( exs? | erl | scala | groovy | clj[sc]? | dart | lua | hs | ml | zig | fsx? | vb
        | r | jl | pl | t | sh | bash | zsh | ps1 | nim | cr | elm | gleam | sol | mm? | v | d
        | rkt | lisp | el | tcl | robot | gd | cls | f90 | hurl )$"
    );
    let test_path =
        pattern!(r"(?i:(^|[/_.-])(tests?|spec|t)[/_.-])|[a-z](Tests?|Spec|Suite)\.|_SUITE\.");
    Language::of(path).is_none()
        && program.is_match(paths::extension(path))
        && test_path.is_match(path)
        && !pattern!("(^|/)(fixtures?|testdata)/").is_match(path)
}
