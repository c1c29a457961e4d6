//! File names that hold a line end or an escape character.
//!
//! Once such a name is part of a message, nothing tells its line end from ours, or its colour code
//! from ours. Names must stay exact for reading, JSON and the lock, and hundreds of messages show
//! them. So the rare name is noted when it is first seen, and sought in what is printed.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::is_unprintable;
use super::words::collapse;

static NOTED: RwLock<BTreeSet<String>> = RwLock::new(BTreeSet::new());

/// Notes a path, if it needs it, in each form that a message may show: whole, or one part of it
/// with or without its extension.
pub fn note(path: &str) {
    if memchr::memchr2(b'\n', 0x1b, path.as_bytes()).is_none() {
        return;
    }
    let mut forms = vec![path];
    for part in path.split('/') {
        forms.push(part);
        // An argument such as `path::test` is split before it is shown.
        forms.extend(part.split("::"));
        forms.extend(part.rsplit_once('.').map(|(stem, _)| stem));
    }
    let mut noted = NOTED.write().unwrap_or_else(PoisonError::into_inner);
    for form in forms {
        // A table cell or a title joins the lines, and leaves the escape character in.
        for spelling in [form.to_owned(), form.replace('\n', " "), collapse(form)] {
            if can_be_told_from_our_text(&spelling) {
                noted.insert(spelling);
            }
        }
    }
}

/// A name that is only a line end, or has no word after it, would match our own line ends.
fn can_be_told_from_our_text(name: &str) -> bool {
    let tail = name.split_once(['\n', '\x1b']);
    tail.is_some_and(|(_, tail)| tail.contains(char::is_alphanumeric))
}

/// The text with each noted name in it put on [`one_line`].
pub fn flatten(text: &str) -> Cow<'_, str> {
    let noted = NOTED.read().unwrap_or_else(PoisonError::into_inner);
    if noted.is_empty() {
        return text.into();
    }
    let names = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(noted.iter());
    let Ok(names) = names else {
        return text.into();
    };
    let flat: Vec<String> = noted.iter().map(|name| one_line(name)).collect();
    names.replace_all(text, &flat).into()
}

/// The text with `�` for each line end and other control character.
pub fn one_line(text: &str) -> String {
    text.replace(|c| c == '\n' || is_unprintable(c), "\u{FFFD}")
}
