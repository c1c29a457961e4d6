//! Criteria that write out their whole number, as in `2.1 WHEN … THEN the system SHALL …`.

use std::ops::Range;

use crate::spec::ids::Mention;
use crate::spec::markdown::Block;
use crate::spec::{Claim, Criterion, Form, Page};
use crate::text::{lines_in, pattern};

/// In `bugfix.md` the first group describes the defect, the second the fix, and the third what
/// must not change.
pub fn read_bugfix(page: &Page) -> Vec<Criterion> {
    if !page.path.contains(".kiro/") && !page.source().contains("SHALL") {
        return Vec::new();
    }
    let mut criteria = read(page, &page.markdown.blocks);
    for criterion in &mut criteria {
        // Tasks and tests cite the defect too, so it keeps its ID. Nobody is to meet it.
        let is_in_first_group = criterion.id.as_ref().is_some_and(|id| id.starts_with("1."));
        if is_in_first_group && !criterion.text.contains("SHALL") {
            criterion.claim = Claim::Dropped;
        }
    }
    criteria
}

pub fn read(page: &Page, blocks: &[Block]) -> Vec<Criterion> {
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
