//! Lists with no box under a criteria label. Their items are criteria that claim nothing.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::listed::is_placeholder;
use super::phase_title::Noun;
use super::phases::{PhaseSection, index_at};
use crate::repo::paths;
use crate::spec::labels::{self, Topic};
use crate::spec::markdown::{Block, Item};
use crate::spec::page::{items, within};
use crate::spec::{Claim, Criterion, Form, Page};
use crate::text::words::{self, has_any};
use crate::text::{lines_in, pattern};

/// The criteria in one `labelled` part of the document, besides those that are `declared` already.
pub fn criteria(page: &Page, labelled: &Range<usize>, declared: &[Criterion]) -> Vec<Criterion> {
    let blocks = page.blocks_in(labelled);
    let declared = within(declared, labelled, |criterion| criterion.span.start);
    // Beside boxes, headings or rows that declare criteria, a plain list is a note on them.
    let has_boxes = items(blocks).any(|item| item.has_box() && !item.has_emoji_mark);
    let is_listed_otherwise = declared
        .iter()
        .any(|each| !matches!(each.form, Form::Checkbox | Form::Bullet));
    if has_boxes || is_listed_otherwise || !opens_a_list_of_criteria(page, blocks) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut listed = numbered_in_whole(page, labelled);
    if listed.is_empty() {
        listed = listed_items(page, blocks);
    }
    for item in scenarios(page, listed) {
        // An ID on a scenario's first step stands for all of its steps.
        let is_first_step =
            |it: &Criterion| it.span.start == item.span.start && it.span.end < item.span.end;
        let inside = within(declared, &item.span, |each| each.span.start);
        let has_declared = !inside.iter().all(is_first_step);
        let words = page.words(&item);
        if has_declared || is_placeholder(words) || is_only_a_pointer(words) {
            continue;
        }
        found.push(page.item_criterion(&item, page.id_of(&item), Form::Bullet));
    }
    found
}

/// Whether the first block names the criteria, and is no remark about them such as "Writing good
/// acceptance criteria" or "Success criteria: all met".
pub fn opens_a_list_of_criteria(page: &Page, blocks: &[Block]) -> bool {
    let source = page.source();
    if blocks.len() == page.markdown.blocks.len() && is_named_for_criteria(page) {
        return true;
    }
    let written = match blocks.first() {
        Some(Block::Heading(heading)) => &source[heading.words.clone()],
        Some(Block::Label(label)) => {
            let value = source[label.value.clone()].trim_start_matches(['*', '_']);
            if !value.trim().is_empty() && !value.starts_with('(') && !value.ends_with(':') {
                return false;
            }
            &source[label.span.start..label.value.start]
        }
        _ => return false,
    };
    if labels::own_topic(written, &page.ids.labels).is_some() {
        return true;
    }
    names_criteria(written)
}

/// A whole document of criteria numbers the ones that count. Its other lists and tables explain.
pub fn numbered_in_whole<'a>(page: &'a Page, labelled: &Range<usize>) -> Vec<&'a Item> {
    if *labelled != (0..page.source().len()) || !is_named_for_criteria(page) {
        return Vec::new();
    }
    page.items()
        .filter(|it| it.depth == 0 && it.number.is_some())
        .collect()
}

/// Whether its name, such as `acceptance-criteria.md`, or its title is the label of all that it lists.
pub fn is_named_for_criteria(page: &Page) -> bool {
    let words = paths::stem(&page.name()).replace(['-', '_'], " ");
    // A short title is a label like any other heading.
    let title = page.title().to_lowercase();
    let words = match title.split_once(" for ") {
        Some((label, _)) if !words.contains("criteri") && labels::topic(&title).is_none() => {
            label.to_owned()
        }
        _ => words,
    };
    // A table of IDs says for itself which the criteria are.
    let has_id = |block: &Block| matches!(block, Block::Row(row) if row.cells.first().is_some_and(|it| page.ids.leading(page.source(), it.clone()).is_some()));
    words.contains("criteri")
        && labels::topic(&words).is_some()
        && names_criteria(&words)
        && !page.markdown.blocks.iter().any(has_id)
}

fn names_criteria(label: &str) -> bool {
    let name = labels::bare_name(label);
    let names_them = pattern!(r"^acceptance$|criteri(a|on)($| for | ?[—–:-] )");
    let remarks = "all, no, if, how, against, example, examples, unsupported, missing, good, bad, \
        create, write, define, add, check, verify, validate, review, update, met";
    let opens_with_a_verb = words::split(&name)
        .next()
        .is_some_and(|it| it.ends_with("ing"));
    names_them.is_match(&name) && !opens_with_a_verb && !has_any(&name, remarks)
}

/// The outermost items of the label's list, and of the lists under subheadings that group them.
fn listed_items<'a>(page: &Page, blocks: &'a [Block]) -> Vec<&'a Item> {
    let source = page.source();
    let mut listed: Vec<&Item> = Vec::new();
    let mut is_in_list = true;
    let mut has_items = false;
    let mut aside_level = None;
    let after_label = usize::from(blocks.first().is_some_and(|it| it.as_item().is_none()));
    for block in &blocks[after_label..] {
        if listed
            .last()
            .is_some_and(|last| last.span.contains(&block.start()))
        {
            continue;
        }
        match block {
            Block::Item(item) if is_in_list && aside_level.is_none() => {
                listed.push(item);
                has_items = true;
            }
            Block::Heading(heading) if aside_level.is_none_or(|level| heading.level <= level) => {
                aside_level = None;
                if is_aside(&source[heading.words.clone()]) {
                    aside_level = Some(heading.level);
                }
                is_in_list = true;
                has_items = false;
            }
            Block::Label(label) => {
                let is_other_topic = label.topic.is_some_and(|topic| topic != Topic::Criteria);
                is_in_list = label.value.is_empty()
                    && !is_other_topic
                    && !is_aside(&source[label.span.clone()]);
                has_items = false;
            }
            // Prose before the list introduces it. Prose after it has moved on.
            Block::Paragraph(span) if has_items && !source[span.clone()].trim().is_empty() => {
                is_in_list = false
            }
            _ => {}
        }
    }
    listed
}

/// Whether a subheading or label opens something other than a group of criteria.
fn is_aside(name: &str) -> bool {
    pattern!(
        r"(?x-u) \b(notes? | scope | non-goals? | dependenc(y|ies) | prerequisites | risks? | questions
        | assumptions | references | related | see\ also | files | tasks | steps | examples?
        | implementation | rationale | evidence | results? | summary | status | deliverables
        | guidelines | plan | timeline | effort | estimates? | definition\ of\ done)\b"
    )
    .is_match(&labels::bare_name(name))
}

/// Joins the `When` and `Then` bullets of a scenario to its `Given`.
fn scenarios(page: &Page, listed: Vec<&Item>) -> Vec<Item> {
    let mut joined: Vec<Item> = Vec::new();
    let mut lacks_then = false;
    let mut is_scenario = false;
    for item in listed {
        let id = page.id_of(item);
        let words = match &id {
            Some(id) => page.source()[id.span.end..item.span.end]
                .trim_start_matches([' ', ':', '—', '–', '-']),
            None => page.words(item),
        };
        let mut letters = words
            .trim_start_matches(['*', '_'])
            .split(|c: char| !c.is_ascii_alphabetic());
        let keyword = letters.next().unwrap_or_default().to_lowercase();
        let goes_on = match keyword.as_str() {
            "when" | "then" => lacks_then,
            "and" | "but" => is_scenario,
            _ => false,
        };
        let has_then = has_any(words, "then, shall");
        if goes_on
            && id.is_none()
            && let Some(scenario) = joined.last_mut()
        {
            scenario.span.end = item.span.end;
            lacks_then &= !has_then;
            continue;
        }
        is_scenario = keyword == "given" || pattern!(r"^(\*\*(When|WHEN)|WHEN)").is_match(words);
        lacks_then = is_scenario && !has_then;
        let span = item.span.clone();
        joined.push(Item { span, ..*item });
    }
    joined
}

/// For each phase that lists nothing, the sentence after its label: `Exit: a book can be lent`.
pub fn sentences(page: &Page, sections: &[PhaseSection], listed: &[Criterion]) -> Vec<Criterion> {
    let source = page.source();
    let starts = listed.iter().map(|it| it.span.start);
    let listing: FxHashSet<_> = starts.filter_map(|at| index_at(sections, at)).collect();
    let labelled = || {
        pattern!(
            r"(?mx) ^ (?: (?:[-*+]\ )? [*_]* (?<label> [^\n:*\#]{4,30}? ) [*_]* : [*_]* [\ \t]* \n?
                    | \#+\ (?<heading> [^\n]{4,30} ) \n+ )
          (?<words> [\p{L}`] [^\n]* (?: \n\ * [\p{Ll}`(] [^\n:]* $ )* )"
        )
    };
    let mut found = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        if listing.contains(&index) || section.noun == Noun::None {
            continue;
        }
        for (start, line) in lines_in(source, section.span.clone()) {
            let name = labels::bare_name(line.split(':').next().unwrap_or(line));
            let is_label = matches!(name.as_str(), "exit" | "done when" | "definition of done")
                || (labels::topic(&name) == Some(Topic::Criteria) && names_criteria(&name))
                || labels::own_topic(&name, &page.ids.labels) == Some(Topic::Criteria);
            if is_label
                && !page.is_literal(start)
                && let Some(sentence) = labelled().captures(&source[start..section.span.end])
                && sentence.get_match().start() == 0
                && let Some(words) = sentence.name("words")
            {
                let text = words.as_str().trim_end();
                // "All met" is a verdict, and "these hold:" only introduces.
                let is_verdict = text.split(' ').count() < 3;
                if is_verdict || text.ends_with(':') || is_only_a_pointer(text) {
                    continue;
                }
                let span = start + words.start()..start + words.start() + text.len();
                let id = page.ids.leading(source, span.clone());
                found.push(page.criterion(span.clone(), span, id, Claim::None, Form::Bullet));
            }
        }
    }
    found
}

/// "None", or a link to where the criteria are.
fn is_only_a_pointer(words: &str) -> bool {
    pattern!(r"(?i)^(none|n/a|(see )?\[[^\]]*\]\([^)]*\)|see \S+)\.?$").is_match(words.trim())
}
