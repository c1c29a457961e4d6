//! The lists of criteria that tasks and tests write, as in `Requirements: 2.3, 4.1-4.9`.

use regex::Regex;

use crate::spec::ids::Mention;
use crate::text::pattern;

/// A pattern for "requirement" in the languages into which Kiro's headings get translated.
pub const TRANSLATED: &str = "(?:要件|要求|需求|요구 ?사항|[Rr]equisit[oi]s?|[Rr]equerimientos?\
    |[Ee]xigences?|Anforderung(?:en)?|[Тт]ребовани[ея]|[Ww]ymagani[ae]|[Gg]ereksinim(?:ler)?\
    |[Yy]êu cầu)";

const LIST: &str = concat!(
    r"([0-9]+\.[0-9]+",
    // Each further number comes after an optional remark in brackets, and a separator.
    r"(?:(?: ?\([^()\n]*\))?(?:,? and |[,，、][ \t\n/#*!]*| ?[-–\x{FFFD}/] ?)[0-9]+\.[0-9]+)*)",
);

pub fn find(text: &str) -> Vec<Mention> {
    let list = pattern!(&format!(r"[Rr]equirements?[*:]*[ \t]+{LIST}"));
    find_lists(list, text)
}

pub fn find_translated(text: &str) -> Vec<Mention> {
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
