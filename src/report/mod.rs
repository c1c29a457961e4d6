//! The model and its findings as text, JSON, annotations, drawings and pages.

pub mod ci;
pub mod forge;
pub mod graph;
pub mod hover;
pub mod json;
mod mark;
pub mod matrix;
pub mod page;
pub mod sheet;
pub mod statement;
pub mod terminal;

use std::collections::BTreeMap;

use crate::text::words::count;

pub use json::json;

/// How often each item occurs.
fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut numbers = BTreeMap::new();
    for item in items {
        *numbers.entry(item).or_default() += 1;
    }
    numbers
}

/// Such as "2 passed", for each number that is not zero.
pub fn nonzero<'w>(numbers: impl IntoIterator<Item = (usize, &'w str)>) -> Vec<String> {
    let some = numbers.into_iter().filter(|(number, _)| *number > 0);
    some.map(|(number, words)| format!("{number} {words}"))
        .collect()
}

/// Such as "2 lost proofs", for each number that is not zero.
fn nonzero_counts<'w>(numbers: impl IntoIterator<Item = (usize, &'w str)>) -> Vec<String> {
    let some = numbers.into_iter().filter(|(number, _)| *number > 0);
    some.map(|(number, noun)| count(number, noun)).collect()
}
