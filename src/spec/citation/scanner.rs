//! One pass over a run of prose that finds its citations and the files that it names.
//!
//! A `read_` method is given the offset where its form may begin, and gives the offset where the
//! scan goes on. With `None`, the form is not there.

use std::ops::Range;

use super::continuation::{NamedFiles, owner_before};
use super::numbers::{self, Entry, Expect};
use super::path::{self, has_known_extension, is_path_char, leading_word};
use super::quotation::is_hash;
use super::surroundings::sentence_before;
use super::{Citation, FileName, Naming};
use crate::repo::paths;
use crate::text::words::{is_any, is_one_of, only_words};
use crate::text::{pattern, span_at};

/// How far before a bare number, in bytes, a word such as "port" says what it is.
const PORT_WORD_REACH: usize = 24;

pub struct Scanner<'a> {
    /// The source up to the end of the run.
    pub text: &'a str,
    pub run_start: usize,
    pub named: &'a mut NamedFiles,
    pub found: Vec<Citation>,
    /// How many groups of backticks the run has before `backticks_read_to`.
    pub backticks: usize,
    pub backticks_read_to: usize,
}

pub fn scan(
    source: &str,
    run: Range<usize>,
    hidden: &[Range<usize>],
    named: &mut NamedFiles,
) -> Vec<Citation> {
    let mut scanner = Scanner {
        text: &source[..run.end],
        run_start: run.start,
        named,
        found: Vec::new(),
        backticks: 0,
        backticks_read_to: run.start,
    };
    let mut at = run.start;
    while let Some(c) = scanner.text.get(at..).and_then(|rest| rest.chars().next()) {
        if let [b':', ..] | [b'l', b'i', ..] | [b'L', b'i' | b'1'..=b'9', ..] =
            source.as_bytes()[at..]
        {
            scanner.note_pathless(at);
        }
        let end = match c {
            '~' | '<' => span_at(hidden, at).map(|span| span.end),
            '[' => scanner.read_link(at),
            '`' => scanner.read_continuation(at),
            c if is_path_char(c) => Some(scanner.read_word(at)),
            _ => None,
        };
        at = end.unwrap_or(at + c.len_utf8());
    }
    scanner.found
}

impl Scanner<'_> {
    /// Adds a citation for each entry, and gives where they end. The first begins at `start`.
    pub fn add(&mut self, file: &FileName, start: usize, entries: Vec<Entry>) -> Option<usize> {
        let end = entries.last()?.end;
        if names_a_commit(&self.text[end..]) {
            return Some(end);
        }
        for (index, entry) in entries.into_iter().enumerate() {
            let digits_start = entry.spans.start.start;
            let start = if index == 0 { start } else { digits_start };
            self.found.push(Citation {
                file: file.clone(),
                // As in `a.py:12/:40`.
                is_continuation: index > 0 && self.text[..digits_start].ends_with(':'),
                rivals: Vec::new(),
                lines: entry.lines,
                span: start..entry.end,
                numbers: vec![entry.spans],
                name: None,
                hints: Vec::new(),
                surroundings: Default::default(),
                context: String::new(),
                is_quotation: false,
                is_only_dated: false,
                is_pathless: false,
            });
        }
        Some(end)
    }

    /// As [`Self::add`], and makes the file the one that continuations go on from.
    fn add_with_file(
        &mut self,
        file: &FileName,
        start: usize,
        entries: Vec<Entry>,
    ) -> Option<usize> {
        let end = self.add(file, start, entries)?;
        let is_a_host = is_one_of(
            paths::extension(&file.path),
            "com org net io dev app local internal",
        );
        if !is_a_host {
            self.named.add(file, Naming::Subject);
        }
        Some(end)
    }

    /// `` `:1791` ``
    fn read_continuation(&mut self, backtick: usize) -> Option<usize> {
        if !self.text[backtick..].starts_with("`:") {
            return None;
        }
        let entries = numbers::read_list(self.text, backtick + 2, Expect::OneOrMore);
        let end = entries.last()?.end;
        let reach = backtick.saturating_sub(PORT_WORD_REACH);
        let before = &self.text[self.text.floor_char_boundary(reach).max(self.run_start)..backtick];
        // In `` `a.py`:12 `` the backtick closes a path, which `read_word` deals with.
        let closes_a_path = before.ends_with(is_path_char) && !before.ends_with(['/', '-']);
        if closes_a_path || !self.text[end..].starts_with(['`', ' ']) {
            return None;
        }
        let sentence = sentence_before(&self.text[self.run_start..backtick]);
        if speaks_of_a_port(before) || speaks_of_image_tags(sentence) {
            return Some(end);
        }
        let (file, rivals) = self.file_of_bare_number(backtick..end + 1)?;
        let first = self.found.len();
        self.add(&file, backtick + 1, entries)?;
        for citation in &mut self.found[first..] {
            citation.is_continuation = true;
            citation.rivals = rivals.clone();
        }
        Some(end)
    }

    /// The file of the numbers at `span`, which have no path before them, and its rivals.
    pub fn file_of_bare_number(
        &mut self,
        span: Range<usize>,
    ) -> Option<(FileName, Vec<(FileName, Naming)>)> {
        if let Some(own) = self
            .file_after(span.end)
            .or_else(|| self.file_in_brackets(&span))
        {
            return Some((own, Vec::new()));
        }
        if let Some(owner) = owner_before(&self.text[..span.start])
            && owner.span.start >= self.run_start
        {
            self.named.add(&owner, Naming::Owner);
        }
        let (file, naming) = self.named.last()?;
        let is_apart = !self.is_one_sentence(file.span.end..span.start);
        // A line that an earlier paragraph cited does not make its file the subject of this one.
        let was_only_cited = file.span.end <= self.run_start
            && matches!(
                self.text.as_bytes()[file.span.end..],
                [b':', b'0'..=b'9', ..]
            )
            && self.text[..self.run_start].ends_with("\n\n");
        let is_in_passing = was_only_cited || (*naming == Naming::Aside && is_apart);
        let mut rivals = self.named.rivals(is_in_passing);
        // As in "| `:12` | `b.py` |", where the file last named is that of the row above.
        if is_apart
            && let Some(next) = self.file_behind(span.end, pattern!(r"^[\s)*]*[,|:@—–-]\s*`*"))
        {
            rivals.insert(0, (next, Naming::Subject));
        }
        Some((file.clone(), rivals))
    }

    /// The file in "(line 2, `b.py`)" and "line 2 (`b.py`)".
    fn file_in_brackets(&self, numbers: &Range<usize>) -> Option<FileName> {
        let before = sentence_before(&self.text[self.run_start..numbers.start]);
        let lead = if pattern!(r"\((?:[[:word:][:^ascii:]]+ )?~?$").is_match(before) {
            pattern!(r"^(?:\s*[,@—–]|\s+-)?\s+(?:(?:from|file)\s+)?`*")
        } else {
            pattern!(r"^\s+\((?:(?:in|of)\s+)?`*")
        };
        let file = self.file_behind(numbers.end, lead)?;
        let after = self.text[file.span.end..].trim_start_matches('`');
        after.starts_with(')').then_some(file)
    }

    fn is_one_sentence(&self, span: Range<usize>) -> bool {
        span.start >= self.run_start && !pattern!(r"[.;!?][*)]*\s").is_match(&self.text[span])
    }

    /// The file in "… of `a.py`".
    fn file_after(&self, at: usize) -> Option<FileName> {
        self.file_behind(at, pattern!(r"^\s+(?:of|in)[\s>]+`*"))
    }

    /// The file that is named after `lead` at `at`, unless it has numbers of its own.
    fn file_behind(&self, at: usize, lead: &regex::Regex) -> Option<FileName> {
        let lead = lead.find(self.text.get(at..)?)?;
        let file = path::read(self.text, self.run_start, at + lead.end())?;
        if !has_known_extension(&file.path) || self.text[file.span.end..].starts_with(':') {
            return None;
        }
        Some(file)
    }

    fn read_word(&mut self, start: usize) -> usize {
        let rest = &self.text[start..];
        let word = leading_word(rest);
        let end = start + word.len();
        let after = &self.text[end..];
        if after.starts_with("://") {
            let address_length = rest.find([' ', '\n', '`', ')', '>', '|', '"']);
            return start + address_length.unwrap_or(rest.len());
        }
        if matches!(word, "line" | "lines" | "Line" | "Lines") {
            return self.read_lines_of(start, word).unwrap_or(end);
        }
        let word = word.trim_end_matches('.');
        let may_name_a_file = word.contains(['.', '/'])
            || word.ends_with("file")
            || after.starts_with([':', '#', '`']);
        if !may_name_a_file {
            return end;
        }
        // After `{a,b}.py` the file last named is no longer the one that the reader has in mind.
        if self.text[..start].ends_with('}') && has_known_extension(&format!("x{word}")) {
            self.named.clear();
            return end;
        }
        self.read_path(start).unwrap_or(end)
    }

    /// A path and its numbers. A path without any is remembered for the continuations after it.
    fn read_path(&mut self, start: usize) -> Option<usize> {
        let file = path::read(self.text, self.run_start, start)?;
        let entries = self.numbers_after(file.span.end, &file.path);
        if !entries.is_empty() {
            return self.add_with_file(&file, file.span.start, entries);
        }
        if let Some(naming) = self.naming_of(&file) {
            self.named.add(&file, naming);
        }
        None
    }

    /// The numbers in `:12`, `#L12` or `` ` (lines 41-74) ``, after a path that ends at `at`.
    pub fn numbers_after(&self, at: usize, path: &str) -> Vec<Entry> {
        match separator_before_numbers(&self.text[at..], path) {
            Some(lead) => numbers::read_list(self.text, at + lead.len(), Expect::after(lead)),
            None => Vec::new(),
        }
    }

    /// How a path with no numbers is named, or `None` if it is probably no file.
    fn naming_of(&self, file: &FileName) -> Option<Naming> {
        let before = &self.text[self.run_start..file.span.start];
        let after = &self.text[file.span.end..];
        let path = &file.path;
        // As in `*_test.go` and `<name>_spec.rb`.
        let ends_a_pattern = before.ends_with(['*', '>', '}']) && !before.ends_with("**");
        // As in "Node.js".
        let is_a_product =
            path.starts_with(char::is_uppercase) && !path.contains('/') && !before.ends_with('`');
        if has_known_extension(path) && !ends_a_pattern && !is_a_product {
            let lead = only_words(before);
            let opens_the_run = lead.is_empty() || is_any(lead, "in, file, files");
            if opens_the_run || after.trim_start_matches(['`', '*']).starts_with(':') {
                return Some(Naming::Subject);
            }
            return Some(Naming::Aside);
        }
        let is_a_code_span = before.ends_with('`') && after.starts_with('`');
        if is_a_code_span && (path.contains('/') || path.starts_with('.')) {
            return Some(Naming::Perhaps);
        }
        None
    }

    /// ``lines 96-98 of `a.py` ``
    fn read_lines_of(&mut self, start: usize, word: &str) -> Option<usize> {
        let word_end = start + word.len();
        let space = pattern!(r"^[\s\x{FFFD}][\s>]*").find(&self.text[word_end..])?;
        let mut entries =
            numbers::read_list(self.text, word_end + space.end(), Expect::after(word));
        let last = entries.last_mut()?;
        let file = self.file_after(last.end)?;
        last.end = file.span.end;
        self.add_with_file(&file, start, entries)
    }
}

/// Whether the words after a citation tie it to a commit, as in "a.py:12 on 3f9c2ab". It then
/// describes that commit, and not the work tree.
fn names_a_commit(after: &str) -> bool {
    let at_commit =
        pattern!(r"^`?\)?\s+(?:on|at|as of|@)\s+(?:commit\s+)?`?([0-9a-f]{7,64})(?-u:\b)");
    at_commit.captures(after).is_some_and(|it| is_hash(&it[1]))
}

/// A container image's tag is spelled like a continuation: "`:latest` and `:8`", or "`mysql:8.0`,
/// pinned from `:8`".
fn speaks_of_image_tags(sentence: &str) -> bool {
    pattern!(concat!(
        r"(?-u:`[\w/.-]*:(latest|stable|alpine|slim|edge|nightly|v?[0-9]+\.[0-9][\w.-]*)`)",
        r"|(?i-u:\b(image|docker|floating|version) tags?\b)",
    ))
    .is_match(sentence)
}

pub fn speaks_of_a_port(before: &str) -> bool {
    pattern!(concat!(
        r"(?i-u:\b(ports?|listen(s|ing)?|localhost)\b",
        r"|\b(bind(s|ing)?|bound|serv(es?|ing)) (to|on)\b)[^.`]*$",
    ))
    .is_match(before)
}

/// What stands between a path and its first number, given the text after the path.
fn separator_before_numbers<'a>(after_path: &'a str, path: &str) -> Option<&'a str> {
    match after_path.as_bytes() {
        [b':', ..] | [b'#', b'L', ..] => return Some(&after_path[..1]),
        [b'`', b':', b'1'..=b'9', ..] => return Some(&after_path[..2]),
        _ => {}
    }
    if !has_known_extension(path) {
        return None;
    }
    let words = pattern!(concat!(
        r"^`*\**,?[\s\x{FFFD}][\s>]*\(?",
        r"(?:(?:(?:at|around|on)\s+|~)?[Ll]ines?[\s\x{FFFD}][\s>]*|L)",
    ))
    .find(after_path)?
    .as_str();
    // "L2 cache" and "(L2)" name a level.
    if words.ends_with('L')
        && pattern!(r"^[0-9]([ -][a-z]|\))").is_match(&after_path[words.len()..])
    {
        return None;
    }
    Some(words)
}
