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

#[derive(Default)]
pub struct Stack {
    /// The innermost is first.
    pub frames: Vec<Frame>,
    /// The error, if it only says that a value lacked the item or field that was read from it.
    /// That stops a test that checks nothing of the value, as surely as one that does.
    pub missing_part: Option<String>,
}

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

impl Stack {
    /// `text` is the report of one error, and the groups of `frame` are a file and a line.
    pub fn read(text: &str, frame: &Regex) -> Self {
        let mut frames = Vec::new();
        for found in frame.captures_iter(text) {
            let (_, [file, line]) = found.extract();
            frames.push(Frame {
                file: file.to_owned(),
                line: line.parse().unwrap_or_default(),
            });
        }
        let missing_part = pattern!(
            r"(?mx)
              ^(IndexError | KeyError | AttributeError | StopIteration | TypeError:\ 'NoneType'\ object) # Python
            | Cannot\ (read|destructure)\ propert\w+                                                   # JavaScript
            | ^called\ `\w+::unwrap\(\)` | ^index\ out\ of\ bounds | ^(IndexMap:\ key\ not|no\ entry)\ found # Rust
            | index\ out\ of\ range | nil\ pointer\ dereference                                        # Go
            | ^java\.\w+\.(NullPointer | \w*IndexOutOfBounds | NoSuchElement)Exception"
        );
        Self {
            frames,
            missing_part: missing_part.find(text).map(|it| it.as_str().to_owned()),
        }
    }
}

fn stacks_of_any_runner(log: &str) -> Vec<Stack> {
    let build_error = pattern!(
        r"(?m)^error(\[E[0-9]+\]|: could not compile)|\[build failed\]|error TS[0-9]|COMPILATION ERROR|Compilation failed|errors? during collection"
    );
    if build_error.is_match(log) {
        return vec![Stack::default()];
    }
    let mut stacks = Vec::new();
    for biting in [&pytest::BITING, &cargo::BITING, &go::BITING, &jvm::BITING] {
        stacks.extend((biting.stacks)(log));
    }
    // pytest's own form of a traceback ends with the place and the error.
    let raised = Stack::read(log, pattern!(r"(?m)^(\S+\.py):([0-9]+): \w+\r?$"));
    stacks.extend(raised.frames.into_iter().map(|frame| Stack {
        frames: vec![frame],
        missing_part: None,
    }));
    stacks.extend(Some(super::javascript::biting::stack(log)).filter(|it| !it.frames.is_empty()));
    stacks
}
