//! Tells a port such as `:8080` from a continuation, which is spelled the same way.

use super::Citation;
use super::sentence::{sentence_after, sentence_before, tail};
use crate::text::pattern;

/// Below this, a bare number after a file is far likelier a line than a port.
pub const FIRST_USER_PORT: u32 = 1024;
/// Hardly a file that people cite has so many lines.
const FIRST_DYNAMIC_PORT: u32 = 49152;
/// How far before a number, in bytes, an address or the word "port" may begin.
const LEAD_REACH: usize = 40;

/// Whether a bare high number is a port, by its sentence or by its other uses in the text.
pub fn is_port(source: &str, citation: &Citation) -> bool {
    let lines = citation.lines;
    if !citation.is_continuation || lines.count() > 1 || lines.start < FIRST_USER_PORT {
        return false;
    }
    let before = sentence_before(&source[..citation.span.start]);
    if lines.start >= FIRST_DYNAMIC_PORT || before.trim_end_matches(['`', ' ']).ends_with(" on") {
        return true;
    }
    let after = sentence_after(&source[citation.span.end..]);
    let is_called_a_port = pattern!(r"(?i-u:\b(ports|(the|a|default|tcp|udp) port)\b)")
        .is_match(before)
        || pattern!(r"^`? (?:is the (?:\w+ )?)?port(?-u:\b)").is_match(after);
    if is_called_a_port && citation.name.is_none() {
        return true;
    }
    is_a_port_elsewhere(source, &lines.start.to_string())
}

fn is_a_port_elsewhere(source: &str, number: &str) -> bool {
    let lead = pattern!(
        r#"(?x)
        ( localhost: | [0-9]\.[0-9]+\.[0-9]+: | \[::1?\]: | ://[A-Za-z0-9.-]+: | EXPOSE\ 
        | ( ((?-u:\b)|_)(?i:ports?) | Port ) ["`*]* [\ :=]+ ["`*]* ([0-9]+ [-–,/\ ]+)*
        ) $"#
    );
    source.match_indices(number).any(|(at, _)| {
        let goes_on = source[at + number.len()..].starts_with(|c: char| c.is_ascii_digit());
        !goes_on && lead.is_match(tail(&source[..at], LEAD_REACH))
    })
}
