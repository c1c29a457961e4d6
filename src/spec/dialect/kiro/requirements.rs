//! A spec's criteria: a numbered list under each numbered heading, or clauses that write out their
//! whole number, as in `2.1 WHEN … THEN the system SHALL …`.

use std::ops::Range;

use super::TRANSLATED;
use crate::spec::ids::Mention;
use crate::spec::markdown::{Block, Item};
use crate::spec::marks::after_ornaments;
use crate::spec::page::items;
use crate::spec::{Claim, Criterion, Form, Page, labels};
use crate::text::{lines_in, pattern};

pub fn read(page: &Page) -> Vec<Criterion> {
    // Only its name and place tell a translated spec from any other document.
    let may_be_translated = page.name() == "requirements.md"
        && (page.path.contains(".kiro/") || page.source().contains("SHALL"));
    let english_heading = pattern!(r"^(?i:requirement) ([0-9]+)([^0-9.]|\. |$)");
    let translated_heading = pattern!(&format!(r"^{TRANSLATED}\s*([0-9]+)([^0-9.]|\. |$)"));
    let mut criteria = Vec::new();
    for section in page.sections() {
        let title = after_ornaments(section.title).trim_start_matches(['*', '_']);
        let mut heading = english_heading.captures(title);
        if heading.is_none() && may_be_translated {
            heading = translated_heading.captures(title);
        }
        let Some(heading) = heading else { continue };
        let mut listed = numbered(criteria_blocks(section.blocks));
        if listed.is_empty() && may_be_translated {
            let mut written_out = read_clauses(page, section.blocks);
            let group = format!("{}.", &heading[1]);
            written_out.retain(|it| it.id.as_ref().is_some_and(|id| id.starts_with(&group)));
            if !written_out.is_empty() {
                criteria.extend(written_out);
                continue;
            }
            // With no known label, the criteria are the first numbered list.
            let parts = section.blocks.split(|it| matches!(it, Block::Heading(_)));
            listed = parts
                .map(numbered)
                .find(|it| !it.is_empty())
                .unwrap_or_default();
        }
        let mut position = 0;
        for item in listed {
            // Numbers are kept where they skip, and counted where every item is written `1.`.
            position = item.number.unwrap_or(0).max(position + 1);
            let mut criterion = page.item_criterion(item, None, Form::Dialect);
            criterion.id = Some(format!("{}.{position}", &heading[1]));
            criteria.push(criterion);
        }
    }
    criteria
}

fn numbered(blocks: &[Block]) -> Vec<&Item> {
    items(blocks)
        .filter(|item| item.depth == 0 && item.number.is_some())
        .collect()
}

/// The blocks after "Acceptance Criteria", up to the next heading or known label.
fn criteria_blocks(blocks: &[Block]) -> &[Block] {
    let rest = labels::after_criteria_label(blocks);
    let end = rest
        .iter()
        .position(|block| matches!(block, Block::Heading(_)) || labels::topic_of(block).is_some());
    &rest[..end.unwrap_or(rest.len())]
}

/// In `bugfix.md` the first group describes the defect, the second the fix, and the third what
/// must not change.
pub fn read_bugfix(page: &Page) -> Vec<Criterion> {
    if !page.path.contains(".kiro/") && !page.source().contains("SHALL") {
        return Vec::new();
    }
    let mut criteria = read_clauses(page, &page.markdown.blocks);
    for criterion in &mut criteria {
        // Tasks and tests cite the defect too, so it keeps its ID. Nobody is to meet it.
        let is_in_first_group = criterion.id.as_ref().is_some_and(|id| id.starts_with("1."));
        if is_in_first_group && !criterion.text.contains("SHALL") {
            criterion.claim = Claim::Dropped;
        }
    }
    criteria
}

fn read_clauses(page: &Page, blocks: &[Block]) -> Vec<Criterion> {
    let source = page.source();
    let mut criteria = Vec::new();
    for block in blocks {
        let span = match block {
            Block::Paragraph(span) => span.clone(),
            Block::Label(label) => label.span.clone(),
            Block::Item(item) if item.depth == 0 => item.words_span(),
            _ => continue,
        };
        let numbers = clause_numbers(page, span.clone());
        for (index, number) in numbers.iter().enumerate() {
            let start = clause_start(source, span.start, number.span.start);
            let next = numbers.get(index + 1);
            let end = next.map_or(span.end, |next| {
                clause_start(source, span.start, next.span.start)
            });
            let words = start..start + source[start..end].trim_end().len();
            let id = Some(number.clone());
            criteria.push(page.criterion(words.clone(), words, id, Claim::None, Form::Dialect));
        }
    }
    criteria
}

/// The numbers that lead the clauses of one block.
fn clause_numbers(page: &Page, span: Range<usize>) -> Vec<Mention> {
    // Wrapped prose may begin "2.5 seconds", and a clause begins with a capital.
    let clause = pattern!(r"^\s*\**([0-9]+\.[0-9]+)[*.:]*\s+[^\p{Ll}\s]");
    let mut numbers = Vec::new();
    for (start, line) in lines_in(page.source(), span) {
        if let Some(number) = clause.captures(line).and_then(|found| found.get(1))
            && !page.is_literal(start)
        {
            let span = start + number.start()..start + number.end();
            numbers.push(Mention::new(number.as_str(), span));
        }
    }
    numbers
}

/// Where a clause begins: at its number, or at the emphasis just before that.
fn clause_start(source: &str, block_start: usize, number_start: usize) -> usize {
    let before = &source[block_start..number_start];
    block_start + before.trim_end_matches('*').len()
}
