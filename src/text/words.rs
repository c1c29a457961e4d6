//! Small things done to words: comparing, shortening, counting and ordering them.

use std::cmp::Ordering;

use rust_stemmers::{Algorithm, Stemmer};

/// A word as a shell must be given it.
pub fn for_shell(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_./:#-".contains(c);
    if word.chars().all(is_plain) && !word.starts_with('#') {
        return word.to_owned();
    }
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}

#[inline]
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c))
        .filter(|word| !word.is_empty())
}

/// Whether `word` stands in `text` on its own, and not as part of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    // Most texts lack it, and this search needs no setting up.
    text.contains(word) && offsets(text, word).next().is_some()
}

/// Each offset at which `word` stands on its own.
pub fn offsets(text: &str, word: &str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), word).filter(|&at| {
        text.is_char_boundary(at)
            && !text[..at].ends_with(is_word_char)
            && !text[at + word.len()..].starts_with(is_word_char)
    })
}

/// Whether `text` has one of the comma-separated words or phrases of `list`, in any letter case.
pub fn has_any(text: &str, list: &str) -> bool {
    let text = text.to_lowercase();
    list.split(", ").any(|word| has_word(&text, word))
}

/// The text without the marks, emoji and spaces before its first word.
pub fn from_first_word(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// The text without the marks, emoji and spaces around its words.
pub fn only_words(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Whether `text` is one of the comma-separated words or phrases of `list`, in any letter case.
pub fn is_any(text: &str, list: &str) -> bool {
    list.split(", ").any(|name| name.eq_ignore_ascii_case(text))
}

/// Whether `word` is one of the space-separated words of `list`.
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// A word in lower case without its ending, so that "retries" and "retry" are one.
pub fn stem(word: &str) -> String {
    let stemmer = Stemmer::create(Algorithm::English);
    stemmer.stem(&word.to_lowercase()).into_owned()
}

/// As much of its [`stem`] as a word spells, which can be sought in text. "Retry" lacks the last
/// letter of `retri`.
pub fn written_stem(word: &str) -> String {
    let (stem, word) = (stem(word), word.to_lowercase());
    let shared = stem.chars().zip(word.chars()).take_while(|(a, b)| a == b);
    shared.map(|(letter, _)| letter).collect()
}

/// The text on one line, with single spaces.
pub fn collapse(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line += word;
    }
    line
}

/// The text on one line, cut to `most` characters.
pub fn shorten(text: &str, most: usize) -> String {
    let line = collapse(text);
    if line.chars().count() <= most {
        return line;
    }
    let kept: String = line.chars().take(most.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// How much two bags of items share, from 0 to 1: the Dice coefficient.
pub fn overlap<T: Ord>(
    left: impl IntoIterator<Item = T>,
    right: impl IntoIterator<Item = T>,
) -> f32 {
    let mut left: Vec<T> = left.into_iter().collect();
    let mut right: Vec<T> = right.into_iter().collect();
    left.sort_unstable();
    right.sort_unstable();
    sorted_overlap(&left, &right)
}

/// The [`overlap`] of two bags that are sorted already.
pub fn sorted_overlap<T: Ord>(left: &[T], right: &[T]) -> f32 {
    if left.is_empty() && right.is_empty() {
        return 1.0;
    }
    let mut left_index = 0;
    let mut right_index = 0;
    let mut shared = 0;
    while left_index < left.len() && right_index < right.len() {
        match left[left_index].cmp(&right[right_index]) {
            Ordering::Less => left_index += 1,
            Ordering::Greater => right_index += 1,
            Ordering::Equal => {
                shared += 1;
                left_index += 1;
                right_index += 1;
            }
        }
    }
    dice(shared, left.len(), right.len())
}

pub(super) fn dice(shared: usize, left_size: usize, right_size: usize) -> f32 {
    2.0 * shared as f32 / (left_size + right_size) as f32
}

/// The candidate that `word` is most likely a misspelling of, if any is close enough.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_SIMILARITY: f64 = 0.45;
    let word = word.to_lowercase();
    let mut best = None;
    let mut best_similarity = LEAST_SIMILARITY;
    for candidate in candidates {
        let lower = candidate.to_lowercase();
        // The comparison is slow, and the lengths alone rule out most candidates.
        let (one, other) = (word.chars().count(), lower.chars().count());
        if (one.min(other) as f64) < best_similarity * one.max(other) as f64 {
            continue;
        }
        let similarity = strsim::normalized_damerau_levenshtein(&word, &lower);
        if similarity > best_similarity {
            best = Some(candidate);
            best_similarity = similarity;
        }
    }
    best
}

/// `1 error`, `2 errors`, `1,204 criteria`.
pub fn count(number: usize, singular: &str) -> String {
    if number == 1 {
        return format!("1 {singular}");
    }
    let digits = with_commas(number);
    match singular.strip_suffix("criterion") {
        Some(adjective) => format!("{digits} {adjective}criteria"),
        None if singular == "story" => format!("{digits} stories"),
        None => format!("{digits} {singular}s"),
    }
}

pub fn with_commas(number: usize) -> String {
    if number < 1000 {
        return number.to_string();
    }
    format!("{},{:03}", with_commas(number / 1000), number % 1000)
}

/// The first few items joined by commas, and how many more there are.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// An order in which `v2` comes before `v10`.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    // Paths share long beginnings, of which only a number that is cut short matters.
    let shared = left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b);
    let shared = &left.as_bytes()[..shared.count()];
    let last_other = shared.iter().rposition(|byte| !byte.is_ascii_digit());
    let start = last_other.map_or(0, |at| at + 1);
    let [left, right] = [left, right].map(|text| &text.as_bytes()[start..]);
    let by_pieces = sort_pieces(left).cmp(sort_pieces(right));
    by_pieces.then_with(|| left.cmp(right))
}

/// A key for each whole number and each other byte. A number sorts where a digit would, then by
/// how many digits it has after its leading zeros, and then by those.
fn sort_pieces(text: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
    let is_one_number = |a: &u8, b: &u8| a.is_ascii_digit() && b.is_ascii_digit();
    text.chunk_by(is_one_number).map(|piece| {
        if !piece[0].is_ascii_digit() {
            return (piece[0], 0, piece);
        }
        let zeros = piece.iter().take_while(|&&byte| byte == b'0').count();
        (b'0', piece.len() - zeros, &piece[zeros..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_have_commas_and_plurals() {
        assert_eq!(count(1, "error"), "1 error");
        assert_eq!(count(999, "error"), "999 errors");
        assert_eq!(
            count(1_002_030, "open criterion"),
            "1,002,030 open criteria"
        );
    }

    #[test]
    fn numbers_sort_by_value() {
        let mut names = ["va", "v10", "v2.1", "v2", "v02", "v-1"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["v-1", "v02", "v2", "v2.1", "v10", "va"]);
    }

    #[test]
    fn a_shared_beginning_does_not_split_a_number() {
        assert_eq!(natural_order("é/v19.md", "é/v100.md"), Ordering::Less);
        assert_eq!(natural_order("v102", "v12"), Ordering::Greater);
    }
}
