//! Where the comments and strings of a file are. Without a grammar, they are read from a table of
//! how each language writes them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::code::starts_with_any;
use crate::repo::paths;
use crate::text::line_end;
use crate::text::words::is_one_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RegionKind {
    Comment,
    Docstring,
    String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    pub span: Range<usize>,
    pub kind: RegionKind,
}

/// In source order. None overlaps another.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Regions(pub Vec<Region>);

impl Regions {
    pub fn at(&self, offset: usize) -> Option<&Region> {
        let index = self.0.partition_point(|region| region.span.end <= offset);
        self.0.get(index).filter(|it| it.span.contains(&offset))
    }

    pub fn kind_at(&self, offset: usize) -> Option<RegionKind> {
        self.at(offset).map(|region| region.kind)
    }

    pub fn strings(&self) -> impl Iterator<Item = &Range<usize>> {
        self.0
            .iter()
            .filter(|region| region.kind == RegionKind::String)
            .map(|region| &region.span)
    }

    /// Comments and docstrings, with comments on consecutive lines of their own joined into one.
    pub fn blocks(&self, source: &str) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        let mut may_continue = false;
        for region in &self.0 {
            if region.kind == RegionKind::String {
                continue;
            }
            let is_comment = region.kind == RegionKind::Comment;
            if may_continue
                && is_comment
                && let Some(last) = blocks.last_mut()
                && source[last.end..region.span.start].trim_matches([' ', '\t']) == "\n"
            {
                last.end = region.span.end;
            } else {
                may_continue = is_comment && starts_its_line(source, region.span.start);
                blocks.push(region.span.clone());
            }
        }
        blocks
    }

    /// Where the next code begins, past white space and comments.
    pub fn next_code(&self, source: &str, mut offset: usize) -> usize {
        loop {
            offset = source.len() - source[offset..].trim_start().len();
            match self.at(offset) {
                Some(region) if region.kind != RegionKind::String => offset = region.span.end,
                _ => return offset,
            }
        }
    }
}

pub fn starts_its_line(source: &str, offset: usize) -> bool {
    let before = source[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

pub fn read(source: &str, syntax: &Syntax) -> Regions {
    let mut may_open = [false; 256];
    let block_openers = syntax.block.iter().map(|(open, _)| open);
    for opener in syntax.line.iter().chain(block_openers).chain(&["\"", "'"]) {
        may_open[usize::from(opener.as_bytes()[0])] = true;
    }
    let bytes = source.as_bytes();
    let mut regions = Vec::new();
    let mut at = 0;
    while let Some(skipped) = bytes[at..]
        .iter()
        .position(|&byte| may_open[usize::from(byte)])
    {
        at += skipped;
        let region = match bytes[at] {
            b'"' | b'\'' => string(source, at, syntax.quoting),
            _ => comment(source, at, syntax),
        };
        match region {
            Some((kind, end)) => {
                regions.push(Region {
                    span: at..end,
                    kind,
                });
                at = end;
            }
            None => at += 1,
        }
    }
    Regions(regions)
}

/// Gives where it ends, as [`string`] does.
fn comment(source: &str, at: usize, syntax: &Syntax) -> Option<(RegionKind, usize)> {
    let (before, rest) = source.split_at(at);
    let kind = RegionKind::Comment;
    if let Some((open, close)) = syntax.block.iter().find(|(open, _)| rest.starts_with(open)) {
        let end = match rest[open.len()..].find(close) {
            Some(length) => at + open.len() + length + close.len(),
            None => source.len(),
        };
        return Some((kind, end));
    }
    let marker = syntax
        .line
        .iter()
        .find(|marker| rest.starts_with(**marker))?;
    // `$#` and `a#b` in a shell, and `https://` in a page, open no comment.
    let is_part_of_a_word = match (*marker, syntax.quoting) {
        ("#", Quoting::Common) => !before.is_empty() && !before.ends_with(char::is_whitespace),
        ("//", _) => before.ends_with([':', '\\']),
        _ => false,
    };
    (!is_part_of_a_word).then(|| (kind, line_end(source, at)))
}

fn string(source: &str, at: usize, quoting: Quoting) -> Option<(RegionKind, usize)> {
    let (before, rest) = source.split_at(at);
    let mut kind = RegionKind::String;
    if quoting != Quoting::Double && (rest.starts_with("\"\"\"") || rest.starts_with("'''")) {
        // Elixir writes its documentation after `@doc` and `@moduledoc`.
        if before.ends_with("doc ")
            || (quoting == Quoting::Docstrings && starts_its_line(source, at))
        {
            kind = RegionKind::Docstring;
        }
        let end = closing_quote(source, at + 3, &rest[..3]).unwrap_or(source.len());
        return Some((kind, end));
    }
    let is_apostrophe = rest.starts_with('\'')
        && (quoting == Quoting::Double || before.ends_with(char::is_alphanumeric));
    if is_apostrophe {
        return None;
    }
    // A quote that its line does not close opens nothing, so it cannot hide the lines below.
    let end = closing_quote(source, at + 1, &rest[..1])?;
    Some((kind, end))
}

/// The offset after the next `quote` that is not escaped. Only a triple quote spans lines.
pub fn closing_quote(source: &str, start: usize, quote: &str) -> Option<usize> {
    let bytes = source.as_bytes();
    let mut at = start;
    loop {
        at += memchr::memchr3(b'\\', b'\n', quote.as_bytes()[0], bytes.get(at..)?)?;
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return None,
            b'\n' => at += 1,
            _ if bytes[at..].starts_with(quote.as_bytes()) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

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

/// The syntax of a file that [`syntax_of`] does not know, if its comments may cite lines.
pub fn syntax_for_citations(path: &str) -> Option<Syntax> {
    let name = paths::name(path).to_ascii_lowercase();
    let is_variant = starts_with_any(&name, &["dockerfile.", "makefile.", ".env."]);
    let is_script = !name.contains('.')
        && path
            .split('/')
            .any(|folder| is_one_of(folder, "bin scripts hooks .githooks .husky .ci"));
    listed_in(CITING_ONLY, &name).or((is_variant || is_script).then_some(SHELL))
}

pub fn syntax_of(path: &str) -> Option<Syntax> {
    let name = paths::name(path);
    // A lock file, such as pnpm-lock.yaml, is long and is not written by people.
    if name.contains("-lock.") {
        return None;
    }
    let is_script =
        !name.contains('.') && (path.starts_with("bin/") || path.starts_with("scripts/"));
    listed_in(BY_EXTENSION, name).or(is_script.then_some(SHELL))
}

fn listed_in(table: &[(&str, Syntax)], name: &str) -> Option<Syntax> {
    let extension = name.rsplit('.').next()?.to_ascii_lowercase();
    let (_, syntax) = table.iter().find(|(all, _)| is_one_of(&extension, all))?;
    Some(*syntax)
}
