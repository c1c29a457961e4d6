//! `REQUIREMENTS.md`: items led by a bold ID in capitals, as in `- [x] **AUTH-01**: …`.

use crate::spec::page::Section;
use crate::spec::{Claim, Criterion, Form, Page, ids};
use crate::text::pattern;

/// Deferred requirements are dropped: they keep their IDs, and are in no total.
pub fn read(page: &Page) -> Vec<Criterion> {
    let source = page.source();
    let mut criteria = Vec::new();
    for item in page.items() {
        if page.starts_in_bold(item)
            && let Some(id) = ids::leading_any(source, item.words_span())
            && source[id.span.clone()] == id.id
        {
            criteria.push(page.item_criterion(item, Some(id), Form::Dialect));
        }
    }
    for section in page.sections().filter(|it| it.heading.level > 1) {
        let first = criteria.partition_point(|it| it.span.start < section.heading.span.start);
        let end = criteria.partition_point(|it| it.span.start < section.end);
        let is_called_deferred = is_called_deferred(source, &section);
        // Once v1 has shipped, `v2 Requirements` is the work in hand: it comes first, with boxes.
        let is_later_version =
            first > 0 && pattern!(r"(?i)^\W*v([2-9]|[1-9][0-9])\S* req").is_match(section.title);
        for criterion in &mut criteria[first..end] {
            let is_deferred = match criterion.claim {
                Claim::None => is_called_deferred || is_later_version,
                Claim::Open => is_called_deferred,
                Claim::Done | Claim::Started | Claim::Dropped | Claim::Unknown => false,
            };
            if is_deferred {
                criterion.claim = Claim::Dropped;
            }
        }
    }
    criteria
}

/// A category such as "Deferred payments" is work like any other.
fn is_called_deferred(source: &str, section: &Section) -> bool {
    let title = pattern!(
        r"(?ix) ^\W* (future | deferred | out\ of\ scope) (\W*$ | \ (requirements|to)\b | \ \()
        | \( (future | deferred) (\) | \ to\b | \ milestone | \ release)
        | requirements \W+ (future | deferred) \W*$"
    );
    let opening = source[section.heading.span.end..section.end].trim_start();
    title.is_match(section.title) || pattern!(r"^[*_> ]*Deferred( to\b|\.)").is_match(opening)
}

/// The rows of the traceability table, each as a requirement's ID and its phase's number.
pub fn traced_phases(source: &str) -> Vec<(String, &str)> {
    let row = pattern!(r"(?m)^\|([^|\n]+)\|[ \t]*(Phase[^|\n]+)\|");
    let mut traced = Vec::new();
    for found in row.captures_iter(source) {
        let (Some(requirement), Some(phase)) = (found.get(1), found.get(2)) else {
            continue;
        };
        if let Some(mention) = ids::leading_any(source, requirement.range())
            && let Some(number) = super::leading_number(phase.as_str())
        {
            traced.push((mention.id, number));
        }
    }
    traced
}
