//! Sorts a runner's arguments into options and positional arguments, and reads the patterns in
//! them. A list of option names is one string, with spaces between the names.

use globset::{GlobBuilder, GlobMatcher};

use crate::text::pattern;
use crate::text::words::is_one_of;

#[derive(Default)]
pub struct Arguments<'a> {
    /// Each option's name and value. The value of a flag is empty.
    options: Vec<(&'a str, &'a str)>,
    pub positional: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `with_value` lists the options that take the next word.
    pub fn read(words: impl IntoIterator<Item = &'a String>, with_value: &str) -> Self {
        let mut arguments = Self::default();
        let mut words = words.into_iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                arguments.positional.push(word);
            } else if is_one_of(word, with_value) {
                arguments
                    .options
                    .push((word, words.next().unwrap_or_default()));
            } else if let Some(option) = split_attached_value(word, with_value) {
                arguments.options.push(option);
            } else {
                // A number after an option that we do not know is its value, and not a filter.
                let number = words.next_if(|next| next.parse::<u32>().is_ok() && word != "--exact");
                arguments.options.push((word, number.unwrap_or_default()));
            }
        }
        arguments
    }

    /// The values of the options listed in `names`, in order.
    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.options
            .iter()
            .filter(|(name, _)| is_one_of(name, names))
            .map(|(_, value)| *value)
            .collect()
    }

    pub fn last(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| is_one_of(name, names))
    }
}

/// Splits `--name=value` or `-kvalue`. In `-ka=b` the value is `a=b`.
fn split_attached_value<'a>(word: &'a str, with_value: &str) -> Option<(&'a str, &'a str)> {
    if let Some((name, value)) = word.split_once('=')
        && is_one_of(name, with_value)
    {
        return Some((name, value));
    }
    if let Some((short, value)) = word.split_at_checked(2)
        && is_one_of(short, with_value)
    {
        return Some((short, value));
    }
    word.split_once('=')
}

/// Whether `word` is one of the options in `names`, with or without `=value`.
pub fn is_option(word: &str, names: &str) -> bool {
    is_one_of(word.split('=').next().unwrap_or(word), names)
}

/// A pattern in which `*` stands for anything, `/` included, and `?` for one ASCII character.
pub enum Wildcard {
    /// Most patterns are plain names, which are not worth compiling.
    Literal(String),
    Glob(GlobMatcher),
}

impl Wildcard {
    pub fn new(text: &str) -> Self {
        if !text.contains(['*', '?']) {
            return Self::Literal(text.to_owned());
        }
        // Brackets and braces stand for themselves, as in `app/[id]/*.ts`, and `**` is just `*`.
        let escaped = pattern!(r"[\[\]{}]").replace_all(text, "[$0]");
        let glob = pattern!(r"\*+").replace_all(&escaped, "*");
        match GlobBuilder::new(&glob).backslash_escape(false).build() {
            Ok(glob) => Self::Glob(glob.compile_matcher()),
            Err(_) => Self::Literal(text.to_owned()),
        }
    }

    pub fn each(texts: &[impl AsRef<str>]) -> Vec<Self> {
        texts.iter().map(|text| Self::new(text.as_ref())).collect()
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Literal(literal) => literal == text,
            Self::Glob(glob) => glob.is_match(text),
        }
    }

    pub fn any_matches(wildcards: &[Self], text: &str) -> bool {
        wildcards.iter().any(|wildcard| wildcard.matches(text))
    }
}

/// Splits a regular expression at each `separator` that is outside all brackets.
pub fn split_outside_brackets(pattern: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut chars = pattern.char_indices();
    while let Some((at, character)) = chars.next() {
        match character {
            '\\' => {
                chars.next();
            }
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if character == separator && depth == 0 => {
                parts.push(&pattern[start..at]);
                start = at + separator.len_utf8();
            }
            _ => {}
        }
    }
    parts.push(&pattern[start..]);
    parts
}

/// The alternatives of `a|b` or `^(a|b)$`, each as a regular expression of its own.
pub fn alternatives(pattern: &str) -> Vec<String> {
    let one_group = pattern!(r"^([^()|]*)\(([^()?][^()]*)\)(\$?)$");
    let [prefix, choices, suffix] = match one_group.captures(pattern) {
        Some(found) => found.extract().1,
        None => ["", pattern, ""],
    };
    split_outside_brackets(choices, '|')
        .iter()
        .map(|choice| format!("{prefix}{choice}{suffix}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::Wildcard;

    #[test]
    fn only_stars_and_question_marks_are_special_in_a_wildcard() {
        let examples = [
            ("test_*.py", "test_a.py", true),
            ("test_*.py", "a_test.py", false),
            ("*.py", "tests/同期.py", true),
            ("a?c", "abc", true),
            ("a?c", "ac", false),
            ("a/**/b", "a/b", false),
            ("app/[id]/*.ts", "app/[id]/a.ts", true),
            ("app/[id]/*.ts", "app/i/a.ts", false),
            ("{a,b}*", "{a,b}c", true),
            ("{a,b}*", "ac", false),
        ];
        for (pattern, text, expected) in examples {
            assert_eq!(
                Wildcard::new(pattern).matches(text),
                expected,
                "{pattern} on {text}"
            );
        }
    }
}
