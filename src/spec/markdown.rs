//! A document's blocks as spans of its source, from pulldown-cmark's events.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::Unreadable;
use super::citation::Prose;
use super::labels::{self, Label};
use crate::limits::MARKDOWN_DEPTH;
use crate::text::{line_end, line_start, lines_in, pattern};

pub enum Block {
    Heading(Heading),
    Label(Label),
    Item(Item),
    /// Prose outside any list, up to the next label.
    Paragraph(Range<usize>),
    Row(Row),
}

pub struct Heading {
    pub level: usize,
    pub words: Range<usize>,
    pub span: Range<usize>,
}

pub struct Item {
    pub span: Range<usize>,
    /// Where its words begin, after the bullet and any box.
    pub words: usize,
    pub mark: Option<char>,
    pub number: Option<u32>,
    pub depth: usize,
}

pub struct Row {
    pub span: Range<usize>,
    pub cells: Vec<Range<usize>>,
    pub is_header: bool,
}

pub struct Fence {
    pub span: Range<usize>,
    pub language: String,
    pub body: String,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct Markdown {
    pub blocks: Vec<Block>,
    pub prose: Vec<Prose>,
    /// Code spans, with their backticks.
    pub code: Vec<Range<usize>>,
    pub fences: Vec<Fence>,
    pub indented_code: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    /// Comments and struck-through text.
    pub hidden: Vec<Range<usize>>,
}

impl Block {
    pub fn start(&self) -> usize {
        match self {
            Self::Heading(Heading { span, .. })
            | Self::Label(Label { span, .. })
            | Self::Item(Item { span, .. })
            | Self::Paragraph(span)
            | Self::Row(Row { span, .. }) => span.start,
        }
    }
}

impl Markdown {
    pub fn parse(source: &str, body_start: usize) -> Result<Self, Unreadable> {
        let build = || {
            let mut builder = Builder {
                source,
                ..Builder::default()
            };
            let body = super::fences::keep_in_their_items(&source[body_start..]);
            let events = Parser::new_ext(
                &body,
                Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
            );
            let definitions = events
                .reference_definitions()
                .iter()
                .map(|(_, definition)| &definition.span);
            let mut definitions: Vec<_> = definitions
                .map(|span| span.start + body_start..span.end + body_start)
                .collect();
            definitions.sort_by_key(|span| span.start);
            for (event, span) in events.into_offset_iter() {
                builder.take(event, span.start + body_start..span.end + body_start);
                if builder.open_items.len() + builder.quote_depth > MARKDOWN_DEPTH {
                    return Err(Unreadable::TooDeep {
                        offset: span.start + body_start,
                    });
                }
            }
            builder.add_definitions(definitions);
            Ok(builder.markdown)
        };
        // pulldown-cmark is known to panic on rare input, and one document must not hide the rest.
        std::panic::catch_unwind(build).unwrap_or(Err(Unreadable::ParserFailed))
    }
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    markdown: Markdown,
    /// The run of inline text being gathered.
    run: Option<Range<usize>>,
    /// Indices into the blocks.
    open_items: Vec<usize>,
    quote_depth: usize,
    section: usize,
    in_fence: bool,
    in_indented_code: bool,
}

impl Builder<'_> {
    fn take(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(tag) => self.end(tag, span),
            Event::Text(text) if self.in_fence => self
                .markdown
                .fences
                .last_mut()
                .into_iter()
                .for_each(|fence| fence.body.push_str(&text)),
            Event::Text(_) if self.in_indented_code => {}
            Event::Html(_) => {}
            Event::Rule => self.end_paragraph(),
            Event::Code(_) => {
                self.markdown.code.push(span.clone());
                self.extend_run(span);
            }
            Event::InlineHtml(html) => {
                if html.starts_with("<!--") {
                    self.markdown.comments.push(span.clone());
                    self.hide(span.clone());
                } else if let Some(struck) =
                    pattern!(r"^<(del|s|strike)>[^\n]{0,2000}?</(del|s|strike)>")
                        .find(&self.source[span.start..])
                {
                    self.hide(span.start..span.start + struck.end());
                }
                self.extend_run(span);
            }
            _ => self.extend_run(span),
        }
    }

    fn start(&mut self, tag: Tag, span: Range<usize>) {
        match tag {
            Tag::Strikethrough if self.source[span.clone()].starts_with("~~") => {
                self.hide(span.clone());
                return self.extend_run(span);
            }
            Tag::Emphasis
            | Tag::Strong
            | Tag::Strikethrough
            | Tag::Link { .. }
            | Tag::Image { .. } => {
                return self.extend_run(span);
            }
            Tag::TableCell => {
                if let Some(Block::Row(row)) = self.markdown.blocks.last_mut() {
                    row.cells.push(span);
                }
                return;
            }
            _ => self.end_paragraph(),
        }
        match tag {
            Tag::BlockQuote(_) => self.quote_depth += 1,
            Tag::Item => {
                self.open_items.push(self.markdown.blocks.len());
                self.markdown.blocks.push(Block::Item(read_item(
                    self.source,
                    span,
                    self.open_items.len() - 1,
                )));
            }
            Tag::TableHead | Tag::TableRow => {
                self.markdown.blocks.push(Block::Row(Row {
                    span,
                    cells: Vec::new(),
                    is_header: tag == Tag::TableHead,
                }));
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.in_fence = true;
                let language = info
                    .split([' ', ','])
                    .next()
                    .unwrap_or_default()
                    .to_ascii_lowercase();
                let is_closed = is_closed_fence(&self.source[span.clone()]);
                self.markdown.fences.push(Fence {
                    span,
                    language,
                    body: String::new(),
                    is_closed,
                });
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => {
                self.in_indented_code = true;
                self.markdown.indented_code.push(span);
            }
            Tag::HtmlBlock => {
                for comment in
                    pattern!(r"(?s)<!--.*?(-->|\z)").find_iter(&self.source[span.clone()])
                {
                    let comment = span.start + comment.start()..span.start + comment.end();
                    self.markdown.comments.push(comment.clone());
                    self.hide(comment);
                }
                self.markdown.prose.push(Prose {
                    span,
                    section: self.section,
                });
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, span: Range<usize>) {
        match tag {
            TagEnd::Heading(level) => {
                self.section += 1;
                let words = self.run.clone().unwrap_or(span.start..span.start);
                // A rule straight under a label or list makes a heading of it, which no author means.
                if !self.source[span.clone()].trim_start().starts_with('#')
                    && self.source[words.clone()].starts_with("**")
                {
                    return self.end_paragraph();
                }
                self.take_run();
                self.markdown.blocks.push(Block::Heading(Heading {
                    level: level as usize,
                    words,
                    span,
                }));
            }
            TagEnd::TableHead | TagEnd::TableRow => drop(self.take_run()),
            TagEnd::CodeBlock => (self.in_fence, self.in_indented_code) = (false, false),
            TagEnd::BlockQuote(_) => self.quote_depth -= 1,
            TagEnd::Paragraph => self.end_paragraph(),
            TagEnd::Item => {
                self.end_paragraph();
                self.open_items.pop();
            }
            _ => {}
        }
    }

    /// The targets of reference links give no event, and may cite a line.
    fn add_definitions(&mut self, definitions: Vec<Range<usize>>) {
        let prose = &mut self.markdown.prose;
        for span in definitions {
            let index = prose.partition_point(|run| run.span.start < span.start);
            prose.insert(
                index,
                Prose {
                    span,
                    section: index
                        .checked_sub(1)
                        .map_or(0, |before| prose[before].section),
                },
            );
        }
    }

    fn hide(&mut self, span: Range<usize>) {
        if self
            .markdown
            .hidden
            .last()
            .is_none_or(|last| last.end <= span.start)
        {
            self.markdown.hidden.push(span);
        }
    }

    fn extend_run(&mut self, span: Range<usize>) {
        let run = self.run.get_or_insert(span.clone());
        run.end = run.end.max(span.end);
    }

    fn take_run(&mut self) -> Option<Range<usize>> {
        let span = self.run.take()?;
        self.markdown.prose.push(Prose {
            span: span.clone(),
            section: self.section,
        });
        Some(span)
    }

    fn open_item(&self, index: Option<&usize>) -> Option<&Item> {
        if let Block::Item(item) = &self.markdown.blocks[*index?] {
            Some(item)
        } else {
            None
        }
    }

    /// Ends a run of prose, and splits it at each line that its author meant as a label.
    fn end_paragraph(&mut self) {
        let Some(run) = self.take_run() else { return };
        let list_column = self
            .open_item(self.open_items.first())
            .map(|item| item.span.start - line_start(self.source, item.span.start));
        let leading = self
            .open_item(self.open_items.last())
            .filter(|item| item.words == run.start)
            .map(|item| item.span.end);
        let mut paragraph = list_column.is_none().then_some(run.start);
        for (start, line) in lines_in(self.source, run.clone()) {
            let indent = line.len() - line.trim_start().len();
            let Some(mut label) = labels::read(self.source, start + indent..start + line.len())
            else {
                continue;
            };
            match list_column {
                Some(_) if start == run.start && leading.is_some() && label.topic.is_some() => {
                    label.until = leading
                }
                Some(column) if start > run.start && indent <= column => self.cut_open_items(start),
                Some(_) => continue,
                None => {}
            }
            if let Some(from) = paragraph.filter(|&from| from < start) {
                self.markdown.blocks.push(Block::Paragraph(from..start));
            }
            paragraph = label.until.is_none().then_some(label.span.end);
            self.markdown.blocks.push(Block::Label(label));
        }
        if let Some(from) = paragraph.filter(|&from| from < run.end) {
            self.markdown.blocks.push(Block::Paragraph(from..run.end));
        }
    }

    fn cut_open_items(&mut self, offset: usize) {
        let end = self.source[..offset].trim_end().len();
        for &index in &self.open_items {
            if let Block::Item(item) = &mut self.markdown.blocks[index] {
                item.span.end = item.span.end.min(end).max(item.words);
            }
        }
    }
}

fn read_item(source: &str, span: Range<usize>, depth: usize) -> Item {
    let whole = &source[span.clone()];
    let start = span.end - whole.trim_start_matches([' ', '\t', '\n', '>']).len();
    let line = &source[start..line_end(source, start).min(span.end)];
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let after_bullet = line.get(digits + 1..).unwrap_or_default().trim_start();
    let mut chars = after_bullet
        .strip_prefix("~~")
        .unwrap_or(after_bullet)
        .chars();
    let (mark, words) = match (chars.next(), chars.next(), chars.next()) {
        (Some('['), Some(mark), Some(']'))
            if !chars.as_str().starts_with(['(', '[', ':']) && !mark.is_ascii_digit() =>
        {
            (Some(mark), chars.as_str().trim_start())
        }
        _ => (None, after_bullet),
    };
    let words = start + line.len() - words.len();
    Item {
        span: start..(span.start + whole.trim_end().len()).max(words),
        words,
        mark,
        number: line[..digits].parse().ok(),
        depth,
    }
}

fn is_closed_fence(block: &str) -> bool {
    let block = block.trim();
    let marker = &block[..block
        .bytes()
        .take_while(|byte| b"`~".contains(byte))
        .count()];
    block.rsplit_once('\n').is_some_and(|(_, last)| {
        let last = last.trim_start_matches([' ', '\t', '>']);
        last.starts_with(marker) && last.trim_matches(['`', '~']).is_empty()
    })
}
