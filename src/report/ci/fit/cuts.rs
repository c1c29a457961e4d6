//! The places where any Markdown can be cut short and stay well-formed.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::length;
use crate::text::words::is_one_of;
use crate::text::{line_end, pattern};

/// A paragraph or a line of more bytes than this may be cut between two words.
const LONG: usize = 1_000;
/// HTML elements that can be cut inside, and then closed.
const CONTAINERS: &str = "details div blockquote table thead tbody ul ol dl pre";
/// HTML elements that are kept whole or not at all.
const WHOLE_ELEMENTS: &str = "summary tr a b i em strong code sub sup script style textarea";

pub struct Cut {
    /// The end of the text that is kept, in bytes. No white space comes right before it.
    pub offset: usize,
    pub chars_before: usize,
    /// The lines that are lost in whole or in part, apart from blank ones.
    pub lines_after: usize,
    /// What closes the code fence and the HTML elements that are open there.
    pub closing: String,
}

/// A code fence or an HTML element.
struct Container {
    inside: Range<usize>,
    closing: String,
}

struct Structure<'t> {
    text: &'t str,
    /// For each offset, whether a cut there would split something.
    is_barred: Vec<bool>,
    containers: Vec<Container>,
    /// The HTML elements whose end has not been read yet, each with its opening tag.
    open_elements: Vec<(String, Range<usize>)>,
}

/// Every place to cut, in order.
pub fn find(text: &str) -> Vec<Cut> {
    let structure = Structure::read(text);
    let mut waiting = structure.containers.iter().peekable();
    let mut open: Vec<&Container> = Vec::new();
    let mut lines_left = text.lines().filter(|line| !line.trim().is_empty()).count();
    let mut cuts = Vec::new();
    let mut counted_to = 0;
    let mut chars_before = 0;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_end();
        for end in ends_in(content) {
            if end == content.len() {
                lines_left -= 1;
            }
            let offset = line_start + end;
            if structure.is_barred[offset] || lines_left == 0 {
                continue;
            }
            while let Some(container) = waiting.next_if(|it| it.inside.start <= offset) {
                open.push(container);
            }
            open.retain(|container| offset < container.inside.end);
            chars_before += length(&text[counted_to..offset]);
            counted_to = offset;
            cuts.push(Cut {
                offset,
                chars_before,
                lines_after: lines_left,
                closing: open.iter().rev().map(|it| it.closing.as_str()).collect(),
            });
        }
        line_start += line.len();
    }
    cuts
}

/// The end of a line that is not blank, and in a long one the end of each word.
fn ends_in(line: &str) -> Vec<usize> {
    if line.len() > LONG {
        let words = pattern!(r"\S+").find_iter(line);
        words.map(|word| word.end()).collect()
    } else if line.is_empty() {
        Vec::new()
    } else {
        vec![line.len()]
    }
}

impl<'t> Structure<'t> {
    fn read(text: &'t str) -> Self {
        let mut structure = Self {
            text,
            is_barred: vec![false; text.len() + 1],
            containers: Vec::new(),
            open_elements: Vec::new(),
        };
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
            match event {
                Event::Start(tag) => structure.read_element(&tag, span),
                Event::Code(_) => structure.keep_whole(span),
                Event::InlineHtml(_) => structure.read_html(span),
                _ => {}
            }
        }
        while !structure.open_elements.is_empty() {
            structure.close_element(text.len());
        }
        structure.containers.sort_by_key(|it| it.inside.start);
        structure
    }

    fn read_element(&mut self, tag: &Tag, span: Range<usize>) {
        match tag {
            Tag::Paragraph if span.len() <= LONG => self.keep_whole(span),
            Tag::Heading { .. } => self.keep_with_next(span),
            Tag::TableHead => {
                // The row of dashes is in no event.
                let dashes = self.text.len().min(line_end(self.text, span.start) + 1);
                let dashes_end = line_end(self.text, dashes);
                self.keep_with_next(span.start..dashes_end);
            }
            Tag::TableRow
            | Tag::Emphasis
            | Tag::Strong
            | Tag::Strikethrough
            | Tag::Link { .. }
            | Tag::Image { .. } => self.keep_whole(span),
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => self.read_fence(language, span),
            Tag::HtmlBlock => self.read_html(span),
            _ => {}
        }
    }

    fn read_fence(&mut self, language: &str, span: Range<usize>) {
        let before = &self.text[..span.start];
        let is_nested = !before.is_empty() && !before.ends_with('\n');
        // Half a graph is wrong or does not draw, and a nested fence needs its list's indent.
        if is_nested || language.starts_with("mermaid") {
            self.keep_whole(span);
            return;
        }
        let block = &self.text[span.clone()];
        let mark = if block.starts_with('~') { '~' } else { '`' };
        let fence: String = block.chars().take_while(|&c| c == mark).collect();
        self.keep_with_next(span.start..line_end(self.text, span.start));
        self.containers.push(Container {
            inside: span.start..self.end_of_content(&span),
            closing: format!("\n{fence}"),
        });
    }

    fn read_html(&mut self, span: Range<usize>) {
        let tags = pattern!(r"(?s)<!--.*?(?:-->|\z)|<(/?)([A-Za-z][A-Za-z0-9]*)[^>]*>");
        let text = self.text;
        for found in tags.captures_iter(&text[span.clone()]) {
            let Some(whole) = found.get(0) else { continue };
            let tag = span.start + whole.start()..span.start + whole.end();
            self.keep_whole(tag.clone());
            let Some(name) = found.get(2) else { continue };
            let name = name.as_str().to_ascii_lowercase();
            if &found[1] == "/" {
                if let Some(depth) = self.open_elements.iter().rposition(|it| it.0 == name) {
                    while self.open_elements.len() > depth {
                        self.close_element(tag.end);
                    }
                }
            } else if is_one_of(&name, CONTAINERS) || is_one_of(&name, WHOLE_ELEMENTS) {
                self.open_elements.push((name, tag));
            }
        }
    }

    /// Ends the innermost open element.
    fn close_element(&mut self, end: usize) {
        let Some((name, opening)) = self.open_elements.pop() else {
            return;
        };
        if name == "summary" {
            self.keep_with_next(opening.start..end);
        } else if is_one_of(&name, CONTAINERS) {
            self.keep_with_next(opening.clone());
            self.containers.push(Container {
                inside: opening.start..end,
                closing: format!("\n\n</{name}>"),
            });
        } else if end < self.text.len() {
            // One that is never closed, such as `<a name="top">`, holds nothing together.
            self.keep_whole(opening.start..end);
        }
    }

    fn keep_whole(&mut self, span: Range<usize>) {
        let end = self.end_of_content(&span);
        if span.start < end {
            self.is_barred[span.start + 1..end].fill(true);
        }
    }

    /// For what only introduces the text after it, such as a heading.
    fn keep_with_next(&mut self, span: Range<usize>) {
        let end = self.end_of_content(&span);
        self.keep_whole(span);
        self.is_barred[end] = true;
    }

    fn end_of_content(&self, span: &Range<usize>) -> usize {
        span.start + self.text[span.clone()].trim_end().len()
    }
}
