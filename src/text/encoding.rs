//! Bytes to text, and edits to the text back to bytes.
//!
//! A file is UTF-8, unless a byte order mark says that it is UTF-16. Nothing is guessed: bytes
//! that are not valid read as U+FFFD, and an edit leaves them as they were. Parsers see one normal
//! form of the text: `\n` line ends, plain spaces and hyphens, and no controls.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Text;

/// How far into a file to look for signs that it is binary. git looks as far.
const HEAD_BYTES: usize = 8000;

/// A replacement for a span of a [`Text`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Range<usize>,
    pub replacement: String,
}

/// The characters of a file exactly as written, without the byte order mark.
pub(super) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub is_damaged: bool,
    encoding: &'static Encoding,
}

impl<'a> Decoded<'a> {
    /// `None` for a binary file.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        if is_binary(bytes) {
            return None;
        }
        let (text, encoding, is_damaged) = UTF_8.decode(bytes);
        Some(Self {
            text,
            is_damaged,
            encoding,
        })
    }

    /// `text` in the file's encoding. encoding_rs reads UTF-16 and does not write it.
    fn encode(&self, text: &str) -> Vec<u8> {
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.as_bytes().to_vec()
        }
    }

    /// How many bytes at the start of `bytes` were decoded to `character`.
    fn width(&self, character: char, bytes: &[u8]) -> usize {
        if self.encoding != UTF_8 {
            // A file that was cut short can end in half a character.
            return bytes.len().min(2 * character.len_utf16());
        }
        let longest_character = &bytes[..bytes.len().min(4)];
        match longest_character.utf8_chunks().next() {
            Some(chunk) if chunk.valid().is_empty() => chunk.invalid().len(),
            _ => character.len_utf8(),
        }
    }
}

/// The characters of a file exactly as written, or `None` if it is binary.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    Some(Decoded::new(bytes)?.text)
}

/// Whether the start of a file has NUL characters, and more than a few stray ones.
///
/// Source code may have a NUL in a string. UTF-16 without a byte order mark is full of them.
fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    if memchr::memchr(0, head).is_none() {
        return false;
    }
    let (head, _, _) = UTF_8.decode(head);
    // The cut may have split the last character, which is no sign of damage.
    let head = head.strip_suffix('\u{FFFD}').unwrap_or(&head);
    let controls = head.bytes().filter(|&byte| byte < b'\t').count();
    head.contains('\0') && (head.contains('\u{FFFD}') || controls * 20 >= head.len())
}

/// Applies edits, made against `text`, to the file it was decoded from, and keeps every other byte.
///
/// Gives `None` where that cannot be promised: the bytes are not that text's, the edits overlap,
/// or the file is in an unknown encoding and an edit has a character outside ASCII.
pub fn apply_edits(original: &[u8], text: &Text, edits: &[Edit]) -> Option<Vec<u8>> {
    let decoded = Decoded::new(original)?;
    if decoded.text != text.as_str() && !normal_chars(&decoded.text).eq(text.as_str().chars()) {
        return None;
    }
    if decoded.is_damaged && edits.iter().any(|edit| !edit.replacement.is_ascii()) {
        return None;
    }
    let has_windows_line_ends = decoded.text.contains("\r\n");
    let mut cursor = Cursor {
        file: original,
        decoded: &decoded,
        normal: text.as_str(),
        is_verbatim: original == text.as_str().as_bytes(),
        file_offset: Encoding::for_bom(original).map_or(0, |(_, length)| length),
        decoded_offset: 0,
        normal_offset: 0,
    };
    let mut edited = Vec::with_capacity(original.len());
    let mut copied = 0;
    for edit in in_order(edits)? {
        edited.extend_from_slice(&original[copied..cursor.advance_to(edit.span.start)]);
        if has_windows_line_ends {
            edited.extend(decoded.encode(&edit.replacement.replace('\n', "\r\n")));
        } else {
            edited.extend(decoded.encode(&edit.replacement));
        }
        copied = cursor.advance_to(edit.span.end);
    }
    edited.extend_from_slice(&original[copied..]);
    Some(edited)
}

/// The edits from first to last, without repeats, or `None` if two overlap.
fn in_order(edits: &[Edit]) -> Option<Vec<&Edit>> {
    let mut sorted: Vec<&Edit> = edits.iter().collect();
    sorted.sort_by_key(|edit| (edit.span.start, edit.span.end));
    sorted.dedup();
    let are_apart = sorted.is_sorted_by(|a, b| a.span.end <= b.span.start);
    are_apart.then_some(sorted)
}

/// One place in a file's bytes, in its decoded characters and in their normal form.
struct Cursor<'a> {
    file: &'a [u8],
    decoded: &'a Decoded<'a>,
    normal: &'a str,
    /// Whether the file is in the normal form, as nearly all are.
    is_verbatim: bool,
    file_offset: usize,
    decoded_offset: usize,
    normal_offset: usize,
}

impl<'a> Cursor<'a> {
    /// Moves on to an offset in the normal form, and gives the offset in the file.
    fn advance_to(&mut self, normal_offset: usize) -> usize {
        if self.is_verbatim {
            return self.normal.ceil_char_boundary(normal_offset);
        }
        while self.normal_offset < normal_offset
            && let Some(character) = self.normal[self.normal_offset..].chars().next()
        {
            self.normal_offset += character.len_utf8();
            // Only here do two characters of the file make one of the normal form.
            if self.decoded.text[self.decoded_offset..].starts_with("\r\n") {
                self.pass_decoded_character();
            }
            self.pass_decoded_character();
        }
        self.file_offset
    }

    fn pass_decoded_character(&mut self) {
        if let Some(character) = self.decoded.text[self.decoded_offset..].chars().next() {
            let rest_of_file = &self.file[self.file_offset..];
            self.file_offset += self.decoded.width(character, rest_of_file);
            self.decoded_offset += character.len_utf8();
        }
    }
}

/// Whether a character could move a terminal's cursor or reorder what it shows.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// What a character other than a line end becomes.
fn plain(character: char) -> char {
    match character {
        // No-break spaces, the figure space and the form feed.
        '\u{A0}' | '\u{202F}' | '\u{2007}' | '\u{C}' => ' ',
        // The typographic hyphen and the no-break hyphen.
        '\u{2010}' | '\u{2011}' => '-',
        _ if is_unprintable(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// The characters of the normal form of `raw`.
fn normal_chars(raw: &str) -> impl Iterator<Item = char> {
    chars_with(raw, lone_return(raw))
}

/// git counts only `\n`, so a lone `\r` ends a line only in a file that has no other line end.
fn lone_return(raw: &str) -> char {
    if raw.contains('\n') { ' ' } else { '\n' }
}

fn chars_with(raw: &str, lone_return: char) -> impl Iterator<Item = char> {
    raw.char_indices()
        .filter_map(move |(offset, character)| match character {
            '\r' if raw[offset..].starts_with("\r\n") => None,
            '\r' => Some(lone_return),
            _ => Some(plain(character)),
        })
}

pub(super) fn normalise(raw: String) -> String {
    if is_normal(&raw) {
        return raw;
    }
    // Usually one or two lines are to blame, and the others can be copied.
    let lone_return = lone_return(&raw);
    let mut normal = String::with_capacity(raw.len());
    for line in raw.split_inclusive('\n') {
        if is_normal(line) {
            normal += line;
        } else {
            normal.extend(chars_with(line, lone_return));
        }
    }
    normal
}

/// Nearly every file is normal already, and this finds that out without decoding it.
fn is_normal(raw: &str) -> bool {
    // Tab and line feed are 9 and 10. With no early exit, the compiler tests many bytes at once.
    let (mut least, mut least_above_10, mut most) = (u8::MAX, u8::MAX, 0);
    for &byte in raw.as_bytes() {
        least = least.min(byte);
        least_above_10 = least_above_10.min(byte.wrapping_sub(11));
        most = most.max(byte);
    }
    if least < b'\t' || least_above_10 < b' ' - 11 {
        return false;
    }
    // In UTF-8, every other character that `plain` changes begins with one of these bytes.
    let mut leads = memchr::memchr3_iter(0x7F, 0xC2, 0xE2, raw.as_bytes());
    most < 0x7F || !leads.any(|at| raw[at..].starts_with(|character| plain(character) != character))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::sample::select;

    fn replace_eight(file: &[u8], replacement: &str) -> Option<Vec<u8>> {
        let text = Text::from_bytes(file).unwrap();
        let start = text.as_str().find('8').unwrap();
        let edit = Edit {
            span: start..start + 1,
            replacement: replacement.to_owned(),
        };
        apply_edits(file, &text, &[edit])
    }

    #[test]
    fn only_bytes_that_are_not_valid_count_as_damage() {
        let is_damaged = |file: &[u8]| Text::from_bytes(file).unwrap().is_damaged();
        assert!(is_damaged(b"Caf\xE9"));
        assert!(!is_damaged("Café \u{FFFD} \x07".as_bytes()));
        assert!(!is_damaged(b"\xFF\xFE\xE9\x00"));
    }

    #[test]
    fn one_nul_in_source_code_does_not_make_it_binary() {
        assert!(!is_binary(b"const separator = '\0'; // between records\n"));
        assert!(is_binary(b"\x89PNG\r\n\x1A\n and much else before a \0"));
    }

    #[test]
    fn only_ascii_is_written_into_a_file_of_unknown_encoding() {
        assert_eq!(replace_eight(b"\xE9 8", "e").unwrap(), b"\xE9 e");
        assert_eq!(replace_eight(b"\xE9 8", "é"), None);
    }

    #[test]
    fn half_a_character_of_utf16_stays() {
        let edited = replace_eight(b"\xFE\xFF\xD8\x34\x008\x00", "9").unwrap();
        assert_eq!(edited, b"\xFE\xFF\xD8\x34\x009\x00");
    }

    /// The bytes of line ends, of a no-break space, of U+FFFD and of longer characters, shuffled.
    fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
        let bytes = b"a\r\n\xC2\xA0\xEF\xBF\xBD\xE9\x97\xF0\x9D";
        prop::collection::vec(select(&bytes[..]), 0..30)
    }

    proptest! {
        // EC-FIX-2
        #[test]
        fn an_edit_keeps_invalid_bytes(before in awkward_bytes(), after in awkward_bytes()) {
            let file = |number: &[u8]| [&before, number, &after].concat();
            assert_eq!(replace_eight(&file(b"8"), "13"), Some(file(b"13")));
        }
    }

    #[test]
    fn the_quick_test_knows_every_character_that_changes() {
        for character in '\0'..='\u{FFFF}' {
            let is_kept = plain(character) == character;
            assert_eq!(is_normal(&character.to_string()), is_kept, "{character:?}");
        }
    }
}
