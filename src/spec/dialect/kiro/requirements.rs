//! `requirements.md`: a numbered list of criteria under each numbered heading.

use super::clauses;
use super::mentions::TRANSLATED;
use crate::spec::markdown::{Block, Item};
use crate::spec::page::items;
use crate::spec::{Criterion, Form, Page, labels};
use crate::text::pattern;

pub fn read(page: &Page) -> Vec<Criterion> {
    // Only its name and place tell a translated spec from any other document.
    let may_be_translated = page.name() == "requirements.md"
        && (page.path.contains(".kiro/") || page.source().contains("SHALL"));
    let english_heading = pattern!(r"^(?i:requirement) ([0-9]+)([^0-9.]|\. |$)");
    let translated_heading = pattern!(&format!(r"^{TRANSLATED}\s*([0-9]+)([^0-9.]|\. |$)"));
    let mut criteria = Vec::new();
    for section in page.sections() {
        let mut heading = english_heading.captures(section.title);
        if heading.is_none() && may_be_translated {
            heading = translated_heading.captures(section.title);
        }
        let Some(heading) = heading else { continue };
        let mut listed = numbered(criteria_blocks(page.source(), section.blocks));
        if listed.is_empty() && may_be_translated {
            let mut written_out = clauses::read(page, section.blocks);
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
fn criteria_blocks<'a>(source: &str, blocks: &'a [Block]) -> &'a [Block] {
    let rest = labels::after_criteria_label(source, blocks);
    let end = rest.iter().position(|block| {
        matches!(block, Block::Heading(_)) || labels::topic_of(source, block).is_some()
    });
    &rest[..end.unwrap_or(rest.len())]
}
