//! Joins commands that differ only in what they select, so that they share a process.

use std::collections::BTreeSet;

use crate::proof::runner::builder::pack;
use crate::proof::runner::options::Takes;
use crate::proof::{Invocation, Selection, Suite};
use crate::text::words::is_one_of;

/// How the values of an option that selects by name become one filter.
#[derive(Clone, Copy)]
enum Joining {
    Between(&'static str),
    Repeated,
}

const FILTERS: [(&str, Joining); 3] = [
    ("-k", Joining::Between(" or ")),
    (
        "-run -t --testNamePattern -g --grep --test-name-pattern --filter",
        Joining::Between("|"),
    ),
    ("--tests -e --example", Joining::Repeated),
];

/// Commands, by their places among those given, and the one that runs the tests of them all.
pub struct Group {
    pub members: Vec<usize>,
    /// `None` for a command that runs by itself.
    pub joined: Option<Invocation>,
}

/// A command, taken apart into what it selects and the rest.
struct Parts<'i> {
    rest: Invocation,
    operands: Vec<&'i str>,
    filter: Option<(&'i str, Joining, &'i str)>,
}

impl<'i> Parts<'i> {
    /// `None` unless every word is understood, and it is known which tests it selects.
    fn of(suite: &Suite, invocation: &'i Invocation) -> Option<Self> {
        let options = invocation.runner?.options;
        selected(suite, invocation)?;
        let mut parts = Self {
            rest: invocation.clone(),
            operands: Vec::new(),
            filter: None,
        };
        parts.rest.words.truncate(invocation.first_argument);
        let mut words = invocation.arguments().iter();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                parts.operands.push(word);
                continue;
            }
            let given = options.read(word)?;
            // A threshold of coverage is easier to reach with the tests of other commands.
            if given.iter().any(|it| it.name.contains("cov")) {
                return None;
            }
            let mut value = None;
            if options.needs_value(word) {
                value = Some(words.next()?);
            }
            if let [option] = given[..]
                && matches!(option.takes, Some(Takes::Filter))
                && let Some((_, joining)) = FILTERS.iter().find(|it| is_one_of(option.name, it.0))
            {
                let text = option.attached.or(value.map(String::as_str))?;
                if parts.filter.is_some() {
                    return None;
                }
                parts.filter = Some((option.name, *joining, text));
                continue;
            }
            parts.rest.words.push(word.clone());
            parts.rest.words.extend(value.cloned());
        }
        (parts.filter.is_some() || !parts.operands.is_empty()).then_some(parts)
    }

    /// What commands must have in common. One command's filter must not reach another's files.
    fn frame(&self) -> String {
        let filtered = self.filter.map(|(option, ..)| (option, &self.operands));
        format!("{} {filtered:?}", self.rest.meaning())
    }
}

/// The file, line and names of each test, if every part of the command selects some.
fn selected(suite: &Suite, invocation: &Invocation) -> Option<BTreeSet<(String, u32, String)>> {
    let selection = suite.selection(invocation)?;
    let Selection::Tests { found, idle } = &*selection else {
        return None;
    };
    let tests = found.iter();
    let tests = tests.map(|it| (it.path.clone(), it.test.line, it.test.name()));
    idle.is_empty().then(|| tests.collect())
}

fn join(members: &[&Parts]) -> Invocation {
    let mut fullest = &members[0].rest;
    let mut operands: Vec<&str> = Vec::new();
    for member in members {
        if member.rest.is_fuller_than(fullest) {
            fullest = &member.rest;
        }
        for operand in &member.operands {
            if !operands.contains(operand) {
                operands.push(operand);
            }
        }
    }
    let mut joined = fullest.clone();
    let mut options = joined.words.split_off(joined.first_argument);
    let files = operands.len();
    let mut selecting = operands;
    let filters = members.iter().flat_map(|it| it.filter);
    let texts: Vec<&str> = filters.map(|(_, _, text)| text).collect();
    let alternatives;
    match members[0].filter {
        Some((option, Joining::Between(between), _)) => {
            alternatives = texts.join(between);
            selecting.extend([option, &alternatives]);
        }
        Some((option, Joining::Repeated, _)) => {
            selecting.extend(texts.iter().flat_map(|text| [option, text]));
        }
        None => {}
    }
    // Cargo takes one name itself, and passes any number on to the tests.
    let is_cargo = joined.words.iter().any(|word| word == "cargo");
    if is_cargo {
        if !options.iter().any(|word| word == "--") {
            options.push("--".to_owned());
        }
        joined.words.append(&mut options);
    } else if fullest.started().words.iter().any(|word| word == "--test") {
        // Node reads no option after the first file: without `--test`, it would run only that one.
        joined.words.append(&mut options);
        selecting.rotate_left(files);
    }
    joined
        .words
        .extend(selecting.into_iter().map(str::to_owned));
    joined.words.append(&mut options);
    joined
}

/// Puts each command in one group, in the order of their first members. Commands are joined only if
/// the result selects just the tests that they do, and is permitted to run.
pub fn groups(suite: &Suite, allow: &[String], commands: &[&Invocation]) -> Vec<Group> {
    let parts: Vec<Option<Parts>> = commands.iter().map(|it| Parts::of(suite, it)).collect();
    let frames = parts.iter().map(|own| own.as_ref().map(Parts::frame));
    let lengths = commands.iter().map(|it| it.key().len());

    let mut groups = Vec::new();
    for members in pack(frames.zip(lengths), |_| 0) {
        if members.len() > 1 {
            let own: Vec<&Parts> = members.iter().flat_map(|&at| &parts[at]).collect();
            let joined = join(&own);
            let wanted = members.iter().flat_map(|&at| selected(suite, commands[at]));
            if selected(suite, &joined) == Some(wanted.flatten().collect())
                && joined.refusal(&suite.snapshot, allow).is_none()
            {
                let joined = Some(joined);
                groups.push(Group { members, joined });
                continue;
            }
        }
        groups.extend(members.into_iter().map(|member| Group {
            members: vec![member],
            joined: None,
        }));
    }
    groups
}
