//! A runner's arguments as options and the rest.

use crate::text::words::is_one_of;

#[derive(Default)]
pub struct Arguments<'a> {
    options: Vec<(&'a str, &'a str)>,
    pub positional: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `with_value` lists the options that take the next word.
    pub fn read(words: impl IntoIterator<Item = &'a String>, with_value: &str) -> Self {
        let (mut arguments, mut words) = (
            Self::default(),
            words.into_iter().map(String::as_str).peekable(),
        );
        while let Some(word) = words.next() {
            let short = word
                .get(..2)
                .filter(|short| word.len() > 2 && is_one_of(short, with_value));
            match word.split_once('=').filter(|(option, _)| {
                short.is_none() || option.len() == 2 || is_one_of(option, with_value)
            }) {
                _ if !word.starts_with('-') => arguments.positional.push(word),
                Some(pair) => arguments.options.push(pair),
                None if is_one_of(word, with_value) => arguments
                    .options
                    .push((word, words.next().unwrap_or_default())),
                None if short.is_some() => arguments.options.push(word.split_at(2)),
                // A bare number after an option that is not listed is its value, and no filter.
                None => arguments.options.push((
                    word,
                    words
                        .next_if(|next| next.parse::<u32>().is_ok() && word != "--exact")
                        .unwrap_or_default(),
                )),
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
        self.last(names).is_some()
    }
}

pub fn is_option(word: &str, names: &str) -> bool {
    is_one_of(word.split('=').next().unwrap_or(word), names)
}

/// Whether `text` fits a pattern in which `*` stands for anything and `?` for one character.
pub fn fits_wildcard(pattern: &str, text: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return pattern == text;
    }
    let pieces: Vec<&str> = pattern.split('*').collect();
    let fits_at = |piece: &str, rest: &str| {
        let mut chars = rest.chars();
        piece
            .chars()
            .all(|wanted| chars.next().is_some_and(|c| wanted == '?' || wanted == c))
            .then_some(chars.as_str().len())
    };
    let mut rest = text;
    for (index, piece) in pieces.iter().enumerate() {
        let starts = rest
            .char_indices()
            .map(|(at, _)| at)
            .chain([rest.len()])
            .take(if index == 0 { 1 } else { usize::MAX });
        let Some(left) = starts
            .filter_map(|at| fits_at(piece, &rest[at..]))
            .find(|&left| index + 1 < pieces.len() || left == 0)
        else {
            return false;
        };
        rest = &rest[rest.len() - left..];
    }
    true
}

/// The parts of a regular expression between the `separator`s that are outside all brackets.
pub fn split_outside_brackets(pattern: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut is_escaped) = (0i32, false);
    let splits = |c: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        match c {
            _ if was_escaped => {}
            '\\' => is_escaped = true,
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => {}
        }
        c == separator && depth == 0 && !was_escaped
    };
    pattern.split(splits).collect()
}

/// The alternatives of `a|b` or `^(a|b)$`, each as a pattern of its own.
pub fn alternatives(pattern: &str) -> Vec<String> {
    match crate::text::pattern!(r"^([^()|]*)\(([^()?][^()]*)\)(\$?)$").captures(pattern) {
        Some(grouped) => split_outside_brackets(&grouped[2], '|')
            .into_iter()
            .map(|option| format!("{}{option}{}", &grouped[1], &grouped[3]))
            .collect(),
        None => split_outside_brackets(pattern, '|')
            .into_iter()
            .map(str::to_owned)
            .collect(),
    }
}
