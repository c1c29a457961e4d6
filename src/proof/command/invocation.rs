//! One program that a proof command would start.

use std::path::Path;
use std::sync::Arc;

use tracing::debug;

use super::launcher::Launcher;
use super::script::Script;
use super::shell::SimpleCommand;
use crate::proof::runner::{self, Runner};
use crate::proof::selection::unknown;
use crate::proof::{Selection, Suite};
use crate::repo::{FileIndex, lock, paths};
use crate::spec::citation::has_known_extension;
use crate::text::pattern;
use crate::text::words::is_one_of;

/// Words before a runner's name that only say how to find it.
const LAUNCHER_WORDS: &str = "python python3 -m npx pnpm yarn bunx exec uv poetry pdm pipenv run";
/// Options that only change how much a runner prints.
const VERBOSITY: &str = "-q -qq -v -vv -vvv --quiet --verbose";
/// Programs that are real even where they are not installed.
pub(super) const WELL_KNOWN: &str = "make just npm pnpm yarn npx uv poetry cargo go docker tox nox ruff mypy \
    bun uvx gh rg";
/// Programs that do nothing with options alone, so that `curl --max-time` only names an option.
pub(super) const NEED_AN_OPERAND: &str = "curl wget grep rg cat diff jq sed awk git gh docker";

#[derive(Clone)]
pub struct Invocation {
    /// Where the program is started. `None` for a folder outside the repository.
    pub folder: Option<String>,
    pub env: Vec<(String, String)>,
    /// The program and its arguments. There is always at least one word.
    pub words: Vec<String>,
    pub runner: Option<&'static Runner>,
    /// The index in `words` at which the runner's own arguments begin.
    pub first_argument: usize,
    /// Where the runner starts. It differs from `folder` after, say, `uv run --directory a`.
    pub runs_in: Option<String>,
    /// What `package.json` makes of a command such as `npm test`.
    pub script: Option<Script>,
    pub is_dynamic: bool,
    /// Whether it is from the project's configuration, and so needs no `allow:`.
    pub is_trusted: bool,
    needs_shell: bool,
}

impl Invocation {
    /// Returns `None` if the command only sets variables.
    pub fn read(simple: SimpleCommand, folder: Option<String>) -> Option<Self> {
        let mut words = simple.words;
        // Only `env` itself can take a variable away, and it is never started.
        let unsets_variables = remove_unset_options(&mut words);
        let env = take_environment(&mut words);
        if words.is_empty() {
            return None;
        }
        let mut first_argument = 0;
        let mut runs_in = folder.clone();
        while let Some(launcher) = Launcher::read(&words[first_argument..]) {
            if let Some(target) = launcher.folder {
                runs_in = runs_in.and_then(|current| folder_inside_repository(&current, target));
            }
            first_argument += launcher.word_count;
        }
        let (runner, word_count) = runner::recognise(&words[first_argument..]).unzip();
        first_argument += word_count.unwrap_or(0);
        Some(Self {
            folder,
            env,
            words,
            runner,
            first_argument,
            runs_in,
            script: None,
            is_trusted: false,
            is_dynamic: simple.is_dynamic,
            needs_shell: simple.needs_shell || unsets_variables,
        })
    }

    /// A package's own documents give paths from the package's folder. So if the first file in the
    /// command is not found from the root, the command moves to the folder above `doc` that has it.
    pub fn infer_folder(&mut self, doc: &str, files: &FileIndex) {
        if self.runs_in.as_deref() != Some("") {
            return;
        }
        let Some(file) = self.first_file() else {
            return;
        };
        let mut candidates = std::iter::once("").chain(paths::folders(doc));
        let found = candidates
            .find(|folder| paths::join(folder, file).is_some_and(|path| files.contains(&path)));
        if let Some(folder) = found {
            self.move_to(folder);
        }
    }

    pub fn move_to(&mut self, folder: &str) {
        self.folder = Some(folder.to_owned());
        self.runs_in = Some(folder.to_owned());
    }

    fn first_file(&self) -> Option<&str> {
        self.arguments()
            .iter()
            .filter_map(|word| word.split("::").next())
            .find(|word| !word.starts_with('-') && has_known_extension(word))
    }

    pub fn has_runner_of(&self, other: &Self) -> bool {
        let runners = self.runner.zip(other.runner);
        runners.is_some_and(|(own, other)| std::ptr::eq(own, other))
    }

    /// The launchers and the runner's name.
    pub fn program(&self) -> &[String] {
        &self.words[..self.first_argument]
    }

    /// The words after the launchers and the runner's name.
    pub fn arguments(&self) -> &[String] {
        &self.words[self.first_argument..]
    }

    /// The command in a standard spelling, which also names it in result files.
    pub fn key(&self) -> String {
        let mut parts = Vec::new();
        let folder = self.folder.as_deref().unwrap_or("…");
        if !folder.is_empty() {
            parts.push(format!("cd {} &&", quote(folder)));
        }
        for (name, value) in &self.env {
            parts.push(format!("{name}={}", quote(value)));
        }
        parts.extend(self.words.iter().map(|word| quote(word)));
        parts.join(" ")
    }

    /// Whether it has a variable, a pipe, a loop or the like, which its words alone do not show.
    pub fn depends_on_a_shell(&self) -> bool {
        let is_keyword = is_one_of(&self.words[0], "for while until do done if then else fi");
        self.is_dynamic || self.needs_shell || is_keyword
    }

    /// Any program can be given the arguments of a GoogleTest or Catch2 program.
    pub fn starts_a_test_program(&self) -> bool {
        let program = self.first_argument.saturating_sub(1);
        crate::proof::runner::cpp::test_program(&self.words[program..]).is_some()
    }

    /// Whether it is usually run in a build folder, which is not committed.
    pub fn runs_in_build_folder(&self) -> bool {
        self.starts_a_test_program() || self.words.iter().any(|word| word == "ctest")
    }

    /// What is the same in `pytest -q a.py -k x` and `python -m pytest -k x ./a.py`.
    pub fn meaning(&self) -> String {
        if self.runner.is_none() || self.is_dynamic {
            return self.key();
        }
        let mut head = self.program().to_vec();
        head.retain(|word| !is_one_of(word, LAUNCHER_WORDS));
        let mut env = self.env.clone();
        env.sort();
        let mut sections = Vec::new();
        for section in self.arguments().split(|word| word == "--") {
            sections.push(in_standard_order(section));
        }
        format!("{:?} {env:?} {head:?} {sections:?}", self.runs_in)
    }

    /// Whether it names the runner more fully than `other`, as `uv run pytest` does than `pytest`.
    /// The fuller spelling is the likelier to find the project's own environment.
    pub fn is_fuller_than(&self, other: &Self) -> bool {
        let fullness = |it: &Self| {
            let has_manager = it.words.get(1).is_some_and(|word| word == "run");
            (has_manager, it.program().concat().len())
        };
        fullness(self) > fullness(other)
    }

    /// Whether it could be started, and is not just some words in backticks.
    pub fn is_real(&self, root: &Path) -> bool {
        let program = &self.words[0];
        let folder = root.join(self.folder.as_deref().unwrap_or_default());
        if program.contains('/') {
            return folder.join(program).is_file();
        }
        let has_operand = self.words[1..].iter().any(|word| !word.starts_with('-'));
        if !has_operand && is_one_of(program, NEED_AN_OPERAND) {
            return false;
        }
        let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        self.first_argument > 0
            || is_one_of(program, WELL_KNOWN)
            || std::env::split_paths(&search_path).any(|folder| folder.join(&file).is_file())
    }
}

impl Suite {
    /// As [`Self::select`], but the answer is kept.
    pub fn selection(&self, invocation: &Invocation) -> Option<Arc<Selection>> {
        let key = (invocation.key(), invocation.is_dynamic);
        if let Some(known) = lock(&self.known.selections).get(&key) {
            return Some(Arc::clone(known));
        }
        let selection = Arc::new(self.select(invocation)?);
        match &*selection {
            Selection::Empty(empty) => debug!("`{}` selects nothing: {}", key.0, empty.reason),
            Selection::Unknown(reason) => debug!("`{}` selects unknown tests: {reason}", key.0),
            Selection::Everything => debug!("`{}` names no particular test", key.0),
            Selection::Tests { .. } => {}
        }
        lock(&self.known.selections).insert(key, Arc::clone(&selection));
        Some(selection)
    }

    /// `None` if the command starts no test runner that is understood.
    pub fn select(&self, invocation: &Invocation) -> Option<Selection> {
        if invocation.is_dynamic && (invocation.script.is_some() || invocation.runner.is_some()) {
            return Some(unknown("it has a variable or a placeholder in it"));
        }
        if let Some(script) = &invocation.script {
            return Some(script.select(self));
        }
        let runner = invocation.runner?;
        let mut variables = invocation.env.iter();
        if variables.any(|(name, _)| is_one_of(name, "PYTEST_ADDOPTS GOFLAGS")) {
            return Some(unknown("it takes options from its environment"));
        }
        let Some(folder) = invocation.runs_in.as_deref() else {
            return Some(unknown("it runs outside this repository"));
        };
        if !folder.is_empty()
            && self.snapshot.files.under(folder).is_empty()
            && !invocation.runs_in_build_folder()
        {
            return Some(self.missing(folder));
        }
        Some(runner.select(self, folder, invocation.arguments()))
    }
}

/// `target` as seen from `folder`, or `None` if it is absolute or leads out of the repository.
pub fn folder_inside_repository(folder: &str, target: &str) -> Option<String> {
    if target.starts_with(['/', '~']) || target.contains(':') {
        return None;
    }
    paths::join(folder, target)
}

/// Removes each `-u NAME` after a leading `env`, and returns whether there was one.
fn remove_unset_options(words: &mut Vec<String>) -> bool {
    let length = words.len();
    while let [program, option, _, ..] = &words[..]
        && program == "env"
        && is_one_of(option, "-u --unset")
    {
        words.drain(1..3);
    }
    words.len() < length
}

/// Removes the leading `env` and `NAME=value` words, and returns the variables that they set.
pub fn take_environment(words: &mut Vec<String>) -> Vec<(String, String)> {
    let assignment = pattern!("^[A-Za-z_][A-Za-z0-9_]*=");
    let count = words
        .iter()
        .take_while(|word| *word == "env" || assignment.is_match(word))
        .count();
    let mut env = Vec::new();
    for word in words.drain(..count) {
        if let Some((name, value)) = word.split_once('=') {
            env.push((name.to_owned(), value.to_owned()));
        }
    }
    env
}

/// `shlex` alone would also quote `*`, `[` and `=`, and so change the keys in stored results.
pub fn quote(word: &str) -> String {
    if word.contains(|c: char| c.is_whitespace() || "'\"()|&;<>".contains(c)) {
        shlex::try_quote(word).unwrap_or_default().into_owned()
    } else {
        word.to_owned()
    }
}

/// The plain words as written, then the options by name, each with the word that may be its value.
fn in_standard_order(words: &[String]) -> Vec<Vec<&str>> {
    let mut plain = Vec::new();
    let mut options: Vec<Vec<&str>> = Vec::new();
    let mut may_be_value = false;
    for word in words {
        if is_one_of(word, VERBOSITY) {
            may_be_value = false;
        } else if word.starts_with('-') {
            options.push(word.splitn(2, '=').collect());
            may_be_value = !word.contains('=');
        } else if may_be_value && let Some(option) = options.last_mut() {
            option.push(word);
            may_be_value = false;
        } else {
            plain.push(word.trim_start_matches("./").trim_end_matches('/'));
        }
    }
    // The sort is stable, so the last of a repeated option stays last.
    options.sort_by_key(|option| option[0]);
    options.push(plain);
    options
}
