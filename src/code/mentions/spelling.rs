//! The declared IDs that a test's name spells, as `test_ec_sync_1_retries` and `TestEcSync1` do.

use regex::Match;
use rustc_hash::FxHashMap;

use crate::text::pattern;

/// The most runs of letters or digits that one ID is spelled with.
const LONGEST_ID: usize = 8;

/// The declared IDs, by their letters and digits alone in lower case.
#[derive(Default)]
pub struct Spellings(FxHashMap<String, Vec<String>>);

impl Spellings {
    /// Gives `false` if the ID was already there.
    pub fn insert(&mut self, id: &str) -> bool {
        let letters: String = id.chars().filter(char::is_ascii_alphanumeric).collect();
        let alike = self.0.entry(letters.to_ascii_lowercase()).or_default();
        if alike.iter().any(|known| known == id) {
            return false;
        }
        alike.push(id.to_owned());
        true
    }

    pub fn ids_in(&self, name: &str, prefixes: &[String]) -> Vec<String> {
        let name = name.trim_start_matches("Test").trim_start_matches("test");
        let tokens: Vec<Match> = pattern!("[A-Z]+[a-z]*|[a-z]+|[0-9]+")
            .find_iter(name)
            .collect();
        let mut ids = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let upper = token.as_str().to_ascii_uppercase();
            // The digit of a prefix such as `T3` is a token of its own.
            let mut letters = prefixes
                .iter()
                .filter_map(|it| it.split(char::is_numeric).next());
            if letters.any(|letters| upper.starts_with(letters))
                && let Some(id) = self.longest_id_leading(&tokens[index..])
            {
                ids.push(id.clone());
            }
        }
        ids
    }

    fn longest_id_leading(&self, tokens: &[Match]) -> Option<&String> {
        for count in (1..=tokens.len().min(LONGEST_ID)).rev() {
            // `ac_a_1b` does not spell AC-A-1.
            let word_goes_on = tokens.get(count).is_some_and(|next| {
                next.start() == tokens[count - 1].end()
                    && next.as_str().starts_with(char::is_lowercase)
            });
            if !word_goes_on && let Some(id) = self.id_spelled_by(&tokens[..count]) {
                return Some(id);
            }
        }
        None
    }

    fn id_spelled_by(&self, tokens: &[Match]) -> Option<&String> {
        let parts: Vec<&str> = tokens.iter().map(Match::as_str).collect();
        let alike = self.0.get(&parts.concat().to_ascii_lowercase())?;
        // The digits must be grouped alike: `p1_11` is not `p11_1`.
        let separated = parts.join("-");
        alike
            .iter()
            .find(|id| numbers_in(id).eq(numbers_in(&separated)))
    }
}

/// Each word of a name that has one number after it, as `AC#1` for `test_ac1_renews`.
pub fn bare_numbers_in(name: &str) -> Vec<String> {
    let name = name.trim_start_matches("Test").trim_start_matches("test");
    let mut ids = Vec::new();
    for found in pattern!("([A-Za-z]+)_?([0-9]+)(_[0-9]|[a-z])?").captures_iter(name) {
        if found.get(3).is_none() {
            ids.push(format!("{}#{}", found[1].to_ascii_uppercase(), &found[2]));
        }
    }
    ids
}

fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
}
