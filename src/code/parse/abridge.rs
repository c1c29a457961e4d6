//! Decides what the grammar need not see of a file, since parsing is the slowest thing that is
//! done to source. It needs little of most functions, and nothing of those that nobody asks about.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::skim::{Body, Function};
use crate::code::may_hold_stub;
use crate::text::words;

/// A part of the source, and the valid code that the grammar is given in its place.
pub struct Cut {
    pub span: Range<usize>,
    pub stand_in: &'static str,
}

#[derive(Default)]
pub struct Abridgement {
    /// In order.
    pub cuts: Vec<Cut>,
    /// The functions that are left out altogether.
    pub left_out: Vec<Range<usize>>,
    /// The tests that are kept only as far as their first assertion. If that proves
    /// not to count, the rest of the test decides.
    pub shortened_tests: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    /// Its header, and a test as far as its first assertion.
    Little,
    All,
}

/// Which functions the places in `offsets` are in or stand above. `None` if
/// one is elsewhere, since it may then speak for a class or for the whole file.
pub fn functions_at(functions: &[Function], offsets: &[usize]) -> Option<Vec<bool>> {
    let mut is_wanted = vec![false; functions.len()];
    for &offset in offsets {
        let index = functions.partition_point(|function| function.code.end <= offset);
        let function = functions.get(index)?;
        let may_be_head = index == 0 && offset < function.code.start;
        if offset < function.code_before || may_be_head {
            return None;
        }
        is_wanted[index] = true;
        // The comment may be at the foot of the function before.
        if offset < function.code.start {
            is_wanted[index - 1] = true;
        }
    }
    Some(is_wanted)
}

pub fn abridge(source: &str, functions: &[Function], is_wanted: &[bool]) -> Abridgement {
    let mut abridgement = Abridgement::default();
    for (function, need) in functions.iter().zip(needs(source, functions, is_wanted)) {
        match (need, &function.body) {
            (Need::Nothing, _) => abridgement.leave_out(function),
            (Need::Little, Some(body)) => abridgement.shorten(function, body),
            (Need::Little, None) | (Need::All, _) => {}
        }
    }
    abridgement
}

fn needs(source: &str, functions: &[Function], is_wanted: &[bool]) -> Vec<Need> {
    let mut needs = Vec::new();
    // A function may replace an earlier one of its name.
    let mut name_counts: FxHashMap<&str, usize> = FxHashMap::default();
    for function in functions {
        let name = &source[function.name.clone()];
        *name_counts.entry(name).or_default() += 1;
    }
    let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    // The code that is judged. A helper that it names may assert, so all of that is needed too.
    let mut judged: Vec<&str> = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        let name = &source[function.name.clone()];
        by_name.entry(name).or_default().push(index);
        // With no blank line below it, it would seem part of the next test's comment.
        let is_set_apart = function.code_after == source.len()
            || source[function.code.end..function.code_after].contains("\n\n");
        if !is_wanted[index] && function.stands_alone && is_set_apart && name_counts[name] == 1 {
            needs.push(Need::Nothing);
            continue;
        }
        let code = &source[function.code.clone()];
        match &function.body {
            Some(body) if !may_hold_stub(code) => {
                needs.push(Need::Little);
                if body.follows_assertion {
                    judged.push(&source[function.name.end..body.span.start]);
                }
            }
            _ => {
                needs.push(Need::All);
                judged.push(code);
            }
        }
    }
    while let Some(code) = judged.pop() {
        for word in words::split(code) {
            for index in by_name.remove(word).unwrap_or_default() {
                if needs[index] != Need::All {
                    needs[index] = Need::All;
                    judged.push(&source[functions[index].code.clone()]);
                }
            }
        }
    }
    needs
}

impl Abridgement {
    fn leave_out(&mut self, function: &Function) {
        self.left_out.push(function.code.clone());
        match self.cuts.last_mut() {
            Some(last) if last.span.end == function.code.start => {
                last.span.end = function.code_after;
            }
            _ => self.cut(function.code.start..function.code_after, ""),
        }
    }

    /// The stand-in is a statement, so the function still begins and ends where it did.
    fn shorten(&mut self, function: &Function, body: &Body) {
        self.cut(body.span.clone(), "0");
        if body.follows_assertion {
            self.shortened_tests.push(function.code.clone());
        }
    }

    fn cut(&mut self, span: Range<usize>, stand_in: &'static str) {
        if !span.is_empty() {
            self.cuts.push(Cut { span, stand_in });
        }
    }
}
