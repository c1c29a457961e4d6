//! Decides what the grammar need not see of a file, since parsing is the slowest thing that is
//! done to source. It needs little of most functions, and nothing of those that nobody asks about.

use std::iter::successors;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::skim::Function;
use crate::code::{contains_any, may_hold_stub};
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
    /// The tests whose helpers are kept, and which can therefore be judged.
    pub judged_tests: Vec<Range<usize>>,
    /// The tests that are kept only as far as their first assertion. If that proves
    /// not to count, the rest of the test decides.
    pub shortened_tests: Vec<Range<usize>>,
}

/// What is asked about a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asked {
    Nothing,
    Name,
    /// Its name, and if it is a test whether it can fail.
    Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    Header,
    /// A test as far as the statement that begins here.
    UpTo(usize),
    All,
}

/// Asks about the functions that the places in `offsets` are in or stand above. `None` if
/// one is elsewhere, since it may then speak for a class or for the whole file.
pub fn asked_at(source: &str, functions: &[Function], offsets: &[usize]) -> Option<Vec<Asked>> {
    let mut asked = vec![Asked::Nothing; functions.len()];
    for &offset in offsets {
        let index = functions.partition_point(|function| function.code.end <= offset);
        let function = functions.get(index)?;
        let may_be_head = index == 0 && offset < function.code.start;
        if offset < function.code_before || may_be_head {
            return None;
        }
        // The comment may be at the foot of the function before.
        if offset < function.code.start && asked[index] != Asked::Verdict {
            let gap = &source[function.code_before..function.code.start];
            let may_have_foot = !gap.starts_with("\n\n") || contains_any(gap, &["\n ", "\n\t"]);
            if may_have_foot && asked[index - 1] == Asked::Nothing {
                asked[index - 1] = Asked::Name;
            }
        }
        asked[index] = Asked::Verdict;
    }
    Some(asked)
}

pub fn abridge(source: &str, functions: &[Function], asked: &[Asked]) -> Abridgement {
    let mut abridgement = Abridgement::default();
    let mut is_judged = Vec::new();
    for (function, &asked) in functions.iter().zip(asked) {
        is_judged.push(function.is_always_judged || (function.is_test && asked == Asked::Verdict));
        if is_judged.last() == Some(&true) {
            abridgement.judged_tests.push(function.code.clone());
        }
    }
    let needs = needs(source, functions, asked, &is_judged);
    for (function, need) in functions.iter().zip(needs) {
        // The stand-in is a statement, so the function still begins and ends where it did.
        match (need, &function.body) {
            (Need::Nothing, _) => abridgement.leave_out(function),
            (Need::Header, Some(body)) => abridgement.cut(body.span.clone(), "0"),
            (Need::UpTo(rest), Some(body)) => {
                abridgement.cut(rest..body.span.end, "0");
                abridgement.shortened_tests.push(function.code.clone());
            }
            (Need::All, _) | (_, None) => {}
        }
    }
    abridgement
}

fn needs(source: &str, functions: &[Function], asked: &[Asked], is_judged: &[bool]) -> Vec<Need> {
    // The last function of each name, and for each function the one of its name before it.
    let mut by_name: FxHashMap<&str, usize> = FxHashMap::default();
    by_name.reserve(functions.len());
    let names = functions.iter().map(|it| &source[it.name.clone()]);
    let namesakes: Vec<Option<usize>> = names
        .zip(0..)
        .map(|(name, index)| by_name.insert(name, index))
        .collect();
    let is_any_judged = is_judged.contains(&true);
    let mut needs = Vec::new();
    // The code that is judged. A helper that it names may assert, so all of that is needed too.
    let mut judged: Vec<&str> = Vec::new();
    let mut shortened: Vec<&str> = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        let can_be_left_out = asked[index] == Asked::Nothing
            && function.stands_alone
            // A test may reach a helper without naming it, as through a constant or a type.
            && (function.is_test || !is_any_judged)
            // With no blank line below it, it would seem part of the next test's comment.
            && (function.code_after == source.len()
                || source[function.code.end..function.code_after].contains("\n\n"))
            // A function may replace an earlier one of its name.
            && namesakes[index].is_none() && by_name[&source[function.name.clone()]] == index;
        let code = &source[function.code.clone()];
        let need = match &function.body {
            _ if can_be_left_out => Need::Nothing,
            Some(body) if !may_hold_stub(code) => match body.after_assertion {
                _ if !is_judged[index] => Need::Header,
                Some(rest) => Need::UpTo(rest),
                None => Need::All,
            },
            _ => Need::All,
        };
        match need {
            Need::UpTo(rest) => shortened.push(&source[function.name.end..rest]),
            Need::All if is_judged[index] || (is_any_judged && !function.is_test) => {
                judged.push(code);
            }
            _ => {}
        }
        needs.push(need);
    }
    // A shortened test counts only by an assertion of its own, so the product's code is no help.
    for (mut unread, follows_product) in [(judged, true), (shortened, false)] {
        while let Some(code) = unread.pop() {
            for word in words::split(code) {
                for index in successors(by_name.remove(word), |&index| namesakes[index]) {
                    if follows_product || !functions[index].is_product {
                        needs[index] = Need::All;
                        unread.push(&source[functions[index].code.clone()]);
                    }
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

    fn cut(&mut self, span: Range<usize>, stand_in: &'static str) {
        if !span.is_empty() {
            self.cuts.push(Cut { span, stand_in });
        }
    }
}
