//! Decides whether a piece of code in a document is a proof command, and reads it.

pub mod invocation;
pub mod launcher;
pub mod named_cases;
pub mod safety;
pub mod script;
pub mod shell;
pub mod stated_folder;

use self::invocation::{Invocation, NEED_AN_OPERAND, WELL_KNOWN, folder_inside_repository};
use self::script::Script;
use self::shell::SimpleCommand;
use crate::limits::COMMAND_BYTES;
use crate::repo::{FileIndex, Snapshot};
use crate::spec::Snippet;
use crate::spec::citation::has_known_extension;
use crate::text::pattern;
use crate::text::words::is_one_of;

/// Programs whose mention offers proof even with no "proven by" before it.
const CHECKERS: &str = "ruff mypy pyright flake8 pylint black eslint tsc prettier biome \
    golangci-lint staticcheck shellcheck tox nox";

/// Programs that are often given plain words alone, as in `mix test`.
const OTHER_PROGRAMS: &str = "bash sh python python3 node deno ruby rake rails bundle php composer \
    mix sbt mvn gradle dotnet swift xcodebuild flutter dart zig bazel cmake meson task mise nx turbo \
    pdm hatch pipenv pre-commit terraform helm kubectl roadmap";

/// A line of shell, and the programs that it would start.
pub struct Command {
    pub text: String,
    pub invocations: Vec<Invocation>,
}

/// A command is longer than [`COMMAND_BYTES`].
#[derive(Debug)]
pub struct TooLong;

impl Command {
    /// Returns `None` for code that is no command, or is not offered as proof.
    pub fn read(
        snippet: &Snippet,
        doc: &str,
        snapshot: &Snapshot,
        allowed: &[String],
    ) -> Result<Option<Self>, TooLong> {
        if snippet.code.len() > COMMAND_BYTES {
            let mut first_words = snippet.code.split(' ').take(4);
            if first_words.any(|word| word.contains("test")) {
                return Err(TooLong);
            }
            return Ok(None);
        }
        let is_named = || is_named_as_the_proof(snippet, doc, snapshot);
        let proves = |it: &Invocation| {
            is_proof(it, snippet.is_offered, allowed)
                || (snippet.is_offered
                    && looks_like_a_command(&it.words)
                    && (shows_a_program(&it.words) || is_named()))
        };
        let Some(mut command) = Self::parse(&snippet.code, doc, snapshot) else {
            return Ok(None);
        };
        for invocation in &mut command.invocations {
            // A criterion that only speaks of a script may be about its removal.
            if !snippet.is_offered && matches!(invocation.script, Some(Script::Missing(_))) {
                invocation.script = None;
            }
        }
        Ok(command.invocations.iter().any(proves).then_some(command))
    }

    /// Reads any line of shell, whether or not it proves anything.
    pub(super) fn parse(code: &str, doc: &str, snapshot: &Snapshot) -> Option<Self> {
        let files = &snapshot.files;
        let text = join_wrapped_lines(code, files);
        let simple_commands = shell::split(text.trim_start_matches("$ "))?;
        let mut invocations = read_invocations(simple_commands);
        for invocation in &mut invocations {
            invocation.infer_folder(doc, files);
            invocation.follow_script(doc, snapshot);
        }
        Some(Self { text, invocations })
    }
}

/// A `cd` is no invocation. It sets the folder of those that follow it.
fn read_invocations(simple_commands: Vec<SimpleCommand>) -> Vec<Invocation> {
    let mut folder = Some(String::new());
    let mut invocations = Vec::new();
    for simple in simple_commands {
        if let [program, target] = &simple.words[..]
            && program == "cd"
        {
            folder = match folder {
                Some(current) if !simple.is_dynamic => folder_inside_repository(&current, target),
                _ => None,
            };
        } else if let Some(invocation) = Invocation::read(simple, folder.clone()) {
            invocations.push(invocation);
        }
    }
    invocations
}

/// `is_offered` says that words such as "proven by" introduce the code.
fn is_proof(invocation: &Invocation, is_offered: bool, allowed: &[String]) -> bool {
    // A runner's name alone, as in "we use `pytest`", is usually prose.
    if invocation.runner.is_some() && (is_offered || invocation.words.len() > 1) {
        return true;
    }
    invocation.is_listed(allowed)
        || matches!(invocation.script, Some(Script::Tests { .. }))
        || is_checker(invocation)
}

fn is_checker(invocation: &Invocation) -> bool {
    match invocation.arguments() {
        [program, _, ..] if is_one_of(program, CHECKERS) => true,
        [program, task, ..] => {
            is_one_of(program, "cargo go make npm just")
                && is_one_of(task, "clippy vet test check lint")
        }
        // A script after a launcher, such as `yarn test`.
        [task] => invocation.first_argument > 0 && is_one_of(task, "test lint"),
        [] => false,
    }
}

/// Tells `make smoke` and `./check.sh` from a name, and from prose or code such as `ok is True`.
fn looks_like_a_command(words: &[String]) -> bool {
    let Some((program, arguments)) = words.split_first() else {
        return false;
    };
    let Some(first) = arguments.first() else {
        return pattern!(r"^\./[a-z0-9_./-]*$").is_match(program);
    };
    pattern!("^[a-z./][a-z0-9_./-]*$").is_match(program)
        && !is_one_of(first, "is in not and or == != === !== -> =>")
        && !arguments.iter().any(|word| word == "=")
}

/// Whether the program is well known, or comes with an option or a path.
fn shows_a_program(words: &[String]) -> bool {
    let is_option_or_path = |word: &String| {
        pattern!("^--?[A-Za-z]|[A-Za-z.]/").is_match(word) || has_known_extension(word)
    };
    let mut known = [WELL_KNOWN, NEED_AN_OPERAND, OTHER_PROGRAMS].into_iter();
    known.any(|names| is_one_of(&words[0], names)) || words.iter().any(is_option_or_path)
}

/// Whether it comes right after "proven by" or the like, or is in a block of shell.
fn is_named_as_the_proof(snippet: &Snippet, doc: &str, snapshot: &Snapshot) -> bool {
    let text = snapshot.text(doc).unwrap_or_default();
    let Some((before, own)) = text.as_str().split_at_checked(snippet.span.start) else {
        return false;
    };
    let before = before.trim_end_matches([' ', '\r', '\n', '*', '_', ':']);
    let last_word = before.rsplit(|c: char| !c.is_alphabetic()).next();
    let last_word = last_word.unwrap_or_default().to_lowercase();
    !own.starts_with('`') || is_one_of(&last_word, "by via proof evidence verification")
}

/// Joins the lines of a wrapped code span, with no space where the break fell inside a path.
fn join_wrapped_lines(code: &str, files: &FileIndex) -> String {
    let mut joined = String::new();
    for line in code.split('\n') {
        let needs_space = !joined.is_empty() && !breaks_inside_path(&joined, line, files);
        joined.truncate(joined.trim_end_matches(" \\").len());
        if needs_space {
            joined.push(' ');
        }
        joined.push_str(line);
    }
    joined
}

/// Whether a file's path or a test's ID starts at the end of `before` and goes on in `after`.
fn breaks_inside_path(before: &str, after: &str, files: &FileIndex) -> bool {
    let left = before.rsplit(' ').next().unwrap_or_default();
    let right = after.split([' ', ':']).next().unwrap_or_default();
    left.ends_with("::")
        || after.starts_with("::")
        || (left.contains("::") && left.ends_with('_'))
        || !files.matching(&format!("{left}{right}")).is_empty()
}
