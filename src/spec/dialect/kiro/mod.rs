//! Kiro: numbered criteria under `### Requirement 2`, ticked off by the tasks that cite them.
//!
//! The third criterion of requirement 2 is `2.3`, and is mentioned as `Requirements 2.3`.

mod requirements;

use std::ops::Range;

use regex::Regex;

use super::{Dialect, Notation, Part};
use crate::spec::ids::Mention;
use crate::spec::markdown::Item;
use crate::spec::{Document, DocumentKind, Page, Task, tasks};
use crate::text::pattern;

pub const DIALECT: Dialect = Dialect {
    // Outside `.kiro/`, a document in this style may share its folder with anything.
    owns_folder: Some(|folder| folder.contains('/') && format!("{folder}/").contains(".kiro/")),
    stock_file_names: &["requirements.md", "bugfix.md"],
    notation: Some(Notation {
        covers: |id| !id.contains('-'),
        // The first letter may be of either case.
        marker: "equirement",
        find_mentions,
        partial_start: None,
    }),
    resolve_claims: Some(resolve),
    ..Dialect::new("kiro", "Kiro spec", read)
};

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    if page.name() == "tasks.md" {
        return read_tasks(page, document);
    }
    let mut criteria = requirements::read(page);
    if criteria.is_empty() && page.name() == "bugfix.md" {
        criteria = requirements::read_bugfix(page);
    }
    if criteria.is_empty() {
        return None;
    }
    document.criteria = criteria;
    Some(Part::Spec)
}

/// Each mention belongs to the innermost task around it.
fn read_tasks(page: &Page, document: &mut Document) -> Option<Part> {
    let mut spans: Vec<&Range<usize>> = Vec::new();
    let mut tasks = Vec::new();
    for item in page.items() {
        if let Some(task) = read_task(page, item) {
            spans.push(&item.span);
            tasks.push(task);
        }
    }
    let mut cited = find_mentions(page.source());
    cited.extend(find_translated_mentions(page.source()));
    for mention in cited {
        let at = mention.span.start;
        let earlier = &spans[..spans.partition_point(|span| span.start <= at)];
        if let Some(index) = earlier.iter().rposition(|span| span.contains(&at)) {
            tasks[index].ids.push(mention.id);
        }
    }
    tasks.retain(|task| !task.ids.is_empty());
    if tasks.is_empty() {
        return None;
    }
    document.tasks = tasks;
    Some(Part::Tasks)
}

/// `- [x] 2. Words`, the optional `- [ ]* 2.1 Words`, or `- 2. [x] Words`.
fn read_task(page: &Page, item: &Item) -> Option<Task> {
    // Under a task, `✅` marks a remark on what was done.
    if item.has_emoji_mark && item.depth > 0 {
        return None;
    }
    let mut task = tasks::from_item(page, item);
    if !item.has_box() {
        let box_after_number = pattern!(r"^[0-9]+(?:\.[0-9]+)*\.?[ \t]+\[([ xX~-])\][ \t]*");
        let found = box_after_number.captures(page.words(item))?;
        task.is_done = found[1].eq_ignore_ascii_case("x");
        task.lead.start += found[0].len();
    }
    if let Some(star) = pattern!(r"^\\?\*[ \t]+").find(&page.source()[task.lead.clone()]) {
        task.is_optional = true;
        task.lead.start += star.end();
    }
    Some(task)
}

fn resolve(documents: &mut [Document], own: usize) {
    if documents[own].kind == DocumentKind::Tasks {
        let spec = tasks::spec_beside(documents, own).or_else(|| only_spec(documents, own));
        tasks::apply(documents, own, spec);
    }
}

/// The repository's Kiro spec if it has just one, which a task list in any folder must then mean.
/// A bug fix or a translation beside it does not count as a second.
fn only_spec(documents: &[Document], list: usize) -> Option<usize> {
    let kind = DocumentKind::Dialect(documents[list].dialect?);
    let mut specs: Vec<usize> = (0..documents.len())
        .filter(|&index| documents[index].kind == kind)
        .collect();
    if specs.len() > 1 {
        specs.retain(|&index| documents[index].path.ends_with("requirements.md"));
    }
    match specs[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// A pattern for "requirement" in the languages into which Kiro's headings get translated.
const TRANSLATED: &str = "(?:要件|要求|需求|요구 ?사항|[Rr]equisit[oi]s?|[Rr]equerimientos?\
    |[Ee]xigences?|Anforderung(?:en)?|[Тт]ребовани[ея]|[Ww]ymagani[ae]|[Gg]ereksinim(?:ler)?\
    |[Yy]êu cầu)";

const LIST: &str = concat!(
    r"([0-9]+\.[0-9]+",
    // Each further number comes after an optional remark in brackets, and a separator.
    r"(?:(?: ?\([^()\n]*\))?(?:,? and |[,，、][ \t\n/#*!]*| ?[-–\x{FFFD}/] ?)[0-9]+\.[0-9]+)*)",
);

/// The lists that tasks and tests write, as in `Requirements: 2.3, 4.1-4.9`.
fn find_mentions(text: &str) -> Vec<Mention> {
    let list = pattern!(&format!(r"[Rr]equirements?[*:]*[ \t]+{LIST}"));
    find_lists(list, text)
}

fn find_translated_mentions(text: &str) -> Vec<Mention> {
    let list = pattern!(&format!(r"{TRANSLATED} ?[*:：]*[ \t]*{LIST}"));
    find_lists(list, text)
}

fn find_lists(list_pattern: &Regex, text: &str) -> Vec<Mention> {
    let remark_or_range = pattern!(concat!(
        r"\([^()]*\)",
        r"|([0-9]+)\.([0-9]{1,3})(?: ?[-–\x{FFFD}] ?([0-9]+)\.([0-9]{1,3}))?",
    ));
    let mut mentions = Vec::new();
    for found in list_pattern.captures_iter(text) {
        let Some(list) = found.get(1) else { continue };
        for entry in remark_or_range.captures_iter(list.as_str()) {
            add_entry(&entry, list.start(), &mut mentions);
        }
    }
    mentions
}

/// Adds `4.1`, or every ID of `4.1-4.9`. `offset` is where the entry's list begins in the text.
fn add_entry(entry: &regex::Captures, offset: usize, mentions: &mut Vec<Mention>) {
    let number = |group: usize| entry.get(group)?.as_str().parse::<u32>().ok();
    let whole = entry.get_match();
    let mention = |requirement: u32, item: u32| Mention {
        id: format!("{requirement}.{item}"),
        span: offset + whole.start()..offset + whole.end(),
        is_implied: false,
    };
    let Some((requirement, item)) = number(1).zip(number(2)) else {
        return;
    };
    mentions.push(mention(requirement, item));
    let Some((last_requirement, last_item)) = number(3).zip(number(4)) else {
        return;
    };
    if last_requirement == requirement {
        for between in item + 1..last_item {
            mentions.push(Mention {
                is_implied: true,
                ..mention(requirement, between)
            });
        }
    }
    mentions.push(mention(last_requirement, last_item));
}
