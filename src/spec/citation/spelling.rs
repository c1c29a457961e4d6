//! Which words can be the path of a file.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::text::words::is_one_of;

static EXTENSIONS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "py pyi pyx rs go java kt kts scala groovy gradle js jsx mjs cjs ts tsx mts cts vue svelte \
     astro c h cc cpp cxx hpp hh m mm cs fs swift rb erb php pl pm lua r jl ex exs erl hrl hs ml \
     mli clj cljs dart zig nim sol sv vhd tf hcl nix sh bash zsh fish ps1 bat sql proto graphql \
     css scss sass less html htm xml json jsonc jsonl yaml yml toml ini cfg conf md mdx markdown \
     rst adoc txt tex csv cmake mk bzl lock mod j2 jinja tmpl properties plist"
        .split_ascii_whitespace()
        .collect()
});

const NAMES_WITHOUT_EXTENSION: &str =
    "Makefile Dockerfile Justfile justfile Gemfile Rakefile Jenkinsfile";

pub fn is_path_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '/' | '-' | '@' | '\\')
}

/// The characters at the start of `text` that can be part of a path.
pub fn leading_word(text: &str) -> &str {
    &text[..text.find(|c| !is_path_char(c)).unwrap_or(text.len())]
}

/// Whether a path ends like a source, configuration or text file.
pub fn has_known_extension(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return is_one_of(name, NAMES_WITHOUT_EXTENSION);
    };
    !stem.is_empty() && EXTENSIONS.contains(extension.to_ascii_lowercase().as_str())
}

/// Whether a word could name a tracked file at all. `10:30` and `node:20` cannot.
pub fn may_be_path(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    if let Some((_, extension)) = name.rsplit_once('.') {
        return extension.starts_with(char::is_alphabetic);
    }
    name.contains(char::is_alphabetic)
        && (word.contains('/') || name.starts_with(char::is_uppercase) || has_known_extension(name))
}
