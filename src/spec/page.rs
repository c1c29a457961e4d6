//! One parsed document, with the look-ups that every dialect's reader needs.

use std::ops::Range;

use super::front::FrontMatter;
use super::markdown::{Block, Heading, Item, Markdown};
use super::{Claim, Criterion, Form, Offer, dependency, ids};
use crate::text::words::collapse;
use crate::text::{Text, indent_of, line_end, span_at};

pub struct Page<'a> {
    pub path: &'a str,
    pub text: &'a Text,
    pub markdown: &'a Markdown,
    pub front: &'a FrontMatter,
    pub ids: &'a ids::Grammar,
}

/// A heading, and the blocks under it up to the next heading of its level or above.
pub struct Section<'a> {
    pub heading: &'a Heading,
    pub title: &'a str,
    pub blocks: &'a [Block],
    pub end: usize,
}

pub fn items(blocks: &[Block]) -> impl Iterator<Item = &Item> {
    blocks.iter().filter_map(|block| {
        if let Block::Item(item) = block {
            Some(item)
        } else {
            None
        }
    })
}

/// The spans that begin inside `outer`, among spans in order.
pub fn within<'a, T>(
    sorted: &'a [T],
    outer: &Range<usize>,
    start: impl Fn(&T) -> usize,
) -> &'a [T] {
    let rest = &sorted[sorted.partition_point(|each| start(each) < outer.start)..];
    &rest[..rest.partition_point(|each| start(each) < outer.end)]
}

impl<'a> Page<'a> {
    pub fn source(&self) -> &'a str {
        self.text.as_str()
    }

    pub fn name(&self) -> String {
        self.path
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_lowercase()
    }

    pub fn folder(&self) -> &'a str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn title(&self) -> String {
        let heading = self
            .sections()
            .next()
            .filter(|section| section.heading.level == 1)
            .map(|section| plain(section.title));
        self.front.title.clone().or(heading).unwrap_or_default()
    }

    pub fn sections(&self) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let (blocks, source) = (&self.markdown.blocks, self.source());
        blocks.iter().enumerate().filter_map(move |(index, block)| {
            let Block::Heading(heading) = block else {
                return None;
            };
            let rest = &blocks[index + 1..];
            let length = rest.iter().position(
                |block| matches!(block, Block::Heading(next) if next.level <= heading.level),
            );
            let end = length.map_or(source.len(), |length| rest[length].start());
            Some(Section {
                heading,
                title: &source[heading.words.clone()],
                blocks: &rest[..length.unwrap_or(rest.len())],
                end,
            })
        })
    }

    /// Whether `offset` is in a code block or a comment.
    pub fn is_literal(&self, offset: usize) -> bool {
        let fences = &self.markdown.fences;
        fences
            .get(fences.partition_point(|fence| fence.span.end <= offset))
            .is_some_and(|fence| fence.span.start <= offset)
            || span_at(&self.markdown.comments, offset).is_some()
    }

    pub fn words(&self, item: &Item) -> &'a str {
        &self.source()[item.words..item.span.end]
    }

    /// A criterion from a list item, whose ID, if it has one, is written at `id`.
    pub fn item_criterion(&self, item: &Item, id: Option<ids::Mention>, form: Form) -> Criterion {
        let claim = match item.mark {
            Some('x' | 'X') => Claim::Done,
            Some(' ') => Claim::Open,
            Some(_) => Claim::Started,
            None => Claim::None,
        };
        self.criterion(
            item.span.clone(),
            item.words..item.span.end,
            id,
            claim,
            form,
        )
    }

    pub fn criterion(
        &self,
        span: Range<usize>,
        words: Range<usize>,
        id: Option<ids::Mention>,
        claim: Claim,
        form: Form,
    ) -> Criterion {
        let source = self.source();
        let first_line = words.start..line_end(source, words.start).min(words.end);
        let (opening, body) = match &id {
            Some(id) => after_id(source, words.start, id.span.end.min(words.end), words.end),
            None => ("", words.clone()),
        };
        let fences = within(&self.markdown.fences, &body, |fence| fence.span.start)
            .iter()
            .map(|fence| &fence.span);
        let comments = within(&self.markdown.comments, &body, |comment| comment.start);
        let markdown = dedent(&(opening.to_owned() + &without(source, &body, comments.iter())));
        Criterion {
            claim: if self.is_struck(&words) || self.is_struck(&body) {
                Claim::Dropped
            } else {
                claim
            },
            text: collapse(&(opening.to_owned() + &without(source, &body, fences.chain(comments)))),
            lead: id.as_ref().map_or(first_line, |id| id.span.clone()),
            id: id.map(|id| id.id),
            phase: None,
            offer: Offer::read(self, &words),
            blockers: dependency::blockers(&source[words]),
            form,
            span,
            markdown,
        }
    }

    /// Whether the first paragraph is all struck through, but for a remark set off after it.
    fn is_struck(&self, words: &Range<usize>) -> bool {
        let source = self.source();
        let start = words.end - source[words.clone()].trim_start_matches(['*', '_']).len();
        let mut end = start;
        while let Some(struck) = span_at(&self.markdown.hidden, end)
            .filter(|span| source[span.start..].starts_with("~~"))
        {
            end = struck.end.max(
                words.end
                    - source[struck.end.min(words.end)..words.end]
                        .trim_start_matches([' ', '*', '_', '.'])
                        .len(),
            );
        }
        let rest = &source[end.min(words.end)..words.end];
        if end > start
            && !rest.starts_with("\n\n")
            && rest.starts_with('\n')
            && rest.trim_start().starts_with("~~")
        {
            return self.is_struck(&(words.end - rest.trim_start().len()..words.end));
        }
        let is_remark = crate::text::pattern!(
            r"(?i)^[-—–(\s*_]*(dropped|cut|removed|withdrawn|cancell?ed|descoped|superseded|obsolete|moved|<!--)"
        )
        .is_match(rest);
        end > start && (rest.is_empty() || rest.starts_with("\n\n") || is_remark)
    }

    /// An item's words as Markdown that stands on its own.
    pub fn item_markdown(&self, item: &Item) -> String {
        dedent(self.words(item))
    }
}

/// The words after an ID and its separator, and any emphasis that opened before the ID and is still open.
fn after_id(source: &str, start: usize, id_end: usize, end: usize) -> (&str, Range<usize>) {
    let before = &source[start..id_end];
    let opening = &before[..before.len() - before.trim_start_matches(['*', '~', '_']).len()];
    let rest = &source[id_end..end];
    let after_marks = rest.trim_start_matches(['*', '`', '_', '~', ']', ':', '.']);
    let mut closed = &rest[..rest.len() - after_marks.len()];
    let mut words = after_marks.trim_start();
    if let Some(after_dash) = words
        .strip_prefix(['—', '–', ':', '|'])
        .or_else(|| words.strip_prefix("-- "))
        .or_else(|| words.strip_prefix("- "))
    {
        words = after_dash.trim_start();
    }
    closed = closed.trim_matches([':', '.', '`', ']']);
    (
        &opening[..opening.len().saturating_sub(closed.len())],
        end - words.len()..end,
    )
}

fn without<'a>(
    source: &str,
    span: &Range<usize>,
    holes: impl Iterator<Item = &'a Range<usize>>,
) -> String {
    let mut holes: Vec<_> = holes.collect();
    holes.sort_by_key(|hole| hole.start);
    let (mut kept, mut from) = (String::new(), span.start);
    for hole in holes {
        kept.push_str(&source[from..hole.start.max(from)]);
        from = hole.end.clamp(from, span.end);
    }
    kept + &source[from..span.end]
}

fn dedent(words: &str) -> String {
    let indent = words
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(indent_of)
        .min()
        .unwrap_or(0);
    words
        .lines()
        .map(|line| &line[indent.min(indent_of(line))..])
        .collect::<Vec<_>>()
        .join("\n")
}

/// A heading's words without emphasis or backticks.
pub fn plain(words: &str) -> String {
    collapse(&words.replace("**", "").replace('`', ""))
}
