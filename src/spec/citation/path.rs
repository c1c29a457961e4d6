//! Picks a path out of a word that has punctuation, emphasis or other words stuck to it.
//!
//! A path may hold characters that end an ordinary word, or be written in some encoding:
//! `+view.py`, `[id]/(group)/page.tsx`, `my\_app.py`, `my%20app.py` and `kawa::h1::mod.rs`.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::FileName;
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

/// How far before a path, in bytes, its code span may open.
const CODE_SPAN_REACH: usize = 120;
/// Chinese, Japanese and Korean characters begin here.
const FIRST_CJK_CHARACTER: char = '\u{2E80}';
const NAMES_WITHOUT_EXTENSION: &str =
    "Makefile Dockerfile Justfile justfile Gemfile Rakefile Jenkinsfile";

/// The file named by the word at `start`, in a run of prose that begins at `run_start`.
pub fn read(text: &str, run_start: usize, start: usize) -> Option<FileName> {
    let word = leading_word(&text[start..]);
    let word_end = start + word.len();
    let after_cjk = after_cjk_words(word);
    let path = without_leading_marks(after_cjk.unwrap_or(word), &text[word_end..]);
    let path_start = word_end - path.len();
    let path = path.trim_end_matches(['.', '-']);
    if !may_be_path(path) {
        return None;
    }
    let reach = text.floor_char_boundary(path_start.saturating_sub(CODE_SPAN_REACH));
    let wider = match start_of_code_span(&text[reach.max(run_start)..path_start]) {
        Some(code) => Some(format!("{code}{path}")),
        // The CJK characters may be part of the file's name after all.
        None if after_cjk.is_some() => Some(word.to_owned()),
        None => None,
    };
    Some(FileName {
        wider,
        whole: read_whole(&text[reach.max(run_start)..path_start + path.len()], path),
        ..plain(path, path_start..path_start + path.len())
    })
}

pub fn plain(path: &str, span: Range<usize>) -> FileName {
    FileName {
        path: path.to_owned(),
        span,
        ..FileName::default()
    }
}

/// Chinese and Japanese have no spaces, so their words run straight into a path.
fn after_cjk_words(word: &str) -> Option<&str> {
    let (before, after) = word.rsplit_once(|c| c >= FIRST_CJK_CHARACTER)?;
    if before.contains('/') || !after.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    Some(after)
}

/// Takes off a dash, an `@`, an ellipsis, or the underscores of `_a.py:12_`.
fn without_leading_marks<'a>(word: &'a str, after_word: &str) -> &'a str {
    let mut path = word.trim_start_matches(['-', '@']);
    if path.starts_with("...") {
        path = path.trim_start_matches(['.', '/']);
    }
    if path.starts_with('_')
        && let Some(closing) = pattern!("^:[0-9-]+(_{1,2})").captures(after_word)
    {
        path = path.strip_prefix(&closing[1]).unwrap_or(path);
    }
    path
}

/// The text since the last backtick, if it could be the first part of a path with spaces.
fn start_of_code_span(before: &str) -> Option<&str> {
    let (_, code) = before.rsplit_once('`')?;
    if !code.starts_with(is_path_char) || code.contains([':', '\n', ',']) {
        return None;
    }
    Some(code)
}

static EXTENSIONS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "py pyi pyx rs go java kt kts scala groovy gradle js jsx mjs cjs ts tsx mts cts vue svelte \
     astro c h cc cpp cxx hpp hh m mm cs fs swift rb erb php pl pm lua r jl ex exs erl hrl hs ml \
     mli clj cljs dart zig nim sol sv vhd tf hcl nix sh bash zsh fish ps1 bat sql proto graphql \
     css scss sass less html htm xml json jsonc jsonl yaml yml toml ini cfg conf md mdx markdown \
     rst adoc txt tex csv cmake mk bzl lock mod j2 jinja tmpl properties plist"
        .split_ascii_whitespace()
        .collect()
});

#[inline]
pub fn is_path_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '/' | '-' | '@' | '\\')
}

/// The characters at the start of `text` that can be part of a path.
pub fn leading_word(text: &str) -> &str {
    // Every word of the prose comes here, and most have only these letters.
    let rest = &text[text.bytes().take_while(u8::is_ascii_lowercase).count()..];
    &text[..text.len() - rest.trim_start_matches(is_path_char).len()]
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

/// The whole of the path that `text` ends with, if there is more to it than its last word, `path`.
fn read_whole(text: &str, path: &str) -> Option<String> {
    let before = &text[..text.len() - path.len()];
    if let Some(modules) = pattern!(r"(?:[a-z_][a-z0-9_]*::)+$").find(before) {
        return Some(text[modules.start()..].to_owned());
    }
    let whole = &text[start_of_path(before)..];
    if whole == path && !path.contains("\\_") {
        return None;
    }
    Some(whole.to_owned())
}

/// Where the characters that can be part of a path begin. Brackets count only in pairs.
fn start_of_path(before: &str) -> usize {
    let mut start = before.len();
    if before.ends_with(is_path_char) && !before.ends_with('\\') {
        // The word had a dash or other words stuck to it, which were taken off on purpose.
        return start;
    }
    let mut depth = 0;
    for (at, c) in before.char_indices().rev() {
        match c {
            ']' | ')' => depth += 1,
            '[' | '(' if depth > 0 => depth -= 1,
            _ if is_in_a_name(c) || c == '%' => {}
            _ => break,
        }
        if depth == 0 {
            start = at;
        }
    }
    start
}

fn is_in_a_name(c: char) -> bool {
    is_path_char(c) || is_combining_mark(c) || matches!(c, '+' | '$')
}

/// Whether a path can be written in prose as it is, and be read back whole.
pub fn is_readable(path: &str) -> bool {
    let without_groups = pattern!(r"\[+[\w.=-]+\]+|\([\w.-]+\)").replace_all(path, "x");
    without_groups.chars().all(|c| is_in_a_name(c) && c != '\\')
}

/// A path without its Markdown escapes and its percent-encoding.
pub fn decode(written: &str) -> String {
    let unescaped = pattern!(r"\\([_\[\]()+$])").replace_all(written, "$1");
    percent_decode_str(&unescaped)
        .decode_utf8_lossy()
        .into_owned()
}

/// A path as it is, and with its accents composed and decomposed. They all look the same.
pub fn accent_forms(path: &str) -> Vec<String> {
    let mut forms = vec![path.to_owned()];
    if path.is_ascii() {
        return forms;
    }
    for form in [path.nfc().collect::<String>(), path.nfd().collect()] {
        if !forms.contains(&form) {
            forms.push(form);
        }
    }
    forms
}

impl FileName {
    /// The paths that it may stand for, the fullest first.
    pub fn readings(&self) -> Vec<String> {
        let mut readings = Vec::from_iter(self.wider.clone());
        readings.extend(self.whole_readings());
        // The `view.py` of `web/+view.py` is surely no path of its own. That of `a.py+view.py` is.
        let surely_one_path = pattern!(r"::|/\\?[+$\[(]|%[0-9A-F]{2}|\p{M}");
        let whole = self.whole.as_deref().unwrap_or_default();
        if whole == self.path || !surely_one_path.is_match(whole) {
            readings.extend(accent_forms(&self.path));
        }
        readings
    }

    /// The paths that [`FileName::whole`] may stand for.
    pub fn whole_readings(&self) -> Vec<String> {
        let Some(whole) = &self.whole else {
            return Vec::new();
        };
        match whole.split_once("::") {
            // The name of a crate need not be the name of a folder.
            Some((_, in_crate)) => vec![whole.replace("::", "/"), in_crate.replace("::", "/")],
            None => accent_forms(&decode(whole)),
        }
    }

    /// The whole path as written, if that is what leads to the file at `path`.
    pub fn whole_for(&self, path: &str) -> Option<&str> {
        let leads_there = |reading: &String| {
            let reading = reading.trim_start_matches(['.', '/']);
            path.ends_with(reading) || paths::ends_with(reading, path)
        };
        let whole = self.whole.as_deref();
        whole.filter(|_| self.whole_readings().iter().any(leads_there))
    }
}
