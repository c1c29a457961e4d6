//! Numbered sections under `## Requirements`, each with a `Purpose:` and perhaps a `Location:`.

use std::ops::Range;

use crate::spec::labels::{self, Topic};
use crate::spec::marks::after_ornaments;
use crate::spec::page::{Section, items, plain};
use crate::spec::{Claim, Criterion, Form, Page, Snippet};
use crate::text::pattern;

pub fn criteria(page: &Page) -> Vec<Criterion> {
    let mut found = Vec::new();
    let mut requirements_end = 0;
    for section in page.sections() {
        if section.heading.span.start < requirements_end {
            found.extend(read_requirement(page, &section));
        } else if labels::topic(section.title) == Some(Topic::Requirements) {
            requirements_end = section.end;
        }
    }
    found
}

fn read_requirement(page: &Page, section: &Section) -> Option<Criterion> {
    let heading = after_ornaments(section.title).trim_start_matches(['*', '_']);
    let title = &heading[pattern!(r"^[0-9]+(\.[0-9]+)*[.)]? +").find(heading)?.end()..];
    let purpose = field(page, section, "purpose");
    let location = field(page, section, "location");
    if purpose.is_none() && location.is_none() {
        return None;
    }
    let words = section.heading.words.end - title.len()..section.end;
    let mut criterion = page.criterion(section.span(), words, None, Claim::None, Form::Dialect);
    let title = plain(title);
    criterion.text = match purpose {
        Some(purpose) => format!("{title}: {}", plain(&page.source()[purpose])),
        None => title,
    };
    if let Some(location) = location {
        criterion.offer.files = whole_files(page.source(), location);
    }
    Some(criterion)
}

/// The value of an item such as `- **Purpose:** …`. The name may be written in the plural.
fn field(page: &Page, section: &Section, name: &str) -> Option<Range<usize>> {
    let field_label = pattern!(r"^[*_]*([A-Za-z]+?)s?[*_]*:[*_\s]*");
    for item in items(section.blocks) {
        if let Some(label) = field_label.captures(page.words(item))
            && label[1].eq_ignore_ascii_case(name)
        {
            return Some(item.words_start + label[0].len()..item.span.end);
        }
    }
    None
}

/// The paths in a location, except those that go on to a symbol or a line.
fn whole_files(source: &str, location: Range<usize>) -> Vec<Snippet> {
    pattern!(r"[A-Za-z0-9_./-]+\.[a-z]+(::|:[0-9])?")
        .find_iter(&source[location.clone()])
        .filter(|path| !path.as_str().contains(':'))
        .map(|path| Snippet {
            code: path.as_str().to_owned(),
            span: location.start + path.start()..location.start + path.end(),
            is_offered: true,
        })
        .collect()
}
