//! One pass over a run of prose that finds its citations and the files that it names.

use std::ops::Range;

use super::numbers::{self, Entry, Lead};
use super::spelling::{has_known_extension, is_path_char, may_be_path};
use super::{Citation, FileName, Naming};
use crate::text::{pattern, span_at};

/// How many earlier files a continuation keeps as rivals.
const RIVALS: usize = 4;

struct Scanner<'a> {
    /// The source up to the end of the run.
    text: &'a str,
    start: usize,
    /// The files named so far in the section, oldest first.
    named: &'a mut Vec<(FileName, Naming)>,
    found: Vec<Citation>,
}

pub fn scan(
    source: &str,
    run: Range<usize>,
    hidden: &[Range<usize>],
    named: &mut Vec<(FileName, Naming)>,
) -> Vec<Citation> {
    let mut scanner = Scanner {
        text: &source[..run.end],
        start: run.start,
        named,
        found: Vec::new(),
    };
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
    fn name(&mut self, file: &FileName, naming: Naming) {
        self.named.retain(|(earlier, _)| earlier.path != file.path);
        self.named.retain(|(_, naming)| *naming != Naming::Perhaps);
        self.named.drain(..self.named.len().saturating_sub(RIVALS));
        self.named.push((file.clone(), naming));
    }

    /// Adds a citation for each entry, the first of which begins at `start`, and gives where they end.
    fn add(&mut self, file: &FileName, start: usize, entries: Vec<Entry>) -> Option<usize> {
        let end = entries.last()?.end;
        // Like an address that is pinned to a commit, "at a.py:12 on 3f9c2ab" describes that commit.
        let commit =
            pattern!(r"^`?\)?\s+(?:on|at|as of|@)\s+(?:commit\s+)?`?([0-9a-f]{7,40})(?-u:\b)")
                .captures(&self.text[end..]);
        let is_of_the_past = commit.is_some_and(|commit| {
            commit[1].contains(char::is_alphabetic) && commit[1].contains(char::is_numeric)
        });
        for (index, entry) in entries.into_iter().enumerate().filter(|_| !is_of_the_past) {
            self.found.push(Citation {
                file: file.clone(),
                is_continuation: index > 0 && self.text[..entry.spans.start.start].ends_with(':'),
                rivals: Vec::new(),
                lines: entry.lines,
                span: if index == 0 {
                    start
                } else {
                    entry.spans.start.start
                }..entry.end,
                numbers: vec![entry.spans],
                name: None,
                hints: Vec::new(),
                context: String::new(),
            });
        }
        Some(end)
    }

    /// As [`Self::add`], for a file that is written with its numbers.
    fn add_with_file(
        &mut self,
        file: &FileName,
        start: usize,
        entries: Vec<Entry>,
    ) -> Option<usize> {
        let end = self.add(file, start, entries)?;
        if !pattern!(r"\.(com|org|net|io|dev|app|local|internal)$").is_match(&file.path) {
            self.name(file, Naming::Subject);
        }
        Some(end)
    }

    /// `` `:1791` ``
    fn continuation(&mut self, tick: usize) -> Option<usize> {
        self.text[tick..].strip_prefix("`:")?;
        let before = &self.text[self
            .text
            .floor_char_boundary(tick.saturating_sub(24))
            .max(self.start)..tick];
        let entries = numbers::read_list(self.text, tick + 2, Lead::Plain);
        let end = entries.last()?.end;
        // In `` `a.py`:12 `` the backtick closes the path; the word rule reads that.
        if before.ends_with(is_path_char) && !before.ends_with(['/', '-'])
            || !self.text[end..].starts_with(['`', ' '])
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
        let (file, rivals) = match self.file_after(end + 1) {
            Some(file) => (file, Vec::new()),
            None => self.last_named(tick)?,
        };
        let first = self.found.len();
        self.add(&file, tick + 1, entries)?;
        self.found[first..]
            .iter_mut()
            .for_each(|cited| (cited.is_continuation, cited.rivals) = (true, rivals.clone()));
        Some(end)
    }

    /// The file that a continuation goes on from, and the others named shortly before it.
    fn last_named(&self, at: usize) -> Option<(FileName, Vec<(FileName, Naming)>)> {
        let index = self
            .named
            .iter()
            .rposition(|(_, naming)| *naming != Naming::Perhaps)?;
        let (file, naming) = &self.named[index];
        let is_in_passing = *naming == Naming::Aside
            && (file.span.end < self.start
                || pattern!(r"[.;!?][*)]*\s").is_match(&self.text[file.span.end..at]));
        let later = self.named[index + 1..].iter().rev().cloned();
        let earlier = self.named[..index]
            .iter()
            .rev()
            .filter(|(_, naming)| *naming != Naming::Perhaps);
        let as_rival = |(rival, naming): &(FileName, Naming)| {
            (
                rival.clone(),
                if is_in_passing {
                    *naming
                } else {
                    Naming::Aside
                },
            )
        };
        Some((file.clone(), later.chain(earlier.map(as_rival)).collect()))
    }

    /// The file in "… of `a.py`", unless it has numbers of its own.
    fn file_after(&self, at: usize) -> Option<FileName> {
        let start = at
            + pattern!(r"^\s+(?:of|in)[\s>]+`*")
                .find(&self.text[at..])?
                .end();
        let rest = &self.text[start..];
        let file = self.file_at(
            start,
            &rest[..rest.find(|c| !is_path_char(c)).unwrap_or(rest.len())],
        )?;
        (has_known_extension(&file.path) && !self.text[file.span.end..].starts_with(':'))
            .then_some(file)
    }

    fn word(&mut self, start: usize) -> usize {
        let rest = &self.text[start..];
        let run = &rest[..rest.find(|c| !is_path_char(c)).unwrap_or(rest.len())];
        if rest[run.len()..].starts_with("://") {
            return start
                + rest
                    .find([' ', '\n', '`', ')', '>', '|', '"'])
                    .unwrap_or(rest.len());
        }
        if matches!(run, "line" | "lines" | "Line" | "Lines") {
            return self.lines_of(start, run).unwrap_or(start + run.len());
        }
        let is_a_plain_word = !run.trim_end_matches('.').contains(['.', '/'])
            && !rest[run.len()..].starts_with([':', '#', '`']);
        if is_a_plain_word && !run.trim_end_matches('.').ends_with("file") {
            return start + run.len();
        }
        // After `{a,b}.py` the file last named is no longer the one that the reader has in mind.
        if self.text[..start].ends_with('}')
            && has_known_extension(&format!("x{}", run.trim_end_matches('.')))
        {
            self.named.clear();
            return start + run.len();
        }
        let cited = self
            .file_at(start, run)
            .and_then(|file| self.cited(&file).or_else(|| self.merely_named(&file)));
        cited.unwrap_or(start + run.len())
    }

    fn file_at(&self, start: usize, run: &str) -> Option<FileName> {
        // Scripts without spaces run straight into a path; `wider` keeps the reading in which they are part of it.
        let unspaced = run
            .rfind(|c: char| c >= '\u{2E80}')
            .filter(|&at| !run[..at].contains('/'))
            .map(|at| run.ceil_char_boundary(at + 1));
        let after_script =
            unspaced.filter(|&at| run[at..].starts_with(|c: char| c.is_ascii_alphabetic()));
        let path = run[after_script.unwrap_or(0)..].trim_start_matches(['-', '@']);
        let path = if path.starts_with("...") {
            path.trim_start_matches(['.', '/'])
        } else {
            path
        };
        let closing_marks = || {
            pattern!("^:[0-9-]+(_{1,2})")
                .captures(&self.text[start + run.len()..])?
                .get(1)
        };
        let path = path
            .strip_prefix('_')
            .and_then(|_| path.strip_prefix(closing_marks()?.as_str()))
            .unwrap_or(path);
        let from = start + run.len() - path.len();
        let path = path.trim_end_matches(['.', '-']);
        let span = from..from + path.len();
        if !may_be_path(path) {
            return None;
        }
        let before = &self.text[self
            .text
            .floor_char_boundary(from.saturating_sub(120))
            .max(self.start)..from];
        let in_code = before
            .rsplit_once('`')
            .map(|(_, code)| code)
            .filter(|code| code.starts_with(is_path_char) && !code.contains([':', '\n', ',']));
        let wider = in_code
            .map(|code| format!("{code}{path}"))
            .or_else(|| after_script.map(|_| run.to_owned()));
        Some(FileName {
            path: path.to_owned(),
            span,
            wider,
            link: None,
            label: None,
        })
    }

    /// The numbers in `:12`, `#L12` or `` ` (lines 41-74) ``, after a path that ends at `at`.
    fn numbers_after(&self, at: usize, path: &str) -> Option<Vec<Entry>> {
        let rest = &self.text[at..];
        let joint = match rest.as_bytes() {
            [b':', ..] | [b'#', b'L', ..] => &rest[..1],
            [b'`', b':', b'1'..=b'9', ..] => &rest[..2],
            _ if has_known_extension(path) => {
                let worded = pattern!(
                    r"^`*\**,?\s[\s>]*\(?(?:(?:(?:at|around|on)\s+|~)?[Ll]ines?\s[\s>]*|L)"
                )
                .find(rest)?;
                // "L2 cache" names a level.
                let is_a_level = worded.as_str().ends_with('L')
                    && pattern!("^[0-9][ -][a-z]").is_match(&rest[worded.end()..]);
                (!is_a_level).then_some(worded.as_str())?
            }
            _ => return None,
        };
        Some(numbers::read_list(
            self.text,
            at + joint.len(),
            if joint.contains("ines") {
                Lead::Plural
            } else {
                Lead::Plain
            },
        ))
    }

    fn cited(&mut self, file: &FileName) -> Option<usize> {
        self.add_with_file(
            file,
            file.span.start,
            self.numbers_after(file.span.end, &file.path)?,
        )
    }

    fn merely_named(&mut self, file: &FileName) -> Option<usize> {
        let (before, after) = (
            &self.text[self.start..file.span.start],
            &self.text[file.span.end..],
        );
        let is_set_as_code = before.ends_with('`') || file.path.contains('/');
        let is_pattern = before.ends_with(['*', '>', '}']) && !before.ends_with("**");
        let is_subject = pattern!(r"^\W*((?i:in|files?)\W+)?$").is_match(before)
            || pattern!(r"^[`*]*:").is_match(after);
        if has_known_extension(&file.path)
            && !is_pattern
            && (is_set_as_code || !file.path.starts_with(char::is_uppercase))
        {
            self.name(
                file,
                if is_subject {
                    Naming::Subject
                } else {
                    Naming::Aside
                },
            );
        } else if before.ends_with('`')
            && after.starts_with('`')
            && (file.path.contains('/') || file.path.starts_with('.'))
        {
            let is_full = self
                .named
                .iter()
                .filter(|(_, naming)| *naming == Naming::Perhaps)
                .count()
                >= 2;
            let oldest = self
                .named
                .iter()
                .position(|(_, naming)| *naming == Naming::Perhaps)
                .filter(|_| is_full);
            oldest
                .into_iter()
                .for_each(|index| drop(self.named.remove(index)));
            self.named.push((file.clone(), Naming::Perhaps));
        }
        None
    }

    /// ``lines 96-98 of `a.py` ``
    fn lines_of(&mut self, start: usize, word: &str) -> Option<usize> {
        let numbers_at = start
            + word.len()
            + pattern!(r"^\s[\s>]*")
                .find(&self.text[start + word.len()..])?
                .end();
        let mut entries = numbers::read_list(
            self.text,
            numbers_at,
            if word.ends_with('s') {
                Lead::Plural
            } else {
                Lead::Plain
            },
        );
        let last = entries.last_mut()?;
        let file = self.file_after(last.end)?;
        last.end = file.span.end;
        self.add_with_file(&file, start, entries)
    }

    /// `[a.py:69](../src/a.py#L69)`, with the numbers in its text, its target, or both.
    fn link(&mut self, start: usize) -> Option<usize> {
        let window = &self.text[start..self.text.floor_char_boundary(start + 1000)];
        let link = pattern!(
            r#"^\[([^\[\]\n]*)\]\((?:<([^<>#\n]*)[^<>\n]*>|([^()# \n]*)[^() \n]*)(?: "[^"]*")?\)"#
        )
        .captures(window)?;
        let (label, target, end) = (
            link.get(1)?,
            link.get(2).or(link.get(3))?,
            start + link[0].len(),
        );
        if target.as_str().contains("://") {
            // The text of a link to a line on a forge describes that commit, not the work tree.
            return (link[0].contains("#L") || link[0].contains("/blob/")).then_some(end);
        }
        let path = target
            .as_str()
            .split([':', '?'])
            .next()
            .filter(|path| may_be_path(path))?;
        let path_span = start + target.start()..start + target.start() + path.len();
        let numbers_at = pattern!(r"^(\?plain=1)?#L|^:")
            .find(&self.text[path_span.end..end])
            .map(|joint| path_span.end + joint.end());
        let in_target =
            numbers_at.and_then(|at| numbers::read_entry(&self.text[..end], at, Lead::Plain));
        let link = Some((path.replace("%20", " "), path_span.clone()));
        let mut labelled = scan(
            self.text,
            start + label.start()..start + label.end(),
            &[],
            &mut self.named.clone(),
        );
        labelled.retain(|cited| {
            cited.is_continuation || path.rsplit('/').next() == cited.file.path.rsplit('/').next()
        });
        let bare_label = label.as_str().trim_matches('`');
        let label_start = start + label.end() - label.as_str().trim_start_matches('`').len();
        let repeats_path =
            !bare_label.is_empty() && crate::repo::paths::ends_with(path, bare_label);
        let own = FileName {
            path: path.to_owned(),
            span: path_span,
            wider: None,
            link: link.clone(),
            label: repeats_path.then(|| label_start..label_start + bare_label.len()),
        };
        for cited in &mut labelled {
            cited.file = if cited.is_continuation {
                own.clone()
            } else {
                FileName {
                    link: link.clone(),
                    ..cited.file.clone()
                }
            };
            (cited.is_continuation, cited.rivals) = (false, Vec::new());
        }
        self.name(
            labelled.first().map_or(&own, |cited| &cited.file),
            Naming::Subject,
        );
        match (labelled.first_mut(), in_target) {
            (Some(first), Some(entry)) if first.lines.start == entry.lines.start => {
                first.lines.end = first.lines.end.max(entry.lines.end);
                first.numbers.push(entry.spans);
                first.span = start..end;
                self.found.append(&mut labelled);
            }
            (_, Some(entry)) => {
                let repeated = pattern!(r"(?:^|[Ll]ines? |[L:])([0-9]+)")
                    .captures(label.as_str())
                    .and_then(|each| each.get(1));
                let repeated = repeated
                    .and_then(|number| {
                        numbers::read_entry(
                            self.text,
                            start + label.start() + number.start(),
                            Lead::Plural,
                        )
                    })
                    .filter(|repeated| repeated.lines.start == entry.lines.start);
                let lines = repeated
                    .as_ref()
                    .map_or(entry.lines, |repeated| repeated.lines.max(entry.lines));
                self.found.append(&mut labelled);
                let index = self.found.len();
                self.add(
                    &own,
                    start,
                    vec![Entry {
                        end,
                        lines,
                        ..entry
                    }],
                );
                self.found
                    .get_mut(index)?
                    .numbers
                    .extend(repeated.map(|repeated| repeated.spans));
            }
            (Some(_), None) => self.found.append(&mut labelled),
            (None, None) => return self.add(&own, start, self.numbers_after(end, path)?),
        }
        Some(end)
    }
}
