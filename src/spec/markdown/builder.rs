//! Gathers pulldown-cmark's events into blocks.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Block, Fence, Heading, Item, Markdown, Row, fences};
use crate::config::Labels;
use crate::limits::MARKDOWN_DEPTH;
use crate::spec::citation::Prose;
use crate::spec::{Claim, Unreadable, front, labels, marks};
use crate::text::{line_end, line_start, lines_in, pattern};

/// How many characters, of up to four bytes, `<del>` can strike through.
const STRUCK_REACH: usize = 2000;

pub fn build(source: &str, own_labels: &Labels) -> Result<Markdown, Unreadable> {
    let body_start = front::body_start(source);
    let in_source = |span: &Range<usize>| span.start + body_start..span.end + body_start;
    let body = fences::blank_unindented_lines(&source[body_start..]);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let parser = Parser::new_ext(&body, options);
    let link_definitions = parser
        .reference_definitions()
        .iter()
        .map(|(_, definition)| in_source(&definition.span))
        .collect();
    let mut builder = Builder {
        source,
        own_labels: own_labels.clone(),
        ..Builder::default()
    };
    for (event, span) in parser.into_offset_iter() {
        let span = in_source(&span);
        let offset = span.start;
        builder.add_event(event, span);
        if builder.open_items.len() + builder.quote_depth > MARKDOWN_DEPTH {
            return Err(Unreadable::TooDeep { offset });
        }
    }
    builder.add_link_definitions(link_definitions);
    builder.markdown.body_start = body_start;
    Ok(builder.markdown)
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    own_labels: Labels,
    markdown: Markdown,
    /// The run of inline text being gathered.
    run: Option<Range<usize>>,
    /// The list items that have not ended yet, outermost first, as indices into the blocks.
    open_items: Vec<usize>,
    quote_depth: usize,
    /// How many headings have been passed.
    section: usize,
    in_fence: bool,
    in_indented_code: bool,
}

impl Builder<'_> {
    fn add_event(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(tag) => self.end(tag, span),
            Event::Text(text) if self.in_fence => {
                if let Some(fence) = self.markdown.fences.last_mut() {
                    fence.body.push_str(&text);
                }
            }
            Event::Text(_) if self.in_indented_code => {}
            Event::Html(_) => {}
            Event::Rule => self.end_paragraph(),
            Event::Code(_) => {
                self.markdown.code.push(span.clone());
                self.extend_run(span);
            }
            Event::InlineHtml(html) => self.add_inline_html(&html, span),
            _ => self.extend_run(span),
        }
    }

    fn start(&mut self, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::Strikethrough => {
                // A single tilde more often means "about", as in `~12`.
                if self.source[span.clone()].starts_with("~~") {
                    self.hide(span.clone());
                }
                self.extend_run(span);
            }
            Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. } => {
                self.extend_run(span);
            }
            Tag::TableCell => {
                if let Some(Block::Row(row)) = self.markdown.blocks.last_mut() {
                    row.cells.push(span);
                }
            }
            _ => {
                self.end_paragraph();
                self.start_block(tag, span);
            }
        }
    }

    fn start_block(&mut self, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::BlockQuote(_) => self.quote_depth += 1,
            Tag::Item => {
                let item = read_item(self.source, span, self.open_items.len());
                self.open_items.push(self.markdown.blocks.len());
                self.markdown.blocks.push(Block::Item(item));
            }
            Tag::TableHead | Tag::TableRow => self.markdown.blocks.push(Block::Row(Row {
                span,
                cells: Vec::new(),
                is_header: tag == Tag::TableHead,
            })),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.in_fence = true;
                let language = info.split([' ', ',']).next().unwrap_or_default();
                self.markdown.fences.push(Fence {
                    is_closed: fences::is_closed(&self.source[span.clone()]),
                    span,
                    language: language.to_ascii_lowercase(),
                    body: String::new(),
                });
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => {
                self.in_indented_code = true;
                self.markdown.indented_code.push(span);
            }
            Tag::HtmlBlock => self.add_html_block(span),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, span: Range<usize>) {
        match tag {
            TagEnd::Heading(level) => self.end_heading(level as usize, span),
            TagEnd::TableHead | TagEnd::TableRow => {
                self.end_run();
            }
            TagEnd::CodeBlock => {
                self.in_fence = false;
                self.in_indented_code = false;
            }
            TagEnd::BlockQuote(_) => self.quote_depth -= 1,
            TagEnd::Paragraph => self.end_paragraph(),
            TagEnd::Item => {
                self.end_paragraph();
                self.open_items.pop();
            }
            _ => {}
        }
    }

    fn end_heading(&mut self, level: usize, span: Range<usize>) {
        self.section += 1;
        let words = self.run.clone().unwrap_or(span.start..span.start);
        // To Markdown, `---` straight under a bold label makes it a heading. The author meant a
        // label and a rule.
        let is_underlined = !self.source[span.clone()].trim_start().starts_with('#');
        if is_underlined && self.source[words.clone()].starts_with("**") {
            self.end_paragraph();
            return;
        }
        self.end_run();
        let title = &self.source[words.clone()];
        let heading = Heading {
            level,
            topic: labels::own_topic(title, &self.own_labels).or_else(|| labels::topic(title)),
            words,
            span,
        };
        self.markdown.blocks.push(Block::Heading(heading));
    }

    fn add_inline_html(&mut self, html: &str, span: Range<usize>) {
        if html.starts_with("<!--") {
            self.add_comment(span.clone());
        } else if let Some(length) = struck_length(&self.source[span.start..]) {
            self.hide(span.start..span.start + length);
        }
        self.extend_run(span);
    }

    fn add_html_block(&mut self, span: Range<usize>) {
        for comment in pattern!(r"(?s)<!--.*?(-->|\z)").find_iter(&self.source[span.clone()]) {
            self.add_comment(span.start + comment.start()..span.start + comment.end());
        }
        self.add_prose(span);
    }

    fn add_comment(&mut self, span: Range<usize>) {
        self.markdown.comments.push(span.clone());
        self.hide(span);
    }

    fn add_prose(&mut self, span: Range<usize>) {
        let section = self.section;
        self.markdown.prose.push(Prose { span, section });
    }

    /// The targets of reference links give no event, and may cite a line.
    fn add_link_definitions(&mut self, mut definitions: Vec<Range<usize>>) {
        definitions.sort_by_key(|span| span.start);
        let prose = &mut self.markdown.prose;
        for span in definitions {
            let index = prose.partition_point(|run| run.span.start < span.start);
            let section = prose[..index].last().map_or(0, |before| before.section);
            prose.insert(index, Prose { span, section });
        }
    }

    /// Hides a span, unless it is inside one that is hidden already.
    fn hide(&mut self, span: Range<usize>) {
        let hidden = &mut self.markdown.hidden;
        if hidden.last().is_none_or(|last| last.end <= span.start) {
            hidden.push(span);
        }
    }

    fn extend_run(&mut self, span: Range<usize>) {
        let run = self.run.get_or_insert(span.clone());
        run.end = run.end.max(span.end);
    }

    /// Keeps the run being gathered as prose, and gives its span.
    fn end_run(&mut self) -> Option<Range<usize>> {
        let span = self.run.take()?;
        self.add_prose(span.clone());
        Some(span)
    }

    /// Ends a run of prose, and splits it at each line that its author meant as a label.
    fn end_paragraph(&mut self) {
        let Some(run) = self.end_run() else { return };
        let list_column = self.list_column();
        // Prose in a list is part of its item, and no paragraph of its own.
        let mut paragraph_start = list_column.is_none().then_some(run.start);
        for (start, line) in lines_in(self.source, run.clone()) {
            let indent = line.len() - line.trim_start().len();
            let words = start + indent..start + line.len();
            let Some(mut label) = labels::read(self.source, words, &self.own_labels) else {
                continue;
            };
            if labels::goes_on_a_sentence(&self.source[run.start..start], line) {
                continue;
            }
            if let Some(column) = list_column {
                if start == run.start {
                    // A known label may lead an item, as in `- **Depends on:** A`.
                    label.item_end = self.end_of_item_led_from(start);
                    if label.item_end.is_none() || label.topic.is_none() {
                        continue;
                    }
                } else if indent <= column {
                    // With no blank line before it, Markdown takes a label for more of the item.
                    self.cut_open_items(start);
                } else {
                    continue;
                }
            }
            self.add_paragraph(paragraph_start, start);
            paragraph_start = label.item_end.is_none().then_some(label.span.end);
            self.markdown.blocks.push(Block::Label(label));
        }
        self.add_paragraph(paragraph_start, run.end);
    }

    fn add_paragraph(&mut self, start: Option<usize>, end: usize) {
        if let Some(start) = start
            && start < end
        {
            self.markdown.blocks.push(Block::Paragraph(start..end));
        }
    }

    /// The column of the outermost open item's bullet, or `None` outside a list.
    fn list_column(&self) -> Option<usize> {
        let item = self.markdown.blocks[*self.open_items.first()?].as_item()?;
        Some(item.span.start - line_start(self.source, item.span.start))
    }

    /// Where the innermost open item ends, if its words begin at `offset`.
    fn end_of_item_led_from(&self, offset: usize) -> Option<usize> {
        let item = self.markdown.blocks[*self.open_items.last()?].as_item()?;
        (item.words_start == offset).then_some(item.span.end)
    }

    /// Makes every open item end before `offset`.
    fn cut_open_items(&mut self, offset: usize) {
        let end = self.source[..offset].trim_end().len();
        for &index in &self.open_items {
            if let Block::Item(item) = &mut self.markdown.blocks[index] {
                item.span.end = item.span.end.min(end).max(item.words_start);
            }
        }
    }
}

/// How much of `text` is struck through by the tag that it begins with, if that closes on its line.
fn struck_length(text: &str) -> Option<usize> {
    let start = pattern!("^<(del|s|strike)>").find(text)?.end();
    let near = &text[start..text.floor_char_boundary(start + STRUCK_REACH * 4 + "</strike>".len())];
    let closing = pattern!("</(del|s|strike)>").find(&near[..line_end(near, 0)])?;
    (near[..closing.start()].chars().count() <= STRUCK_REACH).then_some(start + closing.end())
}

fn read_item(source: &str, span: Range<usize>, depth: usize) -> Item {
    let whole = &source[span.clone()];
    let start = span.end - whole.trim_start_matches([' ', '\t', '\n', '>']).len();
    let line = &source[start..line_end(source, start).min(span.end)];
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let after_bullet = line.get(digits + 1..).unwrap_or_default();
    let after_bullet = after_bullet.trim_start_matches(marks::is_blank);
    // In `(P0) [x] Works` the box comes after an ornament.
    let at_mark = marks::from_first_mark(after_bullet);
    let emoji = read_emoji(at_mark);
    let (mark, words) = match emoji.or_else(|| read_box(at_mark)) {
        Some((mark, words)) => (Some(mark), words),
        None => (None, after_bullet),
    };
    let words_start = start + line.len() - words.len();
    let end = span.start + whole.trim_end().len();
    Item {
        span: start..end.max(words_start),
        words_start,
        mark,
        has_emoji_mark: emoji.is_some(),
        number: line[..digits].parse().ok(),
        depth,
    }
}

/// The box that an emoji stands for, bare or in brackets, and the words after it.
fn read_emoji(text: &str) -> Option<(char, &str)> {
    let (claim, words) = match text.strip_prefix('[') {
        Some(inside) => {
            let (claim, rest) = marks::leading(inside)?;
            (claim, rest.strip_prefix(']')?)
        }
        None => marks::leading(text)?,
    };
    // In `✅ [x] Works` the box has the say.
    if let Some(written) = read_box(words) {
        return Some(written);
    }
    let mark = match claim {
        Claim::Done => 'x',
        Claim::Open => ' ',
        _ => '~',
    };
    Some((mark, words.trim_start()))
}

/// The character in the box that `text` begins with, and the words after the box.
fn read_box(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix("~~").unwrap_or(text);
    let mut chars = text.strip_prefix('[')?.chars();
    let mark = chars.next()?;
    let rest = chars.as_str().strip_prefix(']')?;
    // `[x](url)` is a link, and `[1]` is a footnote.
    if rest.starts_with(['(', '[', ':']) || mark.is_ascii_digit() {
        return None;
    }
    Some((mark, rest.trim_start_matches('\u{FFFD}').trim_start()))
}
