//! Decision records, whose criteria are a numbered list under a numbered heading.
//!
//! The fourth item under `## 5. Readiness criteria` in `0001-x.md` is `ADR-0001 §5 c4`.

use super::{Dialect, Notation, Part};
use crate::spec::ids::Mention;
use crate::spec::marks::after_ornaments;
use crate::spec::outline::listed;
use crate::spec::page::{Section, items};
use crate::spec::{Claim, Criterion, Document, Form, Page, status};
use crate::text::pattern;
use crate::text::words::from_first_word;

pub const DIALECT: Dialect = Dialect {
    notation: Some(Notation {
        covers: |id| id.contains('§'),
        marker: "§",
        find_mentions,
        partial_start: Some("§"),
    }),
    ..Dialect::new("adr", "ADR", read)
};

/// How far into a record, in bytes, its status is looked for.
const STATUS_REACH: usize = 600;

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    let record = record_number(page, &document.title)?;
    // A superseded record is closed even if it has no numbered criteria and is read as a list.
    document.is_closed |= is_superseded(page.source());
    let mut criteria = Vec::new();
    for section in page.sections() {
        criteria.extend(numbered_criteria(page, &section, &record));
    }
    if criteria.is_empty() {
        return None;
    }
    let mut others = listed::criteria(page);
    others.retain(|other| {
        let start = other.span.start;
        !criteria.iter().any(|own| own.span.contains(&start))
    });
    criteria.extend(others);
    criteria.sort_by_key(|criterion| criterion.span.start);
    criteria.dedup_by_key(|criterion| criterion.span.start);
    document.criteria = criteria;
    Some(Part::Spec)
}

/// The number that leads the file name, if the document is a decision record.
fn record_number(page: &Page, title: &str) -> Option<String> {
    let record_path = pattern!("(^|/)(adrs?|decisions?)[/_-]");
    if !record_path.is_match(&page.path.to_ascii_lowercase()) && !title.starts_with("ADR") {
        return None;
    }
    let name = page.name();
    let numbered = pattern!("^(?:adr[-_]?)?([0-9]{1,4})[-_.]").captures(&name)?;
    Some(numbered[1].to_owned())
}

fn is_superseded(source: &str) -> bool {
    let mut lines = status::lines(source, 0..source.floor_char_boundary(STATUS_REACH));
    lines.any(|line| status::read(&source[line.value], status::ADR).claim == Claim::Dropped)
}

fn numbered_criteria(page: &Page, section: &Section, record: &str) -> Vec<Criterion> {
    let criteria_heading = pattern!(concat!(
        r"(?i)^(?:(?<number>[0-9]+)[.)]? +)?(?:.* )?",
        r"(?:readiness|acceptance|exit|success|graduation|completion) criteria",
    ));
    let title = from_first_word(after_ornaments(section.title));
    let Some(heading) = criteria_heading.captures(title) else {
        return Vec::new();
    };
    let numbered = items(section.blocks)
        .filter(|item| item.depth == 0 && item.number.is_some() && page.id_of(item).is_none());
    let mut criteria = Vec::new();
    // Items are counted, because a Markdown list may number every one of them `1.`.
    for (item, position) in numbered.zip(1..) {
        let mut criterion = page.item_criterion(item, None, Form::Dialect);
        if let Some(number) = heading.name("number") {
            criterion.id = Some(full_id(record, number.as_str(), position));
        }
        criteria.push(criterion);
    }
    criteria
}

fn full_id(record: &str, section: &str, item: u32) -> String {
    format!("ADR-{record:0>4} §{section} c{item}")
}

/// `ADR-0001 §5 c2/c4` and `ADR-0001 §5.4`. A bare `§5 c4` belongs to the record last named.
fn find_mentions(text: &str) -> Vec<Mention> {
    let record_or_section = pattern!(concat!(
        r"ADR[- ]?(?<record>[0-9]{1,4})",
        r"|§ ?(?<section>[0-9]{1,3})(?:\.(?<dotted>[0-9]{1,3})|[ \t\n#/*]+",
        r"(?<items>c[0-9]{1,3}(?:(?: ?[/,+&] ?| and )c[0-9]{1,3}|/[0-9]{1,3})*))",
    ));
    let mut mentions = Vec::new();
    let mut record = None;
    for found in record_or_section.captures_iter(text) {
        let Some(items) = found.name("dotted").or(found.name("items")) else {
            record = found.name("record");
            continue;
        };
        let span = found.get_match().range();
        let is_dotted = found.name("dotted").is_some();
        // Any document's subsection is cited as `§5.4`, so that counts only right after a record.
        if is_dotted && !record.is_some_and(|record| is_filler(&text[record.end()..span.start])) {
            continue;
        }
        let section = &found["section"];
        for digits in items.as_str().split(|c: char| !c.is_ascii_digit()) {
            let Ok(item) = digits.parse() else { continue };
            let id = match record {
                Some(record) => full_id(record.as_str(), section, item),
                None => format!("§{section} c{item}"),
            };
            mentions.push(Mention {
                id,
                span: span.clone(),
                is_implied: is_dotted || record.is_none(),
            });
        }
    }
    mentions
}

/// Whether text is only spaces, commas and the marks that continue a comment on a new line.
fn is_filler(text: &str) -> bool {
    text.trim_matches([' ', '\n', '#', '/', ',']).is_empty()
}
