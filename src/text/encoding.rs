//! Reading UTF-8, UTF-16 and Windows-1252, and editing a file in the encoding it came in.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Text;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

/// A replacement for a span of a [`Text`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Range<usize>,
    pub replacement: String,
}

/// The encoding and the length of the byte order mark, or `None` for a binary file.
fn detect(bytes: &[u8]) -> Option<(Encoding, usize)> {
    let head = &bytes[..bytes.len().min(8000)];
    let zeros_from = |first: usize| {
        head.iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    let mostly = |zeros: usize| zeros * 4 > head.len();
    match bytes {
        [0xFF, 0xFE, ..] => Some((Encoding::Utf16Le, 2)),
        [0xFE, 0xFF, ..] => Some((Encoding::Utf16Be, 2)),
        _ if memchr::memchr(0, head).is_some() => match (zeros_from(0), zeros_from(1)) {
            (0, odd) if mostly(odd) => Some((Encoding::Utf16Le, 0)),
            (even, 0) if mostly(even) => Some((Encoding::Utf16Be, 0)),
            _ if is_text_with_stray_zeros(head) => Some(eight_bit(bytes)),
            _ => None,
        },
        _ => Some(eight_bit(bytes)),
    }
}

fn is_text_with_stray_zeros(head: &[u8]) -> bool {
    let controls = head.iter().filter(|&&byte| byte < 9).count();
    let valid =
        std::str::from_utf8(head).map_or_else(|error| error.error_len().is_none(), |_| true);
    valid && controls * 20 < head.len()
}

fn eight_bit(bytes: &[u8]) -> (Encoding, usize) {
    let mark = if bytes.starts_with(b"\xEF\xBB\xBF") {
        3
    } else {
        0
    };
    if std::str::from_utf8(bytes).is_ok() {
        return (Encoding::Utf8, mark);
    }
    // One damaged byte must not turn a UTF-8 file's dashes into Windows-1252 letters.
    let (mut wide, mut damaged) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        damaged += chunk.invalid().len();
    }
    (
        if mark > 0 || wide > damaged {
            Encoding::Utf8
        } else {
            Encoding::Windows1252
        },
        mark,
    )
}

impl Encoding {
    fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Utf8 => String::from_utf8_lossy(bytes),
            Self::Utf16Le => UTF_16LE.decode_without_bom_handling(bytes).0,
            Self::Utf16Be => UTF_16BE.decode_without_bom_handling(bytes).0,
            Self::Windows1252 => WINDOWS_1252.decode_without_bom_handling(bytes).0,
        }
    }

    fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.as_bytes().to_vec()),
            Self::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Windows1252 => {
                let (bytes, _, lossy) = WINDOWS_1252.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

/// The characters of a file exactly as written, or `None` if it is binary.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (encoding, mark) = detect(bytes)?;
    Some(encoding.decode(&bytes[mark..]))
}

pub(super) fn decode_owned(bytes: Vec<u8>) -> Option<String> {
    match String::from_utf8(bytes) {
        Ok(text)
            if !text.starts_with('\u{FEFF}') && memchr::memchr(0, text.as_bytes()).is_none() =>
        {
            Some(text)
        }
        Ok(text) => decode(text.as_bytes()).map(Cow::into_owned),
        Err(error) => decode(error.as_bytes()).map(Cow::into_owned),
    }
}

/// Whether a character could move a terminal's cursor or reorder what it shows.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Each character of the normal form, with the offset in `raw` of the one it stands for.
fn normal_chars(raw: &str) -> impl Iterator<Item = (usize, char)> {
    let lone_return = if raw.contains('\n') { ' ' } else { '\n' };
    raw.char_indices().filter_map(move |(at, c)| {
        let normal = match c {
            '\r' if raw[at..].starts_with("\r\n") => '\n',
            '\n' if raw[..at].ends_with('\r') => return None,
            '\r' => lone_return,
            '\u{A0}' | '\u{202F}' | '\u{2007}' | '\u{C}' => ' ',
            '\u{2010}' | '\u{2011}' => '-',
            c if is_unprintable(c) => char::REPLACEMENT_CHARACTER,
            c => c,
        };
        Some((at, normal))
    })
}

pub(super) fn normalise(raw: String) -> String {
    let bytes = raw.as_bytes();
    // No early exit inside a chunk, so that the compiler can vectorise the test.
    let is_control = |byte: u8| (byte < 0x20 && byte != b'\n' && byte != b'\t') | (byte == 0x7F);
    let has_control = bytes.chunks(256).any(|chunk| {
        chunk
            .iter()
            .fold(false, |found, &byte| found | is_control(byte))
    });
    let is_special = |at: usize| {
        let first = raw[at..].chars().next();
        first.is_some_and(|c| {
            is_unprintable(c) || "\u{A0}\u{202F}\u{2007}\u{2010}\u{2011}".contains(c)
        })
    };
    if has_control || memchr::memchr2_iter(0xC2, 0xE2, bytes).any(is_special) {
        normal_chars(&raw).map(|(_, c)| c).collect()
    } else {
        raw
    }
}

/// Applies edits, made against `text`, to the file it was decoded from, and keeps every other byte.
///
/// Gives `None` where that cannot be promised: the bytes are damaged or are not that text's, the
/// edits overlap, or the encoding lacks a new character.
pub fn apply_edits(original: &[u8], text: &Text, edits: &[Edit]) -> Option<Vec<u8>> {
    let (encoding, mark) = detect(original)?;
    let raw = encoding.decode(&original[mark..]);
    if encoding.encode(&raw)? != original[mark..]
        || !normal_chars(&raw).map(|(_, c)| c).eq(text.as_str().chars())
    {
        return None;
    }
    let mut offsets = text
        .as_str()
        .char_indices()
        .zip(normal_chars(&raw))
        .map(|((at, _), (raw_at, _))| (at, raw_at))
        .peekable();
    let mut raw_offset = |wanted: usize| {
        while offsets.next_if(|&(at, _)| at < wanted).is_some() {}
        offsets.peek().map_or(raw.len(), |&(_, raw_at)| raw_at)
    };
    let mut sorted: Vec<&Edit> = edits.iter().collect();
    sorted.sort_by_key(|edit| (edit.span.start, edit.span.end));
    sorted.dedup();
    if sorted
        .windows(2)
        .any(|pair| pair[0].span.end > pair[1].span.start)
    {
        return None;
    }
    let line_end = if raw.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut edited, mut copied) = (String::with_capacity(raw.len()), 0);
    for edit in sorted {
        edited.push_str(&raw[copied..raw_offset(edit.span.start)]);
        edited.push_str(&edit.replacement.replace('\n', line_end));
        copied = raw_offset(edit.span.end);
    }
    edited.push_str(&raw[copied..]);
    Some([&original[..mark], &encoding.encode(&edited)?].concat())
}
