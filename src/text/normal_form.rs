//! The one form of text that parsers see: `\n` line ends, plain spaces and hyphens, no controls.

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
pub(super) fn normal_chars(raw: &str) -> impl Iterator<Item = char> {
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
    if raw.as_bytes().chunks(256).any(has_ascii_control) {
        return false;
    }
    // In UTF-8, every other character that `plain` changes begins with one of these two bytes.
    for offset in memchr::memchr2_iter(0xC2, 0xE2, raw.as_bytes()) {
        if raw[offset..].starts_with(|character| plain(character) != character) {
            return false;
        }
    }
    true
}

fn has_ascii_control(chunk: &[u8]) -> bool {
    // With no early exit, the compiler can test many bytes at once.
    let mut is_found = false;
    for &byte in chunk {
        is_found |= (byte < 0x20 && byte != b'\n' && byte != b'\t') | (byte == 0x7F);
    }
    is_found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_test_knows_every_character_that_changes() {
        for character in '\0'..='\u{FFFF}' {
            let is_kept = plain(character) == character;
            assert_eq!(is_normal(&character.to_string()), is_kept, "{character:?}");
        }
    }
}
