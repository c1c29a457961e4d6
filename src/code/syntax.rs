//! How each language writes its comments and strings.

use crate::text::words::is_one_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Python,
    Rust,
    JavaScript,
    Go,
    /// Double, single and triple quotes, with backslash escapes.
    Common,
    /// Only double quotes, since an apostrophe may stand alone.
    Double,
}

#[derive(Clone, Copy)]
pub struct Syntax {
    pub line: &'static [&'static str],
    pub block: &'static [(&'static str, &'static str)],
    pub quoting: Quoting,
}

const SLASH_STAR: (&str, &str) = ("/*", "*/");
const MARKUP: (&str, &str) = ("<!--", "-->");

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

const BY_EXTENSION: &[(&str, Syntax)] = &[
    ("py pyi pyx bzl", syntax(&["#"], &[], Quoting::Python)),
    ("rs", syntax(&["//"], &[SLASH_STAR], Quoting::Rust)),
    (
        "js jsx mjs cjs ts tsx mts cts",
        syntax(&["//"], &[SLASH_STAR], Quoting::JavaScript),
    ),
    ("go", syntax(&["//"], &[SLASH_STAR], Quoting::Go)),
    (
        "java kt kts scala groovy gradle c h cc cpp cxx hpp hh m mm cs swift dart zig sol proto jsonc scss less d cu",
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
        syntax(&["//"], &[SLASH_STAR, MARKUP], Quoting::JavaScript),
    ),
    ("xml", syntax(&[], &[MARKUP], Quoting::Double)),
    (
        "sh bash zsh fish bats rb rake pl pm r jl ex exs nim cr tcl ps1 yaml yml toml cfg conf mk cmake graphql properties \
         feature makefile dockerfile justfile gemfile rakefile",
        syntax(&["#"], &[], Quoting::Common),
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
    let name = path.rsplit('/').next().unwrap_or(path);
    let ending = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
    let listed = BY_EXTENSION
        .iter()
        .find(|(extensions, _)| is_one_of(&ending, extensions))
        .map(|(_, syntax)| *syntax);
    let is_script = !name.contains('.')
        && ["bin/", "scripts/"]
            .iter()
            .any(|folder| path.starts_with(folder));
    listed
        .filter(|_| !name.contains("-lock."))
        .or(is_script.then_some(syntax(&["#"], &[], Quoting::Common)))
}
