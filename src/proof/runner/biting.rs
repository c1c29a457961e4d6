//! What `bite` needs of a runner: to stop early, to say where a test failed, and to measure coverage.

use regex::Regex;

use super::{cargo, go, jvm, pytest};
use crate::proof::Invocation;
use crate::proof::coverage::Tool;
use crate::text::pattern;

pub struct Biting {
    /// Changes the arguments so that the run ends at the first failing test.
    pub stop_early: fn(arguments: &mut Vec<String>),
    /// The stack of each error that failed a test, from what the run printed and reported.
    pub stacks: fn(log: &str) -> Vec<Stack>,
    pub coverage: Option<&'static Tool>,
}

/// The innermost frame is first.
pub type Stack = Vec<Frame>;

pub struct Frame {
    pub file: String,
    pub line: u32,
}

/// For a script, which may start any runner.
pub const PLAIN: Biting = Biting {
    stop_early: |_| {},
    stacks: stacks_of_any_runner,
    coverage: None,
};

impl Biting {
    pub fn of(invocation: &Invocation) -> &'static Self {
        invocation
            .started()
            .runner
            .map_or(&PLAIN, |runner| runner.biting)
    }
}

/// The groups of `frame` are a file and a line.
pub fn frames(text: &str, frame: &Regex) -> Stack {
    let mut stack = Stack::new();
    for found in frame.captures_iter(text) {
        let (_, [file, line]) = found.extract();
        stack.push(Frame {
            file: file.to_owned(),
            line: line.parse().unwrap_or_default(),
        });
    }
    stack
}

fn stacks_of_any_runner(log: &str) -> Vec<Stack> {
    let build_error = pattern!(
        r"(?m)^error(\[E[0-9]+\]|: could not compile)|\[build failed\]|error TS[0-9]|COMPILATION ERROR|Compilation failed|errors? during collection"
    );
    if build_error.is_match(log) {
        return vec![Stack::new()];
    }
    let mut stacks = Vec::new();
    for biting in [&pytest::BITING, &cargo::BITING, &go::BITING, &jvm::BITING] {
        stacks.extend((biting.stacks)(log));
    }
    // pytest's own form of a traceback ends with the place and the error.
    let raised = frames(log, pattern!(r"(?m)^(\S+\.py):([0-9]+): \w+\r?$"));
    stacks.extend(raised.into_iter().map(|frame| vec![frame]));
    stacks.extend(Some(super::javascript::biting::stack(log)).filter(|it| !it.is_empty()));
    stacks
}
