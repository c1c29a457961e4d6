//! Prose and code reduced to the same terms, so that `test_retriesUpload` meets "uploads retry".

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::text::{pattern, words};

/// The hash of a stem, of two stems in a row, or of a whole identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Term(u32);

impl Term {
    fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()) as u32)
    }

    /// One term for `last_seen`, `LastSeen` and `--last-seen`.
    pub fn of_identifier(name: &str) -> Self {
        let letters = name.chars().filter(|c| c.is_alphanumeric());
        Self::of(&letters.flat_map(char::to_lowercase).collect::<String>())
    }
}

/// Grammar, and the words that every criterion or test has.
const STOP_WORDS: &str = "a an and any are as at be been being both but by can do does each for \
    from has have if in into is it its may must of on or shall should so such than that the their \
    them then there these they this those to via was were when where whether which while will \
    with would test tests self def fn func let var const assert expect given";

/// Turns text into terms. It remembers each word, since stemming is most of the cost.
#[derive(Default)]
pub struct Reader {
    known: FxHashMap<String, Option<Term>>,
}

impl Reader {
    /// Lends this thread's reader, which has the words of the files that it read before.
    pub fn shared<T>(read: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static READER: RefCell<Reader> = RefCell::default());
        READER.with_borrow_mut(read)
    }

    /// The terms of a text, in order.
    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        let words = split(text).into_iter();
        words.filter_map(|word| self.term(word)).collect()
    }

    /// `None` for a word that tells nothing.
    pub fn term(&mut self, word: &str) -> Option<Term> {
        if let Some(&term) = self.known.get(word) {
            return term;
        }
        let term = term_of(word);
        self.known.insert(word.to_owned(), term);
        term
    }
}

fn term_of(word: &str) -> Option<Term> {
    let lower = word.to_lowercase();
    if lower.len() == 1 || STOP_WORDS.split(' ').any(|stop| stop == lower) {
        return None;
    }
    Some(Term::of(&words::stem(word)))
}

/// Whether a word is in the script that code is written in.
pub fn is_latin(word: &str) -> bool {
    word.chars()
        .all(|c| matches!(c, '\0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}'))
}

/// A term for each two terms in a row.
pub fn pairs(terms: &[Term]) -> Vec<Term> {
    let neighbours = terms.windows(2);
    neighbours
        .map(|pair| Term(pair[0].0.rotate_left(11) ^ pair[1].0))
        .collect()
}

/// The names of several words in a text: `last_seen`, `lastSeen` and `last-seen`.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
        .map(|name| name.trim_matches(['_', '-']))
        .filter(|name| has_several_words(name))
}

fn has_several_words(name: &str) -> bool {
    name.as_bytes().windows(2).any(|pair| {
        matches!(pair[0], b'_' | b'-')
            || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    })
}

/// The things in a text that look like the path of a source file.
pub fn file_names(text: &str) -> impl Iterator<Item = &str> {
    let names = pattern!(r"[A-Za-z0-9_./-]*[A-Za-z0-9_]\.[a-z]{2,4}(?-u:\b)").find_iter(text);
    names.map(|found| found.as_str())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Ideograph,
    Katakana,
    /// Hangul and Thai.
    Syllable,
    Separator,
}

fn class_of(c: char) -> Class {
    match c {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Digit,
        // Hiragana spells particles and endings, so it separates the words that carry meaning.
        '\0'..='\x7f' | '\u{3040}'..='\u{309f}' | '・' => Class::Separator,
        '\u{30a1}'..='\u{30ff}' => Class::Katakana,
        '\u{3400}'..='\u{9fff}' | '々' => Class::Ideograph,
        '\u{ac00}'..='\u{d7af}' | '\u{0e00}'..='\u{0e7f}' => Class::Syllable,
        _ if c.is_uppercase() => Class::Upper,
        _ if c.is_alphabetic() => Class::Lower,
        _ => Class::Separator,
    }
}

/// The words of prose or code. A script with no spaces gives every two characters in a row.
pub fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut previous_at = 0;
    let mut previous = Class::Separator;
    for (at, c) in text.char_indices() {
        let class = class_of(c);
        if previous == Class::Upper && class == Class::Lower {
            // The last capital of `HTTPServer` begins the next word. That of `URLs` does not.
            let is_plural = c == 's' && !text[at + 1..].starts_with(char::is_lowercase);
            if !is_plural {
                add_word(&text[start..previous_at], previous, &mut words);
                start = previous_at;
            }
        } else if class != previous {
            add_word(&text[start..at], previous, &mut words);
            start = at;
        }
        previous = class;
        previous_at = at;
    }
    add_word(&text[start..], previous, &mut words);
    words
}

fn add_word<'t>(run: &'t str, class: Class, words: &mut Vec<&'t str>) {
    if run.is_empty() || class == Class::Separator {
        return;
    }
    let has_no_spaces = matches!(class, Class::Ideograph | Class::Syllable);
    if !has_no_spaces || run.chars().count() == 1 {
        words.push(run);
        return;
    }
    for ((at, _), (next_at, next)) in run.char_indices().zip(run.char_indices().skip(1)) {
        words.push(&run[at..next_at + next.len_utf8()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_split_into_their_words() {
        assert_eq!(
            split("TestHTTPServer_listsURLs(größe2)"),
            ["Test", "HTTP", "Server", "lists", "URLs", "größe", "2"]
        );
    }

    #[test]
    fn a_test_name_and_a_sentence_have_the_same_terms() {
        let mut reader = Reader::default();
        let name = reader.terms("test_uploadRetries");
        assert_eq!(name.len(), 2);
        assert_eq!(name, reader.terms("The uploads SHALL be retried."));
    }

    #[test]
    fn japanese_and_chinese_are_split_without_spaces() {
        assert_eq!(split("在庫数をログに残す"), ["在庫", "庫数", "ログ", "残"]);
        assert_eq!(split("重试上传API"), ["重试", "试上", "上传", "API"]);
    }

    #[test]
    fn an_identifier_is_the_same_in_every_case_style() {
        let found: Vec<_> = identifiers("Pass `--dry-run`, DryRun or dry_run to it").collect();
        assert_eq!(found, ["dry-run", "DryRun", "dry_run"]);
        assert_eq!(Term::of_identifier(found[0]), Term::of_identifier(found[1]));
        assert_ne!(Term::of_identifier(found[0]), Term::of_identifier("dry"));
    }
}
