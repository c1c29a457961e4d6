//! Criterion IDs: how one is spelled, and the lists and ranges that stand for several.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::dialect::{self, DialectId, Notation};
use super::marks;
use crate::config::{Config, Labels};
use crate::limits::ID_RANGE;
use crate::text::pattern;
use crate::text::words::{is_one_of, is_word_char};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    pub id: String,
    pub span: Range<usize>,
    /// Whether it is no mistake if the ID does not exist, as with one in the middle of a range.
    pub is_implied: bool,
}

impl Mention {
    pub fn new(id: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            id: id.into(),
            span,
            is_implied: false,
        }
    }

    pub fn implied(id: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            is_implied: true,
            ..Self::new(id, span)
        }
    }
}

/// A range of more than [`ID_RANGE`] IDs, which is not expanded.
#[derive(Debug, PartialEq, Eq)]
pub struct HugeRange(pub Range<usize>);

#[derive(Debug, Default)]
pub struct Mentions {
    pub found: Vec<Mention>,
    pub huge: Vec<HugeRange>,
}

/// The ways in which this repository writes IDs and labels.
#[derive(Clone, Debug, Default)]
pub struct Grammar {
    pub prefixes: Vec<String>,
    pub labels: Labels,
    /// The dialects whose own notations are in use.
    dialects: Vec<DialectId>,
}

impl Grammar {
    pub fn new<T: AsRef<str>>(prefixes: impl IntoIterator<Item = T>) -> Self {
        let prefixes = prefixes.into_iter();
        Self {
            prefixes: prefixes.map(|prefix| prefix.as_ref().to_owned()).collect(),
            ..Self::default()
        }
    }

    /// The grammar by which a repository's documents are read.
    pub fn configured(config: &Config) -> Self {
        Self {
            labels: config.settings.labels.clone(),
            ..Self::new(config.id_prefixes())
        }
    }

    /// The settings that change how a document is read, for the key of whatever is cached of one.
    pub fn cache_key(&self) -> (&[String], &Labels) {
        (&self.prefixes, &self.labels)
    }

    /// The grammar that covers a set of declared IDs.
    pub fn covering<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut grammar = Self::default();
        for id in ids {
            let covers =
                |it: &DialectId| it.get().notation.as_ref().is_some_and(|it| (it.covers)(id));
            if let Some(dialect) = DialectId::all().find(covers) {
                if !grammar.dialects.contains(&dialect) {
                    grammar.dialects.push(dialect);
                }
                // A notation may also only add spellings to an ordinary ID.
                if id_length(id) != Some(id.len()) {
                    continue;
                }
            }
            if let Some((prefix, _)) = id.split_once('-')
                && !grammar.has_prefix(prefix)
            {
                grammar.prefixes.push(prefix.to_owned());
            }
        }
        grammar
    }

    /// Text to search for besides the prefixes: a mention with no prefix contains one of these.
    pub fn markers(&self) -> Vec<&'static str> {
        self.notations().map(|notation| notation.marker).collect()
    }

    /// Whether a mention is a number such as `AC1`, which each phase of a dialect in use gives anew.
    pub fn is_short(&self, id: &str) -> bool {
        let mut readers = self.dialects.iter().filter_map(|it| it.get().full_id);
        readers.any(|full_id| full_id("", id).is_some())
    }

    fn notations(&self) -> impl Iterator<Item = &'static Notation> {
        self.dialects
            .iter()
            .filter_map(|it| it.get().notation.as_ref())
    }

    fn has_prefix(&self, prefix: &str) -> bool {
        self.prefixes.iter().any(|known| known == prefix)
    }

    /// The ID that leads `source[span]`, plain, bold or in backticks.
    pub fn leading(&self, source: &str, span: Range<usize>) -> Option<Mention> {
        leading_any(source, span).filter(|it| self.has_prefix(prefix_of(&it.id)))
    }

    /// Every ID that `source[span]` mentions.
    pub fn mentions(&self, source: &str, span: Range<usize>) -> Mentions {
        let text = &source[span.clone()];
        let mut mentions = Mentions::default();
        for prefix in &self.prefixes {
            let mut read_up_to = 0;
            for at in memchr::memmem::find_iter(text.as_bytes(), prefix) {
                if at >= read_up_to
                    && text[at + prefix.len()..].starts_with('-')
                    && may_precede_an_id(&text[..at])
                {
                    read_up_to = read_list(text, at, &mut mentions).unwrap_or(at);
                }
            }
        }
        for notation in self.notations() {
            mentions.found.extend((notation.find_mentions)(text));
        }
        mentions.found.sort_by_key(|mention| mention.span.start);
        let found = mentions.found.iter_mut().map(|it| &mut it.span);
        for inner in found.chain(mentions.huge.iter_mut().map(|it| &mut it.0)) {
            *inner = span.start + inner.start..span.start + inner.end;
        }
        mentions
    }
}

/// None of `MAC-1`, `IF-AC-1` and `RULE-19-AC-1` mentions `AC-1`.
fn may_precede_an_id(before: &str) -> bool {
    let Some(parts) = before.strip_suffix('-') else {
        return !before.ends_with(is_word_char);
    };
    let letters = parts.trim_end_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
    !letters.ends_with(char::is_uppercase)
}

/// Whether a mention gives only the end of an ID, and so may mean any ID that ends that way.
pub fn is_partial(id: &str) -> bool {
    dialect::all()
        .filter_map(|dialect| dialect.notation.as_ref()?.partial_start)
        .any(|start| id.starts_with(start))
}

/// The ID of any prefix that leads `source[span]`, in any letter case.
pub fn leading_any(source: &str, span: Range<usize>) -> Option<Mention> {
    let words = marks::after_ornaments(&source[span.clone()]);
    let words = words.trim_start_matches(['*', '`', '_', '~', '[', ' ']);
    let start = span.end - words.len();
    let first_word = words
        .split(|c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c))
        .next()?;
    let id = match id_length(first_word) {
        Some(length) => first_word[..length].to_owned(),
        None => in_standard_case(first_word)?,
    };
    Some(Mention::new(&id, start..start + id.len()))
}

/// The ID of any prefix that leads `source[span]`, if it is in capitals and is not the name of a
/// standard or product, such as `UTF-8`.
pub fn leading_name(source: &str, span: Range<usize>) -> Option<Mention> {
    let standards = "UTF UCS SHA MD AES RSA DES ISO IEC IEEE RFC PEP CVE CWE GHSA HTTP TLS SSL GPT \
                     CRC FIPS PKCS WCAG ECMA ES COVID BASE X ML HMAC PBKDF2 ADR";
    let mention = leading_any(source, span)?;
    if source[mention.span.clone()] != mention.id || is_one_of(prefix_of(&mention.id), standards) {
        return None;
    }
    Some(mention)
}

/// `AC` in `AC-SYNC-4`.
pub fn prefix_of(id: &str) -> &str {
    id.split('-').next().unwrap_or(id)
}

/// Whether a prefix is so often that of criteria that one ID with it is enough to go by.
pub fn is_usual_prefix(prefix: &str) -> bool {
    is_one_of(prefix, "AC SC FR NFR REQ")
}

/// `AC-SYNC-4a` for a word that begins `ac-Sync-4A`. Words after its last number are prose.
fn in_standard_case(word: &str) -> Option<String> {
    let digit = word.rfind(|c: char| c.is_ascii_digit())?;
    let upper = word[..digit + first_part(&word[digit..]).len()].to_ascii_uppercase();
    let id = &upper[..id_length(&upper)?];
    let stem = id.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    Some(format!("{stem}{}", id[stem.len()..].to_ascii_lowercase()))
}

/// `4`, `4a` or `1.2`.
fn is_number(part: &str) -> bool {
    part.strip_suffix(|c: char| c.is_ascii_alphabetic())
        .unwrap_or(part)
        .split('.')
        .all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// `A1`, after a prefix whose dialect allows that.
fn is_lettered_number(prefix: &str, part: &str) -> bool {
    part.get(1..).is_some_and(is_number)
        && dialect::all().any(|dialect| dialect.lettered_prefixes.contains(&prefix))
}

/// The part of an ID that `text` begins with, such as `SYNC`, `MY_AREA` or `1.2`.
fn first_part(text: &str) -> &str {
    let bytes = text.as_bytes();
    for (at, byte) in bytes.iter().enumerate() {
        let belongs = match byte {
            b'.' => at > 0 && bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
            b'_' => at > 0 && bytes.get(at + 1).is_some_and(u8::is_ascii_uppercase),
            _ => byte.is_ascii_alphanumeric(),
        };
        if !belongs {
            return &text[..at];
        }
    }
    text
}

/// The length of the longest ID at the start of `text`. It ends with a number, or with a word in
/// capitals once it has had a digit, as `AC-M7-DEMO` does.
fn id_length(text: &str) -> Option<usize> {
    let prefix = first_part(text);
    if !prefix.starts_with(|c: char| c.is_ascii_uppercase()) || prefix.contains(char::is_lowercase)
    {
        return None;
    }
    let mut longest = None;
    let mut end = prefix.len();
    let mut had_digit = false;
    while let Some(part) = text[end..].strip_prefix('-').map(first_part) {
        let is_numbered = is_number(part) || is_lettered_number(prefix, part);
        let is_word = !part.is_empty() && !part.contains(char::is_lowercase);
        // `AC-1-AC-3` is a range.
        if !(is_numbered || is_word) || (had_digit && part == prefix) {
            break;
        }
        end += 1 + part.len();
        // `AC-P1-N` stands for any number.
        if is_numbered || (had_digit && !part.trim_matches(['N', 'X']).is_empty()) {
            longest = Some(end);
        }
        had_digit |= part.contains(|c: char| c.is_ascii_digit());
    }
    longest
}

fn is_zero_padded(number: &str) -> bool {
    number.starts_with('0') && number.len() > 1
}

/// `7.1` for `007.01`.
pub fn without_padding(id: &str) -> String {
    pattern!(r"\b0+([0-9])").replace_all(id, "$1").into_owned()
}

/// The phase that an ID names: `SYNC` in `AC-SYNC-4`.
pub fn alias_of(id: &str) -> Option<&str> {
    let (_prefix, rest) = id.split_once('-')?;
    let (alias, _number) = rest.rsplit_once('-')?;
    Some(alias)
}

/// Reads an ID and whatever list or range goes on from it, and gives where that ends.
fn read_list(text: &str, start: usize, mentions: &mut Mentions) -> Option<usize> {
    let mut end = start + id_length(&text[start..])?;
    let (stem, mut previous) = text[start..end].rsplit_once('-')?;
    if is_zero_padded(previous) && stem.rsplit('-').next().is_some_and(is_zero_padded) {
        // `FR-001-003` is one ID, or else begins a range. Only the declared IDs can tell.
        for span in [start..start + stem.len(), start..end] {
            mentions
                .found
                .push(Mention::implied(&text[span.clone()], span));
        }
        return Some(end);
    }
    mentions
        .found
        .push(Mention::new(&text[start..end], start..end));
    while let Some(next) = next_number(text, end, stem) {
        end = next.end;
        if next.ends_range {
            let between = numbers_between(previous, next.number);
            if between.end.saturating_sub(between.start) >= u64::from(ID_RANGE) {
                mentions.huge.push(HugeRange(start..end));
                break;
            }
            for number in between {
                let id = format!("{stem}-{number:0width$}", width = previous.len());
                mentions.found.push(Mention::implied(id, start..end));
            }
        }
        // `FR-001/2` means `FR-002`.
        let width = if previous.starts_with('0') {
            previous.trim_end_matches(char::is_alphabetic).len()
        } else {
            0
        };
        let id = format!("{stem}-{:0>width$}", next.number);
        mentions.found.push(Mention::new(id, start..end));
        previous = next.number;
    }
    Some(end)
}

/// A further number after an ID: the `4` of `AC-1..4`, `AC-1/4` or `AC-1 and -4`.
struct NextNumber<'a> {
    number: &'a str,
    end: usize,
    ends_range: bool,
}

fn next_number<'a>(text: &'a str, at: usize, stem: &str) -> Option<NextNumber<'a>> {
    let separator = pattern!(concat!(
        r"^[`*]*(?:(?<range> ?(?:\.\.\.?|…) ?|[-–\x{FFFD}]| through | to )",
        r"| ?/ ?|(?<list>, ?| and |, and | & ))[`*]*",
    ))
    .captures(&text[at..])?;
    let ends_range = separator.name("range").is_some();
    let mut rest = &text[at + separator[0].len()..];
    if ends_range {
        rest = rest.strip_prefix(stem).unwrap_or(rest);
    }
    let has_hyphen = rest.starts_with('-');
    let rest = rest.strip_prefix('-').unwrap_or(rest);
    let number = first_part(rest);
    if !is_number(number) {
        return None;
    }
    // In "AC-1, 3 times" the sentence has moved on. After a separator that prose also uses, the
    // number must look like part of an ID: `-3` or `003`.
    let is_prose = separator.name("list").is_some()
        || separator[0].contains(char::is_alphabetic)
        || separator[0].starts_with("... ");
    if is_prose && !has_hyphen && !is_zero_padded(number) {
        return None;
    }
    Some(NextNumber {
        number,
        end: text.len() - rest.len() + number.len(),
        ends_range,
    })
}

/// The numbers strictly between the two ends of a range. There are none after one like `1.2`.
fn numbers_between(first: &str, last: &str) -> Range<u64> {
    if first.contains('.') {
        return 0..0;
    }
    let value = |number: &str| {
        let digits = number.trim_end_matches(char::is_alphabetic);
        digits.parse().unwrap_or(u64::MAX)
    };
    value(first).saturating_add(1)..value(last)
}
