//! Runs one invocation, never through a shell, and reads what became of its tests.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::process::{self, Exit, without_middle};
pub use super::process::{Limit, catch_interrupts, catch_interrupts_and};
use super::summary;
use crate::code::naming::NODE_CLASSNAME;
use crate::proof::results::cause;
use crate::proof::results::junit::{self, Case, Outcome};
use crate::proof::runner::Finished;
use crate::proof::runner::builder::argument;
use crate::proof::{COMMAND, FoundTest, Invocation, Results, Suite};
use crate::repo::paths;
use crate::spec::citation::has_known_extension;
use crate::text::pattern;

/// How many lines of a command's output are kept.
const TAIL_LINES: usize = 25;

/// How many different errors of its tests are shown for a command.
const SHOWN_ERRORS: usize = 5;

/// How much is kept of each end of such a line, and of a test's message.
const MESSAGE_END_BYTES: usize = 500;

/// A file's time comes from a coarser clock, so a new report can seem this much older than it is.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    /// A test failed, or an allowed command exited with an error.
    Failed,
    /// It stopped on a build, import or collection error.
    Broken,
    RanNoTest,
    TimedOut,
    /// So much of its output looks like results that not all of those could be kept.
    PrintedTooMuch,
    NotStarted(String),
    /// Every test was skipped, for this reason.
    AllSkipped(String),
    /// This machine lacks a program that it needs, or is the wrong platform.
    CannotRunHere(String),
}

impl Ending {
    /// What kept it from running here, which says nothing against the code.
    pub fn obstacle(&self) -> Option<&str> {
        match self {
            Self::NotStarted(why) | Self::AllSkipped(why) | Self::CannotRunHere(why) => Some(why),
            _ => None,
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Passed => Outcome::Passed,
            _ if self.obstacle().is_some() => Outcome::Skipped,
            _ => Outcome::Failed,
        }
    }
}

pub struct Execution {
    pub key: String,
    pub ending: Ending,
    pub cases: Vec<Case>,
    /// The last lines of what it printed.
    pub tail: String,
    /// The line of its output that best says why it failed.
    error: Option<String>,
    /// The files of its tests, if it did not get to the end of them.
    unfinished_files: Vec<String>,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Passed => write!(f, "passed"),
            Self::Failed => write!(f, "failed"),
            Self::Broken => write!(f, "stopped on a build, import or collection error"),
            Self::RanNoTest => write!(f, "executed no test"),
            Self::TimedOut => write!(f, "ran past the time limit"),
            Self::PrintedTooMuch => write!(f, "printed more results than can be kept"),
            Self::NotStarted(why) => write!(f, "could not be started: {why}"),
            Self::AllSkipped(why) => write!(f, "executed no test: {why}"),
            Self::CannotRunHere(why) => write!(f, "could not run here: {why}"),
        }
    }
}

impl Execution {
    fn new(invocation: &Invocation, ending: Ending, cases: Vec<Case>) -> Self {
        Self {
            key: invocation.key(),
            ending,
            cases,
            tail: String::new(),
            error: None,
            unfinished_files: Vec::new(),
        }
    }

    /// For a command whose tests passed in a process that it shared.
    pub fn passed(invocation: &Invocation, cases: Vec<Case>) -> Self {
        Self::new(invocation, Ending::Passed, cases)
    }

    /// Whether it ended before any test passed or failed, as when one file does not load.
    pub fn has_stopped_early(&self) -> bool {
        let has_stopped = match self.ending {
            Ending::Broken | Ending::RanNoTest | Ending::CannotRunHere(_) => true,
            Ending::AllSkipped(_) => self.cases.iter().any(Case::is_skipped_module),
            _ => false,
        };
        has_stopped && self.cases.iter().all(|it| it.outcome != Outcome::Passed)
    }

    /// Takes in a second run of some of its tests. A failure there outweighs an obstacle here.
    pub fn add(&mut self, part: Self) {
        if self.ending.obstacle().is_some() && part.ending.outcome().is_bad() {
            (self.ending, self.tail, self.error) = (part.ending, part.tail, part.error);
        }
        self.cases.extend(part.cases);
    }

    /// How it ended and why, the other errors of its tests, and the last lines that it printed.
    pub fn account(&self) -> String {
        let failed = self.cases.iter().filter(|case| case.outcome.is_bad());
        let mut errors: Vec<String> = Vec::new();
        for error in failed.filter_map(Case::cause) {
            if errors.len() < SHOWN_ERRORS && !errors.contains(&error) {
                errors.push(error);
            }
        }
        if errors.is_empty() {
            errors.extend(self.error.clone());
        }
        let Self { ending, tail, .. } = self;
        if ending.obstacle().is_some() {
            format!("It {ending}\n{tail}")
        } else if errors.is_empty() {
            format!("It {ending}.\n{tail}")
        } else {
            format!("It {ending}: {}\n{tail}", errors.join("\nAlso: "))
        }
    }

    /// Notes whose result each case is, from the tests that the command selects or was built for.
    pub fn attribute(&mut self, suite: &Suite, invocation: &Invocation, built_for: &[FoundTest]) {
        let selection = suite.selection(invocation);
        let found = selection.iter().flat_map(|it| it.tests());
        let selected: Vec<&FoundTest> = built_for.iter().chain(found).collect();
        Results::mark_test_files(suite, &mut self.cases, &selected);
        if !matches!(self.ending, Ending::Passed | Ending::Failed) {
            self.unfinished_files = selected.iter().map(|it| it.path.clone()).collect();
            self.unfinished_files.sort();
            self.unfinished_files.dedup();
        }
    }

    /// The command's own result, then those of its tests.
    pub fn junit_cases(&self) -> impl Iterator<Item = Case> {
        let own = self.as_command(&self.key);
        std::iter::once(own).chain(self.cases.iter().map(with_suites_in_name))
    }

    /// The command's own result, under one of its spellings.
    pub fn as_command(&self, key: &str) -> Case {
        let mut own = Case::new(COMMAND.to_owned(), key.to_owned(), self.ending.outcome());
        own.message = self.account();
        own.test_files.clone_from(&self.unfinished_files);
        own
    }
}

/// The suites around a case are not written to result files, and Node's tests need them.
fn with_suites_in_name(case: &Case) -> Case {
    let mut case = case.clone();
    if case.owner == NODE_CLASSNAME && !case.suites.is_empty() {
        case.name = format!("{} > {}", case.suites.join(" > "), case.name);
    }
    case
}

/// Fails only if the user interrupts, or there is no room for temporary files.
pub fn execute(
    invocation: &Invocation,
    root: &Path,
    env: &[(&str, OsString)],
    limit: Limit,
) -> Result<Execution> {
    Ok(execute_with(invocation, root, env, limit, &|_| {})?.0)
}

/// As [`execute`], with the runner's arguments adjusted. It also returns the log: all that was
/// printed, and then the report.
pub fn execute_with(
    invocation: &Invocation,
    root: &Path,
    env: &[(&str, OsString)],
    limit: Limit,
    adjust: &dyn Fn(&mut Vec<String>),
) -> Result<(Execution, String)> {
    // The runner is started without the package manager, which could only add arguments at the end.
    if let Some(runner) = invocation.runner_of_script() {
        let mut env = env.to_vec();
        env.push(("PATH", path_with_installed_programs(runner, root)?));
        let (mut execution, log) = execute_with(runner, root, &env, limit, adjust)?;
        execution.key = invocation.key();
        return Ok((execution, log));
    }
    let not_started = |reason| {
        let execution = Execution::new(invocation, Ending::NotStarted(reason), Vec::new());
        Ok((execution, String::new()))
    };
    let folder = root.join(invocation.folder.as_deref().unwrap_or_default());
    if !is_really_inside(&folder, root) {
        return not_started("its folder is not in the repository".to_owned());
    }
    // A report may quote secrets, so under `bite` it goes where a killed run leaves nothing.
    let temporary = match env.iter().find(|(name, _)| *name == "TMPDIR") {
        Some((_, folder)) => tempfile::tempdir_in(folder)?,
        None => tempfile::tempdir()?,
    };
    let report = temporary.path().join("report");

    let mut arguments = Vec::new();
    for word in invocation.arguments() {
        arguments.extend(expand_wildcard(word, &folder));
    }
    if let Some(runner) = invocation.runner {
        (runner.ask_for_report)(&mut arguments, &report.to_string_lossy(), &folder);
        adjust(&mut arguments);
    }
    let words = [invocation.program(), &arguments].concat();
    // A document that says `jest` or `pytest` means the one that its project has installed.
    let mut env = env.to_vec();
    let has_path = env.iter().any(|(name, _)| *name == "PATH")
        || invocation.env.iter().any(|(name, _)| name == "PATH");
    if invocation.runner.is_some() && !has_path {
        env.push(("PATH", path_with_installed_programs(invocation, root)?));
    }
    let command = build_command(&words, &folder, &invocation.env, &env);

    let started = SystemTime::now() - CLOCK_SLACK;
    let (exit, output) = process::run(command, limit)?;
    if let Exit::NotStarted(error) = &exit {
        return not_started(format!("`{}`: {error}", words[0]));
    }

    let has_lost_results = output.has_lost_results;
    let output = output.into_text();
    let mut cases = Vec::new();
    // With a list of failures gone, a test that failed could be read as passed.
    if let Some(runner) = invocation.runner
        && !has_lost_results
    {
        cases = (runner.read_report)(&Finished {
            arguments: &arguments,
            output: &output,
            report: &report,
            root,
            folder: &folder,
            started,
        });
    }
    cause::add_messages(&mut cases, &output);
    for case in &mut cases {
        case.message = without_middle(&case.message, MESSAGE_END_BYTES).into_owned();
    }
    let ending = match exit {
        Exit::TimedOut => Ending::TimedOut,
        _ if has_lost_results => Ending::PrintedTooMuch,
        Exit::Success if invocation.runner.is_none() => ending_of_script(&output),
        _ if invocation.runner.is_none() => ending_of_failed_script(&output),
        exit => ending_of_tests(matches!(exit, Exit::Success), &cases, &output),
    };
    let mut execution = Execution::new(invocation, ending, cases);
    execution.tail = last_lines(&output);
    if execution.ending.outcome().is_bad() {
        execution.error = cause::error_in(&output);
    }
    let reported = junit::read_text(&report).unwrap_or_default();
    Ok((execution, output + &reported))
}

/// The project's virtual environment, each `node_modules/.bin` from its folder up, then the user's `PATH`.
fn path_with_installed_programs(invocation: &Invocation, root: &Path) -> Result<OsString> {
    let start = root.join(invocation.folder.as_deref().unwrap_or_default());
    let programs = if cfg!(windows) { "Scripts" } else { "bin" };
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in start.ancestors().take_while(|it| it.starts_with(root)) {
        folders.extend([".venv", "venv"].map(|name| folder.join(name).join(programs)));
    }
    folders.extend(start.ancestors().map(|it| it.join("node_modules/.bin")));
    folders.retain(|folder| folder.is_dir());
    folders.extend(std::env::split_paths(
        &std::env::var_os("PATH").unwrap_or_default(),
    ));
    Ok(std::env::join_paths(folders)?)
}

/// Follows links, which can lead out of the repository.
fn is_really_inside(folder: &Path, root: &Path) -> bool {
    match (paths::canonical(folder), paths::canonical(root)) {
        (Ok(folder), Ok(root)) => folder.starts_with(root),
        _ => false,
    }
}

fn build_command(
    words: &[String],
    folder: &Path,
    written_env: &[(String, String)],
    own_env: &[(&str, OsString)],
) -> Command {
    let written = written_env.iter();
    let mut env: Vec<_> = written
        .map(|(name, value)| (name.as_str(), OsString::from(value)))
        .collect();
    env.extend_from_slice(own_env);
    let search_path = match env.iter().rfind(|(name, _)| *name == "PATH") {
        Some((_, value)) => value.clone(),
        None => std::env::var_os("PATH").unwrap_or_default(),
    };
    // One that is not found is still tried, so that the system says what is wrong with it.
    let program = match process::find_program(&words[0], &search_path, folder) {
        Some(program) => program,
        None if words[0].contains('/') => folder.join(&words[0]),
        None => PathBuf::from(&words[0]),
    };
    let mut command = Command::new(program);
    command.args(&words[1..]).current_dir(folder);
    command
        .env("NO_COLOR", "1")
        .env("CARGO_TERM_COLOR", "never");
    // With no terminal to ask on, npx would otherwise download whatever is not installed.
    command.env("npm_config_yes", "false");
    // So would rustup, for the toolchain in `cargo +nightly test`.
    if words.iter().any(|word| word.starts_with('+')) {
        command.env("RUSTUP_AUTO_INSTALL", "0");
    }
    command.envs(env);
    command
}

/// What a shell would make of a word such as `tests/test_*.py`.
fn expand_wildcard(word: &str, folder: &Path) -> Vec<String> {
    let name = paths::name(word);
    let subfolder = paths::folder(word);
    let mut found = Vec::new();
    if name.contains('*')
        && !word.starts_with('-')
        && has_known_extension(name)
        && let Ok(glob) = globset::Glob::new(name)
        && let Ok(entries) = std::fs::read_dir(folder.join(subfolder))
    {
        let matcher = glob.compile_matcher();
        for entry in entries.flatten() {
            if let Some(file_name) = entry.file_name().to_str()
                && matcher.is_match(file_name)
                && let Some(path) = paths::join(subfolder, file_name)
            {
                found.push(argument("", &path));
            }
        }
    }
    if found.is_empty() {
        return vec![word.to_owned()];
    }
    found.sort();
    found
}

/// A script that starts a runner succeeds even if every test is skipped.
fn ending_of_script(output: &str) -> Ending {
    if summary::shows_a_failed_iteration(output) {
        return Ending::Failed;
    }
    if summary::shows_that_no_test_ran(output) {
        let skips =
            pattern!(r"(?im)^.*([1-9][0-9]* (skipped|skips|ignored|pending)|skipped[=:] ?[1-9]).*");
        return match skips.find(output) {
            Some(line) => Ending::AllSkipped(cause::quoted(line.as_str())),
            None => Ending::RanNoTest,
        };
    }
    Ending::Passed
}

/// Only its last line can excuse a script, since it may have failed for another reason after that.
fn ending_of_failed_script(output: &str) -> Ending {
    let is_epilogue = pattern!(r"^(make(\[[0-9]+\])?: \*\*\*|npm (error|ERR!)|\s*ELIFECYCLE|\s*$)");
    let last = output.lines().rfind(|line| !is_epilogue.is_match(line));
    last.and_then(cause::obstacle_in)
        .map_or(Ending::Failed, Ending::CannotRunHere)
}

/// A runner's exit status alone does not say whether a test ran, or whether one failed.
fn ending_of_tests(succeeded: bool, cases: &[Case], output: &str) -> Ending {
    let has = |outcome| cases.iter().any(|case| case.outcome == outcome);
    if has(Outcome::Failed) {
        return Ending::Failed;
    }
    if succeeded && has(Outcome::Passed) {
        return Ending::Passed;
    }
    let mut skipped = cases.iter().filter(|case| case.outcome == Outcome::Skipped);
    // pytest exits with an error when it skips the only module, or one whose test is named.
    let is_excused = succeeded || cases.iter().any(Case::is_skipped_module);
    if is_excused && has(Outcome::Skipped) && !has(Outcome::Errored) && !has(Outcome::Passed) {
        let reason = skipped.find_map(Case::cause);
        return Ending::AllSkipped(reason.unwrap_or_else(|| "every test was skipped".to_owned()));
    }
    if !succeeded
        && cases.is_empty()
        && let Some(obstacle) = cause::obstacle_in(output)
    {
        return Ending::CannotRunHere(obstacle);
    }
    let found_none =
        output.contains("deselected in ") || output.lines().any(summary::says_nothing_was_found);
    if succeeded || (found_none && !has(Outcome::Errored)) {
        return Ending::RanNoTest;
    }
    Ending::Broken
}

fn last_lines(output: &str) -> String {
    let mut lines = Vec::new();
    for line in output.trim_end().lines().rev().take(TAIL_LINES) {
        lines.push(without_middle(line, MESSAGE_END_BYTES));
    }
    lines.reverse();
    lines.join("\n")
}
