//! The tasks of a story, which tick the criteria that they cite, as in `(AC: 1, 2)`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::criteria::Numbered;
use super::{Story, notation};
use crate::spec::markdown::{Block, Item};
use crate::spec::page::items;
use crate::spec::{Claim, Fault, Page};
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
pub fn find(criteria: &[Numbered], number: &str) -> Option<usize> {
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
    let names_tasks = pattern!(r"(?i)^\W*(\w+ )?(sub)?tasks\b");
    let mut tasks = Vec::new();
    // The level of the "Tasks" heading, while its section lasts.
    let mut tasks_level = None;
    for (index, block) in blocks.iter().enumerate() {
        let line = block.start()..line_end(source, block.start());
        match block {
            Block::Heading(heading) if tasks_level.is_none_or(|level| heading.level <= level) => {
                tasks_level = None;
                if names_tasks.is_match(&source[heading.words.clone()]) {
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
