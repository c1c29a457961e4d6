//! Line numbers with no path, which mean a file that was named before, and the ports that are
//! spelled the same way.
//!
//! Without backticks, as in `(lines 147-182)`, `L189-221` and `(:108)`, they are read only where
//! the words before them point at code.

use super::numbers::{self, Expect};
use super::path::{self, has_known_extension};
use super::scanner::{Scanner, speaks_of_a_port};
use super::surroundings::{sentence_after, sentence_before, tail};
use super::{Citation, FileName, Naming};
use crate::text::pattern;
use crate::text::words::{has_any, is_one_of, is_word_char};

/// Below this, `L2` names a level or a layer.
const FIRST_LINE_AFTER_L: u32 = 10;
/// How many earlier files a continuation keeps as rivals.
const MOST_RIVALS: usize = 4;
/// How many words that may be files are kept.
const MOST_POSSIBLE_FILES: usize = 2;
/// Below this, a bare number after a file is far likelier a line than a port.
pub const FIRST_USER_PORT: u32 = 1024;
/// Hardly a file that people cite has so many lines.
const FIRST_DYNAMIC_PORT: u32 = 49152;
/// How far before a number, in bytes, an address or the word "port" may begin.
const LEAD_REACH: usize = 40;
/// How far before a number, in bytes, a qualified name may begin.
const OWNER_REACH: usize = 120;

const COMMON_PORTS: [u32; 7] = [80, 443, 3000, 5000, 8000, 8080, 8443];

impl Scanner<'_> {
    /// Adds the citations that begin at `start`, if any. The scan goes on as if there were none.
    pub fn note_pathless(&mut self, start: usize) -> Option<()> {
        let lead = pattern!(r"^(?:[Ll]ines?\s[\s>]*~?|L|:~?)[1-9]").find(&self.text[start..])?;
        let lead = &lead.as_str()[..lead.len() - 1];
        if self.found.last().is_some_and(|last| start < last.span.end) {
            return None;
        }
        let before = sentence_before(&self.text[self.run_start..start]);
        let entries = numbers::read_list(self.text, start + lead.len(), Expect::after(lead));
        let last = entries.last()?;
        let after = &self.text[last.end..];
        let is_cited = if self.is_in_code(start) {
            // As in `` `send :454` ``.
            lead == ":"
                && after.starts_with('`')
                && before.ends_with(' ')
                && pattern!(r"`\w+ $").is_match(before)
                && name_before(before).is_some()
        } else if lead.starts_with(':') {
            let may_be_a_port =
                COMMON_PORTS.contains(&last.lines.end) && name_before(before).is_none();
            leads_to_a_colon(before) && !may_be_a_port && !speaks_of_a_port(before)
        } else {
            leads_to_a_word(before) && (lead != "L" || last.lines.end >= FIRST_LINE_AFTER_L)
        };
        if !is_cited || belongs_to_something_else(after) {
            return None;
        }
        let (file, rivals) = self.file_of_bare_number(start..last.end)?;
        // A file that an earlier paragraph named in passing, among others, is often not the one.
        let is_an_aside = matches!(self.named.last(), Some((_, Naming::Aside)));
        let has_other_files = rivals.iter().any(|(_, naming)| *naming != Naming::Owner);
        if is_an_aside && file.span.end <= self.run_start && has_other_files {
            return None;
        }
        let first = self.found.len();
        self.add(&file, start, entries)?;
        for citation in &mut self.found[first..] {
            citation.is_continuation = true;
            citation.is_pathless = true;
            citation.rivals = rivals.clone();
        }
        self.found.get_mut(first)?.name = name_before(before);
        Some(())
    }

    /// Whether a code span is open at `at`, which must not be less than in the call before.
    fn is_in_code(&mut self, at: usize) -> bool {
        let unread = &self.text[self.backticks_read_to..at];
        let runs = unread.as_bytes().chunk_by(|a, b| a == b);
        self.backticks += runs.filter(|run| run[0] == b'`').count();
        self.backticks_read_to = at;
        !self.backticks.is_multiple_of(2)
    }
}

/// An opening bracket or quoted code, and perhaps a preposition.
fn leads_to_a_word(before: &str) -> bool {
    pattern!(r"(?:(?:^|[\s`*])\(|`\**,?\s+)(?:(?:at|on|around|near|see)\s+)?~?$").is_match(before)
}

fn leads_to_a_colon(before: &str) -> bool {
    let leads =
        pattern!(r"(?:(?:^|[\s`*])\(|`\**,?\s+|(?-u:\b)(?:at|around|near|beside|see)\s+)~?$");
    leads.is_match(before) || name_before(before).is_some()
}

/// The `ledger` of "`ledger.send` (`:8`)" and the `Ledger` of "`Ledger#send` at line 8", given the
/// text before the number.
pub fn owner_before(before: &str) -> Option<FileName> {
    let near = tail(before, OWNER_REACH);
    let found = pattern!(concat!(
        r"`(?<whole>(?<owner>[A-Za-z_][[:word:][:^ascii:].:]*?)(?:\.|::|#)[[:word:][:^ascii:]]+)(?:\([^`]*\))?`\**",
        r",?\s+\(?(?:(?:at|on|around|near|see)\s+)?~?$",
    ))
    .captures(near)?;
    let owner = found.name("owner")?;
    if has_known_extension(&found["whole"]) || is_one_of(owner.as_str(), "self this cls Self") {
        return None;
    }
    let start = before.len() - near.len() + owner.start();
    Some(path::plain(owner.as_str(), start..start + owner.len()))
}

/// Drops `L3` where the text also uses such a word with no file, and so as a level or a label.
pub fn drop_levels(source: &str, citations: &mut Vec<Citation>) {
    let may_be_a_level = |citation: &Citation| {
        let digits = citation.numbers.first().map_or(0, |it| it.start.start);
        citation.lines.start < FIRST_LINE_AFTER_L
            && citation.lines.end <= FIRST_LINE_AFTER_L
            && (source[..digits].strip_suffix('L')).is_some_and(|it| it.ends_with([' ', '(']))
    };
    if !citations.iter().any(may_be_a_level) {
        return;
    }
    let is_cited = |at: usize| {
        let begun = citations.partition_point(|citation| citation.span.start <= at);
        begun > 0 && at < citations[begun - 1].span.end
    };
    let mut words = pattern!(r"(?:^|[\s(*|])L[0-9](?-u:\b)").find_iter(source);
    let has_levels = words.any(|word| !is_cited(word.end() - 1));
    citations.retain(|citation| {
        let names_a_level = |text| has_any(text, "level, levels, layer, layers, tier, tiers");
        !may_be_a_level(citation)
            || !(has_levels
                || names_a_level(sentence_before(&source[..citation.span.start]))
                || names_a_level(sentence_after(&source[citation.span.end..])))
    });
}

/// As in "line 3 of the output", "(lines 3-5 in the log)" and "(line 80%)".
fn belongs_to_something_else(after: &str) -> bool {
    let joined = after.strip_prefix([':', '/', '_', '-']);
    joined.is_some_and(|it| it.starts_with(is_word_char))
        || pattern!(r"^(?:\)?\s+(?:of|in|from)\s|\s+(?:above|below)|%)").is_match(after)
}

/// The name in `` `send` L189 ``, `` `send()` at line 12 `` and `send_all :454`.
fn name_before(before: &str) -> Option<String> {
    let before = before.strip_suffix('~').unwrap_or(before);
    let quoted = pattern!(r"`([A-Za-z_][[:word:][:^ascii:]]+)(?:\(\))?`\**\s+(?:at\s+)?$");
    if let Some(found) = quoted.captures(before) {
        return Some(found[1].to_owned());
    }
    let word = before
        .strip_suffix(' ')?
        .rsplit(|c| !is_word_char(c))
        .next()?;
    let is_a_name = pattern!("_[A-Za-z]|[a-z][A-Z]").is_match(word);
    is_a_name.then(|| word.to_owned())
}

/// The files that a section has named so far.
#[derive(Clone, Default)]
pub struct NamedFiles {
    /// Oldest first.
    files: Vec<(FileName, Naming)>,
    /// Words such as `bin/deploy` since the last of `files`, oldest first.
    possible_files: Vec<FileName>,
    /// The last module or class that was given a number since the last of `files`.
    owner: Option<FileName>,
}

impl NamedFiles {
    pub fn add(&mut self, file: &FileName, naming: Naming) {
        if naming == Naming::Owner {
            self.owner = Some(file.clone());
            return;
        }
        if naming == Naming::Perhaps {
            if self.possible_files.len() == MOST_POSSIBLE_FILES {
                self.possible_files.remove(0);
            }
            self.possible_files.push(file.clone());
            return;
        }
        self.possible_files.clear();
        self.owner = None;
        self.files.retain(|(earlier, _)| earlier.path != file.path);
        if self.files.len() > MOST_RIVALS {
            self.files.remove(0);
        }
        self.files.push((file.clone(), naming));
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn last(&self) -> Option<&(FileName, Naming)> {
        self.files.last()
    }

    /// The files other than the last, nearest first. An earlier subject stays one only if the last
    /// file was named in passing.
    pub fn rivals(&self, last_is_in_passing: bool) -> Vec<(FileName, Naming)> {
        let mut rivals = Vec::from_iter(self.owner.clone().map(|it| (it, Naming::Owner)));
        for file in self.possible_files.iter().rev() {
            rivals.push((file.clone(), Naming::Perhaps));
        }
        for (file, naming) in self.files.iter().rev().skip(1) {
            let naming = if last_is_in_passing {
                *naming
            } else {
                Naming::Aside
            };
            rivals.push((file.clone(), naming));
        }
        rivals
    }
}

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
        || pattern!(r"^`? (?:is the (?:[[:word:]]+ )?)?port(?-u:\b)").is_match(after);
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
    memchr::memmem::find_iter(source.as_bytes(), number).any(|at| {
        let goes_on = source[at + number.len()..].starts_with(|c: char| c.is_ascii_digit());
        !goes_on && lead.is_match(tail(&source[..at], LEAD_REACH))
    })
}
