//! One pass over a run of prose that finds its citations and the files that it names.

use std::ops::Range;

use super::numbers::{self, Entry};
use super::spelling::{has_known_extension, is_path_char, may_be_path};
use super::{Citation, FileName};
use crate::text::{pattern, span_at};

/// How many earlier files a continuation keeps as rivals.
const RIVALS: usize = 4;

struct Scanner<'a> {
    /// The source up to the end of the run.
    text: &'a str,
    start: usize,
    /// The files named so far in the section, oldest first.
    named: &'a mut Vec<FileName>,
    found: Vec<Citation>,
}

pub fn scan(source: &str, run: Range<usize>, hidden: &[Range<usize>], named: &mut Vec<FileName>) -> Vec<Citation> {
    let mut scanner = Scanner { text: &source[..run.end], start: run.start, named, found: Vec::new() };
    let mut at = run.start;
    while let Some(c) = scanner.text.get(at..).and_then(|rest| rest.chars().next()) {
        let read = match c {
            '~' | '<' => span_at(hidden, at).map(|span| span.end),
            '[' => scanner.link(at),
            '`' => scanner.continuation(at),
            c if is_path_char(c) => Some(scanner.word(at)),
            _ => None,
        };
        at = read.unwrap_or(at + c.len_utf8());
    }
    scanner.found
}

impl Scanner<'_> {
    fn name(&mut self, file: &FileName) {
        self.named.retain(|earlier| earlier.path != file.path);
        self.named.drain(..self.named.len().saturating_sub(RIVALS));
        self.named.push(file.clone());
    }

    /// Adds a citation for each entry, the first of which begins at `start`, and gives where they end.
    fn add(&mut self, file: &FileName, start: usize, entries: Vec<Entry>, is_continuation: bool) -> Option<usize> {
        let end = entries.last()?.end;
        for (index, entry) in entries.into_iter().enumerate() {
            let is_bare = index > 0 && self.text[..entry.spans.start.start].ends_with(':');
            self.found.push(Citation {
                file: file.clone(),
                is_continuation: is_continuation || is_bare,
                rivals: if is_continuation { self.named.iter().rev().skip(1).cloned().collect() } else { Vec::new() },
                lines: entry.lines,
                span: if index == 0 { start } else { entry.spans.start.start }..entry.end,
                numbers: vec![entry.spans],
                name: None,
                hints: Vec::new(),
                context: String::new(),
            });
        }
        if !is_continuation
            && (has_known_extension(&file.path)
                || !pattern!(r"\.(com|org|net|io|dev|app|local|internal)$").is_match(&file.path))
        {
            self.name(file);
        }
        Some(end)
    }

    /// `` `:1791` ``
    fn continuation(&mut self, tick: usize) -> Option<usize> {
        self.text[tick..].strip_prefix("`:")?;
        let before = &self.text[self.text.floor_char_boundary(tick.saturating_sub(24)).max(self.start)..tick];
        let entries = numbers::read_list(self.text, tick + 2);
        let end = entries.last()?.end;
        // In `` `a.py`:12 `` the backtick closes the path; the word rule reads that.
        if before.ends_with(is_path_char) && !before.ends_with(['/', '-']) || !self.text[end..].starts_with(['`', ' '])
        {
            return None;
        }
        if pattern!(
            r"(?i-u:\b(ports?|listen(s|ing)?|localhost)\b|\b(bind(s|ing)?|bound|serv(es?|ing)) (to|on)\b)[^.`]*$"
        )
        .is_match(before)
        {
            return Some(end);
        }
        let file = self.named.last()?.clone();
        self.add(&file, tick + 1, entries, true)
    }

    fn word(&mut self, start: usize) -> usize {
        let rest = &self.text[start..];
        let run = &rest[..rest.find(|c| !is_path_char(c)).unwrap_or(rest.len())];
        if rest[run.len()..].starts_with("://") {
            return start + rest.find([' ', '\n', '`', ')', '>', '|', '"']).unwrap_or(rest.len());
        }
        if matches!(run, "line" | "lines" | "Line" | "Lines") {
            return self.lines_of(start, start + run.len()).unwrap_or(start + run.len());
        }
        let cited = self.file_at(start, run).and_then(|file| self.cited(&file).or_else(|| self.merely_named(&file)));
        cited.unwrap_or(start + run.len())
    }

    fn file_at(&self, start: usize, run: &str) -> Option<FileName> {
        // Scripts without spaces run straight into a path; `wider` keeps the reading in which they are part of it.
        let unspaced = run
            .rfind(|c: char| c >= '\u{2E80}')
            .filter(|&at| !run[..at].contains('/'))
            .map(|at| run.ceil_char_boundary(at + 1));
        let after_script = unspaced.filter(|&at| run[at..].starts_with(|c: char| c.is_ascii_alphabetic()));
        let path = run[after_script.unwrap_or(0)..].trim_start_matches(['-', '@']);
        let path = if path.starts_with("...") { path.trim_start_matches(['.', '/']) } else { path };
        let from = start + run.len() - path.len();
        let path = path.trim_end_matches(['.', '-']);
        let span = from..from + path.len();
        if !may_be_path(path) {
            return None;
        }
        let before = &self.text[self.text.floor_char_boundary(from.saturating_sub(120)).max(self.start)..from];
        let in_code = before
            .rsplit_once('`')
            .map(|(_, code)| code)
            .filter(|code| code.starts_with(is_path_char) && !code.contains([':', '\n', ',']));
        let wider = in_code.map(|code| format!("{code}{path}")).or_else(|| after_script.map(|_| run.to_owned()));
        Some(FileName { path: path.to_owned(), span, wider, link: None })
    }

    /// `a.py:12`, `a.py#L12` and `` `a.py` (lines 41-74) ``
    fn cited(&mut self, file: &FileName) -> Option<usize> {
        let rest = &self.text[file.span.end..];
        let joint = match rest.as_bytes() {
            [b':', ..] | [b'#', b'L', ..] => 1,
            [b'`', b':', b'1'..=b'9', ..] => 2,
            _ if has_known_extension(&file.path) => {
                pattern!(r"^`*\**,?\s+\(?(?:(?:(?:at|around|on)\s+)?[Ll]ines?\s+|L)").find(rest)?.end()
            }
            _ => return None,
        };
        self.add(file, file.span.start, numbers::read_list(self.text, file.span.end + joint), false)
    }

    fn merely_named(&mut self, file: &FileName) -> Option<usize> {
        let is_set_as_code = self.text[..file.span.start].ends_with('`') || file.path.contains('/');
        let is_pattern =
            self.text[..file.span.start].ends_with(['*', '>', '}']) && !self.text[..file.span.start].ends_with("**");
        if has_known_extension(&file.path)
            && !is_pattern
            && (is_set_as_code || !file.path.starts_with(char::is_uppercase))
        {
            self.name(file);
        }
        None
    }

    /// ``lines 96-98 of `a.py` ``
    fn lines_of(&mut self, start: usize, word_end: usize) -> Option<usize> {
        self.text[word_end..].strip_prefix([' ', '\n'])?;
        let mut entries = numbers::read_list(self.text, word_end + 1);
        let numbers_end = entries.last()?.end;
        let path_start = numbers_end + pattern!(r"^\s+(?:of|in)\s+`*").find(&self.text[numbers_end..])?.end();
        let rest = &self.text[path_start..];
        let file = self.file_at(path_start, &rest[..rest.find(|c| !is_path_char(c)).unwrap_or(rest.len())])?;
        entries
            .last_mut()
            .filter(|_| has_known_extension(&file.path) && !self.text[file.span.end..].starts_with(':'))?
            .end = file.span.end;
        self.add(&file, start, entries, false)
    }

    /// `[a.py:69](../src/a.py#L69)`, with the numbers in its text, its target, or both.
    fn link(&mut self, start: usize) -> Option<usize> {
        let window = &self.text[start..self.text.floor_char_boundary(start + 1000)];
        let link = pattern!(r#"^\[([^\[\]\n]*)\]\((?:<([^<>#\n]*)[^<>\n]*>|([^()# \n]*)[^() \n]*)(?: "[^"]*")?\)"#)
            .captures(window)?;
        let (label, target, end) = (link.get(1)?, link.get(2).or(link.get(3))?, start + link[0].len());
        if target.as_str().contains("://") {
            // The text of a link to a line on a forge describes that commit, not the work tree.
            return (link[0].contains("#L") || link[0].contains("/blob/")).then_some(end);
        }
        let path = target.as_str().split([':', '?']).next().filter(|path| may_be_path(path))?;
        let path_span = start + target.start()..start + target.start() + path.len();
        let numbers_at = pattern!(r"^(\?plain=1)?#L|^:")
            .find(&self.text[path_span.end..end])
            .map(|joint| path_span.end + joint.end());
        let in_target = numbers_at.and_then(|at| numbers::read_entry(&self.text[..end], at));
        let link = Some((path.replace("%20", " "), path_span.clone()));
        let mut labelled = scan(self.text, start + label.start()..start + label.end(), &[], &mut self.named.clone());
        labelled.retain(|cited| cited.is_continuation || path.rsplit('/').next() == cited.file.path.rsplit('/').next());
        let own = FileName { path: path.to_owned(), span: path_span, wider: None, link: link.clone() };
        for cited in &mut labelled {
            cited.file =
                if cited.is_continuation { own.clone() } else { FileName { link: link.clone(), ..cited.file.clone() } };
            (cited.is_continuation, cited.rivals) = (false, Vec::new());
        }
        self.name(labelled.first().map_or(&own, |cited| &cited.file));
        match (labelled.first_mut(), in_target) {
            (Some(first), Some(entry)) if first.lines.start == entry.lines.start => {
                first.lines.end = first.lines.end.max(entry.lines.end);
                first.numbers.push(entry.spans);
                first.span = start..end;
                self.found.append(&mut labelled);
            }
            (_, Some(entry)) => {
                let repeated =
                    pattern!(r"(?:^|[Ll]ines? |L)([0-9]+)").captures(label.as_str()).and_then(|each| each.get(1));
                let repeated =
                    repeated.and_then(|number| numbers::read_entry(self.text, start + label.start() + number.start()));
                let repeated = repeated.filter(|repeated| repeated.lines == entry.lines);
                self.found.append(&mut labelled);
                self.add(&own, start, vec![Entry { end, ..entry }], false);
                self.found.last_mut()?.numbers.extend(repeated.map(|repeated| repeated.spans));
            }
            (Some(_), None) => self.found.append(&mut labelled),
            (None, None) => return None,
        }
        Some(end)
    }
}
