//! The table `| AC # | Test(s) | Status |`, in which a story names the tests of each criterion,
//! and in which a review says whether each is met.

use std::ops::Range;

use super::criteria::Numbered;
use super::{Story, notation, tasks};
use crate::spec::markdown::Row;
use crate::spec::offer::TestPattern;
use crate::spec::page::{plain, tables, within};
use crate::spec::status::reports::Columns;
use crate::spec::{Offer, Page};
use crate::text::pattern;

pub fn read(page: &Page, story: &Story, criteria: &mut [Numbered]) {
    let source = page.source();
    let story_files = test_files_in(&source[story.span.clone()]);
    for (header, rows) in tables(page.blocks_in(&story.span)) {
        if !lists_criteria(source, header) {
            continue;
        }
        let column = column_of_tests(source, header);
        let statuses = Columns::of(source, header);
        for row in rows {
            let cell = column.and_then(|column| row.cells.get(column));
            let reports = statuses.reports(source, row);
            for number in notation::numbers_in(&source[row.cells[0].clone()]) {
                let number = notation::number_in_story(&story.number, &number);
                let Some(index) = tasks::find(criteria, number) else {
                    continue;
                };
                let criterion = &mut criteria[index].criterion;
                if let Some(cell) = cell {
                    add_cell(page, cell, &story_files, &mut criterion.offer);
                }
                if !reports.is_empty() {
                    // A story is reviewed again once it is mended, and the last review counts.
                    criterion
                        .reports
                        .retain(|it| it.span.start > header.span.start);
                    criterion.reports.extend(reports.iter().cloned());
                }
            }
        }
    }
}

fn lists_criteria(source: &str, header: &Row) -> bool {
    let name = pattern!(r"(?i)^(ACs?|acceptance criteri\w+) ?(#|id|no\.?)?$");
    header
        .cells
        .first()
        .is_some_and(|cell| name.is_match(&plain(&source[cell.clone()])))
}

fn column_of_tests(source: &str, header: &Row) -> Option<usize> {
    let tests = pattern!(r"(?i)^(tests?|test\(s\)|test (name|case|file|function|method)\S*)$");
    let mut cells = header.cells.iter();
    cells.position(|cell| tests.is_match(&plain(&source[cell.clone()])))
}

/// The test files that a text names, each once.
fn test_files_in(text: &str) -> Vec<String> {
    let path =
        pattern!(r"(?-u)[\w./-]*(\btest_[\w-]+|(_test|_spec|\.test|\.spec|Tests?))\.[a-z]{1,5}\b");
    let mut files: Vec<String> = path
        .find_iter(text)
        .map(|it| it.as_str().to_owned())
        .collect();
    files.sort();
    files.dedup();
    files
}

/// A name with no file is looked for in the last file of its cell, or else in the story's files.
/// A command is left out: the ones in these tables run the whole suite, or a linter.
fn add_cell(page: &Page, cell: &Range<usize>, story_files: &[String], offer: &mut Offer) {
    let written = pattern!(r"^(?:([\w./-]+\.[a-z]+)(?:::|$))?([\w*:.]*)(?:\[.*\]|\(\))?$");
    let mut files = story_files.to_vec();
    let mut whole_files = Vec::new();
    let mut patterns = Vec::new();
    for code in within(&page.markdown.code, cell, |code| code.start) {
        let Some(found) = written.captures(page.source()[code.clone()].trim_matches('`')) else {
            continue;
        };
        let file = found.get(1).map(|file| file.as_str());
        let name = &found[2];
        match file {
            Some(file) if name.is_empty() && test_files_in(file).is_empty() => continue,
            Some(file) => files = vec![file.to_owned()],
            None if !name.to_lowercase().contains("test") => continue,
            None => {}
        }
        if name.is_empty() {
            whole_files.extend(files.clone());
        } else {
            patterns.push(TestPattern {
                files: files.clone(),
                name: name.to_owned(),
            });
        }
    }
    // Beside a remark, a file is only where something is to be seen.
    let is_only_files = pattern!(r"^(`[^`]*`|[\s,;]|\([0-9]+ tests?\))*$");
    if patterns.is_empty() && is_only_files.is_match(&page.source()[cell.clone()]) {
        for file in whole_files {
            patterns.push(TestPattern {
                files: vec![file],
                name: "*".to_owned(),
            });
        }
    }
    offer.patterns.extend(patterns);
    // A test that has moved to another file is still found, if no other test has its name.
    let mut names = Offer::read(page, cell).snippets;
    names.retain(|snippet| pattern!(r"^[\w:.]*(?i:test)[\w:]*$").is_match(&snippet.code));
    offer.snippets.extend(names);
}
