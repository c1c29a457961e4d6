//! Small things done to words: comparing, shortening, counting and ordering them.

use std::cmp::Ordering;

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c))
        .filter(|word| !word.is_empty())
}

/// Whether `word` stands in `text` on its own, and not as part of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_word_char) && !text[at + word.len()..].starts_with(is_word_char)
    })
}

/// Whether `word` is one of the space-separated words of `list`.
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The text on one line, with single spaces.
pub fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text on one line, cut to `most` characters.
pub fn shorten(text: &str, most: usize) -> String {
    let line = collapse(text);
    match line.char_indices().nth(most.saturating_sub(1)) {
        Some((cut, _)) if line.chars().count() > most => format!("{}…", line[..cut].trim_end()),
        _ => line,
    }
}

/// How much two bags of items share, from 0 to 1.
pub fn overlap<T: Ord>(
    left: impl IntoIterator<Item = T>,
    right: impl IntoIterator<Item = T>,
) -> f32 {
    let (mut left, mut right): (Vec<T>, Vec<T>) =
        (left.into_iter().collect(), right.into_iter().collect());
    if left.is_empty() && right.is_empty() {
        return 1.0;
    }
    left.sort_unstable();
    right.sort_unstable();
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while i < left.len() && j < right.len() {
        match left[i].cmp(&right[j]) {
            Ordering::Less => i += 1,
            Ordering::Greater => j += 1,
            Ordering::Equal => (i, j, shared) = (i + 1, j + 1, shared + 1),
        }
    }
    2.0 * shared as f32 / (left.len() + right.len()) as f32
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let mut best = (0.45, None);
    for candidate in candidates {
        let score = strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase());
        if score > best.0 {
            best = (score, Some(candidate));
        }
    }
    best.1
}

/// `1 error`, `2 errors`, `1,204 criteria`.
pub fn count(number: usize, singular: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    match singular.strip_suffix("criterion") {
        _ if number == 1 => format!("1 {singular}"),
        Some(adjective) => format!("{digits} {adjective}criteria"),
        None => format!("{digits} {singular}s"),
    }
}

/// The first few items joined by commas, and how many more there are.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<T> = items.by_ref().take(most).collect();
    let shown = shown
        .iter()
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// An order in which `v2` comes before `v10`.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
            .map(|run| {
                let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
                if run[0].is_ascii_digit() {
                    (b'0', run.len() - zeros, &run[zeros..])
                } else {
                    (run[0], 0, run)
                }
            })
    }
    runs(left).cmp(runs(right)).then_with(|| left.cmp(right))
}
