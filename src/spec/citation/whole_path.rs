//! Paths with characters that end an ordinary word, or that are written in some encoding:
//! `+view.py`, `[id]/(group)/page.tsx`, `my\_app.py`, `my%20app.py` and `kawa::h1::mod.rs`.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::FileName;
use super::spelling::is_path_char;
use crate::repo::paths;
use crate::text::pattern;

/// The whole of the path that `text` ends with, if there is more to it than its last word, `path`.
pub fn read(text: &str, path: &str) -> Option<String> {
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
        if self.whole_readings().iter().any(leads_there) {
            return self.whole.as_deref();
        }
        None
    }
}
