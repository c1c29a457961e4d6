//! A proof command, read as the programs that it would start.

use super::runner::{self, Runner};
use super::shell;
use crate::limits::COMMAND_BYTES;
use crate::repo::{FileIndex, paths};
use crate::spec::Snippet;
use crate::text::pattern;
use crate::text::words::is_one_of;

/// Programs whose mention offers proof even with no "proven by" before it.
const CHECKERS: &str = "ruff mypy pyright flake8 pylint black eslint tsc prettier biome golangci-lint staticcheck shellcheck tox nox";

pub struct Command {
    pub text: String,
    pub invocations: Vec<Invocation>,
}

/// A command is longer than [`COMMAND_BYTES`].
#[derive(Debug)]
pub struct TooLong;

#[derive(Clone)]
pub struct Invocation {
    /// `None` for a folder outside the repository.
    pub folder: Option<String>,
    pub env: Vec<(String, String)>,
    pub words: Vec<String>,
    pub(super) runner: Option<&'static Runner>,
    /// Where the runner's own arguments begin.
    pub(super) first_argument: usize,
    /// The folder in which the runner starts, where a launcher's option moves it.
    pub(super) runs_in: Option<String>,
    pub(super) is_dynamic: bool,
    needs_shell: bool,
}

impl Command {
    /// `None` for code that is no command, or is not offered as proof.
    pub fn read(
        snippet: &Snippet,
        doc: &str,
        files: &FileIndex,
        allowed: &[String],
    ) -> Result<Option<Self>, TooLong> {
        if snippet.code.len() > COMMAND_BYTES {
            return if snippet
                .code
                .split(' ')
                .take(4)
                .any(|word| word.contains("test"))
            {
                Err(TooLong)
            } else {
                Ok(None)
            };
        }
        let text = rejoin(&snippet.code, files);
        let Some(simple_commands) = shell::split(text.trim_start_matches("$ ")) else {
            return Ok(None);
        };
        let (mut folder, mut invocations) = (Some(String::new()), Vec::new());
        for simple in simple_commands {
            match &simple.words[..] {
                [cd, target] if cd == "cd" => {
                    folder = folder
                        .filter(|_| !simple.is_dynamic)
                        .and_then(|folder| inside(&folder, target))
                }
                _ => invocations.extend(Invocation::read(simple, folder.clone())),
            }
        }
        invocations
            .iter_mut()
            .for_each(|invocation| invocation.settle_folder(doc, files));
        let is_proof = |invocation: &Invocation| {
            let is_bare_runner = invocation.words.len() == 1 && !snippet.is_offered;
            let looks_like_a_command = (invocation.words.len() > 1
                || invocation.words[0].starts_with("./"))
                && pattern!("^[a-z./][a-z0-9_./-]*$").is_match(&invocation.words[0]);
            (invocation.runner.is_some() && !is_bare_runner)
                || invocation.is_allowed(allowed)
                || invocation.is_checker()
                || (snippet.is_offered
                    && looks_like_a_command
                    && !invocation.words[1..].contains(&"=".to_owned()))
        };
        Ok(invocations
            .iter()
            .any(is_proof)
            .then_some(Self { text, invocations }))
    }
}

fn inside(folder: &str, target: &str) -> Option<String> {
    paths::join(folder, target).filter(|_| !target.starts_with(['/', '~']) && !target.contains(':'))
}

/// Joins the lines of a wrapped code span, with no space where the break fell inside a path.
fn rejoin(code: &str, files: &FileIndex) -> String {
    code.split('\n').fold(String::new(), |joined, line| {
        let (left, right) = (
            joined.rsplit(' ').next().unwrap_or_default(),
            line.split([' ', ':']).next().unwrap_or_default(),
        );
        let is_split_path = !files.matching(&format!("{left}{right}")).is_empty()
            || left.ends_with("::")
            || line.starts_with("::")
            || (left.contains("::") && left.ends_with('_'));
        let gap = if joined.is_empty() || is_split_path {
            ""
        } else {
            " "
        };
        format!("{}{gap}{line}", joined.trim_end_matches(" \\"))
    })
}

/// How many words a launcher such as `uv run --project D` takes, and the folder it moves to.
fn launcher(words: &[String]) -> Option<(usize, Option<&str>)> {
    let word = |index: usize| words.get(index).map_or("", String::as_str);
    let mut length = match (paths::name(word(0)), word(1)) {
        ("uv" | "poetry" | "pdm" | "pipenv" | "hatch" | "rye", "run") | ("npm", "exec") => 2,
        ("npx" | "pnpm" | "yarn" | "bunx" | "uvx", _) => 1,
        (program, _) if pattern!(r"^(python[0-9.]*|py)(\.exe)?$").is_match(program) => {
            return words
                .iter()
                .take(4)
                .position(|word| word == "-m")
                .filter(|&at| {
                    words[1..at]
                        .iter()
                        .all(|option| is_one_of(option, "-u -B -I -q -3"))
                })
                .map(|at| (at + 1, None));
        }
        _ => return None,
    };
    let mut folder = None;
    while word(length).starts_with('-') || word(length) == "exec" {
        let (option, attached) = word(length)
            .split_once('=')
            .map_or((word(length), None), |(option, value)| {
                (option, Some(value))
            });
        let takes_value = is_one_of(
            option,
            "--project --directory --with --python -p --extra --group --package --env-file --filter -F --dir -C --cwd --prefix",
        );
        if is_one_of(option, "--directory --dir -C --cwd") {
            folder = Some(attached.unwrap_or(word(length + 1)));
        }
        length += 1 + usize::from(takes_value && attached.is_none());
    }
    Some((length.min(words.len()), folder))
}

impl Invocation {
    fn read(simple: shell::Simple, folder: Option<String>) -> Option<Self> {
        let (mut words, mut env) = (simple.words, Vec::new());
        let is_prefix =
            |word: &&String| *word == "env" || pattern!("^[A-Za-z_][A-Za-z0-9_]*=").is_match(word);
        let prefix_length = words.iter().take_while(is_prefix).count();
        env.extend(words.drain(..prefix_length).filter_map(|word| {
            word.split_once('=')
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
        }));
        words.first()?;
        let (mut start, mut runs_in) = (0, folder.clone());
        while let Some((length, moved)) = launcher(&words[start..]) {
            runs_in = moved.map_or(runs_in.clone(), |moved| inside(runs_in.as_ref()?, moved));
            start += length;
        }
        let found = runner::recognise(&words[start..]);
        let first_argument = start + found.map_or(0, |(_, length)| length);
        Some(Self {
            folder,
            env,
            words,
            runner: found.map(|(runner, _)| runner),
            first_argument,
            runs_in,
            is_dynamic: simple.is_dynamic,
            needs_shell: simple.needs_shell,
        })
    }

    /// A package's own documents give paths from the package's folder.
    fn settle_folder(&mut self, doc: &str, files: &FileIndex) {
        let named = self
            .arguments()
            .iter()
            .filter_map(|word| word.split("::").next())
            .find(|word| {
                !word.starts_with('-') && crate::spec::citation::has_known_extension(word)
            });
        let Some(named) = named.filter(|_| self.runs_in.as_deref() == Some("")) else {
            return;
        };
        let holds =
            |folder: &&str| paths::join(folder, named).is_some_and(|path| files.contains(&path));
        if let Some(folder) = std::iter::once("")
            .chain(paths::folders(doc))
            .find(holds)
            .map(str::to_owned)
        {
            (self.folder, self.runs_in) = (Some(folder.clone()), Some(folder));
        }
    }

    pub(super) fn arguments(&self) -> &[String] {
        &self.words[self.first_argument..]
    }

    fn is_checker(&self) -> bool {
        match self.arguments() {
            [program, _, ..] if is_one_of(program, CHECKERS) => true,
            [program, task, ..] => {
                is_one_of(program, "cargo go make npm just")
                    && is_one_of(task, "clippy vet test check lint")
            }
            [task] => self.first_argument > 0 && is_one_of(task, "test lint"),
            [] => false,
        }
    }

    /// Whether it is, word for word, one that `allow:` lists; a final `*` there admits further arguments.
    fn is_allowed(&self, allowed: &[String]) -> bool {
        allowed
            .iter()
            .filter_map(|entry| shlex::split(entry))
            .any(|entry| match entry.split_last() {
                Some((last, head)) if last == "*" && !head.is_empty() => {
                    self.words.starts_with(head)
                }
                _ => self.words == entry,
            })
    }

    /// One spelling for one command, which also names it in result files.
    pub fn key(&self) -> String {
        let quote = |word: &str| {
            if word.contains(|c: char| c.is_whitespace() || "'\"()|&;<>".contains(c)) {
                shlex::try_quote(word).unwrap_or_default().into_owned()
            } else {
                word.to_owned()
            }
        };
        let folder = self.folder.as_deref().unwrap_or("…");
        let change = (!folder.is_empty()).then(|| format!("cd {} &&", quote(folder)));
        let env = self
            .env
            .iter()
            .map(|(name, value)| format!("{name}={}", quote(value)));
        change
            .into_iter()
            .chain(env)
            .chain(self.words.iter().map(|word| quote(word)))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Why it must not be executed, if it must not.
    pub fn refusal(&self, allowed: &[String]) -> Option<String> {
        let changes_the_program = |name: &&String| {
            pattern!("^(PATH|LD_.*|DYLD_.*|NODE_OPTIONS|BASH_ENV|GOFLAGS|RUSTC.*|CARGO_.*(RUNNER|LINKER|WRAPPER)|.*JAVA.*OPT.*|MAVEN_OPTS)$").is_match(name)
        };
        if self.is_dynamic || self.needs_shell {
            Some("it needs a shell".to_owned())
        } else if self.folder.is_none() || self.runs_in.is_none() {
            Some("it leaves the repository".to_owned())
        } else if let Some(name) = self
            .env
            .iter()
            .map(|(name, _)| name)
            .find(changes_the_program)
        {
            Some(format!("it sets {name}, which changes what is executed"))
        } else if self.is_allowed(allowed) {
            None
        } else if self.words[..self.first_argument].iter().any(|word| {
            is_one_of(
                word.split('=').next().unwrap_or(word),
                "-c --call --shell-mode",
            )
        }) || inside("", &self.words[0]).is_none()
        {
            Some(
                "it starts another program than a test runner; list it under `allow:` to run it"
                    .to_owned(),
            )
        } else {
            match self.runner.map(|runner| {
                self.arguments()
                    .iter()
                    .enumerate()
                    .find(|(index, _)| (runner.is_more_than_a_test)(self.arguments(), *index))
            }) {
                None => Some("it is no test runner; list it under `allow:` to run it".to_owned()),
                Some(found) => found.map(|(_, word)| {
                    format!("`{word}` does more than run tests; list the command under `allow:` to run it")
                }),
            }
        }
    }
}
