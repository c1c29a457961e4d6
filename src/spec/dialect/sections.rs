//! Numbered sections under `## Requirements`, each with a `Purpose:` and perhaps a `Location:`.

use super::listed;
use crate::spec::labels::{self, Topic};
use crate::spec::page::{Section, items, plain};
use crate::spec::{Claim, Criterion, Document, Form, Kind, Page, Snippet};
use crate::text::pattern;

pub fn read(page: &Page, document: &mut Document) -> Option<Kind> {
    let outer: Vec<_> = page
        .sections()
        .filter(|section| labels::topic(section.title) == Some(Topic::Requirements))
        .map(|section| section.heading.span.end..section.end)
        .collect();
    let inner = page.sections().filter(|section| {
        outer
            .iter()
            .any(|span| span.contains(&section.heading.span.start))
    });
    let mut criteria: Vec<_> = inner
        .filter_map(|section| requirement(page, &section))
        .collect();
    if criteria.is_empty() {
        return None;
    }
    criteria.extend(listed::criteria(page));
    criteria.sort_by_key(|criterion| criterion.span.start);
    document.criteria = criteria;
    Some(Kind::RequirementSections)
}

fn requirement(page: &Page, section: &Section) -> Option<Criterion> {
    let number = pattern!(r"^[0-9]+(\.[0-9]+)*[.)]? +").find(section.title)?;
    let field = |name: &str| {
        items(section.blocks).find_map(|item| {
            let label =
                pattern!(r"^[*_]*([A-Za-z]+?)s?[*_]*:[*_\s]*").captures(page.words(item))?;
            label[1]
                .eq_ignore_ascii_case(name)
                .then(|| item.words + label[0].len()..item.span.end)
        })
    };
    let (purpose, location) = (field("purpose"), field("location"));
    purpose.as_ref().or(location.as_ref())?;
    let words = section.heading.words.start + number.end()..section.end;
    let mut criterion = page.criterion(
        section.heading.span.start..section.end,
        words,
        None,
        Claim::None,
        Form::Dialect,
    );
    let title = plain(&section.title[number.end()..]);
    criterion.text = purpose.map_or(title.clone(), |purpose| {
        format!("{title}: {}", plain(&page.source()[purpose]))
    });
    if let Some(location) = location {
        for path in pattern!(r"[A-Za-z0-9_./-]+\.[a-z]+(::|:[0-9])?")
            .find_iter(&page.source()[location.clone()])
            .filter(|path| !path.as_str().contains(':'))
        {
            let span = location.start + path.start()..location.start + path.end();
            criterion.offer.files.push(Snippet {
                code: path.as_str().to_owned(),
                span,
                is_offered: true,
            });
        }
    }
    Some(criterion)
}
