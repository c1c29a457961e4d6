//! `bugfix.md`: clauses such as `2.1 WHEN … THEN the system SHALL …`, each on a line of its own.
//!
//! The first group describes the defect, the second the fix, and the third what must not change.

use std::ops::Range;

use crate::spec::ids::Mention;
use crate::spec::markdown::Block;
use crate::spec::{Claim, Criterion, Form, Page};
use crate::text::{lines_in, pattern};

pub fn read(page: &Page) -> Vec<Criterion> {
    let source = page.source();
    if !page.path.contains(".kiro/") && !source.contains("SHALL") {
        return Vec::new();
    }
    let mut criteria = Vec::new();
    for block in &page.markdown.blocks {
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
            // Tasks and tests cite the defect too, so it keeps its ID. Nobody is to meet it.
            let is_defect = number.id.starts_with("1.") && !source[words.clone()].contains("SHALL");
            let claim = if is_defect {
                Claim::Dropped
            } else {
                Claim::None
            };
            let id = Some(number.clone());
            let mut criterion = page.criterion(words.clone(), words, id, claim, Form::Dialect);
            criterion.is_advisory = true;
            criteria.push(criterion);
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
            numbers.push(Mention {
                id: number.as_str().to_owned(),
                span: start + number.start()..start + number.end(),
                is_implied: false,
            });
        }
    }
    numbers
}

/// Where a clause begins: at its number, or at the emphasis just before that.
fn clause_start(source: &str, block_start: usize, number_start: usize) -> usize {
    block_start
        + source[block_start..number_start]
            .trim_end_matches('*')
            .len()
}
