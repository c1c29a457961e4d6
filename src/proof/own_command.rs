//! Starts a built command the way its project does: by `runners:`, by its test script, or as the
//! commands in its documents do.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::code::Test;
use crate::config::{Config, RunnerSetting};
use crate::proof::command::script::Script;
use crate::proof::runner::builder::{Frame, Part, argument};
use crate::proof::runner::options::{Takes, is_option};
use crate::proof::runner::part_for;
use crate::proof::{Command, Invocation, Selection, Suite, TestCommand};
use crate::repo::paths;
use crate::text::words::{for_shell, is_one_of};

/// Launchers that bring the project's environment with them.
const MANAGERS: &str = "uv poetry pdm pipenv hatch rye xvfb-run";
/// Options that tests may need in order to load and to end. Those that select, report or stop
/// early are for the whole suite.
const SET_UP: &str = "--import --require --loader --experimental-loader --preload --env-file \
    --env-file-if-exists --tsconfig --conditions --expose-gc --experimental-vm-modules \
    --experimental-test-module-mocks --experimental-strip-types --experimental-transform-types \
    --experimental-sqlite --test-force-exit --test-concurrency --test-timeout --forceExit \
    --runInBand --maxWorkers --testTimeout --env --testEnvironment --environment --globals --pool \
    --preset --setupFiles --setupFilesAfterEnv --exit --file --ui --timeout --ds --import-mode \
    --asyncio-mode";

const NO_RUNNER: &str =
    "no runner is known for it; give its criterion a command, or set `runners:`";

/// Why a test gets no command.
pub struct NoCommand {
    /// The tests that this is true of.
    pub what: String,
    pub reason: String,
}

pub struct OwnCommands<'m> {
    suite: &'m Suite,
    config: &'m Config,
    written: Vec<&'m Invocation>,
    /// By a folder and the words that start a runner there by default.
    starts: FxHashMap<(String, Vec<String>), Option<Start>>,
}

/// How a project starts one runner.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Start {
    /// Whether it names a launcher or a loader that the default command lacks.
    has_own_program: bool,
    /// The variables, the program and its options.
    words: Vec<String>,
}

impl<'m> OwnCommands<'m> {
    /// `written` holds the commands that the documents give.
    pub fn new(suite: &'m Suite, config: &'m Config, written: Vec<&'m Invocation>) -> Self {
        Self {
            suite,
            config,
            written,
            starts: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, path: &str, test: &Test) -> Result<TestCommand, NoCommand> {
        let in_file = |reason| NoCommand {
            what: format!("tests in {path}"),
            reason,
        };
        let setting = self.config.runner_for(path);
        let part = if let Some(setting) = setting {
            self.as_set(setting, path, test).map_err(in_file)?
        } else if let Some(project) = self.suite.missing_project(path) {
            return Err(NoCommand {
                what: format!("the .{} tests with no {project}", paths::extension(path)),
                reason: "they cannot be run here; say how under `runners:`".to_owned(),
            });
        } else {
            let unknown = || in_file(NO_RUNNER.to_owned());
            let mut part = part_for(self.suite, path, test, &self.written).ok_or_else(unknown)?;
            if !part.frame.is_shared {
                return Ok(TestCommand::Alone(part.invocation().ok_or_else(unknown)?));
            }
            self.adopt_start(&mut part);
            part
        };
        if let Some(cause) = self.suite.why_left_out(path, test)
            && !self.reaches_left_out(&part, setting.is_some())
        {
            return Err(NoCommand {
                what: format!("tests in {path} that the project leaves out"),
                reason: format!("{cause}; to run them, give their command under `runners:`"),
            });
        }
        Ok(TestCommand::Shared(part))
    }

    /// A file that is left out must not join a batch of others, unless the user has said so.
    fn reaches_left_out(&self, part: &Part, is_set: bool) -> bool {
        let selection = part.invocation().and_then(|it| self.suite.select(&it));
        (is_set || !part.names_its_file()) && !matches!(selection, Some(Selection::Empty(_)))
    }

    fn adopt_start(&mut self, part: &mut Part) {
        let Some(default) = part.frame.invocation(&[]) else {
            return;
        };
        // What is wrong with the test's own path stays wrong under any launcher.
        let snapshot = &self.suite.snapshot;
        if (part.invocation()).is_none_or(|it| it.refusal(snapshot, &[]).is_some()) {
            return;
        }
        let program = &part.frame.head[..default.first_argument];
        let key = (part.frame.folder.clone(), program.to_vec());
        if !self.starts.contains_key(&key) {
            let start = self.of_test_script(&default);
            let start = start.or_else(|| self.of_documents(&default));
            self.starts.insert(key.clone(), start);
        }
        if let Some(start) = &self.starts[&key] {
            part.frame.start_with(start.words.clone(), &default);
        }
    }

    fn of_test_script(&self, default: &Invocation) -> Option<Start> {
        let folder = default.folder.as_deref()?;
        let line = format!("cd {} && npm test", for_shell(&format!("./{folder}")));
        let call = self.read(&line)?;
        let Some(Script::Tests { runs, .. }) = &call.script else {
            return None;
        };
        let mut runs = runs.iter().filter(|run| is_like(run, default));
        let run = runs.next()?;
        // With a configuration for each of several runs, none is right for every test.
        Some(Start::of(run, default, runs.next().is_none()))
    }

    /// The commonest way. Only a command that needs no `allow:` lends anything to other tests.
    fn of_documents(&self, default: &Invocation) -> Option<Start> {
        let mut counts: FxHashMap<Start, usize> = FxHashMap::default();
        for written in &self.written {
            if is_like(written, default) && written.refusal(&self.suite.snapshot, &[]).is_none() {
                let start = Start::of(written, default, false);
                *counts.entry(start).or_default() += 1;
            }
        }
        let ranked = counts.into_iter();
        let ranked = ranked.map(|(start, count)| (start.has_own_program, count, start));
        ranked.max().map(|(_, _, start)| start)
    }

    fn as_set(&self, setting: &RunnerSetting, path: &str, test: &Test) -> Result<Part, String> {
        let Some(set) = self
            .read(&setting.command)
            .filter(|it| !it.depends_on_a_shell())
        else {
            return Err(format!(
                "`{}` under `runners:` needs a shell; put it in a script, and name that",
                setting.command
            ));
        };
        let (Some(folder), Some(runs_in)) = (&set.folder, &set.runs_in) else {
            return Err(format!("`{}` leaves the repository", setting.command));
        };
        let part = part_for(self.suite, path, test, &[&set]);
        let mut part = part.unwrap_or_else(|| Part::new("", &[""; 0]));
        let default = part.frame.invocation(&[]);

        // It starts in the test's own project, unless it says where, or names a file from the root.
        let project = part.frame.folder.clone();
        let root = &self.suite.snapshot.repo.root;
        let is_from_root = |word: &String| {
            word.contains('/')
                && root.join(word).exists()
                && !root.join(&project).join(word).exists()
        };
        let says_where = setting.command.starts_with("cd ")
            || !runs_in.is_empty()
            || set.words.iter().any(is_from_root);
        let (folder, runs_in) = if says_where {
            (folder, runs_in)
        } else {
            (&project, &project)
        };

        let mut words = variables(&set);
        words.extend_from_slice(&set.words);
        if set.words[0] == "npm" && !set.words.iter().any(|word| word == "--") {
            words.push("--".to_owned());
        }

        match default {
            // Another runner has other filters, but each takes a file.
            Some(mut default)
                if set.runner.is_none() || set.has_runner_of(&default) || path.ends_with(".rs") =>
            {
                let moved = |word: &mut String| rebase(word, path, &project, runs_in);

                default.words.iter_mut().for_each(moved);
                part.target.iter_mut().for_each(moved);
                part.frame.start_with(words, &default);
            }
            _ => {
                words.push(argument(runs_in, path));
                part = Part::new(folder, &words);
                part.frame.replaces = Some(Vec::new());
            }
        }
        folder.clone_into(&mut part.frame.folder);
        Ok(part)
    }

    /// The one program that a line starts.
    fn read(&self, line: &str) -> Option<Invocation> {
        let mut command = Command::parse(line, "", &self.suite.snapshot)?;
        let last = command.invocations.pop()?;
        command.invocations.is_empty().then_some(last)
    }
}

impl Start {
    fn of(own: &Invocation, default: &Invocation, takes_config: bool) -> Self {
        let mut program = own.program().to_vec();
        let is_tsx = program.iter().any(|word| paths::name(word) == "tsx");
        let is_managed = is_one_of(&program[0], MANAGERS) && own.folder == default.folder;
        // Node's options before Jest's own file are how Jest loads ES modules.
        let has_node_options = program[0] == "node" && program.len() > 1;
        if is_tsx {
            program = vec!["npx".to_owned(), "tsx".to_owned()];
        } else if !is_managed && !has_node_options {
            program = default.program().to_vec();
        } else if let [.., before, last] = &program[..]
            && last == "pytest"
            && before != "-m"
        {
            // As a module, it also finds the packages in the project's folder.
            let at = program.len() - 1;
            program.splice(at..at, ["python".to_owned(), "-m".to_owned()]);
        }
        let mut words = variables(own);
        // These may hold filters, which are not meant for other tests.
        words.retain(|word| !is_option(word, "PYTEST_ADDOPTS GOFLAGS"));
        words.extend(program);
        words.extend(set_up_options(own, takes_config));
        Self {
            has_own_program: is_tsx || is_managed || has_node_options,
            words,
        }
    }
}

impl Frame {
    /// Puts `words` in the place of the program of `default`, whose arguments follow them.
    fn start_with(&mut self, mut words: Vec<String>, default: &Invocation) {
        let own_arguments = self.head.len() - default.first_argument;
        for argument in &default.arguments()[..own_arguments] {
            // An option and its value stay together, so only what stands alone is not repeated.
            if !(is_one_of(argument, "--test test --no-fail-fast") && words.contains(argument)) {
                words.push(argument.clone());
            }
        }
        self.replaces = Some(std::mem::replace(&mut self.head, words));
    }
}

fn is_like(own: &Invocation, default: &Invocation) -> bool {
    own.has_runner_of(default) && own.runs_in == default.runs_in && !own.is_dynamic
}

fn variables(own: &Invocation) -> Vec<String> {
    let all = own.env.iter();
    all.map(|(name, value)| format!("{name}={value}")).collect()
}

fn set_up_options(own: &Invocation, takes_config: bool) -> Vec<String> {
    let Some(runner) = own.runner else {
        return Vec::new();
    };
    let mut kept = Vec::new();
    let mut words = own.arguments().iter();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            continue;
        }
        let value = runner.options.needs_value(word).then(|| words.next());
        let given = runner.options.read(word).unwrap_or_default();
        let is_kept = given
            .iter()
            .any(|option| match (option.name, option.takes) {
                ("-r", takes) => matches!(takes, Some(Takes::Input | Takes::Inputs)),
                ("-c" | "--config", Some(_)) => takes_config,
                (name, _) => is_one_of(name, SET_UP),
            });
        if is_kept {
            kept.push(word.clone());
            kept.extend(value.flatten().cloned());
        }
    }
    kept
}

/// If `word` names the test's file or package from the folder `from`, makes it do so from `to`.
fn rebase(word: &mut String, path: &str, from: &str, to: &str) {
    if from == to {
        return;
    }
    let (file, rest) = word.split_at(word.find(':').unwrap_or(word.len()));
    let named = paths::join(from, file).unwrap_or_default();
    if named == path {
        *word = argument(to, path) + rest;
    } else if word.starts_with("./") && named == paths::folder(path) {
        *word = format!("./{}", paths::relative(to, &named));
    }
}
