//! What a story says of its criteria further down. Tasks tick those that they cite, as in
//! `(AC: 1, 2)`. The table `| AC # | Test(s) | Status |` names their tests, and says which are met.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::criteria::Numbered;
use super::{Story, notation};
use crate::spec::markdown::{Block, Item, Row};
use crate::spec::offer::TestPattern;
use crate::spec::page::{items, plain, tables, within};
use crate::spec::status::reports::Columns;
use crate::spec::{Claim, Fault, Offer, Page};
use crate::text::words::from_first_word;
use crate::text::{line_end, pattern};

struct Task {
    /// Its first line.
    line: Range<usize>,
    /// Where the words of each of its unticked boxes begin.
    open_boxes: Vec<usize>,
}

impl Task {
    fn new(line: Range<usize>, boxes: &[&Item]) -> Self {
        let open = boxes.iter().filter(|item| !item.is_ticked());
        let open_boxes = open.map(|item| item.words_start).collect();
        Self { line, open_boxes }
    }
}

/// Gives a claim to each criterion that has no box of its own and that some task cites.
pub fn tick(page: &Page, story: &Story, criteria: &mut [Numbered], faults: &mut Vec<Fault>) {
    let mut open_boxes: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for task in read(page, story) {
        let line = &page.source()[task.line.clone()];
        let mut numbers = cited_in(line);
        if pattern!(r"\(ACs?:? *(?i:all)\)|\((?i:all) ACs?\)").is_match(line) {
            numbers.extend(criteria.iter().map(|each| each.number.clone()));
        }
        for number in &numbers {
            let number = notation::number_in_story(&story.number, number);
            if let Some(cited) = find(criteria, number) {
                let number = criteria[cited].number.clone();
                open_boxes
                    .entry(number)
                    .or_default()
                    .extend(&task.open_boxes);
            } else if !criteria.is_empty() && !notation::is_full(&format!("AC-{number}")) {
                faults.push(Fault::new(
                    task.line.clone(),
                    format!(
                        "this task cites AC {number}, which story {} does not have",
                        story.number
                    ),
                    "correct the number, or add the criterion",
                ));
                break;
            }
        }
    }
    for Numbered { number, criterion } in criteria {
        if criterion.claim == Claim::None
            && let Some(open) = open_boxes.get(number)
        {
            criterion.claim = if open.is_empty() {
                Claim::Done
            } else {
                Claim::Open
            };
            criterion.open_tasks.clone_from(open);
        }
    }
}

/// The criterion with a number. `4a` and `4.1` may be clauses of criterion 4.
fn find(criteria: &[Numbered], number: &str) -> Option<usize> {
    let whole = number.split(|c: char| !c.is_ascii_digit()).next()?;
    let position = |number: &str| criteria.iter().position(|each| each.number == number);
    if notation::is_full(&format!("AC-{number}")) {
        return position(number);
    }
    position(number).or_else(|| position(whole))
}

/// The boxes under "Tasks", and the headings there, each of which is done once its boxes are.
fn read(page: &Page, story: &Story) -> Vec<Task> {
    let source = page.source();
    let blocks = page.blocks_in(&story.span);
    let names_tasks = pattern!(r"(?i)^(\w+ )?(sub)?tasks\b");
    let mut tasks = Vec::new();
    // The level of the "Tasks" heading, while its section lasts.
    let mut tasks_level = None;
    for (index, block) in blocks.iter().enumerate() {
        let line = block.start()..line_end(source, block.start());
        match block {
            Block::Heading(heading) if tasks_level.is_none_or(|level| heading.level <= level) => {
                tasks_level = None;
                if names_tasks.is_match(from_first_word(&source[heading.words.clone()])) {
                    tasks_level = Some(heading.level);
                }
            }
            _ if tasks_level.is_none() => {}
            Block::Item(item) if item.has_box() && !page.words(item).starts_with("~~") => {
                tasks.push(Task::new(line, &[item]));
            }
            Block::Heading(_) | Block::Label(_) if source[line.clone()].contains("AC") => {
                let boxes = boxes_beneath(&blocks[index + 1..]);
                let is_a_box = matches!(block, Block::Label(label) if label.item_end.is_some());
                if !boxes.is_empty() && !is_a_box {
                    tasks.push(Task::new(line, &boxes));
                }
            }
            _ => {}
        }
    }
    tasks
}

/// The outermost boxes up to the next heading, or the next label outside a list.
fn boxes_beneath(following: &[Block]) -> Vec<&Item> {
    let end = following.iter().position(|block| match block {
        Block::Heading(_) => true,
        Block::Label(label) => label.item_end.is_none(),
        _ => false,
    });
    items(&following[..end.unwrap_or(following.len())])
        .filter(|item| item.depth == 0 && item.has_box())
        .collect()
}

/// The numbers in `(AC: 1, 2)`, `(AC1)` or `[AC: #1-#3]`.
fn cited_in(line: &str) -> Vec<String> {
    let mut numbers = Vec::new();
    for opening in pattern!(r"[(\[]\**ACs?(?::\**|-)?").find_iter(line) {
        numbers.extend(notation::numbers_in(&line[opening.end()..]));
    }
    numbers
}

pub fn read_test_tables(page: &Page, story: &Story, criteria: &mut [Numbered]) {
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
                let Some(index) = find(criteria, number) else {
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
