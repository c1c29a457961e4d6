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
pub const SHELL: Syntax = syntax(&["#"], &[], Quoting::Common);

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
        "tf hcl nix",
        syntax(&["//", "#"], &[SLASH_STAR], Quoting::Common),
    ),
    ("css", syntax(&[], &[SLASH_STAR], Quoting::Common)),
    (
        "vue svelte astro html htm",
        syntax(&["//"], &[SLASH_STAR, MARKUP], Quoting::Common),
    ),
    ("xml", syntax(&[], &[MARKUP], Quoting::Double)),
    (
        "sh bash zsh fish rake pl pm r jl ex exs nim cr tcl ps1 yaml yml toml cfg conf mk \
         cmake graphql properties makefile dockerfile justfile gemfile rakefile",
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

/// Files whose comments are read for citations alone. They are listed like those above.
const CITING_ONLY: &[(&str, Syntax)] = &[
    (
        "pyw awk sed ksh psm1 psd1 gd star bazel build just env envrc gitignore gitattributes \
         dockerignore editorconfig codeowners containerfile vagrantfile procfile caddyfile \
         gemspec podspec service timer rego gql coffee tfvars pp",
        SHELL,
    ),
    (
        "json5 jsonnet libsonnet prisma cue bicep thrift fbs gleam odin move cairo glsl wgsl hlsl \
         metal ino cuh hxx inl svh sass styl pcss sbt xcconfig jenkinsfile",
        syntax(&["//"], &[SLASH_STAR], Quoting::Double),
    ),
    (
        "xaml axaml csproj props targets plist xsd xsl xslt",
        syntax(&[], &[MARKUP], Quoting::Double),
    ),
    (
        "j2 jinja jinja2 njk twig",
        syntax(&[], &[("{#", "#}"), MARKUP], Quoting::Double),
    ),
    (
        "erb ejs hbs razor cshtml",
        syntax(
            &[],
            &[("<%#", "%>"), ("{{!", "}}"), ("@*", "*@"), MARKUP],
            Quoting::Double,
        ),
    ),
    (
        "bat cmd",
        syntax(&["REM ", "rem ", "::"], &[], Quoting::Double),
    ),
    ("tex sty", syntax(&["%"], &[], Quoting::Double)),
    ("lean agda vhdl", syntax(&["--"], &[], Quoting::Double)),
];

/// The syntax of a file that [`of`] does not know, if its comments may cite lines.
pub fn for_citations_only(path: &str) -> Option<Syntax> {
    if of(path).is_some() {
        return None;
    }
    let name = paths::name(path).to_ascii_lowercase();
    let extension = name.rsplit('.').next().unwrap_or(&name);
    for (extensions, syntax) in CITING_ONLY {
        if is_one_of(extension, extensions) {
            return Some(*syntax);
        }
    }
    let is_variant = ["dockerfile.", "makefile.", ".env."]
        .iter()
        .any(|lead| name.starts_with(lead));
    let is_script = !name.contains('.')
        && path
            .split('/')
            .any(|folder| is_one_of(folder, "bin scripts hooks .githooks .husky .ci"));
    if is_variant || is_script {
        Some(SHELL)
    } else {
        None
    }
}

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
