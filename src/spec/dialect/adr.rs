//! Decision records, whose criteria are a numbered list under a numbered heading.

use super::listed;
use crate::spec::page::items;
use crate::spec::{Criterion, Document, Form, Kind, Page, ids};
use crate::text::pattern;

pub fn read(page: &Page, document: &mut Document) -> Option<Kind> {
    let name = page.name();
    let is_record = pattern!(r"(?i-u)(^|/)(adrs?|decisions?)[/_-]").is_match(page.path)
        || document.title.starts_with("ADR");
    let record = pattern!("^(?:adr[-_]?)?([0-9]{1,4})[-_.]")
        .captures(&name)
        .filter(|_| is_record)?;
    let opening = &page.source()[..page.source().floor_char_boundary(600)];
    document.is_closed |=
        pattern!(r"(?im-u)^[-#* ]*status[*:\s]+(superseded|rejected|deprecated)\b")
            .is_match(opening);
    let mut criteria = Vec::new();
    for section in page.sections() {
        let heading = pattern!(
            r"(?i)^§? ?(?:([0-9]+)[.)]? +)?(?:.* )?(?:readiness|acceptance|exit|success|graduation|completion) criteria"
        );
        let Some(heading) = heading.captures(section.title) else {
            continue;
        };
        let numbered = items(section.blocks).filter(|item| {
            item.depth == 0
                && item.number.is_some()
                && page
                    .ids
                    .leading(page.source(), item.words..item.span.end)
                    .is_none()
        });
        // Counted, not read: a Markdown list may number every item `1.`.
        for (item, position) in numbered.zip(1..) {
            let id = heading
                .get(1)
                .map(|number| ids::section_id(&record[1], number.as_str(), position));
            criteria.push(Criterion {
                id,
                ..page.item_criterion(item, None, Form::Dialect)
            });
        }
    }
    if criteria.is_empty() {
        return None;
    }
    let others: Vec<_> = listed::criteria(page)
        .into_iter()
        .filter(|other| {
            !criteria
                .iter()
                .any(|own| own.span.contains(&other.span.start))
        })
        .collect();
    criteria.extend(others);
    criteria.sort_by_key(|criterion| criterion.span.start);
    criteria.dedup_by_key(|criterion| criterion.span.start);
    document.criteria = criteria;
    Some(Kind::Adr)
}
