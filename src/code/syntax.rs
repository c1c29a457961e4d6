//! How the languages that have no grammar here write their comments and strings.

use crate::repo::paths;
use crate::text::words::is_one_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// Double, single and triple quotes, with backslash escapes.
    Common,
    /// The same, and a triple quote at the start of a line opens a docstring.
    Docstrings,
    /// Only double quotes, since an apostrophe may stand alone.
    Double,
}

#[derive(Clone, Copy)]
pub struct Syntax {
    /// What opens a comment that runs to the end of its line.
    pub line: &'static [&'static str],
    /// What opens and closes a block comment.
    pub block: &'static [(&'static str, &'static str)],
    pub quoting: Quoting,
}

const SLASH_STAR: (&str, &str) = ("/*", "*/");
const MARKUP: (&str, &str) = ("<!--", "-->");
const SHELL: Syntax = syntax(&["#"], &[], Quoting::Common);

const fn syntax(
    line: &'static [&'static str],
    block: &'static [(&'static str, &'static str)],
    quoting: Quoting,
) -> Syntax {
    Syntax {
        line,
        block,
        quoting,
    }
}

/// A file with no extension is listed by its name.
const BY_EXTENSION: &[(&str, Syntax)] = &[
    ("pyi pyx bzl", syntax(&["#"], &[], Quoting::Docstrings)),
    (
        "kt kts scala groovy gradle c h cc cpp cxx hpp hh m mm swift dart zig sol proto jsonc \
         scss less d cu",
        syntax(&["//"], &[SLASH_STAR], Quoting::Common),
    ),
    ("v sv", syntax(&["//"], &[SLASH_STAR], Quoting::Double)),
    (
        "php tf hcl nix",
        syntax(&["//", "#"], &[SLASH_STAR], Quoting::Common),
    ),
    ("css", syntax(&[], &[SLASH_STAR], Quoting::Common)),
    (
        "vue svelte astro html htm",
        syntax(&["//"], &[SLASH_STAR, MARKUP], Quoting::Common),
    ),
    ("xml", syntax(&[], &[MARKUP], Quoting::Double)),
    (
        "sh bash zsh fish bats rb rake pl pm r jl ex exs nim cr tcl ps1 yaml yml toml cfg conf mk \
         cmake graphql properties feature makefile dockerfile justfile gemfile rakefile",
        SHELL,
    ),
    ("ini", syntax(&["#", ";"], &[], Quoting::Double)),
    ("sql", syntax(&["--"], &[SLASH_STAR], Quoting::Common)),
    ("lua", syntax(&["--"], &[("--[[", "]]")], Quoting::Common)),
    (
        "hs elm purs adb ads vhd",
        syntax(&["--"], &[("{-", "-}")], Quoting::Double),
    ),
    (
        "ml mli fs fsx",
        syntax(&["//"], &[("(*", "*)")], Quoting::Double),
    ),
    (
        "clj cljs cljc el lisp scm rkt asm",
        syntax(&[";"], &[], Quoting::Double),
    ),
    ("erl hrl", syntax(&["%"], &[], Quoting::Double)),
    ("f90 f95", syntax(&["!"], &[], Quoting::Common)),
];

pub fn of(path: &str) -> Option<Syntax> {
    let name = paths::name(path);
    // A lock file, such as pnpm-lock.yaml, is long and is not written by people.
    if name.contains("-lock.") {
        return None;
    }
    let extension = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
    for (extensions, syntax) in BY_EXTENSION {
        if is_one_of(&extension, extensions) {
            return Some(*syntax);
        }
    }
    let is_script =
        !name.contains('.') && (path.starts_with("bin/") || path.starts_with("scripts/"));
    if is_script { Some(SHELL) } else { None }
}
