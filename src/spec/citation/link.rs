//! Links such as `[a.py:69](../src/a.py#L69)`, with the numbers in their label, target, or both.

use std::ops::Range;

use super::numbers::{self, Entry, Expect};
use super::path::{self, may_be_path};
use super::scanner::{self, Scanner};
use super::{Citation, FileName, Naming};
use crate::repo::paths;
use crate::text::pattern;

/// In bytes. Without a bound, every `[` would start a search to the end of the run.
const LONGEST_LINK: usize = 1000;

/// The parts of `[label](target#fragment)`.
struct Link {
    span: Range<usize>,
    label: Range<usize>,
    target: Range<usize>,
}

impl Link {
    fn parse(text: &str, start: usize) -> Option<Self> {
        let window = &text[start..text.floor_char_boundary(start + LONGEST_LINK)];
        let found = pattern!(concat!(
            r"^\[(?<label>[^\[\]\n]*)\]\(",
            r"(?:<(?<angled>[^<>#\n]*)[^<>\n]*>|(?<bare>[^()# \n]*)[^() \n]*)",
            r#"(?: "[^"]*")?\)"#,
        ))
        .captures(window)?;
        let in_text = |part: regex::Match| start + part.start()..start + part.end();
        Some(Self {
            span: in_text(found.get_match()),
            label: in_text(found.name("label")?),
            target: in_text(found.name("angled").or(found.name("bare"))?),
        })
    }

    /// The file that the link leads to, if its target can be one.
    fn file(&self, text: &str) -> Option<FileName> {
        let path = text[self.target.clone()].split([':', '?']).next()?;
        if !may_be_path(path) {
            return None;
        }
        let span = self.target.start..self.target.start + path.len();
        let decoded = path::decode(path);
        Some(FileName {
            link: Some((decoded, span.clone())),
            label: self.label_that_repeats(text, path),
            ..path::plain(path, span)
        })
    }

    /// The label without its backticks, if it is the end of `path`.
    fn label_that_repeats(&self, text: &str, path: &str) -> Option<Range<usize>> {
        let label = text[self.label.clone()].trim_start_matches('`');
        let start = self.label.end - label.len();
        let label = label.trim_end_matches('`');
        if label.is_empty() || !paths::ends_with(path, label) {
            return None;
        }
        Some(start..start + label.len())
    }

    /// The `#L69` or `:69` of the target.
    fn entry_in_target(&self, text: &str, file: &FileName) -> Option<Entry> {
        let text = &text[..self.span.end];
        let separator = pattern!(r"^(\?plain=1)?#L|^:").find(&text[file.span.end..])?;
        numbers::read_entry(text, file.span.end + separator.end(), Expect::OneOrMore)
    }

    /// The numbers of a label such as `line 69` or `L69-72`, which names no file.
    fn entry_in_label(&self, text: &str) -> Option<Entry> {
        let label = &text[self.label.clone()];
        let found = pattern!(r"(?:^|[Ll]ines? |[L:])([0-9]+)").captures(label)?;
        let at = self.label.start + found.get(1)?.start();
        numbers::read_entry(text, at, Expect::Several)
    }
}

impl Scanner<'_> {
    pub fn read_link(&mut self, start: usize) -> Option<usize> {
        let link = Link::parse(self.text, start)?;
        let end = link.span.end;
        if self.text[link.target.clone()].contains("://") {
            // The label of a link to a line on a forge describes that commit, and is passed over.
            let written = &self.text[link.span];
            if written.contains("#L") || written.contains("/blob/") {
                return Some(end);
            }
            return None;
        }
        let file = link.file(self.text)?;
        let mut in_label = self.citations_in_label(&link, &file);
        let subject = in_label.first().map_or(&file, |citation| &citation.file);
        self.named.add(subject, Naming::Subject);
        match (in_label.first_mut(), link.entry_in_target(self.text, &file)) {
            // The label and the target are one citation, whose numbers are written twice.
            (Some(first), Some(entry)) if first.lines.start == entry.lines.start => {
                first.lines.end = first.lines.end.max(entry.lines.end);
                first.numbers.push(entry.spans);
                first.span = link.span;
                self.found.append(&mut in_label);
            }
            (_, Some(entry)) => {
                self.found.append(&mut in_label);
                self.add_target(&link, &file, entry)?;
            }
            (Some(_), None) => self.found.append(&mut in_label),
            // The numbers may still follow the link, as in `[a.py](a.py):12`.
            (None, None) => return self.add(&file, start, self.numbers_after(end, &file.path)),
        }
        Some(end)
    }

    /// The citations in a link's label that are of the linked file.
    fn citations_in_label(&self, link: &Link, file: &FileName) -> Vec<Citation> {
        let mut named = self.named.clone();
        let mut citations = scanner::scan(self.text, link.label.clone(), &[], &mut named);
        let name = paths::name(&file.path);
        citations.retain(|citation| !citation.is_pathless);
        citations.retain(|it| it.is_continuation || paths::name(&it.file.path) == name);
        for citation in &mut citations {
            if citation.is_continuation {
                citation.file = file.clone();
            } else {
                citation.file.link = file.link.clone();
            }
            citation.is_continuation = false;
            citation.rivals.clear();
        }
        citations
    }

    /// Adds the citation in a link's target, with the label's numbers if they repeat it.
    fn add_target(&mut self, link: &Link, file: &FileName, mut entry: Entry) -> Option<()> {
        let in_label = link.entry_in_label(self.text);
        let repeated = in_label.filter(|it| it.lines.start == entry.lines.start);
        if let Some(repeated) = &repeated {
            entry.lines = entry.lines.max(repeated.lines);
        }
        entry.end = link.span.end;
        let index = self.found.len();
        self.add(file, link.span.start, vec![entry]);
        // Nothing was added if the sentence ties the link to a commit.
        let citation = self.found.get_mut(index)?;
        citation.numbers.extend(repeated.map(|it| it.spans));
        Some(())
    }
}
