//! The looser signs of what a citation is about: code without backticks, words, and a fence below.

use serde::{Deserialize, Serialize};

use super::spelling::has_known_extension;
use crate::text::{pattern, words};

const MOST_TERMS: usize = 8;
const MOST_FENCE_LINES: usize = 12;
/// In bytes. Anything shorter is found in any code by chance.
const SHORTEST_WORD: usize = 4;
const SHORTEST_FENCE_LINE: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clues {
    /// Identifiers and quoted strings of the sentence, in backticks or not.
    pub terms: Vec<String>,
    /// Its plain words, in lower case and without their endings.
    pub stems: Vec<String>,
    /// The first lines of a fence that follows, without white space.
    pub fence: Vec<String>,
}

impl Clues {
    /// `sentence` is the text on each side of the citation, and `below` all that comes after it.
    pub fn gather(sentence: [&str; 2], below: &str) -> Self {
        let mut clues = Self {
            fence: fence_lines(below),
            ..Self::default()
        };
        for text in sentence {
            clues.add_strings(text);
            for token in pattern!(r"[A-Za-z0-9_./-]+").find_iter(text) {
                // The words of a path say nothing of the lines.
                if !has_known_extension(token.as_str().trim_end_matches('.')) {
                    clues.add_words(token.as_str(), &text[token.end()..]);
                }
            }
        }
        clues.terms.truncate(MOST_TERMS);
        clues
    }

    fn add_strings(&mut self, text: &str) {
        for found in pattern!(r#"["“]([^"“”`]*)["”]"#).captures_iter(text) {
            add(&mut self.terms, words::collapse(&found[1]));
        }
        // A long quotation may be wrapped or shortened further on, so its opening counts too.
        let opening = pattern!(r#"(?:^|[\s(])["“]((?:[\w'-]+,? ){3}[\w'-]+),? "#);
        for found in opening.captures_iter(text) {
            add(&mut self.terms, found[1].to_owned());
        }
    }

    fn add_words(&mut self, token: &str, after: &str) {
        for word in words::split(token) {
            if word.len() < SHORTEST_WORD {
                continue;
            }
            let is_called = after.starts_with('(') && token.ends_with(word);
            if is_called || looks_like_code(word) {
                add(&mut self.terms, word.to_owned());
                continue;
            }
            let word = word.to_ascii_lowercase();
            if word.starts_with(char::is_alphabetic) && !is_common(&word) {
                add(&mut self.stems, stem(&word).to_owned());
            }
        }
    }
}

fn add(list: &mut Vec<String>, text: String) {
    if text.len() >= SHORTEST_WORD && !list.contains(&text) {
        list.push(text);
    }
}

/// `send_request` and `sendRequest` do, and `send` does not.
pub fn looks_like_code(word: &str) -> bool {
    word.trim_matches('_').contains('_') || pattern!("[a-z][A-Z]").is_match(word)
}

/// Whether a word is in so many sentences about code that it says nothing of any lines.
fn is_common(word: &str) -> bool {
    pattern!(
        r"(?x)^(this|that|with|from|when|then|into|self|lines?|source|file|also|only|does|have
        |t?here|where|which|while|each|before|after|current|currently|existing|code|should|must
        |will|were|been|they|their|them|than|what|same|already)$"
    )
    .is_match(word)
}

fn stem(word: &str) -> &str {
    for ending in ["ing", "ion", "ies", "ed", "es", "s", "e"] {
        if let Some(stem) = word.strip_suffix(ending)
            && stem.len() >= SHORTEST_WORD
        {
            return stem;
        }
    }
    word
}

/// The fence must open on the next line that is not blank.
fn fence_lines(below: &str) -> Vec<String> {
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let mut lines = below
        .lines()
        .skip(1)
        .map(str::trim)
        .filter(|line| !line.is_empty());
    if !lines.next().is_some_and(is_fence) {
        return Vec::new();
    }
    lines
        .take(MOST_FENCE_LINES)
        .take_while(|line| !is_fence(line))
        .map(|line| line.split_ascii_whitespace().collect::<String>())
        .filter(|line| line.len() >= SHORTEST_FENCE_LINE)
        .collect()
}
