//! A story's criteria: numbered items, `AC1:` headings or lines, `Given` paragraphs, bullets
//! or the rows of a table.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Story, notation};
use crate::spec::ids::Mention;
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::{Block, Item};
use crate::spec::page::{items, plain};
use crate::spec::{Claim, Criterion, Fault, Form, Offer, Page};
use crate::text::words::from_first_word;
use crate::text::{line_end, line_start, lines_in, pattern};

/// A criterion, and the number by which its story's tasks cite it.
pub struct Numbered {
    pub number: String,
    pub criterion: Criterion,
}

pub fn read(page: &Page, story: &Story) -> Vec<Numbered> {
    let Some(span) = labelled_span(page, story) else {
        return Vec::new();
    };
    let blocks = page.blocks_in(&span);
    let outermost: Vec<&Item> = items(blocks).filter(|item| item.depth == 0).collect();
    let rows = read_rows(page, story, blocks);
    if let Some(first) = rows.first()
        && outermost
            .iter()
            .all(|item| item.span.start > first.criterion.span.start)
    {
        return rows;
    }
    let mut numbered = outermost.clone();
    numbered.retain(|item| item.number.is_some());

    let own_number =
        pattern!(r"^[^\w\n]*(?:[0-9]+[.)] +)?[^\w\n]*(?:[xX]\][^\w\n]*)?AC[ #-]{0,2}[0-9]");
    let mut parts = parts_led_by(page, &span, own_number);
    // A few items that begin with a number of their own do not hide the rest of their list.
    let leads_an_item = |part: &Range<usize>| numbered.iter().any(|it| it.span.start == part.start);
    if parts.iter().all(leads_an_item) {
        parts = parts_led_by(page, &span, pattern!(r"^#+ +\**[0-9]+[.)] "));
        if parts.is_empty() || !numbered.is_empty() {
            parts = numbered.iter().map(|item| item.span.clone()).collect();
        }
    }
    if parts.is_empty() && !outermost.iter().any(|item| item.has_box()) {
        parts = parts_led_by(page, &span, pattern!(r"^(?:[-*+] +)?[*_]*(?i:given)\b"));
    }
    if parts.is_empty() {
        parts = outermost.iter().map(|item| item.span.clone()).collect();
    }

    let item_at = |part: &Range<usize>| {
        let index = outermost.binary_search_by_key(&part.start, |item| item.span.start);
        index.ok().map(|index| outermost[index])
    };
    // Numbers stand as they are written, in any order, unless they repeat or start again.
    let written: FxHashSet<u32> = parts.iter().filter_map(|it| item_at(it)?.number).collect();
    let are_distinct = written.len() == parts.len();
    let mut criteria = Vec::new();
    let mut position: u32 = 0;
    for part in parts {
        let item = item_at(&part);
        position = match item.and_then(|item| item.number) {
            Some(number) if are_distinct || number > position => number,
            _ => position.saturating_add(1),
        };
        criteria.push(read_one(page, story, part, item, position));
    }
    criteria
}

/// The rows of the first table whose first column numbers criteria, as `1` or `AC-2.3.1`.
fn read_rows(page: &Page, story: &Story, blocks: &[Block]) -> Vec<Numbered> {
    let source = page.source();
    let numbering =
        pattern!(r"^[\s*`]*(?:AC[ #-]{0,2})?#?([0-9]+(?:\.[0-9]+[a-z]?)*[a-z]?)[\s*`.]*$");
    let mut criteria = Vec::new();
    for block in blocks {
        let Block::Row(row) = block else { continue };
        if row.is_header && !criteria.is_empty() {
            break;
        }
        if let [first, second, ..] = &row.cells[..]
            && let Some(found) = numbering.captures(&source[first.clone()])
        {
            let number = notation::number_in_story(&story.number, &found[1]).to_owned();
            let words = second.end - source[second.clone()].trim_start().len()..second.end;
            let criterion = Criterion {
                id: Some(notation::id(&story.number, &number)),
                offer: Offer::read(page, &row.span),
                ..page.criterion(row.span.clone(), words, None, Claim::None, Form::Row)
            };
            criteria.push(Numbered { number, criterion });
        }
    }
    criteria
}

/// The fault for a story whose criteria label has words beneath it that were not read.
pub fn unread(page: &Page, story: &Story) -> Option<Fault> {
    let span = labelled_span(page, story)?;
    let words = page.source()[span.clone()].trim_start();
    let start = span.end - words.len();
    if !words.contains(char::is_alphanumeric) || page.is_literal(start) && words.starts_with('<') {
        return None;
    }
    Some(Fault::new(
        start..line_end(page.source(), start),
        format!("no criterion of story {} could be read here", story.number),
        "write them as a numbered list",
    ))
}

/// What stands under the story's first criteria label. A later one only goes over the list again.
fn labelled_span(page: &Page, story: &Story) -> Option<Range<usize>> {
    let source = page.source();
    let blocks = page.blocks_in(&story.span);
    let index = blocks.iter().position(|block| {
        block.start() > story.heading.start && labels::topic_of(block) == Some(Topic::Criteria)
    })?;
    let opening = &blocks[index];
    let end = blocks[index + 1..]
        .iter()
        .find(|next| ends_criteria(source, opening, next))
        .map_or(story.span.end, |next| line_start(source, next.start()));
    let start = line_end(source, opening.start());
    Some(start..end.max(start))
}

fn ends_criteria(source: &str, opening: &Block, next: &Block) -> bool {
    let other_topic = pattern!(
        r"(?ix-u) ^ ( tasks | subtasks | prerequisites? | dependenc | depends | technical\ notes
                     | (dev|implementation)\ notes | notes?[*_\ ]*(:|$) | integration\ verification
                     | definition\ of\ done | out\ of\ scope )"
    );
    let is_other =
        |name: &Range<usize>| other_topic.is_match(from_first_word(&source[name.clone()]));
    match (opening, next) {
        (Block::Heading(opening), Block::Heading(next)) => {
            next.level <= opening.level || is_other(&next.words)
        }
        (_, Block::Heading(next)) => {
            !from_first_word(&source[next.words.clone()]).starts_with("AC")
        }
        (_, Block::Label(label)) => {
            label.item_end.is_none()
                && line_start(source, label.span.start) == label.span.start
                && is_other(&label.span)
        }
        _ => false,
    }
}

/// Splits `span` at each unindented line that `lead` matches. A heading that only groups the
/// parts, or a rule between them, belongs to none.
fn parts_led_by(page: &Page, span: &Range<usize>, lead: &regex::Regex) -> Vec<Range<usize>> {
    let level_of = |line: &str| line.len() - line.trim_start_matches('#').len();
    let mut parts: Vec<Range<usize>> = Vec::new();
    // The heading level of the part that is still open, which is 0 if it is no heading.
    let mut open_level = None;
    for (start, line) in lines_in(page.source(), span.clone()) {
        let is_structure = !page.is_literal(start) && !line.starts_with([' ', '\t', '|', '>']);
        let level = level_of(line);
        let end = start + line.trim_end().len();
        let is_inside_heading =
            open_level.is_some_and(|open| open > 0 && (level == 0 || level > open));
        if is_structure && line.starts_with("---") {
            open_level = None;
        } else if is_structure && lead.is_match(line) && !is_inside_heading {
            parts.push(start..end);
            open_level = Some(level);
        } else if is_structure && level > 0 && !is_inside_heading {
            open_level = None;
        } else if open_level.is_some()
            && end > start
            && let Some(part) = parts.last_mut()
        {
            part.end = end;
        }
    }
    parts
}

fn read_one(
    page: &Page,
    story: &Story,
    span: Range<usize>,
    item: Option<&Item>,
    position: u32,
) -> Numbered {
    let source = page.source();
    let is_heading = source[span.clone()].starts_with('#');
    let words_start = match item {
        Some(item) => item.words_start,
        None => span.end - source[span.clone()].trim_start_matches(['#', ' ']).len(),
    };
    let words = words_start..span.end;
    let mut number = position.to_string();
    let mut lead = item.and_then(|item| page.id_of(item));
    lead.take_if(|mention| !notation::is_foreign(&mention.id));
    let own_number = pattern!(r"^(AC[ #-]{0,2}0*([0-9]+(?:\.[0-9]+[a-z]?)*[a-z]?))\b");
    let opening = from_first_word(&source[words.clone()]);
    if lead.is_none()
        && let Some(found) = own_number.captures(opening)
        && let Some(written) = found.get(1)
    {
        number = notation::number_in_story(&story.number, &found[2]).to_owned();
        let start = words.end - opening.len();
        let span = start..start + written.len();
        lead = Some(Mention::new(notation::id(&story.number, &number), span));
    }
    let mut criterion = match item {
        Some(item) => {
            let whole = Item { span, ..*item };
            page.item_criterion(&whole, lead, Form::Dialect)
        }
        None => page.criterion(span, words, lead, Claim::None, Form::Dialect),
    };
    if is_heading
        && let Some(title) = criterion.markdown.lines().next()
        && !title.is_empty()
    {
        criterion.text = plain(title);
    }
    criterion
        .id
        .get_or_insert_with(|| notation::id(&story.number, &number));
    // In "When I run `pytest -m unit`" the command is the scene, and the whole suite is no proof.
    if criterion.claim == Claim::None {
        let names_tests = pattern!(r"::|[/_]|[a-z]Test|Test[A-Z]| -k ");
        let snippets = &mut criterion.offer.snippets;
        snippets.retain(|it| it.is_offered || names_tests.is_match(&it.code));
    }
    Numbered { number, criterion }
}
