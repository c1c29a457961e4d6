//! Criterion IDs: how one is spelled, and the lists and ranges that stand for several.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::limits::ID_RANGE;
use crate::text::pattern;
use crate::text::words::is_word_char;

pub const SPEC_KIT_PREFIXES: [&str; 3] = ["FR", "SC", "NFR"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    pub id: String,
    pub span: Range<usize>,
    /// Whether it only may exist, as one inside a range: IDs have gaps.
    pub is_implied: bool,
}

/// A range of more than [`ID_RANGE`] IDs, which is not expanded.
#[derive(Debug, PartialEq, Eq)]
pub struct HugeRange(pub Range<usize>);

#[derive(Debug, Default)]
pub struct Mentions {
    pub found: Vec<Mention>,
    pub huge: Vec<HugeRange>,
}

/// The ways in which this repository writes IDs.
#[derive(Clone, Debug, Default)]
pub struct Grammar {
    pub prefixes: Vec<String>,
    /// `ADR-0001 §5 c4`
    pub has_sections: bool,
    /// `Requirements 2.3`
    pub has_numbers: bool,
}

impl Grammar {
    pub fn new<T: AsRef<str>>(prefixes: impl IntoIterator<Item = T>) -> Self {
        Self {
            prefixes: prefixes
                .into_iter()
                .map(|prefix| prefix.as_ref().to_owned())
                .collect(),
            ..Self::default()
        }
    }

    /// The grammar that covers a set of declared IDs.
    pub fn covering<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut grammar = Self::default();
        for id in ids {
            match id.split_once('-') {
                _ if id.contains('§') => grammar.has_sections = true,
                None => grammar.has_numbers = true,
                Some((prefix, _)) if grammar.prefixes.iter().any(|known| known == prefix) => {}
                Some((prefix, _)) => grammar.prefixes.push(prefix.to_owned()),
            }
        }
        grammar
    }

    /// The ID that leads `source[span]`, plain, bold or in backticks.
    pub fn leading(&self, source: &str, span: Range<usize>) -> Option<Mention> {
        leading_any(source, span).filter(|found| {
            self.prefixes
                .iter()
                .any(|prefix| found.id.split('-').next() == Some(prefix))
        })
    }

    /// Every ID that `source[span]` mentions.
    pub fn mentions(&self, source: &str, span: Range<usize>) -> Mentions {
        let (text, mut mentions) = (&source[span.clone()], Mentions::default());
        for prefix in &self.prefixes {
            let mut read_up_to = 0;
            for at in memchr::memmem::find_iter(text.as_bytes(), prefix) {
                let stands_alone = !text[..at].ends_with(is_word_char)
                    && !text[..at]
                        .strip_suffix('-')
                        .is_some_and(|before| before.ends_with(char::is_uppercase));
                if at >= read_up_to && stands_alone && text[at + prefix.len()..].starts_with('-') {
                    read_up_to = read_list(text, at, &mut mentions).unwrap_or(at);
                }
            }
        }
        if self.has_sections {
            read_sections(text, &mut mentions.found);
        }
        if self.has_numbers {
            read_numbers(text, &mut mentions.found);
        }
        mentions.found.sort_by_key(|mention| mention.span.start);
        let spans = mentions
            .found
            .iter_mut()
            .map(|mention| &mut mention.span)
            .chain(mentions.huge.iter_mut().map(|huge| &mut huge.0));
        spans.for_each(|found| *found = found.start + span.start..found.end + span.start);
        mentions
    }
}

/// The ID of any prefix that leads `source[span]`, in any letter case.
pub fn leading_any(source: &str, span: Range<usize>) -> Option<Mention> {
    let words = source[span.clone()].trim_start_matches(['*', '`', '_', '~', '[', ' ']);
    let start = span.end - words.len();
    let head = &words[..words
        .find(|c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c))
        .unwrap_or(words.len())];
    let spelled = match id_length(head) {
        Some(length) => head[..length].to_owned(),
        None => {
            let upper = head.to_ascii_uppercase();
            let id = &upper[..id_length(&upper)?];
            let stem = id.trim_end_matches(|c: char| c.is_ascii_alphabetic());
            format!("{stem}{}", id[stem.len()..].to_ascii_lowercase())
        }
    };
    Some(Mention {
        span: start..start + spelled.len(),
        id: spelled,
        is_implied: false,
    })
}

/// `4`, `4a` or `1.2`.
fn is_number(segment: &str) -> bool {
    let digits = segment
        .strip_suffix(|c: char| c.is_ascii_alphabetic())
        .unwrap_or(segment);
    digits
        .split('.')
        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn segment(text: &str) -> &str {
    let bytes = text.as_bytes();
    let joins = |at: usize, next: fn(&u8) -> bool| at > 0 && bytes.get(at + 1).is_some_and(next);
    let belongs = |at: usize| match bytes[at] {
        b'.' => joins(at, u8::is_ascii_digit),
        b'_' => joins(at, u8::is_ascii_uppercase),
        byte => byte.is_ascii_alphanumeric(),
    };
    &text[..(0..bytes.len())
        .find(|&at| !belongs(at))
        .unwrap_or(bytes.len())]
}

/// The length of the ID at the start of `text`.
fn id_length(text: &str) -> Option<usize> {
    let prefix = segment(text);
    if !prefix.starts_with(|c: char| c.is_ascii_uppercase()) || prefix.contains(char::is_lowercase)
    {
        return None;
    }
    let mut end = prefix.len();
    for position in 0..6 {
        let part = segment(text[end..].strip_prefix('-')?);
        end += 1 + part.len();
        let next = text[end..]
            .strip_prefix('-')
            .map(segment)
            .unwrap_or_default();
        // In `AC-2-1` the first number names a phase; in `FR-001-003` it does not.
        let names_phase =
            position == 0 && is_number(next) && (part.len() == 1 || !part.starts_with('0'));
        let is_lettered = || {
            SPEC_KIT_PREFIXES.contains(&prefix)
                && next.is_empty()
                && part.get(1..).is_some_and(is_number)
        };
        if (is_number(part) && !names_phase) || is_lettered() {
            return Some(end);
        }
        if part.is_empty() || part.contains(char::is_lowercase) {
            return None;
        }
    }
    None
}

/// The phase that an ID names: `SYNC` in `AC-SYNC-4`.
pub fn alias_of(id: &str) -> Option<&str> {
    Some(id.split_once('-')?.1.rsplit_once('-')?.0)
}

/// Reads an ID and whatever list or range goes on from it, and gives where that ends.
fn read_list(text: &str, start: usize, mentions: &mut Mentions) -> Option<usize> {
    let mut end = start + id_length(&text[start..])?;
    let (stem, mut last) = text[start..end].rsplit_once('-')?;
    mentions.found.push(Mention {
        id: text[start..end].to_owned(),
        span: start..end,
        is_implied: false,
    });
    let joiner = pattern!(
        r"^[`*]*(?:( ?(?:\.\.\.?|…) ?|–| through | to )| ?/ ?|(, ?| and |, and | & ))[`*]*"
    );
    while let Some(joint) = joiner.captures(&text[end..]) {
        let after = &text[end + joint[0].len()..];
        let is_range = joint.get(1).is_some();
        let written = after
            .strip_prefix(stem)
            .filter(|_| is_range)
            .unwrap_or(after);
        let number = segment(written.strip_prefix('-').unwrap_or(written));
        let is_wordy =
            joint.get(2).is_some() || joint[0].contains('t') || joint[0].starts_with("... ");
        let is_padded = number.starts_with('0') && number.len() > 1;
        if !is_number(number) || (is_wordy && !written.starts_with('-') && !is_padded) {
            break;
        }
        let number_end =
            text.len() - written.len() + usize::from(written.starts_with('-')) + number.len();
        if is_range {
            let bound = |digits: &str| {
                digits
                    .trim_end_matches(char::is_alphabetic)
                    .parse::<u64>()
                    .unwrap_or(u64::MAX)
            };
            let (from, to) = if last.contains('.') {
                (0, 0)
            } else {
                (bound(last), bound(number))
            };
            if to.saturating_sub(from) > u64::from(ID_RANGE) {
                mentions.huge.push(HugeRange(start..number_end));
                return Some(number_end);
            }
            let inner = (from.saturating_add(1)..to)
                .map(|inner| format!("{stem}-{inner:0width$}", width = last.len()));
            mentions.found.extend(inner.map(|id| Mention {
                id,
                span: start..number_end,
                is_implied: true,
            }));
        }
        let width = if last.starts_with('0') {
            last.trim_end_matches(char::is_alphabetic).len()
        } else {
            0
        };
        mentions.found.push(Mention {
            id: format!("{stem}-{number:0>width$}"),
            span: start..number_end,
            is_implied: false,
        });
        (last, end) = (number, number_end);
    }
    Some(end)
}

/// The ID of a criterion in a decision record.
pub fn section_id(record: &str, section: &str, item: u32) -> String {
    format!("ADR-{record:0>4} §{section} c{item}")
}

/// `ADR-0001 §5 c2/c4` and `ADR-0001 §5.4`. A bare `§5 c4` belongs to the record last named, if any.
fn read_sections(text: &str, found: &mut Vec<Mention>) {
    let form = pattern!(
        r"ADR[- ]?([0-9]{1,4})|§ ?([0-9]{1,3})(?:\.([0-9]{1,3})|[ \t\n#/*]+(c[0-9]{1,3}(?:(?: ?[/,+&] ?| and )c[0-9]{1,3}|/[0-9]{1,3})*))"
    );
    let mut record = None;
    for each in form.captures_iter(text) {
        let Some(section) = each.get(2) else {
            record = each.get(1);
            continue;
        };
        let span = each.get_match().range();
        let is_dotted = each.get(3).is_some();
        // `§5.4` is how any document's subsection is cited, so it counts only right after the record.
        if is_dotted
            && record.is_none_or(|record| {
                !text[record.end()..span.start]
                    .trim_matches([' ', '\n', '#', '/', ','])
                    .is_empty()
            })
        {
            continue;
        }
        let items = each
            .get(3)
            .or(each.get(4))
            .map_or("", |items| items.as_str());
        for item in items
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok())
        {
            let id = record.map_or_else(
                || format!("§{} c{item}", section.as_str()),
                |record| section_id(record.as_str(), section.as_str(), item),
            );
            found.push(Mention {
                id,
                span: span.clone(),
                is_implied: is_dotted || record.is_none(),
            });
        }
    }
}

/// `Requirements 2.3, 2.4` and `Requirements: 4.1-4.9`.
fn read_numbers(text: &str, found: &mut Vec<Mention>) {
    let list = pattern!(
        r"[Rr]equirements?[*:]*[ \t]+([0-9]+\.[0-9]+(?:(?: ?\([^()\n]*\))?(?:,? and |,[ \t\n/#*!]*| ?[-–/] ?)[0-9]+\.[0-9]+)*)"
    );
    for numbers in list.captures_iter(text).filter_map(|each| each.get(1)) {
        for each in
            pattern!(r"\([^()]*\)|([0-9]+)\.([0-9]{1,3})(?: ?[-–] ?([0-9]+)\.([0-9]{1,3}))?")
                .captures_iter(numbers.as_str())
        {
            let number = |group: usize| {
                each.get(group)
                    .and_then(|digits| digits.as_str().parse::<u32>().ok())
            };
            let span = numbers.start() + each.get_match().start()
                ..numbers.start() + each.get_match().end();
            let mut add = |major: u32, minor: u32, is_implied| {
                found.push(Mention {
                    id: format!("{major}.{minor}"),
                    span: span.clone(),
                    is_implied,
                })
            };
            let Some((major, minor)) = number(1).zip(number(2)) else {
                continue;
            };
            add(major, minor, false);
            if let Some((last_major, last_minor)) = number(3).zip(number(4)) {
                (minor + 1..last_minor)
                    .filter(|_| last_major == major)
                    .for_each(|inner| add(major, inner, true));
                add(last_major, last_minor, false);
            }
        }
    }
}
