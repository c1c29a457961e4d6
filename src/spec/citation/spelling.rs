//! Which words can be the path of a file.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

static EXTENSIONS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "py pyi pyx rs go java kt kts scala groovy gradle js jsx mjs cjs ts tsx mts cts vue svelte astro c h cc cpp cxx hpp hh \
     m mm cs fs swift rb erb php pl pm lua r jl ex exs erl hrl hs ml mli clj cljs dart zig nim sol sv vhd tf hcl nix sh bash \
     zsh fish ps1 bat sql proto graphql css scss sass less html htm xml json jsonc jsonl yaml yml toml ini cfg conf md mdx \
     markdown rst adoc txt tex csv cmake mk bzl lock mod j2 jinja tmpl properties plist"
        .split_ascii_whitespace()
        .collect()
});

pub fn is_path_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '/' | '-' | '@' | '\\')
}

/// Whether a path ends like a source, configuration or text file.
pub fn has_known_extension(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some((stem, extension)) => {
            !stem.is_empty() && EXTENSIONS.contains(extension.to_ascii_lowercase().as_str())
        }
        None => {
            matches!(
                name,
                "Makefile"
                    | "Dockerfile"
                    | "Justfile"
                    | "justfile"
                    | "Gemfile"
                    | "Rakefile"
                    | "Jenkinsfile"
            )
        }
    }
}

/// Whether a word could name a tracked file at all. `10:30` and `node:20` cannot.
pub fn may_be_path(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    match name.rsplit_once('.') {
        Some((_, extension)) => extension.starts_with(char::is_alphabetic),
        None => {
            name.contains(char::is_alphabetic)
                && (word.contains('/')
                    || name.starts_with(char::is_uppercase)
                    || has_known_extension(name))
        }
    }
}
